"""Kernels from Intel's own compiler, which shares nothing with Mesa, must give right answers.

The expected values come from the same C, compiled for the host.
"""

import random
import re
import struct

from intel_machine import (CODE, CONSTANTS, DATA, DESCRIPTOR, PLATFORMS, TARGETS, MachineTest,
                           descriptor, pack, set_up, walker)

WIDTH = 16
DEVICES = {"tgl": ["tgllp"], "dg2": ["dg2", "-revision_id", "8"]}

# Each computes s from the random words a, b and c.
BODIES = [
    "s = a * b + c;",
    "s = (ulong)a * b >> 32;",
    "s = (long)(int)a * (int)b >> 32;",
    "s = a / (b >> 20 | 1);",
    "s = (int)a % ((int)b >> 12 | 1);",
    "s = (((ulong)a << 32 | b) + ((ulong)c << 32 | a)) >> 17;",
    "s = (((ulong)a << 32 | b) - ((ulong)c << 32 | a)) >> (c & 63);",
    "s = (((ulong)a << 32 | b) * ((ulong)c << 32 | a)) >> 29;",
    "s = (a & b) | (~a & c);",
    "s = (a ^ b) & c;",
    "s = a + b + c;",
    "s = a << (b & 31) | a >> (-b & 31);",
    "s = (int)(a << 7) >> 21;",
    "s = (int)a < (int)b ? (a < c ? a : c) : b;",
    "s = (short)a * (char)(b >> 8) + (uchar)(c >> 16);",
    "s = a + b < a ? 0xffffffff : a + b;",
    "s = __builtin_popcount(a) + __builtin_clz(b | 1) * 64;",
    "s = (int)((float)(short)a * 0.25f + (float)(short)b);",
    "s = (uint)(float)(a >> 1);",
    "for (uint j = 0; j < (a & 7); j++) {"
    "  if (b >> j & 1) s += a * b + j; else if (j == 5) break; else s ^= c; }",
    "for (uint j = 0; j < (a & 3) + 1; j++)"
    "  for (uint k = b & 7; k; k--) { if (c >> k & 1) continue; s = s * 3 + k + j; }",
    "switch (a & 7) { case 0: s = b; break; case 1: s = c; case 2: s += 5; break;"
    "  case 5: s = b / (c | 1); break; default: s = 9; }",
]
STEPS = "uint a = d[i], b = d[i + 16], c = d[i + 32];" + "".join(
    f"{{ uint s = 0; {body} d[i + {48 + 16 * n}] = s; }}\n" for n, body in enumerate(BODIES))
KERNEL = f"""__attribute__((intel_reqd_sub_group_size({WIDTH})))
kernel void k(global uint *d) {{ uint i = get_local_id(0); {STEPS} }}
"""
HOST = f"""#include <stdio.h>
typedef unsigned uint; typedef unsigned long ulong; typedef unsigned char uchar;
int main(void) {{
   static uint d[1024];
   fread(d, 4, 48, fopen("input", "rb"));
   for (uint i = 0; i < 16; i++) {{ {STEPS} }}
   fwrite(d, 4, 1024, fopen("output", "wb"));
}}
"""


class Igc(MachineTest):
    def compile(self, target):
        """Leaves out the prologue that loads local ids, since dg2 can make them."""
        self.write("k.cl", KERNEL)
        self.command("ocloc", "compile", "-file", "k.cl", "-device", *DEVICES[target], "-q",
                     "--format", "zebin", "-output", "k", "-output_no_suffix")
        binary, = (path for path in self.folder.glob("k*") if path.suffix in ("", ".bin"))
        self.command("llvm-objcopy-19", "--dump-section", ".text.k=text", "--dump-section",
                     ".ze_info=info", binary, "copy")
        skip = re.search(r"skip_per_thread_data_load: (\d+)", (self.folder / "info").read_text())
        return (self.folder / "text").read_bytes()[int(skip[1]) if skip else 0:]

    def run_kernel(self, target, code, data, env=None):
        ids = struct.pack("<16H", *range(WIDTH))
        contents = {CODE: code, DATA: pack(data), DESCRIPTOR: pack(descriptor("tgl", 1, False, 5)),
                    CONSTANTS: ids if target == "tgl" else b""}
        batch = set_up(target) + walker(target, WIDTH, local_ids=True)
        return self.submit(target, batch, contents=contents, env=env)[0]

    def test_results_agree_with_the_host(self):
        self.write("host.c", HOST)
        self.command("cc", "-w", "-fsigned-char", "host.c", "-o", "host")
        for target in TARGETS:
            code = self.compile(target)
            # A second schedule: no compaction, and the assembler's own dependencies.
            self.write("text", code)
            text = self.command("iga64", "-d", f"-p={PLATFORMS[target]}", "text").stdout
            text = re.sub(r"(?m)^\s*(illegal|(\(W\))?\s*sync\.(nop|all)).*|//.*", "", text)
            text = re.sub(r"{.*}", lambda m: "{%s}" % ",".join(re.findall("AccWrEn|EOT", m[0])),
                          text)
            rescheduled = self.assemble(target, text, "-Xauto-deps")

            for seed in range(8):
                generator = random.Random(seed)
                data = [generator.choice([0, 1, 1 << 31, 2**32 - 1]) if generator.random() < 0.15
                        else generator.getrandbits(32) for _ in range(48)]
                self.write("input", pack(data))
                self.command(self.folder / "host")
                wanted = list(struct.unpack("<1024I", (self.folder / "output").read_bytes()))
                env = {"TEPUI_SIM_ERRATA": str(seed // 2 % 2)}
                found = self.run_kernel(target, rescheduled if seed % 2 else code, data, env)
                for n, body in enumerate(BODIES):
                    row = slice(48 + 16 * n, 64 + 16 * n)
                    self.assertEqual(found[row], wanted[row], f"{target}, seed {seed}: {body}")
