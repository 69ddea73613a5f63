/* NIR: scalar SSA with structured control flow, in one flat array.
 *
 * A value is the position of the instruction that defines it. An instruction with n results is
 * followed by n - 1 `result` instructions, so its results are consecutive values.
 *
 * Control flow is markers in the same array. Each marker's `imm` links it to another:
 *
 *    if c ... else(args) ... end_if(args) phis      if -> else -> end_if -> if
 *    block ... end_block(args) phis                 block <-> end_block
 *    loop(args) phis ... end_loop(args)             loop <-> end_loop
 *    break c (args)                                 break -> block
 *
 * `break` sends the lanes for which c holds to the end of any enclosing block, where they wait for
 * the others. That is also how a shader returns, continues, or leaves a switch. `end_loop` always
 * goes back, so only a break leaves a loop.
 *
 * A marker that ends an edge carries the edge's arguments as its sources (a break's follow its
 * condition). Phi k, which has no sources, takes argument k of the edge that the lane came by. A
 * marker that no lane can fall into has NIR_FLAG_UNREACHABLE and no arguments. Nothing but such a
 * marker, nops, constants and undefs follow an unconditional break, an end_loop, or a merge that no
 * edge reaches.
 *
 * Scopes are lexical: a value made in an arm, a block or a loop leaves it only as an argument.
 * Constants and undefs belong to no scope. While `has_regs` is set, a use need only be dominated by
 * its definition; nir_lower_regs_to_ssa restores the stricter rule.
 *
 * A shader may hold nops and dead code; nir_count_uses tells which instructions matter.
 */
#pragma once

#include "compiler/nir/nir_opcodes.h"
#include "compiler/shader_enums.h"
#include "util/job.h"

typedef struct nir_value {
   uint32_t id;
} nir_value;

/* An absent source. Instruction 0 is always a nop. */
#define NIR_NONE ((nir_value){0})

#define NIR_HANDLE_BITS 128
#define NIR_MAX_RESULTS 16
#define NIR_MAX_INSTRS (1u << 22)
#define NIR_MAX_SRCS UINT16_MAX

typedef enum nir_flags {
   /* On arithmetic. */
   NIR_FLAG_EXACT = 1 << 0,   /* only rewrites that keep every bit of a float result */
   NIR_FLAG_NO_WRAP = 1 << 1, /* an iadd that does not wrap as unsigned */
   /* On memory and image access, and resources. */
   NIR_FLAG_READ_ONLY = 1 << 0, /* nothing writes this memory while the shader runs */
   NIR_FLAG_COHERENT = 1 << 1,  /* other workgroups must see it, or it must see them */
   NIR_FLAG_VOLATILE = 1 << 2,
   NIR_FLAG_NON_UNIFORM = 1 << 3,
   NIR_FLAG_SUM_MAY_WRAP = 1 << 4,  /* the 32-bit offset plus the immediate, which is modulo 2^32 */
   NIR_FLAG_CAN_SPECULATE = 1 << 5, /* a load that cannot fault, even where no lane would run it */
   /* On markers. */
   NIR_FLAG_UNREACHABLE = 1 << 0,
   NIR_FLAG_HAS_EFFECTS =
      1 << 1, /* the builder's note that a block holds an effect, or a way out */
   /* Set by nir_analyze_divergence, and gone after the next rebuild. */
   NIR_FLAG_DIVERGENT = 1 << 7,
} nir_flags;

typedef struct nir_instr {
   uint16_t op;      /* nir_op */
   uint8_t bit_size; /* of each result: 1, 8, 16, 32, 64 or NIR_HANDLE_BITS */
   uint8_t flags;    /* nir_flags */
   uint16_t num_srcs;
   uint8_t num_results;
   uint8_t aux;
   uint32_t imm;
   /* Up to three sources, and NIR_NONE after them. With more, src[0].id is where they start in
    * nir_shader.operands. A constant has its low and high words here, zero-extended.
    */
   nir_value src[3];
} nir_instr;

