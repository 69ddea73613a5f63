"""Debian's ANV on the simulator: foreign command streams and shaders must give right answers."""

from support import (BUILD, TEPUI, CommandTest, compute_cases, graphics_cases, preload_environment,
                     stock_driver)

# ANV keeps the broadcast value in one scalar, and reads it after channels have left the loop.
MISCOMPILED = "compute/subgroup-waterfall-loop.shader_test"
FAULTY_CODE = (r"mov\(1\) +(g\d+)<1>UD +g\[a0[^\n]*\n(?:(?!LABEL\d+:)[^\n]*\n)*?"
               r"\(-f0\.0\) while(?:[^\n]*\n)*?[^\n]* \1<0,1,0>")

# For the length of a buffer with a non-uniform index, ANV asks about surface 0, which is not bound.
WRONG_SURFACE = "compute/mem-descriptor-arrays.shader_test"

# ANV does not lower an ldexp with a 64-bit exponent, and emits a dp4a of null in its place.
NOT_LOWERED = "compute/float-ldexp-wide-exponent.shader_test"

# ANV's own code inverts the matrix in 16 bits.
IMPRECISE = "compute/float-half-matrix-inverse.shader_test"

# ANV leaves helper lanes in the loop, where their compare-exchange never succeeds.
ENDLESS = "graphics/helper-lanes-leave-retry-loop.shader_test"

# ANV says that gl_SubgroupSize is 32 at every width, and these cases take it at its word.
NEED_SIMD32 = ("subgroup-ballots", "subgroup-clusters", "subgroup-scans", "subgroup-shuffles")


class Tgl(CommandTest):
    target = "tgl"

    def simulate(self, *command, status=0, **options):
        outcome = self.tepui("sim", "-t", self.target, "--", *command, status=status,
                             env=stock_driver("intel") | preload_environment() | options)
        self.assertNotIn("tepui sim:", outcome.stderr)
        return outcome

    def expect_all_pass(self, cases, **options):
        lines = self.simulate(TEPUI, "run", "--system", *cases, **options).stdout.splitlines()
        self.assertEqual([line.split()[0] for line in lines], ["PASS"] * len(cases))

    def test_widths_that_anv_chooses(self):
        self.expect_all_pass([case for case in compute_cases() if not case.match(MISCOMPILED)
                              and not case.match(WRONG_SURFACE) and not case.match(NOT_LOWERED)
                              and not case.match(IMPRECISE)
                              and not case.name.startswith(NEED_SIMD32)])

    def test_simd32(self):
        self.expect_all_pass([case for case in compute_cases() if not case.match(MISCOMPILED)
                              and case.name.startswith(("subgroup-", "flow-"))],
                             INTEL_DEBUG="no8,no16,do32")

    def test_drawing(self):
        self.expect_all_pass([case for case in graphics_cases() if not case.match(ENDLESS)])

    def test_the_excused_case_has_faulty_code(self):
        case, = (case for case in compute_cases() if case.match(MISCOMPILED))
        outcome = self.simulate(TEPUI, "run", "--system", case, status=1, INTEL_DEBUG="cs,no16")
        self.assertRegex(outcome.stderr, FAULTY_CODE)

    def test_the_length_of_a_non_uniform_buffer_comes_from_the_wrong_surface(self):
        case, = (case for case in compute_cases() if case.match(WRONG_SURFACE))
        environment = stock_driver("intel") | preload_environment() | {"INTEL_DEBUG": "cs"}
        outcome = self.tepui("sim", "-t", self.target, "--", TEPUI, "run", "--system", case,
                             status=1, env=environment)
        self.assertRegex(outcome.stderr, "resinfo SIMD8 Surface = 0 ")
        self.assertIn("the surface at offset 0x0, of type 0", outcome.stderr)

    def test_commands_and_typed_buffers(self):
        outcome = self.simulate(BUILD / "tests" / "sim" / "vulkan_client")
        self.assertEqual({line.split()[0] for line in outcome.stdout.splitlines()}, {"PASS"})


class Dg2(Tgl):
    target = "dg2"
