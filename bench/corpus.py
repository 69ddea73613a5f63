"""The pipelines in a folder of SPIR-V.

A compute module is a pipeline. So is a vertex module with a fragment module beside it whose name
has "frag" in place of "vert".
"""

import argparse
import collections
import dataclasses
import pathlib
import re
import struct
import subprocess
import sys
from typing import Iterator

MAGIC = b"\x03\x02\x23\x07"
OP_ENTRY_POINT, OP_SPEC_CONSTANT, OP_SPEC_CONSTANT_COMPOSITE = 15, 50, 51
OP_VARIABLE, OP_DECORATE = 59, 71
SPEC_ID, BUILT_IN, LOCATION = 1, 11, 30
WORKGROUP_SIZE = 25
INPUT, OUTPUT = 1, 3
STAGES = {0: "vert", 4: "frag", 5: "comp"}
FALLBACK_WORKGROUP_WIDTH = 128


@dataclasses.dataclass
class Pipeline:
    name: str
    files: list[str]  # relative to the corpus
    constants: list[str]  # ID=VALUE


@dataclasses.dataclass
class Shader:
    path: pathlib.Path
    options: list[str]


class Module:
    def __init__(self, path: pathlib.Path) -> None:
        data = path.read_bytes()
        if not data.startswith(MAGIC) or len(data) % 4:
            raise ValueError("not little-endian SPIR-V")
        words = struct.unpack(f"<{len(data) // 4}I", data)
        self.operands: dict[int, list[tuple[int, ...]]] = collections.defaultdict(list)
        at = 5
        while at < len(words):
            length = words[at] >> 16
            if not 0 < length <= len(words) - at:
                raise ValueError(f"a bad instruction at word {at}")
            self.operands[words[at] & 0xffff].append(words[at + 1:at + length])
            at += length

    def entry_points(self) -> list[tuple[str, str]]:
        """The stage and name of each that is a vertex, fragment or compute shader."""
        return [(STAGES[model], struct.pack(f"<{len(rest)}I", *rest).split(b"\0")[0].decode())
                for model, _, *rest in self.operands[OP_ENTRY_POINT] if model in STAGES]

    def stage(self) -> str | None:
        entry_points = self.entry_points()
        return entry_points[0][0] if len(entry_points) == 1 else None

    def decorated(self, decoration: int) -> dict[int, int]:
        return {args[0]: args[2] for args in self.operands[OP_DECORATE] if args[1] == decoration}

    def locations(self, storage: int) -> set[int]:
        places = self.decorated(LOCATION)
        return {places[args[1]] for args in self.operands[OP_VARIABLE]
                if args[2] == storage and args[1] in places}

    def realistic_constants(self) -> list[str]:
        """Values for the constants whose defaults no application would run with.

        A workgroup size given by id defaults to 1, which lets a compiler treat the whole shader as
        uniform. It takes the default of the named constant that shares its id or, for a width that
        has no such twin, FALLBACK_WORKGROUP_WIDTH.
        """
        spec_ids, built_ins = self.decorated(SPEC_ID), self.decorated(BUILT_IN)
        defaults = collections.defaultdict(set)
        for args in self.operands[OP_SPEC_CONSTANT]:
            if args[1] in spec_ids:
                defaults[spec_ids[args[1]]].add(args[2])
        values = {number: max(seen) for number, seen in defaults.items() if len(seen) > 1}

        for args in self.operands[OP_SPEC_CONSTANT_COMPOSITE]:
            if built_ins.get(args[1]) == WORKGROUP_SIZE and args[2] in spec_ids:
                if defaults[spec_ids[args[2]]] == {1}:
                    values[spec_ids[args[2]]] = FALLBACK_WORKGROUP_WIDTH
        return [f"{number}={value}" for number, value in sorted(values.items())]


def sibling(vertex: pathlib.Path, stage: str) -> pathlib.Path:
    return vertex.with_name(stage.join(vertex.name.rsplit("vert", 1)))


