unit_tests = ['host', 'inflate', 'net', 'pace', 'robots', 'wait_hints']
