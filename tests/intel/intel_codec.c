/* The encoder, decoder and checker as a program.
 *
 *    intel_codec TARGET random SEED   prints legal instructions: hexadecimal, a tab, and text
 *    intel_codec TARGET check FILE    prints each instruction that is unknown or illegal
 */
#include <stdio.h>
#include <stdlib.h>

#include "intel/isa/intel_encoding.h"

#define SAMPLES_PER_OPCODE 60
#define PICK(...) ((const uint32_t[]){__VA_ARGS__}[below(sizeof((uint32_t[]){__VA_ARGS__}) / 4)])

static uint64_t state;

static uint32_t
below(uint32_t bound)
{
   state = state * 6364136223846793005u + 1442695040888963407u;
   return (uint32_t)((state >> 32) % bound);
}

static bool
rarely(void)
{
   return below(6) == 0;
}

static intel_reg
random_register(intel_type type, unsigned exec_size)
{
   unsigned size = intel_type_size(type);
   unsigned byte = below(126) * INTEL_GRF_BYTES;
   byte += rarely() ? below(INTEL_GRF_BYTES / size) * size : 0;
   return intel_grf(byte, type, exec_size == 1 ? 0 : PICK(0, 1, 1, 1, 2, 4));
}

static intel_reg
random_source(const intel_instr *instr, intel_type type, bool may_be_immediate)
{
   if (may_be_immediate && intel_type_size(type) > 1 && below(3) == 0) {
      uint32_t bits = below(0x1000);
      bits = rarely() ? below(0x7f000000) : type == INTEL_TYPE_F ? bits % 0x7f0 << 20 : bits;
      return intel_imm(intel_type_size(type) == 2 ? bits % 0x7c00 : bits, type);
   }
   intel_reg reg = random_register(type, instr->exec_size);
   if (intel_num_srcs(instr) < 3 && reg.vstride && instr->exec_size >= 8 && below(2)) {
      reg.hstride = reg.vstride;
      reg.width = 8;
      reg.vstride = 8 * reg.hstride;
   }
   reg.negate = rarely();
   reg.abs = rarely();
   return reg;
}

static void
randomize_arithmetic(intel_instr *instr)
{
   intel_type type = PICK(INTEL_TYPE_F, INTEL_TYPE_F, INTEL_TYPE_HF, INTEL_TYPE_UD, INTEL_TYPE_D,
                          INTEL_TYPE_UW, INTEL_TYPE_W);
   switch (instr->op) {
   case INTEL_OP_MATH: instr->function = (uint8_t)(INTEL_MATH_INV + below(7)); break;
   case INTEL_OP_BFN: instr->function = (uint8_t)below(256); break;
   case INTEL_OP_CMP:
   case INTEL_OP_CMPN:
   case INTEL_OP_CSEL:
   case INTEL_OP_ADD: instr->condition = (uint8_t)below(INTEL_COND_LE + 1); break;
   case INTEL_OP_MOV: instr->saturate = rarely(); break;
   default: break;
   }
   instr->dst = random_register(type, instr->exec_size);
   instr->dst.vstride = PICK(1, 1, 1, 2);
   for (unsigned i = 0; i < intel_num_srcs(instr); i++) {
      bool is_last = i + 1 == intel_num_srcs(instr);
      instr->src[i] = random_source(instr, type, is_last && instr->op != INTEL_OP_CSEL);
   }
}

static void
randomize_send(intel_instr *instr)
{
   instr->function = INTEL_SFID_DC1;
   instr->dst = intel_grf(below(96) * INTEL_GRF_BYTES, INTEL_TYPE_UD, 1);
   instr->src[0] = intel_grf(below(40) * INTEL_GRF_BYTES, INTEL_TYPE_UD, 1);
   instr->src[1] = intel_grf((60 + below(40)) * INTEL_GRF_BYTES, INTEL_TYPE_UD, 1);
   instr->desc = below(UINT32_MAX);
   instr->ex_desc_in_a0 = rarely();
   instr->ex_desc = instr->ex_desc_in_a0 ? 0 : below(1u << 20) << 12;
   instr->ex_desc |= INTEL_EX_DESC_LENGTH(1 + below(8));
}

