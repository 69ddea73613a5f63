/* Adds instructions to a program, and keeps their operands within the hardware's rules. */
#include "compiler/nir/nir.h"
#include "intel/compiler/intel_program.h"

/* Few enough that constants cannot fill the uniform file. */
#define CONSTANT_CACHE_BITS 6
/* For so many NIR instructions a vector is kept in case it is wanted again. */
#define COLLECT_REACH 64
#define HALF_DROPPED_BITS 13 /* of a float's significand */

struct intel_cached_constant {
   uint32_t bits, scope;
   mir_operand temp;
};

static const char *
op_name(unsigned op)
{
   static const char *const pseudo[] = {"p_mul_high", "p_index", "p_loop_exit"};
   return op < INTEL_OP_COUNT ? intel_op_infos[op].name : pseudo[op - INTEL_OP_COUNT];
}

const mir_target intel_mir_target = {
   .files =
      {
         [INTEL_FILE_UNIFORM] = {"u", MIR_LINEAR, INTEL_MIR_FIRST_UNIFORM, MIR_MAX_FILE_REGS, 8},
         [INTEL_FILE_LANE] = {"v", MIR_LOGICAL, INTEL_MIR_FIRST_LANE, INTEL_NUM_GRFS, 1},
      },
   .num_files = 2,
   .op_name = op_name,
};

intel_program *
intel_program_create(const nir_shader *shader, const compiler_backend_input *input, intel_gen gen,
                     unsigned width)
{
   util_arena *arena = &shader->job->arena;
   intel_program *p = util_new(arena, intel_program, 1);
   *p = (intel_program){
      .job = shader->job,
      .mir = mir_shader_create(shader->job, &intel_mir_target),
      .input = input,
      .gen = gen,
      .stage = shader->info.stage,
      .width = width,
      .bank_width = MIN2(width, 16),
      .constants = util_znew(arena, struct intel_cached_constant, 1 << CONSTANT_CACHE_BITS),
      .payload_grfs = 1,
      .shared_size = shader->info.shared_size,
      .scratch_size = shader->info.scratch_size,
   };
   /* Room that stays unused costs nothing, but a vector that grows leaves its old copy behind. */
   size_t expected = 3 * (size_t)shader->code.instrs.count + 32;
   util_vec_reserve(arena, &p->mir->temps, expected);
   util_vec_reserve(arena, &p->templates, expected);
   util_vec_push(arena, &p->scope_is_open, true);
   return p;
}

static bool
has_temp(intel_arg x)
{
   return x.temp.kind == MIR_OPERAND_TEMP;
}

static bool
is_flag(intel_reg reg)
{
   return reg.file == INTEL_REG_ARF && (reg.value / INTEL_GRF_BYTES & 0xf0) == INTEL_ARF_FLAG;
}

static bool
is_send(unsigned op)
{
   return op == INTEL_OP_SEND || op == INTEL_OP_SENDC;
}

static intel_instr *
add_template(intel_program *p, const intel_instr *how, intel_reg dst)
{
   util_vec_push(&p->job->arena, &p->templates, *how);
   intel_instr *template = &util_vec_last(&p->templates);
   template->dst = dst;
   if (!how->exec_size && !is_send(how->op) && !dst.vstride && !dst.hstride) {
      template->exec_size = 1;
      template->no_mask = true;
      template->dst.vstride = 4 / intel_type_size(dst.type);
   }
   return template;
}

/* An instruction that reads across lanes, or is issued in pieces that are not lanes, could
 * overwrite a source that it still needs.
 */
static bool
writes_early(const intel_instr *template, intel_arg dst)
{
   if (template->exec_size == 1 && !is_send(template->op))
      return false;
   return template->op == INTEL_PSEUDO_INDEX || dst.temp.file == INTEL_FILE_UNIFORM;
}

