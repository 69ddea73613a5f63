/* Seeded sequences of pipelines, dynamic state, draws, clears, queries and secondaries, beside a
 * model. They find state that a driver fails to send again after something else has changed it.
 *
 * Colours are 0 or 1 in each channel and depths are eighths, so every result is exact.
 * SEQUENCES=N runs that many.
 */
#include <math.h>
#include <stdlib.h>

#include "util/text.h"
#include "vulkan/sequence.h"

#define DEFAULT_SEQUENCES 16

/* ---- Clears ---- */

/* Index MODEL_COLORS is the depth and stencil. */
static model_image *
image_at(sequence *q, unsigned index)
{
   return index < MODEL_COLORS ? &q->model.colors[index] : &q->model.tests;
}

static VkClearValue
clear_model(sequence *q, model_image *image, model_box box, VkImageAspectFlags aspects)
{
   VkClearValue value;
   if (aspects == COLOR) {
      bits_to_color(below(q, 16), value.color.float32);
      model_clear(image, box, 0xf, value.color.float32);
   } else {
      value.depthStencil.depth = random_depth(q);
      value.depthStencil.stencil = below(q, 256);
      model_clear(image, box, aspects / DEPTH,
                  (float[4]){value.depthStencil.depth, (float)value.depthStencil.stencil});
   }
   return value;
}

static VkImageAspectFlags
some_aspects(sequence *q, const picture *p)
{
   return p->aspects == (DEPTH | STENCIL) ? DEPTH * (1 + below(q, 3)) : p->aspects;
}

static void
clear_attachment(sequence *q)
{
   const unsigned index = below(q, MODEL_COLORS + 1);
   model_image *image = image_at(q, index);
   if (!image->picture)
      return;
   const model_box box = random_box(q, q->area);
   const VkImageAspectFlags aspects = some_aspects(q, image->picture);
   const VkClearAttachment clear = {aspects, index, clear_model(q, image, box, aspects)};
   vkCmdClearAttachments(q->s->cmd, 1, &clear, 1, &(VkClearRect){to_rect(box), 0, 1});
}

static void
clear_image(sequence *q, model_image *image, VkImageAspectFlags aspects)
{
   const VkClearValue value =
      clear_model(q, image, (model_box){0, 0, MODEL_SIZE, MODEL_SIZE}, aspects);
   const VkImageSubresourceRange range = {aspects, 0, 1, 0, 1};
   VkImage handle = image->picture->image;
   if (aspects == COLOR)
      vkCmdClearColorImage(q->s->cmd, handle, GENERAL, &value.color, 1, &range);
   else
      vkCmdClearDepthStencilImage(q->s->cmd, handle, GENERAL, &value.depthStencil, 1, &range);
   scene_sync(q->s);
}

/* ---- Passes ---- */

static void
toggle_query(sequence *q)
{
   if (q->is_counting)
      vkCmdEndQuery(q->s->cmd, q->pool, q->num_queries++);
   else
      vkCmdBeginQuery(q->s->cmd, q->pool, q->num_queries, VK_QUERY_CONTROL_PRECISE_BIT);
   q->is_counting = !q->is_counting;
}

static void
record_steps(sequence *q, unsigned count)
{
   static void (*const steps[])(sequence *) = {
      sequence_bind_pipeline,
      sequence_bind_pipeline,
      sequence_bind_pipeline,
      sequence_bind_vertices,
      sequence_bind_indices,
      sequence_bind_texture,
      toggle_query,
      clear_attachment,
      sequence_change_dynamic_state,
      sequence_change_dynamic_state,
   };
   if (q->bound.pipeline)
      sequence_set_dynamic_state(q, VK_DYNAMIC_STATE_SCISSOR); /* for the new area */
   else
      sequence_bind_all(q);
   for (unsigned i = 0; i < count; i++) {
      steps[below(q, ARRAY_SIZE(steps))](q);
      if (!one_in(q, 4))
         sequence_draw(q);
   }
   if (q->is_counting)
      toggle_query(q);
}

