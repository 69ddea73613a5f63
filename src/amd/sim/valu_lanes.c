/* Vector operations that move values between lanes or between registers. */
#include "amd/sim/valu.h"

#define DPP_ROW 16
#define NO_LANE UINT32_MAX

enum {
   DPP_ROW_SHIFT_LEFT = 0x100,
   DPP_ROW_SHIFT_RIGHT = 0x110,
   DPP_ROW_ROTATE_RIGHT = 0x120,
   DPP_ROW_MIRROR = 0x140,
   DPP_ROW_HALF_MIRROR = 0x141,
   DPP_ROW_SHARE = 0x150,
   DPP_ROW_XOR = 0x160,
   DPP_END = 0x170,
};

bool
amdsim_dpp_control_exists(unsigned control)
{
   if (control >= DPP_ROW_SHIFT_LEFT && control < DPP_ROW_ROTATE_RIGHT + DPP_ROW)
      return control % DPP_ROW != 0;
   return control < DPP_ROW_SHIFT_LEFT || control == DPP_ROW_MIRROR ||
          control == DPP_ROW_HALF_MIRROR || (control >= DPP_ROW_SHARE && control < DPP_END);
}

static unsigned
dpp16_source(unsigned control, unsigned lane)
{
   if (control < DPP_ROW_SHIFT_LEFT)
      return (lane & ~3u) | sim_bits(control, 2 * (lane & 3), 2);

   unsigned column = lane % DPP_ROW, row_start = lane - column, amount = control % DPP_ROW;
   switch (control - amount) {
   case DPP_ROW_SHIFT_LEFT: return column + amount < DPP_ROW ? lane + amount : NO_LANE;
   case DPP_ROW_SHIFT_RIGHT: return column >= amount ? lane - amount : NO_LANE;
   case DPP_ROW_ROTATE_RIGHT: return row_start + (column - amount) % DPP_ROW;
   case DPP_ROW_SHARE: return row_start + amount;
   case DPP_ROW_XOR: return lane ^ amount;
   default: return lane ^ (control == DPP_ROW_MIRROR ? 15 : 7);
   }
}

/* A lane whose source is missing or inactive either reads zero or is not written. */
static uint32_t
shuffle(const valu_controls *controls, uint32_t active, const unsigned *sources, uint32_t *row)
{
   amdsim_row old;
   memcpy(old, row, sizeof(old));
   uint32_t readable = controls->fetch_inactive ? UINT32_MAX : active, invalid = 0;
   FOR_LANES (i) {
      bool valid = sources[i] != NO_LANE && (readable >> sources[i] & 1);
      row[i] = valid ? old[sources[i]] : 0;
      invalid |= (uint32_t)!valid << i;
   }
   return controls->zero_when_invalid ? active : active & ~invalid;
}

uint32_t
amdsim_apply_dpp(const amdsim_instr *instr, unsigned half, uint32_t active, uint32_t *row)
{
   uint32_t word = instr->words[1], enabled = UINT32_MAX;
   unsigned sources[ROW_LANES];
   FOR_LANES (i) {
      if (instr->valu.dpp == DPP_8) {
         sources[i] = (i & ~7u) | sim_bits(word, 8 + 3 * (i & 7), 3);
         continue;
      }
      sources[i] = dpp16_source(sim_bits(word, 8, 9), i);
      if (!sim_bits(word, 24 + i / 4 % 4, 1) || !sim_bits(word, 28 + 2 * half + i / DPP_ROW, 1))
         enabled &= ~(1u << i);
   }
   return shuffle(&instr->valu, active, sources, row) & enabled;
}

static unsigned
vector_source(amdsim_wave *wave, const amdsim_instr *instr)
{
   if (instr->src[0].kind != OPERAND_VGPR)
      amdsim_fault(wave, "needs a VGPR as its first source");
   return instr->src[0].reg;
}

static uint32_t
scalar_source(amdsim_wave *wave, const amdsim_instr *instr, unsigned index)
{
   if (instr->src[index].kind == OPERAND_VGPR)
      amdsim_fault(wave, "cannot have a VGPR as source %u", index);
   return (uint32_t)amdsim_read_scalar(wave, &instr->src[index]);
}

static void
permute_rows(amdsim_wave *wave, const amdsim_instr *instr, unsigned other_row)
{
   unsigned src = vector_source(wave, instr);
   uint64_t selectors = valu_join(scalar_source(wave, instr, 1), scalar_source(wave, instr, 2));
   unsigned sources[ROW_LANES];
   FOR_LANES (i)
      sources[i] = ((i & DPP_ROW) ^ other_row) | (selectors >> 4 * (i % DPP_ROW) & 15);

   for (unsigned half = 0; half < amdsim_halves(wave); half++) {
      amdsim_row row;
      memcpy(row, amdsim_vgpr(wave, src, half), sizeof(row));
      uint32_t lanes = shuffle(&instr->valu, amdsim_active_lanes(wave, half), sources, row);
      amdsim_write_row(amdsim_vgpr(wave, instr->dst.reg, half), row, lanes);
   }
}

static void
permute_within_rows(amdsim_wave *wave, const amdsim_instr *instr)
{
   permute_rows(wave, instr, 0);
}

static void
permute_across_rows(amdsim_wave *wave, const amdsim_instr *instr)
{
   permute_rows(wave, instr, DPP_ROW);
}