static intel_instr
random_instruction(intel_gen gen, intel_op op)
{
   intel_instr instr = {.op = op, .exec_size = (uint8_t)PICK(1, 4, 8, 8, 16, 16)};
   instr.group = (uint8_t)(rarely() ? below(8) * 4 : 0);
   instr.no_mask = below(3) == 0;
   instr.flag = (uint8_t)below(4);
   if (rarely()) {
      instr.predicate = (uint8_t)(1 + below(INTEL_PRED_ALL32H));
      instr.invert = rarely();
   }

   bool is_send = intel_op_has(op, INTEL_PROP_SEND);
   instr.swsb.distance = below(8);
   instr.swsb.token = below(16);
   if (is_send || op == INTEL_OP_MATH)
      instr.swsb.use = INTEL_TOKEN_SET;
   else if (rarely())
      instr.swsb.use =
         instr.swsb.distance ? INTEL_TOKEN_DST : PICK(INTEL_TOKEN_SRC, INTEL_TOKEN_DST);
   if (gen == INTEL_DG2 && instr.swsb.distance)
      instr.swsb.pipe = is_send ? INTEL_PIPE_ALL : instr.swsb.use ? 0 : below(INTEL_PIPE_ALL + 1);

   if (is_send)
      randomize_send(&instr);
   else
      randomize_arithmetic(&instr);
   return instr;
}

static void
print_sample(util_job *job, intel_gen gen, const intel_instr *instr)
{
   intel_bits bits = intel_encode(gen, instr);
   uint64_t compacted = intel_compact(gen, &bits);
   const uint8_t *bytes = compacted ? (const void *)&compacted : (const void *)&bits;
   size_t size = compacted ? sizeof(compacted) : sizeof(bits);

   /* The text comes from the decoder, which must also give back what was encoded. */
   intel_instr decoded;
   intel_bits again = {{0}};
   if (intel_decode(gen, bytes, size, &decoded) == size)
      again = intel_encode(gen, &decoded);
   util_text text = util_text_create(&job->arena);
   intel_disassemble(job, gen, bytes, size, &text);
   if (memcmp(&again, &bits, sizeof(bits)) != 0)
      util_job_fail(job, UTIL_ERROR_INTERNAL, "decoding changes %s", util_text_string(&text));

   for (size_t i = 0; i < size; i++)
      printf("%02x", bytes[i]);
   printf("\t%s", util_text_string(&text));
}

static void
print_random(util_job *job, intel_gen gen)
{
   for (intel_op op = INTEL_OP_MOV; op < INTEL_OP_COUNT; op++) {
      if (intel_op_has(op, INTEL_PROP_BRANCH | (gen == INTEL_TGL ? INTEL_PROP_DG2 : 0)))
         continue;
      for (unsigned found = 0; found < SAMPLES_PER_OPCODE;) {
         intel_instr instr = random_instruction(gen, op);
         if (!intel_check(gen, &instr)) {
            print_sample(job, gen, &instr);
            found++;
         }
      }
   }
}

static void
check_file(util_job *job, intel_gen gen, const char *path)
{
   FILE *file = fopen(path, "rb");
   if (!file)
      util_job_fail(job, UTIL_ERROR_SYSTEM, "cannot open %s", path);
   const size_t capacity = 1 << 24;
   uint8_t *code = util_alloc(&job->arena, capacity);
   size_t size = fread(code, 1, capacity, file);
   fclose(file);

   for (size_t at = 0; at < size;) {
      intel_instr instr;
      unsigned length = intel_decode(gen, code + at, size - at, &instr);
      if (!length)
         util_job_fail(job, UTIL_ERROR_INVALID, "no instruction at %#zx", at);
      if (intel_check(gen, &instr)) {
         util_text text = util_text_create(&job->arena);
         intel_print_instr(gen, &instr, (uint32_t)at, &text);
         printf("%s: %s\n", intel_check(gen, &instr), util_text_string(&text));
      }
      at += length;
   }
}

static void
run(util_job *job, void *data)
{
   char **argv = data;
   intel_gen gen = strcmp(argv[1], "dg2") == 0 ? INTEL_DG2 : INTEL_TGL;
   if (strcmp(argv[2], "random") == 0) {
      state = strtoull(argv[3], NULL, 0);
      print_random(job, gen);
   } else {
      check_file(job, gen, argv[3]);
   }
}

int
main(int argc, char **argv)
{
   util_job *job = argc == 4 ? util_job_create() : NULL;
   if (!job)
      return 2;
   bool ok = util_job_run(job, run, argv);
   if (!ok)
      fprintf(stderr, "%s\n", job->error.message);
   util_job_destroy(job);
   return !ok;
}
