"""Puts known faults into a temporary copy of the source, one at a time, and checks that each is
caught: by the program generator, or by the unit test that guards against it.
"""

import argparse
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile

from faults import FAULTS, Fault

ROOT = pathlib.Path(__file__).resolve().parents[2]
GENERATOR = "generator/tepui_generate"
JOBS = str(os.cpu_count() or 1)


class Failure(Exception):
    pass


def run(*command: str | pathlib.Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace")


def require(*command: str | pathlib.Path) -> None:
    outcome = run(*command)
    if outcome.returncode != 0:
        raise Failure(f"{command[0]} failed:\n{outcome.stdout[-4000:]}")


def copy_source(tree: pathlib.Path) -> None:
    for entry in ROOT.iterdir():
        if entry.is_file():
            shutil.copy(entry, tree)
        elif (entry / "meson.build").exists() or entry.name in ("bin", "docs", "include"):
            shutil.copytree(entry, tree / entry.name)
    require("meson", "setup", tree / "build", tree, "-Dtests=true", "-Doptimization=1",
            "-Ddebug=false")


def first_failure(tree: pathlib.Path, fault: Fault, programs: int) -> str | None:
    """Builds the tree as it is, and runs what should catch the fault."""
    series = ("-t", fault.drawn_on, "--graphics") if fault.drawn_on else ("-t", "gfx1030")
    program, *arguments = fault.unit_test or (
        GENERATOR, *series, "-n", str(programs), "-j", JOBS, "--max-failures", "1")
    require("ninja", "-C", tree / "build", f"tests/{program}")
    outcome = run(tree / "build" / "tests" / program, *arguments)
    if outcome.returncode == 0:
        return None
    lines = [line for line in outcome.stdout.splitlines() if line.startswith("FAIL")]
    return lines[0].removeprefix("FAIL ") if lines else f"exit status {outcome.returncode}"


def try_fault(tree: pathlib.Path, fault: Fault, programs: int) -> str | None:
    path = tree / "src" / fault.path
    original = path.read_text()
    if original.count(fault.right) != 1:
        raise Failure(f"src/{fault.path} no longer has one place for \"{fault.name}\"")
    path.write_text(original.replace(fault.right, fault.wrong))
    try:
        return first_failure(tree, fault, programs)
    finally:
        path.write_text(original)


def check_faults(tree: pathlib.Path, faults: list[Fault], programs: int) -> bool:
    print("building and testing a copy without faults", file=sys.stderr)
    copy_source(tree)
    for fault in {(fault.unit_test, fault.drawn_on): fault for fault in faults}.values():
        if failure := first_failure(tree, fault, programs):
            raise Failure(f"it fails with no fault put in: {failure}")

    caught = 0
    for fault in faults:
        failure = try_fault(tree, fault, programs)
        caught += failure is not None
        print(f"{'PASS' if failure else 'FAIL'} {fault.name}: {(failure or 'not caught')[:160]}",
              flush=True)
    print(f"{caught} of {len(faults)} faults caught")
    return caught == len(faults)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bin/inject-faults", description=__doc__)
    parser.add_argument("words", nargs="*", help="try only the faults with one of these words")
    parser.add_argument("-n", "--programs", type=int, default=3000,
                        help="the most programs to generate for one fault (3000)")
    options = parser.parse_args()
    faults = [f for f in FAULTS if not options.words or any(w in f.name for w in options.words)]
    if not faults:
        parser.error("no fault has such a name")

    with tempfile.TemporaryDirectory(prefix="tepui-faults-") as tree:
        try:
            return 0 if check_faults(pathlib.Path(tree), faults, options.programs) else 1
        except (Failure, OSError) as failure:
            print(f"bin/inject-faults: {failure}", file=sys.stderr)
            return 1


if __name__ == "__main__":
    sys.exit(main())
