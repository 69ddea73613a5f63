/* Lowers descriptors and memory accesses to what the hardware has: up to four channels of 8, 16 or
 * 32 bits, at a base and an index that counts channels.
 */
#include "asahi/compiler/agx_nir.h"

/* Buffers start at multiples of this, so a block of this size is mapped if its first byte is. */
#define BLOCK_BYTES 16
#define MAX_CONSTANT_INDEX INT16_MAX
#define ACCESS_FLAGS (NIR_FLAG_READ_ONLY | NIR_FLAG_COHERENT | NIR_FLAG_VOLATILE)
#define ALWAYS_READABLE (NIR_FLAG_READ_ONLY | NIR_FLAG_CAN_SPECULATE)

/* A load or a store, with 64-bit scalars cut in two. */
typedef struct access {
   nir_op op;
   nir_value handle;       /* of a buffer, or NIR_NONE */
   nir_value base, offset; /* there is no base in workgroup memory or on the stack */
   uint32_t imm;
   unsigned flags, bytes, count;
   bool stores, is_robust;
   nir_value channels[2 * NIR_MAX_RESULTS];
} access;

nir_value
agx_nir_load(nir_builder *b, nir_value base, nir_value index, agx_format format, unsigned bit_size,
             unsigned count, unsigned flags)
{
   nir_instr load = {.op = NIR_OP_AGX_LOAD,
                     .bit_size = (uint8_t)bit_size,
                     .flags = (uint8_t)flags,
                     .num_srcs = 2,
                     .num_results = (uint8_t)count,
                     .aux = (uint8_t)format};
   return nir_emit(b, &load, (nir_value[]){base, index});
}

static nir_value
root_address(nir_builder *b)
{
   return nir_load_root(b, offsetof(shader_root, self_address), 64);
}

/* The address of the table that holds a descriptor. */
static nir_value
table_address(nir_builder *b, nir_value handle)
{
   const nir_instr *descriptor = nir_def(b, handle);
   return descriptor->op == NIR_OP_LOAD_DESCRIPTOR ? descriptor->src[0] : root_address(b);
}

nir_value
agx_nir_load_descriptor(nir_builder *b, nir_value handle, uint32_t offset, unsigned count)
{
   nir_instr descriptor = *nir_def(b, handle);
   nir_value element = descriptor.src[descriptor.num_srcs - 1];
   nir_value table = table_address(b, handle);
   nir_value index = nir_iadd_imm(b, nir_ushr_imm(b, element, 2), (descriptor.imm + offset) / 4);
   unsigned flags = nir_is_const(b, element) ? ALWAYS_READABLE : NIR_FLAG_READ_ONLY;
   return agx_nir_load(b, table, index, AGX_FORMAT_I32, 32, count, flags);
}

static nir_value
buffer_address(nir_builder *b, nir_value handle)
{
   return agx_nir_pair(b, agx_nir_load_descriptor(b, handle, 0, 3));
}

static nir_value
buffer_size(nir_builder *b, nir_value handle)
{
   return nir_nth(agx_nir_load_descriptor(b, handle, 0, 3), 2);
}

/* (offset + imm) / bytes. The sum is below 2^31, so an offset that wraps is a negative number. The
 * offset is divided apart, since its neighbours share that.
 */
static nir_value
channel_index(nir_builder *b, nir_value offset, uint32_t imm, unsigned bytes, unsigned flags)
{
   unsigned shift = util_log2(bytes);
   if (nir_is_const(b, offset))
      return nir_imm_int(b, (uint32_t)(nir_const_value(b, offset) + imm) >> shift, 32);
   if (imm % bytes || imm > INT32_MAX)
      return nir_ushr_imm(b, nir_iadd_imm(b, offset, imm), shift);

   bool may_be_negative = imm && (flags & NIR_FLAG_SUM_MAY_WRAP);
   nir_value index =
      may_be_negative ? nir_ishr_imm(b, offset, shift) : nir_ushr_imm(b, offset, shift);
   return nir_iadd_imm(b, index, imm / bytes);
}

