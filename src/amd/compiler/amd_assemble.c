/* Lays the blocks out and encodes them. The image is the code, padding, then the constant data.
 *
 * Branches are made here, from the linear edges. A block with no code is left out, and branches to
 * it go straight on to where it leads.
 */
#include "amd/compiler/amd_program.h"

#include "amd/isa/amd_decode.h"
#include "compiler/analysis/analysis.h"
#include "compiler/mir/mir_print.h"

/* The instruction cache fetches three lines beyond the one that is running. */
#define CACHE_LINE_WORDS 16
#define PREFETCH_WORDS (3 * CACHE_LINE_WORDS)
/* Running this many ALU instructions with no lane active costs no more than branching over them. */
#define MAX_UNSKIPPED_INSTRS 8
#define MIN_CLAUSE 3 /* two loads gain less than the s_clause costs */
#define MAX_CLAUSE 32
#define LONG_BRANCH_WORDS 6
#define NO_BLOCK UINT32_MAX
#define FOLLOWING (UINT32_MAX - 1)

typedef struct fixup {
   uint32_t word;   /* a short branch, or the s_getpc of a long one or of p_constant_address */
   uint32_t target; /* a block, or NO_BLOCK for the constant data */
   bool is_long;
} fixup;

typedef struct assembler {
   amd_program *program;
   const mir_block *blocks;
   uint32_t num_blocks;   /* the early exit counts as one more block, with this index */
   uint32_t *destination; /* the block with code that each block leads to */
   uint32_t *order, num_placed;

   uint32_t *start; /* of each block, in words */
   uint32_t *words, *next;
   UTIL_VEC(fixup) fixups;
   const fixup *first_try; /* if not NULL, the fixups of a layout that marked the long branches */
   uint32_t num_instrs, num_branches;
   bool exits_early;
} assembler;

static bool
has_no_encoding(const mir_instr *instr)
{
   return instr->op == MIR_OP_INPUT || instr->op == AMD_OP_P_MEMORY_WAIT;
}

static uint32_t
successor(const mir_block *block, unsigned index)
{
   return block->succs[MIR_LINEAR].data[index].index;
}

static bool
only_passes_on(const assembler *a, uint32_t index)
{
   const mir_block *block = &a->blocks[index];
   for (uint32_t i = 0; i < block->instrs.count; i++) {
      if (!has_no_encoding(block->instrs.data[i]))
         return false;
   }
   return index != 0 && block->succs[MIR_LINEAR].count == 1;
}

/* In a loop of empty blocks, one has to stay. */
static void
find_destinations(assembler *a)
{
   uint32_t *destination = a->destination;
   for (uint32_t i = 0; i < a->num_blocks; i++)
      destination[i] = only_passes_on(a, i) ? NO_BLOCK : i;

   for (uint32_t i = 0; i < a->num_blocks; i++) {
      uint32_t end = i;
      for (; destination[end] == NO_BLOCK; end = successor(&a->blocks[end], 0))
         destination[end] = FOLLOWING;
      end = destination[end] == FOLLOWING ? end : destination[end];
      for (uint32_t at = i; destination[at] == FOLLOWING; at = successor(&a->blocks[at], 0))
         destination[at] = end;
   }
}

static uint32_t
destination_of(const assembler *a, const mir_block *block, unsigned index)
{
   return a->destination[successor(block, index)];
}

/* Keeps the order of the blocks, but moves one that is on a fall-through edge into that edge. */
static void
order_blocks(assembler *a, bool *placed)
{
   for (uint32_t i = 0; i < a->num_blocks; i++) {
      const mir_block *block = &a->blocks[i];
      if (a->destination[i] != i || placed[i])
         continue;
      a->order[a->num_placed++] = i;

      uint32_t next = block->succs[MIR_LINEAR].count == 2 ? successor(block, 0) : i;
      if (next > i && (a->blocks[next].flags & MIR_BLOCK_ON_EDGE) && a->destination[next] == next) {
         a->order[a->num_placed++] = next;
         placed[next] = true;
      }
   }
}

