subdir('harness')
subdir('util')
subdir('nir')
subdir('spirv')
subdir('mir')
subdir('sim')
subdir('hal')
if with_amd
  subdir('amd')
endif
if with_asahi
  subdir('asahi')
endif
if with_vulkan
  subdir('vulkan')
  subdir('wsi')
endif
if with_gallium
  subdir('gallium')
endif
subdir('checks')
subdir('generator')
subdir('tools')
subdir('analysis')
subdir('fuzz')
if with_vulkan and with_gallium
  subdir('stress')
endif
if with_intel
  subdir('intel')
endif
