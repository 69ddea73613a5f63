/* Selection of loads, stores and atomics, as logical sends.
 *
 * An access is cut into what one message can carry. A load that lanes agree on becomes a block load
 * where the hardware has one, so that its results stay scalar.
 */
#include "intel/compiler/intel_abi.h"

#define MAX_WORDS (2 * NIR_MAX_RESULTS)

/* The bytes from `offset` + `imm` on, of a surface, of workgroup or scratch memory, or after a
 * 64-bit `base`.
 */
typedef struct place {
   intel_memory_space space;
   intel_surface surface;
   intel_arg base[2], offset;
   nir_value offset_value; /* NIR_NONE if `offset` is not simply that */
   uint32_t imm;
   intel_arg limit; /* if given, accesses are checked against it */
   unsigned align_log2;
   bool is_padded;   /* our own memory: it may be over-read, and has no 4 GiB boundary */
   bool is_constant; /* a uniform buffer that tgl can block-load, even with no active lane */
   bool coherent;
} place;

static intel_arg
add(intel_program *p, intel_arg x, intel_arg y)
{
   if (intel_is_constant(x) && intel_is_constant(y))
      return intel_ud(x.reg.value + y.reg.value);
   if (intel_is_constant(x) && !x.reg.value)
      return y;
   if (intel_is_constant(y) && !y.reg.value)
      return x;
   return intel_alu2(p, INTEL_OP_ADD, INTEL_TYPE_UD, x, y);
}

/* Messages have no immediate offset. The sum is made in lanes, where the payload wants it. */
static intel_arg
lane_offset(intel_selector *s, const place *where, uint32_t extra)
{
   uint32_t imm = where->imm + extra;
   if (!imm || intel_is_constant(where->offset))
      return add(s->program, where->offset, intel_ud(imm));

   intel_memo unshared = {0};
   intel_memo *memo = nir_is_none(where->offset_value)
                         ? &unshared
                         : intel_find_memo(s, where->offset_value.id, imm, INTEL_MEMO_OFFSET);
   if (!intel_is_given(memo->value)) {
      memo->value = intel_new_value(s->program, true, INTEL_TYPE_UD);
      intel_emit(s->program, &(intel_instr){.op = INTEL_OP_ADD}, memo->value,
                 (intel_arg[]){where->offset, intel_ud(imm)}, 2);
   }
   return memo->value;
}

static void
add_to_base(intel_selector *s, const place *where, intel_arg offset, intel_arg address[2])
{
   intel_program *p = s->program;
   address[0] = add(p, where->base[0], offset);
   address[1] = where->base[1];
   if (where->is_padded || (intel_is_constant(offset) && !offset.reg.value))
      return;

   intel_instr below = {
      .op = INTEL_OP_CMP, .condition = INTEL_COND_LT, .flag = (uint8_t)intel_take_flag(s)};
   intel_arg operands[2] = {intel_in_register(p, address[0]), offset};
   intel_arg carry = intel_retype(intel_alu(p, below, INTEL_TYPE_UD, operands, 2), INTEL_TYPE_D);
   carry.reg.negate = true;
   address[1] = intel_alu2(p, INTEL_OP_ADD, INTEL_TYPE_UD, carry, address[1]);
}

/* The lanes' dwords are interleaved. tgl counts whole ones in dwords. */
static intel_arg
scratch_address(intel_selector *s, const place *where, uint32_t extra, unsigned bytes)
{
   intel_program *p = s->program;
   unsigned unit_log2 = p->gen == INTEL_TGL && bytes == 4 ? 0 : 2;
   intel_arg shift = intel_ud(util_log2(p->width) + unit_log2 - 2);
   intel_arg offset = where->offset, rest = intel_ud((where->imm + extra) << shift.reg.value);
   if (bytes < 4) {
      offset = intel_in_register(p, add(p, offset, intel_ud(where->imm + extra)));
      rest = intel_alu2(p, INTEL_OP_AND, INTEL_TYPE_UD, offset, intel_ud(3));
      offset = intel_alu2(p, INTEL_OP_AND, INTEL_TYPE_UD, offset, intel_ud(~3u));
   }

   intel_memo unshared = {0};
   uint32_t key = intel_is_constant(offset) ? 0 : where->offset_value.id;
   intel_memo *memo = bytes < 4 ? &unshared : intel_find_memo(s, key, 0, INTEL_MEMO_SCRATCH);
   if (intel_is_constant(offset))
      rest = add(p, rest, intel_ud(offset.reg.value << shift.reg.value));
   if (!intel_is_given(memo->value)) {
      intel_arg lanes = intel_lane_ids(s);
      memo->value = intel_alu2(p, INTEL_OP_SHL, INTEL_TYPE_UD, lanes,
                               intel_constant(unit_log2, INTEL_TYPE_UW));
      if (!intel_is_constant(offset))
         memo->value =
            add(p, intel_alu2(p, INTEL_OP_SHL, INTEL_TYPE_UD, offset, shift), memo->value);
   }
   return add(p, memo->value, rest);
}

