"""Puts a render command together by hand: one triangle that covers a small linear RGBA8 image.

A test changes one attribute of a Scene to break one rule.
"""

import struct

from g13_machine import (BASE, DATA, STOP, G13Test, Image, encode, get_sr, iadd, mov, pack, r32,
                         usc_uniforms, wait)

SIZE = 8  # pixels on a side
COUNTS = 1 << 1 | 1 << 4 | 1 << 9 | 1 << 12
NO_VAR, RED = encode(0x80000051, 4), 0xff0000ff
OCCLUSION, DEPTH = DATA + 0x1000, DATA + 0x2000

# The parts of a PPP update, by their bits in its header.
(CONTROL, SHADER_CONTROL, FRONT, FRONT_2, FRONT_STENCIL, BACK, BACK_2, BACK_STENCIL,
 INDICES) = range(9)
REGION, VIEWPORT, W_CLAMP, SELECT, VARYINGS, HALF_VARYINGS = 10, 11, 16, 17, 18, 19
CULL, CULL_2, SHADER, QUERY, QUERY_2, UNKNOWN, OUTPUT_SIZE, VARYINGS_2 = range(21, 29)
TRANSLUCENT, PUNCH_THROUGH = 1 << 29, 1 << 30


def bits(value: float) -> int:
    return int.from_bytes(struct.pack("<f", value), "little")


def st_var(half: int, index: int, last: bool = False) -> bytes:
    return encode(0x11 | last << 7 | half << 9 | index << 16 | 1 << 23 | 1 << 31, 4)


def wait_pix(what: int) -> bytes:
    return encode(0x48 | what << 8, 4)


def tile_access(half: int, loads: bool = False, offset: int = 0) -> bytes:
    """Of four floats, as 8-bit normalised channels."""
    return encode(0x09 | loads << 6 | 1 << 8 | half << 9 | 4 << 24 | offset << 28 | loads << 35 |
                  0xf << 36 | 63 << 42 | 3 << 56, 8)


def sample_mask(affected: int, kept: int) -> bytes:
    return encode(0xc1 | 1 << 8 | affected << 9 | kept << 16 | 1 << 23, 4)


def iterate(half: int, coefficient: int) -> bytes:
    return encode(0x8021 | 1 << 8 | half << 9 | coefficient << 16 | 1 << 30, 8)


def colour(*channels: float) -> bytes:
    return b"".join(mov(16 + 2 * i, bits(value)) for i, value in enumerate(channels))


def corner(count: int) -> bytes:
    """Loads the vertex's words, from the table that uniform 0 points at, to half 16 on."""
    return b"".join(
        iadd(4, 0, r32(10), shift=3) + iadd(4, r32(4), i) +
        encode(0x05 | 2 << 7 | (16 + 2 * i) << 10 | 4 << 20 | 3 << 26 | 4 << 44 | 1 << 47 |
               1 << 49 | 1 << 52, 8) + wait() for i in range(count))


FETCH = (get_sr(4, 80) + get_sr(6, 81) +
         encode(0x71 | 1 << 8 | 16 << 9 | 4 << 16 | 2 << 40 | 0xc << 43 | 0xf << 48, 8) + wait())
STORE = wait_pix(12) + tile_access(16)
BLOCK_STORE = mov(0, 0) + bytes.fromhex("b1800080004a00000a00")


