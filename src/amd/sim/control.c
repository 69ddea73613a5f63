/* Branches, waits, barriers and hardware registers: SOPP and the rest of SOPK. */
#include "amd/sim/wave.h"

enum {
   HWREG_MODE = 1,
   HWREG_FLAT_SCRATCH_LO = 20,
   HWREG_FLAT_SCRATCH_HI = 21,
   HWREG_SHADER_CYCLES = 29,
};

typedef enum control_operand {
   NO_OPERAND,
   READS_VCC,
   READS_SGPR,
   READS_LITERAL,
   WRITES_SGPR,
   WRITES_PAIR,
} control_operand;

typedef struct control_op {
   const char *name;
   void (*execute)(amdsim_wave *wave, const amdsim_instr *instr);
   control_operand operand;
} control_op;

/* Hints about timing, and caches that are not simulated. */
static void
do_nothing(amdsim_wave *wave, const amdsim_instr *instr)
{
}

static void
end_program(amdsim_wave *wave, const amdsim_instr *instr)
{
   wave->state = WAVE_ENDED;
}

static void
run_off_the_end(amdsim_wave *wave, const amdsim_instr *instr)
{
   amdsim_fault(wave, "is padding: the wave ran past the end of its code");
}

static void
branch(amdsim_wave *wave, const amdsim_instr *instr)
{
   amdsim_write_scalar(wave, &instr->dst, wave->next_pc);
   wave->next_pc += (uint64_t)util_sign_extend((uint64_t)instr->immediate, 16) * 4;
}

/* Opcodes 4 to 9 test SCC, VCC and EXEC: the even ones for zero, the odd ones for the opposite. */
static void
branch_if(amdsim_wave *wave, const amdsim_instr *instr)
{
   unsigned opcode = sim_bits(instr->words[0], 16, 7);
   bool set = opcode < 6 ? wave->scc : amdsim_read_mask(wave, opcode < 8 ? REG_VCC : REG_EXEC) != 0;
   if (set == (opcode & 1))
      branch(wave, instr);
}

static void
barrier(amdsim_wave *wave, const amdsim_instr *instr)
{
   amdsim_check_barrier(wave);
   wave->state = WAVE_AT_BARRIER;
}

static void
wait_counts(amdsim_wave *wave, const amdsim_instr *instr)
{
   uint32_t counts = (uint32_t)instr->immediate;
   amdsim_wait_vmcnt(wave, sim_bits(counts, 0, 4) | sim_bits(counts, 14, 2) << 4);
   amdsim_wait_expcnt(wave, sim_bits(counts, 4, 3));
   amdsim_wait_lgkmcnt(wave, sim_bits(counts, 8, 6));
}

static void
wait_idle(amdsim_wave *wave, const amdsim_instr *instr)
{
   amdsim_wait_vmcnt(wave, 0);
   amdsim_wait_expcnt(wave, 0);
   amdsim_wait_lgkmcnt(wave, 0);
}

static void
wait_dependencies(amdsim_wave *wave, const amdsim_instr *instr)
{
   if (sim_bits((uint32_t)instr->immediate, 2, 3) == 0)
      amdsim_wait_vm_vsrc(wave);
}

static unsigned
single_count(const amdsim_wave *wave, const amdsim_instr *instr)
{
   return (amdsim_read_scalar(wave, &instr->src[0]) & 63) + (instr->immediate & 63);
}

static void
wait_vmcnt(amdsim_wave *wave, const amdsim_instr *instr)
{
   amdsim_wait_vmcnt(wave, single_count(wave, instr));
}

static void
wait_expcnt(amdsim_wave *wave, const amdsim_instr *instr)
{
   amdsim_wait_expcnt(wave, single_count(wave, instr));
}

static void
wait_lgkmcnt(amdsim_wave *wave, const amdsim_instr *instr)
{
   amdsim_wait_lgkmcnt(wave, single_count(wave, instr));
}

static void
set_round_mode(amdsim_wave *wave, const amdsim_instr *instr)
{
   wave->mode = (wave->mode & ~0x0fu) | (instr->immediate & 0xf) << MODE_ROUND_32;
}

static void
set_denormal_mode(amdsim_wave *wave, const amdsim_instr *instr)
{
   wave->mode = (wave->mode & ~0xf0u) | (instr->immediate & 0xf) << MODE_DENORMALS_32;
}

static uint32_t *
hardware_register(amdsim_wave *wave, unsigned id)
{
   if (id == HWREG_MODE)
      return &wave->mode;
   if (id != HWREG_FLAT_SCRATCH_LO && id != HWREG_FLAT_SCRATCH_HI)
      amdsim_fault(wave, "names hardware register %u, which is not simulated", id);
   return &wave->flat_scratch[id - HWREG_FLAT_SCRATCH_LO];
}

static void
get_register(amdsim_wave *wave, const amdsim_instr *instr)
{
   uint32_t field = (uint32_t)instr->immediate;
   unsigned id = sim_bits(field, 0, 6);
   uint32_t value =
      id == HWREG_SHADER_CYCLES ? wave->group->executed & 0xfffff : *hardware_register(wave, id);
   value = sim_bits(value, sim_bits(field, 6, 5), sim_bits(field, 11, 5) + 1);
   amdsim_write_scalar(wave, &instr->dst, value);
}