void
intel_guard_write(intel_selector *s, intel_memory_send *send)
{
   if (s->program->stage != SHADER_STAGE_FRAGMENT || send->op == INTEL_MEMORY_LOAD ||
       send->space == INTEL_SPACE_SCRATCH)
      return;
   send->predicate = INTEL_PRED_NORMAL;
   send->flag = INTEL_LIVE_FLAG;
}

/* Leaves a flag set for the lanes whose `size` bytes are all within the limit, and which `send` may
 * run for. Returns the same as a mask.
 */
static intel_arg
check_bounds(intel_selector *s, const place *where, intel_arg offset, unsigned size,
             intel_memory_send *send)
{
   intel_program *p = s->program;
   intel_arg end = intel_alu(p, (intel_instr){.op = INTEL_OP_ADD, .saturate = true}, INTEL_TYPE_UD,
                             (intel_arg[]){intel_in_register(p, offset), intel_ud(size)}, 2);
   if (send->predicate) {
      intel_instr choose = {.op = INTEL_OP_SEL, .predicate = send->predicate, .flag = send->flag};
      end = intel_alu(p, choose, INTEL_TYPE_UD, (intel_arg[]){end, intel_ud(UINT32_MAX)}, 2);
   }
   send->predicate = INTEL_PRED_NORMAL;
   send->flag = (uint8_t)intel_take_flag(s);
   intel_arg inside = intel_new_value(p, true, INTEL_TYPE_UD);
   intel_instr compare = {.op = INTEL_OP_CMP, .condition = INTEL_COND_LE, .flag = send->flag};
   intel_emit(p, &compare, inside, (intel_arg[]){end, where->limit}, 2);
   return inside;
}

/* Fills in the address of one message, `extra` bytes into the access, and lowers it. */
static void
send_to(intel_selector *s, const place *where, uint32_t extra, intel_memory_send *send,
        intel_arg *results)
{
   intel_program *p = s->program;
   intel_arg inside = {0};
   send->space = where->space;
   send->surface = where->surface;
   send->coherent = where->coherent;
   send->num_addresses = 1;
   intel_guard_write(s, send);

   if (where->space == INTEL_SPACE_SCRATCH) {
      send->address[0] = scratch_address(s, where, extra, send->bytes);
   } else if (where->space == INTEL_SPACE_GLOBAL) {
      intel_arg offset = add(p, where->offset, intel_ud(where->imm + extra));
      add_to_base(s, where, offset, send->address);
      send->num_addresses = 2;
      unsigned count = send->op == INTEL_MEMORY_ATOMIC ? 1 : send->num_data + send->num_results;
      if (intel_is_given(where->limit))
         inside = check_bounds(s, where, offset, count * send->bytes, send);
   } else {
      send->address[0] = lane_offset(s, where, extra);
   }

   intel_lower_memory(p, send, results);
   for (unsigned i = 0; intel_is_given(inside) && i < send->num_results; i++)
      results[i] = intel_alu2(p, INTEL_OP_AND, INTEL_TYPE_UD, results[i], inside);
}

static bool
can_load_block(const intel_selector *s, const place *where)
{
   if (s->program->avoids_uniforms || where->coherent || !intel_is_scalar(where->offset) ||
       intel_is_given(where->limit))
      return false;
   if (s->program->gen == INTEL_TGL)
      return where->is_constant && (intel_is_constant(where->offset) || where->align_log2 >= 4);
   return where->space == INTEL_SPACE_BUFFER ||
          (where->space == INTEL_SPACE_GLOBAL && intel_is_scalar(where->base[0]) &&
           intel_is_scalar(where->base[1]));
}

