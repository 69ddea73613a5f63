"""Instructions and modes that no compiler in the other tests emits.

The expected values are worked out from AMD's descriptions, so they guard against slips and
regressions, but are not evidence about the hardware.
"""

import struct

from machine import MachineTest


def bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


ONES = 0xffffffff

# Code that leaves its result in s8, with inputs in s10, s11 and s12.
SCALAR = [
    ("s_absdiff_i32 s8, s10, s11", (-2, 5), 7),
    ("s_bcnt0_i32_b64 s8, s[10:11]", (7, 1), 60),
    ("s_ff0_i32_b64 s8, s[10:11]", (-1, 3), 34),
    ("s_flbit_i32_i64 s8, s[10:11]", (0, -2), 31),
    ("s_bfe_u64 s[8:9], s[10:11], s12", (0xf0000000, 0x35, 28 | 8 << 16), 0x5f),
    ("s_mov_b32 s8, s10; s_bitset0_b32 s8, s11", (15, 33), 13),
    ("s_wqm_b32 s8, s10", (0x80020100,), 0xf00f0f00),
    ("s_quadmask_b32 s8, s10", (0x80020100,), 0x94),
    ("s_pack_lh_b32_b16 s8, s10, s11", (0x11112222, 0x33334444), 0x33332222),
    ("s_mov_b32 s8, 1; s_cmpk_lt_i32 s10, 0xffff; s_cmovk_i32 s8, 0x8000", (-2,), 0xffff8000),
    ("s_mov_b32 s8, 1; s_cmpk_eq_u32 s10, 0xffff; s_cmov_b32 s8, 2", (-1,), 1),
    ("s_add_i32 s8, s10, s11; s_cselect_b32 s8, 1, 0", (0x7fffffff, 1), 1),
    ("s_lshl2_add_u32 s8, s10, s11; s_addc_u32 s8, s8, 0", (0x40000001, 3), 8),
    ("s_mov_b32 exec_lo, s10; s_andn1_saveexec_b32 s9, s11; s_add_u32 s8, s9, exec_lo", (6, 3), 10),
    ("s_mov_b32 exec_lo, s10; s_andn2_wrexec_b32 s8, s11", (6, 3), 1),
    ("s_mov_b32 m0, 2; s_movrels_b32 s8, s10", (1, 2, 3), 3),
    ("s_mov_b32 m0, 2; s_movreld_b32 s6, s10", (9,), 9),
    ("s_call_b64 s[6:7], 2; s_add_u32 s8, s8, 1; s_branch 2; s_mov_b32 s8, 4; s_setpc_b64 s[6:7]",
     (), 5),
    ("s_round_mode 6; s_denorm_mode 9; s_getreg_b32 s8, hwreg(HW_REG_MODE, 0, 8)", (), 0x96),
]

