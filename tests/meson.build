subdir('bench')
subdir('e2e/settings')
subdir('faults')
subdir('fuzz')

check = dependency('check', required: false)
if check.found()
  subdir('unit')
endif
