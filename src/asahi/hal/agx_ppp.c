/* State updates for the primitive processing pipeline (PPP), which is all from the vertex shader's
 * outputs to the start of the fragment shader. An update is a header, then the words that it names,
 * in the order of its bits.
 */
#include "asahi/hal/agx_render.h"

#define MAX_UPDATE_WORDS 40

enum {
   HAS_CONTROL = 0,
   HAS_SHADER_CONTROL = 1,
   HAS_FRONT = 2, /* the face, its second word and its stencil */
   HAS_BACK = 5,
   HAS_TABLE_INDICES = 8,
   HAS_REGION = 10,
   HAS_VIEWPORT = 11,
   HAS_W_CLAMP = 16,
   HAS_OUTPUT_SELECT = 17,
   HAS_VARYING_COUNTS = 18,
   HAS_HALF_VARYING_COUNTS = 19,
   HAS_CULL = 21,
   HAS_CULL_2 = 22,
   HAS_SHADER = 23,
   HAS_OCCLUSION = 24,
   HAS_OCCLUSION_2 = 25,
   HAS_OUTPUT_UNKNOWN = 26,
   HAS_OUTPUT_SIZE = 27,
   HAS_VARYINGS_2 = 28,
};

#define CONTROL_UNKNOWN (1u << 9)
#define CONTROL_COUNTS_SAMPLES (2u << 14)
#define CONTROL_SCISSOR (1u << 16)
#define CONTROL_DEPTH_BIAS (1u << 17)
#define CONTROL_TWO_SIDED_STENCIL (3u << 18)
#define CONTROL_NO_SHADER (1u << 21)
#define CONTROL_NO_MERGING (1u << 26)
#define CONTROL_TRANSLUCENT (1u << 29)
#define CONTROL_PUNCH_THROUGH (1u << 30)

#define FACE_KEEPS_DEPTH (1u << 21)
#define FACE_DEPTH_UNCHANGED (3u << 22)
#define FACE_OF_LINE (1u << 28)
#define FACE_OF_POINT (4u << 28)

#define SELECT_VARYINGS (1u << 16)
#define SELECT_POINT_SIZE (1u << 18)
#define SELECT_LAYER_AND_VIEWPORT (3u << 19)
#define SELECT_Z (1u << 21)

#define CULL_CLIPS_DEPTH (1u << 10)
#define CULL_CLAMPS_DEPTH (1u << 11)
#define CULL_WHOLE_PIXELS (1u << 15)
#define CULL_COUNTER_CLOCKWISE (1u << 16)
#define CULL_EVERYTHING (1u << 17)
#define CULL_2_CLAMPS_W (1u << 5)

#define REGION_TILE 32
#define REGION_ENABLED (1u << 31)

#define BINDING_LINEAR (3u << 2)
#define BINDING_PERSPECTIVE (7u << 2)
#define BINDING_OF_Z (1u << 5)
#define BINDING_OF_POINT (2u << 5)

typedef struct update {
   uint32_t words[MAX_UPDATE_WORDS];
   uint32_t count;
} update;

/* A draw's state, with what its shaders were compiled to. */
typedef struct draw {
   const hal_draw_state *state;
   agx_shader_info vertex, fragment; /* the second is zeros unless `shades` */
   bool shades, has_triangles;
} draw;

static void
add(update *u, unsigned part, uint32_t word)
{
   assert(u->count < MAX_UPDATE_WORDS && !(u->words[0] >> part >> 1));
   u->words[0] |= 1u << part;
   u->words[u->count++] = word;
}

static void
emit(hal_cmd *cmd, const update *u)
{
   uint64_t address = 0;
   hal_cmd_upload(cmd, u->words, u->count * sizeof(uint32_t), &address);
   agx_render_emit(cmd, (uint32_t[]){(uint32_t)(address >> 32) | u->count << 8, (uint32_t)address},
                   2);
}

void
agx_emit_first_ppp(hal_cmd *cmd)
{
   update u = {.count = 1};
   add(&u, HAS_W_CLAMP, util_float_bits(1e-10f));
   add(&u, HAS_CULL_2, CULL_2_CLAMPS_W);
   add(&u, HAS_OCCLUSION_2, 0);
   add(&u, HAS_OUTPUT_UNKNOWN, 0);
   add(&u, HAS_VARYINGS_2, 0);
   add(&u, HAS_VARYINGS_2, 0);
   emit(cmd, &u);
}

