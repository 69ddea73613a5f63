"""What `tepui run` adds for shader authors: every target at once, profiles, and JUnit's XML."""

import re
import xml.etree.ElementTree as ElementTree

import support

SIZES = {"gfx1030": (32, 64), "tgl": (8, 16, 32), "dg2": (8, 16, 32), "g13": (32,)}
DEVICES = [f"{target}/{size}" for target in support.targets() for size in SIZES[target]]
TARGET = support.targets()[0]

SUMS = """[require]
vulkan 1.1
[compute shader]
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Sums { uint sums[2]; };
void main() {
   uint sum = subgroupAdd(1);
   if (gl_LocalInvocationIndex % LANES == 0)
      atomicAdd(sums[0], sum);
}
[test]
ssbo 0 8
compute 1 1 1
"""
PROBE = "probe ssbo uint 0 0 == 64\n"

BRANCHY = """[compute shader]
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint trips; uint data[]; };
void main() {
   uint x = gl_LocalInvocationIndex;
   if (x % 4 == 0) {
      for (uint i = 0; i < trips; i++)
         x = x * x + 0x12345;
   }
   data[gl_LocalInvocationIndex] = x;
}
[test]
ssbo 0 260
ssbo 0 subdata uint 0 TRIPS
compute 1 1 1
"""

ASSEMBLY = """[compute shader spirv]
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"  ; OpNop
OpExecutionMode %main LocalSize 2 1 1
OpName %flag "an OpVariable"
%void = OpTypeVoid
%type = OpTypeFunction %void
%bool = OpTypeBool
%pointer = OpTypePointer Function %bool
%main = OpFunction %void None %type
%start = OpLabel
%flag = OpVariable %pointer Function
%value = OpLoad %bool %flag
OpSelectionMerge %end None
OpBranchConditional %value %arm %end
%arm = OpLabel
OpBranch %end
%end = OpLabel
OpReturn
OpFunctionEnd
[test]
compute 1 1 1
"""


class EveryTarget(support.CommandTest):
    def run_all(self, text, status):
        self.write("a.shader_test", text)
        return self.tepui("run", "-t", "all", "a.shader_test", status=status)

    def test_a_shader_that_assumes_32_lanes_fails_where_there_are_not(self):
        lines = self.run_all(SUMS.replace("LANES", "32") + PROBE, 1).stdout.splitlines()
        wrong = [device for device in DEVICES if not device.endswith("/32")]
        self.assertEqual(lines[0], f"FAIL a.shader_test: on {' '.join(wrong)}")
        self.assertIn("  fails on tgl/8 dg2/8: line 16: ssbo 0:0 at byte 0: observed 16 (0x10), "
                      "expected == 64 (0x40)", lines)

    def test_without_probes_the_results_are_compared(self):
        outcome = self.run_all(SUMS.replace("LANES", "32"), 1)
        self.assertIn(f"  fails on tgl/16 dg2/16: ssbo 0:0 at byte 0 holds 32 (0x20), but on "
                      f"{DEVICES[0]} 64 (0x40)\n", outcome.stdout)

    def test_a_difference_that_no_probe_sees_is_a_note(self):
        outcome = self.run_all(SUMS.replace("LANES", "32") + "probe ssbo uint 0 4 == 0\n", 0)
        self.assertEqual(outcome.stdout, "PASS a.shader_test\n")
        self.assertIn("where no probe looks, on tgl/8 dg2/8: ssbo 0:0 at byte 0", outcome.stderr)

    def test_a_portable_shader_passes_in_one_line(self):
        outcome = self.run_all(SUMS.replace("LANES", "gl_SubgroupSize") + PROBE, 0)
        self.assertEqual(outcome.stdout + outcome.stderr, "PASS a.shader_test\n")

    def test_sizes_that_a_script_cannot_have_are_skipped(self):
        required = SUMS.replace("LANES", "32").replace("1.1\n", "1.1\nsubgroup_size 32\n")
        self.assertIn("skipped on gfx1030/64 tgl/8", self.run_all(required + PROBE, 0).stderr)
        large = SUMS.replace("LANES", "gl_SubgroupSize").replace("x = 64", "x = 1024")
        self.assertIn("the shader needs wider subgroups", self.run_all(large, 0).stderr)


