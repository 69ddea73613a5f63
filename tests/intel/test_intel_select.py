"""Selection and the choice of width: GLSL in, assembly out. tests/generator checks the results."""

import re
import unittest

import support

SHADER = """#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = {size}) in;
layout(push_constant) uniform Constants {{ uint a, b, c; }};
layout(std430, binding = 0) buffer Data {{ uvec4 data[]; }};
#define F uintBitsToFloat
#define U floatBitsToUint
void main() {{
   uvec4 v = data[gl_LocalInvocationIndex];
   uint x = v.x, y = v.y, z = v.z, r;
   {body}
   data[gl_LocalInvocationIndex].w = r;
}}
"""
FRAGMENT = """#version 450
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform Table {{ vec4 table[16]; }};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {{ {body} }}
"""
INSTRUCTION = re.compile(r"^(?:\(\S+\))? +(\S+) \((\d+)\|M(\d+)\)(?! a0)", re.MULTILINE)
BRANCHES = {"if", "else", "endif", "goto", "join", "while", "jmpi"}


def many_values(count):
    """Keeps that many per-lane values alive at once."""
    values = [f"uint v{i} = data[x + {4 * i}u].x;" for i in range(count)]
    uses = [f"r = r * 3u ^ v{i};" for i in range(count)]
    return "\n".join([*values, "data[y].y = z; r = 0u;", *uses])


