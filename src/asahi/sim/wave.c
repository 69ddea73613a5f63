/* The fetch loop with its checks on waits, and access to registers and memory. */
#include "asahi/sim/wave.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define MAX_PENDING 8

static void
describe_bytes(const agxsim_wave *wave, char text[static 2 * AGXSIM_MAX_LENGTH + 1])
{
   text[0] = 0;
   for (size_t i = 0; i < wave->instr->length; i++) {
      const char *why;
      uint64_t address = wave->instr->pc + i;
      const sim_mapping *code = sim_vm_find(wave->group->submission->vm, address, SIM_READ, &why);
      if (!code)
         return;
      snprintf(text + 2 * i, 3, "%02x", code->data[address - code->address]);
   }
}

static void
describe_place(const agxsim_wave *wave, char *text, size_t size)
{
   static const char *const stages[] = {NULL, "vertex", "fragment", "background", "end-of-tile"};
   const agxsim_group *group = wave->group;
   const agxsim_pixels *pixels = &group->pixels;
   agxsim_stage stage = group->launch->stage;
   if (stage == AGXSIM_COMPUTE) {
      snprintf(text, size, "workgroup (%u,%u,%u), wave %u", group->id[0], group->id[1],
               group->id[2], wave->index);
   } else if (stage == AGXSIM_VERTEX || wave->role == AGXSIM_PRESHADER) {
      snprintf(text, size, "%s stage", stages[stage]);
   } else {
      snprintf(text, size, "%s wave at (%u,%u,%u)", stages[stage], pixels->x[0], pixels->y[0],
               pixels->layer);
   }
}

void
agxsim_fault(agxsim_wave *wave, const char *format, ...)
{
   static const char *const roles[] = {"shader", "preshader", "helper program"};
   agxsim_group *group = wave->group;
   const agxsim_instr *instr = wave->instr;
   char bytes[2 * AGXSIM_MAX_LENGTH + 1], place[80];
   describe_bytes(wave, bytes);
   describe_place(wave, place, sizeof(place));
   uint64_t entry = MIN2(wave->program->entry, instr->pc);
   int used =
      snprintf(group->fault, sizeof(group->fault), "%s 0x%" PRIx64 "+0x%" PRIx64 ", %s: %s [%s] ",
               roles[wave->role], entry, instr->pc - entry, place, instr->name, bytes);
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(group->fault + used, sizeof(group->fault) - (size_t)used, format, arguments);
   va_end(arguments);
   longjmp(group->on_fault, 1);
}

uint8_t *
agxsim_memory(agxsim_wave *wave, uint64_t address, unsigned size, unsigned access)
{
   agxsim_group *group = wave->group;
   sim_mapping *last = access == SIM_READ ? &group->last_read : &group->last_written;
   if (unlikely(address & (size - 1)))
      agxsim_fault(wave, "accesses 0x%" PRIx64 ", which is not aligned to %u bytes", address, size);
   if (unlikely(address - last->address >= last->size)) {
      const char *why;
      const sim_mapping *mapping = sim_vm_find(group->submission->vm, address, access, &why);
      if (!mapping)
         agxsim_fault(wave, "accesses 0x%" PRIx64 ", which %s", address, why);
      *last = *mapping;
   }
   return last->data + (address - last->address);
}

/* The register cache holds whole rows, so a discard also loses the values of inactive lanes. */
void
agxsim_discard_sources(agxsim_wave *wave)
{
   const agxsim_instr *instr = wave->instr;
   for (unsigned i = 0; instr->has_discard && wave->exec && i < ARRAY_SIZE(instr->src); i++) {
      for (unsigned half = 0; instr->src[i].discard && half < instr->src[i].halves; half++)
         agxsim_poison(wave->registers[instr->src[i].value + half], LANES, AGXSIM_POISON_DISCARDED);
   }
}

void
agxsim_set_exec(agxsim_wave *wave, uint32_t exec)
{
   wave->exec = exec;
   if (exec == UINT32_MAX) {
      memset(wave->active, 0xff, sizeof(wave->active));
      return;
   }
   FOR_LANES (lane)
      wave->active[lane] = exec >> lane & 1 ? UINT16_MAX : 0;
}

