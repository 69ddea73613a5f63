/* Comparisons, flags and selects.
 *
 * A comparison writes both a register and a flag. Whichever is not read is dropped later. Within a
 * block the flags are a cache of booleans, and the one that was used longest ago is replaced.
 */
#include "intel/compiler/intel_select_ops.h"

/* How many comparisons of one conjunction or disjunction go straight into a flag. */
#define MAX_CHAIN 4

static void
touch(intel_selector *s, unsigned flag)
{
   s->flags[flag].last_use = ++s->flag_clock;
}

unsigned
intel_take_flag(intel_selector *s)
{
   unsigned step = s->program->width == 32 ? 2 : 1, oldest = 0;
   for (unsigned flag = step; flag + step <= s->num_flags; flag += step) {
      if (s->flags[flag].last_use < s->flags[oldest].last_use)
         oldest = flag;
   }
   s->flags[oldest].value = NIR_NONE;
   touch(s, oldest);
   return oldest;
}

static void
remember(intel_selector *s, unsigned flag, nir_value value, bool per_lane)
{
   s->flags[flag].value = value;
   s->flags[flag].per_lane = per_lane;
   s->flags[flag].writer =
      util_vec_last(&mir_get_block(s->program->mir, s->program->block)->instrs);
}

static bool
is_comparison(const nir_instr *instr)
{
   return nir_op_has(instr->op, NIR_PROP_ALU) && nir_op_infos[instr->op].size == 1;
}

/* Returns the condition, and the type in which the instruction works. */
static intel_condition
get_comparison(intel_selector *s, const nir_instr *instr, intel_arg srcs[2], intel_type *type)
{
   unsigned accepts = INTEL_ACCEPTS_ZERO_EXTENSION;
   *type = INTEL_TYPE_UD;
   if (nir_op_has(instr->op, NIR_PROP_FLOAT)) {
      *type = intel_float_type(intel_nir(s, instr->src[0])->bit_size);
      accepts = INTEL_ACCEPTS_MODIFIERS;
   } else if (instr->op != NIR_OP_ULT && instr->op != NIR_OP_UGE) {
      *type = INTEL_TYPE_D;
      accepts = INTEL_ACCEPTS_EXTENSION;
   }
   srcs[0] = intel_get_source(s, instr->src[0], *type, accepts);
   bool is_extended = srcs[0].reg.type != *type;
   srcs[1] = intel_get_source(s, instr->src[1], *type, is_extended ? 0 : accepts);

   switch (instr->op) {
   case NIR_OP_FEQ:
   case NIR_OP_IEQ: return INTEL_COND_EQ;
   case NIR_OP_FNEU:
   case NIR_OP_INE: return INTEL_COND_NE;
   case NIR_OP_FLT:
   case NIR_OP_ILT:
   case NIR_OP_ULT: return INTEL_COND_LT;
   default: return INTEL_COND_GE;
   }
}

/* The `iand`, if this only asks whether that gives zero. As a condition it needs no `cmp`. */
static const nir_instr *
match_bit_test(const intel_selector *s, const nir_instr *instr)
{
   uint32_t bits;
   if ((instr->op != NIR_OP_IEQ && instr->op != NIR_OP_INE) ||
       !intel_get_constant(s, instr->src[1], &bits) || bits)
      return NULL;
   return intel_match_only_use(s, instr->src[0], NIR_OP_IAND);
}

intel_arg
intel_compare(intel_selector *s, intel_condition condition, intel_arg x, intel_arg y)
{
   intel_instr how = {
      .op = INTEL_OP_CMP, .condition = condition, .flag = (uint8_t)intel_take_flag(s)};
   return intel_alu(s->program, how, INTEL_TYPE_UD, (intel_arg[]){x, y}, 2);
}

/* The flag can come from the instruction that made the value. */
static bool
join_with_source(intel_selector *s, const intel_instr *compare, const intel_arg srcs[2])
{
   bool zero_first = intel_is_constant(srcs[0]);
   if (!intel_is_constant(srcs[!zero_first]) || srcs[!zero_first].reg.value)
      return false;
   intel_condition condition = zero_first ? intel_mirror(compare->condition) : compare->condition;
   return intel_add_condition(s->program, srcs[zero_first], condition, compare->flag);
}

