"""Faulty shaders, each with its corrected twin.

`[[wrong|right]]` is where the two differ. A line that must be reported ends in `//! KIND`, which
`: TEXT` may follow for words that the report must hold.
"""

import re
from dataclasses import dataclass

COMPUTE = """[require]
vulkan 1.2
{requires}
[compute shader]
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 32, local_size_y = 3) in;
layout(binding = 0) buffer Data {{ uint count; uint data[]; }};
layout(binding = 1) coherent buffer Exchange {{ uint done; uint parts[4]; uint total; }};
layout(binding = 2) uniform Settings {{ uvec4 table[3]; uint zero; }} settings;
layout(push_constant) uniform Push {{ uint weights[4]; }};
#define id gl_LocalInvocationIndex
#define gid (gl_WorkGroupID.x * 96 + id)
{declarations}
void main() {{{body}
}}
[test]
ssbo 0 772
ssbo 1 24
ubo 2 64
compute 2 1 1
"""

GRAPHICS = """[require]
fbsize 16 16
fragmentStoresAndAtomics
[vertex shader]
#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 shade;
layout(location = 1) out vec2 unread;
void main() {{{vertex}
}}
[fragment shader]
#version 450
layout(location = 0) in vec2 shade;
layout(location = 0) out vec4 color;
layout(binding = 0) buffer Data {{ uint data[]; }};
void main() {{{fragment}
}}
[test]
ssbo 0 1024
draw rect -1 -1 2 2
draw rect -1 -1 2 2
"""


@dataclass
class Fault:
    name: str
    text: str

    def script(self, corrected: bool) -> str:
        return re.sub(r"\[\[([^[|]*)\|(.*?)]]", r"\2" if corrected else r"\1", self.text)

    def expected(self) -> dict[tuple[int, str], str]:
        """The words that each line and kind must have."""
        found = {}
        for number, line in enumerate(self.text.splitlines(), 1):
            for kind, _, words in re.findall(r"//! ([a-z ]+)(: (.*))?", line):
                found[number, kind] = words.strip()
        return found


def compute(name: str, declarations: str, body: str, requires: str = "") -> Fault:
    return Fault(name, COMPUTE.format(declarations=declarations, body=body, requires=requires))


def graphics(name: str, vertex: str = "gl_Position = position; shade = position.xy;",
             fragment: str = "color = shade.xyxy;") -> Fault:
    return Fault(name, GRAPHICS.format(vertex=vertex, fragment=fragment))


TILE = "shared uint tile[96];"

RACES = [
    compute("no-barrier", TILE, """
        tile[id] = 0; barrier();
        tile[id] = id; //! race: a write of tile
        [[|barrier();]]
        data[gid] = tile[95 - id];"""),
    compute("neighbour-in-one-subgroup", TILE, """
        tile[id] = id; //! race
        [[memoryBarrierShared();|subgroupBarrier();]]
        data[gid] = tile[id ^ 1];"""),
    compute("subgroup-barrier-is-too-little", TILE, """
        tile[id] = 0; barrier();
        tile[id] = id; //! race
        [[subgroupBarrier();|barrier();]]
        data[gid] = tile[95 - id];"""),
    compute("overwritten-in-the-next-trip", TILE, """
        uint sum = 0;
        for (uint i = 0; i < 3 + settings.zero; i++) {
            tile[id] = id + i; //! race
            barrier();
            sum += tile[(id + 40) % 96];
            [[|barrier();]]
        }
        data[gid] = sum;"""),
    compute("shared-counter", "shared uint n;", """
        if (id == 0) n = 0;
        barrier();
        [[n += 1;|atomicAdd(n, 1);]] //! race
        barrier();
        data[gid] = n;"""),
    compute("cleared-beside-atomics", "shared uint n;", """
        if (id == 0) n = 0; //! race: an atomic write
        [[|barrier();]]
        atomicAdd(n, 1);"""),
    compute("bytes", "shared uint8_t bytes[96]; shared u64vec2 wide[96];", """
        bytes[id [[/ 2|]] ] = uint8_t(id); //! race: bytes
        wide[id / 2][ [[1|id & 1]] ] = id; //! race: wide""",
            "shaderInt8\nshaderInt64"),
    compute("one-value-from-all", "shared bool any;", """
        any = [[id > 5|true]]; //! race
        barrier();
        data[gid] = uint(any);"""),
    compute("buffer-counter", "", """
        [[count++;|atomicAdd(count, 1);]] //! race: count"""),
    compute("retry-loop", "", """
        uint seen = count, old;
        do {
            old = seen;
            seen = [[atomicExchange(count,|atomicCompSwap(count, old,]] 1); //! race
        } while (seen != old);"""),
    compute("buffer-between-workgroups", "", """
        data[ [[id|gid]] ] = gid; //! race: nothing orders them"""),
    compute("buffer-within-a-workgroup", "", """
        uint next = data[gid ^ 1];
        [[|memoryBarrierBuffer(); barrier();]]
        data[gid] = next + id; //! race: no barrier"""),
    compute("barrier-does-not-reach-other-workgroups", "", """
        data[gid] = id; //! race
        memoryBarrierBuffer(); barrier();
        if (gid == 0) total = data[ [[100|90]] ];"""),
    compute("last-workgroup-sums", "", """
        if (id != 0) return;
        parts[gl_WorkGroupID.x] = gid; //! race
        [[|memoryBarrierBuffer();]]
        if (atomicAdd(done, 1) == 1) { memoryBarrierBuffer(); total = parts[0] + parts[1]; }"""),
    compute("flag-with-release", "shared uint flag, message;", """
        if (id == 0) flag = 0;
        barrier();
        if (id == 0) message = 7; //! race
        if (id == 0) atomicStore(flag, 1u, gl_ScopeWorkgroup, [[0, 0|256, 4]]);
        if (id == 95 && atomicLoad(flag, gl_ScopeWorkgroup, 256, 2) == 1) data[gid] = message;"""),
    graphics("pixels-of-one-row", fragment="""
        uvec2 at = uvec2(gl_FragCoord.xy);
        data[at.y * 16 [[|+ at.x]] ] = at.x; //! race: pixel (
        color = vec4(dFdx(shade.x));"""),
]

