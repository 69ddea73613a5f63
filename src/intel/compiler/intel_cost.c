/* An execution unit computes one register, eight 32-bit lanes, a cycle. Sixteen of them share the
 * paths to memory. Each scoreboard token is a queue.
 */
#include "intel/compiler/intel_cost.h"

#include "intel/isa/intel_encoding.h"

#define ALU_LANES 8
#define MATH_LANES 2

#define ALU_LATENCY 10
#define MATH_LATENCY 20
#define BRANCH_CYCLES 8
#define SEND_ISSUE 2
#define SHARED_LATENCY 50
#define CONSTANT_LATENCY 100
#define MEMORY_LATENCY 300
#define SAMPLER_LATENCY 400
/* One execution unit's share: for a register of data, and for a lane's sample. */
#define SHARED_CYCLES 4
#define MEMORY_CYCLES 8
#define SAMPLE_CYCLES 2

/* The binding table index that means workgroup memory to tgl's data cache. */
#define SHARED_SURFACE 254
#define SURFACE_MASK 0xff

/* Registers are counted in dwords, so that uniform values do not seem to depend on each other. */
#define GRF_DWORDS (INTEL_NUM_GRFS * INTEL_GRF_BYTES / 4)
#define FIRST_FLAG GRF_DWORDS

static bool
is_shared_access(const intel_instr *send)
{
   bool is_data_cache = send->function == INTEL_SFID_DC0 || send->function == INTEL_SFID_DC1;
   return send->function == INTEL_SFID_SLM ||
          (is_data_cache && (send->desc & SURFACE_MASK) == SHARED_SURFACE);
}

static cost_timing
send_timing(const intel_instr *send)
{
   unsigned data = MAX2(intel_result_length(send), MAX2(intel_payload_length(send, 1), 1));
   if (is_shared_access(send))
      return (cost_timing){COST_UNIT_SHARED, SEND_ISSUE, data * SHARED_CYCLES, SHARED_LATENCY};

   switch (send->function) {
   case INTEL_SFID_SAMPLER:
      return (cost_timing){COST_UNIT_SAMPLER, SEND_ISSUE, send->exec_size * SAMPLE_CYCLES,
                           SAMPLER_LATENCY};
   case INTEL_SFID_GATEWAY:
   case INTEL_SFID_THREAD_SPAWNER:
      return (cost_timing){COST_UNIT_CONTROL, SEND_ISSUE, SEND_ISSUE, SHARED_LATENCY};
   case INTEL_SFID_RENDER_CACHE:
   case INTEL_SFID_URB:
   case INTEL_SFID_INTERPOLATOR:
      return (cost_timing){COST_UNIT_VARYING, SEND_ISSUE,
                           MAX2(data, intel_payload_length(send, 0)) * SHARED_CYCLES,
                           SHARED_LATENCY};
   case INTEL_SFID_CONSTANT_CACHE:
      return (cost_timing){COST_UNIT_MEMORY, SEND_ISSUE, data * MEMORY_CYCLES, CONSTANT_LATENCY};
   default:
      return (cost_timing){COST_UNIT_MEMORY, SEND_ISSUE, data * MEMORY_CYCLES, MEMORY_LATENCY};
   }
}

static cost_timing
timing(const intel_instr *instr)
{
   if (intel_op_has(instr->op, INTEL_PROP_SEND))
      return send_timing(instr);
   if (intel_op_has(instr->op, INTEL_PROP_NO_DST)) {
      unsigned cycles = intel_op_has(instr->op, INTEL_PROP_BRANCH) ? BRANCH_CYCLES : 1;
      return (cost_timing){COST_UNIT_CONTROL, cycles, 1, cycles};
   }

   unsigned size = MAX2(intel_type_size(instr->dst.type), intel_type_size(instr->src[0].type));
   unsigned passes = DIV_ROUND_UP(instr->exec_size * MAX2(size, 2), INTEL_GRF_BYTES);
   if (instr->op == INTEL_OP_MATH) {
      unsigned cycles = DIV_ROUND_UP(instr->exec_size, MATH_LANES);
      return (cost_timing){COST_UNIT_COMPLEX, passes, cycles, MATH_LATENCY + cycles};
   }
   return (cost_timing){COST_UNIT_ALU, passes, passes, ALU_LATENCY + passes - 1};
}

