sources += files(
  'draft.c',
  'ending.c',
  'format.c',
  'init.c',
  'key.c',
  'layout.c',
  'layout_html.c',
  'numbering.c',
  'paging_guesses.c',
  'paging_search.c',
  'sample.c',
  'target.c',
)
