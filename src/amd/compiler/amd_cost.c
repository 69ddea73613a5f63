/* A SIMD unit computes 32 lanes a cycle, so wave64 issues each vector instruction twice. Two SIMD
 * units share the paths to memory.
 */
#include "amd/compiler/amd_cost.h"

#include <stdio.h>

#include "amd/compiler/amd_program.h"
#include "amd/isa/amd_decode.h"

#define ALU_LANES 32
#define MAX_WAVES 16
#define SIMDS_PER_PATH 2
#define SAMPLES_PER_CYCLE 4

#define SCALAR_LATENCY 2
#define VECTOR_LATENCY 5
#define TRANSCENDENTAL_LATENCY 10
#define QUARTER_RATE 4
#define BRANCH_CYCLES 4
#define SCALAR_LOAD_LATENCY 50
#define SHARED_LATENCY 40
#define MEMORY_LATENCY 300
#define SAMPLER_LATENCY 400

enum {
   QUEUE_LOADS,
   QUEUE_STORES,
   QUEUE_LGKM,
};

static bool
decode(const compiler_binary *binary, uint32_t offset, amd_decoded *instr)
{
   const uint32_t *words = (const uint32_t *)binary->image;
   return amd_decode(words + offset / 4, (binary->info.stats.code_size - offset) / 4,
                     binary->info.subgroup_size, instr);
}

static unsigned
vector_rate(amd_op op)
{
   switch (op) {
   case AMD_OP_V_MUL_LO_U32:
   case AMD_OP_V_MUL_HI_U32:
   case AMD_OP_V_MUL_HI_I32:
   case AMD_OP_V_MAD_U64_U32:
   case AMD_OP_V_MAD_I64_I32: return QUARTER_RATE;
   default: return amd_op_infos[op].src_types[1] == AMD_TYPE_B64 ? 2 : 1;
   }
}

/* The words that each lane loads or stores. */
static unsigned
data_words(const amd_decoded *instr)
{
   if (instr->num_defs || !instr->num_srcs)
      return instr->num_defs ? MAX2(instr->defs[0].size, 1) : 1;
   unsigned data = instr->format == AMD_FORMAT_MIMG ? 2 : instr->num_srcs - 1;
   return MAX2(instr->srcs[data].size, 1);
}

static cost_timing
timing(const amd_decoded *instr, unsigned passes)
{
   unsigned transfer = passes * SIMDS_PER_PATH * data_words(instr);
   switch (instr->format) {
   case AMD_FORMAT_SOPP: {
      unsigned cycles = amd_op_has(instr->op, AMD_PROP_BRANCH) ? BRANCH_CYCLES : 1;
      return (cost_timing){COST_UNIT_CONTROL, cycles, 1, cycles};
   }
   case AMD_FORMAT_SMEM: return (cost_timing){COST_UNIT_SCALAR, 1, 1, SCALAR_LOAD_LATENCY};
   case AMD_FORMAT_DS: return (cost_timing){COST_UNIT_SHARED, passes, transfer, SHARED_LATENCY};
   case AMD_FORMAT_EXP: return (cost_timing){COST_UNIT_VARYING, passes, passes * QUARTER_RATE, 1};
   case AMD_FORMAT_VINTRP:
      return (cost_timing){COST_UNIT_ALU, passes, passes, VECTOR_LATENCY + passes - 1};
   default: break;
   }

   if (amd_op_has(instr->op, AMD_PROP_SAMPLER)) {
      return (cost_timing){COST_UNIT_SAMPLER, passes,
                           passes * SIMDS_PER_PATH * ALU_LANES / SAMPLES_PER_CYCLE,
                           SAMPLER_LATENCY};
   }
   if (amd_op_has(instr->op, AMD_PROP_VMEM))
      return (cost_timing){COST_UNIT_MEMORY, passes, transfer, MEMORY_LATENCY};
   if (!amd_op_has(instr->op, AMD_PROP_VALU))
      return (cost_timing){COST_UNIT_SCALAR, 1, 1, SCALAR_LATENCY};
   if (amd_op_has(instr->op, AMD_PROP_TRANSCENDENTAL))
      return (cost_timing){COST_UNIT_COMPLEX, passes, passes * QUARTER_RATE,
                           TRANSCENDENTAL_LATENCY};
   unsigned rate = vector_rate(instr->op);
   return (cost_timing){COST_UNIT_ALU, passes * rate, passes * rate, VECTOR_LATENCY + rate - 1};
}