UNINITIALISED = [
    compute("accumulator", "", """
        uint sum[[| = 0]];
        for (uint i = 0; i < id; i++) sum += i;
        data[gid] = sum; //! uninitialised: sum is read at"""),
    compute("one-arm", "", """
        float x[[| = 0]];
        if (gid != 133) x = id;
        if (x > 3) //! uninitialised: a branch, in invocation (5,1,0) of workgroup (1,0,0)
            data[gid] = 1;"""),
    compute("switch-and-loop", "", """
        uint a[[| = 1]], b[[| = 2]];
        switch (a) { case 1: data[gid] = 2; } //! uninitialised: a is read
        while (b > id) b--; //! uninitialised: b is read"""),
    compute("component", "", """
        uvec4 v;
        v.xyz = uvec3(id);
        uvec4 copy = v * 2;
        data[gid] = copy.[[w|z]]; //! uninitialised"""),
    compute("array-element", "", """
        uint small[8], large[600];
        for (uint i = 0; i < [[7|8]]; i++) small[i] = i;
        for (uint i = 0; i < [[95|96]] + settings.zero; i++) large[i] = i;
        data[gid] = small[id % 8]; //! uninitialised: small
        data[gid] += large[id]; //! uninitialised: large"""),
    compute("constant-array", "", """
        uint pair[2];
        if ([[id > 3|true]]) pair = uint[](1, 2);
        data[gid] = pair[id % 2]; //! uninitialised"""),
    compute("global-and-member", "struct S { bool b; uint u; float f[2]; } s; uint g;", """
        if ([[id > 0|true]]) { g = 1; s.b = true; }
        s.f[1] = 2;
        if (s.b) data[gid] = uint(s.f[1]); //! uninitialised: s.b
        atomicAdd(count, g); //! uninitialised: g is read"""),
    compute("function", """
        void get(out uint x) { if (id < [[95|96]]) x = 1; }
        uint pick() { if (id < [[95|96]]) return 1; }""", """
        uint x; get(x);
        data[gid] = x; //! uninitialised
        data[gid] = pick(); //! uninitialised"""),
    compute("index", "", """
        uint i[[| = 0]];
        data[gid] = weights[i]; //! uninitialised: an index into weights"""),
    compute("guarded", "", """
        uint x; bool valid = id < 9;
        if (valid) x = id;
        bool large = x > 4;
        uint y = valid ? x : 0;
        if ([[large|valid && large]]) data[gid] = y; //! uninitialised"""),
    compute("shared-tail", TILE, """
        if (id < [[90|96]]) tile[id] = id;
        barrier();
        data[gid] = tile[95 - id]; //! uninitialised: tile is read"""),
    compute("shared-counter-not-cleared", "shared uint n;", """
        [[|if (id == 0) n = 0; barrier();]]
        atomicAdd(n, 1);
        barrier();
        if (n > 5) data[gid] = 1; //! uninitialised"""),
    compute("through-shared", "shared vec2 pairs[96];", """
        vec2 v; v.x = 1;
        pairs[id] = v;
        barrier();
        vec2 other = pairs[id ^ 1];
        data[gid] = uint(other.[[y|x]]); //! uninitialised"""),
    compute("through-a-subgroup", "", """
        uint x;
        if (id % 2 == 0) x = id;
        uint y = subgroupShuffle(x, gl_SubgroupInvocationID [[^ 1|& ~1u]]);
        if (id % 2 == 0) data[gid] = y; //! uninitialised
        uint z = subgroupAdd([[x|y]]);
        if (id == 0) data[gid] = z; //! uninitialised"""),
    graphics("colour", fragment="""
        vec4 sum[[| = vec4(0)]];
        sum += shade.xyxy;
        color = sum; //! uninitialised: sum is read"""),
    graphics("colour-on-one-path", fragment="""
        if (uvec2(gl_FragCoord.xy) != uvec2(3, 9))
            color = vec4(1); //! uninitialised: not by the invocation at pixel (3,9)
        [[|else discard;]]"""),
    graphics("varying", vertex="""
        vec2 v, w; v.x = 1; [[|v.y = 2;]]
        gl_Position = position;
        unread = w;
        shade = v; //! uninitialised: the invocation for vertex"""),
]

