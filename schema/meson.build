# The SQL is compiled in, as the bytes of an array initialiser.
format_sql = custom_target(
  input: '1.sql',
  output: '1.sql.inc',
  command: ['sh', '-c', 'od -An -v -td1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@'],
  capture: true,
)
