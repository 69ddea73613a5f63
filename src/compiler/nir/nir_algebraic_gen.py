"""Compiles the algebraic rules to a decision tree in C."""

import argparse
import ast
import importlib
import pathlib
import struct
from dataclasses import dataclass, field

import nir_opcode
from nir_opcodes_gen import load_tables
from nir_rule import RULES, Rule, callee, is_constant, literal, source_orders

OPCODES = load_tables()

# A path names an instruction by the sources taken from the root: "i", "i0", "i01".
ROOT = "i"

OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Mod: "%", ast.LShift: "<<", ast.RShift: ">>",
    ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.And: "&&", ast.Or: "||", ast.Eq: "==",
    ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}
NUMBER_FUNCTIONS = {"pow2": "util_is_power_of_two", "log2": "util_log2", "ones": "util_mask"}
VALUE_FUNCTIONS = {"bound": "nir_upper_bound", "zeros": "nir_trailing_zeros"}
WORD_SOURCES = ("count", "exponent")  # always 32 bits

PROLOGUE = """\
/* Generated from nir_algebraic.py. */
#include "compiler/nir/nir_builder_state.h"

static inline bool
is_int(const nir_instr *constant, int64_t value)
{
   return nir_const_bits(constant) == ((uint64_t)value & util_mask(constant->bit_size));
}

static inline bool
is_float(const nir_instr *constant, uint32_t as_half, uint32_t as_single)
{
   return nir_const_bits(constant) == (constant->bit_size == 16 ? as_half : as_single);
}

/* A replacement must not bring back what the target has had expanded. */
static inline bool
lacks(const nir_builder *b, nir_op op, unsigned sizes)
{
   return b->shader->lowers_alu && (b->shader->options->lower_sizes[op] & sizes);
}
"""


def enum(name: str) -> str:
    return "NIR_OP_" + name.upper()


def value_at(path: str) -> str:
    return f"{path[:-1]}->src[{path[-1]}]"


@dataclass
class Match:
    """One order of one rule's pattern."""

    rule: Rule
    opcodes: dict[str, str] = field(default_factory=dict)  # by path, parents first
    names: dict[str, str] = field(default_factory=dict)  # to paths
    checks: list[str] = field(default_factory=list)

    def add(self, node: ast.expr, path: str) -> None:
        if isinstance(node, ast.Call):
            self.opcodes[path] = callee(node)
            # A constant is the likeliest thing to fail, so it is tested first.
            for index, arg in sorted(enumerate(node.args), key=lambda e: not is_constant(e[1])):
                self.add(arg, f"{path}{index}")
        elif isinstance(node, ast.Name):
            if is_constant(node):
                self.opcodes[path] = "undef" if node.id == "undef" else "const"
            if self.names.setdefault(node.id, path) != path:
                self.checks.append(f"nir_same({value_at(self.names[node.id])}, {value_at(path)})")
        else:
            self.opcodes[path] = "const"
            number = literal(node)
            if isinstance(number, float):
                half, single = struct.unpack("<HI", struct.pack("<ef", number, number))
                self.checks.append(f"is_float({path}, {half:#x}, {single:#x})")
            else:
                self.checks.append(f"is_int({path}, {number})")

    def paths_with(self, test: str) -> list[str]:
        return [path for path, name in self.opcodes.items()
                if name == test or test in OPCODES[name].properties]


def arithmetic(node: ast.expr) -> str:
    """C for a condition or a const(...) argument."""
    if isinstance(node, ast.Name):
        return {"bits": "bits", "mask": "util_mask(bits)"}.get(node.id, f"{node.id}_bits")
    if isinstance(node, ast.BinOp):
        return f"({arithmetic(node.left)} {OPERATORS[type(node.op)]} {arithmetic(node.right)})"
    if isinstance(node, ast.BoolOp):
        return "(" + f" {OPERATORS[type(node.op)]} ".join(map(arithmetic, node.values)) + ")"
    if isinstance(node, ast.Compare):
        (operator,), (right,) = node.ops, node.comparators
        return f"({arithmetic(node.left)} {OPERATORS[type(operator)]} {arithmetic(right)})"
    if isinstance(node, ast.Call):
        name, (arg,) = callee(node), node.args
        if name in NUMBER_FUNCTIONS:
            return f"(uint64_t){NUMBER_FUNCTIONS[name]}({arithmetic(arg)})"
        assert isinstance(arg, ast.Name)
        if name == "size":
            return "(uint64_t)" + ("size" if arg.id == "root" else f"nir_bit_size(b, v_{arg.id})")
        return f"(uint64_t){VALUE_FUNCTIONS[name]}(b->shader, v_{arg.id})"
    return f"UINT64_C({literal(node)})"


