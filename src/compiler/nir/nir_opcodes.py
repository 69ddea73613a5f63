"""NIR's opcodes. nir.h defines the enumerations that `imm` and `aux` hold."""

from nir_opcode import (DOUBLE, GIVEN, HALF, LIKE_FIRST, LIKE_LAST, NO_RESULT, VARIADIC, alu, op)

op("nop", "", NO_RESULT)
op("const", "", GIVEN, "UNIFORM")
op("undef", "", GIVEN, "UNIFORM")
op("result", "parent", GIVEN, imm="index")  # a further result of the instruction before it

# Control flow. nir.h explains the markers, their links and their arguments.
op("if", "condition", NO_RESULT, "CONTROL")
op("else", VARIADIC, NO_RESULT, "CONTROL")
op("end_if", VARIADIC, NO_RESULT, "CONTROL")
op("block", "", NO_RESULT, "CONTROL")
op("break", VARIADIC, NO_RESULT, "CONTROL")
op("end_block", VARIADIC, NO_RESULT, "CONTROL")
op("loop", VARIADIC, NO_RESULT, "CONTROL")
op("end_loop", VARIADIC, NO_RESULT, "CONTROL")
op("phi", "", GIVEN, imm="index")

op("load_reg", "", GIVEN, "READS", "VAR", imm="reg")
op("store_reg", "value", NO_RESULT, "EFFECT", "VAR", imm="reg")
# One element of a private array. Outside the array a load is undefined, and a store may change any
# element of it.
op("load_var", "index", GIVEN, "READS", "VAR", imm="var")
op("store_var", "index value", NO_RESULT, "EFFECT", "VAR", imm="var")

# Floats have 16 or 32 bits. fmin and fmax return the source that is not a NaN.
for name in ("fadd", "fmul", "fmin", "fmax"):
    alu(name, "x y", properties="FLOAT COMMUTES")
alu("ffma", "x y z", properties="FLOAT COMMUTES")  # rounded once
for name in ("fneg", "fabs", "fsign", "ffloor", "fceil", "ftrunc", "fround_even", "ffract"):
    alu(name, "x", properties="FLOAT")
alu("fsat", "x", properties="FLOAT")  # clamps to [0, 1]; a NaN gives 0
for name in ("frcp", "frsq", "fsqrt", "fexp2", "flog2", "fsin", "fcos"):
    alu(name, "x", properties="FLOAT COSTLY")
for name in ("fsin_turns", "fcos_turns"):  # the angle is in whole turns
    alu(name, "x", properties="FLOAT COSTLY")
alu("fldexp", "x exponent", properties="FLOAT")  # the exponent has 32 bits
alu("ffrexp_significand", "x", properties="FLOAT")
alu("ffrexp_exponent", "x", 32, "FLOAT")
alu("feq", "x y", 1, "FLOAT COMMUTES")
alu("fneu", "x y", 1, "FLOAT COMMUTES")  # true if either is a NaN, unlike the other three
alu("flt", "x y", 1, "FLOAT")
alu("fge", "x y", 1, "FLOAT")

# Conversions. f2f rounds to even. f2i and f2u round towards zero; a result that does not fit is
# undefined. i2i extends the sign, u2u extends with zeros or cuts.
for name in ("f2f", "f2f_rtz", "f2i", "f2u", "i2f", "u2f"):
    alu(name, "x", GIVEN, "FLOAT")
for name in ("i2i", "u2u", "b2i", "b2f"):
    alu(name, "x", GIVEN)
alu("pack", "low high", DOUBLE)
alu("unpack_high", "x", HALF)  # u2u gives the low half

# Integers have 8, 16, 32 or 64 bits. The logic operations, ieq, ine and select also take booleans.
for name in ("iadd", "imul", "iand", "ior", "ixor", "imin", "imax", "umin", "umax", "uadd_sat",
             "iadd_sat"):
    alu(name, "x y", properties="COMMUTES")
for name in ("imul_high", "umul_high"):
    alu(name, "x y", properties="COMMUTES COSTLY")
for name in ("isub", "usub_sat"):
    alu(name, "x y")
# Division by zero gives an undefined value. irem takes the sign of x, imod that of y.
for name in ("udiv", "umod", "idiv", "irem", "imod"):
    alu(name, "x y", properties="COSTLY")
for name in ("inot", "iabs", "isign", "bit_reverse"):
    alu(name, "x")
for name in ("ishl", "ishr", "ushr"):  # the count has 32 bits, and is taken modulo the size
    alu(name, "x count")
