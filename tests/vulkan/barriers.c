/* Submits each kind of writer, a barrier, and each kind of reader, and names each pair on stderr.
 * test_flushes.py reads what a simulator traces between the two.
 */
#include <stdio.h>

#include "vulkan/scene.h"

#define STAGE(name) VK_PIPELINE_STAGE_##name##_BIT
#define ACCESS(name) VK_ACCESS_##name##_BIT
#define COPY_BYTES 256

typedef struct bench {
   scene *s;
   VkPipeline kernel;
   const picture *color, *depth;
   VkBuffer arguments, from, to;
} bench;

/* Each records one piece of work. */
typedef struct side {
   const char *name;
   void (*record)(const bench *b);
   VkPipelineStageFlags stage;
   VkAccessFlags access;
} side;

static void
dispatch(const bench *b)
{
   vkCmdBindPipeline(b->s->cmd, VK_PIPELINE_BIND_POINT_COMPUTE, b->kernel);
   vkCmdDispatch(b->s->cmd, 1, 1, 1);
}

static void
dispatch_indirect(const bench *b)
{
   vkCmdBindPipeline(b->s->cmd, VK_PIPELINE_BIND_POINT_COMPUTE, b->kernel);
   vkCmdDispatchIndirect(b->s->cmd, b->arguments, 0);
}

static void
draw_in_pass(const bench *b, bool indirect)
{
   BEGIN(b->s, .colors = {{b->color, .keep = true}}, .depth_stencil = {b->depth, .keep = true});
   scene_use(b->s, NULL, NULL);
   if (indirect)
      vkCmdDrawIndirect(b->s->cmd, b->arguments, 0, 1, 0);
   else
      scene_fill(b->s, 'w');
   CLIENT_FUNCTION(b->s->c, vkCmdEndRenderingKHR)(b->s->cmd);
}

static void
draw(const bench *b)
{
   draw_in_pass(b, false);
}

static void
draw_indirect(const bench *b)
{
   draw_in_pass(b, true);
}

static void
copy(const bench *b)
{
   vkCmdCopyBuffer(b->s->cmd, b->from, b->to, 1, &(VkBufferCopy){.size = COPY_BYTES});
}

static const side writers[] = {
   {"compute", dispatch, STAGE(COMPUTE_SHADER), ACCESS(SHADER_WRITE)},
   {"fragment", draw, STAGE(FRAGMENT_SHADER), ACCESS(SHADER_WRITE)},
   {"color", draw, STAGE(COLOR_ATTACHMENT_OUTPUT), ACCESS(COLOR_ATTACHMENT_WRITE)},
   {"depth", draw, STAGE(LATE_FRAGMENT_TESTS), ACCESS(DEPTH_STENCIL_ATTACHMENT_WRITE)},
   {"copy", copy, STAGE(TRANSFER), ACCESS(TRANSFER_WRITE)},
};

static const side readers[] = {
   {"compute", dispatch, STAGE(COMPUTE_SHADER), ACCESS(SHADER_READ)},
   {"uniforms", dispatch, STAGE(COMPUTE_SHADER), ACCESS(UNIFORM_READ)},
   {"indirect-dispatch", dispatch_indirect, STAGE(DRAW_INDIRECT), ACCESS(INDIRECT_COMMAND_READ)},
   {"indirect-draw", draw_indirect, STAGE(DRAW_INDIRECT), ACCESS(INDIRECT_COMMAND_READ)},
   {"indices", draw, STAGE(VERTEX_INPUT), ACCESS(INDEX_READ)},
   {"attributes", draw, STAGE(VERTEX_INPUT), ACCESS(VERTEX_ATTRIBUTE_READ)},
   {"fragment", draw, STAGE(FRAGMENT_SHADER), ACCESS(SHADER_READ)},
   {"copy", copy, STAGE(TRANSFER), ACCESS(TRANSFER_READ)},
};

/* It names an image, since otherwise RADV must allow for one that is compressed. */
static void
separate(const bench *b, const side *writer, const side *reader)
{
   const picture *p = writer->stage == STAGE(LATE_FRAGMENT_TESTS) ? b->depth : b->color;
   const VkImageMemoryBarrier barrier = {
      STRUCTURE(IMAGE_MEMORY_BARRIER),
      .srcAccessMask = writer->access,
      .dstAccessMask = reader->access,
      .oldLayout = GENERAL,
      .newLayout = GENERAL,
      .image = p->image,
      .subresourceRange = {p->aspects, 0, 1, 0, 1},
   };
   vkCmdPipelineBarrier(b->s->cmd, writer->stage, reader->stage, 0, 0, NULL, 0, NULL, 1, &barrier);
}

TEST(barriers, between_each_writer_and_each_reader)
{
   scene *s = scene_open(CLIENT_UNVALIDATED);
   bench b = {s, client_compute_pipeline(s->c, s->layout, "void main() {}")};
   b.color = PICTURE(s, RGBA8, .extent = {2, 2});
   b.depth = PICTURE(s, VK_FORMAT_D32_SFLOAT, .extent = {2, 2});
   b.arguments = SCENE_ARRAY(s, uint32_t, 3, 1, 1, 0).buffer;
   b.from = client_buffer_create(s->c, COPY_BYTES).buffer;
   b.to = client_buffer_create(s->c, COPY_BYTES).buffer;
   scene_run(s);

   for (const side *writer = writers; writer < writers + ARRAY_SIZE(writers); writer++) {
      for (const side *reader = readers; reader < readers + ARRAY_SIZE(readers); reader++) {
         fprintf(stderr, "pair: %s %s\n", writer->name, reader->name);
         writer->record(&b);
         separate(&b, writer, reader);
         reader->record(&b);
         scene_run(s);
      }
   }
   scene_close(s);
}
