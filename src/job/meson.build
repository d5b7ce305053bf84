sources += files()
sources += files('css.c', 'css_compound.c')