# Code that leaves its result in v1, which starts as 0xaaaabbbb, with inputs in v2, v3 and v4.
VECTOR = [
    ("v_alignbyte_b32 v1, v2, v3, v4", (0x11223344, 0x55667788, 5), 0x44556677),
    ("v_perm_b32 v1, v2, v3, v4", (0x11223344, 0x55668877, 0x0d0c0805), 0xff00ff33),
    ("v_lerp_u8 v1, v2, v3, v4", (0xff000102, 0xff010203, 0x0100), 0xff000202),
    ("v_sad_u8 v1, v2, v3, v4", (0x0105, 0x0402, 10), 16),
    ("v_sad_u32 v1, v2, v3, v4", (-5, 0, 0), 0xfffffffb),
    ("v_msad_u8 v1, v2, v3, v4", (0x0905, 0x0002, 10), 13),
    ("v_mul_hi_u32_u24 v1, v2, v3", (-1, 0x01800000), 0x7fff),
    ("v_mad_i16 v1, v2, v3, v4 op_sel:[1,0,0,1] clamp", (0xff000000, 300, 1), 0x8000bbbb),
    ("v_mad_i32_i16 v1, v2, v3, v4", (0x1ffff, 300, 1), -299),
    ("v_pk_mad_i16 v1, v2, v3, v4 clamp", (0x4000fffe, 0x00040003, 0x00010001), 0x7ffffffb),
    ("v_dot8_i32_i4 v1, v2, v3, v4", (0x700000f2, 0x20000033, 1), 18),
    ("v_dot2_f32_f16 v1, v2, v3, v4 neg_lo:[1,0,0]", (0x40003c00, 0x44004200, bits(1)), bits(6)),
    ("v_mov_b32 v1, v4; v_pk_fmac_f16 v1, v2, v3", (0x40003c00, 0x44004200, 0x3c003c00),
     0x48804400),
    ("v_fmaak_f16 v1, v2, v3, 0x4500", (0x4000, 0x4200), 0xaaaa4980),
    ("v_subrev_f32 v1, v2, v3", (bits(1), bits(3)), bits(2)),
    ("v_subrev_co_u32 v1, vcc_lo, v2, v3; v_add_co_ci_u32 v1, vcc_lo, 0, v1, vcc_lo", (5, 3), -1),
    ("v_fma_legacy_f32 v1, v2, v3, v4", (0, 0x7f800000, bits(3)), bits(3)),
    ("v_cvt_flr_i32_f32 v1, v2", (bits(-1.25),), -2),
    ("v_cvt_rpi_i32_f32 v1, v2", (bits(-1.5),), -1),
    ("v_cvt_off_f32_i4 v1, v2", (9,), bits(-0.4375)),
    ("v_cvt_pk_u8_f32 v1, v2, v3, v1", (bits(300), 2), 0xaaffbbbb),
    ("v_cvt_pk_u16_u32 v1, v2, v3", (7, 70000), 0xffff0007),
    ("v_cvt_pkrtz_f16_f32 v1, v2, v3", (bits(1.0009), bits(1e9)), 0x7bff3c00),
    ("v_cubeid_f32 v1, v2, v3, v4", (bits(1), bits(-3), bits(2)), bits(3)),
    ("v_cubesc_f32 v1, v2, v3, v4", (bits(4), bits(-3), bits(2)), bits(-2)),
    ("v_cubetc_f32 v1, v2, v3, v4", (bits(1), bits(-3), bits(2)), bits(-2)),
    ("v_cubema_f32 v1, v2, v3, v4", (bits(1), bits(-3), bits(2)), bits(-6)),
    ("v_min_f32 v1, v2, v3", (0, 0x80000000), 0x80000000),
    ("v_max_f32 v1, v2, v3", (bits(-1), 0x7fc00000), bits(-1)),
    ("v_fract_f32 v1, v2", (bits(-1e-20),), 0x3f7fffff),
    ("v_add_f32 v1, v2, v3 clamp", (0x7fc00000, 0), 0),
    ("s_mov_b32 m0, 2; v_movrels_b32 v1, v2", (1, 2, 3), 3),
    ("v_swap_b32 v1, v2; v_sub_nc_u32 v1, v1, v2", (0xaaaabbbc,), 1),
    ("v_mov_b32_sdwa v1, sext(v2) dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2",
     (0x00810000,), 0xffff8100),
    # Rounding and denormal modes.
    ("s_round_mode 1; v_add_f32 v1, v2, v3", (bits(1), bits(1e-20)), bits(1) + 1),
    ("s_round_mode 3; v_sub_f32 v1, v2, v3", (bits(1), bits(1e-20)), bits(1) - 1),
    ("s_round_mode 8; v_cvt_f16_f32 v1, v2", (bits(-1.0001),), 0xaaaabc01),
    ("s_round_mode 12; v_mul_f16 v1, v2, v2", (0x7000,), 0xaaaa7bff),
    ("s_denorm_mode 12; v_mul_f32 v1, v2, v3", (0x80000001, bits(2 ** 30)), 0x80000000),
    ("s_denorm_mode 13; v_mul_f32 v1, v2, v3", (0x00400000, bits(2)), 0x00800000),
    ("s_denorm_mode 13; v_mul_f32 v1, v2, v3", (0x00800000, bits(0.5)), 0),
    ("s_denorm_mode 3; v_cvt_f32_f16 v1, v2", (1,), 0),
    ("v_rcp_f32 v1, v2", (0x00400000,), 0x7f800000),
    ("s_denorm_mode 0; v_add_f32 v1, v2, v3 mul:4", (bits(1), bits(2)), bits(12)),
    ("v_add_f32 v1, v2, v3 mul:4", (bits(1), bits(2)), bits(3)),
]

