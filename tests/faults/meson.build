# The program's own objects, with C library functions that fail on request. shim.h says how.
# Sanitizers call these functions before they are ready to watch them.
shim = static_library(
  'shim',
  files('clock.c', 'files.c', 'memory.c', 'plan.c'),
  c_args: ['-fno-sanitize=all', '-fno-builtin', '-U_FORTIFY_SOURCE'],
  build_by_default: false,
)

executable(
  'pawl-faulty',
  objects: pawl.extract_all_objects(recursive: false),
  link_whole: shim,
  dependencies: [core_dep, dependency('dl')],
)

executable(
  'pawl-forking',
  'forking.c',
  objects: pawl.extract_all_objects(recursive: false),
  link_whole: shim,
  link_args: '-Wl,--wrap=main',
  dependencies: [core_dep, dependency('dl')],
)
