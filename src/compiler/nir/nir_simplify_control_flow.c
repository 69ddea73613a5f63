/* Turns a block whose breaks only skip the rest of it into `if`s, which are cheaper and may
 * flatten:
 *
 *    block { A; break c; B }            becomes    A; if !c { B }
 *    block { A; if c { X; break }; B }  becomes    A; if c { X } else { B }
 */
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_rebuild.h"

/* Each break adds a level of nesting, and each level keeps a lane mask. */
#define MAX_BREAKS 4

/* An `if` that stays open until its block ends. */
typedef struct open_if {
   uint32_t block;
   const nir_value *skip_args; /* of a conditional break; its `if` is still in the first arm */
   bool in_first_arm;
} open_if;

typedef struct simplifier {
   nir_rebuilder r;
   const uint8_t *breaks; /* for each block; above MAX_BREAKS if it must stay */
   UTIL_VEC(open_if) open;
} simplifier;

static uint32_t
next_instr(const nir_instr *instrs, uint32_t position)
{
   do {
      position++;
   } while (instrs[position].op <= NIR_OP_UNDEF);
   return position;
}

/* If the break ends the first arm of an `if` with an empty second arm, that `if`'s end marker. */
static uint32_t
end_of_if_left_by(const nir_instr *instrs, uint32_t position)
{
   uint32_t after = next_instr(instrs, position);
   bool ends_arm = instrs[after].op == NIR_OP_ELSE && (instrs[after].flags & NIR_FLAG_UNREACHABLE);
   if (!ends_arm || next_instr(instrs, after) != instrs[after].imm)
      return 0;
   const nir_instr *end = &instrs[instrs[after].imm];
   return end->num_srcs == 0 ? instrs[after].imm : 0;
}

/* Returns whether any block can go. */
static bool
count_breaks(const nir_shader *shader, uint8_t *breaks)
{
   const nir_instr *instrs = shader->code.instrs.data;
   UTIL_VEC(uint32_t) constructs = {0};
   bool any = false;
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      switch (instrs[i].op) {
      case NIR_OP_BLOCK:
      case NIR_OP_IF:
      case NIR_OP_LOOP:
         breaks[i] = 0;
         util_vec_push(&shader->job->scratch, &constructs, i);
         break;
      case NIR_OP_END_BLOCK: any |= breaks[instrs[i].imm] <= MAX_BREAKS; FALLTHROUGH;
      case NIR_OP_END_IF:
      case NIR_OP_END_LOOP: constructs.count--; break;
      case NIR_OP_BREAK: {
         uint32_t block = instrs[i].imm;
         unsigned levels = end_of_if_left_by(instrs, i) ? 2 : 1;
         assert(constructs.count >= levels);
         bool simple = constructs.data[constructs.count - levels] == block;
         breaks[block] = simple && breaks[block] < MAX_BREAKS ? breaks[block] + 1 : MAX_BREAKS + 1;
         break;
      }
      default: break;
      }
   }
   return any;
}

static uint32_t
replace_break(simplifier *s, uint32_t position)
{
   nir_rebuilder *r = &s->r;
   util_arena *scratch = &r->b->shader->job->scratch;
   const nir_instr *marker = nir_rebuild_old(r, position);
   open_if open = {.block = marker->imm};

   uint32_t end_if = end_of_if_left_by(r->old.instrs.data, position);
   if (!end_if && r->b->unreachable)
      return position + 1;

   nir_rebuild_edge(r, position, marker->imm);
   if (end_if) {
      nir_begin_else(r->b, r->args.data, r->args.count);
   } else {
      open.in_first_arm = true;
      open.skip_args = util_memdup(scratch, r->args.data, r->args.count * sizeof(nir_value));
      nir_value condition = nir_rebuild_map(r, nir_code_srcs(&r->old, marker)[0]);
      nir_begin_if(r->b, nir_inot(r->b, condition));
   }
   util_vec_push(scratch, &s->open, open);
   return (end_if ? end_if : position) + 1;
}

static void
replace_end(simplifier *s, uint32_t position)
{
   nir_rebuilder *r = &s->r;
   uint32_t block = nir_rebuild_old(r, position)->imm;
   nir_rebuild_edge(r, position, block);
   while (s->open.count && util_vec_last(&s->open).block == block) {
      open_if open = util_vec_pop(&s->open);
      if (open.in_first_arm)
         nir_begin_else(r->b, r->args.data, r->args.count);
      nir_end_if(r->b, open.in_first_arm ? open.skip_args : r->args.data, r->args.count,
                 r->args.data);
   }
   nir_rebuild_merge(r, block);
}

static uint32_t
step(simplifier *s, uint32_t position)
{
   const nir_instr *instr = nir_rebuild_old(&s->r, position);
   if (instr->op == NIR_OP_BLOCK && s->breaks[position] <= MAX_BREAKS &&
       nir_rebuild_wants(&s->r, position))
      return position + 1;
   if (instr->op == NIR_OP_BREAK && s->breaks[instr->imm] <= MAX_BREAKS)
      return replace_break(s, position);
   if (instr->op == NIR_OP_END_BLOCK && s->breaks[instr->imm] <= MAX_BREAKS) {
      replace_end(s, position);
      return position + 1;
   }
   return nir_rebuild_step(&s->r, position);
}

void
nir_simplify_control_flow(nir_shader *shader)
{
   if (!shader->has_op[NIR_OP_BREAK])
      return;
   assert(!shader->has_regs);

   util_arena *scratch = &shader->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   uint8_t *breaks = util_new(scratch, uint8_t, shader->code.instrs.count);
   if (count_breaks(shader, breaks)) {
      shader->had[NIR_BREAKS_TO_IFS] = true;
      simplifier s = {.breaks = breaks};
      nir_rebuild_begin(&s.r, shader, 0);
      for (uint32_t i = 1; i < s.r.old.instrs.count;)
         i = step(&s, i);
      nir_rebuild_end(&s.r);
   }
   util_arena_restore(scratch, mark);
}
