"""RDNA2's vector ALU opcodes."""

from amd_opcode import op, valu

SLOW = "TRANSCENDENTAL"


def family(form: str, signature: str, properties: str = "", **codes: int) -> None:
    for name, code in codes.items():
        valu(form, name, code, signature, properties)


def subtraction(form: str, kind: str, code: int, reversed_code: int, signature: str,
                properties: str = "") -> None:
    valu(form, f"sub_{kind}", code, signature, properties, swapped=f"v_subrev_{kind}")
    valu(form, f"subrev_{kind}", reversed_code, signature, properties, swapped=f"v_sub_{kind}")


valu("VOP1", "nop", 0x00, "=")
valu("VOP1", "readfirstlane_b32", 0x02, "b32 = b32", "SCALAR_DEF NO_VOP3 REGISTER_SOURCE")
valu("VOP1", "swap_b32", 0x65, "b32 b32 = b32 b32", "TIED NO_VOP3")
family("VOP1", "b32 = b32", mov_b32=0x01, not_b32=0x37, bfrev_b32=0x38, ffbh_u32=0x39,
       ffbl_b32=0x3a, ffbh_i32=0x3b)
valu("VOP1", "movreld_b32", 0x42, "b32 = b32", "READS_M0 EFFECT")
family("VOP1", "b32 = b32", "READS_M0 EFFECT REGISTER_SOURCE", movrels_b32=0x43, movrelsd_b32=0x44)
family("VOP1", "f32 = b32", cvt_f32_i32=0x05, cvt_f32_u32=0x06, cvt_off_f32_i4=0x0e,
       cvt_f32_ubyte0=0x11, cvt_f32_ubyte1=0x12, cvt_f32_ubyte2=0x13, cvt_f32_ubyte3=0x14)
family("VOP1", "b32 = f32", cvt_u32_f32=0x07, cvt_i32_f32=0x08, cvt_rpi_i32_f32=0x0c,
       cvt_flr_i32_f32=0x0d, frexp_exp_i32_f32=0x3f)
family("VOP1", "f32 = f32", fract_f32=0x20, trunc_f32=0x21, ceil_f32=0x22, rndne_f32=0x23,
       floor_f32=0x24, frexp_mant_f32=0x40)
family("VOP1", "f32 = f32", SLOW, exp_f32=0x25, log_f32=0x27, rcp_f32=0x2a, rcp_iflag_f32=0x2b,
       rsq_f32=0x2e, sqrt_f32=0x33, sin_f32=0x35, cos_f32=0x36)
valu("VOP1", "cvt_f16_f32", 0x0a, "f16 = f32")
valu("VOP1", "cvt_f32_f16", 0x0b, "f32 = f16")
valu("VOP1", "sat_pk_u8_i16", 0x62, "b16 = b32")
family("VOP1", "f16 = b16", cvt_f16_u16=0x50, cvt_f16_i16=0x51)
family("VOP1", "b16 = f16", cvt_u16_f16=0x52, cvt_i16_f16=0x53, frexp_exp_i16_f16=0x5a,
       cvt_norm_i16_f16=0x63, cvt_norm_u16_f16=0x64)
family("VOP1", "f16 = f16", frexp_mant_f16=0x59, floor_f16=0x5b, ceil_f16=0x5c, trunc_f16=0x5d,
       rndne_f16=0x5e, fract_f16=0x5f)
family("VOP1", "f16 = f16", SLOW, rcp_f16=0x54, sqrt_f16=0x55, rsq_f16=0x56, log_f16=0x57,
       exp_f16=0x58, sin_f16=0x60, cos_f16=0x61)
family("VOP1", "b32 = f64", cvt_i32_f64=0x03, cvt_u32_f64=0x15, frexp_exp_i32_f64=0x3c)
family("VOP1", "f64 = b32", cvt_f64_i32=0x04, cvt_f64_u32=0x16)
valu("VOP1", "cvt_f32_f64", 0x0f, "f32 = f64")
valu("VOP1", "cvt_f64_f32", 0x10, "f64 = f32")
family("VOP1", "f64 = f64", trunc_f64=0x17, ceil_f64=0x18, rndne_f64=0x19, floor_f64=0x1a,
       frexp_mant_f64=0x3d, fract_f64=0x3e)
family("VOP1", "f64 = f64", SLOW, rcp_f64=0x2f, rsq_f64=0x31, sqrt_f64=0x34)

INT2 = "b32 = b32 b32"
INT3 = "b32 = b32 b32 b32"
FLOAT2 = "f32 = f32 f32"
FLOAT3 = "f32 = f32 f32 f32"
HALF2 = "f16 = f16 f16"
HALF3 = "f16 = f16 f16 f16"
CARRY_IN = "b32 mask = b32 b32 mask"
CARRY_OUT = "b32 mask = b32 b32"

