unit_tests = ['regex', 'selector', 'sql', 'template']
