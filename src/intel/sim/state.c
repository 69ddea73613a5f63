/* The 3DSTATE commands. Those without a function in the table have no effect here. */
#include "intel/sim/streamer.h"

#define FIRST_OPCODE 0x7800
#define UPDATES_VERTEX_STAGE 8
#define UPDATES_PIXEL_STAGE 12
#define ADDRESS_MODIFY (1u << 14)

static void
store(intelsim_streamer *s)
{
   assert(s->length <= INTELSIM_MAX_PACKET);
   memcpy(s->state->render.packets[(s->dwords[0] >> 16) - FIRST_OPCODE], s->dwords,
          s->length * sizeof(uint32_t));
}

/* Versions of Mesa send these at different lengths, and the extra dwords hold nothing. */
static void
store_at_least(intelsim_streamer *s, unsigned length)
{
   if (s->length < length || s->length > length + 2)
      intelsim_refuse(s, "cannot have %u dwords", s->length);
   store(s);
}

static void
depth_buffer(intelsim_streamer *s)
{
   store_at_least(s, 8);
}

static void
tessellator(intelsim_streamer *s)
{
   store_at_least(s, 4);
}

/* The newer form of 3DSTATE_URB_VS, which sets the first slice apart from the others. */
static void
vertex_urb(intelsim_streamer *s)
{
   uint32_t *kept = s->state->render.packets[PACKET_URB_VS];
   kept[0] = s->dwords[0];
   kept[1] = sim_bits(s->dwords[1], 10, 7) << 25 | sim_bits(s->dwords[1], 0, 9) << 16 |
             sim_bits(s->dwords[2], 0, 16);
}

static void
store_whole(intelsim_streamer *s)
{
   if (sim_bits(s->dwords[0], 8, 8))
      intelsim_refuse(s, "partial updates are not simulated");
   store(s);
}

static void
depth_range(intelsim_streamer *s)
{
   s->owes_empty_draw |= s->drawing;
   store(s);
}

static void
stage_constants(intelsim_streamer *s, intelsim_stage stage)
{
   intelsim_constants *constants = &s->state->render.constants[stage];
   for (unsigned i = 0; i < INTELSIM_CONSTANT_BUFFERS; i++) {
      constants->registers[i] = sim_bits(s->dwords[1 + i / 2], i % 2 * 16, 16);
      constants->addresses[i] = intelsim_qword(&s->dwords[3 + 2 * i]) & ~UINT64_C(31);
   }
}

static void
vertex_constants(intelsim_streamer *s)
{
   stage_constants(s, STAGE_VERTEX);
}

static void
pixel_constants(intelsim_streamer *s)
{
   stage_constants(s, STAGE_PIXEL);
}

static void
all_constants(intelsim_streamer *s)
{
   intelsim_constants constants = {0};
   unsigned mask = sim_bits(s->dwords[1], 16, 4), at = 2;
   if (s->length != 2u + 2 * (unsigned)__builtin_popcount(mask) || s->dwords[1] >> 31)
      intelsim_refuse(s, "needs one pointer for each bit of its mask, and a whole update");
   if (mask && s->errata && !s->dg2)
      intelsim_refuse(s, "this GPU misreads the addresses in it (erratum 16011448509)");
   for (uint64_t left = mask; left; at += 2) {
      unsigned i = util_take_bit(&left);
      constants.registers[i] = sim_bits(s->dwords[at], 0, 5);
      constants.addresses[i] = intelsim_qword(&s->dwords[at]) & ~UINT64_C(31);
   }
   if (sim_bits(s->dwords[0], UPDATES_VERTEX_STAGE, 1))
      s->state->render.constants[STAGE_VERTEX] = constants;
   if (sim_bits(s->dwords[0], UPDATES_PIXEL_STAGE, 1))
      s->state->render.constants[STAGE_PIXEL] = constants;
}

static void
vertex_buffers(intelsim_streamer *s)
{
   if (s->length % 4 != 1)
      intelsim_refuse(s, "needs four dwords for each buffer");
   for (const uint32_t *buffer = &s->dwords[1]; buffer < &s->dwords[s->length]; buffer += 4) {
      unsigned index = buffer[0] >> 26;
      if (index >= INTELSIM_VERTEX_BUFFERS)
         intelsim_refuse(s, "there is no vertex buffer %u", index);
      uint32_t *kept = s->state->render.vertex_buffers[index];
      memcpy(kept, buffer, (buffer[0] & ADDRESS_MODIFY ? 4 : 1) * sizeof(uint32_t));
   }
}

static void
vertex_elements(intelsim_streamer *s)
{
   intelsim_3d_state *state = &s->state->render;
   if (s->length % 2 != 1 || s->length / 2 > INTELSIM_VERTEX_ELEMENTS)
      intelsim_refuse(s, "needs two dwords for each of at most %u elements",
                      INTELSIM_VERTEX_ELEMENTS);
   state->element_count = s->length / 2;
   memcpy(state->elements, &s->dwords[1], state->element_count * sizeof(state->elements[0]));
}

