/* The wait counters: which registers a load may still write, and who must not touch them.
 *
 * Vector memory loads finish in order, and so do LDS accesses. Scalar loads do not, so only a count
 * of zero retires them. A load writes only the lanes that were active when it started; the other
 * arm of a branch may use the same register at once.
 */
#include "amd/sim/wave.h"

static void
mark_vgprs(amdsim_wave *wave, const amdsim_access *access)
{
   for (unsigned i = 0; i < access->vgprs; i++) {
      unsigned code = REG_VGPR + access->first_vgpr + i;
      wave->in_flight.words[code / 64] |= UINT64_C(1) << code % 64;
   }
}

static void
retire(amdsim_wave *wave, amdsim_access_queue *queue, unsigned left)
{
   if (queue->count <= left)
      return;
   memmove(queue->entries, &queue->entries[queue->count - left], left * sizeof(amdsim_access));
   queue->count = left;

   memset(&wave->in_flight.words[REG_VGPR / 64], 0, MAX_VGPRS / 8);
   for (unsigned i = 0; i < wave->vmem_loads.count; i++)
      mark_vgprs(wave, &wave->vmem_loads.entries[i]);
   for (unsigned i = 0; i < wave->lds_accesses.count; i++)
      mark_vgprs(wave, &wave->lds_accesses.entries[i]);
}

static void
issue(amdsim_wave *wave, amdsim_access_queue *queue, const amdsim_operand *dst, bool writes_lds)
{
   retire(wave, queue, MAX_IN_FLIGHT - 1);
   amdsim_access *access = &queue->entries[queue->count++];
   *access = (amdsim_access){wave->pc, amdsim_exec(wave), dst->reg, dst->dwords, writes_lds};
   mark_vgprs(wave, access);
}

void
amdsim_issue_vmem_load(amdsim_wave *wave, const amdsim_operand *dst)
{
   issue(wave, &wave->vmem_loads, dst, false);
}

void
amdsim_issue_lds(amdsim_wave *wave, const amdsim_operand *dst, bool writes_lds)
{
   issue(wave, &wave->lds_accesses, dst, writes_lds);
}

void
amdsim_issue_smem(amdsim_wave *wave, const amdsim_operand *dst)
{
   for (unsigned reg = dst->reg; reg < dst->reg + dst->dwords; reg++) {
      wave->in_flight.words[reg / 64] |= UINT64_C(1) << reg % 64;
      wave->smem_pc[reg] = wave->pc;
   }
}

void
amdsim_wait_vmcnt(amdsim_wave *wave, unsigned count)
{
   retire(wave, &wave->vmem_loads, count);
}

void
amdsim_wait_lgkmcnt(amdsim_wave *wave, unsigned count)
{
   retire(wave, &wave->lds_accesses, count);
   if (count == 0)
      memset(wave->in_flight.words, 0, REG_SCALAR_END / 8);
}

/* An access that has read its sources is in its compute unit's one queue to LDS, where no other
 * wave of that unit can overtake it.
 */
void
amdsim_wait_vm_vsrc(amdsim_wave *wave)
{
   for (unsigned i = 0; !wave->group->launch.spans_two_cus && i < wave->lds_accesses.count; i++)
      wave->lds_accesses.entries[i].writes_lds = false;
}

void
amdsim_check_sgprs(amdsim_wave *wave, unsigned first, unsigned count, const char *verb)
{
   for (unsigned reg = first; reg < first + count; reg++) {
      if (wave->in_flight.words[reg / 64] >> reg % 64 & 1) {
         amdsim_fault(wave,
                      "%s s%u while the load at +0x%" PRIx64 " is in flight: needs lgkmcnt(0)",
                      verb, reg, wave->smem_pc[reg] - wave->group->launch.entry);
      }
   }
}

static void
check_queue(amdsim_wave *wave, const amdsim_access_queue *queue, amdsim_operand used,
            uint64_t lanes, const char *verb)
{
   for (unsigned i = queue->count; i-- > 0;) {
      const amdsim_access *access = &queue->entries[i];
      int first = MAX2(used.reg, access->first_vgpr);
      int end = MIN2(used.reg + used.dwords, access->first_vgpr + access->vgprs);
      if (first < end && (access->lanes & lanes)) {
         amdsim_fault(wave, "%s v%d while the load at +0x%" PRIx64 " is in flight: needs %s(%u)",
                      verb, first, access->pc - wave->group->launch.entry,
                      queue == &wave->vmem_loads ? "vmcnt" : "lgkmcnt", queue->count - 1 - i);
      }
   }
}

void
amdsim_check_vgpr(amdsim_wave *wave, unsigned vgpr, uint64_t lanes, const char *verb)
{
   if (vgpr >= wave->group->launch.vgprs) {
      amdsim_fault(wave, "uses v%u, but the wave has only %u VGPRs", vgpr,
                   wave->group->launch.vgprs);
   }
   check_queue(wave, &wave->vmem_loads, amdsim_vgprs(vgpr, 1), lanes, verb);
   check_queue(wave, &wave->lds_accesses, amdsim_vgprs(vgpr, 1), lanes, verb);
}

static void
check_operand(amdsim_wave *wave, const amdsim_instr *instr, const amdsim_operand *operand,
              bool written)
{
   const char *verb = written ? "overwrites" : "reads";
   if (operand->kind == OPERAND_SGPR)
      amdsim_check_sgprs(wave, operand->reg, operand->dwords, verb);
   if (operand->kind != OPERAND_VGPR || instr->checks_own_vgprs)
      return;

   /* A load may overwrite an earlier one of its own queue, which it cannot overtake. */
   if (!written || instr->unit != AMDSIM_VMEM)
      check_queue(wave, &wave->vmem_loads, *operand, amdsim_exec(wave), verb);
   if (!written || instr->unit != AMDSIM_LDS)
      check_queue(wave, &wave->lds_accesses, *operand, amdsim_exec(wave), verb);
}

void
amdsim_check_operands(amdsim_wave *wave, const amdsim_instr *instr)
{
   for (unsigned i = 0; i < ARRAY_SIZE(instr->src); i++)
      check_operand(wave, instr, &instr->src[i], false);
   check_operand(wave, instr, &instr->dst, true);
   check_operand(wave, instr, &instr->scalar_dst, true);
}

void
amdsim_check_barrier(amdsim_wave *wave)
{
   const amdsim_access_queue *queue = &wave->lds_accesses;
   for (unsigned i = queue->count; wave->group->wave_count > 1 && i-- > 0;) {
      if (queue->entries[i].writes_lds && queue->entries[i].lanes) {
         amdsim_fault(wave,
                      "comes while the LDS write at +0x%" PRIx64 " is in flight: needs lgkmcnt(%u)",
                      queue->entries[i].pc - wave->group->launch.entry, queue->count - 1 - i);
      }
   }
}