/* A robust access is checked by the wrapped sum, so that is where it has to go. */
static nir_value
checked_index(nir_builder *b, nir_value offset, uint32_t imm, unsigned bytes)
{
   return nir_ushr_imm(b, nir_iadd_imm(b, offset, imm), util_log2(bytes));
}

static nir_value
is_within(nir_builder *b, nir_value handle, nir_value offset, uint32_t imm, unsigned bytes)
{
   nir_value size = buffer_size(b, handle);
   nir_value limit = nir_usub_sat(b, size, nir_imm_int(b, bytes - 1, 32));
   return nir_ult(b, nir_iadd_imm(b, offset, imm), limit);
}

static void
emit_store(nir_builder *b, nir_instr store, const nir_value *address, unsigned address_srcs,
           const nir_value *channels, unsigned count)
{
   nir_value srcs[2 + AGX_MAX_CHANNELS];
   memcpy(srcs, address, address_srcs * sizeof(*srcs));
   memcpy(srcs + address_srcs, channels, count * sizeof(*srcs));
   store.num_srcs = (uint16_t)(address_srcs + count);
   nir_emit(b, &store, srcs);
}

/* Workgroup memory and the stack take a byte offset, and no constant beside it. */
static void
emit_local_piece(nir_builder *b, access *a, unsigned first, unsigned count)
{
   nir_value offset = nir_iadd_imm(b, a->offset, a->imm + first * a->bytes);
   nir_instr instr = {
      .op = a->op, .flags = a->flags & ACCESS_FLAGS, .aux = (uint8_t)util_log2(a->bytes)};
   if (a->stores) {
      emit_store(b, instr, &offset, 1, a->channels + first, count);
      return;
   }
   instr.bit_size = (uint8_t)(a->bytes * 8);
   instr.num_srcs = 1;
   instr.num_results = (uint8_t)count;
   nir_value loaded = nir_emit(b, &instr, &offset);
   for (unsigned i = 0; i < count; i++)
      a->channels[first + i] = nir_nth(loaded, i);
}

/* Whether a read of a buffer is worth making safe for the preamble, which runs it even if no
 * invocation would.
 */
static bool
wants_speculation(nir_builder *b, const access *a)
{
   return !nir_is_none(a->handle) && (a->flags & NIR_FLAG_READ_ONLY) &&
          nir_is_const(b, a->offset) && nir_in_control_flow(b);
}

static void
emit_device_piece(nir_builder *b, access *a, unsigned first, unsigned count)
{
   uint32_t imm = a->imm + first * a->bytes;
   nir_value base = a->base;
   nir_value index = a->is_robust ? checked_index(b, a->offset, imm, a->bytes)
                                  : channel_index(b, a->offset, imm, a->bytes, a->flags);
   agx_format format = (agx_format)util_log2(a->bytes);
   unsigned flags = a->flags & (ACCESS_FLAGS | NIR_FLAG_CAN_SPECULATE);
   bool speculates = wants_speculation(b, a);
   nir_value within = NIR_NONE;
   if (a->is_robust || speculates)
      within = is_within(b, a->handle, a->offset, imm, a->bytes);

   if (a->stores) {
      if (a->is_robust)
         nir_begin_if(b, within);
      nir_instr store = {.op = NIR_OP_AGX_STORE, .flags = (uint8_t)flags, .aux = (uint8_t)format};
      emit_store(b, store, (nir_value[]){base, index}, 2, a->channels + first, count);
      if (a->is_robust)
         nir_end_if(b, NULL, 0, NULL);
      return;
   }

   /* What is outside the buffer is read from the descriptor's table instead. */
   if (!nir_is_none(within)) {
      base = nir_select(b, within, base, table_address(b, a->handle));
      index = nir_select(b, within, index, nir_imm_int(b, 0, 32));
      flags |= speculates ? NIR_FLAG_CAN_SPECULATE : 0;
   }
   nir_value loaded = agx_nir_load(b, base, index, format, a->bytes * 8, count, flags);
   if (a->is_robust)
      loaded = nir_select(b, within, loaded, nir_imm_int(b, 0, a->bytes * 8));
   for (unsigned i = 0; i < count; i++)
      a->channels[first + i] = nir_nth(loaded, i);
}

