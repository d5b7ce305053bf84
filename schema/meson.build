# The SQL is compiled in, as the bytes of an array initialiser.
format_sql = []
foreach name : ['1.sql', '2.sql']
  format_sql += custom_target(
    input: name,
    output: name + '.inc',
    command: ['sh', '-c', 'od -An -v -td1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@'],
    capture: true,
  )
endforeach
