/* The tgl and dg2 targets, the order of their passes, and the choice of width. */
#include "compiler/analysis/analysis.h"
#include "compiler/nir/nir_subgroups.h"
#include "compiler/nir/nir_validate.h"
#include "intel/compiler/intel_assemble.h"
#include "intel/compiler/intel_binary.h"
#include "intel/compiler/intel_cost.h"
#include "intel/compiler/intel_select.h"

#define MIN_WIDTH 8
#define MAX_WORKGROUP_THREADS 64
#define MIN_SCRATCH_BYTES 1024
#define UNIFORM_SLACK_GRFS 4

/* clang-format off */
#define LACKED_BY_BOTH                                                                             \
   [NIR_OP_UDIV] = NIR_EVERY_SIZE, [NIR_OP_UMOD] = NIR_EVERY_SIZE, [NIR_OP_IDIV] = NIR_EVERY_SIZE, \
   [NIR_OP_IREM] = NIR_EVERY_SIZE, [NIR_OP_IMOD] = NIR_EVERY_SIZE,                                 \
   [NIR_OP_ISIGN] = NIR_EVERY_SIZE, [NIR_OP_USUB_SAT] = NIR_EVERY_SIZE,                            \
   [NIR_OP_IFIND_MSB] = NIR_EVERY_SIZE, [NIR_OP_UDOT_2X16] = NIR_EVERY_SIZE,                       \
   [NIR_OP_SDOT_2X16] = NIR_EVERY_SIZE, [NIR_OP_FSIGN] = NIR_EVERY_SIZE,                           \
   [NIR_OP_FCEIL] = NIR_EVERY_SIZE, [NIR_OP_FLDEXP] = NIR_EVERY_SIZE,                              \
   [NIR_OP_FFREXP_SIGNIFICAND] = NIR_EVERY_SIZE, [NIR_OP_FFREXP_EXPONENT] = NIR_EVERY_SIZE,        \
   [NIR_OP_F2F_RTZ] = NIR_EVERY_SIZE,                                                              \
                                                                                                   \
   [NIR_OP_IADD] = NIR_ALL_BUT_32, [NIR_OP_ISUB] = NIR_ALL_BUT_32, [NIR_OP_IMUL] = NIR_ALL_BUT_32, \
   [NIR_OP_IMUL_HIGH] = NIR_ALL_BUT_32, [NIR_OP_UMUL_HIGH] = NIR_ALL_BUT_32,                       \
   [NIR_OP_IABS] = NIR_ALL_BUT_32, [NIR_OP_UADD_SAT] = NIR_ALL_BUT_32,                             \
   [NIR_OP_IADD_SAT] = NIR_ALL_BUT_32, [NIR_OP_IMIN] = NIR_ALL_BUT_32,                             \
   [NIR_OP_IMAX] = NIR_ALL_BUT_32, [NIR_OP_UMIN] = NIR_ALL_BUT_32, [NIR_OP_UMAX] = NIR_ALL_BUT_32, \
   [NIR_OP_IAND] = NIR_ALL_BUT_32, [NIR_OP_IOR] = NIR_ALL_BUT_32, [NIR_OP_IXOR] = NIR_ALL_BUT_32,  \
   [NIR_OP_INOT] = NIR_ALL_BUT_32, [NIR_OP_ISHL] = NIR_ALL_BUT_32, [NIR_OP_ISHR] = NIR_ALL_BUT_32, \
   [NIR_OP_USHR] = NIR_ALL_BUT_32, [NIR_OP_BIT_REVERSE] = NIR_ALL_BUT_32,                          \
   [NIR_OP_BIT_COUNT] = NIR_ALL_BUT_32, [NIR_OP_FIND_LSB] = NIR_ALL_BUT_32,                        \
   [NIR_OP_UFIND_MSB] = NIR_ALL_BUT_32, [NIR_OP_IEQ] = 1 | NIR_ALL_BUT_32,                         \
   [NIR_OP_INE] = 1 | NIR_ALL_BUT_32, [NIR_OP_ILT] = NIR_ALL_BUT_32,                               \
   [NIR_OP_IGE] = NIR_ALL_BUT_32, [NIR_OP_ULT] = NIR_ALL_BUT_32, [NIR_OP_UGE] = NIR_ALL_BUT_32,    \
                                                                                                   \
   [NIR_OP_SELECT] = 64, [NIR_OP_I2I] = 64, [NIR_OP_B2I] = 64, [NIR_OP_F2I] = 64,                  \
   [NIR_OP_F2U] = 64, [NIR_OP_I2F] = 64, [NIR_OP_U2F] = 64,                                        \
                                                                                                   \
   [NIR_OP_FRCP] = 16, [NIR_OP_FRSQ] = 16, [NIR_OP_FSQRT] = 16, [NIR_OP_FEXP2] = 16,               \
   [NIR_OP_FLOG2] = 16, [NIR_OP_FSIN] = 16, [NIR_OP_FCOS] = 16, [NIR_OP_FFLOOR] = 16,              \
   [NIR_OP_FTRUNC] = 16, [NIR_OP_FROUND_EVEN] = 16, [NIR_OP_FFRACT] = 16,                          \
   [NIR_OP_FSIN_TURNS] = NIR_EVERY_SIZE, [NIR_OP_FCOS_TURNS] = NIR_EVERY_SIZE
