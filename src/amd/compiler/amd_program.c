/* A program's beginning and end: its float mode, its occupancy, and the registers that describe it
 * to the hardware.
 */
#include "amd/compiler/amd_program.h"

#include "compiler/nir/nir.h"

/* A workgroup runs on one workgroup processor. */
#define SIMDS_PER_PROCESSOR 4
#define SHARED_BYTES_PER_PROCESSOR (128 * 1024)
#define WORKGROUPS_PER_PROCESSOR 32
#define WAVES_PER_SIMD 16
#define LANE_REGISTERS_PER_SIMD (1024 * 32)

#define SHARED_FIELD_UNIT 512
#define SHARED_ALLOCATION_UNIT 1024
#define SCRATCH_UNIT 1024
#define MAX_SCRATCH_PER_WAVE (8191 * SCRATCH_UNIT)

#define RSRC1_FLOAT_MODE(mode) ((mode) << 12)
#define RSRC1_DX10_CLAMP (1u << 21)
#define RSRC1_PS_MEM_ORDERED (1u << 25)
#define RSRC1_VS_MEM_ORDERED (1u << 27)
#define RSRC1_CS_WGP_MODE (1u << 29)
#define RSRC1_CS_MEM_ORDERED (1u << 30)
#define RSRC2_SCRATCH_EN 1u
#define RSRC2_USER_SGPRS(count) (((count)&31) << 1 | ((count) >> 5) << 27)
#define RSRC2_CS_LDS_SIZE(units) ((units) << 15)

#define REGISTER_FILES(num_sgprs)                                                                  \
   {                                                                                               \
      .files = {[AMD_FILE_SGPR] = {"s", MIR_LINEAR, 0, num_sgprs, 4},                              \
                [AMD_FILE_VGPR] = {"v", MIR_LOGICAL, AMD_REG_V0, AMD_NUM_VGPRS, 1}},               \
      .num_files = 2, .op_name = amd_op_name,                                                      \
   }

const mir_target amd_mir_target = REGISTER_FILES(AMD_REG_TEMP);
static const mir_target fragment_target = REGISTER_FILES(AMD_REG_LIVE_LANES);

/* Flushing 32-bit denormals is the default because the output multipliers need it. */
static unsigned
choose_float_mode(const nir_shader_info *info)
{
   return (info->round_to_zero & 32 ? AMD_ROUND_TO_ZERO_32 : 0) |
          (info->round_to_zero & 16 ? AMD_ROUND_TO_ZERO_16 : 0) |
          (info->preserve_denorms & 32 ? AMD_KEEP_DENORMS_32 : 0) |
          (info->flush_denorms & 16 ? 0 : AMD_KEEP_DENORMS_16);
}

amd_program *
amd_program_create(const nir_shader *shader, const compiler_backend_input *input,
                   unsigned wave_size)
{
   bool fragment = shader->info.stage == SHADER_STAGE_FRAGMENT;
   amd_program *program = util_new(&shader->job->arena, amd_program, 1);
   memset(program, 0, sizeof(*program));
   program->job = shader->job;
   program->mir = mir_shader_create(shader->job, fragment ? &fragment_target : &amd_mir_target);
   program->input = input;
   program->stage = shader->info.stage;
   program->wave_size = wave_size;
   program->float_mode = choose_float_mode(&shader->info);
   memcpy(program->workgroup_size, shader->info.workgroup_size, sizeof(program->workgroup_size));
   program->shared_size = shader->info.shared_size;
   program->scratch_size = shader->info.scratch_size;
   program->constant_data = shader->constant_data.data;
   program->constant_data_size = shader->constant_data.count;
   return program;
}

static unsigned
waves_per_workgroup(const amd_program *program)
{
   const uint32_t *size = program->workgroup_size;
   return program->stage == SHADER_STAGE_COMPUTE
             ? MAX2(DIV_ROUND_UP(size[0] * size[1] * size[2], program->wave_size), 1)
             : 1;
}

static unsigned
vgpr_allocation_unit(const amd_program *program)
{
   return 512 / program->wave_size;
}

unsigned
amd_waves_per_simd(const amd_program *program, unsigned num_vgprs)
{
   unsigned allocated = (unsigned)util_align(MAX2(num_vgprs, 1), vgpr_allocation_unit(program));
   unsigned waves = MIN2(LANE_REGISTERS_PER_SIMD / program->wave_size / allocated, WAVES_PER_SIMD);

   unsigned group_waves = waves_per_workgroup(program);
   unsigned groups = waves * SIMDS_PER_PROCESSOR / group_waves;
   if (group_waves > 1)
      groups = MIN2(groups, WORKGROUPS_PER_PROCESSOR);
   if (program->shared_size) {
      unsigned bytes = (unsigned)util_align(program->shared_size, SHARED_ALLOCATION_UNIT);
      groups = MIN2(groups, SHARED_BYTES_PER_PROCESSOR / bytes);
   }
   return DIV_ROUND_UP(groups * group_waves, SIMDS_PER_PROCESSOR);
}

unsigned
amd_max_vgprs(const amd_program *program, unsigned waves)
{
   waves = MAX2(waves, DIV_ROUND_UP(waves_per_workgroup(program), SIMDS_PER_PROCESSOR));
   unsigned share = LANE_REGISTERS_PER_SIMD / program->wave_size / waves;
   return MIN2(share - share % vgpr_allocation_unit(program), AMD_NUM_VGPRS);
}

