/* Relocatable ELF files in the form that LLVM gives graphics shaders: the image in .text, a
 * function symbol over its instructions, and pairs of register address and value in .AMDGPU.config.
 */
#include "amd/compiler/amd_elf.h"

#include <elf.h>

#include "amd/compiler/amd_compiler.h"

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

enum {
   SECTION_TEXT = 1,
   SECTION_CONFIG,
   SECTION_SYMBOLS,
   SECTION_STRINGS,
   SECTION_COUNT
};

typedef UTIL_VEC(uint8_t) byte_vec;

/* Returns the offset of what it added. */
static uint32_t
append(util_job *job, byte_vec *bytes, const void *data, size_t size, unsigned alignment)
{
   uint32_t offset = (uint32_t)util_align(bytes->count, alignment);
   util_vec_reserve(&job->arena, bytes, alignment + size);
   memset(bytes->data + bytes->count, 0, offset - bytes->count);
   memcpy(bytes->data + offset, data, size);
   bytes->count = offset + (uint32_t)size;
   return offset;
}

static uint32_t
add_string(util_job *job, byte_vec *strings, const char *string)
{
   return append(job, strings, string, strlen(string) + 1, 1);
}

static Elf64_Shdr
add_section(util_job *job, byte_vec *file, uint32_t name, uint32_t type, const void *data,
            size_t size, unsigned alignment)
{
   return (Elf64_Shdr){.sh_name = name,
                       .sh_type = type,
                       .sh_size = size,
                       .sh_addralign = alignment,
                       .sh_offset = append(job, file, data, size, alignment)};
}

const uint8_t *
amd_write_elf(util_job *job, const compiler_binary *binary, const char *symbol, size_t *size)
{
   static const char *const section_names[SECTION_COUNT] = {"", ".text", ".AMDGPU.config",
                                                            ".symtab", ".strtab"};
   byte_vec strings = {0}, file = {0};
   uint32_t names[SECTION_COUNT];
   for (unsigned i = 0; i < SECTION_COUNT; i++)
      names[i] = add_string(job, &strings, section_names[i]);

   /* The local symbol keeps disassemblers out of the padding and the constant data. */
   uint32_t code_size = binary->info.stats.code_size;
   Elf64_Sym symbols[3] = {
      {0},
      {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_OBJECT),
       .st_shndx = SECTION_TEXT,
       .st_value = code_size,
       .st_size = binary->image_size - code_size},
      {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
       .st_shndx = SECTION_TEXT,
       .st_size = code_size},
   };
   symbols[1].st_name = add_string(job, &strings, "padding_and_data");
   symbols[2].st_name = add_string(job, &strings, symbol);

   Elf64_Ehdr header = {
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_REL,
      .e_machine = EM_AMDGPU,
      .e_version = EV_CURRENT,
      .e_flags = MACHINE_GFX1030,
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = SECTION_COUNT,
      .e_shstrndx = SECTION_STRINGS,
   };
   append(job, &file, &header, sizeof(header), 1);

   config c = make_config(&binary->info);
   Elf64_Shdr sections[SECTION_COUNT] = {{0}};
   sections[SECTION_TEXT] = add_section(job, &file, names[SECTION_TEXT], SHT_PROGBITS,
                                        binary->image, binary->image_size, AMD_CODE_ALIGNMENT);
   sections[SECTION_TEXT].sh_flags = SHF_ALLOC | SHF_EXECINSTR;
   sections[SECTION_CONFIG] = add_section(job, &file, names[SECTION_CONFIG], SHT_PROGBITS, c.pairs,
                                          c.count * sizeof(c.pairs[0]), 4);
   sections[SECTION_SYMBOLS] =
      add_section(job, &file, names[SECTION_SYMBOLS], SHT_SYMTAB, symbols, sizeof(symbols), 8);
   sections[SECTION_SYMBOLS].sh_link = SECTION_STRINGS;
   sections[SECTION_SYMBOLS].sh_info = 2; /* the first global symbol */
   sections[SECTION_SYMBOLS].sh_entsize = sizeof(Elf64_Sym);
   sections[SECTION_STRINGS] =
      add_section(job, &file, names[SECTION_STRINGS], SHT_STRTAB, strings.data, strings.count, 1);

   header.e_shoff = append(job, &file, sections, sizeof(sections), 8);
   memcpy(file.data, &header, sizeof(header));
   *size = file.count;
   return file.data;
}