valu("VOP2", "cndmask_b32", 0x01, "b32 = b32 b32 mask", "NEG_ABS")
family("VOP2", FLOAT2, "COMMUTES", add_f32=0x03, mul_legacy_f32=0x07, mul_f32=0x08, min_f32=0x0f,
       max_f32=0x10)
family("VOP2", HALF2, "COMMUTES", add_f16=0x32, mul_f16=0x35, max_f16=0x39, min_f16=0x3a)
family("VOP2", INT2, "COMMUTES CLAMP", mul_i32_i24=0x09, mul_u32_u24=0x0b, add_nc_u32=0x25)
family("VOP2", INT2, "COMMUTES", mul_hi_i32_i24=0x0a, mul_hi_u32_u24=0x0c, min_i32=0x11,
       max_i32=0x12, min_u32=0x13, max_u32=0x14, and_b32=0x1b, or_b32=0x1c, xor_b32=0x1d,
       xnor_b32=0x1e)
family("VOP2", INT2, lshrrev_b32=0x16, ashrrev_i32=0x18, lshlrev_b32=0x1a)
valu("VOP2", "add_co_ci_u32", 0x28, CARRY_IN, "COMMUTES CLAMP")
subtraction("VOP2", "f32", 0x04, 0x05, FLOAT2)
subtraction("VOP2", "f16", 0x33, 0x34, HALF2)
subtraction("VOP2", "nc_u32", 0x26, 0x27, INT2, "CLAMP")
subtraction("VOP2", "co_ci_u32", 0x29, 0x2a, CARRY_IN, "CLAMP")
valu("VOP2", "cvt_pkrtz_f16_f32", 0x2f, "f16x2 = f32 f32")
valu("VOP2", "ldexp_f16", 0x3b, "f16 = f16 b16")
family("VOP2", FLOAT3, "COMMUTES TIED", fmac_legacy_f32=0x06, fmac_f32=0x2b)
valu("VOP2", "fmac_f16", 0x36, HALF3, "COMMUTES TIED")
valu("VOP2", "pk_fmac_f16", 0x3c, "f16x2 = f16x2 f16x2 f16x2", "COMMUTES TIED NO_VOP3")
valu("VOP2", "dot2c_f32_f16", 0x02, "f32 = f16x2 f16x2 f32", "COMMUTES TIED NO_VOP3")
valu("VOP2", "dot4c_i32_i8", 0x0d, INT3, "COMMUTES TIED NO_VOP3")
# The literal is the second source of fmamk, and the third of fmaak.
for suffix, first, operands in (("f32", 0x2c, FLOAT3), ("f16", 0x37, HALF3)):
    valu("VOP2", "fmamk_" + suffix, first, operands, "LITERAL NO_VOP3")
    valu("VOP2", "fmaak_" + suffix, first + 1, operands, "COMMUTES LITERAL NO_VOP3")

valu("VOP3", "fma_f32", 0x14b, FLOAT3, "COMMUTES", short="v_fmac_f32")
valu("VOP3", "fma_f16", 0x34b, HALF3, "COMMUTES OPSEL", short="v_fmac_f16")
family("VOP3", FLOAT3, "COMMUTES", fma_legacy_f32=0x140, min3_f32=0x151, max3_f32=0x154,
       med3_f32=0x157)
family("VOP3", FLOAT3, cubeid_f32=0x144, cubesc_f32=0x145, cubetc_f32=0x146, cubema_f32=0x147,
       div_fixup_f32=0x15f)
family("VOP3", INT3, "COMMUTES CLAMP", mad_i32_i24=0x142, mad_u32_u24=0x143, sad_u8=0x15a,
       sad_hi_u8=0x15b, sad_u16=0x15c, sad_u32=0x15d)
family("VOP3", INT3, "COMMUTES", min3_i32=0x152, min3_u32=0x153, max3_i32=0x155, max3_u32=0x156,
       med3_i32=0x158, med3_u32=0x159, xor3_b32=0x178, xad_u32=0x345, add_lshl_u32=0x347,
       add3_u32=0x36d, and_or_b32=0x371, or3_b32=0x372)
family("VOP3", INT3, bfe_u32=0x148, bfe_i32=0x149, bfi_b32=0x14a, lerp_u8=0x14d, alignbit_b32=0x14e,
       alignbyte_b32=0x14f, perm_b32=0x344, lshl_add_u32=0x346, lshl_or_b32=0x36f)
