"""The inputs that fuzzing starts from. All are made from this project's tests."""

import ast
import pathlib
import re
import subprocess
from typing import Iterator, Sequence

HERE = pathlib.Path(__file__).resolve().parent
TESTS = HERE.parent
PARSERS = ("spirv", "nir", "script", "code", "csv", "cache", "drirc")
C_STRING = r'"(?:[^"\\\n]|\\.)*"'


def scripts() -> list[pathlib.Path]:
    return sorted(TESTS.rglob("*.shader_test"))


def kept_inputs(parser: str) -> list[pathlib.Path]:
    """Starting points written for the purpose, and the inputs of past findings."""
    return sorted((HERE / "inputs" / parser).glob("*"))


def c_strings(path: pathlib.Path) -> Iterator[str]:
    for run in re.findall(rf"(?:{C_STRING}\s*)+", path.read_text()):
        yield "".join(ast.literal_eval(part) for part in re.findall(C_STRING, run))


def python_strings(path: pathlib.Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def write(build: pathlib.Path, folder: pathlib.Path, sources: Sequence[pathlib.Path]) -> None:
    """Fills a subfolder for each parser. The shaders come from the scripts in `sources`."""
    contents = {parser: [p.read_bytes() for p in kept_inputs(parser)] for parser in PARSERS}
    contents["script"] += [path.read_bytes() for path in sources]
    contents["script"] += [text.encode() for path in sorted(TESTS.glob("tools/*.py"))
                           for text in python_strings(path) if "[test]" in text]
    contents["nir"] += [text.encode() for path in sorted(TESTS.glob("nir/test_*.c"))
                        for text in c_strings(path) if "\n" in text]
    for parser, inputs in contents.items():
        (folder / parser).mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (folder / parser / f"kept-{number}").write_bytes(data)
    subprocess.run([build / "tests/fuzz/make_seeds", folder, *sources], check=True)