void
intel_select_comparison(intel_selector *s, const nir_instr *instr)
{
   intel_arg srcs[2];
   intel_type type;
   intel_instr how = {.op = INTEL_OP_CMP, .condition = get_comparison(s, instr, srcs, &type)};
   how.flag = (uint8_t)intel_take_flag(s);
   bool keeps_flag = !match_bit_test(s, instr) || s->uses[s->current.id] > 1;
   if (keeps_flag && join_with_source(s, &how, srcs)) {
      remember(s, how.flag, s->current, true);
      how.flag = (uint8_t)intel_take_flag(s);
      keeps_flag = false;
   }
   intel_arg result = intel_alu(s->program, how, type, srcs, 2);
   if (keeps_flag)
      remember(s, how.flag, s->current, !intel_is_scalar(result));
   intel_define(s, s->current,
                intel_retype(result, type == INTEL_TYPE_HF ? INTEL_TYPE_W : INTEL_TYPE_D));
}

/* `how` has the flag, and may have a predicate or a size of one. */
static void
compare_into_flag(intel_selector *s, intel_instr how, intel_type type, intel_arg srcs[2])
{
   how.op = INTEL_OP_CMP;
   intel_legalize(s->program, &how, type, srcs, 2);
   intel_reg null = intel_null(type);
   null.vstride = 4 / intel_type_size(type);
   intel_emit(s->program, &how, intel_fixed(null), srcs, 2);
}

static void
test_register(intel_selector *s, intel_instr how, nir_value value, bool invert)
{
   intel_arg srcs[] = {intel_get_source(s, value, INTEL_TYPE_D, INTEL_ACCEPTS_EXTENSION),
                       intel_constant(0, INTEL_TYPE_D)};
   how.condition = invert ? INTEL_COND_EQ : INTEL_COND_NE;
   compare_into_flag(s, how, INTEL_TYPE_D, srcs);
}

static void
test_logic(intel_selector *s, intel_instr how, const nir_instr *logic, bool for_zero)
{
   intel_arg srcs[2];
   for (unsigned i = 0; i < 2; i++)
      srcs[i] = intel_get_source(s, logic->src[i], INTEL_TYPE_UD, INTEL_ACCEPTS_ZERO_EXTENSION);
   how.op = logic->op == NIR_OP_IAND ? INTEL_OP_AND : INTEL_OP_OR;
   how.condition = for_zero ? INTEL_COND_EQ : INTEL_COND_NE;
   intel_legalize(s->program, &how, INTEL_TYPE_UD, srcs, 2);
   intel_emit(s->program, &how, intel_fixed(intel_null(INTEL_TYPE_UD)), srcs, 2);
}

/* Doing it again costs the same as testing its result, but keeps its sources alive. */
static bool
is_worth_repeating(const intel_selector *s, nir_value value)
{
   return is_comparison(intel_nir(s, value)) &&
          (s->uses[value.id] == 1 || !intel_is_divergent(s, value));
}

static void
test(intel_selector *s, intel_instr how, nir_value value)
{
   if (!is_worth_repeating(s, value)) {
      test_register(s, how, value, false);
      return;
   }
   const nir_instr *bits = match_bit_test(s, intel_nir(s, value));
   if (bits) {
      test_logic(s, how, bits, intel_nir(s, value)->op == NIR_OP_IEQ);
      return;
   }

   intel_arg srcs[2];
   intel_type type;
   how.condition = get_comparison(s, intel_nir(s, value), srcs, &type);
   compare_into_flag(s, how, type, srcs);
}

/* A comparison that is predicated on its own flag leaves the other lanes' bits as they are. */
static void
test_chain(intel_selector *s, intel_instr how, nir_value value, unsigned length)
{
   const nir_instr *instr = intel_nir(s, value);
   bool is_link = (instr->op == NIR_OP_IAND || instr->op == NIR_OP_IOR) && length < MAX_CHAIN &&
                  s->uses[value.id] == 1;
   for (unsigned last = 2; is_link && last--;) {
      nir_value rest = instr->src[!last];
      if (is_worth_repeating(s, instr->src[last])) {
         test_chain(s, how, rest, length + 1);
         how.predicate = INTEL_PRED_NORMAL;
         how.invert = instr->op == NIR_OP_IOR;
         test(s, how, instr->src[last]);
         return;
      }
   }

   if (is_link)
      test_logic(s, how, instr, false);
   else
      test(s, how, value);
}

void
intel_write_constant_flag(intel_selector *s, unsigned flag, bool value)
{
   intel_arg anything = intel_fixed(intel_grf(0, INTEL_TYPE_UD, 0));
   intel_instr how = {.flag = (uint8_t)flag, .condition = value ? INTEL_COND_EQ : INTEL_COND_NE};
   compare_into_flag(s, how, INTEL_TYPE_UD, (intel_arg[]){anything, anything});
}

