/* The pipelines, state and draws of a sequence. */
#include "vulkan/sequence.h"

#include <math.h>

#define RECTS 16
#define RESTART UINT32_MAX

#define VERTEX_SHADER(inputs, place, tint)                                                         \
   inputs "layout(location = 0) flat out vec4 tint;"                                               \
          "void main() { gl_Position = at(" place "); gl_PointSize = 2; tint = " tint "; }"

#define FRAGMENT_SHADER(rest)                                                                      \
   "layout(constant_id = 0) const bool checkered = false;"                                         \
   "layout(constant_id = 1) const bool textured = false;"                                          \
   "layout(binding = 0) uniform sampler2D t;"                                                      \
   "layout(location = 0) flat in vec4 tint;"                                                       \
   "layout(location = 0) out vec4 colors[3];"                                                      \
   "void main() {"                                                                                 \
   "   vec4 c = textured ? texture(t, vec2(0.5)) : tint;"                                          \
   "   if (checkered && int(gl_FragCoord.x + gl_FragCoord.y) % 2 == 0) discard;"                   \
   "   colors = vec4[](c, c.gbar, c.barg);" rest "}"

static const uint32_t index_words[] = {0, 1, 2, 3, 0, 1, 3,       2, 0, 1, 2,
                                       2, 1, 3, 0, 1, 2, RESTART, 2, 1, 3};

/* ---- Pipelines ---- */

static VkStencilOpState
random_face(sequence *q)
{
   VkStencilOpState face = {0};
   face.failOp = below(q, 8);
   face.passOp = below(q, 8);
   face.depthFailOp = below(q, 8);
   face.compareOp = one_in(q, 2) ? VK_COMPARE_OP_ALWAYS : below(q, 8);
   face.compareMask = below(q, 256);
   face.writeMask = below(q, 256);
   face.reference = below(q, 256);
   return face;
}

static VkPipelineColorBlendAttachmentState
random_blend(sequence *q, const picture *target)
{
   const uint32_t factors = VK_BLEND_FACTOR_SRC_ALPHA_SATURATE + 1;
   VkPipelineColorBlendAttachmentState blend = {0};
   blend.blendEnable =
      one_in(q, 2) && target && target->info.format != VK_FORMAT_R32G32B32A32_SFLOAT;
   blend.srcColorBlendFactor = below(q, factors);
   blend.dstColorBlendFactor = below(q, factors - 1);
   blend.colorBlendOp = below(q, VK_BLEND_OP_MAX + 1);
   blend.srcAlphaBlendFactor = below(q, factors);
   blend.dstAlphaBlendFactor = below(q, factors - 1);
   blend.alphaBlendOp = below(q, VK_BLEND_OP_MAX + 1);
   blend.colorWriteMask = one_in(q, 3) ? below(q, 16) : 0xf;
   return blend;
}

static void
choose_fixed_state(sequence *q, recipe *r)
{
   static const VkPrimitiveTopology topologies[] = {
      VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
      VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,  VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN,
      VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
   };
   r->assembly.topology = topologies[below(q, ARRAY_SIZE(topologies))];
   r->assembly.primitiveRestartEnable = r->assembly.topology == topologies[0] && one_in(q, 2);
   r->raster.cullMode = one_in(q, 3) ? below(q, 4) : 0;
   r->raster.frontFace = below(q, 2);
   r->raster.rasterizerDiscardEnable = one_in(q, 16);
   r->tests.depthTestEnable = !one_in(q, 3);
   r->tests.depthWriteEnable = !one_in(q, 3);
   r->tests.depthCompareOp = below(q, 8);
   r->tests.stencilTestEnable = one_in(q, 2);
   r->tests.front = random_face(q);
   r->tests.back = random_face(q);
   bits_to_color(below(q, 16), r->blend.blendConstants);
   for (unsigned i = 0; i < MODEL_COLORS; i++)
      r->blends[i] = random_blend(q, q->model.colors[i].picture);
   for (VkDynamicState state = VK_DYNAMIC_STATE_BLEND_CONSTANTS;
        state <= VK_DYNAMIC_STATE_STENCIL_REFERENCE; state++) {
      if (state != VK_DYNAMIC_STATE_DEPTH_BOUNDS && one_in(q, 2))
         r->dynamic[r->num_dynamic++] = state;
   }
}

