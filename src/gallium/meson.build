subdir('frontends/gles')
