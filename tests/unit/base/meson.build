unit_tests = ['json', 'number', 'reading', 'retry', 'spelling', 'text', 'time', 'url']
