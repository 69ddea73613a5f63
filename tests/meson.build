subdir('harness')
subdir('util')
subdir('nir')
subdir('spirv')
subdir('mir')
if with_amd
  subdir('amd')
  subdir('sim')
  subdir('generator')
endif
if with_vulkan
  subdir('vulkan')
endif
subdir('tools')
