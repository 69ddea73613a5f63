"""The broken or unusual shader files that users bring by accident.

The SPIR-V files are edits of one good compute module whose entry point is "main".
"""

import dataclasses
import struct
from typing import Iterator, Sequence

GOOD_GLSL = """#version 450
layout(local_size_x = 8) in;
layout(std430, binding = 0) buffer Data { uint d[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (d[i] > 3u)
        d[i] = d[i] * 3u + 1u;
}
"""

MAGIC = 0x07230203
HEADER_WORDS = 5
VERSION, BOUND = 1, 3  # positions in the header
OP_EXTENSION, OP_EXT_INST_IMPORT, OP_MEMORY_MODEL, OP_ENTRY_POINT = 10, 11, 14, 15
OP_EXECUTION_MODE, OP_CAPABILITY, OP_TYPE_VOID, OP_TYPE_FUNCTION = 16, 17, 19, 33
OP_FUNCTION, OP_FUNCTION_END, OP_STORE, OP_LABEL, OP_RETURN = 54, 56, 62, 248, 253
DEBUG_OPS = range(2, 9)  # OpSourceContinued to OpLine
GL_COMPUTE, KERNEL = 5, 6
LOCAL_SIZE = 17

Instruction = list[int]  # the opcode, then the operands


@dataclasses.dataclass
class Variant:
    name: str
    contents: bytes
    refusal: str | None = None  # a pattern for the message; None if the file must compile
    entry: str = "main"


def string(text: str) -> list[int]:
    data = text.encode() + b"\0"
    data += b"\0" * (-len(data) % 4)
    return list(struct.unpack(f"<{len(data) // 4}I", data))


@dataclasses.dataclass(frozen=True)
class Module:
    """Edits return a new module."""

    header: Sequence[int]
    code: list[Instruction]

    @staticmethod
    def parse(data: bytes) -> "Module":
        words = struct.unpack(f"<{len(data) // 4}I", data)
        code, at = [], HEADER_WORDS
        while at < len(words):
            length = words[at] >> 16
            code.append([words[at] & 0xffff, *words[at + 1:at + length]])
            at += length
        return Module(words[:HEADER_WORDS], code)

    def encode(self, order: str = "<") -> bytes:
        words = list(self.header)
        for op, *operands in self.code:
            words += [(len(operands) + 1) << 16 | op, *operands]
        return struct.pack(f"{order}{len(words)}I", *words)

    def find(self, op: int) -> int:
        return next(at for at, instruction in enumerate(self.code) if instruction[0] == op)

    def first(self, op: int) -> Instruction:
        return self.code[self.find(op)]

    def with_header(self, position: int, value: int) -> "Module":
        return Module([*self.header[:position], value, *self.header[position + 1:]], self.code)

    def insert(self, before_op: int, *instructions: Instruction) -> "Module":
        at = self.find(before_op)
        return Module(self.header, [*self.code[:at], *instructions, *self.code[at:]])

    def replace(self, op: int, instruction: Instruction) -> "Module":
        at = self.find(op)
        return Module(self.header, [*self.code[:at], instruction, *self.code[at + 1:]])

    def without(self, *ops: int) -> "Module":
        return Module(self.header, [i for i in self.code if i[0] not in ops])

    def until(self, op: int) -> "Module":
        return Module(self.header, self.code[:self.find(op)])


def empty_function(void: int, function_type: int, function: int, label: int) -> list[Instruction]:
    return [[OP_FUNCTION, void, function, 0, function_type], [OP_LABEL, label], [OP_RETURN],
            [OP_FUNCTION_END]]


def with_second_entry_point(good: Module) -> Module:
    """Adds an empty compute shader, "other", before "main"."""
    _, void, _, _, function_type = good.first(OP_FUNCTION)
    other = good.header[BOUND]
    return (good.with_header(BOUND, other + 2)
            .insert(OP_ENTRY_POINT, [OP_ENTRY_POINT, GL_COMPUTE, other, *string("other")])
            .insert(OP_EXECUTION_MODE, [OP_EXECUTION_MODE, other, LOCAL_SIZE, 1, 1, 1])
            .insert(OP_FUNCTION, *empty_function(void, function_type, other, other + 1)))


def opencl_kernel() -> Module:
    addresses, kernel, physical64, opencl = 4, 6, 2, 2
    return Module([MAGIC, 0x10000, 0, 6, 0], [
        [OP_CAPABILITY, addresses], [OP_CAPABILITY, kernel],
        [OP_EXT_INST_IMPORT, 5, *string("OpenCL.std")], [OP_MEMORY_MODEL, physical64, opencl],
        [OP_ENTRY_POINT, KERNEL, 3, *string("main")], [OP_TYPE_VOID, 1], [OP_TYPE_FUNCTION, 2, 1],
        *empty_function(1, 2, 3, 4)])


