sources += files(
  'draft.c',
  'ending.c',
  'format.c',
  'hunt.c',
  'key.c',
  'layout.c',
  'layout_html.c',
  'next_page.c',
  'numbering.c',
  'probe.c',
  'sample.c',
  'target.c',
)