static_assert(sizeof(nir_instr) == 24, "passes stream through these");

#define NIR_VARIADIC 0xff

/* nir_op_info.size is a number of bits, 0 for no result, or one of these. */
enum {
   NIR_SIZE_LIKE_FIRST = 0xf0,
   NIR_SIZE_LIKE_LAST,
   NIR_SIZE_DOUBLE,
   NIR_SIZE_HALF,
   NIR_SIZE_GIVEN
};

typedef struct nir_op_info {
   uint16_t properties; /* nir_op_property */
   uint8_t num_srcs;
   uint8_t size;
   uint8_t space; /* nir_space */
   uint8_t cost;  /* of running it for lanes that do not need it; large if that is not allowed */
   const char *name;
   const char *imm_name;
} nir_op_info;

extern const nir_op_info nir_op_infos[NIR_OP_COUNT];

/* The `aux` of a loop marker. */
typedef enum nir_loop_hint {
   NIR_LOOP_NO_HINT,
   NIR_LOOP_UNROLL,
   NIR_LOOP_DONT_UNROLL,
} nir_loop_hint;

typedef enum nir_atomic_op {
   NIR_ATOMIC_ADD,
   NIR_ATOMIC_IMIN,
   NIR_ATOMIC_UMIN,
   NIR_ATOMIC_IMAX,
   NIR_ATOMIC_UMAX,
   NIR_ATOMIC_AND,
   NIR_ATOMIC_OR,
   NIR_ATOMIC_XOR,
   NIR_ATOMIC_EXCHANGE,
   NIR_ATOMIC_COMPARE_EXCHANGE,
} nir_atomic_op;

typedef enum nir_barrier_flags {
   NIR_BARRIER_WORKGROUP = 1 << 0, /* wait until the whole workgroup is here */
   NIR_BARRIER_ACQUIRE = 1 << 1,
   NIR_BARRIER_RELEASE = 1 << 2,
   /* Which memory it orders. */
   NIR_BARRIER_SHARED_MEMORY = 1 << 3,
   NIR_BARRIER_DEVICE_MEMORY = 1 << 4,
   /* For whom; with neither, for the subgroup. */
   NIR_BARRIER_SCOPE_WORKGROUP = 1 << 5,
   NIR_BARRIER_SCOPE_DEVICE = 1 << 6,
} nir_barrier_flags;

typedef enum nir_interpolation {
   NIR_INTERPOLATE_CENTER,
   NIR_INTERPOLATE_CENTROID,
   NIR_INTERPOLATE_SAMPLE,
   NIR_INTERPOLATE_NO_PERSPECTIVE = 1 << 2, /* added to one of the above */
} nir_interpolation;

typedef enum nir_image_info {
   NIR_IMAGE_1D,
   NIR_IMAGE_2D,
   NIR_IMAGE_3D,
   NIR_IMAGE_CUBE,
   NIR_IMAGE_BUFFER,
   NIR_IMAGE_DIM_MASK = 7,
   NIR_IMAGE_ARRAYED = 1 << 3,
   NIR_IMAGE_MULTISAMPLED = 1 << 4,
   NIR_IMAGE_INTEGER = 1 << 5, /* its texels are integers */
} nir_image_info;

typedef enum nir_image_src {
   NIR_IMAGE_SRC_IMAGE,
   NIR_IMAGE_SRC_SAMPLER,
   NIR_IMAGE_SRC_COORD,                         /* up to four, as SPIR-V has them: layer last */
   NIR_IMAGE_SRC_LOD = NIR_IMAGE_SRC_COORD + 4, /* or the bias, or the sample */
   NIR_IMAGE_SRC_COMPARE,
   NIR_IMAGE_SRC_MIN_LOD,
   NIR_IMAGE_SRC_OFFSET,
   NIR_IMAGE_SRC_DDX = NIR_IMAGE_SRC_OFFSET + 3,
   NIR_IMAGE_SRC_DDY = NIR_IMAGE_SRC_DDX + 3,
   NIR_IMAGE_SRC_COUNT = NIR_IMAGE_SRC_DDY + 3,
   NIR_IMAGE_SRC_DATA = NIR_IMAGE_SRC_DDX, /* a store's texel, or an atomic's operand */
} nir_image_src;

