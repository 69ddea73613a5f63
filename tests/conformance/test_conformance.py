"""bin/conformance, with small programs that stand in for the suites' own."""

import support

LAVAPIPE = support.stock_driver("lvp")

# Each does what the last line of the script says.
ACT = """
act() {
   case $(tail -n 1 "$1") in
   crash) kill -KILL $$ ;;
   hang) sleep 100 ;;
   spoil) spoiled=1 verdict=fail ;;
   target) verdict=fail; echo "tepui: on $TEPUI_SIM" ;;
   *) verdict=$(tail -n 1 "$1"); [ -z "$spoiled" ] || verdict=fail ;;
   esac
}"""
VKRUNNER = ACT + """
act "$1"; echo "PIGLIT: {\\"result\\": \\"$verdict\\" }"
"""
SHADER_RUNNER = ACT + """
for file; do
   case $file in -*) break ;; esac
   act "$file"; echo "PIGLIT: {\\"subtest\\": {\\"x\\" : \\"$verdict\\"}}"
done"""
AMBER = """
for script; do :; done
grep "^tepui" "$script" && exit 1
grep -q "needs $5" "$script" || { echo "Invalid shader"; exit 1; }
"""
DEQP_VK = """
for option; do case $option in --deqp-caselist-file=*) list=${option#*=} ;; esac; done
[ -n "$list" ] || exec printf 'TEST: dEQP-VK.%s\\n' a b graphicsfuzz.a c d e f
echo started >> ../starts
while read -r name; do
   echo "Test case '$name'.."
   case $name in
   *.a) echo "  NotSupported (no such thing at file.cpp:7)" ;;
   *.b) kill -KILL $$ ;;
   *.c) printf 'tepui: a fault\\n  Fail (VK_ERROR_DEVICE_LOST)\\n' ;;
   *.d) sleep 600 ;;
   *) echo "  Pass (fine)" ;;
   esac
done < "$list"
"""


