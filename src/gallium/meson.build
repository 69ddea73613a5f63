subdir('frontends/gles')
subdir('drivers/tepui')
subdir('frontends/egl')
