/* Prints seeded random instructions for every row of the opcode table, one a line: the row's name,
 * the bytes that the encoder gives, and the disassembler's text, separated by tabs.
 *
 * Only what amd_check_instr accepts is printed. The program fails if a row gives nothing, or if an
 * instruction does not decode to the operands that it was made from.
 */
#include <stdio.h>
#include <stdlib.h>

#include "amd/isa/amd_decode.h"
#include "util/random.h"

#define SAMPLES_PER_ROW 12
#define MAX_TRIES 20000

typedef struct generator {
   util_random random;
   unsigned wave_size;
} generator;

static uint32_t
below(generator *g, uint32_t limit)
{
   return util_random_below(&g->random, limit);
}

static mir_operand
vgpr(generator *g, unsigned size)
{
   return mir_reg(AMD_REG_V0 + below(g, AMD_NUM_VGPRS + 1 - size), size);
}

static mir_operand
random_operand(generator *g, amd_type type, bool is_def)
{
   static const uint32_t constants[] = {0,      64,     -16u,       0x3f000000, 0xc0800000,
                                        0x3c00, 0x3118, 0x3e22f983, 0x1234,     0x12345678};
   unsigned size = type == AMD_TYPE_MASK     ? g->wave_size / 32
                   : type == AMD_TYPE_VECTOR ? 1 + below(g, 2)
                                             : amd_type_sizes[type];
   if (type == AMD_TYPE_NONE)
      return mir_undef(1);
   if (type == AMD_TYPE_MASK && below(g, 2))
      return mir_reg(AMD_REG_VCC, size);

   switch (below(g, is_def ? 4 : 6)) {
   case 0:
   case 1: return mir_reg(below(g, AMD_NUM_SGPRS + 1 - size) & -MIN2(size, 4), size);
   case 4: return mir_const(constants[below(g, size > 1 ? 3 : ARRAY_SIZE(constants))], size);
   case 5: return mir_undef(size);
   default: return vgpr(g, size);
   }
}

/* Source modifiers go only where the assembler has a notation for them. */
static void
add_modifiers(generator *g, mir_instr *instr, const amd_op_info *info)
{
   static const uint32_t patterns[] = {0x1b,
                                       AMD_DPP_ROW_SHL(1),
                                       AMD_DPP_ROW_SHR(15),
                                       AMD_DPP_ROW_ROR(8),
                                       AMD_DPP_ROW_MIRROR,
                                       AMD_DPP_ROW_HALF_MIRROR,
                                       AMD_DPP_ROW_SHARE(3),
                                       AMD_DPP_ROW_XMASK(9)};
   static const uint32_t extras[] = {AMD_CLAMP, AMD_OMOD_MUL2, AMD_OMOD_DIV2,
                                     AMD_DPP16, AMD_DPP8,      AMD_SDWA};
   bool packed = info->format == AMD_FORMAT_VOP3P;
   bool mixed = amd_has_mixed_sources(info);
   uint32_t mods = packed && !mixed ? AMD_PACKED : 0, selects = 0;

   for (unsigned i = 0; i < info->num_srcs - (unsigned)amd_op_has(instr->op, AMD_PROP_TIED); i++) {
      amd_type type = info->src_types[i];
      bool is_float = type == AMD_TYPE_F16 || type == AMD_TYPE_F32 || type == AMD_TYPE_F64 ||
                      type == AMD_TYPE_F16X2;
      bool has_halves = amd_is_16_bit(type) || mixed || (packed && info->def_types[0] == type);
      mods |= is_float && info->num_defs < 2 && !below(g, 3)
                 ? below(g, 2) * AMD_NEG(i) | below(g, 2) * AMD_ABS(i)
                 : 0;
      if (has_halves && type != AMD_TYPE_B32 && !below(g, 3))
         mods ^= packed && below(g, 2) ? AMD_OPSEL_HI(i) : AMD_OPSEL(i);
      if (i < 2)
         selects |=
            AMD_SDWA_SRC(i, below(g, 7) | (is_float ? 0 : below(g, 2) * AMD_SEL_SIGN_EXTEND));
   }
   instr->imm[0] = mods | (below(g, 2) ? extras[below(g, ARRAY_SIZE(extras))] : 0);

   uint32_t fetch = below(g, 2) * AMD_DPP_FETCH_INACTIVE;
   if (instr->imm[0] & AMD_SDWA)
      instr->imm[1] =
         selects |
         (info->format == AMD_FORMAT_VOPC ? 0 : AMD_SDWA_DEF(below(g, 7) | below(g, 3) << 3));
   if (instr->imm[0] & AMD_DPP16)
      instr->imm[1] = patterns[below(g, ARRAY_SIZE(patterns))] | below(g, 2) * AMD_DPP_BOUND_ZERO |
                      below(g, 256) << 16 | fetch;
   if (instr->imm[0] & AMD_DPP8)
      instr->imm[1] = below(g, 1 << 24) | fetch;
}