static void
add_controls(update *u, const draw *d)
{
   const hal_draw_state *state = d->state;
   add(u, HAS_CONTROL,
       CONTROL_UNKNOWN | CONTROL_SCISSOR |
          (state->occlusion_counters ? CONTROL_COUNTS_SAMPLES : 0) |
          (state->raster.depth_bias ? CONTROL_DEPTH_BIAS : 0) |
          (state->depth_stencil.stencil_test ? CONTROL_TWO_SIDED_STENCIL : 0) |
          (d->has_triangles ? 0 : CONTROL_NO_MERGING));
   add(u, HAS_SHADER_CONTROL,
       CONTROL_UNKNOWN | (d->shades ? 0 : CONTROL_NO_SHADER) |
          (d->fragment.fs.needs_quads ? CONTROL_NO_MERGING : 0) |
          (d->fragment.fs.is_translucent ? CONTROL_TRANSLUCENT : 0) |
          (d->fragment.fs.tests_in_shader ? CONTROL_PUNCH_THROUGH : 0));
}

/* A shader with side effects claims to change the depth, so that no fragment is rejected before it
 * has run. Comparisons and stencil operations are numbered as in Vulkan.
 */
static void
add_face(update *u, const draw *d, unsigned part, hal_stencil_face stencil)
{
   const hal_raster *raster = &d->state->raster;
   const hal_depth_stencil *tests = &d->state->depth_stencil;
   if (!tests->stencil_test)
      stencil = (hal_stencil_face){
         .compare = HAL_COMPARE_ALWAYS, .compare_mask = 0xff, .write_mask = 0xff};
   uint32_t line_width = hal_fixed_point(raster->line_width, 1.0f / 16, 16, 9, 4) - 1;
   uint32_t compare = tests->depth_test ? tests->depth_compare : HAL_COMPARE_ALWAYS;
   bool changes_depth = d->fragment.fs.writes_depth || d->fragment.fs.writes_memory;

   add(u, part,
       stencil.reference | line_width << 8 | (uint32_t)raster->polygon_mode << 18 |
          (tests->depth_write ? 0 : FACE_KEEPS_DEPTH) | compare << 24);
   add(u, part + 1,
       FACE_KEEPS_DEPTH | (changes_depth ? 0 : FACE_DEPTH_UNCHANGED) | HAL_COMPARE_ALWAYS << 24 |
          (d->has_triangles                          ? 0
           : raster->topology == HAL_TOPOLOGY_POINTS ? FACE_OF_POINT
                                                     : FACE_OF_LINE));
   add(u, part + 2,
       (uint32_t)(stencil.write_mask | stencil.compare_mask << 8 | stencil.pass << 16 |
                  stencil.depth_fail << 19 | stencil.fail << 22 | stencil.compare << 25));
}

/* Nothing clips to the viewport but the scissor. Gives the first pixel and the one after the last.
 */
static void
clip_span(float start, float length, int32_t first, uint32_t count, uint32_t span[2])
{
   const float low = (float)first, high = low + (float)count;
   span[0] = (uint32_t)fminf(fmaxf(ceilf(fminf(start, start + length) - 0.5f), low), high);
   span[1] = (uint32_t)fminf(fmaxf(ceilf(fmaxf(start, start + length) - 0.5f), low), high);
}

/* With 16-bit depth the hardware adds the constant as it is. */
static uint32_t
add_depth_bias(hal_cmd *cmd, const hal_raster *raster)
{
   util_format depth = cmd->pass.attachments[HAL_ATTACHMENT_DEPTH].view.format;
   float unit = util_format_bytes(depth) == 2 ? 0x1p-15f : 1;
   const float entry[3] = {raster->bias_constant * unit, raster->bias_slope, raster->bias_clamp};
   agx_table *table = &agx_render_of(cmd)->depth_biases;
   return raster->depth_bias || !table->count ? agx_table_add(cmd, table, entry, sizeof(entry)) : 0;
}

