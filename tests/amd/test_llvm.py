"""Whole shaders and ELF files, exchanged with LLVM's tools."""

import re

import llvm_mc
import support

VERTEX = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_ARB_shader_viewport_layer_array : require
layout(location = 0) in vec4 position;
layout(location = 1) in f16vec2 small;
layout(location = 0) out f16vec2 smooth_half;
layout(location = 1) flat out int16_t flat_short;
layout(push_constant) uniform Constants { mat4 matrices[3]; };
void main() {
   gl_Position = matrices[gl_DrawID] * position;
   gl_Layer = gl_InstanceIndex;
   gl_ViewportIndex = gl_BaseVertex;
   smooth_half = small;
   flat_short = int16_t(gl_VertexIndex);
}
"""

FRAGMENT = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_quad : require
layout(location = 0) in f16vec2 smooth_half;
layout(location = 1) flat in int16_t flat_short;
layout(location = 2) centroid in vec3 direction;
layout(location = 0) out f16vec4 color;
layout(binding = 0) uniform samplerCubeArray cubes[4];
layout(binding = 1) uniform sampler3D volume;
layout(binding = 2, r32i) uniform iimage2DMS counts;
layout(binding = 3) uniform sampler2DShadow shadow;
const float table[40] = float[](%s);
void main() {
   vec3 moved = interpolateAtOffset(direction, vec2(smooth_half)) + fwidth(direction);
   vec4 sum = textureGrad(cubes[nonuniformEXT(int(flat_short))], vec4(direction, 2), moved, -moved);
   float kept[100];
   for (int i = 0; i < textureSize(cubes[1], gl_Layer).z; i++) {
      if (sum.x < table[i]) demote;
      kept[i] = textureGradOffset(volume, moved, sum.xyz, sum.yzw, ivec3(1, -2, 3)).y;
      sum += textureGatherOffsets(shadow, sum.xy, kept[i / 2],
                                  ivec2[](ivec2(1), ivec2(2), ivec2(3), ivec2(4)));
      if (sum.y > 9) discard;
   }
   sum.w += imageAtomicMin(counts, ivec2(gl_FragCoord), gl_SampleID, textureQueryLevels(volume));
   sum.z += imageSamples(counts) + subgroupQuadSwapDiagonal(sum.x) + float(helperInvocationEXT());
   color = f16vec4(gl_FrontFacing ? sum : -sum);
   gl_FragDepth = interpolateAtSample(direction.z, 1);
}
""" % ", ".join(str(i * i) for i in range(40))

KERNEL = """
define amdgpu_cs void @main(ptr addrspace(1) inreg %out, float %x) {
  %root = call float @llvm.amdgcn.sqrt.f32(float %x)
  store float %root, ptr addrspace(1) %out
  ret void
}
"""


class Exchange(support.CommandTest):
    def compile(self, name, *options):
        self.tepui("compile", "-t", "gfx1030", name, "-o", "out", *options,
                   env={"TEPUI_DEBUG": "validate"})
        return (self.folder / "out").read_bytes()

    def test_both_disassemblers_give_text_that_assembles_to_the_same_code(self):
        for name, text in (("a.vert", VERTEX), ("a.frag", FRAGMENT)):
            self.write(name, text)
            for wave_size in (32, 64):
                with self.subTest(name=name, wave_size=wave_size):
                    size = ("--subgroup-size", str(wave_size))
                    code = self.compile(name, "--emit=bin", *size)
                    ours = self.compile(name, "--emit=asm", *size).decode()
                    theirs = llvm_mc.disassemble(code, wave_size)
                    self.assertEqual(llvm_mc.assemble(ours, wave_size), code)
                    self.assertEqual(llvm_mc.assemble(theirs, wave_size), code)

    def test_objdump_finds_the_instructions_and_not_the_constant_data(self):
        self.write("a.frag", FRAGMENT)
        ours = re.findall(r"^ +(\w+)", self.compile("a.frag", "--emit=asm").decode(), re.M)
        self.compile("a.frag", "--emit=elf")
        dump = self.command("llvm-objdump-19", "-d", "--mattr=+wavefrontsize64", "out").stdout
        self.assertIn("s_getpc_b64", ours)
        self.assertEqual(re.findall(r"^\t(\w+)", dump, re.M), ours)

    def test_a_file_from_llc_is_read(self):
        self.write("k.ll", KERNEL)
        llc = ("llc-19", "-mtriple=amdgcn--", "-filetype=obj", "k.ll", "-o", "k.o")
        self.command(*llc, "-mcpu=gfx1030")
        listing = self.tepui("disasm", "-t", "gfx1030", "k.o").stdout
        self.assertRegex(listing, r"(?s)v_sqrt_f32_e32 v0, v0\n.*_store_dword .*s_endpgm\n$")

        self.command(*llc, "-mcpu=gfx900")
        self.assertIn("not RDNA2", self.tepui("disasm", "-t", "gfx1030", "k.o", status=1).stderr)