static void
instancing(intelsim_streamer *s)
{
   unsigned element = sim_bits(s->dwords[1], 0, 6);
   if (element >= INTELSIM_VERTEX_ELEMENTS)
      intelsim_refuse(s, "there is no vertex element %u", element);
   s->state->render.instancing[element].enabled = sim_bits(s->dwords[1], 8, 1);
   s->state->render.instancing[element].step = s->dwords[2];
}

static void
stream_buffer(intelsim_streamer *s)
{
   unsigned index = (s->dwords[0] >> 16) - FIRST_OPCODE - PACKET_SO_BUFFER_0;
   if (sim_bits(s->dwords[1], 20, 1))
      intelsim_refuse(s, "offsets in memory are not simulated");
   if (sim_bits(s->dwords[1], 21, 1))
      s->state->registers[INTELSIM_STREAM_OFFSETS / 4 + index] = s->dwords[7];
   store(s);
}

static void
stream_declarations(intelsim_streamer *s)
{
   intelsim_3d_state *state = &s->state->render;
   unsigned count = sim_bits(s->dwords[2], 0, 8);
   if (count > INTELSIM_STREAM_DECLARATIONS || s->length < 3 + 2 * count)
      intelsim_refuse(s, "has no room for its %u declarations", count);
   state->declaration_count = count;
   for (unsigned i = 0; i < count; i++)
      state->declarations[i] = (uint16_t)s->dwords[3 + 2 * i];
}

#define BOTH(opcode, length, name, run)                                                            \
   {                                                                                               \
      opcode, length, INTELSIM_BOTH, "3DSTATE_" name, run                                          \
   }
#define DG2(opcode, length, name, run)                                                             \
   {                                                                                               \
      opcode, length, INTELSIM_DG2_ONLY, "3DSTATE_" name, run                                      \
   }

