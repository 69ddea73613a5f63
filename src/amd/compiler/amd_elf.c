/* Relocatable ELF files in the form that LLVM gives graphics shaders: the image in .text, a
 * function symbol over its instructions, and pairs of register address and value in .AMDGPU.config.
 */
#include "amd/compiler/amd_elf.h"

#include "amd/compiler/amd_compiler.h"
#include "util/elf_file.h"

#define MACHINE_GFX1030 0x36

enum {
   SPI_SHADER_PGM_RSRC1_PS = 0xb028,
   SPI_SHADER_PGM_RSRC1_VS = 0xb128,
   COMPUTE_DISPATCH_INITIATOR = 0xb800,
   COMPUTE_PGM_RSRC1 = 0xb848,
   COMPUTE_TMPRING_SIZE = 0xb860,
   SPI_VS_OUT_CONFIG = 0x286c4,
   SPI_PS_INPUT_ENA = 0x286cc,
   SPI_PS_INPUT_ADDR = 0x286d0,
   SPI_PS_IN_CONTROL = 0x286d8,
   SPI_BARYC_CNTL = 0x286e0,
   SPI_TMPRING_SIZE = 0x286e8,
   SPI_SHADER_POS_FORMAT = 0x2870c,
   SPI_SHADER_Z_FORMAT = 0x28710,
   SPI_SHADER_COL_FORMAT = 0x28714,
   CB_SHADER_MASK = 0x2823c,
   DB_SHADER_CONTROL = 0x2880c,
   PA_CL_VS_OUT_CNTL = 0x2881c,
   VGT_SHADER_STAGES_EN = 0x28b54,
};

/* For each stage, its registers and the bit that selects wave32. RSRC2 follows RSRC1. */
static const struct {
   uint32_t rsrc1, tmpring, wave_register, wave32_bit;
} stages[SHADER_STAGE_COUNT] = {
   [SHADER_STAGE_VERTEX] = {SPI_SHADER_PGM_RSRC1_VS, SPI_TMPRING_SIZE, VGT_SHADER_STAGES_EN,
                            1 << 23},
   [SHADER_STAGE_FRAGMENT] = {SPI_SHADER_PGM_RSRC1_PS, SPI_TMPRING_SIZE, SPI_PS_IN_CONTROL,
                              1 << 15},
   [SHADER_STAGE_COMPUTE] = {COMPUTE_PGM_RSRC1, COMPUTE_TMPRING_SIZE, COMPUTE_DISPATCH_INITIATOR,
                             1 << 15},
};

typedef struct config {
   uint32_t pairs[16][2];
   unsigned count;
} config;

static void
set(config *c, uint32_t address, uint32_t value)
{
   c->pairs[c->count][0] = address;
   c->pairs[c->count++][1] = value;
}

static config
make_config(const compiler_shader_info *info)
{
   amd_shader_info amd = amd_get_shader_info(info);
   uint32_t wave_bits = info->subgroup_size == 32 ? stages[info->stage].wave32_bit : 0;
   config c = {0};
   set(&c, stages[info->stage].rsrc1, amd.rsrc1);
   set(&c, stages[info->stage].rsrc1 + 4, amd.rsrc2);
   set(&c, stages[info->stage].tmpring, amd.scratch_bytes_per_wave / 1024 << 12);

   if (info->stage == SHADER_STAGE_VERTEX) {
      set(&c, SPI_VS_OUT_CONFIG, amd.vs.spi_vs_out_config);
      set(&c, SPI_SHADER_POS_FORMAT, amd.vs.spi_shader_pos_format);
      set(&c, PA_CL_VS_OUT_CNTL, amd.vs.pa_cl_vs_out_cntl);
   } else if (info->stage == SHADER_STAGE_FRAGMENT) {
      set(&c, SPI_PS_INPUT_ENA, amd.ps.spi_ps_input_ena);
      set(&c, SPI_PS_INPUT_ADDR, amd.ps.spi_ps_input_addr);
      set(&c, SPI_BARYC_CNTL, amd.ps.spi_baryc_cntl);
      set(&c, SPI_SHADER_Z_FORMAT, amd.ps.spi_shader_z_format);
      set(&c, SPI_SHADER_COL_FORMAT, amd.ps.spi_shader_col_format);
      set(&c, CB_SHADER_MASK, amd.ps.cb_shader_mask);
      set(&c, DB_SHADER_CONTROL, amd.ps.db_shader_control);
      wave_bits |= amd.ps.spi_ps_in_control;
   }
   set(&c, stages[info->stage].wave_register, wave_bits);
   return c;
}

const uint8_t *
amd_write_elf(util_job *job, const compiler_binary *binary, const char *symbol, size_t *size)
{
   config c = make_config(&binary->info);
   util_elf_contents contents = {
      .machine = EM_AMDGPU,
      .flags = MACHINE_GFX1030,
      .symbol = symbol,
      .image = binary->image,
      .image_size = binary->image_size,
      .code_size = binary->info.stats.code_size,
      .alignment = AMD_CODE_ALIGNMENT,
      .config_name = ".AMDGPU.config",
      .config = c.pairs,
      .config_size = c.count * sizeof(c.pairs[0]),
   };
   return util_elf_write(job, &contents, size);
}

/* LLVM's files do not say, and its default is 32. */
static uint32_t
find_wave_size(const util_elf *r)
{
   Elf64_Shdr section;
   uint32_t pair[2];
   size_t count =
      util_elf_find_section(r, ".AMDGPU.config", &section) ? section.sh_size / sizeof(pair) : 0;
   for (size_t i = 0; i < count; i++) {
      memcpy(pair, r->file + section.sh_offset + i * sizeof(pair), sizeof(pair));
      for (unsigned stage = 0; stage < SHADER_STAGE_COUNT; stage++) {
         if (pair[0] == stages[stage].wave_register)
            return pair[1] & stages[stage].wave32_bit ? 32 : 64;
      }
   }
   return 32;
}

const uint8_t *
amd_read_elf(util_job *job, const uint8_t *file, size_t file_size, size_t *code_size,
             uint32_t *subgroup_size)
{
   util_elf r = util_elf_open(job, file, file_size, EM_AMDGPU, "an AMD GPU");

   /* The RDNA2 chips, gfx1030 to gfx1036, have one instruction set. */
   static const uint8_t machines[] = {MACHINE_GFX1030, 0x37, 0x38, 0x39, 0x3e, 0x3d, 0x45};
   if (!memchr(machines, (uint8_t)r.header.e_flags, sizeof(machines))) {
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED,
                    "the ELF file is for AMD machine 0x%02x, not RDNA2", r.header.e_flags & 0xff);
   }

   *subgroup_size = find_wave_size(&r);
   return util_elf_find_code(&r, code_size);
}
