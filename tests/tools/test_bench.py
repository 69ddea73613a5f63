"""The commands in bench/, on a corpus small enough to check by eye."""

import csv

import samples
import support

BENCH = support.ROOT / "bench"


class Bench(support.CommandTest):
    def setUp(self):
        super().setUp()
        self.write("corpus/a/one shader.spv", samples.to_spirv(samples.compute()))
        self.write("corpus/b/pair.vert.spv", samples.to_spirv(samples.VERTEX, "vert"))
        self.write("corpus/b/pair.frag.spv", samples.to_spirv(samples.FRAGMENT, "frag"))

    def bench(self, name, *words, status=0):
        environment = support.preload_environment() | {"LSAN_OPTIONS": "detect_leaks=0"}
        return self.command(BENCH / name, "--build", support.BUILD, *words, status=status,
                            env=environment if name in ("compare", "executed") else {})

    def test_compare_measures_both_drivers(self):
        self.write("corpus/b/junk.spv", "text")
        outcome = self.bench("compare", "corpus", "-n", "1", "-o", "out")
        self.assertIn("left out b/junk.spv", outcome.stderr)
        self.assertIn("RADV", outcome.stderr)
        self.assertEqual(outcome.stdout.count("times as fast, geometric mean"), 2)

        counts = []
        for name in ("peer", "tepui"):
            with open(self.folder / "out" / f"{name}.csv", newline="") as file:
                rows = {(row["pipeline"], row["stage"]): row for row in csv.DictReader(file)}
            self.assertCountEqual(rows, [("a/one shader", "comp"), ("b/pair", "vert"),
                                         ("b/pair", "frag")])
            counts.append(rows["b/pair", "frag"]["instructions"])
        self.assertRegex(outcome.stdout, f"instructions +{counts[0]} +{counts[1]}\n")

    def test_executed_counts_both_drivers_and_keeps_the_peers_figures(self):
        self.write("cases/sum.shader_test", """[compute shader]
            #version 450
            layout(local_size_x = 64) in;
            layout(binding = 0) buffer B { uint total; };
            void main() { atomicAdd(total, gl_LocalInvocationIndex); }
[test]
ssbo 0 4
compute 1 1 1
probe ssbo uint 0 0 == 2016
""")
        words = ("executed", "--cases", "cases", "--keep", "peer.json")
        first = self.bench(*words).stdout
        self.assertRegex(first, r"cases \(1 of 1\).*\n  sum +[1-9]\d* +[1-9]\d* ")
        self.assertEqual(self.bench(*words, "--peer", "false").stdout, first)

        kept = self.folder / "peer.json"
        kept.write_text(kept.read_text().replace('width 32"\n', 'width 64"\n'))
        self.assertIn("the pipelines differ", self.bench(*words, status=1).stdout)

    def test_roundtrip_counts_passes_and_failures(self):
        self.write("corpus/junk.spv", "text")
        outcome = self.bench("roundtrip", "corpus", status=1)
        self.assertRegex(outcome.stdout, r"^FAIL \S*junk.spv.*\n3 shaders .* round-trip, 1 failed")

    def test_scaling_holds_ratios_to_its_limit(self):
        words = ("scaling", "ifs", "--steps=1", "-n1")
        self.assertRegex(self.bench(*words, "--limit=1000").stdout, r"ifs +500 .*\nworst: ")
        self.bench(*words, "--limit=0.5", status=1)
