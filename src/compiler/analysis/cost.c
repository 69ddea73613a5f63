/* Runs one subgroup through the code once, in the order of its addresses, on an in-order machine.
 * Both sides of every branch count, as they do when lanes diverge.
 */
#include "compiler/analysis/cost.h"

#define MAX_WEIGHTED_DEPTH 5
#define QUEUE_SIZE 64

/* When something becomes ready, and the step that it is waiting for. */
typedef struct event {
   uint64_t time;
   uint32_t step;
   uint32_t weight;
} event;

typedef struct queue {
   event accesses[QUEUE_SIZE];
   uint32_t count;
} queue;

typedef struct machine {
   uint64_t clock;
   event registers[COST_MAX_REGISTERS], units[COST_UNIT_COUNT];
   queue queues[COST_MAX_QUEUES];
} machine;

static event
later(event a, event b)
{
   return b.time > a.time ? b : a;
}

static event
access_before(const queue *q, unsigned newer)
{
   return newer < MIN2(q->count, QUEUE_SIZE) ? q->accesses[(q->count - 1 - newer) % QUEUE_SIZE]
                                             : (event){0};
}

static bool
has_queue_in_front(cost_unit unit)
{
   return unit >= COST_UNIT_SHARED;
}

static event
last_obstacle(const machine *m, const cost_instr *instr)
{
   event obstacle =
      has_queue_in_front(instr->timing.unit) ? (event){0} : m->units[instr->timing.unit];
   for (const cost_range *r = instr->ranges; r < instr->ranges + instr->num_ranges; r++) {
      for (unsigned i = 0; !r->is_written && i < r->count; i++)
         obstacle = later(obstacle, m->registers[r->first + i]);
   }
   for (uint64_t queues = instr->awaits; queues;) {
      unsigned q = util_take_bit(&queues);
      obstacle = later(obstacle, access_before(&m->queues[q], instr->leaves[q]));
   }
   return obstacle;
}

static void
run_step(machine *m, cost_step *steps, uint32_t index, const cost_instr *instr, uint32_t weight)
{
   /* A loop waits only on its first trip for what was started before it. */
   event obstacle = last_obstacle(m, instr);
   if (obstacle.time > m->clock) {
      steps[obstacle.step].stall += (obstacle.time - m->clock) * MIN2(weight, obstacle.weight);
      m->clock = obstacle.time;
   }

   cost_timing timing = instr->timing;
   uint64_t start = MAX2(m->clock, m->units[timing.unit].time);
   event done = {start + timing.latency, index, weight};
   m->units[timing.unit] = (event){start + timing.busy, index, weight};
   for (const cost_range *r = instr->ranges; r < instr->ranges + instr->num_ranges; r++) {
      for (unsigned i = 0; r->is_written && i < r->count; i++)
         m->registers[r->first + i] = done;
   }
   for (uint64_t queues = instr->joins; queues;) {
      queue *q = &m->queues[util_take_bit(&queues)];
      event in_order = later(done, access_before(q, 0));
      q->accesses[q->count++ % QUEUE_SIZE] = in_order;
   }

   m->clock += timing.issue;
   steps[index].issue = (uint64_t)timing.issue * weight;
   steps[index].busy = (uint64_t)timing.busy * weight;
}

static cost_instr
describe(util_job *job, const cost_model *model, const compiler_binary *binary, uint32_t offset)
{
   cost_instr instr = {0};
   if (!model->describe(binary, offset, &instr))
      util_job_fail(job, UTIL_ERROR_INTERNAL, "byte %u of the code does not decode", offset);
   return instr;
}

static void
run_blocks(util_job *job, const cost_model *model, const compiler_binary *binary,
           cost_estimate *estimate)
{
   util_arena_mark mark = util_arena_save(&job->scratch);
   machine *m = util_znew(&job->scratch, machine, 1);
   for (uint32_t b = 0; b < estimate->blocks.count; b++) {
      const cost_block *block = &estimate->blocks.data[b];
      uint32_t weight = 1;
      for (uint32_t i = 0; i < MIN2(block->loop_depth, MAX_WEIGHTED_DEPTH); i++)
         weight *= COST_LOOP_TRIPS;
      for (uint32_t i = block->first; block->is_reached && i < block->end; i++) {
         cost_instr instr = describe(job, model, binary, estimate->steps.data[i].offset);
         run_step(m, estimate->steps.data, i, &instr, weight);
      }
   }
   util_arena_restore(&job->scratch, mark);
}

static void
add_up(const cost_model *model, const compiler_shader_info *info, cost_estimate *estimate)
{
   for (uint32_t i = 0; i < estimate->steps.count; i++) {
      const cost_step *step = &estimate->steps.data[i];
      estimate->latency += step->issue + step->stall;
      estimate->busy[step->unit] += step->busy;
   }

   uint64_t resident = (uint64_t)MAX2(info->stats.waves, 1) * info->subgroup_size;
   estimate->exposed_latency =
      DIV_ROUND_UP(estimate->latency * model->alu_lanes * model->simds, resident);
   estimate->inverse_throughput = estimate->exposed_latency;
   for (unsigned unit = 0; unit < COST_UNIT_COUNT; unit++) {
      estimate->busy[unit] =
         DIV_ROUND_UP(estimate->busy[unit] * model->alu_lanes, info->subgroup_size);
      estimate->inverse_throughput = MAX2(estimate->inverse_throughput, estimate->busy[unit]);
   }
}

cost_estimate
cost_estimate_code(util_job *job, const cost_model *model, const compiler_binary *binary)
{
   cost_estimate estimate = {0};
   for (uint32_t offset = 0; offset < binary->info.stats.code_size;) {
      cost_instr instr = describe(job, model, binary, offset);
      util_vec_push(&job->arena, &estimate.steps,
                    (cost_step){offset, instr.timing.unit, instr.flow, instr.target});
      offset += instr.size;
   }
   cost_find_blocks(job, &estimate);
   run_blocks(job, model, binary, &estimate);
   add_up(model, &binary->info, &estimate);
   return estimate;
}

typedef struct statistics_call {
   const cost_model *model;
   compiler_binary *binary;
} statistics_call;

static void
add_statistics(util_job *job, void *data)
{
   const statistics_call *call = data;
   cost_estimate estimate = cost_estimate_code(job, call->model, call->binary);
   compiler_stats *stats = &call->binary->info.stats;
   stats->latency = (uint32_t)MIN2(estimate.latency, UINT32_MAX);
   stats->inverse_throughput = (uint32_t)MIN2(estimate.inverse_throughput, UINT32_MAX);
}

void
cost_add_statistics(const cost_model *model, compiler_binary *binary)
{
   util_job *job = util_job_create();
   if (job)
      util_job_run(job, add_statistics, &(statistics_call){model, binary});
   util_job_destroy(job);
}
