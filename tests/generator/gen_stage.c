/* The inputs and outputs of vertex and fragment shaders.
 *
 * Interpolation need not be exact, but its true result is: a vertex gives a tame float, so a pixel
 * gets a multiple of 1/512, and the shader rounds to that. Under perspective a vertex multiplies
 * its value by w and the fragment by the interpolated 1/w, which comes to the same.
 */
#include "generator/gen_build.h"

#define VEC4 ((gen_type){GEN_FLOAT, 32, 4})
#define VARYING_LOCATIONS 28 /* all but the few that a driver may keep for built-ins */
#define FIRST_VERTEX_SLOT (GEN_AREA_WIDTH * GEN_AREA_HEIGHT)
#define MAX_CLIP_DISTANCES 8
#define WEIGHT_STEPS 32.0
#define TAME_STEPS 16.0

static gen_node *
component(generator *g, const gen_variable *variable, uint32_t index)
{
   bool is_vector = variable->type.components > 1;
   gen_node *pointer = gen_pointer(g, variable, is_vector ? gen_fixed(g, index) : NULL);
   pointer->type = gen_vector(variable->type, 1);
   return pointer;
}

static gen_node *
load_component(generator *g, const gen_variable *variable, uint32_t index)
{
   return gen_pin(gen_load(g, component(g, variable, index)));
}

static gen_variable *
add_located(generator *g, SpvStorageClass storage, gen_type type, uint32_t location)
{
   return gen_add_variable(g, (gen_variable){.type = type,
                                             .storage = storage,
                                             .binding = location,
                                             .has_location = true,
                                             .read_only = storage == SpvStorageClassInput});
}

static gen_node *
frag_coord(generator *g, unsigned axis)
{
   return load_component(
      g, gen_builtin_variable(g, SpvStorageClassInput, SpvBuiltInFragCoord, VEC4), axis);
}

gen_node *
gen_pixel(generator *g, unsigned axis)
{
   return gen_pin(GEN_APPLY(g, SpvOpConvertFToU, GEN_WORD, frag_coord(g, axis)));
}

/* ---- Reading inputs ---- */

static gen_node *
to_float32(generator *g, gen_node *x)
{
   return x->type.bits == 32 ? x : gen_pin(GEN_APPLY(g, SpvOpFConvert, GEN_REAL, x));
}

gen_node *
gen_read_input(generator *g, const gen_input *input)
{
   gen_node *x = load_component(g, input->variable, gen_below(g, input->variable->type.components));
   if (input->times_w)
      return gen_pin(GEN_APPLY(g, SpvOpFMul, GEN_REAL, x, frag_coord(g, 3)));
   return to_float32(g, x);
}

const gen_input *
gen_pick_input(generator *g)
{
   return g->inputs.count ? &g->inputs.data[gen_below(g, g->inputs.count)] : NULL;
}

static gen_node *
input_word(generator *g, const gen_input *input)
{
   return gen_snap(g, gen_read_input(g, input), input->scale);
}

static gen_node *
builtin_word(generator *g)
{
   if (g->program->stage == SHADER_STAGE_VERTEX) {
      SpvBuiltIn builtin = GEN_PICK(g, SpvBuiltInVertexIndex, SpvBuiltInInstanceIndex,
                                    SpvBuiltInBaseVertex, SpvBuiltInBaseInstance);
      return gen_builtin(g, builtin, 0);
   }
   if (gen_chance(g, 50))
      return gen_pixel(g, gen_below(g, 2));
   if (gen_chance(g, 50))
      return gen_digest(g, GEN_APPLY(g, SpvOpIsHelperInvocationEXT, GEN_BOOLEAN, NULL));
   const gen_variable *facing =
      gen_builtin_variable(g, SpvStorageClassInput, SpvBuiltInFrontFacing, GEN_BOOLEAN);
   return gen_digest(g, gen_load(g, gen_pointer(g, facing, NULL)));
}

gen_node *
gen_stage_word(generator *g, gen_request request)
{
   if (request.depth > 0 && g->program->pipeline->num_textures && gen_chance(g, 50))
      return gen_texture_word(g, request);
   if (request.uniform)
      return gen_load(g, gen_pointer(g, gen_push_constants(g), gen_fixed(g, gen_below(g, 8))));
   const gen_input *input = gen_chance(g, 65) ? gen_pick_input(g) : NULL;
   gen_node *word = input ? input_word(g, input) : builtin_word(g);
   word->pinned = false;
   return word;
}

