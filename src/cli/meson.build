pawl = executable(
  'pawl',
  files(
    'check.c',
    'command.c',
    'console.c',
    'main.c',
    'reset.c',
    'run.c',
    'signals.c',
  ),
  dependencies: [core_dep, dependency('libsystemd')],
  install: true,
)
