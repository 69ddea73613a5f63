/* The file's flags hold the generation, and above it the width. */
#include "intel/compiler/intel_binary.h"

#include "util/elf_file.h"

#define WIDTH_SHIFT 8

const uint8_t *
intel_write_elf(util_job *job, intel_gen gen, const compiler_binary *binary, const char *symbol,
                size_t *size)
{
   util_elf_contents contents = {
      .machine = EM_INTELGT,
      .flags = gen | binary->info.subgroup_size << WIDTH_SHIFT,
      .symbol = symbol,
      .image = binary->image,
      .image_size = binary->image_size,
      .code_size = binary->info.stats.code_size,
      .alignment = INTEL_CODE_ALIGNMENT,
      .config_name = ".intel.info",
      .config = binary->info.vendor,
      .config_size = sizeof(intel_shader_info),
   };
   return util_elf_write(job, &contents, size);
}

const uint8_t *
intel_read_elf(util_job *job, intel_gen gen, const uint8_t *file, size_t file_size,
               size_t *code_size, uint32_t *subgroup_size)
{
   util_elf elf = util_elf_open(job, file, file_size, EM_INTELGT, "an Intel GPU");
   if ((elf.header.e_flags & util_mask(WIDTH_SHIFT)) != gen)
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "the ELF file is for another Intel generation");
   *subgroup_size = elf.header.e_flags >> WIDTH_SHIFT;
   return util_elf_find_code(&elf, code_size);
}
