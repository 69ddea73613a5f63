#!/usr/bin/python3
"""Writes a C initialiser for each format of Vulkan 1.0, from vk.xml: format_table.py XML OUTPUT."""

import pathlib
import sys
import xml.etree.ElementTree as ET


def row(element: ET.Element) -> str:
    name = element.attrib["name"]
    bits = {c.attrib["name"]: c.attrib["bits"].replace("compressed", "8")
            for c in element.findall("component")}
    channels = ", ".join(bits.get(channel, "0") for channel in "RGBA")
    compressed = "true" if element.get("compressed") else "false"
    return (f'{{{name}, "{name.removeprefix("VK_FORMAT_")}", {element.attrib["blockSize"]}, '
            f'{compressed}, {{{channels}}}, {bits.get("D", 0)}, {bits.get("S", 0)}}},\n')


def main() -> None:
    registry = ET.parse(sys.argv[1])
    core = {e.get("name") for e in registry.findall("enums[@name='VkFormat']/enum")}
    rows = [row(e) for e in registry.findall("formats/format") if e.get("name") in core]
    pathlib.Path(sys.argv[2]).write_text("".join(rows))


if __name__ == "__main__":
    main()
