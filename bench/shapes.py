"""Compute shaders that grow in the ways that hurt compilers.

Every value depends on a buffer and reaches a store, so an optimiser cannot delete the work, and
branches hold stores, so it cannot flatten them. They are for compiling only: their stores race.
"""

from typing import Iterable

HEADER = """#version 450
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Data { uint d[1024]; };
"""


def odd(i: int) -> str:
    """A different odd constant for each i, so no two statements are the same."""
    return f"{(i * 2654435761 + 12345) % 2**32 | 1}u"


def shader(body: Iterable[str], functions: Iterable[str] = ()) -> str:
    lines = [*functions, "void main() {", "uint id = gl_LocalInvocationIndex;",
             "uint x = d[id];", *body, "d[id] = x;", "}"]
    return HEADER + "\n".join(lines) + "\n"


def straight(n: int) -> str:
    """N statements in one block, eight values live"""
    body = [f"uint v{i} = d[id + {64 * (i + 1)}u];" for i in range(8)]
    body += [f"v{i % 8} = v{i % 8} * {odd(i)} ^ v{(i + 7) % 8} >> {i % 13 + 1};"
             for i in range(n)]
    return shader(body + [f"x ^= v{i};" for i in range(8)])


def ifs(n: int) -> str:
    """N divergent if/else statements, one after another"""
    return shader(f"if ((x & {1 << i % 31}u) != 0u) {{ d[x >> 22] = x; x *= {odd(i)}; }}"
                  f" else {{ x += x >> 3 ^ {odd(i)}; }}" for i in range(n))


def nest(n: int) -> str:
    """divergent ifs nested N deep (SPIR-V allows 1023)"""
    down = [f"if ((x & {3 << i % 30}u) != 0u) {{ x = x * {odd(i)} + id;" for i in range(n)]
    return shader(down + [f"d[x >> 22] = x; x ^= x >> {i % 13 + 1}; }}" for i in range(n)])


def loops(n: int) -> str:
    """N divergent loops, one after another"""
    return shader(f"for (uint i = x >> 28; i != 0u; i--) x = x * {odd(i)} + d[i];"
                  for i in range(n))


def loopnest(n: int) -> str:
    """divergent loops nested N deep"""
    down = [f"for (uint i{i} = x >> 31; i{i} < d[{i % 1024}]; i{i}++) {{ x = x * {odd(i)} + i{i};"
            for i in range(n)]
    return shader(down + ["x ^= x >> 7; }"] * n)


def phis(n: int) -> str:
    """one loop that carries N values and rotates them"""
    body = [f"uint v{i} = x * {odd(i)};" for i in range(n)]
    body += ["for (uint i = x >> 28; i != 0u; i--) {", "uint first = v0;"]
    body += [f"v{i} = v{i + 1}{' + i' if i % 2 else ''};" for i in range(n - 1)]
    body += [f"v{n - 1} = first ^ d[i];", "}"]
    return shader(body + [f"x = x * 31u ^ v{i};" for i in range(n)])


def live(n: int) -> str:
    """N values live at once: made by a chain, used in reverse order"""
    body = [f"x = x * {odd(i)} ^ x >> 15; uint v{i} = x;" for i in range(n)]
    return shader(body + [f"x = x * 31u ^ v{i};" for i in reversed(range(n))])


def switch(n: int) -> str:
    """a divergent switch with N cases, every fourth falling through"""
    cases = [f"case {i}u: x = x * {odd(i)} + d[{i % 1024}];{'' if i % 4 == 0 else ' break;'}"
             for i in range(n)]
    return shader([f"switch (x % {n + 1}u) {{", *cases, "default: x = ~x;", "}"])


def function(i: int, callees: list[int]) -> str:
    calls = "".join(f" x = f{c}(x);" for c in callees)
    return (f"uint f{i}(uint x) {{ if (x == {odd(i)}) return d[{i % 1024}];"
            f"{calls} return x * {odd(i)} ^ x >> 9; }}")


def callchain(n: int) -> str:
    """calls nested N deep, each function with an early return"""
    functions = [function(i, [i + 1] if i + 1 < n else []) for i in reversed(range(n))]
    return shader(["x = f0(x);"], functions)


def calltree(n: int) -> str:
    """a binary call tree of N functions, each with an early return"""
    functions = [function(i, [c for c in (2 * i + 1, 2 * i + 2) if c < n])
                 for i in reversed(range(n))]
    return shader(["x = f0(x);"], functions)


# Each shape, with a size that a large real shader reaches.
USUAL_SIZE = {straight: 1000, ifs: 50, nest: 8, loops: 10, loopnest: 3, phis: 40, live: 100,
              switch: 30, callchain: 8, calltree: 30}
SHAPES = {shape.__name__: shape for shape in USUAL_SIZE}
