/* A forward walk finds what may move. A backward walk then finds the values of that kind which the
 * rest of the shader reads, and what they are made from. If they do not all fit, it is repeated.
 */
#include "compiler/nir/nir_preamble.h"

#include "compiler/nir/nir_rebuild.h"

/* Notes that share a byte with the roles. */
enum {
   MOVABLE = 1 << 3,
   WORTHWHILE = 1 << 4,
   IN_LOOP = 1 << 5,
   WANTED = 1 << 6, /* the main program reads this value */
};

typedef struct planner {
   const nir_shader *shader;
   const uint32_t *uses;
   uint8_t *notes;
   nir_value_vec stored; /* last first */
} planner;

static unsigned
units_of(const planner *p, nir_value value)
{
   return DIV_ROUND_UP(nir_instr_of(p->shader, value)->bit_size, 16);
}

static bool
may_move(const planner *p, const nir_instr *instr, bool is_guarded)
{
   unsigned properties = nir_op_infos[instr->op].properties;
   if (properties & (NIR_PROP_EFFECT | NIR_PROP_DIVERGENT | NIR_PROP_CONVERGENT))
      return false;

   const nir_value *srcs = nir_srcs(p->shader, instr);
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      if (!(p->notes[srcs[i].id] & MOVABLE))
         return false;
   }
   if (properties & NIR_PROP_ALU)
      return true;
   if ((properties & NIR_PROP_READS) &&
       (instr->flags & (NIR_FLAG_READ_ONLY | NIR_FLAG_VOLATILE)) != NIR_FLAG_READ_ONLY)
      return false;

   bool is_own_memory = instr->op == NIR_OP_LOAD_ROOT || instr->op == NIR_OP_LOAD_CONSTANT;
   return !is_guarded || (instr->flags & NIR_FLAG_CAN_SPECULATE) ||
          (is_own_memory && nir_instr_of(p->shader, srcs[0])->op == NIR_OP_CONST);
}

static void
find_movable(planner *p, nir_hoisting_fn *classify, const void *data)
{
   const nir_instr *instrs = p->shader->code.instrs.data;
   uint32_t guarded_until = 0, loop_until = 0;
   p->notes[0] = MOVABLE;
   for (uint32_t i = 1; i < p->shader->code.instrs.count; i++) {
      const nir_instr *instr = &instrs[i];
      if (instr->op == NIR_OP_CONST || instr->op == NIR_OP_UNDEF) {
         p->notes[i] = MOVABLE;
      } else if (instr->op == NIR_OP_RESULT) {
         p->notes[i] = p->notes[i - 1];
      } else if (instr->op == NIR_OP_IF) {
         guarded_until = MAX2(guarded_until, nir_construct_end(instrs, i));
      } else if (instr->op == NIR_OP_BREAK) {
         guarded_until = MAX2(guarded_until, nir_construct_end(instrs, instr->imm));
      } else if (instr->op == NIR_OP_LOOP) {
         loop_until = MAX2(loop_until, instr->imm);
      } else if (p->uses[i] && instr->num_results && instr->op != NIR_OP_PHI &&
                 may_move(p, instr, i < guarded_until)) {
         nir_hoisting hoisting = classify(instr, data);
         if (hoisting != NIR_HOIST_NEVER)
            p->notes[i] = MOVABLE | (i < loop_until ? IN_LOOP : 0);
         if (hoisting == NIR_HOIST_WORTHWHILE)
            p->notes[i] |= WORTHWHILE;
      }
   }
}

/* Returns the units that the stored values take. */
static uint32_t
assign_roles(planner *p)
{
   const nir_instr *instrs = p->shader->code.instrs.data;
   uint8_t *notes = p->notes;
   uint32_t units = 0;
   p->stored.count = 0;
   for (uint32_t i = p->shader->code.instrs.count; --i;) {
      const nir_instr *instr = &instrs[i];
      if (!p->uses[i])
         continue;
      if ((notes[i] & (WANTED | WORTHWHILE)) == (WANTED | WORTHWHILE)) {
         notes[i] |= NIR_ROLE_STORED | NIR_ROLE_PREAMBLE;
         util_vec_push(&p->shader->job->scratch, &p->stored, (nir_value){i});
         units += units_of(p, (nir_value){i});
      } else if ((notes[i] & WANTED) || !(notes[i] & MOVABLE)) {
         notes[i] |= NIR_ROLE_MAIN;
      }

      unsigned passed = notes[i] & NIR_ROLE_PREAMBLE;
      if (instr->op == NIR_OP_RESULT) {
         notes[instr->src[0].id] |= passed | (notes[i] & NIR_ROLE_MAIN);
         continue;
      }
      passed |= notes[i] & NIR_ROLE_MAIN ? WANTED : 0;
      const nir_value *srcs = nir_srcs(p->shader, instr);
      for (unsigned src = 0; src < instr->num_srcs; src++)
         notes[srcs[src].id] |= passed;
   }
   return units;
}

/* Addresses are kept first, and then what loops read. */
static unsigned
rank(const planner *p, nir_value value)
{
   return units_of(p, value) == 4 ? 0 : p->notes[value.id] & IN_LOOP ? 1 : 2;
}

static void
keep_best(planner *p, uint32_t max_units)
{
   for (uint32_t i = 0; i < p->shader->code.instrs.count; i++)
      p->notes[i] &= MOVABLE | IN_LOOP;

   for (unsigned wanted = 0; wanted < 3; wanted++) {
      for (uint32_t i = p->stored.count; i--;) {
         nir_value value = p->stored.data[i];
         if (rank(p, value) == wanted && units_of(p, value) <= max_units) {
            max_units -= units_of(p, value);
            p->notes[value.id] |= WORTHWHILE;
         }
      }
   }
}

nir_preamble
nir_plan_preamble(const nir_shader *shader, const uint32_t *uses, uint32_t max_units,
                  nir_hoisting_fn *classify, const void *data)
{
   util_arena *scratch = &shader->job->scratch;
   planner p = {shader, uses, util_znew(scratch, uint8_t, shader->code.instrs.count)};
   find_movable(&p, classify, data);
   if (assign_roles(&p) > max_units) {
      keep_best(&p, max_units);
      assign_roles(&p);
   }

   nir_preamble plan = {.roles = p.notes};
   for (unsigned units = 4; units; units /= 2) {
      for (uint32_t i = p.stored.count; i--;) {
         if (units_of(&p, p.stored.data[i]) != units)
            continue;
         util_vec_push(scratch, &plan.stored, (nir_stored_value){p.stored.data[i], plan.num_units});
         plan.num_units += units;
      }
   }
   return plan;
}