void
sequence_create_pipeline(sequence *q, pipeline *p)
{
   *p = (pipeline){*q->recipes[0], .sample_mask = one_in(q, 4) ? below(q, 16) : 0xf};
   const bool shades = !one_in(q, 6);
   p->fetches = one_in(q, 2);
   p->writes_depth = shades && one_in(q, 4);
   p->table = below(q, 2);
   for (unsigned i = 0; i < 2; i++)
      p->constants[i] = shades && one_in(q, 3);

   recipe *r = &p->state;
   choose_fixed_state(q, r);
   r->multisample.pSampleMask = &p->sample_mask;
   for (unsigned i = 0; !shades && i < MODEL_COLORS; i++)
      r->blends[i].colorWriteMask = 0;

   recipe given = *r;
   const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}};
   given.stages[0] = q->recipes[p->fetches]->stages[0];
   given.stages[1] = q->recipes[p->writes_depth]->stages[1];
   given.stages[1].pSpecializationInfo = &(VkSpecializationInfo){2, entries, 8, p->constants};
   given.stages[1].module = shades ? given.stages[1].module : VK_NULL_HANDLE;
   given.input.vertexBindingDescriptionCount = p->fetches ? 2 : 0;
   given.input.vertexAttributeDescriptionCount = p->fetches ? 2 : 0;
   given.input.pVertexBindingDescriptions = (VkVertexInputBindingDescription[]){
      {0, sizeof(vertex)}, {1, sizeof(float[4]), VK_VERTEX_INPUT_RATE_INSTANCE}};
   given.input.pVertexAttributeDescriptions = (VkVertexInputAttributeDescription[]){
      {0, 0, VK_FORMAT_R32G32_SFLOAT, p->table * 8}, {1, 1, VK_FORMAT_R32G32B32A32_SFLOAT}};
   p->handle = recipe_build(q->s, &given);
}

/* ---- State ---- */

static void
copy_state(VkDynamicState state, recipe *to, const recipe *from)
{
   VkStencilOpState *faces[] = {&to->tests.front, &to->tests.back};
   const VkStencilOpState *sources[] = {&from->tests.front, &from->tests.back};
   if (state == VK_DYNAMIC_STATE_BLEND_CONSTANTS)
      memcpy(to->blend.blendConstants, from->blend.blendConstants, sizeof(float[4]));
   for (unsigned i = 0; i < 2; i++) {
      if (state == VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK)
         faces[i]->compareMask = sources[i]->compareMask;
      if (state == VK_DYNAMIC_STATE_STENCIL_WRITE_MASK)
         faces[i]->writeMask = sources[i]->writeMask;
      if (state == VK_DYNAMIC_STATE_STENCIL_REFERENCE)
         faces[i]->reference = sources[i]->reference;
   }
}

static void
set_viewport(sequence *q)
{
   VkViewport *v = &q->bound.viewport;
   *v = (VkViewport){.width = VIEWPORT_SIZE, .height = VIEWPORT_SIZE};
   v->x = (float)below(q, 12) - 4;
   v->y = (float)below(q, 12) - 4;
   if (one_in(q, 3)) {
      v->y += v->height;
      v->height = -v->height;
   }
   v->minDepth = one_in(q, 3);
   v->maxDepth = 1 - v->minDepth;
   vkCmdSetViewport(q->s->cmd, 0, 1, v);
}

void
sequence_set_dynamic_state(sequence *q, VkDynamicState state)
{
   VkCommandBuffer cmd = q->s->cmd;
   recipe fresh = {0};
   choose_fixed_state(q, &fresh);
   copy_state(state, &q->bound.state, &fresh);
   q->bound.set_states |= 1u << state;
   if (state == VK_DYNAMIC_STATE_VIEWPORT)
      set_viewport(q);
   if (state == VK_DYNAMIC_STATE_SCISSOR) {
      q->bound.scissor = random_box(q, q->area);
      const VkRect2D scissor = to_rect(q->bound.scissor);
      vkCmdSetScissor(cmd, 0, 1, &scissor);
   }
   if (state == VK_DYNAMIC_STATE_BLEND_CONSTANTS)
      vkCmdSetBlendConstants(cmd, fresh.blend.blendConstants);
   for (VkStencilFaceFlags flag = 1; flag <= VK_STENCIL_FACE_BACK_BIT; flag++) {
      const VkStencilOpState *face = flag == 1 ? &fresh.tests.front : &fresh.tests.back;
      if (state == VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK)
         vkCmdSetStencilCompareMask(cmd, flag, face->compareMask);
      if (state == VK_DYNAMIC_STATE_STENCIL_WRITE_MASK)
         vkCmdSetStencilWriteMask(cmd, flag, face->writeMask);
      if (state == VK_DYNAMIC_STATE_STENCIL_REFERENCE)
         vkCmdSetStencilReference(cmd, flag, face->reference);
   }
}

