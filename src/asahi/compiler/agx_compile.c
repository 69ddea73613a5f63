/* The g13 target, and the order of its passes. */
#include "asahi/compiler/agx_cost.h"
#include "asahi/compiler/agx_elf.h"
#include "asahi/compiler/agx_nir.h"
#include "asahi/compiler/agx_passes.h"
#include "asahi/isa/agx_decode.h"
#include "compiler/nir/nir_validate.h"

/* A byte has zeros above it, which only some operations keep or can do without. */
static const nir_options g13_options = {
   .lower_sizes =
      {
         [NIR_OP_UDIV] = NIR_EVERY_SIZE,
         [NIR_OP_UMOD] = NIR_EVERY_SIZE,
         [NIR_OP_IDIV] = NIR_EVERY_SIZE,
         [NIR_OP_IREM] = NIR_EVERY_SIZE,
         [NIR_OP_IMOD] = NIR_EVERY_SIZE,
         [NIR_OP_FFRACT] = NIR_EVERY_SIZE,
         [NIR_OP_FSIN] = NIR_EVERY_SIZE,
         [NIR_OP_FCOS] = NIR_EVERY_SIZE,
         [NIR_OP_FLDEXP] = NIR_EVERY_SIZE,
         [NIR_OP_FFREXP_SIGNIFICAND] = NIR_EVERY_SIZE,
         [NIR_OP_FFREXP_EXPONENT] = NIR_EVERY_SIZE,
         [NIR_OP_F2F_RTZ] = NIR_EVERY_SIZE,
         [NIR_OP_IABS] = NIR_EVERY_SIZE,
         [NIR_OP_ISIGN] = NIR_EVERY_SIZE,
         [NIR_OP_FIND_LSB] = NIR_EVERY_SIZE,
         [NIR_OP_IFIND_MSB] = NIR_EVERY_SIZE,
         [NIR_OP_BIT_SELECT] = NIR_EVERY_SIZE,
         [NIR_OP_UDOT_4X8] = NIR_EVERY_SIZE,
         [NIR_OP_SDOT_4X8] = NIR_EVERY_SIZE,
         [NIR_OP_SUDOT_4X8] = NIR_EVERY_SIZE,
         [NIR_OP_UDOT_2X16] = NIR_EVERY_SIZE,
         [NIR_OP_SDOT_2X16] = NIR_EVERY_SIZE,
         [NIR_OP_IMUL_HIGH] = NIR_ALL_BUT_32,
         [NIR_OP_UMUL_HIGH] = NIR_ALL_BUT_32,
         [NIR_OP_BIT_REVERSE] = NIR_ALL_BUT_32,
         [NIR_OP_BIT_COUNT] = NIR_ALL_BUT_32,
         [NIR_OP_UFIND_MSB] = NIR_ALL_BUT_32,
         [NIR_OP_UADD_SAT] = 8 | 64,
         [NIR_OP_USUB_SAT] = 8 | 64,
         [NIR_OP_IADD_SAT] = 8 | 64,
         [NIR_OP_IMIN] = 8 | 64,
         [NIR_OP_IMAX] = 8 | 64,
         [NIR_OP_ILT] = 8 | 64,
         [NIR_OP_IGE] = 8 | 64,
         [NIR_OP_INOT] = 8 | 64,
         [NIR_OP_IADD] = 8,
         [NIR_OP_ISUB] = 8,
         [NIR_OP_IMUL] = 8,
         [NIR_OP_ISHL] = 8,
         [NIR_OP_ISHR] = 8,
         [NIR_OP_UMIN] = 64,
         [NIR_OP_UMAX] = 64,
         [NIR_OP_ULT] = 64,
         [NIR_OP_UGE] = 64,
         [NIR_OP_IEQ] = 64,
         [NIR_OP_INE] = 64,
         [NIR_OP_IAND] = 64,
         [NIR_OP_IOR] = 64,
         [NIR_OP_IXOR] = 64,
         [NIR_OP_SELECT] = 64,
         [NIR_OP_B2I] = 64,
         [NIR_OP_F2I] = 64,
         [NIR_OP_F2U] = 64,
         [NIR_OP_I2F] = 64,
         [NIR_OP_U2F] = 64,
      },
   .free_registers = 50 * AGX_SUBGROUP_SIZE,
   .prefers_halves = true,
   .buffers_are_addresses = true,
};

static void
check_float_controls(const nir_shader *shader)
{
   const nir_shader_info *info = &shader->info;
   const char *lack = info->preserve_denorms & 32 ? "preserve 32-bit denormals"
                      : info->flush_denorms & 16  ? "flush 16-bit denormals"
                      : info->round_to_zero       ? "round arithmetic towards zero"
                                                  : NULL;
   if (lack)
      util_job_fail(shader->job, UTIL_ERROR_UNSUPPORTED, "g13 cannot %s", lack);
}

static void
compile(nir_shader *shader, const compiler_backend_input *input, compiler_binary *binary)
{
   check_float_controls(shader);
   agx_lower_samples(shader, input);
   agx_lower_subgroups(shader);
   if (input->flags & COMPILER_VALIDATE)
      nir_validate(shader, "agx_lower");
   if (shader->has_op[NIR_OP_SHUFFLE])
      nir_analyze_divergence(shader);

   agx_program *program = agx_program_create(shader, input);
   const agx_flow *flow = agx_select(program, shader, true);
   if (program->preamble && !agx_allocate(program, program->preamble)) {
      program = agx_program_create(shader, input);
      flow = agx_select(program, shader, false);
   }
   if (program->preamble)
      agx_lower_copies(program->preamble);

   agx_allocate(program, program->mir);
   program->stats.copies = agx_lower_copies(program->mir);
   agx_lower_flow(program->mir, flow);
   agx_finish_program(program, binary);
}

const compiler_target agx_target_g13 = {
   .name = "g13",
   .description = "Apple AGX G13 (M1)",
   .nir_options = &g13_options,
   .min_subgroup_size = AGX_SUBGROUP_SIZE,
   .max_subgroup_size = AGX_SUBGROUP_SIZE,
   .subgroup_size = AGX_SUBGROUP_SIZE,
   .occupancy_unit = 1,
   .max_workgroup_invocations = 1024,
   .max_shared_size = 32 * 1024,
   .descriptor_sizes =
      {
         [SHADER_DESCRIPTOR_SAMPLER] = sizeof(agx_sampler_descriptor),
         [SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER] =
            sizeof(agx_image_descriptor) + sizeof(agx_sampler_descriptor),
         [SHADER_DESCRIPTOR_SAMPLED_IMAGE] = sizeof(agx_image_descriptor),
         [SHADER_DESCRIPTOR_STORAGE_IMAGE] = sizeof(agx_storage_descriptor),
         [SHADER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = sizeof(agx_image_descriptor),
         [SHADER_DESCRIPTOR_STORAGE_TEXEL_BUFFER] = sizeof(agx_storage_descriptor),
         [SHADER_DESCRIPTOR_UNIFORM_BUFFER] = sizeof(agx_buffer_descriptor),
         [SHADER_DESCRIPTOR_STORAGE_BUFFER] = sizeof(agx_buffer_descriptor),
         [SHADER_DESCRIPTOR_INPUT_ATTACHMENT] = sizeof(agx_image_descriptor),
      },
   .cost = &agx_cost_model,
   .lower = agx_lower,
   .compile = compile,
   .disassemble = agx_disassemble,
   .write_elf = agx_write_elf,
   .read_elf = agx_read_elf,
};
