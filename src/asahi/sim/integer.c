/* Moves, special registers, integer arithmetic and operations on bits. */
#include "asahi/sim/wave.h"

#define MAX_SHIFT 4

enum {
   BFI,
   BFEIL,
   EXTR,
   ASR,
   SHLHI,
   SHRHI,
   ASRH = 7
};
enum {
   INTERLEAVE,
   REVERSE,
   POPULATION,
   HIGHEST_BIT
};

enum {
   SR_GROUP_ID = 0,
   SR_GROUP_SIZE = 4,
   SR_FULL_GROUP_SIZE = 8,
   SR_SAMPLES_LOG2 = 14,
   SR_CORE = 20,
   SR_LOCAL_ID = 48,
   SR_LOCAL_INDEX = 51,
   SR_LANE = 52,
   SR_WAVE = 53,
   SR_RANK_IN_QUAD = 56,
   SR_ACTIVE_IN_QUAD = 57,
   SR_RANK = 58,
   SR_ACTIVE = 59,
   SR_COVERAGE = 60,
   SR_BACK_FACING = 62,
   SR_NOT_HELPER = 63,
   SR_GLOBAL_ID = 80,
   SR_RASTERIZED = 124,
   SR_HELPER_OP = 144,
   SR_HELPER_ARGUMENT = 146,
};

VECTORISED static void
run_move(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row row;
   agxsim_read(wave, instr->src[0], row);
   agxsim_write(wave, instr->dst, row);
}

static _Noreturn void
refuse_register(agxsim_wave *wave, unsigned number)
{
   agxsim_fault(wave, "reads special register %u, whose value here is unknown", number);
}

static void
fill_row(agxsim_row row, uint32_t first, uint32_t step)
{
   FOR_LANES (lane)
      row[lane] = first + lane * step;
}

/* Counts up from the wave's first thread, since dividing for each lane would be slow. */
static void
read_local_ids(const agxsim_wave *wave, unsigned axis, uint32_t base, agxsim_row row)
{
   const uint32_t *size = wave->group->size;
   uint32_t run = axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1];
   uint32_t index = wave->index * LANES, within = index % run, id = index / run % size[axis];
   FOR_LANES (lane) {
      row[lane] = base + id;
      if (++within == run) {
         within = 0;
         id = id + 1 == size[axis] ? 0 : id + 1;
      }
   }
}

static void
read_workgroup_register(agxsim_wave *wave, unsigned number, agxsim_row row)
{
   const agxsim_group *group = wave->group;
   const uint32_t *full_size = group->launch->group_size;
   unsigned axis = number % 4;
   switch (axis < 3 ? number - axis : number) {
   case SR_GROUP_ID: fill_row(row, group->id[axis], 0); break;
   case SR_GROUP_SIZE: fill_row(row, group->size[axis], 0); break;
   case SR_FULL_GROUP_SIZE: fill_row(row, full_size[axis], 0); break;
   case SR_LOCAL_ID: read_local_ids(wave, axis, 0, row); break;
   case SR_GLOBAL_ID: read_local_ids(wave, axis, group->id[axis] * full_size[axis], row); break;
   case SR_LOCAL_INDEX: fill_row(row, wave->index * LANES, 1); break;
   default: refuse_register(wave, number);
   }
}

static void
read_pixel_register(agxsim_wave *wave, unsigned number, uint32_t *restrict row)
{
   const agxsim_pixels *pixels = &wave->group->pixels;
   agxsim_stage stage = wave->group->launch->stage;
   bool has_pixels = stage != AGXSIM_END_OF_TILE;
   if (number == SR_GROUP_ID + 2) {
      fill_row(row, pixels->layer, 0);
   } else if (number == SR_BACK_FACING && stage == AGXSIM_FRAGMENT) {
      fill_row(row, !pixels->fragments->primitive->front_facing, 0);
   } else if (has_pixels && (number == SR_GLOBAL_ID || number == SR_GLOBAL_ID + 1)) {
      const uint16_t *places = number == SR_GLOBAL_ID ? pixels->x : pixels->y;
      FOR_LANES (lane)
         row[lane] = places[lane];
   } else if (has_pixels &&
              (number == SR_COVERAGE || number == SR_NOT_HELPER || number == SR_RASTERIZED)) {
      const uint8_t *masks = number == SR_RASTERIZED ? pixels->covered : pixels->live;
      FOR_LANES (lane)
         row[lane] = number == SR_NOT_HELPER ? masks[lane] != 0 : masks[lane];
   } else {
      refuse_register(wave, number);
   }
}

