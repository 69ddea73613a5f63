/* The vertex data master (VDM), which walks a render command's stream of state and draws. */
#include <inttypes.h>

#include "asahi/sim/draw.h"

enum {
   PPP_UPDATE,
   BARRIER,
   VDM_UPDATE,
   INDEX_LIST,
   LINK,
   TERMINATE = 6,
};

#define BLOCK_TYPE_BITS 0xe0000000u
#define BARRIER_INVALIDATES (1u << 3)
#define BARRIER_ORDERS_VERTICES 0x100960u
#define BARRIER_RETURNS (1u << 27)

#define LIST_RESTARTS (1u << 16)
#define LIST_INDEXED (3u << 20)
#define LIST_DIRECT (7u << 22)
#define LIST_INDIRECT (1u << 26)

static void
run_barrier(agxsim_reader *r, uint32_t header)
{
   uint32_t bits = header & ~BLOCK_TYPE_BITS;
   if (bits == BARRIER_RETURNS)
      agxsim_return(r);
   else if (bits != BARRIER_ORDERS_VERTICES)
      agxsim_expect_bits(r, "the barrier", header, BLOCK_TYPE_BITS, BARRIER_INVALIDATES);
}

/* An update is padded to eight bytes. */
static void
update_state(agxsim_pass *pass, uint32_t header)
{
   static const struct {
      const char *name;
      uint32_t free_bits;
   } parts[VDM_PART_COUNT] = {
      [VDM_RESTART_INDEX] = {"the restart index", UINT32_MAX},
      [VDM_COUNTS] = {"the vertex shader's counts", 0xfffe},
      [VDM_USC_WORDS] = {"the offset of the USC words", ~63u},
      [VDM_OUTPUTS] = {"the vertex output counts", 0xffff},
      [VDM_CONTROL] = {"the vertex control word", 0x73},
   };
   agxsim_reader *r = &pass->reader;
   agxsim_expect_bits(r, "the VDM state header", header, BLOCK_TYPE_BITS | 0x2f, 0);
   uint32_t present = header & ~BLOCK_TYPE_BITS;
   for (uint64_t left = present; left;) {
      unsigned part = util_take_bit(&left);
      pass->vdm[part] = agxsim_next_word(r);
      agxsim_expect_bits(r, parts[part].name, pass->vdm[part], parts[part].free_bits, 0);
   }
   if (__builtin_popcount(present) % 2 == 0)
      agxsim_expect_bits(r, "the padding", agxsim_next_word(r), 0, 0);
   pass->vdm_present |= present;
   pass->has_new_vertex_shader |= (present & (1 << VDM_COUNTS | 1 << VDM_USC_WORDS)) != 0;
}

static sim_topology
find_topology(agxsim_reader *r, unsigned primitive)
{
   switch (primitive) {
   case 0: return SIM_POINTS;
   case 1: return SIM_LINES;
   case 3: return SIM_LINE_STRIP;
   case 5: return SIM_LINE_LOOP;
   case 6: return SIM_TRIANGLES;
   case 9: return SIM_TRIANGLE_STRIP;
   case 11: return SIM_TRIANGLE_FAN;
   default: agxsim_refuse(r, "primitive type %u is not simulated", primitive);
   }
}

/* Honeykrisp never relies on the size to bound a fetch, so going beyond it is a fault. */
static void
find_indices(agxsim_reader *r, sim_assembly *assembly, uint64_t address, uint32_t first,
             uint64_t size)
{
   uint64_t skipped = (uint64_t)first * assembly->index_size;
   uint64_t needed = skipped + (uint64_t)assembly->count * assembly->index_size;
   const char *why = "ends before its last index";
   const sim_mapping *mapping = sim_vm_find(r->submission->vm, address, SIM_READ, &why);
   if (!mapping || needed > mapping->size - (address - mapping->address))
      agxsim_refuse(r, "the index buffer at 0x%" PRIx64 " %s", address, why);
   if (address % assembly->index_size || needed > size)
      agxsim_refuse(r, "the index buffer is misaligned, or smaller than the draw");
   assembly->indices = mapping->data + (address - mapping->address) + skipped;
   assembly->index_limit = assembly->count;
}

