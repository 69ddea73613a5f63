"""Runs machine code and control streams on the simulated g13, with no driver in between.

Debian has no assembler for this GPU, so the few instructions that the tests need are put together
here. Registers are numbered in halves.
"""

import pathlib
import struct
import subprocess
from typing import Mapping, Sequence

from support import BUILD, CommandTest, clean_environment

BASE, READ_ONLY_BASE, UNMAPPED = 1 << 32, 2 << 32, 3 << 32
PAGE = 16384
STREAM_SPACE = 0x10000
DATA = BASE + STREAM_SPACE
DATA_SIZE = 0x4000

TERMINATE, BARRIER, RETURN = [2 << 29, 0], [3 << 29 | 0xfffff], [4 << 29, 0]
STOP, TRAP = b"\x88\0", b"\x08\0"
THREADGROUP_BARRIER, MEMORY_BARRIER = b"\x68\0", b"\xf5\x96"
IF, ELSE, WHILE = range(3)
EQUAL, LESS = range(2)
SR_LOCAL_INDEX, SR_GLOBAL_X, SR_HELPER_OP = 51, 80, 144


def pack(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *(word & 0xffffffff for word in words))


def encode(bits: int, length: int) -> bytes:
    return bits.to_bytes(length, "little")


def with_bits(code: bytes, bits: int) -> bytes:
    return encode(int.from_bytes(code, "little") ^ bits, len(code))


# Sources of ALU instructions, below half 64. A plain number below 64 is an immediate.
def r16(half: int, discard: bool = False) -> int:
    return half | (3 if discard else 1) << 6


def r32(half: int, discard: bool = False) -> int:
    return r16(half, discard) | 2 << 8


def u16(half: int) -> int:
    return half | 1 << 8


def dst(half: int, wide: bool = True) -> int:
    return wide << 8 | half << 9


def mov(half: int, value: int, wide: bool = True) -> bytes:
    return encode(0x62 | dst(half, wide) | value << 16, 6 if wide else 4)


