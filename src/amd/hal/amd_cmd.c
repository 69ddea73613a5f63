/* PM4 for everything but shaders: the preamble, barriers, transfers, signals and chaining.
 *
 * The command processor has two stages. The prefetch parser (PFP) runs ahead and reads indirect
 * arguments and conditions; the micro engine (ME) does the rest. Both go through the L2 cache, as
 * shaders do, and the caches in front of L2 hold no dirty data.
 */
#include "amd/hal/amd_device.h"
#include "amd/hal/amd_pm4.h"

#define IB_ALIGNMENT 256
#define IB_PADDING_WORDS 8
#define IB_MAX_WORDS 32768 /* the hardware takes 2^20; this many fit a heap's block */
#define CHAIN_WORDS 4

#define SHADER_CACHES (GCR_GLK_INVALIDATE | GCR_GLV_INVALIDATE | GCR_GL1_INVALIDATE)
#define L2_WRITE_BACK (GCR_GL2_WRITE_BACK | GCR_GLM_WRITE_BACK | GCR_GLM_INVALIDATE)

void
amd_set_reg_array(hal_cmd *cmd, uint32_t reg, const uint32_t *values, uint32_t count)
{
   if (!count)
      return;
   bool in_context = reg >= AMD_CONTEXT_REGS;
   const uint32_t start[] = {
      PM4_HEADER(in_context ? PM4_SET_CONTEXT_REG : PM4_SET_SH_REG, 1 + count),
      in_context ? AMD_CONTEXT_REG_INDEX(reg) : AMD_SH_REG_INDEX(reg),
   };
   hal_cmd_emit(cmd, start, ARRAY_SIZE(start));
   hal_cmd_emit(cmd, values, count);
}

/* The PFP waits for this too. */
static void
emit_cache_control(hal_cmd *cmd, uint32_t caches)
{
   const uint64_t start = 0, size = UINT64_C(0xffffffffffffff);
   const uint32_t poll_interval = 10;
   amd_emit(cmd, PM4_ACQUIRE_MEM, 0, PM4_ADDRESS(size), PM4_ADDRESS(start), poll_interval, caches);
}

void
amd_cmd_preamble(hal_cmd *cmd)
{
   /* Other processes share the ring, so no register keeps its value between submissions. */
   amd_emit(cmd, PM4_CONTEXT_CONTROL, CONTEXT_CONTROL_UPDATE, CONTEXT_CONTROL_UPDATE);
   amd_emit(cmd, PM4_CLEAR_STATE, 0);
   amd_set_uconfig_regs(cmd, CP_COHER_START_DELAY, 0x20);
   amd_set_sh_regs(cmd, COMPUTE_START_X, 0, 0, 0);
   amd_set_sh_regs(cmd, COMPUTE_STATIC_THREAD_MGMT_SE0, UINT32_MAX, UINT32_MAX);
   amd_set_sh_regs(cmd, COMPUTE_STATIC_THREAD_MGMT_SE2, UINT32_MAX, UINT32_MAX);
   amd_set_sh_regs(cmd, COMPUTE_USER_ACCUM_0, 0, 0, 0, 0);
   amd_set_sh_regs(cmd, COMPUTE_PGM_RSRC3, 0);
   amd_set_sh_regs(cmd, COMPUTE_DISPATCH_TUNNEL, 0);
   amd_cmd_graphics_preamble(cmd);

   /* The host may have rewritten any memory, code included. */
   amd_emit(cmd, PM4_EVENT_WRITE, EVENT_CS_PARTIAL_FLUSH);
   emit_cache_control(cmd, GCR_GLI_INVALIDATE | SHADER_CACHES | L2_WRITE_BACK | GCR_GL2_INVALIDATE);
}

void
amd_cmd_barrier(hal_cmd *cmd, uint32_t flags)
{
   if (flags & HAL_BARRIER_WAIT_SHADERS)
      amd_emit(cmd, PM4_EVENT_WRITE, EVENT_CS_PARTIAL_FLUSH);

   uint32_t caches = 0;
   /* A shader reads its workgroup count from the indirect arguments. */
   if (flags & (HAL_BARRIER_TO_SHADERS | HAL_BARRIER_TO_INDIRECT))
      caches |= SHADER_CACHES;
   if (flags & HAL_BARRIER_TO_HOST)
      caches |= L2_WRITE_BACK;
   if (flags & HAL_BARRIER_FROM_HOST)
      caches |= L2_WRITE_BACK | GCR_GL2_INVALIDATE;
   if (caches)
      emit_cache_control(cmd, caches);
   if (flags & HAL_BARRIER_TO_INDIRECT)
      amd_emit(cmd, PM4_PFP_SYNC_ME, 0);
}

