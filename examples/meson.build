# A project of its own. It takes Tepui from pkg-config, or else builds subprojects/tepui.
project('tepui-example', 'c')

tepui = dependency('tepui', default_options : ['drivers=[]', 'tools=false'])
executable('compile', 'compile.c', dependencies : tepui)
