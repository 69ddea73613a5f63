/* Reads control streams and the USC words that their launches point at.
 *
 * A field that nobody has explained must hold the value that Honeykrisp gives it.
 */
#include "asahi/sim/stream.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define STREAM_OVERREAD 0x800
#define MAX_BLOCKS (1u << 24)
#define MAX_USC_WORDS 1024
#define MAX_WORKGROUPS (UINT64_C(1) << 32)
#define FULL_BARRIER 0xfffffu
#define HELPER_SERVES_PRESHADER (1u << 16)

enum {
   LAUNCH,
   LINK,
   TERMINATE,
   BARRIER,
   RETURN
};
enum {
   DIRECT,
   INDIRECT_GROUPS,
   INDIRECT_THREADS
};

enum {
   USC_SHADER = 0x0d,
   USC_UNIFORM = 0x1d,
   USC_PRESHADER = 0x38,
   USC_UNIFORM_HIGH = 0x3d,
   USC_SHARED = 0x4d,
   USC_NO_PRESHADER = 0x88,
   USC_REGISTERS = 0x8d,
   USC_SAMPLER = 0x9d,
   USC_TEXTURE = 0xdd,
};

typedef struct reader {
   agxsim_submission *submission;
   const asahi_compute *command;
   uint64_t block, next; /* addresses of the current block and of its next word */
   uint64_t end, return_to;
   jmp_buf on_fault;
} reader;

static _Noreturn PRINTFLIKE(2, 3) void refuse(reader *r, const char *format, ...)
{
   char *text = r->submission->fault;
   int used = snprintf(text, SIM_MESSAGE_SIZE, "stream at 0x%" PRIx64 ": ", r->block);
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(text + used, SIM_MESSAGE_SIZE - (size_t)used, format, arguments);
   va_end(arguments);
   longjmp(r->on_fault, 1);
}

static void
read_memory(reader *r, const char *what, uint64_t address, void *to, size_t size)
{
   for (size_t done = 0; done < size;) {
      const char *why;
      const sim_mapping *mapping = sim_vm_find(r->submission->vm, address + done, SIM_READ, &why);
      if (!mapping)
         refuse(r, "%s at 0x%" PRIx64 " %s", what, address + done, why);
      uint64_t offset = address + done - mapping->address;
      size_t part = MIN2(size - done, mapping->size - offset);
      memcpy((uint8_t *)to + done, mapping->data + offset, part);
      done += part;
   }
}

static uint32_t
next_word(reader *r)
{
   uint32_t word, ahead;
   if (r->next + 4 > r->end)
      refuse(r, "runs past the end that the command gives");
   read_memory(r, "the stream", r->next, &word, 4);
   read_memory(r, "what the GPU reads ahead", r->next + STREAM_OVERREAD, &ahead, 4);
   r->next += 4;
   return word;
}

static void
expect_bits(reader *r, const char *what, uint64_t word, uint64_t free_bits, uint64_t fixed)
{
   if ((word & ~free_bits) != fixed) {
      refuse(r, "%s 0x%" PRIx64 " has unknown values in bits 0x%" PRIx64, what, word,
             (word & ~free_bits) ^ fixed);
   }
}

/* Counts are held in units, and zero stands for the largest. */
static unsigned
count_field(uint64_t word, unsigned low, unsigned width, unsigned unit)
{
   unsigned units = sim_bits((uint32_t)word, low, width);
   return (units ? units : 1u << width) * unit;
}

static void
load_uniforms(reader *r, agxsim_launch *launch, uint64_t word, unsigned first)
{
   expect_bits(r, "the USC uniform word", word, ~UINT64_C(0xf0000), 0);
   unsigned start = first + sim_bits((uint32_t)word, 8, 8), count = count_field(word, 20, 6, 1);
   if (start + count > launch->uniform_count) {
      refuse(r, "a USC word loads uniform halves %u to %u, but the launch declares %u", start,
             start + count - 1, launch->uniform_count);
   }
   read_memory(r, "uniform data", word >> 26 << 2, &launch->uniforms[start], (size_t)count * 2);
}

static void
read_shared(reader *r, agxsim_launch *launch, uint64_t word)
{
   bool used = word & 0x100;
   expect_bits(r, "the USC shared word", word, used ? 0xff0001ff : 0xff, 0x24 << 10);
   launch->local_size = used ? count_field(word, 24, 8, 256) : 0;
   if (launch->local_size > AGXSIM_LOCAL_SIZE)
      refuse(r, "%u bytes of local memory are more than a core has", launch->local_size);
}

