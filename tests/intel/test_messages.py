"""What our messages carry, as iga64 reads them.

No simulator here has a sampler or draws. So those messages are compared with ANV's for the same
shader, whose operands are distinct constants.
"""

import re

from intel_code import TARGETS, IntelTest, iga

RESOURCES = """
layout(binding = 0) uniform sampler2D plain;
layout(binding = 1) uniform sampler2DArray array;
layout(binding = 2) uniform sampler2DShadow shadow;
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4) uniform sampler2DArrayShadow shadows;
layout(binding = 5) uniform samplerBuffer texels;
layout(binding = 6, rgba32ui) uniform uimage2D image;
layout(binding = 7, r32ui) uniform uimage2D counters;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 other;
"""
VERTEX = "void main() { gl_Position = vec4(1, 2, 3, 4); gl_PointSize = 5; }"

SHADING_VERTEX = """layout(location = 0) in vec4 given; layout(location = 0) out vec4 shade;
                    void main() { gl_Position = shade = given; }"""

SAMPLES = [
    "texture(array, vec3(1, 2, 3))",
    "texture(plain, vec2(1, 2), 3)",
    "textureOffset(volume, vec3(1, 2, 3), ivec3(-1, 2, 5))",
    "vec4(texture(shadow, vec3(1, 2, 3)))",
    "vec4(texture(shadow, vec3(1, 2, 3), 4))",
    "textureLod(array, vec3(1, 2, 3), 4)",
    "textureLod(plain, vec2(1, 2), 0)",
    "vec4(textureLod(shadow, vec3(1, 2, 3), 4))",
    "textureGrad(plain, vec2(1, 2), vec2(3, 4), vec2(5, 6))",
    "vec4(textureGrad(shadow, vec3(1, 2, 7), vec2(3, 4), vec2(5, 6)))",
    "textureGather(array, vec3(1, 2, 3), 2)",
    "textureGatherOffset(shadows, vec3(1, 2, 3), 4, ivec2(-3, 6))",
    "texelFetch(volume, ivec3(1, 2, 3), 4)",
    "texelFetch(array, ivec3(1, 2, 3), 0)",
    "texelFetch(texels, 5)",
    "textureQueryLod(plain, vec2(1, 2)).xyxy",
    "vec4(textureSize(plain, 0), 0, 0)",
]


def fragment(body):
    """Declares only what the body names."""
    used = [line for line in RESOURCES.splitlines() if line and line.split()[-1][:-1] in body]
    return "\n".join(used) + "void main() {" + body + "}"


def essence(message):
    """Drivers differ in how they name resources, and in leaving zeros off the end."""
    payload = [word if isinstance(word, int) else None for word in message.payload]
    while payload and not payload[-1]:
        payload.pop()
    if message.function == "urb":
        payload[0] = 0  # the shading rate, which only ANV offers
    controls = message.header[2] if message.header and message.function == "smpl" else 0
    meaning = re.sub(r" (using sampler index|from surface|to surface) .*", "", message.meaning)
    return (meaning, payload, controls & 0x30fff if isinstance(controls, int) else 0)