static void
add_scalar(amd_program *program, mir_instr_vec *instrs, amd_op op, uint32_t immediate,
           const unsigned *regs)
{
   const amd_op_info *info = &amd_op_infos[op];
   mir_instr *instr = mir_new_instr(program->mir, op, info->num_defs, info->num_srcs);
   instr->imm[0] = immediate;
   for (unsigned i = 0; i < info->num_defs + info->num_srcs; i++)
      instr->operands[i] = mir_reg(regs[i], 1);
   util_vec_push(&program->job->arena, instrs, instr);
}

/* Adds the scratch address to the user SGPRs. The hardware then puts the system SGPRs two higher
 * than the code expects, and this wave's offset into the scratch memory after them.
 */
void
amd_set_up_scratch(amd_program *program)
{
   if (!program->scratch_size)
      return;

   amd_shader_info *info = &program->info;
   unsigned low = info->num_user_sgprs, high = low + 1;
   unsigned offset = high + 1 + program->num_system_sgprs;
   info->user_sgpr_root_words[info->num_user_sgprs++] = SHADER_ROOT_WORD(scratch_address);
   info->user_sgpr_root_words[info->num_user_sgprs++] = SHADER_ROOT_WORD(scratch_address) + 1;
   program->num_input_sgprs = offset + 1;

   mir_instr_vec code = {0}, *body = &program->mir->blocks.data[0].instrs;
   add_scalar(program, &code, AMD_OP_S_ADD_U32, 0, (unsigned[]){low, low, offset});
   add_scalar(program, &code, AMD_OP_S_ADDC_U32, 0, (unsigned[]){high, high, high});
   util_vec_last(&code)->operands[2] = mir_const(0, 1);
   add_scalar(program, &code, AMD_OP_S_SETREG_B32, AMD_HWREG(AMD_HWREG_FLAT_SCRATCH_LO, 0, 32),
              &low);
   add_scalar(program, &code, AMD_OP_S_SETREG_B32, AMD_HWREG(AMD_HWREG_FLAT_SCRATCH_HI, 0, 32),
              &high);
   for (unsigned reg = low; reg + 2 < offset; reg++)
      add_scalar(program, &code, AMD_OP_S_MOV_B32, 0, (unsigned[]){reg, reg + 2});
   for (uint32_t i = 0; i < body->count; i++)
      util_vec_push(&program->job->arena, &code, body->data[i]);
   *body = code;
}

static void
count_registers(amd_program *program)
{
   const mir_shader *mir = program->mir;
   compiler_stats *stats = &program->stats;
   unsigned vgprs = mir->files[AMD_FILE_VGPR].high_water + program->num_wave_vgprs;

   stats->registers = MAX2(vgprs, MAX2(program->num_input_vgprs, 1));
   stats->scalar_registers = MAX2(mir->files[AMD_FILE_SGPR].high_water, program->num_input_sgprs);
   stats->spills = mir->files[AMD_FILE_VGPR].spills;
   stats->scalar_spills = mir->files[AMD_FILE_SGPR].spills;
   stats->fills = mir->files[AMD_FILE_VGPR].fills + mir->files[AMD_FILE_SGPR].fills;
   stats->splits = mir->splits;
   stats->waves = amd_waves_per_simd(program, stats->registers);
}

/* Adds to the fields that the ABI has set. Every wave gets all the SGPRs, so they have no field. */
static void
finish_resource_words(amd_program *program)
{
   static const uint32_t stage_bits[SHADER_STAGE_COUNT] = {
      [SHADER_STAGE_VERTEX] = RSRC1_VS_MEM_ORDERED,
      [SHADER_STAGE_FRAGMENT] = RSRC1_PS_MEM_ORDERED,
      [SHADER_STAGE_COMPUTE] = RSRC1_CS_MEM_ORDERED | RSRC1_CS_WGP_MODE,
   };
   amd_shader_info *info = &program->info;
   uint64_t scratch =
      util_align((uint64_t)program->scratch_size * program->wave_size, SCRATCH_UNIT);
   if (scratch > MAX_SCRATCH_PER_WAVE) {
      util_job_fail(program->job, UTIL_ERROR_UNSUPPORTED,
                    "the shader needs %u bytes of private memory per invocation; the limit is %u",
                    program->scratch_size, MAX_SCRATCH_PER_WAVE / program->wave_size);
   }

   info->scratch_bytes_per_wave = (uint32_t)scratch;
   info->rsrc1 |= (program->stats.registers - 1) / (256 / program->wave_size) | RSRC1_DX10_CLAMP |
                  RSRC1_FLOAT_MODE(program->float_mode) | stage_bits[program->stage];
   info->rsrc2 |= RSRC2_USER_SGPRS(info->num_user_sgprs) | (scratch ? RSRC2_SCRATCH_EN : 0) |
                  RSRC2_CS_LDS_SIZE(DIV_ROUND_UP(program->shared_size, SHARED_FIELD_UNIT));
}

void
amd_finish_program(amd_program *program, compiler_binary *binary)
{
   amd_set_up_scratch(program);
   count_registers(program);
   finish_resource_words(program);
   amd_insert_waits(program);
   amd_assemble(program, binary);

   compiler_shader_info *info = &binary->info;
   memset(info, 0, sizeof(*info));
   info->stage = program->stage;
   info->subgroup_size = program->wave_size;
   memcpy(info->workgroup_size, program->workgroup_size, sizeof(info->workgroup_size));
   info->shared_size = program->shared_size;
   info->scratch_size = program->scratch_size;
   info->reads_root_memory = program->reads_root_memory;
   info->reads_num_workgroups = program->reads_num_workgroups;
   info->stats = program->stats;
   memcpy(info->vendor, &program->info, sizeof(program->info));

   if (program->input->flags & COMPILER_VALIDATE)
      amd_check_register_counts(program->job, binary);
}
