unit_tests = ['json', 'number', 'retry', 'spelling', 'text', 'time', 'url']
