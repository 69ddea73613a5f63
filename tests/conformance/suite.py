"""What a suite's module implements, and how it starts the suite's programs."""

import abc
import codecs
import contextlib
import enum
import functools
import os
import pathlib
import re
import select
import shutil
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from typing import Iterable

# Set to end the programs that other threads are waiting for.
INTERRUPTED = threading.Event()
POLL_SECONDS = 0.5


class SetupError(Exception):
    """The run cannot start. The message is for the user."""


class Status(enum.StrEnum):
    PASS = "pass"
    SKIP = "skip"
    FAIL = "fail"
    CRASH = "crash"
    TIMEOUT = "timeout"

    @property
    def is_failure(self) -> bool:
        return self not in (Status.PASS, Status.SKIP)


@dataclass(frozen=True)
class Result:
    status: Status
    detail: str = ""  # for a skip, what is missing


@dataclass(frozen=True)
class Outcome:
    """Of one process."""
    output: str  # both streams
    exit_status: int | None  # None if it was stopped for taking too long

    def explanation(self) -> str:
        """Our driver's or simulator's first message, or else the program's last lines."""
        lines = [line.strip() for line in self.output.splitlines() if line.strip()]
        ours = [line for line in lines if line.startswith("tepui")]
        return " ".join(ours[:1] or lines[-4:])[:400]

    def without_verdict(self) -> Result:
        if self.exit_status is None:
            return Result(Status.TIMEOUT)
        death = (signal.strsignal(-self.exit_status) if self.exit_status < 0
                 else f"exit status {self.exit_status}")
        return Result(Status.CRASH, f"{death}: {self.explanation()}")


@dataclass(frozen=True)
class Launcher:
    """Starts programs with the chosen driver."""
    environment: dict[str, str]
    timeout: float  # seconds
    drivers: pathlib.Path | None  # Tepui's build folder or prefix, unless the system's are used

    def run(self, words: Iterable[str | pathlib.Path], folder: pathlib.Path | None = None,
            variables: dict[str, str] | None = None, progress: str | None = None,
            fatal: str | None = None) -> Outcome:
        """The time limit starts again at the text `progress`. A line with `fatal` is the last."""
        with subprocess.Popen(list(words), cwd=folder, env=self.environment | (variables or {}),
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, process_group=0) as process:
            try:
                return self.follow(process, progress, fatal)
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def follow(self, process: subprocess.Popen[bytes], progress: str | None,
               fatal: str | None) -> Outcome:
        assert process.stdout
        output, unfinished = [], ""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        deadline = time.monotonic() + self.timeout
        status = None
        while (left := deadline - time.monotonic()) > 0:
            if INTERRUPTED.is_set():
                raise KeyboardInterrupt
            if not select.select([process.stdout], [], [], min(left, POLL_SECONDS))[0]:
                continue
            if not (data := os.read(process.stdout.fileno(), 1 << 16)):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    status = process.wait(left)
                break
            *lines, unfinished = (unfinished + decoder.decode(data)).split("\n")
            for line in lines:
                output.append(f"{line}\n")
                if fatal and fatal in line:
                    return Outcome("".join(output), -signal.SIGKILL)
                if progress and progress in line:
                    deadline = time.monotonic() + self.timeout
        return Outcome("".join(output) + unfinished, status)

    def egl_variables(self) -> dict[str, str]:
        """Those that make our EGL the only one, unless the system's drivers are used."""
        if not self.drivers:
            return {}
        manifests = [*self.drivers.glob("src/gallium/frontends/egl/tepui_egl.json"),
                     *self.drivers.glob("share/glvnd/egl_vendor.d/90_tepui.json")]
        if not manifests:
            raise SetupError(f"{self.drivers} has no OpenGL ES driver")
        return {"__EGL_VENDOR_LIBRARY_FILENAMES": str(manifests[0])}

    @functools.cached_property
    def vulkan_report(self) -> str:
        outcome = self.run([find_program("vulkaninfo")])
        if outcome.exit_status != 0:
            raise SetupError(f"vulkaninfo finds no device: {outcome.explanation()}")
        return outcome.output

    @functools.cached_property
    def vulkan_abilities(self) -> frozenset[str]:
        """The names of the extensions, and of the features and properties that are true."""
        pattern = r"^\s*(\w+)\s+(?:= true|: extension revision)"
        return frozenset(re.findall(pattern, self.vulkan_report, re.MULTILINE))


class Suite(abc.ABC):
    batch_size = 1  # tests that one process may run
    believes_shared_failures = False  # else a test that does not pass is run again alone

    def __init__(self, path: pathlib.Path, program: str | None, launcher: Launcher):
        """Raises SetupError if the suite is not at `path`, or cannot run on the driver."""
        self.path = path

    @abc.abstractmethod
    def tests(self) -> list[str]:
        """Names without white space, which do not depend on where the suite is."""

    @abc.abstractmethod
    def run(self, tests: list[str], launcher: Launcher) -> list[Result]:
        """Results for the first of `tests` and any that follow it, in order."""


def find_program(name: str | pathlib.Path) -> pathlib.Path:
    found = shutil.which(name)
    if not found:
        raise SetupError(f"cannot find the program {name}")
    return pathlib.Path(found).resolve()


def scripts_under(folder: pathlib.Path, suffix: str) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob(f"*{suffix}"))


def require_section(script: str) -> list[str]:
    """The lines under [require] in a script of piglit's kind."""
    section = re.search(r"^\[require\](.*?)(?=^\[|\Z)", script, re.MULTILINE | re.DOTALL)
    lines = (line.partition("#")[0].strip() for line in section[1].splitlines()) if section else []
    return [line for line in lines if line]
