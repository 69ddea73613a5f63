"""Intel machine code from Tepui and from Debian's ANV, and what its messages carry."""

import pathlib
import re
import sys
from typing import NamedTuple

import support

sys.path.append(str(support.ROOT / "bench"))
import iga as iga  # type: ignore[import]  # noqa: E402

TARGETS = ("tgl", "dg2")
SIZES = {"ub": 1, "b": 1, "uw": 2, "w": 2, "hf": 2, "ud": 4, "d": 4, "f": 4}
WRITE = re.compile(r"(\w+)\S* \((\d+)\|M\d+\) (?:\(\w+\)f\S+ )?(\(sat\))?"
                   r"r(\d+)\.(\d+)<(\d)>:(\w+) (\S+)")
REGION = re.compile(r"r(\d+)\.(\d+)<(\d+);(\d+),(\d+)>:(\w+)")
SEND = re.compile(r"sendc?\.(\w+) \((\d+)\|M(\d+)\) \S+ (\S+) (\S+) "
                  r".*// wr:(\d+)(h?)\+(\S+), rd:\d+; (.*)")

# A constant's value, or the name of the place that a byte first had.
Byte = int | str


class Message(NamedTuple):
    function: str
    lanes: int
    group: int
    meaning: str
    header: list[Byte]  # its dwords
    payload: list[Byte]  # the first dword of each register after the header


class Registers:
    """Follows moves through straight code."""

    def __init__(self) -> None:
        self.bytes: dict[int, Byte] = {}
        self.extended_length = 0

    def read(self, address: int, size: int) -> list[Byte]:
        return [self.bytes.get(at, f"start+{at}") for at in range(address, address + size)]

    def dword(self, address: int) -> Byte:
        parts = self.read(address, 4)
        numbers = [part for part in parts if isinstance(part, int)]
        return int.from_bytes(numbers, "little") if len(numbers) == 4 else str(parts[0])

    def source(self, text: str, channel: int, kind: str) -> list[Byte] | None:
        value, _, source_kind = text.rpartition(":")
        if source_kind not in SIZES or ("f" in kind) != ("f" in source_kind):
            return None
        if region := REGION.fullmatch(text):
            number, element, vstride, width, hstride = map(int, region.groups()[:5])
            element += channel // width * vstride + channel % width * hstride
            size = SIZES[source_kind]
            return [*self.read(number * 32 + element * size, size), 0, 0, 0]
        if re.fullmatch(r"-?(0x[0-9A-F]+|\d+)", value):
            return list((int(value, 0) % (1 << 32)).to_bytes(4, "little"))
        return None

    def step(self, index: int, line: str) -> None:
        if length := re.search(r"add \(1\|M0\) a0.2<1>:ud \S+ (0x\w+):ud", line):
            self.extended_length = int(length[1], 0) >> 6 & 31
        if not (write := WRITE.search(line)):
            return
        opcode, lanes, saturates, number, element, stride, kind, source = write.groups()
        copies = opcode == "mov" and not saturates
        for channel, copied in [(i, self.source(source, i, kind) if copies else None)
                                for i in range(int(lanes))]:
            start = int(number) * 32 + (int(element) + channel * int(stride)) * SIZES[kind]
            for i in range(SIZES[kind]):
                self.bytes[start + i] = copied[i] if copied else f"line{index}"


def trace(target: str, code: bytes) -> list[Message]:
    registers, messages = Registers(), []
    for index, line in enumerate(iga.disassemble(target, code)):
        registers.step(index, line)
        if not (send := SEND.search(line)):
            continue
        function, lanes, group, first, second, length, header, more, meaning = send.groups()
        lengths = int(length), int(more) if more.isdigit() else registers.extended_length
        starts = [(int(name[1:].partition(":")[0]) + i) * 32
                  for name, count in zip((first, second), lengths) for i in range(count)]
        words = [registers.dword(starts[0] + 4 * i) for i in range(8 if header else 0)]
        messages.append(Message(function, int(lanes), int(group), meaning, words,
                                [registers.dword(at) for at in starts[bool(header):]]))
    return messages


class IntelTest(support.CommandTest):
    trace = staticmethod(trace)

    def compile(self, target: str, path: pathlib.Path, *options: str) -> bytes:
        self.tepui("compile", "-t", target, path, "--emit=bin", "-o", "ours.bin", *options,
                   env={"TEPUI_DEBUG": "validate"})
        return (self.folder / "ours.bin").read_bytes()

    def spirv(self, name: str, text: str) -> pathlib.Path:
        self.write(name, "#version 460\n" + text)
        self.command("glslangValidator", "-V", "--target-env", "vulkan1.2", name,
                     "-o", name + ".spv")
        return self.folder / f"{name}.spv"

    def under_anv(self, target: str, stage: str, *command: support.Argument) -> list[bytes]:
        """The code of each shader of that stage (vs, fs or cs) that the command compiles."""
        env = (support.stock_driver("intel") | support.preload_environment()
               | {"INTEL_DEBUG": f"{stage},hex"})
        dump = self.tepui("sim", "-t", target, "--", *command, status=None, env=env).stderr
        return [bytes.fromhex("".join(re.findall(r"^(?:(?:[0-9a-f]{2} ){8}){1,2}", text, re.M)))
                for text in dump.split("Native code for")[1:]]

    def compile_with_anv(self, target: str, stage: str, *files: pathlib.Path) -> list[bytes]:
        manifest = self.write("manifest", "\t".join(["case", *(f.name for f in files)]) + "\n")
        return self.under_anv(target, stage, support.BUILD / "bench" / "pipeline-bench", "-n1",
                              self.folder, manifest, "times.csv")
