"""Runs each operation at each size on the simulator, and compares with arithmetic done here.

Selectors have different code for uniform, divergent and mixed sources, so every expression is
computed from each.
"""

import functools
import math
import operator
import random
import struct
from typing import Callable, Iterable, Sequence

import support

EXTENSIONS = ["EXT_shader_explicit_arithmetic_types", "EXT_scalar_block_layout",
              "EXT_buffer_reference", "EXT_control_flow_attributes",
              *(f"EXT_shader_subgroup_extended_types_{name}"
                for name in ("int8", "int16", "int64", "float16")),
              *(f"KHR_shader_subgroup_{name}"
                for name in ("arithmetic", "ballot", "clustered", "quad", "shuffle",
                             "shuffle_relative", "vote"))]
HEADER = "#version 450\n" + "".join(f"#extension GL_{name} : require\n" for name in EXTENSIONS)
BUFFERS = """
layout(std430, binding = 0) readonly buffer In { uint64_t src[]; };
layout(std430, binding = 1) buffer Out { uint64_t dst[]; };
"""
INTEGERS = [(bits, signed) for bits in (8, 16, 32, 64) for signed in (False, True)]


def wrap(value: int, bits: int, signed: bool = False) -> int:
    value &= (1 << bits) - 1
    return value - (1 << bits) if signed and value >> (bits - 1) else value


def type_name(bits: int, signed: bool) -> str:
    return f"{'' if signed else 'u'}int{bits}_t"


def words(values: Iterable[int]) -> str:
    return " ".join(f"{wrap(value, 32)} {wrap(value >> 32, 32)}" for value in values)


def float_bits(value: float, bits: int) -> int:
    return int.from_bytes(struct.pack("<e" if bits == 16 else "<f", value), "little")