static mir_instr *
emit(intel_program *p, const intel_instr *how, intel_arg dst, const intel_arg *srcs,
     unsigned num_srcs, const mir_operand *kept)
{
   intel_instr *template = add_template(p, how, dst.reg);
   mir_operand defs[2], uses[6], flag = mir_reg(INTEL_MIR_FIRST_FLAG + how->flag, 1);
   unsigned num_defs = 0, num_uses = 0, mask = 0;

   if (has_temp(dst)) {
      mask = INTEL_TEMP_DST;
      defs[num_defs] = dst.temp;
      defs[num_defs++].flags = kept                          ? MIR_OPERAND_TIED
                               : writes_early(template, dst) ? MIR_OPERAND_EARLY
                                                             : 0;
   }
   if (how->condition && how->op != INTEL_OP_SEL && how->op != INTEL_OP_CSEL)
      defs[num_defs++] = flag;

   bool reads_flag = how->predicate;
   for (unsigned i = 0; i < num_srcs; i++) {
      template->src[i] = srcs[i].reg;
      if (has_temp(srcs[i])) {
         mask |= INTEL_TEMP_SRC0 << i;
         uses[num_uses++] = srcs[i].temp;
      } else if (unlikely(is_flag(srcs[i].reg))) {
         unsigned byte = srcs[i].reg.value;
         flag = mir_reg(INTEL_MIR_FIRST_FLAG + byte / INTEL_GRF_BYTES % 2 * 2 + byte % 4 / 2, 1);
         reads_flag = true;
      }
   }
   if (kept) {
      uses[num_uses] = *kept;
      uses[num_uses++].flags = MIR_OPERAND_TIED;
   }
   if (reads_flag)
      uses[num_uses++] = flag;

   mir_instr *instr = mir_new_instr(p->mir, how->op, num_defs, num_uses);
   for (unsigned i = 0; i < num_defs; i++)
      mir_defs(instr)[i] = defs[i];
   for (unsigned i = 0; i < num_uses; i++)
      mir_srcs(instr)[i] = uses[i];
   instr->imm[0] = p->templates.count - 1;
   instr->imm[1] = mask;
   instr->position = p->position;
   if (num_defs && !is_send(how->op) && (has_temp(dst) || intel_is_null(dst.reg)))
      instr->flags = MIR_INSTR_PURE;
   mir_append(p->mir, p->block, instr);
   return instr;
}

/* On tgl the result of three sources is aligned to 8 bytes, as only a temp of two units is. */
static NOINLINE mir_instr *
emit_aligned(intel_program *p, const intel_instr *how, intel_arg dst, const intel_arg *srcs)
{
   mir_instr *split = mir_new_instr(p->mir, MIR_OP_SPLIT, 2, 1);
   mir_defs(split)[0] = dst.temp;
   mir_defs(split)[1] = mir_new_temp(p->mir, INTEL_FILE_UNIFORM, 1);
   mir_srcs(split)[0] = dst.temp = mir_new_temp(p->mir, INTEL_FILE_UNIFORM, 2);
   split->flags = MIR_INSTR_PURE;
   split->position = p->position;

   mir_instr *instr = emit(p, how, dst, srcs, 3, NULL);
   mir_append(p->mir, p->block, split);
   return instr;
}

bool
intel_add_condition(intel_program *p, intel_arg x, intel_condition condition, unsigned flag)
{
   mir_instr_vec *instrs = &mir_get_block(p->mir, p->block)->instrs;
   mir_instr *old = mir_look_through(p->mir, x.temp, 0);
   if (!intel_is_in_lanes(x) || !old || !instrs->count || old != util_vec_last(instrs) ||
       old->op < MIR_OP_FIRST_TARGET || old->op >= INTEL_OP_COUNT || old->num_defs != 1 ||
       x.reg.negate || x.reg.abs || x.reg.value || (old->operands[0].flags & MIR_OPERAND_TIED))
      return false;

   /* The condition sees a result before it is clamped or cut to size, so integer sums are out. */
   intel_instr *how = &p->templates.data[old->imm[0]];
   bool is_float = x.reg.type == INTEL_TYPE_F && how->dst.type == INTEL_TYPE_F &&
                   (how->op == INTEL_OP_ADD || how->op == INTEL_OP_MUL || how->op == INTEL_OP_MAD);
   bool is_logic = x.reg.type == INTEL_TYPE_D && intel_op_has(how->op, INTEL_PROP_LOGIC) &&
                   (condition == INTEL_COND_EQ || condition == INTEL_COND_NE);
   if (!(is_float || is_logic) || how->saturate || how->predicate || how->exec_size)
      return false;

   how->condition = condition;
   how->flag = (uint8_t)flag;
   mir_instr *instr = mir_new_instr(p->mir, old->op, 2, old->num_srcs);
   *instr = *old;
   instr->num_defs = 2;
   mir_defs(instr)[0] = mir_defs(old)[0];
   mir_defs(instr)[1] = mir_reg(INTEL_MIR_FIRST_FLAG + flag, 1);
   memcpy(mir_srcs(instr), mir_srcs(old), old->num_srcs * sizeof(mir_operand));
   instrs->count--;
   mir_append(p->mir, p->block, instr);
   return true;
}

