/* Which constructs lanes can leave by a break that passes their end. One walk. */
#include "compiler/nir/nir.h"

typedef struct open_region {
   uint32_t start, outermost_target;
} open_region;

bool *
nir_find_escapes(const nir_shader *shader, bool only_divergent)
{
   util_arena *scratch = &shader->job->scratch;
   bool *escapes = util_new(scratch, bool, shader->code.instrs.count);
   UTIL_VEC(open_region) open = {0};
   util_vec_push(scratch, &open, (open_region){0, UINT32_MAX});

   for (uint32_t position = 1; position < shader->code.instrs.count; position++) {
      const nir_instr *instr = &shader->code.instrs.data[position];
      if (!nir_op_has(instr->op, NIR_PROP_CONTROL))
         continue;

      bool opens = instr->op == NIR_OP_IF || instr->op == NIR_OP_BLOCK || instr->op == NIR_OP_LOOP;
      uint32_t target = UINT32_MAX;
      if (instr->op == NIR_OP_BREAK) {
         if (!only_divergent || (instr->flags & NIR_FLAG_DIVERGENT))
            target = instr->imm;
      } else if (!opens) {
         open_region closed = util_vec_pop(&open);
         target = closed.outermost_target;
         escapes[closed.start] = target < closed.start;
      }

      open_region *parent = &util_vec_last(&open);
      parent->outermost_target = MIN2(parent->outermost_target, target);
      if (opens || instr->op == NIR_OP_ELSE)
         util_vec_push(scratch, &open, (open_region){position, UINT32_MAX});
   }
   return escapes;
}
