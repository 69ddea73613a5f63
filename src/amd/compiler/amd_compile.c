/* The gfx1030 target, and the order of its passes. */
#include "amd/compiler/amd_allocate.h"
#include "amd/compiler/amd_cost.h"
#include "amd/compiler/amd_elf.h"
#include "amd/compiler/amd_nir.h"
#include "amd/compiler/amd_passes.h"
#include "amd/compiler/amd_select.h"
#include "amd/isa/amd_decode.h"
#include "compiler/nir/nir_subgroups.h"
#include "compiler/nir/nir_validate.h"

/* ds_bpermute and the DPP and permlane patterns stay within this many lanes, even in wave64. */
#define SHUFFLE_SPAN 32
#define MAX_SHARED_SIZE (64 * 1024)

static const nir_options gfx1030_options = {
   .lower_sizes =
      {
         [NIR_OP_UDIV] = NIR_EVERY_SIZE,
         [NIR_OP_UMOD] = NIR_EVERY_SIZE,
         [NIR_OP_IDIV] = NIR_EVERY_SIZE,
         [NIR_OP_IREM] = NIR_EVERY_SIZE,
         [NIR_OP_IMOD] = NIR_EVERY_SIZE,
         [NIR_OP_FSIGN] = NIR_EVERY_SIZE,
         [NIR_OP_FSIN] = NIR_EVERY_SIZE,
         [NIR_OP_FCOS] = NIR_EVERY_SIZE,
         [NIR_OP_SUDOT_4X8] = NIR_EVERY_SIZE,
         [NIR_OP_IMUL_HIGH] = NIR_ALL_BUT_32,
         [NIR_OP_UMUL_HIGH] = NIR_ALL_BUT_32,
         [NIR_OP_UADD_SAT] = NIR_ALL_BUT_32,
         [NIR_OP_USUB_SAT] = NIR_ALL_BUT_32,
         [NIR_OP_IADD_SAT] = NIR_ALL_BUT_32,
         [NIR_OP_BIT_REVERSE] = NIR_ALL_BUT_32,
         [NIR_OP_IMIN] = 64,
         [NIR_OP_IMAX] = 64,
         [NIR_OP_UMIN] = 64,
         [NIR_OP_UMAX] = 64,
         [NIR_OP_IABS] = 64,
         [NIR_OP_ISIGN] = 64,
         [NIR_OP_UFIND_MSB] = 64,
         [NIR_OP_IFIND_MSB] = 64,
         [NIR_OP_BIT_SELECT] = 64,
         [NIR_OP_F2I] = 64,
         [NIR_OP_F2U] = 64,
         [NIR_OP_I2F] = 64,
         [NIR_OP_U2F] = 64,
      },
   .free_registers = 32 * 64,
   .uniform_file = NIR_UNIFORM_INTEGERS,
   .merges_breaks = true,
};

static bool
has_distant_lanes(const nir_shader *shader)
{
   return shader->info.subgroup_size > SHUFFLE_SPAN &&
          (shader->info.stage != SHADER_STAGE_COMPUTE ||
           nir_count_invocations(shader) > SHUFFLE_SPAN);
}

static bool
is_wide_shuffle(const nir_shader *shader, const nir_instr *instr)
{
   bool may_be_wide = instr->op == NIR_OP_SHUFFLE ||
                      (instr->op == NIR_OP_SHUFFLE_XOR && (instr->imm & SHUFFLE_SPAN));
   return may_be_wide && has_distant_lanes(shader);
}

/* The shared memory that wide shuffles go through, once one has asked for it. */
typedef struct shuffle_memory {
   uint32_t base;
   bool reserved;
} shuffle_memory;

static bool
reserve_shuffle_memory(nir_shader *shader, shuffle_memory *memory)
{
   nir_shader_info *info = &shader->info;
   if (memory->reserved || info->stage != SHADER_STAGE_COMPUTE)
      return memory->reserved;

   uint32_t invocations = nir_count_invocations(shader);
   memory->base = (uint32_t)util_align(info->shared_size, 4);
   uint32_t end = memory->base + 4 * (uint32_t)util_align(invocations, info->subgroup_size);
   memory->reserved = end <= MAX_SHARED_SIZE;
   if (memory->reserved)
      info->shared_size = end;
   return memory->reserved;
}