/* ---- Declaring them ---- */

static void
declare_attributes(generator *g)
{
   const gen_attribute *attributes = g->program->pipeline->attributes;
   for (uint32_t location = 1; location < GEN_MAX_ATTRIBUTES; location++) {
      util_format format = attributes[location].format;
      if (!format || gen_chance(g, 10))
         continue;
      bool is_integer = util_format_is_integer(format);
      gen_type type = gen_vector(is_integer ? GEN_WORD : GEN_REAL, GEN_PICK(g, 1, 2, 3, 4, 4));
      const gen_variable *variable = add_located(g, SpvStorageClassInput, type, location);
      if (is_integer || util_format_get_number(format) == UTIL_NUMBER_FLOAT)
         util_vec_push(g->arena, &g->variables, variable);
      else
         util_vec_push(g->arena, &g->inputs, (gen_input){variable, gen_format_scale(format)});
   }
}

/* The variables of one location share a type and an interpolation, and may leave gaps. */
static uint32_t
add_varyings_at(generator *g, uint32_t location)
{
   const gen_pipeline *pipeline = g->program->pipeline;
   gen_varying varying = {.location = location};
   varying.interpolation = GEN_PICK(g, SpvDecorationFlat, SpvDecorationNoPerspective, 0);
   bool is_flat = varying.interpolation == SpvDecorationFlat;
   bool times_w = !varying.interpolation && pipeline->has_perspective;
   varying.type = is_flat && gen_chance(g, 75) ? GEN_WORD : GEN_REAL;
   if (!pipeline->fits_script && !times_w && gen_chance(g, 15))
      varying.type.bits = 16;
   else if (varying.type.base == GEN_UINT && gen_chance(g, 15))
      varying.type.bits = 64;
   varying.length = is_flat && location + 3 <= VARYING_LOCATIONS ? GEN_PICK(g, 0, 0, 0, 0, 3) : 0;

   unsigned width = varying.type.bits == 64 ? 2 : 1;
   for (; varying.component < 4; varying.component += varying.type.components * width) {
      varying.type.components = (uint8_t)(1 + gen_below(g, (4 - varying.component) / width));
      varying.is_constant = gen_chance(g, 12);
      varying.times_w = times_w && !varying.is_constant;
      if (gen_chance(g, 85))
         util_vec_push(g->arena, &g->varyings, varying);
   }
   return MAX2(varying.length, 1);
}

/* The first is the vertex shader's summary. */
static void
choose_varyings(generator *g)
{
   unsigned rate = GEN_PICK(g, 0, 10, 10, 25, 50, 100), summary = gen_below(g, 3);
   util_vec_push(g->arena, &g->varyings,
                 (gen_varying){.type = gen_vector(GEN_WORD, 4),
                               .location = summary,
                               .interpolation = SpvDecorationFlat});
   for (uint32_t location = summary + 1; location < VARYING_LOCATIONS;)
      location += gen_chance(g, rate) ? add_varyings_at(g, location) : 1;
}

static gen_variable *
add_varying(generator *g, SpvStorageClass storage, const gen_varying *varying)
{
   gen_variable *variable = add_located(g, storage, varying->type, varying->location);
   variable->length = varying->length;
   variable->component = varying->component;
   variable->interpolation = varying->interpolation;
   return variable;
}

/* A half has room for the weights' five bits only if the vertices give small whole numbers. */
static bool
is_smooth_half(const gen_varying *varying)
{
   return varying->type.bits == 16 && varying->interpolation != SpvDecorationFlat;
}

static void
declare_fragment_inputs(generator *g)
{
   for (uint32_t i = 0; i < g->varyings.count; i++) {
      const gen_varying *varying = &g->varyings.data[i];
      if (i > 0 && gen_chance(g, 15))
         continue;
      gen_variable *variable = add_varying(g, SpvStorageClassInput, varying);
      varying->output->reader = variable;
      if (varying->interpolation == SpvDecorationFlat) {
         util_vec_push(g->arena, &g->variables, variable);
         continue;
      }
      /* A helper lane's centroid could be anywhere. */
      variable->at_centroid = !g->helpers_matter && gen_chance(g, 15);
      double scale = WEIGHT_STEPS * (is_smooth_half(varying) ? 1 : TAME_STEPS);
      util_vec_push(g->arena, &g->inputs, (gen_input){variable, scale, varying->times_w});
   }
}

