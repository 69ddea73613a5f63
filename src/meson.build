subdir('util')
subdir('compiler/nir')
subdir('compiler/spirv')
subdir('compiler/glsl')
subdir('compiler/mir')
subdir('compiler')
if with_amd
  subdir('amd/isa')
  subdir('amd/compiler')
  subdir('amd/sim')
endif
if with_intel
  subdir('intel/isa')
  subdir('intel/compiler')
  subdir('intel/sim')
endif
if with_asahi
  subdir('asahi/isa')
  subdir('asahi/compiler')
  subdir('asahi/sim')
endif
subdir('sim')
subdir('hal')
if with_amd
  subdir('amd/hal')
endif
if with_asahi
  subdir('asahi/hal')
endif
if with_vulkan
  subdir('vulkan')
endif
subdir('api')
subdir('tools')
