unit_tests = ['hints', 'host', 'inflate', 'net', 'pace', 'retry', 'robots', 'url']
