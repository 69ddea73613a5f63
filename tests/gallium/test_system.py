"""Our EGL as a system's driver: beside Mesa, under display servers, and with its caches."""

import platform
import re
import shutil
import unittest

import displays
import support

MANIFEST = support.BUILD / "src" / "gallium" / "frontends" / "egl" / "tepui_egl.json"
CLIENT = support.BUILD / "tests" / "gallium" / "test_gles"
MESA = "/usr/share/glvnd/egl_vendor.d/50_mesa.json"
SUFFIX = f".{platform.machine()}-linux-gnu"  # of the programs in mesa-utils-bin
SCENES = ["texture:texture-filter=mipmap", "shading:shading=phong", "build:use-vbo=false"]


def setUpModule():
    if not MANIFEST.exists():
        raise unittest.SkipTest("this build has no Gallium driver")


def ours(target=None):
    return support.preload_environment() | {
        "__EGL_VENDOR_LIBRARY_FILENAMES": str(MANIFEST),
        "TEPUI_SIM": target or support.targets()[0], "TEPUI_CACHE": "0", "TEPUI_DEBUG": "log",
        "ASAN_OPTIONS": "detect_leaks=0:exitcode=99"}


def shows_gears(frame):
    colors = [color for _, color in frame.getcolors(frame.width * frame.height)]
    return all(any(color[channel] > 100 and sum(color) < 1.5 * color[channel] for color in colors)
               for channel in range(3))


class Vendors(support.CommandTest):
    def vendors(self, manifests, **variables):
        env = {"__EGL_VENDOR_LIBRARY_FILENAMES": ":".join(map(str, manifests)), **variables}
        outcome = self.command("eglinfo" + SUFFIX, status=None, env=env)
        self.assertNotIn("tepui", outcome.stderr)
        return re.findall(r"Surfaceless platform:\n.*\nEGL vendor string: (\w+)", outcome.stdout)

    def test_mesa_serves_until_a_gpu_is_asked_for_even_if_we_come_first(self):
        prefix = shutil.copytree(support.installation(), self.folder / "moved", symlinks=True)
        installed = prefix / "share" / "glvnd" / "egl_vendor.d" / "90_tepui.json"
        self.assertEqual(self.vendors([MESA, installed]), ["Mesa"])
        self.assertEqual(self.vendors([installed, MESA], TEPUI_DEBUG="log"), ["Mesa"])
        self.assertEqual(self.vendors([installed, MESA], TEPUI_SIM=support.targets()[0]), ["Tepui"])

    def test_an_unknown_gpu_is_named(self):
        outcome = self.command(CLIENT, "line_loop", status=1, env=ours("voodoo"))
        self.assertIn("voodoo", outcome.stderr)


class Windows(support.CommandTest):
    def test_glmark2_validates(self):
        server = self.enterContext(displays.x_server(self.folder, screen="800x600x24"))
        scenes = [word for scene in SCENES for word in ("-b", scene)]
        for target in support.targets():
            outcome = self.command("glmark2-es2", "--validate", *scenes,
                                   env=ours(target) | server.environment)
            self.assertEqual(outcome.stdout.count("Validation: Success"), len(SCENES), target)

    def test_gears_turn_in_an_x11_window_and_follow_its_size(self):
        server = self.enterContext(displays.x_server(self.folder))
        env = support.clean_environment() | ours() | server.environment
        self.enterContext(displays.running(["es2gears_x11" + SUFFIX], env))
        displays.wait_until(lambda: shows_gears(server.capture()), "the gears")
        pointer = self.command("xdotool", "mousemove", "9", "9", "getmouselocation",
                               env=server.environment).stdout
        self.command("xdotool", "windowsize", pointer.partition("window:")[2].strip(), "600", "600",
                     env=server.environment)
        displays.wait_until(lambda: server.capture().crop((400, 0, 600, 600)).getbbox(), "growth")

    def test_the_egl_client(self):
        server = self.enterContext(displays.x_server(self.folder, screen="64x64x24"))
        compositor = self.enterContext(displays.wayland_compositor(self.folder))
        vendors = {"__EGL_VENDOR_LIBRARY_FILENAMES": f"{MANIFEST}:{MESA}"}
        outcome = self.command(CLIENT.with_name("test_egl"),
                               env=ours() | vendors | server.environment | compositor)
        self.assertEqual(outcome.stdout.count("PASS"), 4)

    def test_a_compositor_shows_our_frames(self):
        server = self.enterContext(displays.x_server(self.folder, screen="128x128x24"))
        compositor = self.enterContext(displays.wayland_compositor(
            self.folder, "--width=128", "--height=128", host=server))
        env = support.clean_environment() | ours() | compositor
        self.enterContext(displays.running(["es2gears_wayland" + SUFFIX], env))
        displays.wait_until(lambda: shows_gears(server.capture()), "the gears")


class Caches(support.CommandTest):
    def entries_after_drawing(self, **variables):
        env = ours() | {"TEPUI_CACHE": "1", "TEPUI_CACHE_DIR": str(self.folder / "cache"),
                        "DRIRC_CONFIGDIR": str(self.folder), **variables}
        self.command(CLIENT, "line_loop", env=env)
        return {path: path.stat().st_ino for path in self.folder.glob("cache/" + "?" * 64)}

    def test_two_shaders_and_their_code_are_written_once_and_survive_damage(self):
        entries = self.entries_after_drawing()
        self.assertEqual(len(entries), 3)
        self.assertEqual(self.entries_after_drawing(), entries)
        for path in entries:
            path.write_bytes(path.read_bytes()[:-5])
        self.assertEqual(self.entries_after_drawing().keys(), entries.keys())

    def test_the_variable_and_drirc_turn_the_cache_off(self):
        self.assertEqual(self.entries_after_drawing(TEPUI_CACHE="0"), {})
        self.write("test.conf", """<driconf><device driver="tepui">
            <application name="test" executable="test_gles">
            <option name="tepui_disk_cache_mb" value="0"/></application></device></driconf>""")
        self.assertEqual(self.entries_after_drawing(), {})
