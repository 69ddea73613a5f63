"""A draw built by hand: where its pixels land in memory, and each rule of the 3D pipeline."""

import struct

from intel_machine import BASE, CODE, DATA, SIZE, SURFACE, TABLE, TARGETS, MachineTest
from intel_machine import command, pack

VERTICES, DEPTH_RANGE, BLEND, CONSTANTS, VERTEX_CODE = 0x500, 0x600, 0x640, 0x800, CODE + 0x400
SIDE = 32  # in pixels of four bytes: one tile
LINEAR, TILED = 0, 3

VS, PS, PS_EXTRA, WM, SBE, CLIP, URB = 0x7810, 0x7820, 0x784f, 0x7814, 0x781f, 0x7812, 0x7830
DEPTH_BUFFER, DEPTH_STENCIL, MULTISAMPLE, PS_BLEND = 0x7805, 0x784e, 0x780d, 0x784d
PS_CONSTANT_SPACE, PS_TABLE, CONSTANT_ALL = 0x7916, 0x782a, 0x786d
VALID, KILLS = 1 << 31, 1 << 28

# Each pixel's value is its x, with its y in the upper half.
COORDINATES = ("mov (8|M0) r6.0<1>:uw 0x10101010:uv; mov (8|M0) r7.0<1>:uw 0x11001100:uv; "
               "add (8|M0) r120.0<2>:uw r1.4<2;4,0>:uw r6.0<8;8,1>:uw {@2}; "
               "add (8|M0) r120.1<2>:uw r1.5<2;4,0>:uw r7.0<8;8,1>:uw {@2}; ")
WRITE = "sendc.rc (8|M0) null r120 null 0x0 0x08031400 {EOT,A@1}"
SKIP_HALF = "(W) mov (1|M0) f0.0<1>:uw 0x0f:uw; (f0.0) "
# Copies the header and the position, which follow the handles in r1.
PASS_THROUGH = ("".join(f"mov (8|M0) r{113 + i}.0<1>:ud r{2 + i}.0<8;8,1>:ud; " for i in range(8))
                + "mov (8|M0) r112.0<1>:ud r1.0<8;8,1>:ud; "
                "send.urb (8|M0) null r112 null 0x0 0x12080007 {EOT,A@1}")
VERTEX_SHADER = [VERTEX_CODE, 0, 0, 0, 0, 2 << 20 | 1 << 11, 5, 0]

STATE = {
    0x781b: [0] * 8, 0x781c: [0] * 3, 0x781d: [0] * 10, 0x7811: [0] * 9, 0x781e: [0] * 4,
    0x7808: [1 << 14 | 8, BASE + VERTICES, 0, 24],
    0x7809: [1 << 25, 0x22220000, 1 << 25 | 0x85 << 16, 0x11230000],
    0x784a: [0], 0x784b: [15], URB: [4 << 25 | 64], VS: [0] * 8,
    CLIP: [0, 1 << 9, 0], 0x7813: [0] * 3, 0x7850: [1 << 16, 0, 0, 0], 0x7823: [DEPTH_RANGE],
    0x7900: [0, -1, 0], MULTISAMPLE: [0], 0x791c: [0] * 7 + [0x88 << 16], 0x7818: [1],
    DEPTH_STENCIL: [0] * 3, DEPTH_BUFFER: [7 << 29] + [0] * 6,
    WM: [0], SBE: [0] * 5, PS: [CODE, 0, 0, 0, 0, 1, 2 << 16, 0, 0, 0, 0], PS_EXTRA: [VALID],
    PS_BLEND: [1 << 30], 0x7824: [BLEND | 1], PS_CONSTANT_SPACE: [16 << 16 | 16], PS_TABLE: [TABLE],
}


def target_surface(tiling=LINEAR, pitch=4 * SIDE, offset=DATA, control=0):
    return pack([1 << 29 | 0xd7 << 18 | 0x5 << 14 | tiling << 12, 0, (SIDE - 1) * 0x10001,
                 pitch - 1, 0, 0, control, 0o4567 << 16, BASE + offset])


