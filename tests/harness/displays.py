"""Private display servers for tests that present. Each lasts as long as its `with` block."""

import contextlib
import os
import pathlib
import struct
import subprocess
import time
from dataclasses import dataclass
from typing import Callable, Iterator

from PIL import Image

START_SECONDS = 60


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)


@contextlib.contextmanager
def running(words: list[str], env: dict[str, str] | None = None) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(words, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@dataclass
class XServer:
    environment: dict[str, str]
    screen_file: pathlib.Path

    def capture(self) -> Image.Image:
        dump = self.screen_file.read_bytes()  # in the format of xwd
        width, height = struct.unpack_from(">2I", dump, 16)
        return Image.frombytes("RGB", (width, height), dump[-width * height * 4:], "raw", "BGRX")


@contextlib.contextmanager
def x_server(folder: pathlib.Path, *options: str, screen: str = "640x640x24") -> Iterator[XServer]:
    with running(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor",
                  "-screen", "0", screen, "-fbdir", str(folder),
                  "-extension", "GLX", *options]) as server:
        assert server.stdout
        number = next((line.strip() for line in server.stdout if line.strip().isdecimal()), None)
        if not number:
            raise RuntimeError("Xvfb did not start")
        yield XServer({"DISPLAY": f":{number}"}, folder / "Xvfb_screen0")


@contextlib.contextmanager
def wayland_compositor(folder: pathlib.Path, *options: str,
                       host: XServer | None = None) -> Iterator[dict[str, str]]:
    """Gives its clients' environment. It is headless, or shows its output in a window of `host`."""
    environment = {"XDG_RUNTIME_DIR": str(folder), "WAYLAND_DISPLAY": "test"}
    # Without an input device the kiosk shell shows no window, and so sends no frame callback.
    backend, shell = ("x11", "kiosk") if host else ("headless", "desktop")
    with running(["weston", f"--backend={backend}-backend.so", "--use-pixman", "--no-config",
                  f"--shell={shell}-shell.so", "--socket=test", *options],
                 {**os.environ, **environment, **(host.environment if host else {})}):
        wait_until((folder / "test").exists, "weston")
        yield environment