/* Loads from word `first` on, and returns how far it got, which may be short of `end`. */
static unsigned
load_block(intel_selector *s, const place *where, unsigned first, unsigned end, intel_arg *words)
{
   intel_program *p = s->program;
   intel_block_send send = {.space = where->space,
                            .surface = where->surface,
                            .address = {where->offset},
                            .offset = where->imm + first * 4};
   unsigned skipped = 0;
   if (p->gen == INTEL_TGL) {
      uint32_t start =
         intel_is_constant(where->offset) ? where->offset.reg.value + send.offset : first * 4;
      skipped = start % 16 / 4;
      send.offset -= skipped * 4;
   }

   unsigned count = MIN2(skipped + end - first, 16);
   send.num_results = intel_block_size(p, count);
   if (where->space == INTEL_SPACE_GLOBAL && where->is_padded) {
      send.address[0] = add(p, where->base[0], where->offset);
      send.address[1] = where->base[1];
   } else if (where->space == INTEL_SPACE_GLOBAL) {
      if (send.num_results > count)
         count = send.num_results /= 2;
      add_to_base(s, where, add(p, where->offset, intel_ud(send.offset)), send.address);
      send.offset = 0;
   }

   intel_arg block[16];
   intel_lower_block(p, &send, block);
   memcpy(words + first, block + skipped, (count - skipped) * sizeof(intel_arg));
   return first + count - skipped;
}

/* Loads those of the consecutive elements that `wanted` has. */
static void
load(intel_selector *s, const place *where, unsigned bytes, uint32_t wanted, intel_arg *elements)
{
   bool as_block = bytes == 4 && can_load_block(s, where);
   unsigned most = bytes == 4 && where->space != INTEL_SPACE_SCRATCH ? 4 : 1;
   while (wanted) {
      unsigned first = (unsigned)__builtin_ctz(wanted), end;
      if (as_block) {
         end = load_block(s, where, first, util_log2(wanted) + 1, elements);
      } else {
         end = util_log2(wanted & util_mask(first + most)) + 1;
         intel_memory_send send = {
            .op = INTEL_MEMORY_LOAD, .bytes = bytes, .num_results = end - first};
         send_to(s, where, first * bytes, &send, elements + first);
      }
      wanted &= (uint32_t)~util_mask(end);
   }
}

/* Root memory and constant data. */
static place
own_memory(const intel_selector *s, unsigned address_word, intel_arg offset, uint32_t imm)
{
   return (place){
      .space = INTEL_SPACE_GLOBAL,
      .base = {intel_pushed_word(s, address_word), intel_pushed_word(s, address_word + 1)},
      .offset = offset,
      .imm = imm,
      .is_padded = true};
}

/* From the payload if they are there. The high word of a set's address may be left out. */
static void
load_root(intel_selector *s, const nir_instr *instr, unsigned bytes, uint32_t wanted,
          intel_arg *elements)
{
   intel_arg offset = intel_get(s, instr->src[0], INTEL_TYPE_UD);
   uint32_t start = offset.reg.value + instr->imm;
   bool pushed = intel_is_constant(offset) && start < sizeof(shader_root);
   for (uint64_t left = wanted; pushed && left;) {
      unsigned i = util_take_bit(&left), byte = start + i * bytes;
      elements[i] = intel_pushed_word(s, byte / 4);
      if (intel_is_given(elements[i]))
         elements[i] = intel_element(elements[i], intel_unsigned_type(bytes * 8), byte % 4 / bytes);
      else if (intel_reads_only_set_offset(s, instr) && i == 1)
         elements[i] = intel_ud(0);
      else
         pushed = false;
   }
   if (!pushed) {
      place where = own_memory(s, SHADER_ROOT_WORD(self_address), offset, instr->imm);
      load(s, &where, bytes, wanted, elements);
   }
}

intel_arg
intel_descriptor_base(intel_selector *s, nir_value handle)
{
   const nir_instr *descriptor = intel_nir(s, handle);
   intel_arg set = intel_get_word(s, descriptor->src[0], 0);
   intel_arg element = intel_get(s, descriptor->src[1], INTEL_TYPE_UD);
   return intel_first_lane(s, add(s->program, set, element));
}

intel_surface
intel_get_surface(intel_selector *s, nir_value handle)
{
   const nir_instr *descriptor = intel_nir(s, handle);
   uint32_t offset;
   int set = intel_fixed_descriptor_set(s, handle, &offset);
   if (set >= 0 && intel_is_given(s->abi->set_surfaces[set]))
      return (intel_surface){s->abi->set_surfaces[set], offset << INTEL_SURFACE_SHIFT};

   intel_memo *memo =
      intel_find_memo(s, descriptor->src[0].id, descriptor->src[1].id, INTEL_MEMO_SURFACE);
   if (!intel_is_given(memo->value)) {
      intel_arg base = intel_descriptor_base(s, handle);
      memo->value =
         intel_alu2(s->program, INTEL_OP_SHL, INTEL_TYPE_UD, base, intel_ud(INTEL_SURFACE_SHIFT));
   }
   return (intel_surface){memo->value, descriptor->imm << INTEL_SURFACE_SHIFT};
}