static const intelsim_command commands[] = {
   BOTH(0x7804, 3, "CLEAR_PARAMS", NULL),
   BOTH(0x7805, 0, "DEPTH_BUFFER", depth_buffer),
   BOTH(0x7806, 8, "STENCIL_BUFFER", store),
   BOTH(0x7807, 5, "HIER_DEPTH_BUFFER", NULL),
   BOTH(0x7808, 0, "VERTEX_BUFFERS", vertex_buffers),
   BOTH(0x7809, 0, "VERTEX_ELEMENTS", vertex_elements),
   BOTH(0x780a, 5, "INDEX_BUFFER", store),
   BOTH(0x780c, 2, "VF", store),
   BOTH(0x780d, 2, "MULTISAMPLE", store),
   BOTH(0x780e, 2, "CC_STATE_POINTERS", store),
   BOTH(0x780f, 2, "SCISSOR_STATE_POINTERS", store),
   BOTH(0x7810, 9, "VS", store),
   BOTH(0x7811, 10, "GS", store),
   BOTH(0x7812, 4, "CLIP", store),
   BOTH(0x7813, 4, "SF", store),
   BOTH(0x7814, 2, "WM", store),
   BOTH(0x7815, 11, "CONSTANT_VS", vertex_constants),
   BOTH(0x7816, 11, "CONSTANT_GS", NULL),
   BOTH(0x7817, 11, "CONSTANT_PS", pixel_constants),
   BOTH(0x7818, 2, "SAMPLE_MASK", store),
   BOTH(0x7819, 11, "CONSTANT_HS", NULL),
   BOTH(0x781a, 11, "CONSTANT_DS", NULL),
   BOTH(0x781b, 9, "HS", store),
   BOTH(0x781c, 0, "TE", tessellator),
   BOTH(0x781d, 11, "DS", store),
   BOTH(0x781e, 5, "STREAMOUT", store),
   BOTH(0x781f, 6, "SBE", store),
   BOTH(0x7820, 12, "PS", store),
   BOTH(0x7821, 2, "VIEWPORT_STATE_POINTERS_SF_CLIP", store),
   BOTH(0x7822, 2, "CPS_POINTERS", NULL),
   BOTH(0x7823, 2, "VIEWPORT_STATE_POINTERS_CC", depth_range),
   BOTH(0x7824, 2, "BLEND_STATE_POINTERS", store),
   BOTH(0x7826, 2, "BINDING_TABLE_POINTERS_VS", store),
   BOTH(0x7827, 2, "BINDING_TABLE_POINTERS_HS", NULL),
   BOTH(0x7828, 2, "BINDING_TABLE_POINTERS_DS", NULL),
   BOTH(0x7829, 2, "BINDING_TABLE_POINTERS_GS", NULL),
   BOTH(0x782a, 2, "BINDING_TABLE_POINTERS_PS", store),
   BOTH(0x782b, 2, "SAMPLER_STATE_POINTERS_VS", store),
   BOTH(0x782c, 2, "SAMPLER_STATE_POINTERS_HS", NULL),
   BOTH(0x782d, 2, "SAMPLER_STATE_POINTERS_DS", NULL),
   BOTH(0x782e, 2, "SAMPLER_STATE_POINTERS_GS", NULL),
   BOTH(0x782f, 2, "SAMPLER_STATE_POINTERS_PS", store),
   BOTH(0x7830, 2, "URB_VS", store),
   BOTH(0x7831, 2, "URB_HS", NULL),
   BOTH(0x7832, 2, "URB_DS", NULL),
   BOTH(0x7833, 2, "URB_GS", NULL),
   BOTH(0x7849, 3, "VF_INSTANCING", instancing),
   BOTH(0x784a, 2, "VF_SGVS", store),
   BOTH(0x784b, 2, "VF_TOPOLOGY", store),
   BOTH(0x784c, 2, "WM_CHROMAKEY", NULL),
   BOTH(0x784d, 2, "PS_BLEND", store),
   BOTH(0x784e, 4, "WM_DEPTH_STENCIL", store_whole),
   BOTH(0x784f, 2, "PS_EXTRA", store),
   BOTH(0x7850, 5, "RASTER", store),
   BOTH(0x7851, 11, "SBE_SWIZ", store),
   BOTH(0x7852, 0, "WM_HZ_OP", intelsim_depth_operation),
   BOTH(0x7855, 5, "VF_COMPONENT_PACKING", store),
   BOTH(0x7856, 3, "VF_SGVS_2", store),
   DG2(0x7857, 4, "VFG", NULL),
   BOTH(0x7858, 3, "URB_ALLOC_VS", vertex_urb),
   BOTH(0x7859, 3, "URB_ALLOC_HS", NULL),
   BOTH(0x785a, 3, "URB_ALLOC_DS", NULL),
   BOTH(0x785b, 3, "URB_ALLOC_GS", NULL),
   BOTH(0x7860, 8, "SO_BUFFER_INDEX_0", stream_buffer),
   BOTH(0x7861, 8, "SO_BUFFER_INDEX_1", stream_buffer),
   BOTH(0x7862, 8, "SO_BUFFER_INDEX_2", stream_buffer),
   BOTH(0x7863, 8, "SO_BUFFER_INDEX_3", stream_buffer),
   BOTH(0x786c, 6, "PRIMITIVE_REPLICATION", store),
   BOTH(0x786d, 0, "CONSTANT_ALL", all_constants),
   DG2(0x786e, 4, "TBIMR_TILE_PASS_INFO", NULL),
   BOTH(0x7871, 4, "DEPTH_BOUNDS", store_whole),
   DG2(0x7877, 3, "MESH_CONTROL", store),
   DG2(0x7878, 2, "MESH_DISTRIB", NULL),
   DG2(0x7879, 2, "TASK_REDISTRIB", NULL),
   DG2(0x787a, 8, "MESH_SHADER", NULL),
   DG2(0x787c, 3, "TASK_CONTROL", NULL),
   DG2(0x787d, 7, "TASK_SHADER", NULL),
   DG2(0x787f, 3, "URB_ALLOC_MESH", NULL),
   DG2(0x7880, 3, "URB_ALLOC_TASK", NULL),
   DG2(0x7881, 2, "CLIP_MESH", NULL),
   DG2(0x7882, 2, "SBE_MESH", NULL),
   DG2(0x7883, 8, "CPSIZE_CONTROL_BUFFER", NULL),
   BOTH(0x7900, 4, "DRAWING_RECTANGLE", store),
   BOTH(0x7906, 2, "POLY_STIPPLE_OFFSET", NULL),
   BOTH(0x7908, 3, "LINE_STIPPLE", NULL),
   BOTH(0x790a, 3, "AA_LINE_PARAMETERS", NULL),
   BOTH(0x7912, 2, "PUSH_CONSTANT_ALLOC_VS", store),
   BOTH(0x7913, 2, "PUSH_CONSTANT_ALLOC_HS", NULL),
   BOTH(0x7914, 2, "PUSH_CONSTANT_ALLOC_DS", NULL),
   BOTH(0x7915, 2, "PUSH_CONSTANT_ALLOC_GS", NULL),
   BOTH(0x7916, 2, "PUSH_CONSTANT_ALLOC_PS", store),
   BOTH(0x7917, 0, "SO_DECL_LIST", stream_declarations),
   BOTH(0x791c, 9, "SAMPLE_PATTERN", store),
   BOTH(0x791e, 0, "3D_MODE", NULL),
   BOTH(0x791f, 14, "SUBSLICE_HASH_TABLE", NULL),
   BOTH(0x7920, 2, "SLICE_TABLE_STATE_POINTERS", NULL),
};

const intelsim_command *
intelsim_find_state_command(unsigned opcode)
{
   for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
      if (commands[i].opcode == opcode)
         return &commands[i];
   }
   return NULL;
}

const uint32_t *
intelsim_require_packet(intelsim_streamer *s, intelsim_packet packet)
{
   const uint32_t *dwords = s->state->render.packets[packet];
   if (!dwords[0])
      intelsim_refuse(s, "the context has had no %s",
                      intelsim_find_state_command(FIRST_OPCODE + packet)->name);
   return dwords;
}