static void
add_image_fields(generator *g, mir_instr *instr, const amd_op_info *info)
{
   bool swaps =
      instr->op == AMD_OP_IMAGE_ATOMIC_CMPSWAP || instr->op == AMD_OP_IMAGE_ATOMIC_FCMPSWAP;
   unsigned dmask = info->properties & AMD_PROP_ATOMIC   ? 1u + 2u * swaps
                    : info->properties & AMD_PROP_GATHER ? 1u << below(g, 4)
                                                         : 1 + below(g, 15);
   instr->imm[0] = dmask | AMD_IMAGE_DIM(below(g, info->properties & AMD_PROP_SAMPLER ? 6 : 8)) |
                   below(g, 2) * AMD_IMAGE_UNORM;

   mir_operand *srcs = mir_srcs(instr);
   mir_operand data = vgpr(g, amd_image_data_size(instr->op, instr->imm[0]));
   unsigned size = amd_image_address_size(instr->op, instr->imm[0]), count = below(g, 2) ? size : 1;
   if (instr->num_defs)
      instr->operands[0] = data;
   if (info->src_types[2])
      srcs[2] = data;
   for (unsigned i = 0; i < count; i++)
      srcs[instr->num_srcs++] = vgpr(g, size / count);
}

static void
add_immediates(generator *g, mir_instr *instr, const amd_op_info *info)
{
   if (!info->num_defs && !info->num_srcs)
      return;
   if (info->properties & AMD_PROP_VMEM)
      instr->imm[1] = info->properties & AMD_PROP_ATOMIC
                         ? instr->num_defs | below(g, 2) * AMD_MEM_SLC
                         : below(g, 8);

   switch (info->format) {
   case AMD_FORMAT_SOPK:
   case AMD_FORMAT_DS: instr->imm[0] = below(g, 0x10000); break;
   case AMD_FORMAT_VINTRP:
      instr->imm[0] = below(g, 128);
      instr->imm[1] = info->num_srcs ? 0 : below(g, 3);
      break;
   case AMD_FORMAT_SMEM:
      instr->imm[0] = info->num_srcs ? below(g, AMD_MAX_SMEM_OFFSET + 1) : 0;
      instr->imm[1] = info->num_srcs ? below(g, 4) : 0;
      break;
   case AMD_FORMAT_MTBUF: instr->imm[1] |= AMD_MEM_FORMAT(1 + below(g, 77)); FALLTHROUGH;
   case AMD_FORMAT_MUBUF:
      instr->imm[0] = below(g, AMD_MAX_BUFFER_OFFSET + 1);
      instr->imm[1] |= below(g, 2) * AMD_MEM_INDEXED;
      break;
   case AMD_FORMAT_GLOBAL:
   case AMD_FORMAT_SCRATCH: instr->imm[0] = below(g, 4096) + AMD_MIN_FLAT_OFFSET; break;
   case AMD_FORMAT_MIMG: add_image_fields(g, instr, info); break;
   case AMD_FORMAT_EXP:
      instr->imm[0] = (below(g, 2) ? AMD_EXP_PARAM0 + below(g, 32) : below(g, 10)) | below(g, 8)
                                                                                        << 6;
      if (instr->imm[0] & AMD_EXP_COMPRESSED)
         instr->operands[2] = instr->operands[3] = mir_undef(1);
      break;
   default:
      if (info->properties & AMD_PROP_VALU)
         add_modifiers(g, instr, info);
      break;
   }
}

/* The operands that an opcode fixes. */
static void
add_special_operands(mir_instr *instr, const amd_op_info *info)
{
   mir_operand *srcs = mir_srcs(instr);
   bool returns_in_data = (info->properties & AMD_PROP_ATOMIC) && info->format == AMD_FORMAT_MUBUF;
   if ((info->properties & AMD_PROP_TIED) || (returns_in_data && instr->num_defs))
      srcs[info->num_srcs - 1] = instr->operands[0];
   if (info->properties & AMD_PROP_LITERAL)
      srcs[info->format == AMD_FORMAT_SOPK ? 0 : info->swapped ? 2 : 1] = mir_const(0x1234, 1);
   /* LLVM reads this exponent as a float, and would make some literals inline. */
   if (instr->op == AMD_OP_V_LDEXP_F16)
      srcs[1].value &= 0xff;
   if (instr->op == AMD_OP_V_SWAP_B32)
      srcs[0] = instr->operands[1];
   if (instr->op >= AMD_OP_S_WAITCNT_VSCNT && instr->op <= AMD_OP_S_WAITCNT_LGKMCNT)
      srcs[0] = mir_reg(AMD_REG_NULL, 1);
}