/* ---- Writing outputs ---- */

static gen_node *
store_varying(generator *g, const gen_varying *varying, uint32_t element, gen_node *value)
{
   if (is_smooth_half(varying)) {
      value = gen_pin(gen_scale(g, value, 0.25));
      value = gen_pin(GEN_GLSL(g, GLSLstd450Floor, value->type, value));
   } else if (varying->times_w) {
      SpvOp op = value->type.components > 1 ? SpvOpVectorTimesScalar : SpvOpFMul;
      value = gen_pin(GEN_APPLY(g, op, value->type, value, load_component(g, g->position, 3)));
   }
   gen_node *index = varying->length ? gen_fixed(g, element) : NULL;
   return gen_store(g, gen_pointer(g, varying->output, index), value);
}

/* Those that take any value of their type are variables like the others. */
static bool
is_assignable(const gen_varying *varying)
{
   return !varying->is_constant && !varying->times_w && !is_smooth_half(varying);
}

static void
start_varying(generator *g, gen_node *body, gen_varying *varying)
{
   gen_type type = varying->type;
   gen_node *fill = GEN_SEQUENCE(g, NULL);
   fill->variable = varying->output = add_varying(g, SpvStorageClassOutput, varying);
   gen_append(g, body, fill);
   for (uint32_t i = 0; i < MAX2(varying->length, 1); i++) {
      gen_node *value;
      if (!varying->is_constant || gen_chance(g, 30))
         value = gen_expression(g, type, (gen_request){1, varying->is_constant});
      else if (type.base == GEN_FLOAT)
         value = gen_number(g, type, gen_below(g, 32) / 2.0);
      else
         value = gen_constant(g, type, gen_random_bits(g, type.bits));
      gen_append(g, fill, gen_pin(store_varying(g, varying, i, value)));
   }
   if (is_assignable(varying))
      util_vec_push(g->arena, &g->variables, varying->output);
}

/* Some get the same value as another, which the linker may notice. */
static void
finish_varyings(generator *g, gen_node *body)
{
   gen_node *values[GEN_PAIR][4] = {{NULL}};
   for (uint32_t i = 1; i < g->varyings.count; i++) {
      const gen_varying *varying = &g->varyings.data[i];
      if (varying->is_constant || gen_chance(g, is_assignable(varying) ? 70 : 20))
         continue;
      gen_node **value = &values[varying->type.base][varying->type.components - 1];
      if (!*value || !gen_same_type((*value)->type, varying->type) || gen_chance(g, 60))
         *value = gen_expression(g, varying->type, (gen_request){1, false});
      gen_append(g, body, store_varying(g, varying, 0, *value));
   }
}

static gen_node *
store_position(generator *g)
{
   const gen_pipeline *pipeline = g->program->pipeline;
   gen_node *position = gen_pin(gen_load(g, gen_pointer(g, g->position, NULL)));
   if (pipeline->instances > 1) {
      gen_node *instance = gen_guard(g, SpvOpISub, gen_builtin(g, SpvBuiltInInstanceIndex, 0),
                                     pipeline->first_instance);
      gen_node *shift = gen_pin(GEN_APPLY(g, SpvOpConvertUToF, GEN_REAL, instance));
      gen_node *y = GEN_GLSL(g, GLSLstd450Fma, GEN_REAL, shift, load_component(g, g->position, 3),
                             load_component(g, g->position, 1));
      position =
         gen_pin(GEN_APPLY(g, SpvOpCompositeInsert, VEC4, gen_pin(y), position, gen_literal(g, 1)));
   }
   const gen_variable *output =
      gen_builtin_variable(g, SpvStorageClassOutput, SpvBuiltInPosition, VEC4);
   return gen_pin(gen_store(g, gen_pointer(g, output, NULL), position));
}