/* Bit 24 is set for applications' shaders, and clear for Honeykrisp's own. */
static void
read_registers(reader *r, agxsim_launch *launch, uint64_t word)
{
   expect_bits(r, "the USC registers word", word, 0x13c1fff, 0);
   launch->programs[AGXSIM_MAIN].halves = count_field(word, 8, 5, 8);
   launch->stack_class = sim_bits((uint32_t)word, 18, 4);
}

static unsigned
usc_word_size(reader *r, uint8_t tag)
{
   switch (tag) {
   case USC_NO_PRESHADER: return 2;
   case USC_SHARED:
   case USC_REGISTERS: return 4;
   case USC_SHADER: return 6;
   case USC_UNIFORM:
   case USC_UNIFORM_HIGH:
   case USC_SAMPLER:
   case USC_TEXTURE:
   case USC_PRESHADER: return 8;
   default: refuse(r, "unknown USC word 0x%02x", tag);
   }
}

/* Textures and all samplers but the first are ignored: an instruction that uses one faults. */
static void
read_usc_words(reader *r, agxsim_launch *launch, uint64_t address)
{
   uint64_t base = r->submission->usc_base;
   bool has_shared = false;
   uint8_t tag = 0;
   for (unsigned n = 0; tag != USC_PRESHADER && tag != USC_NO_PRESHADER; n++) {
      if (n == MAX_USC_WORDS)
         refuse(r, "the USC words do not end");
      uint64_t word = 0;
      read_memory(r, "a USC word", address, &tag, 1);
      unsigned size = usc_word_size(r, tag);
      read_memory(r, "a USC word", address, &word, size);
      address += size;

      if (tag == USC_UNIFORM || tag == USC_UNIFORM_HIGH) {
         load_uniforms(r, launch, word, tag == USC_UNIFORM ? 0 : 256);
      } else if (tag == USC_SHARED) {
         read_shared(r, launch, word);
         has_shared = true;
      } else if (tag == USC_REGISTERS) {
         read_registers(r, launch, word);
      } else if (tag == USC_SAMPLER && !(word >> 8 & 0xff)) {
         read_memory(r, "a sampler", word >> 27 << 3, &launch->first_sampler, 8);
      } else if (tag == USC_SHADER) {
         expect_bits(r, "the USC shader word", word, ~UINT64_C(0x1ff00), 3 << 10);
         launch->programs[AGXSIM_MAIN].entry = base + (word >> 16);
      } else if (tag == USC_PRESHADER) {
         expect_bits(r, "the USC preshader word", word, ~UINT64_C(0x1ffffff00), 0xc0800000);
         launch->programs[AGXSIM_PRESHADER].entry = base + (word >> 32);
      } else if (tag == USC_NO_PRESHADER) {
         expect_bits(r, "the USC no-preshader word", word, 0xff, 0);
      }
   }
   if (!has_shared || !launch->programs[AGXSIM_MAIN].entry || !launch->programs[AGXSIM_MAIN].halves)
      refuse(r, "the USC words lack one of shared, shader and registers");
}

/* How many threads fit in a core's register file. */
static unsigned
max_threads(unsigned halves)
{
   static const struct {
      uint16_t halves, threads;
   } steps[] = {{104, 1024}, {112, 896}, {128, 832}, {136, 768}, {144, 704},
                {160, 640},  {184, 576}, {208, 512}, {232, 448}, {256, 384}};
   unsigned i = 0;
   while (steps[i].halves < halves)
      i++;
   return steps[i].threads;
}

static void
read_sizes(reader *r, agxsim_launch *launch, unsigned mode)
{
   uint32_t sizes[6] = {0};
   if (mode == DIRECT) {
      for (unsigned axis = 0; axis < 3; axis++)
         sizes[axis] = next_word(r);
   } else {
      uint64_t address = (uint64_t)next_word(r) << 32;
      address |= next_word(r);
      expect_bits(r, "the indirect address", address, util_mask(40) - 3, 0);
      read_memory(r, "the indirect size", address, sizes, mode == INDIRECT_THREADS ? 24 : 12);
   }
   for (unsigned axis = 0; axis < 3; axis++) {
      launch->group_size[axis] = mode == INDIRECT_THREADS ? sizes[3 + axis] : next_word(r);
      launch->threads[axis] =
         (uint64_t)sizes[axis] * (mode == INDIRECT_GROUPS ? launch->group_size[axis] : 1);
   }
}

