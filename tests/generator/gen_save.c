/* Saves a case in forms that people and other drivers can read. */
#include <inttypes.h>

#include "compiler/nir/nir_text.h"
#include "generator/gen_trial.h"
#include "util/file.h"

#define WORDS_PER_LINE 8

typedef struct saving {
   const char *folder;
   const gen_case *c;
} saving;

static void
write_file(util_job *job, const saving *s, const char *extension, const void *data, size_t size)
{
   util_text path = util_text_create(&job->arena);
   util_text_printf(&path, "%s/seed-%" PRIu64 ".%s", s->folder, s->c->program->seed, extension);
   util_error error;
   if (!util_file_write(util_text_string(&path), data, size, &error))
      util_job_fail(job, error.kind, "%s: %s", util_text_string(&path), error.message);
}

/* Lines of `command`, an offset, `relation` and words. Lines of zeros are left out. */
static void
print_words(util_text *out, const char *command, const char *relation, const uint32_t *words,
            uint32_t size)
{
   static const uint32_t zeros[WORDS_PER_LINE];
   for (uint32_t first = 0; first < size / 4; first += WORDS_PER_LINE) {
      if (memcmp(words + first, zeros, sizeof(zeros)) == 0 && size > GEN_INPUT_BYTES)
         continue;
      util_text_printf(out, "%s %u%s", command, first * 4, relation);
      for (uint32_t i = first; i < first + WORDS_PER_LINE; i++)
         util_text_printf(out, " 0x%x", words[i]);
      util_text_append(out, "\n");
   }
}

static void
print_inputs(util_text *out, const gen_case *c)
{
   static const char *const uploads[GEN_BUFFER_COUNT] = {
      "ssbo 0 subdata uint",    "ubo 1 subdata uint",      "ssbo 2 subdata uint",
      "ssbo 3 subdata uint",    "ssbo 0:4.0 subdata uint", "ssbo 0:4.1 subdata uint",
      "ssbo 0:4.2 subdata uint"};
   util_text_printf(out, "ubo layout std430\nssbo 2 %u\n", c->buffers[GEN_BINDING_OUTPUT].size);
   for (unsigned i = 0; i < GEN_BUFFER_COUNT; i++)
      print_words(out, uploads[i], "", c->buffers[i].words, c->buffers[i].size);
   print_words(out, "push uint", "", c->push_constants, sizeof(c->push_constants));
}

static void
print_module(util_text *out, const char *stage, gen_module module)
{
   util_text_printf(out, "\n[%s shader binary]", stage);
   for (uint32_t i = 0; i < module.num_words; i++)
      util_text_printf(out, "%c%x", i % WORDS_PER_LINE ? ' ' : '\n', module.words[i]);
   util_text_append(out, "\n");
}

static void
print_dispatch(util_text *out, const gen_case *c)
{
   print_module(out, "compute", c->module);
   util_text_append(out, "\n[test]\n");
   print_inputs(out, c);
   const uint32_t *grid = c->program->num_workgroups;
   util_text_printf(out, "compute %u %u %u\n", grid[0], grid[1], grid[2]);
}

static void
print_column(util_text *out, unsigned location, util_format format)
{
   static const char *const numbers[] = {
      [UTIL_NUMBER_UNORM] = "UNORM",     [UTIL_NUMBER_SNORM] = "SNORM",
      [UTIL_NUMBER_USCALED] = "USCALED", [UTIL_NUMBER_SSCALED] = "SSCALED",
      [UTIL_NUMBER_UINT] = "UINT",       [UTIL_NUMBER_FLOAT] = "SFLOAT"};
   util_text_printf(out, " %u/", location);
   for (unsigned i = 0; i < util_format_channels(format); i++)
      util_text_printf(out, "%c%u", "RGBA"[i], util_format_channel_bits(format, i));
   util_text_printf(out, "_%s", numbers[util_format_get_number(format)]);
}

static void
print_attribute(util_text *out, const gen_attribute *attribute, uint32_t row)
{
   util_format format = attribute->format;
   for (unsigned i = 0; i < util_format_channels(format); i++) {
      uint32_t value = gen_attribute_row(attribute, row)[i];
      if (util_format_get_number(format) == UTIL_NUMBER_FLOAT)
         util_text_printf(out, " %.9g", util_bits_float(value));
      else
         util_text_printf(out, " %" PRId64, gen_encode_channel(format, i, value));
   }
}

static void
print_vertices(util_text *out, const gen_pipeline *p)
{
   util_text_append(out, "\n[vertex data]\n");
   for (unsigned i = 0; i < GEN_MAX_ATTRIBUTES; i++) {
      if (p->attributes[i].format)
         print_column(out, i, p->attributes[i].format);
   }
   for (uint32_t row = 0; row < gen_count_rows(p); row++) {
      util_text_append(out, "\n");
      for (unsigned i = 0; i < GEN_MAX_ATTRIBUTES; i++)
         print_attribute(out, &p->attributes[i], row);
   }
   util_text_append(out, p->indices ? "\n\n[indices]\n" : "\n");
   for (uint32_t i = 0; p->indices && i < p->num_vertices; i++)
      util_text_printf(out, "%u%c", p->indices[i], i % 3 == 2 ? '\n' : ' ');
}