static bool
lower_shuffle(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   if (!is_wide_shuffle(b->shader, old))
      return false;
   nir_value lane = src[1];
   if (old->op == NIR_OP_SHUFFLE_XOR)
      lane = nir_ixor(b, nir_lane_id(b), nir_imm_int(b, old->imm, 32));
   shuffle_memory *memory = b->data;
   if (reserve_shuffle_memory(b->shader, memory))
      dst[0] = nir_build_shuffle_in_memory(b, src[0], lane, memory->base);
   else
      dst[0] = nir_build_wide_shuffle(b, src[0], lane, SHUFFLE_SPAN);
   return true;
}

static bool
lower(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   if (nir_op_has(old->op, NIR_PROP_ALU))
      return false;
   return nir_lower_reduction(b, old, src, dst) || lower_shuffle(b, old, src, dst);
}

/* Returns whether any subgroup operation has to be lowered. A shuffle from a uniform lane becomes a
 * read_lane first, which needs no lowering.
 */
static bool
prepare_subgroup_operations(nir_shader *shader)
{
   const bool *has = shader->has_op;
   if (!has[NIR_OP_REDUCE] && !has[NIR_OP_INCLUSIVE_SCAN] && !has[NIR_OP_EXCLUSIVE_SCAN] &&
       !has[NIR_OP_SHUFFLE] && !has[NIR_OP_SHUFFLE_XOR])
      return false;
   if (has[NIR_OP_SHUFFLE] && has_distant_lanes(shader))
      nir_analyze_divergence(shader);

   bool needs_lowering = false;
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      nir_instr *instr = &shader->code.instrs.data[i];
      if (instr->op == NIR_OP_SHUFFLE && has_distant_lanes(shader) &&
          !(nir_instr_of(shader, instr->src[1])->flags & NIR_FLAG_DIVERGENT)) {
         instr->op = NIR_OP_READ_LANE;
         instr->flags &= ~NIR_FLAG_DIVERGENT;
         shader->has_op[NIR_OP_READ_LANE] = true;
      }
      needs_lowering |= nir_is_unusual_reduction(instr) || is_wide_shuffle(shader, instr);
   }
   return needs_lowering;
}

static void
lower_nir(nir_shader *shader, const compiler_backend_input *input)
{
   amd_guard_stores(shader);
   if (prepare_subgroup_operations(shader))
      nir_rebuild(shader, lower, &(shuffle_memory){0});
   if (input->flags & COMPILER_VALIDATE)
      nir_validate(shader, "amd_lower");
   nir_analyze_divergence(shader);
}

static void
compile(nir_shader *shader, const compiler_backend_input *input, compiler_binary *binary)
{
   lower_nir(shader, input);
   amd_program *program = amd_program_create(shader, input, shader->info.subgroup_size);
   amd_select(program, shader);
   amd_allocate(program);
   amd_lower_reductions(program);
   amd_optimize_masks(program);
   amd_finish_program(program, binary);
}

const compiler_target amd_target_gfx1030 = {
   .name = "gfx1030",
   .description = "AMD RDNA2 (Navi 21)",
   .nir_options = &gfx1030_options,
   .min_subgroup_size = 32,
   .max_subgroup_size = 64,
   .subgroup_size = 64,
   .occupancy_unit = 32,
   .max_workgroup_invocations = 1024,
   .max_shared_size = MAX_SHARED_SIZE,
   .descriptor_sizes =
      {
         [SHADER_DESCRIPTOR_SAMPLER] = AMD_SAMPLER_DESCRIPTOR_BYTES,
         [SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER] =
            AMD_IMAGE_DESCRIPTOR_BYTES + AMD_SAMPLER_DESCRIPTOR_BYTES,
         [SHADER_DESCRIPTOR_SAMPLED_IMAGE] = AMD_IMAGE_DESCRIPTOR_BYTES,
         [SHADER_DESCRIPTOR_STORAGE_IMAGE] = AMD_IMAGE_DESCRIPTOR_BYTES,
         [SHADER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = AMD_BUFFER_DESCRIPTOR_BYTES,
         [SHADER_DESCRIPTOR_STORAGE_TEXEL_BUFFER] = AMD_BUFFER_DESCRIPTOR_BYTES,
         [SHADER_DESCRIPTOR_UNIFORM_BUFFER] = AMD_BUFFER_DESCRIPTOR_BYTES,
         [SHADER_DESCRIPTOR_STORAGE_BUFFER] = AMD_BUFFER_DESCRIPTOR_BYTES,
         [SHADER_DESCRIPTOR_INPUT_ATTACHMENT] = AMD_IMAGE_DESCRIPTOR_BYTES,
      },
   .cost = &amd_cost_model,
   .lower = amd_lower,
   .compile = compile,
   .disassemble = amd_disassemble,
   .write_elf = amd_write_elf,
   .read_elf = amd_read_elf,
};
