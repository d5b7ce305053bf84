subdir('bench')
subdir('faults')
subdir('fuzz')

check = dependency('check', required: false)
if check.found()
  subdir('unit')
endif
