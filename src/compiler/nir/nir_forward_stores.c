/* Gives a load the values that a store has just put there, and drops a store that the next one
 * overwrites unread. Instructions are changed in place, to copies or nops; the next rebuild folds
 * them.
 *
 * Two addresses are told apart only if they have the same base. So all that is known of one kind of
 * memory has one base, and a store through another makes it forgotten.
 */
#include "compiler/nir/nir_passes.h"

#define MAX_KNOWN 16

typedef struct place {
   uint32_t handle, base; /* 0 if there is none */
   uint64_t offset, mask;
} place;

typedef struct known_store {
   uint32_t position;
   uint32_t bytes, scalar_bytes;
   uint64_t offset;
} known_store;

typedef struct known_memory {
   uint32_t handle, base;
   known_store stores[MAX_KNOWN]; /* oldest first; none overlap */
   unsigned count;
   uint32_t last_seen; /* stores before this position may have been read */
} known_memory;

static place
place_of(const nir_shader *shader, const nir_instr *instr)
{
   const nir_value *srcs = nir_srcs(shader, instr);
   nir_value address = srcs[nir_address_src(instr->op)];
   const nir_instr *def = nir_instr_of(shader, address);
   place it = {.handle = nir_address_src(instr->op) ? srcs[0].id : 0,
               .base = address.id,
               .offset = instr->imm,
               .mask = util_mask(def->bit_size)};

   const nir_instr *term = def->op == NIR_OP_IADD ? nir_instr_of(shader, def->src[1]) : def;
   if (term->op == NIR_OP_CONST) {
      it.base = term == def ? 0 : def->src[0].id;
      it.offset += nir_const_bits(term);
   }
   return it;
}

static void
forget(known_memory *memory, unsigned index)
{
   memory->count--;
   memmove(&memory->stores[index], &memory->stores[index + 1],
           (memory->count - index) * sizeof(known_store));
}

static void
note_store(nir_shader *shader, known_memory *memory, uint32_t position)
{
   const nir_instr *instr = &shader->code.instrs.data[position];
   place at = place_of(shader, instr);
   if (at.handle != memory->handle || at.base != memory->base)
      memory->count = 0;
   memory->handle = at.handle;
   memory->base = at.base;

   unsigned first_data = nir_address_src(instr->op) + 1;
   unsigned scalar_bytes = nir_instr_of(shader, nir_srcs(shader, instr)[first_data])->bit_size / 8;
   known_store store = {position, (instr->num_srcs - first_data) * scalar_bytes, scalar_bytes,
                        at.offset};
   for (unsigned i = memory->count; i--;) {
      const known_store *old = &memory->stores[i];
      uint64_t ahead = (old->offset - store.offset) & at.mask;
      if (ahead >= store.bytes && ((store.offset - old->offset) & at.mask) >= old->bytes)
         continue;
      if (ahead < store.bytes && ahead + old->bytes <= store.bytes &&
          old->position > memory->last_seen) {
         shader->code.instrs.data[old->position] = (nir_instr){.op = NIR_OP_NOP};
         shader->had[NIR_STORE_DROPPED] = true;
      }
      forget(memory, i);
   }
   if (memory->count == MAX_KNOWN)
      forget(memory, 0);
   memory->stores[memory->count++] = store;
}

static nir_value
stored_scalar(const nir_shader *shader, const known_memory *memory, place at, unsigned bytes)
{
   for (unsigned i = 0; i < memory->count; i++) {
      const known_store *store = &memory->stores[i];
      uint64_t inside = (at.offset - store->offset) & at.mask;
      if (inside < store->bytes && store->scalar_bytes == bytes && inside % bytes == 0) {
         const nir_instr *instr = &shader->code.instrs.data[store->position];
         return nir_srcs(shader, instr)[nir_address_src(instr->op) + 1 + inside / bytes];
      }
   }
   return NIR_NONE;
}

static bool
forward(nir_shader *shader, const known_memory *memory, nir_instr *load)
{
   place at = place_of(shader, load);
   if (at.handle != memory->handle || at.base != memory->base)
      return false;

   nir_value values[NIR_MAX_RESULTS];
   unsigned count = load->num_results, bytes = load->bit_size / 8;
   for (unsigned i = 0; i < count; i++, at.offset += bytes) {
      values[i] = stored_scalar(shader, memory, at, bytes);
      if (nir_is_none(values[i]))
         return false;
   }
   for (unsigned i = 0; i < count; i++) {
      load[i] = (nir_instr){.op = NIR_OP_U2U,
                            .bit_size = (uint8_t)(bytes * 8),
                            .num_srcs = 1,
                            .num_results = 1,
                            .src = {values[i]}};
   }
   shader->had[NIR_STORE_FORWARDED] = true;
   return true;
}

/* After a marker, only what was stored before its construct began is sure to have been stored. */
static void
pass_marker(const nir_instr *instrs, known_memory *memory, uint32_t position)
{
   const nir_instr *marker = &instrs[position];
   uint32_t kept_before = position;
   if (marker->op == NIR_OP_LOOP)
      kept_before = 0;
   else if (marker->op == NIR_OP_ELSE)
      kept_before = instrs[marker->imm].imm;
   else if (marker->op != NIR_OP_IF && marker->op != NIR_OP_BLOCK && marker->op != NIR_OP_BREAK)
      kept_before = marker->imm;

   while (memory->count && memory->stores[memory->count - 1].position > kept_before)
      memory->count--;
   memory->last_seen = position;
}

static void
visit(nir_shader *shader, known_memory *memories, uint32_t position)
{
   nir_instr *instr = &shader->code.instrs.data[position];
   const nir_op_info *info = &nir_op_infos[instr->op];
   known_memory *memory = &memories[info->space];
   bool is_plain = !(instr->flags & (NIR_FLAG_VOLATILE | NIR_FLAG_COHERENT));

   if (is_plain && nir_is_memory_store(instr->op)) {
      note_store(shader, memory, position);
   } else if (info->properties & NIR_PROP_CONTROL) {
      for (unsigned space = 0; space < NIR_SPACE_COUNT; space++)
         pass_marker(shader->code.instrs.data, &memories[space], position);
   } else if (nir_instr_must_stay(instr)) {
      for (unsigned space = 0; space < NIR_SPACE_COUNT; space++) {
         if (space == info->space || info->space == NIR_SPACE_NONE)
            memories[space].count = 0;
      }
   } else if (!memory->count || !is_plain || !nir_is_memory_load(instr->op) ||
              !forward(shader, memory, instr)) {
      memory->last_seen = position;
   }
}

void
nir_forward_stores(nir_shader *shader)
{
   const bool *has = shader->has_op;
   if (!has[NIR_OP_STORE_BUFFER] && !has[NIR_OP_STORE_GLOBAL] && !has[NIR_OP_STORE_SHARED] &&
       !has[NIR_OP_STORE_SCRATCH])
      return;

   known_memory memories[NIR_SPACE_COUNT] = {0};
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      if (nir_op_has(shader->code.instrs.data[i].op,
                     NIR_PROP_CONTROL | NIR_PROP_EFFECT | NIR_PROP_READS))
         visit(shader, memories, i);
   }
}
