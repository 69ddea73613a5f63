/* Making a shader and its control flow graph. */
#include "compiler/mir/mir.h"

mir_shader *
mir_shader_create(util_job *job, const mir_target *target)
{
   mir_shader *shader = util_znew(&job->arena, mir_shader, 1);
   shader->job = job;
   shader->target = target;
   util_vec_push(&job->arena, &shader->temps, (mir_temp_info){0});
   return shader;
}

mir_block_id
mir_add_block(mir_shader *shader, unsigned loop_depth)
{
   util_vec_push(&shader->job->arena, &shader->blocks,
                 (mir_block){.loop_depth = (uint16_t)loop_depth});
   return (mir_block_id){shader->blocks.count - 1};
}

void
mir_add_edge(mir_shader *shader, mir_graph graph, mir_block_id from, mir_block_id to)
{
   util_vec_push(&shader->job->arena, &mir_get_block(shader, from)->succs[graph], to);
   util_vec_push(&shader->job->arena, &mir_get_block(shader, to)->preds[graph], from);
}
