/* Replaces registers with phis, in two walks that plan and one that rebuilds.
 *
 * A register, or a value that is used outside its scope, is a "slot" of the rebuild's map. The
 * first walk finds the span of code over which each slot's value matters. The second lists, for
 * each construct, the slots that it changes and that matter outside it. Only those become
 * arguments, so the work follows the number of phis and not registers times constructs.
 */
#include "compiler/nir/nir_builder_state.h"
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_rebuild.h"

typedef struct slot_span {
   uint32_t start, end; /* `end` is 0 if nothing reads the slot */
   /* First walk: a store that comes before all that follows in its scope. Second: the latest. */
   uint32_t store;
} slot_span;

typedef struct slot_link {
   uint32_t slot;
   nir_value on_entry; /* of an `if`, for its second arm */
   struct slot_link *next;
} slot_link;

typedef UTIL_VEC(uint32_t) position_stack;

typedef struct ssa_builder {
   nir_rebuilder r; /* first, so that its callbacks can find the rest */
   util_arena *scratch;
   const nir_instr *instrs;
   uint32_t first_reg_slot;
   slot_span *spans;
   slot_link **changed; /* for each construct */
   uint32_t *scope_of;  /* for each instruction, the depth of its scope */
   position_stack scopes, loops;
} ssa_builder;

/* The number of entries that are at or before `position`. */
static uint32_t
count_up_to(const position_stack *stack, uint32_t position)
{
   uint32_t low = 0;
   uint32_t high = stack->count;
   while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (stack->data[middle] <= position)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

static bool
scope_is_open(const ssa_builder *s, uint32_t position)
{
   uint32_t depth = s->scope_of[position];
   return depth < s->scopes.count && s->scopes.data[depth] <= position;
}

/* The slot is read at `position`, and nothing before `start` can decide what it holds. */
static void
note_read(ssa_builder *s, slot_span *span, uint32_t start, uint32_t position)
{
   /* A loop that began after `start` may bring a later store back to this read. */
   uint32_t outer_loops = count_up_to(&s->loops, start);
   uint32_t end =
      outer_loops < s->loops.count ? s->instrs[s->loops.data[outer_loops]].imm : position;
   span->start = span->end ? MIN2(span->start, start) : start;
   span->end = MAX2(span->end, end);
}

static void
note_escapes(ssa_builder *s, uint32_t position)
{
   const nir_instr *instr = &s->instrs[position];
   const nir_value *srcs = nir_code_srcs(&s->r.old, instr);
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      uint32_t id = srcs[i].id;
      if (scope_is_open(s, id) || s->instrs[id].op <= NIR_OP_UNDEF)
         continue;
      uint32_t shared_scope = s->scopes.data[count_up_to(&s->scopes, id) - 1];
      note_read(s, &s->spans[id], shared_scope, position);
   }
}

static void
find_spans(ssa_builder *s)
{
   util_vec_push(s->scratch, &s->scopes, 0);
   s->scope_of[0] = 0;
   for (uint32_t i = 1; i < s->first_reg_slot; i++) {
      const nir_instr *instr = &s->instrs[i];
      s->scope_of[i] = s->scopes.count - 1;
      if (!s->r.uses[i])
         continue;
      note_escapes(s, i);

      switch (instr->op) {
      case NIR_OP_LOAD_REG:
      case NIR_OP_STORE_REG: {
         slot_span *span = &s->spans[s->first_reg_slot + instr->imm];
         if (!scope_is_open(s, span->store))
            span->store = 0;
         if (instr->op == NIR_OP_LOAD_REG)
            note_read(s, span, span->store, i);
         else if (!span->store)
            span->store = i;
         break;
      }
      case NIR_OP_LOOP: util_vec_push(s->scratch, &s->loops, i); FALLTHROUGH;
      case NIR_OP_IF:
      case NIR_OP_BLOCK: util_vec_push(s->scratch, &s->scopes, i); break;
      case NIR_OP_ELSE: util_vec_last(&s->scopes) = i; break;
      case NIR_OP_END_LOOP: s->loops.count--; FALLTHROUGH;
      case NIR_OP_END_IF:
      case NIR_OP_END_BLOCK: s->scopes.count--; break;
      default: break;
      }
   }
}

static bool
matters_at_end(const ssa_builder *s, uint32_t slot, uint32_t construct)
{
   return s->spans[slot].end >=
          nir_construct_end(s->instrs, construct) + (s->instrs[construct].op != NIR_OP_LOOP);
}

