/* Runs vector memory instructions: find each lane's address and bounds, then move the data. */
#include "amd/sim/vmem.h"

#include "util/half.h"

enum {
   BOUNDS_INDEX_AND_OFFSET,
   BOUNDS_INDEX,
   BOUNDS_NONE,
   BOUNDS_RAW
};
enum {
   SELECT_ZERO = 0,
   SELECT_ONE = 1,
   SELECT_X = 4
};

/* Where the lanes of one half go. */
typedef struct targets {
   uint64_t address[ROW_LANES];
   uint8_t valid[ROW_LANES]; /* how many bytes are within bounds */
   unsigned size;
   /* From one of a lane's dwords to its next. Swizzled memory interleaves the lanes' dwords. */
   unsigned dword_step;

   sim_format format;
   uint32_t selects; /* four of three bits each */
} targets;

static const amdsim_row zeros;

static const uint32_t *
address_row(amdsim_wave *wave, const amdsim_instr *instr, unsigned half, unsigned index)
{
   const amdsim_operand *address = &instr->src[VMEM_ADDRESS];
   return index < address->dwords ? amdsim_vgpr(wave, address->reg + index, half) : zeros;
}

static void
find_global_targets(amdsim_wave *wave, const amdsim_instr *instr, unsigned half, targets *to)
{
   const uint32_t *low = address_row(wave, instr, half, 0),
                  *high = address_row(wave, instr, half, 1);
   uint64_t base = amdsim_read_scalar(wave, &instr->src[VMEM_BASE]) + (uint64_t)instr->immediate;
   uint64_t lane_step = instr->vmem.adds_lane ? 4 : 0;
   FOR_LANES (lane) {
      to->address[lane] =
         base + (low[lane] | (uint64_t)high[lane] << 32) + (half * ROW_LANES + lane) * lane_step;
   }
}

/* Only the shader knows where its scratch memory is, so it is poisoned on first use. */
static void
prepare_scratch(amdsim_wave *wave, uint64_t base)
{
   amdsim_group *group = wave->group;
   if (!group->launch.scratch_size)
      amdsim_fault(wave, "uses scratch memory, but SCRATCH_EN or TMPRING_SIZE gives none");
   if (wave->flat_scratch[0] == POISON_SGPR || wave->flat_scratch[1] == POISON_SGPR)
      amdsim_fault(wave, "uses scratch memory before FLAT_SCRATCH is set");
   if (group->scratch_ring && group->scratch_ring != base - wave->scratch_offset)
      amdsim_fault(wave, "has a FLAT_SCRATCH that is not the ring plus this wave's offset");
   group->scratch_ring = base - wave->scratch_offset;

   amdsim_row poison;
   FOR_LANES (lane)
      poison[lane] = POISON_SCRATCH;
   for (uint32_t at = 0; at < group->launch.scratch_size; at += sizeof(poison))
      amdsim_write_memory(wave, base + at, poison, sizeof(poison));
   wave->scratch_ready = true;
}

static void
find_scratch_targets(amdsim_wave *wave, const amdsim_instr *instr, unsigned half, targets *to)
{
   uint64_t base = sim_address(wave->flat_scratch[0] | (uint64_t)wave->flat_scratch[1] << 32);
   if (!wave->scratch_ready)
      prepare_scratch(wave, base);

   const uint32_t *offsets = address_row(wave, instr, half, 0);
   uint32_t common = (uint32_t)amdsim_read_scalar(wave, &instr->src[VMEM_BASE]) + instr->immediate;
   uint32_t lane_size = wave->group->launch.scratch_size / wave->size;
   to->dword_step = 4 * wave->size;
   for (uint64_t lanes = amdsim_active_lanes(wave, half); lanes;) {
      uint64_t lane = util_take_bit(&lanes), offset = offsets[lane] + common;
      if (offset + to->size > lane_size) {
         amdsim_fault(wave, "accesses %u bytes of scratch memory at %d, but a lane has %u",
                      to->size, (int32_t)offset, lane_size);
      }
      to->address[lane] =
         base + offset / 4 * to->dword_step + 4 * ((uint64_t)half * ROW_LANES + lane) + offset % 4;
   }
}