static void
record_in_secondary(sequence *q, unsigned count)
{
   scene *s = q->s;
   const scene_targets *t = &s->targets;
   const VkCommandBufferInheritanceRenderingInfo rendering = {
      STRUCTURE(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO),
      .colorAttachmentCount = t->num_colors,
      .pColorAttachmentFormats = t->colors,
      .depthAttachmentFormat = t->depth,
      .stencilAttachmentFormat = t->stencil,
      .rasterizationSamples = t->samples,
   };
   const VkCommandBufferBeginInfo begin = {
      STRUCTURE(COMMAND_BUFFER_BEGIN_INFO), NULL,
      VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT |
         VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
      &(VkCommandBufferInheritanceInfo){STRUCTURE(COMMAND_BUFFER_INHERITANCE_INFO), &rendering}};

   VkCommandBuffer primary = s->cmd;
   s->cmd = client_begin_secondary(s->c);
   EXPECT_OK(vkResetCommandBuffer(s->cmd, 0));
   EXPECT_OK(vkBeginCommandBuffer(s->cmd, &begin));
   q->bound = (bound){0};
   record_steps(q, count);
   EXPECT_OK(vkEndCommandBuffer(s->cmd));
   vkCmdExecuteCommands(primary, 1, &s->cmd);
   s->cmd = primary;
   q->bound = (bound){0};
}

static void
record_pass(sequence *q, model_box common, bool is_first)
{
   const bool in_secondaries = one_in(q, 3);
   q->area = random_box(q, common);
   scene_rendering rendering = {
      .area = to_rect(q->area),
      .flags = in_secondaries ? VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT : 0};
   VkClearValue values[MODEL_COLORS + 1];
   for (unsigned i = 0; i <= MODEL_COLORS; i++) {
      model_image *image = image_at(q, i);
      const picture *p = image->picture;
      if (!p)
         continue;
      if (is_first || one_in(q, 6))
         clear_image(q, image, is_first ? p->aspects : some_aspects(q, p));
      const bool keep = !one_in(q, 4);
      if (!keep)
         values[i] = clear_model(q, image, q->area, p->aspects);
      *(i < MODEL_COLORS ? &rendering.colors[i] : &rendering.depth_stencil) =
         (scene_attachment){p, .keep = keep, .clear = keep ? NULL : &values[i]};
   }

   scene *s = q->s;
   scene_begin(s, rendering);
   s->targets.size = (VkExtent2D){VIEWPORT_SIZE, VIEWPORT_SIZE};
   if (q->bound.pipeline && !in_secondaries)
      vkCmdSetViewport(s->cmd, 0, 1, &q->bound.viewport);
   for (unsigned i = 0; is_first && i < PIPELINES; i++)
      sequence_create_pipeline(q, &q->pipelines[i]);
   for (unsigned i = 0; in_secondaries && i < 2; i++)
      record_in_secondary(q, STEPS / 2);
   if (!in_secondaries)
      record_steps(q, STEPS);
   scene_end(s);
}

/* ---- Targets ---- */

/* Returns the part that all of them have. */
static model_box
create_targets(sequence *q)
{
   static const struct {
      VkFormat format;
      unsigned channels;
   } colors[] = {
      {RGBA8, 4},
      {VK_FORMAT_B8G8R8A8_UNORM, 4},
      {VK_FORMAT_R8G8_UNORM, 2},
      {VK_FORMAT_R5G6B5_UNORM_PACK16, 3},
      {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4},
      {VK_FORMAT_R32G32B32A32_SFLOAT, 4},
   };
   static const VkFormat tests[] = {VK_FORMAT_D16_UNORM, VK_FORMAT_D32_SFLOAT, DEPTH_STENCIL,
                                    DEPTH_STENCIL};
   q->model.samples = one_in(q, 3) ? MODEL_SAMPLES : 1;
   model_box common = {0, 0, MODEL_SIZE, MODEL_SIZE};
   const bool has_colors = !one_in(q, 8);
   for (unsigned i = 0; i <= MODEL_COLORS; i++) {
      model_image *image = image_at(q, i);
      const bool is_color = i < MODEL_COLORS;
      image->picture = NULL;
      if (is_color ? !has_colors || (i && one_in(q, 3)) : has_colors && one_in(q, 5))
         continue;
      const uint32_t kind = below(q, is_color ? ARRAY_SIZE(colors) : ARRAY_SIZE(tests));
      const uint32_t width = MODEL_SIZE - below(q, 2) * 9;
      const uint32_t height = MODEL_SIZE - below(q, 2) * 5;
      image->channels = is_color ? colors[kind].channels : 0;
      image->picture = PICTURE(q->s, is_color ? colors[kind].format : tests[kind],
                               .extent = {width, height}, .samples = q->model.samples);
      common = intersect(common, (model_box){0, 0, (int32_t)width, (int32_t)height});
   }
   return common;
}

