/* From allocated MIR to physical instructions: templates get their registers and are issued for
 * each bank, copies become moves, and the branches go between the blocks.
 */
#include "compiler/analysis/analysis.h"
#include "compiler/mir/mir_moves.h"
#include "intel/compiler/intel_program.h"

#define ACCUMULATOR_LANES 8
#define DIVIDER_LANES 8

typedef struct generator {
   intel_program *p;
   intel_instr lanes; /* how to enable the lanes of the current block, in the first bank */
   uint32_t *starts;  /* of each block, in the code */
} generator;

static intel_instr *
push(intel_program *p, const intel_instr *instr)
{
   util_vec_push(&p->job->arena, &p->code, *instr);
   return &util_vec_last(&p->code);
}

static void
push_alu(intel_program *p, const intel_instr *how, intel_op op, intel_reg dst, intel_reg x,
         intel_reg y)
{
   intel_instr *instr = push(p, how);
   instr->op = op;
   instr->dst = dst;
   instr->src[0] = x;
   instr->src[1] = y;
}

static void
push_move(intel_program *p, const intel_instr *how, intel_reg dst, intel_reg src)
{
   push_alu(p, how, INTEL_OP_MOV, dst, src, (intel_reg){0});
}

static bool
is_lane_reg(unsigned reg)
{
   return reg >= INTEL_MIR_FIRST_LANE;
}

static uint32_t
address_of(const intel_program *p, unsigned reg, unsigned group)
{
   if (!is_lane_reg(reg))
      return p->uniform_grf * INTEL_GRF_BYTES + (reg - INTEL_MIR_FIRST_UNIFORM) * 4;
   unsigned grf =
      p->lane_grf + group / 16 * p->bank_grfs + (reg - INTEL_MIR_FIRST_LANE) * intel_unit_grfs(p);
   return grf * INTEL_GRF_BYTES;
}

static intel_reg
advance(intel_reg reg, unsigned channels)
{
   if (reg.file == INTEL_REG_GRF)
      reg.value += channels / reg.width * reg.vstride * intel_type_size(reg.type);
   return reg;
}

/* The accumulator holds the full products of eight lanes. */
static void
expand_mul_high(intel_program *p, const intel_instr *whole)
{
   intel_instr how = *whole;
   how.exec_size = MIN2(whole->exec_size, ACCUMULATOR_LANES);
   for (unsigned lane = 0; lane < whole->exec_size; lane += ACCUMULATOR_LANES) {
      intel_reg x = advance(whole->src[0], lane), y = advance(whole->src[1], lane);
      intel_reg low = y.file == INTEL_REG_IMM ? intel_imm(y.value & 0xffff, INTEL_TYPE_UW)
                                              : intel_retype(intel_fixed(y), INTEL_TYPE_UW).reg;
      how.group = (uint8_t)(whole->group + lane);
      how.acc_write = false;
      push_alu(p, &how, INTEL_OP_MUL, intel_arf_reg(INTEL_ARF_ACC, 0, x.type, 1), x, low);
      how.acc_write = true;
      push_alu(p, &how, INTEL_OP_MACH, advance(whole->dst, lane), x, y);
   }
}

static bool
is_division(const intel_instr *instr)
{
   return instr->op == INTEL_OP_MATH && instr->function >= INTEL_MATH_QUOTIENT;
}

static void
expand_division(intel_program *p, const intel_instr *whole)
{
   intel_instr how = *whole;
   how.exec_size = MIN2(whole->exec_size, DIVIDER_LANES);
   for (unsigned lane = 0; lane < whole->exec_size; lane += DIVIDER_LANES) {
      how.group = (uint8_t)(whole->group + lane);
      push_alu(p, &how, INTEL_OP_MATH, advance(whole->dst, lane), advance(whole->src[0], lane),
               advance(whole->src[1], lane));
   }
}

