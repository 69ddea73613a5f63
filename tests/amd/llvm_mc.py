"""LLVM's assembler and disassembler for gfx1030: the outside judge of our encodings."""

import re
import subprocess

ENCODING = re.compile(r"encoding: \[(.*)\]")


def run(text: str, wave_size: int, *options: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["llvm-mc-19", "-triple=amdgcn--", "-mcpu=gfx1030",
                           f"-mattr=+wavefrontsize{wave_size}", *options],
                          input=text.encode(), capture_output=True)


def assemble_lines(lines: list[str], wave_size: int) -> list[bytes | str]:
    """For each instruction, its bytes or the assembler's complaint."""
    outcome = run("\n".join(lines), wave_size, "-show-encoding")
    errors = dict(re.findall(r"<stdin>:(\d+):\d+: error: (.*)", outcome.stderr.decode()))
    encodings = iter(ENCODING.findall(outcome.stdout.decode()))
    return [errors.get(str(number)) or bytes(int(byte, 16) for byte in next(encodings).split(","))
            for number in range(1, len(lines) + 1)]


def assemble(text: str, wave_size: int) -> bytes:
    """The code of a whole program, which may have labels."""
    outcome = run(text, wave_size, "-filetype=obj")
    if outcome.returncode:
        raise ValueError(outcome.stderr.decode()[:2000])
    return subprocess.run(["llvm-objcopy-19", "-O", "binary", "--only-section=.text", "-", "-"],
                          input=outcome.stdout, capture_output=True, check=True).stdout


def disassemble(code: bytes, wave_size: int) -> str:
    outcome = run(",".join(map(hex, code)), wave_size, "-disassemble")
    if outcome.returncode or outcome.stderr:
        raise ValueError(outcome.stderr.decode()[:2000])
    return outcome.stdout.decode()
