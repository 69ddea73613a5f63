/* The helpers of pipeline.h. */
#include "amd/pipeline.h"

compiled
compile_glsl(shader_stage stage, const char *text, const shader_graphics_state *state,
             const shader_layout *layout)
{
   compiler_binary binary;
   if (!test_compile_glsl(&amd_target_gfx1030, stage, text, state, layout, &binary))
      return (compiled){test_job()->error.message};
   return (compiled){listing_of(binary.image, binary.info.stats.code_size), binary.info,
                     amd_get_shader_info(&binary.info)};
}
