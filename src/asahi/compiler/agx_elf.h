/* ELF files of G13 code. */
#pragma once

#include "compiler/compiler.h"

const uint8_t *agx_write_elf(util_job *job, const compiler_binary *binary, const char *symbol,
                             size_t *size);
const uint8_t *agx_read_elf(util_job *job, const uint8_t *file, size_t file_size, size_t *code_size,
                            uint32_t *subgroup_size);
