"""Runs assembly and commands on a simulated Intel GPU, with no driver in between."""

import re
import struct
from typing import Mapping, Sequence

from support import BUILD, CommandTest

TARGETS = ("tgl", "dg2")
PLATFORMS = {"tgl": "12p1", "dg2": "12p71"}

# Offsets into the one buffer, which is also every state's base.
BASE = 0x10000000
TABLE, SURFACE, SCRATCH_SURFACE, DESCRIPTOR, CONSTANTS = 0x40, 0x80, 0x400, 0x100, 0x800
DATA, BATCHES, CODE, SCRATCH, SIZE = 0x2000, 0x4000, 0x8000, 0x10000, 0x20000
DATA_SIZE = 0x1000
BATCH_END = 0x05000000

END = {target: "(W) mov (8|M0) r127.0<1>:ud r0.0<8;8,1>:ud; sync.allwr null;"
               f"(W) send.{unit} (8|M0) null r127 null 0x0 0x02000000 {{EOT,@1}};"
       for target, unit in (("tgl", "ts"), ("dg2", "gtwy"))}


def pack(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *(word & 0xffffffff for word in words))


def command(opcode: int, *body: int) -> list[int]:
    return [opcode << 16 | len(body) - 1, *body]


def mi(opcode: int, *body: int, flags: int = 0) -> list[int]:
    return [opcode << 23 | flags | len(body) - 1, *body]


def buffer_surface(kind: int, offset: int, count: int, pitch: int) -> bytes:
    size = (count - 1) % 128 | (count - 1) // 128 << 16
    return pack([kind << 29 | 0x1ff << 18, 0, size, pitch - 1, 0, 0, 0, 0, BASE + offset])


def descriptor(target: str, threads: int, barrier: bool, constants: int) -> list[int]:
    """There is 1 KiB of shared memory."""
    group = threads | 1 << 16 | barrier << (21 if target == "tgl" else 28)
    return [CODE, 0, 0, 0, TABLE, *([constants << 16, group, 0] if target == "tgl" else
                                    [group, 0, 0])]


def set_up(target: str) -> list[int]:
    base, size = [BASE | 1, 0], SIZE | 1
    words = [0x69040302,
             *command(0x6101, *base, 0, *base * 4, *[size] * 4, *base, 63 << 12, *base, size)]
    if target == "dg2":
        return words + command(0x7200, SCRATCH_SURFACE << 6, 0, 15 << 16, 0, 0)
    return [*words, *command(0x7000, SCRATCH, 0, 15 << 16, 0, 64, 0, 0, 0),
            *command(0x7001, 0, 2048, CONSTANTS), *command(0x7002, 0, 32, DESCRIPTOR)]


def walker(target: str, width: int = 8, threads: int = 1, barrier: bool = True, mask: int = -1,
           local_ids: bool = False) -> list[int]:
    simd = width // 16 << 30
    if target == "tgl":
        return command(0x7105, 0, 0, 0, simd | threads - 1, 0, 0, 1, 0, 0, 1, 0, 1, mask, -1)
    emit = 1 << 29 | 7 << 26 if local_ids else 0
    return command(0x7208, 0, 0, CONSTANTS, simd | emit, mask, width * threads - 1, 1, 1, 1,
                   *[0] * 8, *descriptor(target, threads, barrier, 0), *[0] * 13)


class MachineTest(CommandTest):
    def assemble(self, target: str, text: str, *options: str) -> bytes:
        """Semicolons part lines. On dg2 the distance of a send has to name all pipes."""
        if target == "dg2":
            text = re.sub(r"(send\.[^;{]*{)@", r"\1A@", text)
        self.write("code.asm", text.replace("; ", "\n").replace(";(", "\n(").rstrip(";") + "\n")
        self.command("iga64", "-a", f"-p={PLATFORMS[target]}", *options, "code.asm", "-o", "code")
        return (self.folder / "code").read_bytes()

    def submit(self, target: str, *batches: Sequence[int],
               contents: Mapping[int, bytes] | None = None, lost: bool = False,
               env: Mapping[str, str] | None = None) -> tuple[list[int], str]:
        """Returns the data's words afterwards, and the simulator's messages."""
        starts = [BATCHES + 0x1000 * i for i in range(len(batches))]
        parts = {TABLE: pack([SURFACE]), SURFACE: buffer_surface(4, DATA, DATA_SIZE, 1),
                 SCRATCH_SURFACE: buffer_surface(6, SCRATCH, 16, 1024),
                 **{at: pack([*batch, BATCH_END]) for at, batch in zip(starts, batches)},
                 **(contents or {})}
        image = bytearray(SIZE)
        for at, part in parts.items():
            image[at:at + len(part)] = part
        path = self.write("image", bytes(image))
        outcome = self.command(BUILD / "tests" / "sim" / "intel" / "submit", target, path,
                               *map(str, starts), status=int(lost), env=env)
        data = path.read_bytes()[DATA:DATA + DATA_SIZE]
        return [word for word, in struct.iter_unpack("<I", data)], outcome.stderr

    def dispatch(self, target: str, code: bytes, data: Sequence[int] = (), width: int = 8,
                 threads: int = 1, barrier: bool = True, mask: int = -1, lost: bool = False,
                 env: Mapping[str, str] | None = None) -> tuple[list[int], str]:
        """Surface 0 is the data. On tgl, r1.0 is the thread's index."""
        contents = {CODE: code, DATA: pack(data),
                    DESCRIPTOR: pack(descriptor(target, threads, barrier, 1)),
                    CONSTANTS: pack([i // 8 for i in range(64)])}
        batch = set_up(target) + walker(target, width, threads, barrier, mask)
        return self.submit(target, batch, contents=contents, lost=lost, env=env)

    def expect_message(self, target: str, messages: str, message: str) -> None:
        self.assertRegex(messages, f"^tepui sim: {target}: device lost: .*{message}.*\n$")
