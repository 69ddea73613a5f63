/* Lays down the image: the main program, the preamble, the literals and the constant data. One walk
 * over each program expands its spills, adds its waits and encodes it.
 */
#include "asahi/compiler/agx_program.h"
#include "asahi/compiler/agx_waits.h"
#include "asahi/isa/agx_decode.h"
#include "compiler/analysis/analysis.h"

#define TRAPS_AFTER_STOP 8
#define DATA_ALIGNMENT 16
#define JUMP_OFFSET_BYTE 2
#define ENCODER_ROOM 16

/* Apple's compiler and Honeykrisp ask for this many words beyond what they use. */
#define STACK_SLACK_WORDS 10

typedef struct jump {
   uint32_t at, block;
} jump;

typedef struct assembler {
   agx_program *program;
   util_arena *arena;
   UTIL_VEC(uint8_t) image;
   agx_waits waits;
   mir_instr *spare; /* for the instructions that are made here */
   uint32_t spill_base;
   uint32_t instructions, registers; /* of the program in hand */
} assembler;

static bool
agrees(mir_operand meant, mir_operand read, unsigned registers)
{
   if (meant.kind == MIR_OPERAND_UNDEF)
      return true;
   if (meant.kind == MIR_OPERAND_CONST)
      return read.kind == MIR_OPERAND_CONST &&
             read.value == (meant.value & util_mask(16 * meant.size));
   return read.kind == MIR_OPERAND_REG && read.reg == meant.reg && read.size == meant.size &&
          (agx_is_uniform(read) || (unsigned)(read.reg + read.size) <= registers);
}

/* A sample's offsets have a whole register, for its alignment, but only the low half is read. */
static mir_operand
part_read(const mir_instr *instr, unsigned index)
{
   mir_operand operand = instr->operands[index];
   if (instr->op == AGX_OP_TEXTURE_SAMPLE && (instr->imm[1] & AGX_OFFSETS) &&
       index + 1 == instr->num_defs + instr->num_srcs)
      operand.size--;
   return operand;
}

/* The encoder cuts what does not fit, so a bad operand shows only when it is read back. */
static NOINLINE void
check_encoding(const assembler *a, const mir_instr *instr, const uint8_t *code, unsigned size)
{
   const agx_op_info *info = &agx_op_infos[instr->op];
   agx_decoded read;
   bool good = agx_decode(code, size, &read) && read.op == instr->op && read.size == size &&
               instr->num_defs == info->num_defs && instr->num_srcs == info->num_srcs &&
               read.imm[0] == instr->imm[0] && read.imm[1] == instr->imm[1];
   for (unsigned i = 0; good && i < instr->num_defs + instr->num_srcs; i++)
      good = agrees(part_read(instr, i), read.operands[i], a->registers);
   if (!good) {
      util_job_fail(a->program->job, UTIL_ERROR_INTERNAL,
                    "the %s at byte 0x%x has an operand or a modifier that it cannot encode, or a "
                    "register beyond the count",
                    info->name, a->image.count);
   }
}

static void
encode(assembler *a, const mir_instr *instr)
{
   util_vec_reserve(a->arena, &a->image, ENCODER_ROOM);
   uint8_t *code = a->image.data + a->image.count;
   unsigned size = agx_encode(instr, code);
   if (unlikely(a->program->input->flags & COMPILER_VALIDATE))
      check_encoding(a, instr, code, size);
   a->image.count += size;
   a->instructions++;
}

static void
emit_plain(assembler *a, agx_op op, uint32_t modifiers, uint32_t parameter)
{
   encode(a, &(mir_instr){.op = op, .imm = {modifiers, parameter}});
}

static void
emit(assembler *a, mir_instr *instr)
{
   unsigned slots = agx_track_instr(&a->waits, instr);
   if (slots & 1)
      emit_plain(a, AGX_OP_WAIT, 0, 0);
   if (slots & 2)
      emit_plain(a, AGX_OP_WAIT, AGX_SLOT, 0);
   encode(a, instr);
}

