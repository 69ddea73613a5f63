/* The wait counters: which registers a load may still write, and who must not touch them.
 *
 * Vector memory loads finish in order, and so do LDS accesses. Scalar loads do not, so only a count
 * of zero retires them. A load writes only the lanes that were active when it started; the other
 * arm of a branch may use the same register at once. An export reads its registers and EXEC late.
 */
#include "amd/sim/wave.h"

static void
mark_vgpr(amdsim_wave *wave, unsigned vgpr)
{
   wave->in_flight.words[(REG_VGPR + vgpr) / 64] |= UINT64_C(1) << vgpr % 64;
}

static void
mark_vgprs(amdsim_wave *wave, const amdsim_access *access)
{
   for (unsigned i = 0; i < access->vgprs; i++)
      mark_vgpr(wave, access->first_vgpr + i);
}

static void
mark_all_vgprs(amdsim_wave *wave)
{
   memset(&wave->in_flight.words[REG_VGPR / 64], 0, MAX_VGPRS / 8);
   for (unsigned i = 0; i < wave->vmem_loads.count; i++)
      mark_vgprs(wave, &wave->vmem_loads.entries[i]);
   for (unsigned i = 0; i < wave->lds_accesses.count; i++)
      mark_vgprs(wave, &wave->lds_accesses.entries[i]);
   for (unsigned i = 0; i < wave->export_count; i++) {
      for (unsigned j = 0; j < wave->exports[i].vgpr_count; j++)
         mark_vgpr(wave, wave->exports[i].vgprs[j]);
   }
}

static void
retire(amdsim_wave *wave, amdsim_access_queue *queue, unsigned left)
{
   if (queue->count <= left)
      return;
   memmove(queue->entries, &queue->entries[queue->count - left], left * sizeof(amdsim_access));
   queue->count = left;
   mark_all_vgprs(wave);
}

static void
issue(amdsim_wave *wave, amdsim_access_queue *queue, const amdsim_operand *dst, bool writes_lds)
{
   retire(wave, queue, MAX_IN_FLIGHT - 1);
   amdsim_access *access = &queue->entries[queue->count++];
   *access = (amdsim_access){wave->pc,    amdsim_exec(wave), dst->reg,
                             dst->dwords, writes_lds,        wave->instr->image.uses_sampler};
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
amdsim_check_export_lanes(amdsim_wave *wave)
{
   const amdsim_pending_export *last = &wave->exports[MAX2(wave->export_count, 1) - 1];
   if (wave->export_count && last->lanes != amdsim_exec(wave)) {
      amdsim_fault(wave,
                   "finds EXEC changed while the export at +0x%" PRIx64
                   " is in flight: needs expcnt(0)",
                   last->pc - wave->group->launch.entry);
   }
}

void
amdsim_wait_expcnt(amdsim_wave *wave, unsigned count)
{
   if (wave->export_count <= count)
      return;
   amdsim_check_export_lanes(wave);

   unsigned kept = 0;
   for (unsigned i = 0; i < wave->export_count; i++) {
      unsigned followers = 0;
      for (unsigned j = i + 1; j < wave->export_count; j++)
         followers += wave->exports[j].kind == wave->exports[i].kind;
      if (followers < count)
         wave->exports[kept++] = wave->exports[i];
   }
   wave->export_count = kept;
   mark_all_vgprs(wave);
}

void
amdsim_issue_export(amdsim_wave *wave, const amdsim_instr *instr, unsigned kind)
{
   amdsim_check_export_lanes(wave);
   if (wave->export_count == MAX_EXPORTS_IN_FLIGHT)
      memmove(wave->exports, wave->exports + 1, --wave->export_count * sizeof(wave->exports[0]));

   amdsim_pending_export *pending = &wave->exports[wave->export_count++];
   *pending = (amdsim_pending_export){wave->pc, amdsim_exec(wave), (uint8_t)kind};
   for (unsigned i = 0; i < ARRAY_SIZE(instr->src); i++) {
      if (instr->src[i].kind) {
         pending->vgprs[pending->vgpr_count++] = (uint8_t)instr->src[i].reg;
         mark_vgpr(wave, instr->src[i].reg);
      }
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

/* A load may overwrite one that it cannot overtake: of its own queue, and through the sampler if
 * and only if that was. `load` is NULL for any other use.
 */
static void
check_queue(amdsim_wave *wave, const amdsim_access_queue *queue, amdsim_operand used,
            uint64_t lanes, const char *verb, const amdsim_instr *load)
{
   for (unsigned i = queue->count; i-- > 0;) {
      const amdsim_access *access = &queue->entries[i];
      int first = MAX2(used.reg, access->first_vgpr);
      int end = MIN2(used.reg + used.dwords, access->first_vgpr + access->vgprs);
      if (first < end && (access->lanes & lanes) &&
          !(load && load->image.uses_sampler == access->uses_sampler)) {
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
   check_queue(wave, &wave->vmem_loads, amdsim_vgprs(vgpr, 1), lanes, verb, NULL);
   check_queue(wave, &wave->lds_accesses, amdsim_vgprs(vgpr, 1), lanes, verb, NULL);
}

static void
check_exports(amdsim_wave *wave, const amdsim_operand *written)
{
   for (unsigned i = 0; i < wave->export_count; i++) {
      const amdsim_pending_export *pending = &wave->exports[i];
      for (unsigned j = 0; j < pending->vgpr_count; j++) {
         if ((unsigned)(pending->vgprs[j] - written->reg) < written->dwords) {
            amdsim_fault(
               wave, "overwrites v%u while the export at +0x%" PRIx64 " is in flight: needs expcnt",
               pending->vgprs[j], pending->pc - wave->group->launch.entry);
         }
      }
   }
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

   check_queue(wave, &wave->vmem_loads, *operand, amdsim_exec(wave), verb,
               written && instr->unit == AMDSIM_VMEM ? instr : NULL);
   check_queue(wave, &wave->lds_accesses, *operand, amdsim_exec(wave), verb,
               written && instr->unit == AMDSIM_LDS ? instr : NULL);
   if (written)
      check_exports(wave, operand);
}

void
amdsim_check_operands(amdsim_wave *wave, const amdsim_instr *instr)
{
   for (unsigned i = 0; i < ARRAY_SIZE(instr->src); i++)
      check_operand(wave, instr, &instr->src[i], false);
   for (unsigned i = 0; i < instr->image.address_count; i++)
      amdsim_check_vgpr(wave, instr->image.addresses[i], amdsim_exec(wave), "reads");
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
