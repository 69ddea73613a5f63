/* The commands that both pipelines share, and the compute pipeline's state. With no caches,
 * flushes do nothing, and only a few rules on their order are checked.
 */
#include "intel/sim/streamer.h"
#include "sim/trace.h"

enum {
   PIPELINE_3D = 0,
   PIPELINE_GPGPU = 2,
   POST_SYNC_NONE = 0,
   POST_SYNC_IMMEDIATE = 1,
   POST_SYNC_DEPTH_COUNT = 2,
   POST_SYNC_TIMESTAMP = 3,
};

enum {
   FLUSH_DATA_PORT = 1 << 9, /* in PIPE_CONTROL's header; the rest are in the next dword */
   FLUSH_DEPTH = 1 << 0,
   INVALIDATE_TEXTURES = 1 << 10,
   FLUSH_TARGETS = 1 << 12,
   STALL_DEPTH = 1 << 13,
   STALL_STREAMER = 1 << 20,
};

void
intelsim_note_work(intelsim_streamer *s)
{
   if (s->tracing)
      sim_trace_work(s->state->gpgpu ? "dispatch" : "draw");
   s->owed_flushes |=
      STALL_STREAMER | FLUSH_DATA_PORT | (s->state->gpgpu ? 0 : FLUSH_TARGETS | FLUSH_DEPTH);
}

static void
set_base(intelsim_heap *heap, const uint32_t *dwords)
{
   if (dwords[0] & 1) {
      heap->set = true;
      heap->base = sim_address(intelsim_qword(dwords)) & ~UINT64_C(0xfff);
   }
}

static void
set_size(intelsim_heap *heap, uint32_t dword)
{
   if (dword & 1)
      heap->size = dword & ~0xfffu;
}

static void
state_base_address(intelsim_streamer *s)
{
   intelsim_heaps *heaps = &s->state->heaps;
   set_base(&heaps->general, &s->dwords[1]);
   set_base(&heaps->surface, &s->dwords[4]);
   set_base(&heaps->dynamic, &s->dwords[6]);
   set_base(&heaps->instruction, &s->dwords[10]);
   set_base(&heaps->bindless, &s->dwords[16]);
   set_base(&heaps->bindless_samplers, &s->dwords[19]);
   set_size(&heaps->bindless_samplers, s->dwords[21] | (s->dwords[19] & 1));
   set_size(&heaps->general, s->dwords[12]);
   set_size(&heaps->dynamic, s->dwords[13]);
   set_size(&heaps->instruction, s->dwords[15]);
   heaps->surface.size = UINT64_C(1) << 32;
   /* This one counts surface states, less one. */
   if (s->dwords[16] & 1)
      heaps->bindless.size = ((uint64_t)(s->dwords[18] >> (s->dg2 ? 0 : 12)) + 1) * 64;
}

static void
binding_table_pool(intelsim_streamer *s)
{
   uint32_t size = s->dwords[3] & ~0xfffu;
   s->state->heaps.binding_tables = (intelsim_heap){
      .set = s->dg2 ? size != 0 : sim_bits(s->dwords[1], 11, 1),
      .base = sim_address(intelsim_qword(&s->dwords[1])) & ~UINT64_C(0xfff),
      .size = size,
   };
}

static void
pipeline_select(intelsim_streamer *s)
{
   unsigned pipeline = sim_bits(s->dwords[0], 0, 2);
   if (sim_bits(s->dwords[0], 8, 2) != 3)
      return;
   if (pipeline != PIPELINE_3D && pipeline != PIPELINE_GPGPU)
      intelsim_refuse(s, "unknown pipeline %u", pipeline);
   if (s->errata && s->owed_flushes && s->state->gpgpu != (pipeline == PIPELINE_GPGPU))
      intelsim_refuse(s, "the pipeline that is left has not been flushed, with a stall");
   s->state->gpgpu = pipeline == PIPELINE_GPGPU;
}

void
intelsim_post_sync(intelsim_streamer *s, unsigned operation, const uint32_t words[4])
{
   if (operation == POST_SYNC_NONE)
      return;
   if (words[0] % 8)
      intelsim_refuse(s, "the address to write is not aligned to 8 bytes");
   const uint32_t *samples = &s->state->registers[INTELSIM_DEPTH_COUNT / 4];
   uint64_t value = operation == POST_SYNC_IMMEDIATE   ? intelsim_qword(&words[2])
                    : operation == POST_SYNC_TIMESTAMP ? intelsim_timestamp()
                                                       : intelsim_qword(samples);
   intelsim_write_memory(s, intelsim_qword(words), &value, sizeof(value));
}

static void
trace_pipe_control(const intelsim_streamer *s)
{
   static const sim_flush_name names[] = {
      {20, "stall"},
      {1, "stall-pixels"},
      {17, "stall-pixels"},
      {13, "stall-depth"},
      {32 + 9, "data-port"},
      {32 + 11, "untyped"},
      {12, "color"},
      {0, "depth"},
      {28, "tiles"},
      {5, "l3"},
      {32 + 10, "read-only-l3"},
      {4, "vertices"},
      {10, "textures"},
      {3, "constants"},
      {2, "state"},
      {11, "instructions"},
      {0},
   };
   sim_trace_flush_bits((uint64_t)s->dwords[0] << 32 | s->dwords[1], names);
}

