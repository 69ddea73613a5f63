/* Emitting values: folding, value numbering and register forwarding. */
#include "compiler/nir/nir_builder_state.h"
#include "util/half.h"

static void
allocate_table(nir_builder *b, uint32_t size)
{
   b->state->table = util_znew(&b->shader->job->scratch, uint32_t, size);
   b->state->table_mask = size - 1;
   b->state->table_room = size / 2;
}

nir_builder *
nir_builder_create(nir_shader *shader, uint32_t expected_instrs)
{
   util_job *job = shader->job;
   nir_builder *b = util_znew(&job->scratch, nir_builder, 1);
   b->shader = shader;
   b->verbatim = shader->options->verbatim;
   b->state = util_znew(&job->scratch, nir_builder_state, 1);
   util_vec_push(&job->scratch, &b->state->scopes, (nir_scope){.kind = NIR_SCOPE_TOP});

   uint32_t expected = MIN2(MAX2(expected_instrs, 64), NIR_MAX_INSTRS);
   allocate_table(b, 2u << util_log2(expected));

   nir_code *code = &shader->code;
   code->instrs.count = code->operands.count = code->positions.count = 0;
   util_vec_reserve(&job->arena, &code->instrs, expected);
   util_vec_push(&job->arena, &code->instrs, (nir_instr){.op = NIR_OP_NOP});
   b->state->first_user = util_new(&job->scratch, uint32_t, code->instrs.capacity);
   b->state->first_user[0] = 0;
   if (shader->keeps_positions)
      util_vec_push(&job->arena, &code->positions, (nir_position){0});
   memset(shader->has_op, 0, sizeof(shader->has_op));
   return b;
}

void
nir_builder_finish(nir_builder *b)
{
   assert(b->state->scopes.count == 1 && "every construct was ended");
   nir_shader *shader = b->shader;
   shader->has_regs |= shader->has_op[NIR_OP_LOAD_REG] || shader->has_op[NIR_OP_STORE_REG];
}

static NOINLINE void
grow_code(nir_builder *b)
{
   nir_shader *shader = b->shader;
   if (shader->code.instrs.count >= NIR_MAX_INSTRS) {
      util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED,
                    "the shader has more than %u instructions once inlined", NIR_MAX_INSTRS);
   }
   util_vec_reserve(&shader->job->arena, &shader->code.instrs, 1);

   uint32_t *moved = util_new(&shader->job->scratch, uint32_t, shader->code.instrs.capacity);
   memcpy(moved, b->state->first_user, shader->code.instrs.count * sizeof(*moved));
   b->state->first_user = moved;
}

static ALWAYS_INLINE uint32_t
store_instr(nir_builder *b, const nir_instr *instr)
{
   nir_shader *shader = b->shader;
   nir_instr_vec *instrs = &shader->code.instrs;
   if (unlikely(instrs->count == instrs->capacity))
      grow_code(b);
   if (unlikely(shader->keeps_positions))
      util_vec_push(&shader->job->arena, &shader->code.positions, b->position);
   shader->has_op[instr->op] = true;
   b->state->first_user[instrs->count] = 0;
   instrs->data[instrs->count] = *instr;
   return instrs->count++;
}

static ALWAYS_INLINE uint32_t
store_counted(nir_builder *b, const nir_instr *instr)
{
   nir_builder_state *state = b->state;
   state->tally.instrs++;
   state->tally.cost += nir_op_infos[instr->op].cost;
   return state->last_instr = store_instr(b, instr);
}

static void
set_srcs(nir_builder *b, nir_instr *instr, const nir_value *srcs, unsigned count)
{
   nir_shader *shader = b->shader;
   if (count > NIR_MAX_SRCS) {
      util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED, "more than %u values cross one branch",
                    NIR_MAX_SRCS);
   }
   instr->num_srcs = (uint16_t)count;
   for (unsigned i = 0; i < 3; i++)
      instr->src[i] = i < count && count <= 3 ? srcs[i] : NIR_NONE;
   if (count > 3) {
      nir_value_vec *operands = &shader->code.operands;
      util_vec_reserve(&shader->job->arena, operands, count);
      memcpy(operands->data + operands->count, srcs, count * sizeof(*srcs));
      instr->src[0].id = operands->count;
      operands->count += count;
   }
}

