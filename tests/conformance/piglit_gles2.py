"""piglit's GLSL ES 1.00 tests and its programs for OpenGL ES 2.0, on our OpenGL ES."""

import pathlib
import re

from piglit import result_of
from suite import Launcher, Result, Suite, find_program, require_section, scripts_under

COMPILER_TESTS = "tests/spec/glsl-es-1.00"
# Programs that need arguments. The first two run the scripts and the compiler tests.
RUNNERS = {"shader_runner_gles2", "glslparsertest_gles2", "built-in-constants_gles2"}
CONSTANTS = "tests/spec/glsl-es-1.00/minimum-maximums.txt"


def is_for_es2(script: str) -> bool:
    return any(re.fullmatch(r"GLSL ES\s*>=\s*1\.00?", line) for line in require_section(script))


def compiler_arguments(path: pathlib.Path) -> list[str]:
    config = dict(re.findall(r"(\w+): *(.*\S)", path.read_text().partition("[end config]")[0]))
    link = ["--check-link"] if config.get("check_link") == "true" else []
    return [config["expect_result"], "1.00", *link, *config.get("require_extensions", "").split()]


class PiglitGles2(Suite):
    def __init__(self, path: pathlib.Path, program: str | None, launcher: Launcher):
        super().__init__(path, program, launcher)
        find_program(path / "bin" / "shader_runner_gles2")
        self.variables = launcher.egl_variables() | {"PIGLIT_PLATFORM": "surfaceless_egl"}

    def tests(self) -> list[str]:
        scripts = [name for name in scripts_under(self.path, ".shader_test")
                   if is_for_es2((self.path / name).read_text(errors="replace"))]
        shaders = [f"{COMPILER_TESTS}/{name}" for suffix in (".frag", ".vert")
                   for name in scripts_under(self.path / COMPILER_TESTS, suffix)]
        programs = [f"bin/{name}" for name in scripts_under(self.path / "bin", "_gles2")
                    if name not in RUNNERS]
        return [*scripts, *shaders, CONSTANTS, *programs]

    def command(self, test: str) -> list[str]:
        if test.endswith((".frag", ".vert")):
            return ["bin/glslparsertest_gles2", test, *compiler_arguments(self.path / test)]
        runner = ([] if test.startswith("bin/") else ["bin/built-in-constants_gles2"]
                  if test == CONSTANTS else ["bin/shader_runner_gles2"])
        return [*runner, test, "-auto", "-fbo"]

    def run(self, tests: list[str], launcher: Launcher) -> list[Result]:
        outcome = launcher.run(self.command(tests[0]), self.path, self.variables)
        verdict = re.search(r'(?m)^PIGLIT: \{"result": "(\w+)" ?\}$', outcome.output)
        if not verdict or outcome.exit_status not in (0, 1):
            return [outcome.without_verdict()]
        return [result_of(verdict[1], outcome)]