static void
expand_index(intel_program *p, const intel_instr *how)
{
   intel_reg addresses = intel_arf_reg(INTEL_ARF_ADDRESS, 0, INTEL_TYPE_UW, 1);
   intel_reg base = intel_imm(how->src[0].value, INTEL_TYPE_UW);
   intel_reg element = intel_strided(INTEL_REG_INDIRECT, 0, how->dst.type, 0);
   if (how->exec_size > 1) {
      /* The hardware follows the addresses of lanes that are off, too. */
      intel_instr all = {.exec_size = how->exec_size, .no_mask = true};
      push_move(p, &all, addresses, base);
      element.vstride = INTEL_VSTRIDE_PER_ROW;
   }
   intel_reg offsets = intel_retype(intel_fixed(how->src[1]), INTEL_TYPE_UW).reg;
   push_alu(p, how, INTEL_OP_ADD, addresses, offsets, base);
   push_move(p, how, how->dst, element);
}

/* Moves a payload up so that it ends at `end`, unless it is high enough. Returns its start. */
static unsigned
raise_payload(intel_program *p, intel_reg *payload, unsigned length, unsigned floor, unsigned end)
{
   unsigned from = payload->value / INTEL_GRF_BYTES, to = end - length;
   if (!length)
      return end;
   if (from >= floor)
      return from;

   while (length) {
      unsigned count = length > 1 && to - from > 1 ? 2 : 1;
      length -= count;
      push_move(p, &(intel_instr){.exec_size = (uint8_t)(8 * count), .no_mask = true},
                intel_grf((to + length) * INTEL_GRF_BYTES, INTEL_TYPE_UD, 1),
                intel_grf((from + length) * INTEL_GRF_BYTES, INTEL_TYPE_UD, 1));
   }
   payload->value = to * INTEL_GRF_BYTES;
   return to;
}

/* All other registers are dead by now. The upper payload goes first, so neither is overwritten. */
static void
end_thread(intel_program *p, intel_instr *send)
{
   unsigned upper = intel_payload_length(send, 1) && send->src[1].value > send->src[0].value;
   unsigned lower_length = intel_payload_length(send, !upper);
   unsigned start = raise_payload(p, &send->src[upper], intel_payload_length(send, upper),
                                  INTEL_FIRST_EOT_GRF + lower_length, INTEL_NUM_GRFS);
   raise_payload(p, &send->src[!upper], lower_length, INTEL_FIRST_EOT_GRF, start);
   push(p, send);
}

/* An operand outside the lane file, as the second bank sees it. `index` is 0 for the destination.
 */
static intel_reg
for_second_bank(const intel_instr *instr, unsigned index, intel_reg reg)
{
   if (instr->op == INTEL_PSEUDO_INDEX && index == 1)
      return reg;
   if (instr->op != INTEL_OP_SEND && instr->op != INTEL_OP_SENDC)
      return advance(reg, 16);
   if (reg.file == INTEL_REG_GRF && (reg.vstride || reg.hstride))
      reg.value += INTEL_GRF_BYTES *
                   (index ? intel_payload_length(instr, index - 1) : intel_result_length(instr));
   return reg;
}

static void
place_operands(const intel_program *p, const mir_instr *instr, intel_instr *out, bool moves_on)
{
   intel_reg *regs[] = {&out->dst, &out->src[0], &out->src[1], &out->src[2]};
   const mir_operand *next = instr->operands + instr->num_defs;
   for (unsigned i = 0; i < ARRAY_SIZE(regs); i++) {
      const mir_operand *temp = NULL;
      if (instr->imm[1] & INTEL_TEMP_DST << i)
         temp = i ? next++ : instr->operands;
      else if (i && instr->imm[1] & INTEL_TEMP_SRC0_IS_DST << (i - 1))
         temp = instr->operands;

      if (temp)
         regs[i]->value += address_of(p, temp->reg, out->group);
      if (moves_on && !(temp && is_lane_reg(temp->reg)))
         *regs[i] = for_second_bank(out, i, *regs[i]);
   }

   bool only_sets_flag = out->op == INTEL_OP_CMP && (instr->imm[1] & INTEL_TEMP_DST) &&
                         (instr->operands[0].flags & MIR_OPERAND_KILL);
   if (only_sets_flag)
      out->dst = intel_arf_reg(INTEL_ARF_NULL, 0, out->dst.type, out->dst.vstride);
}