static void
count_groups(reader *r, agxsim_launch *launch)
{
   const uint32_t *size = launch->group_size;
   unsigned halves = launch->programs[AGXSIM_MAIN].halves, limit = max_threads(halves);
   double threads = (double)size[0] * size[1] * size[2];
   if (threads < 1 || threads > limit) {
      refuse(r, "a workgroup is %u x %u x %u, but %u register halves allow 1 to %u threads",
             size[0], size[1], size[2], halves, limit);
   }

   uint32_t *groups = launch->groups;
   for (unsigned axis = 0; axis < 3; axis++)
      groups[axis] = (uint32_t)DIV_ROUND_UP(launch->threads[axis], size[axis]);
   if ((double)groups[0] * groups[1] * groups[2] > MAX_WORKGROUPS)
      refuse(r, "hang: %u x %u x %u workgroups", groups[0], groups[1], groups[2]);
}

static void
find_helper(reader *r, agxsim_launch *launch)
{
   const asahi_compute *command = r->command;
   if (!(command->helper_code & 1))
      refuse(r, "the shader has a stack, but the command has no helper program to allocate it");
   expect_bits(r, "the helper's configuration", command->helper_config, HELPER_SERVES_PRESHADER, 0);
   launch->programs[AGXSIM_HELPER] = (agxsim_program){
      .entry = r->submission->usc_base + command->helper_code - 1,
      .halves = AGXSIM_HELPER_HALVES,
   };
   launch->helper_data = command->helper_data;
   launch->preshader_has_stack = command->helper_config;
}

static void
run_launch(reader *r, uint32_t header)
{
   expect_bits(r, "the launch word", header, 0x1800fffe, 0);
   unsigned mode = sim_bits(header, 27, 2);
   if (mode > INDIRECT_THREADS)
      refuse(r, "unknown launch mode %u", mode);
   uint32_t pipeline = next_word(r);
   expect_bits(r, "the offset of the USC words", pipeline, ~UINT64_C(63), 0);

   agxsim_launch launch = {.uniform_count = count_field(header, 1, 3, 64)};
   launch.programs[AGXSIM_PRESHADER].halves = count_field(header, 12, 4, 16);
   agxsim_poison(launch.uniforms, AGXSIM_UNIFORMS, AGXSIM_POISON_UNIFORM);
   read_sizes(r, &launch, mode);
   read_usc_words(r, &launch, r->submission->usc_base + pipeline);
   count_groups(r, &launch);
   if (launch.stack_class)
      find_helper(r, &launch);
   if (!agxsim_run_launch(r->submission, &launch))
      longjmp(r->on_fault, 1);
}

/* The command's end bounds only the first part of a stream. */
static void
follow_link(reader *r, uint32_t header)
{
   expect_bits(r, "the link", header, 0xf00000ff, 0);
   uint64_t target = (uint64_t)(header & 0xff) << 32 | next_word(r);
   if (sim_bits(header, 28, 1)) {
      if (r->return_to)
         refuse(r, "a call inside a call");
      r->return_to = r->next;
   }
   r->next = target;
   r->end = UINT64_MAX;
}

static void
walk(reader *r)
{
   for (unsigned n = 0; n < MAX_BLOCKS; n++) {
      r->block = r->next;
      if (r->block % 4)
         refuse(r, "is not aligned");
      uint32_t header = next_word(r);
      switch (header >> 29) {
      case LAUNCH: run_launch(r, header); break;
      case LINK: follow_link(r, header); break;
      case BARRIER: expect_bits(r, "the barrier", header, 0xe0000000, FULL_BARRIER); break;
      case TERMINATE: expect_bits(r, "the terminator", header, 0xe0000000, 0); return;
      case RETURN:
         expect_bits(r, "the return", header, 0xe0000000, 0);
         if (!r->return_to)
            refuse(r, "a return without a call");
         r->next = r->return_to;
         r->return_to = 0;
         break;
      default: refuse(r, "unknown block type %u", header >> 29);
      }
   }
   refuse(r, "hang: no end after %u blocks", MAX_BLOCKS);
}

bool
agxsim_run_compute(agxsim_submission *submission, const asahi_compute *command)
{
   reader r = {
      .submission = submission,
      .command = command,
      .next = command->stream,
      .end = command->stream_end,
   };
   if (setjmp(r.on_fault))
      return false;
   walk(&r);
   return true;
}