static uint32_t *
one_lane(amdsim_wave *wave, unsigned vgpr, unsigned lane, const char *verb)
{
   lane %= wave->size;
   amdsim_check_vgpr(wave, vgpr, UINT64_C(1) << lane, verb);
   return &amdsim_vgpr(wave, vgpr, lane / ROW_LANES)[lane % ROW_LANES];
}

static void
read_lane(amdsim_wave *wave, const amdsim_instr *instr)
{
   unsigned lane = scalar_source(wave, instr, 1);
   amdsim_write_scalar(wave, &instr->dst,
                       *one_lane(wave, vector_source(wave, instr), lane, "reads"));
}

static void
read_first_lane(amdsim_wave *wave, const amdsim_instr *instr)
{
   unsigned lane = amdsim_exec(wave) ? amdsim_trailing_zeros(amdsim_exec(wave)) : 0;
   amdsim_write_scalar(wave, &instr->dst,
                       *one_lane(wave, vector_source(wave, instr), lane, "reads"));
}

static void
write_lane(amdsim_wave *wave, const amdsim_instr *instr)
{
   uint32_t value = scalar_source(wave, instr, 0);
   *one_lane(wave, instr->dst.reg, scalar_source(wave, instr, 1), "overwrites") = value;
}

/* The distances are what M0 adds to the two register numbers. */
static void
move_relative(amdsim_wave *wave, const amdsim_instr *instr, uint32_t src_distance,
              uint32_t dst_distance, bool swap)
{
   if (!amdsim_exec(wave))
      return;
   bool scalar = instr->src[0].kind != OPERAND_VGPR && !src_distance && !swap;
   unsigned src = scalar ? 0 : vector_source(wave, instr) + src_distance;
   unsigned dst = instr->dst.reg + dst_distance;
   if (!scalar)
      amdsim_check_vgpr(wave, src, amdsim_exec(wave), "reads");
   amdsim_check_vgpr(wave, dst, amdsim_exec(wave), "overwrites");

   for (unsigned half = 0; half < amdsim_halves(wave); half++) {
      uint32_t *from = amdsim_vgpr(wave, src, half), *to = amdsim_vgpr(wave, dst, half);
      for (uint64_t lanes = amdsim_active_lanes(wave, half); lanes;) {
         unsigned lane = util_take_bit(&lanes);
         uint32_t old = to[lane];
         to[lane] = scalar ? scalar_source(wave, instr, 0) : from[lane];
         if (swap)
            from[lane] = old;
      }
   }
}

static void
move_to_indexed(amdsim_wave *wave, const amdsim_instr *instr)
{
   move_relative(wave, instr, 0, wave->sgprs[REG_M0], false);
}

static void
move_from_indexed(amdsim_wave *wave, const amdsim_instr *instr)
{
   move_relative(wave, instr, wave->sgprs[REG_M0], 0, false);
}

static void
move_both_indexed(amdsim_wave *wave, const amdsim_instr *instr)
{
   move_relative(wave, instr, wave->sgprs[REG_M0], wave->sgprs[REG_M0], false);
}

static void
move_two_indices(amdsim_wave *wave, const amdsim_instr *instr)
{
   uint32_t m0 = wave->sgprs[REG_M0];
   move_relative(wave, instr, sim_bits(m0, 0, 10), sim_bits(m0, 16, 10), false);
}

static void
swap_two_indices(amdsim_wave *wave, const amdsim_instr *instr)
{
   uint32_t m0 = wave->sgprs[REG_M0];
   move_relative(wave, instr, sim_bits(m0, 0, 10), sim_bits(m0, 16, 10), true);
}

static void
swap_registers(amdsim_wave *wave, const amdsim_instr *instr)
{
   move_relative(wave, instr, 0, 0, true);
}

static void
do_nothing(amdsim_wave *wave, const amdsim_instr *instr)
{
}

const valu_op amdsim_lane_ops[] = {
   {VOP1 + 0x00, "v_nop", .execute = do_nothing},
   {VOP1 + 0x02, "v_readfirstlane_b32", NULL, B32, {B32}, SCALAR_DST, read_first_lane},
   {VOP1 + 0x1b, "v_pipeflush", .execute = do_nothing},
   {VOP1 + 0x41, "v_clrexcp", .execute = do_nothing},
   {VOP1 + 0x42, "v_movreld_b32", NULL, B32, {B32}, 0, move_to_indexed},
   {VOP1 + 0x43, "v_movrels_b32", NULL, B32, {B32}, 0, move_from_indexed},
   {VOP1 + 0x44, "v_movrelsd_b32", NULL, B32, {B32}, 0, move_both_indexed},
   {VOP1 + 0x48, "v_movrelsd_2_b32", NULL, B32, {B32}, 0, move_two_indices},
   {VOP1 + 0x65, "v_swap_b32", NULL, B32, {B32}, 0, swap_registers},
   {VOP1 + 0x68, "v_swaprel_b32", NULL, B32, {B32}, 0, swap_two_indices},
   {0x360, "v_readlane_b32", NULL, B32, {B32, B32}, SCALAR_DST, read_lane},
   {0x361, "v_writelane_b32", NULL, B32, {B32, B32}, 0, write_lane},
   {0x377, "v_permlane16_b32", NULL, B32, {B32, B32, B32}, PERMUTES, permute_within_rows},
   {0x378, "v_permlanex16_b32", NULL, B32, {B32, B32, B32}, PERMUTES, permute_across_rows},
   {0},
};
