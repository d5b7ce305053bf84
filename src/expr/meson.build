sources += files(
  'condition.c',
  'css.c',
  'css_compound.c',
  'jsonpath.c',
  'selector.c',
  'template.c',
  'template_fill.c',
)
