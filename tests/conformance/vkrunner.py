"""Any folder of .shader_test scripts, run by vkrunner itself."""

import pathlib
import re

from suite import (Launcher, Result, Status, Suite, find_program, require_section, scripts_under)


class Vkrunner(Suite):
    def __init__(self, path: pathlib.Path, program: str | None, launcher: Launcher):
        super().__init__(path, program, launcher)
        self.program = find_program(program or "vkrunner")
        self.abilities = launcher.vulkan_abilities

    def tests(self) -> list[str]:
        return scripts_under(self.path, ".shader_test")

    def run(self, tests: list[str], launcher: Launcher) -> list[Result]:
        script = self.path / tests[0]
        outcome = launcher.run([self.program, script])
        verdict = re.search(r'(?m)^PIGLIT: \{"result": "(\w+)"', outcome.output)
        if not verdict or outcome.exit_status not in (0, 1):
            return [outcome.without_verdict()]
        if verdict[1] == "skip":
            missing = [line for line in require_section(script.read_text(errors="replace"))
                       if line not in self.abilities and not line.startswith("fbsize")]
            return [Result(Status.SKIP, ", ".join(missing))]
        return [Result(Status.PASS) if verdict[1] == "pass"
                else Result(Status.FAIL, outcome.explanation())]
