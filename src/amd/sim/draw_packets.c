/* The packets that draw, and those that set only what they use. */
#include "amd/sim/draw.h"

#define MULTI_COUNT_INDIRECT (1u << 30)
#define MULTI_DRAW_INDEX (1u << 31)
#define MAX_DRAWS (1u << 24)

void
amdsim_set_index_base(amdsim_processor *cp)
{
   cp->index_base = amdsim_packet_address(cp, 0, 1);
}

void
amdsim_set_index_count(amdsim_processor *cp)
{
   cp->index_count = cp->body[0];
}

void
amdsim_set_instances(amdsim_processor *cp)
{
   amdsim_packet_set_register(cp, VGT_NUM_INSTANCES, cp->body[0]);
}

/* The initiator's source is 0 for an index buffer and 2 for counting. NOT_EOP is only a hint. */
static void
check_initiator(amdsim_processor *cp, bool indexed)
{
   const uint32_t not_eop = 1u << 5;
   uint32_t initiator = cp->body[cp->body_dwords - 1];
   amdsim_check_bits(cp, "VGT_DRAW_INITIATOR", initiator, ~not_eop, indexed ? 0 : 2);
}

static amdsim_draw_call
call_from_index_base(amdsim_processor *cp, uint32_t limit, uint32_t first, uint32_t count)
{
   return (amdsim_draw_call){
      .indexed = true,
      .count = count,
      .index_address = cp->index_base,
      .first_index = first,
      .index_limit = limit - MIN2(first, limit),
   };
}

void
amdsim_draw_index_auto(amdsim_processor *cp)
{
   check_initiator(cp, false);
   amdsim_run_draw(cp, &(amdsim_draw_call){.count = cp->body[0]});
}

/* It leaves INDEX_BASE alone: RADV does not send that again for the next indirect draw. */
void
amdsim_draw_index_2(amdsim_processor *cp)
{
   check_initiator(cp, true);
   amdsim_draw_call call = call_from_index_base(cp, cp->body[0], 0, cp->body[3]);
   call.index_address = amdsim_packet_address(cp, 1, 1);
   amdsim_run_draw(cp, &call);
}

void
amdsim_draw_index_offset_2(amdsim_processor *cp)
{
   check_initiator(cp, true);
   amdsim_draw_call call = call_from_index_base(cp, cp->body[0], cp->body[1], cp->body[2]);
   amdsim_run_draw(cp, &call);
}

/* The packet names user data by its number among the shader registers; 0 is none. */
static void
set_user_data(amdsim_processor *cp, uint32_t location, uint32_t value)
{
   if (sim_bits(location, 0, 16))
      amdsim_packet_set_register(cp, AMDSIM_SH_BASE + sim_bits(location, 0, 16) * 4, value);
}

/* The arguments are laid out as Vulkan's. The shader adds the first vertex and instance itself. */
static void
draw_from_memory(amdsim_processor *cp, uint64_t offset, bool indexed)
{
   uint32_t arguments[5];
   if (offset % 4)
      amdsim_packet_fault(cp, "the arguments' offset is not a multiple of 4");
   amdsim_packet_read(cp, cp->indirect_base + offset, arguments, (4 + indexed) * sizeof(uint32_t));
   amdsim_packet_set_register(cp, VGT_NUM_INSTANCES, arguments[1]);
   set_user_data(cp, cp->body[1], arguments[2 + indexed]);
   set_user_data(cp, cp->body[2], arguments[3 + indexed]);

   amdsim_draw_call call = {.count = arguments[0]};
   if (indexed)
      call = call_from_index_base(cp, cp->index_count, arguments[2], arguments[0]);
   amdsim_run_draw(cp, &call);
}

static void
draw_many_from_memory(amdsim_processor *cp, bool indexed)
{
   check_initiator(cp, indexed);
   uint32_t count = cp->body[4], stride = cp->body[7];
   if (cp->body[3] & MULTI_COUNT_INDIRECT) {
      uint32_t stored;
      amdsim_packet_read(cp, amdsim_packet_address(cp, 5, 4), &stored, sizeof(stored));
      count = MIN2(count, stored);
   }
   if (count > MAX_DRAWS)
      amdsim_packet_fault(cp, "hang: %u draws", count);

   for (uint32_t i = 0; i < count; i++) {
      if (cp->body[3] & MULTI_DRAW_INDEX)
         set_user_data(cp, cp->body[3], i);
      draw_from_memory(cp, cp->body[0] + (uint64_t)i * stride, indexed);
   }
}

void
amdsim_draw_indirect(amdsim_processor *cp)
{
   check_initiator(cp, false);
   draw_from_memory(cp, cp->body[0], false);
}

void
amdsim_draw_index_indirect(amdsim_processor *cp)
{
   check_initiator(cp, true);
   draw_from_memory(cp, cp->body[0], true);
}

void
amdsim_draw_indirect_multi(amdsim_processor *cp)
{
   draw_many_from_memory(cp, false);
}

void
amdsim_draw_index_indirect_multi(amdsim_processor *cp)
{
   draw_many_from_memory(cp, true);
}