valu("VOP3", "msad_u8", 0x171, INT3, "CLAMP")
valu("VOP3", "cvt_pk_u8_f32", 0x15e, "b32 = f32 b32 b32")
family("VOP3", INT2, "COMMUTES " + SLOW, mul_lo_u32=0x169, mul_hi_u32=0x16a, mul_hi_i32=0x16c)
family("VOP3", INT2, bfm_b32=0x363, bcnt_u32_b32=0x364, mbcnt_lo_u32_b32=0x365,
       mbcnt_hi_u32_b32=0x366, cvt_pk_u16_u32=0x36a, cvt_pk_i16_i32=0x36b)
valu("VOP3", "add_nc_i32", 0x37f, INT2, "COMMUTES CLAMP")
valu("VOP3", "sub_nc_i32", 0x376, INT2, "CLAMP")
valu("VOP3", "add_co_u32", 0x30f, CARRY_OUT, "COMMUTES CLAMP")
subtraction("VOP3", "co_u32", 0x310, 0x319, CARRY_OUT, "CLAMP")
family("VOP3", "b64 mask = b32 b32 b64", "COMMUTES CLAMP " + SLOW, mad_u64_u32=0x176,
       mad_i64_i32=0x177)
family("VOP3", "b64 = b32 b64", "ONE_SCALAR", lshlrev_b64=0x2ff, lshrrev_b64=0x300,
       ashrrev_i64=0x301)
valu("VOP3", "ldexp_f32", 0x362, "f32 = f32 b32")
family("VOP3", "b32 = f32 f32", cvt_pknorm_i16_f32=0x368, cvt_pknorm_u16_f32=0x369)
valu("VOP3", "div_scale_f32", 0x16d, "f32 mask = f32 f32 f32")
valu("VOP3", "div_fmas_f32", 0x16f, FLOAT3, "READS_VCC")

family("VOP3", "f64 = f64 f64", "COMMUTES", add_f64=0x164, mul_f64=0x165, min_f64=0x166,
       max_f64=0x167)
family("VOP3", "f64 = f64 b32", ldexp_f64=0x168, trig_preop_f64=0x174)
valu("VOP3", "fma_f64", 0x14c, "f64 = f64 f64 f64", "COMMUTES")
valu("VOP3", "div_fixup_f64", 0x160, "f64 = f64 f64 f64")
valu("VOP3", "div_scale_f64", 0x16e, "f64 mask = f64 f64 f64")
valu("VOP3", "div_fmas_f64", 0x170, "f64 = f64 f64 f64", "READS_VCC")

SHORT2 = "b16 = b16 b16"
SHORT3 = "b16 = b16 b16 b16"
family("VOP3", SHORT2, "COMMUTES CLAMP OPSEL", add_nc_u16=0x303, add_nc_i16=0x30d)
family("VOP3", SHORT2, "CLAMP OPSEL", sub_nc_u16=0x304, sub_nc_i16=0x30e)
# LLVM 19 knows no op_sel on the next two families, so nothing could check it.
family("VOP3", SHORT2, "COMMUTES", mul_lo_u16=0x305, max_u16=0x309, max_i16=0x30a, min_u16=0x30b,
       min_i16=0x30c)
family("VOP3", SHORT2, lshrrev_b16=0x307, ashrrev_i16=0x308, lshlrev_b16=0x314)
family("VOP3", SHORT3, "COMMUTES CLAMP OPSEL", mad_u16=0x340, mad_i16=0x35e)
family("VOP3", SHORT3, "COMMUTES OPSEL", min3_i16=0x352, min3_u16=0x353, max3_i16=0x355,
       max3_u16=0x356, med3_i16=0x358, med3_u16=0x359)
family("VOP3", "b32 = b16 b16 b32", "COMMUTES CLAMP OPSEL", mad_u32_u16=0x373, mad_i32_i16=0x375)
family("VOP3", HALF3, "COMMUTES OPSEL", min3_f16=0x351, max3_f16=0x354, med3_f16=0x357)
valu("VOP3", "div_fixup_f16", 0x35f, HALF3, "OPSEL")
family("VOP3", "b32 = f16 f16", "OPSEL", pack_b32_f16=0x311, cvt_pknorm_i16_f16=0x312,
       cvt_pknorm_u16_f16=0x313)

valu("VOP3", "readlane_b32", 0x360, INT2, "SCALAR_DEF LANE_SELECT")
valu("VOP3", "writelane_b32", 0x361, INT3, "TIED LANE_SELECT")
# Bit 0 of op_sel fetches from inactive lanes too, and bit 1 gives them zero instead.
family("VOP3", INT3, "LANE_SELECT OPSEL", permlane16_b32=0x377, permlanex16_b32=0x378)

