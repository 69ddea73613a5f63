/* Joins the compiler's notes to the cost model's estimate. An analysis keeps the job that made it,
 * so nothing is copied.
 */
#include "tepui/analysis.h"

#include "api/api.h"
#include "compiler/analysis/analysis.h"
#include "compiler/analysis/cost.h"

static_assert((int)TEPUI_RESOURCE_LATENCY == (int)COST_UNIT_COUNT, "units keep their numbers");
static_assert((int)TEPUI_BRANCHING_DIVERGENT == (int)ANALYSIS_DIVERGENT, "and so do these");
static_assert(TEPUI_NO_BLOCK == COST_NO_BLOCK, "and this");

typedef struct owned_analysis {
   tepui_analysis result;
   tepui_shader shader;
   util_job *job;
} owned_analysis;

typedef struct analyze_call {
   const tepui_target *target;
   const tepui_module *module;
   const tepui_compile_options *options;
   tepui_analysis **analysis;
} analyze_call;

static tepui_position
public_position(nir_position position)
{
   return (tepui_position){position.file, position.line};
}

static void
add_cycles(const cost_estimate *estimate, tepui_analysis *out)
{
   memcpy(out->cycles, estimate->busy, sizeof(estimate->busy));
   out->cycles[TEPUI_RESOURCE_LATENCY] = estimate->exposed_latency;
   for (tepui_resource resource = 0; resource < TEPUI_RESOURCE_COUNT; resource++) {
      if (out->cycles[resource] > out->cycles[out->bound])
         out->bound = resource;
   }
}

static double
part_of_bound(const cost_step *step, tepui_resource bound)
{
   if (bound == TEPUI_RESOURCE_LATENCY)
      return (double)(step->issue + step->stall);
   return (tepui_resource)step->unit == bound ? (double)step->busy : 0;
}

static void
add_instructions(util_job *job, const tepui_shader *shader, const cost_estimate *estimate,
                 tepui_analysis *out)
{
   const compiler_analysis *notes = shader->binary.analysis;
   const cost_step *steps = estimate->steps.data;
   double whole = 0;
   for (uint32_t i = 0; i < estimate->steps.count; i++)
      whole += part_of_bound(&steps[i], out->bound);

   tepui_instruction *list = util_new(&job->arena, tepui_instruction, estimate->steps.count);
   uint32_t place = 0, pressure = 0;
   for (uint32_t i = 0, mark = 0; i < estimate->steps.count; i++) {
      while (mark < notes->marks.count && notes->marks.data[mark].offset <= steps[i].offset)
         place = notes->marks.data[mark++].place;
      /* Branches that are added after allocation were not measured. */
      pressure = place && notes->pressure[place] ? notes->pressure[place] : pressure;

      util_text text = util_text_create(&job->arena);
      shader->target->cost->print(&shader->binary, steps[i].offset, &text);
      list[i] = (tepui_instruction){
         .text = util_text_string(&text),
         .offset = steps[i].offset,
         .position = public_position(notes->shader->code.positions.data[place]),
         .unit = (tepui_resource)steps[i].unit,
         .branching = notes->branching[place],
         .pressure = pressure,
         .latency = steps[i].issue + steps[i].stall,
         .cost = part_of_bound(&steps[i], out->bound) / whole * (double)out->cycles[out->bound],
      };
   }
   out->instructions = list;
   out->num_instructions = estimate->steps.count;
}

static void
add_blocks(util_job *job, const tepui_shader *shader, const cost_estimate *estimate,
           tepui_analysis *out)
{
   tepui_block *list = util_new(&job->arena, tepui_block, estimate->blocks.count);
   bool is_preamble = false;
   for (uint32_t i = 0; i < estimate->blocks.count; i++) {
      const cost_block *block = &estimate->blocks.data[i];
      util_text label = util_text_create(&job->arena);
      util_text_printf(&label, shader->target->cost->has_decimal_labels ? "L%u" : "L%x",
                       estimate->steps.data[block->first].offset);
      list[i] = (tepui_block){
         util_text_string(&label), block->first, block->end, block->next, block->taken,
         block->loop_depth,        is_preamble};
      is_preamble |= shader->binary.info.stats.preamble_instructions &&
                     estimate->steps.data[block->end - 1].flow == COST_FLOW_END;
   }
   out->blocks = list;
   out->num_blocks = estimate->blocks.count;
}