mir_instr *
intel_emit(intel_program *p, const intel_instr *how, intel_arg dst, const intel_arg *srcs,
           unsigned num_srcs)
{
   if (num_srcs == 3 && p->gen == INTEL_TGL && has_temp(dst) && !intel_is_in_lanes(dst) &&
       dst.temp.size == 1)
      return emit_aligned(p, how, dst, srcs);
   return emit(p, how, dst, srcs, num_srcs, NULL);
}

mir_operand
intel_emit_update(intel_program *p, const intel_instr *how, intel_arg dst, const intel_arg *srcs,
                  unsigned num_srcs)
{
   mir_operand old = dst.temp;
   dst.temp = mir_new_temp(p->mir, old.file, old.size);

   /* A source that is the old temp is read through the new one, which has the same registers. */
   intel_arg others[3];
   unsigned aliases = 0;
   for (unsigned i = 0; i < num_srcs; i++) {
      others[i] = srcs[i];
      if (has_temp(srcs[i]) && srcs[i].temp.value == old.value &&
          srcs[i].temp.offset == old.offset && srcs[i].temp.size == old.size) {
         others[i].temp = mir_undef(0);
         aliases |= INTEL_TEMP_SRC0_IS_DST << i;
      }
   }
   emit(p, how, dst, others, num_srcs, &old)->imm[1] |= aliases;
   return dst.temp;
}

static intel_arg
move_to_new(intel_program *p, intel_arg x, intel_type type, bool in_lanes)
{
   intel_arg dst = intel_new_value(p, in_lanes, type);
   intel_emit(p, &(intel_instr){.op = INTEL_OP_MOV}, dst, &x, 1);
   return dst;
}

intel_arg
intel_spread(intel_program *p, intel_arg x)
{
   return move_to_new(p, x, INTEL_TYPE_UD, true);
}

/* The first few that control flow needs are made at the top, out of all loops and for all arms. */
static mir_operand
make_constant(intel_program *p, uint32_t bits, uint32_t *scope)
{
   mir_block_id block = p->block;
   bool hoists = p->scope && p->num_hoisted < INTEL_MAX_HOISTED && !p->avoids_uniforms;
   p->block.index = hoists ? 0 : block.index;
   mir_operand temp = move_to_new(p, intel_ud(bits), INTEL_TYPE_UD, false).temp;
   p->block = block;
   if (hoists)
      p->hoisted[p->num_hoisted++].id = temp.value;
   *scope = hoists ? 0 : p->scope;
   return temp;
}

/* Returns a zeroed argument if there is no room. */
static intel_arg
push_literal(intel_program *p, intel_reg constant)
{
   unsigned i = 0;
   while (i < p->num_literals && p->info.literals[i] != constant.value)
      i++;
   if (i == p->literal_room)
      return (intel_arg){0};

   unsigned word = p->first_literal + i;
   p->num_literals = MAX2(p->num_literals, i + 1);
   p->info.literals[i] = constant.value;
   p->info.pushed_words[word] = (uint8_t)(INTEL_WORD_LITERAL + i);
   return intel_fixed(
      intel_grf(p->info.first_pushed_grf * INTEL_GRF_BYTES + 4 * word, constant.type, 0));
}

intel_arg
intel_in_register(intel_program *p, intel_arg x)
{
   if (!intel_is_constant(x))
      return x;

   intel_arg pushed = push_literal(p, x.reg);
   if (pushed.reg.file == INTEL_REG_GRF)
      return pushed;

   uint32_t bits = x.reg.value;
   unsigned index = bits * 0x9e3779b1u >> (32 - CONSTANT_CACHE_BITS);
   struct intel_cached_constant *entry = &p->constants[index];
   if (entry->temp.kind != MIR_OPERAND_TEMP || entry->bits != bits ||
       !p->scope_is_open.data[entry->scope] || p->avoids_uniforms) {
      entry->bits = bits;
      entry->temp = make_constant(p, bits, &entry->scope);
   }
   return intel_unit(entry->temp, 0, x.reg.type);
}