static void
pipe_control(intelsim_streamer *s)
{
   if (s->tracing)
      trace_pipe_control(s);
   const uint32_t privileged = 1 << 21 | 1 << 23 | 1 << 24;
   if (s->dwords[1] & privileged)
      intelsim_refuse(s, "only the kernel may write registers or the global address space");
   unsigned operation = sim_bits(s->dwords[1], 14, 2);
   bool erratum_1409600907 = !s->dg2 && (s->dwords[1] & FLUSH_DEPTH);
   if ((erratum_1409600907 || operation == POST_SYNC_DEPTH_COUNT) && !(s->dwords[1] & STALL_DEPTH))
      intelsim_refuse(s, "flushing the depth cache, or counting samples, needs a depth stall");
   bool stalls = s->dwords[1] & STALL_STREAMER;
   bool is_computing = s->state->gpgpu && (s->owed_flushes & STALL_STREAMER);
   if (s->errata && is_computing && (s->dwords[1] & INVALIDATE_TEXTURES) && !stalls)
      intelsim_refuse(s, "invalidating textures after a dispatch needs a stall");

   s->owed_flushes &= ~((s->dwords[0] & FLUSH_DATA_PORT) | (s->dwords[1] & ~FLUSH_DATA_PORT));
   s->drawing &= !stalls;
   intelsim_post_sync(s, operation, &s->dwords[2]);
}

static void
front_end_state(intelsim_streamer *s)
{
   intelsim_state *state = s->state;
   if (!s->dg2 && !state->gpgpu)
      intelsim_refuse(s, "the GPGPU pipeline is not selected");
   state->has_front_end = true;
   state->scratch = sim_address(intelsim_qword(&s->dwords[1]));
   state->max_threads = (s->dwords[3] >> 16) + 1;
   state->curbe_allocation = sim_bits(s->dwords[5], 0, 16) * 32;
}

/* Both MEDIA_*_LOAD commands copy from the dynamic state. Returns the size. */
static uint32_t
load_dynamic_state(intelsim_streamer *s, void *to, uint32_t capacity)
{
   const intelsim_heap *heap = &s->state->heaps.dynamic;
   uint32_t size = sim_bits(s->dwords[2], 0, 17), offset = s->dwords[3];
   if (!s->state->gpgpu || !s->state->has_front_end)
      intelsim_refuse(s, "needs the GPGPU pipeline and MEDIA_VFE_STATE");
   if (size % 32 || offset % 64)
      intelsim_refuse(s, "the length is not a multiple of 32, or the address one of 64");
   if (size > capacity)
      intelsim_refuse(s, "loads %u bytes into room for %u", size, capacity);
   if (!heap->set || (uint64_t)offset + size > heap->size)
      intelsim_refuse(s, "offset 0x%x is outside the dynamic state", offset);
   intelsim_read_memory(s, heap->base + offset, to, size);
   return size;
}

static void
load_curbe(intelsim_streamer *s)
{
   s->state->curbe_size = load_dynamic_state(s, s->state->curbe, s->state->curbe_allocation);
}

static void
load_descriptors(intelsim_streamer *s)
{
   intelsim_state *state = s->state;
   uint32_t size = load_dynamic_state(s, state->descriptors, sizeof(state->descriptors));
   state->descriptor_count = size / sizeof(state->descriptors[0]);
}

static const intelsim_command commands[] = {
   {0x6101, 22, INTELSIM_BOTH, "STATE_BASE_ADDRESS", state_base_address},
   {0x6102, 3, INTELSIM_BOTH, "STATE_SIP", NULL},
   {0x6105, 2, INTELSIM_BOTH, "STATE_COMPUTE_MODE", NULL},
   {0x6106, 6, INTELSIM_DG2_ONLY, "3DSTATE_BTD", NULL},
   {0x680b, 1, INTELSIM_BOTH, "3DSTATE_VF_STATISTICS", NULL},
   {0x6904, 1, INTELSIM_BOTH, "PIPELINE_SELECT", pipeline_select},
   {0x7000, 9, INTELSIM_TGL_ONLY, "MEDIA_VFE_STATE", front_end_state},
   {0x7001, 4, INTELSIM_TGL_ONLY, "MEDIA_CURBE_LOAD", load_curbe},
   {0x7002, 4, INTELSIM_TGL_ONLY, "MEDIA_INTERFACE_DESCRIPTOR_LOAD", load_descriptors},
   {0x7004, 2, INTELSIM_TGL_ONLY, "MEDIA_STATE_FLUSH", NULL},
   {0x7105, 15, INTELSIM_TGL_ONLY, "GPGPU_WALKER", intelsim_gpgpu_walker},
   {0x7200, 6, INTELSIM_DG2_ONLY, "CFE_STATE", front_end_state},
   {0x7208, 39, INTELSIM_DG2_ONLY, "COMPUTE_WALKER", intelsim_compute_walker},
   {0x7919, 4, INTELSIM_BOTH, "3DSTATE_BINDING_TABLE_POOL_ALLOC", binding_table_pool},
   {0x7a00, 6, INTELSIM_BOTH, "PIPE_CONTROL", pipe_control},
   {0x7b00, 0, INTELSIM_BOTH, "3DPRIMITIVE", intelsim_primitive},
};

const intelsim_command *
intelsim_find_pipeline_command(unsigned opcode)
{
   for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
      if (commands[i].opcode == opcode)
         return &commands[i];
   }
   return intelsim_find_state_command(opcode);
}
