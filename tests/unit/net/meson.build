unit_tests = ['url']