class Conformance(support.CommandTest):
    def program(self, name, text):
        self.write(name, f"#!/bin/sh\n{text}\n").chmod(0o755)
        return f"./{name}"

    def run_suite(self, suite, *words, status=0, env=LAVAPIPE):
        device = [] if {"-t", "--real"} & set(words) else ["--system"]
        return self.command(support.ROOT / "bin" / "conformance", suite, "my suite", *device,
                            *words, status=status, env=env)

    def vkrunner(self, scripts, *words, **options):
        for name, text in scripts.items():
            self.write(f"my suite/{name}.shader_test", text)
        return self.run_suite("vkrunner", "--program", self.program("runner", VKRUNNER), *words,
                              **options)

    def test_the_run_goes_on_after_each_kind_of_failure(self):
        scripts = dict(a="crash", b="hang", c="fail", d="pass",
                       e="[require]\nshaderInt64\nsparseBinding\n[test]\nskip")
        output = self.vkrunner(scripts, "--timeout", "3", "-j", "2", status=1).stdout
        self.assertRegex(output, "^CRASH a.*Killed.*\nTIMEOUT b.*\nFAIL c.*\n"
                         " +1 skipped: sparseBinding\n"
                         "1 pass, 1 skip, 1 fail, 1 crash, 1 timeout, 0 not run; 3 unexpected\n$")

    def test_vkrunner_is_given_integers_in_decimal(self):
        self.write("my suite/a.shader_test", "\n[test]\nssbo 0 subdata uvec2 0x10 \\\n"
                   "0xFF 1\npush float 0 0x3f800000\n")
        echo = self.program("echo", 'cat "$1"; echo \'PIGLIT: {"result": "fail" }\'')
        self.assertIn("uvec2 16 \\ 255 1 push float 0 0x3f800000",
                      self.run_suite("vkrunner", "--program", echo, status=1).stdout)

    def test_expected_failures(self):
        self.write("list", "\ufeff# comment\r\n\r\na.shader_test  a cause\r\n")
        self.assertIn("0 unexpected", self.vkrunner(dict(a="fail"), "--expected", "list").stdout)
        self.assertIn("PASS a.shader_test: expected to fail: a cause",
                      self.vkrunner(dict(a="pass"), "--expected", "list", status=1).stdout)
        self.write("list", "\na.shader_test\n")
        self.assertIn("list:2: a.shader_test is given no cause",
                      self.vkrunner({}, "--expected", "list", status=1).stderr)

    def test_shards_divide_the_sample(self):
        scripts = dict.fromkeys("abcdefg", "pass")
        for shard, names in ("1/2", "ae"), ("2/2", "cg"):
            output = self.vkrunner(scripts, "-v", "--every", "2", "--shard", shard).stdout
            self.assertEqual(output.splitlines()[:-1], [f"PASS {n}.shader_test" for n in names])

    def test_merged_shards_report_what_one_run_does(self):
        def merge(*files):
            return self.command(support.ROOT / "bin" / "conformance", "merge", *files, status=1)

        scripts = dict(a="pass", b="fail", c="fail", d="pass")
        self.write("list", "b.shader_test a cause")
        whole = self.vkrunner(scripts, "--expected", "list", status=1).stdout
        for index, status in (1, 1), (2, 0):
            self.vkrunner(scripts, "--expected", "list", "--shard", f"{index}/2",
                          "--results", f"{index}.json", status=status)
        self.assertEqual(merge("2.json", "1.json").stdout, f"vkrunner on system:\n{whole}")
        self.assertIn("shard 1/2 is missing", merge("2.json").stderr)
        self.assertIn("shard 1/2 is given more than once", merge("1.json", "1.json").stderr)
        self.assertIn("list was not written by --results", merge("list").stderr)

    def test_a_target_selects_our_driver(self):
        target = support.targets()[0]
        env = support.preload_environment() | {"ASAN_OPTIONS": "detect_leaks=0"}
        outcome = self.vkrunner(dict(a="target"), "-t", target, "--drivers", support.BUILD,
                                status=1, env=env)
        self.assertIn(f"FAIL a.shader_test: tepui: on {target}\n", outcome.stdout)

    def test_real_ignores_a_simulator_that_the_environment_names(self):
        self.program("my suite/deqp-vk", """echo "Test case 'dEQP-VK.a'.."
                     echo "  Fail (real $TEPUI_REAL_GPU, simulated ${TEPUI_SIM:-none})" """)
        self.write("my suite/dEQP-VK-cases.txt", "TEST: dEQP-VK.a\n")
        outcome = self.run_suite("deqp-vk", "--real", "--drivers", support.BUILD, status=1,
                                 env=LAVAPIPE | {"TEPUI_SIM": "tgl"})
        self.assertIn("FAIL dEQP-VK.a: real 1, simulated none\n", outcome.stdout)

    def test_piglit_blames_only_the_test_that_spoils_a_process(self):
        self.program("my suite/bin/shader_runner", SHADER_RUNNER)
        self.program("my suite/bin/glinfo", "echo GL_RENDERER = zink")
        for name, needs, act in [("a", "1.10", "spoil"), ("b", "1.20", "pass"),
                                 ("c", "1.10", "crash"), ("d", "1.10", "pass"),
                                 ("e", "1.30", "fail"), ("f", "1.10\nGL_ARB_x", "fail")]:
            self.write(f"my suite/{name}.shader_test", f"[require]\nGLSL >= {needs}\n[test]\n{act}")
        self.assertRegex(self.run_suite("piglit", status=1).stdout, "^FAIL a.*\nCRASH c.*\n2 pass")

        self.program("my suite/bin/glinfo", "echo GL_RENDERER = llvmpipe")
        self.assertIn("Zink does not start", self.run_suite("piglit", status=1).stderr)

    def test_amber_finds_versions_and_missing_features(self):
        self.write("my suite/a.amber", "DEVICE_FEATURE Features.shaderInt8\nneeds spv1.3")
        self.write("my suite/b.amber", "DEVICE_EXTENSION VK_ACME_future")
        self.write("my suite/d.amber", "tepui: format 24: an image cannot have this format")
        self.write("my suite/graphicsfuzz/c.amber", "")
        self.assertRegex(self.run_suite("amber", "--program", self.program("amber", AMBER)).stdout,
                         "^ +1 skipped: VK_ACME_future\n +1 skipped: images of VkFormat 24\n"
                         "1 pass, 2 skip, 0 fail")

    def test_deqp_vk_starts_again_only_after_a_crash_a_lost_device_or_a_hang(self):
        self.program("my suite/deqp-vk", DEQP_VK)
        self.assertRegex(self.run_suite("deqp-vk", "--timeout", "3", status=1).stdout,
                         "^CRASH dEQP-VK.b: Killed.*\nFAIL dEQP-VK.c: tepui: a fault; VK.*LOST\n"
                         "TIMEOUT dEQP-VK.d\n +1 skipped: no such thing\n2 pass, 1 skip, 1 fail")
        self.assertEqual(self.command("cat", "starts").stdout, "started\n" * 4)

        self.write("my suite/dEQP-VK-cases.txt", "GROUP: dEQP-VK.e\r\nTEST: dEQP-VK.e.f\r\n")
        self.assertRegex(self.run_suite("deqp-vk").stdout, "^1 pass, 0 skip, 0 fail")

    def test_refusals(self):
        self.assertIn("my suite is not a folder", self.run_suite("amber", status=1).stderr)
        self.assertIn("no such vkrunner tests",
                      self.vkrunner(dict(a=""), "--match", "z", status=1).stderr)
        self.assertIn("cannot find the program none",
                      self.run_suite("amber", "--program", "none", status=1).stderr)
        self.run_suite("amber", "--shard", "3/2", status=2)
