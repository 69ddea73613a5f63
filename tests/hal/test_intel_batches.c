/* What Intel batches must hold although the simulator has no use for it. The numbers are those of
 * Mesa's descriptions of the commands, not the hardware layer's.
 */
#include <i915_drm.h>

#include "harness/test.h"
#include "intel/hal/intel_device.h"
#include "sim/host.h"
#include "stand_in.h"

#define MODE 0x791e
#define SUBSLICE_TABLES 0x791f
#define SLICE_TABLE_POINTER 0x7920

static uint32_t subslices;

static int
fuse_off(int fd, unsigned long request, void *argument)
{
   if (request != DRM_IOCTL_I915_QUERY)
      return stand_in_forward(fd, request, argument);
   const struct drm_i915_query_item *item =
      sim_user_pointer(((struct drm_i915_query *)argument)->items_ptr);
   struct drm_i915_query_topology_info *info = sim_user_pointer(item->data_ptr);
   int result = stand_in_forward(fd, request, argument);

   /* DG2 computes on all its subslices here, and draws on some. */
   bool is_topology = item->query_id == DRM_I915_QUERY_TOPOLOGY_INFO;
   if (info && (is_topology ? info->max_subslices == 6
                            : item->query_id == DRM_I915_QUERY_GEOMETRY_SUBSLICES))
      memcpy(&info->data[info->subslice_offset], &subslices, info->subslice_stride);
   return result;
}

static intel_device *
start_fused(const char *target, uint32_t mask)
{
   util_error error;
   subslices = mask;
   hal_device *device = stand_in_open(target, fuse_off);
   EXPECT(stand_in_run(device, NULL, &error));
   return intel_device_from_hal(device);
}

/* NULL if the stream has none. */
static const uint32_t *
find_command(const hal_cmd *cmd, uint32_t opcode)
{
   for (const uint32_t *word = cmd->words; word < cmd->words + cmd->num_words;) {
      if (*word >> 16 == opcode)
         return word;
      word += *word >> 27 == 0xd ? 1 : (*word & 0xff) + 2;
   }
   return NULL;
}

/* `shares` has a digit for each pipe. */
static void
expect_shares(const uint32_t *table, unsigned entries, unsigned bits, const char *shares)
{
   unsigned counts[16] = {0}, total = 0;
   for (unsigned bit = 0; bit < entries * bits; bit += bits)
      counts[table[bit / 32] >> bit % 32 & util_mask(bits)]++;
   for (const char *digit = shares; *digit; digit++)
      total += (unsigned)(*digit - '0');
   for (unsigned pipe = 0; pipe < ARRAY_SIZE(counts); pipe++) {
      unsigned share = pipe < strlen(shares) ? (unsigned)(shares[pipe] - '0') : 0;
      EXPECT(counts[pipe] >= share * (entries / total));
      EXPECT(counts[pipe] <= share * DIV_ROUND_UP(entries, total));
   }
}

TEST(pixel_pipes, tgl_shares_blocks_among_its_pipes_from_the_largest)
{
   static const struct {
      uint32_t mask;
      const char *shares;
   } chips[] = {{0x3f}, {0x0c}, {0x01}, {0x3e, "221"}, {0x33, "22"}, {0x34, "21"}};
   for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
      intel_device *device = start_fused("tgl", chips[i].mask);
      const uint32_t *tables = find_command(&device->preamble, SUBSLICE_TABLES);
      EXPECT_EQ(tables != NULL, chips[i].shares != NULL);
      if (chips[i].shares) {
         expect_shares(&tables[6], 128, 2, chips[i].shares);
         expect_shares(&tables[2], 128, 1, chips[i].shares[2] ? "1" : chips[i].shares);
         EXPECT_EQ(find_command(&device->preamble, MODE)[1], 0x00200020);
      }
      hal_device_close(&device->base);
   }
}

TEST(pixel_pipes, dg2_gives_no_block_to_a_pipe_that_cannot_draw)
{
   static const struct {
      uint32_t mask, mode;
      const char *shares;
   } chips[] = {
      {0xffffffff, 0x00430043, "2222222222222222"},
      {0xfff0bffd, 0x00430043, "1222222100222222"},
      {0x000000c0, 0x00430040, "0002"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
      intel_device *device = start_fused("dg2", chips[i].mask);
      uint32_t pointer = find_command(&device->preamble, SLICE_TABLE_POINTER)[1];
      EXPECT_EQ(pointer % 64, 1);
      const uint32_t *tables =
         (const void *)(device->fixed_state.map + (pointer - 1 - device->fixed_state.address));
      for (size_t table = 0; table < 7; table++)
         expect_shares(&tables[32 * table], 256, 4, chips[i].shares);
      EXPECT_EQ(find_command(&device->preamble, MODE)[1], chips[i].mode);
      hal_device_close(&device->base);
   }
}

TEST(pixel_pipes, unknown_fusing_is_declined)
{
   hal_gpu gpu;
   util_error error;
   subslices = 0x15;
   EXPECT(!stand_in_describe("tgl", 0, fuse_off, &gpu, &error));
   EXPECT_CONTAINS(error.message, "has the subslices 0x15");
   subslices = 0;
   EXPECT(!stand_in_describe("dg2", 0, fuse_off, &gpu, &error));
}

TEST(flushes, dg2_ends_each_batch_by_flushing_its_first_level_cache)
{
   hal_device *device = stand_in_open("dg2", stand_in_forward);
   hal_cmd cmd;
   hal_cmd_init(&cmd, device);
   hal_cmd_write_word(&cmd, intel_device_from_hal(device)->sync_word.address, 1);
   EXPECT(hal_cmd_end(&cmd));
   const uint32_t *last = &cmd.words[cmd.num_words - 6];
   EXPECT_EQ(last[0], 0x7a000a04);
   EXPECT(last[1] >> 20 & 1);
   hal_cmd_finish(&cmd);
   hal_device_close(device);
}
