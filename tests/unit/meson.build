unit_dep = declare_dependency(
  link_with: static_library('unit-main', 'main.c', dependencies: check),
  include_directories: include_directories('.'),
  dependencies: [core_dep, check],
)

foreach layer : ['base', 'secret', 'expr', 'job', 'net', 'decode', 'engine']
  unit_tests = []
  subdir(layer)
  foreach name : unit_tests
    program = executable(
      '@0@-@1@'.format(layer, name),
      layer / 'test_@0@.c'.format(name),
      dependencies: unit_dep,
    )
    test(name, program, suite: ['unit', layer], timeout: 120)
  endforeach
endforeach
