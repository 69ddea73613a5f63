/* The messages about threads: a workgroup's barrier, and the end of a compute thread. */
#include "intel/compiler/intel_send.h"

#define GATEWAY_BARRIER 4

/* r0.2 holds the barrier's id on tgl. On dg2 it holds the number of threads, all of which both
 * signal and wait.
 */
intel_arg
intel_barrier_header(intel_program *p)
{
   mir_operand header = intel_new_header(p, intel_ud(0), 8);
   if (p->gen == INTEL_TGL) {
      return intel_whole(intel_set_header(p, header, 2, INTEL_OP_AND,
                                          intel_payload_word(0, 2, INTEL_TYPE_UD),
                                          intel_ud(0x7f000000)));
   }
   intel_instr how = {.op = INTEL_OP_MOV, .exec_size = 2, .no_mask = true};
   intel_arg threads = intel_fixed(intel_grf(11, INTEL_TYPE_UB, 0));
   return intel_whole(
      intel_emit_update(p, &how, intel_region(header, 10, INTEL_TYPE_UB, 1), &threads, 1));
}

void
intel_lower_barrier(intel_program *p, intel_arg header, const intel_instr *when)
{
   intel_arg nothing = intel_fixed(intel_null(INTEL_TYPE_UD));
   intel_instr how = {
      .exec_size = 1, .no_mask = true, .predicate = when->predicate, .flag = when->flag};
   intel_instr signal = how;
   signal.function = INTEL_SFID_GATEWAY;
   signal.desc = GATEWAY_BARRIER | INTEL_DESC_LENGTHS(1, 0);
   intel_emit_send(p, signal, nothing, header, (intel_arg){0}, (intel_surface){0}, true);

   how.op = INTEL_OP_SYNC;
   how.function = INTEL_SYNC_BAR;
   intel_emit(p, &how, (intel_arg){0}, NULL, 0)->flags &= ~MIR_INSTR_PURE;
}

void
intel_lower_thread_end(intel_program *p)
{
   intel_instr how = {
      .exec_size = 8,
      .no_mask = true,
      .eot = true,
      .function = p->gen == INTEL_TGL ? INTEL_SFID_THREAD_SPAWNER : INTEL_SFID_GATEWAY,
      .desc = INTEL_DESC_LENGTHS(1, 0),
   };
   intel_emit_send(p, how, intel_fixed(intel_null(INTEL_TYPE_UD)), intel_payload_grf(0),
                   (intel_arg){0}, (intel_surface){0}, true);
}