static void
set_register(amdsim_wave *wave, const amdsim_instr *instr)
{
   uint32_t field = (uint32_t)instr->immediate;
   uint32_t *target = hardware_register(wave, sim_bits(field, 0, 6));
   unsigned shift = sim_bits(field, 6, 5);
   uint64_t mask = util_mask(sim_bits(field, 11, 5) + 1) << shift;
   uint64_t value = amdsim_read_scalar(wave, &instr->src[0]) << shift;
   *target = (uint32_t)((*target & ~mask) | (value & mask));

   if (target != &wave->mode)
      wave->scratch_ready = false;
   else if (wave->mode >> MODE_BITS)
      amdsim_fault(wave, "sets MODE to 0x%x, whose upper bits are not simulated", wave->mode);
}

static const control_op sopp_ops[128] = {
   [0x00] = {"s_nop", do_nothing},
   [0x01] = {"s_endpgm", end_program},
   [0x02] = {"s_branch", branch},
   [0x03] = {"s_wakeup", do_nothing},
   [0x04] = {"s_cbranch_scc0", branch_if},
   [0x05] = {"s_cbranch_scc1", branch_if},
   [0x06] = {"s_cbranch_vccz", branch_if, READS_VCC},
   [0x07] = {"s_cbranch_vccnz", branch_if, READS_VCC},
   [0x08] = {"s_cbranch_execz", branch_if},
   [0x09] = {"s_cbranch_execnz", branch_if},
   [0x0a] = {"s_barrier", barrier},
   [0x0c] = {"s_waitcnt", wait_counts},
   [0x0e] = {"s_sleep", do_nothing},
   [0x0f] = {"s_setprio", do_nothing},
   [0x13] = {"s_icache_inv", do_nothing},
   [0x14] = {"s_incperflevel", do_nothing},
   [0x15] = {"s_decperflevel", do_nothing},
   [0x16] = {"s_ttracedata", do_nothing},
   [0x1f] = {"s_code_end", run_off_the_end},
   [0x20] = {"s_inst_prefetch", do_nothing},
   [0x21] = {"s_clause", do_nothing},
   [0x22] = {"s_wait_idle", wait_idle},
   [0x23] = {"s_waitcnt_depctr", wait_dependencies},
   [0x24] = {"s_round_mode", set_round_mode},
   [0x25] = {"s_denorm_mode", set_denormal_mode},
   [0x28] = {"s_ttracedata_imm", do_nothing},
};

static const control_op sopk_ops[32] = {
   [0x01] = {"s_version", do_nothing},
   [0x12] = {"s_getreg_b32", get_register, WRITES_SGPR},
   [0x13] = {"s_setreg_b32", set_register, READS_SGPR},
   [0x15] = {"s_setreg_imm32_b32", set_register, READS_LITERAL},
   [0x16] = {"s_call_b64", branch, WRITES_PAIR},
   [0x17] = {"s_waitcnt_vscnt", do_nothing, READS_SGPR},
   [0x18] = {"s_waitcnt_vmcnt", wait_vmcnt, READS_SGPR},
   [0x19] = {"s_waitcnt_expcnt", wait_expcnt, READS_SGPR},
   [0x1a] = {"s_waitcnt_lgkmcnt", wait_lgkmcnt, READS_SGPR},
};

static void
decode(amdsim_wave *wave, amdsim_instr *instr, const control_op *table, unsigned opcode)
{
   const control_op *op = &table[opcode];
   if (!op->name)
      amdsim_unknown_opcode(wave, instr->name, opcode);
   instr->name = op->name;
   instr->execute = op->execute;
   instr->unit = AMDSIM_CONTROL;
   instr->immediate = (int32_t)sim_bits(instr->words[0], 0, 16);

   unsigned reg = sim_bits(instr->words[0], 16, 7);
   switch (op->operand) {
   case NO_OPERAND: break;
   case READS_VCC: instr->src[0] = amdsim_decode_source(wave, instr, REG_VCC, MASK); break;
   case READS_SGPR: instr->src[0] = amdsim_decode_sgprs(wave, reg, 1); break;
   case READS_LITERAL: instr->src[0] = amdsim_decode_source(wave, instr, REG_LITERAL, B32); break;
   case WRITES_SGPR: instr->dst = amdsim_decode_sgprs(wave, reg, 1); break;
   case WRITES_PAIR: instr->dst = amdsim_decode_sgprs(wave, reg, 2); break;
   }
}

void
amdsim_decode_sopp(amdsim_wave *wave, amdsim_instr *instr)
{
   decode(wave, instr, sopp_ops, sim_bits(instr->words[0], 16, 7));
}

void
amdsim_decode_sopk_control(amdsim_wave *wave, amdsim_instr *instr)
{
   decode(wave, instr, sopk_ops, sim_bits(instr->words[0], 23, 5));
}
