"""Runs shaders that keep far more values live than there are registers, on the simulator."""

import support

MASK = 2**32 - 1
LANES = 1024  # the largest workgroup, which leaves each wave the fewest registers

SHADER = """[compute shader]
#version 450
layout(local_size_x = {lanes}) in;
layout(std430, binding = 0) readonly buffer In {{ uint seed, rounds; }};
layout(std430, binding = 1) buffer Out {{ uint results[]; }};
void main() {{
uint id = gl_LocalInvocationIndex, x = {start};
{body}
results[id] = x;
}}

[test]
ssbo 0 subdata uint 0 7 3
ssbo 1 {size}
compute 1 1 1
{probes}
"""


def step(x, i):
    return (x * (2 * i + 3) ^ x >> 15) & MASK


def define_values(count):
    return [f"x = x * {2 * i + 3}u ^ x >> 15; uint v{i} = x;" for i in range(count)]


def fold_values(count):
    return [f"x = x * 31u ^ v{i};" for i in reversed(range(count))]


def expected(x, count, rotations):
    values = []
    for i in range(count):
        x = step(x, i)
        values.append(x)
    for _ in range(rotations):
        values = [(v + i % 2) & MASK for i, v in enumerate(values[1:] + values[:1])]
    for value in reversed(values):
        x = (x * 31 ^ value) & MASK
    return x


def rotate_values(count, rounds):
    moves = [f"v{i} = v{i + 1} + {i % 2}u;" for i in range(count - 1)]
    return [f"for (uint i = 0u; i < {rounds}; i++) {{ uint first = v0;", *moves,
            f"v{count - 1} = first + {(count - 1) % 2}u; }}"]


class SpillTest(support.CommandTest):
    def run_shader(self, start, body, result_of):
        probes = [f"probe ssbo uint 1 {4 * lane} == {result_of(lane)}"
                  for lane in (0, 1, 31, 34, 63, 64, 517, LANES - 1)]
        path = self.write("spill.shader_test", SHADER.format(
            lanes=LANES, start=start, body="\n".join(body), size=4 * LANES,
            probes="\n".join(probes)))
        for target, size in (("gfx1030", "32"), ("gfx1030", "64"), ("g13", "32"),
                             ("tgl", "16"), ("dg2", "16")):
            if target not in support.targets():
                continue
            env = {"TEPUI_SUBGROUP_SIZE": size, "TEPUI_DEBUG": "validate,log", "TEPUI_CACHE": "0"}
            self.assertIn("PASS", self.tepui("run", "-t", target, path, env=env).stdout)

    def test_vector_slots_beyond_the_offset_field(self):
        self.run_shader("seed + id", define_values(700) + fold_values(700),
                        lambda lane: expected(7 + lane, 700, 0))

    def test_scalar_slots_beyond_the_lanes_used_in_a_divergent_branch(self):
        body = [*define_values(2300), "if (id % 2u == 1u) {", *fold_values(2300),
                "results[id] = x; return; }", "x = 5u;"]
        self.run_shader("seed", body, lambda lane: expected(7, 2300, 0) if lane % 2 else 5)

    def test_vector_phis_rotate_through_memory_in_a_divergent_loop(self):
        body = define_values(200) + rotate_values(200, "id % 5u") + fold_values(200)
        self.run_shader("seed + id", body, lambda lane: expected(7 + lane, 200, lane % 5))

    def test_scalar_phis_rotate_through_lanes(self):
        body = define_values(200) + rotate_values(200, "rounds") + fold_values(200)
        self.run_shader("seed", body, lambda lane: expected(7, 200, 3))
