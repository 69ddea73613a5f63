"""The graphics half of `tepui run`, on lavapipe under the validation layer."""

from PIL import Image

import support
import test_scripts

RED = "push vec4 0 1 0 0 1\n"


def script(test, require="fbsize 8 4", sections=""):
    """With one line of requirements and no other section, the commands start on line 11."""
    return (f"[require]\n{require}\n[vertex shader passthrough]\n[fragment shader]\n#version 450\n"
            "layout(push_constant) uniform P { vec4 tint; };\n"
            "layout(location = 0) out vec4 colour;\nvoid main() { colour = tint; }\n"
            f"{sections}\n[test]\n{test}\n")


class Drawing(test_scripts.ScriptTest):
    def test_the_directed_cases(self):
        beyond_lavapipe = {"helpers-and-subgroups", "interpolate-at"}  # see tests/cases/README.md
        self.expect_pass(*(path.read_text() for path in support.graphics_cases()
                           if path.stem not in beyond_lavapipe))

    def test_each_form_of_probe_finds_a_wrong_pixel(self):
        wrong = r"^FAIL: line 13: pixel \(4, 0\): observed \(0, 0, 0"
        self.expect({script(f"{RED}draw rect ortho 0 0 4 4\n{probe}"): verdict
                     for probe, verdict in [
            ("probe rgba (3, 3) (1, 0, 0, 1)", "^PASS"), ("probe rgb(4,0)(1,0,0)", wrong),
            ("probe rect rgb (0, 0, 4, 4) (1, 0, 0)", "^PASS"),
            ("probe rect rgb (0, 0, 5, 4) (1, 0, 0)", wrong), ("probe all rgba 1 0 0 1", wrong),
            ("relative probe rgb (0.49, 0) (1, 0, 0)", "^PASS"),
            ("relative probe rect rgb (0.25, 0, 0.5, 1) (1, 0, 0)", wrong),
            ("probe rgba (0, 0) (1, 0, 0, 0.9)", r"^FAIL.*expected \(1, 0, 0, 0.9\)"),
            ("tolerance 0 0 0 0.2\nprobe rgba (0, 0) (1, 0, 0, 0.9)", "^PASS")]})

    def test_pixels_of_each_kind_of_format(self):
        self.expect_pass(*(
            script(f"clear color {given}\nclear\ntolerance 0.02\nprobe all rgba {read or given}",
                   f"fbsize 3 2\nframebuffer {name}") for name, given, read in [
                ("R5G6B5_UNORM_PACK16", "1 0.5 0.25 1", ""), ("R8G8_SNORM", "-1 0.5 0 1", ""),
                ("A2B10G10R10_UNORM_PACK32", "0.1 0.5 0.9 0.333", ""),
                ("B10G11R11_UFLOAT_PACK32", "8 0.25 3 1", ""), ("R32_UINT", "70000 0 0 1", ""),
                ("R8G8B8A8_SINT", "-128 127 -1 2", ""), ("R16_SFLOAT", "-2.5 7 7 7", "-2.5 0 0 1"),
                ("B8G8R8A8_SRGB", "0.5 0 1 0.5", "0.735 0 1 0.5")]))

    def test_what_a_device_or_the_command_lacks_is_skipped(self):
        self.expect({
            script("clear", "framebuffer R64G64B64_SFLOAT"): "^SKIP: .* format R64G64B64_SFLOAT",
            script("clear", "fbsize 1000000 1"): "^SKIP: .*framebuffers are at most",
            script("clear", sections="[geometry shader]"): "^SKIP: line 9: .*only vertex"})

    def test_mistakes_fail_with_their_line(self):
        self.expect({script(test): f"^FAIL: line 11: .*{cause}" for test, cause in [
            ("draw square", "expected rect or arrays"), ("draw rect 0 0 1", "expected a number"),
            ("draw arrays QUADS 0 4", "not 'QUADS'"), ("draw rect patch 0 0 1 1", "tessellation"),
            ("draw arrays indexed GL_POINTS 0 1", "past the script's 0 indices"),
            ("cullMode VK_COMPARE_OP_LESS", "not a VkCullMode"), ("frontFace 2", "not a VkFront"),
            ("colorWriteMask 1 |", "expected a flag"), ("clear depth 2", "between 0 and 1"),
            ("probe rgb (8, 0) (0, 0, 0)", "leaves the 8x4"), ("probe rgb (0, 0", "in brackets"),
            ("probe rgba (0, 0) (0, 0, 0)", "expected 4 numbers")]})
        self.expect({script(test, sections=f"[vertex data]\n{data}"): f"^FAIL: {cause}"
                     for data, test, cause in [
            ("0/R8_UNROM", "", "line 10: 'R8_UNROM' is not"), ("x", "", "line 10: .*a column"),
            ("0/R8_UNORM 0/R8_UNORM", "", "line 10: .*two columns"),
            ("0/R8G8_UNORM\n1", "", "line 11: expected a value"),
            ("0/R8_SNORM\n128", "", "line 11: '128' .* fits R8_SNORM"),
            ("0/float/float\n1", "draw arrays POINT_LIST 1 1", "line 13: .*1 vertices"),
            ("0/float/float\n1\n[indices]\n65536", "", "line 13: .*16 bits")]})
        self.expect({script("fragment entrypoint f\ndraw rect 0 0 1 1"): "^FAIL: line 12: no frag",
                     "[test]\ndraw rect 0 0 1 1": "^FAIL: line 2: no vertex shader",
                     script("clear", "depthstencil R8_UNORM"): "^FAIL: line 2: .*depth"})


class Images(support.CommandTest):
    def save(self, text, image="out.png", status=0):
        self.write("a.shader_test", text)
        return self.tepui("run", "--system", "--image", image, "a.shader_test", status=status,
                          env=test_scripts.ENVIRONMENT).stdout

    def test_the_picture_is_saved_even_after_a_wrong_probe(self):
        for probe, status in ("", 0), ("probe all rgb 0 0 0", 1):
            self.save(script(f"clear color 0 0.2 1 0\nclear\n{RED}draw rect -1 -1 1 1\n{probe}"),
                      f"{status}.png", status)
            with Image.open(self.folder / f"{status}.png") as image:
                red, blue = [(255, 0, 0)], [(0, 51, 255)]
                self.assertEqual(list(image.getdata()), (red * 4 + blue * 4) * 2 + blue * 16)

    def test_refusals(self):
        self.assertIn("none/a.png: ", self.save(script("clear"), "none/a.png", status=1))
        self.assertIn("draws nothing", self.save(test_scripts.script("compute 1 1 1"), status=1))
        self.tepui("run", "--system", "--image", "out.png", "a", "b", status=2)
        self.assertFalse((self.folder / "out.png").exists())
