unit_tests = ['robots', 'url']
