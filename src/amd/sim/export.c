/* EXP and VINTRP: how values leave vertex and pixel waves, and how they enter pixel waves. */
#include <math.h>

#include "amd/sim/launch.h"

/* RADV names this VGPR for an enabled channel that has no value, whether the wave has it or not. */
#define UNDEFINED_SOURCE 128

enum {
   INTERP_P1,
   INTERP_P2,
   INTERP_MOV
};

/* What LDS holds of one channel of an attribute, numbered as v_interp_mov_f32 does. */
enum {
   P10,
   P20,
   P0
};

enum {
   SPRITE_ZERO,
   SPRITE_ONE,
   SPRITE_S,
   SPRITE_T
};

static bool
exports_are_skipped(const amdsim_launch *launch)
{
   return launch->stage == STAGE_PIXEL && !launch->interface->allowed;
}

static void
check_target(amdsim_wave *wave, unsigned target, bool compressed, unsigned enabled)
{
   const amdsim_interface *interface = wave->group->launch.interface;
   if (!(interface->allowed >> target & 1))
      amdsim_fault(wave, "exports to target %u, for which the draw's state has no room", target);
   if (enabled && compressed != (interface->compressed >> target & 1))
      amdsim_fault(wave, "%s COMPR, unlike its target's format", compressed ? "sets" : "lacks");
   if (wave->group->exports.done && target < EXPORT_PARAM0)
      amdsim_fault(wave, "follows the export with DONE");
}

VECTORISED static void
copy_channel(amdsim_wave *wave, uint32_t *values, unsigned vgpr, bool first)
{
   for (unsigned half = 0; half < amdsim_halves(wave); half++, values += ROW_LANES) {
      if (first)
         amdsim_fill(values, ROW_LANES, POISON_VGPR);
      amdsim_write_row(values, amdsim_vgpr(wave, vgpr, half), amdsim_active_lanes(wave, half));
   }
}

static void
execute_export(amdsim_wave *wave, const amdsim_instr *instr)
{
   const amdsim_launch *launch = &wave->group->launch;
   amdsim_exports *exports = &wave->group->exports;
   uint32_t word = instr->words[0];
   unsigned target = sim_bits(word, 4, 6);
   if (launch->stage == STAGE_COMPUTE)
      amdsim_fault(wave, "is in a compute shader");
   if (exports_are_skipped(launch))
      return;
   check_target(wave, target, sim_bits(word, 10, 1), sim_bits(word, 0, 4));

   for (unsigned i = 0; i < 4; i++) {
      if (!instr->src[i].kind || instr->src[i].reg >= launch->vgprs)
         continue;
      copy_channel(wave, exports->values[target][i], instr->src[i].reg,
                   !(exports->channels[target] >> i & 1));
      exports->channels[target] |= (uint8_t)(1u << i);
   }
   exports->targets |= UINT64_C(1) << target;
   exports->done |= sim_bits(word, 11, 1) && target < EXPORT_PARAM0;
   if (sim_bits(word, 12, 1)) {
      exports->has_valid_mask = true;
      exports->valid = amdsim_exec(wave);
   }
   amdsim_issue_export(wave, instr, target >= EXPORT_PARAM0 ? 2 : target >= EXPORT_POS0);
}

/* A compressed export has two sources, each with two enable bits. */
void
amdsim_decode_export(amdsim_wave *wave, amdsim_instr *instr)
{
   unsigned enabled = sim_bits(instr->words[0], 0, 4);
   if (sim_bits(instr->words[0], 10, 1))
      enabled = ((enabled & 3) != 0) | (enabled > 3) << 1;
   for (unsigned i = 0; i < 4; i++) {
      instr->src[i] = amdsim_vgprs(sim_bits(instr->words[1], 8 * i, 8), enabled >> i & 1);
      instr->src[i].may_be_absent = instr->src[i].reg == UNDEFINED_SOURCE;
   }
   instr->name = "exp";
   instr->execute = execute_export;
}

void
amdsim_check_exports(amdsim_wave *wave)
{
   const amdsim_launch *launch = &wave->group->launch;
   amdsim_exports *exports = &wave->group->exports;
   if (exports_are_skipped(launch)) {
      exports->valid = exports->launched;
      return;
   }

   amdsim_check_export_lanes(wave);
   uint64_t missing = launch->interface->required & ~exports->targets;
   if (!exports->done)
      amdsim_fault(wave, "ends a wave that has made no export with DONE: a hang");
   if (missing)
      amdsim_fault(wave, "ends a wave that owes export target %u: a hang", util_log2(missing));
   if (launch->stage != STAGE_PIXEL)
      return;
   if (!exports->has_valid_mask)
      amdsim_fault(wave, "ends a pixel wave that has made no export with VM");
   if ((exports->launched & ~exports->valid) && !launch->interface->may_discard)
      amdsim_fault(wave, "ends a wave that has discarded pixels without KILL_ENABLE");
}

