"""The Khronos CTS's dEQP-GLES2, built for its surfaceless platform, on our OpenGL ES."""

import os
import pathlib
import re
import tempfile

from deqp import outputs_by_test, result_of
from suite import Launcher, Result, SetupError, Suite, find_program

MUST_PASS = "gles2-main.txt"
OPTIONS = ["--deqp-surface-type=pbuffer", "--deqp-surface-width=256", "--deqp-surface-height=256",
           f"--deqp-log-filename={os.devnull}", "--deqp-log-images=disable"]
CONFIG = "--deqp-gl-config-name=rgba8888d24s8ms{}"
FUNCTIONAL = re.compile(r"^TEST: (\S+\.functional\.\S+)$", re.MULTILINE)


def samples_for(test: str) -> int:
    return 4 if ".multisample." in test else 0


class DeqpGles2(Suite):
    batch_size = 100

    def __init__(self, path: pathlib.Path, program: str | None, launcher: Launcher):
        super().__init__(path, program, launcher)
        self.program = find_program(program or path / "deqp-gles2")
        self.variables = launcher.egl_variables() | {"EGL_PLATFORM": "surfaceless"}
        outcome = launcher.run([self.program, *OPTIONS, "--deqp-runmode=stdout-caselist"], path,
                               self.variables)
        self.all_tests: list[str] = FUNCTIONAL.findall(outcome.output)
        if not self.all_tests:
            raise SetupError(f"{self.program} lists no tests: {outcome.explanation()}")

    def tests(self) -> list[str]:
        """In the order in which the program runs them, whatever order it is given."""
        listing = self.path / MUST_PASS
        wanted = set(listing.read_text().split() if listing.exists() else self.all_tests)
        return [test for test in self.all_tests if test in wanted]

    def run(self, tests: list[str], launcher: Launcher) -> list[Result]:
        samples = samples_for(tests[0])
        with tempfile.NamedTemporaryFile("w") as listing:
            listing.writelines(f"{test}\n" for test in tests if samples_for(test) == samples)
            listing.flush()
            outcome = launcher.run([self.program, *OPTIONS, CONFIG.format(samples),
                                    f"--deqp-caselist-file={listing.name}"], self.path,
                                   self.variables)

        outputs = outputs_by_test(outcome.output)
        results = []
        for test in tests:
            if not (result := result_of(outputs.get(test, ""))):
                break
            results.append(result)
        return results or [outcome.without_verdict()]