/* These change nothing that is drawn, but they move the other outputs. */
static void
store_idle_builtins(generator *g, gen_node *body)
{
   if (gen_chance(g, 15)) {
      const gen_variable *size =
         gen_builtin_variable(g, SpvStorageClassOutput, SpvBuiltInPointSize, GEN_REAL);
      gen_append(g, body, gen_store(g, gen_pointer(g, size, NULL), gen_number(g, GEN_REAL, 1)));
   }
   gen_variable clips = {.type = GEN_REAL,
                         .length = gen_chance(g, 20) ? 1 + gen_below(g, MAX_CLIP_DISTANCES) : 0,
                         .storage = SpvStorageClassOutput,
                         .binding = SpvBuiltInClipDistance};
   const gen_variable *distances = gen_add_variable(g, clips);
   for (uint32_t i = 0; i < clips.length; i++) {
      gen_node *x = gen_expression(g, GEN_REAL, (gen_request){0});
      x = gen_pin(GEN_GLSL(g, GLSLstd450FMax, GEN_REAL, x, gen_number(g, GEN_REAL, 1)));
      gen_append(g, body, gen_pin(gen_store(g, gen_pointer(g, distances, gen_fixed(g, i)), x)));
   }
}

/* It is added to what may hide a fragment, so that some are always seen. */
static gen_node *
scatter(generator *g, gen_node *word)
{
   gen_node *own = GEN_APPLY(g, SpvOpIMul, GEN_WORD, gen_invocation_index(g), gen_fixed(g, 7));
   return GEN_APPLY(g, SpvOpIAdd, GEN_WORD, word, own);
}

/* A value that the attachment holds exactly. No depth equals the cleared one. */
static gen_node *
store_attachment(generator *g, unsigned attachment, gen_request request)
{
   const gen_variable *output = g->attachments[attachment];
   util_format format = g->program->pipeline->attachments[attachment];
   gen_node *x = gen_expression(g, gen_vector(GEN_WORD, output->type.components), request);
   if (attachment == GEN_ATTACHMENT_DEPTH) {
      x = gen_guard(g, SpvOpBitwiseOr, gen_guard(g, SpvOpUMod, scatter(g, x), 160), 1);
      x = gen_pin(gen_scale(g, gen_pin(GEN_APPLY(g, SpvOpConvertUToF, GEN_REAL, x)), 1 / 256.0));
   } else if (util_format_is_integer(format)) {
      x = gen_guard(g, SpvOpBitwiseAnd, x, util_mask(util_format_channel_bits(format, 0)));
   } else {
      x = gen_guard(g, SpvOpUMod, x, 2039);
      x = gen_pin(GEN_APPLY(g, SpvOpConvertUToF, output->type, x));
   }
   return gen_store(g, gen_pointer(g, output, NULL), x);
}

static gen_node *
store_sample_mask(generator *g, gen_request request)
{
   gen_node *x = scatter(g, gen_expression(g, GEN_WORD, request));
   x = GEN_APPLY(g, SpvOpBitwiseOr, GEN_WORD, x, gen_guard(g, SpvOpShiftRightLogical, x, 1));
   return gen_store(g, gen_pointer(g, g->sample_mask, gen_fixed(g, 0)), x);
}

/* Every output is written at the start, since the shader may return early. */
static void
start_attachments(generator *g, gen_node *body)
{
   const gen_pipeline *pipeline = g->program->pipeline;
   for (unsigned i = 0; i < GEN_MAX_TARGETS; i++) {
      util_format format = pipeline->attachments[i];
      if (!format)
         continue;
      unsigned components = gen_chance(g, 50) ? 4 : util_format_channels(format);
      gen_type type = gen_vector(util_format_is_integer(format) ? GEN_WORD : GEN_REAL, components);
      g->attachments[i] = add_located(g, SpvStorageClassOutput, type, i);
   }
   if (pipeline->writes_depth)
      g->attachments[GEN_ATTACHMENT_DEPTH] =
         gen_builtin_variable(g, SpvStorageClassOutput, SpvBuiltInFragDepth, GEN_REAL);
   for (unsigned i = 0; i < GEN_ATTACHMENT_COUNT; i++) {
      if (g->attachments[i])
         gen_append(g, body, gen_pin(store_attachment(g, i, (gen_request){0})));
   }
   if (pipeline->writes_sample_mask) {
      g->sample_mask = gen_add_variable(g, (gen_variable){.type = GEN_WORD,
                                                          .length = 1,
                                                          .storage = SpvStorageClassOutput,
                                                          .binding = SpvBuiltInSampleMask});
      gen_append(g, body, gen_pin(store_sample_mask(g, (gen_request){0})));
   }
}

/* ---- A whole stage ---- */

