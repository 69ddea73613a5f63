"""The directed cases, through our driver on the simulator, with every check on."""

import support
from samples import TARGET

CASES = support.compute_cases()
SUBGROUP_SIZES = {"gfx1030": (32, 64), "tgl": (8, 16, 32), "dg2": (8, 16, 32), "g13": ()}
CHECKS = support.VALIDATION_LAYER | {"TEPUI_DEBUG": "validate", "TEPUI_CACHE": "0"}


class Cases(support.CommandTest):
    maxDiff = None

    def expect_all_pass(self, paths, *words, env):
        outcome = self.tepui(*words, *paths, status=None, env=CHECKS | env)
        lines = (outcome.stdout + outcome.stderr).splitlines()
        self.assertCountEqual(lines, [f"PASS {path}" for path in paths])
        self.assertEqual(outcome.returncode, 0)

    def with_subgroup_size(self, size):
        return [self.write(f"{case.parent.name}/{case.name}",
                           f"[require]\nsubgroup_size {size}\n{case.read_text()}")
                for case in CASES]

    def test_without_the_shim(self):
        example = support.ROOT / "examples" / "collatz.shader_test"
        for target in support.targets():
            with self.subTest(target):
                self.expect_all_pass([*CASES, example], "run", "-t", target, env={})

    def test_drawing(self):
        for target in support.targets():
            with self.subTest(target):
                self.expect_all_pass(support.graphics_cases(), "run", "-t", target, env={})

    def test_in_each_subgroup_size(self):
        for target in support.targets():
            for size in SUBGROUP_SIZES[target]:
                with self.subTest(target, size=size):
                    self.expect_all_pass(self.with_subgroup_size(size), "run", "-t", target, env={})

    def test_under_the_shim(self):
        ours = {"VK_ICD_FILENAMES": str(support.BUILD / "src" / "vulkan" / "tepui_icd.json")}
        for target in support.targets():
            with self.subTest(target):
                self.expect_all_pass(CASES, "sim", "-t", target, "--", support.TEPUI, "run",
                                     "--system", env=support.preload_environment() | ours)

    def test_a_wrong_expectation_fails(self):
        text = (support.ROOT / "examples" / "collatz.shader_test").read_text()
        self.write("wrong.shader_test", text.replace(" 111 ", " 112 "))
        outcome = self.tepui("run", "-t", TARGET, "wrong.shader_test", status=1)
        self.assertIn("at byte 20: observed 111 (0x6f), expected == 112", outcome.stdout)

    def test_a_lost_device_fails_and_the_next_script_runs(self):
        self.write("fault.shader_test", """
[require]
vulkan 1.2
bufferDeviceAddress
[compute shader]
#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Word { uint value; };
layout(push_constant) uniform Push { Word unmapped; };
void main() { unmapped.value = 1; }
[test]
push uint64_t 0 16
compute 1 1 1
""")
        outcome = self.tepui("run", "-t", TARGET, "fault.shader_test", CASES[0], status=1)
        self.assertRegex(outcome.stdout, "^FAIL fault.shader_test: the device was lost.*\nPASS ")

    def test_a_crash_fails_and_the_next_script_runs(self):
        self.write("crash.c", """
            #include <signal.h>
            int vkCreateDevice(void) { return raise(SIGKILL); }""")
        self.command("gcc", "-shared", "-fPIC", "crash.c", "-o", "crash.so")
        preload = [*support.preload_environment().values(), "./crash.so"]
        skips = self.write("skips.shader_test", "[geometry shader]\n[test]\nclear\n")
        outcome = self.tepui("run", "-t", TARGET, skips, CASES[0], skips, status=1,
                             env={"LD_PRELOAD": ":".join(preload)})
        self.assertRegex(outcome.stdout, "^SKIP .*\nFAIL .*: the process died: Killed\nSKIP .*\n$")


class Sim(support.CommandTest):
    def sim(self, *words, status=0, env={}):
        foreign = support.preload_environment() | {"LSAN_OPTIONS": "detect_leaks=0"}
        return self.tepui("sim", "-t", TARGET, "--", *words, status=status, env=foreign | env)

    def test_arguments_and_status_pass_through(self):
        outcome = self.sim("sh", "-c", 'echo "$1"; exit 7', "sh", "--help $HOME; *", status=7)
        self.assertEqual(outcome.stdout, "--help $HOME; *\n")

    def test_a_missing_program(self):
        self.assertIn("cannot run ./none: No such file", self.sim("./none", status=1).stderr)

    def test_our_driver_is_added_unless_drivers_are_chosen(self):
        self.assertRegex(self.sim("env").stdout, "VK_ADD_DRIVER_FILES=.*tepui_icd")
        self.assertNotIn("tepui_icd", self.sim("env", env={"VK_ICD_FILENAMES": "a.json"}).stdout)

    def test_run_prefers_our_driver_to_radv_and_lavapipe(self):
        outcome = self.sim(support.TEPUI, "run", "--system", "-v", CASES[0])
        self.assertRegex(outcome.stderr, "(?i)running on .*tepui")