/* A mutable scalar. */
typedef struct nir_reg {
   uint32_t id;
} nir_reg;

/* A private array of scalars of one size. */
typedef struct nir_var {
   uint32_t id;
} nir_var;

typedef struct nir_var_info {
   uint32_t length;
   uint8_t bit_size;
   /* If not NULL, the elements' values, and nothing stores to the array. */
   const uint64_t *constants;
} nir_var_info;

typedef struct nir_resource_info {
   uint32_t set, binding;
   uint32_t count; /* of the shader's array; 0 if it has no bound */
   /* What the shader takes from the binding, as a shader_descriptor_type. A combined descriptor is
    * used through two resources: a sampled image and a sampler.
    */
   uint8_t type;
} nir_resource_info;

typedef struct nir_position {
   uint32_t file;     /* an index in nir_shader.files */
   uint32_t line;     /* from 1; 0 for none */
   uint32_t variable; /* that first held the value: an index in nir_shader.names, plus 1 */
} nir_position;

typedef struct nir_source_file {
   const char *name;
   const char *text; /* or NULL */
} nir_source_file;

/* Which values that lanes agree on take no per-lane register. */
typedef enum nir_uniform_file {
   NIR_UNIFORM_NONE,
   NIR_UNIFORM_INTEGERS,
   NIR_UNIFORM_ALL,
} nir_uniform_file;

#define NIR_EVERY_SIZE (8 | 16 | 32 | 64)
#define NIR_ALL_BUT_32 (8 | 16 | 64)

typedef struct nir_options {
   /* For each ALU opcode, the sizes that the target lacks, ORed together. The size that counts is
    * the largest of the result's and the first source's.
    */
   uint8_t lower_sizes[NIR_OP_COUNT];
   /* The 32-bit registers, over all of its lanes, that a subgroup has at no cost in occupancy. */
   uint32_t free_registers;
   nir_uniform_file uniform_file;
   /* A 16-bit value takes half a register, and a product extends it for free. */
   bool prefers_halves;
   bool divides;       /* 32-bit quotients and remainders stay, unless the divisor is a constant */
   bool merges_breaks; /* a break costs more than joining two conditions does */
   bool buffers_are_addresses; /* so each lane may use another buffer */
   bool packs_shared; /* workgroup variables get no more alignment than their scalars need */
   bool verbatim; /* builders simplify nothing: for code that the optimiser is to be judged by */
} nir_options;

typedef struct nir_shader_info {
   shader_stage stage;
   uint32_t workgroup_size[3];
   uint32_t subgroup_size; /* 0 until it is chosen */
   uint32_t shared_size, scratch_size;
   /* Asked for by the shader's float controls: the sizes, ORed together. */
   uint8_t preserve_denorms, flush_denorms, round_to_zero;
   uint8_t num_clip_distances, num_cull_distances;
   /* Of a linked vertex shader: the slots that the fragment shader reads in each way. */
   uint64_t flat_slots, linear_slots, perspective_slots;
   bool early_fragment_tests;
   bool sample_shading;
} nir_shader_info;

typedef UTIL_VEC(nir_instr) nir_instr_vec;
typedef UTIL_VEC(nir_value) nir_value_vec;
typedef UTIL_VEC(nir_position) nir_position_vec;

typedef struct nir_code {
   nir_instr_vec instrs;
   nir_value_vec operands;
   nir_position_vec positions; /* one for each instruction, if the shader keeps them */
} nir_code;