/* clang-format on */

/* With more than this, SIMD16 code would not fit SIMD32. */
#define REGISTER_OPTIONS .free_registers = 26 * 16, .uniform_file = NIR_UNIFORM_ALL

static const nir_options tgl_options = {
   .lower_sizes = {LACKED_BY_BOTH, [NIR_OP_BIT_SELECT] = NIR_EVERY_SIZE},
   .divides = true,
   REGISTER_OPTIONS};
static const nir_options dg2_options = {
   .lower_sizes = {LACKED_BY_BOTH, [NIR_OP_BIT_SELECT] = NIR_ALL_BUT_32}, REGISTER_OPTIONS};

static bool
lower(nir_builder *b, intel_gen gen, const compiler_backend_input *input, const nir_instr *old,
      const nir_value *src, nir_value *dst)
{
   bool is_reduction = old->op == NIR_OP_REDUCE || old->op == NIR_OP_INCLUSIVE_SCAN ||
                       old->op == NIR_OP_EXCLUSIVE_SCAN;
   if (!is_reduction)
      return intel_lower_nir(b, gen, input, old, src, dst);
   if (old->imm != NIR_OP_IMUL)
      return nir_lower_reduction(b, old, src, dst);

   /* No one instruction multiplies two dwords. */
   *dst = nir_reduce_lane_by_lane(b, old, src[0]);
   return true;
}

/* Most loads have no message that leaves a scalar. A wrong guess only costs instructions. */
static bool
lands_in_lanes(const nir_shader *shader, const nir_instr *instr, intel_gen gen)
{
   bool is_device = instr->op == NIR_OP_LOAD_BUFFER || instr->op == NIR_OP_LOAD_GLOBAL;
   if (!is_device)
      return nir_op_has(instr->op, NIR_PROP_READS);
   if (instr->bit_size < 32 || (instr->flags & (NIR_FLAG_COHERENT | NIR_FLAG_VOLATILE)))
      return true;
   const nir_instr *buffer = nir_instr_of(shader, nir_srcs(shader, instr)[0]);
   return gen == INTEL_TGL &&
          (buffer->op != NIR_OP_LOAD_DESCRIPTOR || !(buffer->flags & NIR_FLAG_READ_ONLY));
}

/* What will be kept in lanes counts as divergent. intel_select_flow.c explains why that includes
 * the phis of merges.
 */
static void
analyze_divergence(nir_shader *shader, intel_gen gen)
{
   nir_instr *instrs = shader->code.instrs.data;
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      if (instrs[i].op == NIR_OP_PHI ? instrs[nir_phi_marker(&instrs[i], i)].op != NIR_OP_LOOP
                                     : lands_in_lanes(shader, &instrs[i], gen))
         instrs[i].flags |= NIR_FLAG_DIVERGENT;
   }
   nir_analyze_divergence(shader);
}

