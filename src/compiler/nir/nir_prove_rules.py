"""Has z3 prove the algebraic rules, at every combination of sizes that each can match.

An exact rule must give the same bits, any NaN standing for any other. An inexact rule is a claim
about real numbers, so it is tested on ordinary values instead. A rule that z3 cannot decide in time
is tested on edge and random values, and listed.
"""

import argparse
import ast
import importlib
import itertools
import math
import operator
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import z3  # type: ignore[import]

import nir_opcode
import nir_rule_semantics as semantics
from nir_opcodes_gen import load_tables
from nir_rule import RULES, Rule, callee, literal, rule
from nir_rule_semantics import Term

OPCODES = load_tables()
INTEGERS, FLOATS = (8, 16, 32, 64), (16, 32)
ON_BOOLEANS = ("iand", "ior", "ixor", "inot", "ieq", "ine", "select")
FIXED_SOURCES = {"count": 32, "exponent": 32, "condition": 1}


def source_sizes(name: str) -> tuple[int, ...]:
    if name in ("b2i", "b2f"):
        return (1,)
    if name in ("ubfe", "ibfe"):
        return (32,)
    if "FLOAT" in OPCODES[name].properties and name not in ("u2f", "i2f"):
        return FLOATS
    return (1, *INTEGERS) if name in ON_BOOLEANS else INTEGERS


def gives_float(name: str) -> bool:
    return name in semantics.FLOAT_OPS or name in ("b2f", "f2f", "f2f_rtz", "u2f", "i2f")


