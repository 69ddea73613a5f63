#!/usr/bin/python3
"""Generates the OpenGL ES entry points from gl.xml.

The lists below are the only statement of which versions and extensions we have. Each of their
commands gets a prototype and an entry point, so one that is missing fails the link. Commands that
differ only in a vendor's suffix share one function.
"""

import argparse
import re
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

from mako.template import Template  # type: ignore

VERSIONS = ["GL_ES_VERSION_2_0"]

EXTENSIONS = """
    GL_ANGLE_instanced_arrays
    GL_EXT_blend_minmax
    GL_EXT_discard_framebuffer
    GL_EXT_frag_depth
    GL_EXT_instanced_arrays
    GL_EXT_map_buffer_range
    GL_EXT_shader_texture_lod
    GL_EXT_texture_format_BGRA8888
    GL_EXT_texture_rg
    GL_EXT_unpack_subimage
    GL_KHR_debug
    GL_OES_depth24
    GL_OES_depth_texture
    GL_OES_depth_texture_cube_map
    GL_OES_element_index_uint
    GL_OES_fbo_render_mipmap
    GL_OES_mapbuffer
    GL_OES_packed_depth_stencil
    GL_OES_required_internalformat
    GL_OES_rgb8_rgba8
    GL_OES_standard_derivatives
    GL_OES_surfaceless_context
    GL_OES_texture_float
    GL_OES_texture_half_float
    GL_OES_texture_half_float_linear
    GL_OES_texture_npot
    GL_OES_vertex_array_object
    GL_OES_vertex_half_float
""".split()

# Registered with Khronos, but absent from gl.xml. They have no commands.
UNLISTED = ["GL_EXT_frag_depth", "GL_OES_depth_texture_cube_map"]


@dataclass
class Command:
    name: str
    function: str
    result: str
    parameters: list[str]
    arguments: list[str]


def describe(command: ET.Element) -> Command:
    name = command.findtext("proto/name", "")
    prototype = "".join(command.findall("proto")[0].itertext())
    parameters = command.findall("param")
    return Command(name=name,
                   function="gles_" + re.sub("(ANGLE|EXT|KHR|OES)$", "", name.removeprefix("gl")),
                   result=prototype.removesuffix(name).strip(),
                   parameters=["".join(parameter.itertext()) for parameter in parameters],
                   arguments=[parameter.findtext("name", "") for parameter in parameters])


def required_commands(registry: ET.Element) -> list[Command]:
    parts = {part.get("name"): part
             for part in registry.findall("feature") + registry.findall("extensions/extension")}
    names = {command.get("name")
             for part in VERSIONS + EXTENSIONS if part not in UNLISTED
             for required in parts[part].findall("require")
             if required.get("api", "gles2") == "gles2"
             for command in required.findall("command")}
    commands = [describe(command) for command in registry.findall("commands/command")
                if command.findtext("proto/name") in names]
    return sorted(commands, key=lambda command: command.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path, help="gl.xml")
    parser.add_argument("template", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    commands = required_commands(ET.parse(arguments.registry).getroot())
    arguments.output.write_text(Template(arguments.template.read_text()).render(
        extensions=EXTENSIONS,
        commands=commands,
        functions={command.function: command for command in commands}.values()))


if __name__ == "__main__":
    main()
