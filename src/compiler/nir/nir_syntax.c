/* The spellings that the printer and the parser share. */
#include "compiler/nir/nir_syntax.h"

static bool
is_any(unsigned op)
{
   return true;
}

static bool
is_alu(unsigned op)
{
   return nir_op_has(op, NIR_PROP_ALU);
}

static bool
is_marker(unsigned op)
{
   return nir_op_has(op, NIR_PROP_CONTROL);
}

static bool
is_loop(unsigned op)
{
   return op == NIR_OP_LOOP;
}

static bool
is_access(unsigned op)
{
   return !is_alu(op) && !is_marker(op);
}

static bool
is_atomic(unsigned op)
{
   return strstr(nir_op_infos[op].name, "atomic");
}

static bool
is_barrier(unsigned op)
{
   return nir_syntax_imm_is(op, "barrier");
}

static bool
is_image(unsigned op)
{
   return nir_syntax_imm_is(op, "image");
}

static bool
interpolates(unsigned op)
{
   return nir_syntax_imm_is(op, "interpolation");
}

#define FLAG(name, applies, bit) name, applies, NIR_FIELD_FLAGS, bit, bit
#define IMM_BIT(name, applies, bit) name, applies, NIR_FIELD_IMM, bit, bit
#define ATOMIC(name, op) name, is_atomic, NIR_FIELD_AUX, UINT8_MAX, op
#define DIMENSION(name, dim) name, is_image, NIR_FIELD_IMM, NIR_IMAGE_DIM_MASK, dim
#define LOCATION(name, at) name, interpolates, NIR_FIELD_IMM, NIR_INTERPOLATE_NO_PERSPECTIVE - 1, at

const nir_syntax_word nir_syntax_words[] = {
   {FLAG("divergent", is_any, NIR_FLAG_DIVERGENT)},
   {FLAG("exact", is_alu, NIR_FLAG_EXACT)},
   {FLAG("no_wrap", is_alu, NIR_FLAG_NO_WRAP)},
   {FLAG("unreachable", is_marker, NIR_FLAG_UNREACHABLE)},
   {FLAG("read_only", is_access, NIR_FLAG_READ_ONLY)},
   {FLAG("coherent", is_access, NIR_FLAG_COHERENT)},
   {FLAG("volatile", is_access, NIR_FLAG_VOLATILE)},
   {FLAG("non_uniform", is_access, NIR_FLAG_NON_UNIFORM)},
   {FLAG("sum_may_wrap", is_access, NIR_FLAG_SUM_MAY_WRAP)},
   {FLAG("can_speculate", is_access, NIR_FLAG_CAN_SPECULATE)},
   {"unroll", is_loop, NIR_FIELD_AUX, UINT8_MAX, NIR_LOOP_UNROLL},
   {"dont_unroll", is_loop, NIR_FIELD_AUX, UINT8_MAX, NIR_LOOP_DONT_UNROLL},
   {ATOMIC("add", NIR_ATOMIC_ADD)},
   {ATOMIC("imin", NIR_ATOMIC_IMIN)},
   {ATOMIC("umin", NIR_ATOMIC_UMIN)},
   {ATOMIC("imax", NIR_ATOMIC_IMAX)},
   {ATOMIC("umax", NIR_ATOMIC_UMAX)},
   {ATOMIC("and", NIR_ATOMIC_AND)},
   {ATOMIC("or", NIR_ATOMIC_OR)},
   {ATOMIC("xor", NIR_ATOMIC_XOR)},
   {ATOMIC("exchange", NIR_ATOMIC_EXCHANGE)},
   {ATOMIC("compare_exchange", NIR_ATOMIC_COMPARE_EXCHANGE)},
   {IMM_BIT("workgroup", is_barrier, NIR_BARRIER_WORKGROUP)},
   {IMM_BIT("acquire", is_barrier, NIR_BARRIER_ACQUIRE)},
   {IMM_BIT("release", is_barrier, NIR_BARRIER_RELEASE)},
   {IMM_BIT("shared_memory", is_barrier, NIR_BARRIER_SHARED_MEMORY)},
   {IMM_BIT("device_memory", is_barrier, NIR_BARRIER_DEVICE_MEMORY)},
   {IMM_BIT("scope_workgroup", is_barrier, NIR_BARRIER_SCOPE_WORKGROUP)},
   {IMM_BIT("scope_device", is_barrier, NIR_BARRIER_SCOPE_DEVICE)},
   {DIMENSION("1d", NIR_IMAGE_1D)},
   {DIMENSION("2d", NIR_IMAGE_2D)},
   {DIMENSION("3d", NIR_IMAGE_3D)},
   {DIMENSION("cube", NIR_IMAGE_CUBE)},
   {DIMENSION("buffer", NIR_IMAGE_BUFFER)},
   {IMM_BIT("arrayed", is_image, NIR_IMAGE_ARRAYED)},
   {IMM_BIT("multisampled", is_image, NIR_IMAGE_MULTISAMPLED)},
   {IMM_BIT("integer", is_image, NIR_IMAGE_INTEGER)},
   {LOCATION("center", NIR_INTERPOLATE_CENTER)},
   {LOCATION("centroid", NIR_INTERPOLATE_CENTROID)},
   {LOCATION("sample", NIR_INTERPOLATE_SAMPLE)},
   {IMM_BIT("no_perspective", interpolates, NIR_INTERPOLATE_NO_PERSPECTIVE)},
   {NULL},
};