static void
add_viewport(hal_cmd *cmd, update *u, const hal_draw_state *state)
{
   const hal_viewport *v = &state->viewport;
   uint32_t x[2], y[2];
   clip_span(v->x, v->width, state->scissor.x, state->scissor.width, x);
   clip_span(v->y, v->height, state->scissor.y, state->scissor.height, y);
   const hal_depth_limits limits = hal_find_depth_limits(v, state->raster.depth_clamp);
   const uint32_t scissor[4] = {x[1] | x[0] << 16, y[1] | y[0] << 16, util_float_bits(limits.low),
                                util_float_bits(limits.high)};
   uint32_t index = agx_table_add(cmd, &agx_render_of(cmd)->scissors, scissor, sizeof(scissor));
   add(u, HAS_TABLE_INDICES, index | add_depth_bias(cmd, &state->raster) << 16);

   const uint32_t last = HAL_MAX_IMAGE_SIZE - 1;
   add(u, HAS_REGION,
       (MAX2(x[1], 1) - 1) / REGION_TILE | MIN2(x[0], last) / REGION_TILE << 16 | REGION_ENABLED);
   add(u, HAS_REGION, (MAX2(y[1], 1) - 1) / REGION_TILE | MIN2(y[0], last) / REGION_TILE << 16);

   const float transform[] = {v->x + v->width / 2, v->width / 2, v->y + v->height / 2,
                              v->height / 2,       v->min_depth, v->max_depth - v->min_depth};
   add(u, HAS_VIEWPORT, 0);
   for (unsigned i = 0; i < ARRAY_SIZE(transform); i++)
      add(u, HAS_VIEWPORT, util_float_bits(transform[i]));
}

static void
add_outputs(update *u, const draw *d)
{
   const uint8_t *counts = d->vertex.vs.num_varyings;
   add(u, HAS_OUTPUT_SELECT,
       (uint32_t)util_mask(d->vertex.vs.num_clip_distances) |
          (d->vertex.vs.writes_point_size ? SELECT_POINT_SIZE : 0) |
          (d->vertex.vs.writes_layer ? SELECT_LAYER_AND_VIEWPORT : 0) |
          (d->fragment.fs.iterates ? SELECT_VARYINGS : 0) |
          (d->fragment.fs.reads_z ? SELECT_Z : 0));
   add(u, HAS_VARYING_COUNTS, (uint32_t)(counts[0] | counts[1] << 8 | counts[2] << 16));
   add(u, HAS_HALF_VARYING_COUNTS, 0);
}

static void
add_culling(update *u, const draw *d)
{
   const hal_raster *raster = &d->state->raster;
   bool has_lines = !d->has_triangles && raster->topology != HAL_TOPOLOGY_POINTS;
   add(u, HAS_CULL,
       raster->cull_front | raster->cull_back << 1 | (agx_provoking_vertex(raster) + 1) << 7 |
          (raster->no_depth_clip ? CULL_CLAMPS_DEPTH : CULL_CLIPS_DEPTH) |
          (has_lines && raster->bresenham_lines ? CULL_WHOLE_PIXELS : 0) |
          (raster->front_clockwise ? 0 : CULL_COUNTER_CLOCKWISE) |
          (raster->discard ? CULL_EVERYTHING : 0));
}

/* Says which slot feeds each coefficient register. The slots are W, then Z if it is read, then the
 * vertex shader's varyings. One that it did not write reads W.
 */