static void
note_change(ssa_builder *s, uint32_t slot, uint32_t position)
{
   slot_span *span = &s->spans[slot];
   /* Constructs that began before the last store have the slot already. */
   uint32_t listed_before = MAX2(span->start, span->store < position ? span->store : 0);
   span->store = position;

   for (uint32_t depth = s->scopes.count; depth-- > 0 && s->scopes.data[depth] > listed_before;) {
      uint32_t construct = s->scopes.data[depth];
      slot_link *link = util_new(s->scratch, slot_link, 1);
      *link = (slot_link){.slot = slot, .next = s->changed[construct]};
      s->changed[construct] = link;
      if (span->end < nir_construct_end(s->instrs, construct))
         break;
   }
}

static void
list_changes(ssa_builder *s, uint32_t num_regs)
{
   for (uint32_t reg = 0; reg < num_regs; reg++)
      s->spans[s->first_reg_slot + reg].store = 0;

   s->scopes.count = 0;
   for (uint32_t i = 1; i < s->first_reg_slot; i++) {
      const nir_instr *instr = &s->instrs[i];
      uint32_t slot = instr->op == NIR_OP_STORE_REG ? s->first_reg_slot + instr->imm : i;
      if (s->spans[slot].end > i)
         note_change(s, slot, i);

      if (instr->op == NIR_OP_IF || instr->op == NIR_OP_BLOCK || instr->op == NIR_OP_LOOP) {
         s->changed[i] = NULL;
         util_vec_push(s->scratch, &s->scopes, i);
      } else if (instr->op == NIR_OP_END_IF || instr->op == NIR_OP_END_BLOCK ||
                 instr->op == NIR_OP_END_LOOP) {
         s->scopes.count--;
      }
   }
}

/* A span may have gaps. In one, the map can still hold a value whose scope has ended; no phi took
 * it out, because nothing reads it.
 */
static nir_value
slot_value(ssa_builder *s, uint32_t slot)
{
   nir_builder *b = s->r.b;
   if (!nir_is_none(s->r.map[slot]) && nir_in_scope(b, s->r.map[slot]))
      return s->r.map[slot];
   bool is_reg = slot >= s->first_reg_slot;
   return nir_undef(b, is_reg ? b->shader->reg_sizes.data[slot - s->first_reg_slot]
                              : s->instrs[slot].bit_size);
}

/* A value is defined anew in each iteration before it is used, so only registers are carried. */
static bool
needs_phi(const ssa_builder *s, uint32_t slot, uint32_t construct)
{
   return matters_at_end(s, slot, construct) &&
          (slot >= s->first_reg_slot || s->instrs[construct].op != NIR_OP_LOOP);
}

static void
add_args(nir_rebuilder *r, uint32_t construct)
{
   ssa_builder *s = (ssa_builder *)r;
   for (const slot_link *link = s->changed[construct]; link; link = link->next) {
      if (needs_phi(s, link->slot, construct))
         util_vec_push(s->scratch, &r->args, slot_value(s, link->slot));
      if (s->instrs[construct].op == NIR_OP_IF)
         r->map[link->slot] = link->on_entry;
   }
}

static void
take_results(nir_rebuilder *r, uint32_t construct, const nir_value *results)
{
   ssa_builder *s = (ssa_builder *)r;
   for (const slot_link *link = s->changed[construct]; link; link = link->next) {
      if (needs_phi(s, link->slot, construct))
         r->map[link->slot] = *results++;
   }
}

void
nir_lower_regs_to_ssa(nir_shader *shader)
{
   if (!shader->has_regs)
      return;

   util_arena *scratch = &shader->job->scratch;
   uint32_t count = shader->code.instrs.count;
   uint32_t num_regs = shader->reg_sizes.count;
   ssa_builder s = {
      .scratch = scratch, .instrs = shader->code.instrs.data, .first_reg_slot = count};
   nir_rebuilder *r = &s.r;
   nir_rebuild_begin(r, shader, num_regs);
   r->on_edge = add_args;
   r->on_merge = take_results;

   s.spans = util_znew(scratch, slot_span, count + num_regs);
   s.changed = util_new(scratch, slot_link *, count);
   s.scope_of = util_new(scratch, uint32_t, count);
   find_spans(&s);
   list_changes(&s, num_regs);

   for (uint32_t i = 1; i < count;) {
      const nir_instr *instr = &s.instrs[i];
      bool wanted = nir_rebuild_wants(r, i);
      if (wanted && instr->op == NIR_OP_LOAD_REG) {
         r->map[i++] = slot_value(&s, count + instr->imm);
      } else if (wanted && instr->op == NIR_OP_STORE_REG) {
         if (s.spans[count + instr->imm].end > i)
            r->map[count + instr->imm] = nir_rebuild_map(r, instr->src[0]);
         i++;
      } else {
         for (slot_link *link = instr->op == NIR_OP_IF ? s.changed[i] : NULL; link;
              link = link->next)
            link->on_entry = r->map[link->slot];
         i = nir_rebuild_step(r, i);
      }
   }

   shader->has_regs = false;
   shader->reg_sizes.count = 0;
   nir_rebuild_end(r);
}
