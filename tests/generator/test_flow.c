/* Random control flow, built as NIR and run both in the interpreter and on the simulator.
 *
 * NIR can break to any enclosing block, from any depth, with booleans among the arguments. SPIR-V
 * cannot say most of that, so the program generator does not reach it.
 */
#include <stdlib.h>

#include "compiler/compiler_defaults.h"
#include "compiler/nir/nir_interpret.h"
#include "compiler/nir/nir_passes.h"
#include "hal/hal_cmd.h"
#include "harness/test.h"
#include "util/random.h"

#define PROGRAMS 400
#define MAX_DEPTH 6
#define MAX_LANES 64
#define NUM_REGS 4 /* of each type; the even ones start out uniform */
#define RESULT_BYTES (MAX_LANES * sizeof(uint32_t))

typedef struct generator {
   util_random random;
   nir_builder *b;
   nir_reg numbers[NUM_REGS], flags[NUM_REGS], trace;
   nir_block blocks[MAX_DEPTH];
   unsigned num_blocks;
} generator;

static uint32_t
below(generator *g, uint32_t limit)
{
   return util_random_below(&g->random, limit);
}

static nir_value
any_number(generator *g, unsigned step)
{
   return nir_load_reg(g->b, g->numbers[below(g, NUM_REGS / step) * step]);
}

/* With a step of two it reads only the registers that may still be uniform. */
static nir_value
any_condition(generator *g, unsigned step)
{
   nir_builder *b = g->b;
   nir_value flag = nir_load_reg(b, g->flags[below(g, NUM_REGS / step) * step]);
   nir_value number = any_number(g, step);
   nir_value bit = nir_ine_imm(b, nir_iand_imm(b, number, 1u << below(g, 8)), 0);
   switch (below(g, 8)) {
   case 0: return flag;
   case 1: return nir_inot(b, flag);
   case 2: return nir_iand(b, flag, bit);
   case 3: return nir_ior(b, nir_inot(b, flag), bit);
   case 4: return nir_ult(b, number, any_number(g, step));
   case 5: return nir_vote_any(b, nir_ult_imm(b, any_number(g, 1), 1u << 28));
   default: return bit;
   }
}

static void
add_to_trace(generator *g, nir_value value)
{
   nir_value scaled = nir_imul_imm(g->b, nir_load_reg(g->b, g->trace), 31);
   nir_store_reg(g->b, g->trace, nir_iadd(g->b, scaled, value));
}

static void
emit_simple(generator *g)
{
   nir_builder *b = g->b;
   unsigned index = below(g, NUM_REGS), step = 2 - index % 2;
   switch (below(g, 6)) {
   case 0: nir_store_reg(b, g->flags[index], any_condition(g, step)); break;
   case 1: nir_store_reg(b, g->flags[index], nir_imm_bool(b, below(g, 2))); break;
   case 2: nir_store_reg(b, g->numbers[index], nir_read_first_lane(b, any_number(g, 1))); break;
   case 3: {
      nir_value lanes = nir_ballot(b, any_condition(g, 1));
      add_to_trace(g, nir_u2u(b, lanes, 32));
      add_to_trace(g, nir_unpack_high(b, lanes));
      break;
   }
   default: {
      nir_value mixed = nir_imul_imm(b, any_number(g, step), 0x9e3779b1);
      nir_store_reg(b, g->numbers[index], nir_ixor(b, mixed, nir_ushr_imm(b, mixed, 13)));
   }
   }
}

static void emit_statements(generator *g, unsigned depth);

static void
emit_loop(generator *g, nir_block exit, unsigned depth)
{
   nir_builder *b = g->b;
   nir_reg left = nir_add_reg(b->shader, 32);
   nir_store_reg(b, left, nir_iand_imm(b, any_number(g, 1 + below(g, 2)), 3));
   nir_begin_loop(b, NULL, 0, NULL);
   nir_value count = nir_load_reg(b, left);
   nir_break_if(b, exit, nir_ieq_imm(b, count, 0), NULL, 0);
   nir_store_reg(b, left, nir_iadd_imm(b, count, UINT32_MAX));
   emit_statements(g, depth);
   nir_end_loop(b, NULL, 0);
}