intel_arg
intel_load_descriptor_size(intel_selector *s, nir_value handle)
{
   const nir_instr *descriptor = intel_nir(s, handle);
   intel_arg words[3];
   if (descriptor->op == NIR_OP_ROOT_DESCRIPTOR) {
      load_root(s, descriptor, 4, 1 << 2, words);
      return words[2];
   }
   place where = {.space = INTEL_SPACE_GLOBAL,
                  .imm = descriptor->imm + INTEL_DESCRIPTOR_SIZE_WORD * 4,
                  .is_padded = true};
   where.base[0] = intel_get_word(s, descriptor->src[0], 0);
   where.base[1] = intel_get_word(s, descriptor->src[0], 1);
   where.offset = intel_get(s, descriptor->src[1], INTEL_TYPE_UD);
   load(s, &where, 4, 1, words);
   return words[0];
}

static void
locate_buffer(intel_selector *s, nir_value handle, place *where)
{
   const nir_instr *descriptor = intel_nir(s, handle);
   if (descriptor->op == NIR_OP_ROOT_DESCRIPTOR) {
      bool robust = s->program->input->flags & COMPILER_ROBUST_BUFFERS;
      intel_arg words[3] = {0};
      load_root(s, descriptor, 4, robust ? 7 : 3, words);
      where->space = INTEL_SPACE_GLOBAL;
      where->base[0] = words[0];
      where->base[1] = words[1];
      where->limit = words[2];
      return;
   }
   where->space = INTEL_SPACE_BUFFER;
   where->surface = intel_get_surface(s, handle);
   where->is_constant =
      (descriptor->flags & NIR_FLAG_READ_ONLY) &&
      (intel_nir(s, descriptor->src[1])->op == NIR_OP_CONST || !intel_is_in_control_flow(s));
}

/* Returns the sources that follow those of the address. */
static const nir_value *
locate(intel_selector *s, const nir_instr *instr, place *where)
{
   const nir_value *src = nir_srcs(s->nir, instr);
   *where = (place){.imm = instr->imm,
                    .align_log2 = instr->aux,
                    .coherent = instr->flags & (NIR_FLAG_COHERENT | NIR_FLAG_VOLATILE)};
   switch (instr->op) {
   case NIR_OP_LOAD_BUFFER:
   case NIR_OP_STORE_BUFFER:
   case NIR_OP_ATOMIC_BUFFER: locate_buffer(s, *src++, where); break;
   case NIR_OP_LOAD_GLOBAL:
   case NIR_OP_STORE_GLOBAL:
   case NIR_OP_ATOMIC_GLOBAL:
      where->space = INTEL_SPACE_GLOBAL;
      where->base[0] = intel_get_word(s, *src, 0);
      where->base[1] = intel_get_word(s, *src, 1);
      where->offset = intel_ud(0);
      return src + 1;
   case NIR_OP_LOAD_SCRATCH:
   case NIR_OP_STORE_SCRATCH:
      where->space = INTEL_SPACE_SCRATCH;
      where->surface.base = s->abi->scratch_base;
      break;
   case NIR_OP_LOAD_CONSTANT:
      *where = own_memory(s, INTEL_WORD_CONSTANT_DATA, intel_ud(0), instr->imm);
      break;
   default: where->space = INTEL_SPACE_SHARED; break;
   }
   where->offset_value = *src;
   where->offset = intel_get(s, *src, INTEL_TYPE_UD);
   return src + 1;
}

/* An index outside a constant array must not leave the shader's image. */
static void
clamp_constant_offset(intel_selector *s, const nir_instr *instr, place *where)
{
   intel_program *p = s->program;
   uint32_t size = s->nir->constant_data.count;
   if (nir_upper_bound(s->nir, instr->src[0]) + instr->imm < size)
      return;
   intel_arg operands[2] = {intel_in_register(p, add(p, where->offset, intel_ud(where->imm))),
                            intel_ud((uint32_t)util_align(size, 16))};
   where->offset = intel_alu(p, (intel_instr){.op = INTEL_OP_SEL, .condition = INTEL_COND_LT},
                             INTEL_TYPE_UD, operands, 2);
   where->imm = 0;
}

