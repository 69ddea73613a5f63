"""The script format of `tepui run`, on lavapipe under the validation layer.

A layout test has the shader read the values by name, so the GLSL compiler judges the offsets.
"""

import re
import struct

import samples
import support

ENVIRONMENT = support.stock_driver("lvp") | support.VALIDATION_LAYER


def script(test, declarations="", body="", require=""):
    return (f"[require]\n{require}\n[compute shader]\n#version 450\n"
            "#extension GL_EXT_shader_explicit_arithmetic_types : enable\n"
            f"layout(local_size_x = 1) in;\n{declarations}\nvoid main() {{ {body} }}\n"
            f"[test]\n{test}\n")


def buffer_script(test, body=""):
    """The commands start on line 10."""
    return script(test, "layout(binding = 0) buffer Data { uint d[]; };", body)


class ScriptTest(support.CommandTest):
    def verdicts(self, *scripts):
        """One line for each script, and nothing else: a validation message would be another."""
        names = [self.write(f"{i}.shader_test", text).name for i, text in enumerate(scripts)]
        outcome = self.tepui("run", "--system", *names, status=None, env=ENVIRONMENT)
        lines = outcome.stdout.splitlines()
        self.assertEqual((len(lines), outcome.stderr), (len(scripts), ""), outcome.stdout)
        self.assertEqual(outcome.returncode, any(line.startswith("FAIL") for line in lines))
        return [re.sub(r" \d+\.shader_test", "", line) for line in lines]

    def expect_pass(self, *scripts):
        self.assertEqual(self.verdicts(*scripts), ["PASS"] * len(scripts))

    def expect(self, patterns):
        for verdict, pattern in zip(self.verdicts(*patterns), patterns.values()):
            self.assertRegex(verdict, pattern)


class Values(ScriptTest):
    def test_every_component_type_has_its_bytes(self):
        commands = []
        for name, code, values in [
            ("int8_t", "4b", [-128, 127, -1, 5]), ("u8vec4", "4B", [255, 0, 1, 128]),
            ("i16vec2", "2h", [-32768, 32767]), ("uint16_t", "2H", [65535, 1]),
            ("ivec2", "2i", [-2**31, 2**31 - 1]), ("uint", "I", [2**32 - 1]),
            ("i64vec2", "2q", [-2**63, 2**63 - 1]), ("uint64_t", "Q", [2**64 - 1]),
            ("f16vec2", "2e", [1.5, -0.1]), ("vec2", "2f", [0.1, float("-inf")]),
            ("double", "d", [0.1]),
        ]:
            data = " ".join(map(str, struct.pack(f"<{code}", *values)))
            commands += [f"ssbo 0 subdata {name} 16 {' '.join(map(str, values))}",
                         f"probe ssbo uint8_t 0 16 == {data}"]
        commands += ["ssbo 0 subdata float 0 0x7fc00001", "probe ssbo uint 0 0 == 2143289345"]
        self.expect_pass(buffer_script("\n".join(commands)))

    def test_layouts_agree_with_glsl(self):
        scripts = []
        for kind, block in (("ubo", "binding = 1) uniform"), ("ssbo", "binding = 1) buffer"),
                            ("push", "push_constant) uniform")):
            for layout in ("std140", "std430", "std140 row_major", "std430 row_major"):
                if kind == "ubo" and "std430" in layout:
                    continue
                write = "push" if kind == "push" else f"{kind} 1 subdata"
                values = " ".join(map(str, range(1, 13)))
                scripts.append(script(
                    f"{kind} layout {layout}\n{write} mat2x3 0 {values}\nssbo 0 48\ncompute 1 1 1\n"
                    f"ssbo layout\nprobe ssbo float 0 0 == {values}",
                    f"layout({layout.replace(' ', ', ')}, {block} In {{ mat2x3 m[2]; }};\n"
                    "layout(binding = 0) buffer Out { float f[]; };",
                    "for (int i = 0; i < 12; i++) f[i] = m[i / 6][i / 3 % 2][i % 3];"))
        self.expect_pass(*scripts)

    def test_a_ubo_is_std140_by_default(self):
        self.expect_pass(script(
            "uniform ubo 1 uint 0 5 6\nuniform uint 0 70 80\nssbo 0 4\ncompute 1 1 1\n"
            "probe ssbo uint 0 0 == 86",
            "layout(binding = 1) uniform U { uint u[2]; };"
            "layout(push_constant) uniform P { uint p[2]; };"
            "layout(binding = 0) buffer Out { uint sum; };", "sum = u[1] + p[1];"))

    def test_comparisons(self):
        truths = {"== -1": True, "== 1": False, "!= 1": True, "!= -1": False, "< 0": True,
                  "< -1": False, "<= -1": True, "<= -2": False, "> -2": True, "> -1": False,
                  ">= -1": True, ">= 0": False, "~= -1": True, "~= -2": False}
        self.expect({
            buffer_script(f"ssbo 0 subdata {name} 0 -1\nprobe ssbo {name} 0 0 {comparison}"):
            "^PASS" if holds else "^FAIL: line 11: ssbo 0:0 at byte 0: observed -1 "
            for name in ("int", "float") for comparison, holds in truths.items()})

    def test_tolerance(self):
        self.expect({
            buffer_script(f"ssbo 0 subdata vec2 0 100 200\n{setting}\n"
                          f"probe ssbo vec2 0 0 ~= {values}"): verdict
            for setting, values, verdict in [
                ("", "100.005 200", "^PASS"), ("", "100.02 200", "^FAIL"),
                ("tolerance 2", "102 198", "^PASS"), ("tolerance 1%", "101 202", "^PASS"),
                ("tolerance 1 %", "102 200", "^FAIL"), ("tolerance 0 5 0 0", "100 204", "^PASS"),
                ("tolerance 0 5 0 0", "101 200", "^FAIL"), ("tolerance 1%", "inf 200", "^FAIL"),
                ("tolerance 9", "100 nan", "^FAIL")]})


