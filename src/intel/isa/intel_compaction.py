"""The tables behind compacted instructions. Running this writes their C form.

An index in a compacted instruction stands for some fields of the native one. A row holds those
fields end to end, in hexadecimal; each is what iga64 expands that index to. dg2's last ten
three-source controls serve only dpas, and are left out.
"""

import argparse
import pathlib
import random
from typing import NamedTuple

from mako.template import Template  # type: ignore[import]


class Table(NamedTuple):
    position: int  # of the index
    fields: str  # high:low bits of the native instruction
    tgl: str
    dg2: str = ""  # if it differs


TABLES = {
    "control": Table(24, "95:92 34:31 28:16", """
        4 3 2000 2004 2003 80004 24 a0004 0 10004 13 60004 20004 22004 40004 104 a0003 184 2001 144
        1c4 82004 23 33 a2004 80003 22000 10003 a0084 20003 8003 2024
    """),
    "types": Table(30, "98:98 91:88 66:66 50:46 43:35", """
        d6954 6954 2b54 56d54 d4954 d2954 54d54 800 d0954 2eccc b68cc 52d54 96844 50d54 36ccc 16c44
        7154 2cccc 822 2844 26c2a ec22 97044 694c 8c8cc 6854 2ec4c 2822 6834 6814 68d4 2954
    """),
    "subregs": Table(35, "103:99 71:67 55:51", """
        0 4000 1000 3000 80 2000 5000 8 100 6000 7000 200 4 300 280 180 380 1c 10 c 18 14 2 140 40
        84 5c 42 18c 20 60 6300
    """),
    "src0": Table(48, "87:80 65:64 45:44", """
        464 0 466 465 2 200 240 340 224 300 226 344 467 100 1 f10
    """, """
        100 0 102 101 2 200 240 340 300 103 1 f10 460 140 448 202
    """),
    "src1": Table(52, "121:112 97:96", """
        119 0 919 800 519 8d0 80 89 889 d0 d1 c0 d19 400 c00 8d1
    """, """
        40 0 840 800 440 8d0 80 d0 c0 c40 400 c00 118 880 809 844
    """),
    "control3": Table(24, "95:92 90:88 82:80 50:48 42:36 34:31 28:16", """
        94540004 94540003 90540003 94542003 90542003 90540013 94540013 90542013 94542013 94542004
        90540004 94550004 94540024 90542004 94542000 94550003 90542033 90542023 94542033 94542023
        90540023 90540033 94540023 94540033 90550004 94552004 94542024 94442000 90540024 94550024
        94542002 90550003
    """, """
        94540004 94540003 90540003 94542003 90542003 90540013 94540013 90542013 94542013 94542004
        90540004 94550004 94540024 90542004 94542000 94550003 90542023 90542033 94542023 94542033
        90540033 90540023
    """),
    "sources3": Table(30, "114:112 98:96 91:91 87:83 66:64 47:43 35:35", """
        12c300 12c242 16c343 12c343 160143 16c34b 14c343 10c300 16c300 16cb43 16e343 160100 10c343
        12e300 12e343 12c34b 120143 12c308 120100 16e300 12cb00 14c300 12cb43 16cb4b 14c34b 16e34b
        162143 160943 16c308 16cb00 120943 14cb43
    """, """
        120300 120201 160301 120301 160101 160309 140301 160300 100300 160b01 162301 160100 100301
        122300 122301 120309 120101 120308 120100 162300 120b00 140300 120b01 160b09 122100 120900
        122900 121100 121900 120500 121500 122500
    """),
    "subregs3": Table(35, "119:115 103:99 71:67 55:51", """
        0 20000 180 a0000 80380 60000 40000 2000 1000 c0000 80000 e0000 6000 80 4000 3000 5000 7000
        100 200 300 280 380 c0380 20100 20180 40180 80300 80280 60080 a0380 40080
    """),
}

WORD = (1 << 64) - 1

ROWS = """\
/* Generated from intel_compaction.py. */
#include "intel/isa/intel_compact.h"

const intel_compaction_table intel_compaction_tables[2][INTEL_TABLE_COUNT] = {
% for gen, tables in gens.items():
% for name, table in tables.items():
   [INTEL_${gen}][INTEL_TABLE_${name.upper()}] = {
      .mask = ${bits(table.mask)},
      .factors = ${bits(table.factors)},
      .position = ${table.position},
      .num_rows = ${len(table.rows)},
      .rows = {${", ".join(map(bits, table.rows))}},
      .slots = {${", ".join(f"[{slot}] = {row}" for slot, row in table.slots.items())}},
   },
% endfor
% endfor
};
"""


class Hashed(NamedTuple):
    position: int
    mask: int
    rows: list[int]
    factors: int
    slots: dict[int, int]


def spread(row: int, fields: str) -> int:
    native = 0
    for field in reversed(fields.split()):
        high, low = map(int, field.split(":"))
        native |= (row & ((2 << (high - low)) - 1)) << low
        row >>= high - low + 1
    return native


def slot(native: int, factors: int) -> int:
    """As intel_compact.c computes it."""
    return (((native & WORD) * (factors & WORD) + (native >> 64) * (factors >> 64)) & WORD) >> 57


def find_hash(table: Table, text: str) -> Hashed:
    rows = [spread(int(row, 16), table.fields) for row in text.split()]
    source = random.Random(0)
    while True:
        factors = source.getrandbits(128)
        slots = {slot(row, factors): index for index, row in enumerate(rows)}
        if len(slots) == len(set(rows)):
            return Hashed(table.position, spread(-1, table.fields), rows, factors, slots)


def bits(value: int) -> str:
    return f"{{{{{value & WORD:#x}u, {value >> 64:#x}u}}}}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=pathlib.Path)
    gens = {"TGL": {name: find_hash(table, table.tgl) for name, table in TABLES.items()},
            "DG2": {name: find_hash(table, table.dg2 or table.tgl)
                    for name, table in TABLES.items()}}
    parser.parse_args().output.write_text(Template(ROWS).render(gens=gens, bits=bits))


if __name__ == "__main__":
    main()
