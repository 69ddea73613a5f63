"""Debian's RADV and ANV judge our flushes, which no result on a simulator could show to be missing.

Both drivers run `barriers` on the simulator. Whatever the stock one waits for or flushes between a
writer and a reader, ours must too, unless a function here gives the reason why not.
"""

import re

from support import BUILD, CommandTest, preload_environment, stock_driver, targets

OUR_DRIVER = {"VK_ICD_FILENAMES": str(BUILD / "src" / "vulkan" / "tepui_icd.json"),
              "TEPUI_CACHE": "0"}
DRAWS = {"fragment", "color", "depth", "indices", "attributes", "indirect-draw"}


def needless_on_amd(writer, reader, ours):
    needless = {"color-metadata", "depth-metadata"}  # nothing is compressed
    if {"end-of-pipe", "wait-memory"} <= ours:
        needless |= {"wait-pixels"}
    # RADV allows for copies by shaders and by draws. Ours is the command processor's, through L2.
    if writer == "copy":
        needless |= {"wait-compute", "end-of-pipe", "wait-memory", "color", "depth"}
    if reader == "copy":
        needless |= {"hold-prefetcher", "vector", "l1"}
    return needless


def needless_on_intel(writer, reader, ours):
    needless = set()
    # ANV copies by drawing. Ours stays in the GPGPU pipeline, where the 3D one's caches are clean.
    if writer not in DRAWS:
        needless |= {"color", "depth", "tiles", "stall-depth", "stall-pixels"}
    if "copy" in (writer, reader) and not DRAWS & {writer, reader}:
        needless |= {"instructions", "state"}
    # ANV gives an indirect draw its first vertex as an attribute, and cannot tell it will not come.
    if reader == "indirect-dispatch":
        needless |= {"vertices", "read-only-l3"}
    return needless


class Flushes(CommandTest):
    def trace(self, target, driver):
        """Maps each writer and reader to the flushes between them."""
        outcome = self.tepui("sim", "-t", target, "--", BUILD / "tests" / "vulkan" / "barriers",
                             env=driver | preload_environment() | {"TEPUI_SIM_TRACE": "1"})
        flushes = {}
        for part in outcome.stderr.split("pair: ")[1:]:
            pair, _, lines = part.partition("\n")
            _, between, _ = re.split("work: .*", lines)
            names = " ".join(re.findall("flush: (.*)", between))
            flushes[tuple(pair.split())] = set(names.split())
        return flushes

    def compare(self, target, judge, needless):
        if target not in targets():
            self.skipTest(f"this build lacks {target}")
        ours, theirs = self.trace(target, OUR_DRIVER), self.trace(target, stock_driver(judge))
        self.assertEqual(len(theirs), 40)
        for pair, wanted in theirs.items():
            with self.subTest(pair):
                self.assertTrue(wanted)
                self.assertEqual(wanted - ours[pair] - needless(*pair, ours[pair]), set())

    def test_gfx1030(self):
        self.compare("gfx1030", "radeon", needless_on_amd)

    def test_tgl(self):
        self.compare("tgl", "intel", needless_on_intel)

    def test_dg2(self):
        self.compare("dg2", "intel", needless_on_intel)
