unit_tests = ['charset', 'css', 'csv', 'damage', 'envelope', 'json', 'link_header', 'markup']
