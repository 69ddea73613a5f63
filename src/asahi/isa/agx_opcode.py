"""The vocabulary of the G13 opcode table.

A row is the instruction's fixed bits and its parts. A part is an operand or a field, and names the
bits that hold it, lowest first: "16:25 42:43". "_" skips a bit of the value that has no place.
"""

import dataclasses

PROPERTIES = {
    "COMMUTES": "its first two sources may be exchanged",
    "FLOAT": "its sources take AGX_ABS and AGX_NEG, and constants are small floats",
    "ASYNC": "it occupies a wait slot",
    "DRAINS": "nothing may be in flight when it runs",
    "JUMP": "imm[1] is a block's index",
}

# How an operand becomes bits. agx_isa.h says what each accepts.
KINDS = ["DST", "SRC", "FSRC", "PICK", "DATA", "BASE", "INDEX", "LOCAL_BASE", "LOCAL_INDEX", "WORD",
         "OPERAND", "IMM", "SMALL", "SAMPLES", "SAMPLER", "COEFFICIENT", "CHANNELS", "PLANE",
         "HEAP", "COORD", "LOD", "EXTRA", "TEXEL", "FIELD"]


@dataclasses.dataclass(frozen=True)
class Field:
    name: str
    word: int  # of mir_instr.imm
    shift: int
    width: int
    texts: tuple[str, ...]  # how each value is printed; with none, as a number


@dataclasses.dataclass(frozen=True)
class Piece:
    source: int  # the first bit, in the value
    width: int
    place: int  # and in the instruction


@dataclasses.dataclass(frozen=True)
class Part:
    kind: str
    pieces: tuple[Piece, ...]
    defines: bool = False
    field: str = ""
    shown: bool = True


@dataclasses.dataclass(frozen=True)
class Opcode:
    name: str
    mnemonic: str
    bits: int
    short: int  # bytes
    long: int  # if it is more, bit 15 chooses it
    parts: list[Part]
    properties: list[str]


FIELDS: dict[str, Field] = {}
OPCODES: list[Opcode] = []


def _pieces(ranges: str) -> tuple[Piece, ...]:
    pieces = []
    source = 0
    for item in ranges.split():
        if item == "_":
            source += 1
            continue
        first, _, last = item.partition(":")
        width = int(last or first) - int(first) + 1
        pieces.append(Piece(source, width, int(first)))
        source += width
    return tuple(pieces)


def modifier(name: str, width: int = 1, texts: str = "") -> None:
    """Adds a field to imm[0], above the others."""
    shift = sum(other.width for other in FIELDS.values() if other.word == 0)
    assert shift + width <= 32
    FIELDS[name] = Field(name, 0, shift, width, tuple(texts.split(",")) if texts else ())


def parameter(name: str, width: int, texts: str = "", shift: int = 0) -> None:
    """Adds a field to imm[1], which each opcode uses in its own way."""
    FIELDS[name] = Field(name, 1, shift, width, tuple(texts.split(",")) if texts else ())


def dst(kind: str, ranges: str) -> Part:
    return Part(kind, _pieces(ranges), defines=True)


def src(kind: str, ranges: str) -> Part:
    return Part(kind, _pieces(ranges))


def field(name: str, ranges: str, shown: bool = True) -> Part:
    assert name in FIELDS
    return Part("FIELD", _pieces(ranges), field=name, shown=shown)


def flag(name: str, bit: int) -> Part:
    """A field that is printed as part of the mnemonic or of an operand, if at all."""
    return field(name, str(bit), shown=False)


def ones(*positions: int) -> int:
    return sum(1 << position for position in positions)


def op(name: str, bits: int, length: int | tuple[int, int], parts: list[Part],
       properties: str = "", mnemonic: str = "") -> None:
    short, long = (length, length) if isinstance(length, int) else length
    taken = bits | (ones(15) if long > short else 0)
    for piece in (piece for part in parts for piece in part.pieces):
        mask = ((1 << piece.width) - 1) << piece.place
        assert not taken & mask and mask < 1 << 8 * long, f"{name}: bit {piece.place}"
        assert piece.place // 64 == (piece.place + piece.width - 1) // 64
        taken |= mask
    OPCODES.append(Opcode(name, mnemonic or name, bits, short, long, parts, properties.split()))
