executable('print-settings', 'print_settings.c', dependencies: core_dep)