class Scene:
    def __init__(self) -> None:
        self.vertex_code = corner(5) + b"".join(st_var(16 + 2 * i, i, i == 4) for i in range(5))
        self.fragment_code = colour(1, 0, 0, 1) + STORE
        self.tests_early = True
        self.shared = 0x4d | 1 << 8 | 0x2f << 10 | 1 << 20 | 32 << 24
        self.programs = [colour(0, 0, 1, 1) + tile_access(16), BLOCK_STORE,
                         FETCH + tile_access(16), BLOCK_STORE]
        self.writer = (2 | 0x28 << 6 | 0xe4 << 16 | SIZE - 1 << 24 | SIZE - 1 << 38 |
                       DATA >> 4 << 64 | 4 * SIZE - 4 << 104)
        self.texture = (2 | 0x28 << 6 | 0o3210 << 16 | SIZE - 1 << 28 | SIZE - 1 << 42 |
                        DATA >> 4 << 66 | SIZE // 4 - 1 << 110)
        self.bindings = [2 | 2 << 8, 3 << 2, 3 << 2 | 1 << 8 | 1 << 16]
        face, second, stencil = [15 << 8 | 1 << 21 | 7 << 24], [0x07e00000], [7 << 25 | 0xffff]
        self.ppp = {
            CONTROL: [0x10200], SHADER_CONTROL: [0x200], FRONT: face, FRONT_2: second,
            FRONT_STENCIL: stencil, BACK: face, BACK_2: second, BACK_STENCIL: stencil,
            INDICES: [0], REGION: [1 << 31, 0],
            VIEWPORT: [0, *[bits(SIZE / 2)] * 4, 0, bits(1)], W_CLAMP: [bits(1e-10)],
            SELECT: [1 << 16], VARYINGS: [1 << 16], HALF_VARYINGS: [0], CULL: [1 << 7 | 1 << 10],
            CULL_2: [1 << 5], QUERY: [0], QUERY_2: [0], UNKNOWN: [0], OUTPUT_SIZE: [5],
            VARYINGS_2: [0, 0]}
        self.draws = [3 << 29 | 7 << 22 | 6 << 8, 3, 1, 0]
        self.flags, self.zls_control, self.depth = 2, 0, 0

    def usc_words(self, image: Image, code: bytes, kind: int, before: bytes) -> int:
        """`kind` is 3 for a vertex shader, 2 for a fragment shader and 0 for a tile's program."""
        shared = 0x4d | 0x24 << 10 if kind == 3 else self.shared
        return image.add(
            before + encode(shared, 4) + encode(0x0d | kind << 10 | image.add_code(code) << 16, 6) +
            encode(0x8d | 4 << 8 | (kind == 2) << 13, 4) +
            (encode(0x2f258 | self.tests_early << 8, 4) if kind == 2 else b"") + STOP) - BASE

    def stream(self, image: Image) -> list[int]:
        """The varying runs from 0 at the left edge to 1 at the right."""
        corners = image.add(b"".join(struct.pack("<8f", x, y, 0.5, 1, (x + 1) / 2, 0, 0, 0)
                                     for x, y in [(-1, -1), (3, -1), (-1, 3)]))
        vertex = self.usc_words(image, self.vertex_code, 3,
                                usc_uniforms(0, 4, image.add(encode(corners, 8))))
        parts = self.ppp | {SHADER: [COUNTS | len(self.bindings) - 1 << 16,
                                     self.usc_words(image, self.fragment_code, 2, b""),
                                     image.add(pack(self.bindings)) - BASE, 0]}
        words = [sum(1 << part for part in parts),
                 *(word for part in sorted(parts) for word in parts[part])]
        state = image.add(pack(words))
        return [len(words) << 8 | state >> 32, state,
                2 << 29 | 0x2e, COUNTS, vertex, 0x505, 0, 0, *self.draws, 6 << 29]

    def command(self, image: Image) -> bytes:
        sampler = image.add(encode(14 * 64 << 10 | 1 << 27 | 0o333 << 29, 8))
        programs = []
        for code, descriptor in zip(self.programs, [self.texture, self.writer] * 2):
            states = (encode(0xdd | 1 << 20 | image.add(encode(descriptor, 24)) << 24, 8) +
                      encode(0x9d | 1 << 20 | sampler << 24, 8))
            programs += [self.usc_words(image, code, 0, states) | 4, COUNTS]
        scissor = image.add(pack([SIZE, SIZE, 0, bits(1)]))
        return struct.pack("<IIQ32xQQQ QQII24x QQQ I4H4B8x 8I II32x",
                           self.flags, (SIZE - 1) * 0x8001, BASE, scissor, 0, OCCLUSION,
                           self.depth, 0, 1, 0, self.zls_control, 0x88, 0,
                           0x202, SIZE, SIZE, 1, 0, 32, 32, 1, 8, *programs, bits(1), 0x300)


class RenderTest(G13Test):
    def render(self, scene: Scene, fault: str = "", partial: int = 0) -> list[int]:
        """Returns the pixels."""
        self.image = Image()
        stream = scene.stream(self.image)
        self.image.render = self.image.add(scene.command(self.image)) - BASE
        self.submit(stream, fault, env={"TEPUI_SIM_PARTIAL_RENDER": str(partial)})
        return self.image.words(SIZE * SIZE)

    def refuse(self, fault: str, **changes: object) -> None:
        scene = Scene()
        for name, value in changes.items():
            setattr(scene, name, scene.ppp | value if isinstance(value, dict) else value)
        with self.subTest(fault):
            self.render(scene, fault)
