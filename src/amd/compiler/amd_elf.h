/* Shaders in ELF files. These are compiler_target's write_elf and read_elf. */
#pragma once

#include "compiler/compiler.h"

const uint8_t *amd_write_elf(util_job *job, const compiler_binary *binary, const char *symbol,
                             size_t *size);
const uint8_t *amd_read_elf(util_job *job, const uint8_t *file, size_t file_size, size_t *code_size,
                            uint32_t *subgroup_size);
