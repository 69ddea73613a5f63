/* A forward walk finds what may move. A backward walk then finds the values of that kind which the
 * rest of the shader reads, and what they are made from. If they do not all fit, it is repeated.
 */
#include "compiler/nir/nir_preamble.h"

/* Notes that share a byte with the roles. */
enum {
   MOVABLE = 1 << 3,
   WORTHWHILE = 1 << 4,
   IN_LOOP = 1 << 5,
   WANTED = 1 << 6, /* the main program reads this value */
};

#define NUM_RECENT 256

typedef struct planner {
   const nir_shader *shader;
   const uint32_t *uses;
   uint8_t *notes;
   /* The builder numbers values only within their scope, and a preamble has none. So a value that
    * may move has here the first one that equals it.
    */
   uint32_t *originals;
   uint32_t recent[NUM_RECENT];   /* values, by a hash of their instructions */
   nir_value_vec stored, repeats; /* last first */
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

static uint32_t
find_original(planner *p, uint32_t position)
{
   const nir_instr *instrs = p->shader->code.instrs.data, *instr = &instrs[position];
   if (instr->num_srcs > ARRAY_SIZE(instr->src))
      return position;

   uint32_t hash = instr->op + instr->imm * 64;
   for (unsigned i = 0; i < instr->num_srcs; i++)
      hash = (hash ^ p->originals[instr->src[i].id]) * 0x9e3779b1u;
   uint32_t *recent = &p->recent[hash >> 24];
   bool is_same = !memcmp(instr, &instrs[*recent], offsetof(nir_instr, src));
   for (unsigned i = 0; is_same && i < instr->num_srcs; i++)
      is_same = p->originals[instr->src[i].id] == p->originals[instrs[*recent].src[i].id];
   if (!is_same)
      *recent = position;
   return *recent;
}

static void
find_movable(planner *p, nir_hoisting_fn *classify, const void *data)
{
   const nir_instr *instrs = p->shader->code.instrs.data;
   uint32_t guarded_until = 0, loop_until = 0;
   p->notes[0] = MOVABLE;
   p->originals[0] = 0;
   for (uint32_t i = 1; i < p->shader->code.instrs.count; i++) {
      const nir_instr *instr = &instrs[i];
      if (instr->op == NIR_OP_CONST || instr->op == NIR_OP_UNDEF) {
         p->notes[i] = MOVABLE;
         p->originals[i] = i;
      } else if (instr->op == NIR_OP_RESULT) {
         p->notes[i] = p->notes[i - 1];
         if (p->notes[i])
            p->originals[i] = p->originals[i - 1] + 1;
      } else if (instr->op == NIR_OP_IF) {
         guarded_until = MAX2(guarded_until, nir_construct_end(instrs, i));
      } else if (instr->op == NIR_OP_BREAK) {
         guarded_until = MAX2(guarded_until, nir_construct_end(instrs, instr->imm));
      } else if (instr->op == NIR_OP_LOOP) {
         loop_until = MAX2(loop_until, instr->imm);
      } else if (p->uses[i] && instr->num_results && instr->op != NIR_OP_PHI &&
                 may_move(p, instr, i < guarded_until)) {
         nir_hoisting hoisting = classify(instr, data);
         if (hoisting == NIR_HOIST_NEVER)
            continue;
         p->notes[i] = MOVABLE | (i < loop_until ? IN_LOOP : 0);
         p->originals[i] = find_original(p, i);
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
   p->stored.count = p->repeats.count = 0;
   for (uint32_t i = p->shader->code.instrs.count; --i;) {
      const nir_instr *instr = &instrs[i];
      if (!p->uses[i])
         continue;
      uint32_t original =
         (notes[i] & (WANTED | MOVABLE)) == (WANTED | MOVABLE) ? p->originals[i] : 0;
      if (original != i && (notes[original] & WORTHWHILE) && (p->uses[original] & ~NIR_USES_KEPT)) {
         notes[original] |= WANTED | (notes[i] & IN_LOOP);
         util_vec_push(&p->shader->job->scratch, &p->repeats, (nir_value){i});
      } else if (original && (notes[i] & WORTHWHILE)) {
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
   p.originals = util_new(scratch, uint32_t, shader->code.instrs.count);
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
         p.originals[p.stored.data[i].id] = plan.num_units;
         plan.num_units += units;
      }
   }

   /* A stored value's entry in `originals` has become its unit. */
   for (uint32_t i = 0; i < p.repeats.count; i++) {
      nir_value value = p.repeats.data[i];
      util_vec_push(scratch, &plan.stored,
                    (nir_stored_value){value, p.originals[p.originals[value.id]]});
   }
   return plan;
}