void
intel_write_flag(intel_selector *s, unsigned flag, nir_value condition, bool invert)
{
   uint32_t bits;
   intel_instr how = {.flag = (uint8_t)flag};
   if (intel_get_constant(s, condition, &bits))
      intel_write_constant_flag(s, flag, bits != invert);
   else if (invert)
      test_register(s, how, condition, true);
   else
      test_chain(s, how, condition, 1);
}

/* A conjunction or the like that is wanted in a register anyway can set the flag as it is made. */
static bool
joins_logic(intel_selector *s, nir_value condition, unsigned flag)
{
   const nir_instr *instr = intel_nir(s, condition);
   return s->uses[condition.id] > 1 && nir_op_has(instr->op, NIR_PROP_ALU) &&
          intel_add_condition(s->program,
                              intel_get_source(s, condition, INTEL_TYPE_D, INTEL_ACCEPTS_EXTENSION),
                              INTEL_COND_NE, flag);
}

static intel_predication
get_flag(intel_selector *s, nir_value condition, bool per_lane)
{
   bool invert = intel_nir(s, condition)->op == NIR_OP_INOT;
   if (invert)
      condition = intel_nir(s, condition)->src[0];

   for (unsigned flag = 0; flag < s->num_flags; flag++) {
      if (nir_same(s->flags[flag].value, condition) && s->flags[flag].per_lane == per_lane) {
         touch(s, flag);
         return (intel_predication){(uint8_t)flag, invert};
      }
   }

   uint8_t flag = (uint8_t)intel_take_flag(s);
   if (per_lane && !joins_logic(s, condition, flag))
      intel_write_flag(s, flag, condition, false);
   else if (!per_lane)
      test_register(s, (intel_instr){.flag = flag, .exec_size = 1, .no_mask = true}, condition,
                    false);
   remember(s, flag, condition, per_lane);
   return (intel_predication){flag, invert};
}

intel_predication
intel_get_flag(intel_selector *s, nir_value condition)
{
   return get_flag(s, condition, true);
}

intel_predication
intel_get_branch_flag(intel_selector *s, nir_value condition)
{
   intel_predication predication = intel_get_flag(s, condition);
   s->flags[predication.flag].writer->flags &= ~MIR_INSTR_PURE;
   return predication;
}

static bool
is_scalar_boolean(const intel_selector *s, nir_value value)
{
   const nir_instr *instr = intel_nir(s, value);
   if (instr->op == NIR_OP_INOT)
      value = instr->src[0];
   return intel_nir(s, value)->op <= NIR_OP_UNDEF || intel_is_scalar(s->values[value.id].words[0]);
}

static bool
is_negation(const intel_selector *s, nir_value x, nir_value y)
{
   return intel_nir(s, x)->op == NIR_OP_FNEG && nir_same(intel_nir(s, x)->src[0], y);
}

void
intel_select_select(intel_selector *s, const nir_instr *instr)
{
   intel_program *p = s->program;
   intel_arg srcs[2];
   bool is_float =
      is_negation(s, instr->src[1], instr->src[2]) || is_negation(s, instr->src[2], instr->src[1]);
   for (unsigned i = 0; i < 2; i++)
      srcs[i] = is_float ? intel_get_float(s, instr->src[1 + i])
                         : intel_get(s, instr->src[1 + i], INTEL_TYPE_UD);
   intel_type type = srcs[0].reg.type;

   /* A choice between a constant and zero needs neither a flag nor a register for the constant. */
   if (!is_float && intel_is_constant(srcs[0]) && intel_is_constant(srcs[1]) &&
       (!srcs[0].reg.value || !srcs[1].reg.value)) {
      intel_arg mask = intel_in_register(p, intel_get(s, instr->src[0], INTEL_TYPE_UD));
      mask.reg.negate = !srcs[0].reg.value;
      intel_define(s, s->current,
                   intel_alu2(p, INTEL_OP_AND, INTEL_TYPE_UD, mask, srcs[mask.reg.negate]));
      return;
   }

   bool in_lanes = !intel_is_scalar(srcs[0]) || !intel_is_scalar(srcs[1]) ||
                   !is_scalar_boolean(s, instr->src[0]);
   intel_predication condition = get_flag(s, instr->src[0], in_lanes);
   intel_instr how = {.op = INTEL_OP_SEL,
                      .predicate = INTEL_PRED_NORMAL,
                      .flag = condition.flag,
                      .invert = condition.invert};
   intel_legalize(p, &how, type, srcs, 2);
   intel_arg dst = intel_new_value(p, in_lanes, type);
   intel_emit(p, &how, dst, srcs, 2);
   intel_define(s, s->current, dst);
}
