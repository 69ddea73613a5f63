"""Intel's assembler and disassembler, iga64: the outside judge of our Intel code."""

import pathlib
import re
import subprocess
import tempfile

PLATFORMS = {"tgl": "12p1", "dg2": "12p71"}


class Refusal(Exception):
    pass


def run(target: str, data: bytes, *options: str) -> bytes:
    """iga64 only warns about illegal regions and types, so any message is a refusal."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = pathlib.Path(folder, "in"), pathlib.Path(folder, "out")
        source.write_bytes(data)
        outcome = subprocess.run(["iga64", f"-p={PLATFORMS[target]}", *options, source,
                                  "-o", result], capture_output=True, text=True, errors="replace")
        if outcome.returncode or outcome.stderr:
            raise Refusal(" ".join(outcome.stderr.split())[:300] or "iga64 failed")
        return result.read_bytes()


def assemble(target: str, text: str, *options: str) -> bytes:
    return run(target, text.encode(), "-a", "-Wregions", "-Wtypes", *options)


def disassemble(target: str, code: bytes) -> list[str]:
    """Labels and instructions, with single spaces."""
    text = run(target, code, "-d", "-Xprint-hex-floats").decode()
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def reassemble(target: str, listing: str, code: bytes) -> bytes:
    """Assembles a listing of `code`.

    iga64 neither reads nor writes a predicate on sync.bar, which Mesa sets as we do. Where there is
    one, it is enough that both disassemble alike.
    """
    assembled = assemble(target, listing)
    if re.search(r"&\S+ sync.bar", listing):
        return code if disassemble(target, assembled) == disassemble(target, code) else assembled
    return assembled


def messages(lines: list[str]) -> list[str]:
    """What iga64 says that each send does, after its shared function and execution size."""
    sends = (re.search(r"sendc?\.(\w+) (\(\d+\|M\d+\))[^/]*(?:// (.*))?", line) for line in lines)
    return [f"{send[1]} {send[2]} {send[3]}" for send in sends if send]


def is_recognised(message: str) -> bool:
    """iga64 describes no message to the pixel interpolator. Nor has it a name for flush type 6,
    which Mesa also uses for a wide fence on dg2.
    """
    if message.startswith("pixi ") or message.endswith("fence invalid flush type scoped to tile"):
        return True
    return bool(re.search(r"rd:\d+; \w", message)) and not re.search(r"\?|unknown|invalid", message)
