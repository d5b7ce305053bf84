pawl = executable(
  'pawl',
  files(
    'check.c',
    'command.c',
    'console.c',
    'init.c',
    'main.c',
    'query.c',
    'report.c',
    'report_data.c',
    'reset.c',
    'run.c',
    'signals.c',
    'status.c',
  ),
  dependencies: [core_dep, dependency('dl')],
  install: true,
)
