"""Samples of the drawing client on drivers that check its expectations, and of the format sweep."""

import support

DRAWING = support.BUILD / "tests" / "vulkan" / "test_drawing"
FORMATS = support.BUILD / "tests" / "vulkan" / "test_formats"
MANIFEST = support.BUILD / "src" / "vulkan" / "tepui_icd.json"

STOCK_DRIVERS = {"gfx1030": "radeon", "tgl": "intel", "dg2": "intel"}
# Those that depend most on the simulator's reading of layouts and descriptors.
LAYOUT_TESTS = ["multisample.has", "sampling.reads_arrays"]


class GraphicsTest(support.CommandTest):
    def test_lavapipe_meets_the_clients_expectations(self):
        outcome = self.command(DRAWING, *LAYOUT_TESTS, env=support.stock_driver("lvp"))
        self.assertIn("PASS", outcome.stdout)

    def test_stock_drivers_meet_them_on_the_simulators(self):
        for target in sorted(STOCK_DRIVERS.keys() & support.targets()):
            env = support.preload_environment() | support.stock_driver(STOCK_DRIVERS[target])
            with self.subTest(target):
                # Unlike later versions, Debian's ANV does not force rendering during a query.
                names = LAYOUT_TESTS + ["sequence.of_random"] * (target == "gfx1030")
                outcome = self.tepui("sim", "-t", target, "--", DRAWING, *names, env=env)
                for name in names:
                    self.assertIn(f"PASS {name}", outcome.stdout)

    def test_a_sample_of_formats_and_uses_agrees_with_lavapipe(self):
        lavapipe = support.stock_driver("lvp")
        env = {**lavapipe, "JUDGE_ICD": lavapipe["VK_ICD_FILENAMES"], "FORMAT_STEP": "19",
               "VK_ICD_FILENAMES": str(MANIFEST), "TEPUI_SIM": support.targets()[0],
               "TEPUI_CACHE": "0"}
        outcome = self.command(FORMATS, "fetch", "attachment", "vertex_buffer", env=env)
        self.assertIn("PASS formats.fetch", outcome.stdout)