PAIR2 = "b16x2 = b16x2 b16x2"
family("VOP3P", PAIR2, "COMMUTES CLAMP", pk_add_i16=0x02, pk_add_u16=0x0a)
family("VOP3P", PAIR2, "CLAMP", pk_sub_i16=0x03, pk_sub_u16=0x0b)
family("VOP3P", PAIR2, "COMMUTES", pk_mul_lo_u16=0x01, pk_max_i16=0x07, pk_min_i16=0x08,
       pk_max_u16=0x0c, pk_min_u16=0x0d)
family("VOP3P", PAIR2, pk_lshlrev_b16=0x04, pk_lshrrev_b16=0x05, pk_ashrrev_i16=0x06)
family("VOP3P", PAIR2 + " b16x2", "COMMUTES CLAMP", pk_mad_i16=0x00, pk_mad_u16=0x09)
valu("VOP3P", "pk_fma_f16", 0x0e, "f16x2 = f16x2 f16x2 f16x2", "COMMUTES")
family("VOP3P", "f16x2 = f16x2 f16x2", "COMMUTES", pk_add_f16=0x0f, pk_mul_f16=0x10,
       pk_min_f16=0x11, pk_max_f16=0x12)
valu("VOP3P", "dot2_f32_f16", 0x13, "f32 = f16x2 f16x2 f32", "COMMUTES", short="v_dot2c_f32_f16")
family("VOP3P", "b32 = b16x2 b16x2 b32", "COMMUTES CLAMP", dot2_i32_i16=0x14, dot2_u32_u16=0x15)
valu("VOP3P", "dot4_i32_i8", 0x16, INT3, "COMMUTES CLAMP", short="v_dot4c_i32_i8")
family("VOP3P", INT3, "COMMUTES CLAMP", dot4_u32_u8=0x17, dot8_i32_i4=0x18, dot8_u32_u4=0x19)
# A source is a 16-bit float if its op_sel_hi bit is set. The other two keep half of their result.
valu("VOP3P", "fma_mix_f32", 0x20, FLOAT3, "COMMUTES")
family("VOP3P", "f16 = f32 f32 f32", "COMMUTES", fma_mixlo_f16=0x21, fma_mixhi_f16=0x22)

op("VINTRP", "v_interp_p1_f32", 0, "f32 = f32", "VALU READS_M0")
op("VINTRP", "v_interp_p2_f32", 1, "f32 = f32 f32", "VALU READS_M0 TIED")
op("VINTRP", "v_interp_mov_f32", 2, "f32 =", "VALU READS_M0")

# A relation's position is a set of the outcomes that satisfy it: less (1), equal (2), greater (4)
# and unordered (8).
FLOAT_RELATIONS = "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt tru".split()
INT_RELATIONS = "f lt eq le gt ne ge t".split()


def comparison(name: str, code: int, srcs: str, swapped: str = "", inverse: str = "") -> None:
    """Adds v_cmp_NAME, and v_cmpx_NAME, which writes EXEC instead of a definition."""
    for stem, step, defs, properties in (("cmp_", 0, "mask", "SCALAR_DEF"),
                                         ("cmpx_", 0x10, "", "WRITES_EXEC")):
        valu("VOPC", stem + name, code + step, f"{defs} = {srcs}", properties,
             swapped=swapped and f"v_{stem}{swapped}", inverse=inverse and f"v_{stem}{inverse}")


def comparisons(kind: str, first: int, unordered: int = 0) -> None:
    relations = FLOAT_RELATIONS if unordered else INT_RELATIONS
    operand = kind if unordered else "b" + kind[1:]
    for outcomes, relation in enumerate(relations):
        if operand == "b16" and relation in ("f", "t"):
            continue
        mirrored = outcomes & 0b1010 | (outcomes & 1) << 2 | (outcomes & 4) >> 2
        comparison(f"{relation}_{kind}", (unordered if outcomes & 8 else first) + outcomes % 8,
                   f"{operand} {operand}", f"{relations[mirrored]}_{kind}",
                   f"{relations[-1 - outcomes]}_{kind}")


comparisons("f32", 0x00, 0x08)
comparisons("f64", 0x20, 0x28)
comparisons("f16", 0xc8, 0xe8)
for suffix, start in dict(i32=0x80, i16=0x88, i64=0xa0, u16=0xa8, u32=0xc0, u64=0xe0).items():
    comparisons(suffix, start)
comparison("class_f32", 0x88, "f32 b32")
comparison("class_f16", 0x8f, "f16 b32")
comparison("class_f64", 0xa8, "f64 b32")
