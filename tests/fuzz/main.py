"""Fuzz Tepui's parsers with libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer.

A run goes on from the corpus that earlier runs left in the build folder, and stops a parser at its
first finding.
"""

import argparse
import os
import pathlib
import re
import shutil
import signal
import subprocess
import sys
import time

import seeds

ROOT = seeds.TESTS.parent
# Clang 14 does not define the macro that makes arenas poison their gaps.
C_ARGS = ("-gline-tables-only -fsanitize=fuzzer-no-link -fno-sanitize-recover=all "
          "-D__SANITIZE_ADDRESS__")
MAX_INPUT_BYTES = {"spirv": 16384, "script": 8192}
USUAL_MAX_INPUT_BYTES = 4096
HANG_SECONDS = 120
SPIRV_TESTS = "tests/spirv/test_spirv"


def build_harnesses(build: pathlib.Path, parsers: list[str]) -> None:
    if not (build / "build.ninja").exists():
        subprocess.run(["meson", "setup", build, ROOT, "-Dtests=true", "-Db_lundef=false",
                        "-Db_sanitize=address,undefined", "-Doptimization=1", "-Ddebug=false",
                        f"-Dc_args={C_ARGS}"], check=True, stdout=sys.stderr,
                       env={"CC": "clang", "CXX": "clang++", **os.environ})
    subprocess.run(["ninja", "-C", build, "tests/fuzz/make_seeds", SPIRV_TESTS,
                    *(f"tests/fuzz/fuzz_{parser}" for parser in parsers)],
                   check=True, stdout=sys.stderr)


def make_seeds(build: pathlib.Path, folder: pathlib.Path) -> None:
    unfinished = folder.with_suffix(".new")
    shutil.rmtree(unfinished, ignore_errors=True)
    seeds.write(build, unfinished, seeds.scripts())
    subprocess.run([build / SPIRV_TESTS], check=True, stdout=subprocess.DEVNULL,
                   env={**os.environ, "SPIRV_SEED_FOLDER": str(unfinished / "spirv")})
    unfinished.rename(folder)


def cpu_seconds(pid: int) -> float:
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def fuzz(build: pathlib.Path, work: pathlib.Path, parser: str, args: argparse.Namespace) -> bool:
    """libFuzzer's own limit is on wall time, which says little on a busy machine."""
    corpus, findings, log = work / "corpus" / parser, work / "findings", work / f"{parser}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(exist_ok=True)
    command = [str(build / f"tests/fuzz/fuzz_{parser}"), f"-seed={args.seed}",
               f"-max_len={MAX_INPUT_BYTES.get(parser, USUAL_MAX_INPUT_BYTES)}",
               f"-timeout={HANG_SECONDS}", "-print_final_stats=1", "-print_funcs=0",
               f"-artifact_prefix={findings}/{parser}-", str(corpus), str(work / "seeds" / parser)]
    environment = {"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ, "TMPDIR": str(work)}
    used = 0.0
    with log.open("w") as output:
        process = subprocess.Popen(command, stderr=output, env=environment)
        while process.poll() is None:
            used = cpu_seconds(process.pid)
            if used >= args.seconds:
                process.send_signal(signal.SIGUSR1)
            time.sleep(0.5)

    text = log.read_text(errors="replace")
    if process.returncode != 0:
        saved = re.search(r"Test unit written to (.*)", text)
        print(f"FAIL {parser}: after {used:.0f} s; see {log}"
              + (f"\n   {command[0]} {saved[1]}" if saved else ""), flush=True)
        return False
    inputs = re.findall(r"number_of_executed_units: (\d+)", text) or ["0"]
    edges = re.findall(r" cov: (\d+)", text) or ["0"]
    print(f"PASS {parser}: {used:.0f} s of CPU, {inputs[-1]} inputs, {edges[-1]} edges", flush=True)
    return True


def main() -> int:
    cli = argparse.ArgumentParser(prog="bin/fuzz", description=__doc__)
    cli.add_argument("parsers", nargs="*", metavar="PARSER",
                     help=f"any of {', '.join(seeds.PARSERS)}; by default all")
    cli.add_argument("--seconds", type=int, default=600, help="CPU time for each (default: 600)")
    cli.add_argument("--seed", type=int, default=0, help="for libFuzzer; by default it picks one")
    cli.add_argument("--build", type=pathlib.Path, default=ROOT / "build-test/fuzz",
                     help="the build folder (default: build-test/fuzz)")
    cli.add_argument("--no-build", action="store_true", help="use the programs as they are")
    args = cli.parse_args()
    parsers = args.parsers or list(seeds.PARSERS)
    for parser in parsers:
        if parser not in seeds.PARSERS:
            cli.error(f"there is no parser '{parser}'")

    build = args.build.resolve()
    work = build / "fuzzing"
    try:
        if not args.no_build:
            build_harnesses(build, parsers)
        if not (work / "seeds").exists():
            make_seeds(build, work / "seeds")
        results = [fuzz(build, work, parser, args) for parser in parsers]
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"bin/fuzz: {error}", file=sys.stderr)
        return 1
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
