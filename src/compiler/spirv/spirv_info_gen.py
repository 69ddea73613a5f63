"""Writes the tables of spirv_info.h from Khronos's machine-readable SPIR-V grammar."""

import argparse
import json
import pathlib
from typing import Any

from mako.template import Template  # type: ignore[import]

# Enumerations whose names appear in messages, with the C function that gives each name.
NAMED_KINDS = {
    "BuiltIn": "spv_builtin_name",
    "Capability": "spv_capability_name",
    "ExecutionMode": "spv_execution_mode_name",
    "ExecutionModel": "spv_execution_model_name",
    "StorageClass": "spv_storage_class_name",
}

# The grammar names an extension only beside an opcode or an enumerant, and these have none.
PLAIN_EXTENSIONS = {"SPV_KHR_non_semantic_info", "SPV_AMD_gpu_shader_half_float",
                    "SPV_AMD_gpu_shader_int16"}

SOURCE = """\
/* Generated from spirv.core.grammar.json. */
#include "compiler/spirv/spirv_info.h"

const uint8_t spv_op_forms[SPV_OP_LIMIT] = {
% for opcode, form in forms.items():
   [${opcode}] = ${form},
% endfor
};
% for function, names in name_tables.items():

const char *
${function}(uint32_t value)
{
   switch (value) {
% for value, name in names.items():
   case ${value}: return "${name}";
% endfor
   default: return NULL;
   }
}
% endfor

const char *const spv_extensions[] = {
% for name in extensions:
   "${name}",
% endfor
};
const size_t spv_num_extensions = ARRAY_SIZE(spv_extensions);
"""


def form(instruction: dict[str, Any]) -> str:
    required = [o["kind"] for o in instruction.get("operands", []) if "quantifier" not in o]
    parts = [str(1 + len(required))]
    parts += ["SPV_FORM_TYPE"] if "IdResultType" in required else []
    parts += ["SPV_FORM_RESULT"] if "IdResult" in required else []
    return " | ".join(parts)


def best_names(pairs: list[tuple[int, str]]) -> dict[int, str]:
    """Of a value's aliases, prefers the core name, which is the shortest, then a KHR one."""
    ranked = sorted(pairs, key=lambda p: (len(p[1].removesuffix("KHR")), len(p[1])), reverse=True)
    return dict(sorted(dict(ranked).items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grammar", type=pathlib.Path)
    parser.add_argument("output", type=pathlib.Path)
    args = parser.parse_args()

    grammar = json.loads(args.grammar.read_text())
    instructions = grammar["instructions"]
    enumerants = {kind["kind"]: kind.get("enumerants", []) for kind in grammar["operand_kinds"]}
    name_tables = {"spv_op_name": best_names([(i["opcode"], i["opname"]) for i in instructions])}
    for kind, function in NAMED_KINDS.items():
        name_tables[function] = best_names([(e["value"], e["enumerant"]) for e in enumerants[kind]])
    rows = instructions + [e for group in enumerants.values() for e in group]
    extensions = PLAIN_EXTENSIONS | {name for row in rows for name in row.get("extensions", [])}

    args.output.write_text(Template(SOURCE).render(
        forms={i["opcode"]: form(i) for i in instructions}, name_tables=name_tables,
        extensions=sorted(extensions)))


if __name__ == "__main__":
    main()
