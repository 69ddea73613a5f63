"""Prints docs/vulkan-support.md: what vulkaninfo learns from the driver on each simulated GPU."""

import argparse
import dataclasses
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import textwrap
from typing import Any, Iterable, Mapping

# A letter for each use, in the order that the page explains them.
IMAGE_USES = {"S": "SAMPLED_IMAGE", "F": "SAMPLED_IMAGE_FILTER_LINEAR", "C": "COLOR_ATTACHMENT",
              "B": "COLOR_ATTACHMENT_BLEND", "D": "DEPTH_STENCIL_ATTACHMENT", "W": "STORAGE_IMAGE",
              "A": "STORAGE_IMAGE_ATOMIC"}
BUFFER_USES = {"v": "VERTEX_BUFFER", "t": "UNIFORM_TEXEL_BUFFER", "w": "STORAGE_TEXEL_BUFFER",
               "a": "STORAGE_TEXEL_BUFFER_ATOMIC"}

HEAD = """\
# What the Vulkan driver supports

`bin/vulkan-support BUILD` writes this page from the driver's own answers, and a test keeps it true.
All of it has run only on the simulators. [The driver's manual](vulkan.md) explains the rest.
"""

FORMAT_KEY = """\
| Of an image | | Of a buffer | |
|---|---|---|---|
| `S` | sampled, copied and blitted from | `v` | vertex attribute |
| `F` | filtered | `t` | uniform texel buffer |
| `C`, `B` | colour attachment, blended | `w` | storage texel buffer |
| `D` | depth or stencil attachment | `a` | atomics |
| `W`, `A` | storage image, atomics | | |

Any attachment can also be blitted to and multisampled. Colour formats without compression have the
same uses with linear tiling, for one 2D level and layer with one sample.
"""


@dataclasses.dataclass
class Capabilities:
    instance_extensions: set[str]
    extensions: set[str]
    features: set[str]
    limits: dict[str, Any]
    formats: dict[str, dict[str, list[str]]]  # by name, without its prefix

    def uses(self, format_name: str) -> str:
        features = self.formats.get(format_name, {})
        return "".join(letter for letters, kind in ((IMAGE_USES, "optimalTilingFeatures"),
                                                    (BUFFER_USES, "bufferFeatures"))
                       for letter, use in letters.items()
                       if f"VK_FORMAT_FEATURE_{use}_BIT" in features.get(kind, []))


def instance_extensions(build: pathlib.Path) -> set[str]:
    """The loader mixes its own into vulkaninfo's list, so these come from the driver's table."""
    table = (build / "src" / "vulkan" / "tvk_api.c").read_text()
    return set(re.findall(r'\{\{"(VK_\w+)", \w+\}, false\}', table))


def ask(build: pathlib.Path, target: str, environment: Mapping[str, str]) -> Capabilities:
    env = {name: value for name, value in environment.items() if "DISPLAY" not in name}
    env |= {"VK_ICD_FILENAMES": str(build / "src" / "vulkan" / "tepui_icd.json"),
            "TEPUI_SIM": target, "TEPUI_CACHE": "0", "NODEVICE_SELECT": "1"}
    with tempfile.NamedTemporaryFile() as output:
        subprocess.run(["vulkaninfo", "--json", "-o", output.name], env=env, check=True,
                       capture_output=True)
        device = json.load(output)["capabilities"]["device"]
    return Capabilities(
        instance_extensions(build), set(device["extensions"]),
        {name for group in device["features"].values() for name, has in group.items() if has},
        device["properties"]["VkPhysicalDeviceProperties"]["limits"],
        {name.removeprefix("VK_FORMAT_"): entry["VkFormatProperties"]
         for name, entry in device["formats"].items()})


def paragraph(lead: str, names: Iterable[str]) -> str:
    return textwrap.fill(f"{lead}: " + ", ".join(f"`{n}`" for n in sorted(names)) + ".", 100) + "\n"


def table(targets: Iterable[str], rows: Mapping[str, list[str]]) -> str:
    head = ["", *(f"`{target}`" for target in targets)]
    lines = [head, ["---"] * len(head), *([f"`{name}`", *cells] for name, cells in rows.items())]
    return "".join("| " + " | ".join(line) + " |\n" for line in lines)


def names_section(title: str, sets: Mapping[str, set[str]]) -> list[str]:
    common = set.intersection(*sets.values())
    rows = {name: ["yes" if name in own else "no" for own in sets.values()]
            for name in sorted(set.union(*sets.values()) - common)}
    return [f"## {title}\n", paragraph("On every GPU", common), table(sets, rows)]


def limit_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(limit_text, value))
    if isinstance(value, float):
        return f"{value:g}"
    return re.sub(r"VK_SAMPLE_COUNT_(\d+)_BIT", r"\1", str(value).lower() if value is True
                  or value is False else str(value))


def page(gpus: Mapping[str, Capabilities]) -> str:
    first = next(iter(gpus.values()))
    limits = {name: [limit_text(gpu.limits[name]) for gpu in gpus.values()]
              for name in first.limits if not re.search("Geometry|Tessellation|sparse", name)}
    formats = {name: [gpu.uses(name) for gpu in gpus.values()]
               for name in sorted({name for gpu in gpus.values() for name in gpu.formats})}
    return "\n".join([
        HEAD, "## Instance extensions\n", paragraph("Always", first.instance_extensions),
        *names_section("Device extensions", {t: gpu.extensions for t, gpu in gpus.items()}),
        *names_section("Features", {t: gpu.features for t, gpu in gpus.items()}),
        "## Formats\n", FORMAT_KEY, table(gpus, formats), "## Limits\n", table(gpus, limits)])


def main() -> None:
    parser = argparse.ArgumentParser(prog="vulkan-support", description=__doc__)
    parser.add_argument("build", type=pathlib.Path, help="a build without sanitizers")
    build = parser.parse_args().build.resolve()
    try:
        listing = subprocess.check_output([build / "src" / "tools" / "tepui", "targets"], text=True)
        targets = [line.split()[0] for line in listing.splitlines()]
        print(page({target: ask(build, target, os.environ) for target in targets}), end="")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"vulkan-support: {error}")


if __name__ == "__main__":
    main()
