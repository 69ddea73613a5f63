/* DRM_AMDGPU_INFO: the figures of a Radeon RX 6800, without its DMA and video engines. */
#include <errno.h>

#include "amd/sim/kernel.h"

#define GB_ADDR_CONFIG_DWORD 0x263e
#define GB_ADDR_CONFIG_VALUE 0x444u
#define VISIBLE_VRAM_SIZE (UINT64_C(256) << 20)

/* One of the four shader engines is fused off. */
static const struct drm_amdgpu_info_device device_info = {
   .device_id = AMDSIM_PCI_DEVICE,
   .pci_rev = AMDSIM_PCI_REVISION,
   .family = AMDGPU_FAMILY_NV,
   .chip_rev = 0x01,
   .external_rev = 0x29,

   .num_shader_engines = 4,
   .num_shader_arrays_per_engine = 2,
   .num_cu_per_sh = 10,
   .cu_active_number = 60,
   .cu_bitmap = {{0x3ff, 0x3ff}, {0}, {0x3ff, 0x3ff}, {0x3ff, 0x3ff}},
   .cu_ao_bitmap = {{0x3ff, 0x3ff}, {0}, {0x3ff, 0x3ff}, {0x3ff, 0x3ff}},
   .cu_ao_mask = 0x3ffff,
   .wave_front_size = 32,
   .num_shader_visible_vgprs = 1024,
   .num_tcc_blocks = 16,

   .num_rb_pipes = AMDSIM_RENDER_BACKENDS,
   .enabled_rb_pipes_mask = AMDSIM_ENABLED_BACKENDS,
   .num_hw_gfx_contexts = 8,
   .ce_ram_size = 65536,
   .gc_double_offchip_lds_buf = 1,
   .gs_vgt_table_depth = 32,
   .gs_prim_buffer_depth = 1792,
   .max_gs_waves_per_vgt = 32,

   .gpu_counter_freq = AMDSIM_CLOCK_KHZ,
   .max_engine_clock = 2475000,
   .max_memory_clock = 1000000,
   .vram_type = AMDGPU_VRAM_TYPE_GDDR6,
   .vram_bit_width = 256,

   .virtual_address_offset = AMDSIM_VA_LOW_START,
   .virtual_address_max = AMDSIM_VA_LOW_END,
   .high_va_offset = AMDSIM_VA_HIGH_START,
   .high_va_max = AMDSIM_VA_HIGH_END,
   .virtual_address_alignment = SIM_PAGE_SIZE,
   .gart_page_size = SIM_PAGE_SIZE,
   .pte_fragment_size = 2 << 20,
};

static int
answer(const struct drm_amdgpu_info *request, const void *data, size_t size)
{
   memcpy(sim_user_pointer(request->return_pointer), data, MIN2(size, request->return_size));
   return 0;
}

static int
answer_32(const struct drm_amdgpu_info *request, uint32_t value)
{
   return answer(request, &value, sizeof(value));
}

static int
answer_64(const struct drm_amdgpu_info *request, uint64_t value)
{
   return answer(request, &value, sizeof(value));
}

static int
describe_engine(const struct drm_amdgpu_info *request)
{
   uint32_t type = request->query_hw_ip.type;
   struct drm_amdgpu_info_hw_ip engine = {0};
   if (type <= AMDGPU_HW_IP_COMPUTE) {
      engine.hw_ip_version_major = 10;
      engine.ib_start_alignment = engine.ib_size_alignment = 32;
      engine.available_rings = type == AMDGPU_HW_IP_GFX ? 1 : (1 << AMDSIM_COMPUTE_RINGS) - 1;
      /* The last word is the engine's full version, 10.3.0. Older headers call it padding. */
      const uint32_t version = 0x0a0300;
      memcpy((char *)&engine + sizeof(engine) - sizeof(version), &version, sizeof(version));
   }
   return answer(request, &engine, sizeof(engine));
}

static int
describe_firmware(const struct drm_amdgpu_info *request)
{
   struct drm_amdgpu_info_firmware firmware = {.feature = 42};
   switch (request->query_fw.fw_type) {
   case AMDGPU_INFO_FW_GFX_ME: firmware.ver = 64; break;
   case AMDGPU_INFO_FW_GFX_PFP: firmware.ver = 95; break;
   case AMDGPU_INFO_FW_GFX_MEC: firmware.ver = 104; break;
   default: firmware.feature = 0; break;
   }
   return answer(request, &firmware, sizeof(firmware));
}

static struct drm_amdgpu_heap_info
describe_heap(uint64_t size, uint64_t used)
{
   return (struct drm_amdgpu_heap_info){size, size, used, size / 4 * 3};
}

static int
describe_memory(const sim_device *device, const struct drm_amdgpu_info *request)
{
   struct drm_amdgpu_memory_info memory = {
      .vram = describe_heap(AMDSIM_VRAM_SIZE, device->heap.used),
      .cpu_accessible_vram = describe_heap(VISIBLE_VRAM_SIZE, 0),
      .gtt = describe_heap(AMDSIM_GTT_SIZE, 0),
   };
   return answer(request, &memory, sizeof(memory));
}

int
amdsim_ioctl_info(const sim_device *device, const struct drm_amdgpu_info *request)
{
   static const struct drm_amdgpu_info_vram_gtt sizes = {AMDSIM_VRAM_SIZE, VISIBLE_VRAM_SIZE,
                                                         AMDSIM_GTT_SIZE};
   static const struct drm_amdgpu_info_video_caps no_codecs;
   if (!request->return_size || !request->return_pointer)
      return -EINVAL;

   switch (request->query) {
   case AMDGPU_INFO_ACCEL_WORKING: return answer_32(request, 1);
   case AMDGPU_INFO_DEV_INFO: return answer(request, &device_info, sizeof(device_info));
   case AMDGPU_INFO_HW_IP_INFO: return describe_engine(request);
   case AMDGPU_INFO_HW_IP_COUNT:
      return answer_32(request, request->query_hw_ip.type <= AMDGPU_HW_IP_COMPUTE);
   case AMDGPU_INFO_FW_VERSION: return describe_firmware(request);
   case AMDGPU_INFO_MEMORY: return describe_memory(device, request);
   case AMDGPU_INFO_VRAM_GTT: return answer(request, &sizes, sizeof(sizes));
   case AMDGPU_INFO_VRAM_USAGE: return answer_64(request, device->heap.used);
   case AMDGPU_INFO_VIS_VRAM_USAGE:
   case AMDGPU_INFO_GTT_USAGE:
   case AMDGPU_INFO_VRAM_LOST_COUNTER: return answer_64(request, 0);
   case AMDGPU_INFO_TIMESTAMP: return answer_64(request, amdsim_clock());
   case AMDGPU_INFO_VIDEO_CAPS: return answer(request, &no_codecs, sizeof(no_codecs));
   case AMDGPU_INFO_READ_MMR_REG:
      if (request->read_mmr_reg.dword_offset != GB_ADDR_CONFIG_DWORD ||
          request->read_mmr_reg.count != 1)
         return -EFAULT;
      return answer_32(request, GB_ADDR_CONFIG_VALUE);
   /* Drivers probe for newer queries and expect this answer from a kernel that lacks them. */
   default: return -EINVAL;
   }
}
