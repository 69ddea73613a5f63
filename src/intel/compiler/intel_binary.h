/* Intel code in ELF files. The section .intel.info holds the intel_shader_info. */
#pragma once

#include "intel/compiler/intel_compiler.h"
#include "intel/isa/intel_encoding.h"

const uint8_t *intel_write_elf(util_job *job, intel_gen gen, const compiler_binary *binary,
                               const char *symbol, size_t *size);
const uint8_t *intel_read_elf(util_job *job, intel_gen gen, const uint8_t *file, size_t file_size,
                              size_t *code_size, uint32_t *subgroup_size);