class Replacement:
    """The statements that emit a rule's replacement."""

    def __init__(self, node: ast.expr) -> None:
        self.lines: list[str] = []
        self.needs: list[str] = []
        self.result = self.emit(node, "size")

    def size_of(self, node: ast.expr) -> str | None:
        """None for what takes its size from where it stands."""
        if isinstance(node, ast.Name):
            return f"nir_bit_size(b, v_{node.id})"
        if not isinstance(node, ast.Call) or callee(node) == "const":
            return None
        size = OPCODES[callee(node)].size
        if isinstance(size, int):
            return str(size)
        return "size" if size == nir_opcode.GIVEN else self.operand_size(node)

    def operand_size(self, call: ast.Call) -> str | None:
        names = OPCODES[callee(call)].srcs or ()
        sizes = (self.size_of(arg) for name, arg in zip(names, call.args)
                 if name not in (*WORD_SOURCES, "condition"))
        return next((size for size in sizes if size), None)

    def define(self, expression: str) -> str:
        name = f"t{len(self.lines)}"
        self.lines.append(f"nir_value {name} = {expression};")
        return name

    def emit(self, node: ast.expr, size: str) -> str:
        if isinstance(node, ast.Name):
            return f"v_{node.id}"
        if not isinstance(node, ast.Call):
            number = literal(node)
            if isinstance(number, float):
                return self.define(f"nir_imm_float(b, {number}, {size})")
            return self.define(f"nir_imm_int(b, (uint64_t){number}, {size})")
        if callee(node) == "const":
            return self.define(f"nir_imm_int(b, {arithmetic(node.args[0])}, {size})")

        op = OPCODES[callee(node)]
        operand_size = self.operand_size(node) or size
        size = self.size_of(node) or size
        srcs = [self.emit(arg, "32" if name in WORD_SOURCES else operand_size)
                for name, arg in zip(op.srcs or (), node.args)]
        if not all(map(is_constant, node.args)):
            self.needs.append(f"!lacks(b, {enum(op.name)}, MAX2({size}, {operand_size}))")
        flags = "no_wrap" if op.name == "iadd" else "exact" if "FLOAT" in op.properties else "0"
        padded = ", ".join([*srcs, "NIR_NONE", "NIR_NONE"][:3])
        return self.define(f"nir_alu_flags(b, {enum(op.name)}, {size}, {flags}, {padded})")


def rule_function(index: int, rule: Rule, names: list[str]) -> list[str]:
    """The part of a rule that its orders share. It is out of line, which keeps the tree small."""
    parameters = "".join(f", nir_value v_{name}" for name in names)
    replacement = Replacement(rule.replacement)
    conditions = ([arithmetic(rule.when)] if rule.when else []) + replacement.needs
    body = [f"ASSERTED uint64_t {name}_bits = nir_const_value(b, v_{name});"
            for name in names if name.startswith("k")]
    body += ["ASSERTED unsigned size = i->bit_size, bits = nir_bit_size(b, i->src[0]);"]
    if conditions:
        body += [f"if (!({' && '.join(conditions)}))", "   return NIR_NONE;"]
    body += [*replacement.lines, f"return {replacement.result};"]
    inline = "NOINLINE" if replacement.lines or rule.when else "inline"
    return [f"/* {rule.text} */", f"static {inline} nir_value",
            f"rule_{index}(nir_builder *b, const nir_instr *i, unsigned exact, unsigned no_wrap"
            f"{parameters})", "{", *indent(body), "}", ""]


def indent(lines: list[str]) -> list[str]:
    return ["   " + line for line in lines]


def leaf(match: Match) -> list[str]:
    floats = " | ".join(f"{path}->flags" for path in match.paths_with("FLOAT")) or "0"
    exact = f"(({floats}) & NIR_FLAG_EXACT)"
    no_wrap = "0"
    if match.rule.keeps_no_wrap:
        no_wrap = " & ".join([*(f"{p}->flags" for p in match.paths_with("iadd")),
                              "NIR_FLAG_NO_WRAP"])
    checks = match.checks + ([f"!{exact}"] if match.rule.inexact else [])
    values = "".join(f", {value_at(path)}" for _, path in sorted(match.names.items()))
    call = f"rule_{RULES.index(match.rule)}(b, i, {exact}, {no_wrap}{values})"
    # A rule that fails has emitted nothing, so the pointers stay valid.
    return [f"if ({' && '.join([*checks, f'!nir_is_none(result = {call})'])})", "   return result;"]


def tree(matches: list[Match], known: frozenset[str]) -> list[str]:
    """Switches on the first untested opcode of the first rule, for all rules that test it."""
    lines: list[str] = []
    while matches:
        path = next((p for p in matches[0].opcodes if p not in known), None)
        if path is None:
            lines += leaf(matches[0])
            matches = matches[1:]
            continue

        cases: dict[str, list[Match]] = {}
        for match in matches:
            if path in match.opcodes:
                cases.setdefault(match.opcodes[path], []).append(match)
        matches = [match for match in matches if path not in match.opcodes]
        body = [f"const nir_instr *{path} = nir_def(b, {value_at(path)});",
                f"switch ({path}->op) {{"]
        for name, group in cases.items():
            body += [f"case {enum(name)}:", *indent(tree(group, known | {path}) + ["break;"])]
        lines += ["{", *indent(body + ["default: break;", "}"]), "}"]
    return lines


def generate() -> str:
    lines = [PROLOGUE]
    by_root: dict[str, list[Match]] = {}
    for index, rule in enumerate(RULES):
        orders = {ast.dump(order): order for order in source_orders(rule.pattern)}
        matches = [Match(rule) for _ in orders]
        for match, order in zip(matches, orders.values()):
            match.add(order, ROOT)
        by_root.setdefault(callee(rule.pattern), []).extend(matches)
        lines += rule_function(index, rule, sorted(matches[0].names))

    for name, matches in by_root.items():
        body = ["nir_value result;", *tree(matches, frozenset([ROOT])), "return NIR_NONE;"]
        lines += ["static nir_value", f"match_{name}(nir_builder *b, const nir_instr *i)", "{",
                  *indent(body), "}", ""]
    lines += ["nir_rules_fn *const nir_rules[NIR_OP_COUNT] = {",
              *(f"   [{enum(name)}] = match_{name}," for name in by_root), "};", ""]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=pathlib.Path)
    importlib.import_module("nir_algebraic")
    parser.parse_args().output.write_text(generate())


if __name__ == "__main__":
    main()
