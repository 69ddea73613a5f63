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
subdir('wsi')
subdir('hal')
hardware_layers = []
vulkan_targets = []
if with_amd
  subdir('amd/hal')
  hardware_layers += idep_amd_hal
  vulkan_targets += 'gfx1030'
endif
if with_asahi
  subdir('asahi/hal')
  hardware_layers += idep_agx_hal
  vulkan_targets += 'g13'
endif
if with_intel
  subdir('intel/hal')
  hardware_layers += idep_intel_hal
  vulkan_targets += ['tgl', 'dg2']
endif
if with_vulkan
  subdir('vulkan')
endif
if with_gallium
  subdir('gallium')
endif
subdir('api')
subdir('tools')