/* The ME waits for the last packet, and so for them all. */
static void
emit_dma(hal_cmd *cmd, uint32_t from, uint64_t destination, uint64_t source, uint64_t size)
{
   while (size) {
      uint32_t bytes = (uint32_t)MIN2(size, DMA_MAX_BYTES);
      size -= bytes;
      amd_emit(cmd, PM4_DMA_DATA, from | DMA_TO_L2 | (size ? 0 : DMA_SYNC), PM4_ADDRESS(source),
               PM4_ADDRESS(destination), bytes);
      destination += bytes;
      source += from == DMA_FROM_L2 ? bytes : 0;
   }
}

void
amd_cmd_copy(hal_cmd *cmd, uint64_t destination, uint64_t source, uint64_t size)
{
   emit_dma(cmd, DMA_FROM_L2, destination, source, size);
}

void
amd_cmd_fill(hal_cmd *cmd, uint64_t destination, uint64_t size, uint32_t value)
{
   emit_dma(cmd, DMA_FROM_PACKET, destination, value, size);
}

void
amd_cmd_copy_if(hal_cmd *cmd, uint64_t condition, uint64_t destination, uint64_t source,
                uint32_t size)
{
   assert(size && size <= DMA_MAX_BYTES && "the copy is one packet");
   amd_emit(cmd, PM4_PFP_SYNC_ME, 0);
   amd_emit(cmd, PM4_COND_EXEC, PM4_ADDRESS(condition), 0, DMA_PACKET_WORDS);
   amd_cmd_copy(cmd, destination, source, size);
}

void
amd_cmd_write_word(hal_cmd *cmd, uint64_t address, uint32_t value)
{
   amd_emit(cmd, PM4_WRITE_DATA, DATA_TO_MEMORY | DATA_CONFIRM_WRITE, PM4_ADDRESS(address), value);
}

void
amd_cmd_write_timestamp(hal_cmd *cmd, uint64_t address)
{
   amd_emit(cmd, PM4_COPY_DATA,
            DATA_FROM_TIMESTAMP | DATA_TO_MEMORY | DATA_64_BITS | DATA_CONFIRM_WRITE, 0, 0,
            PM4_ADDRESS(address));
}

void
amd_cmd_wait_word(hal_cmd *cmd, uint64_t address, uint32_t value)
{
   const uint32_t mask = UINT32_MAX, poll_interval = 4;
   amd_emit(cmd, PM4_WAIT_REG_MEM, WAIT_EQUAL | WAIT_ON_MEMORY, PM4_ADDRESS(address), value, mask,
            poll_interval);
}

/* How many words go in the next indirect buffer. It never ends inside a packet, or inside what a
 * condition skips.
 */
static size_t
measure_ib(const uint32_t *words, size_t available)
{
   if (available <= IB_MAX_WORDS)
      return available;

   for (size_t count = 0;;) {
      size_t next = count + 1 + PM4_HEADER_COUNT(words[count]);
      if (PM4_HEADER_OPCODE(words[count]) == PM4_COND_EXEC)
         next += words[next - 1];
      if (next > IB_MAX_WORDS)
         return count;
      count = next;
   }
}

void
amd_cmd_end(hal_cmd *cmd)
{
   uint32_t *chain = NULL; /* the last packet of the buffer before */
   for (size_t done = 0; done < cmd->num_words;) {
      size_t count = measure_ib(cmd->words + done, cmd->num_words - done);
      size_t tail = done + count < cmd->num_words ? CHAIN_WORDS : 0;
      uint32_t total = (uint32_t)util_align(count + tail, IB_PADDING_WORDS);

      uint64_t address;
      uint32_t *ib = hal_cmd_allocate(cmd, total * sizeof(*ib), IB_ALIGNMENT, &address);
      if (!ib)
         return;
      memcpy(ib, cmd->words + done, count * sizeof(*ib));
      for (size_t i = count; i < total - tail; i++)
         ib[i] = PM4_ONE_WORD_NOP;

      if (chain) {
         const uint32_t packet[CHAIN_WORDS] = {
            PM4_HEADER(PM4_INDIRECT_BUFFER, CHAIN_WORDS - 1), PM4_ADDRESS(address),
            total | INDIRECT_BUFFER_CHAIN | INDIRECT_BUFFER_VALID};
         memcpy(chain, packet, sizeof(packet));
      } else {
         cmd->entry_address = address;
         cmd->entry_words = total;
      }
      chain = ib + total - tail;
      done += count;
   }
}