static void
put(assembler *a, unsigned op, uint32_t immediate, mir_operand def, mir_operand x, mir_operand y)
{
   const amd_op_info *info = &amd_op_infos[op];
   mir_instr *instr = mir_new_instr(a->program->mir, op, info->num_defs, 4);
   mir_operand *srcs = mir_srcs(instr);
   instr->imm[0] = immediate;
   instr->operands[0] = def;
   srcs[0] = x;
   srcs[1] = y;
   srcs[2] = srcs[3] = mir_undef(1);
   a->next = amd_encode(instr, a->next);
   a->num_instrs++;
}

static void
put_sopp(assembler *a, amd_op op, uint32_t immediate)
{
   *a->next++ = amd_sopp_word(op, immediate);
   a->num_instrs++;
}

static uint32_t
here(const assembler *a)
{
   return (uint32_t)(a->next - a->words);
}

static void
add_fixup(assembler *a, uint32_t target, bool is_long)
{
   util_vec_push(&a->program->job->scratch, &a->fixups, (fixup){here(a), target, is_long});
}

/* Leaves the address of the second instruction, plus the literal that follows it, in a pair of
 * SGPRs. That literal is never small enough to be mistaken for an inline constant.
 */
static void
put_address(assembler *a, unsigned reg, uint32_t target, uint32_t offset)
{
   mir_operand low = mir_reg(reg, 1), high = mir_reg(reg + 1, 1), none = mir_undef(1);
   add_fixup(a, target, true);
   put(a, AMD_OP_S_GETPC_B64, 0, mir_reg(reg, 2), none, none);
   put(a, AMD_OP_S_ADD_U32, 0, low, low, mir_const(INT32_MAX, 1));
   a->next[-1] = offset;

   bool backwards = target != NO_BLOCK && a->start[target] < here(a);
   put(a, AMD_OP_S_ADDC_U32, 0, high, high, mir_const(backwards ? UINT32_MAX : 0, 1));
}

static void
put_branch(assembler *a, amd_op op, uint32_t target)
{
   a->num_branches++;
   if (likely(!a->first_try || !a->first_try[a->fixups.count].is_long)) {
      add_fixup(a, target, false);
      put_sopp(a, op, 0);
      return;
   }

   if (op != AMD_OP_S_BRANCH)
      put_sopp(a, amd_op_infos[op].inverse, LONG_BRANCH_WORDS - 1);
   put_address(a, AMD_REG_TEMP, target, 0);
   put(a, AMD_OP_S_SETPC_B64, 0, mir_undef(1), mir_reg(AMD_REG_TEMP, 2), mir_undef(1));
}

/* Whether the blocks from this place in the order on are a short straight way to `target`. */
static bool
is_cheap_to_run(const assembler *a, uint32_t place, uint32_t target)
{
   unsigned count = 0;
   for (; place + 1 < a->num_placed && a->order[place] != target; place++) {
      const mir_block *block = &a->blocks[a->order[place]];
      count += block->instrs.count;
      if (count > MAX_UNSKIPPED_INSTRS || block->succs[MIR_LINEAR].count != 1 ||
          destination_of(a, block, 0) != a->order[place + 1])
         return false;

      for (uint32_t i = 0; i < block->instrs.count; i++) {
         unsigned op = block->instrs.data[i]->op;
         if (!amd_op_has(op, AMD_PROP_SALU | AMD_PROP_VALU) || amd_op_has(op, AMD_PROP_EFFECT))
            return false;
      }
   }
   return place < a->num_placed && a->order[place] == target;
}

