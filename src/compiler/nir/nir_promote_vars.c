/* Finds each private array a home: registers, constant data or scratch memory. */
#include "compiler/nir/nir_builder.h"
#include "compiler/nir/nir_passes.h"

/* A variable index into registers costs a comparison and a select for each element it may name. */
#define MAX_CHOICES 16
#define MIN_TREE_CHOICES 8
#define MAX_TABLE_CHOICES 4
#define MAX_SELECTED_LENGTH 64
/* Neighbouring elements share one clamped index, and so may lie this far beyond their array. */
#define MAX_OVERSHOOT 16
#define MAX_SCRATCH_BYTES (1u << 17)

typedef enum var_home {
   HOME_UNCHANGED,
   HOME_NOWHERE, /* nothing loads it */
   HOME_REGS,
   HOME_TABLE,
   HOME_SCRATCH,
} var_home;

typedef struct var_plan {
   bool is_loaded, is_indexed;
   bool is_mutable; /* some element gets an unknown value, or two values */
   uint32_t most_choices;
   uint64_t *values;
   bool *has_value;

   var_home home;
   uint32_t base; /* its first register or byte */
} var_plan;

/* The elements that an index may name: index == variable + first, where the variable part is a
 * multiple of `stride`.
 */
typedef struct index_choices {
   nir_value variable;
   uint32_t constant, first, stride, count;
} index_choices;

static index_choices
find_choices(const nir_shader *shader, nir_value index, uint32_t length)
{
   index_choices choices = {.variable = index};
   const nir_instr *instr = nir_instr_of(shader, index);
   if (instr->op == NIR_OP_IADD && nir_instr_of(shader, instr->src[1])->op == NIR_OP_CONST) {
      choices.constant = (uint32_t)nir_const_bits(nir_instr_of(shader, instr->src[1]));
      choices.variable = instr->src[0];
   }

   unsigned zeros = nir_trailing_zeros(shader, choices.variable);
   choices.stride = 1u << MIN2(zeros, 16);
   choices.first = choices.constant % choices.stride;
   uint64_t bound = nir_upper_bound(shader, index);
   uint32_t last = (uint32_t)MIN2(bound, length - 1);
   choices.count = choices.first <= last ? (last - choices.first) / choices.stride + 1 : 0;
   return choices;
}

static void
note_store(const nir_shader *shader, var_plan *plan, const nir_instr *store)
{
   const nir_instr *index = nir_instr_of(shader, store->src[0]);
   const nir_instr *value = nir_instr_of(shader, store->src[1]);
   uint32_t length = shader->vars.data[store->imm].length;
   plan->is_mutable |= index->op != NIR_OP_CONST || value->op != NIR_OP_CONST;
   if (plan->is_mutable || nir_const_bits(index) >= length)
      return;

   if (!plan->values) {
      plan->values = util_znew(&shader->job->scratch, uint64_t, length);
      plan->has_value = util_znew(&shader->job->scratch, bool, length);
   }
   uint64_t element = nir_const_bits(index);
   plan->is_mutable = plan->has_value[element] && plan->values[element] != nir_const_bits(value);
   plan->values[element] = nir_const_bits(value);
   plan->has_value[element] = true;
}

static void
survey(const nir_shader *shader, var_plan *plans)
{
   const uint32_t *uses = nir_count_uses(shader);
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      const nir_instr *instr = &shader->code.instrs.data[i];
      if ((instr->op != NIR_OP_LOAD_VAR && instr->op != NIR_OP_STORE_VAR) || !uses[i])
         continue;

      var_plan *plan = &plans[instr->imm];
      if (instr->op == NIR_OP_LOAD_VAR)
         plan->is_loaded = true;
      else
         note_store(shader, plan, instr);

      if (nir_instr_of(shader, instr->src[0])->op != NIR_OP_CONST) {
         uint32_t count =
            find_choices(shader, instr->src[0], shader->vars.data[instr->imm].length).count;
         plan->most_choices = MAX2(plan->most_choices, count);
         plan->is_indexed = true;
      }
   }
}

static unsigned
element_bytes(const nir_var_info *var)
{
   return DIV_ROUND_UP(var->bit_size, 8);
}

static uint32_t
place_table(nir_shader *shader, const nir_var_info *var, const uint64_t *values)
{
   unsigned bytes = element_bytes(var);
   uint32_t base = (uint32_t)util_align(shader->constant_data.count, 16);
   size_t more = base - shader->constant_data.count + util_align((size_t)var->length * bytes, 4);
   util_vec_reserve(&shader->job->arena, &shader->constant_data, more);
   memset(shader->constant_data.data + shader->constant_data.count, 0, more);
   shader->constant_data.count += (uint32_t)more;

   uint8_t *out = shader->constant_data.data + base;
   for (uint32_t i = 0; i < var->length; i++) {
      for (unsigned byte = 0; byte < bytes; byte++)
         *out++ = (uint8_t)(values[i] >> (byte * 8));
   }
   return base;
}

