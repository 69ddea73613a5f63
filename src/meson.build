subdir('util')
subdir('compiler/nir')
subdir('compiler/spirv')
subdir('compiler/glsl')
subdir('compiler/mir')
subdir('compiler')
foreach vendor : get_option('vendors')
  subdir(vendor / 'isa')
  subdir(vendor / 'compiler')
  if with_simulators
    subdir(vendor / 'sim')
  endif
endforeach
if with_simulators
  subdir('sim')
endif

if with_drivers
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
endif
if with_vulkan
  subdir('vulkan')
endif
if with_gallium
  subdir('gallium')
endif

subdir('api')
if with_tools
  subdir('tools')
endif
