/* The send instruction: its operands, and the messages that control threads. */
#include "intel/sim/message.h"

#define FIRST_EOT_REGISTER 112
#define GATEWAY_BARRIER 4

enum {
   SFID_SAMPLER = 2,
   SFID_GATEWAY = 3,
   SFID_RENDER_CACHE = 5,
   SFID_URB = 6,
   SFID_SPAWNER = 7,
   SFID_CONSTANT_CACHE = 9,
   SFID_DATA_PORT_0 = 10,
   SFID_INTERPOLATOR = 11,
   SFID_DATA_PORT_1 = 12,
   SFID_TGM = 13,
   SFID_SLM = 14,
   SFID_UGM = 15,
};

void
intelsim_expect_lengths(const eu_message *m, unsigned payload, unsigned response)
{
   if (m->length != payload || m->response_length != response) {
      intelsim_fault(m->thread,
                     "message 0x%08x sends %u registers and receives %u, but needs %u and %u",
                     m->descriptor, m->length, m->response_length, payload, response);
   }
}

static void
read_descriptors(eu_message *m, const eu_instr *instr)
{
   const uint8_t *a0 = eu_register(m->thread, REG_ADDRESS);
   m->descriptor = instr->descriptor_in_a0 ? eu_dword(a0, 0) : instr->descriptor;
   m->extended = instr->extended_in_a0 ? eu_dword(a0, instr->extended_dword) : instr->extended;
   m->bindless_offset = instr->extended_is_offset ? m->extended & ~63u : m->extended >> 12 << 6;
   m->first_length = sim_bits(m->descriptor, 25, 4);
   m->length =
      m->first_length + sim_bits(instr->extended_is_offset ? instr->extended : m->extended, 6, 5);
   m->response_length = sim_bits(m->descriptor, 20, 5);
}

/* Returns the operand's first register. */
static unsigned
check_range(eu_thread *thread, const eu_operand *operand, unsigned length,
            void (*check)(eu_thread *, eu_footprint))
{
   unsigned first = (unsigned)operand->offset / REG_SIZE;
   if (!length)
      return 0;
   if (operand->file == FILE_NULL)
      intelsim_fault(thread, "a null operand has a length of %u", length);
   if (first + length > GRF_COUNT)
      intelsim_fault(thread, "an operand runs past r127");
   for (unsigned i = 0; i < length; i++)
      check(thread, (eu_footprint){UINT32_MAX, first + i});
   return first;
}

static void
take_operands(eu_message *m, const eu_instr *instr)
{
   eu_thread *thread = m->thread;
   unsigned length0 = m->first_length, length1 = m->length - length0;
   if (!length0)
      intelsim_fault(thread, "has no payload");
   unsigned first = check_range(thread, &instr->src[0], length0, intelsim_check_read);
   unsigned second = check_range(thread, &instr->src[1], length1, intelsim_check_read);
   unsigned response = check_range(thread, &instr->dst, m->response_length, intelsim_check_write);
   if (length1 && first < second + length1 && second < first + length0)
      intelsim_fault(thread, "its two payloads overlap");

   memcpy(m->payload, eu_register(thread, first), (size_t)length0 * REG_SIZE);
   memcpy(&m->payload[(size_t)length0 * REG_SIZE], eu_register(thread, second),
          (size_t)length1 * REG_SIZE);
   m->response = eu_register(thread, response);

   if (instr->ends_thread) {
      if (first < FIRST_EOT_REGISTER || (length1 && second < FIRST_EOT_REGISTER))
         intelsim_fault(thread, "ends the thread with a payload below r112");
      return;
   }
   intelsim_claim(thread, first, length0, false);
   intelsim_claim(thread, second, length1, false);
   intelsim_claim(thread, response, m->response_length, true);
}

static void
end_thread(eu_message *m, const eu_instr *instr)
{
   eu_thread *thread = m->thread;
   const eu_launch *launch = &thread->group->launch;
   const unsigned exits[] = {[STAGE_VERTEX] = SFID_URB,
                             [STAGE_PIXEL] = SFID_RENDER_CACHE,
                             [STAGE_COMPUTE] = launch->dg2 ? SFID_GATEWAY : SFID_SPAWNER};
   if (instr->function != exits[launch->stage]) {
      intelsim_fault(thread, "a compute thread ends through ts on tgl, and gtwy on dg2; a vertex "
                             "thread through urb; a pixel thread through rc");
   }
   if (thread->parked_count)
      intelsim_fault(thread, "ends the thread inside control flow");
   if (thread->needs_fence && launch->errata) {
      intelsim_fault(thread, "ends the thread with no fence after an uncached store or an atomic "
                             "without a result (erratum 22013689345)");
   }
   if (launch->stage == STAGE_VERTEX)
      intelsim_write_urb(m);
   else if (launch->stage == STAGE_PIXEL)
      intelsim_write_target(m);
   else
      intelsim_expect_lengths(m, 1, 0);
   thread->state = THREAD_ENDED;
}

/* The payload names the barrier on tgl, and counts the threads that take part on dg2. */
static void
signal_barrier(const eu_message *m)
{
   eu_thread *thread = m->thread;
   const eu_launch *launch = &thread->group->launch;
   if (sim_bits(m->descriptor, 0, 3) != GATEWAY_BARRIER)
      intelsim_fault(thread, "unknown gateway message 0x%08x", m->descriptor);
   intelsim_expect_lengths(m, 1, 0);
   if (!launch->has_barrier)
      intelsim_fault(thread, "the interface descriptor asks for no barrier");
   if (thread->signalled_barrier)
      intelsim_fault(thread, "signals the barrier twice without waiting");

   uint32_t found = eu_dword(m->payload, 2) & (launch->dg2 ? 0xffff00ff : 0x7f000000);
   uint32_t wanted =
      launch->dg2 ? launch->thread_count * 0x01010000 : (thread->group->worker + 1) << 24;
   if (found != wanted)
      intelsim_fault(thread, "dword 2 of the barrier message is 0x%08x, not 0x%08x", found, wanted);
   thread->signalled_barrier = true;
}

void
intelsim_run_send(eu_thread *thread, const eu_instr *instr, uint32_t enabled)
{
   eu_message m;
   m.thread = thread;
   m.enabled = enabled;
   m.channels = instr->size;
   read_descriptors(&m, instr);
   take_operands(&m, instr);
   if (instr->ends_thread) {
      end_thread(&m, instr);
      return;
   }

   switch (instr->function) {
   case SFID_SAMPLER: intelsim_sampler(&m); break;
   case SFID_GATEWAY: signal_barrier(&m); break;
   case SFID_RENDER_CACHE: intelsim_write_target(&m); break;
   case SFID_URB: intelsim_write_urb(&m); break;
   case SFID_INTERPOLATOR: intelsim_interpolate(&m); break;
   case SFID_CONSTANT_CACHE: intelsim_data_port_0(&m, true); break;
   case SFID_DATA_PORT_0: intelsim_data_port_0(&m, false); break;
   case SFID_DATA_PORT_1: intelsim_data_port_1(&m); break;
   case SFID_TGM: intelsim_lsc_typed(&m); break;
   case SFID_SLM:
   case SFID_UGM: intelsim_lsc(&m, instr->function == SFID_SLM); break;
   default: intelsim_fault(thread, "shared function %u is not simulated", instr->function);
   }
}
