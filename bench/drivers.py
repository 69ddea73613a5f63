"""Starts a program on Tepui's Vulkan driver, or on a peer."""

import argparse
import os
import pathlib
import platform
import shlex
import sys

import release

STOCK_DRIVERS = {"gfx1030": "radeon", "tgl": "intel", "dg2": "intel"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--peer", metavar="COMMAND",
                        help="starts a program on the peer: 'env VK_ICD_FILENAMES=icd.json'")


def peer(args: argparse.Namespace, build: pathlib.Path) -> list[str]:
    """What to put before a command."""
    if args.peer:
        return shlex.split(args.peer)
    if args.target not in STOCK_DRIVERS:
        sys.exit(f"Debian 12 has no driver for {args.target}; name one with --peer")
    icd = f"/usr/share/vulkan/icd.d/{STOCK_DRIVERS[args.target]}_icd.{platform.machine()}.json"
    # Without nonggc RADV compiles culling code into vertex shaders, which would flatter Tepui.
    return ["env", f"VK_ICD_FILENAMES={icd}", "RADV_DEBUG=nonggc",
            str(release.tepui(build)), "sim", "-t", args.target, "--"]


def tepui(args: argparse.Namespace, build: pathlib.Path) -> list[str]:
    return ["env", f"VK_ICD_FILENAMES={build / 'src' / 'vulkan' / 'tepui_icd.json'}",
            f"TEPUI_SIM={args.target}"]


def environment() -> dict[str, str]:
    """Without the settings that would change what is measured."""
    return {name: value for name, value in os.environ.items()
            if name not in ("VK_DRIVER_FILES", "VK_INSTANCE_LAYERS", "TEPUI_DEBUG")
            } | {"NODEVICE_SELECT": "1"}
