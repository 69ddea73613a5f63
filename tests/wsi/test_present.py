"""Debian's vkcube and vulkaninfo on our driver, under display servers of the test's own."""

import functools
import operator
import os
import signal
import subprocess
import unittest

from PIL import ImageChops

import displays
import support

SIZE = 128
CORNER = 100  # where vkcube puts its X11 window
CUBE = ["--width", str(SIZE), "--height", str(SIZE)]
BACKGROUND = (51, 51, 51)
# Against lavapipe: all but this share of the pixels are this near in every channel, out of 255.
OUTLIERS, TOLERANCE = 0.005, 4

# Holds vkcube's last frame on the screen.
STOP_BEFORE_CLOSING = """
#include <signal.h>
#include <xcb/xcb.h>
xcb_void_cookie_t xcb_destroy_window(xcb_connection_t *connection, xcb_window_t window)
{
   xcb_get_input_focus_reply(connection, xcb_get_input_focus(connection), 0);
   raise(SIGSTOP);
   return (xcb_void_cookie_t){0};
}"""


def ours(target):
    return support.preload_environment() | {
        "VK_ICD_FILENAMES": str(support.BUILD / "src" / "vulkan" / "tepui_icd.json"),
        "TEPUI_SIM": target, "TEPUI_CACHE": "0", "TEPUI_DEBUG": "log",
        "ASAN_OPTIONS": "detect_leaks=0:exitcode=99"}


@functools.cache
def presenting_targets():
    def presents(target):
        report = subprocess.run(["vulkaninfo"], env=support.clean_environment() | ours(target),
                                capture_output=True, text=True).stdout
        return "VK_KHR_swapchain" in report

    targets = list(filter(presents, support.targets()))
    if not targets:
        raise unittest.SkipTest("no target of this build draws")
    return targets


class X11(support.CommandTest):
    def cube_frame(self, driver, *server_options):
        """The third frame. The cube turns by the same angle in each, however long it takes."""
        source = self.write("stop.c", STOP_BEFORE_CLOSING)
        self.command("gcc", "-shared", "-fPIC", source, "-lxcb", "-o", "stop.so")
        preload = {"LD_PRELOAD": f"{driver.get('LD_PRELOAD', '')} {self.folder}/stop.so"}

        with displays.x_server(self.folder, *server_options) as server:
            env = support.clean_environment() | driver | preload | server.environment
            with displays.running(["vkcube", "--c", "3", *CUBE], env) as cube:
                os.waitid(os.P_PID, cube.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
                frame = server.capture().crop((CORNER, CORNER, CORNER + SIZE, CORNER + SIZE))
                cube.send_signal(signal.SIGCONT)
                output = cube.communicate()[0]
        self.assertEqual(cube.returncode, 0, output)
        self.assertNotRegex(output, "VUID|tepui:")
        return frame

    def expect_lavapipes(self, frames):
        reference = self.cube_frame(support.stock_driver("lvp"))
        self.assertGreater(len(reference.getcolors(SIZE * SIZE)), 100)
        for name, frame in frames.items():
            errors = [max(pixel) for pixel in ImageChops.difference(frame, reference).getdata()]
            self.assertLess(sum(e > TOLERANCE for e in errors), OUTLIERS * len(errors), name)

    def test_the_cube_matches_lavapipes(self):
        self.expect_lavapipes({target: self.cube_frame(ours(target) | support.VALIDATION_LAYER)
                               for target in presenting_targets()})

    def test_without_shared_memory(self):
        driver = ours(presenting_targets()[0])
        self.expect_lavapipes({"PutImage": self.cube_frame(driver, "-extension", "MIT-SHM")})

    def test_resizing(self):
        server = self.enterContext(displays.x_server(self.folder))
        env = support.clean_environment() | ours(presenting_targets()[0]) | server.environment
        cube = self.enterContext(displays.running(["vkcube", *CUBE], env))

        def has_drawn(x, y):
            return server.capture().getpixel((CORNER + x, CORNER + y)) == BACKGROUND
        displays.wait_until(lambda: has_drawn(0, 0), "a frame")
        pointer = self.command("xdotool", "mousemove", str(CORNER + 1), str(CORNER + 1),
                               "getmouselocation", env=server.environment).stdout
        window = pointer.partition("window:")[2].strip()
        self.command("xdotool", "windowsize", window, "200", "150", env=server.environment)
        displays.wait_until(lambda: has_drawn(199, 149), "a frame of the new size")
        self.assertIsNone(cube.poll())

    def test_vulkaninfo_lists_usable_surfaces_only(self):
        for depth, check in (24, operator.truth), (16, operator.not_):
            with displays.x_server(self.folder, screen=f"320x320x{depth}") as server:
                report = self.command("vulkaninfo",
                                      env=ours(presenting_targets()[0]) | server.environment).stdout
            self.assertTrue(check("PRESENT_MODE_FIFO_KHR" in report), depth)


class Wayland(support.CommandTest):
    def test_each_present_mode_runs_headless(self):
        compositor = self.enterContext(displays.wayland_compositor(self.folder))
        for mode in "012":
            outcome = self.command("vkcube-wayland", "--c", "8", "--present_mode", mode, *CUBE,
                                   env=ours(presenting_targets()[0]) | compositor)
            self.assertNotIn("tepui:", outcome.stderr)

    def test_the_compositor_shows_the_cube(self):
        server = self.enterContext(displays.x_server(self.folder, screen=f"{SIZE}x{SIZE}x24"))
        compositor = self.enterContext(displays.wayland_compositor(
            self.folder, f"--width={SIZE}", f"--height={SIZE}", host=server))
        env = support.clean_environment() | ours(presenting_targets()[0]) | compositor
        self.enterContext(displays.running(["vkcube-wayland", *CUBE], env))

        def shows_cube():
            frame = server.capture()
            return frame.getpixel((1, 1)) == BACKGROUND and len(frame.getcolors(SIZE * SIZE)) > 100
        displays.wait_until(shows_cube, "the cube")