def result_sizes(name: str, operand: int) -> tuple[int, ...]:
    size = OPCODES[name].size
    if isinstance(size, int):
        return (size,)
    if size == nir_opcode.GIVEN:
        return FLOATS if gives_float(name) else INTEGERS
    scaled = {nir_opcode.DOUBLE: operand * 2, nir_opcode.HALF: operand // 2}.get(size, operand)
    return (scaled,) if scaled == operand or scaled in INTEGERS else ()


def sizes_of_args(call: ast.Call, operand: int) -> list[int]:
    return [FIXED_SOURCES.get(name, operand) for name in OPCODES[callee(call)].srcs or ()]


def number(value: int | float, size: int) -> Term:
    is_float = isinstance(value, float)
    return semantics.float_constant(value, size) if is_float else z3.BitVecVal(value, size)


Names = dict[str, Term]


def typed_patterns(node: ast.expr, size: int, names: Names) -> Iterator[tuple[Term, Names]]:
    """Every way in which the pattern can be a value of this size."""
    if isinstance(node, ast.Name):
        variable = names.get(node.id, z3.BitVec(node.id, size))
        if variable.size() == size:
            yield variable, {**names, node.id: variable}
    elif not isinstance(node, ast.Call):
        value = literal(node)
        assert value is not None
        if size in FLOATS or isinstance(value, int):
            yield number(value, size), names
    else:
        for operand in source_sizes(callee(node)):
            if size in result_sizes(callee(node), operand):
                for srcs, bound in typed_args(node.args, sizes_of_args(node, operand), names):
                    with_bits = {**bound, "bits": z3.BitVecVal(srcs[0].size(), 64)}
                    yield semantics.apply(callee(node), size, srcs), with_bits


def typed_args(args: list[ast.expr], sizes: list[int],
               names: Names) -> Iterator[tuple[list[Term], Names]]:
    if not args:
        yield [], names
        return
    for first, bound in typed_patterns(args[0], sizes[0], names):
        for rest, all_bound in typed_args(args[1:], sizes[1:], bound):
            yield [first, *rest], all_bound


def ones(count: Term) -> Term:
    return z3.If(z3.UGE(count, 64), z3.BitVecVal(-1, 64), (1 << count) - 1)


def log2(value: Term) -> Term:
    result = z3.BitVecVal(0, 64)
    for bit in range(1, 64):
        result = z3.If(z3.Extract(bit, bit, value) == 1, bit, result)
    return result


OPERATORS: dict[type, Callable[..., Term]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Mod: z3.URem,
    ast.LShift: operator.lshift, ast.RShift: z3.LShR, ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_, ast.BitXor: operator.xor, ast.And: z3.And, ast.Or: z3.Or,
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: z3.ULT, ast.LtE: z3.ULE, ast.Gt: z3.UGT,
    ast.GtE: z3.UGE,
}
FUNCTIONS: dict[str, Callable[[Term], Term]] = {
    "pow2": lambda n: z3.And(n != 0, n & (n - 1) == 0), "log2": log2, "ones": ones,
}


@dataclass
class Instance:
    """A rule at one combination of sizes."""

    names: Names
    size: int
    facts: list[Term] = field(default_factory=list)

    def analysis(self, function: str, name: str) -> Term:
        """Any answer that a correct analysis could give."""
        value = semantics.resize(self.names[name], 64)
        size = self.names[name].size()
        answer = z3.BitVec(f"{function}_{name}", 64)
        if function == "bound":
            self.facts += [z3.ULE(value, answer), z3.ULE(answer, 2**size - 1)]
        else:
            self.facts += [z3.ULE(answer, size), value & ones(answer) == 0]
        return answer

    def arithmetic(self, node: ast.expr) -> Term:
        if isinstance(node, ast.Name):
            if node.id == "mask":
                return ones(self.names["bits"])
            return semantics.resize(self.names[node.id], 64)
        if isinstance(node, ast.BinOp):
            return OPERATORS[type(node.op)](self.arithmetic(node.left), self.arithmetic(node.right))
        if isinstance(node, ast.BoolOp):
            return OPERATORS[type(node.op)](*map(self.arithmetic, node.values))
        if isinstance(node, ast.Compare):
            sides = map(self.arithmetic, [node.left, *node.comparators])
            return OPERATORS[type(node.ops[0])](*sides)
        if not isinstance(node, ast.Call):
            return z3.BitVecVal(literal(node), 64)

        function, (arg,) = callee(node), node.args
        if function in FUNCTIONS:
            return FUNCTIONS[function](self.arithmetic(arg))
        assert isinstance(arg, ast.Name)
        if function == "size":
            return z3.BitVecVal(self.size if arg.id == "root" else self.names[arg.id].size(), 64)
        return self.analysis(function, arg.id)

    def own_size(self, node: ast.expr) -> int | None:
        if isinstance(node, ast.Name):
            return int(self.names[node.id].size())
        if not isinstance(node, ast.Call) or callee(node) == "const":
            return None
        size = OPCODES[callee(node)].size
        if isinstance(size, int):
            return size
        return self.size if size == nir_opcode.GIVEN else self.operand_size(node)

    def operand_size(self, call: ast.Call) -> int | None:
        named = zip(OPCODES[callee(call)].srcs or (), call.args)
        sizes = (self.own_size(arg) for name, arg in named if name not in FIXED_SOURCES)
        return next((size for size in sizes if size), None)

    def replacement(self, node: ast.expr, size: int) -> Term:
        if isinstance(node, ast.Name):
            return self.names[node.id]
        if not isinstance(node, ast.Call):
            value = literal(node)
            assert value is not None
            return number(value, size)
        if callee(node) == "const":
            return semantics.resize(self.arithmetic(node.args[0]), size)
        sizes = sizes_of_args(node, self.operand_size(node) or size)
        srcs = [self.replacement(arg, arg_size) for arg, arg_size in zip(node.args, sizes)]
        return semantics.apply(callee(node), self.own_size(node) or size, srcs)


def refutations(checked: Rule, sizes: list[int]) -> Iterator[Term]:
    """For each instance, a formula that any counterexample satisfies."""
    for size in (1, *sizes):
        for before, names in typed_patterns(checked.pattern, size, {}):
            instance = Instance(names, size)
            applies = z3.simplify(instance.arithmetic(checked.when)) if checked.when else True
            if z3.is_false(applies):
                continue
            after = instance.replacement(checked.replacement, size)
            if gives_float(callee(checked.pattern)):
                after = semantics.float_bits(semantics.as_float(after))
            if "undef" in names:  # the rule may choose its value
                instance.facts.append(names["undef"] == after)
            yield z3.And(applies, *instance.facts, before != after)


def variables(formula: Term) -> list[Term]:
    found, seen, stack = [], set(), [formula]
    while stack:
        term = stack.pop()
        if term.get_id() not in seen:
            seen.add(term.get_id())
            stack += term.children()
            if z3.is_const(term) and term.decl().kind() == z3.Z3_OP_UNINTERPRETED:
                found.append(term)
    return found


def sample(formula: Term, rng: random.Random) -> str | None:
    """Tries edge and random values. Returns a counterexample."""
    unknowns = variables(formula)
    for _ in range(200):
        values = []
        for unknown in unknowns:
            power = 1 << rng.randrange(unknown.size())
            value = rng.choice([0, 1, -1, power, power - 1, -power, rng.getrandbits(64)])
            values.append((unknown, z3.BitVecVal(value, unknown.size())))
        if z3.is_true(z3.simplify(z3.substitute(formula, *values))):
            return str(values)
    return None


REAL_OPS: dict[str, Callable[..., Term]] = {
    "fadd": operator.add, "fmul": operator.mul, "ffma": lambda x, y, z: x * y + z,
    "fneg": operator.neg, "fabs": abs, "fmin": min, "fmax": max, "flt": operator.lt,
    "fge": operator.ge, "fsat": lambda x: min(max(x, 0.0), 1.0), "frcp": lambda x: 1 / x,
    "fsqrt": math.sqrt, "frsq": lambda x: 1 / math.sqrt(x), "fexp2": lambda x: math.pow(2, x),
    "flog2": math.log2, "ffloor": math.floor, "ffract": lambda x: x % 1,
    "select": lambda condition, x, y: x if condition else y, "b2f": lambda x: float(x > 0),
}


def real_value(node: ast.expr, values: dict[str, float], rng: random.Random) -> float:
    if isinstance(node, ast.Call):
        return float(REAL_OPS[callee(node)](*(real_value(arg, values, rng) for arg in node.args)))
    if isinstance(node, ast.Name):
        return values.setdefault(node.id, rng.uniform(-3, 3))
    return float(literal(node) or 0)


def test_on_reals(checked: Rule, rng: random.Random) -> str | None:
    for _ in range(500):
        values: dict[str, float] = {}
        try:
            before = real_value(checked.pattern, values, rng)
        except ValueError:  # outside the pattern's domain
            continue
        if not math.isclose(before, real_value(checked.replacement, values, rng), abs_tol=1e-9):
            return str(values)
    return None


def check(checked: Rule, sizes: list[int], seconds: float) -> tuple[str, str]:
    """Returns "proved", "tested" or "wrong", and a remark."""
    rng = random.Random(checked.text)
    if checked.inexact:
        example = test_on_reals(checked, rng)
        return ("wrong", example) if example else ("tested", "inexact")

    undecided = 0
    for formula in refutations(checked, sizes):
        solver = z3.Solver()
        solver.set(timeout=int(seconds * 1000))
        solver.add(formula)
        answer = solver.check()
        if answer == z3.sat:
            return "wrong", str(solver.model())
        if answer == z3.unknown:
            undecided += 1
            if example := sample(formula, rng):
                return "wrong", example
    return ("tested", f"undecided at {undecided} sizes") if undecided else ("proved", "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=list(INTEGERS),
                        help="result sizes to check, besides booleans")
    parser.add_argument("--seconds", type=float, default=5, help="for z3, for each instance")
    parser.add_argument("--only", default="", help="check the rules whose text contains this")
    parser.add_argument("--rule", nargs="+", metavar="PART",
                        help="check PATTERN REPLACEMENT [WHEN] in place of the table")
    args = parser.parse_args()
    if args.rule:
        rule(*args.rule)
    else:
        importlib.import_module("nir_algebraic")

    verdicts = []
    for checked in RULES:
        if args.only in checked.text:
            verdict, remark = check(checked, args.sizes, args.seconds)
            verdicts.append(verdict)
            if verdict != "proved":
                print(f"{verdict}: {checked.text}: {remark}", flush=True)
    print(", ".join(f"{len(list(group))} {name}"
                    for name, group in itertools.groupby(sorted(verdicts))))
    return int("wrong" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
