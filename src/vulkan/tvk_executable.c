/* VK_KHR_pipeline_executable_properties: each shader's statistics, NIR and assembly. */
#include <stdio.h>

#include "compiler/analysis/cost.h"
#include "vulkan/tvk_pipeline.h"

#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)
#define INFO(member) offsetof(compiler_shader_info, member)

static const struct {
   const char *name, *description;
   size_t offset; /* of a uint32_t in compiler_shader_info */
} statistics[] = {
   {"Instructions", "Machine instructions", INFO(stats.instructions)},
   {"Code size", "Bytes of instructions, without padding or constant data", INFO(stats.code_size)},
   {"Registers", "32-bit registers of each invocation", INFO(stats.registers)},
   {"SGPRs", "32-bit registers that a subgroup shares", INFO(stats.scalar_registers)},
   {"Spills", "Values of each invocation that are stored to scratch memory", INFO(stats.spills)},
   {"Spilled SGPRs", "Shared values that are moved out of registers", INFO(stats.scalar_spills)},
   {"Fills", "Spilled values that are loaded again", INFO(stats.fills)},
   {"Splits", "Live ranges that the register allocator moved", INFO(stats.splits)},
   {"Copies", "Moves between registers", INFO(stats.copies)},
   {"Branches", "Branch instructions", INFO(stats.branches)},
   {"Sync NOPs", "Intel's sync.nop instructions, which are counted apart", INFO(stats.sync_nops)},
   {"Preamble instructions", "Run once for a draw or dispatch, and counted apart",
    INFO(stats.preamble_instructions)},
   {"Scratch size", "Bytes of scratch memory for each invocation", INFO(scratch_size)},
   {"Shared size", "Bytes of shared memory for each workgroup", INFO(shared_size)},
   {"Latency", "Estimated cycles for one subgroup that runs alone", INFO(stats.latency)},
   {"Inverse Throughput", "Estimated cycles of one ALU lane for each invocation, on a full GPU",
    INFO(stats.inverse_throughput)},
   {"Subgroups per SIMD", "Subgroups that fit one SIMD unit at a time; a wave64 counts twice",
    INFO(stats.waves)},
   /* Last, since only a GPU that counts this way has it. */
   {"Threads", "Invocations that fit one core at a time", INFO(stats.occupancy)},
};

VkResult
tvk_GetPipelineExecutablePropertiesKHR(VkDevice device, const VkPipelineInfoKHR *info,
                                       uint32_t *count, VkPipelineExecutablePropertiesKHR *list)
{
   static const struct {
      VkShaderStageFlags flag;
      const char *name;
   } stages[] = {
      [SHADER_STAGE_VERTEX] = {VK_SHADER_STAGE_VERTEX_BIT, "Vertex shader"},
      [SHADER_STAGE_FRAGMENT] = {VK_SHADER_STAGE_FRAGMENT_BIT, "Fragment shader"},
      [SHADER_STAGE_COMPUTE] = {VK_SHADER_STAGE_COMPUTE_BIT, "Compute shader"},
   };
   VkResult result;
   uint32_t written = tvk_list_size(info->pipeline->num_shaders, count, list, &result);
   for (uint32_t i = 0; i < written; i++) {
      const compiler_shader_info *shader = &info->pipeline->shaders[i].info;
      list[i].stages = stages[shader->stage].flag;
      list[i].subgroupSize = shader->subgroup_size;
      SET_TEXT(list[i].name, stages[shader->stage].name);
      SET_TEXT(list[i].description, device->hal->gpu.target->description);
   }
   return result;
}

VkResult
tvk_GetPipelineExecutableStatisticsKHR(VkDevice device, const VkPipelineExecutableInfoKHR *info,
                                       uint32_t *count, VkPipelineExecutableStatisticKHR *list)
{
   const hal_shader *uploaded = &info->pipeline->shaders[info->executableIndex];
   compiler_binary binary = {.image = uploaded->code.map, .info = uploaded->info};
   if (list)
      cost_add_statistics(device->hal->gpu.target->cost, &binary);

   /* Occupancy has the name and the unit that Mesa gives it, so that tools can compare the two. */
   compiler_shader_info shader = binary.info;
   uint32_t unit = device->hal->gpu.target->occupancy_unit;
   if (unit > 1)
      shader.stats.waves = shader.stats.occupancy / unit;

   VkResult result;
   uint32_t written = tvk_list_size(ARRAY_SIZE(statistics) - (unit != 1), count, list, &result);
   for (uint32_t i = 0; i < written; i++) {
      SET_TEXT(list[i].name, statistics[i].name);
      SET_TEXT(list[i].description, statistics[i].description);
      list[i].format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
      list[i].value.u64 = *(const uint32_t *)((const char *)&shader + statistics[i].offset);
   }
   return result;
}

/* False if the text had to be cut. */
static bool
give_text(VkPipelineExecutableInternalRepresentationKHR *out, const char *text)
{
   size_t size = strlen(text) + 1;
   out->isText = VK_TRUE;
   out->dataSize = out->pData ? MIN2(out->dataSize, size) : size;
   if (out->pData && out->dataSize) {
      memcpy(out->pData, text, out->dataSize - 1);
      ((char *)out->pData)[out->dataSize - 1] = '\0';
   }
   return out->dataSize == size;
}

VkResult
tvk_GetPipelineExecutableInternalRepresentationsKHR(
   VkDevice device, const VkPipelineExecutableInfoKHR *info, uint32_t *count,
   VkPipelineExecutableInternalRepresentationKHR *list)
{
   static const char *const titles[TVK_LISTING_COUNT][2] = {
      [TVK_LISTING_NIR] = {"NIR", "The shader as it enters the back end"},
      [TVK_LISTING_ASSEMBLY] = {"Assembly", "The machine code, disassembled"},
   };
   char *const *listings = info->pipeline->listings[info->executableIndex];
   VkResult result;
   uint32_t written = tvk_list_size(listings[0] ? TVK_LISTING_COUNT : 0, count, list, &result);
   for (uint32_t i = 0; i < written; i++) {
      SET_TEXT(list[i].name, titles[i][0]);
      SET_TEXT(list[i].description, titles[i][1]);
      if (!give_text(&list[i], listings[i]))
         result = VK_INCOMPLETE;
   }
   return result;
}
