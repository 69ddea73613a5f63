"""A list of expected failures. Each line is a test's name, then its cause; '#' starts a comment."""

import pathlib

from suite import SetupError

FOLDER = pathlib.Path(__file__).resolve().parent / "expected"


def read(path: pathlib.Path) -> dict[str, str]:
    causes = {}
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        words = line.split(maxsplit=1)
        if not words or words[0].startswith("#"):
            continue
        if len(words) < 2:
            raise SetupError(f"{path}:{number}: {words[0]} is given no cause")
        causes[words[0]] = words[1].strip()
    return causes


def committed(suite: str, target: str) -> dict[str, str]:
    """Those of every target, and then the target's own."""
    paths = [FOLDER / f"{suite}.txt", FOLDER / f"{suite}-{target}.txt"]
    return {test: cause for path in paths if path.exists() for test, cause in read(path).items()}