class LikeAnv(IntelTest):
    def expect_like_anv(self, target, function, vertex_text, fragment_text):
        files = self.spirv("case.vert", vertex_text), self.spirv("case.frag", fragment_text)
        is_vertex = function == "urb"
        ours = [m for m in self.trace(target, self.compile(target, files[not is_vertex]))
                if m.function == function and m.group == 0]
        self.assertTrue(ours)
        for code in self.compile_with_anv(target, "vs" if is_vertex else "fs", *files):
            theirs = [m for m in self.trace(target, code) if m.function == function and not m.group]
            if theirs and theirs[0].lanes == ours[0].lanes:
                self.assertEqual([essence(m) for m in ours], [essence(m) for m in theirs],
                                 f"{target}: {vertex_text if is_vertex else fragment_text[-90:]}")
                return
        self.fail(f"{target}: ANV sent nothing like {ours[0]}")

    def test_sampler(self):
        for target in TARGETS:
            for sample in SAMPLES:
                self.expect_like_anv(target, "smpl", VERTEX, fragment(f"color = {sample};"))

    def test_gather_with_offsets_beyond_the_header(self):
        self.expect_like_anv("tgl", "smpl", VERTEX, fragment(
            "color = textureGatherOffset(array, vec3(1, 2, 3), ivec2(20, -30));"))

    def test_render_targets(self):
        for target in TARGETS:
            for body in ("", "other = vec4(5, 6, 7, 8);", "gl_FragDepth = 0.5;",
                         "gl_FragDepth = 0.5; gl_SampleMask[0] = 9;"):
                self.expect_like_anv(target, "rc", VERTEX,
                                     fragment("color = vec4(1, 2, 3, 4);" + body))

    def test_urb(self):
        for target in TARGETS:
            self.expect_like_anv(target, "urb", VERTEX, fragment("color = vec4(1);"))

    def test_interpolator(self):
        def descriptors(target, code):
            return set(re.findall(r"send.pixi \(16.* (0x\w{8}) ",
                                  "\n".join(iga.disassemble(target, code))))

        for qualifier in ("", "noperspective"):
            files = self.spirv("case.vert", SHADING_VERTEX), \
                self.spirv("case.frag", f"layout(location = 0) {qualifier} in vec4 shade;" +
                           fragment("color = interpolateAtOffset(shade, gl_FragCoord.zw);"))
            for target in TARGETS:
                ours = descriptors(target, self.compile(target, files[1]))
                theirs = b"".join(self.compile_with_anv(target, "fs", *files))
                self.assertEqual((len(ours), ours), (1, descriptors(target, theirs)))

    def test_typed_surfaces(self):
        for body in ("imageStore(image, ivec2(1, 2), uvec4(3, 4, 5, 6));",
                     "color = vec4(imageLoad(image, ivec2(1, 2)));",
                     "color = vec4(imageAtomicCompSwap(counters, ivec2(1, 2), 3, 4));"):
            self.expect_like_anv("tgl", "dc1", VERTEX, fragment(body))


