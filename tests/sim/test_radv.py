"""Debian's RADV on the simulator: foreign command streams and shaders must give right answers."""

import pathlib

from support import (BUILD, TEPUI, CommandTest, compute_cases, graphics_cases, preload_environment,
                     stock_driver)

# These need features that only the simulator has to support.
OWN_CASES = sorted(pathlib.Path(__file__).parent.glob("cases/*.shader_test"))
# RADV's own code inverts the matrix in 16 bits, and reads only the exponent's low half.
BEYOND_RADV = {"float-half-matrix-inverse", "float-ldexp-wide-exponent"}
# RADV leaves helper lanes in the first one's loop. It fails the second, which Mesa 26.1.6 passes.
DRAWS_BEYOND_RADV = {"helper-lanes-leave-retry-loop", "quad-broadcast-variable"}


class Radv(CommandTest):
    def verdicts(self, *command, **options):
        outcome = self.tepui("sim", "-t", "gfx1030", "--", *command,
                             env=stock_driver("radeon") | preload_environment() | options)
        # This RADV does not notice a lost context until its next submission.
        self.assertNotIn("tepui sim:", outcome.stderr)
        return [line.split()[0] for line in outcome.stdout.splitlines()]

    def expect_all_pass(self, **options):
        cases = [case for case in compute_cases() if case.stem not in BEYOND_RADV] + OWN_CASES
        self.assertEqual(self.verdicts(TEPUI, "run", "--system", *cases, **options),
                         ["PASS"] * len(cases))

    def test_commands_and_typed_buffers(self):
        self.assertEqual(set(self.verdicts(BUILD / "tests" / "sim" / "vulkan_client")), {"PASS"})

    def test_drawing(self):
        cases = [case for case in graphics_cases() if case.stem not in DRAWS_BEYOND_RADV]
        for options in [{}, {"RADV_PERFTEST": "pswave32,gewave32"}]:
            with self.subTest(options):
                self.assertEqual(self.verdicts(TEPUI, "run", "--system", *cases, **options),
                                 ["PASS"] * len(cases))

    def test_aco_wave64(self):
        self.expect_all_pass()

    def test_aco_wave32(self):
        self.expect_all_pass(RADV_PERFTEST="cswave32")

    def test_llvm_wave64(self):
        self.expect_all_pass(RADV_DEBUG="llvm")

    def test_llvm_wave32(self):
        self.expect_all_pass(RADV_DEBUG="llvm", RADV_PERFTEST="cswave32")
