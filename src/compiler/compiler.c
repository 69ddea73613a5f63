/* The order of the passes that all targets share. */
#include "compiler/compiler.h"

#include "compiler/analysis/analysis.h"
#include "compiler/compiler_checks.h"
#include "compiler/compiler_defaults.h"
#include "compiler/nir/nir_builder.h"
#include "compiler/nir/nir_checks.h"
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"
#include "compiler/nir/nir_validate.h"
#include "compiler/spirv/spirv.h"

typedef struct compilation {
   const compiler_target *target;
   const compiler_request *request;
   compiler_binary *binaries;
   nir_resource_layout resources;
   const shader_graphics_state *graphics;
   bool may_narrow[SHADER_STAGE_COUNT];
   spirv_checks checks[SHADER_STAGE_COUNT];
   compiler_backend_input input; /* for the stage that is being finished */
} compilation;

static void
after_pass(const compilation *c, const nir_shader *shader, const char *pass)
{
   if (c->request->flags & COMPILER_VALIDATE)
      nir_validate(shader, pass);
   if (c->request->debug.after_pass)
      c->request->debug.after_pass(shader, pass, c->request->debug.data);
}

#define RUN(c, pass, ...) (pass(__VA_ARGS__), after_pass(c, shader, #pass))

static uint64_t
count_invocations(const nir_shader_info *info)
{
   uint64_t rows = (uint64_t)info->workgroup_size[0] * info->workgroup_size[1];
   return MIN2(rows, UINT32_MAX) * info->workgroup_size[2];
}

static void
check_limits(const compiler_target *target, const nir_shader *shader)
{
   const nir_shader_info *info = &shader->info;
   if (count_invocations(info) > target->max_workgroup_invocations) {
      util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED,
                    "a workgroup of %u x %u x %u invocations: %s runs at most %u",
                    info->workgroup_size[0], info->workgroup_size[1], info->workgroup_size[2],
                    target->name, target->max_workgroup_invocations);
   }
   if (info->shared_size > target->max_shared_size) {
      util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED, "%u bytes of workgroup memory: %s has %u",
                    info->shared_size, target->name, target->max_shared_size);
   }
}

static bool
can_see_subgroup_size(const nir_shader *shader)
{
   for (unsigned op = 0; op < NIR_OP_COUNT; op++) {
      if (shader->has_op[op] && nir_op_has(op, NIR_PROP_CONVERGENT) && op != NIR_OP_BARRIER)
         return true;
   }
   return shader->has_op[NIR_OP_SUBGROUP_SIZE] || shader->has_op[NIR_OP_SUBGROUP_ID] ||
          shader->has_op[NIR_OP_NUM_SUBGROUPS] || shader->has_op[NIR_OP_LANE_ID] ||
          shader->has_op[NIR_OP_COUNT_LANES_BELOW];
}

static uint32_t
choose_subgroup_size(const compiler_target *target, const compiler_stage *stage,
                     const nir_shader *shader)
{
   uint32_t size = stage->required_subgroup_size;
   if (size && (size < target->min_subgroup_size || size > target->max_subgroup_size ||
                !util_is_power_of_two(size))) {
      util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED, "a subgroup size of %u: %s has %u to %u",
                    size, target->name, target->min_subgroup_size, target->max_subgroup_size);
   }
   if (size)
      return size;

   size = target->subgroup_size;
   if (stage->stage == SHADER_STAGE_COMPUTE &&
       (stage->varying_subgroup_size || !can_see_subgroup_size(shader))) {
      while (size > target->min_subgroup_size && size / 2 >= count_invocations(&shader->info))
         size /= 2;
   }
   return size;
}

static nir_shader *
build_nir(util_job *job, const compiler_stage *stage, const nir_options *options, bool positions)
{
   nir_shader *shader = nir_shader_create(job, stage->stage, options);
   shader->keeps_positions = positions;
   nir_builder *b = nir_builder_create(shader, 64);
   stage->build(b, stage->build_data);
   nir_builder_finish(b);
   return shader;
}

static nir_shader *
read_spirv(util_job *job, compilation *c, const compiler_stage *stage, const nir_options *options,
           bool positions)
{
   const compiler_request *request = c->request;
   if (!(request->checks & CHECK_ALL))
      return spirv_to_nir(job, stage, options, positions);

   spirv_checks *checks = &c->checks[stage->stage];
   checks->flags = request->checks;
   checks->robust_buffers = (request->flags & COMPILER_ROBUST_BUFFERS) && !stage->opengl;
   return spirv_to_checked_nir(job, stage, options, checks);
}

static nir_shader *
translate(util_job *job, compilation *c, const compiler_stage *stage)
{
   const nir_options *options = c->target->nir_options;
   bool positions =
      (c->request->flags & (COMPILER_KEEP_POSITIONS | COMPILER_ANALYZE)) || c->request->checks;
   nir_shader *shader = stage->build ? build_nir(job, stage, options, positions)
                                     : read_spirv(job, c, stage, options, positions);

   /* The padding that allows wide accesses must not push workgroup memory over the limit. */
   if (shader->info.shared_size > c->target->max_shared_size && !stage->build) {
      nir_options *tight = util_memdup(&job->arena, options, sizeof(*tight));
      tight->packs_shared = true;
      shader = read_spirv(job, c, stage, tight, positions);
   }
   check_limits(c->target, shader);
   shader->info.subgroup_size = choose_subgroup_size(c->target, stage, shader);
   c->may_narrow[stage->stage] = !stage->required_subgroup_size && !can_see_subgroup_size(shader);
   after_pass(c, shader, "spirv_to_nir");
   return shader;
}

