"""Compares the simulated g13 with the emulator of github.com/dougallj/applegpu.

Each instruction that the emulator implements is encoded by applegpu with random fields, and runs
on both with random registers and lanes. Debian does not package applegpu, so this is no test of
the suite. The build directory is $TEPUI_BUILD.
"""

import argparse
import dataclasses
import importlib
import pathlib
import random
import struct
import sys
import tempfile
from typing import Any

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "harness"))
import g13_machine as g13  # noqa: E402

LANES, WINDOW, RECORD, LEVELS = 32, 16, 64, 7
EDGES = [0, 1, 2, 3, 31, 32, 33, 64, 0x7f, 0x80, 0x3ff, 0x400, 0x3c00, 0x3f80, 0x7bff, 0x7c00,
         0x7f7f, 0x7f80, 0x7fff, 0x8000, 0x8080, 0xbc00, 0xfc00, 0xff80, 0xffff]

# Its comparison there is a placeholder that is always true.
NOT_EMULATED = {"fcmp_ballot"}


@dataclasses.dataclass
class Case:
    """Operands lie in a window of halves, whose place varies to reach every bit of their fields."""
    first: int
    first_uniform: int
    registers: list[list[int]]  # by lane
    uniforms: list[int]
    counters: list[int]
    instruction: int = 0
    records: int = 0


def random_halves(rng: random.Random) -> list[int]:
    return [rng.choice(EDGES) if rng.random() < 0.6 else rng.getrandbits(16) for _ in range(WINDOW)]


def random_case(rng: random.Random, name: str) -> Case:
    registers = [random_halves(rng) for _ in range(LANES)]
    if "shuffle" in name and rng.random() < 0.7:
        registers = [[value % 40 for value in lane] for lane in registers]
    # In what a selection chooses between, the emulator drops the bit for uniform halves from 256.
    first_uniform = rng.randrange(16, 241 if "cmpsel" in name else 497, 16)
    return Case(rng.randrange(8, 241, 8), first_uniform, registers, random_halves(rng),
                [rng.choice([0, 0, 0, 0, 1, 2, 3]) for _ in range(LANES)])


def random_source(rng: random.Random, case: Case, widths: list[int]) -> tuple[int, int]:
    """The kind and the value."""
    width, choice = rng.choice(widths), rng.random()
    offset = rng.randrange(0, WINDOW, width)
    if choice < 0.15:
        return 0, rng.choice([rng.getrandbits(8), rng.getrandbits(5)])
    if choice < 0.3 and width < 4:
        half = case.first_uniform + offset
        return 4 | (width == 2) << 1 | half >> 8, half % 256
    return {1: 0, 2: 8, 4: 12}[width] | rng.choice([1, 2]), case.first + offset


def load_fields(rng: random.Random, case: Case) -> dict[str, int]:
    """Points the first four halves at the data, and makes the next two a small index."""
    immediate, unsigned, size = rng.getrandbits(1), rng.getrandbits(1), rng.randrange(3)
    lowest = 0 if unsigned else -50
    for lane in case.registers:
        lane[:6] = struct.unpack("<6H", struct.pack("<Qi", g13.DATA + 4 * rng.randrange(512, 768),
                                                    rng.randrange(lowest, 50)))
    return {"F": size, "mask": rng.randrange(1, 16), "Rt": size == 2 or rng.getrandbits(1),
            "R": case.first + 8, "At": 0, "A": case.first, "Ot": immediate, "Ou": unsigned,
            "O": rng.randrange(lowest, 50) % 65536 if immediate else case.first + 4,
            "s": rng.randrange(3), "g": 0}


