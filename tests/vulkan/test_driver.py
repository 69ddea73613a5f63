"""The Vulkan driver as other programs meet it, and the C client on other routes and drivers."""

import sys
import unittest
import xml.etree.ElementTree as ET

import support

CLIENT = support.BUILD / "tests" / "vulkan" / "test_vulkan"
LIBRARY = support.BUILD / "src" / "vulkan" / "libvulkan_tepui.so"
SIMULATED = {"VK_ICD_FILENAMES": str(LIBRARY.with_name("tepui_icd.json")),
             "TEPUI_SIM": support.targets()[0], "TEPUI_CACHE": "0"}
CHIPS = {"gfx1030": "AMD Navi 21", "tgl": "Intel Tiger Lake", "dg2": "Intel DG2", "g13": "Apple M1"}
# For programs that we did not write.
FOREIGN = {**support.preload_environment(), "ASAN_OPTIONS": "detect_leaks=0:exitcode=99"}

# The client's suites whose expectations hold for any driver.
PORTABLE_SUITES = ["commands.", "compute.", "descriptor.", "query.", "sync.", "transfer."]

# Prints the names for which the driver itself, with no loader, has no function.
FIND_MISSING = """
import ctypes, struct, sys
lookup = ctypes.CDLL(sys.argv[1]).vk_icdGetInstanceProcAddr
lookup.restype, lookup.argtypes = ctypes.c_void_p, [ctypes.c_void_p, ctypes.c_char_p]
create = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 3)(lookup(None, b"vkCreateInstance"))
instance = ctypes.c_void_p()
assert create(struct.pack("I60x", 1), None, ctypes.byref(instance)) == 0
print(*(name for name in sys.argv[2:] if not lookup(instance, name.encode())))
"""


class DriverTest(support.CommandTest):
    def run_client_behind_shim(self, target, suites, env):
        output = self.tepui("sim", "-t", target, "--", CLIENT, *suites,
                            env={**support.preload_environment(), **env}).stdout
        for suite in suites:
            self.assertIn(f"PASS {suite}", output)

    def test_the_client_passes_through_libdrm(self):
        suites = [*PORTABLE_SUITES, "device.goes_through_libdrm", "device.is_lost"]
        for target in support.targets():
            with self.subTest(target):
                self.run_client_behind_shim(target, suites, SIMULATED)

    @unittest.skipUnless("gfx1030" in support.targets(), "built without AMD")
    def test_radv_meets_the_clients_expectations_too(self):
        self.run_client_behind_shim("gfx1030", PORTABLE_SUITES, support.stock_driver("radeon"))

    def test_anv_meets_them_too(self):
        for target in sorted({"tgl", "dg2"} & set(support.targets())):
            with self.subTest(target):
                self.run_client_behind_shim(target, ["compute.", "descriptor.", "query."],
                                            support.stock_driver("intel"))

    def test_every_core_command_has_a_function(self):
        registry = ET.parse("/usr/share/vulkan/registry/vk.xml")
        names = [command.get("name") for version in ("1_0", "1_1", "1_2") for command in
                 registry.findall(f"feature[@name='VK_VERSION_{version}']/require/command")]
        self.assertEqual(len(names), 178)
        outcome = self.command(sys.executable, "-c", FIND_MISSING, LIBRARY, *names,
                               "vkQueueSubmit2", env=FOREIGN)
        self.assertEqual(outcome.stdout.split(), ["vkQueueSubmit2"])

    def test_only_the_loaders_entry_points_are_exported(self):
        symbols = self.command("nm", "-D", "--defined-only", "-j", LIBRARY).stdout.split()
        self.assertEqual([name for name in symbols if not name.startswith("_")],
                         ["vk_icdGetInstanceProcAddr", "vk_icdGetPhysicalDeviceProcAddr",
                          "vk_icdNegotiateLoaderICDInterfaceVersion"])

    def test_vulkaninfo_describes_the_device_with_validation_clean(self):
        for target in support.targets():
            env = {**SIMULATED, **FOREIGN, **support.VALIDATION_LAYER, "TEPUI_SIM": target}
            outcome = self.command("vulkaninfo", "--show-formats", env=env)
            self.assertIn(f"= {CHIPS[target]} (Tepui {target}, simulated)", outcome.stdout)
            self.assertRegex(outcome.stdout, r"conformanceVersion:(\s+[a-z]+ += 0){4}")
            self.assertNotIn("Validation Error", outcome.stdout + outcome.stderr)

    def test_messages_reach_stderr_only_when_asked_for(self):
        self.assertEqual(self.command(CLIENT, "device.refuses", env=SIMULATED).stderr, "")
        asked = self.command(CLIENT, "device.refuses",
                             env={**SIMULATED, "TEPUI_DEBUG": "validate,log"})
        self.assertIn("tepui: vkCreateImage: format 157: ", asked.stderr)
