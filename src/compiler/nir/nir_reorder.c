/* Copies the live code in a new order. Nothing is simplified, so this needs no builder. */
#include "compiler/nir/nir_motion.h"
#include "compiler/nir/nir_rebuild.h"

typedef struct reorderer {
   nir_shader *shader;
   nir_code old;
   const uint32_t *uses;
   uint32_t *placed; /* the new position of each instruction, once it has one */
   UTIL_VEC(uint32_t) waiting;
} reorderer;

static ALWAYS_INLINE nir_instr *
append(reorderer *r, uint32_t position)
{
   nir_code *code = &r->shader->code;
   if (unlikely(r->old.positions.count))
      code->positions.data[code->positions.count++] = r->old.positions.data[position];
   r->placed[position] = code->instrs.count;
   code->instrs.data[code->instrs.count] = r->old.instrs.data[position];
   return &code->instrs.data[code->instrs.count++];
}

static ALWAYS_INLINE uint32_t
parent_of(const reorderer *r, nir_value value)
{
   const nir_instr *instr = &r->old.instrs.data[value.id];
   return instr->op == NIR_OP_RESULT ? instr->src[0].id : value.id;
}

static ALWAYS_INLINE void
copy_with_results(reorderer *r, uint32_t position)
{
   const nir_instr *old = &r->old.instrs.data[position];
   const nir_value *old_srcs = nir_code_srcs(&r->old, old);
   nir_value_vec *operands = &r->shader->code.operands;
   nir_instr *instr = append(r, position);
   nir_value *srcs = instr->src;
   if (unlikely(old->num_srcs > ARRAY_SIZE(old->src))) {
      instr->src[0].id = operands->count;
      srcs = operands->data + operands->count;
      operands->count += old->num_srcs;
   }
   for (unsigned i = 0; i < old->num_srcs; i++)
      srcs[i].id = r->placed[old_srcs[i].id];
   for (unsigned i = 1; i < old->num_results; i++)
      append(r, position + i)->src[0].id = r->placed[position];
}

/* Places an instruction, after whatever it reads that is still waiting. */
static void
place(reorderer *r, uint32_t position)
{
   for (;;) {
      const nir_instr *instr = &r->old.instrs.data[position];
      const nir_value *srcs = nir_code_srcs(&r->old, instr);
      unsigned i = 0;
      while (i < instr->num_srcs && (r->placed[srcs[i].id] || nir_is_none(srcs[i])))
         i++;

      if (i < instr->num_srcs) {
         util_vec_push(&r->shader->job->scratch, &r->waiting, position);
         position = parent_of(r, srcs[i]);
         continue;
      }
      copy_with_results(r, position);
      if (!r->waiting.count)
         return;
      position = util_vec_pop(&r->waiting);
   }
}

static uint32_t
merge_of(const nir_instr *instrs, uint32_t edge)
{
   switch (instrs[edge].op) {
   case NIR_OP_ELSE:
   case NIR_OP_END_LOOP: return instrs[edge].imm;
   case NIR_OP_BREAK: return instrs[instrs[edge].imm].imm;
   default: return edge;
   }
}

/* Dead phis go, and their arguments with them. */
static void
place_marker(reorderer *r, uint32_t position)
{
   nir_code *code = &r->shader->code;
   const nir_instr *old = &r->old.instrs.data[position];
   const nir_value *old_srcs = nir_code_srcs(&r->old, old);
   unsigned conditions = old->op == NIR_OP_IF || old->op == NIR_OP_BREAK;
   const uint32_t *phi_uses = r->uses + merge_of(r->old.instrs.data, position) + 1;

   for (unsigned i = 0; i < old->num_srcs; i++) {
      if ((i < conditions || phi_uses[i - conditions]) && !r->placed[old_srcs[i].id])
         place(r, parent_of(r, old_srcs[i]));
   }
   nir_value *srcs = code->operands.data + code->operands.count;
   unsigned count = 0;
   for (unsigned i = 0; i < old->num_srcs; i++) {
      if (i < conditions || phi_uses[i - conditions])
         srcs[count++].id = r->placed[old_srcs[i].id];
   }

   nir_instr *marker = append(r, position);
   marker->num_srcs = (uint16_t)count;
   for (unsigned i = 0; i < ARRAY_SIZE(marker->src); i++)
      marker->src[i] = i < count && count <= ARRAY_SIZE(marker->src) ? srcs[i] : NIR_NONE;
   if (count > ARRAY_SIZE(marker->src)) {
      marker->src[0].id = code->operands.count;
      code->operands.count += count;
   }

   for (uint32_t i = 0, phis = nir_count_phis(&r->old, position), kept = 0; i < phis; i++) {
      if (r->uses[position + 1 + i])
         append(r, position + 1 + i)->imm = kept++;
   }
}

static void
start_code(reorderer *r)
{
   nir_shader *shader = r->shader;
   nir_code *code = &shader->code;
   *code = shader->spare;
   shader->spare = r->old;
   code->instrs.count = code->operands.count = code->positions.count = 0;
   util_vec_reserve(&shader->job->arena, &code->instrs, r->old.instrs.count);
   util_vec_reserve(&shader->job->arena, &code->positions, r->old.positions.count);
   util_vec_reserve(&shader->job->arena, &code->operands,
                    r->old.operands.count + ARRAY_SIZE(code->instrs.data->src));
   append(r, 0);
}

void
nir_reorder(nir_shader *shader, const uint32_t *uses, const uint32_t *anchors)
{
   util_arena *scratch = &shader->job->scratch;
   const nir_instr *instrs = shader->code.instrs.data;
   uint32_t count = shader->code.instrs.count;
   reorderer r = {.shader = shader,
                  .old = shader->code,
                  .uses = uses,
                  .placed = util_znew(scratch, uint32_t, count)};

   /* For a marker, the first instruction anchored to it; for that, the next. */
   uint32_t *links = util_znew(scratch, uint32_t, count);
   for (uint32_t i = count - 1; i > 0; i--) {
      if (anchors[i] && nir_op_has(instrs[anchors[i]].op, NIR_PROP_CONTROL)) {
         links[i] = links[anchors[i]];
         links[anchors[i]] = i;
      }
   }

   start_code(&r);
   UTIL_VEC(uint32_t) markers = {0};
   for (uint32_t i = 1; i < count; i++) {
      unsigned op = instrs[i].op;
      if (!nir_op_has(op, NIR_PROP_CONTROL)) {
         if (uses[i] && !anchors[i] && !r.placed[i] && op > NIR_OP_RESULT)
            place(&r, i);
      } else if (!uses[i]) {
         i = nir_construct_end(instrs, i);
      } else {
         for (uint32_t moved = links[i]; moved; moved = links[moved]) {
            if (!r.placed[moved])
               place(&r, moved);
         }
         place_marker(&r, i);
         util_vec_push(scratch, &markers, r.placed[i]);
      }
   }

   for (uint32_t i = 0; i < markers.count; i++) {
      nir_instr *marker = &shader->code.instrs.data[markers.data[i]];
      marker->imm = r.placed[marker->imm];
   }
}
