/* Links a vertex and a fragment shader: checks that their interfaces agree, gives every variable
 * its place, and writes that into copies of their SPIR-V as decorations.
 */
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#include "compiler/glsl/glsl_es.h"
#include "util/text.h"

#define NUM_STAGES 2
#define VERTEX SHADER_STAGE_VERTEX
#define FRAGMENT SHADER_STAGE_FRAGMENT

/* A global name, and its declaration in each stage that has one. */
typedef struct symbol {
   const char *name;
   const glsl_es_node *nodes[NUM_STAGES];
   uint64_t rank; /* symbols are given their places in this order */
} symbol;

typedef UTIL_VEC(symbol) symbol_vec;

typedef struct linker {
   util_job *job;
   const glsl_es_link_request *request;
   glsl_es_program *program;
   symbol_vec attributes, varyings, uniforms, built_ins;
   UTIL_VEC(uint32_t) decorations[NUM_STAGES];
} linker;

typedef struct footprint {
   uint64_t scalars, textures;
} footprint;

#define fail(l, ...) util_job_fail((l)->job, UTIL_ERROR_INVALID, __VA_ARGS__)

static const char *const stage_names[] = {"vertex", "fragment"};

static const char *
string_of(const linker *l, unsigned stage, uint32_t offset)
{
   return glsl_es_string(l->request->shaders[stage], offset);
}

static unsigned
first_stage(const symbol *s)
{
   return s->nodes[VERTEX] ? VERTEX : FRAGMENT;
}

static bool
is_used(const symbol *s, unsigned stage)
{
   return s->nodes[stage] && s->nodes[stage]->used;
}

static void
add_instruction(linker *l, unsigned stage, const uint32_t *words)
{
   for (uint32_t i = 0; i < words[0] >> SpvWordCountShift; i++)
      util_vec_push(&l->job->arena, &l->decorations[stage], words[i]);
}

static void
decorate(linker *l, const symbol *s, SpvDecoration decoration, uint32_t operand)
{
   for (unsigned stage = 0; stage < NUM_STAGES; stage++) {
      if (!s->nodes[stage] || !s->nodes[stage]->id)
         continue;
      uint32_t words[] = {4 << SpvWordCountShift | SpvOpDecorate, s->nodes[stage]->id, decoration,
                          operand};
      add_instruction(l, stage, words);
   }
}

static int
compare_symbols(const void *left, const void *right)
{
   const symbol *a = left, *b = right;
   return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : strcmp(a->name, b->name);
}

static void
sort_symbols(symbol_vec *symbols)
{
   if (symbols->count)
      qsort(symbols->data, symbols->count, sizeof(symbol), compare_symbols);
}

/* Makes one symbol of the two stages' declarations of a name. */
static void
merge_stages(symbol_vec *symbols)
{
   sort_symbols(symbols);
   uint32_t count = 0;
   for (uint32_t i = 0; i < symbols->count; i++) {
      const symbol *s = &symbols->data[i];
      if (count && strcmp(symbols->data[count - 1].name, s->name) == 0)
         symbols->data[count - 1].nodes[first_stage(s)] = s->nodes[first_stage(s)];
      else
         symbols->data[count++] = *s;
   }
   symbols->count = count;
}

static void
collect_symbols(linker *l, unsigned stage)
{
   util_arena *arena = &l->job->arena;
   const glsl_es_shader *shader = l->request->shaders[stage];
   const char *error = glsl_es_string(shader, shader->link_error);
   if (strncmp(error, "ERROR: ", strlen("ERROR: ")) == 0)
      error += strlen("ERROR: ");
   if (*error)
      fail(l, "%.*s", (int)strcspn(error, "\n"), error);

   for (uint32_t i = 0; i < shader->num_nodes; i += shader->nodes[i].num_nodes) {
      const glsl_es_node *node = &shader->nodes[i];
      symbol s = {.name = glsl_es_string(shader, node->name)};
      s.nodes[stage] = node;
      if (shader->all_invariant && node->id &&
          (node->storage == GLSL_ES_OUTPUT || node->storage == GLSL_ES_BUILT_IN)) {
         add_instruction(
            l, stage,
            (uint32_t[]){3 << SpvWordCountShift | SpvOpDecorate, node->id, SpvDecorationInvariant});
      }
      if (node->storage == GLSL_ES_UNIFORM)
         util_vec_push(arena, &l->uniforms, s);
      else if (node->storage == GLSL_ES_BUILT_IN)
         util_vec_push(arena, &l->built_ins, s);
      else if (node->storage == GLSL_ES_OUTPUT && stage == FRAGMENT)
         decorate(l, &s, SpvDecorationLocation, 0);
      else if (node->storage == GLSL_ES_OUTPUT || stage == FRAGMENT)
         util_vec_push(arena, &l->varyings, s);
      else if (node->used)
         util_vec_push(arena, &l->attributes, s);
   }
}

