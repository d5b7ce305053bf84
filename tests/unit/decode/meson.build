unit_tests = ['charset', 'css', 'csv', 'cut_text', 'damage', 'envelope', 'json', 'link_header', 'markup']
