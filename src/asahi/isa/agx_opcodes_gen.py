"""Writes the C form of the G13 opcode table: enumerations, rows, and a packer for each layout."""

import argparse
import importlib
import pathlib

from mako.template import Template  # type: ignore[import]

import agx_opcode
from agx_opcode import Opcode, Part

ENUMS = """\
/* Generated from agx_opcodes.py. */
#pragma once

#include "compiler/mir/mir.h"

typedef enum agx_op {
   AGX_OP_NONE,
% for op in table.OPCODES:
   AGX_OP_${op.name.upper()}${" = MIR_OP_FIRST_TARGET" if loop.first else ""},
% endfor
   AGX_OP_COUNT,
} agx_op;

typedef enum agx_kind {
% for name in table.KINDS:
   AGX_KIND_${name},
% endfor
} agx_kind;

typedef enum agx_field {
% for name in table.FIELDS:
   AGX_FIELD_${name},
% endfor
   AGX_NUM_FIELDS,
} agx_field;

% for field in table.FIELDS.values():
% if field.width == 1:
#define AGX_${field.name} (1u << ${field.shift})
% else:
#define AGX_${field.name}(x) ((uint32_t)(x) << ${field.shift})
% endif
% endfor

% for name, meaning in table.PROPERTIES.items():
#define AGX_PROP_${name} (1u << ${loop.index}) /* ${meaning} */
% endfor
"""

ROWS = """\
/* Generated from agx_opcodes.py. */
#include "asahi/isa/agx_layout.h"

const agx_op_info agx_op_infos[AGX_OP_COUNT] = {
% for op in table.OPCODES:
   [AGX_OP_${op.name.upper()}] = {
      .properties = ${" | ".join("AGX_PROP_" + name for name in op.properties) or 0},
      .num_defs = ${count(op, True)},
      .num_srcs = ${count(op, False)},
      .short_size = ${op.short},
      .long_size = ${op.long},
      .name = "${op.mnemonic}",
   },
% endfor
};

const agx_field_info agx_field_infos[AGX_NUM_FIELDS] = {
% for field in table.FIELDS.values():
   {${field.word}, ${field.shift}, ${field.width}, "${",".join(field.texts)}"},
% endfor
};

const agx_layout agx_layouts[AGX_OP_COUNT] = {
% for op in table.OPCODES:
   [AGX_OP_${op.name.upper()}] = {
      .bits = ${hex(op.bits)}u,
      .free = {${hex(free_bits(op) % 2**64)}u, ${hex(free_bits(op) >> 64)}u},
      .num_parts = ${len(op.parts)},
% if op.parts:
      .parts = (const agx_part[]){
% for part in op.parts:
         {AGX_KIND_${part.kind}, ${index(op, part)}, ${int(part.shown)}, {
% for piece in part.pieces:
            {${piece.source}, ${piece.width}, ${piece.place}},
% endfor
         }},
% endfor
      },
% endif
   },
% endfor
};

void
agx_pack_parts(const mir_instr *instr, uint64_t words[2])
{
   uint64_t word0 = 0, word1 = 0, value;
   switch (instr->op) {
% for statements, ops in layouts.items():
% for op in ops:
   case AGX_OP_${op.name.upper()}:
% endfor
% for statement in statements:
      ${statement}
% endfor
      break;
% endfor
   }
   words[0] = word0;
   words[1] = word1;
}
"""


def count(op: Opcode, defines: bool) -> int:
    return sum(part.kind != "FIELD" and part.defines == defines for part in op.parts)


def index(op: Opcode, part: Part) -> str:
    """A field's enumerator, or an operand's place in mir_instr.operands."""
    if part.field:
        return "AGX_FIELD_" + part.field
    operands = [other for other in op.parts if not other.field]
    return str(sorted(operands, key=lambda other: not other.defines).index(part))


def free_bits(op: Opcode) -> int:
    bits = sum(((1 << piece.width) - 1) << piece.place
               for part in op.parts for piece in part.pieces)
    return bits | (op.long > op.short) << 15


def packer(op: Opcode) -> tuple[str, ...]:
    lines = []
    for part in op.parts:
        if part.field:
            field = agx_opcode.FIELDS[part.field]
            lines.append(f"value = instr->imm[{field.word}] >> {field.shift};")
        else:
            lines.append(f"value = agx_pack_operand(AGX_KIND_{part.kind}, "
                         f"instr->operands[{index(op, part)}]);")
        for piece in part.pieces:
            lines.append(f"word{piece.place // 64} |= (value >> {piece.source} & "
                         f"{(1 << piece.width) - 1:#x}u) << {piece.place % 64};")
    return tuple(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs=2, type=pathlib.Path, help="enumerations, rows")
    importlib.import_module("agx_opcodes")
    layouts: dict[tuple[str, ...], list[Opcode]] = {}
    for op in agx_opcode.OPCODES:
        layouts.setdefault(packer(op), []).append(op)
    for path, template in zip(parser.parse_args().outputs, (ENUMS, ROWS)):
        path.write_text(Template(template).render(table=agx_opcode, layouts=layouts, count=count,
                                                  index=index, free_bits=free_bits))


if __name__ == "__main__":
    main()