class Commands(ScriptTest):
    def test_each_dispatch_sees_its_push_constants_and_earlier_stores(self):
        self.expect_pass(script(
            "ssbo 0 4\npush uint 0 3\ncompute 1 1 1\npush uint 0 4\ncompute 1 1 1\n"
            "probe ssbo uint 0 0 == 34\nssbo 0 subdata uint 0 9\ncompute 1 1 1\n"
            "probe ssbo uint 0 0 == 94",
            "layout(push_constant) uniform P { uint p; };"
            "layout(binding = 0) buffer Data { uint d; };", "d = d * 10 + p;"))

    def test_sets_and_descriptor_arrays(self):
        self.expect_pass(script(
            "ssbo 2:3.0 subdata uint 0 5\nssbo 2:3.1 subdata uint 0 7\nssbo 1 4\ncompute 1 1 1\n"
            "probe ssbo uint 0:1 0 == 57",
            "layout(set = 2, binding = 3) buffer In { uint v; } a[2];"
            "layout(binding = 1) buffer Out { uint d; };", "d = a[0].v * 10 + a[1].v;"))

    def test_spirv_sections_and_entry_points(self):
        spirv = samples.to_spirv(samples.compute("d[0] = 42;"))
        self.write("a.spv", spirv)
        assembly = self.command("spirv-dis", "a.spv").stdout.replace('%main "main"', '%main "go"')
        words = " ".join(f"{word:x}" for word, in struct.iter_unpack("<I", spirv))
        test = "ssbo 0 4\ncompute 1 1 1\nprobe ssbo uint 0 0 == 42\n"
        self.expect({
            f"[compute shader binary]\n# a comment\n{words}\n[test]\n{test}": "^PASS",
            f"[compute shader spirv]\n{assembly}# end\n[test]\ncompute entrypoint go\n{test}":
                "^PASS",
            f"[compute shader spirv]\n{assembly}[test]\n{test}": "^FAIL.*entry point 'main'",
            f"[compute shader spirv]\n\nOpNonsense\n[test]\n{test}": "^FAIL: line 3: .*OpNonsense",
            f"[compute shader binary]\n7230203 xyz\n[test]\n{test}": "^FAIL: line 2: .*hexadecimal",
        })

    def test_glsl_sections_are_linked(self):
        self.expect_pass("[compute shader]\n#version 450\nuint f() { return 6; }\n" + script(
            "ssbo 0 4\ncompute 1 1 1\nprobe ssbo uint 0 0 == 6",
            "uint f(); layout(binding = 0) buffer Data { uint d; };", "d = f();"))

    def test_text_as_editors_save_it(self):
        text = "# first\n[comment]\nfree text\n" + buffer_script(
            "\tssbo 0 subdata uint 0 1 \\\n  2  # two values\ncompute 1 1 1\n"
            "probe ssbo uint 0 0 == 3 2 ", "d[0] += d[1];")
        self.expect({text: "^PASS", "\ufeff" + text: "^PASS", text.replace("\n", "\r\n"): "^PASS",
                     text.rstrip(): "^PASS", text.replace("]\n", "] \n"): "^PASS",
                     text.replace("\n", "\r"): "^PASS", text.encode("utf-16"): "^FAIL: .*UTF-16",
                     text.replace("\n", " \t\n"): "^PASS", text.replace("\n", "\n    "): "^PASS",
                     text.replace("d[0] +=", "d\n  [0] +="): "^PASS",
                     text.replace("== 3", "==\xa03"): "^FAIL: line 16: .*no-break space"})


