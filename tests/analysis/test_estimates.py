"""The statistics: the cost model's estimates, and the instruction count against outside tools."""

import sys

import support

sys.path.append(str(support.ROOT / "bench"))
import iga  # type: ignore[import]  # noqa: E402

HEAD = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float d[]; };
layout(binding = 1) buffer Links { uint links[]; };
layout(push_constant) uniform Push { uint n; };
void main() { uint i = gl_GlobalInvocationID.x; float x = d[i];
"""
STEP = "x = x * x + 0.5;"
LOOP = "for (uint {0} = 0; {0} < n; {0}++)"


class Statistics(support.CommandTest):
    def stats(self, target, body, *options):
        self.write("a.comp", HEAD + body + "\nd[i] = x; }")
        lines = self.tepui("compile", "-t", target, "a.comp", "--stats", *options).stdout
        return {name: int(value) for name, value in (x.split(": ") for x in lines.splitlines())}

    def test_a_plain_instruction_costs_one_on_every_target_and_width(self):
        body = "vec4 v = vec4(x, x + 1, x + 2, x + 3); {} x = v.x + v.y + v.z + v.w;"
        for target in support.targets():
            for size in {"gfx1030": (32, 64), "g13": (32,)}.get(target, (8, 16)):
                with self.subTest(target, size=size):
                    short, long = (self.stats(target, body.format("v = v * v + 0.5;" * count),
                                              f"--subgroup-size={size}") for count in (100, 125))
                    self.assertEqual(long["inverse_throughput"] - short["inverse_throughput"], 100)

    def test_loops_multiply_and_branches_do_not(self):
        wrappers = {"if (x > 0)": 1, LOOP.format("j"): 8,
                    LOOP.format("j") + "{ x += 1;" + LOOP.format("k"): 64}
        for target in support.targets():
            def growth(wrapper):
                end = "}" * (1 + wrapper.count("{"))
                short, long = (self.stats(target, wrapper + "{" + STEP * count + end)["latency"]
                               for count in (100, 110))
                return long - short
            straight = growth("")
            self.assertGreater(straight, 0)
            for wrapper, trips in wrappers.items():
                with self.subTest(target, wrapper=wrapper):
                    self.assertEqual(growth(wrapper), straight * trips)

    def test_dependent_loads_add_their_latencies(self):
        for target in support.targets():
            with self.subTest(target):
                short = self.stats(target, "x += links[links[i]];")
                long = self.stats(target, "x += links[links[links[links[i]]]];")
                self.assertAlmostEqual(long["latency"] - short["latency"], 600, delta=100)

    def test_asking_leaves_the_code_alone_and_the_count_is_the_outside_disassemblers(self):
        body = LOOP.format("j") + "{ if (x > d[j]) x = sin(x); else links[j] = i; }"
        for target in support.targets():
            with self.subTest(target):
                stats = self.stats(target, body, "--emit=bin", "-o", "asked.bin")
                self.tepui("compile", "-t", target, "a.comp", "--emit=bin", "-o", "plain.bin")
                code = (self.folder / "plain.bin").read_bytes()
                self.assertEqual((self.folder / "asked.bin").read_bytes(), code)
                if target in iga.PLATFORMS:
                    lines = [x for x in iga.disassemble(target, code) if not x.endswith(":")]
                    self.assertEqual(len(lines), stats["instructions"] + stats["sync_nops"])
                    self.assertEqual(sum("sync.nop" in x for x in lines), stats["sync_nops"])
                elif target == "gfx1030":
                    self.write("code.txt", " ".join(map(hex, code)))
                    listing = self.command("llvm-mc-19", "-triple=amdgcn--", "-mcpu=gfx1030",
                                           f"-mattr=+wavefrontsize{stats['subgroup_size']}",
                                           "-disassemble", "code.txt")
                    self.assertEqual(listing.stderr, "")
                    self.assertEqual(sum(x.strip()[:1].isalpha()
                                         for x in listing.stdout.splitlines()),
                                     stats["instructions"])