static void
add_sources(util_job *job, const compiler_analysis *notes, tepui_analysis *out)
{
   const nir_shader *nir = notes->shader;
   tepui_source_file *files = util_new(&job->arena, tepui_source_file, nir->files.count);
   for (uint32_t i = 0; i < nir->files.count; i++)
      files[i] = (tepui_source_file){nir->files.data[i].name, nir->files.data[i].text};
   out->files = files;
   out->num_files = nir->files.count;

   tepui_live_value *values = util_new(&job->arena, tepui_live_value, notes->live_at_peak.count);
   for (uint32_t i = 0; i < notes->live_at_peak.count; i++) {
      analysis_value value = notes->live_at_peak.data[i];
      uint32_t name = value.position.variable;
      values[i] = (tepui_live_value){name ? nir->names.data[name - 1] : NULL,
                                     public_position(value.position), value.bytes};
   }
   out->live_values = values;
   out->num_live_values = notes->live_at_peak.count;
   out->peak_pressure = notes->peak_pressure;
   out->peak_position = public_position(nir->code.positions.data[notes->peak_place]);
}

static uint32_t
waves_with(const cost_model *model, compiler_shader_info info, uint32_t registers, uint32_t shared)
{
   info.stats.registers = registers;
   info.shared_size = shared;
   return model->count_waves ? model->count_waves(&info) : info.stats.waves;
}

/* The most registers with which that many subgroups fit, or 0. */
static uint32_t
registers_for(const cost_model *model, const compiler_shader_info *info, uint32_t waves)
{
   uint32_t registers = model->max_registers;
   while (registers && waves_with(model, *info, registers, info->shared_size) < waves)
      registers--;
   return registers;
}

/* The limit is whatever would give more subgroups if the shader used none of it. */
static void
add_occupancy(const tepui_shader *shader, tepui_analysis *out)
{
   const cost_model *model = shader->target->cost;
   const compiler_shader_info *info = &shader->binary.info;
   uint32_t waves = info->stats.waves;
   out->register_name = model->register_name;
   out->max_waves = MAX2(model->max_waves, waves);
   out->registers_for_more_waves = registers_for(model, info, waves + 1);

   uint32_t budget = registers_for(model, info, waves_with(model, *info, 1, info->shared_size));
   out->pressure_budget =
      budget * model->register_bytes / (model->lanes_share_registers ? info->subgroup_size : 1);

   if (out->registers_for_more_waves)
      out->limit = TEPUI_LIMIT_REGISTERS;
   else if (waves_with(model, *info, 1, 0) > waves)
      out->limit = TEPUI_LIMIT_SHARED_MEMORY;
   else if (waves < out->max_waves)
      out->limit = TEPUI_LIMIT_WORKGROUP_SIZE;
   else if (shader->binary.analysis->was_narrowed)
      out->limit = TEPUI_LIMIT_NARROWED;
}

static void
analyze(util_job *job, void *data)
{
   const analyze_call *call = data;
   owned_analysis *owner = util_znew(&job->arena, owned_analysis, 1);
   tepui_shader *shader = &owner->shader;
   owner->job = job;
   *shader = api_compile(job, call->target, call->module, call->options, COMPILER_ANALYZE);
   shader->entry_point =
      util_memdup(&job->arena, shader->entry_point, strlen(shader->entry_point) + 1);

   cost_estimate estimate = cost_estimate_code(job, shader->target->cost, &shader->binary);
   tepui_analysis *out = &owner->result;
   out->shader = shader;
   add_cycles(&estimate, out);
   add_instructions(job, shader, &estimate, out);
   add_blocks(job, shader, &estimate, out);
   add_sources(job, shader->binary.analysis, out);
   add_occupancy(shader, out);
   *call->analysis = out;
}

static void
analyze_in_own_job(util_job *job, void *data)
{
   const analyze_call *call = data;
   api_require(job, call->analysis, "analysis");
   util_job *own = util_job_create();
   if (!own)
      util_job_fail(job, UTIL_ERROR_MEMORY, "out of memory");
   if (!util_job_run(own, analyze, data)) {
      util_error error = own->error;
      util_job_destroy(own);
      util_job_fail(job, error.kind, "%s", error.message);
   }
}

tepui_status
tepui_analyze(tepui_context *context, const tepui_target *target, const tepui_module *module,
              const tepui_compile_options *options, tepui_analysis **analysis)
{
   if (analysis)
      *analysis = NULL;
   return api_call(context, analyze_in_own_job, &(analyze_call){target, module, options, analysis});
}

void
tepui_analysis_destroy(tepui_analysis *analysis)
{
   if (analysis)
      util_job_destroy(((owned_analysis *)analysis)->job);
}