class OneValueInSeveralOperands(IntelTest):
    """x and y are two values from the payload. Each operand must get the one that it was given."""

    def expect_payload(self, stage, function, body, want, targets=TARGETS):
        head = (RESOURCES + "layout(location = 0) flat in" if stage == "frag"
                else "layout(location = 0) out vec4 varying_;\nlayout(location = 0) in")
        path = self.spirv(f"case.{stage}", head + """ vec2 pair;
            void main() {
               float x = pair.x, y = pair.y;
               int i = floatBitsToInt(x), j = floatBitsToInt(y);""" + body + "}")
        for target in targets:
            messages = [m for m in self.trace(target, self.compile(target, path))
                        if m.function in function.split() and not m.group
                        and "fence" not in m.meaning]
            words = [word for m in messages for word in m.payload[::m.lanes // 8]]
            origins = sorted({w for w in words if isinstance(w, str)},
                             key=lambda origin: int(re.sub(r"\D", "", origin)))
            got = "".join("xy?"[min(origins.index(w), 2)] if w in origins else str(w)
                          for w in words)
            self.assertEqual(got, want, f"{target}: {messages}")

    def test_sampler(self):
        self.expect_payload("frag", "smpl", "color = textureLod(array, vec3(x, y, x), x);", "xxyx")
        self.expect_payload("frag", "smpl",
                            "color = textureGrad(plain, vec2(x, x), vec2(y, x), vec2(x, y));",
                            "xyxxxy")

    def test_one_sample_has_16_bit_parameters_on_dg2(self):
        path = self.spirv("case.frag", "layout(binding = 0) uniform sampler2DMS samples;" +
                          fragment("color = texelFetch(samples, ivec2(3, 1), 3);"))
        for target, want in (("tgl", [3, 3, 0, 0, 0, 0, 3, 3, 1, 1]),
                             ("dg2", [0x30003, 0, 0, 0, 0, 0x30003, 0x10001])):
            self.assertEqual(self.trace(target, self.compile(target, path))[0].payload, want)

    def test_render_target(self):
        self.expect_payload("frag", "rc", "color = vec4(x, y, x, x); gl_FragDepth = x;", "xyxxx")

    def test_urb(self):
        self.expect_payload("vert", "urb", "gl_Position = vec4(y, x, x, y); gl_PointSize = x;"
                            "varying_ = vec4(x, x, y, x);", "000xyxxyxxyx")

    def test_typed_surface(self):
        self.expect_payload("frag", "dc1 tgm", "imageStore(image, ivec2(i, i), uvec4(i, j, j, i));",
                            "xxxyyx")
        self.expect_payload("frag", "dc1 tgm", "imageAtomicCompSwap(counters, ivec2(i, j), j, i);",
                            "xyyx")

    def test_interpolator(self):
        path = self.spirv("case.frag", RESOURCES + """
            layout(location = 0) in vec4 shade;
            void main() { color = interpolateAtOffset(shade, vec2(0.25)); }""")
        for target in TARGETS:
            sent = [m for m in self.trace(target, self.compile(target, path))
                    if m.function == "pixi"]
            self.assertEqual([m.payload for m in sent], [[4, 4, 4, 4]])


class EverythingAtOnce(IntelTest):
    def expect_legal(self, name, text):
        path = self.spirv(name, text)
        found = {}
        for target in TARGETS:
            code = self.compile(target, path)
            listing = self.tepui("compile", "-t", target, path, "--emit=asm").stdout
            self.assertTrue(iga.reassemble(target, listing, code) == code, target)
            found[target] = iga.messages(iga.disassemble(target, code))
            self.assertEqual([m for m in found[target] if not iga.is_recognised(m)], [])
        return {target: "\n".join(messages) for target, messages in found.items()}

    def test_fragment_inputs_queries_and_helpers(self):
        found = self.expect_legal("case.frag", RESOURCES + """
            layout(binding = 8) uniform sampler2DMS samples;
            layout(binding = 9) uniform samplerCubeArray cubes;
            layout(location = 0) in vec4 shade;
            layout(location = 1) noperspective centroid in vec4 edge;
            layout(location = 2) flat in ivec2 at;
            void main() {
               if (shade.x < 0)
                  discard;
               vec4 sum = gl_FragCoord + dFdxFine(shade) + dFdyFine(edge) + gl_PointCoord.xyxy;
               sum += interpolateAtOffset(shade, edge.xy) + texelFetch(samples, at, gl_SampleID);
               sum += textureGrad(cubes, shade, edge.xyz, sum.xyz);
               sum += textureGatherOffset(plain, edge.xy, at);
               sum.xyz += textureSize(cubes, at.x) + textureQueryLevels(plain);
               sum.w += textureSize(texels);
               sum.x += textureSamples(samples) + gl_SampleMaskIn[0] + gl_SamplePosition.x;
               imageAtomicAdd(counters, at, uint(gl_FrontFacing) + uint(gl_HelperInvocation));
               color = sum;
            }""")
        for target in TARGETS:
            for part in ("gather4", "res info", "multi-sample", "pixi", "render target write"):
                self.assertIn(part, found[target])

    def test_the_most_inputs_and_outputs(self):
        self.expect_legal("case.vert", """
            layout(location = 0) in vec4 attributes[16];
            layout(location = 0) out vec4 varyings[32];
            out float gl_ClipDistance[8];
            void main() {
               for (int i = 0; i < 32; i++)
                  varyings[i] = attributes[i % 16] * float(i + gl_VertexIndex + gl_InstanceIndex);
               gl_ClipDistance[7] = attributes[0].x;
               gl_Position = attributes[1];
            }""")
        self.expect_legal("case.frag", """
            layout(location = 0) in vec4 varyings[32];
            layout(location = 0) out vec4 colors[8];
            void main() {
               for (int i = 0; i < 8; i++)
                  colors[i] = varyings[i] * varyings[i + 8] + varyings[i + 16] * varyings[i + 24];
            }""")

    def test_a_stencil_value_follows_the_colour(self):
        found = self.expect_legal("case.frag", """
            #extension GL_ARB_shader_stencil_export : require
            layout(location = 0) out vec4 color;
            void main() { color = gl_FragCoord; gl_FragStencilRefARB = 3; }""")
        for target in TARGETS:
            self.assertIn("rc (8|M0) wr:5+0", found[target])
