"""Writes the C form of the opcode table: its enumeration, its rows and a builder per opcode."""

import argparse
import importlib
import pathlib

from mako.template import Template  # type: ignore[import]

import nir_opcode
from nir_opcode import OPCODES, Opcode

TABLES = ["nir_opcodes", "nir_opcodes_agx", "nir_opcodes_amd"]

ENUM = """\
/* Generated from nir_opcodes.py. */
#pragma once

typedef enum nir_op {
% for op in opcodes:
   NIR_OP_${op.name.upper()},
% endfor
   NIR_OP_COUNT,
} nir_op;

typedef enum nir_op_property {
% for name, meaning in table.PROPERTIES.items():
   NIR_PROP_${name} = 1 << ${loop.index}, /* ${meaning} */
% endfor
} nir_op_property;

typedef enum nir_space {
% for name in table.SPACES:
   NIR_SPACE_${name},
% endfor
   NIR_SPACE_COUNT,
} nir_space;
"""

ROWS = """\
/* Generated from nir_opcodes.py. */
#include "compiler/nir/nir.h"

const nir_op_info nir_op_infos[NIR_OP_COUNT] = {
% for op in opcodes:
   {
      .properties = ${" | ".join(f"NIR_PROP_{p}" for p in sorted(op.properties)) or 0},
      .num_srcs = ${"NIR_VARIADIC" if op.srcs is None else len(op.srcs)},
      .size = ${op.size if isinstance(op.size, int) else "NIR_SIZE_" + op.size.upper()},
      .space = NIR_SPACE_${op.space},
      .cost = ${cost(op)},
      .name = "${op.name}",
      .imm_name = "${op.imm}",
   },
% endfor
};
"""

BUILDERS = """\
/* Generated from nir_opcodes.py. Included by nir_builder.h. */
#pragma once
% for op in opcodes:
% if has_builder(op):
<%
   parameters = ["nir_builder *b"] + [f"nir_value {src}" for src in op.srcs]
   parameters += [f"uint32_t {op.imm}"] if op.imm else []
   parameters += ["unsigned bit_size"] if op.size == table.GIVEN else []
   padded = ", ".join([*op.srcs, "NIR_NONE", "NIR_NONE", "NIR_NONE"][:3])
   opcode = "NIR_OP_" + op.name.upper()
%>
static inline ${"nir_value" if op.size else "void"}
nir_${op.name}(${", ".join(parameters)})
{
% if "ALU" in op.properties:
   return nir_alu(b, ${opcode}, ${result_size(op)}, ${padded});
% else:
   nir_value srcs[] = {${padded}};
   nir_instr instr = {.op = ${opcode}, .bit_size = ${result_size(op)},
                      .num_srcs = ${len(op.srcs)}, .num_results = ${int(bool(op.size))},
                      .imm = ${op.imm or 0}};
   ${"return " if op.size else ""}nir_emit(b, &instr, srcs);
% endif
}
% endif
% endfor
"""

# These need bookkeeping or an `aux` field, so nir_builder.h has their builders.
SPECIAL = {"nop", "const", "undef", "result", "phi", "load_reg", "store_reg", "load_var",
           "store_var", "resource", "load_descriptor", "root_descriptor", "reduce"}


def has_builder(op: Opcode) -> bool:
    is_memory_access = op.imm == "offset"
    return (op.srcs is not None and len(op.srcs) <= 3 and "CONTROL" not in op.properties
            and op.name not in SPECIAL and not is_memory_access)


def result_size(op: Opcode) -> str:
    if isinstance(op.size, int):
        return str(op.size)
    if op.size == nir_opcode.GIVEN:
        return "bit_size"
    assert op.srcs
    size = f"nir_bit_size(b, {op.srcs[-1 if op.size == nir_opcode.LIKE_LAST else 0]})"
    return size + {nir_opcode.DOUBLE: " * 2", nir_opcode.HALF: " / 2"}.get(op.size, "")


def cost(op: Opcode) -> int:
    """In additions. 255 keeps an instruction from being run for lanes that did not ask for it."""
    if op.name in ("fneg", "fabs", "fsat", "u2u", "inot", "pack", "unpack_high"):
        return 0
    if op.name in ("udiv", "umod", "idiv", "irem", "imod"):
        return 16
    if "ALU" in op.properties:
        return 3 if "COSTLY" in op.properties else 1
    is_system_value = op.srcs == () and op.properties <= {"UNIFORM", "DIVERGENT"}
    return 1 if is_system_value or op.name in ("load_root", "load_interpolated") else 255


def load_tables() -> dict[str, Opcode]:
    for module in TABLES:
        importlib.import_module(module)
    return OPCODES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs=3, type=pathlib.Path, help="enumeration, rows, builders")
    opcodes = list(load_tables().values())
    for path, template in zip(parser.parse_args().outputs, (ENUM, ROWS, BUILDERS)):
        path.write_text(Template(template).render(
            opcodes=opcodes, table=nir_opcode, has_builder=has_builder, result_size=result_size,
            cost=cost))


if __name__ == "__main__":
    main()