static void
read_thread_register(agxsim_wave *wave, unsigned number, agxsim_row row)
{
   agxsim_stage stage = wave->group->launch->stage;
   if (number == SR_LANE) {
      fill_row(row, 0, 1);
   } else if (number == SR_WAVE) {
      fill_row(row, wave->index, 0);
   } else if (number >= SR_RANK_IN_QUAD && number <= SR_ACTIVE) {
      FOR_LANES (lane) {
         uint32_t lanes = number < SR_RANK ? 0xfu << (lane & ~3u) : UINT32_MAX;
         if (number == SR_RANK || number == SR_RANK_IN_QUAD)
            lanes &= (uint32_t)util_mask(lane);
         row[lane] = (uint32_t)__builtin_popcount(wave->exec & lanes);
      }
   } else if (stage == AGXSIM_COMPUTE) {
      read_workgroup_register(wave, number, row);
   } else if (stage != AGXSIM_VERTEX) {
      read_pixel_register(wave, number, row);
   } else {
      refuse_register(wave, number);
   }
}

static void
run_get_sr(agxsim_wave *wave, const agxsim_instr *instr)
{
   const agxsim_request *request = &wave->group->request;
   const agxsim_launch *launch = wave->group->launch;
   unsigned number = instr->op;
   agxsim_row row;
   if (number == SR_CORE)
      fill_row(row, wave->group->worker % AGXSIM_CORES, 0);
   else if (number == SR_SAMPLES_LOG2 && launch->stage == AGXSIM_FRAGMENT)
      fill_row(row, util_log2(launch->tile.samples), 0);
   else if (wave->role == AGXSIM_MAIN)
      read_thread_register(wave, number, row);
   else if (wave->role == AGXSIM_HELPER && number == SR_HELPER_OP)
      fill_row(row, request->op, 0);
   else if (wave->role == AGXSIM_HELPER && (number & ~1u) == SR_HELPER_ARGUMENT)
      fill_row(row, (uint32_t)(request->argument >> 32 * (number & 1)), 0);
   else
      refuse_register(wave, number);
   agxsim_write(wave, instr->dst, row);
}

/* Either end of the sum may pass 64 bits, since the factors can be signed or not. */
static uint32_t
saturated(const agxsim_instr *instr, int64_t a, int64_t b, int64_t addend)
{
   bool is_signed =
      instr->src[0].sign_extend || instr->src[1].sign_extend || instr->src[2].sign_extend;
   int64_t high = (int64_t)util_mask(16 * instr->dst.halves - is_signed);
   int64_t low = is_signed ? -high - 1 : 0, sum;
   if (__builtin_mul_overflow(a, b, &sum) || __builtin_add_overflow(sum, addend, &sum))
      return (uint32_t)((a < 0) != (b < 0) ? low : high);
   return (uint32_t)MAX2(low, MIN2(sum, high));
}

/* An addition is decoded as a multiplication by one. */
VECTORISED static void
run_multiply_add(agxsim_wave *wave, const agxsim_instr *instr)
{
   uint64_t a[LANES], b[LANES], c[LANES];
   agxsim_read_wide(wave, instr->src[0], a);
   agxsim_read_wide(wave, instr->src[1], b);
   agxsim_read_wide(wave, instr->src[2], c);
   uint64_t flip = instr->invert ? UINT64_MAX : 0;
   FOR_LANES (lane)
      c[lane] = ((c[lane] ^ flip) - flip) << instr->shift;

   agxsim_row row;
   if (instr->saturate) {
      FOR_LANES (lane)
         row[lane] = saturated(instr, (int64_t)a[lane], (int64_t)b[lane], (int64_t)c[lane]);
   } else {
      FOR_LANES (lane) {
         c[lane] += a[lane] * b[lane];
         row[lane] = (uint32_t)c[lane];
      }
   }
   agxsim_write(wave, instr->dst, row);
   if (instr->dst.halves == 4) {
      FOR_LANES (lane)
         row[lane] = (uint32_t)(c[lane] >> 32);
      agxsim_write_half(wave->registers[instr->dst.value + 2], wave->active, row, 0);
      agxsim_write_half(wave->registers[instr->dst.value + 3], wave->active, row, 16);
   }
}