void
sequence_change_dynamic_state(sequence *q)
{
   sequence_set_dynamic_state(q, q->bound.state.dynamic[below(q, q->bound.state.num_dynamic)]);
}

/* A value that was set lasts through every pipeline for which it is dynamic. */
void
sequence_bind_pipeline(sequence *q)
{
   bound *b = &q->bound;
   const pipeline *p = &q->pipelines[below(q, PIPELINES)];
   vkCmdBindPipeline(q->s->cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, p->handle);
   const recipe before = b->state;
   const uint32_t was_set = b->set_states;
   b->pipeline = p;
   b->state = p->state;
   b->set_states = 0;
   for (uint32_t i = 0; i < p->state.num_dynamic; i++) {
      const VkDynamicState state = p->state.dynamic[i];
      b->set_states |= 1u << state;
      if (was_set >> state & 1)
         copy_state(state, &b->state, &before);
      else
         sequence_set_dynamic_state(q, state);
   }
}

void
sequence_bind_vertices(sequence *q)
{
   q->bound.first_rect = below(q, RECTS / 2);
   q->bound.first_color = below(q, 8);
   vkCmdBindVertexBuffers(q->s->cmd, 0, 2, (VkBuffer[]){q->vertices.buffer, q->colors.buffer},
                          (VkDeviceSize[]){q->bound.first_rect * sizeof(vertex[4]),
                                           q->bound.first_color * sizeof(float[4])});
}

void
sequence_bind_indices(sequence *q)
{
   const bool wide = q->bound.wide_indices = one_in(q, 2);
   vkCmdBindIndexBuffer(q->s->cmd, q->indices[wide].buffer, 0,
                        wide ? VK_INDEX_TYPE_UINT32 : VK_INDEX_TYPE_UINT16);
}

void
sequence_bind_texture(sequence *q)
{
   q->bound.texture = below(q, 2);
   scene_bind(q->s, (scene_resources){.texture = q->textures[q->bound.texture]->view});
}

void
sequence_bind_all(sequence *q)
{
   sequence_bind_pipeline(q);
   sequence_bind_vertices(q);
   sequence_bind_indices(q);
   sequence_bind_texture(q);
}

/* ---- Draws ---- */

static void
record_draw(sequence *q, uint32_t first_vertex, uint32_t first_instance)
{
   const VkPipelineInputAssemblyStateCreateInfo *assembly = &q->bound.state.assembly;
   const bool is_list = assembly->topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
   const bool is_fan = assembly->topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN;
   const bool restarts = assembly->primitiveRestartEnable;
   const uint32_t first = is_fan ? 4 : is_list ? 8 : restarts ? 14 : 0;
   const uint32_t count = is_list ? 6 : restarts ? 7 : 4;
   const bool indexed = is_list || is_fan || one_in(q, 2), indirect = one_in(q, 4);

   scene *s = q->s;
   if (indexed && indirect) {
      VkBuffer record =
         SCENE_ARRAY(s, uint32_t, count, 1, first, first_vertex, first_instance).buffer;
      vkCmdDrawIndexedIndirect(s->cmd, record, 0, 1, 0);
   } else if (indirect) {
      VkBuffer record = SCENE_ARRAY(s, uint32_t, 4, 1, first_vertex, first_instance).buffer;
      vkCmdDrawIndirect(s->cmd, record, 0, 1, 0);
   } else if (indexed) {
      vkCmdDrawIndexed(s->cmd, count, 1, first, (int32_t)first_vertex, first_instance);
   } else {
      vkCmdDraw(s->cmd, 4, 1, first_vertex, first_instance);
   }
}

static model_box
viewport_box(const VkViewport *v)
{
   const int32_t left = (int32_t)v->x, top = (int32_t)fminf(v->y, v->y + v->height);
   return (model_box){left, top, left + VIEWPORT_SIZE, top + VIEWPORT_SIZE};
}