for name in ("bit_count", "find_lsb", "ufind_msb", "ifind_msb"):  # finding nothing gives -1
    alu(name, "x", 32)
# 32 bits only. Offset and width are taken modulo 32; the field is cut from ushr or ishr of x.
alu("ubfe", "x offset width")
alu("ibfe", "x offset width")
alu("bit_select", "mask ones zeros")  # (mask & ones) | (~mask & zeros)
alu("ieq", "x y", 1, "COMMUTES")
alu("ine", "x y", 1, "COMMUTES")
for name in ("ilt", "ige", "ult", "uge"):
    alu(name, "x y", 1)
alu("select", "condition x y", LIKE_LAST)
# Dot products of packed 32-bit words, added to a third. In sudot, x is signed and y unsigned.
for name in ("udot_4x8", "sdot_4x8", "udot_2x16", "sdot_2x16"):
    alu(name, "x y sum", properties="COMMUTES")
alu("sudot_4x8", "x y sum")

# Resources. `resource` names an element of a descriptor array; its immediate is an index into
# nir_shader.resources. nir_lower_resource turns it into load_descriptor, which reads `aux` words
# at address + offset + imm, or into root_descriptor, at byte offset + imm of shader_root. All three
# give a handle, which is never a phi's argument. Lanes agree on it unless NIR_FLAG_NON_UNIFORM.
# A uniform buffer's or a sampled image's descriptor has NIR_FLAG_READ_ONLY.
op("resource", "index", 128, imm="resource")
op("load_descriptor", "address offset", 128, "UNIFORM", imm="offset")
op("root_descriptor", "offset", 128, "UNIFORM", imm="offset")
op("buffer_size", "buffer", 32)  # in bytes

# Memory. A load gives, and a store takes as its last sources, 1 to 16 consecutive scalars of 8 to
# 64 bits. The immediate is added to the offset or address. `aux` is the base-two logarithm of the
# sum's known alignment. Offsets have 32 bits and addresses 64.
op("load_buffer", "buffer offset", GIVEN, "READS", "DEVICE", imm="offset")
op("store_buffer", VARIADIC, NO_RESULT, "EFFECT", "DEVICE", imm="offset")  # buffer, offset, data
op("load_global", "address", GIVEN, "READS", "DEVICE", imm="offset")
op("store_global", VARIADIC, NO_RESULT, "EFFECT", "DEVICE", imm="offset")  # address, data
op("load_shared", "offset", GIVEN, "READS", "SHARED", imm="offset")
op("store_shared", VARIADIC, NO_RESULT, "EFFECT", "SHARED", imm="offset")  # offset, data
op("load_scratch", "offset", GIVEN, "READS DIVERGENT", "SCRATCH", imm="offset")
op("store_scratch", VARIADIC, NO_RESULT, "EFFECT", "SCRATCH", imm="offset")  # offset, data
op("load_constant", "offset", GIVEN, imm="offset")  # from nir_shader.constant_data
op("load_root", "offset", GIVEN, imm="offset")  # from shader_root, which starts with push constants
# `aux` is a nir_atomic_op. `compare` is NIR_NONE except for a compare-exchange.
op("atomic_buffer", "buffer offset data compare", GIVEN, "EFFECT DIVERGENT", "DEVICE", imm="offset")
op("atomic_global", "address data compare", GIVEN, "EFFECT DIVERGENT", "DEVICE", imm="offset")
op("atomic_shared", "offset data compare", GIVEN, "EFFECT DIVERGENT", "SHARED", imm="offset")
op("barrier", "", NO_RESULT, "EFFECT CONVERGENT", imm="barrier")  # nir_barrier_flags

# Images. The sources are all of nir_image_src, with NIR_NONE for those left out; the immediate is a
# nir_image_info. Coordinates and results have 32 bits.
op("image_sample", VARIADIC, 32, "CONVERGENT HELPERS", imm="image")  # implicit level; LOD is a bias
op("image_sample_lod", VARIADIC, 32, imm="image")
op("image_sample_grad", VARIADIC, 32, imm="image")
op("image_gather", VARIADIC, 32, imm="image")  # `aux` is the component
op("image_fetch", VARIADIC, 32, imm="image")  # from a sampled image or a uniform texel buffer
op("image_query_lod", VARIADIC, 32, "CONVERGENT HELPERS", imm="image")
op("image_size", VARIADIC, 32, imm="image")
op("image_levels", VARIADIC, 32, imm="image")
op("image_samples", VARIADIC, 32, imm="image")
op("image_load", VARIADIC, 32, "READS", "DEVICE", imm="image")
op("image_store", VARIADIC, NO_RESULT, "EFFECT", "DEVICE", imm="image")
op("image_atomic", VARIADIC, GIVEN, "EFFECT DIVERGENT", "DEVICE", imm="image")  # `aux` as above