/* Optimisations that tests have to be shown to reach. */
typedef enum nir_transform {
   NIR_UNROLLED,
   NIR_UNROLLED_IN_PART,
   NIR_PEELED,
   NIR_FLATTENED,
   NIR_BREAKS_TO_IFS,
   NIR_BREAKS_MERGED,
   NIR_STORE_FORWARDED,
   NIR_STORE_DROPPED,
   NIR_ATOMICS_COMBINED,
   NIR_ACCESSES_JOINED,
   NIR_SUNK,
   NIR_HOISTED,
   NIR_TRANSFORM_COUNT,
} nir_transform;

typedef struct nir_shader {
   util_job *job;
   const nir_options *options;
   nir_shader_info info;
   nir_code code;
   nir_code spare; /* what the next rebuild writes into */

   UTIL_VEC(uint8_t) reg_sizes;
   UTIL_VEC(nir_var_info) vars;
   UTIL_VEC(nir_resource_info) resources;
   UTIL_VEC(uint8_t) constant_data;
   UTIL_VEC(nir_source_file) files;
   UTIL_VEC(const char *) names;

   bool has_regs;
   bool keeps_positions;
   bool lowers_alu; /* from now on, builders expand what options->lower_sizes lists */
   /* The opcodes emitted by the last builder. A pass skips a shader that has none of its own. */
   bool has_op[NIR_OP_COUNT];
   bool had[NIR_TRANSFORM_COUNT];
} nir_shader;

nir_shader *nir_shader_create(util_job *job, shader_stage stage, const nir_options *options);
nir_reg nir_add_reg(nir_shader *shader, unsigned bit_size);
nir_var nir_add_var(nir_shader *shader, nir_var_info info);
uint32_t nir_add_resource(nir_shader *shader, nir_resource_info info);

/* For a back end that has no way to select the instruction. */
_Noreturn void nir_fail_unsupported(const nir_shader *shader, const nir_instr *instr,
                                    const char *target);

/* In a workgroup. */
static inline uint32_t
nir_count_invocations(const nir_shader *shader)
{
   const uint32_t *size = shader->info.workgroup_size;
   return size[0] * size[1] * size[2];
}

static inline bool
nir_is_none(nir_value value)
{
   return value.id == 0;
}

static inline bool
nir_same(nir_value a, nir_value b)
{
   return a.id == b.id;
}

/* Result `index` of the instruction whose first result is `first`. */
static inline nir_value
nir_nth(nir_value first, unsigned index)
{
   return (nir_value){first.id + index};
}

static inline bool
nir_op_has(unsigned op, unsigned properties)
{
   return nir_op_infos[op].properties & properties;
}

static inline bool
nir_instr_must_stay(const nir_instr *instr)
{
   unsigned properties = nir_op_infos[instr->op].properties;
   return (properties & NIR_PROP_EFFECT) ||
          ((properties & NIR_PROP_READS) && (instr->flags & NIR_FLAG_VOLATILE));
}

static inline bool
nir_is_memory_load(unsigned op)
{
   return op == NIR_OP_LOAD_BUFFER || op == NIR_OP_LOAD_GLOBAL || op == NIR_OP_LOAD_SHARED ||
          op == NIR_OP_LOAD_SCRATCH || op == NIR_OP_LOAD_CONSTANT || op == NIR_OP_LOAD_ROOT;
}

static inline bool
nir_is_memory_store(unsigned op)
{
   return op == NIR_OP_STORE_BUFFER || op == NIR_OP_STORE_GLOBAL || op == NIR_OP_STORE_SHARED ||
          op == NIR_OP_STORE_SCRATCH;
}

/* Which source of a load or a store is its offset or address. A store's data follows. */
static inline unsigned
nir_address_src(unsigned op)
{
   return op == NIR_OP_LOAD_BUFFER || op == NIR_OP_STORE_BUFFER;
}

/* The coordinates of a nir_image_info, without the layer. A cube has three. */
static inline unsigned
nir_image_axes(uint32_t info)
{
   unsigned dim = info & NIR_IMAGE_DIM_MASK;
   return dim == NIR_IMAGE_3D || dim == NIR_IMAGE_CUBE ? 3 : dim == NIR_IMAGE_2D ? 2 : 1;
}

