sources += files(
  'draft.c',
  'format.c',
  'key.c',
  'layout.c',
  'layout_html.c',
  'next_page.c',
  'probe.c',
  'sample.c',
  'target.c',
)