# Inputs and outputs, one scalar of 16 or 32 bits at a time. The immediate is a shader_slot times
# four plus a component. A shader stores each output once, at its end, outside all control flow.
op("load_input", "", GIVEN, "DIVERGENT", imm="location")  # an attribute, or a flat varying
op("load_interpolated", "barycentric", GIVEN, "DIVERGENT", imm="location")
op("store_output", "value", NO_RESULT, "EFFECT", "OUTPUT", imm="location")
# These give an opaque 64-bit value. The immediate is a nir_interpolation.
op("barycentric", "", 64, "DIVERGENT", imm="interpolation")
op("barycentric_at_sample", "sample", 64, "DIVERGENT CONVERGENT HELPERS", imm="interpolation")
op("barycentric_at_offset", "x y", 64, "DIVERGENT CONVERGENT HELPERS", imm="interpolation")

# System values.
for name in ("workgroup_id", "num_workgroups"):
    op(name, "", 32, "UNIFORM", imm="axis")
for name in ("local_id", "frag_coord", "point_coord", "sample_position"):
    op(name, "", 32, "DIVERGENT", imm="axis")
for name in ("subgroup_size", "subgroup_id", "num_subgroups", "first_vertex", "base_instance",
             "draw_index", "view_index"):
    op(name, "", 32, "UNIFORM")
# vertex_index includes first_vertex, but instance_id counts from zero.
for name in ("local_index", "lane_id", "vertex_index", "instance_id", "sample_id",
             "sample_mask_in"):
    op(name, "", 32, "DIVERGENT")
op("front_facing", "", 1, "DIVERGENT")
op("is_helper", "", 1, "DIVERGENT CONVERGENT")

op("demote", "condition", NO_RESULT, "EFFECT CONVERGENT")
op("terminate", "condition", NO_RESULT, "EFFECT CONVERGENT")
for name in ("ddx_coarse", "ddy_coarse", "ddx_fine", "ddy_fine"):
    op(name, "x", LIKE_FIRST, "CONVERGENT HELPERS")

# Subgroups. The data may have any size, booleans included.
op("ballot", "condition", 64, "CONVERGENT UNIFORM")
op("vote_any", "condition", 1, "CONVERGENT UNIFORM")
op("vote_all", "condition", 1, "CONVERGENT UNIFORM")
op("elect", "", 1, "CONVERGENT DIVERGENT")
op("count_lanes_below", "mask", 32, "DIVERGENT")  # the mask has 64 bits
op("read_first_lane", "x", LIKE_FIRST, "CONVERGENT UNIFORM")
op("read_lane", "x lane", LIKE_FIRST, "CONVERGENT UNIFORM")  # lanes agree on `lane`
op("shuffle", "x lane", LIKE_FIRST, "CONVERGENT")
op("shuffle_xor", "x", LIKE_FIRST, "CONVERGENT", imm="mask")
op("quad_swizzle", "x", LIKE_FIRST, "CONVERGENT HELPERS", imm="lanes")  # two bits for each lane
# The immediate is the ALU opcode that combines lanes. For reduce, `aux` is the cluster size, or 0
# for the whole subgroup.
op("reduce", "x", LIKE_FIRST, "CONVERGENT", imm="opcode")
op("inclusive_scan", "x", LIKE_FIRST, "CONVERGENT DIVERGENT", imm="opcode")
op("exclusive_scan", "x", LIKE_FIRST, "CONVERGENT DIVERGENT", imm="opcode")

# For TEPUI_CHECK, and gone before a back end runs; see nir_checks.h. Where its condition holds, a
# probe gives the simulator the operands of util/shader_checks.h, and gets 32 bits back.
op("probe", "condition low high second undefined_bits", 32, "EFFECT DIVERGENT", imm="site")
# Gives x, after a probe if the shadow is not zero. Unlike a probe, it goes when nothing reads it.
op("probe_if_used", "x shadow", LIKE_FIRST, "DIVERGENT", imm="site")
op("get_shadow", "x", 32)
op("set_shadow", "x shadow", LIKE_FIRST, imm="kind")  # nir_shadow_kind
