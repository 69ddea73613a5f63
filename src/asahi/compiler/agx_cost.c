/* A core has four SIMD units of 32 lanes, which share its registers and its paths to memory.
 * Shifts, integer products and transcendentals go through a slower pipe. Each slot is a queue.
 */
#include "asahi/compiler/agx_cost.h"

#include "asahi/compiler/agx_program.h"
#include "asahi/isa/agx_decode.h"

#define ALU_LANES 32
#define SIMDS_PER_CORE 4
#define MAX_WAVES 32

#define ALU_LATENCY 2
#define COMPLEX_CYCLES 4
#define COMPLEX_LATENCY 6
#define REDUCTION_CYCLES 20
#define BRANCH_CYCLES 4
#define SHARED_LATENCY 40
#define MEMORY_LATENCY 300
#define SAMPLER_LATENCY 400
/* One SIMD unit's share: for a word in each lane, and for a sample in each. */
#define SHARED_CYCLES 4
#define MEMORY_CYCLES 8
#define SAMPLE_CYCLES 16

static bool
decode(const compiler_binary *binary, uint32_t offset, agx_decoded *instr)
{
   return agx_decode(binary->image + offset, binary->info.stats.code_size - offset, instr);
}

static cost_timing
timing(const agx_decoded *instr)
{
   unsigned words = MAX2(DIV_ROUND_UP(instr->operands[0].size, 2), 1);
   switch (instr->op) {
   case AGX_OP_IMADD:
   case AGX_OP_IMSUB:
   case AGX_OP_BFI:
   case AGX_OP_BFEIL:
   case AGX_OP_EXTR:
   case AGX_OP_ASR:
   case AGX_OP_BITREV:
   case AGX_OP_POPCOUNT:
   case AGX_OP_FFS:
   case AGX_OP_CONVERT:
   case AGX_OP_FLOOR:
   case AGX_OP_CEIL:
   case AGX_OP_TRUNC:
   case AGX_OP_RINT:
   case AGX_OP_SIN_PT_1:
   case AGX_OP_SIN_PT_2:
   case AGX_OP_LOG2:
   case AGX_OP_EXP2: return (cost_timing){COST_UNIT_COMPLEX, 1, COMPLEX_CYCLES, COMPLEX_LATENCY};
   case AGX_OP_RCP:
   case AGX_OP_RSQRT:
   case AGX_OP_RSQRT_SPECIAL:
      return (cost_timing){COST_UNIT_COMPLEX, 1, 2 * COMPLEX_CYCLES, 2 * COMPLEX_LATENCY};
   case AGX_OP_SIMD_REDUCE:
   case AGX_OP_SIMD_PREFIX:
   case AGX_OP_QUAD_REDUCE:
   case AGX_OP_QUAD_PREFIX:
      return (cost_timing){COST_UNIT_ALU, REDUCTION_CYCLES, REDUCTION_CYCLES, REDUCTION_CYCLES};
   case AGX_OP_THREADGROUP_LOAD:
   case AGX_OP_THREADGROUP_STORE:
   case AGX_OP_THREADGROUP_ATOMIC:
   case AGX_OP_THREADGROUP_ATOMIC_VOID:
      return (cost_timing){COST_UNIT_SHARED, 1, words * SHARED_CYCLES, SHARED_LATENCY};
   case AGX_OP_TEXTURE_SAMPLE:
   case AGX_OP_TEXTURE_LOAD:
      return (cost_timing){COST_UNIT_SAMPLER, 1, SAMPLE_CYCLES, SAMPLER_LATENCY};
   case AGX_OP_ST_VAR:
   case AGX_OP_ITER:
   case AGX_OP_ITERPROJ:
   case AGX_OP_LDCF:
   case AGX_OP_LD_TILE:
   case AGX_OP_ST_TILE:
      return (cost_timing){COST_UNIT_VARYING, 1, words * SHARED_CYCLES, SHARED_LATENCY};
   case AGX_OP_JMP_EXEC_ANY:
   case AGX_OP_JMP_EXEC_NONE:
      return (cost_timing){COST_UNIT_CONTROL, BRANCH_CYCLES, 1, BRANCH_CYCLES};
   default: break;
   }

   const agx_op_info *info = &agx_op_infos[instr->op];
   if (agx_op_has(instr->op, AGX_PROP_ASYNC) || instr->op == AGX_OP_IMAGE_WRITE)
      return (cost_timing){COST_UNIT_MEMORY, 1, words * MEMORY_CYCLES, MEMORY_LATENCY};
   bool has_operands = info->num_defs + info->num_srcs;
   return (cost_timing){has_operands ? COST_UNIT_ALU : COST_UNIT_CONTROL, 1, 1, ALU_LATENCY};
}

static bool
describe(const compiler_binary *binary, uint32_t offset, cost_instr *out)
{
   agx_decoded instr = {0};
   if (!decode(binary, offset, &instr))
      return false;

   const agx_op_info *info = &agx_op_infos[instr.op];
   out->size = instr.size;
   out->timing = timing(&instr);
   for (unsigned i = 0; i < info->num_defs + info->num_srcs; i++) {
      if (instr.operands[i].kind == MIR_OPERAND_REG)
         cost_touch(out, instr.operands[i].reg, instr.operands[i].size, i < info->num_defs);
   }

   unsigned slot = instr.imm[0] & AGX_SLOT ? 1 : 0;
   if (agx_op_has(instr.op, AGX_PROP_ASYNC)) {
      out->joins = 1u << slot;
   } else if (instr.op == AGX_OP_WAIT) {
      cost_await(out, slot, 0);
   } else if (agx_op_has(instr.op, AGX_PROP_JUMP)) {
      out->flow = COST_FLOW_BRANCH;
      out->target = offset + instr.imm[1];
   } else if (instr.op == AGX_OP_STOP) {
      out->flow = COST_FLOW_END;
   }
   return true;
}

static void
print(const compiler_binary *binary, uint32_t offset, util_text *out)
{
   agx_decoded instr;
   if (decode(binary, offset, &instr))
      agx_print_instr(&instr, offset, out);
}

static uint32_t
count_waves(const compiler_shader_info *info)
{
   return agx_threads_per_core(info->stats.registers) / AGX_SUBGROUP_SIZE;
}

const cost_model agx_cost_model = {
   .describe = describe,
   .print = print,
   .alu_lanes = ALU_LANES,
   .simds = SIMDS_PER_CORE,
   .register_name = "halves",
   .max_registers = AGX_NUM_REGS,
   .register_bytes = 2,
   .count_waves = count_waves,
   .max_waves = MAX_WAVES,
};
