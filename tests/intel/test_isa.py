"""The encoder against iga64, and the decoder and validator on ANV's code."""

import support
from intel_code import TARGETS, IntelTest, iga

CODEC = support.BUILD / "tests" / "intel" / "intel_codec"


class Encoding(IntelTest):
    def test_random_instructions_of_every_opcode_are_encoded_as_iga64_does(self):
        for target in TARGETS:
            lines = self.command(CODEC, target, "random", "1").stdout.splitlines()
            rows = [line.split("\t") for line in lines]
            self.assertGreater(len(rows), 2000)
            self.assertGreater(sum(len(code) == 16 for code, _ in rows), 10)

            listing = "\n".join(text for _, text in rows)
            theirs = iga.run(target, listing.encode(), "-a", "-Wregions").hex()
            for code, text in rows:
                self.assertEqual(code, theirs[:len(code)], f"{target}: {text}")
                theirs = theirs[len(code):]

    def test_iga64_assembles_our_listing_to_our_bytes(self):
        cases = [case for index, case in enumerate(support.compute_cases())
                 if index % 4 == 0 or "barrier" in case.name]
        for target in TARGETS:
            for case in cases:
                text = case.read_text().partition("[compute shader]\n")[2].partition("\n[")[0]
                if not text:
                    continue
                code = self.compile(target, self.write("case.comp", text))
                listing = self.tepui("compile", "-t", target, "case.comp", "--emit=asm").stdout
                self.assertTrue(iga.reassemble(target, listing, code) == code, f"{target}: {case}")


class ForeignCode(IntelTest):
    def test_anv_code_is_legal_and_reads_as_iga64_reads_it(self):
        for target in TARGETS:
            shaders = self.under_anv(target, "cs", support.TEPUI, "run", "--system",
                                     *support.compute_cases()[::4])
            self.assertGreater(len(shaders), 10)
            code = b"".join(shaders)
            path = self.write("anv.bin", code)
            self.assertEqual(self.command(CODEC, target, "check", path).stdout, "")

            listing = self.tepui("disasm", "-t", target, path).stdout
            again = iga.run(target, listing.encode(), "-a", "-Wnone")
            for ours, theirs in zip(iga.disassemble(target, again), iga.disassemble(target, code),
                                    strict=True):
                self.assertEqual(ours, theirs)
