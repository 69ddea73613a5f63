/* Carries out a script's commands.
 *
 * As in vkrunner, work is submitted only when a probe needs its result, or at the end, while a
 * write to a buffer happens at once. A dispatch sees the stores of all that came before it, and a
 * draw those of earlier dispatches.
 */
#include "tools/run/pixels.h"
#include "tools/run/session.h"

typedef struct executor {
   run_session *session;
   uint8_t *push_constants;
   bool recording, in_pass;
   bool cleared; /* the framebuffer's contents are defined */
   bool drawn;   /* since the pixels were last copied */
} executor;

static void
store_values(uint8_t *bytes, const script_values *values)
{
   for (uint32_t i = 0; i < values->components.count; i++) {
      uint64_t offset = values->offset + value_offset(values->type, values->layout, i);
      for (unsigned byte = 0; byte < values->type.bytes; byte++)
         bytes[offset + byte] = (uint8_t)(values->components.data[i] >> byte * 8);
   }
}

static void
begin_recording(executor *e)
{
   run_session *s = e->session;
   if (e->recording)
      return;

   VkCommandBufferBeginInfo begin = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
   };
   RUN_VK(s->job, vkBeginCommandBuffer, s->commands, &begin);
   if (s->num_sets) {
      vkCmdBindDescriptorSets(s->commands, VK_PIPELINE_BIND_POINT_COMPUTE, s->layout, 0,
                              s->num_sets, s->sets, 0, NULL);
   }
   if (s->num_sets && s->script->draws) {
      vkCmdBindDescriptorSets(s->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, s->layout, 0,
                              s->num_sets, s->sets, 0, NULL);
   }
   e->recording = true;
}

static void
record_barrier(const run_session *s)
{
   VkMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask =
         VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
   };
   vkCmdPipelineBarrier(s->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                        &barrier, 0, NULL, 0, NULL);
}

static void
end_pass(executor *e)
{
   if (!e->in_pass)
      return;
   vkCmdEndRenderPass(e->session->commands);
   record_barrier(e->session);
   e->in_pass = false;
}

/* The first pass always clears, so that no verdict depends on what memory held. */
static void
begin_pass(executor *e, const script_clear *clear)
{
   static const script_clear first = {.depth_stencil = {.depth = 1}};
   end_pass(e);
   begin_recording(e);
   run_framebuffer_begin_pass(e->session, clear || e->cleared ? clear : &first);
   e->in_pass = e->cleared = e->drawn = true;
}

static void
record_push_constants(const executor *e)
{
   const run_session *s = e->session;
   vkCmdPushConstants(s->commands, s->layout, s->stages, 0, s->push_constant_size,
                      e->push_constants);
}

static void
draw(executor *e, const script_draw *command)
{
   if (!e->in_pass)
      begin_pass(e, NULL);
   record_push_constants(e);
   run_graphics_record_draw(e->session, command);
}

static void
submit_and_wait(executor *e)
{
   run_session *s = e->session;
   if (!e->recording)
      return;
   e->recording = false;
   end_pass(e);
   if (e->drawn) {
      run_framebuffer_record_copy(s);
      record_barrier(s);
   }

   VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .commandBufferCount = 1,
      .pCommandBuffers = &s->commands,
   };
   RUN_VK(s->job, vkEndCommandBuffer, s->commands);
   RUN_VK(s->job, vkQueueSubmit, s->queue, 1, &submit, s->fence);
   RUN_VK(s->job, vkWaitForFences, s->device, 1, &s->fence, VK_TRUE, UINT64_MAX);
   RUN_VK(s->job, vkResetFences, s->device, 1, &s->fence);
   s->framebuffer.has_pixels = e->cleared;
   e->drawn = false;
}

static void
dispatch(executor *e, const script_command *command)
{
   run_session *s = e->session;
   const uint32_t *groups = command->workgroups;
   for (unsigned i = 0; i < 3; i++) {
      if (groups[i] > s->gpu->properties.limits.maxComputeWorkGroupCount[i]) {
         util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED,
                       "line %u: the device cannot dispatch so many workgroups", command->line);
      }
   }
   VkPipeline pipeline = run_session_compute_pipeline(s, command->entry_point);

   end_pass(e);
   begin_recording(e);
   vkCmdBindPipeline(s->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   record_push_constants(e);
   vkCmdDispatch(s->commands, groups[0], groups[1], groups[2]);
   record_barrier(s);
}

static void
probe_buffer(const run_session *s, const script_command *probe)
{
   const script_buffer *buffer = &s->script->buffers.data[probe->buffer];
   const script_values *values = &probe->values;

   for (uint32_t i = 0; i < values->components.count; i++) {
      uint32_t offset = values->offset + (uint32_t)value_offset(values->type, values->layout, i);
      if (offset + values->type.bytes > buffer->size) {
         util_job_fail(s->job, UTIL_ERROR_INVALID,
                       "line %u: the probe reads past the %u bytes of ssbo %u:%u", probe->line,
                       buffer->size, buffer->set, buffer->binding);
      }
      uint64_t observed = 0, expected = values->components.data[i];
      for (unsigned byte = 0; byte < values->type.bytes; byte++)
         observed |= (uint64_t)s->buffers[probe->buffer].bytes[offset + byte] << byte * 8;
      if (value_compare(values->type, probe->comparison, &probe->tolerance, i, observed, expected))
         continue;

      char observed_text[VALUE_TEXT_SIZE], expected_text[VALUE_TEXT_SIZE];
      value_print(values->type, observed, observed_text);
      value_print(values->type, expected, expected_text);
      util_job_fail(s->job, UTIL_ERROR_INVALID,
                    "line %u: ssbo %u:%u at byte %u: observed %s, expected %s %s", probe->line,
                    buffer->set, buffer->binding, offset, observed_text,
                    value_comparison_names[probe->comparison], expected_text);
   }
}

void
run_session_execute(run_session *s)
{
   executor e = {.session = s,
                 .push_constants = util_zalloc(&s->job->arena, s->push_constant_size)};

   for (uint32_t i = 0; i < s->script->commands.count; i++) {
      const script_command *command = &s->script->commands.data[i];
      switch (command->op) {
      case SCRIPT_PUSH: store_values(e.push_constants, &command->values); break;
      case SCRIPT_WRITE_BUFFER:
         store_values(s->buffers[command->buffer].bytes, &command->values);
         break;
      case SCRIPT_DISPATCH: dispatch(&e, command); break;
      case SCRIPT_CLEAR: begin_pass(&e, &command->clear); break;
      case SCRIPT_DRAW: draw(&e, &command->draw); break;
      case SCRIPT_PROBE_PIXELS:
         if (!e.cleared)
            begin_pass(&e, NULL);
         submit_and_wait(&e);
         pixels_probe(s->job, s->script, s->framebuffer.pixels.bytes, command);
         break;
      case SCRIPT_PROBE_BUFFER:
         submit_and_wait(&e);
         probe_buffer(s, command);
         break;
      }
   }
   submit_and_wait(&e);

   /* Some drivers signal a fence whose work was lost, and own up only when asked. */
   RUN_VK(s->job, vkDeviceWaitIdle, s->device);
}