static void
touch(cost_instr *out, intel_reg reg, unsigned bytes, bool is_written)
{
   if (reg.file != INTEL_REG_GRF || !bytes)
      return;
   unsigned end = MIN2(DIV_ROUND_UP(reg.value + bytes, 4), GRF_DWORDS);
   cost_touch(out, reg.value / 4, end - reg.value / 4, is_written);
}

static unsigned
source_bytes(const intel_instr *instr, unsigned index)
{
   if (intel_op_has(instr->op, INTEL_PROP_SEND))
      return intel_payload_length(instr, index) * INTEL_GRF_BYTES;
   intel_reg reg = instr->src[index];
   unsigned width = MAX2(MIN2(reg.width, instr->exec_size), 1);
   unsigned last = (instr->exec_size / width - 1) * reg.vstride + (width - 1) * reg.hstride;
   return (last + 1) * intel_type_size(reg.type);
}

static void
describe_registers(const intel_instr *instr, cost_instr *out)
{
   if (!intel_op_has(instr->op, INTEL_PROP_NO_DST))
      touch(out, instr->dst, intel_written_bytes(instr), true);
   for (unsigned i = 0; i < intel_num_srcs(instr); i++)
      touch(out, instr->src[i], source_bytes(instr, i), false);
   if (instr->predicate)
      cost_touch(out, FIRST_FLAG + instr->flag, 1, false);
   if (instr->condition && instr->op != INTEL_OP_SEL)
      cost_touch(out, FIRST_FLAG + instr->flag, 1, true);

   if (instr->swsb.use == INTEL_TOKEN_SET)
      out->joins = 1u << instr->swsb.token;
   else if (instr->swsb.use == INTEL_TOKEN_DST)
      cost_await(out, instr->swsb.token, 0);
}

/* Where lanes go. The other target of a branch is only a short cut for when none is left. */
static void
describe_flow(const intel_instr *instr, uint32_t offset, cost_instr *out)
{
   switch (instr->op) {
   case INTEL_OP_JMPI:
   case INTEL_OP_IF:
   case INTEL_OP_ELSE:
   case INTEL_OP_WHILE:
      out->flow =
         instr->op == INTEL_OP_JMPI && !instr->predicate ? COST_FLOW_JUMP : COST_FLOW_BRANCH;
      out->target = offset + (uint32_t)instr->jip;
      break;
   case INTEL_OP_BREAK:
   case INTEL_OP_CONT:
   case INTEL_OP_HALT:
   case INTEL_OP_GOTO:
      out->flow = COST_FLOW_BRANCH;
      out->target = offset + (uint32_t)instr->uip;
      break;
   default: out->flow = instr->eot ? COST_FLOW_END : COST_FLOW_NEXT;
   }
}

static unsigned
decode(intel_gen gen, const compiler_binary *binary, uint32_t offset, intel_instr *instr)
{
   return intel_decode(gen, binary->image + offset, binary->info.stats.code_size - offset, instr);
}

static bool
describe(intel_gen gen, const compiler_binary *binary, uint32_t offset, cost_instr *out)
{
   intel_instr instr;
   out->size = decode(gen, binary, offset, &instr);
   if (!out->size)
      return false;
   out->timing = timing(&instr);
   describe_registers(&instr, out);
   describe_flow(&instr, offset, out);
   return true;
}

#define DEFINE_MODEL(chip, gen)                                                                    \
   static bool describe_##chip(const compiler_binary *binary, uint32_t offset, cost_instr *out)    \
   {                                                                                               \
      return describe(gen, binary, offset, out);                                                   \
   }                                                                                               \
   static void print_##chip(const compiler_binary *binary, uint32_t offset, util_text *out)        \
   {                                                                                               \
      intel_instr instr;                                                                           \
      if (decode(gen, binary, offset, &instr))                                                     \
         intel_print_instr(gen, &instr, offset, out);                                              \
   }                                                                                               \
   const cost_model intel_cost_model_##chip = {                                                    \
      .describe = describe_##chip,                                                                 \
      .print = print_##chip,                                                                       \
      .alu_lanes = ALU_LANES,                                                                      \
      .simds = 1,                                                                                  \
      .has_decimal_labels = true,                                                                  \
      .register_name = "GRFs",                                                                     \
      .max_registers = INTEL_NUM_GRFS,                                                             \
      .register_bytes = INTEL_GRF_BYTES,                                                           \
      .lanes_share_registers = true,                                                               \
   }

DEFINE_MODEL(tgl, INTEL_TGL);
DEFINE_MODEL(dg2, INTEL_DG2);
