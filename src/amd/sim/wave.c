/* A wave's fetch loop, its way to memory, and its faults. */
#include "amd/sim/wave.h"

#include <stdarg.h>
#include <stdio.h>

#define PREFETCH_BYTES 192 /* three cache lines past the one being run */

static void
describe_work(const amdsim_wave *wave, char *text, size_t size)
{
   const uint32_t *id = wave->group->id;
   if (wave->group->launch.stage == STAGE_VERTEX)
      snprintf(text, size, "vertex %u of instance %u", id[0], id[1]);
   else if (wave->group->launch.stage == STAGE_PIXEL)
      snprintf(text, size, "pixel (%u,%u)", id[0], id[1]);
   else
      snprintf(text, size, "workgroup (%u,%u,%u), wave %u", id[0], id[1], id[2], wave->index);
}

void
amdsim_fault(amdsim_wave *wave, const char *format, ...)
{
   amdsim_group *group = wave->group;
   const amdsim_instr *instr = wave->instr;

   /* The bytes are written as llvm-mc -disassemble reads them. */
   char bytes[sizeof(instr->words) * 5 + 1] = "";
   for (size_t i = 0; instr && i < instr->dwords * sizeof(uint32_t); i++)
      snprintf(&bytes[i * 5], 6, "%c0x%02x", i ? ',' : '[', ((const uint8_t *)instr->words)[i]);

   char work[64];
   describe_work(wave, work, sizeof(work));
   int length = snprintf(group->fault, sizeof(group->fault),
                         "shader 0x%" PRIx64 "+0x%" PRIx64 ", %s: ", group->launch.entry,
                         wave->pc - group->launch.entry, work);
   if (instr) {
      length += snprintf(group->fault + length, sizeof(group->fault) - (size_t)length, "%s %s] ",
                         instr->name, bytes);
   }

   va_list arguments;
   va_start(arguments, format);
   vsnprintf(group->fault + length, sizeof(group->fault) - (size_t)length, format, arguments);
   va_end(arguments);
   longjmp(group->on_fault, 1);
}

/* Cuts `size` down to what is contiguous on the host. */
static uint8_t *
translate(amdsim_wave *wave, uint64_t address, unsigned access, size_t *size)
{
   amdsim_group *group = wave->group;
   sim_mapping *last = access == SIM_WRITE ? &group->last_written : &group->last_read;
   address = sim_address(address);
   if (address - last->address >= last->size) {
      const char *why;
      const sim_mapping *mapping = sim_vm_find(group->launch.vm, address, access, &why);
      if (!mapping) {
         amdsim_fault(wave, "%s address 0x%" PRIx64 ", which %s",
                      access == SIM_WRITE ? "writes" : "reads", address, why);
      }
      *last = *mapping;
   }
   *size = MIN2(*size, last->address + last->size - address);
   return last->data + (address - last->address);
}

void
amdsim_read_memory(amdsim_wave *wave, uint64_t address, void *data, size_t size)
{
   for (size_t done = 0, part; done < size; done += part) {
      part = size - done;
      const uint8_t *from = translate(wave, address + done, SIM_READ, &part);
      memcpy((uint8_t *)data + done, from, part);
   }
}

void
amdsim_write_memory(amdsim_wave *wave, uint64_t address, const void *data, size_t size)
{
   for (size_t done = 0, part; done < size; done += part) {
      part = size - done;
      uint8_t *to = translate(wave, address + done, SIM_WRITE, &part);
      memcpy(to, (const uint8_t *)data + done, part);
   }
}

void
amdsim_take_turn(amdsim_wave *wave)
{
   amdsim_group *group = wave->group;
   if (!group->has_turn)
      sim_pool_wait_for_turn(group->launch.pool, group->worker);
   group->has_turn = true;
}

/* Finds the range around the program counter in which neither fetching nor prefetching faults. */
static void
map_code(amdsim_wave *wave)
{
   const sim_vm *vm = wave->group->launch.vm;
   const char *why;
   wave->instr = NULL;
   const sim_mapping *mapping = sim_vm_find(vm, wave->pc, SIM_EXECUTE, &why);
   if (!mapping)
      amdsim_fault(wave, "the code at 0x%" PRIx64 " %s", wave->pc, why);

   sim_mapping code = *mapping;
   uint64_t end = code.address + code.size;
   if (!sim_vm_find(vm, end, SIM_EXECUTE, &why)) {
      code.size -= PREFETCH_BYTES;
      if (wave->pc - code.address >= code.size) {
         amdsim_fault(wave, "instruction prefetch reaches 0x%" PRIx64 ", which %s", end, why);
      }
   }
   wave->group->code = code;
}

static ALWAYS_INLINE const amdsim_instr *
fetch(amdsim_wave *wave, amdsim_group *group)
{
   if (unlikely(wave->pc - group->code.address >= group->code.size))
      map_code(wave);

   const uint32_t *words = (const void *)(group->code.data + (wave->pc - group->code.address));
   amdsim_instr *instr = &group->decoded[wave->pc / 4 % DECODED_INSTRUCTIONS];
   wave->instr = instr;
   /* Words past a short instruction are compared too. That can only cost a needless decode. */
   if (unlikely(
          instr->wave_size != wave->size ||
          memcmp(instr->words, words, COMMON_WORDS * sizeof(*words)) != 0 ||
          (instr->dwords > COMMON_WORDS && memcmp(instr->words, words, sizeof(instr->words)) != 0)))
      amdsim_decode(wave, instr, words);
   return instr;
}

static ALWAYS_INLINE bool
intersect(const amdsim_register_set *a, const amdsim_register_set *b)
{
   uint64_t common = 0;
   for (unsigned i = 0; i < ARRAY_SIZE(a->words); i++)
      common |= a->words[i] & b->words[i];
   return common;
}

static void
run_instructions(amdsim_wave *wave, unsigned limit)
{
   amdsim_group *group = wave->group;
   for (unsigned i = 0; i < limit && wave->state == WAVE_RUNNING; i++) {
      wave->pc = wave->next_pc;
      const amdsim_instr *instr = fetch(wave, group);
      wave->next_pc = wave->pc + instr->dwords * sizeof(uint32_t);

      if (unlikely(++group->executed > group->launch.budget)) {
         amdsim_fault(wave,
                      "is past the workgroup's budget of %" PRIu64
                      " instructions (TEPUI_SIM_BUDGET): a hang",
                      group->launch.budget);
      }
      if (unlikely(instr->vgpr_end > group->launch.vgprs)) {
         amdsim_fault(wave, "uses v%u, but the wave has only %u VGPRs", instr->vgpr_end - 1,
                      group->launch.vgprs);
      }
      if (unlikely(intersect(&instr->touched, &wave->in_flight)))
         amdsim_check_operands(wave, instr);

      group->statistics.instructions[instr->unit]++;
      instr->execute(wave, instr);
   }
}

void
amdsim_wave_run(amdsim_wave *wave, unsigned limit)
{
   sim_watch *watch = wave->group->watch;
   if (!sim_is_profiling(watch)) {
      run_instructions(wave, limit);
      return;
   }
   for (; limit && wave->state == WAVE_RUNNING; limit--) {
      sim_watch_count(watch, wave->next_pc, amdsim_exec(wave));
      run_instructions(wave, 1);
   }
}
