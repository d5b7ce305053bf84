unit_tests = ['hints', 'host', 'inflate', 'pace', 'retry', 'robots', 'url']
