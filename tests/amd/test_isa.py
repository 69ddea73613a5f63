"""Every row of the opcode table, with random operands and modifiers, against llvm-mc."""

import llvm_mc
import support


class OpcodeTable(support.CommandTest):
    def check(self, wave_size, seed):
        program = support.BUILD / "tests" / "amd" / "random_instructions"
        rows = [line.split("\t") for line in
                self.command(program, str(wave_size), str(seed)).stdout.splitlines()]
        self.assertGreater(len({name for name, _, _ in rows}), 900)

        theirs = llvm_mc.assemble_lines([text for _, _, text in rows], wave_size)
        wrong = {name: f"{text}: ours {ours}, LLVM {code if isinstance(code, str) else code.hex()}"
                 for (name, ours, text), code in zip(rows, theirs) if code != bytes.fromhex(ours)}
        self.assertFalse(wrong, "\n" + "\n".join(wrong.values()))

    def test_wave32(self):
        self.check(32, 1)

    def test_wave64(self):
        self.check(64, 2)
