"""`tepui analyze`: the lines that it names, its JSON, and what it does with odd input."""

import json
import re

import support

SHADER = """#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float d[]; };
layout(push_constant) uniform Push { uint n; };
#include "curve.glsl"
void main() {
   uint i = gl_GlobalInvocationID.x;
   float kept = d[i];
   for (uint j = 0; j < n; j++)
      d[j] = curve(kept + j) * exp2(kept - j);
   if (kept > 3.0)
      d[i + 64] = kept;
   else
      d[i * 3] = d[i * 5] + BIAS;
}
"""
CURVE = "const float BIAS = 2.5;\nfloat curve(float x) {\n   return log2(x);\n}\n"
HEAD = "#version 450\nlayout(binding = 0) buffer Data { float d[]; };\n"


class Analyze(support.CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.comp", SHADER)
        self.write("curve.glsl", CURVE)

    def analyze(self, *words, status=0):
        return json.loads(self.tepui("analyze", "--json", *words, status=status).stdout)

    def places(self, found, items):
        return {(found["files"][x["file"]]["name"].removeprefix("./"), x["line"])
                for x in items if x["line"]}

    def places_of(self, found, target, pattern):
        return self.places(found, [i for i in target["instructions"]
                                   if re.search(pattern, i["text"])])

    def expect_lines(self, found):
        self.assertEqual([t["name"] for t in found["targets"]], support.targets())
        for target in found["targets"]:
            self.assertEqual(self.places_of(found, target, r"[_. ]log|^log"), {("curve.glsl", 3)})
            self.assertEqual(self.places_of(found, target, r"[_. ]exp|^exp"), {("a.comp", 11)})
            for kind, line in (("uniform", 10), ("divergent", 12)):
                branches = [x for x in target["lines"] if x["branch"] == kind]
                self.assertEqual(self.places(found, branches), {("a.comp", line)}, target["name"])
            back, = (b for i, b in enumerate(target["blocks"])
                     if b["taken"] is not None and b["taken"] <= i)
            closing = target["instructions"][back["end"] - 1]
            self.assertEqual((back["loop_depth"], closing["line"]), (1, 10))
            self.assertIn("kept", [value["name"] for value in target["pressure"]["live"]])

    def test_glsl_lines_reach_the_code_through_includes_and_calls(self):
        found = self.analyze("a.comp")
        self.expect_lines(found)
        texts = {f["name"]: [line["text"] for line in f["lines"]] for f in found["files"]}
        self.assertEqual(texts, {"a.comp": SHADER.splitlines(), "curve.glsl": CURVE.splitlines()})

    def test_both_kinds_of_debug_information_give_lines_and_the_same_code(self):
        self.write("a.comp", SHADER.replace('#include "curve.glsl"', '#line 1 "curve.glsl"\n' +
                                            CURVE + '#line 7 "a.comp"'))
        found = {}
        for flag in ("-g0", "-g", "-gVS"):
            self.command("glslangValidator", "--quiet", "-V", flag, "a.comp", "-o", "a.spv")
            found[flag] = self.analyze("a.spv")
        self.assertEqual(found["-g0"]["files"], [])
        self.expect_lines(found["-g"])
        for flag in ("-g", "-gVS"):
            for plain, target in zip(found["-g0"]["targets"], found[flag]["targets"]):
                self.assertEqual(plain["code"], target["code"], flag)
                self.assertEqual(self.places_of(found[flag], target, r"[_. ]exp|^exp"),
                                 {("a.comp", 11)})
            texts = {(f["name"], x["line"]): x["text"] for f in found[flag]["files"]
                     for x in f["lines"]}
            self.assertEqual(texts["curve.glsl", 3], "   return log2(x);")
            self.assertEqual(texts["a.comp", 7], "void main() {")

    def test_a_line_directive_renumbers_code_and_text_alike(self):
        self.write("b.comp", HEAD + "#line 2000000000\nvoid main() {\nd[0] = exp2(d[1]);\n}\n")
        self.assertIn("line 2000000001: d[0] = exp2(d[1]);", self.tepui("analyze", "b.comp").stdout)

    def test_what_limits_occupancy(self):
        self.write("b.comp", HEAD + """layout(local_size_x = 64) in;
            shared float table[8192];
            void main() { table[uint(d[gl_LocalInvocationIndex])] = 1; barrier(); d[0] = table[7]; }
            """)
        covariance = support.ROOT / "examples" / "covariance.comp"
        self.write("narrow.comp", covariance.read_text().replace("subgroupAdd", "")
                   .replace("gl_NumSubgroups + gl_SubgroupID", "64 + gl_LocalInvocationIndex"))
        for file, target, limit in (("a.comp", "gfx1030", "nothing"),
                                    ("b.comp", "gfx1030", "shared memory"),
                                    (covariance, "gfx1030", "registers"),
                                    (covariance, "g13", "registers"),
                                    ("narrow.comp", "tgl", "narrowed SIMD")):
            if target in support.targets():
                found, = self.analyze("-t", target, file)["targets"]
                self.assertEqual(found["occupancy"]["limit"], limit)
                if limit == "registers":
                    self.assertLess(found["occupancy"]["registers_for_more_waves"],
                                    found["stats"]["registers"])
                    self.assertEqual(found["pressure"]["live"][0]["name"], "sum")

    def test_odd_bytes_stay_out_of_the_terminal_and_leave_the_json_valid(self):
        self.command("glslangValidator", "--quiet", "-V", "-g", "a.comp", "-o", "a.spv")
        module = (self.folder / "a.spv").read_bytes()
        module = module.replace(b"curve.", b"\xc2\x9b<\xe2\x82.")
        self.write("a.spv", module.replace(b"kept", b'\x1b"\xff\\'))
        self.assertNotRegex(self.tepui("analyze", "a.spv").stdout, "[\x1b\x9b]")
        self.assertIn('\x1b"\ufffd\\', [value["name"] for value in
                                        self.analyze("a.spv")["targets"][0]["pressure"]["live"]])

    def test_one_targets_refusal_leaves_the_others(self):
        if not {"gfx1030", "g13"} <= set(support.targets()):
            self.skipTest("the build lacks a target")
        self.write("b.comp", HEAD + "shared float t[10000];\n"
                   "void main() { t[uint(d[0])] = 1; barrier(); d[1] = t[7]; }")
        outcome = self.tepui("analyze", "-t", "g13", "-t", "gfx1030", "--json", "b.comp", status=1)
        self.assertIn("b.comp: g13: 40000 bytes of workgroup memory", outcome.stderr)
        self.assertEqual([bool(t["error"]) for t in json.loads(outcome.stdout)["targets"]],
                         [True, False])

    def test_mistakes(self):
        self.write("bad.comp", HEAD + "void main() { e = 1; }")
        for words, status, message in (
                (["bad.comp", "--html", "a.html"], 1, "bad.comp:3: "),
                (["a.comp", "--entry", "other", "--html", "a.html"], 1, "no entry point 'other'"),
                (["a.comp", "--html", "a.comp"], 1, "would replace this input"),
                (["a.comp", "--html", "none/a.html"], 1, "none/a.html: "),
                (["a.comp", "-t", "voodoo"], 2, "unknown target 'voodoo'"),
                (["a.comp", "--subgroup-size", "128"], 2, "no target has subgroups of 128"),
                (["a.comp", "--json", "--html", "-"], 2, "cannot both")):
            outcome = self.tepui("analyze", *words, status=status)
            self.assertEqual((outcome.stdout, outcome.stderr.count(message)), ("", 1), words)
        self.assertFalse((self.folder / "a.html").exists())
