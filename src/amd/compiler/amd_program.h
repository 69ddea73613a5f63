/* A shader on its way through the RDNA2 back end, and the passes that finish it.
 * amd/isa/amd_isa.h gives the operands and immediates of each instruction format.
 *
 * Control flow. A block goes to its linear successors, and amd_assemble lays the branches down:
 * - with no successor, it ends in s_endpgm;
 * - with one, it has no branch instruction;
 * - with two, it ends in an s_cbranch, which goes to the second when taken and to the first when
 *   not. Its imm[1] holds amd_branch_flags. SCC and VCC are dead where a block starts.
 */
#pragma once

#include "amd/compiler/amd_compiler.h"
#include "amd/isa/amd_isa.h"

enum {
   AMD_FILE_SGPR, /* lives on the linear graph */
   AMD_FILE_VGPR, /* lives on the logical graph */
};

/* A pair of SGPRs outside the file, for what one MIR instruction expands to, such as a long
 * branch. Nothing stays in them from one MIR instruction to the next.
 */
#define AMD_REG_TEMP 104

/* In a fragment shader, another such pair: the lanes that are neither helpers nor discarded. */
#define AMD_REG_LIVE_LANES 102

extern const mir_target amd_mir_target;

typedef enum amd_branch_flags {
   /* The branch only saves time: going on to the next block would give the same results. It is
    * dropped if it skips no more than a few ALU instructions.
    */
   AMD_BRANCH_OPTIONAL = 1 << 0,
} amd_branch_flags;

/* imm[0] of p_memory_wait. It becomes nothing if no such access can be in flight. */
typedef enum amd_wait_flags {
   AMD_WAIT_LOADS = 1 << 0,  /* vector loads and returning atomics */
   AMD_WAIT_STORES = 1 << 1, /* vector stores and other atomics */
   AMD_WAIT_SHARED = 1 << 2,
   AMD_WAIT_SCALAR_LOADS = 1 << 3,
} amd_wait_flags;

/* The FLOAT_MODE field of RSRC1. Zero rounds to even and flushes all denormals. */
typedef enum amd_float_mode {
   AMD_ROUND_TO_ZERO_32 = 3 << 0,
   AMD_ROUND_TO_ZERO_16 = 3 << 2,
   AMD_KEEP_DENORMS_32 = 3 << 4,
   AMD_KEEP_DENORMS_16 = 3 << 6,
} amd_float_mode;

typedef struct amd_program {
   util_job *job;
   mir_shader *mir;
   const compiler_backend_input *input;
   shader_stage stage;
   unsigned wave_size;
   unsigned float_mode; /* amd_float_mode */
   uint32_t workgroup_size[3];

   uint32_t shared_size; /* bytes per workgroup */
   /* Bytes per lane. It starts as the size of the private arrays, and spills go above them. */
   uint32_t scratch_size;
   /* VGPRs that lowering after allocation uses in all lanes; see amd_wave_vgpr. */
   uint32_t num_wave_vgprs;
   const uint8_t *constant_data;
   uint32_t constant_data_size;

   /* The ABI. */
   amd_shader_info info;
   uint32_t num_system_sgprs;                 /* after the user SGPRs, without the scratch offset */
   uint32_t num_input_sgprs, num_input_vgprs; /* all that the hardware writes */
   bool reads_root_memory, reads_num_workgroups;

   /* Lowering counts its `copies` here. amd_finish_program fills in the rest. */
   compiler_stats stats;
} amd_program;

/* A program with no blocks yet. It takes its stage, sizes and float mode from the NIR. */
amd_program *amd_program_create(const nir_shader *shader, const compiler_backend_input *input,
                                unsigned wave_size);

/* The size of a lane mask, in SGPRs. */
static inline unsigned
amd_mask_size(const amd_program *program)
{
   return program->wave_size / 32;
}

/* After allocation: the register of a whole-wave VGPR. They lie above the allocator's, which must
 * leave room for them.
 */
static inline unsigned
amd_wave_vgpr(const amd_program *program, unsigned index)
{
   return AMD_REG_V0 + program->mir->files[AMD_FILE_VGPR].high_water + index;
}

/* How many waves fit one SIMD unit, given their VGPRs and the workgroup's shared memory. */
unsigned amd_waves_per_simd(const amd_program *program, unsigned num_vgprs);

/* The most VGPRs with which that many waves fit. It is lowered so that a whole workgroup fits. */
unsigned amd_max_vgprs(const amd_program *program, unsigned waves);

/* Runs the three passes below, and describes the result. Only hardware instructions may be left,
 * and p_memory_wait, p_constant_address, p_exit_unless_scc and MIR_OP_INPUT.
 */
void amd_finish_program(amd_program *program, compiler_binary *binary);

void amd_set_up_scratch(amd_program *program);
void amd_insert_waits(amd_program *program);
void amd_assemble(amd_program *program, compiler_binary *binary);

/* Decodes the finished code, and fails if it names a register beyond the counts that it reports. */
void amd_check_register_counts(util_job *job, const compiler_binary *binary);