/* A descriptor without records is a null one, and may hold anything. */
static void
read_format(amdsim_wave *wave, const amdsim_instr *instr, const uint32_t *descriptor, targets *to)
{
   unsigned id = sim_bits(descriptor[3], 12, 7);
   bool typed = instr->vmem.space == SPACE_TYPED_BUFFER;
   if (descriptor[2] &&
       (descriptor[3] >> 30 || !sim_bits(descriptor[3], 24, 1) || (!id && !typed))) {
      amdsim_fault(wave,
                   "has the descriptor %08x %08x %08x %08x, but a buffer needs TYPE 0, "
                   "RESOURCE_LEVEL 1 and a FORMAT",
                   descriptor[0], descriptor[1], descriptor[2], descriptor[3]);
   }
   if (!instr->memory.formatted)
      return;

   const uint32_t in_order = 07654;
   to->selects = typed ? in_order : sim_bits(descriptor[3], 0, 12);
   id = typed ? instr->vmem.format : id;
   to->format = (sim_format){0};
   if (!amdsim_find_buffer_format(id, &to->format) && (descriptor[2] || typed))
      amdsim_fault(wave, "uses the unknown buffer format %u", id);
   to->size = to->format.size;
}

static void
find_buffer_targets(amdsim_wave *wave, const amdsim_instr *instr, unsigned half, targets *to)
{
   const uint32_t *descriptor = &wave->sgprs[instr->src[VMEM_BASE].reg];
   read_format(wave, instr, descriptor, to);

   uint64_t base = sim_address(amdsim_read_scalar(wave, &instr->src[VMEM_BASE]));
   uint64_t scalar_offset = amdsim_read_scalar(wave, &instr->src[VMEM_OFFSET]);
   uint64_t stride = sim_bits(descriptor[1], 16, 14), records = descriptor[2];
   bool swizzled = sim_bits(descriptor[1], 31, 1), adds_lane = sim_bits(descriptor[3], 23, 1);
   unsigned group = 8u << sim_bits(descriptor[3], 21, 2), bounds = sim_bits(descriptor[3], 28, 2);
   to->dword_step = swizzled ? 4 * group : 4;

   const vmem_controls *controls = &instr->vmem;
   const uint32_t *indices = controls->has_index ? address_row(wave, instr, half, 0) : zeros;
   const uint32_t *offsets = address_row(wave, instr, half, controls->has_index);
   /* Plain dwords are checked one by one, anything else as a whole. */
   unsigned size = to->size;
   bool by_dword = !instr->memory.formatted && instr->memory.direction != MEMORY_ATOMIC && size > 4;

   FOR_LANES (lane) {
      uint64_t index = indices[lane] + (adds_lane ? half * ROW_LANES + lane : 0);
      uint64_t offset = offsets[lane] + (uint32_t)instr->immediate;
      uint64_t position = index * stride + offset;
      if (swizzled)
         position =
            (index / group * stride + offset / 4 * 4) * group + index % group * 4 + offset % 4;
      to->address[lane] = base + scalar_offset + position;

      int64_t room = (bounds == BOUNDS_NONE ? 0 : index) < records ? size : 0;
      if (bounds == BOUNDS_RAW)
         room = (int64_t)(records - (swizzled ? position : position + scalar_offset));
      else if (bounds == BOUNDS_INDEX_AND_OFFSET && room)
         room = (int64_t)(stride - offset);
      to->valid[lane] = (uint8_t)(room >= size ? size : by_dword && room > 0 ? room & ~3 : 0);
   }
}