static void
touch(cost_instr *out, mir_operand operand, bool is_written)
{
   if (operand.kind == MIR_OPERAND_REG && operand.reg != AMD_REG_NULL)
      cost_touch(out, operand.reg, operand.size, is_written);
}

static void
describe_queues(const amd_decoded *instr, cost_instr *out)
{
   uint32_t bits = instr->imm[0];
   if (instr->op == AMD_OP_S_WAITCNT) {
      cost_await(out, QUEUE_LOADS, (bits & 0xf) | (bits >> 14 & 3) << 4);
      cost_await(out, QUEUE_LGKM, bits >> 8 & AMD_MAX_LGKMCNT);
   } else if (instr->op == AMD_OP_S_WAITCNT_VSCNT) {
      cost_await(out, QUEUE_STORES, bits & AMD_MAX_VMCNT);
   } else if (amd_op_has(instr->op, AMD_PROP_VMEM)) {
      out->joins = 1u << (instr->num_defs ? QUEUE_LOADS : QUEUE_STORES);
   } else if (instr->format == AMD_FORMAT_SMEM || instr->format == AMD_FORMAT_DS) {
      out->joins = 1u << QUEUE_LGKM;
   }
}

static void
describe_flow(const compiler_binary *binary, uint32_t offset, const amd_decoded *instr,
              cost_instr *out)
{
   if (amd_op_has(instr->op, AMD_PROP_BRANCH)) {
      out->flow = instr->op == AMD_OP_S_BRANCH ? COST_FLOW_JUMP : COST_FLOW_BRANCH;
      out->target = offset + 4 + 4 * (uint32_t)(int16_t)instr->imm[0];
   } else if (instr->op == AMD_OP_S_SETPC_B64) {
      /* A long branch: s_getpc, s_add with the distance from itself as a literal, and s_addc. */
      const uint32_t *word = (const uint32_t *)binary->image + offset / 4;
      out->flow = COST_FLOW_JUMP;
      out->target = offset - 3 * 4 + word[-2];
   } else if (instr->op == AMD_OP_S_ENDPGM) {
      out->flow = COST_FLOW_END;
   }
}

static bool
describe(const compiler_binary *binary, uint32_t offset, cost_instr *out)
{
   amd_decoded instr;
   if (!decode(binary, offset, &instr))
      return false;

   out->size = 4 * instr.num_words;
   out->timing = timing(&instr, binary->info.subgroup_size / ALU_LANES);
   for (unsigned i = 0; i < instr.num_defs; i++)
      touch(out, instr.defs[i], true);
   for (unsigned i = 0; i < instr.num_srcs; i++)
      touch(out, instr.srcs[i], false);
   if (amd_op_has(instr.op, AMD_PROP_READS_SCC))
      cost_touch(out, AMD_REG_SCC, 1, false);
   if (amd_op_has(instr.op, AMD_PROP_WRITES_SCC))
      cost_touch(out, AMD_REG_SCC, 1, true);
   describe_queues(&instr, out);
   describe_flow(binary, offset, &instr, out);
   return true;
}

static void
print(const compiler_binary *binary, uint32_t offset, util_text *out)
{
   amd_decoded instr;
   if (!decode(binary, offset, &instr))
      return;
   cost_instr flow = {0};
   describe_flow(binary, offset, &instr, &flow);
   char label[16];
   snprintf(label, sizeof(label), "L%x", flow.target);
   amd_print_instr(&instr, amd_op_has(instr.op, AMD_PROP_BRANCH) ? label : NULL, out);
}

static uint32_t
count_waves(const compiler_shader_info *info)
{
   amd_program program = {
      .stage = info->stage, .wave_size = info->subgroup_size, .shared_size = info->shared_size};
   memcpy(program.workgroup_size, info->workgroup_size, sizeof(program.workgroup_size));
   return amd_waves_per_simd(&program, info->stats.registers);
}

const cost_model amd_cost_model = {
   .describe = describe,
   .print = print,
   .alu_lanes = ALU_LANES,
   .simds = 1,
   .register_name = "VGPRs",
   .max_registers = AMD_NUM_VGPRS,
   .register_bytes = 4,
   .count_waves = count_waves,
   .max_waves = MAX_WAVES,
};
