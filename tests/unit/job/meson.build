unit_tests = ['fingerprint', 'job']