static uint32_t
place_in_scratch(nir_shader *shader, const nir_var_info *var)
{
   uint32_t base = (uint32_t)util_align(shader->info.scratch_size, 16);
   uint64_t end = util_align(base + (uint64_t)var->length * element_bytes(var), 4);
   if (end > MAX_SCRATCH_BYTES) {
      util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED,
                    "private arrays need more than %u bytes for each invocation",
                    MAX_SCRATCH_BYTES);
   }
   shader->info.scratch_size = (uint32_t)end;
   return base;
}

static void
choose_home(nir_shader *shader, nir_var_info *var, var_plan *plan, bool all)
{
   /* An element read before its one value is stored is undefined, so it may have that value. */
   if (plan->is_loaded && !plan->is_mutable && plan->values)
      var->constants =
         util_memdup(&shader->job->arena, plan->values, var->length * sizeof(uint64_t));

   bool is_small = plan->most_choices <= MAX_CHOICES && var->length <= MAX_SELECTED_LENGTH;
   if (!plan->is_loaded) {
      plan->home = HOME_NOWHERE;
   } else if (plan->is_indexed && !all) {
      plan->home = HOME_UNCHANGED;
   } else if (var->constants) {
      plan->home = HOME_TABLE;
      if (plan->most_choices > MAX_TABLE_CHOICES)
         plan->base = place_table(shader, var, var->constants);
   } else if (!plan->is_indexed || is_small) {
      plan->home = HOME_REGS;
      plan->base = shader->reg_sizes.count;
      for (uint32_t i = 0; i < var->length; i++)
         nir_add_reg(shader, var->bit_size);
   } else {
      plan->home = HOME_SCRATCH;
      plan->base = place_in_scratch(shader, var);
   }
}

static nir_value
load_element(nir_builder *b, const nir_var_info *var, const var_plan *plan, uint64_t element)
{
   if (element >= var->length)
      return nir_undef(b, var->bit_size);
   if (var->constants)
      return nir_imm_int(b, var->constants[element], var->bit_size);
   return nir_load_reg(b, (nir_reg){plan->base + (uint32_t)element});
}

/* One test for each bit of the choice's number, where a chain has one for each choice. */
static nir_value
load_by_tree(nir_builder *b, const nir_var_info *var, const var_plan *plan, index_choices choices)
{
   nir_value values[MAX_CHOICES];
   for (uint32_t i = 0; i < choices.count; i++)
      values[i] = load_element(b, var, plan, choices.first + (uint64_t)i * choices.stride);

   nir_value steps = nir_iadd_imm(b, choices.variable, choices.constant - choices.first);
   for (uint32_t span = 1; span < choices.count; span *= 2) {
      nir_value is_odd = nir_ine_imm(b, nir_iand_imm(b, steps, (uint64_t)span * choices.stride), 0);
      for (uint32_t i = 0; i + span < choices.count; i += 2 * span)
         values[i] = nir_select(b, is_odd, values[i + span], values[i]);
   }
   return values[0];
}

static nir_value
load_by_selects(nir_builder *b, const nir_var_info *var, const var_plan *plan, nir_value index)
{
   if (nir_is_const(b, index))
      return load_element(b, var, plan, nir_const_value(b, index));

   index_choices choices = find_choices(b->shader, index, var->length);
   if (choices.count >= MIN_TREE_CHOICES && choices.count <= MAX_CHOICES)
      return load_by_tree(b, var, plan, choices);

   nir_value result = nir_undef(b, var->bit_size);
   for (uint32_t i = 0, element = choices.first; i < choices.count;
        i++, element += choices.stride) {
      nir_value chosen = nir_ieq_imm(b, choices.variable, element - choices.constant);
      nir_value value = load_element(b, var, plan, element);
      result = nir_select(b, chosen, value, result);
   }
   return result;
}

static void
store_by_selects(nir_builder *b, const nir_var_info *var, const var_plan *plan, nir_value index,
                 nir_value value)
{
   if (nir_is_const(b, index)) {
      if (nir_const_value(b, index) < var->length)
         nir_store_reg(b, (nir_reg){plan->base + (uint32_t)nir_const_value(b, index)}, value);
      return;
   }

   index_choices choices = find_choices(b->shader, index, var->length);
   for (uint32_t i = 0, element = choices.first; i < choices.count;
        i++, element += choices.stride) {
      nir_reg reg = {plan->base + element};
      nir_value chosen = nir_ieq_imm(b, choices.variable, element - choices.constant);
      nir_value before = nir_load_reg(b, reg);
      nir_store_reg(b, reg, nir_select(b, chosen, value, before));
   }
}