#define SETTING(member, count, initial)                                                            \
#member, offsetof(nir_shader_info, member), sizeof((nir_shader_info){0}.member) / (count),      \
      count, initial

const nir_syntax_setting nir_syntax_settings[] = {
   {SETTING(workgroup_size, 3, 1)},     {SETTING(subgroup_size, 1, 0)},
   {SETTING(shared_size, 1, 0)},        {SETTING(scratch_size, 1, 0)},
   {SETTING(preserve_denorms, 1, 0)},   {SETTING(flush_denorms, 1, 0)},
   {SETTING(round_to_zero, 1, 0)},      {SETTING(num_clip_distances, 1, 0)},
   {SETTING(num_cull_distances, 1, 0)}, {SETTING(early_fragment_tests, 1, 0)},
   {SETTING(sample_shading, 1, 0)},     {NULL},
};

const char *const nir_syntax_image_srcs[NIR_IMAGE_SRC_COUNT] = {
   "image",    "sampler",  "x",        "y",  "z",  "w",  "lod", "compare", "min_lod",
   "offset_x", "offset_y", "offset_z", "d0", "d1", "d2", "d3",  "d4",      "d5",
};

const char *const nir_syntax_descriptor_types[SHADER_DESCRIPTOR_TYPE_COUNT] = {
   [SHADER_DESCRIPTOR_NONE] = "untyped",
   [SHADER_DESCRIPTOR_SAMPLER] = "sampler",
   [SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER] = "combined_image_sampler",
   [SHADER_DESCRIPTOR_SAMPLED_IMAGE] = "sampled_image",
   [SHADER_DESCRIPTOR_STORAGE_IMAGE] = "storage_image",
   [SHADER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
   [SHADER_DESCRIPTOR_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
   [SHADER_DESCRIPTOR_UNIFORM_BUFFER] = "uniform_buffer",
   [SHADER_DESCRIPTOR_STORAGE_BUFFER] = "storage_buffer",
   [SHADER_DESCRIPTOR_INPUT_ATTACHMENT] = "input_attachment",
};

bool
nir_syntax_imm_is_operand(unsigned op)
{
   return nir_op_infos[op].imm_name[0] && op != NIR_OP_PHI && op != NIR_OP_RESOURCE &&
          !nir_syntax_imm_is(op, "offset") && !is_barrier(op) && !is_image(op) && !interpolates(op);
}

const char *
nir_syntax_aux_name(unsigned op)
{
   switch (op) {
   case NIR_OP_LOAD_DESCRIPTOR:
   case NIR_OP_ROOT_DESCRIPTOR: return "words";
   case NIR_OP_REDUCE: return "cluster";
   case NIR_OP_IMAGE_GATHER: return "component";
   default: return nir_syntax_imm_is(op, "offset") && !is_atomic(op) ? "align" : "aux";
   }
}

unsigned
nir_syntax_const_size(const nir_instr *instr, unsigned src)
{
   switch (instr->op) {
   case NIR_OP_ISHL:
   case NIR_OP_ISHR:
   case NIR_OP_USHR:
   case NIR_OP_FLDEXP:
   case NIR_OP_READ_LANE:
   case NIR_OP_SHUFFLE: return src == 0 ? instr->bit_size : 32;
   default: break;
   }

   switch (nir_op_infos[instr->op].size) {
   case NIR_SIZE_LIKE_FIRST:
   case NIR_SIZE_LIKE_LAST: return instr->bit_size;
   case NIR_SIZE_DOUBLE: return instr->bit_size / 2;
   default: return 32;
   }
}