static inline const nir_value *
nir_code_srcs(const nir_code *code, const nir_instr *instr)
{
   return instr->num_srcs <= 3 ? instr->src : &code->operands.data[instr->src[0].id];
}

static inline const nir_value *
nir_srcs(const nir_shader *shader, const nir_instr *instr)
{
   return nir_code_srcs(&shader->code, instr);
}

static inline const nir_instr *
nir_instr_of(const nir_shader *shader, nir_value value)
{
   return &shader->code.instrs.data[value.id];
}

static inline uint64_t
nir_const_bits(const nir_instr *instr)
{
   return instr->src[0].id | (uint64_t)instr->src[1].id << 32;
}

static inline bool
nir_begins_construct(const nir_instr *instr)
{
   return instr->op == NIR_OP_IF || instr->op == NIR_OP_BLOCK || instr->op == NIR_OP_LOOP;
}

/* The marker that ends the construct which starts at `construct`. */
static inline uint32_t
nir_construct_end(const nir_instr *instrs, uint32_t construct)
{
   uint32_t link = instrs[construct].imm;
   return instrs[construct].op == NIR_OP_IF ? instrs[link].imm : link;
}

/* The marker that a construct's phis follow. */
static inline uint32_t
nir_construct_merge(const nir_instr *instrs, uint32_t construct)
{
   return instrs[construct].op == NIR_OP_LOOP ? construct : nir_construct_end(instrs, construct);
}

/* The position of the marker that the phi at `position` follows. */
static inline uint32_t
nir_phi_marker(const nir_instr *phi, uint32_t position)
{
   return position - 1 - phi->imm;
}

/* Returns, in the job's scratch arena, how often live instructions read each value. An instruction
 * that must stay although nothing reads it, such as a store or a marker that matters, has
 * NIR_USES_KEPT added; so has a first result whose later ones are read. Zero means dead: skip the
 * instruction, or for `if`, `block` and `loop` the whole construct. A dead phi's arguments are not
 * counted.
 */
#define NIR_USES_KEPT (1u << 31)
uint32_t *nir_count_uses(const nir_shader *shader);

/* Whether a value's users are all float sums, and near it. Fusing a product that has other users
 * saves nothing, and lets the two disagree: p - inf is then not a NaN although p is infinite.
 */
bool nir_is_only_summed(const nir_shader *shader, const uint32_t *uses, nir_value value);

/* Sets NIR_FLAG_DIVERGENT on each value that lanes may disagree on, and on an `if` whose condition
 * is such a value. A block, all breaks to it and all its phis get the flag if lanes may reach its
 * end at different times; lanes that left for an outer block do not count. A `loop` gets it if a
 * flagged break leaves it.
 */
void nir_analyze_divergence(nir_shader *shader);

/* Returns, in the job's scratch arena and by the position of the marker that starts an arm, a block
 * or a loop, whether a break in it goes to a block further out.
 */
bool *nir_find_escapes(const nir_shader *shader, bool only_divergent);

/* The number of phis that follow the marker at this position. */
static inline unsigned
nir_count_phis(const nir_code *code, uint32_t marker)
{
   uint32_t end = marker + 1;
   while (end < code->instrs.count && code->instrs.data[end].op == NIR_OP_PHI)
      end++;
   return end - marker - 1;
}

/* An upper bound on a value, as an unsigned number, and how many of its low bits are zero. These
 * look only a few instructions deep.
 */
uint64_t nir_upper_bound(const nir_shader *shader, nir_value value);
unsigned nir_trailing_zeros(const nir_shader *shader, nir_value value);

/* The result of an ALU opcode, zero-extended. `src_bits` is the size of the first source. */
uint64_t nir_eval(nir_op op, unsigned bit_size, unsigned src_bits, const uint64_t src[3]);
