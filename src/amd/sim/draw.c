/* Runs a draw: checks that its state is simulated, and makes a pass of it. */
#include "amd/sim/draw.h"

#define MAX_VERTICES (UINT64_C(1) << 28)

/* The bits of each register that can only have one value here. */
static const struct fixed_bits {
   const char *name;
   uint32_t address, mask, expected;
} fixed_bits[] = {
#define FIXED(address, mask, expected, what)                                                       \
   {                                                                                               \
#address " (" what ")", address, mask, expected                                              \
   }
   FIXED(VGT_SHADER_STAGES_EN, ~0x00e78000u, 0, "NGG, geometry or tessellation"),
   FIXED(VGT_GS_MODE, 0x7, 0, "geometry shaders or primitive ids"),
   FIXED(VGT_PRIMITIVEID_EN, 0x1, 0, "primitive ids"),
   FIXED(VGT_STRMOUT_CONFIG, ~0u, 0, "stream output"),
   FIXED(VGT_DRAW_PAYLOAD_CNTL, ~0u, 0, "draw payloads"),
   FIXED(GE_MIN_VTX_INDX, ~0u, 0, "clamped indices"),
   FIXED(GE_MAX_VTX_INDX, ~0u, ~0u, "clamped indices"),
   FIXED(VGT_INSTANCE_BASE_ID, ~0u, 0, "a first instance"),
   FIXED(GE_STEREO_CNTL, ~0u, 0, "stereo"),
   FIXED(GE_USER_VGPR_EN, ~0u, 0, "user VGPRs"),
   FIXED(PA_CL_VTE_CNTL, ~0u, 0x43f, "another viewport transform"),
   FIXED(PA_CL_CLIP_CNTL, ~0x0c490000u, 1u << 24, "user planes or another way to clip"),
   FIXED(PA_CL_VS_OUT_CNTL, 0x1e120000, 0, "edge flags, kill flags, line widths or shading rates"),
   FIXED(PA_SU_SC_MODE_CNTL, 0x00710010, 0, "window offsets or no perspective"),
   FIXED(PA_SU_VTX_CNTL, ~0u, 0x2d, "other pixel centres or sub-pixel precision"),
   FIXED(PA_SC_WINDOW_OFFSET, ~0u, 0, "window offsets"),
   FIXED(PA_SC_CLIPRECT_RULE, ~0u, 0xffff, "clip rectangles"),
   FIXED(PA_SC_EDGERULE, 0xfff, 0xaaa, "another fill rule"),
   FIXED(PA_SC_MODE_CNTL_0, 0x4, 0, "line stipple"),
   FIXED(PA_SC_CONSERVATIVE_RASTERIZATION_CNTL, 0x21, 0, "conservative rasterisation"),
   FIXED(SPI_VS_OUT_CONFIG, ~0xbeu, 0, "packed or per-primitive parameters"),
   FIXED(SPI_PS_IN_CONTROL, ~0xc03fu, 0, "off-chip or per-primitive parameters"),
   FIXED(SPI_BARYC_CNTL, ~0x01030000u, 0, "other interpolation points"),
   FIXED(DB_RENDER_CONTROL, ~0x60u, 0, "fast clears, copies or decompression"),
   FIXED(DB_DEPTH_CONTROL, 0xc0000000, 0, "colour writes that defy the depth test"),
   FIXED(DB_SHADER_CONTROL, 0x00730004, 0, "ordered pixels or other exports"),
   FIXED(CB_COVERAGE_OUT_CONTROL, ~0u, 0, "coverage output"),
   FIXED(CB_COLOR_CONTROL, 0xa, 0, "degamma or single-fragment shading"),
#undef FIXED
};

uint32_t
amdsim_need_register(amdsim_processor *cp, uint32_t address)
{
   uint32_t value = 0;
   if (!amdsim_register_read(&cp->registers, address, &value))
      amdsim_packet_fault(cp, "register 0x%x was not written in this submission", address);
   return value;
}

void
amdsim_check_bits(amdsim_processor *cp, const char *name, uint32_t value, uint32_t mask,
                  uint32_t expected)
{
   if ((value ^ expected) & mask) {
      amdsim_packet_fault(cp, "%s is 0x%x, whose bits 0x%x are not simulated that way", name, value,
                          (value ^ expected) & mask);
   }
}

