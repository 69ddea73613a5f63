/* The tables that say which pixel pipe draws each block of the screen.
 *
 * A pipe has two subslices, of which either or both may be fused off. The hardware's own choice
 * suits only a whole chip, so each pipe is given blocks in proportion to what it has left.
 */
#include "intel/hal/intel_graphics.h"

#define MAX_PIPES 16
#define TGL_PIPES 3
#define TABLE_WIDTH 16
#define TGL_TABLE_HEIGHT 8
#define DG2_TABLE_HEIGHT 16

#define HASH_BY_FIRST_TABLE 2u
#define MODE_ACROSS_SLICES_MASK (3u << 16)
#define MODE_ACROSS_SLICES_32_32 3u
#define MODE_SUBSLICE_TABLE (1u << 5)
#define MODE_SLICE_TABLE (1u << 6)
#define TABLE_POINTER_VALID 1u

/* Each pipe once, then those with both subslices again. */
typedef struct rota {
   uint8_t pipes[2 * MAX_PIPES];
   unsigned length, num_pipes;
} rota;

static rota
make_rota(uint64_t subslices)
{
   rota r = {0};
   for (int least = 1; least <= 2; least++) {
      r.num_pipes = r.length;
      for (unsigned pipe = 0; pipe < MAX_PIPES; pipe++) {
         if (__builtin_popcountll(subslices >> 2 * pipe & 3) >= least)
            r.pipes[r.length++] = (uint8_t)pipe;
      }
   }
   return r;
}

/* Each row starts further along, so that a column does not stay with one pipe. */
static void
fill_table(const rota *r, unsigned height, unsigned entry_bits, uint32_t *words)
{
   const unsigned row_shift = 5;
   for (unsigned y = 0; y < height; y++) {
      for (unsigned x = 0; x < TABLE_WIDTH; x++) {
         unsigned turn = y * TABLE_WIDTH + (x + y * row_shift) % TABLE_WIDTH;
         unsigned bit = (y * TABLE_WIDTH + x) * entry_bits;
         words[bit / 32] |= (uint32_t)r->pipes[turn % r->length] << bit % 32;
      }
   }
}

/* Of Tiger Lake's pipes, at most one of several lacks a subslice. */
bool
intel_knows_fusing(const hal_gpu *gpu)
{
   const rota r = make_rota(gpu->drawing_units);
   if (!r.length || gpu->drawing_units >> 2 * (intel_is_dg2(gpu) ? MAX_PIPES : TGL_PIPES))
      return false;
   return intel_is_dg2(gpu) || r.length + 1 >= 2 * r.num_pipes;
}

/* The hardware has a table for each number of slices, and does not always read the right one. */
void
intel_write_slice_tables(const hal_gpu *gpu, intel_fixed_state *state)
{
   const rota r = make_rota(gpu->drawing_units);
   fill_table(&r, DG2_TABLE_HEIGHT, 4, state->slice_tables[0]);
   for (size_t i = 1; i < ARRAY_SIZE(state->slice_tables); i++)
      memcpy(state->slice_tables[i], state->slice_tables[0], sizeof(state->slice_tables[0]));
}

/* Gen12 numbers its pipes from the largest to the smallest, wherever they are. */
static void
emit_subslice_tables(hal_cmd *cmd, const rota *physical)
{
   const rota r = make_rota(util_mask(physical->length));
   if (r.num_pipes == 1 || r.length == 2 * TGL_PIPES)
      return;

   uint32_t words[14] = {SUBSLICE_HASH_TABLE, HASH_BY_FIRST_TABLE};
   if (r.num_pipes == 2)
      fill_table(&r, TGL_TABLE_HEIGHT, 1, &words[2]);
   fill_table(&r, TGL_TABLE_HEIGHT, 2, &words[6]);
   intel_emit_command(cmd, words, ARRAY_SIZE(words));
   intel_emit(cmd, MODE_3D, SET_BITS(MODE_SUBSLICE_TABLE));
}

void
intel_cmd_share_pixels(hal_cmd *cmd)
{
   const hal_gpu *gpu = &cmd->device->gpu;
   const rota r = make_rota(gpu->drawing_units);
   if (!intel_is_dg2(gpu)) {
      emit_subslice_tables(cmd, &r);
      return;
   }
   intel_emit(cmd, SLICE_TABLE_POINTERS,
              (INTEL_FIXED_STATE_ADDRESS + offsetof(intel_fixed_state, slice_tables)) |
                 TABLE_POINTER_VALID);
   intel_emit(cmd, MODE_3D,
              SET_BITS(MODE_SLICE_TABLE) | MODE_ACROSS_SLICES_MASK |
                 (r.num_pipes > 1 ? MODE_ACROSS_SLICES_32_32 : 0),
              0, 0, 0);
}
