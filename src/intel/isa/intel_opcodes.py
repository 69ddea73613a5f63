"""The Gen12 opcode table. Running it writes the C form: the enumeration and the rows."""

import argparse
import pathlib
from typing import NamedTuple

from mako.template import Template  # type: ignore[import]

PROPERTIES = {
    "COMMUTES": "its first two sources may change places",
    "LOGIC": "negating a source inverts its bits",
    "INTEGER": "it takes no float operand",
    "FLOAT": "it takes only float operands",
    "NO_MODIFIERS": "it takes no source modifier",
    "READS_ACC": "it reads the accumulator without naming it",
    "WRITES_ACC": "it writes the accumulator without naming it",
    "BRANCH": "it has a target, `jip`",
    "HAS_UIP": "it has a second target",
    "SEND": "it sends a message",
    "NO_DST": "it has no destination",
    "FULL_SIZE": "it has no compacted form",
    "DG2": "tgl lacks it",
}


class Opcode(NamedTuple):
    name: str
    code: int
    sources: int
    properties: list[str]


OPCODES: list[Opcode] = []


def op(name: str, code: int, sources: int, properties: str = "") -> None:
    OPCODES.append(Opcode(name, code, sources, properties.split()))


op("nop", 0x60, 0, "NO_DST")
op("sync", 0x01, 1, "NO_DST")

op("mov", 0x61, 1)
op("sel", 0x62, 2)
op("csel", 0x72, 3)
op("cmp", 0x70, 2)
op("cmpn", 0x71, 2)

op("not", 0x64, 1, "INTEGER LOGIC")
op("and", 0x65, 2, "INTEGER LOGIC COMMUTES")
op("or", 0x66, 2, "INTEGER LOGIC COMMUTES")
op("xor", 0x67, 2, "INTEGER LOGIC COMMUTES")
op("bfn", 0x6b, 3, "INTEGER NO_MODIFIERS FULL_SIZE DG2")
op("shr", 0x68, 2, "INTEGER")
op("shl", 0x69, 2, "INTEGER")
op("asr", 0x6c, 2, "INTEGER")
op("ror", 0x6e, 2, "INTEGER NO_MODIFIERS")
op("rol", 0x6f, 2, "INTEGER NO_MODIFIERS")
op("bfrev", 0x77, 1, "INTEGER NO_MODIFIERS")
op("bfe", 0x78, 3, "INTEGER NO_MODIFIERS")
op("bfi1", 0x79, 2, "INTEGER NO_MODIFIERS")
op("bfi2", 0x7a, 3, "INTEGER NO_MODIFIERS")
op("lzd", 0x4a, 1, "INTEGER")
op("fbh", 0x4b, 1, "INTEGER NO_MODIFIERS")
op("fbl", 0x4c, 1, "INTEGER NO_MODIFIERS")
op("cbit", 0x4d, 1, "INTEGER NO_MODIFIERS")

op("add", 0x40, 2, "COMMUTES")
op("add3", 0x52, 3, "INTEGER COMMUTES DG2")
op("addc", 0x4e, 2, "INTEGER COMMUTES NO_MODIFIERS WRITES_ACC")
op("subb", 0x4f, 2, "INTEGER NO_MODIFIERS WRITES_ACC")
op("avg", 0x42, 2, "INTEGER COMMUTES")
op("mul", 0x41, 2, "COMMUTES")
op("mac", 0x48, 2, "READS_ACC")
op("mach", 0x49, 2, "INTEGER READS_ACC WRITES_ACC")
op("mad", 0x5b, 3)
op("dp4a", 0x58, 3, "INTEGER NO_MODIFIERS")
op("frc", 0x43, 1, "FLOAT")
op("rndu", 0x44, 1, "FLOAT")
op("rndd", 0x45, 1, "FLOAT")
op("rnde", 0x46, 1, "FLOAT")
op("rndz", 0x47, 1, "FLOAT")
op("math", 0x38, 2, "FULL_SIZE")

op("send", 0x31, 2, "SEND")
op("sendc", 0x32, 2, "SEND")

op("jmpi", 0x20, 0, "NO_DST BRANCH")
op("if", 0x22, 0, "NO_DST BRANCH HAS_UIP")
op("else", 0x24, 0, "NO_DST BRANCH HAS_UIP")
op("endif", 0x25, 0, "NO_DST BRANCH")
op("while", 0x27, 0, "NO_DST BRANCH")
op("break", 0x28, 0, "NO_DST BRANCH HAS_UIP")
op("cont", 0x29, 0, "NO_DST BRANCH HAS_UIP")
op("halt", 0x2a, 0, "NO_DST BRANCH HAS_UIP")
op("goto", 0x2e, 0, "NO_DST BRANCH HAS_UIP")
op("join", 0x2f, 0, "NO_DST BRANCH")

ENUMS = """\
/* Generated from intel_opcodes.py. */
#pragma once

#include "compiler/mir/mir.h"

/* They can stand in MIR, where a back end's own follow INTEL_OP_COUNT. */
typedef enum intel_op {
   INTEL_OP_NONE,
% for op in opcodes:
   INTEL_OP_${op.name.upper()}${" = MIR_OP_FIRST_TARGET" if loop.first else ""},
% endfor
   INTEL_OP_COUNT,
} intel_op;

% for name, meaning in properties.items():
#define INTEL_PROP_${name} (1u << ${loop.index}) /* ${meaning} */
% endfor
"""

ROWS = """\
/* Generated from intel_opcodes.py. */
#include "intel/isa/intel_isa.h"

const intel_op_info intel_op_infos[INTEL_OP_COUNT] = {
% for op in opcodes:
   [INTEL_OP_${op.name.upper()}] = {
      .properties = ${" | ".join(f"INTEL_PROP_{p}" for p in op.properties) or 0},
      .code = ${hex(op.code)},
      .num_srcs = ${op.sources},
      .name = "${op.name}",
   },
% endfor
};

const uint8_t intel_ops_by_code[128] = {
% for op in opcodes:
   [${hex(op.code)}] = INTEL_OP_${op.name.upper()},
% endfor
};
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs=2, type=pathlib.Path, help="enumeration, rows")
    for path, template in zip(parser.parse_args().outputs, (ENUMS, ROWS)):
        path.write_text(Template(template).render(opcodes=OPCODES, properties=PROPERTIES))


if __name__ == "__main__":
    main()