static bool
same_string(const linker *l, uint32_t in_vertex, uint32_t in_fragment)
{
   return strcmp(string_of(l, VERTEX, in_vertex), string_of(l, FRAGMENT, in_fragment)) == 0;
}

static void
check_same_type(linker *l, const char *kind, const symbol *s, bool with_precision)
{
   const glsl_es_node *a = s->nodes[VERTEX], *b = s->nodes[FRAGMENT];
   for (uint32_t i = 0; a && b && i < a->num_nodes; i++) {
      if (a[i].num_nodes != b[i].num_nodes || a[i].array_size != b[i].array_size ||
          a[i].type.base != b[i].type.base || a[i].type.rows != b[i].type.rows ||
          a[i].type.columns != b[i].type.columns || !same_string(l, a[i].name, b[i].name) ||
          !same_string(l, a[i].struct_name, b[i].struct_name))
         fail(l, "the %s '%s' has different types in the two shaders", kind, s->name);
      if (with_precision && a[i].type.precision != b[i].type.precision)
         fail(l, "the %s '%s' has different precisions in the two shaders", kind, s->name);
   }
}

/* ---- Attributes ---- */

static const glsl_es_attribute *
find_binding(const linker *l, const char *name)
{
   for (uint32_t i = 0; i < l->request->num_bindings; i++) {
      if (strcmp(l->request->bindings[i].name, name) == 0)
         return &l->request->bindings[i];
   }
   return NULL;
}

/* Those that the application bound may share locations. */
static void
place_attributes(linker *l)
{
   for (uint32_t i = 0; i < l->attributes.count; i++) {
      symbol *s = &l->attributes.data[i];
      s->rank = find_binding(l, s->name) ? 0 : 5u - s->nodes[VERTEX]->type.columns;
   }
   sort_symbols(&l->attributes);

   uint64_t taken = 0;
   for (uint32_t i = 0; i < l->attributes.count; i++) {
      const symbol *s = &l->attributes.data[i];
      glsl_es_type type = s->nodes[VERTEX]->type;
      const glsl_es_attribute *binding = find_binding(l, s->name);
      uint32_t location = binding ? binding->location : 0;
      while (!binding && (taken >> location & util_mask(type.columns)))
         location++;
      if ((uint64_t)location + type.columns > GLSL_ES_MAX_ATTRIBUTES) {
         fail(l, "the attribute '%s' does not fit in the %u locations", s->name,
              GLSL_ES_MAX_ATTRIBUTES);
      }
      taken |= util_mask(type.columns) << location;
      decorate(l, s, SpvDecorationLocation, location);
      util_vec_push(&l->job->arena, &l->program->attributes,
                    (glsl_es_attribute){s->name, type, location});
   }
}

/* ---- Varyings ---- */

static uint64_t
count_vectors(const glsl_es_node *node)
{
   return (uint64_t)node->type.columns * MAX2(node->array_size, 1);
}