/* A result that wraps within 32 bits needs no more than that of its sources. */
VECTORISED static void
run_narrow_multiply_add(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row a, b, c;
   agxsim_read_extended(wave, instr->src[0], a);
   agxsim_read_extended(wave, instr->src[1], b);
   agxsim_read_extended(wave, instr->src[2], c);
   const uint32_t flip = instr->invert ? UINT32_MAX : 0, shift = instr->shift;
   FOR_LANES (lane)
      a[lane] = a[lane] * b[lane] + (((c[lane] ^ flip) - flip) << shift);
   agxsim_write(wave, instr->dst, a);
}

static void
decode_multiply_add(agxsim_decoder *d, bool multiplies)
{
   agxsim_instr *instr = d->instr;
   agxsim_begin(d, multiplies ? "imadd" : "iadd", run_multiply_add, 8);
   if (!multiplies)
      d->extension = 44;
   agxsim_take_dst(d, 4);
   for (unsigned i = 0; i < 2u + multiplies; i++)
      agxsim_take_src(d, i, multiplies && i < 2 ? 2 : 4)->sign_extend =
         agxsim_take(d, 26 + 12 * i, 1);
   if (!multiplies) {
      instr->src[2] = instr->src[1];
      instr->src[1] = (agxsim_operand){.value = 1, .halves = 1};
   }

   instr->invert = agxsim_take(d, 27, 1);
   instr->shift = agxsim_take_split(d, 39, 1, 52, 2);
   instr->saturate = agxsim_take(d, 6, 1);
   if (!instr->saturate && instr->dst.halves < 4)
      instr->run = run_narrow_multiply_add;
   if (instr->shift > MAX_SHIFT)
      agxsim_fault(d->wave, "shifts by %u", instr->shift);
   if (instr->saturate && (instr->shift || instr->dst.halves == 4 || instr->src[0].halves == 4 ||
                           instr->src[2].halves == 4))
      agxsim_fault(d->wave, "cannot saturate with a shift or a 64-bit operand");
}

static uint64_t
shift_left(uint64_t value, unsigned count)
{
   return count < 64 ? value << count : 0;
}

static uint64_t
shift_right(uint64_t value, unsigned count)
{
   return count < 64 ? value >> count : 0;
}

static uint32_t
merge(uint32_t outside, uint64_t inside, uint64_t mask)
{
   return (uint32_t)((outside & ~mask) | (inside & mask));
}

static ALWAYS_INLINE uint32_t
bit_field(unsigned op, uint32_t a, uint64_t b, unsigned count, uint64_t mask)
{
   switch (op) {
   case BFI: return merge(a, shift_left(b, count), shift_left(mask, count));
   case BFEIL: return merge(a, shift_right(b, count), mask);
   case EXTR: return merge(0, shift_right(b << 32 | a, count), mask);
   case SHLHI:
      return count < 32 ? merge(a, b << count >> 32, mask)
                        : merge(a, shift_left(b, count - 32), shift_left(mask, count - 32));
   default: return merge(a, shift_right(b << 32, count), mask << 32 >> MIN2(count, 32));
   }
}

VECTORISED static void
run_bit_field(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row a, b, c;
   agxsim_read(wave, instr->src[0], a);
   agxsim_read(wave, instr->src[1], b);
   agxsim_read(wave, instr->src[2], c);
   uint64_t mask = util_mask(instr->mask ? instr->mask : 32);
   FOR_LANES (lane)
      a[lane] = bit_field(instr->op, a[lane], b[lane], c[lane] & 0x7f, mask);
   agxsim_write(wave, instr->dst, a);
}

static void
run_arithmetic_shift(agxsim_wave *wave, const agxsim_instr *instr)
{
   uint64_t a[LANES];
   agxsim_row row;
   agxsim_read_wide(wave, instr->src[0], a);
   agxsim_read(wave, instr->src[1], row);
   unsigned up = instr->op == ASRH ? 32 : 0;
   FOR_LANES (lane)
      row[lane] = (uint32_t)((int64_t)(a[lane] << up) >> MIN2(row[lane] & 0x7f, 63));
   agxsim_write(wave, instr->dst, row);
}

