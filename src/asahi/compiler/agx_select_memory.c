/* Selects loads, stores, atomics and barriers, in the forms that agx_lower leaves. */
#include "asahi/compiler/agx_select_memory.h"
#include "asahi/compiler/agx_nir.h"

#define MAX_INDEX_SHIFT 2

/* What each memory_barrier does is not known. These are the sequences that Honeykrisp uses. */
static const uint8_t workgroup_fence[] = {0x96};
static const uint8_t device_fence[] = {0x33, 0x9a, 0x9e, 0x03, 0x99, 0x9d};
static const uint8_t image_release[] = {0xaa, 0xae};
static const uint8_t image_acquire[] = {0xa9, 0xad};
static const uint8_t memory_to_texture[] = {0x96, 0x9a, 0xaa, 0xae, 0xa9, 0xad, 0x40};

static void
emit_fence(agx_selector *s, const uint8_t *steps, unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      agx_emit(s, AGX_OP_MEMORY_BARRIER, 0, 0, NULL)->imm[1] = steps[i];
}

#define EMIT_FENCE(s, steps) emit_fence(s, steps, ARRAY_SIZE(steps))

void
agx_fence_image_write(agx_selector *s)
{
   EMIT_FENCE(s, image_release);
   EMIT_FENCE(s, image_acquire);
}

/* For the next fragment of the same pixel. */
void
agx_fence_pixel(agx_selector *s)
{
   static const uint8_t steps[] = {0xaa, 0xae, 0x40, 0xa9};
   EMIT_FENCE(s, steps);
}

static void
select_barrier(agx_selector *s, uint32_t flags)
{
   bool orders_memory = flags & NIR_BARRIER_DEVICE_MEMORY;
   bool orders_images = orders_memory && (s->nir->has_op[NIR_OP_AGX_IMAGE_STORE] ||
                                          s->nir->has_op[NIR_OP_AGX_IMAGE_LOAD]);
   if (orders_memory)
      EMIT_FENCE(s, workgroup_fence);
   if (orders_memory && (flags & NIR_BARRIER_SCOPE_DEVICE))
      EMIT_FENCE(s, device_fence);
   if (orders_images)
      EMIT_FENCE(s, image_release);
   if (flags & NIR_BARRIER_WORKGROUP)
      agx_emit(s, AGX_OP_THREADGROUP_BARRIER, 0, 0, NULL);
   if (orders_images)
      EMIT_FENCE(s, image_acquire);
}

unsigned
agx_channels_read(const agx_selector *s, const nir_instr *instr)
{
   unsigned mask = 0;
   for (unsigned i = 0; i < instr->num_results; i++)
      mask |= (unsigned)((s->uses[s->current.id + i] & ~NIR_USES_KEPT) != 0) << i;
   return mask ? mask : 1;
}

void
agx_split_channels(agx_selector *s, mir_operand vector, unsigned mask)
{
   unsigned count = (unsigned)__builtin_popcount(mask);
   mir_operand *values = s->values + s->current.id;
   agx_split(s, vector, s->current, count);
   for (unsigned channel = AGX_MAX_CHANNELS; channel--;) {
      if (mask >> channel & 1)
         values[channel] = values[--count];
   }
}

/* Where an access goes: the sources after the data, and what they add to the instruction. */
typedef struct place {
   mir_operand srcs[2];
   unsigned num_srcs;
   uint32_t modifiers, shift;
} place;

static mir_operand
select_index(agx_selector *s, nir_value value)
{
   if (agx_is_const(s, value) && agx_const(s, value) <= INT16_MAX)
      return mir_const((uint32_t)agx_const(s, value), 2);
   return agx_reg(s, value);
}

static place
device_place(agx_selector *s, const nir_value *src, bool can_shift)
{
   place p = {.num_srcs = 2};
   nir_value index = src[1];
   const nir_instr *shift = can_shift ? agx_match(s, index, NIR_OP_ISHL) : NULL;
   if (shift && agx_is_const(s, shift->src[1]) && agx_const(s, shift->src[1]) <= MAX_INDEX_SHIFT &&
       nir_upper_bound(s->nir, index) < UINT32_MAX) {
      p.shift = (uint32_t)agx_const(s, shift->src[1]);
      index = shift->src[0];
   }
   p.srcs[0] = agx_to_base(s, agx_value(s, src[0]));
   p.srcs[1] = select_index(s, index);
   return p;
}

static place
shared_place(agx_selector *s, nir_value offset)
{
   mir_operand base = agx_part(s, agx_value(s, offset), 0, 1);
   if (base.kind == MIR_OPERAND_CONST && base.value)
      base = agx_literal(s, base);
   return (place){.srcs = {base, mir_const(0, 1)}, .num_srcs = 2};
}

static place
find_place(agx_selector *s, const nir_instr *instr, const nir_value *src)
{
   switch (nir_op_infos[instr->op].space) {
   case NIR_SPACE_SHARED: return shared_place(s, src[0]);
   case NIR_SPACE_SCRATCH: return (place){.srcs = {select_index(s, src[0])}, .num_srcs = 1};
   default: {
      place p = device_place(s, src, true);
      p.modifiers = instr->flags & (NIR_FLAG_COHERENT | NIR_FLAG_VOLATILE) ? AGX_COHERENT : 0;
      return p;
   }
   }
}

