unit_tests = ['charset', 'css', 'csv', 'json', 'markup']