def random_fields(rng: random.Random, case: Case, descriptor: Any) -> dict[str, int]:
    """Keeps to the values that the simulator accepts, which are those of Honeykrisp."""
    name = descriptor.name
    if name == "device_load":
        return load_fields(rng, case)
    sizes = {field: size for _, size, field in descriptor.fields}
    fields = {field: rng.getrandbits(sum(sizes[part] for part, _ in parts))
              for field, parts in descriptor.merged_fields}
    adds = name in ("iadd", "imadd")
    saturates = adds and fields["S"]
    narrow = [1] if name.endswith("16") else [1, 2]
    wide = [1, 2, 4] if adds and not saturates else narrow

    if "D" in fields:
        width = rng.choice([2 if "imm32" in fields else 1] if name == "mov_imm" else wide)
        fields["Dt"] = rng.getrandbits(1) | (width > 1) << 1
        fields["D"] = case.first + rng.randrange(0, WINDOW, width) + (width == 4)
    for source in sorted(fields.keys() & {"A", "B", "C"}):
        widths = wide if name == "iadd" or source == "C" else narrow
        if "shuffle" in name and source == "B":
            widths = [1]
        fields[source + "t"], fields[source] = random_source(rng, case, widths)
    for source in sorted(fields.keys() & {"X", "Y"}):
        kind, fields[source] = random_source(rng, case, [1 + fields["Dt"] // 2])
        fields[source + "t"] = 4 if kind == 0 else 6 | kind & 1 if kind >> 2 == 1 else kind & 3
    if adds:
        fields["s"] = 0 if saturates else rng.randrange(5)
    if "cc" in fields:
        fields["cc"] = rng.choice([0, 1, 2, 5, 6] if "fcmp" in name else [0, 1, 2, 4, 5, 6])
    fixed = {"SR": g13.SR_GLOBAL_X, "kill": 0, "i": rng.getrandbits(1)}
    return fields | {field: value for field, value in fixed.items() if field in fields}


def add_launch(image: g13.Image, case: Case, code: bytes) -> list[int]:
    """A lane's record is its window, then its counter. Half 1 counts the levels spent active."""
    case.records = image.add(b"".join(struct.pack("<17H", *lane, counter).ljust(RECORD, b"\0")
                                      for lane, counter in zip(case.registers, case.counters)))
    pointers = image.add(struct.pack("<2Q", case.records + 16, case.records + 32))
    uniforms = image.add(struct.pack("<16H", *case.uniforms))
    parts = [(case.first, 4, 0), (case.first + 8, 4, 4), (0, 1, 8)]
    program = b"".join([
        g13.get_sr(2, g13.SR_LOCAL_INDEX), g13.iadd(2, 0, g13.r32(2), shift=4),
        *(g13.load(half, 2, False, count, base=base) for half, count, base in parts),
        g13.wait(), g13.pop(0), code, g13.wait(),
        LEVELS * (g13.iadd(1, g13.r16(1), 1, wide=False) + g13.pop(1)),
        *(g13.store(half, 2, False, count, base=base) for half, count, base in parts)])
    extra = g13.usc_uniforms(4, 8, pointers) + g13.usc_uniforms(case.first_uniform, 16, uniforms)
    words = image.usc_words(program, halves=256, pointer=case.records, extra=extra)
    return image.launch(words, uniforms=512)


def simulated(image: g13.Image, case: Case, lane: int) -> list[int]:
    *window, _, levels = struct.unpack_from("<18H", image.memory,
                                            case.records - g13.BASE + lane * RECORD)
    return [*window, LEVELS - levels]


def emulated(applegpu: Any, descriptor: Any, case: Case, data: bytes) -> list[list[int]]:
    memory = applegpu.AddressSpace()
    memory.mappings.append((g13.DATA, data))
    core = applegpu.CoreState(128, device_memory=memory)
    core.uniforms.reg16s = case.first_uniform * [0] + case.uniforms
    core.reg16s[0] = list(case.counters)
    core.reg16s[case.first:case.first + WINDOW] = map(list, zip(*case.registers))
    core.exec = [not counter for counter in case.counters]
    descriptor.exec(case.instruction, core)
    window = core.reg16s[case.first:case.first + WINDOW]
    return [list(lane) for lane in zip(*window, core.reg16s[0])]


def only_sign_of_zero(ours: list[int], theirs: list[int]) -> bool:
    """The emulator multiplies by adding +0, and so loses the sign that Vulkan asks for."""
    return [pair for pair in zip(ours, theirs) if pair[0] != pair[1]] == [(0x8000, 0)]


def compare(applegpu: Any, descriptor: Any, rng: random.Random, count: int,
            file: pathlib.Path) -> tuple[str, int]:
    """Returns the first difference, and how many lanes differ only as known."""
    image = g13.Image([rng.getrandbits(32) for _ in range(g13.DATA_SIZE // 4)])
    data = g13.pack(image.words(g13.DATA_SIZE // 4))
    cases = [random_case(rng, descriptor.name) for _ in range(count)]
    stream = []
    for case in cases:
        # Fields that the emulator does not name are those that Honeykrisp always sets.
        unnamed = 1 << 26 | 1 << 46 if descriptor.name == "device_load" else 0
        case.instruction = descriptor.patch_fields(descriptor.bits | unnamed,
                                                   random_fields(rng, case, descriptor))
        stream += add_launch(image, case, descriptor.to_bytes(case.instruction))
    outcome = image.run(stream + g13.TERMINATE, file)
    if outcome.returncode:
        return outcome.stderr.strip(), 0

    known = 0
    for case in cases:
        for lane, theirs in enumerate(emulated(applegpu, descriptor, case, data)):
            ours = simulated(image, case, lane)
            if descriptor.name.startswith("fmul") and only_sign_of_zero(ours, theirs):
                known += 1
            elif ours != theirs:
                rows = {"before": [*case.registers[lane], case.counters[lane]],
                        "uniforms": case.uniforms, "ours": ours, "theirs": theirs}
                return (f"{descriptor.disassemble(case.instruction)}, lane {lane}, halves from "
                        f"{case.first} and the counter" +
                        "".join(f"\n{name:>10} " + " ".join(f"{half:04x}" for half in row)
                                for name, row in rows.items())), known
    return "", known


def is_emulated(applegpu: Any, descriptor: Any) -> bool:
    kind, masked = type(descriptor), applegpu.MaskedInstructionDesc
    return (hasattr(kind, "exec") and descriptor.name not in NOT_EMULATED and
            (kind.exec is not masked.exec or kind.exec_thread is not masked.exec_thread))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=pathlib.Path, help="the folder that holds applegpu.py")
    parser.add_argument("--count", type=int, default=200, help="cases for each instruction")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if not (arguments.checkout / "applegpu.py").is_file():
        parser.error(f"{arguments.checkout} has no applegpu.py")
    if not 0 < arguments.count < g13.STREAM_SPACE // 32:
        parser.error(f"--count must be from 1 to {g13.STREAM_SPACE // 32 - 1}")
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(arguments.checkout))
    applegpu = importlib.import_module("applegpu")

    rng, failed = random.Random(arguments.seed), False
    with tempfile.TemporaryDirectory() as folder:
        for descriptor in applegpu.instruction_descriptors:
            if is_emulated(applegpu, descriptor):
                difference, known = compare(applegpu, descriptor, rng, arguments.count,
                                            pathlib.Path(folder) / "image")
                failed |= bool(difference)
                note = f" (but for the sign of zero in {known} lanes)" if known else ""
                print(f"FAIL {descriptor.name}: {difference}" if difference else
                      f"PASS {descriptor.name}{note}", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
