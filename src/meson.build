# Each layer adds its files, and depends only on those before it.
sources = []
subdir('base')
subdir('secret')
subdir('expr')
subdir('job')
subdir('net')
subdir('decode')
subdir('store')
subdir('engine')
subdir('init')

private_headers = [public_headers, include_directories('.')]

core = static_library(
  'pawl-core',
  sources,
  include_directories: private_headers,
  dependencies: libraries,
  gnu_symbol_visibility: 'hidden',
)

# The command and the unit tests see inside; other programs get only include/pawl.
core_dep = declare_dependency(
  link_with: core,
  include_directories: private_headers,
  dependencies: libraries,
)

libpawl = shared_library(
  'pawl',
  link_whole: core,
  dependencies: libraries,
  version: meson.project_version(),
  override_options: ['b_lundef=false'],
  install: true,
)
libpawl_dep = declare_dependency(link_with: libpawl, include_directories: public_headers)

subdir('cli')
