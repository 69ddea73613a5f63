"""NIR opcodes that only the Apple back end emits and selects."""

from nir_opcode import GIVEN, NO_RESULT, VARIADIC, op

# One to four channels of the agx_format in `aux`, at a 64-bit base plus a signed count of channels.
op("agx_load", "base index", GIVEN, "READS", "DEVICE")
op("agx_store", VARIADIC, NO_RESULT, "EFFECT", "DEVICE")  # base, index, data
# `aux` is a nir_atomic_op.
op("agx_atomic", "base index data compare", 32, "EFFECT DIVERGENT", "DEVICE", imm="on_image")

op("agx_special", "", GIVEN, "DIVERGENT", imm="special")  # an agx_special
# A varying. `aux` is made by AGX_ITERATION; `sample` has 16 bits.
op("agx_iterate", "sample", 32, "DIVERGENT", imm="location")
op("agx_kill_samples", "mask", NO_RESULT, "EFFECT CONVERGENT")
op("agx_coverage", "", 16, "DIVERGENT CONVERGENT")  # the samples that are alive
op("agx_test_samples", VARIADIC, NO_RESULT, "EFFECT CONVERGENT")  # a mask, and perhaps a depth
op("agx_wait_pixel", "", NO_RESULT, "EFFECT", "DEVICE")  # until earlier fragments are done with it
# These take a mask of samples. A store then has four channels, of which some may be absent.
op("agx_load_tile", "mask", GIVEN, "READS DIVERGENT", "OUTPUT", imm="target")
op("agx_store_tile", VARIADIC, NO_RESULT, "EFFECT", "OUTPUT", imm="target")

# Texture instructions. The sources are those of agx_texture_src, and the immediate is the
# instruction's parameter. `aux` says whether coordinates are integers.
op("agx_sample", VARIADIC, 32, "CONVERGENT HELPERS", imm="access")
op("agx_image_read", VARIADIC, 32, imm="access")
op("agx_image_load", VARIADIC, 32, "READS", "DEVICE", imm="access")
op("agx_image_store", VARIADIC, NO_RESULT, "EFFECT", "DEVICE", imm="access")