/* Takes a small constant off an index, where that cannot make a valid one negative. */
static uint32_t
split_index(const nir_builder *b, nir_value *index)
{
   const nir_instr *sum = nir_def(b, *index);
   if (sum->op != NIR_OP_IADD || !(sum->flags & NIR_FLAG_NO_WRAP) ||
       !nir_is_const(b, sum->src[1]) || nir_const_value(b, sum->src[1]) > MAX_OVERSHOOT)
      return 0;
   *index = sum->src[0];
   return (uint32_t)nir_const_value(b, sum->src[1]);
}

/* Keeps `end` bytes of the array's memory within what the shader is given. */
static void
reserve_up_to(nir_shader *shader, nir_op op, uint32_t end)
{
   end = (uint32_t)util_align(end, 4);
   if (op != NIR_OP_LOAD_CONSTANT)
      shader->info.scratch_size = MAX2(shader->info.scratch_size, end);
   while (op == NIR_OP_LOAD_CONSTANT && shader->constant_data.count < end)
      util_vec_push(&shader->job->arena, &shader->constant_data, 0);
}

/* `value` is NIR_NONE for a load. The index is clamped, so that a wrong one cannot fault. */
static nir_value
access_memory(nir_builder *b, nir_op op, const nir_var_info *var, const var_plan *plan,
              nir_value index, nir_value value)
{
   unsigned bytes = element_bytes(var);
   bool is_load = nir_is_none(value);
   uint32_t first_byte = plan->base + split_index(b, &index) * bytes;
   reserve_up_to(b->shader, op, first_byte + var->length * bytes);
   nir_value clamped = nir_umin(b, index, nir_imm_int(b, var->length - 1, 32));
   nir_value srcs[2] = {nir_imul_imm(b, clamped, bytes), value};
   if (!is_load && var->bit_size == 1)
      srcs[1] = nir_b2i(b, value, 8);

   nir_instr access = {.op = (uint16_t)op,
                       .bit_size = (uint8_t)(is_load ? bytes * 8 : 0),
                       .num_srcs = is_load ? 1 : 2,
                       .num_results = is_load,
                       .aux = (uint8_t)util_log2(bytes),
                       .imm = first_byte};
   nir_value result = nir_emit(b, &access, srcs);
   return is_load && var->bit_size == 1 ? nir_ine_imm(b, result, 0) : result;
}

static bool
lower_access(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   if (old->op != NIR_OP_LOAD_VAR && old->op != NIR_OP_STORE_VAR)
      return false;

   const nir_var_info *var = &b->shader->vars.data[old->imm];
   const var_plan *plan = (const var_plan *)b->data + old->imm;
   if (old->op == NIR_OP_STORE_VAR) {
      if (plan->home == HOME_REGS)
         store_by_selects(b, var, plan, src[0], src[1]);
      else if (plan->home == HOME_SCRATCH)
         access_memory(b, NIR_OP_STORE_SCRATCH, var, plan, src[0], src[1]);
      return plan->home != HOME_UNCHANGED || var->constants;
   }

   if (plan->home == HOME_UNCHANGED)
      return false;
   if (plan->home == HOME_SCRATCH)
      *dst = access_memory(b, NIR_OP_LOAD_SCRATCH, var, plan, src[0], NIR_NONE);
   else if (plan->home == HOME_TABLE && plan->most_choices > MAX_TABLE_CHOICES &&
            !nir_is_const(b, src[0]))
      *dst = access_memory(b, NIR_OP_LOAD_CONSTANT, var, plan, src[0], NIR_NONE);
   else
      *dst = load_by_selects(b, var, plan, src[0]);
   return true;
}

void
nir_promote_vars(nir_shader *shader, bool all)
{
   if (!shader->has_op[NIR_OP_LOAD_VAR] && !shader->has_op[NIR_OP_STORE_VAR])
      return;

   util_arena *scratch = &shader->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   var_plan *plans = util_znew(scratch, var_plan, shader->vars.count);
   survey(shader, plans);

   for (uint32_t i = 0; i < shader->vars.count; i++)
      choose_home(shader, &shader->vars.data[i], &plans[i], all);
   nir_rebuild(shader, lower_access, plans);
   util_arena_restore(scratch, mark);
   nir_lower_regs_to_ssa(shader);
}