uint32_t
nir_builder_append(nir_builder *b, nir_instr instr, const nir_value *srcs, unsigned count)
{
   set_srcs(b, &instr, srcs, count);
   return store_counted(b, &instr);
}

/* Reads field by field: a wider load would wait for the stores that have just made `instr`. */
static ALWAYS_INLINE uint32_t
hash_instr(const nir_code *code, const nir_instr *instr)
{
   uint64_t head = instr->op + ((uint64_t)instr->imm << 20) + ((uint64_t)instr->bit_size << 12);
   uint64_t first = instr->src[0].id, others = instr->src[1].id * UINT64_C(0x10001f);
   if (unlikely(instr->num_srcs > 3)) {
      const nir_value *srcs = nir_code_srcs(code, instr);
      first = 0;
      for (unsigned i = 0; i < instr->num_srcs; i++)
         others = others * 0x10001f + srcs[i].id;
   }
   uint64_t mixed = head * UINT64_C(0x9e3779b97f4a7c15) + first * UINT64_C(0xd6e8feb86659fd93) +
                    (others + instr->src[2].id) * UINT64_C(0xbf58476d1ce4e5b9);
   return (uint32_t)(mixed >> 38 ^ mixed >> 52);
}

static ALWAYS_INLINE bool
same_instr(const nir_code *code, const nir_instr *a, const nir_instr *b)
{
   if (likely(a->num_srcs <= 3))
      return memcmp(a, b, sizeof(*a)) == 0;
   return memcmp(a, b, offsetof(nir_instr, src)) == 0 &&
          memcmp(nir_code_srcs(code, a), nir_code_srcs(code, b), a->num_srcs * sizeof(nir_value)) ==
             0;
}

static NOINLINE void
grow_table(nir_builder *b)
{
   nir_builder_state *state = b->state;
   const nir_code *code = &b->shader->code;
   const uint32_t *old = state->table;
   uint32_t old_size = state->table_mask + 1;

   allocate_table(b, old_size * 4);
   state->table_room -= old_size / 2;
   for (uint32_t i = 0; i < old_size; i++) {
      if (!old[i])
         continue;
      uint32_t slot = hash_instr(code, &code->instrs.data[old[i]]);
      while (state->table[slot & state->table_mask])
         slot++;
      state->table[slot & state->table_mask] = old[i];
   }
}

/* The slot that holds an equal instruction, or else an empty one, which the caller must fill. */
static ALWAYS_INLINE uint32_t *
find_slot(nir_builder *b, const nir_instr *instr)
{
   nir_builder_state *state = b->state;
   if (unlikely(state->table_room == 0))
      grow_table(b);

   const nir_code *code = &b->shader->code;
   for (uint32_t slot = hash_instr(code, instr);; slot++) {
      uint32_t *entry = &state->table[slot & state->table_mask];
      if (!*entry) {
         state->table_room--;
         return entry;
      }
      if (same_instr(code, instr, &code->instrs.data[*entry]))
         return entry;
   }
}

static ALWAYS_INLINE nir_value
emit_scopeless(nir_builder *b, nir_op op, unsigned bit_size, uint64_t bits)
{
   nir_instr instr = {.op = (uint16_t)op,
                      .bit_size = (uint8_t)bit_size,
                      .num_results = 1,
                      .src = {{(uint32_t)bits}, {(uint32_t)(bits >> 32)}}};
   uint32_t *entry = find_slot(b, &instr);
   if (!*entry)
      *entry = store_instr(b, &instr);
   return (nir_value){*entry};
}

nir_value
nir_imm_int(nir_builder *b, uint64_t value, unsigned bit_size)
{
   return emit_scopeless(b, NIR_OP_CONST, bit_size, value & util_mask(bit_size));
}