static bool
find_sprite_values(uint32_t control, unsigned channel, uint32_t values[3])
{
   const uint32_t one = util_float_bits(1);
   unsigned select = sim_bits(control, 2 + 3 * channel, 3);
   bool top_is_one = sim_bits(control, 14, 1);
   values[P10] = select == SPRITE_S ? one : 0;
   values[P20] = select == SPRITE_T ? util_float_bits(top_is_one ? -1 : 1) : 0;
   values[P0] = select == SPRITE_ONE || (select == SPRITE_T && top_is_one) ? one : 0;
   return select <= SPRITE_T;
}

static void
find_values(amdsim_wave *wave, const amdsim_instr *instr, uint32_t values[3])
{
   const amdsim_interface *interface = wave->group->launch.interface;
   const sim_primitive *primitive = wave->group->primitive;
   unsigned channel = sim_bits(instr->words[0], 8, 2), index = sim_bits(instr->words[0], 10, 6);
   if (wave->group->launch.stage != STAGE_PIXEL)
      amdsim_fault(wave, "is not in a pixel shader");
   if (wave->sgprs[REG_M0] != AMDSIM_PRIMITIVE_MASK)
      amdsim_fault(wave, "finds 0x%x in M0, not the wave's primitive mask", wave->sgprs[REG_M0]);
   if (index >= interface->attribute_count)
      amdsim_fault(wave, "reads attribute %u, but NUM_INTERP is %u", index,
                   interface->attribute_count);

   const amdsim_attribute *attribute = &interface->attributes[index];
   if (attribute->is_sprite && primitive->shape == SIM_SHAPE_POINT &&
       find_sprite_values(interface->sprite_control, channel, values))
      return;

   unsigned word = attribute->parameter * 4u + channel;
   values[P10] = values[P20] = 0;
   if (attribute->kind == ATTRIBUTE_CONSTANT) {
      values[P0] = util_float_bits((float)(attribute->ones >> channel & 1));
   } else if (attribute->kind == ATTRIBUTE_FLAT) {
      values[P0] = primitive->provoking->varyings[word];
   } else {
      values[P0] = primitive->vertices[0]->varyings[word];
      for (unsigned i = P10; i <= P20; i++) {
         values[i] = primitive->vertices[1 + i]->varyings[word];
         if (attribute->kind == ATTRIBUTE_SMOOTH)
            values[i] = util_float_bits(util_bits_float(values[i]) - util_bits_float(values[P0]));
      }
   }
}

VECTORISED static void
interpolate(amdsim_wave *wave, const amdsim_instr *instr)
{
   uint32_t values[3];
   find_values(wave, instr, values);
   unsigned opcode = sim_bits(instr->words[0], 16, 2);

   for (unsigned half = 0; half < amdsim_halves(wave); half++) {
      uint32_t *dst = amdsim_vgpr(wave, instr->dst.reg, half);
      const uint32_t *weights = amdsim_vgpr(wave, instr->src[0].reg, half);
      amdsim_row result;
      if (opcode == INTERP_P1) {
         FOR_LANES (lane) {
            result[lane] =
               util_float_bits(fmaf(util_bits_float(values[P10]), util_bits_float(weights[lane]),
                                    util_bits_float(values[P0])));
         }
      } else if (opcode == INTERP_P2) {
         FOR_LANES (lane) {
            result[lane] =
               util_float_bits(fmaf(util_bits_float(values[P20]), util_bits_float(weights[lane]),
                                    util_bits_float(dst[lane])));
         }
      } else {
         amdsim_fill(result, ROW_LANES, values[instr->immediate]);
      }
      amdsim_write_row(dst, result, amdsim_active_lanes(wave, half));
   }
}

void
amdsim_decode_vintrp(amdsim_wave *wave, amdsim_instr *instr)
{
   static const char *const names[] = {"v_interp_p1_f32", "v_interp_p2_f32", "v_interp_mov_f32"};
   uint32_t word = instr->words[0];
   unsigned opcode = sim_bits(word, 16, 2), source = sim_bits(word, 0, 8);
   if (opcode >= ARRAY_SIZE(names))
      amdsim_unknown_opcode(wave, instr->name, opcode);

   instr->name = names[opcode];
   instr->execute = interpolate;
   instr->dst = amdsim_vgprs(sim_bits(word, 18, 8), 1);
   instr->src[1] = amdsim_decode_sgprs(wave, REG_M0, 1);
   if (opcode != INTERP_MOV)
      instr->src[0] = amdsim_vgprs(source, 1);
   else if (source > P0)
      amdsim_fault(wave, "names parameter %u, which does not exist", source);
   instr->immediate = (int32_t)source;
}
