/* Loads from fixed places in uniform buffers.
 *
 * A message costs three instructions, however much it brings. So buffers are cut into windows, and
 * the first load from one fetches all that the shader reads of it, for later loads to share.
 */
#include "intel/compiler/intel_abi.h"

#define WINDOW_WORDS 32
#define MAX_WINDOWS 32
/* Few enough that they cannot fill the uniform file. */
#define MAX_HELD 3

typedef struct window {
   uint32_t descriptor, set, index;
   uint32_t words; /* one bit for each that the shader reads */
} window;

typedef struct held_window {
   const window *window;
   uint32_t scope;
   intel_arg words[2 * WINDOW_WORDS]; /* a block may reach beyond the window */
} held_window;

struct intel_windows {
   window all[MAX_WINDOWS];
   held_window held[MAX_HELD];
   unsigned count, num_loads;
};

/* Names the buffer in `key`, and gives the index of the load's first dword. */
static bool
locate(const intel_selector *s, const nir_instr *load, window *key, uint32_t *first)
{
   if (load->op != NIR_OP_LOAD_BUFFER || load->bit_size != 32 || s->program->avoids_uniforms ||
       (load->flags & (NIR_FLAG_COHERENT | NIR_FLAG_VOLATILE)))
      return false;
   const nir_value *src = nir_srcs(s->nir, load);
   const nir_instr *offset = intel_nir(s, src[1]);
   int set = intel_fixed_descriptor_set(s, src[0], &key->descriptor);
   uint32_t byte = offset->src[0].id + load->imm;
   key->set = (uint32_t)set;
   *first = byte / 4;
   return set >= 0 && (intel_nir(s, src[0])->flags & NIR_FLAG_READ_ONLY) &&
          offset->op == NIR_OP_CONST && byte % 4 == 0 && byte <= INT32_MAX;
}

/* Returns NULL if there is no room for another. */
static window *
find_window(struct intel_windows *windows, window key, uint32_t word)
{
   key.index = word / WINDOW_WORDS;
   for (window *w = windows->all; w < windows->all + windows->count; w++) {
      if (w->index == key.index && w->descriptor == key.descriptor && w->set == key.set)
         return w;
   }
   if (windows->count == MAX_WINDOWS)
      return NULL;
   windows->all[windows->count] = key;
   return &windows->all[windows->count++];
}

void
intel_survey_load(intel_selector *s, nir_value load)
{
   const nir_instr *instr = intel_nir(s, load);
   window key = {0};
   uint32_t first;
   if (!locate(s, instr, &key, &first))
      return;
   if (!s->abi->windows)
      s->abi->windows = util_znew(&s->job->scratch, struct intel_windows, 1);

   for (unsigned i = 0; i < instr->num_results; i++) {
      window *w =
         intel_is_read(s, nir_nth(load, i)) ? find_window(s->abi->windows, key, first + i) : NULL;
      if (w)
         w->words |= 1u << (first + i) % WINDOW_WORDS;
   }
}

static const held_window *
hold(intel_selector *s, const window *w)
{
   intel_program *p = s->program;
   struct intel_windows *windows = s->abi->windows;
   for (const held_window *held = windows->held; held < windows->held + MAX_HELD; held++) {
      if (held->window == w && p->scope_is_open.data[held->scope])
         return held;
   }

   unsigned first = (unsigned)__builtin_ctz(w->words) & (p->gen == INTEL_TGL ? ~3u : ~0u);
   intel_block_send send = {
      .space = INTEL_SPACE_BUFFER,
      .surface = intel_get_surface(s, nir_srcs(s->nir, intel_nir(s, s->current))[0]),
      .address = {intel_ud(4 * (w->index * WINDOW_WORDS + first))},
      .num_results = intel_block_size(p, util_log2(w->words) + 1 - first),
   };
   held_window *held = &windows->held[windows->num_loads++ % MAX_HELD];
   held->window = w;
   held->scope = p->scope;
   intel_lower_block(p, &send, held->words + first);
   return held;
}

bool
intel_load_constants(intel_selector *s, uint32_t wanted, intel_arg *words)
{
   window key = {0};
   uint32_t first;
   if (!locate(s, intel_nir(s, s->current), &key, &first))
      return false;

   for (uint64_t left = wanted; left;) {
      unsigned i = util_take_bit(&left);
      const window *w = find_window(s->abi->windows, key, first + i);
      if (!w)
         return false;
      words[i] = hold(s, w)->words[(first + i) % WINDOW_WORDS];
   }
   return true;
}
