unit_tests = ['json', 'number', 'text']