/* The general case: in pieces, so that any layout, alignment and bounds work. */
static void
transfer_bytes(amdsim_wave *wave, const targets *to, unsigned lane, uint8_t *bytes, bool store)
{
   uint64_t address = to->address[lane];
   for (unsigned done = 0, part; done < to->valid[lane]; done += part) {
      unsigned at = address % 4 + done;
      uint64_t piece = (address & ~UINT64_C(3)) + (uint64_t)(at / 4) * to->dword_step + at % 4;
      part = to->valid[lane] - done;
      if (to->dword_step != 4)
         part = MIN2(part, 4 - at % 4);
      if (store)
         amdsim_write_memory(wave, piece, bytes + done, part);
      else
         amdsim_read_memory(wave, piece, bytes + done, part);
   }
}

/* The lane's bytes on the host, if they are all in bounds, contiguous and in `mapping`. */
static ALWAYS_INLINE uint8_t *
find_quickly(const sim_mapping *mapping, const targets *to, unsigned lane, unsigned size)
{
   uint64_t offset = sim_address(to->address[lane]) - mapping->address;
   bool contiguous = to->dword_step == 4 || offset % 4 + size <= 4;
   if (to->valid[lane] == size && contiguous && offset < mapping->size &&
       offset + size <= mapping->size)
      return mapping->data + offset;
   return NULL;
}

static ALWAYS_INLINE void
load_lanes(amdsim_wave *wave, const targets *to, uint64_t lanes, amdsim_row *rows, unsigned size)
{
   while (lanes) {
      unsigned lane = util_take_bit(&lanes);
      const uint8_t *memory = find_quickly(&wave->group->last_read, to, lane, size);
      if (likely(memory)) {
         amdsim_load_lane(rows, lane, memory, size);
      } else {
         uint8_t bytes[16] = {0};
         transfer_bytes(wave, to, lane, bytes, false);
         amdsim_load_lane(rows, lane, bytes, size);
      }
   }
}

static void
load(amdsim_wave *wave, const targets *to, uint64_t lanes, amdsim_row *rows)
{
   switch (to->size) {
   case 4: load_lanes(wave, to, lanes, rows, 4); break;
   case 16: load_lanes(wave, to, lanes, rows, 16); break;
   default: load_lanes(wave, to, lanes, rows, to->size); break;
   }
}

static void
store(amdsim_wave *wave, const targets *to, uint64_t lanes, amdsim_row *rows)
{
   while (lanes) {
      unsigned lane = util_take_bit(&lanes);
      uint8_t bytes[16], *memory = find_quickly(&wave->group->last_written, to, lane, to->size);
      amdsim_store_lane(memory ? memory : bytes, rows, lane, to->size);
      if (!memory)
         transfer_bytes(wave, to, lane, bytes, true);
   }
}

static uint32_t
select_component(const targets *to, const uint32_t components[4], unsigned index)
{
   unsigned select = sim_bits(to->selects, 3 * index, 3);
   if (select >= SELECT_X)
      return components[select - SELECT_X];
   return select == SELECT_ONE ? sim_format_one(&to->format) : 0;
}

static void
load_formatted(amdsim_wave *wave, const memory_operation *operation, const targets *to,
               unsigned lane, amdsim_row *rows)
{
   uint32_t element[4] = {0}, components[4] = {0};
   transfer_bytes(wave, to, lane, (uint8_t *)element, false);
   if (to->valid[lane])
      sim_format_unpack(&to->format, element, components);

   for (unsigned i = 0; i < operation->size; i++) {
      uint32_t value = select_component(to, components, i);
      if (!operation->half) {
         rows[i][lane] = value;
         continue;
      }
      if (!sim_format_is_integer(&to->format))
         value = util_half_round_zero(util_bits_float(value));
      rows[i / 2][lane] = i % 2 ? rows[i / 2][lane] | value << 16 : value & 0xffff;
   }
}

static uint32_t
widen_component(const sim_format *format, uint16_t value)
{
   if (!sim_format_is_integer(format))
      return util_float_bits(util_half_to_float(value));
   return format->number == SIM_SINT ? (uint32_t)(int16_t)value : value;
}

