"""piglit's GLSL 1.10 and 1.20 shader tests that need no extension, through Mesa's Zink."""

import pathlib
import re

from suite import (Launcher, Outcome, Result, SetupError, Status, Suite, find_program,
                   require_section, scripts_under)

STATUSES = {"pass": Status.PASS, "warn": Status.PASS, "skip": Status.SKIP}


def is_selected(script: str) -> bool:
    requirements = require_section(script)
    return (any(re.fullmatch(r"GLSL\s*>=\s*1\.[12]0", line) for line in requirements)
            and not any(re.match(r"GL_(?!MAX_)", line) for line in requirements))


def result_of(verdict: str, outcome: Outcome) -> Result:
    status = STATUSES.get(verdict, Status.FAIL)
    messages = Outcome(re.sub(r"(?m)^PIGLIT.*$", "", outcome.output), outcome.exit_status)
    return Result(status, "" if status == Status.PASS else messages.explanation())


class Piglit(Suite):
    batch_size = 25

    def __init__(self, path: pathlib.Path, program: str | None, launcher: Launcher):
        super().__init__(path, program, launcher)
        self.program = find_program(program or path / "bin" / "shader_runner")
        self.variables = {
            "PIGLIT_PLATFORM": "surfaceless_egl",
            "GALLIUM_DRIVER": "zink",
            "MESA_LOADER_DRIVER_OVERRIDE": "zink",
            "MESA_SHADER_CACHE_DISABLE": "true",
            # Zink takes a CPU device only with this set, and any other only without.
            "LIBGL_ALWAYS_SOFTWARE": str(int("DEVICE_TYPE_CPU" in launcher.vulkan_report)),
        }
        # Where Zink cannot start, Mesa may quietly fall back to a driver that passes everything.
        outcome = launcher.run([find_program(path / "bin" / "glinfo")], variables=self.variables)
        if not re.search(r"GL_RENDERER = zink", outcome.output):
            raise SetupError(f"Zink does not start on this driver: {outcome.explanation()}")

    def tests(self) -> list[str]:
        return [name for name in scripts_under(self.path, ".shader_test")
                if is_selected((self.path / name).read_text(errors="replace"))]

    def run(self, tests: list[str], launcher: Launcher) -> list[Result]:
        options = ["-auto", "-fbo"] + (["-report-subtests"] if len(tests) > 1 else [])
        outcome = launcher.run([self.program, *tests, *options], self.path, self.variables)
        verdicts = re.findall(r'(?m)^PIGLIT: \{.*: "(\w+)" ?\}+$', outcome.output)
        if not verdicts or (len(tests) == 1 and outcome.exit_status not in (0, 1)):
            return [outcome.without_verdict()]
        return [result_of(verdict, outcome) for verdict in verdicts[:len(tests)]]
