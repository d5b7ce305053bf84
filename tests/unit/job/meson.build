unit_tests = ['definition', 'job', 'secrets', 'selector', 'spelling', 'template', 'time']