class Verdicts(ScriptTest):
    def test_requirements(self):
        self.expect({
            script("compute 1 1 1", require=require): verdict for require, verdict in [
                ("vulkan 1.2\nshaderInt64\nshaderInt8\nVK_KHR_16bit_storage", "^PASS"),
                ("VK_KHR_shader_draw_parameters\nmultiview\nindexTypeUint8", "^PASS"),
                ("vulkan 9.0.0", "^SKIP: .* lacks Vulkan 9.0.0"),
                ("VK_ACME_future", "^SKIP: .* lacks VK_ACME_future"),
                ("sparseBinding", "^SKIP: .* lacks sparseBinding"),
                ("subgroup_size 1024", "^SKIP: .* subgroup size"),
                ("shaderInt65", "^FAIL: line 2: 'shaderInt65' is not a feature")]})

    def test_mistakes_fail_with_their_line(self):
        self.expect({buffer_script(test): f"^FAIL: line {at}: .*{cause}" for test, at, cause in [
            ("compte 1 1 1", 10, "unknown command 'compte'"),
            ("compute 1 1", 10, "expected a number of workgroups"),
            ("compute 1 1 1 1", 10, "unexpected '1'"),
            ("ssbo 0 subdata vec5 0 1", 10, "unknown type 'vec5'"),
            ("ssbo 0 subdata vec2 0 1 2 3", 10, "expected a value"),
            ("ssbo 0 subdata uint8_t 0 256", 10, "'256' is not a number that fits"),
            ("ssbo 0 subdata float 0 1,5", 10, "'1,5' is not a number"),
            ("ssbo 0 subdata uint 4294967295 1", 10, "at most"),
            ("ssbo 0 \\\n4\nubo 0 4", 12, "both a ubo and an ssbo"),
            ("ssbo 0 4\nprobe ssbo uint 0 4 == 0", 11, "reads past the 4 bytes"),
            ("ssbo 0 4\nprobe ssbo uint 0 0 = 0", 11, "expected one of"),
            ("probe sbo uint 0 0 == 0", 10, "expected ssbo"),
            ("tolerance 1 2", 10, "one tolerance or four"),
            ("[tests]", 10, "unknown section")]})

    def test_a_glsl_error_has_the_line_of_the_script(self):
        self.expect({buffer_script("compute 1 1 1", "oops;"): "^FAIL::8: 'oops'",
                     "": "^FAIL: .*no compute shader and no commands"})

    def test_a_missing_driver_fails_every_script(self):
        self.write("a.shader_test", script("compute 1 1 1"))
        outcome = self.tepui("run", "--system", "a.shader_test", "a.shader_test", status=1,
                             env={"VK_ICD_FILENAMES": str(self.folder / "none.json")})
        self.assertEqual(outcome.stdout.count("FAIL a.shader_test: vkCreateInstance gave"), 2)