static void
optimize(const compilation *c, nir_shader *shader)
{
   bool has_shadows = c->request->checks & CHECK_UNINITIALIZED;
   RUN(c, nir_lower_regs_to_ssa, shader);
   if (has_shadows)
      RUN(c, nir_prune_shadows, shader);
   RUN(c, nir_unroll_loops, shader);

   /* An array may have held a loop's bound, and that loop may index another array. */
   if (shader->has_op[NIR_OP_LOOP] && shader->has_op[NIR_OP_LOAD_VAR]) {
      RUN(c, nir_promote_vars, shader, false);
      RUN(c, nir_unroll_loops, shader);
   }
   if (has_shadows)
      RUN(c, nir_lower_shadows, shader);
   RUN(c, nir_promote_vars, shader, true);

   RUN(c, nir_lower_terminate, shader);
   RUN(c, nir_simplify_control_flow, shader);
   RUN(c, nir_forward_stores, shader);
   RUN(c, nir_combine_atomics, shader);
   RUN(c, nir_lower_non_uniform, shader);
}

static bool
lower_to_pipeline(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   const compilation *c = b->data;
   if (nir_op_has(old->op, NIR_PROP_ALU))
      return false;
   if (old->op == NIR_OP_RESOURCE)
      *dst = nir_lower_resource(b, &c->resources, old->imm, src[0]);
   else if (old->op == NIR_OP_VIEW_INDEX && !c->graphics->view_mask)
      *dst = nir_imm_int(b, 0, 32);
   else
      return c->target->lower && c->target->lower(b, &c->input, old, src, dst);
   return true;
}

static void
finish(compilation *c, nir_shader *shader, const compiler_stage *stage, compiler_binary *binary)
{
   c->input = (compiler_backend_input){
      .stage = stage,
      .layout = c->resources.layout,
      .graphics = c->graphics,
      .flags = c->request->flags,
      .debug = &c->request->debug,
      .may_narrow = c->may_narrow[stage->stage],
   };
   /* A stray access is reported, and the shader goes on. */
   if (c->request->checks & CHECK_BOUNDS)
      c->input.flags |= COMPILER_ROBUST_BUFFERS;
   if (c->request->checks & CHECK_ALL)
      RUN(c, nir_lower_probes, shader, c->checks[stage->stage].sites.data);
   shader->lowers_alu = true;
   RUN(c, nir_vectorize_memory, shader, lower_to_pipeline, c);
   RUN(c, nir_move_code, shader);

   util_text text = util_text_create(&shader->job->arena);
   if (c->request->flags & COMPILER_KEEP_NIR)
      nir_print_live(shader, nir_count_uses(shader), &text);

   *binary = (compiler_binary){0};
   if (shader->keeps_positions)
      c->input.analysis = analysis_begin(shader, c->request->flags & COMPILER_ANALYZE);
   c->target->compile(shader, &c->input, binary);
   if (shader->keeps_positions)
      analysis_finish(c->input.analysis, binary);
   binary->info.stats.occupancy = binary->info.stats.waves * binary->info.subgroup_size;
   binary->nir_text = text.chars.data;
   if (c->request->checks)
      binary->checked =
         compiler_describe_checks(shader->job, stage, &c->checks[stage->stage], binary);
}

static void
compile(util_job *job, void *data)
{
   compilation *c = data;
   const compiler_request *request = c->request;
   assert(request->num_stages >= 1 && request->num_stages <= ARRAY_SIZE(request->stages));

   nir_shader *shaders[ARRAY_SIZE(request->stages)] = {NULL};
   nir_shader *by_stage[SHADER_STAGE_COUNT] = {NULL};
   for (uint32_t i = 0; i < request->num_stages; i++) {
      shaders[i] = by_stage[request->stages[i].stage] = translate(job, c, &request->stages[i]);
      optimize(c, shaders[i]);
   }

   c->graphics = request->graphics ? request->graphics : compiler_default_graphics(job);
   c->resources.descriptor_sizes = c->target->descriptor_sizes;
   c->resources.layout = request->layout
                            ? request->layout
                            : compiler_default_layout(c->target, shaders, request->num_stages);

   nir_shader *vertex = by_stage[SHADER_STAGE_VERTEX];
   nir_shader *fragment = by_stage[SHADER_STAGE_FRAGMENT];
   if (fragment)
      nir_link_color_targets(fragment, c->graphics);
   if (vertex && (fragment || !(request->flags & COMPILER_KEEP_OUTPUTS)))
      nir_link_varyings(vertex, fragment);

   for (uint32_t i = 0; i < request->num_stages; i++)
      finish(c, shaders[i], &request->stages[i], &c->binaries[i]);
}

bool
compiler_compile(util_job *job, const compiler_target *target, const compiler_request *request,
                 compiler_binary *binaries)
{
   compilation c = {.target = target, .request = request, .binaries = binaries};
   return util_job_run(job, compile, &c);
}
