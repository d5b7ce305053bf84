sources += files(
  'conceal.c',
  'encodings.c',
  'secrets.c',
)
