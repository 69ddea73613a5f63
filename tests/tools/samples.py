"""Small shaders for tests of the command."""

import pathlib
import subprocess
import tempfile

TARGET = "gfx1030"

VERTEX = """#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 uv;
void main() { uv = position.xy * 17.25; gl_Position = position; }
"""

FRAGMENT = """#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(uv, uv.x * uv.y, 1); }
"""


def compute(body: str = "d[0] = d[1] * 12345u;", declarations: str = "") -> str:
    """The declarations are on line 4 and the body on line 5."""
    return ("#version 450\nlayout(local_size_x = 8) in;\n"
            "layout(binding = 0) buffer Data { uint d[]; };\n"
            f"{declarations}\nvoid main() {{ {body} }}\n")


def to_spirv(source: str, stage: str = "comp") -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        output = pathlib.Path(folder, "shader.spv")
        subprocess.run(["glslangValidator", "--quiet", "-V", "--stdin", "-S", stage, "-o", output],
                       input=source, text=True, check=True)
        return output.read_bytes()
