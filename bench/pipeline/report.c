/* The CSV file, with each driver's statistics under common names. */
#include "bench.h"
#include "tools/csv.h"

#define MAX_EXECUTABLES 16
#define MAX_STATISTICS 64

/* CSV columns, and the statistic names that feed them (any letter case). */
static const struct {
   const char *column, *names[3];
} columns[] = {
   {"code_size", {"Code size"}},
   {"instructions", {"Instructions", "Instruction Count"}},
   {"registers", {"VGPRs", "Max live registers", "Registers"}},
   {"scalar_registers", {"SGPRs"}},
   {"spills", {"Spilled VGPRs", "Spill Count", "Spills"}},
   {"scalar_spills", {"Spilled SGPRs"}},
   {"fills", {"Fill Count", "Fills"}},
   {"scratch", {"Scratch size", "Scratch Memory Size"}},
   {"waves", {"Subgroups per SIMD", "Threads"}},
   {"cycles", {"Latency", "Cycle Count", "Cycles"}},
   {"inverse_throughput", {"Inverse Throughput"}},
};

#define DEVICE_CALL(name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

void
bench_print_header(FILE *csv)
{
   fputs("pipeline,stage,simd,status,compile_us,total_us", csv);
   for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
      fprintf(csv, ",%s", columns[i].column);
   fputs(",other\n", csv);
}

void
bench_print_bare_row(FILE *csv, const bench_job *job, const char *status,
                     const bench_timing *timing)
{
   csv_write_text(csv, job->name);
   fprintf(csv, ",,,%s,", status);
   if (timing)
      fprintf(csv, "%.1f,%.1f", timing->compile_us, timing->total_us);
   else
      fputc(',', csv);
   for (size_t i = 0; i <= ARRAY_SIZE(columns); i++)
      fputc(',', csv);
   fputc('\n', csv);
}

static int
column_of(const char *statistic)
{
   for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
      for (size_t n = 0; n < ARRAY_SIZE(columns[i].names) && columns[i].names[n]; n++)
         if (!strcasecmp(statistic, columns[i].names[n]))
            return i;
   return -1;
}

static double
value_of(const VkPipelineExecutableStatisticKHR *s)
{
   switch (s->format) {
   case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR: return s->value.b32;
   case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR: return s->value.i64;
   case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR: return s->value.u64;
   default: return s->value.f64;
   }
}

static void
print_statistics(FILE *csv, VkDevice device, const VkPipelineExecutableInfoKHR *info)
{
   VkPipelineExecutableStatisticKHR list[MAX_STATISTICS] = {0};
   uint32_t count = ARRAY_SIZE(list);
   for (uint32_t i = 0; i < count; i++)
      list[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
   DEVICE_CALL(vkGetPipelineExecutableStatisticsKHR)(device, info, &count, list);

   double values[ARRAY_SIZE(columns)];
   for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
      values[i] = -1;
   for (uint32_t i = 0; i < count; i++)
      if (column_of(list[i].name) >= 0)
         values[column_of(list[i].name)] = value_of(&list[i]);

   for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
      fputc(',', csv);
      if (values[i] >= 0)
         fprintf(csv, "%.15g", values[i]);
   }
   fputc(',', csv);
   for (uint32_t i = 0; i < count; i++)
      if (column_of(list[i].name) < 0 && !strcasestr(list[i].name, "hash") &&
          !strpbrk(list[i].name, ",\""))
         fprintf(csv, "%s=%.15g;", list[i].name, value_of(&list[i]));
   fputc('\n', csv);
}

void
bench_print_rows(FILE *csv, const bench_setup *p, VkPipeline pipeline, const bench_timing *timing)
{
   const bench_job *job = p->job;
   VkDevice device = p->device->handle;
   VkPipelineExecutablePropertiesKHR list[MAX_EXECUTABLES] = {0};
   uint32_t count = p->device->has_statistics ? ARRAY_SIZE(list) : 0;
   for (uint32_t i = 0; i < count; i++)
      list[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR;
   VkPipelineInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
   if (count)
      DEVICE_CALL(vkGetPipelineExecutablePropertiesKHR)(device, &info, &count, list);
   if (!count)
      bench_print_bare_row(csv, job, "ok", timing);

   for (uint32_t i = 0; i < count; i++) {
      const char *stage = list[i].stages & VK_SHADER_STAGE_COMPUTE_BIT    ? "comp"
                          : list[i].stages & VK_SHADER_STAGE_FRAGMENT_BIT ? "frag"
                                                                          : "vert";
      csv_write_text(csv, job->name);
      fprintf(csv, ",%s,%u,ok,%.1f,%.1f", stage, list[i].subgroupSize, timing->compile_us,
              timing->total_us);
      print_statistics(
         csv, device,
         &(VkPipelineExecutableInfoKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                        .pipeline = pipeline,
                                        .executableIndex = i});
   }
}