/* `rect` has two opposite corners, in the viewport's pixels. */
static uint32_t
model_primitives(sequence *q, model_draw draw, const float rect[4])
{
   const VkViewport *v = &q->bound.viewport;
   const model_box visible = intersect(q->bound.scissor, viewport_box(v));
   int32_t x[2], y[2];
   for (size_t i = 0; i < 2; i++) {
      x[i] = (int32_t)(v->x + rect[2 * i]);
      y[i] = (int32_t)(v->y + rect[2 * i + 1] * v->height / VIEWPORT_SIZE);
   }

   const VkPipelineRasterizationStateCreateInfo *raster = &draw.state->raster;
   if (raster->rasterizerDiscardEnable)
      return 0;
   if (draw.state->assembly.topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST) {
      uint32_t passed = 0;
      draw.front_facing = true;
      for (unsigned i = 0; i < 4; i++) {
         const model_box square = {x[i % 2] - 1, y[i / 2] - 1, x[i % 2] + 1, y[i / 2] + 1};
         draw.box = intersect(square, visible);
         passed += model_rasterize(&q->model, &draw);
      }
      return passed;
   }

   const bool clockwise = (x[1] > x[0]) == (y[1] > y[0]);
   draw.front_facing = clockwise == (raster->frontFace == VK_FRONT_FACE_CLOCKWISE);
   if (raster->cullMode & (draw.front_facing ? VK_CULL_MODE_FRONT_BIT : VK_CULL_MODE_BACK_BIT))
      return 0;
   const model_box box = {MIN2(x[0], x[1]), MIN2(y[0], y[1]), MAX2(x[0], x[1]), MAX2(y[0], y[1])};
   draw.box = intersect(box, visible);
   return model_rasterize(&q->model, &draw);
}

/* Its corners are far enough inside the viewport for points. */
static void
random_rect(sequence *q, float rect[4])
{
   for (unsigned i = 0; i < 4; i++)
      rect[i] = (float)(1 + below(q, VIEWPORT_SIZE - 1));
}

void
sequence_draw(sequence *q)
{
   const bound *b = &q->bound;
   const pipeline *p = b->pipeline;
   scene_constants constants = {.depth = random_depth(q)};
   random_rect(q, constants.rect);
   bits_to_color(below(q, 16), constants.color.float32);
   scene_push(q->s, constants);

   const uint32_t rect_index = below(q, RECTS / 2), color_index = below(q, 8);
   record_draw(q, rect_index * 4, color_index);

   const bool flips = p->writes_depth || b->viewport.minDepth == 1;
   model_draw expected = {&b->state, .checkered = p->constants[0],
                          .depth = flips ? 1 - constants.depth : constants.depth};
   memcpy(expected.color, constants.color.float32, sizeof(expected.color));
   if (p->fetches) {
      const vertex *corners =
         (const vertex *)q->vertices.bytes + (b->first_rect + rect_index) * 4UL;
      memcpy(&constants.rect[0], corners[0].places[p->table], sizeof(float[2]));
      memcpy(&constants.rect[2], corners[3].places[p->table], sizeof(float[2]));
      bits_to_color(b->first_color + color_index, expected.color);
   }
   if (p->constants[1])
      memcpy(expected.color, scene_color(b->texture ? 'c' : 'r').float32, sizeof(expected.color));
   const uint32_t passed = model_primitives(q, expected, constants.rect);
   q->counts[q->num_queries] += q->is_counting ? passed : 0;
}

/* ---- What all seeds share ---- */

static void
create_buffers(sequence *q)
{
   vertex vertices[RECTS][4];
   for (unsigned i = 0; i < RECTS * 2; i++) {
      float rect[4];
      random_rect(q, rect);
      for (unsigned corner = 0; corner < 4; corner++) {
         float *place = vertices[i / 2][corner].places[i % 2];
         place[0] = rect[corner & 1 ? 2 : 0];
         place[1] = rect[corner & 2 ? 3 : 1];
      }
   }
   float colors[16][4];
   for (uint32_t i = 0; i < ARRAY_SIZE(colors); i++)
      bits_to_color(i, colors[i]);
   uint16_t halves[ARRAY_SIZE(index_words)];
   for (size_t i = 0; i < ARRAY_SIZE(halves); i++)
      halves[i] = (uint16_t)index_words[i];

   q->vertices = scene_buffer(q->s, vertices, sizeof(vertices));
   q->colors = scene_buffer(q->s, colors, sizeof(colors));
   q->indices[0] = scene_buffer(q->s, halves, sizeof(halves));
   q->indices[1] = scene_buffer(q->s, index_words, sizeof(index_words));
}

void
sequence_init(sequence *q)
{
   scene *s = q->s;
   q->recipes[0] = recipe_create(s, VERTEX_SHADER("", "corner()", "p.color"), FRAGMENT_SHADER(""));
   q->recipes[1] = recipe_create(
      s,
      VERTEX_SHADER("layout(location = 0) in vec2 place; layout(location = 1) in vec4 color;",
                    "place", "color"),
      FRAGMENT_SHADER("gl_FragDepth = 1 - p.depth;"));
   for (unsigned i = 0; i < 2; i++) {
      q->textures[i] = PICTURE(s, RGBA8, .extent = {1, 1});
      picture_paint(s, q->textures[i], i ? "c" : "r");
   }
   create_buffers(q);
}