void
amdsim_read_program(amdsim_draw *draw, amdsim_program *program, amdsim_stage stage,
                    uint32_t registers, bool wave32)
{
   amdsim_processor *cp = draw->cp;
   amdsim_launch *launch = &program->launch;
   uint32_t rsrc1 = amdsim_state(draw, registers + 8), rsrc2 = amdsim_state(draw, registers + 12);
   bool is_pixel = stage == STAGE_PIXEL;
   /* PRIV, FP16_OVFL and the provoking vertex; then all but scratch, user SGPRs and extra LDS. */
   amdsim_check_bits(cp, "SPI_SHADER_PGM_RSRC1", rsrc1, is_pixel ? 0x28100000 : 0x80100000, 0);
   amdsim_check_bits(cp, "SPI_SHADER_PGM_RSRC2", rsrc2, is_pixel ? 0x07ff00c0 : 0x07ffffc0, 0);

   amdsim_launch_init(launch, cp->submission, stage, wave32 ? 32 : 64, rsrc1);
   program->rsrc1 = rsrc1;
   launch->interface = &program->interface;
   launch->entry = sim_address(amdsim_address_state(draw, registers, registers + 4));
   launch->border_colors = amdsim_address_state(draw, TA_BC_BASE_ADDR, TA_BC_BASE_ADDR + 4);
   launch->vgprs += wave32 ? 0 : (rsrc2 >> 28) * 8;
   launch->user_sgprs = sim_bits(rsrc2, 1, 5) | sim_bits(rsrc2, 27, 1) << 5;
   if (launch->vgprs > MAX_VGPRS || launch->user_sgprs > MAX_USER_SGPRS) {
      amdsim_packet_fault(cp, "%u VGPRs and %u user SGPRs are more than a wave can have",
                          launch->vgprs, launch->user_sgprs);
   }
   for (unsigned i = 0; i < launch->user_sgprs; i++) {
      launch->user_data[i] = POISON_SGPR;
      amdsim_register_read(&cp->registers, registers + 16 + 4 * i, &launch->user_data[i]);
   }

   program->gets_scratch_offset = sim_bits(rsrc2, 0, 1);
   uint32_t ring = program->gets_scratch_offset ? amdsim_state(draw, SPI_TMPRING_SIZE) : 0;
   launch->scratch_size = sim_bits(ring, 0, 12) ? sim_bits(ring, 12, 13) * 1024 : 0;
   if (launch->scratch_size)
      draw->pass.max_workers = MIN2(draw->pass.max_workers, sim_bits(ring, 0, 12));
}

static sim_topology
read_topology(const amdsim_draw *draw)
{
   uint32_t type = amdsim_state(draw, VGT_PRIMITIVE_TYPE);
   switch (type) {
   case 1: return SIM_POINTS;
   case 2: return SIM_LINES;
   case 3: return SIM_LINE_STRIP;
   case 4: return SIM_TRIANGLES;
   case 5: return SIM_TRIANGLE_FAN;
   case 6: return SIM_TRIANGLE_STRIP;
   case 17: return SIM_RECTANGLES;
   case 18: return SIM_LINE_LOOP;
   default: amdsim_packet_fault(draw->cp, "primitive type %u is not simulated", type);
   }
}

static void
read_indices(amdsim_draw *draw, const amdsim_draw_call *call)
{
   static const uint32_t sizes[4] = {2, 4, 1};
   amdsim_processor *cp = draw->cp;
   sim_assembly *assembly = &draw->draw.assembly;
   uint32_t size = sizes[sim_bits(amdsim_state(draw, VGT_INDEX_TYPE), 0, 2)];
   if (!size || call->index_address % size)
      amdsim_packet_fault(cp, "VGT_INDEX_TYPE is reserved, or the indices are misaligned");

   uint32_t reset = amdsim_state(draw, GE_MULTI_PRIM_IB_RESET_EN);
   assembly->index_size = size;
   assembly->index_limit = MIN2(call->index_limit, call->count);
   assembly->restart = sim_bits(reset, 0, 1);
   assembly->restart_index = sim_bits(amdsim_state(draw, VGT_MULTI_PRIM_IB_RESET_INDX), 0,
                                      sim_bits(reset, 1, 1) ? 32 : 8 * size);
   if (!assembly->index_limit)
      return;

   const char *why = "runs past the end of its buffer";
   uint64_t address = sim_address(call->index_address + (uint64_t)call->first_index * size);
   const sim_mapping *mapping = sim_vm_find(cp->submission->vm, address, SIM_READ, &why);
   if (!mapping || address + assembly->index_limit * size > mapping->address + mapping->size)
      amdsim_packet_fault(cp, "the index buffer at 0x%" PRIx64 " %s", address, why);
   assembly->indices = mapping->data + (address - mapping->address);
}