# Code that fills v1 in a wave64 from the lane numbers in v0, and what lane i then holds.
LANES = [
    ("v_mov_b32 v1, v0 row_shl:3", lambda i: i + 3 if i % 16 < 13 else 99),
    ("v_mov_b32 v1, v0 row_shr:2 bound_ctrl:1", lambda i: i - 2 if i % 16 > 1 else 0),
    ("v_mov_b32 v1, v0 row_ror:1 row_mask:4", lambda i: 32 + (i - 1) % 16 if i // 16 == 2 else 99),
    ("v_mov_b32 v1, v0 row_share:5 bank_mask:2", lambda i: i & 48 | 5 if i & 12 == 4 else 99),
    ("v_mov_b32 v1, v0 dpp8:[7,6,5,4,3,2,1,0]", lambda i: i ^ 7),
    ("s_mov_b64 exec, 1; v_mov_b32 v1, v0 row_mirror", lambda i: 99),
    ("s_mov_b64 exec, 1; v_mov_b32 v1, v0 row_mirror fi:1", lambda i: 99 if i else 15),
    ("v_permlane16_b32 v1, v0, 0, -1", lambda i: i & 48 | (15 if i & 8 else 0)),
    ("v_lshlrev_b32 v2, 2, v0; ds_permute_b32 v1, v2, v0 offset:4",
     lambda i: i & 32 | (i - 1) % 32),
    ("v_lshlrev_b32 v2, 2, v0; ds_bpermute_b32 v1, v2, v0 offset:4",
     lambda i: i & 32 | (i + 1) % 32),
    ("s_mov_b32 m0, 8; ds_write_addtid_b32 v0; s_mov_b32 m0, 0; ds_read_addtid_b32 v1 offset:8",
     lambda i: i),
]


class Instructions(MachineTest):
    def check_table(self, table, before, move, after):
        text = "".join(
            before + "".join(move.format(n, value) for n, value in enumerate(inputs)) +
            f"{code}; s_mov_b32 exec_lo, 1; s_round_mode 0; s_denorm_mode 15; {after}"
            f"buffer_store_dword v1, off, s[0:3], 0 offset:{4 * i};"
            for i, (code, inputs, _) in enumerate(table))
        for (code, _, expected), got in zip(table, self.run_code(text, threads=1)):
            with self.subTest(code):
                self.assertEqual(hex(got), hex(expected & ONES))

    def test_scalar(self):
        self.check_table(SCALAR, "", "s_mov_b32 s[10+{}], {};", "v_mov_b32 v1, s8;")

    def test_vector(self):
        self.check_table(VECTOR, "v_mov_b32 v1, 0xaaaabbbb;", "v_mov_b32 v[2+{}], {};", "")

    def test_lanes(self):
        text = "v_lshlrev_b32 v3, 2, v0;" + "".join(
            f"v_mov_b32 v1, 99; {code}; s_mov_b64 exec, -1; s_waitcnt 0;"
            f"buffer_store_dword v1, v3, s[0:3], 0 offen offset:{256 * i};"
            for i, (code, _) in enumerate(LANES))
        data = self.run_code(text, wave=64, threads=64)
        for i, (code, expected) in enumerate(LANES):
            with self.subTest(code):
                self.assertEqual(data[64 * i:64 * i + 64], [expected(lane) for lane in range(64)])

    def load(self, setup, instruction):
        """Four registers after a load through s[8:11], from data whose word i is i + 1."""
        text = ("s_mov_b64 s[8:9], s[0:1]; s_mov_b64 s[10:11], s[2:3]; v_mov_b32 v1, 2;"
                f"{setup}; {instruction}; s_waitcnt 0; buffer_store_dwordx4 v[4:7], off, s[0:3], 0")
        return self.run_code(text, range(1, 64), threads=1)[:4]

    def test_raw_bounds_apply_to_each_dword_and_include_the_scalar_offset(self):
        load = "buffer_load_dwordx4 v[4:7], off, s[8:11], 8 offset:4"
        self.assertEqual(self.load("s_mov_b32 s10, 22", load), [4, 5, 0, 0])

    def test_structured_bounds_apply_to_the_index(self):
        setup = "s_mov_b32 s9, 16 << 16; s_bitset0_b32 s11, 29; s_mov_b32 s10, {}"
        load = "buffer_load_dwordx4 v[4:7], v1, s[8:11], 0 idxen offset:4"
        self.assertEqual(self.load(setup.format(3), load), [10, 11, 12, 13])
        self.assertEqual(self.load(setup.format(2), load), [0, 0, 0, 0])

    def test_typed_loads_take_their_format_from_the_instruction(self):
        load = "tbuffer_load_format_xyzw v[4:7], off, s[8:11], 8 format:[BUF_FMT_16_16_SSCALED]"
        self.assertEqual(self.load("", load), [bits(3), 0, 0, bits(1)])
        load = "tbuffer_load_format_d16_xyz v[4:5], off, s[8:11], 8 format:[BUF_FMT_32_32_32_UINT]"
        self.assertEqual(self.load("v_mov_b32 v5, -1", load)[:2], [0x00040003, 0xffff0005])
