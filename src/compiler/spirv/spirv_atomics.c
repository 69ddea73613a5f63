/* Atomics and barriers. An atomic's ordering becomes a barrier on either side of it. */
#include "compiler/spirv/spirv_checks.h"

#define ORDERS (NIR_BARRIER_ACQUIRE | NIR_BARRIER_RELEASE)
#define MEMORIES (NIR_BARRIER_SHARED_MEMORY | NIR_BARRIER_DEVICE_MEMORY)

static unsigned
ordering_flags(uint32_t semantics)
{
   const uint32_t both =
      SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask;
   return (semantics & (both | SpvMemorySemanticsAcquireMask) ? NIR_BARRIER_ACQUIRE : 0) |
          (semantics & (both | SpvMemorySemanticsReleaseMask) ? NIR_BARRIER_RELEASE : 0);
}

static unsigned
memory_flags(spv_translator *t, uint32_t semantics)
{
   const uint32_t device = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask |
                           SpvMemorySemanticsCrossWorkgroupMemoryMask;
   bool shared = (semantics & SpvMemorySemanticsWorkgroupMemoryMask) &&
                 t->shader->info.stage == SHADER_STAGE_COMPUTE;
   return (semantics & device ? NIR_BARRIER_DEVICE_MEMORY : 0) |
          (shared ? NIR_BARRIER_SHARED_MEMORY : 0);
}

/* Adds the scope. Returns 0 if the barrier would order nothing. */
static unsigned
scoped(unsigned flags, uint32_t scope)
{
   if (!(flags & ORDERS) || !(flags & MEMORIES) || scope == SpvScopeInvocation)
      return 0;
   if (scope == SpvScopeSubgroup)
      return flags;
   bool is_local = scope == SpvScopeWorkgroup || !(flags & NIR_BARRIER_DEVICE_MEMORY);
   return flags | (is_local ? NIR_BARRIER_SCOPE_WORKGROUP : NIR_BARRIER_SCOPE_DEVICE);
}

void
spv_translate_barrier(spv_translator *t, const uint32_t *w)
{
   bool is_control = spv_opcode(w) == SpvOpControlBarrier;
   bool waits = is_control && spv_constant_uint(t, w[1]) == SpvScopeWorkgroup;
   uint32_t scope = spv_constant_uint(t, w[1 + is_control]);
   uint32_t semantics = spv_constant_uint(t, w[2 + is_control]);
   if (waits)
      spv_require_stage(t, SHADER_STAGE_COMPUTE, "a workgroup barrier");

   /* Early compilers wrote barrier() without semantics, and memory barriers without an order. */
   if (!t->vulkan_memory_model && !ordering_flags(semantics)) {
      if (waits && !semantics) {
         semantics = SpvMemorySemanticsWorkgroupMemoryMask;
         scope = SpvScopeWorkgroup;
      }
      semantics |= SpvMemorySemanticsAcquireReleaseMask;
   }

   unsigned flags = scoped(ordering_flags(semantics) | memory_flags(t, semantics), scope);
   flags |= waits ? NIR_BARRIER_WORKGROUP : 0;
   if (unlikely(t->checks))
      spv_check_barrier(t, flags, is_control && spv_constant_uint(t, w[1]) == SpvScopeSubgroup);
   if (flags)
      nir_barrier(t->b, flags);
}

static nir_value
emit_checked_atomic(spv_translator *t, const spv_pointer *p, const nir_instr *atomic,
                    const nir_value *srcs)
{
   unsigned flags = CHECK_READS | CHECK_WRITES | CHECK_ATOMIC;
   flags |= atomic->aux == NIR_ATOMIC_EXCHANGE ? CHECK_REPLACES : 0;
   flags |= atomic->aux == NIR_ATOMIC_COMPARE_EXCHANGE ? CHECK_COMPARES : 0;
   spv_run run = {p, p->offset, 1, atomic->bit_size, flags, .alignment = atomic->bit_size / 8u};

   bool is_guarded = spv_begin_guard(t, p);
   nir_value undefined = spv_check_run(t, &run, &srcs[atomic->num_srcs - 2]);
   nir_value result = spv_mark_loaded(t, p, nir_emit(t->b, atomic, srcs), undefined, 0, 1);
   if (is_guarded)
      spv_end_guard(t, p, &result, 1);
   return result;
}

static nir_value
emit_atomic(spv_translator *t, const spv_pointer *p, nir_atomic_op op, nir_value data,
            nir_value compare)
{
   if (p->space == SPV_SPACE_TEXEL)
      return spv_image_atomic(t, p, op, data, compare);
   if (p->offset % p->type->packed_size)
      spv_fail(t, "an atomic lies at offset %u, which is not aligned", p->offset);

   nir_value srcs[4];
   unsigned count = spv_address_sources(t, p, srcs);
   srcs[count++] = data;
   srcs[count++] = compare;
   nir_instr atomic = {.op = p->space == SPV_SPACE_BUFFER   ? NIR_OP_ATOMIC_BUFFER
                             : p->space == SPV_SPACE_GLOBAL ? NIR_OP_ATOMIC_GLOBAL
                                                            : NIR_OP_ATOMIC_SHARED,
                       .bit_size = p->type->bit_size,
                       .num_srcs = (uint16_t)count,
                       .num_results = 1,
                       .aux = (uint8_t)op,
                       .imm = p->offset};
   if (p->space == SPV_SPACE_BUFFER)
      atomic.flags = nir_def(t->b, srcs[0])->flags & NIR_FLAG_NON_UNIFORM;
   return t->checks ? emit_checked_atomic(t, p, &atomic, srcs) : nir_emit(t->b, &atomic, srcs);
}

