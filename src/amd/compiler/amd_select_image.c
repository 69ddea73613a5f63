/* Selects the image instructions and vertex fetches that lowering has made. Each load gets only the
 * channels that the shader reads.
 */
#include "amd/compiler/amd_stage.h"

static unsigned
results_read(const amd_selector *s, const nir_instr *instr)
{
   unsigned read = 0;
   for (unsigned i = 0; i < instr->num_results; i++)
      read |= (unsigned)(amd_count_uses(s, nir_nth(s->current, i)) != 0) << i;
   return read;
}

/* The vector holds one register for each result in the mask. */
static void
define_results(amd_selector *s, unsigned mask, mir_operand vector)
{
   mir_operand parts[4];
   amd_split(s, vector, 1, parts);
   uint64_t left = mask;
   for (unsigned i = 0; left; i++)
      amd_define(s, nir_nth(s->current, util_take_bit(&left)), parts[i]);
}

/* A store's or an atomic's data as one vector, or nothing. */
static mir_operand
collect_data(amd_selector *s, const nir_value *data)
{
   mir_operand parts[4];
   unsigned count = 0;
   for (; count < 4 && !nir_is_none(data[count]); count++)
      parts[count] = amd_get(s, data[count]);
   if (count <= 1)
      return count ? amd_to_vgpr(s, parts[0]) : amd_none();
   return amd_collect(s, AMD_FILE_VGPR, parts, count);
}

/* The format opcodes for one to four channels have consecutive numbers. */
static amd_op
with_channels(amd_op xyzw, unsigned count)
{
   return amd_find_op(amd_op_infos[xyzw].format, amd_op_infos[xyzw].code - (4 - count));
}

/* Emits a MUBUF or MTBUF access by index. The result may be absent. */
static mir_instr *
emit_indexed(amd_selector *s, amd_op op, mir_operand result, const mir_operand *srcs)
{
   unsigned num_defs = result.kind == MIR_OPERAND_TEMP;
   mir_operand operands[] = {result, srcs[0], srcs[1], srcs[2], srcs[3]};
   mir_instr *access = amd_emit(s, op, num_defs, amd_op_infos[op].num_srcs, operands + !num_defs);
   access->imm[1] = AMD_MEM_INDEXED;
   return access;
}

static mir_instr *
emit_image(amd_selector *s, const nir_instr *instr, mir_operand result, mir_operand data)
{
   const nir_value *src = nir_srcs(s->nir, instr);
   nir_value sampler = src[AMD_IMAGE_SRC_SAMPLER];
   mir_operand operands[4 + AMD_MAX_IMAGE_ADDRESSES] = {result, amd_none(), amd_none(), data};
   unsigned count = 4, num_defs = result.kind == MIR_OPERAND_TEMP;

   operands[1] = amd_get(s, src[AMD_IMAGE_SRC_IMAGE]);
   if (!nir_is_none(sampler))
      operands[2] = amd_get(s, sampler);
   for (unsigned i = AMD_IMAGE_SRC_ADDRESS; i < instr->num_srcs; i++)
      operands[count++] = amd_get_vgpr(s, src[i]);
   return amd_emit(s, instr->imm >> 16, num_defs, count - 1, operands + !num_defs);
}