/* A helper lane outside the area gets the slot of some pixel in it. */
static gen_node *
find_own_slot(generator *g)
{
   const gen_pipeline *p = g->program->pipeline;
   if (g->program->stage == SHADER_STAGE_VERTEX) {
      uint32_t first = p->first_vertex + p->first_instance * p->num_vertices;
      gen_node *vertex = gen_guard(g, SpvOpIAdd, gen_builtin(g, SpvBuiltInVertexIndex, 0),
                                   FIRST_VERTEX_SLOT - first);
      return gen_multiply_add(g, gen_builtin(g, SpvBuiltInInstanceIndex, 0), p->num_vertices,
                              vertex);
   }
   gen_node *x = gen_guard(g, SpvOpISub, gen_pixel(g, 0), p->origin[0]);
   gen_node *y = gen_guard(g, SpvOpISub, gen_pixel(g, 1), p->origin[1]);
   return gen_multiply_add(g, gen_guard(g, SpvOpBitwiseAnd, y, GEN_AREA_HEIGHT - 1), GEN_AREA_WIDTH,
                           gen_guard(g, SpvOpBitwiseAnd, x, GEN_AREA_WIDTH - 1));
}

void
gen_begin_stage(generator *g, gen_node *body)
{
   g->own_slot =
      gen_add_variable(g, (gen_variable){.type = GEN_WORD, .storage = SpvStorageClassPrivate});
   gen_append(g, body, gen_pin(gen_store(g, gen_pointer(g, g->own_slot, NULL), find_own_slot(g))));

   if (g->program->stage == SHADER_STAGE_FRAGMENT) {
      declare_fragment_inputs(g);
      start_attachments(g, body);
      g->summary = g->attachments[0];
      util_vec_push(g->arena, &g->variables, g->summary);
      return;
   }

   g->position = add_located(g, SpvStorageClassInput, VEC4, 0);
   gen_append(g, body, store_position(g));
   declare_attributes(g);
   store_idle_builtins(g, body);
   choose_varyings(g);
   for (uint32_t i = 0; i < g->varyings.count; i++)
      start_varying(g, body, &g->varyings.data[i]);
   g->summary = g->varyings.data[0].output;
}

/* Into a word of its own if there is one, or else into the summary. */
static void
record(generator *g, gen_node *body, uint32_t *recorded, gen_node *digest)
{
   uint32_t word = GEN_SLOT_WORK_BYTES / 4 + (*recorded)++;
   if (g->may_write && word < GEN_SLOT_BYTES / 4 && gen_chance(g, 60)) {
      const gen_variable *output = gen_view(g, GEN_BINDING_OUTPUT, GEN_WORD);
      gen_append(g, body, gen_store(g, gen_own_pointer(g, output, gen_fixed(g, word)), digest));
      return;
   }
   gen_node *place = component(g, g->summary, word % 4);
   gen_node *old = GEN_APPLY(g, SpvOpIMul, GEN_WORD, gen_load(g, place), gen_fixed(g, 33));
   gen_append(g, body, gen_store(g, place, GEN_APPLY(g, SpvOpIAdd, GEN_WORD, old, digest)));
}

void
gen_end_stage(generator *g, gen_node *body)
{
   uint32_t recorded = 0;
   for (uint32_t i = 0; i < g->variables.count; i++) {
      const gen_variable *variable = g->variables.data[i];
      bool is_input = variable->storage == SpvStorageClassInput;
      if (variable->storage == SpvStorageClassOutput || (variable->read_only && !is_input))
         continue;
      for (uint32_t k = 0; k < MAX2(variable->length, 1); k++) {
         gen_node *place = gen_pointer(g, variable, variable->length ? gen_fixed(g, k) : NULL);
         record(g, body, &recorded, gen_digest(g, gen_load(g, place)));
      }
   }
   for (uint32_t i = 0; i < g->inputs.count; i++) {
      for (uint32_t k = gen_below(g, 4); k > 0; k--)
         record(g, body, &recorded, input_word(g, &g->inputs.data[i]));
   }

   if (g->program->stage == SHADER_STAGE_VERTEX)
      finish_varyings(g, body);
   for (unsigned i = 1; i < GEN_ATTACHMENT_COUNT; i++) {
      if (g->attachments[i])
         gen_append(g, body, store_attachment(g, i, (gen_request){1}));
   }
   if (g->sample_mask)
      gen_append(g, body, store_sample_mask(g, (gen_request){1}));
}
