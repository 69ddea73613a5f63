"""Reads pipeline-bench's output, and pairs Tepui's shaders with the peer's."""

import collections
import csv
import dataclasses
import pathlib
import sys

Row = dict[str, str]
Results = dict[str, list[Row]]  # by pipeline
Pair = tuple[list[Row], list[Row]]  # the peer's rows for a pipeline, and ours

# Vertex code is left out: drivers differ in how much fixed function they put into it.
# Honeykrisp also leaves blending to a separate program, so g13 is compared on compute alone.
COMPARED_STAGES = ("frag", "comp")
COMPUTE_ONLY_TARGETS = ("g13",)
# Where no width is shared, their instructions are compared for each lane.
SIMD_TARGETS = ("tgl", "dg2")


def read(path: pathlib.Path) -> Results:
    results = collections.defaultdict(list)
    try:
        with path.open(newline="") as file:
            for row in csv.DictReader(file):
                results[row["pipeline"]].append(row)
    except (OSError, UnicodeError, KeyError, csv.Error) as error:
        sys.exit(f"{path}: not pipeline-bench's output: {error}")
    return dict(results)


@dataclasses.dataclass
class Shader:
    """One stage of one pipeline: our code, and the peer's at the nearest width."""
    stage: str
    peer: Row
    ours: Row
    peer_widest: int

    def ratio(self, per_lane: bool) -> float:
        lanes = int(self.peer["simd"]) / int(self.ours["simd"]) if per_lane else 1
        return int(self.ours["instructions"]) / int(self.peer["instructions"]) * lanes


def with_preamble(row: Row) -> int:
    others = dict(item.partition("=")[::2] for item in row["other"].split(";"))
    return int(row["instructions"]) + int(others.get("Preamble instructions", 0))


def pair_shaders(peer: list[Row], ours: list[Row], stage: str) -> list[Shader]:
    theirs, mine = ({int(row["simd"]): row for row in rows
                     if row["stage"] == stage and row["instructions"]} for rows in (peer, ours))
    if not theirs or not mine:
        return []
    width = max(mine)
    nearest = min(theirs, key=lambda other: abs(other - width))
    return [Shader(stage, theirs[nearest], mine[width], max(theirs))]


def shaders_of(pairs: list[Pair], target: str) -> list[Shader]:
    stages = ("comp",) if target in COMPUTE_ONLY_TARGETS else COMPARED_STAGES
    return [shader for pair in pairs for stage in stages for shader in pair_shaders(*pair, stage)]


def group(peer: Results, ours: Results) -> dict[str, list[Pair]]:
    """The pipelines that both compiled, by their folder at the top of the corpus."""
    groups = collections.defaultdict(list)
    for name, mine in ours.items():
        theirs = peer.get(name)
        if theirs and theirs[0]["status"] == mine[0]["status"] == "ok":
            groups[name.partition("/")[0] + "/" if "/" in name else "./"].append((theirs, mine))
    return dict(sorted(groups.items()))