class Profile(support.CommandTest):
    def profile(self, target, trips):
        self.write("a.shader_test", BRANCHY.replace("TRIPS", str(trips)))
        text = self.tepui("run", "-t", target, "--profile", "a.shader_test",
                          env={"TEPUI_SUBGROUP_SIZE": "32"}).stdout
        rows = re.findall(r"^ +(\d+) +[\d.]+% +([\d.]+)% +(\d*) +(.*)$", text, re.MULTILINE)
        total = re.search(rf"compute shader on {target}, subgroups of 32: (\d+) instr", text)
        self.assertEqual(int(total[1]), sum(int(row[0]) for row in rows))
        return {row[3]: (int(row[0]), float(row[1])) for row in rows}

    def test_counts_follow_trips_and_lanes_follow_branches(self):
        body, store = "x = x * x + 0x12345;", "data[gl_LocalInvocationIndex] = x;"
        for target in support.targets():
            with self.subTest(target):
                few, many = self.profile(target, 10), self.profile(target, 30)
                self.assertAlmostEqual(many[body][0] / few[body][0], 3, delta=0.25)
                self.assertAlmostEqual(many[body][1], 25, delta=1)
                self.assertEqual(many[store], few[store])
                self.assertEqual(many[store][1], 100)


class Reports(support.CommandTest):
    def test_assembly_gets_the_lines_of_its_script(self):
        self.write("a.shader_test", ASSEMBLY)
        outcome = self.tepui("run", "-t", TARGET, "a.shader_test", status=1,
                             env=support.VALIDATION_LAYER | {"TEPUI_CHECK": "all"})
        self.assertEqual(outcome.stdout, "FAIL a.shader_test: uninitialised at a.shader_test:16\n")
        self.assertIn("an OpVariable is read at line 14 ", outcome.stderr)

    def test_a_place_is_reported_once_for_all_targets_and_may_go_to_a_file(self):
        self.write("a.shader_test", ASSEMBLY)
        outcome = self.tepui("run", "-t", "all", "a.shader_test", status=1,
                             env={"TEPUI_CHECK": "uninitialised", "TEPUI_CHECK_LOG": "log"})
        self.assertEqual((outcome.stdout.count("\n"), outcome.stderr), (1, ""))
        self.assertEqual((self.folder / "log").read_text().count("\n"), 1)

    def test_a_wrong_name_is_refused(self):
        outcome = self.tepui("run", "-t", TARGET, "a", status=2, env={"TEPUI_CHECK": "races,speed"})
        self.assertIn("there is no check 'speed'", outcome.stderr)


class JUnit(support.CommandTest):
    def test_each_verdict_is_a_case_and_names_stay_text(self):
        odd = '<a b="&amp;">\x01\u00e9.shader_test'
        self.write("good.shader_test", SUMS.replace("LANES", "gl_SubgroupSize") + PROBE)
        self.write("skips.shader_test", "[geometry shader]\n[test]\nclear\n")
        self.write(odd, ASSEMBLY)
        self.tepui("run", "-t", "all", "--junit", "out.xml", "good.shader_test",
                   "skips.shader_test", odd, "missing.shader_test", status=1,
                   env={"TEPUI_CHECK": "all"})
        suites = ElementTree.parse(self.folder / "out.xml").getroot()
        self.assertEqual([suite.get("name") for suite in suites], DEVICES)
        self.assertEqual(suites.get("failures"), str(2 * len(DEVICES)))
        for suite in suites:
            self.assertEqual([suite.get(key) for key in ("tests", "failures", "skipped")],
                             ["4", "2", "1"])
            self.assertEqual([[part.tag for part in case] for case in suite],
                             [[], ["skipped"], ["failure"], ["failure"]])
            self.assertEqual(suite[2].get("name"), odd.replace("\x01", " "))
            self.assertIn("reaches a branch", suite[2][0].text)

    def test_no_script_is_overwritten_and_a_lost_file_fails(self):
        script = self.write("a.shader_test", SUMS.replace("LANES", "1"))
        self.tepui("run", "-t", TARGET, "--junit", script, "b.shader_test", status=2)
        outcome = self.tepui("run", "-t", TARGET, "--junit", "no/out.xml", script, status=1)
        self.assertIn("no/out.xml", outcome.stderr)