static void
select_access(amd_selector *s, const nir_instr *instr)
{
   const nir_value *src = nir_srcs(s->nir, instr);
   amd_op op = instr->imm >> 16;
   bool is_buffer = amd_op_infos[op].format == AMD_FORMAT_MUBUF;
   bool is_atomic = amd_op_has(op, AMD_PROP_ATOMIC), is_gather = amd_op_has(op, AMD_PROP_GATHER);
   mir_operand data = collect_data(s, src + AMD_IMAGE_SRC_DATA);
   bool has_data = data.kind == MIR_OPERAND_TEMP;

   unsigned read = results_read(s, instr);
   unsigned channels = has_data ? (unsigned)util_mask(data.size) : is_gather ? 0xf : MAX2(read, 1);
   if (is_buffer)
      channels = (unsigned)util_mask(util_log2(channels) + 1);
   unsigned count = (unsigned)__builtin_popcount(channels);
   mir_operand result = read || !has_data ? amd_new_vgpr(s, count) : amd_none();

   mir_instr *access;
   if (is_buffer) {
      mir_operand buffer = mir_part(amd_get(s, src[AMD_IMAGE_SRC_IMAGE]), 0, 4);
      mir_operand index = amd_get_vgpr(s, src[AMD_IMAGE_SRC_ADDRESS]);
      access = emit_indexed(s, is_atomic ? op : with_channels(op, count), result,
                            (mir_operand[]){buffer, index, amd_none(), data});
   } else {
      access = emit_image(s, instr, result, data);
      access->imm[0] = (instr->imm & 0xffff) | (is_gather ? 0 : channels);
   }
   if (instr->op == NIR_OP_AMD_IMAGE_LOAD || instr->op == NIR_OP_AMD_IMAGE_STORE)
      access->imm[1] |= amd_cache_bits(instr->flags, !has_data);

   if (is_atomic && read) {
      mir_defs(access)[0].flags |= MIR_OPERAND_TIED;
      mir_srcs(access)[amd_op_infos[op].num_srcs - 1].flags |= MIR_OPERAND_TIED;
      amd_define(s, s->current, mir_part(result, 0, instr->bit_size / 32));
   } else if (!has_data) {
      define_results(s, channels & (unsigned)util_mask(instr->num_results), result);
   }
}

static void
select_vertex_fetch(amd_selector *s, const nir_instr *instr)
{
   static const uint16_t word_loads[] = {AMD_OP_BUFFER_LOAD_DWORD, AMD_OP_BUFFER_LOAD_DWORDX2,
                                         AMD_OP_BUFFER_LOAD_DWORDX3, AMD_OP_BUFFER_LOAD_DWORDX4};
   unsigned count = util_log2(results_read(s, instr) | 1) + 1;
   amd_op op =
      instr->aux ? with_channels(AMD_OP_TBUFFER_LOAD_FORMAT_XYZW, count) : word_loads[count - 1];

   uint32_t excess = instr->imm & ~(uint32_t)AMD_MAX_BUFFER_OFFSET;
   mir_operand srcs[4] = {amd_get(s, instr->src[0]), amd_none(), amd_none(), amd_none()};
   srcs[1] = amd_get_vgpr(s, instr->src[1]);
   if (excess)
      srcs[2] = amd_to_sgpr(s, amd_imm(excess));

   mir_operand result = amd_new_vgpr(s, count);
   mir_instr *fetch = emit_indexed(s, op, result, srcs);
   fetch->imm[0] = instr->imm - excess;
   fetch->imm[1] |= AMD_MEM_FORMAT(instr->aux);
   define_results(s, (unsigned)util_mask(count), result);
}

static void
select_cube(amd_selector *s, const nir_instr *instr)
{
   static const uint16_t ops[] = {AMD_OP_V_CUBESC_F32, AMD_OP_V_CUBETC_F32, AMD_OP_V_CUBEMA_F32,
                                  AMD_OP_V_CUBEID_F32};
   amd_source srcs[3];
   for (unsigned i = 0; i < 3; i++)
      srcs[i] = amd_get_float(s, instr->src[i]);
   for (unsigned i = 0; i < ARRAY_SIZE(ops); i++)
      amd_define(s, nir_nth(s->current, i), amd_valu_sources(s, ops[i], srcs, 0));
}

bool
amd_select_image(amd_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_AMD_DESCRIPTOR_WORD:
      amd_define(s, s->current, mir_part(amd_get(s, instr->src[0]), instr->imm, 1));
      return true;
   case NIR_OP_AMD_CUBE: select_cube(s, instr); return true;
   case NIR_OP_AMD_FETCH_VERTEX: select_vertex_fetch(s, instr); return true;
   case NIR_OP_AMD_IMAGE_SAMPLE:
   case NIR_OP_AMD_IMAGE_READ:
   case NIR_OP_AMD_IMAGE_LOAD:
   case NIR_OP_AMD_IMAGE_STORE:
   case NIR_OP_AMD_IMAGE_ATOMIC:
      select_access(s, instr);
      amd_note_helper_use(s);
      return true;
   default: return false;
   }
}