def quotient(x: int, y: int) -> int:
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def integer_cases(bits: int, signed: bool) -> dict[str, Callable[[int, int, int], int]]:
    def cut(value: int) -> int:
        return wrap(value, bits, signed)

    cases: dict[str, Callable[[int, int, int], int]] = {
        "x + y + z": lambda x, y, z: x + y + z,
        "x - y": lambda x, y, z: x - y,
        "x * y + z": lambda x, y, z: x * y + z,
        "x * T(9)": lambda x, y, z: x * 9,
        "(x & T(63)) * (y & T(31)) + z": lambda x, y, z: (x & 63) * (y & 31) + z,
        "x / (y & T(126) | T(1))": lambda x, y, z: quotient(x, y & 126 | 1),
        "x & ~y": lambda x, y, z: x & ~y,
        "z | ~x": lambda x, y, z: z | ~x,
        "y ^ ~z": lambda x, y, z: y ^ ~z,
        "x & y | z": lambda x, y, z: x & y | z,
        "(x ^ z) + y": lambda x, y, z: (x ^ z) + y,
        "(x << 3) + y": lambda x, y, z: (x << 3) + y,
        "(y + z) << 2": lambda x, y, z: (y + z) << 2,
        f"x << 5 | y >> {bits - 5}": lambda x, y, z: x << 5 | y >> (bits - 5),
        f"x << (uint(y) & {bits - 1})": lambda x, y, z: x << y % bits,
        f"x >> (uint(y) & {bits - 1})": lambda x, y, z: x >> y % bits,
        "z >> 2 & T(15)": lambda x, y, z: z >> 2 & 15,
        "min(min(x, y), z)": lambda x, y, z: min(x, y, z),
        "max(x + y, z)": lambda x, y, z: max(cut(x + y), z),
        "clamp(x, T(3), T(100))": lambda x, y, z: min(max(x, 3), 100),
        "x < y ? z : y": lambda x, y, z: z if x < y else y,
        "x == y ? z + T(1) : z": lambda x, y, z: z + (x == y),
        "x + T(y >= z)": lambda x, y, z: x + (y >= z),
        "T((x < y) != (y < z))": lambda x, y, z: (x < y) != (y < z),
        "T((x & T(4)) != T(0))": lambda x, y, z: x >> 2 & 1,
        "T(int8_t(x >> 4)) + y": lambda x, y, z: wrap(x >> 4, 8, True) + y,
        f"T(uint8_t(z >> {bits - 8})) * y": lambda x, y, z: wrap(z >> (bits - 8), 8) * y,
        f"T(int16_t(x >> {bits // 2})) - z": lambda x, y, z: wrap(x >> bits // 2, 16, True) - z,
        "T(pack32(u8vec4(z, y, x, 7)))":
            lambda x, y, z: z & 255 | (y & 255) << 8 | (x & 255) << 16 | 7 << 24,
        "T(pack32(u16vec2(y >> 1, x)))": lambda x, y, z: wrap(y >> 1, 16) | wrap(x, 16) << 16,
        "T(float(int8_t(x)) * 0.5 + 64.0)": lambda x, y, z: int(wrap(x, 8, True) / 2 + 64),
        "T(float16_t(uint8_t(y)) * 0.25hf)": lambda x, y, z: wrap(y, 8) // 4,
    }
    if signed:
        cases["abs(x)"] = lambda x, y, z: abs(x)
        cases["sign(y)"] = lambda x, y, z: (y > 0) - (y < 0)
    if bits == 32:
        cases["T(bitCount(x))"] = lambda x, y, z: wrap(x, 32).bit_count()
        cases["T(findLSB(y))"] = lambda x, y, z: (y & -y).bit_length() - 1
        cases["T(findMSB(z))"] = lambda x, y, z: max(z, ~z).bit_length() - 1
        cases["bitfieldExtract(x, int(y & 15), int(z & 15) + 1)"] = (
            lambda x, y, z: wrap(x >> (y & 15), (z & 15) + 1, signed))
    return cases


# The operands are small multiples of a quarter, so each result is exact, fused or not.
FLOAT_CASES: dict[str, Callable[[float, float, float], float]] = {
    "x * y + z": lambda x, y, z: x * y + z,
    "z - abs(x * z)": lambda x, y, z: z - abs(x * z),
    "z + (x * y - y * z + abs(x * x))": lambda x, y, z: z + x * y - y * z + x * x,
    "-abs(x) - y": lambda x, y, z: -abs(x) - y,
    "-(y * z)": lambda x, y, z: -(y * z),
    "(x + z) * T(0.5)": lambda x, y, z: (x + z) / 2,
    "clamp(y + z, T(0), T(1))": lambda x, y, z: min(max(y + z, 0), 1),
    "clamp(-x, T(-1.5), T(2.25))": lambda x, y, z: min(max(-x, -1.5), 2.25),
    "max(max(x, -y), z)": lambda x, y, z: max(x, -y, z),
    "x < y ? -z : abs(y)": lambda x, y, z: -z if x < y else abs(y),
    "T(!(x >= z))": lambda x, y, z: not x >= z,
    "floor(x) + fract(y)": lambda x, y, z: math.floor(x) + y % 1,
    "T(int(z)) + sign(x)": lambda x, y, z: int(z) + (x > 0) - (x < 0),
    "ldexp(x, int(y))": lambda x, y, z: math.ldexp(x, int(y)),
    "T(float(float16_t(x)) * float(y) - float(float16_t(z)))": lambda x, y, z: x * y - z,
    "T(unpackFloat2x16(packFloat2x16(f16vec2(x, x * y)) ^ zero).y)": lambda x, y, z: x * y,
    "T(unpackFloat2x16(packFloat2x16(f16vec2(x * z, y)) ^ zero).x)": lambda x, y, z: x * z,
    "T(fold(spread(x, y) * spread(z, x).yx - spread(y, z)))":
        lambda x, y, z: x * x - y + 2 * (y * z - z),
    "T(fold(max(spread(x, z) * float16_t(y) + f16vec2(1.25, -3), f16vec2(-1))))":
        lambda x, y, z: max(x * y + 1.25, -1) + 2 * max(z * y - 3, -1),
    "T(accumulate(spread(x, y), float16_t(z), zero + 2))":
        lambda x, y, z: (z + 2 * (x * z + y / 2)) + 2 * (x + 2 * (y * z + z / 2)),
    "T(unpackHalf2x16(packHalf2x16(vec2(x, y)) ^ zero).y * float(z))": lambda x, y, z: y * z,
}

# For the cases that make pairs of halves. The exclusive or hides where a pair came from.
PAIRS = """
f16vec2 hide(f16vec2 v) { return unpackFloat2x16(packFloat2x16(v) ^ gl_WorkGroupID.y); }
#define spread(x, y) hide(f16vec2(x, y))
float fold(f16vec2 v) { v = hide(v); return float(v.x) + 2.0 * float(v.y); }
float accumulate(f16vec2 v, float16_t z, uint rounds) {
   f16vec2 sum = f16vec2(z, v.x);
   for (uint i = 0; i < rounds; i++)
      sum = fma(f16vec2(v.y, z), f16vec2(0.5), fma(v, f16vec2(z), sum));
   return float(sum.x) + 2.0 * float(sum.y);
}
"""

# Lanes and workgroups both count to this. `d` is the lane's operand, and `u` the workgroup's.
GRID = 8
MIXES = ["ddd", "uuu", "dud", "udu"]


class OperationTest(support.CommandTest):
    TARGET = "gfx1030"
    WAVE_SIZES: tuple[int, ...] = (32, 64)
    SHARED_WORDS = 16384

    def setUp(self) -> None:
        super().setUp()
        if self.TARGET not in support.targets():
            self.skipTest(f"this build has no {self.TARGET}")

    def check(self, source: str, inputs: Sequence[int], expected: Sequence[tuple[str, list[int]]],
              workgroups: int = 1, wave_size: int = 0) -> None:
        """Each row of `expected` has a description and the next values of `dst`."""
        total = sum(len(values) for _, values in expected)
        lines = ["[require]", "vulkan 1.2.0", f"subgroup_size {wave_size or self.WAVE_SIZES[-1]}",
                 "[compute shader]", HEADER + source,
                 "[test]", f"ssbo 0 subdata uint 0 {words(inputs)}", f"ssbo 1 {8 * total}",
                 f"compute {workgroups} 1 1"]
        offset = 0
        for description, values in expected:
            lines += [f"# {description}", f"probe ssbo uint 1 {offset} == {words(values)}"]
            offset += 8 * len(values)
        script = self.write("case.shader_test", "\n".join(lines) + "\n")
        outcome = self.tepui("run", "-t", self.TARGET, script, status=None,
                             env={"TEPUI_CACHE": "0", "TEPUI_DEBUG": "log,validate"})
        self.assertTrue(outcome.stdout.startswith("PASS"),
                        self.explain(script.read_text(), outcome.stdout + outcome.stderr))

    @staticmethod
    def explain(script: str, output: str) -> str:
        lines = script.splitlines()
        numbers = [int(word) for word in output.replace(":", " ").split() if word.isdigit()]
        is_probe = numbers and 1 < numbers[0] <= len(lines)
        return output + (lines[numbers[0] - 2] if is_probe else "")

    def check_expressions(self, name: str, load: str, store: str, inputs: list[int],
                          cases: Iterable[str], result: Callable[[str, list[int]], int]) -> None:
        body, expected = [], []
        for mix in MIXES:
            operands = ", ".join(f"{variable} = {load.format(f'src[{kind} * 3 + {index}]')}"
                                 for index, (variable, kind) in enumerate(zip("xyz", mix)))
            body.append(f"{{ T {operands};")
            for expression in cases:
                place = f"dst[{len(expected) * GRID * GRID} + u * {GRID} + d]"
                body.append(f"{place} = {store.format(expression)};")
                expected.append((f"{expression} from {mix}", [
                    result(expression, [inputs[(lane if kind == "d" else group) * 3 + index]
                                        for index, kind in enumerate(mix)])
                    for group in range(GRID) for lane in range(GRID)]))
            body.append("}")
        source = (f"#define T {name}\nlayout(local_size_x = {GRID}) in;{BUFFERS}{PAIRS}"
                  "void main() {\n"
                  "uint d = gl_LocalInvocationID.x, u = gl_WorkGroupID.x, zero = u >> 8;\n"
                  + "\n".join(body) + "\n}")
        self.check(source, inputs, expected, workgroups=GRID)

    def test_integer_arithmetic(self) -> None:
        for bits, signed in INTEGERS:
            rng = random.Random(bits)
            edges = [0, 1, -1, 1 << (bits - 1), (1 << (bits - 1)) - 1, 4, 4]
            inputs = [wrap(rng.choice([*edges, *(rng.getrandbits(bits) for _ in edges)]), bits)
                      | rng.getrandbits(64) << bits for _ in range(3 * GRID)]
            cases = integer_cases(bits, signed)

            def result(expression: str, operands: list[int]) -> int:
                values = (wrap(operand, bits, signed) for operand in operands)
                return wrap(int(cases[expression](*values)), bits, signed)

            with self.subTest(type_name(bits, signed)):
                self.check_expressions(type_name(bits, signed), "T({})", "uint64_t(T({}))", inputs,
                                       cases, result)

    def test_float_arithmetic(self) -> None:
        rng = random.Random(1)
        numbers = {float_bits(n / 4, 16) << 48 | float_bits(n / 4, 32): n / 4
                   for n in range(-20, 21)}
        inputs = rng.choices(list(numbers), k=3 * GRID)

        def result(expression: str, operands: list[int]) -> int:
            return int(FLOAT_CASES[expression](*(numbers[bits] for bits in operands)) * 1024)

        for name, load in (("float", "uintBitsToFloat(uint({}))"),
                           ("float16_t", "uint16BitsToFloat16(uint16_t({} >> 48))")):
            with self.subTest(name):
                self.check_expressions(name, load, "uint64_t(int(float({}) * 1024.0))", inputs,
                                       FLOAT_CASES, result)

    def check_subgroup(self, name: str, wave_size: int, inputs: list[int],
                       cases: dict[str, Callable[[int, list[int]], int]]) -> None:
        """A case is given its lane and the active ones. Those that start with ! run in all."""
        some = [lane for lane in range(wave_size) if lane % 7 not in (0, 3)]
        body, expected = [], []
        for text, case in cases.items():
            active = list(range(wave_size)) if text[0] == "!" else some
            guard = "" if text[0] == "!" else "if (i % 7 != 0 && i % 7 != 3) "
            body.append(f"{guard}dst[{len(expected) * wave_size} + i] = "
                        f"uint64_t(int64_t({text.lstrip('!')}));")
            expected.append((text, [case(lane, active) if lane in active else 0
                                    for lane in range(wave_size)]))
        source = (f"layout(local_size_x = {wave_size}) in;{BUFFERS}void main() {{\n"
                  f"uint i = gl_SubgroupInvocationID; {name} x = {name}(int64_t(src[i]));\n"
                  + "\n".join(body) + "\n}")
        with self.subTest(name, wave_size=wave_size):
            self.check(source, inputs, expected, wave_size=wave_size)

    @staticmethod
    def reductions(x: list[int], name: str, combine: Callable[[int, int], int],
                   identity: int | None, size: int) -> dict[str, Callable[[int, list[int]], int]]:
        def over(counts: Callable[[int, int], bool]) -> Callable[[int, list[int]], int]:
            def case(lane: int, active: list[int]) -> int:
                values = [x[other] for other in active if counts(lane, other)]
                return functools.reduce(combine, values) if values else identity or 0
            return case

        cases = {f"subgroup{name}(x)": over(lambda lane, other: True),
                 f"subgroupInclusive{name}(x)": over(operator.ge)}
        if identity is not None:
            cases[f"subgroupExclusive{name}(x)"] = over(operator.gt)
        for cluster in (2, 8, size // 2):
            cases[f"subgroupClustered{name}(x, {cluster})"] = over(
                functools.partial(lambda n, lane, other: lane // n == other // n, cluster))
        return cases

    @staticmethod
    def moves(x: list[int], size: int) -> dict[str, Callable[[int, list[int]], int]]:
        cases: dict[str, Callable[[int, list[int]], int]] = {
            "subgroupBroadcastFirst(x)": lambda lane, active: x[active[0]],
            f"subgroupBroadcast(x, {29 % size})": lambda lane, active: x[29 % size],
            "subgroupAllEqual(x)": lambda lane, active: len({x[i] for i in active}) == 1,
            f"!subgroupShuffle(x, (i * 5 + 3) % {size})":
                lambda lane, active: x[(lane * 5 + 3) % size],
            f"!subgroupShuffle(x, gl_WorkGroupID.x + {9 % size})": lambda lane, active: x[9 % size],
            "!subgroupQuadSwapDiagonal(x)": lambda lane, active: x[lane ^ 3],
            "!subgroupQuadBroadcast(x, 2)": lambda lane, active: x[lane & ~3 | 2],
        }
        for mask in (1, 12 % size, 16 % size, 21 % size, size - 1):
            cases[f"!subgroupShuffleXor(x, {mask})"] = functools.partial(
                lambda m, lane, active: x[lane ^ m], mask)
        return cases

    def test_subgroup_operations_on_integers(self) -> None:
        for wave_size in self.WAVE_SIZES:
            for bits, signed in INTEGERS:
                if signed != (wave_size == 32) and bits != 32:
                    continue
                rng = random.Random(bits)
                x = [wrap(rng.getrandbits(bits) | 1, bits, signed) for _ in range(wave_size)]
                most = (1 << (bits - signed)) - 1
                cases = self.moves(x, wave_size)
                for name, combine, identity in (
                        ("Add", operator.add, 0), ("Mul", operator.mul, 1), ("Min", min, most),
                        ("Max", max, ~most if signed else 0), ("And", operator.and_, -1),
                        ("Or", operator.or_, 0), ("Xor", operator.xor, 0)):
                    wrapping = functools.partial(
                        lambda f, a, b: wrap(f(a, b), bits, signed), combine)
                    cases |= self.reductions(x, name, wrapping, wrap(identity, bits, signed),
                                             wave_size)
                self.check_subgroup(type_name(bits, signed), wave_size, x, cases)

    def test_subgroup_operations_on_floats_and_booleans(self) -> None:
        for wave_size in self.WAVE_SIZES:
            rng = random.Random(wave_size)
            x = [rng.randrange(-9, 10) for _ in range(wave_size)]
            cases = self.moves(x, wave_size)
            for name, combine, identity in (("Add", operator.add, 0), ("Min", min, None),
                                            ("Max", max, None)):
                cases |= self.reductions(x, name, combine, identity, wave_size)
            for name in ("float", "float16_t"):
                self.check_subgroup(name, wave_size, x, cases)

            flags = [int(value > -7) for value in x]
            cases = self.moves(flags, wave_size) | {
                "subgroupAny(x)": lambda lane, active: any(flags[i] for i in active),
                "subgroupAll(x)": lambda lane, active: all(flags[i] for i in active),
                "subgroupElect()": lambda lane, active: lane == active[0],
                "subgroupBallotExclusiveBitCount(subgroupBallot(x))":
                    lambda lane, active: sum(flags[i] for i in active if i < lane),
                "subgroupInclusiveAdd(3)": lambda lane, active: 3 * (active.index(lane) + 1),
            }
            for name, combine, identity in (("And", operator.and_, 1), ("Or", operator.or_, 0),
                                            ("Xor", operator.xor, 0)):
                cases |= self.reductions(flags, name, combine, identity, wave_size)
            self.check_subgroup("bool", wave_size, flags, cases)

    def test_shuffle_across_halves_with_and_without_spare_shared_memory(self) -> None:
        lanes = self.WAVE_SIZES[-1]
        inputs = [1000 + 7 * i for i in range(128)]
        expected = [inputs[i & -lanes | (i * 5 + 3) % lanes] + inputs[127 - i] for i in range(128)]
        for shared_words in (128, self.SHARED_WORDS):
            source = f"""
                layout(local_size_x = 128) in;{BUFFERS}
                shared uint kept[{shared_words}];
                void main() {{
                   uint i = gl_LocalInvocationID.x, x = uint(src[i]);
                   kept[{shared_words - 1} - i] = x;
                   x = subgroupShuffle(x, (i * 5 + 3) % {lanes});
                   barrier();
                   dst[i] = x + kept[{shared_words - 128} + i];
                }}"""
            with self.subTest(shared_words):
                self.check(source, inputs, [("the sums", expected)])

    def test_memory_at_every_size_and_alignment(self) -> None:
        """Copies a structure from a buffer through shared and private memory to a buffer."""
        rng = random.Random(2)
        for bits, count in ((8, 1), (8, 7), (8, 12), (16, 3), (16, 10), (32, 3), (32, 6), (32, 8),
                            (64, 5)):
            size = bits // 8 * count
            data = rng.randbytes(size * 16)
            items = [data[i * size:(i + 1) * size] for i in range(16)]
            copied = b"".join(items[(i ^ 1) if i & 2 else 5] for i in range(16))
            source = f"""
                layout(local_size_x = 16) in;
                struct Item {{ uint{bits}_t parts[{count}]; }};
                layout(scalar, binding = 0) readonly buffer In {{ Item src[]; }};
                layout(scalar, binding = 1) buffer Out {{ Item dst[]; }};
                shared Item exchange[16];
                void main() {{
                   uint i = gl_LocalInvocationID.x;
                   exchange[i] = src[i];
                   barrier();
                   Item own[40];
                   [[dont_unroll]] for (uint k = 0; k < 40; k++)
                      own[k] = src[gl_WorkGroupID.x + 5];
                   own[30] = exchange[i ^ 1];
                   dst[i] = own[(i & 2) * 15];
                }}"""
            inputs, outputs = (list(struct.unpack(f"<{size * 2}Q", x)) for x in (data, copied))
            with self.subTest(bits=bits, count=count):
                self.check(source, inputs, [("the items", outputs)])


class TglOperationTest(OperationTest):
    TARGET = "tgl"
    WAVE_SIZES = (16,)


class Dg2OperationTest(OperationTest):
    TARGET = "dg2"
    WAVE_SIZES = (8, 32)


class G13OperationTest(OperationTest):
    TARGET = "g13"
    WAVE_SIZES = (32,)
    SHARED_WORDS = 8192