def get_sr(half: int, number: int) -> bytes:
    return encode(0x72 | dst(half) | number % 64 << 16 | number // 64 << 26, 4)


def iadd(half: int, a: int, b: int, shift: int = 0, wide: bool = True) -> bytes:
    return encode(0x0e | dst(half, wide) | a << 16 | b << 28 |
                  shift % 2 << 39 | shift // 2 << 52, 8)


def shuffle(half: int, value: int, lane: int) -> bytes:
    return encode(0x6f | dst(half) | value << 16 | 1 << 26 | lane << 28, 6)


def nest(op: int, condition: int, a: int, b: int, levels: int = 1) -> bytes:
    return encode(0x52 | op << 9 | levels << 11 | condition << 13 | a << 16 | b << 28, 6)


def pop(levels: int) -> bytes:
    return nest(3, 0, 0, 0, levels)


def jump_if_any(offset: int) -> bytes:
    return b"\0\xc0" + struct.pack("<i", offset)


def wait(slot: int = 0) -> bytes:
    return bytes([0x38, slot])


def memory_fields(half: int, index: int, immediate: bool, mask: int) -> int:
    return (half % 64 << 10 | half // 64 << 40 | index % 16 << 20 | index // 16 % 16 << 32 |
            index // 256 << 56 | immediate << 24 | 1 << 26 | 1 << 47 | mask << 52)


def load(half: int, index: int = 0, immediate: bool = True, count: int = 1, slot: int = 0,
         base: int = 0, opcode: int = 0x05) -> bytes:
    """Of 32-bit words, from the address in the uniform half `base`."""
    return encode(opcode | memory_fields(half, index, immediate, 2 ** count - 1) | 2 << 7 |
                  base << 16 | 1 << 27 | slot << 30 | 4 << 44 | 1 << 49, 8)


def store(half: int, index: int = 0, immediate: bool = True, count: int = 1, slot: int = 0,
          base: int = 0) -> bytes:
    return load(half, index, immediate, count, slot, base, opcode=0x45)


def uniform_store(uniform: int, half: int) -> bytes:
    return encode(0x45 | memory_fields(half, uniform, True, 3) | 1 << 7 | 7 << 27, 8)


def local_access(half: int, address: int, stores: bool = False) -> bytes:
    return encode((0x29 if stores else 0x69) | dst(half) | address << 16 | 2 << 24 | 1 << 34 |
                  1 << 36, 6)


def stack_access(half: int, offset: int, stores: bool = False) -> bytes:
    return encode(0x35 | stores << 7 | memory_fields(half, offset, True, 1) | 2 << 8 | 4 << 44 |
                  1 << 49, 8)


def stack_adjust(words: int) -> bytes:
    return encode(0xb5 | memory_fields(0, words, True, 0) | 1 << 16 | 2 << 36, 8)


def stack_map(half: int) -> bytes:
    return encode(0x75 | memory_fields(half, 0, True, 1) | 1 << 16 | 4 << 44, 8)


def doorbell(bell: int) -> bytes:
    return b"\x20\0\x06\0\x28" + bytes([bell])


def link(address: int, call: bool = False) -> list[int]:
    return [1 << 29 | call << 28 | address >> 32, address]


def usc_uniforms(start: int, count: int, address: int) -> bytes:
    return encode(0x1d | start // 256 << 5 | start % 256 << 8 | count % 64 << 20 | address << 24, 8)


class Image:
    """The GPU's memory: room for the stream, then the data, then whatever is added."""

    def __init__(self, data: Sequence[int] = ()) -> None:
        self.memory = bytearray(STREAM_SPACE) + pack(data).ljust(DATA_SIZE, b"\0")
        self.render = 0  # the offset of a render command to run, in place of a compute one

    def add(self, contents: bytes, alignment: int = 64) -> int:
        self.memory += bytes(-len(self.memory) % alignment)
        self.memory += contents
        return BASE + len(self.memory) - len(contents)

    def add_code(self, code: bytes) -> int:
        return self.add(code + STOP + 8 * TRAP) - BASE

    def usc_words(self, code: bytes | int, halves: int = 32, local: int = 0, stack_class: int = 0,
                  preshader: bytes = b"", pointer: int = DATA, extra: bytes = b"") -> bytes:
        """The first four uniform halves hold `pointer`."""
        entry = code if isinstance(code, int) else self.add_code(code)
        return (usc_uniforms(0, 4, self.add(encode(pointer, 8))) + extra +
                encode(0x4d | bool(local) << 8 | 0x24 << 10 | local // 256 << 24, 4) +
                encode(0x0d | 3 << 10 | entry << 16, 6) +
                encode(0x8d | halves // 8 % 32 << 8 | stack_class << 18 | 1 << 24, 4) +
                (encode(0xc0800038 | self.add_code(preshader) << 32, 8) if preshader else STOP))

    def launch(self, usc_words: bytes, threads: int = 32, group: int = 32,
               uniforms: int = 64) -> list[int]:
        """The preshader gets 16 register halves."""
        return [uniforms // 64 % 8 << 1 | 1 << 12, self.add(usc_words) - BASE,
                threads, 1, 1, group, 1, 1]

    def run(self, stream: Sequence[int], file: pathlib.Path, helper: int = 0, cut: int = 0,
            env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
        """The command's end lies `cut` words before that of the stream."""
        self.memory[:4 * len(stream)] = pack(stream)
        self.add(b"", PAGE)
        file.write_bytes(self.memory)
        size = 4 * (len(stream) - cut)
        outcome = subprocess.run(
            [BUILD / "tests" / "sim" / "g13_submit", file, str(size), str(helper),
             str(self.render)],
            env={**clean_environment(), **(env or {})}, capture_output=True, text=True, timeout=300)
        self.memory = bytearray(file.read_bytes())
        return outcome

    def words(self, count: int, address: int = DATA) -> list[int]:
        return list(struct.unpack_from(f"<{count}I", self.memory, address - BASE))


class G13Test(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.image = Image()

    def submit(self, stream: Sequence[int], fault: str = "", helper: int = 0, cut: int = 0,
               env: Mapping[str, str] | None = None) -> str:
        """Expects a fault that matches `fault`, or none. Returns the simulator's messages."""
        outcome = self.image.run(stream, self.folder / "image", helper, cut, env)
        self.assertEqual(outcome.returncode, bool(fault), outcome.stderr)
        if fault:
            self.assertRegex(outcome.stderr, f"^tepui sim: g13: device lost: .*{fault}.*\n$")
        return outcome.stderr

    def run_code(self, code: bytes, fault: str = "", threads: int = 32, helper: bytes = b"",
                 halves: int = 32, local: int = 0, stack_class: int = 0, preshader: bytes = b"",
                 pointer: int = DATA, env: Mapping[str, str] | None = None) -> str:
        words = self.image.usc_words(code, halves, local, stack_class, preshader, pointer)
        return self.submit(self.image.launch(words, threads, threads) + TERMINATE, fault,
                           self.image.add_code(helper) | 1 if helper else 0, env=env)
