unit_tests = ['query', 'regex', 'selector', 'sql', 'template']

# For tests/e2e/selectors/test_compliance.py.
executable('apply-paths', 'apply_paths.c', dependencies: core_dep)
