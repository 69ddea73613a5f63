/* The legacy vertex stage: starts its waves, and takes vertices from their exports. */
#include "amd/sim/draw.h"

#define POSITION_XYZW 4u
#define INSTANCE_VGPR 3

#define USES_POINT_SIZE (1u << 16)
#define USES_LAYER (1u << 18)
#define USES_VIEWPORT (1u << 19)
#define HAS_MISC_VECTOR (1u << 21)
#define HAS_DISTANCES(vector) (1u << (22 + (vector)))

static uint32_t
exported(const amdsim_exports *exports, unsigned target, unsigned channel, unsigned lane)
{
   return exports->channels[target] >> channel & 1 ? exports->values[target][channel][lane]
                                                   : POISON_VGPR;
}

static void
take_floats(const amdsim_exports *exports, unsigned target, unsigned lane, float values[4])
{
   for (unsigned i = 0; i < 4; i++)
      values[i] = util_bits_float(exported(exports, target, i, lane));
}

/* The vectors that follow the position are numbered without gaps. */
static void
take_vertex(const amdsim_draw *draw, const amdsim_exports *exports, unsigned lane,
            sim_vertex *vertex)
{
   uint32_t outputs = draw->vertex_outputs;
   unsigned target = EXPORT_POS0;
   take_floats(exports, target++, lane, vertex->position);
   if (outputs & HAS_MISC_VECTOR) {
      uint32_t indices = exported(exports, target, 2, lane);
      vertex->point_size = util_bits_float(exported(exports, target++, 0, lane));
      vertex->layer = outputs & USES_LAYER ? sim_bits(indices, 0, 13) : 0;
      vertex->viewport = outputs & USES_VIEWPORT ? sim_bits(indices, 16, 4) : 0;
   }
   for (size_t i = 0; i < 2; i++) {
      if (outputs & HAS_DISTANCES(i))
         take_floats(exports, target++, lane, &vertex->distances[4 * i]);
   }
   for (unsigned i = 0; i < draw->draw.varying_count; i++)
      vertex->varyings[i] = exported(exports, EXPORT_PARAM0 + i / 4, i % 4, lane);
}

static bool
shade_vertices(void *context, const sim_vertex_batch *batch)
{
   const amdsim_draw *draw = context;
   const amdsim_program *program = &draw->vertex;
   amdsim_group *group = amdsim_begin_group(draw->engine, 0, &program->launch);
   group->id[0] = batch->indices[0];
   group->id[1] = batch->instance;

   amdsim_wave *wave = amdsim_start_wave(group, 0, 0, util_mask(batch->count));
   if (program->gets_scratch_offset)
      wave->sgprs[program->launch.user_sgprs] = wave->scratch_offset;
   memcpy(wave->vgprs[0], batch->indices, batch->count * sizeof(uint32_t));
   if (sim_bits(program->rsrc1, 24, 2) == INSTANCE_VGPR)
      amdsim_fill((uint32_t *)&wave->vgprs[INSTANCE_VGPR], batch->count, batch->instance);
   if (!amdsim_run_lone_wave(group))
      return false;

   for (unsigned lane = 0; lane < batch->count; lane++)
      take_vertex(draw, &group->exports, lane, batch->out[lane]);
   return true;
}

static unsigned
count_positions(const amdsim_draw *draw)
{
   uint32_t outputs = draw->vertex_outputs, distances = (outputs | outputs >> 8) & 0xff;
   if (((outputs & (USES_POINT_SIZE | USES_LAYER | USES_VIEWPORT)) &&
        !(outputs & HAS_MISC_VECTOR)) ||
       ((distances & 0x0f) && !(outputs & HAS_DISTANCES(0))) ||
       ((distances & 0xf0) && !(outputs & HAS_DISTANCES(1))))
      amdsim_packet_fault(draw->cp, "PA_CL_VS_OUT_CNTL 0x%x uses a vector that it lacks", outputs);

   unsigned count = 1 + (unsigned)__builtin_popcount(sim_bits(outputs, 21, 3));
   uint32_t formats = amdsim_state(draw, SPI_SHADER_POS_FORMAT);
   if (formats != sim_bits(POSITION_XYZW * 0x1111, 0, 4 * count)) {
      amdsim_packet_fault(draw->cp,
                          "SPI_SHADER_POS_FORMAT is 0x%x, but the clipper takes %u vectors",
                          formats, count);
   }
   return count;
}

void
amdsim_read_vertex_stage(amdsim_draw *draw)
{
   amdsim_program *program = &draw->vertex;
   amdsim_read_program(draw, program, STAGE_VERTEX, SPI_SHADER_PGM_LO_VS,
                       sim_bits(amdsim_state(draw, VGT_SHADER_STAGES_EN), 23, 1));
   draw->vertex_outputs = amdsim_state(draw, PA_CL_VS_OUT_CNTL);

   uint32_t config = amdsim_state(draw, SPI_VS_OUT_CONFIG);
   unsigned parameters = sim_bits(config, 7, 1) ? 0 : sim_bits(config, 1, 5) + 1;
   program->interface.required = util_mask(count_positions(draw)) << EXPORT_POS0;
   program->interface.allowed = program->interface.required | util_mask(parameters)
                                                                 << EXPORT_PARAM0;

   draw->draw.varying_count = 4 * parameters;
   draw->draw.max_vertices = program->launch.wave_size;
   draw->draw.shade_vertices = shade_vertices;
}
