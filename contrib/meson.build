# What `meson install` puts beside the program and the library.
root = meson.project_source_root()
data_dir = get_option('datadir')
doc_dir = data_dir / 'doc/pawl'

install_subdir(root / 'include/pawl', install_dir: get_option('includedir'))

# Naming libpawl itself would make every user install the headers of the libraries behind it.
import('pkgconfig').generate(
  name: 'pawl',
  description: 'Resumable collection of HTTP APIs into SQLite',
  libraries: ['-L${libdir}', '-lpawl'],
)

install_data(root / 'schema/job.schema.json', install_dir: data_dir / 'pawl')
install_subdir(root / 'docs', strip_directory: true, install_dir: doc_dir / 'manual')
install_subdir('examples', exclude_files: 'meson.build', install_dir: doc_dir)
install_data('demo/api.py', install_dir: doc_dir / 'examples')
install_data(
  'completions/pawl.bash',
  rename: 'pawl',
  install_dir: data_dir / 'bash-completion/completions',
)
install_data('completions/_pawl', install_dir: data_dir / 'zsh/site-functions')

subdir('examples')
subdir('man')
subdir('systemd')