static void
issue(intel_program *p, const mir_instr *instr)
{
   const intel_instr *template = &p->templates.data[instr->imm[0]];
   unsigned end = template->exec_size ? 1 : p->width;
   for (unsigned lane = 0; lane < end; lane += 16) {
      intel_instr *out = push(p, template);
      if (!template->exec_size) {
         out->exec_size = (uint8_t)p->bank_width;
         out->group = (uint8_t)lane;
      }
      place_operands(p, instr, out, lane);
      if (out->exec_size == 1 && out->no_mask && !out->predicate && !out->condition)
         out->group = 0;
      if (likely(out->op < INTEL_OP_COUNT && !out->eot && !is_division(out)))
         continue;

      intel_instr whole = util_vec_pop(&p->code);
      if (whole.eot)
         end_thread(p, &whole);
      else if (is_division(&whole))
         expand_division(p, &whole);
      else if (whole.op == INTEL_PSEUDO_INDEX)
         expand_index(p, &whole);
      else
         expand_mul_high(p, &whole);
   }
}

static void
push_copy(intel_program *p, const intel_instr *how, mir_move move)
{
   bool is_vector = how->exec_size > 1;
   intel_reg dst = intel_grf(address_of(p, move.dst, how->group), INTEL_TYPE_UD, 1);
   p->stats.copies++;
   if (move.kind == MIR_MOVE_CONST) {
      push_move(p, how, dst, intel_imm(move.value, INTEL_TYPE_UD));
      return;
   }

   intel_reg src = intel_grf(address_of(p, move.src, how->group), INTEL_TYPE_UD,
                             is_vector && is_lane_reg(move.src) == is_lane_reg(move.dst));
   if (move.kind == MIR_MOVE_REG) {
      push_move(p, how, dst, src);
      return;
   }
   dst.vstride = is_vector;
   push_alu(p, how, INTEL_OP_XOR, dst, dst, src);
   push_alu(p, how, INTEL_OP_XOR, src, dst, src);
   push_alu(p, how, INTEL_OP_XOR, dst, dst, src);
}

/* How many of these moves within the uniform file one instruction can do. */
static unsigned
count_neighbours(const mir_move *moves, unsigned count)
{
   unsigned run = 1;
   while (run < MIN2(count, 8) && moves[0].kind != MIR_MOVE_CONST &&
          moves[run].kind == moves[0].kind && moves[run].dst == moves[0].dst + run &&
          moves[run].src == moves[0].src + run)
      run++;

   run = 1u << util_log2(run);
   while ((moves[0].dst | moves[0].src) % run)
      run /= 2;
   return run;
}

static void
lower_copy(generator *g, const mir_instr *copy)
{
   mir_move moves[MIR_MAX_REGS];
   unsigned count = mir_order_moves(copy, moves);
   for (unsigned i = 0, run; i < count; i += run) {
      if (is_lane_reg(moves[i].dst)) {
         run = 1;
         for (intel_instr how = g->lanes; how.group < g->p->width; how.group += 16)
            push_copy(g->p, &how, moves[i]);
      } else {
         run = count_neighbours(&moves[i], count - i);
         push_copy(g->p, &(intel_instr){.exec_size = (uint8_t)run, .no_mask = true}, moves[i]);
      }
   }
}

static void
lower_spill(generator *g, const mir_instr *instr)
{
   intel_program *p = g->p;
   mir_operand value = instr->operands[0];
   for (unsigned unit = 0; unit < value.size; unit++) {
      for (intel_instr how = g->lanes; how.group < p->width; how.group += 16)
         intel_generate_spill(p, &how, instr->op == MIR_OP_FILL,
                              address_of(p, value.reg + unit, how.group) / INTEL_GRF_BYTES,
                              p->spill_offset + 4 * (instr->imm[0] + unit));
   }
}

static void
generate_body(generator *g, const mir_block *block, const intel_block_flow *flow)
{
   g->lanes = (intel_instr){.exec_size = (uint8_t)g->p->bank_width};
   if (flow->is_break_edge) {
      g->lanes.predicate = INTEL_PRED_NORMAL;
      g->lanes.flag = flow->flag;
      g->lanes.invert = flow->invert;
   }

   for (uint32_t i = 0; i < block->instrs.count; i++) {
      const mir_instr *instr = block->instrs.data[i];
      analysis_note_code(g->p->input->analysis, g->p->code.count, instr->position);
      switch (instr->op) {
      case MIR_OP_COPY: lower_copy(g, instr); break;
      case MIR_OP_SPILL:
      case MIR_OP_FILL: lower_spill(g, instr); break;
      case INTEL_PSEUDO_LOOP_EXIT: break;
      default: issue(g->p, instr); break;
      }
   }
}

