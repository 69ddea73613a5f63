/* One walk annotates, encodes and compacts. Branches keep their full size, so their distances can
 * be patched in afterwards without moving anything.
 */
#include "intel/compiler/intel_assemble.h"

#include "compiler/analysis/analysis.h"
#include "intel/compiler/intel_compiler.h"
#include "intel/compiler/intel_scoreboard.h"
#include "intel/isa/intel_encoding.h"

/* The instruction fetcher reads ahead, and a block load of constants may read past their end. */
#define PADDING_BYTES 128

typedef struct assembler {
   util_job *job;
   intel_gen gen;
   bool validate;
   UTIL_VEC(uint64_t) words;
   uint32_t instructions, sync_nops;
   intel_scoreboard *board;
   const intel_instr *surface; /* the send whose extended descriptor is still in a0.2 */
} assembler;

static void
check(const assembler *a, const intel_instr *instr)
{
   const char *broken = intel_check(a->gen, instr);
   if (broken) {
      util_text text = util_text_create(&a->job->arena);
      intel_print_instr(a->gen, instr, a->words.count * 8, &text);
      util_job_fail(a->job, UTIL_ERROR_INTERNAL, "%s: %s", broken, util_text_string(&text));
   }
}

static void
put(assembler *a, const intel_instr *instr)
{
   if (unlikely(a->validate))
      check(a, instr);

   intel_bits native = intel_encode(a->gen, instr);
   uint64_t compacted = intel_compact(a->gen, &native);
   util_vec_reserve(&a->job->arena, &a->words, 2);
   a->words.data[a->words.count] = compacted ? compacted : native.words[0];
   a->words.data[a->words.count + 1] = native.words[1];
   a->words.count += compacted ? 1 : 2;
}

static void
put_wait(assembler *a, intel_swsb wait)
{
   put(a, &(intel_instr){.op = INTEL_OP_SYNC, .exec_size = 1, .no_mask = true, .swsb = wait});
   a->sync_nops++;
}

/* Of the ways to write a region, this picks the legal one that compacts. */
static ALWAYS_INLINE void
choose_regions(intel_gen gen, intel_instr *instr)
{
   unsigned count = intel_num_srcs(instr);
   for (unsigned i = 0; i < count; i++) {
      intel_reg *src = &instr->src[i];
      if (instr->exec_size == 1 && src->file != INTEL_REG_INDIRECT) {
         src->vstride = src->hstride = 0;
         src->width = 1;
      } else if (gen == INTEL_TGL && count < 3 && instr->exec_size >= 8 && src->vstride == 1 &&
                 src->width == 1 && src->file == INTEL_REG_GRF &&
                 !(src->value & (8 * intel_type_size(src->type) - 1))) {
         src->vstride = src->width = 8;
         src->hstride = 1;
      }
   }
}

static bool
overwrites(const intel_instr *instr, intel_reg scalar)
{
   return instr->dst.file == scalar.file && instr->dst.value < scalar.value + 4 &&
          scalar.value < instr->dst.value + intel_written_bytes(instr);
}

static void
annotate_and_put(assembler *a, uint32_t index, intel_instr instr)
{
   intel_swsb waits[INTEL_MAX_WAITS];
   unsigned num_waits = intel_annotate(a->board, index, &instr, waits);
   for (unsigned i = 0; i < num_waits; i++)
      put_wait(a, waits[i]);
   if (instr.op == INTEL_OP_SYNC && instr.function == INTEL_SYNC_NOP)
      return;

   if (a->surface &&
       (overwrites(&instr, a->surface->src[2]) || overwrites(&instr, intel_ex_desc_reg()) ||
        instr.dst.file == INTEL_REG_INDIRECT))
      a->surface = NULL;
   choose_regions(a->gen, &instr);
   put(a, &instr);
   a->instructions++;
}

/* Consecutive messages often go to one surface, and then share the write to a0.2. */
static void
name_surface(assembler *a, uint32_t index, const intel_instr *send)
{
   if (a->surface && a->surface->src[2].value == send->src[2].value &&
       a->surface->ex_desc == send->ex_desc)
      return;
   annotate_and_put(a, index,
                    (intel_instr){.op = INTEL_OP_ADD,
                                  .exec_size = 1,
                                  .no_mask = true,
                                  .dst = intel_ex_desc_reg(),
                                  .src = {send->src[2], intel_imm(send->ex_desc, INTEL_TYPE_UD)}});
   a->surface = send;
}

static const bool *
find_targets(util_job *job, const intel_instr_vec *instrs, uint32_t *num_branches)
{
   bool *is_target = util_znew(&job->scratch, bool, instrs->count + 1);
   for (const intel_instr *instr = instrs->data; instr < instrs->data + instrs->count; instr++) {
      if (intel_op_has(instr->op, INTEL_PROP_BRANCH)) {
         is_target[instr->jip] = true;
         is_target[intel_op_has(instr->op, INTEL_PROP_HAS_UIP) ? instr->uip : instr->jip] = true;
         ++*num_branches;
      }
   }
   return is_target;
}

