"""gen_man_page.py TEPUI TEMPLATE OUTPUT: fills the man page with each command's --help."""

import pathlib
import re
import subprocess
import sys
from typing import Iterator

OPTION = re.compile(r" {2,6}(-\S.*?)(?: {2,}(.*))?")


def escape(text: str) -> str:
    """The zero-width start keeps a leading dot or apostrophe from being a request."""
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")


def section(name: str, help_text: str) -> Iterator[str]:
    usage, _, body = help_text.removeprefix("usage: ").partition("\n\n")
    yield f".SS {name}"
    yield rf"\fB{escape(' '.join(usage.split()))}\fR"
    for paragraph in body.strip("\n").split("\n\n"):
        if not OPTION.fullmatch(paragraph.partition("\n")[0]):
            yield ".PP"
        for line in paragraph.splitlines():
            if option := OPTION.fullmatch(line):
                yield from (".TP", rf"\fB{escape(option[1])}\fR")
                line = option[2] or ""
            if line:
                yield escape(line.strip())


def main(tepui: str, template: str, output: str) -> None:
    def ask(*words: str) -> str:
        return subprocess.check_output([pathlib.Path(tepui).resolve(), *words], text=True)

    names = re.findall(r"(?m)^  ([a-z]+) ", ask("--help"))
    commands = "\n".join(line for name in names for line in section(name, ask(name, "--help")))
    page = pathlib.Path(template).read_text().replace("@version@", ask("--version").strip())
    pathlib.Path(output).write_text(page.replace("@commands@", commands))


if __name__ == "__main__":
    main(*sys.argv[1:])
