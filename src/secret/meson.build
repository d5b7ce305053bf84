sources += files(
  'conceal.c',
  'encodings.c',
  'names.c',
  'secrets.c',
)
