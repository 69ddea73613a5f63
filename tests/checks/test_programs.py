"""The checks in programs other than `tepui run`, which get their reports on standard error."""

import unittest

import support

MANIFEST = support.BUILD / "src" / "gallium" / "frontends" / "egl" / "tepui_egl.json"
CLIENT = support.BUILD / "tests" / "checks" / "gles_faults"


@unittest.skipUnless(MANIFEST.exists(), "this build has no Gallium driver")
class OpenGL(support.CommandTest):
    def reports(self, target, name, checks="all"):
        env = support.preload_environment() | {
            "__EGL_VENDOR_LIBRARY_FILENAMES": str(MANIFEST), "TEPUI_SIM": target,
            "TEPUI_CHECK": checks, "TEPUI_DEBUG": "validate", "XDG_CACHE_HOME": str(self.folder),
            "ASAN_OPTIONS": "detect_leaks=0:exitcode=99"}
        return self.command(CLIENT, name, env=env).stderr.splitlines()

    def test_reports_name_the_shader_and_its_line(self):
        for target in support.targets():
            with self.subTest(target):
                vertex, fragment = self.reports(target, "faulty")
                self.assertRegex(vertex, r"^tepui sim: vert shader \d:7: out of bounds: index 2 "
                                         r"into ramp, whose length is 2, in .* vertex 0 ")
                self.assertRegex(fragment, r"^tepui sim: frag shader \d:\d: uninitialised: lit is "
                                           r"read .* a branch, in .* pixel \(0,7\)$")

    def test_only_what_runs_is_reported(self):
        self.assertEqual(self.reports(support.targets()[0], "harmless"), [])

    def test_checked_and_plain_code_do_not_meet_in_the_cache(self):
        counts = [len(self.reports(support.targets()[0], "faulty", checks))
                  for checks in ("", "all", "")]
        self.assertEqual(counts, [0, 2, 0])


class Vulkan(support.CommandTest):
    def reports(self, target, name, *prefix):
        env = support.preload_environment() | {
            "VK_ICD_FILENAMES": str(support.BUILD / "src" / "vulkan" / "tepui_icd.json"),
            "TEPUI_SIM": target, "TEPUI_CHECK": "all", "TEPUI_DEBUG": "validate"}
        return self.command(*prefix, CLIENT.with_name("vulkan_faults"), name, env=env).stderr

    def expect_faults(self, reports):
        place = r"tepui sim: compute shader [0-9a-f]{8}, word \d+: "
        self.assertRegex(reports, "^" + "".join(f"{place}{words}.*\n" for words in [
            "out of bounds: y is 2 in a read of flag, whose size is 2",
            "out of bounds: x is -1 in a read of canvas, whose size is 4",
            r"uninitialised: paint is read at word \d+ .* a store to canvas",
            "race: a write of words"]) + "$")

    def test_images_and_addresses_in_modules_without_lines(self):
        for target in support.targets():
            with self.subTest(target):
                self.expect_faults(self.reports(target, "faulty"))

    def test_stores_beyond_an_image_are_defined(self):
        self.assertEqual(self.reports(support.targets()[0], "harmless"), "")

    def test_under_the_shim(self):
        target = support.targets()[0]
        self.expect_faults(self.reports(target, "faulty", support.TEPUI, "sim", "-t", target, "--"))