nir_value
nir_imm_float(nir_builder *b, double value, unsigned bit_size)
{
   assert(bit_size == 16 || bit_size == 32);
   uint32_t bits = bit_size == 16 ? util_half_round_even(value) : util_float_bits((float)value);
   return nir_imm_int(b, bits, bit_size);
}

nir_value
nir_undef(nir_builder *b, unsigned bit_size)
{
   return emit_scopeless(b, NIR_OP_UNDEF, bit_size, 0);
}

/* An undefined source counts as zero, which is one of the values that it may have. */
static NOINLINE nir_value
fold_constants(nir_builder *b, const nir_instr *instr)
{
   uint64_t values[3];
   for (unsigned i = 0; i < 3; i++)
      values[i] = nir_const_value(b, instr->src[i]);
   uint64_t result = nir_eval(instr->op, instr->bit_size, nir_bit_size(b, instr->src[0]), values);
   return nir_imm_int(b, result, instr->bit_size);
}

static NOINLINE nir_value
expand(nir_builder *b, const nir_instr *instr)
{
   bool was_exact = b->exact;
   b->exact = instr->flags & NIR_FLAG_EXACT;
   nir_value result = nir_expand_alu(b, instr->op, instr->bit_size, instr->src);
   b->exact = was_exact;
   return result;
}

/* Most arithmetic is the first to have some value as its newest source. It is filed under that
 * value, which needs no hash and touches only memory that is already in the cache.
 */
static ALWAYS_INLINE nir_value
number_alu(nir_builder *b, const nir_instr *instr)
{
   /* Growing would move the entry. */
   if (unlikely(b->shader->code.instrs.count == b->shader->code.instrs.capacity))
      grow_code(b);

   uint32_t newest = MAX2(MAX2(instr->src[0].id, instr->src[1].id), instr->src[2].id);
   uint32_t *entry = &b->state->first_user[newest];
   if (*entry && memcmp(instr, nir_builder_at(b, *entry), sizeof(*instr)) != 0)
      entry = find_slot(b, instr);
   if (!*entry || !nir_in_scope(b, (nir_value){*entry}))
      *entry = store_counted(b, instr);
   return (nir_value){*entry};
}

/* Nop, which stands for an absent source, constant or undef. */
static ALWAYS_INLINE bool
is_foldable(const nir_builder *b, nir_value value)
{
   static_assert(NIR_OP_NOP == 0 && NIR_OP_CONST == 1 && NIR_OP_UNDEF == 2, "they come first");
   return nir_def(b, value)->op <= NIR_OP_UNDEF;
}

static bool
is_native_division(const nir_builder *b, const nir_instr *instr)
{
   bool is_division = instr->op == NIR_OP_UDIV || instr->op == NIR_OP_UMOD ||
                      instr->op == NIR_OP_IDIV || instr->op == NIR_OP_IREM;
   return is_division && b->shader->options->divides && instr->bit_size == 32 &&
          !nir_is_const(b, instr->src[1]);
}

nir_value
nir_alu_flags(nir_builder *b, nir_op op, unsigned bit_size, unsigned flags, nir_value x,
              nir_value y, nir_value z)
{
   const nir_op_info *info = &nir_op_infos[op];
   if (b->exact && (info->properties & NIR_PROP_FLOAT))
      flags |= NIR_FLAG_EXACT;
   nir_instr instr = {.op = (uint16_t)op,
                      .bit_size = (uint8_t)bit_size,
                      .flags = (uint8_t)flags,
                      .num_srcs = info->num_srcs,
                      .num_results = 1,
                      .src = {x, y, z}};
   if (unlikely(b->verbatim) && !b->unreachable)
      return (nir_value){store_counted(b, &instr)};

   bool x_known = is_foldable(b, x);
   bool y_known = is_foldable(b, y);
   if (x_known && y_known && is_foldable(b, z))
      return fold_constants(b, &instr);
   if (unlikely(b->unreachable))
      return nir_undef(b, bit_size);

   /* One order for each pair of sources, with a constant second. */
   if ((info->properties & NIR_PROP_COMMUTES) && !y_known && (x_known || x.id > y.id)) {
      instr.src[0] = y;
      instr.src[1] = x;
   }

   nir_value simpler = nir_rules[op] ? nir_rules[op](b, &instr) : NIR_NONE;
   if (!nir_is_none(simpler))
      return simpler;

   const nir_shader *shader = b->shader;
   if (shader->lowers_alu &&
       (shader->options->lower_sizes[op] & MAX2(bit_size, nir_bit_size(b, x))) &&
       !is_native_division(b, &instr))
      return expand(b, &instr);

   return number_alu(b, &instr);
}

