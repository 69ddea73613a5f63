/* pipeline-bench times pipeline creation on any Vulkan driver, and records the statistics that the
 * driver reports for its code. Nothing is submitted, so no GPU is needed.
 */
#pragma once

#include <stdio.h>

#include "reflect.h"
#include "util/macros.h"

#define BENCH_MAX_STAGES 2
#define BENCH_MAX_SPEC_CONSTANTS 64

/* One line of the manifest. */
typedef struct bench_job {
   const char *name;
   const char *files[BENCH_MAX_STAGES];
   uint32_t stage_count;
   VkSpecializationMapEntry spec_map[BENCH_MAX_SPEC_CONSTANTS];
   uint32_t spec_values[BENCH_MAX_SPEC_CONSTANTS];
   uint32_t spec_count;
} bench_job;

typedef struct bench_device {
   VkDevice handle;
   bool has_statistics, has_float64, has_float16, has_int64;
} bench_device;

/* A job, with everything made that is not timed. */
typedef struct bench_setup {
   const bench_device *device;
   const bench_job *job;
   reflect_module modules[BENCH_MAX_STAGES];
   reflect_needs needs;
   VkDescriptorSetLayout sets[REFLECT_MAX_SETS];
   VkPipelineLayout layout;
   VkRenderPass pass;
   uint32_t colour_count;
} bench_setup;

/* Both are CPU time. */
typedef struct bench_timing {
   double compile_us; /* of this thread, in vkCreate*Pipelines alone */
   double total_us;   /* of all threads, vkCreateShaderModule included */
} bench_timing;

_Noreturn void bench_die(const char *what, const char *detail);

/* Opens the first device with `name` in its name. */
bench_device bench_open_device(const char *name);

/* Returns NULL, or a short reason for giving up. Release the setup either way. */
const char *bench_prepare(bench_setup *p, const char *corpus);
void bench_release(bench_setup *p);

static inline bool
bench_is_compute(const bench_setup *p)
{
   return p->modules[0].stage == VK_SHADER_STAGE_COMPUTE_BIT;
}

VkResult bench_compile(const bench_setup *p, VkPipelineCreateFlags flags, VkPipeline *pipeline,
                       bench_timing *timing);

void bench_print_header(FILE *csv);
/* `timing` may be NULL. */
void bench_print_bare_row(FILE *csv, const bench_job *job, const char *status,
                          const bench_timing *timing);
/* One row for each executable: a stage, or one SIMD width of a stage. */
void bench_print_rows(FILE *csv, const bench_setup *p, VkPipeline pipeline,
                      const bench_timing *timing);

/* A table of its own: the pipelines a second that one thread compiles, and that two do. */
void bench_print_throughput(FILE *csv, const bench_device *device, const char *corpus,
                            const bench_job *jobs, size_t count, unsigned repeats);