static void
patch_branches(assembler *a, const intel_instr_vec *instrs, const uint32_t *starts)
{
   for (uint32_t i = 0; i < instrs->count; i++) {
      const intel_instr *instr = &instrs->data[i];
      if (!intel_op_has(instr->op, INTEL_PROP_BRANCH))
         continue;
      uint64_t distances = (uint64_t)((starts[instr->jip] - starts[i]) * 8) << 32;
      if (intel_op_has(instr->op, INTEL_PROP_HAS_UIP))
         distances |= (uint32_t)((starts[instr->uip] - starts[i]) * 8);
      a->words.data[starts[i] + 1] = distances;
   }
}

/* Erratum 14015360517: a thread's first instruction must have an active channel. */
static void
start_thread(assembler *a, const intel_instr *first, unsigned width)
{
   if (first->no_mask || first->exec_size == width)
      return;
   put(a, &(intel_instr){.op = INTEL_OP_MOV,
                         .exec_size = 8,
                         .no_mask = true,
                         .dst = intel_null(INTEL_TYPE_UD),
                         .src = {intel_imm(0, INTEL_TYPE_UD)}});
   a->instructions++;
}

/* Erratum 14010017096: a thread on Gen12 must leave the accumulator clear. */
static void
end_thread(assembler *a, uint32_t index)
{
   if (a->gen != INTEL_TGL || !intel_has_used_accumulator(a->board))
      return;
   annotate_and_put(a, index,
                    (intel_instr){.op = INTEL_OP_MOV,
                                  .exec_size = 16,
                                  .no_mask = true,
                                  .dst = intel_arf_reg(INTEL_ARF_ACC, 0, INTEL_TYPE_F, 1),
                                  .src = {intel_imm(0, INTEL_TYPE_F)}});
}

static void
finish_image(assembler *a, const intel_code *code, compiler_binary *out)
{
   uint32_t code_size = a->words.count * 8;
   uint32_t data_offset = (uint32_t)util_align(code_size, INTEL_CODE_ALIGNMENT);
   uint32_t size = (uint32_t)util_align(data_offset + code->constant_size + PADDING_BYTES, 8);
   util_vec_reserve(&a->job->arena, &a->words, (size - code_size) / 8);
   uint8_t *image = (uint8_t *)a->words.data;
   memset(image + code_size, 0, size - code_size);
   if (code->constant_size)
      memcpy(image + data_offset, code->constant_data, code->constant_size);

   intel_shader_info info = intel_get_shader_info(&out->info);
   info.constant_data_offset = data_offset;
   memcpy(out->info.vendor, &info, sizeof(info));
   out->image = image;
   out->image_size = size;
   out->info.stats.sync_nops = a->sync_nops;
   out->info.stats.code_size = code_size;
   out->info.stats.instructions = a->instructions;
}

void
intel_assemble(util_job *job, const intel_code *code, bool validate, compiler_binary *out)
{
   util_arena_mark mark = util_arena_save(&job->scratch);
   const intel_instr_vec *instrs = &code->instrs;
   assembler a = {.job = job, .gen = code->gen, .validate = validate};
   a.board = intel_scoreboard_create(job, code->gen, instrs->count);
   out->info.stats.branches = 0;
   const bool *is_target = find_targets(job, instrs, &out->info.stats.branches);
   uint32_t *starts = util_new(&job->scratch, uint32_t, instrs->count + 1);
   util_vec_reserve(&job->arena, &a.words, instrs->count * 2 + 64);

   start_thread(&a, &instrs->data[0], out->info.subgroup_size);
   for (uint32_t i = 0; i < instrs->count; i++) {
      const intel_instr *instr = &instrs->data[i];
      starts[i] = a.words.count;
      if (is_target[i])
         a.surface = NULL;
      if (instr->ex_desc_in_a0 && instr->src[2].file == INTEL_REG_GRF)
         name_surface(&a, i, instr);
      if (unlikely(instr->eot))
         end_thread(&a, i);
      annotate_and_put(&a, i, *instr);

      /* Channels wait at the address of a branch itself. */
      if (intel_op_has(instr->op, INTEL_PROP_BRANCH))
         starts[i] = a.words.count - 2;
   }
   starts[instrs->count] = a.words.count;

   patch_branches(&a, instrs, starts);
   for (uint32_t i = 0; code->analysis && i < code->analysis->marks.count; i++) {
      uint32_t *offset = &code->analysis->marks.data[i].offset;
      *offset = starts[MIN2(*offset, instrs->count)] * 8;
   }
   finish_image(&a, code, out);
   util_arena_restore(&job->scratch, mark);
}
