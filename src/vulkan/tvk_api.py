#!/usr/bin/python3
"""Generates the driver's view of the Vulkan API from vk.xml.

The lists below are the only statement of which version and extensions the driver has. Each of
their commands gets a prototype and a row in the dispatch table, so one that is missing fails the
link. An alias shares the function of the command that it names.
"""

import argparse
import re
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

from mako.template import Template  # type: ignore

VERSIONS = ["VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_2"]

EXTENSIONS = """
    VK_EXT_debug_report
    VK_EXT_debug_utils
    VK_EXT_headless_surface
    VK_KHR_device_group_creation
    VK_KHR_external_fence_capabilities
    VK_KHR_external_memory_capabilities
    VK_KHR_external_semaphore_capabilities
    VK_KHR_get_physical_device_properties2
    VK_KHR_get_surface_capabilities2
    VK_KHR_surface
    VK_KHR_wayland_surface
    VK_KHR_xcb_surface
    VK_KHR_xlib_surface

    VK_EXT_depth_clip_enable
    VK_EXT_descriptor_indexing
    VK_EXT_host_query_reset
    VK_EXT_line_rasterization
    VK_EXT_pipeline_creation_cache_control
    VK_EXT_pipeline_creation_feedback
    VK_EXT_provoking_vertex
    VK_EXT_scalar_block_layout
    VK_EXT_separate_stencil_usage
    VK_EXT_shader_demote_to_helper_invocation
    VK_EXT_subgroup_size_control
    VK_KHR_16bit_storage
    VK_KHR_8bit_storage
    VK_KHR_bind_memory2
    VK_KHR_buffer_device_address
    VK_KHR_create_renderpass2
    VK_KHR_dedicated_allocation
    VK_KHR_depth_stencil_resolve
    VK_KHR_descriptor_update_template
    VK_KHR_device_group
    VK_KHR_draw_indirect_count
    VK_KHR_driver_properties
    VK_KHR_dynamic_rendering
    VK_KHR_external_fence
    VK_KHR_external_memory
    VK_KHR_external_semaphore
    VK_KHR_get_memory_requirements2
    VK_KHR_image_format_list
    VK_KHR_imageless_framebuffer
    VK_KHR_maintenance1
    VK_KHR_maintenance2
    VK_KHR_maintenance3
    VK_KHR_maintenance4
    VK_KHR_multiview
    VK_KHR_pipeline_executable_properties
    VK_KHR_relaxed_block_layout
    VK_KHR_sampler_mirror_clamp_to_edge
    VK_KHR_separate_depth_stencil_layouts
    VK_KHR_shader_atomic_int64
    VK_KHR_shader_draw_parameters
    VK_KHR_shader_float16_int8
    VK_KHR_shader_float_controls
    VK_KHR_shader_integer_dot_product
    VK_KHR_shader_non_semantic_info
    VK_KHR_shader_subgroup_extended_types
    VK_KHR_shader_subgroup_uniform_control_flow
    VK_KHR_shader_terminate_invocation
    VK_KHR_spirv_1_4
    VK_KHR_storage_buffer_storage_class
    VK_KHR_swapchain
    VK_KHR_timeline_semaphore
    VK_KHR_uniform_buffer_standard_layout
    VK_KHR_vulkan_memory_model
    VK_KHR_workgroup_memory_explicit_layout
    VK_KHR_zero_initialize_workgroup_memory
""".split()

# Commands with nothing to do: a device group has one device, lines have no stipple, and labels are
# meant for debuggers.
IGNORED = re.compile(r"vkCmdSetDeviceMask|vkCmdSetLineStippleEXT|.*DebugUtilsLabelEXT")

# Members that the structure for their core version names differently.
RENAMED = {
    "supportedStages": "subgroupSupportedStages",
    "supportedOperations": "subgroupSupportedOperations",
    "quadOperationsInAllStages": "subgroupQuadOperationsInAllStages",
}

LEVELS = {
    "VkInstance": "INSTANCE",
    "VkPhysicalDevice": "PHYSICAL_DEVICE",
    "VkDevice": "DEVICE",
    "VkQueue": "DEVICE",
    "VkCommandBuffer": "DEVICE",
}


@dataclass
class Command:
    name: str
    function: str
    result: str
    parameters: str
    level: str
    providers: list[str]  # the extensions that each bring it; none for a core command


@dataclass
class Extension:
    name: str
    version: str
    for_device: bool


