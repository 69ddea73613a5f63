/* Occupancy steps: what fits one is given no more, and is not spilled. */
#include "asahi/compiler/agx_passes.h"
#include "asahi/isa/agx_decode.h"
#include "harness/test.h"
#include "util/random.h"

static const unsigned steps[] = {104, 112, 128, 136, 144, 160, 184, 208, 232, 256};

static agx_program *
new_program(uint32_t invocations)
{
   static const compiler_backend_input input = {.flags = COMPILER_VALIDATE};
   nir_shader *shader =
      nir_shader_create(test_job(), SHADER_STAGE_COMPUTE, agx_target_g13.nir_options);
   memcpy(shader->info.workgroup_size, (uint32_t[]){invocations, 1, 1}, 3 * sizeof(uint32_t));
   agx_program *program = agx_program_create(shader, &input);
   mir_add_block(program->mir, 0);
   return program;
}

static mir_block_id
last_block(const mir_shader *mir)
{
   return (mir_block_id){mir->blocks.count - 1};
}

/* A load or a store of workgroup memory stands for any instruction with such an operand. */
static void
access(mir_shader *mir, agx_op op, mir_operand data)
{
   bool loads = op == AGX_OP_THREADGROUP_LOAD, is_wide = data.size % 2 == 0;
   mir_instr *instr = mir_new_instr(mir, op, loads, 3 - loads);
   instr->operands[0] = data;
   instr->operands[1] = instr->operands[2] = mir_const(0, 1);
   instr->imm[0] = AGX_FORMAT(is_wide ? AGX_FORMAT_I32 : AGX_FORMAT_I16) |
                   (is_wide ? AGX_WIDE : 0) |
                   AGX_MASK((uint32_t)util_mask(MIN2(data.size >> is_wide, 4)));
   mir_append(mir, last_block(mir), instr);
}

typedef struct mix {
   mir_shader *mir;
   util_random random;
   mir_operand live[AGX_NUM_REGS + 1];
   unsigned count, units;
} mix;

static unsigned
footprint(unsigned size)
{
   return (unsigned)util_align(size, mir_alignment(&agx_mir_target.files[AGX_FILE_GPR], size));
}

/* Scalars and vectors of up to four, of 16, 32 and 64 bits, until exactly this much is live. */
static void
fill(mix *m, unsigned units)
{
   while (m->units < units) {
      unsigned size = 1u << util_random_below(&m->random, 3);
      size *= util_random_below(&m->random, 2) ? 1 : 1 + util_random_below(&m->random, 4);
      if (m->units + footprint(size) > units)
         continue;
      m->live[m->count] = mir_new_temp(m->mir, AGX_FILE_GPR, size);
      access(m->mir, AGX_OP_THREADGROUP_LOAD, m->live[m->count++]);
      m->units += footprint(size);
   }
}

/* The first `kept` temps stay. */
static void
release(mix *m, unsigned kept, unsigned count)
{
   for (; count && m->count > kept; count--) {
      mir_operand *temp = &m->live[kept + util_random_below(&m->random, m->count - kept)];
      access(m->mir, AGX_OP_THREADGROUP_STORE, *temp);
      m->units -= footprint(temp->size);
      *temp = m->live[--m->count];
   }
}

static mir_block_id
successor(mir_shader *mir, mir_block_id pred, unsigned loop_depth)
{
   mir_block_id block = mir_add_block(mir, loop_depth);
   mir_add_edge(mir, MIR_LOGICAL, pred, block);
   return block;
}

/* Fills the holes between the temps that pass through, which makes some of them move. */
static mir_block_id
add_arm(mix *m, mir_block_id pred, unsigned loop_depth, unsigned units)
{
   mir_block_id block = successor(m->mir, pred, loop_depth);
   unsigned passing = m->count;
   fill(m, units);
   release(m, passing, UINT32_MAX);
   return block;
}

static agx_program *
random_mix(uint64_t seed, uint32_t invocations, unsigned units)
{
   agx_program *program = new_program(invocations);
   mix m = {.mir = program->mir, .random = {seed}};
   for (unsigned round = 0; round < 6; round++) {
      fill(&m, units);
      release(&m, 0, m.count / 3);

      mir_block_id branch = last_block(m.mir);
      if (round % 2) {
         mir_block_id header = successor(m.mir, branch, 1);
         mir_get_block(m.mir, header)->flags |= MIR_BLOCK_LOOP_HEADER;
         mir_add_edge(m.mir, MIR_LOGICAL, add_arm(&m, header, 1, units), header);
         successor(m.mir, header, 0);
      } else {
         mir_block_id first = add_arm(&m, branch, 0, units);
         mir_block_id second = add_arm(&m, branch, 0, units);
         mir_add_edge(m.mir, MIR_LOGICAL, second, successor(m.mir, first, 0));
      }
   }
   release(&m, 0, UINT32_MAX);
   agx_allocate(program, program->mir);
   return program;
}

static unsigned
registers(const agx_program *program)
{
   return AGX_FIRST_GPR + program->mir->files[AGX_FILE_GPR].high_water;
}

static unsigned
spills(const agx_program *program)
{
   return program->mir->files[AGX_FILE_GPR].spills;
}

