unit_tests = ['charset', 'css', 'csv', 'damage', 'json', 'markup']
