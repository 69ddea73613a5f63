"""The algebraic rules hold at the small sizes, and the prover can tell when one does not."""

import pathlib
import subprocess
import unittest

PROVER = pathlib.Path(__file__).resolve().parents[2] / "bin" / "prove-rules"


def prove(*arguments):
    return subprocess.run([PROVER, *arguments], capture_output=True, text=True, check=False)


class Rules(unittest.TestCase):
    def test_no_rule_is_wrong_at_8_or_16_bits(self):
        result = prove("--sizes", "8", "16", "--seconds", "0.1")
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertRegex(result.stdout, r"\d{3} proved")

    def test_a_rule_that_forgets_wrapping_is_rejected(self):
        result = prove("--rule", "ult(iadd(a, k), k)", "0")
        self.assertEqual(result.returncode, 1)
        self.assertIn("wrong: ult", result.stdout)

    def test_an_exact_rule_that_forgets_negative_zero_is_rejected(self):
        self.assertIn("wrong: fadd", prove("--rule", "fadd(a, 0.0)", "a").stdout)

    def test_a_condition_can_make_a_rule_right(self):
        result = prove("--rule", "ult(iadd(a, k), k)", "0", "bound(a) <= mask - k")
        self.assertEqual(result.stdout, "1 proved\n")
