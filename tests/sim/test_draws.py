"""Draws and image instructions on the simulated gfx1030: one that works, and its broken forms."""

import struct

from machine import CODE, DATA, END, UNMAPPED, MachineTest, dispatch, packet, set_sh

# A triangle over the whole viewport, whose one parameter is its x in clip space.
VERTEX_START = ("v_and_b32 v1, 1, v0; v_lshrrev_b32 v2, 1, v0; v_cvt_f32_u32 v1, v1;"
                "v_cvt_f32_u32 v2, v2; v_fma_f32 v1, v1, 4.0, -1.0; v_fma_f32 v2, v2, 4.0, -1.0;"
                "v_mov_b32 v3, 1.0;")
POSITION = "exp pos0 v1, v2, v3, v3 done;"
VERTEX = VERTEX_START + POSITION + "exp param0 v1, off, off, off;"
INTERPOLATE = "s_mov_b32 m0, s0; v_interp_p1_f32 v2, v0, attr0.x; v_interp_p2_f32 v2, v1, attr0.x;"
COLOR = "exp mrt0 v2, off, off, off done vm;"
PIXEL = INTERPOLATE + COLOR
PIXEL_CODE = 1024
ROW = 64  # words in a row of a linear image


def bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


# A linear R32_FLOAT target of 4 x 2 pixels at DATA.
STATE = {
    0x28208: 4 | 2 << 16, 0x28238: 1, 0x2823c: 1, 0x28808: 1 << 4 | 0xcc << 16,
    0x28810: 1 << 19 | 1 << 24, 0x28818: 0x43f, 0x28be4: 0x2d,
    0x2843c: bits(2), 0x28440: bits(2), 0x28444: bits(1), 0x28448: bits(1),
    0x286cc: 2, 0x286d0: 2, 0x286d8: 1 | 1 << 15, 0x2870c: 4, 0x28714: 1, 0x28b54: 1 << 23,
    0x28c60: DATA >> 8, 0x28c70: 4 << 2 | 7 << 8, 0x28ec0: 3 << 14 | 1, 0x28ee0: 1 << 24 | 1 << 27,
    0x30908: 4, 0x30924: 0, 0x30928: 0, 0x3092c: 0, 0x30934: 1, 0x30964: 0xffffffff, 0x30968: 0,
    0x3097c: 0, 0x30988: 0,
}
CLEAR_STATE = packet(0x12, 0)
THREE_VERTICES = packet(0x2d, 3, 2)


