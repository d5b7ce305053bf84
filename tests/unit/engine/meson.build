unit_tests = ['link_header', 'paging']
