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

static uint32_t
local_id(const agxsim_wave *wave, unsigned lane, unsigned axis)
{
   unsigned index = wave->index * LANES + lane;
   for (unsigned i = 0; i < axis; i++)
      index /= wave->group->size[i];
   return index % wave->group->size[axis];
}

static _Noreturn void
refuse_register(agxsim_wave *wave, unsigned number)
{
   agxsim_fault(wave, "reads special register %u, whose value here is unknown", number);
}

static uint32_t
workgroup_register(agxsim_wave *wave, unsigned number, unsigned lane)
{
   const agxsim_group *group = wave->group;
   const uint32_t *full_size = group->launch->group_size;
   unsigned axis = number % 4;
   switch (axis < 3 ? number - axis : number) {
   case SR_GROUP_ID: return group->id[axis];
   case SR_GROUP_SIZE: return group->size[axis];
   case SR_FULL_GROUP_SIZE: return full_size[axis];
   case SR_LOCAL_ID: return local_id(wave, lane, axis);
   case SR_GLOBAL_ID: return group->id[axis] * full_size[axis] + local_id(wave, lane, axis);
   case SR_LOCAL_INDEX: return wave->index * LANES + lane;
   default: refuse_register(wave, number);
   }
}

static uint32_t
pixel_register(agxsim_wave *wave, unsigned number, unsigned lane)
{
   const agxsim_pixels *pixels = &wave->group->pixels;
   agxsim_stage stage = wave->group->launch->stage;
   if (number == SR_GROUP_ID + 2)
      return pixels->layer;
   if (number == SR_BACK_FACING && stage == AGXSIM_FRAGMENT)
      return !pixels->fragments->primitive->front_facing;
   switch (stage == AGXSIM_END_OF_TILE ? UINT32_MAX : number) {
   case SR_GLOBAL_ID: return pixels->x[lane];
   case SR_GLOBAL_ID + 1: return pixels->y[lane];
   case SR_COVERAGE: return pixels->live[lane];
   case SR_NOT_HELPER: return pixels->live[lane] != 0;
   case SR_RASTERIZED: return pixels->covered[lane];
   default: refuse_register(wave, number);
   }
}

static uint32_t
thread_register(agxsim_wave *wave, unsigned number, unsigned lane)
{
   uint32_t below = (uint32_t)util_mask(lane), quad = 0xfu << (lane & ~3u);
   switch (number) {
   case SR_LANE: return lane;
   case SR_WAVE: return wave->index;
   case SR_RANK_IN_QUAD: return (uint32_t)__builtin_popcount(wave->exec & quad & below);
   case SR_ACTIVE_IN_QUAD: return (uint32_t)__builtin_popcount(wave->exec & quad);
   case SR_RANK: return (uint32_t)__builtin_popcount(wave->exec & below);
   case SR_ACTIVE: return (uint32_t)__builtin_popcount(wave->exec);
   default: break;
   }
   switch (wave->group->launch->stage) {
   case AGXSIM_COMPUTE: return workgroup_register(wave, number, lane);
   case AGXSIM_VERTEX: refuse_register(wave, number);
   default: return pixel_register(wave, number, lane);
   }
}

static uint32_t
special_register(agxsim_wave *wave, unsigned number, unsigned lane)
{
   const agxsim_request *request = &wave->group->request;
   const agxsim_launch *launch = wave->group->launch;
   if (number == SR_CORE)
      return wave->group->worker % AGXSIM_CORES;
   if (number == SR_SAMPLES_LOG2 && launch->stage == AGXSIM_FRAGMENT)
      return util_log2(launch->tile.samples);
   if (wave->role == AGXSIM_MAIN)
      return thread_register(wave, number, lane);
   if (wave->role == AGXSIM_HELPER && number == SR_HELPER_OP)
      return request->op;
   if (wave->role == AGXSIM_HELPER && (number & ~1u) == SR_HELPER_ARGUMENT)
      return (uint32_t)(request->argument >> 32 * (number & 1));
   refuse_register(wave, number);
}

static void
run_get_sr(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row row;
   FOR_LANES (lane)
      row[lane] = special_register(wave, instr->op, lane);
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
   FOR_LANES (lane) {
      if (instr->dst.halves == 4 && wave->active[lane]) {
         wave->registers[instr->dst.value + 2][lane] = (uint16_t)(c[lane] >> 32);
         wave->registers[instr->dst.value + 3][lane] = (uint16_t)(c[lane] >> 48);
      }
   }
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
