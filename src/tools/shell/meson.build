if meson.can_run_host_binaries()
  custom_target(
    'man_page',
    input : ['gen_man_page.py', 'tepui.1.in'],
    output : 'tepui.1',
    command : [prog_python, '@INPUT0@', prog_tepui, '@INPUT1@', '@OUTPUT@'],
    install : true,
    install_dir : get_option('mandir') / 'man1',
  )
endif

install_data(
  'tepui.bash',
  rename : 'tepui',
  install_dir : get_option('datadir') / 'bash-completion/completions',
)
install_data(
  'tepui.zsh',
  rename : '_tepui',
  install_dir : get_option('datadir') / 'zsh/site-functions',
)
