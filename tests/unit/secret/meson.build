unit_tests = ['secrets']
