/* USC words: the list that gives a program its uniforms, state registers, memory and code. */
#pragma once

#include "asahi/compiler/agx_tile.h"
#include "asahi/hal/agx_device.h"

#define AGX_MAX_USC_BYTES 256

typedef struct agx_usc_list {
   uint8_t bytes[AGX_MAX_USC_BYTES];
   size_t size;
} agx_usc_list;

/* `first` and `count` are in 16-bit units. */
void agx_usc_add_uniforms(agx_usc_list *list, uint32_t first, uint32_t count, uint64_t address);
void agx_usc_add_textures(agx_usc_list *list, uint32_t count, uint64_t address);
void agx_usc_add_fetch_sampler(hal_device *device, agx_usc_list *list);

/* The word that says how many of each resource a program has. */
uint32_t agx_usc_counts(uint32_t uniforms, uint32_t textures, bool fetches,
                        uint32_t preamble_registers);
uint32_t agx_shader_counts(const hal_shader *shader);

/* What only a draw's shaders are given. */
typedef struct agx_usc_draw {
   const agx_tile_layout *tile;  /* for a fragment shader */
   uint64_t indirect_parameters; /* if not 0, of the first vertex and the first instance */
} agx_usc_draw;

/* These upload the words, and return their offset. */
uint32_t agx_upload_usc_words(hal_cmd *cmd, const hal_shader *shader, const shader_root *root,
                              agx_usc_draw draw);
uint32_t agx_upload_tile_program(hal_cmd *cmd, agx_usc_list *list, const agx_tile_layout *tile,
                                 uint64_t code, uint32_t registers);
