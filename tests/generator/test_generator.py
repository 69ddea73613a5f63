"""The generator's command, and its programs as judged by others' tools."""

import importlib
import pathlib
import sys

import support

sys.path.insert(0, str(pathlib.Path(__file__).parent))
GENERATE = support.BUILD / "tests" / "generator" / "tepui_generate"


class GeneratorTest(support.CommandTest):
    def save(self, folder, *options):
        self.command(GENERATE, "-t", "gfx1030", "--save-all", "-o", folder, *options)
        return self.folder / folder

    def test_programs_are_valid_for_vulkan(self):
        modules = sorted(self.save("out", "-s", "100", "-n", "12").glob("*.spv"))
        self.assertEqual(len(modules), 12)
        for module in modules:
            self.command("spirv-val", "--target-env", "vulkan1.2", module)

    def test_pipelines_are_valid_for_vulkan(self):
        modules = sorted(self.save("out", "--graphics", "-s", "100", "-n", "6").glob("*.spv"))
        self.assertEqual(len(modules), 12)
        for module in modules:
            self.command("spirv-val", "--target-env", "vulkan1.2", module)

    def test_a_seed_gives_the_same_case_in_any_run(self):
        first = self.save("first", "-s", "7", "-n", "1")
        second = self.save("second", "-s", "5", "-n", "3", "-j", "2")
        self.assertEqual((first / "seed-7.shader_test").read_text(),
                         (second / "seed-7.shader_test").read_text())

    def test_radv_gives_the_interpreters_results(self):
        env = support.stock_driver("radeon") | support.preload_environment()
        outcome = self.command(GENERATE, "-t", "gfx1030", "-n", "5", "--", support.TEPUI, "sim",
                               "-t", "gfx1030", "--", support.TEPUI, "run", "--system",
                               env=env | {"RADV_DEBUG": "llvm"})
        self.assertIn("PASS 5 of 5 programs agree", outcome.stdout)

    def test_radv_draws_the_interpreters_pixels(self):
        outcome = self.command(GENERATE, "-t", "gfx1030", "--graphics", "-s", "5", "-n", "2", "--",
                               support.TEPUI, "sim", "-t", "gfx1030", "--", support.TEPUI, "run",
                               "--system",
                               env=support.stock_driver("radeon") | support.preload_environment())
        self.assertIn("PASS 2 of 2 programs agree", outcome.stdout)

    def test_a_command_that_runs_nothing_does_not_pass(self):
        outcome = self.command(GENERATE, "-t", "gfx1030", "-n", "1", "--", "true", status=1)
        self.assertIn("FAIL 0 of 1", outcome.stdout)

    def test_every_pass_keeps_the_results(self):
        outcome = self.command(GENERATE, "-t", "gfx1030", "-s", "200", "-n", "8", "--passes")
        self.assertIn("PASS 8 of 8 programs agree", outcome.stdout)

    def test_every_pass_keeps_the_pixels(self):
        outcome = self.command(GENERATE, "-t", "gfx1030", "--graphics", "-n", "3", "--passes")
        self.assertIn("PASS 3 of 3 programs agree", outcome.stdout)

    def test_programs_reach_every_optimisation(self):
        outcome = self.command(GENERATE, "-t", "gfx1030", "-s", "300", "-n", "60", "--reach")
        counts = [line.split(maxsplit=1) for line in outcome.stdout.splitlines()[:-1]]
        self.assertGreaterEqual(len(counts), 12)
        self.assertEqual([name for count, name in counts if count == "0"], [])

    def test_a_failure_is_reported_shrunk_and_saved(self):
        outcome = self.command(GENERATE, "-t", "gfx1030", "-n", "3", "-o", "out",
                               "--max-failures", "1", status=1, env={"TEPUI_SIM_BUDGET": "20"})
        self.assertRegex(outcome.stdout, r"FAIL seed 1 .*GPU fault")
        self.assertIn("shrunk from", outcome.stdout)
        self.assertLess((self.folder / "out" / "seed-1.spv").stat().st_size, 3000)

    def test_bad_options_are_refused(self):
        self.assertIn("a target is needed", self.command(GENERATE, status=2).stderr)
        self.assertIn("-3", self.command(GENERATE, "-t", "gfx1030", "-n", "-3", status=2).stderr)
        self.assertIn("no simulated GPU", self.command(GENERATE, "-t", "z80", status=1).stderr)

    def test_each_fault_still_has_its_place_in_the_source(self):
        for fault in importlib.import_module("faults").FAULTS:
            with self.subTest(fault.name):
                source = (support.ROOT / "src" / fault.path).read_text()
                self.assertEqual(source.count(fault.right), 1)
