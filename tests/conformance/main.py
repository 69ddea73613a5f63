"""Run an outside test suite against Tepui's drivers, and compare with the expected failures.

The exit status is 1 if a test fails that should not, or passes that is listed as failing.
"bin/conformance merge FILE..." joins what shards saved with --results.
"""

import argparse
import concurrent.futures
import dataclasses
import os
import pathlib
import re
import shutil
import sys
from typing import Iterator

import amber
import deqp_gles2
import deqp_vk
import expectations
import piglit
import piglit_gles2
import vkrunner
from report import Report, Shard, merge
from suite import INTERRUPTED, Launcher, Result, SetupError, Status, Suite

ROOT = pathlib.Path(__file__).resolve().parents[2]
TARGETS = ["gfx1030", "tgl", "dg2", "g13"]
SUITES: dict[str, type[Suite]] = {
    "amber": amber.Amber,
    "deqp-gles2": deqp_gles2.DeqpGles2,
    "deqp-vk": deqp_vk.DeqpVk,
    "piglit": piglit.Piglit,
    "piglit-gles2": piglit_gles2.PiglitGles2,
    "vkrunner": vkrunner.Vkrunner,
}
# Of the time limit, for each test after the first that a process runs.
SHARE_OF_TIMEOUT = 0.1


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive number, not '{text}'")
    return int(text)


def shard(text: str) -> slice:
    numbers = re.fullmatch(r"(\d+)/(\d+)", text)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
        raise argparse.ArgumentTypeError(f"expected K/N with K from 1 to N, not '{text}'")
    return slice(int(numbers[1]) - 1, None, int(numbers[2]))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bin/conformance", description=__doc__)
    add = parser.add_argument
    add("suite", choices=SUITES)
    add("path", type=pathlib.Path, help="the suite's folder")
    device = parser.add_mutually_exclusive_group(required=True).add_argument
    device("-t", "--target", choices=TARGETS, help="Tepui's drivers on that simulated GPU")
    device("--real", action="store_true", help="Tepui's drivers on this machine's GPU")
    device("--system", action="store_true", help="the drivers that the environment chooses")
    add("--program", help="the suite's runner, if it is not in its usual place")
    add("--drivers", type=pathlib.Path, metavar="FOLDER",
        help="Tepui's build folder or prefix (default: that of tepui on PATH, or build-release)")
    add("--expected", type=pathlib.Path, metavar="FILE", help="in place of the committed lists")
    add("--match", default="", metavar="TEXT", help="only tests whose names hold TEXT")
    add("--every", type=positive, default=1, metavar="N", help="only every Nth test")
    add("--shard", type=shard, default="1/1", metavar="K/N", help="only the Kth of N parts")
    add("--results", type=pathlib.Path, metavar="FILE", help="save the results there, for merge")
    add("-j", "--jobs", type=positive, default=1, metavar="N", help="processes at once")
    add("--timeout", type=positive, default=120, metavar="SECONDS", help="for one test")
    add("-v", "--verbose", action="store_true", help="print a line for every test")
    return parser.parse_args()


def default_drivers() -> pathlib.Path:
    if command := shutil.which("tepui"):
        folder = pathlib.Path(command).resolve().parent
        return folder.parent if folder.name == "bin" else folder.parents[1]
    return ROOT / "build-release"