typedef struct reader {
   util_job *job;
   const uint8_t *file;
   size_t size;
   Elf64_Ehdr header;
} reader;

static const uint8_t *
read_range(const reader *r, uint64_t offset, uint64_t size, const char *what)
{
   if (offset > r->size || size > r->size - offset)
      util_job_fail(r->job, UTIL_ERROR_INVALID, "the ELF file's %s is beyond its end", what);
   return r->file + offset;
}

static Elf64_Shdr
read_section(const reader *r, unsigned index)
{
   Elf64_Shdr section;
   const uint8_t *table =
      read_range(r, r->header.e_shoff, (index + 1) * sizeof(section), "section table");
   memcpy(&section, table + index * sizeof(section), sizeof(section));
   return section;
}

/* Returns the section's index, or 0. */
static unsigned
find_section(const reader *r, const char *name, Elf64_Shdr *section)
{
   Elf64_Shdr strings = read_section(r, r->header.e_shstrndx);
   const uint8_t *names = read_range(r, strings.sh_offset, strings.sh_size, "table of names");
   size_t length = strlen(name) + 1;

   for (unsigned i = 1; i < r->header.e_shnum; i++) {
      *section = read_section(r, i);
      if (section->sh_name + length <= strings.sh_size &&
          !memcmp(names + section->sh_name, name, length)) {
         read_range(r, section->sh_offset, section->sh_size, name);
         return i;
      }
   }
   return 0;
}

/* Up to the end of the last function; the whole section if none gives its size. */
static size_t
find_code_size(const reader *r, const Elf64_Shdr *text, unsigned text_index)
{
   Elf64_Shdr symbols;
   uint64_t end = 0;
   size_t count = find_section(r, ".symtab", &symbols) ? symbols.sh_size / sizeof(Elf64_Sym) : 0;
   for (size_t i = 0; i < count; i++) {
      Elf64_Sym symbol;
      memcpy(&symbol, r->file + symbols.sh_offset + i * sizeof(symbol), sizeof(symbol));
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx == text_index &&
          symbol.st_size)
         end = MAX2(end, symbol.st_value - text->sh_addr + symbol.st_size);
   }
   return end && end <= text->sh_size ? end : text->sh_size;
}

/* LLVM's files do not say, and its default is 32. */
static uint32_t
find_wave_size(const reader *r)
{
   Elf64_Shdr section;
   uint32_t pair[2];
   size_t count = find_section(r, ".AMDGPU.config", &section) ? section.sh_size / sizeof(pair) : 0;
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
   reader r = {.job = job, .file = file, .size = file_size};
   memcpy(&r.header, read_range(&r, 0, sizeof(r.header), "header"), sizeof(r.header));
   if (memcmp(r.header.e_ident, ELFMAG, SELFMAG) != 0 || r.header.e_ident[EI_CLASS] != ELFCLASS64 ||
       r.header.e_ident[EI_DATA] != ELFDATA2LSB || r.header.e_machine != EM_AMDGPU)
      util_job_fail(job, UTIL_ERROR_INVALID, "not an ELF file for an AMD GPU");

   /* The RDNA2 chips, gfx1030 to gfx1036, have one instruction set. */
   static const uint8_t machines[] = {MACHINE_GFX1030, 0x37, 0x38, 0x39, 0x3e, 0x3d, 0x45};
   if (!memchr(machines, (uint8_t)r.header.e_flags, sizeof(machines))) {
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED,
                    "the ELF file is for AMD machine 0x%02x, not RDNA2", r.header.e_flags & 0xff);
   }

   Elf64_Shdr text;
   unsigned text_index = find_section(&r, ".text", &text);
   if (!text_index)
      util_job_fail(job, UTIL_ERROR_INVALID, "the ELF file has no .text section");
   *code_size = find_code_size(&r, &text, text_index);
   *subgroup_size = find_wave_size(&r);
   return file + text.sh_offset;
}
