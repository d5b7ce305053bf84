unit_tests = ['selector', 'template']
