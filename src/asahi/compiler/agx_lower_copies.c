/* Parallel copies become moves: of 32 bits where two units go together, and through r1 round a
 * cycle.
 */
#include "asahi/compiler/agx_passes.h"
#include "compiler/mir/mir_moves.h"

typedef struct lowering {
   mir_shader *mir;
   mir_instr_vec out;
   uint32_t position, count;
} lowering;

static void
emit_move(lowering *l, unsigned reg, mir_operand src)
{
   bool is_constant = src.kind == MIR_OPERAND_CONST;
   unsigned op = !is_constant ? AGX_OP_BITOP : src.size == 2 ? AGX_OP_MOV_IMM32 : AGX_OP_MOV_IMM16;
   mir_instr *move = mir_new_instr(l->mir, op, 1, is_constant ? 1 : 2);
   move->operands[0] = mir_reg(reg, src.size);
   move->operands[1] = src;
   if (!is_constant) {
      move->operands[2] = mir_const(0, 1);
      move->imm[1] = AGX_TRUTH_A;
   }
   move->position = l->position;
   util_vec_push(&l->mir->job->arena, &l->out, move);
   l->count++;
}

/* If every operand is whole words, renumbers them in words, so that cycles move words too. */
static unsigned
choose_step(mir_instr *copy)
{
   unsigned odd = 0, count = 2u * copy->num_defs;
   for (unsigned i = 0; i < count; i++)
      odd |= copy->operands[i].reg | copy->operands[i].size;
   if (odd & 1)
      return 1;

   for (unsigned i = 0; i < count; i++) {
      copy->operands[i].reg /= 2;
      copy->operands[i].size /= 2;
   }
   return 2;
}

static uint32_t
constant_of(const mir_move *move, unsigned step)
{
   int64_t bits = util_sign_extend(move->value, 32) >> MIN2(16u * step * move->src, 32);
   return (uint32_t)((uint64_t)bits & util_mask(16 * step));
}

static bool
make_a_word(const mir_move *low, const mir_move *high)
{
   return low->kind == high->kind && !(low->dst & 1) && high->dst == low->dst + 1 &&
          (low->kind == MIR_MOVE_CONST || (!(low->src & 1) && high->src == low->src + 1));
}

/* Returns how many swaps the cycle had. */
static unsigned
rotate(lowering *l, const mir_move *swaps, unsigned count, unsigned step)
{
   emit_move(l, AGX_REG_TEMP32, mir_reg(swaps[0].dst * step, step));
   unsigned done = 0;
   do {
      emit_move(l, swaps[done].dst * step, mir_reg(swaps[done].src * step, step));
      done++;
   } while (done < count && swaps[done].kind == MIR_MOVE_SWAP &&
            swaps[done].dst == swaps[done - 1].src);
   emit_move(l, swaps[done - 1].src * step, mir_reg(AGX_REG_TEMP32, step));
   return done;
}

static void
lower_copy(lowering *l, mir_instr *copy)
{
   mir_move moves[MIR_MAX_REGS];
   unsigned step = choose_step(copy), count = mir_order_moves(copy, moves);
   l->position = copy->position;

   for (unsigned i = 0; i < count;) {
      const mir_move *move = &moves[i];
      if (move->kind == MIR_MOVE_SWAP) {
         i += rotate(l, move, count - i, step);
         continue;
      }

      bool is_pair = step == 1 && i + 1 < count && make_a_word(move, move + 1);
      unsigned units = is_pair ? 2 : step;
      mir_operand src = mir_reg(move->src * step, units);
      if (move->kind == MIR_MOVE_CONST) {
         uint32_t high = is_pair ? constant_of(move + 1, 1) << 16 : 0;
         src = mir_const(constant_of(move, step) | high, units);
      }
      emit_move(l, move->dst * step, src);
      i += 1 + is_pair;
   }
}

/* A copy of one short constant is a move as it stands. Returns whether other copies are left. */
static bool
convert_constants(lowering *l, const mir_instr_vec *instrs)
{
   bool has_others = false;
   for (uint32_t i = 0; i < instrs->count; i++) {
      mir_instr *instr = instrs->data[i];
      if (instr->op != MIR_OP_COPY)
         continue;
      mir_operand def = instr->operands[0];
      if (instr->num_defs != 1 || instr->operands[1].kind != MIR_OPERAND_CONST || def.size > 2) {
         has_others = true;
         continue;
      }
      instr->op = def.size == 2 ? AGX_OP_MOV_IMM32 : AGX_OP_MOV_IMM16;
      instr->operands[1].value &= (uint32_t)util_mask(16 * def.size);
      l->count++;
   }
   return has_others;
}

uint32_t
agx_lower_copies(mir_shader *mir)
{
   lowering l = {.mir = mir};
   for (uint32_t b = 0; b < mir->blocks.count; b++) {
      mir_instr_vec *instrs = &mir->blocks.data[b].instrs;
      if (!convert_constants(&l, instrs))
         continue;
      l.out = (mir_instr_vec){0};
      util_vec_reserve(&mir->job->arena, &l.out, instrs->count + instrs->count / 8 + 2);
      for (uint32_t i = 0; i < instrs->count; i++) {
         if (instrs->data[i]->op == MIR_OP_COPY)
            lower_copy(&l, instrs->data[i]);
         else
            util_vec_push(&mir->job->arena, &l.out, instrs->data[i]);
      }
      *instrs = l.out;
   }
   return l.count;
}