static void
emit_construct(generator *g, unsigned depth)
{
   nir_builder *b = g->b;
   unsigned kind = below(g, 4);
   if (kind < 2) {
      nir_begin_if(b, any_condition(g, 1 + kind));
      emit_statements(g, depth);
      nir_begin_else(b, NULL, 0);
      if (below(g, 2))
         emit_statements(g, depth);
      nir_end_if(b, NULL, 0, NULL);
      return;
   }

   nir_block block = g->blocks[g->num_blocks++] = nir_begin_block(b);
   if (kind == 2)
      emit_statements(g, depth);
   else
      emit_loop(g, block, depth);
   g->num_blocks--;
   nir_end_block(b, NULL, 0, NULL);
}

static void
emit_statements(generator *g, unsigned depth)
{
   for (unsigned left = 1 + below(g, 4); left; left--) {
      unsigned kind = below(g, 10);
      if (kind < 4 && depth < MAX_DEPTH) {
         emit_construct(g, depth + 1);
      } else if (kind < 6 && g->num_blocks) {
         nir_block target = g->blocks[below(g, g->num_blocks)];
         bool always = left == 1 && below(g, 2);
         nir_value condition = always ? nir_imm_bool(g->b, true) : any_condition(g, 1 + kind % 2);
         nir_break_if(g->b, target, condition, NULL, 0);
      } else {
         emit_simple(g);
      }
   }
}

/* The push constants hold the results' address, then a number to start from. */
static nir_shader *
generate(const compiler_target *target, uint64_t seed)
{
   generator g = {.random = {seed}};
   nir_shader *shader = nir_shader_create(test_job(), SHADER_STAGE_COMPUTE, target->nir_options);
   uint32_t widths = util_log2(target->max_subgroup_size / target->min_subgroup_size) + 1;
   shader->info.subgroup_size = target->min_subgroup_size << below(&g, widths);
   shader->info.workgroup_size[0] = shader->info.subgroup_size - 5 * below(&g, 2);
   shader->has_regs = true;

   nir_builder *b = g.b = nir_builder_create(shader, 256);
   nir_value lane = nir_local_id(b, 0), start = nir_load_root(b, 8, 32);
   g.trace = nir_add_reg(shader, 32);
   nir_store_reg(b, g.trace, lane);
   for (unsigned i = 0; i < NUM_REGS; i++) {
      nir_value number = nir_imul_imm(b, i % 2 ? nir_ixor(b, lane, start) : start, below(&g, ~0u));
      g.numbers[i] = nir_add_reg(shader, 32);
      g.flags[i] = nir_add_reg(shader, 1);
      nir_store_reg(b, g.numbers[i], number);
      nir_store_reg(b, g.flags[i], nir_ult_imm(b, number, 1u << 31));
   }

   emit_construct(&g, 1);
   emit_statements(&g, 0);

   for (unsigned i = 0; i < NUM_REGS; i++) {
      add_to_trace(&g, nir_load_reg(b, g.numbers[i]));
      add_to_trace(&g, nir_b2i(b, nir_load_reg(b, g.flags[i]), 32));
   }
   nir_value offset = nir_u2u(b, nir_ishl_imm(b, lane, 2), 64);
   nir_value srcs[2] = {nir_iadd(b, nir_load_root(b, 0, 64), offset)};
   srcs[1] = nir_load_reg(b, g.trace);
   nir_emit(b, &(nir_instr){.op = NIR_OP_STORE_GLOBAL, .num_srcs = 2, .aux = 2}, srcs);
   nir_builder_finish(b);
   nir_lower_regs_to_ssa(shader);
   return shader;
}

typedef struct lowering {
   const compiler_target *target;
   const compiler_backend_input *input;
} lowering;

static bool
lower(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   const lowering *l = b->data;
   return !nir_op_has(old->op, NIR_PROP_ALU) && l->target->lower(b, l->input, old, src, dst);
}

/* Without the optimiser, which would remove most of the control flow. */
static compiler_binary
compile(const compiler_target *target, nir_shader *shader, compiler_debug debug)
{
   compiler_backend_input input = {
      .stage = &(compiler_stage){.stage = SHADER_STAGE_COMPUTE},
      .layout = &(shader_layout){.sets[0].num_bindings = 0},
      .graphics = compiler_default_graphics(test_job()),
      .flags = COMPILER_VALIDATE,
      .debug = &debug,
   };
   shader->lowers_alu = true;
   nir_rebuild(shader, lower, &(lowering){target, &input});

   compiler_binary binary;
   target->compile(shader, &input, &binary);
   return binary;
}