static void
select_load(intel_selector *s, const nir_instr *instr)
{
   unsigned words = instr->bit_size == 64 ? 2 : 1, bytes = MIN2(instr->bit_size / 8, 4);
   uint32_t wanted = 0;
   for (unsigned i = 0; i < instr->num_results; i++) {
      if (intel_is_read(s, nir_nth(s->current, i)) || (instr->flags & NIR_FLAG_VOLATILE))
         wanted |= (uint32_t)util_mask(words) << i * words;
   }

   intel_arg elements[MAX_WORDS];
   if (instr->op == NIR_OP_LOAD_ROOT) {
      load_root(s, instr, bytes, wanted, elements);
   } else if (!intel_load_constants(s, wanted, elements)) {
      place where;
      locate(s, instr, &where);
      if (instr->op == NIR_OP_LOAD_CONSTANT)
         clamp_constant_offset(s, instr, &where);
      load(s, &where, bytes, wanted, elements);
   }
   for (uint64_t left = wanted; left;) {
      unsigned i = util_take_bit(&left);
      intel_define_word(s, nir_nth(s->current, i / words), i % words, elements[i]);
   }
}

static void
select_store(intel_selector *s, const nir_instr *instr)
{
   place where;
   const nir_value *data = locate(s, instr, &where);
   unsigned bit_size = intel_nir(s, data[0])->bit_size, bytes = MIN2(bit_size / 8, 4);
   unsigned count = (unsigned)(nir_srcs(s->nir, instr) + instr->num_srcs - data)
                    << (bit_size == 64);
   unsigned most = bytes == 4 && where.space != INTEL_SPACE_SCRATCH ? 4 : 1;

   for (unsigned first = 0; first < count; first += most) {
      intel_memory_send send = {
         .op = INTEL_MEMORY_STORE, .bytes = bytes, .num_data = MIN2(most, count - first)};
      for (unsigned i = first; i < first + send.num_data; i++) {
         send.data[i - first] = bit_size == 64 ? intel_get_word(s, data[i / 2], i % 2)
                                               : intel_get(s, data[i], INTEL_TYPE_UD);
      }
      send_to(s, &where, first * bytes, &send, NULL);
   }
}

void
intel_describe_atomic(intel_selector *s, const nir_instr *instr, const nir_value operands[2],
                      intel_memory_send *send)
{
   if (instr->bit_size != 32)
      intel_fail_unsupported(s, instr);
   send->op = INTEL_MEMORY_ATOMIC;
   send->atomic = instr->aux;
   send->bytes = 4;
   send->num_results = intel_is_read(s, s->current);
   if (instr->aux == NIR_ATOMIC_COMPARE_EXCHANGE)
      send->data[send->num_data++] = intel_get(s, operands[1], INTEL_TYPE_UD);
   send->data[send->num_data++] = intel_get(s, operands[0], INTEL_TYPE_UD);
}

static void
select_atomic(intel_selector *s, const nir_instr *instr)
{
   place where;
   intel_memory_send send = {0};
   intel_arg result;
   intel_describe_atomic(s, instr, locate(s, instr, &where), &send);
   send_to(s, &where, 0, &send, &result);
   if (send.num_results)
      intel_define(s, s->current, result);
}

bool
intel_select_memory(intel_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_LOAD_DESCRIPTOR:
   case NIR_OP_ROOT_DESCRIPTOR: break; /* their users look through them */
   case NIR_OP_BUFFER_SIZE:
      intel_define(s, s->current, intel_load_descriptor_size(s, instr->src[0]));
      break;
   case NIR_OP_LOAD_BUFFER:
   case NIR_OP_LOAD_GLOBAL:
   case NIR_OP_LOAD_SHARED:
   case NIR_OP_LOAD_SCRATCH:
   case NIR_OP_LOAD_CONSTANT:
   case NIR_OP_LOAD_ROOT: select_load(s, instr); break;
   case NIR_OP_STORE_BUFFER:
   case NIR_OP_STORE_GLOBAL:
   case NIR_OP_STORE_SHARED:
   case NIR_OP_STORE_SCRATCH: select_store(s, instr); break;
   case NIR_OP_ATOMIC_BUFFER:
   case NIR_OP_ATOMIC_GLOBAL:
   case NIR_OP_ATOMIC_SHARED: select_atomic(s, instr); break;
   default: return false;
   }
   return true;
}