@unittest.skipUnless("tgl" in support.targets(), "this build has no Intel targets")
class SelectTest(support.CommandTest):
    def compile(self, body, *options, target="tgl", size=64, status=0):
        path = self.write("case.comp", SHADER.format(body=body, size=size))
        return self.tepui("compile", "-t", target, path, *options, status=status,
                          env={"TEPUI_DEBUG": "validate"})

    def instructions(self, body, *options, **named):
        found = INSTRUCTION.findall(self.compile(body, *options, **named).stdout)
        return [(name, int(size), int(group)) for name, size, group in found]

    def expect_work(self, body, expected, target="tgl"):
        """Compares what lies between the load and the store, but for the store's address."""
        code = [f"{name}/{size}" for name, size, _ in self.instructions(body, target=target)]
        sends = [i for i, name in enumerate(code) if name.startswith("send")]
        self.assertEqual(" ".join(code[sends[0] + 1:sends[1]]), expected + " add/16")

    def width(self, body, *options, **named):
        return max(size + group for name, size, group in self.instructions(body, *options, **named)
                   if name.startswith("send"))

    def branches(self, body):
        return " ".join(name for name, _, _ in self.instructions(body) if name in BRANCHES)

    def test_a_thread_ends_as_the_errata_ask(self):
        product = "uint low; umulExtended(x, y, r, low);"
        clears = r"mov \(16\|M0\) +acc0.*\n(.*sync.*\n)*.*EOT"
        self.assertRegex(self.compile(product).stdout, clears)
        self.assertNotRegex(self.compile("r = x;").stdout, clears)
        self.assertNotRegex(self.compile(product, target="dg2").stdout, clears)
        for target, wait in (("tgl", "@1"), ("dg2", "A@1")):
            self.assertRegex(self.compile("r = x;", target=target).stdout, f"EOT, ?{wait}}}")

    def test_dg2_finishes_its_messages_before_a_fence_on_shared_memory(self):
        path = self.write("case.comp", SHADER.format(size=64, body="s[y] = x; barrier(); r = s[z];")
                          .replace("void main", "shared uint s[64];\nvoid main"))
        self.assertRegex(self.tepui("compile", "-t", "dg2", path).stdout,
                         r"(?s)send\.slm.*sync\.allwr.*send\.slm \(1\|.*sync\.bar")

    def test_uniform_work_is_done_once(self):
        self.expect_work("r = x ^ (a << b);", "shl/1 xor/16")
        self.expect_work("r = x ^ (y << b);", "shl/16 xor/16")

    def test_signs_and_saturation_are_modifiers(self):
        body = "r = U(clamp(-F(x) * abs(F(y)) + F(z), 0.0, 1.0));"
        self.expect_work(body, "mad/16")
        self.assertRegex(self.compile(body).stdout, r"mad .*\(sat\).*\(abs\)")

    def test_an_exact_product_is_not_fused(self):
        self.expect_work("precise float f = F(x) * F(y) + F(z); r = U(f);", "mul/16 add/16")

    def test_a_value_with_another_reader_is_not_clamped(self):
        self.expect_work("float f = F(x) + F(y); r = U(f) ^ U(clamp(f, 0.0, 1.0));",
                         "add/16 mov/16 xor/16")

    def test_bytes_and_words_are_regions(self):
        self.expect_work("r = (x >> 8 & 0xffu) + (y >> 16);", "add/16")
        self.expect_work("r = (x >> 7 & 0xffu) + y;", "shr/16 add/16")

    def test_a_short_factor_needs_one_multiplication(self):
        self.expect_work("r = x * (y >> 16) + z;", "mad/16")
        self.expect_work("r = x * y;", "mul/16 mul/16 add/16")

    def test_a_full_product_joins_a_sum(self):
        self.expect_work("r = x * y + z;", "mad/16 mul/16 add/16")

    def test_tgl_divides_eight_lanes_at_a_time_unless_by_a_constant(self):
        self.expect_work("r = x / y;", "math.iqot/8 math.iqot/8")
        self.assertNotIn("math", self.compile("r = x / 7u;").stdout)
        self.assertNotIn("iqot", self.compile("r = x / y;", target="dg2").stdout)

    def test_a_comparison_with_zero_joins_its_source(self):
        self.expect_work("float f = F(x) + F(y); r = f < 0.0 ? z : U(f);", "add/16 sel/16")
        self.expect_work("uint n = x ^ y; r = (n | z) == 0u ? x : z;", "xor/16 or/16 sel/16")

    def test_a_sum_that_may_wrap_is_compared_apart(self):
        self.expect_work("int n = int(x + y); r = n < 0 ? z : uint(n);", "add/16 cmp/16 sel/16")

    def test_an_arm_that_only_gives_a_constant_needs_no_branch(self):
        self.assertEqual(self.branches("r = y > 3u ? atomicAdd(data[z].x, y) : 7u;"), "if endif")
        self.assertEqual(self.branches("r = y > 3u ? 7u : atomicAdd(data[z].x, y);"), "if endif")

    def fragment(self, body, target):
        path = self.write("case.frag", FRAGMENT.format(body=body))
        listing = self.tepui("compile", "-t", target, path, env={"TEPUI_DEBUG": "validate"}).stdout
        return [name for name, _, _ in INSTRUCTION.findall(listing) if name != "sync.nop"]

    def test_a_sample_needs_no_header_and_no_move_to_end_the_thread(self):
        for target in ("tgl", "dg2"):
            self.assertEqual(self.fragment("color = texture(image, uv);", target),
                             ["mov"] * 3 + ["mad"] * 4 + ["send.smpl", "sendc.rc"])

    def test_near_loads_of_a_uniform_buffer_share_a_message(self):
        for target in ("tgl", "dg2"):
            for far, messages in ((7, 1), (8, 2)):
                code = self.fragment(f"color = table[0] * table[{far}].x;", target)
                self.assertEqual(sum(name.startswith("send.") for name in code), messages)

    def test_dg2_has_three_way_sums_and_logic(self):
        self.expect_work("r = x + y + z;", "add3/16", "dg2")
        self.expect_work("r = x & y | z;", "bfn.0xF8/16", "dg2")
        self.expect_work("r = x & y | z;", "and/16 or/16")

    def test_a_conjunction_goes_straight_into_a_flag(self):
        self.expect_work("r = x < y && (z & 4u) != 0u ? x : z;", "cmp/16 and/16 sel/16")

    def test_an_if_that_no_break_leaves_is_structured(self):
        self.assertEqual(self.branches("r = x; if (y > 3u) data[z].x = y;"), "if endif")

    def test_a_loop_is_left_by_goto(self):
        self.assertEqual(self.branches("r = x; while (r < y) r += data[r].y;"), "goto while join")

    def test_a_shader_may_start_with_a_loop_that_never_ends(self):
        self.assertEqual(self.branches("for (;;) atomicExchange(data[0].x, 1u);"), "while")

    def test_simd32_issues_each_instruction_for_two_banks(self):
        code = self.instructions("r = x ^ y;", "--subgroup-size", "32")
        self.assertEqual([i for i in code if i[0] == "xor"], [("xor", 16, 0), ("xor", 16, 16)])

    def test_the_width_narrows_rather_than_spill(self):
        self.assertEqual(self.width(many_values(40)), 16)
        self.assertEqual(self.width(many_values(80)), 8)

    def test_the_width_stays_where_the_shader_or_the_workgroup_needs_it(self):
        self.assertEqual(self.width(many_values(80) + "r += gl_SubgroupInvocationID;"), 16)
        self.assertEqual(self.width(many_values(80), size=1024), 16)

    def test_the_width_narrows_for_an_array_that_exceeds_the_scratch_space(self):
        body = "uint values[6000]; values[x] = y; r = values[z];"
        self.assertEqual(self.width(body, target="tgl"), 16)
        self.assertEqual(self.width(body, target="dg2"), 8)

    def test_too_many_subgroups_are_refused(self):
        outcome = self.compile("r = x;", "--subgroup-size", "8", size=1024, status=1)
        self.assertIn("at most 64 subgroups fit", outcome.stderr)
