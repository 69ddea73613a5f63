"""The quick form of bin/fuzz: the inputs of past findings, and seeded changes to a few seeds."""

import pathlib
import tempfile

import seeds
import support


class Fuzz(support.CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.seeds = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        seeds.write(support.BUILD, cls.seeds,
                    [*support.compute_cases()[:2], support.graphics_cases()[0]])

    def replay(self, parser, runs):
        harness = support.BUILD / "tests" / "fuzz" / f"fuzz_{parser}"
        if parser == "cache" and not harness.exists():
            self.skipTest("this build has no Vulkan driver")
        inputs = sorted((self.seeds / parser).iterdir())
        self.assertTrue(inputs)
        outcome = self.command(harness, f"-runs={runs}", *inputs, env={"TMPDIR": str(self.folder)})
        self.assertEqual(outcome.stderr.count("Running: "), len(inputs))

    def test_spirv(self):
        self.replay("spirv", 300)

    def test_nir(self):
        self.replay("nir", 2000)

    def test_script(self):
        self.replay("script", 1000)

    def test_code(self):
        self.replay("code", 60)

    def test_csv(self):
        self.replay("csv", 500)

    def test_cache(self):
        self.replay("cache", 500)

    def test_drirc(self):
        self.replay("drirc", 500)