static nir_value
store_with_results(nir_builder *b, const nir_instr *instr)
{
   nir_value first = {store_counted(b, instr)};
   for (unsigned i = 1; i < instr->num_results; i++) {
      nir_instr result = {.op = NIR_OP_RESULT,
                          .bit_size = instr->bit_size,
                          .num_srcs = 1,
                          .num_results = 1,
                          .imm = i,
                          .src = {first}};
      store_instr(b, &result);
   }
   return first;
}

static void
note_effect(nir_builder_state *state, const nir_instr *instr, uint32_t position)
{
   state->last_effect = position;
   state->last_write[nir_op_infos[instr->op].space] = position;
   if (instr->op == NIR_OP_BARRIER)
      state->last_write[NIR_SPACE_DEVICE] = state->last_write[NIR_SPACE_SHARED] = position;
   else if (nir_op_has(instr->op, NIR_PROP_CONVERGENT))
      state->last_mask_change = position;
}

/* An equal instruction at or before this position may give another result. */
static uint32_t
reuse_horizon(const nir_builder_state *state, const nir_instr *instr)
{
   const nir_op_info *info = &nir_op_infos[instr->op];
   /* A quad that lacks a lane gets an undefined result, so an earlier one serves as well. */
   if ((info->properties & (NIR_PROP_CONVERGENT | NIR_PROP_HELPERS)) == NIR_PROP_CONVERGENT)
      return state->last_mask_change;
   if (!(info->properties & NIR_PROP_READS) || (instr->flags & NIR_FLAG_READ_ONLY))
      return 0;
   bool others_may_write = instr->flags & (NIR_FLAG_VOLATILE | NIR_FLAG_COHERENT);
   return others_may_write ? UINT32_MAX : state->last_write[info->space];
}

static nir_value
emit_unreachable(nir_builder *b, const nir_instr *instr)
{
   nir_value first = {b->shader->code.instrs.count};
   if (instr->num_results <= 1)
      return instr->num_results ? nir_undef(b, instr->bit_size) : NIR_NONE;

   /* Results are consecutive, so each needs an undef of its own. */
   nir_instr undef = {.op = NIR_OP_UNDEF, .bit_size = instr->bit_size, .num_results = 1};
   for (unsigned i = 0; i < instr->num_results; i++)
      store_instr(b, &undef);
   return first;
}

static bool
does_nothing(const nir_builder *b, const nir_instr *instr, const nir_value *srcs)
{
   if (instr->op == NIR_OP_DEMOTE || instr->op == NIR_OP_TERMINATE)
      return nir_is_const(b, srcs[0]) && !nir_const_value(b, srcs[0]);
   return instr->op == NIR_OP_STORE_VAR && nir_def(b, srcs[1])->op == NIR_OP_UNDEF;
}

