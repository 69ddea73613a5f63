"""The Khronos CTS's dEQP-VK, with whichever of its groups were built."""

import dataclasses
import os
import pathlib
import re
import tempfile

from deqp import outputs_by_test, result_of
from suite import Launcher, Result, SetupError, Status, Suite, find_program

# What --deqp-runmode=txt-caselist writes. Making the list takes minutes.
SAVED_LIST = "dEQP-VK-cases.txt"
OPTIONS = [f"--deqp-log-filename={os.devnull}", "--deqp-log-images=disable",
           "--deqp-log-shader-sources=disable", "--deqp-log-decompiled-spirv=disable",
           "--deqp-log-flush=disable", "--deqp-shadercache=disable"]
# The fuzz and crash sets, and Android's rule that the machine has no layers installed.
LEFT_OUT = r"graphicsfuzz\.|\S*\.crash_test\.|api\.info\.android\.no_layers"
LISTED = re.compile(rf"^TEST: (dEQP-VK\.(?!{LEFT_OUT})\S+)", re.MULTILINE)


class DeqpVk(Suite):
    # A process takes seconds to build its groups, and is stopped when it loses the device.
    batch_size = 2500
    believes_shared_failures = True

    def __init__(self, path: pathlib.Path, program: str | None, launcher: Launcher):
        super().__init__(path, program, launcher)
        self.program = find_program(program or path / "deqp-vk")
        self.launcher = launcher  # with the time limit of one test
        if (path / SAVED_LIST).exists():
            self.all_tests: list[str] = LISTED.findall((path / SAVED_LIST).read_text("utf-8-sig"))
            return
        patient = dataclasses.replace(launcher, timeout=launcher.timeout * 30)
        outcome = patient.run([self.program, *OPTIONS, "--deqp-runmode=stdout-caselist"], path)
        if outcome.exit_status != 0:
            raise SetupError(f"{self.program} lists no tests: {outcome.explanation()}")
        self.all_tests = LISTED.findall(outcome.output)

    def tests(self) -> list[str]:
        """In the order in which the program runs them, whatever order it is given."""
        return self.all_tests

    def run(self, tests: list[str], launcher: Launcher) -> list[Result]:
        with tempfile.NamedTemporaryFile("w") as listing:
            listing.writelines(f"{test}\n" for test in tests)
            listing.flush()
            outcome = self.launcher.run(
                [self.program, *OPTIONS, f"--deqp-caselist-file={listing.name}"], self.path,
                progress="Test case '", fatal="VK_ERROR_DEVICE_LOST")

        outputs = outputs_by_test(outcome.output)
        results = []
        for test in tests:
            if test not in outputs:
                break
            own = dataclasses.replace(outcome, output=outputs[test])
            result = result_of(own.output) or own.without_verdict()
            if result.status == Status.FAIL and own.output.startswith("tepui"):
                result = Result(Status.FAIL, f"{own.explanation()}; {result.detail}")
            results.append(result)
        return results or [outcome.without_verdict()]
