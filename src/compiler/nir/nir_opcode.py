"""What a row of the NIR opcode table holds."""

from dataclasses import dataclass

# Properties. Each becomes NIR_PROP_<name> in C.
PROPERTIES = {
    "ALU": "pure arithmetic on at most three sources, which nir_eval can fold",
    "COMMUTES": "the first two sources may be swapped",
    "FLOAT": "computes with floats, so NIR_FLAG_EXACT applies",
    "COSTLY": "several times the price of an addition",
    "READS": "the result depends on the memory of its space",
    "EFFECT": "never removed, merged or moved; it may change the memory of its space",
    "CONVERGENT": "the result depends on which lanes are active",
    "HELPERS": "needs the helper lanes of a quad",
    "DIVERGENT": "lanes may differ whatever the sources are",
    "UNIFORM": "lanes agree whatever the sources are",
    "CONTROL": "a control flow marker",
}

SPACES = ["NONE", "DEVICE", "SHARED", "SCRATCH", "VAR", "OUTPUT"]

# Result sizes that are not a fixed number of bits.
LIKE_FIRST = "like_first"  # the size of the first source
LIKE_LAST = "like_last"  # the size of the last source
DOUBLE = "double"  # twice the size of the first source
HALF = "half"  # half of it
GIVEN = "given"  # chosen by whoever emits it
NO_RESULT = 0

VARIADIC = None


@dataclass(frozen=True)
class Opcode:
    name: str
    srcs: tuple[str, ...] | None
    size: int | str
    properties: frozenset[str]
    space: str
    imm: str  # what the immediate means; empty if it has none


OPCODES: dict[str, Opcode] = {}


def op(name: str, srcs: str | None, size: int | str, properties: str = "", space: str = "NONE",
       imm: str = "") -> None:
    flags = frozenset(properties.split())
    assert name not in OPCODES and flags <= PROPERTIES.keys() and space in SPACES, name
    OPCODES[name] = Opcode(name, None if srcs is None else tuple(srcs.split()), size, flags, space,
                           imm)


def alu(name: str, srcs: str, size: int | str = LIKE_FIRST, properties: str = "") -> None:
    op(name, srcs, size, "ALU " + properties)