/* A raw integer move that puts a narrow element at the start of a dword. */
static intel_arg
realign(intel_program *p, intel_arg x)
{
   intel_arg raw = x;
   raw.reg.negate = raw.reg.abs = false;
   bool is_float = intel_type_is_float(x.reg.type);
   if (is_float)
      raw.reg.type = x.reg.type == INTEL_TYPE_HF ? INTEL_TYPE_UW : INTEL_TYPE_UD;

   intel_arg moved = move_to_new(p, raw, INTEL_TYPE_D, !intel_is_scalar(x));
   if (is_float || intel_type_size(x.reg.type) == 4)
      moved = intel_retype(moved, x.reg.type);
   moved.reg.negate = x.reg.negate;
   moved.reg.abs = x.reg.abs;
   return moved;
}

static bool
is_byte(intel_arg x)
{
   return intel_type_size(x.reg.type) == 1 && !intel_is_constant(x);
}

static bool
swap_sources(intel_instr *how)
{
   switch (how->op) {
   case INTEL_OP_CMP: how->condition = intel_mirror(how->condition); return true;
   case INTEL_OP_SEL: how->invert ^= how->predicate != INTEL_PRED_NONE; return true;
   case INTEL_PSEUDO_MUL_HIGH: return true;
   default: return how->op < INTEL_OP_COUNT && intel_op_has(how->op, INTEL_PROP_COMMUTES);
   }
}

static void
legalize_two_sources(intel_program *p, intel_instr *how, intel_arg *srcs)
{
   bool is_dword_by_word = how->op == INTEL_OP_MUL &&
                           intel_type_size(srcs[0].reg.type) > intel_type_size(srcs[1].reg.type);
   bool wants_swap = intel_is_constant(srcs[0]) ? !is_byte(srcs[1]) && !intel_is_constant(srcs[1])
                                                : is_byte(srcs[1]) && !is_byte(srcs[0]);
   if (wants_swap && !is_dword_by_word && swap_sources(how)) {
      intel_arg first = srcs[0];
      srcs[0] = srcs[1];
      srcs[1] = first;
   }
   srcs[0] = intel_in_register(p, srcs[0]);
   if (is_byte(srcs[1]))
      srcs[1] = realign(p, srcs[1]);
}

/* As a half, if that is zero or a normal one of the same value. */
static intel_reg
shorten_float(intel_reg x)
{
   uint32_t sign = x.value >> 31, size = x.value & INT32_MAX;
   uint32_t half = size ? (size - util_float_bits(0x1p-15f)) >> HALF_DROPPED_BITS : 0;
   bool is_normal = size >= util_float_bits(0x1p-14f) && size < util_float_bits(0x1p16f);
   if (size && (!is_normal || size % (1u << HALF_DROPPED_BITS)))
      return x;
   return intel_imm(sign << 15 | half, INTEL_TYPE_HF);
}

/* One of the outer sources may be an immediate of 16 bits. */
static void
legalize_three_sources(intel_program *p, const intel_instr *how, intel_arg *srcs)
{
   bool takes_immediate = how->op == INTEL_OP_MAD || how->op == INTEL_OP_ADD3;
   for (unsigned i = 3; i--;) {
      intel_reg *reg = &srcs[i].reg;
      if (is_byte(srcs[i]))
         srcs[i] = realign(p, srcs[i]);
      if (!intel_is_constant(srcs[i]))
         continue;

      if (takes_immediate && i != 1 && reg->type == INTEL_TYPE_D && reg->value + 0x8000 <= 0xffff)
         *reg = intel_imm(reg->value & 0xffff, INTEL_TYPE_W);
      if (takes_immediate && i == 0 && reg->type == INTEL_TYPE_F && p->gen == INTEL_TGL)
         *reg = shorten_float(*reg);
      if (takes_immediate && i != 1 && intel_type_size(reg->type) == 2)
         takes_immediate = false;
      else
         srcs[i] = intel_in_register(p, srcs[i]);
   }
}

void
intel_legalize(intel_program *p, intel_instr *how, intel_type type, intel_arg *srcs,
               unsigned num_srcs)
{
   if (num_srcs == 2)
      legalize_two_sources(p, how, srcs);
   else if (num_srcs == 3)
      legalize_three_sources(p, how, srcs);
   else if (how->op != INTEL_OP_MOV)
      srcs[0] = intel_in_register(p, srcs[0]);

   for (unsigned i = 0; intel_type_is_float(type) && i < num_srcs; i++) {
      if (intel_is_misplaced_float(p, srcs[i]))
         srcs[i] = realign(p, srcs[i]);
   }
}