/* A script's viewport is its whole framebuffer. It cannot probe depths. */
static void
print_draw(util_text *out, const gen_case *c, const uint32_t *colors)
{
   const gen_pipeline *p = c->program->pipeline;
   bool has_depth = p->attachments[GEN_ATTACHMENT_DEPTH];
   util_text_printf(out,
                    "vertexPipelineStoresAndAtomics\nfragmentStoresAndAtomics\n"
                    "shaderClipDistance\nshaderDrawParameters\nsampleRateShading\n"
                    "shaderDemoteToHelperInvocation\nshaderTerminateInvocation\n"
                    "fbsize %u %u\nframebuffer R32G32B32A32_UINT\n%s",
                    GEN_AREA_WIDTH, GEN_AREA_HEIGHT, has_depth ? "depthstencil D32_SFLOAT\n" : "");
   print_module(out, "vertex", c->vertex_module);
   print_module(out, "fragment", c->module);
   print_vertices(out, p);

   util_text_append(out, "\n[test]\n");
   print_inputs(out, c);
   util_text_printf(out, "clear color %d %d %d %d\nclear depth %g\nclear\n", GEN_CLEAR_COLOR,
                    GEN_CLEAR_COLOR, GEN_CLEAR_COLOR, GEN_CLEAR_COLOR, GEN_CLEAR_DEPTH);
   if (has_depth)
      util_text_append(
         out, "depthTestEnable true\ndepthWriteEnable true\ndepthCompareOp VK_COMPARE_OP_LESS\n");
   util_text_printf(out, "draw arrays %sinstanced TRIANGLE_LIST %u %u %u\n",
                    p->indices ? "indexed " : "", p->first_vertex, p->num_vertices, p->instances);
   for (uint32_t i = 0; i < GEN_AREA_WIDTH * GEN_AREA_HEIGHT; i++) {
      uint32_t x = i % GEN_AREA_WIDTH, y = i / GEN_AREA_WIDTH;
      const uint32_t *color = &colors[(size_t)(y * GEN_FRAME_WIDTH + x) * 4];
      util_text_printf(out, "probe rgba (%u, %u) (%u, %u, %u, %u)\n", x, y, color[0], color[1],
                       color[2], color[3]);
   }
}

util_text
gen_write_script(util_job *job, const gen_case *c)
{
   gen_buffer expected[GEN_RESULT_COUNT];
   gen_interpret(gen_translate(job, c), c, expected);

   util_text out = util_text_create(&job->arena);
   util_text_append(&out, "[require]\nvulkan 1.2\n");
   if (!c->program->pipeline)
      util_text_printf(&out, "subgroup_size %u\n", c->subgroup_size);
   util_text_append(&out, "shaderInt8\nshaderInt16\nshaderInt64\nshaderFloat16\n"
                          "storageBuffer8BitAccess\nstorageBuffer16BitAccess\n"
                          "shaderSubgroupExtendedTypes\nshaderIntegerDotProduct\n"
                          "bufferDeviceAddress\nshaderStorageBufferArrayDynamicIndexing\n"
                          "shaderStorageBufferArrayNonUniformIndexing\n");
   if (c->program->pipeline)
      print_draw(&out, c, expected[GEN_BUFFER_COUNT].words);
   else
      print_dispatch(&out, c);

   gen_buffer output = expected[GEN_BINDING_OUTPUT], counters = expected[GEN_BINDING_COUNTERS];
   print_words(&out, "probe ssbo uint 2", " ==", output.words, output.size);
   print_words(&out, "probe ssbo uint 3", " ==", counters.words, counters.size);
   return out;
}

static void
save_stage(util_job *job, const saving *s, shader_stage stage, const char *spirv_extension,
           const char *nir_extension)
{
   compiler_stage module = gen_compiler_stage(s->c, stage);
   write_file(job, s, spirv_extension, module.spirv, module.spirv_size);

   util_text nir = util_text_create(&job->arena);
   nir_print(gen_translate_stage(job, s->c, stage), &nir);
   write_file(job, s, nir_extension, nir.chars.data, nir.chars.count);
}

static void
save(util_job *job, void *data)
{
   const saving *s = data;
   const gen_program *program = s->c->program;
   if (program->pipeline) {
      save_stage(job, s, SHADER_STAGE_VERTEX, "vert.spv", "vert.nir");
      save_stage(job, s, SHADER_STAGE_FRAGMENT, "frag.spv", "frag.nir");
   } else {
      save_stage(job, s, SHADER_STAGE_COMPUTE, "spv", "nir");
   }
   if (program->pipeline ? program->pipeline->fits_script : !program->uses_addresses) {
      util_text script = gen_write_script(job, s->c);
      write_file(job, s, "shader_test", script.chars.data, script.chars.count);
   }
}

bool
gen_save_case(const char *folder, const gen_case *c, util_error *error)
{
   util_job *job = util_job_create();
   if (!job)
      return util_error_set(error, UTIL_ERROR_MEMORY, "out of memory");
   bool saved = util_job_run(job, save, &(saving){folder, c});
   *error = job->error;
   util_job_destroy(job);
   return saved;
}