static void
store_formatted(amdsim_wave *wave, const memory_operation *operation, const targets *to,
                unsigned lane, amdsim_row *rows)
{
   uint32_t element[4], components[4] = {0};
   for (unsigned i = operation->size; i-- > 0;) {
      unsigned select = sim_bits(to->selects, 3 * i, 3);
      if (select < SELECT_X)
         continue;
      components[select - SELECT_X] =
         operation->half ? widen_component(&to->format, (uint16_t)(rows[i / 2][lane] >> i % 2 * 16))
                         : rows[i][lane];
   }
   sim_format_pack(&to->format, components, element);
   transfer_bytes(wave, to, lane, (uint8_t *)element, true);
}

/* Only one workgroup at a time has the turn, so this needs no atomic of the host's. */
static void
run_atomic(amdsim_wave *wave, const memory_operation *operation, const targets *to, unsigned lane,
           amdsim_row *rows)
{
   unsigned size = operation->size;
   if (to->valid[lane] && to->address[lane] % size)
      amdsim_fault(wave, "is an atomic at the misaligned address 0x%" PRIx64, to->address[lane]);

   uint64_t old = 0, data = 0, second = 0;
   amdsim_store_lane((uint8_t *)&data, rows, lane, size);
   amdsim_store_lane((uint8_t *)&second, rows + size / 4, lane, size);
   transfer_bytes(wave, to, lane, (uint8_t *)&old, false);
   uint64_t result = amdsim_atomic_result(operation, old, data, second);
   transfer_bytes(wave, to, lane, (uint8_t *)&result, true);
   amdsim_load_lane(rows, lane, (uint8_t *)&old, size);
}

static void
move_data(amdsim_wave *wave, const memory_operation *operation, const targets *to, uint64_t lanes,
          amdsim_row *rows)
{
   bool loads = operation->direction == MEMORY_LOAD;
   if (operation->direction == MEMORY_ATOMIC) {
      amdsim_take_turn(wave);
      while (lanes)
         run_atomic(wave, operation, to, util_take_bit(&lanes), rows);
   } else if (operation->formatted) {
      while (lanes)
         (loads ? load_formatted : store_formatted)(wave, operation, to, util_take_bit(&lanes),
                                                    rows);
   } else {
      (loads ? load : store)(wave, to, lanes, rows);
   }
}

static bool
run_probe(amdsim_wave *wave, const targets *to, unsigned half, uint32_t lanes, amdsim_row *rows)
{
   sim_watch *watch = wave->group->watch;
   if (!sim_is_probe(watch, to->address[__builtin_ctz(lanes)]))
      return false;
   sim_watch_probe(watch, &(sim_probe){wave->index, half * ROW_LANES, lanes, to->address, rows[0],
                                       rows[1], rows[2]});
   amdsim_copy_row(rows[0], rows[2]);
   return true;
}

void
amdsim_execute_vmem(amdsim_wave *wave, const amdsim_instr *instr)
{
   const memory_operation *operation = &instr->memory;
   if (operation->direction == MEMORY_LOAD && instr->vmem.coherent)
      amdsim_take_turn(wave);

   for (unsigned half = 0; half < amdsim_halves(wave); half++) {
      uint32_t lanes = amdsim_active_lanes(wave, half);
      if (!lanes)
         continue;

      targets to;
      to.size = operation->size;
      to.dword_step = 4;
      memset(to.valid, operation->size, sizeof(to.valid));
      if (instr->vmem.space == SPACE_GLOBAL)
         find_global_targets(wave, instr, half, &to);
      else if (instr->vmem.space == SPACE_SCRATCH)
         find_scratch_targets(wave, instr, half, &to);
      else
         find_buffer_targets(wave, instr, half, &to);

      amdsim_row *rows = wave->group->data;
      if (operation->direction != MEMORY_LOAD)
         amdsim_read_data(wave, instr, &instr->src[VMEM_DATA], half, rows);
      if (operation->direction != MEMORY_ATOMIC || !run_probe(wave, &to, half, lanes, rows))
         move_data(wave, operation, &to, lanes, rows);
      if (instr->dst.kind)
         amdsim_write_data(wave, instr, half, rows);
   }
   if (instr->dst.kind)
      amdsim_issue_vmem_load(wave, &instr->dst);
}