/* It stores every sample as four floats, laid out as the model's are. */
static VkPipeline
create_reader(scene *s, bool has_samples, bool is_stencil)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text,
                    "layout(binding = 0) uniform %ssampler2D%s t;"
                    "layout(binding = 2) buffer B { vec4 texels[%u][%u][%u]; };"
                    "layout(local_size_x = 8, local_size_y = 4) in;"
                    "void main() {"
                    "   ivec3 at = ivec3(gl_GlobalInvocationID);"
                    "   if (all(lessThan(at.xy, textureSize(t%s))))"
                    "      texels[at.y][at.x][at.z] = vec4(texelFetch(t, at.xy, at.z));"
                    "}",
                    is_stencil ? "u" : "", has_samples ? "MS" : "", MODEL_SIZE, MODEL_SIZE,
                    MODEL_SAMPLES, has_samples ? "" : ", 0");
   return client_compute_pipeline(s->c, s->layout, util_text_string(&text));
}

static void
check_aspect(sequence *q, unsigned index, VkImageAspectFlags aspect, uint32_t seed)
{
   scene *s = q->s;
   const model_image *image = image_at(q, index);
   const uint32_t samples = q->model.samples;
   const client_buffer read = client_buffer_create(s->c, sizeof(image->texels));
   const VkImageViewCreateInfo view = {.viewType = VK_IMAGE_VIEW_TYPE_2D,
                                       .subresourceRange = {aspect}};
   scene_bind(s, (scene_resources){picture_view(s, image->picture, view), .buffer = read.buffer});
   vkCmdBindPipeline(s->cmd, VK_PIPELINE_BIND_POINT_COMPUTE,
                     q->readers[samples > 1][aspect == STENCIL]);
   vkCmdDispatch(s->cmd, MODEL_SIZE / 8, MODEL_SIZE / 4, samples);
   scene_run(s);

   const VkExtent3D size = image->picture->info.extent;
   const float(*got)[MODEL_SIZE][MODEL_SAMPLES][4] = (const void *)read.bytes;
   for (uint32_t i = 0; i < size.width * size.height * samples; i++) {
      const uint32_t sample = i % samples, x = i / samples % size.width,
                     y = i / samples / size.width;
      for (unsigned channel = 0; channel < MAX2(image->channels, 1); channel++) {
         const float want = image->texels[y][x][sample][channel + (aspect == STENCIL)];
         if (!(fabsf(got[y][x][sample][channel] - want) < 0.001f)) {
            FAIL("seed %u: image %u, aspect %u, pixel (%u, %u), sample %u, channel %u: %g, not %g",
                 seed, index, aspect, x, y, sample, channel, got[y][x][sample][channel], want);
         }
      }
   }
}

static void
run_sequence(sequence *q, uint32_t seed)
{
   scene *s = q->s;
   q->random.state = seed;
   q->bound = (bound){0};
   q->num_queries = 0;
   memset(q->counts, 0, sizeof(q->counts));
   CLIENT_CREATE(s->c, QueryPool, &q->pool, STRUCTURE(QUERY_POOL_CREATE_INFO),
                 .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = ARRAY_SIZE(q->counts));
   vkCmdResetQueryPool(s->cmd, q->pool, 0, ARRAY_SIZE(q->counts));

   const model_box common = create_targets(q);
   for (unsigned pass = 0; pass < PASSES; pass++)
      record_pass(q, common, pass == 0);

   for (unsigned i = 0; i <= MODEL_COLORS; i++) {
      const picture *p = image_at(q, i)->picture;
      for (uint64_t aspects = p ? p->aspects : 0; aspects;)
         check_aspect(q, i, 1u << util_take_bit(&aspects), seed);
   }
   for (uint32_t i = 0; i < q->num_queries; i++) {
      uint32_t count;
      EXPECT_OK(vkGetQueryPoolResults(s->c->device, q->pool, i, 1, 4, &count, 4, 0));
      if (count != q->counts[i])
         FAIL("seed %u: query %u counted %u samples, not %u", seed, i, count, q->counts[i]);
   }
}

TEST(sequence, of_random_commands_agrees_with_a_model)
{
   sequence *q = util_znew(&test_job()->arena, sequence, 1);
   /* The layer warns of outputs that go to a gap between attachments, which is allowed. */
   scene *s = q->s = scene_open(CLIENT_UNVALIDATED);
   for (unsigned i = 0; i < 4; i++)
      q->readers[i / 2][i % 2] = create_reader(s, i / 2, i % 2);
   sequence_init(q);

   const char *wanted = getenv("SEQUENCES");
   const unsigned long count = wanted ? strtoul(wanted, NULL, 10) : DEFAULT_SEQUENCES;
   const size_t kept = s->c->objects.count;
   for (uint32_t seed = 0; seed < count; seed++) {
      run_sequence(q, seed);
      scene_release(s, kept);
   }
   scene_close(s);
}
