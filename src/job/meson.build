sources += files(
  'condition.c',
  'css.c',
  'css_compound.c',
  'disguise.c',
  'path.c',
  'secrets.c',
  'selector.c',
  'template.c',
  'template_fill.c',
)
