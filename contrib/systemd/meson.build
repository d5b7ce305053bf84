foreach scope : ['system', 'user']
  service = configure_file(
    input: scope + '.service.in',
    output: scope + '.service',
    configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  )
  install_data(
    service,
    'pawl@.timer',
    rename: ['pawl@.service', 'pawl@.timer'],
    install_dir: 'lib/systemd' / scope,
  )
endforeach
install_data('sysusers.conf', rename: 'pawl.conf', install_dir: 'lib/sysusers.d')
install_subdir('examples', strip_directory: true, install_dir: doc_dir / 'examples/systemd')