TEST(allocate, a_demand_of_exactly_a_step_stays_in_it_by_splitting)
{
   for (unsigned i = 0; i < ARRAY_SIZE(steps); i++) {
      unsigned splits = 0;
      for (uint64_t seed = 0; seed < 20; seed++) {
         const agx_program *program = random_mix(seed, 32, steps[i] - AGX_FIRST_GPR);
         EXPECT(registers(program) <= steps[i]);
         EXPECT_EQ(spills(program), 0);
         splits += program->mir->splits;
      }
      EXPECT(splits > 20);
   }
}

TEST(allocate, one_unit_more_takes_the_next_step_and_does_not_spill)
{
   for (unsigned i = 0; i + 1 < ARRAY_SIZE(steps); i++) {
      const agx_program *program = random_mix(i, 32, steps[i] - AGX_FIRST_GPR + 1);
      EXPECT(registers(program) > steps[i] && registers(program) <= steps[i + 1]);
      EXPECT_EQ(spills(program), 0);
   }
}

TEST(allocate, it_spills_beyond_the_file_or_what_the_workgroup_allows)
{
   const agx_program *program = random_mix(1, 32, AGX_NUM_REGS - AGX_FIRST_GPR + 1);
   EXPECT(spills(program) && registers(program) <= AGX_NUM_REGS);
   program = random_mix(1, 1024, steps[0] - AGX_FIRST_GPR + 1);
   EXPECT(spills(program) && registers(program) <= steps[0]);
}

static mir_operand
load_at(mir_shader *mir, unsigned reg)
{
   mir_operand temp = mir_new_temp(mir, AGX_FILE_GPR, 2), fixed = temp;
   fixed.reg = reg;
   fixed.flags = MIR_OPERAND_FIXED;
   access(mir, AGX_OP_THREADGROUP_LOAD, fixed);
   return temp;
}

/* At the end of the shader, and so in any table of final places, nothing is above r4. */
TEST(allocate, the_count_includes_a_register_that_a_range_is_later_moved_out_of)
{
   agx_program *program = new_program(32);
   mir_operand temp = load_at(program->mir, 60);
   temp.reg = 8;
   temp.flags = MIR_OPERAND_FIXED;
   access(program->mir, AGX_OP_THREADGROUP_STORE, temp);
   agx_allocate(program, program->mir);
   EXPECT_EQ(agx_lower_copies(program->mir), 1);

   compiler_binary binary = {0};
   agx_finish_program(program, &binary);
   util_text text = util_text_create(&test_job()->arena);
   agx_disassemble(test_job(), binary.image, binary.info.stats.code_size, AGX_SUBGROUP_SIZE, &text);
   EXPECT_CONTAINS(text.chars.data, "r4, r30");
   EXPECT_EQ(agx_get_shader_info(&binary.info).registers, 62);
}

/* Runs the moves of a lowered copy on units that start as their own numbers. */
static void
run_moves(const mir_instr_vec *moves, uint16_t *units)
{
   for (uint32_t i = 0; i < moves->count; i++) {
      mir_operand dst = moves->data[i]->operands[0], src = moves->data[i]->operands[1];
      EXPECT(dst.size <= 2 && dst.reg % dst.size == 0 && src.reg % dst.size == 0);
      const void *from = src.kind == MIR_OPERAND_CONST ? (void *)&src.value : &units[src.reg];
      memmove(&units[dst.reg], from, dst.size * sizeof(*units));
   }
}

TEST(copies, every_unit_gets_the_old_value_of_its_source)
{
   enum {
      UNITS = 24
   };
   util_random random = {5};
   for (unsigned trial = 0; trial < 500; trial++) {
      mir_shader *mir = new_program(32)->mir;
      unsigned size = 1u << trial % 3, count = UNITS / size;
      mir_instr *copy = mir_new_instr(mir, MIR_OP_COPY, count, count);
      uint16_t units[AGX_FIRST_GPR + UNITS], wanted[UNITS];
      for (unsigned i = 0; i < count; i++) {
         bool is_constant = !util_random_below(&random, 5);
         unsigned from = AGX_FIRST_GPR + util_random_below(&random, count) * size;
         uint32_t bits = (uint32_t)(util_random_next(&random) & util_mask(16 * MIN2(size, 2)));
         mir_defs(copy)[i] = mir_reg(AGX_FIRST_GPR + i * size, size);
         mir_srcs(copy)[i] = is_constant ? mir_const(bits, size) : mir_reg(from, size);
         for (unsigned unit = 0; unit < size; unit++) {
            wanted[i * size + unit] =
               (uint16_t)(is_constant ? util_sign_extend(bits, 32) >> 16 * unit : from + unit);
         }
      }
      mir_append(mir, last_block(mir), copy);
      agx_lower_copies(mir);

      for (unsigned i = 0; i < ARRAY_SIZE(units); i++)
         units[i] = (uint16_t)i;
      run_moves(&mir->blocks.data[0].instrs, units);
      EXPECT(!memcmp(units + AGX_FIRST_GPR, wanted, sizeof(wanted)));
      EXPECT(units[0] == 0 && units[1] == 1);
   }
}