static void
bind_coefficients(hal_cmd *cmd, const draw *d)
{
   static const uint32_t flat_from[] = {0 << 2, 6 << 2, 2 << 2};
   const uint32_t models[AGX_SHADING_COUNT] = {
      [AGX_SHADING_PERSPECTIVE] = BINDING_PERSPECTIVE,
      [AGX_SHADING_FLAT] = flat_from[agx_provoking_vertex(&d->state->raster)],
      [AGX_SHADING_LINEAR] = BINDING_LINEAR,
   };
   const uint8_t *counts = d->vertex.vs.num_varyings;
   const uint32_t position_words = 4, first_slot = 1 + d->fragment.fs.reads_z;
   uint32_t words[3 + SHADER_SLOT_COUNT], count = 1, next = AGX_FIRST_COEFFICIENT;
   words[count++] = BINDING_LINEAR | AGX_COEFFICIENT_INVERSE_W << 16;
   if (d->fragment.fs.reads_z)
      words[count++] = BINDING_LINEAR | BINDING_OF_Z | 1 << 8 | AGX_COEFFICIENT_Z << 16;

   for (unsigned slot = 0; slot < SHADER_SLOT_COUNT; slot++) {
      uint32_t size = d->fragment.fs.slot_sizes[slot], output = d->vertex.vs.slot_outputs[slot];
      if (!size)
         continue;
      uint32_t source = slot == AGX_SLOT_POINT_COORD ? BINDING_OF_POINT
                        : output == AGX_NO_VARYING   ? 0
                                                     : (first_slot + output - position_words) << 8;
      words[count++] = (size - 1) | models[d->fragment.fs.slot_shading[slot]] | source | next << 16;
      next += size;
   }
   words[0] = (first_slot + counts[0] + counts[1] + counts[2]) | next << 8;

   agx_render *render = agx_render_of(cmd);
   uint64_t address = 0;
   hal_cmd_upload(cmd, words, count * sizeof(*words), &address);
   render->bindings = agx_usc_offset(cmd->device, address);
   render->num_bindings = count - 1;
}

static void
add_shader(hal_cmd *cmd, update *u, const draw *d, const shader_root *root)
{
   const hal_shader *shader = d->state->program.fragment;
   const agx_render *render = agx_render_of(cmd);
   bool iterates = d->fragment.fs.iterates;
   add(u, HAS_SHADER, agx_shader_counts(shader) | (iterates ? render->num_bindings << 16 : 0));
   add(u, HAS_SHADER, agx_upload_usc_words(cmd, shader, root, (agx_usc_draw){&render->tile}));
   add(u, HAS_SHADER, iterates ? render->bindings : 0);
   add(u, HAS_SHADER, 0);
}

static draw
describe_draw(const hal_draw_state *state)
{
   draw d = {state, agx_get_shader_info(&state->program.vertex->info),
             .has_triangles = state->raster.topology >= HAL_TOPOLOGY_TRIANGLES};
   if (state->program.fragment && !state->raster.discard) {
      agx_shader_info fragment = agx_get_shader_info(&state->program.fragment->info);
      d.shades =
         fragment.fs.writes_tile || fragment.fs.writes_memory || fragment.fs.tests_in_shader;
      if (d.shades)
         d.fragment = fragment;
   }
   return d;
}

/* The fragment shader's words hold its part of the root, so every draw has new ones. */
void
agx_emit_ppp(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty, const shader_root *root)
{
   const draw d = describe_draw(state);
   const bool relinks = dirty & (HAL_DIRTY_PROGRAM | HAL_DIRTY_RASTER);
   update u = {.count = 1};
   if (relinks || dirty & (HAL_DIRTY_DEPTH_STENCIL | HAL_DIRTY_OCCLUSION)) {
      add_controls(&u, &d);
      add_face(&u, &d, HAS_FRONT, state->depth_stencil.front);
      add_face(&u, &d, HAS_BACK, state->depth_stencil.back);
   }
   if (dirty & (HAL_DIRTY_VIEWPORT | HAL_DIRTY_SCISSOR | HAL_DIRTY_RASTER))
      add_viewport(cmd, &u, state);
   if (relinks) {
      add_outputs(&u, &d);
      add_culling(&u, &d);
      if (d.fragment.fs.iterates)
         bind_coefficients(cmd, &d);
   }
   if (d.shades)
      add_shader(cmd, &u, &d, root);
   if (dirty & HAL_DIRTY_OCCLUSION) {
      uint64_t counter = state->occlusion_counters ? agx_occlusion_counter(state) : 0;
      add(&u, HAS_OCCLUSION, (uint32_t)(counter % AGX_OCCLUSION_WINDOW / sizeof(uint64_t)) << 17);
   }
   if (relinks)
      add(&u, HAS_OUTPUT_SIZE, d.vertex.vs.num_outputs);
   if (u.count > 1)
      emit(cmd, &u);
}