/* What a helper lane gets back is undefined. It is told of success, so that it leaves a loop that
 * tries again.
 */
static nir_value
compare_exchange(spv_translator *t, const spv_pointer *p, nir_value data, nir_value compare)
{
   nir_value old = emit_atomic(t, p, NIR_ATOMIC_COMPARE_EXCHANGE, data, compare);
   if (t->shader->info.stage != SHADER_STAGE_FRAGMENT)
      return old;
   return nir_select(t->b, nir_is_helper(t->b), compare, old);
}

static nir_value
read_modify_write(spv_translator *t, const uint32_t *w, const spv_pointer *p)
{
   nir_builder *b = t->b;
   nir_atomic_op op = NIR_ATOMIC_ADD;
   switch (spv_opcode(w)) {
   case SpvOpAtomicIIncrement:
      return emit_atomic(t, p, op, nir_imm_int(b, 1, p->type->bit_size), NIR_NONE);
   case SpvOpAtomicIDecrement:
      return emit_atomic(t, p, op, nir_imm_int(b, UINT64_MAX, p->type->bit_size), NIR_NONE);
   case SpvOpAtomicISub:
      return emit_atomic(t, p, op, nir_ineg(b, spv_typed(t, w[6], p->type)[0]), NIR_NONE);
   case SpvOpAtomicCompareExchange:
   case SpvOpAtomicCompareExchangeWeak: {
      nir_value data = spv_typed(t, w[7], p->type)[0];
      return compare_exchange(t, p, data, spv_typed(t, w[8], p->type)[0]);
   }
   case SpvOpAtomicExchange: op = NIR_ATOMIC_EXCHANGE; break;
   case SpvOpAtomicSMin: op = NIR_ATOMIC_IMIN; break;
   case SpvOpAtomicUMin: op = NIR_ATOMIC_UMIN; break;
   case SpvOpAtomicSMax: op = NIR_ATOMIC_IMAX; break;
   case SpvOpAtomicUMax: op = NIR_ATOMIC_UMAX; break;
   case SpvOpAtomicAnd: op = NIR_ATOMIC_AND; break;
   case SpvOpAtomicOr: op = NIR_ATOMIC_OR; break;
   case SpvOpAtomicXor: op = NIR_ATOMIC_XOR; break;
   default: break;
   }
   return emit_atomic(t, p, op, spv_typed(t, w[6], p->type)[0], NIR_NONE);
}

static nir_value
atomic_load(spv_translator *t, const spv_pointer *p)
{
   if (p->space == SPV_SPACE_TEXEL)
      return emit_atomic(t, p, NIR_ATOMIC_OR, nir_imm_int(t->b, 0, p->type->bit_size), NIR_NONE);

   nir_value value;
   spv_load(t, p, (spv_access){.flags = SPV_VOLATILE | SPV_ATOMIC}, &value);
   return value;
}

static void
atomic_store(spv_translator *t, const spv_pointer *p, const nir_value *value)
{
   if (p->space == SPV_SPACE_TEXEL)
      emit_atomic(t, p, NIR_ATOMIC_EXCHANGE, *value, NIR_NONE);
   else
      spv_store(t, p, (spv_access){.flags = SPV_VOLATILE | SPV_ATOMIC}, value);
}

static const spv_pointer *
atomic_pointer(spv_translator *t, uint32_t id)
{
   const spv_pointer *p = spv_pointer_of(t, id);
   bool is_buffer = p->space == SPV_SPACE_BUFFER &&
                    p->variable->resource.type == SHADER_DESCRIPTOR_STORAGE_BUFFER;
   if (!is_buffer && p->space != SPV_SPACE_GLOBAL && p->space != SPV_SPACE_SHARED &&
       p->space != SPV_SPACE_TEXEL)
      spv_fail(t, "an atomic must be in a storage buffer, an image or workgroup memory");
   if ((p->type->kind != SPV_TYPE_INT && p->type->kind != SPV_TYPE_FLOAT) || p->type->bit_size < 32)
      spv_refuse(t, "an atomic must be a number of 32 or 64 bits");
   return p;
}

void
spv_translate_atomic(spv_translator *t, const uint32_t *w)
{
   bool is_store = spv_opcode(w) == SpvOpAtomicStore;
   const uint32_t *operands = w + (is_store ? 1 : 3);
   const spv_pointer *p = atomic_pointer(t, operands[0]);
   uint32_t scope = spv_constant_uint(t, operands[1]);
   uint32_t semantics = spv_constant_uint(t, operands[2]);

   /* The ordering always covers the atomic's own kind of memory. */
   unsigned flags = ordering_flags(semantics) | memory_flags(t, semantics);
   flags |= p->space == SPV_SPACE_SHARED ? NIR_BARRIER_SHARED_MEMORY : NIR_BARRIER_DEVICE_MEMORY;
   unsigned before = scoped(flags & ~(unsigned)NIR_BARRIER_ACQUIRE, scope);
   unsigned after = scoped(flags & ~(unsigned)NIR_BARRIER_RELEASE, scope);

   if (unlikely(t->checks))
      spv_check_barrier(t, before, false);
   if (before)
      nir_barrier(t->b, before);
   if (is_store) {
      atomic_store(t, p, spv_typed(t, w[4], p->type));
   } else {
      bool is_load = spv_opcode(w) == SpvOpAtomicLoad;
      nir_value result = is_load ? atomic_load(t, p) : read_modify_write(t, w, p);
      spv_set_shaped(t, w, p->type->shape, &result);
   }
   if (after)
      nir_barrier(t->b, after);
}
