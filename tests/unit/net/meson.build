unit_tests = ['credentials', 'host', 'inflate', 'net', 'pace', 'robots', 'wait_hints']
