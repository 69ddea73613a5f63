/* No ELF machine number stands for this GPU, so a file is known by its section .agx.info, which
 * holds the agx_shader_info.
 */
#include "asahi/compiler/agx_elf.h"

#include "asahi/compiler/agx_program.h"
#include "util/elf_file.h"

#define INFO_SECTION ".agx.info"

const uint8_t *
agx_write_elf(util_job *job, const compiler_binary *binary, const char *symbol, size_t *size)
{
   util_elf_contents contents = {
      .machine = EM_NONE,
      .symbol = symbol,
      .image = binary->image,
      .image_size = binary->image_size,
      .code_size = binary->info.stats.code_size,
      .alignment = AGX_CODE_ALIGNMENT,
      .config_name = INFO_SECTION,
      .config = binary->info.vendor,
      .config_size = sizeof(agx_shader_info),
   };
   return util_elf_write(job, &contents, size);
}

const uint8_t *
agx_read_elf(util_job *job, const uint8_t *file, size_t file_size, size_t *code_size,
             uint32_t *subgroup_size)
{
   util_elf elf = util_elf_open(job, file, file_size, EM_NONE, "an Apple GPU");
   Elf64_Shdr info;
   if (!util_elf_find_section(&elf, INFO_SECTION, &info))
      util_job_fail(job, UTIL_ERROR_INVALID, "the ELF file has no " INFO_SECTION " section");
   *subgroup_size = AGX_SUBGROUP_SIZE;
   return util_elf_find_code(&elf, code_size);
}
