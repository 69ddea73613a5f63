"""Run the tests and the linters against a finished build, and count the results.

A suite is a meson test, a tests/**/test_*.py file, or a linter. A test program reports each test
on a line that starts with PASS, FAIL or SKIP. One that reports none counts as a single test.
"""

import argparse
import concurrent.futures
import dataclasses
import json
import os
import pathlib
import re
import signal
import subprocess
import sys
import time
from typing import Iterator

ROOT = pathlib.Path(__file__).resolve().parent.parent
HARNESS = ROOT / "tests" / "harness"
TIMEOUT_SECONDS = 600
TIDY_FILES_PER_SUITE = 40


@dataclasses.dataclass
class Suite:
    name: str
    command: list[str]
    folder: pathlib.Path = ROOT
    environment: dict[str, str] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass
class Result:
    suite: Suite
    output: str
    seconds: float
    passed: int
    failed: int
    skipped: int


def source_files() -> Iterator[pathlib.Path]:
    """Every file of the project, relative to its root."""
    for top in (".ci", "bench", "bin", "debian/tests", "docs", "examples",
                "include", "src", "tests"):
        for path in sorted((ROOT / top).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                yield path.relative_to(ROOT)


def is_python(path: pathlib.Path) -> bool:
    if path.suffix:
        return path.suffix == ".py"
    return b"python3" in (ROOT / path).read_bytes().partition(b"\n")[0]


def is_shell(path: pathlib.Path) -> bool:
    return not path.suffix and (ROOT / path).read_bytes().startswith(b"#!/bin/sh")


def meson_suites(build: pathlib.Path) -> Iterator[Suite]:
    for test in json.loads((build / "meson-info" / "intro-tests.json").read_text()):
        yield Suite(f"unit/{test['name']}", test["cmd"], pathlib.Path(test["workdir"] or build),
                    test["env"])


def python_suites() -> Iterator[Suite]:
    for path in sorted((ROOT / "tests").rglob("test_*.py")):
        yield Suite(str(path.relative_to(ROOT / "tests").with_suffix("")),
                    [sys.executable, str(HARNESS / "run_unittest.py"), str(path)])


def write_clang_commands(build: pathlib.Path, folder: pathlib.Path) -> set[pathlib.Path]:
    """Copies the compile commands, less flags that only GCC may know. Returns their files."""
    entries = json.loads((build / "compile_commands.json").read_text())
    for entry in entries:
        entry["command"] = re.sub(r" -[fW][\w=,-]+(?= )", "", entry["command"]) + " -w"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    return {(build / entry["file"]).resolve() for entry in entries}


def lint_suites(build: pathlib.Path) -> Iterator[Suite]:
    files = list(source_files())
    c_files = [str(f) for f in files if f.suffix in (".c", ".h", ".cpp")]
    python_files = [f for f in files if is_python(f)]

    yield Suite("lint/clang-format", ["clang-format", "--dry-run", "-Werror", *c_files])
    yield Suite("lint/flake8", [sys.executable, "-m", "flake8", *map(str, python_files)])
    yield Suite("lint/shellcheck", ["shellcheck", *(str(f) for f in files if is_shell(f))])
    yield Suite("lint/manual", ["bin/docs", str(build / "manual")])

    # By folder, because scripts import their neighbours by bare name.
    typed = [f for f in python_files if not f.name.startswith("test_")]
    for folder in sorted({f.parent for f in typed}):
        yield Suite(f"lint/mypy/{folder}",
                    [sys.executable, "-m", "mypy", "--scripts-are-modules",
                     "--cache-dir", str(build / "mypy-cache" / folder),
                     *(str(f) for f in typed if f.parent == folder)],
                    environment={"MYPYPATH": str(HARNESS)})

    # A file that the build does not compile has no known flags; its own test compiles it.
    compiled = write_clang_commands(build, build / "tidy")
    tidied = [f for f in c_files if not f.endswith(".h") and ROOT / f in compiled]
    for start in range(0, len(tidied), TIDY_FILES_PER_SUITE):
        yield Suite(f"lint/clang-tidy/{start // TIDY_FILES_PER_SUITE + 1}",
                    ["clang-tidy", "--quiet", "-p", str(build / "tidy"),
                     *tidied[start:start + TIDY_FILES_PER_SUITE]])


def execute(suite: Suite, environment: dict[str, str]) -> tuple[str, int]:
    try:
        process = subprocess.Popen(suite.command, cwd=suite.folder, text=True, errors="replace",
                                   env=environment | suite.environment, start_new_session=True,
                                   stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                   stderr=subprocess.STDOUT)
    except OSError as error:
        return f"{error}\n", 1
    try:
        return process.communicate(timeout=TIMEOUT_SECONDS)[0], process.returncode
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        return f"{process.communicate()[0]}stopped after {TIMEOUT_SECONDS} s\n", 1


def run(suite: Suite, environment: dict[str, str]) -> Result:
    start = time.monotonic()
    output, status = execute(suite, environment)
    verdicts = re.findall(r"^(PASS|FAIL|SKIP) ", output, re.MULTILINE)
    if status != 0 and "FAIL" not in verdicts:
        output += f"FAIL {suite.name}: exit status {status}\n"
        verdicts.append("FAIL")
    return Result(suite, output, time.monotonic() - start,
                  verdicts.count("PASS") if verdicts else 1,
                  verdicts.count("FAIL"), verdicts.count("SKIP"))


def report(result: Result) -> None:
    print(f"{'FAILED' if result.failed else 'ok':6} {result.suite.name:42} "
          f"{result.passed:4} of {result.passed + result.failed:<4} {result.seconds:6.1f} s")
    for line in result.output.splitlines():
        noise = line.startswith("PASS ") or re.fullmatch(r"\d+ warnings? generated\.", line)
        if line.startswith("SKIP ") or (result.failed and not noise):
            print(f"   {line}")
    sys.stdout.flush()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path, help="a folder built with -Dtests=true")
    parser.add_argument("words", nargs="*", help="run only suites with one of these in their names")
    parser.add_argument("--without", action="append", default=[], metavar="WORD",
                        help="leave out suites with this in their names")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_intermixed_args()
    build = args.build.resolve()
    if not (build / "build.ninja").exists():
        parser.error(f"{args.build} is not a build folder")

    suites = [suite for suite in (*python_suites(), *meson_suites(build), *lint_suites(build))
              if not args.words or any(word in suite.name for word in args.words)]
    suites = [suite for suite in suites if not any(word in suite.name for word in args.without)]
    if not suites:
        parser.error("no suite has such a name")
    environment = {
        **os.environ,
        "TEPUI_BUILD": str(build),
        "PYTHONPATH": str(HARNESS),
        "PYTHONDONTWRITEBYTECODE": "1",
        "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
        "XDG_CACHE_HOME": str(build / "cache"),
    }

    results = []
    with concurrent.futures.ThreadPoolExecutor(args.jobs) as pool:
        pending = [pool.submit(run, suite, environment) for suite in suites]
        try:
            for future in concurrent.futures.as_completed(pending):
                results.append(future.result())
                report(results[-1])
        finally:
            pool.shutdown(cancel_futures=True)

    skipped, failed = sum(r.skipped for r in results), sum(r.failed for r in results)
    if skipped:
        print(f"{skipped} skipped")
    print(f"{sum(r.passed for r in results)} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
