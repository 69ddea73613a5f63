/* Render passes: their loads, their interruption, and the writes and queries that span them.
 *
 * A back end's pass holds nothing but draws. Whatever else a caller records in one either waits for
 * its end or splits it in two.
 */
#include <stdlib.h>

#include "hal/hal_private.h"

static bool
is_empty(const hal_pass *pass)
{
   return !pass->area.width || !pass->area.height;
}

static void
write_now(hal_cmd *cmd, hal_late_write write)
{
   const hal_backend *backend = cmd->device->gpu.backend;
   switch (write.kind) {
   case HAL_LATE_WORD: backend->cmd_write_word(cmd, write.address, write.value); break;
   case HAL_LATE_TIMESTAMP: backend->cmd_write_timestamp(cmd, write.address); break;
   case HAL_LATE_OCCLUSION: hal_sum_occlusion(cmd, write.address); break;
   }
}

void
hal_cmd_write_late(hal_cmd *cmd, hal_late_write write)
{
   if (!cmd->in_pass) {
      write_now(cmd, write);
      return;
   }
   if (cmd->num_late_writes == cmd->late_write_capacity) {
      size_t capacity = MAX2(cmd->late_write_capacity * 2, 16);
      hal_late_write *grown = realloc(cmd->late_writes, capacity * sizeof(*grown));
      if (!grown) {
         hal_out_of_memory(&cmd->error);
         return;
      }
      cmd->late_writes = grown;
      cmd->late_write_capacity = capacity;
   }
   cmd->late_writes[cmd->num_late_writes++] = write;
}

static void
start_counting(hal_cmd *cmd)
{
   if (cmd->in_pass && cmd->occlusion_query && hal_graphics(cmd)->begin_occlusion)
      hal_graphics(cmd)->begin_occlusion(cmd, cmd->occlusion_query + HAL_OCCLUSION_COUNTERS_OFFSET);
}

static void
stop_counting(hal_cmd *cmd)
{
   if (!cmd->in_pass || !cmd->occlusion_query)
      return;
   if (hal_graphics(cmd)->end_occlusion)
      hal_graphics(cmd)->end_occlusion(cmd, cmd->occlusion_query + HAL_OCCLUSION_COUNTERS_OFFSET);
   hal_cmd_write_late(cmd, (hal_late_write){cmd->occlusion_query, HAL_LATE_OCCLUSION});
}

uint32_t
hal_occlusion_query_size(const hal_gpu *gpu)
{
   return HAL_OCCLUSION_COUNTERS_OFFSET + gpu->occlusion_counters * 2 * (uint32_t)sizeof(uint64_t);
}

void
hal_cmd_begin_occlusion(hal_cmd *cmd, uint64_t query)
{
   hal_cmd_write_word(cmd, query, 0);
   hal_cmd_write_word(cmd, query + sizeof(uint32_t), 0);
   cmd->occlusion_query = query;
   start_counting(cmd);
}

void
hal_cmd_end_occlusion(hal_cmd *cmd)
{
   stop_counting(cmd);
   cmd->occlusion_query = 0;
}

static void
open_pass(hal_cmd *cmd)
{
   cmd->has_drawn = false;
   hal_graphics(cmd)->begin_pass(cmd);
   cmd->in_pass = true;
   start_counting(cmd);
}

static bool
covers_level(const hal_pass *pass, const hal_view *view)
{
   const hal_image_shape *shape = &view->surface.shape;
   const bool skips_layers = pass->view_mask & (pass->view_mask + 1);
   return !skips_layers && !pass->area.x && !pass->area.y &&
          pass->area.width >= hal_level_size(shape, 0, view->first_level) &&
          pass->area.height >= hal_level_size(shape, 1, view->first_level);
}

/* Leaves the attachment a load that the back end can do. Returns whether a clear must be drawn. */
static bool
plan_load(hal_cmd *cmd, unsigned index)
{
   const hal_graphics_backend *backend = hal_graphics(cmd);
   hal_attachment *attachment = &cmd->pass.attachments[index];
   const bool clears = attachment->load == HAL_LOAD_CLEAR;
   if (!covers_level(&cmd->pass, &attachment->view)) {
      attachment->load = HAL_LOAD_KEEP;
      attachment->discard = false;
      return clears;
   }
   if (!clears || (backend->clears_on_load && backend->clears_on_load(&cmd->pass, index)))
      return false;

   hal_view drawn = attachment->view;
   drawn.layers = cmd->pass.layers;
   const bool filled = hal_clear_by_filling(cmd, &drawn, &attachment->clear);
   attachment->load = filled ? HAL_LOAD_KEEP : HAL_LOAD_UNDEFINED;
   return !filled;
}

void
hal_cmd_begin_pass(hal_cmd *cmd, const hal_pass *pass)
{
   if (cmd->error.kind != UTIL_OK || is_empty(pass))
      return;

   cmd->pass = *pass;
   hal_clear clear = {.rect = pass->area, .layers = pass->layers};
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++) {
      if (hal_pass_has(pass, i) && plan_load(cmd, i)) {
         clear.attachments |= 1u << i;
         clear.values[i] = pass->attachments[i].clear;
      }
   }
   open_pass(cmd);
   hal_cmd_clear_attachments(cmd, &clear);
}

void
hal_cmd_end_pass(hal_cmd *cmd)
{
   if (!cmd->in_pass)
      return;
   stop_counting(cmd);
   cmd->in_pass = false; /* the back end may record transfers of its own */
   hal_graphics(cmd)->end_pass(cmd);
   cmd->compute_shader = NULL;

   for (size_t i = 0; i < cmd->num_late_writes; i++)
      write_now(cmd, cmd->late_writes[i]);
   cmd->num_late_writes = 0;
}

bool
hal_cmd_suspend_pass(hal_cmd *cmd)
{
   if (!cmd->in_pass)
      return false;
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++)
      cmd->pass.attachments[i].discard = false;
   hal_cmd_end_pass(cmd);
   return true;
}

void
hal_cmd_resume_pass(hal_cmd *cmd)
{
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++)
      cmd->pass.attachments[i].load = HAL_LOAD_KEEP;
   open_pass(cmd);
}