def set_state(changes=None):
    stream = set_sh(0xb120, CODE >> 8, 0, 0, 0) + set_sh(0xb020, CODE + PIXEL_CODE >> 8, 0, 0, 0)
    for register, value in (STATE | (changes or {})).items():
        opcode, base = (0x79, 0x30000) if register >= 0x30000 else (0x69, 0x28000)
        stream += [] if value is None else packet(opcode, (register - base) // 4, value)
    return stream


def draw(changes=None, call=THREE_VERTICES):
    return CLEAR_STATE + set_state(changes) + call


class Draws(MachineTest):
    def shaders(self, vertex=VERTEX, pixel=PIXEL):
        return self.assemble(f"{vertex}{END}.org {PIXEL_CODE};{pixel}{END}")

    def test_a_triangle_interpolates_at_pixel_centres(self):
        data, _ = self.submit(draw(), code=self.shaders())
        row = [bits(x) for x in (-0.75, -0.25, 0.25, 0.75)] + [0]
        self.assertEqual([data[:5], data[ROW:ROW + 5], data[2 * ROW]], [row, row, 0])

    def test_each_render_backend_that_exists_reports_its_samples(self):
        stream = draw({0x28004: 0x11000102}) + packet(0x46, 21 | 1 << 8, DATA + 2048, 0)
        data, _ = self.submit(stream, code=self.shaders())
        self.assertEqual(sum(data[512:576:4]), 8)
        self.assertEqual([word >> 31 for word in data[513:576:4]], [1] * 4 + [0] * 4 + [1] * 8)

    def test_a_shader_that_the_depth_block_has_no_use_for_does_not_run(self):
        code = self.shaders(pixel="s_code_end;")
        self.submit(draw({0x28238: 0}), code=code)
        self.expect_lost("is padding", draw({0x28238: 0, 0x2880c: 1 << 10}), code)

    def test_waiting_frees_the_registers_of_an_export(self):
        vertex = VERTEX + "s_waitcnt expcnt(0); v_mov_b32 v1, 0;"
        self.assertEqual(self.submit(draw(), code=self.shaders(vertex))[0][0], bits(-0.75))

    def test_an_undefined_channel_may_name_a_register_that_the_wave_lacks(self):
        code = self.shaders(pixel=PIXEL.replace("v2, off", "v2, v128"))
        self.assertEqual(self.submit(draw(), code=code)[0][0], bits(-0.75))

    def test_a_change_of_primitive_restart_needs_a_pause(self):
        code, errata = self.shaders(), {"TEPUI_SIM_ERRATA": "1"}
        again = packet(0x79, 0x92c // 4, 1) + THREE_VERTICES
        self.expect_lost("primitive restart has changed", draw() + again, code, env=errata)
        self.submit(draw() + again, code=code)
        self.submit(draw() + packet(0x46, 38) + again, code=code, env=errata)

    def test_broken_vertex_shaders(self):
        for message, text in [
            ("vertex 0 .* no export with DONE", VERTEX.replace(" done", "")),
            ("follows the export with DONE", VERTEX + POSITION),
            ("target 33, for which", VERTEX + "exp param1 v1, off, off, off;"),
            ("uses v9, but", VERTEX.replace("v1, off", "v9, off")),
            ("overwrites v1 while the export", VERTEX + "v_mov_b32 v1, 0;"),
            ("overwrites v2 while the export", VERTEX + "s_waitcnt expcnt(1); v_mov_b32 v2, 0;"),
            ("EXEC changed while the export", VERTEX + "s_mov_b32 exec_lo, 0;"),
            ("is not in a pixel shader", PIXEL),
        ]:
            with self.subTest(message):
                self.expect_lost(message, draw(), self.shaders(vertex=text))

    def test_broken_pixel_shaders(self):
        for message, text in [
            (r"pixel \(0,0\).* no export with DONE", INTERPOLATE),
            ("no export with VM", PIXEL.replace(" vm", "")),
            ("without KILL_ENABLE", INTERPOLATE + "s_mov_b32 exec_lo, 1;" + COLOR),
            ("sets COMPR", "exp mrt0 v0, v0, v1, v1 done compr vm;"),
            ("target 1, for which", PIXEL.replace("mrt0", "mrt1")),
            ("in M0", PIXEL.replace("m0, s0", "m0, 0")),
            ("NUM_INTERP is 1", PIXEL.replace("attr0", "attr1")),
        ]:
            with self.subTest(message):
                self.expect_lost(message, draw(), self.shaders(pixel=text))

    def test_broken_state(self):
        code = self.shaders()
        for message, stream in [
            ("without CLEAR_STATE", set_state() + THREE_VERTICES),
            ("register 0x30908 was not written", draw({0x30908: None})),
            ("unknown register 0x28a20", draw({0x28a20: 0})),
            ("VGT_SHADER_STAGES_EN .NGG", draw({0x28b54: 1 << 13})),
            ("primitive type 9", draw({0x30908: 9})),
            ("VGT_DRAW_INITIATOR", draw(call=packet(0x2d, 3, 0))),
            ("index buffer .* not mapped", draw({0x3090c: 0}, packet(0x27, 3, UNMAPPED, 0, 3, 0))),
            ("the clipper takes 2 vectors", draw({0x2881c: 1 << 21})),
            ("owes export target 13", draw({0x2881c: 1 << 21, 0x2870c: 0x44})),
            ("uses a vector that it lacks", draw({0x2881c: 1})),
            ("lacks barycentrics", draw({0x286cc: 1 << 8, 0x286d0: 1 << 8})),
            ("parameter 1, which is not exported", draw({0x28644: 1})),
            ("coarse shading", draw({0x28064: 0x51})),
            ("has a hole", draw({0x28714: 0x101})),
            ("misses discards", draw({0x28714: 0, 0x2880c: 1 << 6})),
            ("does not suit the target", draw({0x28714: 7})),
            ("lacks what the depth block takes", draw({0x2880c: 1})),
            ("CB_COLOR_INFO .compression", draw({0x28c70: STATE[0x28c70] | 1 << 28})),
            ("colour target .* not mapped", draw({0x28c60: UNMAPPED >> 8})),
            ("colour target is past the end", draw({0x28c60: (DATA >> 8) + 15})),
            ("swizzle mode that is not", draw({0x28ee0: STATE[0x28ee0] | 5 << 14})),
            ("depth target cannot have swizzle mode 0", draw({0x28040: 3, 0x28800: 2})),
            ("DB_DEPTH_INFO", draw({0x28040: 3 | 24 << 4, 0x28800: 2})),
            ("4 samples into targets with 1", draw({0x28be0: 2})),
            ("maximum with factors", draw({0x28780: 1 << 30 | 3 << 5})),
        ]:
            with self.subTest(message):
                self.expect_lost(message, stream, code)


# A linear R32_UINT image of 4 x 2 texels at DATA.
IMAGE = [DATA >> 8, 20 << 20 | 3 << 30, 1 << 14 | 1 << 31, 0o7654 | 9 << 28, 0, 0, 0, 0]
AT = "s[8:15] dmask:0x1 dim:SQ_RSRC_IMG_2D"
LOAD = f"image_load v3, v[1:2], {AT} unorm;"
SAMPLE = "image_sample_lz v3, v[1:2], s[8:15], s[16:19] dmask:0x1 dim:SQ_RSRC_IMG_2D;"
KEEP = "s_waitcnt 0; buffer_store_dword v3, off, s[0:3], 0 offset:1024"


def with_image(text, changes=None):
    """s[8:15] hold the image and s[16:19] a nearest sampler, and v[1:2] are texel (2, 1)."""
    words = dict(enumerate(IMAGE + [0] * 4)) | (changes or {})
    return ("".join(f"s_mov_b32 s{8 + i}, {word};" for i, word in words.items()) +
            "v_mov_b32 v1, 2; v_mov_b32 v2, 1;" + text)


class Images(MachineTest):
    def result(self, text, changes=None):
        return self.run_code(with_image(text + KEEP, changes), range(100, 228), threads=1)[256]

    def test_loads_samples_and_atomics_find_the_same_texel(self):
        self.assertEqual(self.result(LOAD), 100 + ROW + 2)
        centre = "v_mov_b32 v1, 0.625; v_mov_b32 v2, 0.75;"
        self.assertEqual(self.result(centre + SAMPLE), 100 + ROW + 2)
        self.assertEqual(self.result(f"v_mov_b32 v3, 5; image_atomic_add v3, v[1:2], {AT} unorm;"
                                     + LOAD), 105 + ROW + 2)

    def test_addresses_may_be_listed_one_by_one(self):
        text = f"v_mov_b32 v7, 3; image_load v3, [v7, v2], {AT} unorm;"
        self.assertEqual(self.result(text), 100 + ROW + 3)

    def test_addresses_and_gradients_may_have_16_bits(self):
        self.assertEqual(self.result(f"v_mov_b32 v1, 0x10003; image_load v3, v1, {AT} a16;"),
                         100 + ROW + 3)
        text = ("v_mov_b32 v4, 0; v_mov_b32 v5, 0; v_mov_b32 v6, 0.625; v_mov_b32 v7, 0.75;" +
                SAMPLE.replace("_lz v3, v[1:2]", "_d_g16 v3, v[4:7]"))
        self.assertEqual(self.result(text), 100 + ROW + 2)

    def test_a_null_descriptor_reads_zero(self):
        self.assertEqual(self.result(LOAD, dict.fromkeys(range(4), 0)), 0)

    def test_broken_samples(self):
        for message, text, changes in [
            ("reads v3 while the load", LOAD + "v_mov_b32 v4, v3", None),
            ("reads v3 while the load", LOAD + f"image_load v4, [v1, v3], {AT}", None),
            ("overwrites v3 while the load", SAMPLE + LOAD, None),
            ("must set UNORM", f"image_store v3, v[1:2], {AT}", None),
            ("RESOURCE_LEVEL", LOAD, {2: 1 << 14}),
            ("has compression", LOAD, {6: 1 << 21}),
            ("format that is unknown", LOAD, {1: 100 << 20}),
            ("levels out of order", LOAD, {3: IMAGE[3] | 1 << 16}),
            ("is not mapped", LOAD, {0: UNMAPPED >> 8}),
            ("past the end of the buffer", LOAD, {0: (DATA >> 8) + 15}),
            ("cannot sample an image of type 14", SAMPLE, {3: 0o7654 | 27 << 20 | 14 << 28}),
            ("sampler .* not simulated", SAMPLE, {8: 5}),
        ]:
            with self.subTest(message):
                code = self.assemble(with_image(text, changes) + END)
                self.expect_lost(message, dispatch(), code)