/* `taken` has one bit for each location, in each of the four components. */
static bool
try_place_varying(linker *l, const symbol *s, uint64_t taken[4], uint32_t location)
{
   const glsl_es_node *node = s->nodes[VERTEX];
   uint64_t locations = util_mask((unsigned)count_vectors(node)) << location;
   for (unsigned first = 0; first + node->type.rows <= 4; first++) {
      uint64_t in_the_way = 0;
      for (unsigned i = 0; i < node->type.rows; i++)
         in_the_way |= taken[first + i] & locations;
      if (in_the_way)
         continue;

      for (unsigned i = 0; i < node->type.rows; i++)
         taken[first + i] |= locations;
      decorate(l, s, SpvDecorationLocation, location);
      decorate(l, s, SpvDecorationComponent, first);
      return true;
   }
   return false;
}

static void
check_varying(linker *l, const symbol *s)
{
   check_same_type(l, "varying", s, false);
   if (!s->nodes[VERTEX] && s->nodes[FRAGMENT]->used)
      fail(l, "the fragment shader reads the varying '%s', which the vertex shader lacks", s->name);
   if (s->nodes[VERTEX] && s->nodes[FRAGMENT] && !l->request->shaders[VERTEX]->all_invariant &&
       s->nodes[VERTEX]->invariant != s->nodes[FRAGMENT]->invariant)
      fail(l, "the varying '%s' is invariant in only one of the shaders", s->name);
}

/* Only those that the fragment shader reads get a place: the widest first, and then the longest.
 * With twice the locations that we advertise, that fits whatever the language's own packing would.
 */
static void
place_varyings(linker *l)
{
   merge_stages(&l->varyings);
   for (uint32_t i = 0; i < l->varyings.count; i++) {
      symbol *s = &l->varyings.data[i];
      check_varying(l, s);
      const glsl_es_node *node = s->nodes[first_stage(s)];
      s->rank = ~((uint64_t)node->type.rows << 48 | count_vectors(node));
   }
   sort_symbols(&l->varyings);

   uint64_t taken[4] = {0}, scalars = 0;
   for (uint32_t i = 0; i < l->varyings.count; i++) {
      const symbol *s = &l->varyings.data[i];
      if (!is_used(s, FRAGMENT))
         continue;
      uint64_t vectors = count_vectors(s->nodes[VERTEX]);
      scalars += vectors * s->nodes[VERTEX]->type.rows;
      for (uint32_t location = 0;; location++) {
         if (location + vectors > SHADER_MAX_VARYINGS || scalars > GLSL_ES_MAX_VARYING_VECTORS * 4)
            fail(l, "the varyings do not fit in %u vectors", GLSL_ES_MAX_VARYING_VECTORS);
         if (try_place_varying(l, s, taken, location))
            break;
      }
   }
}

static bool
is_invariant(const linker *l, const char *built_in)
{
   for (uint32_t i = 0; i < l->built_ins.count; i++) {
      const symbol *s = &l->built_ins.data[i];
      if (strcmp(s->name, built_in) == 0)
         return s->nodes[first_stage(s)]->invariant;
   }
   return false;
}

static void
check_invariant_with(linker *l, const char *input, const char *output)
{
   if (is_invariant(l, input) && !is_invariant(l, output) &&
       !l->request->shaders[VERTEX]->all_invariant)
      fail(l, "%s is invariant, but %s is not", input, output);
}

/* ---- Uniforms ---- */

static footprint
measure(const glsl_es_node *node)
{
   footprint size = {0};
   if (glsl_es_is_sampler(node->type))
      size.textures = 1;
   else if (node->type.base != GLSL_ES_STRUCT)
      size.scalars = node->type.rows * node->type.columns;
   for (uint32_t i = 1; i < node->num_nodes; i += node[i].num_nodes) {
      footprint member = measure(&node[i]);
      size.scalars += member.scalars;
      size.textures += member.textures;
   }
   uint32_t count = MAX2(node->array_size, 1);
   return (footprint){MIN2(MIN2(size.scalars, UINT32_MAX) * count, UINT32_MAX),
                      MIN2(MIN2(size.textures, UINT32_MAX) * count, UINT32_MAX)};
}