static void
end_block(assembler *a, const mir_block *block, uint32_t place)
{
   if (!block->succs[MIR_LINEAR].count)
      return;

   uint32_t next = place + 1 < a->num_placed ? a->order[place + 1] : NO_BLOCK;
   uint32_t otherwise = destination_of(a, block, 0);
   if (block->succs[MIR_LINEAR].count == 2) {
      const mir_instr *branch = util_vec_last(&block->instrs);
      uint32_t taken = destination_of(a, block, 1);
      bool optional = (branch->imm[1] & AMD_BRANCH_OPTIONAL) && otherwise == next;
      assert(amd_op_has(branch->op, AMD_PROP_BRANCH));

      if (taken == next && otherwise != next) {
         put_branch(a, amd_op_infos[branch->op].inverse, otherwise);
         return;
      }
      if (taken != otherwise && !(optional && is_cheap_to_run(a, place + 1, taken)))
         put_branch(a, branch->op, taken);
   }
   if (otherwise != next)
      put_branch(a, AMD_OP_S_BRANCH, otherwise);
}

static void
put_pseudo(assembler *a, const mir_instr *instr)
{
   if (instr->op == AMD_OP_P_CONSTANT_ADDRESS) {
      put_address(a, instr->operands[0].reg, NO_BLOCK, instr->imm[0]);
   } else if (instr->op == AMD_OP_P_EXIT_UNLESS_SCC) {
      put_branch(a, AMD_OP_S_CBRANCH_SCC0, a->num_blocks);
      a->exits_early = true;
   } else if (!has_no_encoding(instr)) {
      util_job_fail(a->program->job, UTIL_ERROR_INTERNAL, "opcode %u (%s) was not lowered",
                    instr->op, amd_op_name(instr->op));
   }
}

/* A wave whose pixels are all discarded must still tell the hardware so. */
static void
put_early_exit(assembler *a)
{
   unsigned size = amd_mask_size(a->program);
   mir_operand none = mir_undef(1);
   a->start[a->num_blocks] = here(a);
   put(a, size == 2 ? AMD_OP_S_MOV_B64 : AMD_OP_S_MOV_B32, 0, mir_reg(AMD_REG_EXEC, size),
       mir_const(0, size), none);
   put(a, AMD_OP_EXP, AMD_EXP_NULL | AMD_EXP_DONE | AMD_EXP_VALID_MASK, none, none, none);
   put_sopp(a, AMD_OP_S_ENDPGM, 0);
}

static bool
shares_clause(const mir_instr *first, const mir_instr *other)
{
   const amd_op_info *a = &amd_op_infos[first->op], *b = &amd_op_infos[other->op];
   unsigned kind = AMD_PROP_LOAD | AMD_PROP_STORE | AMD_PROP_SAMPLER;
   return a->format == b->format && (a->properties & kind) == (b->properties & kind) &&
          (a->format == AMD_FORMAT_GLOBAL ||
           first->operands[first->num_defs].reg == other->operands[other->num_defs].reg);
}

/* Loads in a row from one resource hit the cache more often if no other wave comes between them.
 * Returns how many instructions need no further clause.
 */
static uint32_t
put_clause(assembler *a, mir_instr *const *instrs, uint32_t count)
{
   const amd_op_info *info = &amd_op_infos[instrs[0]->op];
   if ((info->properties & AMD_PROP_STORE) ||
       (info->format != AMD_FORMAT_MUBUF && info->format != AMD_FORMAT_MIMG &&
        info->format != AMD_FORMAT_GLOBAL))
      return 1;

   uint32_t length = 1;
   while (length < MIN2(count, MAX_CLAUSE) && shares_clause(instrs[0], instrs[length]))
      length++;
   if (length >= MIN_CLAUSE)
      put_sopp(a, AMD_OP_S_CLAUSE, length - 1);
   return length;
}

