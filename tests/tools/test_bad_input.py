"""Each file of bad_input.py is accepted, or refused with its cause, quickly and cleanly."""

import resource

import bad_input
import samples
import support


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class BadInput(support.CommandTest):
    def check(self, variant, *program):
        self.write(variant.name, variant.contents)
        output = self.write("out.elf", "earlier output")
        outcome = self.command(*program, "compile", "-t", samples.TARGET, variant.name,
                               "--entry", variant.entry, "-o", "out.elf",
                               status=1 if variant.refusal else 0)
        self.assertEqual(outcome.stdout, "")
        self.assertEqual({path.name for path in self.folder.iterdir()}, {variant.name, "out.elf"})
        if variant.refusal:
            prefix, _, cause = outcome.stderr.partition(f"{variant.name}:")
            self.assertEqual(prefix, "tepui: ")
            self.assertRegex(cause, variant.refusal)
            self.assertEqual(output.read_bytes(), b"earlier output")
        else:
            self.assertEqual(output.read_bytes()[:4], b"\x7fELF")

    def test_release_needs_under_a_second_and_a_gibibyte(self):
        tepui = support.installation() / "bin" / "tepui"
        for variant in VARIANTS:
            with self.subTest(variant.name):
                start = children_seconds()
                self.check(variant, "prlimit", f"--as={1 << 30}", tepui)
                self.assertLess(children_seconds() - start, 1)
            (self.folder / variant.name).unlink()


VARIANTS = bad_input.variants(samples.to_spirv(bad_input.GOOD_GLSL))
for each in VARIANTS:
    setattr(BadInput, "test_" + each.name.replace("-", "_").replace(".", "_"),
            lambda self, variant=each: self.check(variant, support.TEPUI))
