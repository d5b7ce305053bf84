# These see only the public headers and the shared library, as a user's program would.
foreach name : ['collect', 'retry']
  executable(name, name + '.c', dependencies: libpawl_dep)
endforeach