static void
list_uniform(linker *l, unsigned stage, const glsl_es_node *node, const char *name)
{
   glsl_es_program *program = l->program;
   if (node->type.base != GLSL_ES_STRUCT) {
      footprint size = measure(node);
      uint32_t offset = size.textures ? program->num_textures : program->constant_size;
      util_vec_push(&l->job->arena, &program->uniforms,
                    (glsl_es_uniform){name, node->type, node->array_size, offset});
      program->num_textures += (uint32_t)size.textures;
      program->constant_size += (uint32_t)size.scalars * 4;
      return;
   }

   for (uint32_t element = 0; element < MAX2(node->array_size, 1); element++) {
      for (uint32_t i = 1; i < node->num_nodes; i += node[i].num_nodes) {
         util_text path = util_text_create(&l->job->arena);
         util_text_append(&path, name);
         if (node->array_size)
            util_text_printf(&path, "[%u]", element);
         util_text_printf(&path, ".%s", string_of(l, stage, node[i].name));
         list_uniform(l, stage, &node[i], util_text_string(&path));
      }
   }
}

static void
check_uniform_limits(linker *l, unsigned stage)
{
   footprint total = {0};
   for (uint32_t i = 0; i < l->uniforms.count; i++) {
      const symbol *s = &l->uniforms.data[i];
      footprint size = is_used(s, stage) ? measure(s->nodes[stage]) : (footprint){0};
      total.scalars += size.scalars;
      total.textures += size.textures;
   }
   if (total.scalars > GLSL_ES_MAX_UNIFORM_VECTORS * 4) {
      fail(l, "the %s shader's uniforms do not fit in %u vectors", stage_names[stage],
           GLSL_ES_MAX_UNIFORM_VECTORS);
   }
   if (total.textures > GLSL_ES_MAX_TEXTURES)
      fail(l, "the %s shader has more than %u samplers", stage_names[stage], GLSL_ES_MAX_TEXTURES);
}

/* The smallest go first, since the first bytes reach a shader in registers. */
static void
place_uniforms(linker *l)
{
   merge_stages(&l->uniforms);
   for (uint32_t i = 0; i < l->uniforms.count; i++) {
      symbol *s = &l->uniforms.data[i];
      /* Applications rely on a precision not mattering in a shader that ignores the uniform. */
      check_same_type(l, "uniform", s, is_used(s, VERTEX) && is_used(s, FRAGMENT));
      s->rank = measure(s->nodes[first_stage(s)]).scalars;
   }
   check_uniform_limits(l, VERTEX);
   check_uniform_limits(l, FRAGMENT);
   sort_symbols(&l->uniforms);

   for (uint32_t i = 0; i < l->uniforms.count; i++) {
      const symbol *s = &l->uniforms.data[i];
      if (!is_used(s, VERTEX) && !is_used(s, FRAGMENT))
         continue;
      decorate(l, s, SpvDecorationOffset, l->program->constant_size);
      decorate(l, s, SpvDecorationLocation, l->program->num_textures);
      list_uniform(l, first_stage(s), s->nodes[first_stage(s)], s->name);
   }
}

static void
write_module(linker *l, unsigned stage)
{
   const glsl_es_shader *shader = l->request->shaders[stage];
   const uint32_t *old = glsl_es_words(shader);
   uint32_t added = l->decorations[stage].count, before = shader->annotations;
   uint32_t *words = util_new(&l->job->arena, uint32_t, shader->num_words + added);
   memcpy(words, old, before * sizeof(uint32_t));
   for (uint32_t i = 0; i < added; i++)
      words[before + i] = l->decorations[stage].data[i];
   memcpy(words + before + added, old + before, (shader->num_words - before) * sizeof(uint32_t));
   l->program->words[stage] = words;
   l->program->num_words[stage] = shader->num_words + added;
}

void
glsl_es_link(util_job *job, const glsl_es_link_request *request, glsl_es_program *program)
{
   *program = (glsl_es_program){0};
   linker l = {.job = job, .request = request, .program = program};
   collect_symbols(&l, VERTEX);
   collect_symbols(&l, FRAGMENT);
   check_invariant_with(&l, "gl_FragCoord", "gl_Position");
   check_invariant_with(&l, "gl_PointCoord", "gl_PointSize");
   place_attributes(&l);
   place_varyings(&l);
   place_uniforms(&l);
   write_module(&l, VERTEX);
   write_module(&l, FRAGMENT);
}