def unusual_modules(good: Module) -> Iterator[Variant]:
    entry = good.first(OP_ENTRY_POINT)
    renamed = [*entry[:3], *string("cs_main"), *entry[3 + len(string("main")):]]
    two = with_second_entry_point(good).encode()

    yield Variant("good.spv", good.encode())
    yield Variant("stripped.spv", good.without(*DEBUG_OPS).encode())
    yield Variant("byte-swapped.spv", good.encode(">"))
    yield Variant("bound-sparse.spv", good.with_header(BOUND, 4194303).encode())
    yield Variant("two-entries-main.spv", two)
    yield Variant("two-entries-other.spv", two, entry="other")
    yield Variant("two-entries-neither.spv", two, "'third'.*'other'.*'main'", entry="third")
    yield Variant("entry-renamed.spv", good.replace(OP_ENTRY_POINT, renamed).encode(),
                  "'main'.*'cs_main'")
    yield Variant("entry-missing.spv", good.without(OP_ENTRY_POINT, OP_EXECUTION_MODE).encode(),
                  "no entry point")
    yield Variant("opencl-kernel.spv", opencl_kernel().encode(), "OpenCL")


def damaged_files(good: Module) -> Iterator[Variant]:
    data, before_store = good.encode(), good.until(OP_STORE).encode()

    yield Variant("empty.spv", b"", "empty")
    yield Variant("header-only.spv", data[:4 * HEADER_WORDS], "header")
    yield Variant("cut-in-header.spv", data[:12], "header")
    yield Variant("cut-in-word.spv", data[:len(before_store) + 9], "multiple of (4|four)")
    yield Variant("cut-in-instruction.spv", data[:len(before_store) + 8], "truncated")
    yield Variant("cut-in-function.spv", before_store, "truncated")
    yield Variant("cut-before-code.spv", good.until(OP_FUNCTION).encode(), "not defined")
    yield Variant("zero-padded.spv", data + bytes(64), "length (of )?0|zero")
    yield Variant("concatenated.spv", data + data, "(two|second) module")
    yield Variant("text-mode-copy.spv", data.replace(b"\n", b"\r\n"), "CRLF|text mode")
    yield Variant("glsl-text.spv", GOOD_GLSL.encode(), "GLSL")
    yield Variant("assembly-text.spv",
                  b"; SPIR-V\nOpCapability Shader\nOpMemoryModel Logical GLSL450\n", "assembly")


def invalid_modules(good: Module) -> Iterator[Variant]:
    bound = good.header[BOUND]
    extension = [OP_EXTENSION, *string("SPV_ACME_future")]
    undefined_store = [OP_STORE, good.first(OP_STORE)[1], bound]

    for name, module, refusal in [
        ("bound-huge", good.with_header(BOUND, 0xfffffff0), "bound"),
        ("bound-too-small", good.with_header(BOUND, bound // 2), "bound"),
        ("version-future", good.with_header(VERSION, 0x20000), r"2\.0"),
        ("capability-unknown", good.insert(OP_CAPABILITY, [OP_CAPABILITY, 60000]),
         "capability 60000"),
        ("extension-unknown", good.insert(OP_EXT_INST_IMPORT, extension), "SPV_ACME_future"),
        ("opcode-unknown", good.insert(OP_STORE, [60000]), "opcode 60000"),
        ("id-undefined", good.with_header(BOUND, bound + 1).replace(OP_STORE, undefined_store),
         f"{bound}.*defined"),
    ]:
        yield Variant(f"{name}.spv", module.encode(), refusal)


def glsl_files() -> Iterator[Variant]:
    glsl = GOOD_GLSL.encode()
    yield Variant("crlf.comp", glsl.replace(b"\n", b"\r\n"))
    yield Variant("bom.comp", b"\xef\xbb\xbf" + glsl)
    yield Variant("no-final-newline.comp", glsl.rstrip())
    yield Variant("latin-1-comment.comp", glsl + b"// caf\xe9\n")
    yield Variant("utf16.comp", GOOD_GLSL.encode("utf-16"), "UTF-16")
    yield Variant("utf16-no-bom.comp", GOOD_GLSL.encode("utf-16-le"), "UTF-16")
    yield Variant("no-break-space.comp", glsl.replace(b"uint i", "uint\xa0i".encode()),
                  "^5: only a comment .* no-break space")
    yield Variant("cr-line-number.comp", glsl.replace(b"3u)", b"x)").replace(b"\n", b"\r"),
                  "^6: 'x'")
    yield Variant("shader.comp.txt", glsl, "GLSL text, whose name must end in")
    yield Variant("empty.comp", b"", "empty")
    yield Variant("syntax-error.comp", glsl.replace(b"1u;", b"1u"), "^8: .*syntax error")


def variants(good_spirv: bytes) -> list[Variant]:
    """`good_spirv` is GOOD_GLSL, compiled."""
    good = Module.parse(good_spirv)
    return [*unusual_modules(good), *damaged_files(good), *invalid_modules(good), *glsl_files()]