nir_value
nir_emit(nir_builder *b, const nir_instr *fields, const nir_value *srcs)
{
   if (unlikely(b->unreachable))
      return emit_unreachable(b, fields);

   nir_builder_state *state = b->state;
   nir_instr instr = *fields;
   instr.flags &= (uint8_t)~NIR_FLAG_DIVERGENT;

   if (nir_instr_must_stay(&instr)) {
      if (!b->verbatim && does_nothing(b, &instr, srcs))
         return NIR_NONE;
      set_srcs(b, &instr, srcs, instr.num_srcs);
      nir_value first = store_with_results(b, &instr);
      note_effect(state, &instr, first.id);
      return first;
   }

   if (!b->verbatim && instr.num_results == 1) {
      nir_value folded = nir_fold_intrinsic(b, &instr, srcs);
      if (!nir_is_none(folded))
         return folded;
   }

   /* An index into the root may be in range only under the condition that leads here. */
   if (instr.op == NIR_OP_LOAD_ROOT && !nir_is_const(b, srcs[0]))
      state->tally.cost += UINT8_MAX;

   /* A loop that only reads what others write may be waiting for them, so its block must stay. */
   if (nir_op_has(instr.op, NIR_PROP_READS) && (instr.flags & NIR_FLAG_COHERENT))
      state->last_effect = b->shader->code.instrs.count;

   set_srcs(b, &instr, srcs, instr.num_srcs);
   uint32_t *entry = find_slot(b, &instr);
   if (b->verbatim || *entry <= reuse_horizon(state, &instr) ||
       !nir_in_scope(b, (nir_value){*entry}))
      *entry = store_with_results(b, &instr).id;
   return (nir_value){*entry};
}

static ALWAYS_INLINE nir_known_reg *
known_reg(nir_builder *b, nir_reg reg)
{
   nir_builder_state *state = b->state;
   if (unlikely(reg.id >= state->regs.count)) {
      uint32_t more = b->shader->reg_sizes.count - state->regs.count;
      util_vec_reserve(&b->shader->job->scratch, &state->regs, more);
      memset(state->regs.data + state->regs.count, 0, more * sizeof(nir_known_reg));
      state->regs.count += more;
   }
   return &state->regs.data[reg.id];
}

static ALWAYS_INLINE void
remember(nir_builder_state *state, nir_known_reg *known, nir_value value)
{
   const nir_scope *scope = &util_vec_last(&state->scopes);
   known->value = value;
   known->owner = scope->owner;
   known->serial = state->scopes.data[scope->owner].serial;
   known->loops_begun = state->loops_begun;
}

/* No merge can have brought another value: the place where this one was learnt is still open, and
 * no loop has begun since.
 */
static ALWAYS_INLINE bool
still_holds(const nir_builder_state *state, const nir_known_reg *known)
{
   return !nir_is_none(known->value) && known->loops_begun == state->loops_begun &&
          known->owner < state->scopes.count &&
          state->scopes.data[known->owner].serial == known->serial;
}

nir_value
nir_load_reg(nir_builder *b, nir_reg reg)
{
   nir_builder_state *state = b->state;
   nir_known_reg *known = known_reg(b, reg);
   if (!b->verbatim && still_holds(state, known))
      return known->value;

   unsigned bit_size = b->shader->reg_sizes.data[reg.id];
   bool never_stored = !b->verbatim && nir_is_none(known->value) && !state->loops_begun;
   if (b->unreachable || never_stored)
      return nir_undef(b, bit_size);

   nir_instr load = {
      .op = NIR_OP_LOAD_REG, .bit_size = (uint8_t)bit_size, .num_results = 1, .imm = reg.id};
   remember(state, known, (nir_value){store_counted(b, &load)});
   return known->value;
}

static void
emit_store_reg(nir_builder *b, nir_reg reg, nir_value value)
{
   nir_instr store = {.op = NIR_OP_STORE_REG, .num_srcs = 1, .imm = reg.id, .src = {value}};
   b->state->last_effect = store_counted(b, &store);
}

void
nir_store_reg(nir_builder *b, nir_reg reg, nir_value value)
{
   if (unlikely(b->unreachable))
      return;
   if (unlikely(b->verbatim)) {
      emit_store_reg(b, reg, value);
      return;
   }

   nir_known_reg *known = known_reg(b, reg);
   remember(b->state, known, value);
   if (!known->pending)
      util_vec_push(&b->shader->job->scratch, &b->state->pending_regs, reg);
   known->pending = true;
}

void
nir_builder_flush_regs(nir_builder *b)
{
   nir_builder_state *state = b->state;
   for (uint32_t i = 0; i < state->pending_regs.count; i++) {
      nir_reg reg = state->pending_regs.data[i];
      state->regs.data[reg.id].pending = false;
      emit_store_reg(b, reg, state->regs.data[reg.id].value);
   }
   state->pending_regs.count = 0;
}
