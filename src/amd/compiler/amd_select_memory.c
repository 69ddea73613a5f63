/* Loads, stores, atomics and barriers.
 *
 * An access is cut into the largest pieces that its alignment allows. Words are never accessed at
 * less than their own alignment, and nothing outside the access is touched, except by scalar loads
 * from a buffer, which checks each word against its size.
 */
#include "amd/compiler/amd_select_ops.h"

#define MAX_ACCESS_BYTES (NIR_MAX_RESULTS * 8)

typedef enum space {
   SPACE_BUFFER,
   SPACE_GLOBAL,
   SPACE_SCRATCH,
   SPACE_SHARED,
} space;

/* By the size of the piece: 1, 2, 4, 8, 12 and 16 bytes. */
typedef struct space_ops {
   uint16_t load[6], store[6];
   uint16_t store_high[2]; /* from the upper half of a register */
} space_ops;

#define VMEM_OPS(name)                                                                             \
   {                                                                                               \
      {AMD_OP_##name##_LOAD_UBYTE,   AMD_OP_##name##_LOAD_USHORT,  AMD_OP_##name##_LOAD_DWORD,     \
       AMD_OP_##name##_LOAD_DWORDX2, AMD_OP_##name##_LOAD_DWORDX3, AMD_OP_##name##_LOAD_DWORDX4},  \
         {AMD_OP_##name##_STORE_BYTE,    AMD_OP_##name##_STORE_SHORT,                              \
          AMD_OP_##name##_STORE_DWORD,   AMD_OP_##name##_STORE_DWORDX2,                            \
          AMD_OP_##name##_STORE_DWORDX3, AMD_OP_##name##_STORE_DWORDX4},                           \
         {AMD_OP_##name##_STORE_BYTE_D16_HI, AMD_OP_##name##_STORE_SHORT_D16_HI},                  \
   }

static const space_ops ops_by_space[] = {
   [SPACE_BUFFER] = VMEM_OPS(BUFFER),
   [SPACE_GLOBAL] = VMEM_OPS(GLOBAL),
   [SPACE_SCRATCH] = VMEM_OPS(SCRATCH),
   [SPACE_SHARED] = {{AMD_OP_DS_READ_U8, AMD_OP_DS_READ_U16, AMD_OP_DS_READ_B32, AMD_OP_DS_READ_B64,
                      AMD_OP_DS_READ_B96, AMD_OP_DS_READ_B128},
                     {AMD_OP_DS_WRITE_B8, AMD_OP_DS_WRITE_B16, AMD_OP_DS_WRITE_B32,
                      AMD_OP_DS_WRITE_B64, AMD_OP_DS_WRITE_B96, AMD_OP_DS_WRITE_B128},
                     {AMD_OP_DS_WRITE_B8_D16_HI, AMD_OP_DS_WRITE_B16_D16_HI}},
};

/* The address operands of an access, with an immediate that leaves room for all its pieces. */
typedef struct access {
   space space;
   mir_operand operands[3];
   unsigned num_operands;
   uint32_t imm, cache_bits;
   unsigned bytes, alignment;
   bool may_wrap; /* which only the hardware's sum of a VGPR and the immediate does */
} access;

uint32_t
amd_cache_bits(unsigned flags, bool is_load)
{
   if (!(flags & (NIR_FLAG_COHERENT | NIR_FLAG_VOLATILE)))
      return 0;
   return is_load ? AMD_MEM_GLC | AMD_MEM_DLC : AMD_MEM_GLC;
}

/* Takes from the immediate what keeps the access from fitting below `limit`, and returns it. The
 * excess is rounded, so that neighbouring accesses share the register that holds it.
 */
static uint32_t
take_excess(access *a, uint32_t limit)
{
   uint32_t excess = a->imm & ~limit;
   if (a->imm - excess + a->bytes - 1 > limit)
      excess = a->imm & ~(limit >> 1);
   a->imm -= excess;
   return excess;
}

/* Moves a constant offset into the immediate, or the immediate into an offset that may wrap. */
static mir_operand
get_offset(amd_selector *s, access *a, nir_value value)
{
   mir_operand offset = amd_get(s, value);
   if (offset.kind == MIR_OPERAND_CONST) {
      a->imm += offset.value;
      a->may_wrap = false;
      return amd_imm(0);
   }

   bool wraps_for_free =
      a->space == SPACE_SHARED || (a->space == SPACE_BUFFER && amd_is_vgpr(offset));
   if (a->may_wrap && (!wraps_for_free || (int32_t)a->imm < 0)) {
      offset = amd_add(s, offset, amd_imm(a->imm));
      a->imm = 0;
   }
   return offset;
}

static void
address_buffer(amd_selector *s, access *a, nir_value buffer, nir_value offset)
{
   mir_operand vector = get_offset(s, a, offset), scalar = amd_imm(0);
   mir_operand excess = amd_imm(take_excess(a, AMD_MAX_BUFFER_OFFSET));
   const nir_instr *sum = amd_match(s, offset, NIR_OP_IADD);

   if (s->program->input->flags & COMPILER_ROBUST_BUFFERS) {
      /* The range check need not see the scalar offset. */
      vector = amd_add(s, vector, excess);
   } else if (!amd_is_vgpr(vector)) {
      scalar = amd_add(s, vector, excess);
      vector = amd_imm(0);
   } else if (a->may_wrap) {
      vector = amd_add(s, vector, excess);
   } else if (sum && (sum->flags & NIR_FLAG_NO_WRAP) && !excess.value &&
              amd_in_vgpr(s, sum->src[0]) != amd_in_vgpr(s, sum->src[1])) {
      unsigned index = amd_in_vgpr(s, sum->src[1]);
      vector = amd_get(s, sum->src[index]);
      scalar = amd_get(s, sum->src[!index]);
   } else {
      scalar = excess;
   }

   a->operands[0] = amd_get(s, buffer);
   a->operands[1] = amd_is_imm(vector, 0) ? amd_none() : amd_to_vgpr(s, vector);
   a->operands[2] = amd_is_imm(scalar, 0) ? amd_none() : amd_to_sgpr(s, scalar);
   a->num_operands = 3;
}

/* A 64-bit base, in either file, plus an unsigned 32-bit offset. */
static void
address_from_base(amd_selector *s, access *a, mir_operand base, mir_operand offset)
{
   uint32_t excess = take_excess(a, AMD_MAX_FLAT_OFFSET);
   if (amd_is_imm(offset, 0) && !amd_is_vgpr(base))
      offset = amd_imm(excess);
   else if (excess)
      base = amd_add64(s, base, amd_imm(excess), amd_imm(0));

   if (amd_is_vgpr(base)) {
      assert(amd_is_imm(offset, 0));
      a->operands[0] = base;
      a->operands[1] = amd_none();
   } else {
      a->operands[0] = amd_to_vgpr(s, offset);
      a->operands[1] = amd_to_sgpr(s, base);
   }
   a->num_operands = 2;
}

/* Finds a scalar base and a 32-bit offset in an address, or else gives it whole. */
static mir_operand
split_address(amd_selector *s, nir_value address, mir_operand *offset)
{
   const nir_instr *sum = amd_nir(s, address);
   for (unsigned i = 0; sum->op == NIR_OP_IADD && i < 2; i++) {
      if (!amd_in_vgpr(s, sum->src[i]) && amd_is_imm(amd_get_half(s, sum->src[!i], 1), 0)) {
         *offset = amd_get_half(s, sum->src[!i], 0);
         return amd_get(s, sum->src[i]);
      }
   }
   *offset = amd_imm(0);
   return amd_get(s, address);
}

static void
address_scratch(amd_selector *s, access *a, nir_value value)
{
   mir_operand offset = get_offset(s, a, value);
   offset = amd_add(s, offset, amd_imm(take_excess(a, AMD_MAX_FLAT_OFFSET)));
   bool is_scalar = !amd_is_vgpr(offset) && !amd_is_imm(offset, 0);
   a->operands[0] = amd_is_vgpr(offset) ? offset : amd_none();
   a->operands[1] = is_scalar ? amd_to_sgpr(s, offset) : amd_none();
   a->num_operands = 2;
}

static void
address_shared(amd_selector *s, access *a, nir_value value)
{
   mir_operand offset = get_offset(s, a, value);
   offset = amd_add(s, offset, amd_imm(take_excess(a, AMD_MAX_DS_OFFSET)));
   a->operands[0] = amd_to_vgpr(s, offset);
   a->num_operands = 1;
}

/* The offset may show more alignment than the access declares, up to that of the base. */
static unsigned
find_alignment(const amd_selector *s, const nir_instr *instr, space where, nir_value offset,
               unsigned bytes)
{
   unsigned known = instr->aux;
   unsigned most = where == SPACE_SHARED ? 4 : 2;
   if (known < most && 1u << known < bytes) {
      unsigned zeros = nir_trailing_zeros(s->nir, offset);
      known = MAX2(known, MIN2(zeros, (unsigned)__builtin_ctz(instr->imm | 1u << most)));
   }
   return 1u << MIN2(known, 4);
}

/* Returns the number of the instruction's sources that make the address. */
static unsigned
address(amd_selector *s, access *a, const nir_instr *instr)
{
   const nir_value *srcs = nir_srcs(s->nir, instr);
   mir_operand base, offset;
   a->imm = instr->imm;
   a->may_wrap = instr->flags & NIR_FLAG_SUM_MAY_WRAP;
   switch (a->space) {
   case SPACE_BUFFER: address_buffer(s, a, srcs[0], srcs[1]); return 2;
   case SPACE_GLOBAL:
      base = split_address(s, srcs[0], &offset);
      address_from_base(s, a, base, offset);
      return 1;
   case SPACE_SCRATCH: address_scratch(s, a, srcs[0]); return 1;
   default: address_shared(s, a, srcs[0]); return 1;
   }
}

typedef struct piece {
   unsigned bytes;
   unsigned pair_of; /* if it is a two-address DS access, the size of each part */
} piece;

static bool
fits_two_addresses(uint32_t offset, unsigned size)
{
   return offset % size == 0 && offset / size < UINT8_MAX;
}

static piece
next_piece(const access *a, unsigned done)
{
   unsigned left = a->bytes - done;
   unsigned alignment = 1u << __builtin_ctz(a->alignment | done);
   if (alignment < 4 || left < 4)
      return (piece){alignment >= 2 && left >= 2 ? 2 : 1};
   if (a->space != SPACE_SHARED || alignment == 16)
      return (piece){MIN2(left & ~3u, 16)};

   unsigned size = left >= 8 ? alignment : 4;
   if (left >= 2 * size && fits_two_addresses(a->imm + done, size))
      return (piece){2 * size, size};
   return (piece){size};
}

/* One addition can bring several pieces within reach of the two-address forms. */
static void
prepare_two_addresses(amd_selector *s, access *a)
{
   unsigned size = a->alignment;
   if (a->space != SPACE_SHARED || (size != 4 && size != 8) || a->bytes < 4 * size ||
       fits_two_addresses(a->imm + a->bytes - 2 * size, size))
      return;
   a->operands[0] = amd_add(s, a->operands[0], amd_imm(a->imm));
   a->imm = 0;
}

static unsigned
size_class(unsigned bytes)
{
   return bytes < 4 ? bytes - 1 : bytes / 4 + 1;
}

static mir_instr *
emit_access(amd_selector *s, const access *a, unsigned op, mir_operand def, const mir_operand *data,
            unsigned num_data)
{
   mir_operand operands[6] = {def};
   unsigned num_defs = def.kind != MIR_OPERAND_UNDEF, count = num_defs;
   for (unsigned i = 0; i < a->num_operands; i++)
      operands[count++] = a->operands[i];
   for (unsigned i = 0; i < num_data; i++)
      operands[count++] = data[i];

   mir_instr *instr = amd_emit(s, op, num_defs, count - num_defs, operands);
   instr->imm[0] = a->imm;
   instr->imm[1] = a->space == SPACE_SHARED ? 0 : a->cache_bits;
   return instr;
}

static uint32_t
piece_offset(const access *a, piece p, unsigned done)
{
   uint32_t offset = a->imm + done;
   return p.pair_of ? AMD_DS_OFFSETS(offset / p.pair_of, offset / p.pair_of + 1) : offset;
}

/* A run of bytes that is spread over registers, and read from its start. */
typedef struct byte_stream {
   amd_bytes parts[MAX_ACCESS_BYTES];
   unsigned count, next;
} byte_stream;

static amd_bytes
take_some(byte_stream *stream, unsigned most)
{
   amd_bytes *part = &stream->parts[stream->next];
   amd_bytes taken = {part->operand, part->byte, (uint8_t)MIN2(part->count, most)};
   part->byte += taken.count;
   part->count -= taken.count;
   stream->next += !part->count;
   return taken;
}

static amd_bytes
take_bytes(amd_selector *s, byte_stream *stream, unsigned count)
{
   amd_bytes taken = take_some(stream, count);
   while (taken.count < count)
      taken = amd_join_bytes(s, taken, take_some(stream, count - taken.count));
   return taken;
}

static void
add_words(amd_selector *s, byte_stream *stream, mir_operand vector)
{
   mir_operand words[16];
   amd_split(s, vector, 1, words);
   for (unsigned i = 0; i < vector.size; i++)
      stream->parts[stream->count++] = (amd_bytes){words[i], 0, 4};
}

static void
define_results(amd_selector *s, const nir_instr *instr, byte_stream *stream, bool zero_extended)
{
   unsigned bytes = instr->bit_size / 8;
   for (unsigned i = 0; i < instr->num_results; i++) {
      nir_value result = nir_nth(s->current, i);
      bool is_own_piece =
         stream->parts[stream->next].count == bytes && !stream->parts[stream->next].byte;
      amd_bytes low = take_bytes(s, stream, MIN2(bytes, 4));
      if (bytes == 8) {
         amd_define(s, result, amd_pair(s, low.operand, take_bytes(s, stream, 4).operand));
      } else {
         amd_define_bytes(s, result, low);
         s->values[result.id].zero_extended = zero_extended && is_own_piece;
      }
   }
}

static void
load_vector(amd_selector *s, const nir_instr *instr, access *a)
{
   byte_stream stream;
   stream.count = stream.next = 0;
   a->cache_bits = amd_cache_bits(instr->flags, true);
   prepare_two_addresses(s, a);

   for (unsigned done = 0; done < a->bytes;) {
      piece p = next_piece(a, done);
      unsigned op = ops_by_space[a->space].load[size_class(p.bytes)];
      if (p.pair_of)
         op = p.pair_of == 4 ? AMD_OP_DS_READ2_B32 : AMD_OP_DS_READ2_B64;

      mir_operand data = amd_new_vgpr(s, DIV_ROUND_UP(p.bytes, 4));
      emit_access(s, a, op, data, NULL, 0)->imm[0] = piece_offset(a, p, done);
      if (p.bytes < 4)
         stream.parts[stream.count++] = (amd_bytes){data, 0, (uint8_t)p.bytes};
      else
         add_words(s, &stream, data);
      done += p.bytes;
   }
   define_results(s, instr, &stream, true);
}

mir_operand
amd_load_scalar(amd_selector *s, mir_operand base, mir_operand offset, uint32_t imm, unsigned words)
{
   static const uint16_t ops[2][5] = {
      {AMD_OP_S_LOAD_DWORD, AMD_OP_S_LOAD_DWORDX2, AMD_OP_S_LOAD_DWORDX4, AMD_OP_S_LOAD_DWORDX8,
       AMD_OP_S_LOAD_DWORDX16},
      {AMD_OP_S_BUFFER_LOAD_DWORD, AMD_OP_S_BUFFER_LOAD_DWORDX2, AMD_OP_S_BUFFER_LOAD_DWORDX4,
       AMD_OP_S_BUFFER_LOAD_DWORDX8, AMD_OP_S_BUFFER_LOAD_DWORDX16},
   };
   if (offset.kind == MIR_OPERAND_CONST) {
      imm += offset.value;
      offset = amd_imm(0);
   }
   /* The hardware rounds each of the two offsets down to a word. */
   if (imm > AMD_MAX_SMEM_OFFSET - 4 * words || imm % 4) {
      offset = amd_add(s, offset, amd_imm(imm));
      imm = 0;
   }
   base = amd_to_sgpr(s, base);
   offset = amd_is_imm(offset, 0) || offset.kind == MIR_OPERAND_UNDEF ? amd_none()
                                                                      : amd_to_sgpr(s, offset);

   mir_operand parts[4];
   unsigned count = 0;
   for (unsigned done = 0; done < words; count++) {
      unsigned order = util_log2(words - done);
      parts[count] = amd_new_sgpr(s, 1u << order);
      mir_instr *load =
         amd_emit(s, ops[base.size == 4][order], 1, 2, (mir_operand[]){parts[count], base, offset});
      load->imm[0] = imm + 4 * done;
      load->flags |= MIR_INSTR_PURE;
      done += 1u << order;
   }
   return amd_collect(s, AMD_FILE_SGPR, parts, count);
}

static void
load_uniform(amd_selector *s, const nir_instr *instr, const access *a, mir_operand base,
             mir_operand offset)
{
   byte_stream stream;
   stream.count = stream.next = 0;
   unsigned words = DIV_ROUND_UP(a->bytes, 4);
   for (unsigned done = 0; done < words;) {
      unsigned size = 1u << util_log2(MIN2(words - done, 16));
      if (base.size == 4 && size < 16 && words - done > size + size / 4)
         size *= 2;
      add_words(s, &stream, amd_load_scalar(s, base, offset, a->imm + 4 * done, size));
      done += size;
   }
   define_results(s, instr, &stream, false);
}

static access
describe_load(const amd_selector *s, const nir_instr *instr, space where)
{
   access a = {.space = where, .imm = instr->imm};
   a.may_wrap = instr->flags & NIR_FLAG_SUM_MAY_WRAP;
   a.bytes = instr->num_results * instr->bit_size / 8u;
   a.alignment = find_alignment(s, instr, where, instr->src[where == SPACE_BUFFER], a.bytes);
   return a;
}

static mir_operand
get_scalar_offset(amd_selector *s, access *a, nir_value value)
{
   mir_operand offset = amd_get_scalar(s, value);
   if (a->may_wrap) {
      offset = amd_add(s, offset, amd_imm(a->imm));
      a->imm = 0;
   }
   return offset;
}

void
amd_select_constant_load(amd_selector *s, const nir_instr *instr, mir_operand address)
{
   access a = describe_load(s, instr, SPACE_GLOBAL);
   if (!amd_is_divergent(s, instr->src[0]) && a.alignment >= 4) {
      load_uniform(s, instr, &a, address, get_scalar_offset(s, &a, instr->src[0]));
   } else {
      address_from_base(s, &a, address, get_offset(s, &a, instr->src[0]));
      load_vector(s, instr, &a);
   }
}

/* The scalar cache does not see stores, so it serves only memory that nothing writes. */
static bool
try_scalar_load(amd_selector *s, const nir_instr *instr, access *a)
{
   unsigned flags = instr->flags & (NIR_FLAG_READ_ONLY | NIR_FLAG_VOLATILE | NIR_FLAG_DIVERGENT);
   if (flags != NIR_FLAG_READ_ONLY || a->alignment < 4)
      return false;

   if (a->space == SPACE_BUFFER && a->bytes % 4 == 0) {
      mir_operand offset = get_scalar_offset(s, a, instr->src[1]);
      load_uniform(s, instr, a, amd_get(s, instr->src[0]), offset);
      return true;
   }
   if (a->space == SPACE_GLOBAL && a->imm % 4 == 0) {
      load_uniform(s, instr, a, amd_get_sgpr(s, instr->src[0]), amd_imm(0));
      return true;
   }
   return false;
}

static void
select_load(amd_selector *s, const nir_instr *instr, space where)
{
   access a = describe_load(s, instr, where);
   if (!try_scalar_load(s, instr, &a)) {
      address(s, &a, instr);
      load_vector(s, instr, &a);
   }
}

static mir_operand
take_words(amd_selector *s, byte_stream *stream, unsigned count)
{
   mir_operand words[4];
   for (unsigned i = 0; i < count; i++)
      words[i] = take_bytes(s, stream, 4).operand;
   return amd_collect(s, AMD_FILE_VGPR, words, count);
}

static mir_instr *
store_piece(amd_selector *s, const access *a, piece p, byte_stream *stream)
{
   const space_ops *ops = &ops_by_space[a->space];
   unsigned op = ops->store[size_class(p.bytes)];
   mir_operand data[2];

   if (p.pair_of) {
      op = p.pair_of == 4 ? AMD_OP_DS_WRITE2_B32 : AMD_OP_DS_WRITE2_B64;
      data[0] = take_words(s, stream, p.pair_of / 4);
      data[1] = take_words(s, stream, p.pair_of / 4);
   } else if (p.bytes >= 4) {
      data[0] = take_words(s, stream, p.bytes / 4);
   } else {
      amd_bytes bytes = take_bytes(s, stream, p.bytes);
      if (bytes.byte == 2) {
         op = ops->store_high[size_class(p.bytes)];
         bytes.byte = 0;
      }
      data[0] = amd_to_vgpr(s, amd_bytes_to_bottom(s, bytes));
   }
   return emit_access(s, a, op, amd_none(), data, p.pair_of ? 2 : 1);
}

static void
select_store(amd_selector *s, const nir_instr *instr, space where)
{
   const nir_value *srcs = nir_srcs(s->nir, instr);
   unsigned first = where == SPACE_BUFFER ? 2 : 1;
   unsigned bits = amd_nir(s, srcs[first])->bit_size;
   access a = {.space = where, .cache_bits = amd_cache_bits(instr->flags, false)};
   a.bytes = (instr->num_srcs - first) * bits / 8;
   a.alignment = find_alignment(s, instr, where, srcs[first - 1], a.bytes);
   address(s, &a, instr);
   prepare_two_addresses(s, &a);

   byte_stream stream;
   stream.count = stream.next = 0;
   for (unsigned i = first; i < instr->num_srcs; i++) {
      for (unsigned half = 0; half < DIV_ROUND_UP(bits, 32); half++)
         stream.parts[stream.count++] = amd_get_bytes(s, srcs[i], half);
   }
   for (unsigned done = 0; done < a.bytes;) {
      piece p = next_piece(&a, done);
      store_piece(s, &a, p, &stream)->imm[0] = piece_offset(&a, p, done);
      done += p.bytes;
   }
}

/* For 32 and 64 bits. */
typedef struct atomic_ops {
   uint16_t buffer[2], global[2], shared[2], shared_returning[2];
} atomic_ops;

#define ATOMIC_OPS(vmem, ds, ds_returning)                                                         \
   {                                                                                               \
      {AMD_OP_BUFFER_ATOMIC_##vmem, AMD_OP_BUFFER_ATOMIC_##vmem##_X2},                             \
         {AMD_OP_GLOBAL_ATOMIC_##vmem, AMD_OP_GLOBAL_ATOMIC_##vmem##_X2},                          \
         {AMD_OP_DS_##ds##32, AMD_OP_DS_##ds##64},                                                 \
         {AMD_OP_DS_##ds_returning##32, AMD_OP_DS_##ds_returning##64},                             \
   }

static const atomic_ops atomics[] = {
   [NIR_ATOMIC_ADD] = ATOMIC_OPS(ADD, ADD_U, ADD_RTN_U),
   [NIR_ATOMIC_IMIN] = ATOMIC_OPS(SMIN, MIN_I, MIN_RTN_I),
   [NIR_ATOMIC_UMIN] = ATOMIC_OPS(UMIN, MIN_U, MIN_RTN_U),
   [NIR_ATOMIC_IMAX] = ATOMIC_OPS(SMAX, MAX_I, MAX_RTN_I),
   [NIR_ATOMIC_UMAX] = ATOMIC_OPS(UMAX, MAX_U, MAX_RTN_U),
   [NIR_ATOMIC_AND] = ATOMIC_OPS(AND, AND_B, AND_RTN_B),
   [NIR_ATOMIC_OR] = ATOMIC_OPS(OR, OR_B, OR_RTN_B),
   [NIR_ATOMIC_XOR] = ATOMIC_OPS(XOR, XOR_B, XOR_RTN_B),
   [NIR_ATOMIC_EXCHANGE] = ATOMIC_OPS(SWAP, WRXCHG_RTN_B, WRXCHG_RTN_B),
   [NIR_ATOMIC_COMPARE_EXCHANGE] = ATOMIC_OPS(CMPSWAP, CMPST_B, CMPST_RTN_B),
};

static mir_operand
shared_atomic(amd_selector *s, const nir_instr *instr, const access *a, const nir_value *srcs)
{
   bool compares = instr->aux == NIR_ATOMIC_COMPARE_EXCHANGE;
   bool returns = amd_count_uses(s, s->current) || instr->aux == NIR_ATOMIC_EXCHANGE;
   const atomic_ops *ops = &atomics[instr->aux];
   unsigned op = (returns ? ops->shared_returning : ops->shared)[a->bytes == 8];

   mir_operand data[2];
   data[compares] = amd_get_vgpr(s, srcs[0]);
   if (compares)
      data[0] = amd_get_vgpr(s, srcs[1]);
   mir_operand result = returns ? amd_new_vgpr(s, a->bytes / 4) : amd_none();
   emit_access(s, a, op, result, data, 1 + compares);
   return result;
}

static mir_operand
device_atomic(amd_selector *s, const nir_instr *instr, const access *a, const nir_value *srcs)
{
   bool is_buffer = a->space == SPACE_BUFFER;
   const atomic_ops *ops = &atomics[instr->aux];
   unsigned op = (is_buffer ? ops->buffer : ops->global)[a->bytes == 8];

   mir_operand parts[2];
   unsigned count = instr->aux == NIR_ATOMIC_COMPARE_EXCHANGE ? 2 : 1;
   for (unsigned i = 0; i < count; i++)
      parts[i] = amd_get(s, srcs[i]);
   mir_operand data = amd_collect(s, AMD_FILE_VGPR, parts, count);
   if (!amd_count_uses(s, s->current)) {
      emit_access(s, a, op, amd_none(), &data, 1);
      return amd_none();
   }

   mir_operand result = amd_new_vgpr(s, is_buffer ? data.size : a->bytes / 4);
   mir_instr *atomic = emit_access(s, a, op, result, &data, 1);
   if (is_buffer) {
      atomic->operands[0].flags |= MIR_OPERAND_TIED;
      mir_srcs(atomic)[a->num_operands].flags |= MIR_OPERAND_TIED;
   }
   amd_split(s, result, a->bytes / 4, parts);
   return parts[0];
}

static void
select_atomic(amd_selector *s, const nir_instr *instr, space where)
{
   if (instr->bit_size < 32)
      amd_fail_unsupported(s, instr);
   access a = {.space = where, .bytes = instr->bit_size / 8};
   const nir_value *data = nir_srcs(s->nir, instr) + address(s, &a, instr);
   mir_operand result = (where == SPACE_SHARED ? shared_atomic : device_atomic)(s, instr, &a, data);
   amd_define(s, s->current, result);
}

bool
amd_select_memory(amd_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_LOAD_BUFFER: select_load(s, instr, SPACE_BUFFER); break;
   case NIR_OP_LOAD_GLOBAL: select_load(s, instr, SPACE_GLOBAL); break;
   case NIR_OP_LOAD_SCRATCH: select_load(s, instr, SPACE_SCRATCH); break;
   case NIR_OP_LOAD_SHARED: select_load(s, instr, SPACE_SHARED); break;
   case NIR_OP_STORE_BUFFER: select_store(s, instr, SPACE_BUFFER); break;
   case NIR_OP_STORE_GLOBAL: select_store(s, instr, SPACE_GLOBAL); break;
   case NIR_OP_STORE_SCRATCH: select_store(s, instr, SPACE_SCRATCH); break;
   case NIR_OP_STORE_SHARED: select_store(s, instr, SPACE_SHARED); break;
   case NIR_OP_ATOMIC_BUFFER: select_atomic(s, instr, SPACE_BUFFER); break;
   case NIR_OP_ATOMIC_GLOBAL: select_atomic(s, instr, SPACE_GLOBAL); break;
   case NIR_OP_ATOMIC_SHARED: select_atomic(s, instr, SPACE_SHARED); break;
   case NIR_OP_LOAD_CONSTANT: amd_select_constant_load(s, instr, amd_get_constant_data(s)); break;
   case NIR_OP_LOAD_DESCRIPTOR: amd_define(s, s->current, amd_get_descriptor(s, instr)); break;
   case NIR_OP_BUFFER_SIZE:
      amd_define(s, s->current, mir_part(amd_get(s, instr->src[0]), 2, 1));
      break;
   default: return false;
   }
   return true;
}

/* One wave's accesses stay in order and share their caches. The waves of a workgroup may run on
 * either half of a WGP, each with its own L0 cache, and share an L1 only with nearby WGPs. Stores
 * write through both.
 */
void
amd_select_barrier(amd_selector *s, const nir_instr *instr)
{
   bool has_other_waves = nir_count_invocations(s->nir) > s->program->wave_size;
   uint32_t flags = instr->imm;
   bool for_workgroup =
      has_other_waves && (flags & (NIR_BARRIER_SCOPE_WORKGROUP | NIR_BARRIER_SCOPE_DEVICE));
   bool orders_device_memory =
      (flags & NIR_BARRIER_DEVICE_MEMORY) && (for_workgroup || (flags & NIR_BARRIER_SCOPE_DEVICE));

   uint32_t waits = orders_device_memory ? AMD_WAIT_LOADS | AMD_WAIT_STORES : 0;
   bool meets = has_other_waves && (flags & NIR_BARRIER_WORKGROUP);
   if (meets || (for_workgroup && (flags & NIR_BARRIER_SHARED_MEMORY)))
      waits |= AMD_WAIT_SHARED;
   amd_emit(s, AMD_OP_P_MEMORY_WAIT, 0, 0, NULL)->imm[0] = waits;

   if (meets)
      amd_emit(s, AMD_OP_S_BARRIER, 0, 0, NULL);
   if (orders_device_memory && (flags & NIR_BARRIER_ACQUIRE)) {
      if (flags & NIR_BARRIER_SCOPE_DEVICE)
         amd_emit(s, AMD_OP_BUFFER_GL1_INV, 0, 0, NULL);
      amd_emit(s, AMD_OP_BUFFER_GL0_INV, 0, 0, NULL);
   }
}