static unsigned
narrowest_width(const nir_shader *shader, const compiler_backend_input *input, unsigned widest)
{
   if (shader->info.stage != SHADER_STAGE_COMPUTE)
      return input->stage->required_subgroup_size ? widest : MIN_WIDTH;

   uint32_t invocations = nir_count_invocations(shader);
   if (invocations > widest * MAX_WORKGROUP_THREADS) {
      util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED,
                    "a workgroup of %u invocations in subgroups of %u: at most %u subgroups fit",
                    invocations, widest, MAX_WORKGROUP_THREADS);
   }
   return input->may_narrow && invocations <= MIN_WIDTH * MAX_WORKGROUP_THREADS ? MIN_WIDTH
                                                                                : widest;
}

static uint32_t
max_scratch_per_thread(intel_gen gen)
{
   return gen == INTEL_TGL ? INTEL_TGL_MAX_SCRATCH : INTEL_DG2_MAX_SCRATCH;
}

/* Takes the widest width whose values fit the registers, and spills only at the narrowest. */
static intel_program *
select_and_allocate(const nir_shader *shader, const compiler_backend_input *input, intel_gen gen)
{
   const uint32_t *uses = nir_count_uses(shader);
   unsigned width = MIN2(shader->info.subgroup_size, intel_max_width(shader, input));
   unsigned narrowest = narrowest_width(shader, input, width);
   while (width > narrowest && shader->info.scratch_size * width > max_scratch_per_thread(gen))
      width /= 2;

   unsigned uniform_slack = 0;
   for (bool avoids_uniforms = false;;) {
      util_arena_mark mark = util_arena_save(&shader->job->arena);
      intel_program *program = intel_program_create(shader, input, gen, width);
      program->avoids_uniforms = avoids_uniforms;
      program->uniform_slack = uniform_slack;
      intel_select(program, shader, uses);

      intel_fit fit = intel_allocate(program, width == narrowest);
      if (fit == INTEL_FITS)
         return program;
      if (fit == INTEL_UNIFORM_VALUE_MOVED && !uniform_slack && !avoids_uniforms) {
         uniform_slack = UNIFORM_SLACK_GRFS;
      } else if (fit != INTEL_TOO_MANY_LANE_VALUES && !avoids_uniforms) {
         avoids_uniforms = true;
         uniform_slack = 0;
      } else if (width > narrowest) {
         width /= 2;
         if (input->analysis)
            input->analysis->was_narrowed = true;
      } else {
         util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED,
                       "the shader's inputs take %u of %u registers, which leaves too few",
                       program->payload_grfs, INTEL_NUM_GRFS);
      }
      util_arena_restore(&shader->job->arena, mark);
   }
}

static uint32_t
scratch_per_thread(const intel_program *program)
{
   uint64_t bytes = (uint64_t)program->scratch_size * program->width;
   uint32_t limit = max_scratch_per_thread(program->gen);
   if (bytes > limit) {
      util_job_fail(program->job, UTIL_ERROR_UNSUPPORTED,
                    "%u bytes of private memory: each of %u lanes has at most %u",
                    program->scratch_size, program->width, limit / program->width);
   }
   return bytes ? 2u << util_log2(MAX2(bytes, MIN_SCRATCH_BYTES) - 1) : 0;
}

static void
compile(nir_shader *shader, const compiler_backend_input *input, intel_gen gen,
        compiler_binary *binary)
{
   util_job *job = shader->job;
   analyze_divergence(shader, gen);
   util_arena_mark mark = util_arena_save(&job->scratch);
   intel_program *program = select_and_allocate(shader, input, gen);
   util_arena_restore(&job->scratch, mark);
   program->info.scratch_bytes_per_thread = scratch_per_thread(program);
   intel_generate(program);

   binary->info = (compiler_shader_info){
      .stage = program->stage,
      .subgroup_size = program->width,
      .shared_size = program->shared_size,
      .scratch_size = program->scratch_size,
      .reads_root_memory = program->reads_root_memory,
      .reads_num_workgroups = program->reads_num_workgroups,
      .stats = program->stats,
   };
   binary->info.stats.waves = gen == INTEL_TGL ? 7 : 8; /* the threads of one execution unit */
   memcpy(binary->info.workgroup_size, shader->info.workgroup_size,
          sizeof(shader->info.workgroup_size));
   memcpy(binary->info.vendor, &program->info, sizeof(program->info));

   intel_code code = {.gen = gen,
                      .instrs = program->code,
                      .constant_data = shader->constant_data.data,
                      .constant_size = shader->constant_data.count,
                      .analysis = input->analysis};
   intel_assemble(job, &code, input->flags & COMPILER_VALIDATE, binary);
}