static void
emit_pair(assembler *a, agx_op op, uint32_t modifiers, mir_operand first, mir_operand second)
{
   const agx_op_info *info = &agx_op_infos[op];
   *a->spare = (mir_instr){
      .op = op, .num_defs = info->num_defs, .num_srcs = info->num_srcs, .imm = {modifiers}};
   a->spare->operands[0] = first;
   a->spare->operands[1] = second;
   emit(a, a->spare);
}

static void
emit_spill(assembler *a, const mir_instr *instr)
{
   mir_operand data = instr->operands[0];
   agx_op op = instr->op == MIR_OP_SPILL ? AGX_OP_STACK_STORE : AGX_OP_STACK_LOAD;
   unsigned channel = (data.reg | data.size | instr->imm[0]) & 1 ? 1 : 2;
   uint32_t format =
      channel == 2 ? AGX_FORMAT(AGX_FORMAT_I32) | AGX_WIDE : AGX_FORMAT(AGX_FORMAT_I16);

   for (unsigned done = 0; done < data.size; done += 4 * channel) {
      unsigned units = MIN2(data.size - done, 4 * channel);
      mir_operand offset = mir_const(a->spill_base + 2 * (instr->imm[0] + done), 2);
      if (offset.value > INT16_MAX) {
         emit_pair(a, AGX_OP_MOV_IMM32, 0, mir_reg(AGX_REG_TEMP32, 2), offset);
         offset = mir_reg(AGX_REG_TEMP32, 2);
      }
      emit_pair(a, op, format | AGX_MASK(util_mask(units / channel)),
                mir_reg(data.reg + done, units), offset);
   }
}

static void
emit_blocks(assembler *a, mir_shader *mir)
{
   util_arena *scratch = &a->program->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   uint32_t *starts = util_new(scratch, uint32_t, mir->blocks.count);
   UTIL_VEC(jump) jumps = {0};
   compiler_analysis *analysis = a->program->input->analysis;

   for (uint32_t block = 0; block < mir->blocks.count; block++) {
      const mir_instr_vec *instrs = &mir->blocks.data[block].instrs;
      starts[block] = a->image.count;
      for (uint32_t i = 0; i < instrs->count; i++) {
         mir_instr *instr = instrs->data[i];
         analysis_note_code(analysis, a->image.count, instr->position);
         if (instr->op == MIR_OP_SPILL || instr->op == MIR_OP_FILL) {
            emit_spill(a, instr);
         } else if (instr->op != MIR_OP_INPUT) {
            assert(instr->op >= MIR_OP_FIRST_TARGET);
            emit(a, instr);
            if (agx_op_has(instr->op, AGX_PROP_JUMP)) {
               uint32_t at = a->image.count - agx_op_infos[instr->op].long_size;
               util_vec_push(scratch, &jumps, (jump){at, instr->imm[1]});
            }
         }
      }
   }

   for (uint32_t i = 0; i < jumps.count; i++) {
      uint32_t distance = starts[jumps.data[i].block] - jumps.data[i].at;
      memcpy(a->image.data + jumps.data[i].at + JUMP_OFFSET_BYTE, &distance, sizeof(distance));
   }
   a->program->stats.branches += jumps.count;
   util_arena_restore(scratch, mark);
   emit_plain(a, AGX_OP_STOP, 0, 0);
}

static void
begin_program(assembler *a, const mir_shader *mir, unsigned least_registers)
{
   a->waits = (agx_waits){0};
   a->instructions = 0;
   a->registers = MAX2(AGX_FIRST_GPR + mir->files[AGX_FILE_GPR].high_water, least_registers);
}

static void
pad_with_traps(assembler *a, unsigned alignment)
{
   uint32_t size = (uint32_t)util_align(a->image.count + 2 * TRAPS_AFTER_STOP, alignment);
   uint8_t trap[ENCODER_ROOM];
   agx_encode(&(mir_instr){.op = AGX_OP_TRAP}, trap);
   util_vec_reserve(a->arena, &a->image, size - a->image.count);
   for (; a->image.count < size; a->image.count += 2)
      memcpy(a->image.data + a->image.count, trap, 2);
}