static void
execute(hal_device *device, const compiler_binary *binary, shader_root *root, hal_point done)
{
   util_error error = {0};
   hal_shader shader;
   hal_cmd cmd, *cmds = &cmd;
   EXPECT(hal_shader_create(device, binary, &shader, &error));
   hal_cmd_init(&cmd, device);
   hal_cmd_dispatch(&cmd, &shader, root, &(hal_grid){.size = {1, 1, 1}});
   EXPECT(hal_cmd_end(&cmd));

   hal_submission submission = {.cmds = &cmds, .num_cmds = 1, .signals = &done, .num_signals = 1};
   EXPECT(hal_submit(device, &submission, &error));
   EXPECT(hal_wait(device, &done, 1, HAL_WAIT_ALL, UINT64_MAX, &error) == HAL_WAIT_DONE);
   hal_cmd_finish(&cmd);
   hal_shader_destroy(device, &shader);
}

static void
expect_agreement(const char *target)
{
   util_error error = {0};
   hal_gpu gpus[HAL_MAX_GPUS];
   EXPECT(setenv("TEPUI_SIM", target, 1) == 0 && hal_find_gpus(gpus, &error));
   hal_device *device = hal_device_open(gpus, &error);
   EXPECT(device);
   hal_bo *results = hal_bo_create(device, RESULT_BYTES, HAL_MEMORY_MAPPABLE, &error);
   hal_point done = {0};
   EXPECT(results && hal_bo_map(device, results, &error));
   EXPECT(hal_timeline_create(device, 0, &done.timeline, &error));

   for (uint32_t seed = 1; seed <= PROGRAMS; seed++) {
      util_arena_mark mark = util_arena_save(&test_job()->arena);
      nir_shader *shader = generate(gpus->target, seed);
      shader_root root = {.push_constants = {(uint32_t)results->address,
                                             (uint32_t)(results->address >> 32),
                                             seed * 0x2545f491u}};

      uint8_t expected[RESULT_BYTES] = {0};
      nir_interpret(shader, &(nir_dispatch){
                               .num_workgroups = {1, 1, 1},
                               .buffers = &(nir_dispatch_buffer){.address = results->address,
                                                                 .data = expected,
                                                                 .size = RESULT_BYTES},
                               .num_buffers = 1,
                               .push_constants = root.push_constants,
                               .push_constant_size = sizeof(root.push_constants),
                               .budget = 10000000,
                            });

      compiler_debug caps = {.max_registers = seed % 5 ? 0 : 8,
                             .max_scalar_registers = seed % 4 ? 0 : 16};
      compiler_binary binary = compile(gpus->target, shader, caps);
      memset(results->map, 0, RESULT_BYTES);
      done.value++;
      execute(device, &binary, &root, done);
      if (hal_device_check_lost(device) || memcmp(results->map, expected, RESULT_BYTES) != 0)
         FAIL("program %u gives other results", seed);
      util_arena_restore(&test_job()->arena, mark);
   }

   hal_timeline_destroy(device, done.timeline);
   hal_bo_destroy(device, results);
   hal_device_close(device);
}

#if TEPUI_WITH_AMD
TEST(flow, random_breaks_agree_with_the_interpreter_on_gfx1030)
{
   expect_agreement("gfx1030");
}
#endif

#if TEPUI_WITH_INTEL
TEST(flow, random_breaks_agree_with_the_interpreter_on_tgl)
{
   expect_agreement("tgl");
}

TEST(flow, random_breaks_agree_with_the_interpreter_on_tgl_when_blocks_run_without_lanes)
{
   EXPECT(setenv("TEPUI_SIM_ERRATA", "1", 1) == 0);
   expect_agreement("tgl");
   EXPECT(unsetenv("TEPUI_SIM_ERRATA") == 0);
}

TEST(flow, random_breaks_agree_with_the_interpreter_on_dg2)
{
   expect_agreement("dg2");
}
#endif

#if TEPUI_WITH_ASAHI
TEST(flow, random_breaks_agree_with_the_interpreter_on_g13)
{
   expect_agreement("g13");
}
#endif
