"""Any folder of .shader_test scripts, run by vkrunner itself."""

import pathlib
import re
import tempfile

from suite import (Launcher, Result, Status, Suite, find_program, require_section, scripts_under)

INTEGER_TYPE = re.compile(r"\b(u?int(\d+_t)?|[iu]\d*vec\d)\b")


def with_decimal_integers(script: str) -> str:
    """vkrunner's C version reads hexadecimal only as the bits of a float."""
    def convert(command: re.Match[str]) -> str:
        if not INTEGER_TYPE.search(command[0]):
            return command[0]
        return re.sub(r"\b0x[0-9a-fA-F]+\b", lambda number: str(int(number[0], 16)), command[0])

    shaders, heading, commands = script.partition("\n[test]")
    return shaders + heading + re.sub(r"(?:\\\n|.)+", convert, commands)


class Vkrunner(Suite):
    def __init__(self, path: pathlib.Path, program: str | None, launcher: Launcher):
        super().__init__(path, program, launcher)
        self.program = find_program(program or "vkrunner")
        self.abilities = launcher.vulkan_abilities

    def tests(self) -> list[str]:
        return scripts_under(self.path, ".shader_test")

    def run(self, tests: list[str], launcher: Launcher) -> list[Result]:
        path = self.path / tests[0]
        script = path.read_text(errors="replace")
        with tempfile.TemporaryDirectory() as folder:
            (pathlib.Path(folder) / path.name).write_text(with_decimal_integers(script))
            outcome = launcher.run([self.program, f"./{path.name}"], pathlib.Path(folder))
        verdict = re.search(r'(?m)^PIGLIT: \{"result": "(\w+)"', outcome.output)
        if not verdict or outcome.exit_status not in (0, 1):
            return [outcome.without_verdict()]
        if verdict[1] == "skip":
            missing = [line for line in require_section(script)
                       if line not in self.abilities and not line.startswith(("fbsize", "vulkan"))]
            return [Result(Status.SKIP, ", ".join(missing) or "a newer Vulkan or vkrunner")]
        return [Result(Status.PASS) if verdict[1] == "pass"
                else Result(Status.FAIL, outcome.explanation())]