intel_arg
intel_alu(intel_program *p, intel_instr how, intel_type type, intel_arg *srcs, unsigned num_srcs)
{
   intel_legalize(p, &how, type, srcs, num_srcs);
   bool in_lanes = how.predicate;
   for (unsigned i = 0; i < num_srcs; i++)
      in_lanes |= !intel_is_scalar(srcs[i]);

   intel_arg dst = intel_new_value(p, in_lanes, type);
   intel_emit(p, &how, dst, srcs, num_srcs);
   return dst;
}

intel_arg
intel_alu1(intel_program *p, intel_op op, intel_type type, intel_arg x)
{
   return intel_alu(p, (intel_instr){.op = op}, type, &x, 1);
}

intel_arg
intel_alu2(intel_program *p, intel_op op, intel_type type, intel_arg x, intel_arg y)
{
   return intel_alu(p, (intel_instr){.op = op}, type, (intel_arg[]){x, y}, 2);
}

intel_arg
intel_alu3(intel_program *p, intel_op op, intel_type type, intel_arg x, intel_arg y, intel_arg z)
{
   return intel_alu(p, (intel_instr){.op = op}, type, (intel_arg[]){x, y, z}, 3);
}

static bool
is_whole_unit(intel_arg x)
{
   unsigned bytes = intel_is_in_lanes(x) ? 4 : 0;
   return has_temp(x) && x.temp.size == 1 && !x.reg.value && !x.reg.negate && !x.reg.abs &&
          !x.reg.hstride && x.reg.vstride * intel_type_size(x.reg.type) == bytes;
}

mir_operand
intel_copy_source(intel_program *p, intel_arg x, unsigned file)
{
   assert(file == INTEL_FILE_LANE || intel_is_scalar(x));
   if (intel_is_constant(x))
      return mir_const(x.reg.value, 1);
   if (is_whole_unit(x))
      return x.temp;
   if (x.reg.negate || x.reg.abs)
      return intel_copy_source(p, intel_alu1(p, INTEL_OP_MOV, x.reg.type, x), file);

   x.reg.type &= 3; /* the unsigned type of that size */
   return move_to_new(p, x, INTEL_TYPE_UD, file == INTEL_FILE_LANE).temp;
}

/* Several messages in a row often take the same coordinates. */
static bool
repeats_last_collect(const intel_program *p, mir_instr *instr)
{
   mir_instr *last = p->collect;
   return last && last->num_srcs == instr->num_srcs && p->collect_scope == p->scope &&
          p->position - last->position <= COLLECT_REACH &&
          !memcmp(mir_srcs(last), mir_srcs(instr), instr->num_srcs * sizeof(mir_operand));
}

mir_operand
intel_collect(intel_program *p, const intel_arg *args, unsigned count)
{
   mir_instr *instr = mir_new_instr(p->mir, MIR_OP_COLLECT, 1, count);
   mir_operand *srcs = mir_srcs(instr);
   bool is_together = true;
   for (unsigned i = 0; i < count; i++) {
      srcs[i] =
         intel_is_null(args[i].reg) ? mir_undef(1) : intel_copy_source(p, args[i], INTEL_FILE_LANE);
      is_together &= srcs[i].kind == MIR_OPERAND_TEMP && srcs[i].file == INTEL_FILE_LANE &&
                     srcs[i].value == srcs[0].value && srcs[i].offset == srcs[0].offset + i;
   }
   if (is_together)
      return mir_part(srcs[0], 0, count);
   if (count > 1 && repeats_last_collect(p, instr))
      return mir_defs(p->collect)[0];
   if (count > 1) {
      p->collect = instr;
      p->collect_scope = p->scope;
   }

   mir_defs(instr)[0] = mir_new_temp(p->mir, INTEL_FILE_LANE, count);
   instr->flags = MIR_INSTR_PURE;
   instr->position = p->position;
   mir_append(p->mir, p->block, instr);
   return mir_defs(instr)[0];
}

void
intel_split(intel_program *p, mir_operand vector, intel_arg *args)
{
   mir_instr *instr = mir_new_instr(p->mir, MIR_OP_SPLIT, vector.size, 1);
   for (unsigned i = 0; i < vector.size; i++) {
      args[i] = intel_new_value(p, vector.file == INTEL_FILE_LANE, INTEL_TYPE_UD);
      mir_defs(instr)[i] = args[i].temp;
   }
   mir_srcs(instr)[0] = vector;
   instr->flags = MIR_INSTR_PURE;
   instr->position = p->position;
   mir_append(p->mir, p->block, instr);
}
