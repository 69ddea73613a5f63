"""Runs assembly and PM4 packets on the simulated gfx1030, with no driver in between."""

import struct
from typing import Mapping, Sequence

from support import BUILD, CommandTest

# The memory map of submit.c.
CODE, DATA, READ_ONLY_DATA, UNLISTED, SCRATCH = (n << 28 for n in range(1, 6))
UNMAPPED = 7 << 28
GRAPHICS_RING, COMPUTE_RING = 0, 1

RAW_BUFFER = 0x31016fac
KEEP_DENORMALS = 0xf0
END = "\ns_endpgm\n.fill 64, 4, 0xbf9f0000\n"


def pack(words: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *(word & 0xffffffff for word in words))


def packet(opcode: int, *body: int) -> list[int]:
    return [3 << 30 | (len(body) - 1) << 16 | opcode << 8, *body]


def set_sh(register: int, *values: int) -> list[int]:
    return packet(0x76, (register - 0xb000) // 4, *values)


def program(address: int = CODE, threads: int = 32, vgpr_blocks: int = 4, lds: int = 512,
            scratch: int = 0, mode: int = KEEP_DENORMALS, wgp_mode: int = 0) -> list[int]:
    """s[0:3] describe the data, s4 is the workgroup, s5 the scratch offset and v0 the thread."""
    rsrc1 = (vgpr_blocks - 1) | mode << 12 | 1 << 21 | wgp_mode << 29
    rsrc2 = bool(scratch) | 4 << 1 | 1 << 7 | lds // 512 << 15
    return [*set_sh(0xb830, address >> 8, 0), *set_sh(0xb848, rsrc1, rsrc2),
            *set_sh(0xb81c, threads, 1, 1), *set_sh(0xb860, 64 | scratch // 1024 << 12),
            *set_sh(0xb900, DATA, 0, 4096, RAW_BUFFER)]


def initiator(wave: int = 32) -> int:
    return 0b101 | (wave == 32) << 15


def dispatch(wave: int = 32, groups: int = 1, **state: int) -> list[int]:
    return program(**state) + packet(0x15, groups, 1, 1, initiator(wave))


class MachineTest(CommandTest):
    def assemble(self, text: str, wave: int = 32) -> bytes:
        self.write("code.s", text.replace(";", "\n"))
        self.command("llvm-mc-19", "-triple=amdgcn--", "-mcpu=gfx1030", "-filetype=obj",
                     f"-mattr=+wavefrontsize{wave}", "code.s", "-o", "code.o")
        return self.text_section("code.o")

    def text_section(self, name: str) -> bytes:
        self.command("llvm-objcopy-19", "-O", "binary", "--only-section=.text", name, "text")
        return (self.folder / "text").read_bytes()

    def submit(self, *streams: Sequence[int], code: bytes = b"none", data: bytes = b"",
               ring: int = GRAPHICS_RING, lost: bool = False,
               env: Mapping[str, str] | None = None) -> tuple[list[int], str]:
        """Returns the data's words afterwards, and the simulator's messages."""
        files = [self.write("code", code), self.write("data", data.ljust(4096, b"\0"))]
        files += [self.write(f"ib{i}", pack(stream)) for i, stream in enumerate(streams)]
        outcome = self.command(BUILD / "tests" / "sim" / "submit", str(ring), *files,
                               status=int(lost), env=env)
        return [word for word, in struct.iter_unpack("<I", files[1].read_bytes())], outcome.stderr

    def run_code(self, text: str, data: Sequence[int] = (), wave: int = 32,
                 env: Mapping[str, str] | None = None, **state: int) -> list[int]:
        code = self.assemble(text + END, wave)
        return self.submit(dispatch(wave, **state), code=code, data=pack(data), env=env)[0]

    def expect_lost(self, message: str, stream: Sequence[int], code: bytes = b"none",
                    ring: int = GRAPHICS_RING, env: Mapping[str, str] | None = None) -> None:
        messages = self.submit(stream, code=code, ring=ring, lost=True, env=env)[1]
        self.assertRegex(messages, f"^tepui sim: gfx1030: device lost: .*{message}.*\n$")

    def expect_fault(self, message: str, text: str, wave: int = 32,
                     env: Mapping[str, str] | None = None, **state: int) -> None:
        self.expect_lost(message, dispatch(wave, **state), self.assemble(text + END, wave), env=env)
