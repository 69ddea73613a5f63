"""Finds the build that a benchmark measures."""

import argparse
import pathlib
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-t", "--target", default="gfx1030", help="default: %(default)s")
    add_build_argument(parser)


def add_build_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--build", type=pathlib.Path,
                        help="a finished build; by default a release is built in build-release")


def find_build(args: argparse.Namespace) -> pathlib.Path:
    build: pathlib.Path = args.build or ROOT / "build-release"
    if not args.build:
        if (subprocess.call([ROOT / "bin" / "setup", "--tests"])
                or subprocess.call([ROOT / "bin" / "build", build, "--buildtype=release"])):
            sys.exit(1)
    if not tepui(build).exists():
        sys.exit(f"{build} does not hold a finished build")
    return build.resolve()


def tepui(build: pathlib.Path) -> pathlib.Path:
    return build / "src" / "tools" / "tepui"