static void
read_assembly(amdsim_draw *draw, const amdsim_draw_call *call)
{
   sim_assembly *assembly = &draw->draw.assembly;
   *assembly = (sim_assembly){
      .topology = read_topology(draw),
      .provoking = sim_bits(amdsim_state(draw, PA_SU_SC_MODE_CNTL), 19, 1) ? SIM_PROVOKING_LAST
                                                                           : SIM_PROVOKING_FIRST,
      .count = call->count,
      .instance_count = amdsim_state(draw, VGT_NUM_INSTANCES),
      .base_vertex = amdsim_state(draw, GE_INDX_OFFSET),
   };
   if ((uint64_t)assembly->count * assembly->instance_count > MAX_VERTICES) {
      amdsim_packet_fault(draw->cp, "hang: %u instances of %u vertices", assembly->instance_count,
                          assembly->count);
   }
   if (call->indexed)
      read_indices(draw, call);
}

static void
count_work(amdsim_processor *cp, sim_draw_counts before, sim_draw_counts after)
{
   uint64_t pixels = cp->submission->statistics.pixels;
   cp->submission->statistics.draws++;
   amdsim_collect_statistics(cp->submission);
   if (cp->statistics_stopped)
      return;

   uint64_t *counters = cp->counters;
   counters[COUNTER_VERTICES] += after.vertices - before.vertices;
   counters[COUNTER_PRIMITIVES] += after.primitives - before.primitives;
   counters[COUNTER_SHADED_VERTICES] += after.shaded_vertices - before.shaded_vertices;
   counters[COUNTER_CLIPPER_PRIMITIVES] += after.primitives - before.primitives;
   counters[COUNTER_CLIPPED_PRIMITIVES] +=
      after.rasterized_primitives - before.rasterized_primitives;
   counters[COUNTER_PIXELS] += cp->submission->statistics.pixels - pixels;
}

static void
render(amdsim_draw *draw)
{
   amdsim_processor *cp = draw->cp;
   sim_renderer *renderer = draw->engine->renderer;
   sim_draw_counts before = sim_renderer_counts(renderer);
   sim_renderer_begin(renderer, &draw->pass);
   sim_draw_status status = sim_renderer_draw(renderer, &draw->draw);
   if (status == SIM_DRAW_OK)
      status = sim_renderer_end(renderer);
   count_work(cp, before, sim_renderer_counts(renderer));
   if (status == SIM_DRAW_OK)
      return;

   unsigned worker = status == SIM_DRAW_TILE_FAULT ? sim_renderer_failed_worker(renderer) : 0;
   if (status == SIM_DRAW_NO_MEMORY || !draw->engine->groups[worker])
      amdsim_packet_fault(cp, "the host is out of memory");
   memcpy(cp->submission->fault, draw->engine->groups[worker]->fault, SIM_MESSAGE_SIZE);
   longjmp(cp->on_fault, 1);
}

/* Debian's RADV is older than the discovery of this erratum. */
static void
check_restart_change(amdsim_processor *cp)
{
   uint32_t restart = 0;
   amdsim_register_read(&cp->registers, GE_MULTI_PRIM_IB_RESET_EN, &restart);
   if (cp->just_drew && restart != cp->last_restart && sim_setting("TEPUI_SIM_ERRATA", 0))
      amdsim_packet_fault(cp, "primitive restart has changed since the last draw, with no context "
                              "register or SQ_NON_EVENT between them");
   cp->just_drew = true;
   cp->last_restart = restart;
}

void
amdsim_run_draw(amdsim_processor *cp, const amdsim_draw_call *call)
{
   if (!cp->context_cleared)
      amdsim_packet_fault(cp, "without CLEAR_STATE, the context holds another process's values");
   for (const struct fixed_bits *row = fixed_bits; row < fixed_bits + ARRAY_SIZE(fixed_bits);
        row++) {
      amdsim_check_bits(cp, row->name, amdsim_need_register(cp, row->address), row->mask,
                        row->expected);
   }

   check_restart_change(cp);

   amdsim_engine *engine = cp->submission->engine;
   amdsim_group *own = amdsim_get_workspace(engine, 0);
   if (!engine->renderer)
      engine->renderer = sim_renderer_create();
   if (!own || !engine->renderer)
      amdsim_packet_fault(cp, "the host is out of memory");

   amdsim_draw draw = {
      .cp = cp,
      .engine = engine,
      .tilings = &own->tilings,
      .draw.context = &draw,
      .pass = {.pool = cp->submission->device->pool, .max_workers = SIM_MAX_WORKERS},
   };
   read_assembly(&draw, call);
   amdsim_read_targets(&draw);
   amdsim_read_raster(&draw);
   amdsim_read_vertex_stage(&draw);
   amdsim_read_pixel_stage(&draw);
   render(&draw);
}
