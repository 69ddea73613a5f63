"""What a row of the RDNA2 opcode table holds."""

from dataclasses import dataclass

# The opcode's shortest encoding. VOP1, VOP2 and VOPC opcodes also have a VOP3 one.
FORMATS = ["PSEUDO", "SOP1", "SOP2", "SOPK", "SOPC", "SOPP", "VOP1", "VOP2", "VOPC", "VOP3",
           "VOP3P", "VINTRP", "SMEM", "DS", "MUBUF", "MTBUF", "GLOBAL", "SCRATCH", "MIMG", "EXP"]

# Operand types, with their sizes in registers. A type also decides which constants are inline.
# "mask" has one bit for each lane, and the instruction's other fields give the size of "vector".
TYPES = {"none": 0, "b16": 1, "f16": 1, "b32": 1, "f32": 1, "b16x2": 1, "f16x2": 1, "b64": 2,
         "f64": 2, "b96": 3, "b128": 4, "b256": 8, "b512": 16, "mask": 0, "vector": 0}

# Properties. Each becomes AMD_PROP_<name> in C.
PROPERTIES = {
    "SALU": "runs on the scalar ALU",
    "VALU": "runs on the vector ALU",
    "VMEM": "a buffer, global, scratch or image access",
    "COMMUTES": "the first two sources may be swapped",
    "TIED": "the last source must be in the registers of the first definition",
    "WRITES_SCC": "changes SCC",
    "READS_SCC": "reads SCC",
    "WRITES_EXEC": "changes EXEC",
    "READS_EXEC": "a scalar instruction that reads EXEC",
    "READS_VCC": "reads VCC without naming it",
    "READS_M0": "reads M0 without naming it",
    "NEG_ABS": "its float sources take the neg and abs modifiers",
    "CLAMP": "takes the clamp modifier",
    "OMOD": "takes an output multiplier",
    "OPSEL": "a VOP3 opcode that can name the high halves of 16-bit operands",
    "DPP": "has DPP encodings",
    "SDWA": "has an SDWA encoding",
    "NO_VOP3": "a VOP1 or VOP2 opcode without a VOP3 encoding",
    "SCALAR_DEF": "a vector instruction whose first definition is scalar",
    "ONE_SCALAR": "reads at most one scalar register or literal, where others may read two",
    "LANE_SELECT": "its sources after the first are scalar, and choose lanes",
    "REGISTER_SOURCE": "its first source must be a register of its own unit",
    "LITERAL": "always has a literal word",
    "TRANSCENDENTAL": "runs at a quarter of the usual rate",
    "BRANCH": "its immediate is a distance in the code",
    "EFFECT": "does more than write registers",
    "LOAD": "reads memory",
    "STORE": "writes memory",
    "ATOMIC": "reads and writes memory",
    "SAMPLER": "goes through the texture sampler",
    "GATHER": "gives four texels, whatever its dmask",
    "TWO_OFFSETS": "a DS opcode with two 8-bit offsets, counted in elements",
}


@dataclass
class Opcode:
    name: str
    format: str
    code: int
    defs: list[str]
    srcs: list[str]
    properties: set[str]
    swapped: str = ""  # does the same with the first two sources exchanged
    inverse: str = ""  # the comparison with the opposite result
    short: str = ""  # a smaller encoding of a special case
    # What an image instruction's address holds besides coordinates.
    addresses: int = 0  # how many of offset, bias and reference
    gradients: bool = False
    has_level: bool = False  # a level or a least level, after the coordinates


OPCODES: dict[str, Opcode] = {}


def op(form: str, name: str, code: int, signature: str, properties: str = "", swapped: str = "",
       inverse: str = "", short: str = "") -> Opcode:
    """Adds a row. The signature is the definitions' types, "=", then the sources' types."""
    defs, srcs = (side.split() for side in signature.split("="))
    flags = set(properties.split())
    assert name not in OPCODES and form in FORMATS and flags <= PROPERTIES.keys(), name
    assert set(defs + srcs) <= TYPES.keys(), name
    if flags & {"STORE", "ATOMIC", "BRANCH"}:
        flags.add("EFFECT")
    OPCODES[name] = Opcode(name, form, code, defs, srcs, flags,
                           name if "COMMUTES" in flags else swapped, inverse, short)
    return OPCODES[name]


def salu(form: str, name: str, code: int, signature: str, properties: str = "",
         **links: str) -> None:
    op(form, "s_" + name, code, signature, "SALU " + properties, **links)


def valu(form: str, name: str, code: int, signature: str, properties: str = "",
         **links: str) -> None:
    """Adds a vector ALU row, with the modifiers and encodings that follow from its types."""
    row = op(form, "v_" + name, code, signature, "VALU " + properties, **links)
    if "NO_VOP3" not in row.properties:
        if any(kind.startswith("f") for kind in row.srcs):
            row.properties.add("NEG_ABS")
        if row.defs and row.defs[0].startswith("f"):
            row.properties |= {"CLAMP"} if form == "VOP3P" else {"CLAMP", "OMOD"}
        is_narrow = all(TYPES[kind] <= 1 for kind in row.defs + row.srcs)
        if form in ("VOP1", "VOP2", "VOPC") and is_narrow and row.srcs:
            row.properties |= set() if "TIED" in row.properties else {"SDWA"}
            row.properties |= set() if form == "VOPC" else {"DPP"}


def pseudo(name: str, properties: str = "") -> None:
    """Adds an opcode that is replaced before encoding. Its operands are its own business."""
    op("PSEUDO", name, 0, "=", properties)
