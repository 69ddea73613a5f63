/* A program's inputs and descriptor layout, and its run in the interpreter. */
#include "compiler/nir/nir_validate.h"
#include "compiler/spirv/spirv.h"
#include "generator/gen_build.h"
#include "generator/gen_trial.h"

#define INTERPRETER_BUDGET 50000000

#define BINDING(index, descriptors, kind)                                                          \
   index, descriptors, (index)*GEN_DESCRIPTOR_STRIDE, GEN_DESCRIPTOR_STRIDE,                       \
      SHADER_DESCRIPTOR_##kind

#define TEXTURE(index)                                                                             \
   GEN_BINDING_COUNT + (index), GEN_TEXTURE_DESCRIPTORS,                                           \
      GEN_TEXTURE_OFFSET((index)*GEN_TEXTURE_DESCRIPTORS), GEN_TEXTURE_STRIDE,                     \
      SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER

static const shader_binding bindings[] = {
   {BINDING(GEN_BINDING_INPUT, 1, STORAGE_BUFFER)},
   {BINDING(GEN_BINDING_UNIFORMS, 1, UNIFORM_BUFFER)},
   {BINDING(GEN_BINDING_OUTPUT, 1, STORAGE_BUFFER)},
   {BINDING(GEN_BINDING_COUNTERS, 1, STORAGE_BUFFER)},
   {BINDING(GEN_BINDING_ARRAY, GEN_ARRAY_DESCRIPTORS, STORAGE_BUFFER)},
   {TEXTURE(0)},
   {TEXTURE(1)},
   {GEN_CANVAS_BINDING, 1, GEN_CANVAS_OFFSET, GEN_TEXTURE_STRIDE, SHADER_DESCRIPTOR_STORAGE_IMAGE},
};
const shader_layout gen_layout = {.sets[0] = {bindings, ARRAY_SIZE(bindings)}};

void
gen_push_address(uint32_t *push_constants, uint32_t buffer, uint64_t address)
{
   if (buffer < GEN_BINDING_ARRAY)
      memcpy(&push_constants[GEN_PUSH_ADDRESS_WORD(buffer)], &address, sizeof(address));
}

static void
fill_randomly(generator *g, uint32_t *words, uint32_t size)
{
   for (uint32_t i = 0; i < size / 4; i++)
      words[i] =
         (uint32_t)(gen_chance(g, 25) ? gen_random_bits(g, 32) : util_random_next(&g->random));
}

gen_case
gen_create_case(util_arena *arena, const gen_program *program, const compiler_target *target)
{
   generator g = {.random = {~program->seed}};
   gen_case c = {.program = program, .module = gen_write_spirv(arena, program)};
   if (program->vertex)
      c.vertex_module = gen_write_spirv(arena, program->vertex);
   uint32_t widths = util_log2(target->max_subgroup_size / target->min_subgroup_size) + 1;
   c.subgroup_size = target->min_subgroup_size << gen_below(&g, widths);
   c.max_registers = GEN_PICK(&g, 0, 0, 0, 16, 24, 40);
   c.max_scalar_registers = GEN_PICK(&g, 0, 0, 0, 0, 32, 48);
   c.robust = gen_chance(&g, 20);

   uint32_t invocations = gen_buffer_size(program, GEN_BINDING_OUTPUT) / GEN_SLOT_BYTES;
   for (unsigned i = 0; i < GEN_BUFFER_COUNT; i++) {
      uint32_t size = gen_buffer_size(program, i);
      c.buffers[i] = (gen_buffer){util_zalloc(arena, size), size};
      if (i != GEN_BINDING_OUTPUT)
         fill_randomly(&g, c.buffers[i].words, size);
   }
   for (size_t i = 0; i < invocations; i++)
      fill_randomly(&g, c.buffers[GEN_BINDING_OUTPUT].words + i * GEN_SLOT_BYTES / 4,
                    GEN_SLOT_WORK_BYTES);
   fill_randomly(&g, c.push_constants, sizeof(c.push_constants));
   return c;
}

compiler_stage
gen_compiler_stage(const gen_case *c, shader_stage stage)
{
   gen_module module = stage == SHADER_STAGE_VERTEX ? c->vertex_module : c->module;
   return (compiler_stage){.stage = stage,
                           .spirv = module.words,
                           .spirv_size = module.num_words * sizeof(uint32_t),
                           .entry_point = "main",
                           .required_subgroup_size = c->program->pipeline ? 0 : c->subgroup_size};
}

void
gen_interpret(const nir_shader *shader, const gen_case *c, gen_buffer results[GEN_RESULT_COUNT])
{
   memset(results, 0, GEN_RESULT_COUNT * sizeof(*results));
   nir_dispatch_buffer buffers[GEN_BUFFER_COUNT];
   uint32_t push_constants[ARRAY_SIZE(c->push_constants)];
   memcpy(push_constants, c->push_constants, sizeof(push_constants));
   for (uint32_t i = 0; i < GEN_BUFFER_COUNT; i++) {
      uint32_t size = c->buffers[i].size;
      results[i] = (gen_buffer){util_memdup(&shader->job->arena, c->buffers[i].words, size), size};
      uint32_t binding = MIN2(i, GEN_BINDING_ARRAY);
      buffers[i] = (nir_dispatch_buffer){.binding = binding,
                                         .element = i - binding,
                                         .address = (i + UINT64_C(1)) << 32,
                                         .data = (uint8_t *)results[i].words,
                                         .size = size};
      gen_push_address(push_constants, i, buffers[i].address);
   }

   nir_dispatch dispatch = {.subgroup_size = c->subgroup_size,
                            .buffers = buffers,
                            .num_buffers = GEN_BUFFER_COUNT,
                            .push_constants = push_constants,
                            .push_constant_size = sizeof(push_constants),
                            .layout = &gen_layout,
                            .budget = INTERPRETER_BUDGET};
   memcpy(dispatch.num_workgroups, c->program->num_workgroups, sizeof(dispatch.num_workgroups));
   if (!c->program->pipeline) {
      nir_interpret(shader, &dispatch);
      return;
   }

   bool is_vertex = shader->info.stage == SHADER_STAGE_VERTEX;
   const nir_shader *other =
      gen_translate_stage(shader->job, c, is_vertex ? SHADER_STAGE_FRAGMENT : SHADER_STAGE_VERTEX);
   gen_draw_reference(c->program->pipeline, is_vertex ? shader : other, is_vertex ? other : shader,
                      dispatch, &results[GEN_BUFFER_COUNT]);
}

nir_shader *
gen_translate_stage(util_job *job, const gen_case *c, shader_stage which)
{
   static const nir_options unoptimised = {.verbatim = true};
   compiler_stage stage = gen_compiler_stage(c, which);
   nir_shader *shader = spirv_to_nir(job, &stage, &unoptimised, false);
   nir_validate(shader, "spirv_to_nir");
   return shader;
}
