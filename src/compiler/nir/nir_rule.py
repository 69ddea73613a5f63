"""The language of the algebraic rules.

A rule's sides are Python expressions. A call is an ALU opcode, a name is any value, a name that
starts with k is a constant, and a number is that constant at whatever size it stands at. `undef`
matches an undefined value.

`when`, and the argument of `const(...)` in a replacement, are unsigned 64-bit arithmetic on:
constants; `bits` and `mask`, for the size of the root's first source; and size(x), bound(x),
zeros(x), pow2(n), log2(n) and ones(n). size(root) is the size of the result, which is also what a
conversion in a replacement gives.
"""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from nir_opcode import OPCODES


@dataclass(frozen=True)
class Rule:
    text: str
    pattern: ast.Call
    replacement: ast.expr
    when: ast.expr | None
    inexact: bool  # may change a NaN, an infinity, the sign of a zero, or rounding
    keeps_no_wrap: bool  # its additions cannot wrap if none of the pattern's does


RULES: list[Rule] = []


def parse(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def rule(pattern: str, replacement: str, when: str = "", inexact: bool = False,
         keeps_no_wrap: bool = False) -> None:
    root = parse(pattern)
    assert isinstance(root, ast.Call)
    RULES.append(Rule(f"{pattern} -> {replacement}", root, parse(replacement),
                      parse(when) if when else None, inexact, keeps_no_wrap))


def callee(call: ast.Call) -> str:
    assert isinstance(call.func, ast.Name)
    return call.func.id


def literal(node: ast.expr) -> int | float | None:
    """The value of a number, which may be negative."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        value = literal(node.operand)
        return None if value is None else -value
    if isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        return node.value
    return None


def is_constant(node: ast.expr) -> bool:
    if isinstance(node, ast.Name):
        return node.id.startswith("k") or node.id == "undef"
    return literal(node) is not None


def source_orders(node: ast.expr) -> Iterator[ast.expr]:
    """A pattern in every order that the builder may have left it: it puts constants second."""
    if not isinstance(node, ast.Call):
        yield node
        return
    for args in itertools.product(*map(source_orders, node.args)):
        yield ast.Call(node.func, list(args), [])
        if "COMMUTES" in OPCODES[callee(node)].properties and not is_constant(args[1]):
            yield ast.Call(node.func, [args[1], args[0], *args[2:]], [])
