/* Scalar memory instructions. They ignore the low two bits of an address. */
#include "amd/sim/wave.h"

#define GLC_BIT 16

typedef struct smem_op {
   const char *name;
   void (*execute)(amdsim_wave *wave, const amdsim_instr *instr);
   uint8_t dst_dwords, base_dwords;
} smem_op;

/* Dwords from `valid_dwords` on read as zero. */
static void
load_dwords(amdsim_wave *wave, const amdsim_instr *instr, uint64_t address, uint64_t valid_dwords)
{
   if (sim_bits(instr->words[0], GLC_BIT, 1))
      amdsim_take_turn(wave);

   uint32_t *dst = &wave->sgprs[instr->dst.reg];
   memset(dst, 0, instr->dst.dwords * sizeof(*dst));
   amdsim_read_memory(wave, address & ~UINT64_C(3), dst,
                      MIN2(instr->dst.dwords, valid_dwords) * sizeof(*dst));
   amdsim_issue_smem(wave, &instr->dst);
}

static uint64_t
total_offset(const amdsim_wave *wave, const amdsim_instr *instr)
{
   return (amdsim_read_scalar(wave, &instr->src[1]) & ~UINT64_C(3)) +
          ((uint64_t)(int64_t)instr->immediate & ~UINT64_C(3));
}

static void
load(amdsim_wave *wave, const amdsim_instr *instr)
{
   uint64_t base = amdsim_read_scalar(wave, &instr->src[0]);
   load_dwords(wave, instr, base + total_offset(wave, instr), UINT64_MAX);
}

static void
load_buffer(amdsim_wave *wave, const amdsim_instr *instr)
{
   const uint32_t *descriptor = &wave->sgprs[instr->src[0].reg];
   uint64_t base = sim_address(amdsim_read_scalar(wave, &instr->src[0]));
   uint64_t size = (uint64_t)descriptor[2] * MAX2(sim_bits(descriptor[1], 16, 14), 1);
   uint64_t offset = total_offset(wave, instr);
   load_dwords(wave, instr, base + offset, offset < size ? DIV_ROUND_UP(size - offset, 4) : 0);
}

static void
read_cycles(amdsim_wave *wave, const amdsim_instr *instr)
{
   amdsim_write_scalar(wave, &instr->dst, wave->group->executed);
   amdsim_issue_smem(wave, &instr->dst);
}

static void
read_clock(amdsim_wave *wave, const amdsim_instr *instr)
{
   amdsim_write_scalar(wave, &instr->dst, amdsim_clock());
   amdsim_issue_smem(wave, &instr->dst);
}

static void
invalidate_cache(amdsim_wave *wave, const amdsim_instr *instr)
{
}

static const smem_op smem_ops[] = {
   [0x00] = {"s_load_dword", load, 1, 2},
   [0x01] = {"s_load_dwordx2", load, 2, 2},
   [0x02] = {"s_load_dwordx4", load, 4, 2},
   [0x03] = {"s_load_dwordx8", load, 8, 2},
   [0x04] = {"s_load_dwordx16", load, 16, 2},
   [0x08] = {"s_buffer_load_dword", load_buffer, 1, 4},
   [0x09] = {"s_buffer_load_dwordx2", load_buffer, 2, 4},
   [0x0a] = {"s_buffer_load_dwordx4", load_buffer, 4, 4},
   [0x0b] = {"s_buffer_load_dwordx8", load_buffer, 8, 4},
   [0x0c] = {"s_buffer_load_dwordx16", load_buffer, 16, 4},
   [0x1f] = {"s_gl1_inv", invalidate_cache},
   [0x20] = {"s_dcache_inv", invalidate_cache},
   [0x24] = {"s_memtime", read_cycles, 2},
   [0x25] = {"s_memrealtime", read_clock, 2},
};

void
amdsim_decode_smem(amdsim_wave *wave, amdsim_instr *instr)
{
   const uint32_t *words = instr->words;
   unsigned opcode = sim_bits(words[0], 18, 8);
   if (opcode >= ARRAY_SIZE(smem_ops) || !smem_ops[opcode].name)
      amdsim_unknown_opcode(wave, "SMEM", opcode);

   const smem_op *op = &smem_ops[opcode];
   instr->name = op->name;
   instr->execute = op->execute;
   instr->dst = amdsim_decode_sgprs(wave, sim_bits(words[0], 6, 7), op->dst_dwords);
   if (instr->dst.reg >= REG_M0)
      amdsim_fault(wave, "cannot write M0 or EXEC");
   if (!op->base_dwords)
      return;

   instr->src[0] = amdsim_decode_sgprs(wave, sim_bits(words[0], 0, 6) * 2, op->base_dwords);
   instr->src[1] = amdsim_decode_sgprs(wave, sim_bits(words[1], 25, 7), 1);
   instr->immediate = (int32_t)util_sign_extend(words[1], 21);
   if (instr->immediate < 0 && op->execute == load_buffer)
      amdsim_fault(wave, "cannot have a negative offset");
}
