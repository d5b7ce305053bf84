unit_tests = ['paging']