def make_launcher(args: argparse.Namespace) -> Launcher:
    if args.system:
        return Launcher(dict(os.environ), args.timeout, None)

    drivers = (args.drivers or default_drivers()).resolve()
    manifests = [*drivers.glob("src/vulkan/tepui_icd.json"),
                 *drivers.glob("share/vulkan/icd.d/tepui_icd*.json")]
    if not manifests:
        raise SetupError(f"{drivers} is not a build or an installation of Tepui; see --drivers")
    dropped = {"VK_ADD_DRIVER_FILES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE",
               "DISPLAY", "WAYLAND_DISPLAY"}
    if "libtepui_drm_shim" not in os.environ.get("LD_PRELOAD", ""):
        dropped.add("TEPUI_SIM")  # it would win over --real; the shim needs it to play the kernel
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    environment |= {"VK_DRIVER_FILES": str(manifests[0]), "VK_ICD_FILENAMES": str(manifests[0]),
                    "NODEVICE_SELECT": "1", "TEPUI_CACHE": "0",
                    "TEPUI_DEBUG": ",".join(filter(None, [os.environ.get("TEPUI_DEBUG"), "log"]))}
    environment |= {"TEPUI_REAL_GPU": "1"} if args.real else {"TEPUI_SIM": args.target}
    return Launcher(environment, args.timeout, drivers)


def run_batch(suite: Suite, tests: list[str], launcher: Launcher) -> list[tuple[str, Result]]:
    """By default only a pass is believed from a shared process, which a lost device may spoil."""
    results: list[tuple[str, Result]] = []
    while rest := tests[len(results):]:
        timeout = launcher.timeout * (1 + SHARE_OF_TIMEOUT * (len(rest) - 1))
        shared = suite.run(rest, dataclasses.replace(launcher, timeout=timeout))
        for test, result in zip(rest, shared):
            believed = result.status == Status.PASS or suite.believes_shared_failures
            if not believed and len(rest) > 1:
                result = suite.run([test], launcher)[0]
            results.append((test, result))
    return results


def run_all(suite: Suite, tests: list[str], launcher: Launcher,
            jobs: int) -> Iterator[tuple[str, Result]]:
    size = min(suite.batch_size, max(1, -(-len(tests) // jobs)))
    batches = [tests[first:first + size] for first in range(0, len(tests), size)]
    pool = concurrent.futures.ThreadPoolExecutor(jobs)
    try:
        for results in pool.map(lambda batch: run_batch(suite, batch, launcher), batches):
            yield from results
    finally:
        INTERRUPTED.set()
        pool.shutdown(cancel_futures=True)


def run(args: argparse.Namespace) -> int:
    if not args.path.is_dir():
        raise SetupError(f"{args.path} is not a folder")
    if args.results and not args.results.parent.is_dir():
        raise SetupError(f"{args.results.parent} is not a folder")
    expected = (expectations.read(args.expected) if args.expected else {} if args.system
                else expectations.committed(args.suite, args.target or "real"))
    launcher = make_launcher(args)
    suite = SUITES[args.suite](args.path.resolve(), args.program, launcher)
    all_tests = suite.tests()
    tests = [test for test in all_tests if args.match in test][::args.every]
    if not tests:
        raise SetupError(f"{args.path} has no such {args.suite} tests")
    title = f"{args.suite} on {args.target or ('real' if args.real else 'system')}"
    saved = Shard(title, args.shard.start + 1, args.shard.step, len(all_tests), len(tests),
                  expected, {})
    tests = tests[args.shard]

    report = Report(expected, args.verbose)
    for done, (test, result) in enumerate(run_all(suite, tests, launcher, args.jobs), 1):
        report.add(test, result)
        saved.results[test] = result
        if sys.stderr.isatty():
            print(f"{done}/{len(tests)}", end="\r", file=sys.stderr)
    report.finish(len(all_tests) - len(tests))
    if args.results:
        saved.save(args.results)
    return int(report.surprises > 0)


def run_merge(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bin/conformance merge",
                                     description="Report on the shards of runs as a whole.")
    parser.add_argument("files", nargs="+", type=pathlib.Path, help="written by --results")
    parser.add_argument("-v", "--verbose", action="store_true", help="print a line for every test")
    args = parser.parse_args(words)
    return int(merge(args.files, args.verbose) > 0)


def main() -> int:
    try:
        return run_merge(sys.argv[2:]) if sys.argv[1:2] == ["merge"] else run(parse_arguments())
    except (SetupError, OSError) as error:
        print(f"bin/conformance: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
