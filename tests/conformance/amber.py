"""The Amber scripts of the Khronos CTS, outside its fuzz and crash sets.

The CTS keeps a script's SPIR-V version and some of its requirements in C++. Here both are worked
out from the script.
"""

import pathlib
import re

from suite import (Launcher, Outcome, Result, Status, Suite, find_program, require_section,
                   scripts_under)

LEFT_OUT = {"graphicsfuzz", "crash_test", "template.amber"}
SPIRV_VERSIONS = ["spv1.0", "spv1.3", "spv1.4", "spv1.5"]
DECLARED = re.compile(r"(?m)^\s*(?:DEVICE|INSTANCE)_(?:FEATURE|EXTENSION|PROPERTY)\s+(\S+)")
REFUSED_BY_TOOLS = re.compile(r"Invalid shader|Shader assembly failed|error: '")
# Amber uses a format without asking, where the CTS would check first. These are our driver's words.
REFUSED_FORMATS = {
    r"format (\d+): an image cannot have this format": "images",
    r"format (\d+): a storage image cannot have this format": "storage images",
    r"format (\d+) is not one for texel buffers": "texel buffers",
}

# What a script needs if its text matches.
IMPLIED = {
    r"SHADER geometry|\[geometry shader": "geometryShader",
    r"SHADER tessellation|\[tessellation": "tessellationShader",
    r"OpCapability Float64": "shaderFloat64",
    r"GL_EXT_subgroup_uniform_control_flow": "VK_KHR_shader_subgroup_uniform_control_flow",
    r"GL_EXT_maximal_reconvergence": "VK_KHR_shader_maximal_reconvergence",
    r"TARGET_ENV spv1\.6": "Vulkan 1.3",
}


def requirements(script: str) -> set[str]:
    """A feature's name comes without that of its structure."""
    declared = DECLARED.findall(script)
    declared += [line for line in require_section(script) if " " not in line]
    names = {name.rpartition(".")[2] for name in declared if "SubgroupSupported" not in name}
    return names | {name for pattern, name in IMPLIED.items() if re.search(pattern, script)}


def result_of(outcome: Outcome) -> Result:
    if outcome.exit_status == 0:
        return Result(Status.PASS)
    for pattern, use in REFUSED_FORMATS.items():
        if refusal := re.search(pattern, outcome.output):
            return Result(Status.SKIP, f"{use} of VkFormat {refusal[1]}")
    if outcome.exit_status != 1:
        return outcome.without_verdict()
    if lack := re.search(r"\w+ attachment format is not supported", outcome.output):
        return Result(Status.SKIP, lack[0])
    message = outcome.output.partition("\nSummary of Failures")[0]
    return Result(Status.FAIL, Outcome(message, outcome.exit_status).explanation())


class Amber(Suite):
    def __init__(self, path: pathlib.Path, program: str | None, launcher: Launcher):
        super().__init__(path, program, launcher)
        self.program = find_program(program or "amber")
        self.abilities = launcher.vulkan_abilities

    def tests(self) -> list[str]:
        return [name for name in scripts_under(self.path, ".amber")
                if LEFT_OUT.isdisjoint(pathlib.PurePath(name).parts)]

    def run(self, tests: list[str], launcher: Launcher) -> list[Result]:
        script = (self.path / tests[0]).read_text(errors="replace")
        if missing := requirements(script) - self.abilities:
            return [Result(Status.SKIP, ", ".join(sorted(missing)))]

        wants_1_4 = "VK_KHR_spirv_1_4" in script or "spirv1p4" in tests[0]
        fence_timeout = str(int(launcher.timeout * 1000))
        for version in SPIRV_VERSIONS[SPIRV_VERSIONS.index("spv1.4") if wants_1_4 else 0:]:
            outcome = launcher.run([self.program, "-d", "-v", "1.2", "-t", version,
                                    "-f", fence_timeout, f"./{tests[0]}"], self.path)
            if outcome.exit_status != 1 or not REFUSED_BY_TOOLS.search(outcome.output):
                break
        return [result_of(outcome)]