static void
put_blocks(assembler *a)
{
   compiler_analysis *analysis = a->program->input->analysis;
   a->next = a->words;
   a->num_instrs = a->num_branches = 0;
   memset(&a->fixups, 0, sizeof(a->fixups));
   memset(a->start, 0xff, (a->num_blocks + 1) * sizeof(*a->start));

   for (uint32_t place = 0; place < a->num_placed; place++) {
      const mir_block *block = &a->blocks[a->order[place]];
      uint32_t count = block->instrs.count - (block->succs[MIR_LINEAR].count == 2);
      a->start[a->order[place]] = here(a);

      for (uint32_t i = 0, clause_end = 0; i < count; i++) {
         const mir_instr *instr = block->instrs.data[i];
         analysis_note_code(analysis, 4 * here(a), instr->position);
         if (amd_op_has(instr->op, AMD_PROP_LOAD) && i >= clause_end)
            clause_end = i + put_clause(a, block->instrs.data + i, count - i);
         if (unlikely(amd_op_infos[instr->op].format == AMD_FORMAT_PSEUDO)) {
            put_pseudo(a, instr);
         } else {
            a->next = amd_encode(instr, a->next);
            a->num_instrs++;
         }
      }
      if (count < block->instrs.count)
         analysis_note_code(analysis, 4 * here(a), block->instrs.data[count]->position);
      end_block(a, block, place);
   }
   if (a->exits_early)
      put_early_exit(a);
}

static int64_t
branch_distance(const assembler *a, fixup f)
{
   return (int64_t)a->start[f.target] - (f.word + 1);
}

/* If a branch is out of reach, marks all that could be once the marked ones have grown. */
static bool
mark_long_branches(assembler *a)
{
   bool any = false;
   for (uint32_t i = 0; i < a->fixups.count; i++) {
      fixup f = a->fixups.data[i];
      any |= !f.is_long && branch_distance(a, f) != (int16_t)branch_distance(a, f);
   }
   for (uint32_t i = 0; any && i < a->fixups.count; i++) {
      fixup *f = &a->fixups.data[i];
      int64_t most = f->is_long ? 0 : branch_distance(a, *f) * LONG_BRANCH_WORDS;
      f->is_long |= most != (int16_t)most;
   }
   return any;
}

static void
apply_fixups(assembler *a, uint32_t data_start)
{
   for (uint32_t i = 0; i < a->fixups.count; i++) {
      fixup f = a->fixups.data[i];
      uint32_t distance = (f.target == NO_BLOCK ? data_start : a->start[f.target]) - (f.word + 1);
      if (f.is_long)
         a->words[f.word + 2] += distance * 4;
      else
         a->words[f.word] |= distance & 0xffff;
   }
}

static void
check_instructions(const amd_program *program)
{
   const mir_shader *mir = program->mir;
   for (uint32_t b = 0; b < mir->blocks.count; b++) {
      const mir_instr_vec *instrs = &mir->blocks.data[b].instrs;
      for (uint32_t i = 0; i < instrs->count; i++) {
         const mir_instr *instr = instrs->data[i];
         if (amd_op_infos[instr->op].format == AMD_FORMAT_PSEUDO)
            continue;

         const char *problem = amd_check_instr(instr, program->wave_size);
         if (amd_op_has(instr->op, AMD_PROP_BRANCH) !=
             (i + 1 == instrs->count && mir->blocks.data[b].succs[MIR_LINEAR].count == 2))
            problem = "a branch must end a block with two successors";
         if (problem) {
            util_text text = util_text_create(&program->job->arena);
            mir_print_instr(mir, instr, &text);
            util_job_fail(program->job, UTIL_ERROR_INTERNAL, "block %u: cannot encode `%s`: %s", b,
                          util_text_string(&text), problem);
         }
      }
   }
}