static unsigned
piece_length(nir_builder *b, const access *a, unsigned first)
{
   unsigned count = a->is_robust ? 1 : MIN2(a->count - first, AGX_MAX_CHANNELS);
   if (!wants_speculation(b, a))
      return count;
   uint32_t at = (uint32_t)nir_const_value(b, a->offset) + a->imm + first * a->bytes;
   return MIN2(count, DIV_ROUND_UP(BLOCK_BYTES - at % BLOCK_BYTES, a->bytes));
}

/* `data` and `num_data` are a store's. */
static void
emit_access(nir_builder *b, access *a, const nir_instr *old, const nir_value *data,
            unsigned num_data, nir_value *dst)
{
   a->stores = num_data;
   unsigned bits = a->stores ? nir_bit_size(b, data[0]) : old->bit_size;
   unsigned parts = bits == 64 ? 2 : 1;
   a->bytes = bits / 8 / parts;
   a->count = (a->stores ? num_data : old->num_results) * parts;
   for (unsigned i = 0; i < num_data * parts; i++) {
      nir_value scalar = data[i / parts];
      a->channels[i] = i % parts ? nir_unpack_high(b, scalar) : nir_u2u(b, scalar, a->bytes * 8);
   }

   for (unsigned first = 0, count; first < a->count; first += count) {
      count = piece_length(b, a, first);
      if (nir_is_none(a->base))
         emit_local_piece(b, a, first, count);
      else
         emit_device_piece(b, a, first, count);
   }

   for (size_t i = 0; i < old->num_results; i++)
      dst[i] =
         parts == 2 ? nir_pack(b, a->channels[2 * i], a->channels[2 * i + 1]) : a->channels[i];
}

nir_value
agx_nir_atomic(nir_builder *b, const nir_instr *old, nir_value base, nir_value index,
               const nir_value data[2])
{
   if (old->bit_size != 32)
      util_job_fail(b->shader->job, UTIL_ERROR_UNSUPPORTED, "g13 has only 32-bit atomics");
   nir_instr atomic = {.op = NIR_OP_AGX_ATOMIC,
                       .bit_size = 32,
                       .num_srcs = 4,
                       .num_results = 1,
                       .aux = old->aux,
                       .imm = old->op == NIR_OP_IMAGE_ATOMIC};
   return nir_emit(b, &atomic, (nir_value[]){base, index, data[0], data[1]});
}

static void
lower_buffer_atomic(nir_builder *b, bool is_robust, const nir_instr *old, const nir_value *src,
                    nir_value *dst)
{
   nir_value base = buffer_address(b, src[0]);
   if (is_robust)
      nir_begin_if(b, is_within(b, src[0], src[1], old->imm, 4));
   nir_value index = is_robust ? checked_index(b, src[1], old->imm, 4)
                               : channel_index(b, src[1], old->imm, 4, old->flags);
   *dst = agx_nir_atomic(b, old, base, index, src + 2);
   if (is_robust)
      agx_nir_end_guard(b, old, dst);
}

/* Constants in the first part of the root are pushed as uniforms, which hold no single bytes. */
static bool
lower_pushed_root(nir_builder *b, const nir_instr *old, uint32_t offset, nir_value *dst)
{
   unsigned bytes = old->bit_size / 8;
   if (offset % bytes ||
       offset + (uint64_t)bytes * old->num_results > offsetof(shader_root, dynamic_buffers))
      return false;
   for (unsigned i = 0; i < old->num_results; i++, offset += bytes) {
      if (bytes == 1)
         dst[i] =
            nir_u2u(b, nir_ushr_imm(b, nir_load_root(b, offset & ~1u, 16), offset % 2 ? 8 : 0), 8);
      else
         dst[i] = nir_load_root(b, offset, old->bit_size);
   }
   return true;
}