/* For the generic opcodes, `aux` is the logarithm of a channel's size, which is its format too. */
static uint32_t
channel_modifiers(const nir_instr *instr, unsigned bit_size, unsigned mask)
{
   return AGX_FORMAT(instr->aux) | AGX_MASK(mask) | (bit_size == 32 ? AGX_WIDE : 0);
}

static void
select_load(agx_selector *s, const nir_instr *instr, agx_op op)
{
   place p = find_place(s, instr, instr->src);

   /* Honeykrisp leaves no holes in a load's mask, so only the last channels are dropped. */
   unsigned count = util_log2(agx_channels_read(s, instr)) + 1;
   mir_operand data = agx_temp(s, count * agx_units(instr->bit_size));
   mir_instr *load = agx_emit(s, op, 1, p.num_srcs, (mir_operand[]){data, p.srcs[0], p.srcs[1]});
   load->flags = instr->flags & NIR_FLAG_VOLATILE ? 0 : MIR_INSTR_PURE;
   load->imm[0] = p.modifiers | channel_modifiers(instr, instr->bit_size, (1u << count) - 1);
   load->imm[1] = p.shift;
   agx_split(s, data, s->current, count);
}

static void
select_store(agx_selector *s, const nir_instr *instr, agx_op op)
{
   const nir_value *src = nir_srcs(s->nir, instr);
   unsigned first = instr->op == NIR_OP_AGX_STORE ? 2 : 1, count = instr->num_srcs - first;
   place p = find_place(s, instr, src);
   mir_operand data = agx_collect_values(s, src + first, count);
   mir_instr *store =
      agx_emit(s, op, 0, 1 + p.num_srcs, (mir_operand[]){data, p.srcs[0], p.srcs[1]});
   store->imm[0] =
      p.modifiers | channel_modifiers(instr, agx_nir(s, src[first])->bit_size, (1u << count) - 1);
   store->imm[1] = p.shift;
}

static void
select_atomic(agx_selector *s, const nir_instr *instr)
{
   static const uint8_t operations[] = {
      [NIR_ATOMIC_ADD] = AGX_ATOMIC_ADD,
      [NIR_ATOMIC_IMIN] = AGX_ATOMIC_IMIN,
      [NIR_ATOMIC_UMIN] = AGX_ATOMIC_UMIN,
      [NIR_ATOMIC_IMAX] = AGX_ATOMIC_IMAX,
      [NIR_ATOMIC_UMAX] = AGX_ATOMIC_UMAX,
      [NIR_ATOMIC_AND] = AGX_ATOMIC_AND,
      [NIR_ATOMIC_OR] = AGX_ATOMIC_OR,
      [NIR_ATOMIC_XOR] = AGX_ATOMIC_XOR,
      [NIR_ATOMIC_EXCHANGE] = AGX_ATOMIC_EXCHANGE,
      [NIR_ATOMIC_COMPARE_EXCHANGE] = AGX_ATOMIC_COMPARE_EXCHANGE,
   };
   if (instr->bit_size != 32)
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "g13 has only 32-bit atomics");

   const nir_value *src = nir_srcs(s->nir, instr);
   bool is_shared = instr->op == NIR_OP_ATOMIC_SHARED;
   bool returns = s->uses[s->current.id] & ~NIR_USES_KEPT;
   place p = is_shared ? shared_place(s, src[0]) : device_place(s, src, false);
   mir_operand data = agx_collect_values(s, src + (is_shared ? 1 : 2),
                                         instr->aux == NIR_ATOMIC_COMPARE_EXCHANGE ? 2 : 1);
   mir_operand operands[] = {returns ? agx_result(s) : mir_undef(2), p.srcs[0], p.srcs[1], data};
   agx_op op = is_shared ? (returns ? AGX_OP_THREADGROUP_ATOMIC : AGX_OP_THREADGROUP_ATOMIC_VOID)
                         : (returns ? AGX_OP_ATOMIC : AGX_OP_ATOMIC_VOID);
   agx_emit(s, op, returns, 3, operands + !returns)->imm[1] = operations[instr->aux];

   if (!is_shared && instr->imm && s->nir->has_op[NIR_OP_AGX_IMAGE_LOAD])
      EMIT_FENCE(s, memory_to_texture);
}

static void
select_root(agx_selector *s, const nir_instr *instr)
{
   unsigned word = s->program->root_uniforms[instr->imm / 4] - 1u;
   s->values[s->current.id] =
      agx_uniform(2 * word + instr->imm % 4 / 2, agx_units(instr->bit_size));
}

bool
agx_select_memory(agx_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_LOAD_ROOT: select_root(s, instr); break;
   case NIR_OP_AGX_LOAD: select_load(s, instr, AGX_OP_DEVICE_LOAD); break;
   case NIR_OP_LOAD_SHARED: select_load(s, instr, AGX_OP_THREADGROUP_LOAD); break;
   case NIR_OP_LOAD_SCRATCH: select_load(s, instr, AGX_OP_STACK_LOAD); break;
   case NIR_OP_AGX_STORE: select_store(s, instr, AGX_OP_DEVICE_STORE); break;
   case NIR_OP_STORE_SHARED: select_store(s, instr, AGX_OP_THREADGROUP_STORE); break;
   case NIR_OP_STORE_SCRATCH: select_store(s, instr, AGX_OP_STACK_STORE); break;
   case NIR_OP_AGX_ATOMIC:
   case NIR_OP_ATOMIC_SHARED: select_atomic(s, instr); break;
   case NIR_OP_BARRIER: select_barrier(s, instr->imm); break;
   default: return agx_select_texture(s, instr);
   }
   return true;
}
