"""An installation, moved away from where it was made, as a user and a C client meet it."""

import re
import shutil

import support
from samples import TARGET


class Installation(support.CommandTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "moved"
        shutil.copytree(support.installation(), self.prefix, symlinks=True)
        self.installed = self.prefix / "bin" / "tepui"

    def test_layout(self):
        for pattern in ("bin/tepui", "include/tepui/tepui.h", "lib/libtepui.so",
                        "lib/pkgconfig/tepui.pc", "lib/libtepui_drm_shim.so",
                        "share/vulkan/icd.d/tepui_icd*.json",
                        "share/glvnd/egl_vendor.d/90_tepui.json", "share/man/man1/tepui.1",
                        "share/bash-completion/completions/tepui",
                        "share/zsh/site-functions/_tepui"):
            self.assertEqual(len(list(self.prefix.glob(pattern))), 1, pattern)

    def test_it_loads_only_its_own_files(self):
        script = support.ROOT / "examples" / "collatz.shader_test"
        for words in (["run", "-t", TARGET],
                      ["sim", "-t", TARGET, "--", self.installed, "run", "--system"]):
            outcome = self.command(self.installed, *words, script, env={"LD_DEBUG": "files"})
            self.assertRegex(outcome.stdout, "^PASS ")
            ours = re.findall(r"calling init: (\S*/lib\w*tepui[\w.]*)\n", outcome.stderr)
            self.assertGreaterEqual(len(ours), 2)
            for library in ours:
                self.assertTrue(library.startswith(str(self.prefix)), library)

    def test_the_library_exports_the_header_and_nothing_else(self):
        header = "".join(path.read_text() for path in self.prefix.glob("include/tepui/*.h"))
        symbols = self.command("nm", "-D", "--defined-only", self.prefix / "lib/libtepui.so").stdout
        self.assertCountEqual(re.findall(r" [^A] (\w+)", symbols),
                              re.findall(r"(?m)^TEPUI_API [^(]*?(\w+)\(", header))

    def test_the_drivers_export_only_what_their_loaders_call(self):
        icd = ["vk_icdGetInstanceProcAddr", "vk_icdGetPhysicalDeviceProcAddr",
               "vk_icdNegotiateLoaderICDInterfaceVersion"]
        for library, names in (("libEGL_tepui.so.0", ["__egl_Main"]), ("libvulkan_tepui.so", icd)):
            symbols = self.command("nm", "-Dj", "--defined-only", self.prefix / "lib" / library)
            self.assertCountEqual(symbols.stdout.split(), names)

    def test_debians_list_of_symbols_is_the_librarys(self):
        listed = (support.ROOT / "debian" / "libtepui0.symbols").read_text()
        symbols = self.command("nm", "-D", "--defined-only", self.prefix / "lib/libtepui.so").stdout
        self.assertCountEqual(re.findall(r" [^A] (\w+)", symbols),
                              re.findall(r"(?m)^ (tepui_\w+)@", listed))

    def test_exhausted_memory_is_an_error_that_a_context_survives(self):
        self.command("gcc", "-I", self.prefix / "include", support.ROOT / "tests/tools/starved.c",
                     self.prefix / "lib/libtepui.so", "-o", "starved")
        outcome = self.command("./starved", env={"LD_LIBRARY_PATH": str(self.prefix / "lib")})
        self.assertRegex(outcome.stdout, r"^[1-9]\d* refusals\n$")
        self.assertEqual(outcome.stderr, "")

    def test_a_client_builds_with_pkg_config_as_c_and_as_cpp(self):
        flags = self.command("pkg-config", "--define-prefix", "--cflags", "--libs", "tepui",
                             env={"PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")})
        for compiler in (["gcc", "-std=c99", "-pedantic"], ["g++", "-x", "c++", "-std=c++11"]):
            self.command(*compiler, "-Wall", "-Werror", support.ROOT / "examples" / "compile.c",
                         *flags.stdout.split(), "-o", "client")
            outcome = self.command("./client", env={"LD_LIBRARY_PATH": str(self.prefix / "lib")})
            self.assertRegex(outcome.stdout, r"(?s)^\d+ instructions\n.*s_endpgm")