def changed(opcode, index, value):
    return {opcode: [*STATE[opcode][:index], value, *STATE[opcode][index + 1:]]}


class Drawing(MachineTest):
    def draw(self, target, state=None, pixel=COORDINATES + WRITE, vertex=None, after=(),
             surface=target_surface(), blend=(0, 0, 0), lost=False, env=None):
        base, size = [BASE | 1, 0], SIZE | 1
        batch = [0x69040300, *command(0x6101, *base, 0, *base * 4, *[size] * 4, *base, 63 << 12,
                                      *base, size)]
        for opcode, body in (STATE | (state or {})).items():
            batch += command(opcode, *body) if body else []
        contents = {SURFACE: surface, BLEND: pack(blend), CONSTANTS: pack([77]),
                    VERTICES: struct.pack("<6f", SIDE, SIDE, 0, SIDE, 0, 0),
                    DEPTH_RANGE: struct.pack("<2f", 0, 1)}
        for at, text in ((CODE, pixel), (VERTEX_CODE, vertex)):
            if text:
                contents[at] = self.assemble(target, text.replace("A@", "@" if target == "tgl"
                                                                  else "A@"))
        batch += [*after, *command(0x7b00, 0, 3, 0, 1, 0, 0)]
        return self.submit(target, batch, contents=contents, lost=lost, env=env)

    def refused(self, message, targets=TARGETS, **options):
        for target in targets:
            with self.subTest(message=message, target=target):
                self.expect_message(target, self.draw(target, lost=True, **options)[1], message)

    def test_a_linear_target(self):
        expected = [y << 16 | x for y in range(SIDE) for x in range(SIDE)]
        for target in TARGETS:
            self.assertEqual(self.draw(target)[0], expected)
            self.assertEqual(self.draw(target, {VS: VERTEX_SHADER}, vertex=PASS_THROUGH)[0],
                             expected)

    def test_tiles(self):
        """A tile is 64 cells of 4 x 4 pixels. Y runs down columns; Tile4 has blocks of 4 x 2."""
        cells = {"tgl": lambda column, row: column * 8 + row,
                 "dg2": lambda column, row: (row // 2 * 16 + column // 4 * 8 + row % 2 * 4
                                             + column % 4)}
        for target, cell in cells.items():
            words = self.draw(target, surface=target_surface(TILED))[0]
            found = [words[cell(x // 4, y // 4) * 16 + y % 4 * 4 + x % 4]
                     for y in range(SIDE) for x in range(SIDE)]
            self.assertEqual(found, [y << 16 | x for y in range(SIDE) for x in range(SIDE)])

    def test_constants(self):
        constants = command(CONSTANT_ALL, 1 << 16, BASE + CONSTANTS | 1, 0)
        constants[0] |= 1 << 12
        options = {"state": changed(PS, 5, 1 << 11 | 1), "after": constants,
                   "pixel": "mov (8|M0) r120.0<1>:ud r2.0<0;1,0>:ud; " + WRITE}
        self.assertEqual(self.draw("tgl", **options)[0][0], 77)
        self.refused("erratum 16011448509", ["tgl"], env={"TEPUI_SIM_ERRATA": "1"}, **options)
        options["state"] |= {PS_CONSTANT_SPACE: [0]}
        self.refused("more constants than it has room for", **options)

    def test_threads_that_seem_to_do_nothing_are_not_started(self):
        self.assertEqual(set(self.draw("tgl", {PS_BLEND: [0]})[0]), {0})
        self.assertEqual(self.draw("tgl", {PS_BLEND: [0], WM: [2 << 19]})[0][1], 1)

    def test_a_new_depth_range_needs_a_stall_before_or_an_empty_draw_after(self):
        draw, new_range = command(0x7b00, 0, 3, 0, 1, 0, 0), command(0x7823, DEPTH_RANGE)
        clip, reject = (command(CLIP, 0, 1 << 31 | 1 << 9 | mode << 13, 0) for mode in (0, 3))
        stall, errata = command(0x7a00, 1 << 20, 0, 0, 0, 0), {"TEPUI_SIM_ERRATA": "1"}
        self.refused("erratum 18020335297", ["dg2"], after=clip + draw + new_range, env=errata)
        self.draw("dg2", after=clip + draw + stall + new_range, env=errata)
        self.draw("dg2", after=clip + draw + new_range + reject + draw + clip, env=errata)
        self.draw("tgl", after=clip + draw + new_range, env=errata)

    def test_state_must_be_whole_and_known(self):
        self.refused("has had no 3DSTATE_SAMPLE_PATTERN", state={0x791c: None})
        self.refused("3D pipeline is not selected", after=[0x69040302])
        self.refused("geometry and mesh shaders are not simulated", state=changed(0x7811, 6, 1))
        self.refused("topology 7", state={0x784b: [7]})
        self.refused("stippled", state={WM: [1 << 3]})
        self.refused("format 0x5,", state=changed(0x7809, 2, 1 << 25 | 5 << 16))
        self.refused("enabled in 3DSTATE_CLIP too", state={WM: [8 << 11]})
        self.refused("disagree on alpha to coverage", blend=(1 << 31, 0, 0))
        self.refused("needs factors of one", blend=(0, 1 << 31 | 17 << 26 | 1 << 21 | 3 << 18, 0),
                     state={0x780e: [CONSTANTS | 1]})
        self.refused("needs a depth stall", ["tgl"], after=command(0x7a00, 1, 0, 0, 0, 0))

    def test_the_urb(self):
        self.refused("cannot have 56 vertices", state={URB: [4 << 25 | 56]})
        self.refused("overlap its constants", state={URB: [3 << 25 | 64]})
        self.refused("as many as a URB entry holds", state={0x7809: STATE[0x7809] * 3})
        self.refused("beyond what 3DSTATE_SBE reads", state={
            SBE: [3 << 28 | 3 << 22 | 1 << 11, 0, 0, -1, -1], PS_EXTRA: [VALID | 1 << 8]})
        for message, right, wrong in (("beyond the 16 dwords", "0x12080007", "0x12080037"),
                                      ("does not send its URB handle", "r1.0<8", "r0.0<8")):
            self.refused(message, state={VS: VERTEX_SHADER},
                         vertex=PASS_THROUGH.replace(right, wrong))

    def test_render_target_writes(self):
        self.refused("needs sendc", pixel=COORDINATES + WRITE.replace("sendc", "send"))
        self.refused("not marked as the last", pixel=COORDINATES + WRITE.replace("1400", "0400"))
        self.refused("sends 4 registers and receives 0, but needs 5",
                     state={PS_EXTRA: [VALID | 1 << 26]})
        self.refused("payload does not fit", state={
            WM: [1 << 11], SBE: [3 << 28 | 1 << 22 | 1 << 11, 0, 0, -1, -1],
            PS_EXTRA: [VALID | 1 << 8]})
        killing = COORDINATES + SKIP_HALF + WRITE
        self.refused("kills a pixel", pixel=killing)
        words = self.draw("tgl", {PS_EXTRA: [VALID | KILLS]}, pixel=killing)[0]
        self.assertAlmostEqual(words.count(0), SIDE * SIDE // 2, delta=SIDE)

    def test_surfaces(self):
        self.refused("has 1 samples, and 3DSTATE_MULTISAMPLE 4", state={MULTISAMPLE: [2 << 1]})
        self.refused("whole number of tiles", surface=target_surface(TILED, pitch=192))
        self.refused("runs past the end of its buffer", surface=target_surface(offset=SIZE - 128))
        self.refused("needs INTEL_DEBUG=noccs", surface=target_surface(TILED, control=5))
        self.refused("depth buffer: compression", state={
            DEPTH_STENCIL: [2, 0, 0], **changed(DEPTH_BUFFER, 0, 1 << 29 | 1 << 24 | 1 << 22)})