VECTORISED static void
poison_registers(uint16_t (*registers)[LANES], unsigned halves)
{
   for (unsigned half = 0; half < halves; half++)
      agxsim_poison(registers[half], LANES, AGXSIM_POISON_REGISTER);
}

void
agxsim_wave_start(agxsim_wave *wave, agxsim_group *group, agxsim_role role, unsigned index,
                  unsigned lanes)
{
   wave->group = group;
   wave->program = &group->launch->programs[role];
   wave->role = role;
   wave->state = WAVE_RUNNING;
   wave->index = index;
   wave->pc = wave->program->entry;
   wave->owner = group->submission->engine->launches << 24 | group->launch->stage << 21 |
                 role << 19 | wave->program->halves << 10 | group->launch->uniform_count;
   wave->helpers = 0;
   wave->launched = (uint32_t)util_mask(lanes);
   agxsim_set_exec(wave, wave->launched);
   memset(wave->slots, 0, sizeof(wave->slots));
   wave->stack = (agxsim_stack){0};
   poison_registers(wave->registers, wave->program->halves);
}

static void
check_waits(agxsim_wave *wave, const agxsim_instr *instr)
{
   for (unsigned slot = 0; slot < WAIT_SLOTS; slot++) {
      for (unsigned i = 0; wave->slots[slot].count && i < AGXSIM_SET_WORDS; i++) {
         uint64_t early = wave->slots[slot].writes[i] & instr->touches[i];
         if (unlikely(early)) {
            unsigned half = 64 * i + util_take_bit(&early);
            agxsim_fault(wave,
                         "uses " HALF_FORMAT " while a load of it is in flight: needs wait %u",
                         HALF_NAME(half), slot);
         }
      }
   }
}

static void
occupy_slot(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_slot *slot = &wave->slots[instr->slot];
   if (++slot->count > MAX_PENDING)
      agxsim_fault(wave, "makes more than %u accesses pending on slot %u", MAX_PENDING,
                   instr->slot);
   for (unsigned i = 0; i < instr->loaded_halves; i++) {
      unsigned half = (unsigned)instr->dst.value + i;
      slot->writes[half / 64] |= UINT64_C(1) << half % 64;
   }
}

static void
run_instructions(agxsim_wave *wave, unsigned count)
{
   agxsim_group *group = wave->group;
   const agxsim_engine *engine = group->submission->engine;
   const uint64_t owner = wave->owner;
   for (; count && wave->state == WAVE_RUNNING; count--) {
      /* The programs of a tile alternate, and often lie a multiple of 64 KiB apart. */
      agxsim_instr *instr =
         &group->cache[(wave->pc / 2 + (wave->pc >> 16) * 1237) % CACHED_INSTRUCTIONS];
      wave->instr = instr;
      if (unlikely(instr->pc != wave->pc || instr->owner != owner)) {
         *instr = (agxsim_instr){.pc = wave->pc, .name = "the instruction"};
         agxsim_decode(wave, instr);
         instr->owner = owner;
      }
      if (unlikely(++group->executed > engine->budget))
         agxsim_fault(wave,
                      "is past the workgroup's budget of %" PRIu64
                      " instructions (TEPUI_SIM_BUDGET): a hang",
                      engine->budget);

      group->statistics.instructions[instr->unit]++;
      check_waits(wave, instr);
      if (instr->is_async)
         occupy_slot(wave, instr);
      wave->pc += instr->length;
      if (wave->exec || instr->runs_without_lanes)
         instr->run(wave, instr);
   }
}

void
agxsim_wave_run(agxsim_wave *wave, unsigned count)
{
   sim_watch *watch = wave->group->watch;
   if (!sim_is_profiling(watch)) {
      run_instructions(wave, count);
      return;
   }
   for (; count && wave->state == WAVE_RUNNING; count--) {
      sim_watch_count(watch, wave->pc, wave->exec);
      run_instructions(wave, 1);
   }
}