void
amd_assemble(amd_program *program, compiler_binary *binary)
{
   if (program->input->flags & COMPILER_VALIDATE)
      check_instructions(program);

   util_arena *scratch = &program->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   uint32_t num_blocks = program->mir->blocks.count;
   assembler a = {
      .program = program,
      .blocks = program->mir->blocks.data,
      .num_blocks = num_blocks,
      .destination = util_new(scratch, uint32_t, num_blocks),
      .order = util_new(scratch, uint32_t, num_blocks),
      .start = util_new(scratch, uint32_t, num_blocks + 1),
   };
   find_destinations(&a);
   order_blocks(&a, util_znew(scratch, bool, num_blocks));

   size_t most_instrs = 4; /* the early exit, and room for amd_encode to write ahead */
   for (uint32_t i = 0; i < num_blocks; i++)
      most_instrs += a.blocks[i].instrs.count + 1;
   a.words =
      util_new(scratch, uint32_t, most_instrs * MAX2(LONG_BRANCH_WORDS, AMD_MAX_INSTR_WORDS));

   put_blocks(&a);
   if (unlikely(here(&a) > INT16_MAX) && mark_long_branches(&a)) {
      a.first_try = a.fixups.data;
      put_blocks(&a);
   }
   uint32_t code_words = here(&a);
   uint32_t data_start = (uint32_t)util_align(code_words + PREFETCH_WORDS, CACHE_LINE_WORDS);
   apply_fixups(&a, data_start);

   /* Scalar loads round their size up, so the data is padded too. */
   size_t data_words =
      util_align(program->constant_data_size, CACHE_LINE_WORDS * sizeof(uint32_t)) / 4;
   uint32_t *image = util_new(&program->job->arena, uint32_t, data_start + data_words);
   memcpy(image, a.words, code_words * sizeof(uint32_t));
   for (uint32_t i = code_words; i < data_start; i++)
      image[i] = amd_sopp_word(AMD_OP_S_CODE_END, 0);
   if (data_words) {
      memset(image + data_start, 0, data_words * sizeof(uint32_t));
      memcpy(image + data_start, program->constant_data, program->constant_data_size);
   }

   binary->image = (const uint8_t *)image;
   binary->image_size = (uint32_t)(data_start + data_words) * 4;
   program->stats.code_size = code_words * 4;
   program->stats.instructions = a.num_instrs;
   program->stats.branches = a.num_branches;
   util_arena_restore(scratch, mark);
}

static bool
is_counted(mir_operand operand, const compiler_shader_info *info, unsigned allocated_vgprs)
{
   unsigned end = operand.reg + operand.size;
   if (operand.kind != MIR_OPERAND_REG)
      return true;
   if (operand.reg >= AMD_REG_V0)
      return end - AMD_REG_V0 <= MIN2(info->stats.registers, allocated_vgprs);

   unsigned reserved = info->stage == SHADER_STAGE_FRAGMENT ? AMD_REG_LIVE_LANES : AMD_REG_TEMP;
   return operand.reg >= reserved || end <= info->stats.scalar_registers;
}

void
amd_check_register_counts(util_job *job, const compiler_binary *binary)
{
   const compiler_shader_info *info = &binary->info;
   const uint32_t *words = (const uint32_t *)binary->image;
   unsigned allocated = ((amd_get_shader_info(info).rsrc1 & 63) + 1) * (256 / info->subgroup_size);
   uint32_t count = info->stats.code_size / 4;

   amd_decoded instr;
   for (uint32_t at = 0; at < count; at += instr.num_words) {
      if (!amd_decode(words + at, count - at, info->subgroup_size, &instr))
         util_job_fail(job, UTIL_ERROR_INTERNAL, "byte %u: 0x%08x does not decode", at * 4,
                       words[at]);

      bool counted = true;
      for (unsigned i = 0; i < instr.num_defs; i++)
         counted &= is_counted(instr.defs[i], info, allocated);
      for (unsigned i = 0; i < instr.num_srcs; i++)
         counted &= is_counted(instr.srcs[i], info, allocated);
      if (!counted) {
         util_text text = util_text_create(&job->arena);
         amd_print_instr(&instr, NULL, &text);
         util_job_fail(job, UTIL_ERROR_INTERNAL,
                       "byte %u: `%s` is beyond the %u VGPRs and %u SGPRs that the shader reports",
                       at * 4, util_text_string(&text), MIN2(info->stats.registers, allocated),
                       info->stats.scalar_registers);
      }
   }
}
