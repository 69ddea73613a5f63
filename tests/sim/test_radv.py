"""Debian's RADV on the simulator: foreign command streams and shaders must give right answers."""

import pathlib

from support import CommandTest, TEPUI, compute_cases, preload_environment, stock_driver

# These need features that only the simulator has to support.
OWN_CASES = sorted(pathlib.Path(__file__).parent.glob("cases/*.shader_test"))


class Radv(CommandTest):
    def expect_all_pass(self, **options):
        cases = compute_cases() + OWN_CASES
        outcome = self.tepui("sim", "-t", "gfx1030", "--", TEPUI, "run", "--system", *cases,
                             env=stock_driver("radeon") | preload_environment() | options)
        self.assertNotIn("tepui sim:", outcome.stderr)
        self.assertEqual([line.split()[0] for line in outcome.stdout.splitlines()],
                         ["PASS"] * len(cases), outcome.stdout)

    def test_aco_wave64(self):
        self.expect_all_pass()

    def test_aco_wave32(self):
        self.expect_all_pass(RADV_PERFTEST="cswave32")

    def test_llvm_wave64(self):
        self.expect_all_pass(RADV_DEBUG="llvm")

    def test_llvm_wave32(self):
        self.expect_all_pass(RADV_DEBUG="llvm", RADV_PERFTEST="cswave32")