static bool
decode_shift(agxsim_decoder *d)
{
   static const char *const names[] = {"bfi", "bfeil", "extr", "asr", "shlhi", "shrhi", 0, "asrh"};
   unsigned op = d->instr->op = agxsim_take_split(d, 15, 1, 26, 2);
   if (!names[op])
      return false;

   bool arithmetic = op == ASR || op == ASRH;
   agxsim_begin(d, names[op], arithmetic ? run_arithmetic_shift : run_bit_field, 8);
   agxsim_take_dst(d, 2);
   agxsim_take_src(d, 0, 2)->sign_extend = arithmetic;
   agxsim_take_src(d, 1, 2);
   if (!arithmetic) {
      agxsim_take_src(d, 2, 2);
      d->instr->mask = agxsim_take_split(d, 38, 2, 50, 2) | agxsim_take(d, 63, 1) << 4;
   }
   return true;
}

/* The two tables that depend on the second source alone give the first source instead. */
VECTORISED static void
run_truth_table(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row a, b;
   agxsim_read(wave, instr->src[0], a);
   agxsim_read(wave, instr->src[1], b);
   unsigned table = instr->op == 0x3 || instr->op == 0xc ? 0xa : instr->op;
   uint32_t on[4];
   for (unsigned i = 0; i < 4; i++)
      on[i] = table >> i & 1 ? UINT32_MAX : 0;
   FOR_LANES (lane) {
      uint32_t x = a[lane], y = b[lane];
      a[lane] = (on[0] & ~x & ~y) | (on[1] & x & ~y) | (on[2] & ~x & y) | (on[3] & x & y);
   }
   agxsim_write(wave, instr->dst, a);
}

static uint32_t
rearrange(unsigned op, uint32_t a, uint32_t b)
{
   if (op == POPULATION)
      return (uint32_t)__builtin_popcount(a);
   if (op == HIGHEST_BIT)
      return a ? util_log2(a) : UINT32_MAX;

   uint32_t result = 0;
   for (unsigned i = 0; i < 32; i++)
      result |= (op == REVERSE ? a >> (31 - i) & 1 : (i % 2 ? b : a) >> i / 2 & 1) << i;
   return result;
}

static void
run_rearrange(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row a, b;
   agxsim_read(wave, instr->src[0], a);
   agxsim_read(wave, instr->src[1], b);
   FOR_LANES (lane)
      a[lane] = rearrange(instr->op, a[lane], b[lane]);
   agxsim_write(wave, instr->dst, a);
}

static void
decode_rearrange(agxsim_decoder *d)
{
   static const char *const names[] = {"intl", "bitrev", "popcount", "ffs"};
   d->instr->op = agxsim_take(d, 26, 2);
   agxsim_begin(d, names[d->instr->op], run_rearrange, 6);
   agxsim_take_dst(d, 2);
   agxsim_take_src(d, 0, 2);
   if (d->instr->op == INTERLEAVE)
      agxsim_take_src(d, 1, 2);
}

static void
decode_move_immediate(agxsim_decoder *d)
{
   unsigned halves = agxsim_take(d, 8, 1) + 1;
   agxsim_begin_either(d, "mov_imm", run_move, 2 + 2 * halves, 15);
   agxsim_take_dst(d, 2);
   d->instr->src[0].value = (int32_t)agxsim_take(d, 16, 16 * halves);
}

bool
agxsim_decode_integer(agxsim_decoder *d)
{
   switch (d->bytes[0] & 0x7f) {
   case 0x0e:
   case 0x4e: decode_multiply_add(d, false); return true;
   case 0x1e:
   case 0x5e: decode_multiply_add(d, true); return true;
   case 0x2e: return decode_shift(d);
   case 0x3e:
      if (agxsim_take(d, 15, 1))
         return false;
      decode_rearrange(d);
      return true;
   case 0x62: decode_move_immediate(d); break;
   case 0x72:
      agxsim_begin(d, "get_sr", run_get_sr, 4);
      agxsim_take_dst(d, 2);
      d->instr->op = agxsim_take_split(d, 16, 6, 26, 2);
      break;
   case 0x7e:
      agxsim_begin(d, "bitop", run_truth_table, 6);
      agxsim_take_dst(d, 2);
      agxsim_take_src(d, 0, 2);
      agxsim_take_src(d, 1, 2);
      d->instr->op = agxsim_take_split(d, 26, 2, 38, 2);
      break;
   default: return false;
   }
   agxsim_take(d, 6, 1);
   return true;
}