/* Its targets are labels until link_branches. */
static intel_instr *
push_branch(intel_program *p, intel_op op, uint32_t jip, uint32_t uip)
{
   return push(
      p, &(intel_instr){
            .op = op, .exec_size = (uint8_t)p->width, .jip = (int32_t)jip, .uip = (int32_t)uip});
}

/* If the `else` arm before this merge made no code, the branches round it are taken back. */
static void
drop_empty_else(generator *g, uint32_t merge)
{
   intel_program *p = g->p;
   const intel_block_flow *arm = &p->flow.data[merge - 1], *before = arm - 1;
   bool has_entry = arm->entry != INTEL_OP_NONE;
   if (!arm->is_else || p->code.count != g->starts[merge - 1] + has_entry ||
       p->labels.data[arm->entry_jip].index != merge)
      return;

   p->code.count -= has_entry + (before->exit && before->exit_uip == arm->entry_jip);
   g->starts[merge - 1] = p->code.count;
}

/* If the first arm of an `if` made no code, the second takes its place. */
static bool
drop_empty_then(generator *g, const intel_block_flow *flow, uint32_t index)
{
   intel_program *p = g->p;
   if (flow->exit != INTEL_OP_ELSE || flow->entry || p->code.count != g->starts[index] ||
       flow[-1].exit != INTEL_OP_IF)
      return false;
   p->flow.data[index].exit = INTEL_OP_NONE;
   intel_instr *branch = &util_vec_last(&p->code);
   branch->invert = !branch->invert;
   branch->jip = branch->uip;
   return true;
}

/* Two joins with nothing between them are one. */
static void
drop_repeated_join(generator *g, uint32_t merge)
{
   intel_program *p = g->p;
   if (p->flow.data[merge].entry == INTEL_OP_JOIN &&
       p->flow.data[merge - 1].entry == INTEL_OP_JOIN && p->code.count == g->starts[merge - 1] + 1)
      p->code.count--;
}

static void
link_branches(generator *g)
{
   intel_program *p = g->p;
   for (uint32_t i = 0; i < p->code.count; i++) {
      intel_instr *instr = &p->code.data[i];
      if (!intel_op_has(instr->op, INTEL_PROP_BRANCH))
         continue;
      instr->jip = (int32_t)(instr->jip ? g->starts[p->labels.data[instr->jip].index] : i + 1);
      instr->uip = (int32_t)(instr->uip ? g->starts[p->labels.data[instr->uip].index] : 0);
   }
}

void
intel_generate(intel_program *p)
{
   const mir_shader *mir = p->mir;
   generator g = {.p = p, .starts = util_new(&p->job->arena, uint32_t, mir->blocks.count)};
   util_vec_reserve(&p->job->arena, &p->code,
                    2 * (size_t)p->templates.count * (p->width / p->bank_width));
   if (mir->files[INTEL_FILE_LANE].spill_slots)
      intel_prepare_spills(p);

   for (uint32_t index = 0; index < mir->blocks.count; index++) {
      const intel_block_flow *flow = &p->flow.data[index];
      if (flow->entry) {
         drop_empty_else(&g, index);
         drop_repeated_join(&g, index);
      }
      g.starts[index] = p->code.count;
      if (flow->entry)
         push_branch(p, flow->entry, flow->entry_jip, 0);

      generate_body(&g, &mir->blocks.data[index], flow);
      if (flow->exit && !drop_empty_then(&g, flow, index)) {
         analysis_note_code(p->input->analysis, p->code.count, flow->position);
         intel_instr *branch = push_branch(p, flow->exit, flow->exit_jip, flow->exit_uip);
         branch->predicate = flow->predicated ? INTEL_PRED_NORMAL : INTEL_PRED_NONE;
         branch->flag = flow->flag;
         branch->invert = flow->invert;
      }
   }
   if (mir->blocks.count > 1)
      link_branches(&g);
}