/* Indirect arguments are Vulkan's. The first instance is left to the shader. */
static sim_assembly
read_index_list(agxsim_pass *pass, uint32_t header)
{
   agxsim_reader *r = &pass->reader;
   bool is_indexed = header & LIST_INDEXED, is_indirect = header & LIST_INDIRECT;
   agxsim_expect_bits(
      r, "the index list", header, BLOCK_TYPE_BITS | (is_indexed ? 0x7ffff : 0xff00),
      (is_indexed ? LIST_INDEXED : 0) | (is_indirect ? LIST_INDIRECT : LIST_DIRECT));
   uint64_t indices = is_indexed ? (uint64_t)(header & 0xff) << 32 | agxsim_next_word(r) : 0;

   uint32_t arguments[4] = {0};
   if (is_indirect) {
      agxsim_read_memory(r, "the indirect draw", agxsim_next_address(r, "the indirect address"),
                         arguments, is_indexed ? 16 : 12);
   } else {
      arguments[0] = agxsim_next_word(r);
      arguments[1] = agxsim_next_word(r);
      arguments[2 + is_indexed] = agxsim_next_word(r);
      if (!arguments[1])
         agxsim_refuse(r, "a direct draw has no instances");
   }

   sim_assembly assembly = {
      .topology = find_topology(r, sim_bits(header, 8, 8)),
      .count = arguments[0],
      .instance_count = arguments[1],
      .base_vertex = arguments[2 + is_indexed],
      .index_size = is_indexed ? 1u << sim_bits(header, 17, 2) : 0,
      .restart = header & LIST_RESTARTS,
      .restart_index = pass->vdm[VDM_RESTART_INDEX],
   };
   if (assembly.index_size > 4 ||
       (assembly.restart && !(pass->vdm_present & 1 << VDM_RESTART_INDEX)))
      agxsim_refuse(r, "an indexed draw has an unknown index size, or no restart index");
   uint64_t size = is_indexed ? (uint64_t)agxsim_next_word(r) * 4 : 0;
   if (is_indexed && assembly.count && assembly.instance_count)
      find_indices(r, &assembly, indices, arguments[2], size);
   return assembly;
}

static void
run_draw(agxsim_pass *pass, uint32_t header)
{
   const uint32_t needed =
      1 << VDM_COUNTS | 1 << VDM_USC_WORDS | 1 << VDM_OUTPUTS | 1 << VDM_CONTROL;
   agxsim_submission *submission = pass->reader.submission;
   agxsim_draw *draw = agxsim_pass_allocate(pass, sizeof(*draw));
   draw->pass = pass;
   sim_draw out = {
      .assembly = read_index_list(pass, header),
      .max_vertices = 32,
      .max_quads = 8,
      .context = draw,
      .shade_vertices = agxsim_shade_vertices,
      .shade_fragments = agxsim_shade_fragments,
   };
   if (~pass->vdm_present & needed)
      agxsim_refuse(&pass->reader, "a draw comes before the vertex shader's state");
   submission->statistics.draws++;
   if (!out.assembly.count || !out.assembly.instance_count)
      return;

   draw->number = ++submission->engine->draws;
   agxsim_decode_ppp(pass, &out, draw);
   if (pass->has_new_vertex_shader) {
      agxsim_load_program(pass, &pass->vertex, AGXSIM_VERTEX, pass->vdm[VDM_COUNTS],
                          pass->vdm[VDM_USC_WORDS]);
   }
   pass->has_new_vertex_shader = false;
   agxsim_check_status(pass, sim_renderer_draw(submission->engine->renderer, &out));
}

void
agxsim_walk_draws(agxsim_pass *pass)
{
   agxsim_reader *r = &pass->reader;
   for (unsigned n = 0; n < AGXSIM_MAX_BLOCKS; n++) {
      uint32_t header = agxsim_begin_block(r);
      switch (header >> 29) {
      case PPP_UPDATE:
         agxsim_expect_bits(r, "the PPP state block", header, 0xffff, 0);
         agxsim_update_ppp(pass, (uint64_t)(header & 0xff) << 32 | agxsim_next_word(r),
                           header >> 8);
         break;
      case BARRIER: run_barrier(r, header); break;
      case VDM_UPDATE: update_state(pass, header); break;
      case INDEX_LIST: run_draw(pass, header); break;
      case LINK: agxsim_follow_link(r, header); break;
      case TERMINATE: agxsim_expect_bits(r, "the terminator", header, BLOCK_TYPE_BITS, 0); return;
      default: agxsim_refuse(r, "block type %u is not simulated", header >> 29);
      }
   }
   agxsim_refuse(r, "hang: no end after %u blocks", AGXSIM_MAX_BLOCKS);
}