static void
generate(generator *g, amd_op op, mir_instr *instr)
{
   const amd_op_info *info = &amd_op_infos[op];
   bool may_return = (info->properties & AMD_PROP_ATOMIC) && (info->properties & AMD_PROP_VMEM);
   *instr = (mir_instr){
      .op = op, .num_defs = may_return ? below(g, 2) : info->num_defs, .num_srcs = info->num_srcs};
   for (unsigned i = 0; i < instr->num_defs; i++)
      instr->operands[i] = random_operand(g, info->def_types[i], true);
   for (unsigned i = 0; i < instr->num_srcs; i++)
      mir_srcs(instr)[i] = random_operand(g, info->src_types[i], false);
   add_special_operands(instr, info);
   add_immediates(g, instr, info);
}

static bool
matches(mir_operand given, mir_operand decoded, amd_type type)
{
   if (given.kind == MIR_OPERAND_REG)
      return !memcmp(&given, &decoded, sizeof(given));
   if (given.kind == MIR_OPERAND_UNDEF)
      return true;
   if (decoded.kind == MIR_OPERAND_CONST)
      return decoded.value == (amd_is_16_bit(type) ? given.value & 0xffff : given.value);
   return decoded.reg == amd_constant_code(given.value, type);
}

static bool
decodes_to_itself(mir_instr *instr, const amd_decoded *decoded)
{
   const amd_op_info *info = &amd_op_infos[instr->op];
   const mir_operand *srcs = mir_srcs(instr);
   /* test_encode.c has the shorter forms. */
   if (decoded->op != instr->op && decoded->op != info->swapped)
      return info->short_op != AMD_OP_NONE;

   bool same =
      decoded->num_defs == instr->num_defs && !memcmp(decoded->imm, instr->imm, sizeof(instr->imm));
   for (unsigned i = 0; i < instr->num_defs; i++)
      same &= matches(instr->operands[i], decoded->defs[i], info->def_types[i]);

   bool in_order = decoded->op == instr->op, swapped = decoded->op == info->swapped;
   for (unsigned i = 0; i < instr->num_srcs; i++) {
      amd_type type = info->src_types[MIN2(i, 3)];
      /* Single addresses that happen to be consecutive decode as a vector. */
      if (decoded->num_srcs != instr->num_srcs && i >= 3)
         return same && in_order && srcs[3].reg == decoded->srcs[3].reg;
      in_order &= matches(srcs[i], decoded->srcs[i], type);
      swapped &= matches(srcs[i], decoded->srcs[i < 2 ? !i : i], type);
   }
   return same && (in_order || swapped);
}

static void
print_row(util_job *job, generator *g, amd_op op, mir_instr *instr)
{
   unsigned count = 0;
   for (unsigned tries = 0; count < SAMPLES_PER_ROW && tries < MAX_TRIES; tries++) {
      generate(g, op, instr);
      if (amd_check_instr(instr, g->wave_size))
         continue;

      uint32_t words[AMD_MAX_INSTR_WORDS];
      size_t size = (size_t)(amd_encode(instr, words) - words);
      amd_decoded decoded;
      if (!amd_decode(words, size, g->wave_size, &decoded) || decoded.num_words != size ||
          !decodes_to_itself(instr, &decoded)) {
         util_job_fail(job, UTIL_ERROR_INTERNAL,
                       "%s, modifiers 0x%x: 0x%08x does not decode to what was encoded",
                       amd_op_name(op), instr->imm[0], words[0]);
      }

      util_text text = util_text_create(&job->arena);
      amd_print_instr(&decoded, NULL, &text);
      printf("%s\t", amd_op_name(op));
      for (size_t i = 0; i < size; i++)
         printf("%08x", __builtin_bswap32(words[i]));
      printf("\t%s\n", util_text_string(&text));
      count++;
   }
   if (!count)
      util_job_fail(job, UTIL_ERROR_INTERNAL, "no %s passes the checks", amd_op_name(op));
}

static void
print_table(util_job *job, void *data)
{
   mir_instr *instr = util_alloc(&job->arena, sizeof(mir_instr) + 20 * sizeof(mir_operand));
   for (unsigned op = MIR_OP_FIRST_TARGET; op < AMD_OP_COUNT; op++) {
      if (amd_op_infos[op].format != AMD_FORMAT_PSEUDO)
         print_row(job, data, op, instr);
   }
}

int
main(int argc, char **argv)
{
   if (argc != 3) {
      fprintf(stderr, "usage: random_instructions WAVE_SIZE SEED\n");
      return 2;
   }
   generator g = {{strtoull(argv[2], NULL, 10)}, strcmp(argv[1], "32") ? 64 : 32};
   util_job *job = util_job_create();
   bool done = job && util_job_run(job, print_table, &g);
   if (job && !done)
      fprintf(stderr, "%s\n", job->error.message);
   util_job_destroy(job);
   return !done;
}