@dataclass
class Member:
    """A member of a feature or property structure, and its place in the flat structure."""
    structure: str
    structure_type: str
    path: str
    flat_name: str
    declaration: str


def find_all(parent: ET.Element, path: str) -> list[ET.Element]:
    """Leaves out what is only for Vulkan SC."""
    return [e for e in parent.findall(path) if "vulkan" in e.get("api", "vulkan").split(",")]


def declaration_of(element: ET.Element) -> str:
    parts = [element.text or ""]
    for child in element:
        parts += [child.text or "" if child.tag != "comment" else "", child.tail or ""]
    return " ".join("".join(parts).split())


def applies(requirement: ET.Element) -> bool:
    condition = requirement.get("depends", requirement.get("extension", requirement.get("feature")))
    if condition is None:
        return True
    return any(set(re.findall(r"\w+", choice)) <= set(VERSIONS + EXTENSIONS)
               for choice in condition.split(","))


class Registry:
    def __init__(self, path: Path) -> None:
        root = ET.parse(path).getroot()
        self.definitions = {e.get("name") or e.findtext("proto/name") or e.findtext("name"): e
                            for e in find_all(root, "commands/command") + find_all(root, "types/*")}
        self.blocks = {e.attrib["name"]: e for e in
                       find_all(root, "feature") + find_all(root, "extensions/extension")}

    def required(self, tag: str) -> dict[str, list[str]]:
        """Maps each command or type that the driver has to the blocks that require it."""
        names: dict[str, list[str]] = {}
        for block in VERSIONS + EXTENSIONS:
            for requirement in filter(applies, find_all(self.blocks[block], "require")):
                for item in find_all(requirement, tag):
                    names.setdefault(item.attrib["name"], []).append(block)
        return names

    def resolve(self, name: str) -> ET.Element:
        definition = self.definitions[name]
        return self.resolve(definition.attrib["alias"]) if definition.get("alias") else definition

    def extensions(self) -> list[Extension]:
        return [Extension(name, self.version_macro(name),
                          self.blocks[name].get("type") == "device") for name in EXTENSIONS]

    def version_macro(self, extension: str) -> str:
        names = (e.attrib["name"] for e in self.blocks[extension].findall("require/enum"))
        return next(name for name in names if name.endswith("_SPEC_VERSION"))

    def commands(self) -> list[Command]:
        commands = []
        for name, blocks in sorted(self.required("command").items()):
            definition = self.resolve(name)
            parameters = find_all(definition, "param")
            level = LEVELS.get(parameters[0].findtext("type", ""), "GLOBAL")
            commands.append(Command(
                name=name,
                function="tvk_" + definition.findtext("proto/name", "")[2:],
                result=definition.findtext("proto/type", ""),
                parameters=", ".join(map(declaration_of, parameters)),
                level="GLOBAL" if name == "vkGetInstanceProcAddr" else level,
                providers=[] if blocks[0] in VERSIONS else blocks))
        return commands

    def members(self, head: str) -> list[Member]:
        """Those of the structure that heads a chain, and of all that may extend it."""
        structures = {self.resolve(name).get("name"): self.resolve(name)
                      for name in self.required("type") if name in self.definitions}
        members = []
        for name, structure in structures.items():
            if name is None or head not in [name, *structure.get("structextends", "").split(",")]:
                continue
            fields = find_all(structure, "member")
            structure_type = fields[0].attrib["values"]
            prefix, fields = "", fields[2:]
            if name == head:
                prefix = fields[0].findtext("name", "") + "."
                fields = find_all(self.resolve(fields[0].findtext("type", "")), "member")
            for field in fields:
                own_name = field.findtext("name", "")
                flat_name = RENAMED.get(own_name, own_name)
                members.append(Member(name, structure_type, prefix + own_name, flat_name,
                                      declaration_of(field).replace(own_name, flat_name)))
        return members


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path, help="vk.xml")
    parser.add_argument("template", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    registry = Registry(arguments.registry)
    commands = registry.commands()
    functions = list({command.function: command for command in reversed(commands)}.values())
    arguments.output.write_text(Template(arguments.template.read_text()).render(
        extensions=registry.extensions(),
        commands=commands,
        functions=functions,
        ignored=[f for f in functions if IGNORED.fullmatch(f.name)],
        chains={"features": registry.members("VkPhysicalDeviceFeatures2"),
                "properties": registry.members("VkPhysicalDeviceProperties2")}))


if __name__ == "__main__":
    main()
