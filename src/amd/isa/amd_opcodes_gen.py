"""Writes the C form of the RDNA2 opcode table: its enumerations and its rows."""

import argparse
import importlib
import pathlib

from mako.template import Template  # type: ignore[import]

import amd_opcode

TABLES = ["amd_opcodes_pseudo", "amd_opcodes_scalar", "amd_opcodes_vector", "amd_opcodes_memory"]

ENUMS = """\
/* Generated from amd_opcodes_*.py. */
#pragma once

#include "compiler/mir/mir.h"

typedef enum amd_op {
   AMD_OP_NONE,
% for op in opcodes:
   ${enum(op.name)}${" = MIR_OP_FIRST_TARGET" if loop.first else ""},
% endfor
   AMD_OP_COUNT,
} amd_op;

typedef enum amd_format {
% for name in table.FORMATS:
   AMD_FORMAT_${name},
% endfor
   AMD_FORMAT_COUNT,
} amd_format;

typedef enum amd_type {
% for name in table.TYPES:
   AMD_TYPE_${name.upper()},
% endfor
   AMD_TYPE_COUNT,
} amd_type;

% for name, meaning in table.PROPERTIES.items():
#define AMD_PROP_${name} (1u << ${loop.index}) /* ${meaning} */
% endfor
"""

ROWS = """\
/* Generated from amd_opcodes_*.py. */
#include "amd/isa/amd_isa.h"

const uint8_t amd_type_sizes[AMD_TYPE_COUNT] = {${", ".join(map(str, table.TYPES.values()))}};

const amd_op_info amd_op_infos[AMD_OP_COUNT] = {
% for op in opcodes:
   [${enum(op.name)}] = {
      .properties = ${" | ".join(f"AMD_PROP_{p}" for p in sorted(op.properties)) or 0},
      .code = ${hex(op.code)},
      .swapped = ${enum(op.swapped)},
      .inverse = ${enum(op.inverse)},
      .short_op = ${enum(op.short)},
      .format = AMD_FORMAT_${op.format},
      .num_defs = ${len(op.defs)},
      .num_srcs = ${len(op.srcs)},
      .def_types = {${types(op.defs)}},
      .src_types = {${types(op.srcs)}},
      .addresses = ${op.addresses},
      .has_level = ${int(op.has_level)},
      .gradients = ${int(op.gradients)},
   },
% endfor
};

static const char names[AMD_OP_COUNT][${max(len(op.name) for op in opcodes) + 1}] = {
% for op in opcodes:
   [${enum(op.name)}] = "${op.name}",
% endfor
};

const char *
amd_op_name(unsigned op)
{
   return names[op];
}

amd_op
amd_find_op(amd_format format, unsigned code)
{
   switch (format << 10 | code) {
% for op in opcodes:
% if op.format != "PSEUDO":
   case AMD_FORMAT_${op.format} << 10 | ${hex(op.code)}: return ${enum(op.name)};
% endif
% endfor
   default: return AMD_OP_NONE;
   }
}
"""


def enum(name: str) -> str:
    return "AMD_OP_" + (name or "none").upper()


def types(kinds: list[str]) -> str:
    return ", ".join("AMD_TYPE_" + kind.upper() for kind in kinds or ["none"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs=2, type=pathlib.Path, help="enumerations, rows")
    for module in TABLES:
        importlib.import_module(module)
    opcodes = list(amd_opcode.OPCODES.values())
    for path, template in zip(parser.parse_args().outputs, (ENUMS, ROWS)):
        path.write_text(Template(template).render(opcodes=opcodes, table=amd_opcode, enum=enum,
                                                  types=types))


if __name__ == "__main__":
    main()
