/* The RDNA2 back end, and the interface between its code and the hardware layer. */
#pragma once

#include "compiler/compiler.h"

extern const compiler_target amd_target_gfx1030;

/* Descriptors are the hardware's own. A buffer's is raw (stride 0, size in bytes), except that a
 * vertex buffer's has its stride and counts elements; the fetch instruction names the format. A
 * texel buffer's holds its format. A combined descriptor is an image's, then a sampler's.
 */
#define AMD_BUFFER_DESCRIPTOR_BYTES 16
#define AMD_IMAGE_DESCRIPTOR_BYTES 32
#define AMD_SAMPLER_DESCRIPTOR_BYTES 16

#define AMD_CODE_ALIGNMENT 256
#define AMD_MAX_USER_SGPRS 32

/* In ps.input_slots: the attribute that the rasteriser replaces with the point sprite's. */
#define AMD_SLOT_POINT_COORD SHADER_SLOT_COUNT

/* Register values are whole, ready to be written. */
typedef struct amd_shader_info {
   uint32_t rsrc1, rsrc2;           /* COMPUTE_PGM_RSRCn or SPI_SHADER_PGM_RSRCn_{VS,PS} */
   uint32_t scratch_bytes_per_wave; /* a multiple of 1024 */

   /* User SGPR i holds this word of shader_root. If a vertex shader has first_vertex, then
    * base_instance and draw_index follow it, as an indirect draw packet needs.
    */
   uint32_t num_user_sgprs;
   uint8_t user_sgpr_root_words[AMD_MAX_USER_SGPRS];

   union {
      struct {
         uint32_t spi_vs_out_config, spi_shader_pos_format, pa_cl_vs_out_cntl;
         uint8_t slot_params[SHADER_SLOT_COUNT]; /* the parameter export of a slot, or 0xff */
      } vs;
      struct {
         uint32_t spi_ps_input_ena, spi_ps_input_addr, spi_ps_in_control, spi_baryc_cntl;
         uint32_t spi_shader_z_format, spi_shader_col_format, cb_shader_mask, db_shader_control;
         uint32_t num_inputs, flat_inputs;
         uint32_t shades_samples;                  /* it must run once for each sample */
         uint8_t input_slots[SHADER_MAX_VARYINGS]; /* the slot of each interpolated attribute */
      } ps;
   };
} amd_shader_info;

static_assert(sizeof(amd_shader_info) <= sizeof(((compiler_shader_info *)0)->vendor),
              "it is stored in compiler_shader_info");

static inline amd_shader_info
amd_get_shader_info(const compiler_shader_info *info)
{
   amd_shader_info amd;
   memcpy(&amd, info->vendor, sizeof(amd));
   return amd;
}
