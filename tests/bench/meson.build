executable('embed', 'embed.c', dependencies: libpawl_dep, build_by_default: false)
