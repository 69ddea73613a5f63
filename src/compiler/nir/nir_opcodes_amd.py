"""NIR opcodes that only the AMD back end emits and selects."""

from nir_opcode import GIVEN, LIKE_FIRST, NO_RESULT, VARIADIC, op

# The VGPRs that the hardware fills for one bit of SPI_PS_INPUT_ENA, an amd_fragment_input.
op("amd_fragment_input", "", GIVEN, "DIVERGENT", imm="input")
op("amd_vertex_id", "", 32, "DIVERGENT")  # vertex_index without first_vertex
op("amd_descriptor_word", "descriptor", 32, "UNIFORM", imm="word")
# x of another lane of the quad, as quad_swizzle picks it, less this lane's y.
op("amd_quad_difference", "x y", LIKE_FIRST, "CONVERGENT HELPERS", imm="lanes")
# For a direction: s and t on its cube face, twice its major coordinate, and the face.
op("amd_cube", "x y z", 32)
# Channels of a vertex buffer's element. `aux` is a buffer format, or 0 for whole words.
op("amd_fetch_vertex", "buffer index", 32, "DIVERGENT", imm="offset")

# Image instructions. The sources are those of amd_image_src, and the immediate is made by
# AMD_IMAGE_ACCESS. They differ only in what NIR may do with them.
op("amd_image_sample", VARIADIC, 32, "CONVERGENT HELPERS", imm="access")
op("amd_image_read", VARIADIC, 32, imm="access")
op("amd_image_load", VARIADIC, 32, "READS", "DEVICE", imm="access")
op("amd_image_store", VARIADIC, NO_RESULT, "EFFECT", "DEVICE", imm="access")
op("amd_image_atomic", VARIADIC, GIVEN, "EFFECT DIVERGENT", "DEVICE", imm="access")