BOUNDS = [
    compute("buffer-end", "", """
        data[gid [[+ 1|]] ] = id; //! out of bounds: index 192 into data, whose length is 192"""),
    compute("buffer-start", "", """
        if (gid == 0) total = data[ [[int(gid) - 1|gid]] ]; //! out of bounds: index -1"""),
    compute("buffer-wraps", "", """
        atomicAdd(data[gid [[+ 0x40000000|]] ], 1); //! out of bounds"""),
    compute("array-in-a-buffer", "", """
        data[gid] = settings.table[id % [[4|3]] ].x; //! out of bounds: 3 into settings.table"""),
    compute("buffer-too-small", "layout(binding = 1) buffer Long { uint words[7]; };", """
        data[gid] = words[ [[6|5]] ]; //! out of bounds: at byte 24, where the buffer has 24"""),
    compute("shared", TILE + " shared uint grid[2][48];", """
        tile[id] = grid[id / 48][id % 48] = 0; barrier();
        data[gid] = tile[ [[id + 1|id]] ]; //! out of bounds: index 96 into tile
        data[gid] += grid[0][id [[|/ 2]] ]; //! out of bounds: whose length is 48
        barrier(); atomicAdd(tile[id [[* 4000|]] ], 1); //! out of bounds"""),
    compute("private", "const uint primes[3] = {2, 3, 5};", """
        uint a[4];
        for (int i = 0; i [[<=|<]] 4; i++) a[i] = i; //! out of bounds: index 4 into a
        data[gid] = a[id % 4] + primes[id % [[4|3]] ]; //! out of bounds: index 3"""),
    compute("vector-and-push-constant", "", """
        uvec3 v = uvec3(id);
        data[gid] = v[id % [[4|3]] ]; //! out of bounds
        data[gid] += (v * v)[id % [[4|3]] ]; //! out of bounds
        data[gid] += weights[id [[* 999|% 4]] ]; //! out of bounds: weights"""),
    compute("robust-buffers", "", """
        data[gid + 100] = id; //! out of bounds""", "[[|robustBufferAccess]]"),
    graphics("fragment-array", fragment="""
        float ramp[2] = {shade.x, shade.y};
        color = vec4(ramp[int(gl_FragCoord.x) / [[7|8]] ]); //! out of bounds: pixel (1"""),
]

BARRIERS = [
    compute("in-a-branch", "", """
        if ([[id < 5|gl_WorkGroupID.x == 1]])
            barrier(); //! divergent barrier: 5 of 96"""),
    compute("after-a-return", "", """
        if ([[id|settings.zero]] >= 64) return;
        barrier(); //! divergent barrier: but not invocation (0,2,0)"""),
    compute("in-both-arms", "", """
        if ([[id|gl_WorkGroupID.x]] % 2 == 0) { data[gid] = 1;
            barrier(); //! divergent barrier
        } else
            barrier(); //! divergent barrier"""),
    compute("in-a-loop", "", """
        for (uint i = [[id|0]]; i < 100; i += 96)
            barrier(); //! divergent barrier: 4 of 96"""),
]

BY_CHECK = {"races": RACES, "uninitialised": UNINITIALISED, "bounds": BOUNDS, "barriers": BARRIERS}
