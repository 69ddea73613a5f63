/* What each packet does, in the words of sim/trace.h. */
#include "sim/trace.h"

#include "amd/sim/packet.h"

static void
trace_event(unsigned event)
{
   static const char *const names[64] = {
      [EVENT_CACHE_FLUSH_TS] = "end-of-pipe color depth",
      [EVENT_CS_PARTIAL_FLUSH] = "wait-compute",
      [EVENT_VS_PARTIAL_FLUSH] = "wait-vertices",
      [EVENT_PS_PARTIAL_FLUSH] = "wait-pixels",
      [EVENT_CACHE_FLUSH_AND_INV_TS] = "end-of-pipe color depth",
      [EVENT_CACHE_FLUSH_AND_INV] = "color depth",
      [EVENT_BOTTOM_OF_PIPE_TS] = "end-of-pipe",
      [EVENT_FLUSH_AND_INV_DB_DATA_TS] = "end-of-pipe depth",
      [EVENT_FLUSH_AND_INV_DB_META] = "depth-metadata",
      [EVENT_FLUSH_AND_INV_CB_DATA_TS] = "end-of-pipe color",
      [EVENT_FLUSH_AND_INV_CB_META] = "color-metadata",
   };
   if (names[event])
      sim_trace_flush(names[event]);
}

static void
trace_release(const uint32_t *body)
{
   static const sim_flush_name caches[] = {
      {13, "metadata"},      {14, "vector"},        {15, "l1"},
      {20, "invalidate-l2"}, {21, "write-back-l2"}, {0},
   };
   trace_event(sim_bits(body[0], 0, 6));
   sim_trace_flush_bits(body[0], caches);
}

/* Unless the packet is left to the micro engine, the prefetcher waits for it. */
static void
trace_acquire(const uint32_t *body)
{
   static const sim_flush_name caches[] = {
      {0, "instructions"},
      {5, "metadata"},
      {7, "scalar"},
      {8, "vector"},
      {9, "l1"},
      {14, "invalidate-l2"},
      {15, "write-back-l2"},
      {32, "hold-prefetcher"},
      {0},
   };
   sim_trace_flush_bits(body[6] | (uint64_t)!sim_bits(body[0], 31, 1) << 32, caches);
}

static void
trace_dma(const uint32_t *body)
{
   const bool has_source = sim_bits(body[0], 29, 2) != 2;
   const bool prefetches =
      sim_bits(body[0], 20, 2) == 2 || (has_source && body[1] == body[3] && body[2] == body[4]);
   if (!prefetches && sim_bits(body[5], 0, 26))
      sim_trace_work("copy");
   if (sim_bits(body[0], 31, 1))
      sim_trace_flush("wait-copies");
}

void
amdsim_trace_packet(const amdsim_processor *cp)
{
   const char *name = cp->packet_name;
   if (strncmp(name, "DISPATCH_", strlen("DISPATCH_")) == 0)
      sim_trace_work("dispatch");
   else if (strncmp(name, "DRAW_", strlen("DRAW_")) == 0)
      sim_trace_work("draw");
   else if (strcmp(name, "DMA_DATA") == 0)
      trace_dma(cp->body);
   else if (strcmp(name, "EVENT_WRITE") == 0)
      trace_event(sim_bits(cp->body[0], 0, 6));
   else if (strcmp(name, "RELEASE_MEM") == 0)
      trace_release(cp->body);
   else if (strcmp(name, "ACQUIRE_MEM") == 0)
      trace_acquire(cp->body);
   else if (strcmp(name, "WAIT_REG_MEM") == 0)
      sim_trace_flush("wait-memory");
   else if (strcmp(name, "PFP_SYNC_ME") == 0)
      sim_trace_flush("hold-prefetcher");
}
