"""What tests that drive programs share: where things are, and the environments they need."""

import functools
import json
import os
import pathlib
import platform
import subprocess
import tempfile
import unittest
from typing import Mapping

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("TEPUI_BUILD", ROOT / "build")).resolve()
TEPUI = BUILD / "src" / "tools" / "tepui"
CASES = ROOT / "tests" / "cases"

VALIDATION_LAYER = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}

Argument = str | pathlib.Path
Outcome = subprocess.CompletedProcess[str]


@functools.cache
def is_sanitized() -> bool:
    options = json.loads((BUILD / "meson-info" / "intro-buildoptions.json").read_text())
    return any(o["name"] == "b_sanitize" and "address" in o["value"] for o in options)


@functools.cache
def targets() -> list[str]:
    """Those that this build has."""
    listing = subprocess.check_output([TEPUI, "targets"], text=True, env=clean_environment())
    return [line.split()[0] for line in listing.splitlines()]


@functools.cache
def preload_environment() -> dict[str, str]:
    """For a process that loads the shim or our driver: ASan's runtime must come before them."""
    if not is_sanitized():
        return {}
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    return {"LD_PRELOAD": runtime}


def stock_driver(name: str) -> dict[str, str]:
    """Selects one of Debian's Vulkan drivers, such as lvp or radeon. They leak."""
    return {"VK_ICD_FILENAMES": f"/usr/share/vulkan/icd.d/{name}_icd.{platform.machine()}.json",
            "MESA_SHADER_CACHE_DISABLE": "true", "ASAN_OPTIONS": "detect_leaks=0:exitcode=99"}


def installation() -> pathlib.Path:
    """The prefix of an installed release build. Without one, the test is skipped."""
    if "TEPUI_PREFIX" not in os.environ:
        raise unittest.SkipTest("TEPUI_PREFIX does not name an installed release build")
    return pathlib.Path(os.environ["TEPUI_PREFIX"]).resolve()


def compute_cases() -> list[pathlib.Path]:
    reports = [p for p in CASES.glob("reports/*.shader_test") if not p.stem.endswith("-gfx")]
    return sorted([*CASES.glob("compute/*.shader_test"), *reports])


def graphics_cases() -> list[pathlib.Path]:
    return sorted([*CASES.glob("graphics/*.shader_test"), *CASES.glob("reports/*-gfx.shader_test")])


def clean_environment() -> dict[str, str]:
    """Without the user's choice of drivers. A sanitizer's report must not pass for a refusal."""
    kept = {name: value for name, value in os.environ.items()
            if not name.startswith(("VK_", "TEPUI_", "RADV_"))}
    return kept | {"NODEVICE_SELECT": "1", "ASAN_OPTIONS": "exitcode=99",
                   "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1:exitcode=99"}


class CommandTest(unittest.TestCase):
    """Each test runs commands in an empty folder of its own."""

    def setUp(self) -> None:
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def write(self, name: str, contents: str | bytes) -> pathlib.Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def command(self, *words: Argument, status: int | None = 0,
                env: Mapping[str, str] | None = None) -> Outcome:
        """Runs a program and, unless `status` is None, checks its exit status."""
        outcome = subprocess.run(words, cwd=self.folder, env={**clean_environment(), **(env or {})},
                                 stdin=subprocess.DEVNULL, capture_output=True, text=True,
                                 errors="replace", timeout=300)
        if status is not None:
            self.assertEqual(outcome.returncode, status,
                             f"\n{outcome.stdout[-4000:]}{outcome.stderr[-4000:]}")
        return outcome

    def tepui(self, *words: Argument, status: int | None = 0,
              env: Mapping[str, str] | None = None) -> Outcome:
        return self.command(TEPUI, *words, status=status, env=env)