def pipeline_from(folder: pathlib.Path, path: pathlib.Path) -> Pipeline | None:
    """None for a fragment module. Raises ValueError for one that cannot be measured."""
    module, paths = Module(path), [path]
    if module.stage() == "frag":
        return None
    if not module.stage():
        raise ValueError("not one vertex, fragment or compute entry point")
    if module.stage() == "vert":
        paths.append(sibling(path, "frag"))
        if not paths[1].exists() or Module(paths[1]).stage() != "frag":
            raise ValueError("no fragment module beside it")
        if any(sibling(path, stage).exists() for stage in ("tesc", "tese", "geom")):
            raise ValueError("its pipeline has more stages")
        if not Module(paths[1]).locations(INPUT) <= module.locations(OUTPUT):
            raise ValueError("its outputs do not match the fragment module")

    for each in paths:
        if subprocess.run(["spirv-val", "--target-env", "vulkan1.3", "--scalar-block-layout", each],
                          capture_output=True).returncode:
            raise ValueError(f"spirv-val refuses {each.name}")
    files = [str(each.relative_to(folder)) for each in paths]
    if re.search(r"^#|[\t\r\n]", files[0]):
        raise ValueError("a manifest cannot hold its name")
    return Pipeline(re.sub(r"(\.vert)?\.spv$", "", files[0]), files, module.realistic_constants())


def find_pipelines(folder: pathlib.Path) -> list[Pipeline]:
    pipelines = []
    for path in sorted(folder.resolve().rglob("*.spv")):
        try:
            pipelines.append(pipeline_from(folder.resolve(), path))
        except (OSError, ValueError, IndexError) as reason:
            print(f"left out {path.relative_to(folder.resolve())}: {reason}", file=sys.stderr)
    return [pipeline for pipeline in pipelines if pipeline]


def read_manifest(path: pathlib.Path) -> list[Pipeline]:
    pipelines = []
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        if line.strip() and not line.startswith("#"):
            name, *words = line.split("\t" if "\t" in line else None)
            constants = [word for word in words if re.fullmatch(r"\d+=\d+", word)]
            pipelines.append(Pipeline(name, [w for w in words if w not in constants], constants))
    return pipelines


def write_manifest(path: pathlib.Path, pipelines: list[Pipeline]) -> None:
    path.write_text("".join("\t".join([p.name, *p.files, *p.constants]) + "\n" for p in pipelines))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=pathlib.Path, help="a folder of *.spv files")
    parser.add_argument("--manifest", type=pathlib.Path,
                        help="take only these pipelines: lines of NAME FILE [FILE] [ID=VALUE]...")


def load(args: argparse.Namespace) -> list[Pipeline]:
    try:
        pipelines = read_manifest(args.manifest) if args.manifest else find_pipelines(args.corpus)
    except (OSError, UnicodeError) as error:
        sys.exit(f"{args.manifest or args.corpus}: {error}")
    if not pipelines:
        sys.exit(f"{args.manifest or args.corpus}: there are no pipelines")
    return pipelines


def shaders_in(path: pathlib.Path, constants: list[str] | None) -> Iterator[Shader]:
    try:
        module = Module(path)
    except (OSError, ValueError):
        yield Shader(path, [])  # the compiler will say what is wrong with it
        return
    declared = module.decorated(SPEC_ID).values()
    constants = module.realistic_constants() if constants is None else constants
    pairs = (map(int, constant.split("=")) for constant in constants)
    specs = [f"--spec={number}={bits:#x}" for number, bits in pairs if number in declared]
    for stage, name in module.entry_points():
        yield Shader(path, [f"--stage={stage}", f"--entry={name}", *specs])


def load_shaders(args: argparse.Namespace) -> list[Shader]:
    """Each entry point alone, with the options that select and specialise it."""
    folder = args.corpus.resolve()
    if args.manifest:
        shaders = [shader for pipeline in load(args) for file in pipeline.files
                   for shader in shaders_in(folder / file, pipeline.constants)]
    else:
        shaders = [s for path in sorted(folder.rglob("*.spv")) for s in shaders_in(path, None)]
    if not shaders:
        sys.exit(f"{args.corpus}: there are no shaders")
    return shaders
