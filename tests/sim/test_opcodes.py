"""The simulator's opcode tables against llvm-mc's: the same instructions, names and lengths."""

import fnmatch
import random
import re

from machine import CODE, MachineTest, dispatch, pack

NOT_SIMULATED = [
    "s_rfe_b64", "s_subvector_loop_*", "s_setkill", "s_sethalt", "s_sendmsg*", "s_trap",
    "s_cbranch_cdbg*", "s_endpgm_*", "s_atc_probe*", "v_interp_*_f16", "v_trig_preop_f64",
    "v_mqsad_u32_u8", "ds_nop", "ds_condxchg32_rtn_b64", "image_*_pck*", "image_gather4h",
]

# Opcode count, and words with every operand zero. Some opcodes only decode in the second form.
ENCODINGS = [
    (96, lambda op: [[0x80000000 | op << 23]]),
    (29, lambda op: [[0xb0000000 | op << 23]]),
    (128, lambda op: [[0xbe800000 | op << 8]]),
    (32, lambda op: [[0xbf000000 | op << 16]]),
    (64, lambda op: [[0xbf800000 | op << 16]]),
    (64, lambda op: [[0xf4000000 | op << 18, 0]]),
    (62, lambda op: [[0x00000100 | op << 25]]),
    (128, lambda op: [[0x7e000100 | op << 9], [0x7e000000 | op << 9]]),
    (256, lambda op: [[0x7c000100 | op << 17]]),
    (0x40, lambda op: [[0xd5400000 | op << 16, 0x100]]),
    (0x81, lambda op: [[0xd6ff0000 + (op << 16), 0x100], [0xd6ff0000 + (op << 16), 0]]),
    (64, lambda op: [[0xcc004000 | op << 16, 0x18000000]]),
    (256, lambda op: [[0xd8000000 | op << 18, 0]]),
    (0x88, lambda op: [[0xe0000000 | op << 18, 0], [0xe0004000 | op << 18, 0]]),
    (16, lambda op: [[0xe8000000 | (op & 7) << 16, op >> 3 << 21]]),
    (128, lambda op: [[0xdc008000 | op << 18, 0], [0xdc018000 | op << 18, 0]]),
    (128, lambda op: [[0xdc004000 | op << 18, 0]]),
    (4, lambda op: [[0xc8000000 | op << 16]]),
    (0x61, lambda op: [[0xf0001000 | (3 if op in (0x10, 0x1d) else 1) << 8 | op << 18, 0]]),
]
NOP, ENDPGM = 0xbf800000, 0xbf810000


class Opcodes(MachineTest):
    def disassemble(self, candidates):
        """For each, llvm-mc's mnemonic and length, or None."""
        lines = [",".join(map(hex, pack([*words, NOP, NOP, 0xbe800300 | 0xff, i])))
                 for i, words in enumerate(candidates)]
        self.write("hex", "".join(f"[{line}]\n" for line in lines))
        text = self.command("llvm-mc-19", "-triple=amdgcn--", "-mcpu=gfx1030", "-disassemble",
                            "-show-encoding", "hex", status=None).stdout
        found, first = {}, None
        for name, operands, encoding in re.findall(r"\t(\w+)(.*); encoding: (.*)", text):
            if encoding.startswith("[0xff,0x03,0x80,0xbe") or (name == "s_mov_b32" and first):
                found[int(operands.split(",")[1], 0)], first = first, None
            elif not first:
                first = re.sub("_e(32|64)$", "", name), encoding.count(",") + 1
        return [found.get(i) for i in range(len(candidates))]

    def test_tables_agree_with_llvm(self):
        forms = [make(op) for count, make in ENCODINGS for op in range(count)]
        firsts, lasts = (self.disassemble([form[i] for form in forms]) for i in (0, -1))
        words = [form[0 if first else -1] for form, first in zip(forms, firsts)]

        # With a budget of zero, the first instruction is decoded and then reported.
        code = b"".join(pack(w).ljust(256, b"\0") for w in [*words, []])
        streams = [dispatch(address=CODE + 256 * i) for i in range(len(words))]
        messages = self.submit(*streams, code=code, lost=True, env={"TEPUI_SIM_BUDGET": "0"})[1]
        reports = re.findall(r"wave 0: (\S+) \[(\S+)\] (.*)", messages)
        self.assertEqual(len(reports), len(words))

        for (name, encoding, why), first, last in zip(reports, firsts, lasts):
            theirs, size = first or last or ("", 0)
            with self.subTest(llvm=theirs, ours=name, bytes=encoding):
                if not theirs or any(fnmatch.fnmatch(theirs, p) for p in NOT_SIMULATED):
                    self.assertIn("unknown or not simulated", why)
                else:
                    self.assertIn("budget", why)
                    self.assertTrue(fnmatch.fnmatch(theirs.replace("cmpx", "cmp"), name))
                    self.assertEqual(encoding.count(",") + 1, size)

    def test_random_operands_never_crash_the_host(self):
        generator = random.Random(1)

        def noise():
            return generator.getrandbits(32) & generator.getrandbits(32) & generator.getrandbits(32)

        forms = [make(op)[0] for count, make in ENCODINGS for op in range(count)]
        programs = [[form[0] | noise() & (0xffff if len(form) > 1 else 0xff), noise(), noise(),
                     ENDPGM] for form in forms]
        code = b"".join(pack(words).ljust(256, b"\0") for words in [*programs, []])
        streams = [dispatch(wave=32 << i % 2, address=CODE + 256 * i, threads=50, vgpr_blocks=32)
                   for i in range(len(programs))]
        messages = self.submit(*streams, code=code, lost=True, env={"TEPUI_SIM_BUDGET": "4"})[1]
        for line in messages.splitlines():
            self.assertRegex(line, "^tepui sim: gfx1030: device lost: shader")