/* Keeps a read inside a table of this size, which makes it safe anywhere. */
static void
clamp_to_table(nir_builder *b, access *a, const nir_instr *old, uint32_t size)
{
   uint32_t bytes = old->bit_size / 8;
   uint32_t last = (MAX2(size, bytes * old->num_results) - bytes * old->num_results) & ~(bytes - 1);
   a->flags |= ALWAYS_READABLE;
   if (nir_upper_bound(b->shader, a->offset) + a->imm <= last)
      return;
   nir_value offset = nir_iadd_imm(b, a->offset, a->imm);
   a->offset = nir_umin(b, offset, nir_imm_int(b, last, 32));
   a->imm = 0;
}

static void
place_global(nir_builder *b, access *a, nir_value address)
{
   bool is_index = a->imm % 4 == 0 && a->imm < MAX_CONSTANT_INDEX;
   a->base = is_index ? address : nir_iadd_imm(b, address, a->imm);
   a->imm = is_index ? a->imm : 0;
   a->offset = nir_imm_int(b, 0, 32);
}

bool
agx_lower_memory(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
                 const nir_value *src, nir_value *dst)
{
   bool is_robust = input->flags & COMPILER_ROBUST_BUFFERS;
   unsigned address_srcs = 1;
   access a;
   a.op = old->op;
   a.handle = a.base = NIR_NONE;
   a.offset = old->num_srcs ? src[0] : NIR_NONE;
   a.imm = old->imm;
   a.flags = old->flags;
   a.is_robust = false;

   switch (old->op) {
   case NIR_OP_BUFFER_SIZE: *dst = buffer_size(b, src[0]); return true;
   case NIR_OP_ATOMIC_BUFFER: lower_buffer_atomic(b, is_robust, old, src, dst); return true;
   case NIR_OP_ATOMIC_GLOBAL:
      place_global(b, &a, src[0]);
      *dst = agx_nir_atomic(b, old, a.base, nir_imm_int(b, a.imm / 4, 32), src + 1);
      return true;
   case NIR_OP_ATOMIC_SHARED: {
      nir_instr atomic = *old;
      atomic.imm = 0;
      *dst = nir_emit(b, &atomic, (nir_value[]){nir_iadd_imm(b, src[0], old->imm), src[1], src[2]});
      return true;
   }
   case NIR_OP_LOAD_BUFFER:
   case NIR_OP_STORE_BUFFER:
      a.handle = src[0];
      a.offset = src[address_srcs++];
      a.base = buffer_address(b, a.handle);
      a.is_robust = is_robust;
      break;
   case NIR_OP_LOAD_GLOBAL:
   case NIR_OP_STORE_GLOBAL: place_global(b, &a, src[0]); break;
   case NIR_OP_LOAD_ROOT:
      if (nir_is_const(b, src[0]) &&
          lower_pushed_root(b, old, (uint32_t)nir_const_value(b, src[0]) + old->imm, dst))
         return true;
      a.base = root_address(b);
      clamp_to_table(b, &a, old, sizeof(shader_root));
      break;
   case NIR_OP_LOAD_CONSTANT:
      a.base = nir_load_root(b, AGX_WORD_CONSTANT_DATA * 4, 64);
      clamp_to_table(b, &a, old, b->shader->constant_data.count);
      break;
   case NIR_OP_LOAD_SHARED:
   case NIR_OP_STORE_SHARED:
   case NIR_OP_LOAD_SCRATCH:
   case NIR_OP_STORE_SCRATCH: break;
   default: return false;
   }
   emit_access(b, &a, old, src + address_srcs, old->num_srcs - address_srcs, dst);
   return true;
}
