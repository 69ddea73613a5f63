/* The pipeline that a shader is compiled for when its user gives none. */
#pragma once

#include "compiler/compiler.h"

/* Every binding that the shaders name, in order and tightly packed, in the job's arena. */
const shader_layout *compiler_default_layout(const compiler_target *target,
                                             nir_shader *const *shaders, uint32_t num_shaders);

/* Attributes and colour targets of four 32-bit channels, which lose no bits; one sample. */
const shader_graphics_state *compiler_default_graphics(util_job *job);