#define DEFINE_TARGET(chip, gen, text)                                                             \
   static bool lower_##chip(nir_builder *b, const compiler_backend_input *input,                   \
                            const nir_instr *old, const nir_value *src, nir_value *dst)            \
   {                                                                                               \
      return lower(b, gen, input, old, src, dst);                                                  \
   }                                                                                               \
   static void compile_##chip(nir_shader *shader, const compiler_backend_input *input,             \
                              compiler_binary *binary)                                             \
   {                                                                                               \
      compile(shader, input, gen, binary);                                                         \
   }                                                                                               \
   static void disassemble_##chip(util_job *job, const uint8_t *code, size_t size, uint32_t width, \
                                  util_text *out)                                                  \
   {                                                                                               \
      intel_disassemble(job, gen, code, size, out);                                                \
   }                                                                                               \
   static const uint8_t *write_elf_##chip(util_job *job, const compiler_binary *binary,            \
                                          const char *symbol, size_t *size)                        \
   {                                                                                               \
      return intel_write_elf(job, gen, binary, symbol, size);                                      \
   }                                                                                               \
   static const uint8_t *read_elf_##chip(util_job *job, const uint8_t *file, size_t size,          \
                                         size_t *code_size, uint32_t *width)                       \
   {                                                                                               \
      return intel_read_elf(job, gen, file, size, code_size, width);                               \
   }                                                                                               \
   const compiler_target intel_target_##chip = {                                                   \
      .name = #chip,                                                                               \
      .description = text,                                                                         \
      .nir_options = &chip##_options,                                                              \
      .min_subgroup_size = MIN_WIDTH,                                                              \
      .max_subgroup_size = 32,                                                                     \
      .subgroup_size = 16,                                                                         \
      .max_workgroup_invocations = 1024,                                                           \
      .max_shared_size = 64 * 1024,                                                                \
      .max_vertex_attributes = 16,                                                                 \
      .descriptor_sizes =                                                                          \
         {                                                                                         \
            [SHADER_DESCRIPTOR_SAMPLER] = INTEL_DESCRIPTOR_BYTES,                                  \
            [SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER] = 2 * INTEL_DESCRIPTOR_BYTES,               \
            [SHADER_DESCRIPTOR_SAMPLED_IMAGE] = INTEL_DESCRIPTOR_BYTES,                            \
            [SHADER_DESCRIPTOR_STORAGE_IMAGE] = INTEL_DESCRIPTOR_BYTES,                            \
            [SHADER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = INTEL_DESCRIPTOR_BYTES,                     \
            [SHADER_DESCRIPTOR_STORAGE_TEXEL_BUFFER] = INTEL_DESCRIPTOR_BYTES,                     \
            [SHADER_DESCRIPTOR_UNIFORM_BUFFER] = INTEL_DESCRIPTOR_BYTES,                           \
            [SHADER_DESCRIPTOR_STORAGE_BUFFER] = INTEL_DESCRIPTOR_BYTES,                           \
            [SHADER_DESCRIPTOR_INPUT_ATTACHMENT] = INTEL_DESCRIPTOR_BYTES,                         \
         },                                                                                        \
      .cost = &intel_cost_model_##chip,                                                            \
      .lower = lower_##chip,                                                                       \
      .compile = compile_##chip,                                                                   \
      .disassemble = disassemble_##chip,                                                           \
      .write_elf = write_elf_##chip,                                                               \
      .read_elf = read_elf_##chip,                                                                 \
   }

DEFINE_TARGET(tgl, INTEL_TGL, "Intel Gen12 (Tiger Lake)");
DEFINE_TARGET(dg2, INTEL_DG2, "Intel Gen12.5 (DG2, Arc A770)");
