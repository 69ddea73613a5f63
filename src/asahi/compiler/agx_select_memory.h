/* What the selection of memory accesses and of textures share. */
#pragma once

#include "asahi/compiler/agx_select.h"

/* A bit for each result of the current instruction that is read; never none. */
unsigned agx_channels_read(const agx_selector *s, const nir_instr *instr);

/* Gives the current instruction's results in `mask` the parts of a vector that holds only them. */
void agx_split_channels(agx_selector *s, mir_operand vector, unsigned mask);

/* Lets later reads through the texture unit see what the pixel back end wrote. */
void agx_fence_image_write(agx_selector *s);
void agx_fence_pixel(agx_selector *s);

bool agx_select_texture(agx_selector *s, const nir_instr *instr);