/* Returns its offset. */
static uint32_t
append_data(assembler *a, const void *data, uint32_t size)
{
   uint32_t offset = a->image.count, padded = (uint32_t)util_align(size, DATA_ALIGNMENT);
   if (size) {
      util_vec_reserve(a->arena, &a->image, padded);
      memcpy(a->image.data + offset, data, size);
      memset(a->image.data + offset + size, 0, padded - size);
      a->image.count += padded;
   }
   return offset;
}

static void
set_up_stack(assembler *a)
{
   agx_program *program = a->program;
   a->spill_base = (uint32_t)util_align(program->scratch_size, 4);
   uint64_t bytes = a->spill_base + 2 * (uint64_t)program->mir->files[AGX_FILE_GPR].spill_slots;
   if (!bytes)
      return;

   uint64_t words = util_align(DIV_ROUND_UP(bytes, 4) + STACK_SLACK_WORDS, 4);
   if (words > INT16_MAX) {
      util_job_fail(program->job, UTIL_ERROR_UNSUPPORTED,
                    "%llu bytes of private arrays and spills: g13's stack has less than 128 KiB",
                    (unsigned long long)bytes);
   }
   program->info.stack_words = (uint32_t)words;
   emit_plain(a, AGX_OP_STACK_ADJUST, 0, (uint32_t)words);
}

static void
describe(agx_program *program, compiler_shader_info *info)
{
   const mir_shader *mir = program->mir;
   compiler_stats *stats = &program->stats;
   stats->registers = program->info.registers;
   stats->scalar_registers = program->info.uniforms;
   stats->spills = mir->files[AGX_FILE_GPR].spills;
   stats->fills = mir->files[AGX_FILE_GPR].fills;
   stats->splits = mir->splits;
   stats->waves = agx_threads_per_core(stats->registers) / AGX_SUBGROUP_SIZE;

   *info = (compiler_shader_info){
      .stage = program->stage,
      .subgroup_size = AGX_SUBGROUP_SIZE,
      .shared_size = program->shared_size,
      .scratch_size = program->info.stack_words * 4,
      .reads_root_memory = program->reads_root_memory,
      .reads_num_workgroups = program->reads_num_workgroups,
      .stats = *stats,
   };
   memcpy(info->workgroup_size, program->workgroup_size, sizeof(info->workgroup_size));
   memcpy(info->vendor, &program->info, sizeof(program->info));
}

void
agx_finish_program(agx_program *program, compiler_binary *binary)
{
   agx_shader_info *info = &program->info;
   assembler a = {.program = program,
                  .arena = &program->job->arena,
                  .spare = mir_new_instr(program->mir, AGX_OP_NONE, 0, 2)};
   util_vec_reserve(a.arena, &a.image, 8 * program->mir->temps.count + 4 * AGX_CODE_ALIGNMENT);

   /* The hardware writes a vertex shader's inputs whether or not it reads them. */
   begin_program(&a, program->mir,
                 program->stage == SHADER_STAGE_VERTEX ? AGX_REG_INSTANCE_ID + 2 : 0);
   set_up_stack(&a);
   emit_blocks(&a, program->mir);
   program->stats.instructions = a.instructions;
   info->registers = (uint16_t)a.registers;

   if (program->preamble) {
      assert(!program->preamble->files[AGX_FILE_GPR].spill_slots);
      pad_with_traps(&a, AGX_CODE_ALIGNMENT);
      info->preamble_offset = a.image.count;
      begin_program(&a, program->preamble, 0);
      emit_blocks(&a, program->preamble);
      program->stats.preamble_instructions = a.instructions;
      info->preamble_registers = (uint16_t)a.registers;
   }
   program->stats.code_size = a.image.count;
   pad_with_traps(&a, DATA_ALIGNMENT);

   info->num_literals = (uint16_t)util_align(info->num_literals, 4);
   if (info->num_literals)
      info->uniforms = MAX2(info->uniforms, info->first_literal + info->num_literals);
   info->literals_offset = append_data(&a, program->literals, 2 * info->num_literals);
   info->constant_data_offset =
      append_data(&a, program->constant_data, program->constant_data_size);

   binary->image = a.image.data;
   binary->image_size = a.image.count;
   describe(program, &binary->info);
}
