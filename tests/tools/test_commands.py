"""Usage, `targets`, `compile` and `disasm`."""

import os
import stat

import bad_input
import samples
import support
from samples import TARGET

COMMANDS = ["targets", "compile", "disasm", "stats", "run", "sim"]


class Usage(support.CommandTest):
    def test_help_goes_to_stdout(self):
        overview = self.tepui("--help").stdout
        for name in COMMANDS:
            self.assertIn(f"  {name} ", overview)
            outcome = self.tepui(name, "--help")
            self.assertRegex(outcome.stdout, f"^usage: tepui {name}")
            self.assertEqual(outcome.stderr, "")

    def test_mistakes_exit_with_2_and_say_what_is_wrong(self):
        for line, message in {
            "": "usage: tepui COMMAND",
            "complie": "unknown command 'complie'",
            "targets extra": "unexpected 'extra'",
            "compile a.spv": f"name a target with -t; this build has {TARGET}",
            "compile -t gfx9 a.spv": "unknown target 'gfx9'",
            "compile a.spv -t": "-t needs a value",
            f"compile -t {TARGET}": "name a file",
            f"compile -t {TARGET} a.spv b.spv": "'b.spv' is a second",
            f"compile -t {TARGET} a.spv --fast": "unknown option --fast",
            f"compile -t {TARGET} a.spv -x": "unknown option -x",
            f"compile -t {TARGET} a.spv --emit=exe": "not 'exe'",
            f"compile -t {TARGET} a.spv --spec size=4": "ID=VALUE",
            f"compile -t {TARGET} a.spv --stage geom": "not 'geom'",
            f"disasm -t {TARGET} a.bin --subgroup-size 48": "not 48",
            f"stats -t {TARGET}": "name a file or a folder",
            f"stats -t {TARGET} -j 0 .": "not '0'",
            f"stats -t {TARGET} --shard 0/2 .": "not '0'",
            f"stats -t {TARGET} --shard 3/2 .": "no shard 3 of 2",
            "run a.shader_test": "either -t or --system",
            f"run -t {TARGET} --system a.shader_test": "either -t or --system",
            "run -t gfx9 a.shader_test": "unknown target",
            "run --system": "name a script",
            f"sim -t {TARGET} --": "name a command",
            "sim -t gfx9 -- true": "unknown target",
        }.items():
            with self.subTest(line):
                outcome = self.tepui(*line.split(), status=2)
                self.assertIn(message, outcome.stderr)
                self.assertEqual(outcome.stdout, "")

    def test_each_target_starts_a_line(self):
        self.assertRegex(self.tepui("targets").stdout, rf"(?m)^{TARGET} +\S")

    def test_lost_output_is_a_failure(self):
        outcome = self.command("sh", "-c", '"$0" targets >/dev/full', support.TEPUI, status=1)
        self.assertIn("No space left", outcome.stderr)


class CompileTest(support.CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.spv", samples.to_spirv(samples.compute()))

    def compile(self, *words, **options):
        return self.tepui("compile", "-t", TARGET, *words, **options)

    def stats(self, *words):
        lines = self.compile("--stats", *words).stdout.splitlines()
        return {name: int(value) for name, value in (line.split(": ") for line in lines)}

    def refusal(self, *words):
        return self.compile(*words, status=1).stderr


class Formats(CompileTest):
    def test_assembly_is_the_default_on_stdout(self):
        assembly = self.compile("a.spv").stdout
        self.assertIn(hex(12345), assembly)
        self.assertEqual(assembly, self.compile("a.spv", "--emit=asm", "-o", "-").stdout)

    def test_elf_and_bare_code_disassemble_to_the_same_listing(self):
        self.write("b.comp", samples.compute("if (d[gl_LocalInvocationIndex] > 3) d[9] = 1;"))
        listings = set()
        for size in ("32", "64"):
            wave = ("--subgroup-size", size)
            assembly = self.compile("b.comp", *wave).stdout
            self.compile("b.comp", *wave, "-o", "b.elf")
            self.compile("b.comp", *wave, "-o", "b.bin", "--emit=bin")
            self.assertEqual(self.tepui("disasm", "-t", TARGET, "b.elf").stdout, assembly)
            self.assertEqual(self.tepui("disasm", "-t", TARGET, *wave, "b.bin").stdout, assembly)
            self.assertEqual(self.stats("b.comp", *wave)["subgroup_size"], int(size))
            listings.add(assembly)
        self.assertEqual(len(listings), 2)

    def test_statistics_describe_the_code(self):
        self.compile("a.spv", "--emit=bin", "-o", "a.bin")
        stats = self.stats("a.spv")
        self.assertEqual(stats["code_size"], (self.folder / "a.bin").stat().st_size)
        self.assertEqual(stats["spills"], 0)

    def test_statistics_stay_out_of_code_on_stdout(self):
        outcome = self.compile("a.spv", "--emit=asm", "--stats")
        self.assertEqual(outcome.stdout, self.compile("a.spv").stdout)
        self.assertIn("instructions: ", outcome.stderr)

    def test_nir(self):
        self.assertIn("imul", self.compile("a.spv", "--emit=nir").stdout)

    def test_debug_passes_prints_nir_and_changes_nothing(self):
        outcome = self.compile("a.spv", env={"TEPUI_DEBUG": "validate,passes"})
        self.assertGreater(outcome.stderr.count("# after "), 1)
        self.assertIn("imul", outcome.stderr)
        self.assertEqual(outcome.stdout, self.compile("a.spv").stdout)

    def test_a_vertex_shader_alone_keeps_its_outputs(self):
        self.write("a.vert", samples.VERTEX)
        self.assertIn("0x418a0000", self.compile("a.vert").stdout)  # 17.25

    def test_a_fragment_shader_alone_exports_its_colour(self):
        self.write("a.frag", samples.FRAGMENT)
        self.assertIn("mrt0", self.compile("a.frag").stdout)

    def test_disasm_refuses_what_is_not_code(self):
        self.write("empty.bin", b"")
        self.write("cut.elf", b"\x7fELF\x02\x01")
        for name, cause in (("a.spv", "SPIR-V"), ("empty.bin", "empty"), ("cut.elf", "ELF"),
                            ("missing", "No such file")):
            outcome = self.tepui("disasm", "-t", TARGET, name, status=1)
            self.assertRegex(outcome.stderr, f"^tepui: {name}: .*{cause}")


class Files(CompileTest):
    def test_unreadable_input(self):
        self.assertIn("missing.spv: cannot open: No such file", self.refusal("missing.spv"))
        self.assertIn("Is a directory", self.refusal("."))

    def test_unwritable_output(self):
        self.assertIn("no/a.elf: cannot write: No such", self.refusal("a.spv", "-o", "no/a.elf"))

    def test_the_input_is_never_overwritten(self):
        self.assertIn("would replace this input", self.refusal("a.spv", "-o", "./a.spv"))

    def test_output_follows_a_link_and_keeps_permissions(self):
        real = self.write("real.elf", "old")
        real.chmod(0o640)
        os.symlink("real.elf", self.folder / "link.elf")
        self.compile("a.spv", "-o", "link.elf")
        self.assertEqual(real.read_bytes()[:4], b"\x7fELF")
        self.assertEqual(stat.S_IMODE(real.stat().st_mode), 0o640)

    def test_a_failed_write_keeps_the_old_file(self):
        old = self.write("a.elf", "old")
        self.command("sh", "-c", 'trap "" XFSZ; exec prlimit --fsize=16 "$@"', "sh", support.TEPUI,
                     "compile", "-t", TARGET, "a.spv", "-o", "a.elf", status=1)
        self.assertEqual(old.read_text(), "old")
        self.assertEqual(sorted(os.listdir(self.folder)), ["a.elf", "a.spv"])

    def test_input_from_a_pipe(self):
        piped = self.command("sh", "-c", f'cat a.spv | "$0" compile -t {TARGET} /dev/stdin',
                             support.TEPUI)
        self.assertEqual(piped.stdout, self.compile("a.spv").stdout)


class EntryPoints(CompileTest):
    def test_entry_chooses_the_code(self):
        module = bad_input.Module.parse((self.folder / "a.spv").read_bytes())
        self.write("two.spv", bad_input.with_second_entry_point(module).encode())
        self.assertIn(hex(12345), self.compile("two.spv").stdout)
        self.assertNotIn(hex(12345), self.compile("two.spv", "--entry", "other").stdout)

    def test_stage_settles_a_shared_name(self):
        self.write("f.spv", samples.to_spirv(samples.FRAGMENT, "frag"))
        self.command("spirv-link", "a.spv", "f.spv", "-o", "both.spv")
        self.assertIn("choose a stage", self.refusal("both.spv"))
        self.assertIn("mrt0", self.compile("both.spv", "--stage", "frag").stdout)
        self.assertIn("no vert entry point 'main'", self.refusal("both.spv", "--stage", "vert"))


class SpecConstants(CompileTest):
    BODY = "d[0] = U; d[1] = uint(I); d[2] = floatBitsToUint(F); if (B) d[3] = 777;"

    def setUp(self):
        super().setUp()
        self.write("s.spv", samples.to_spirv(samples.compute(self.BODY, """
            layout(constant_id = 0) const uint U = 1;
            layout(constant_id = 1) const int I = 2;
            layout(constant_id = 2) const float F = 3.0;
            layout(constant_id = 7) const bool B = false;""")))

    def test_each_type_gives_the_code_of_the_same_literal(self):
        self.write("literal.spv", samples.to_spirv(samples.compute(self.BODY, """
            const uint U = 4000000000u; const int I = -100; const float F = 250.0;
            const bool B = true;""")))
        expected = self.compile("literal.spv").stdout
        for values in ("0=4000000000 1=-100 2=250 7=true",
                       "0=5 0=0xee6b2800 1=-0100 2=2.5e2 7=1",
                       "7=TRUE 2=0x437a0000 1=0xffffff9c 0=4000000000"):
            options = [f"--spec={value}" for value in values.split()]
            self.assertEqual(self.compile("s.spv", *options).stdout, expected, values)

    def test_values_that_do_not_fit_are_refused(self):
        for value, cause in (("0=-1", "unsigned integer of 32 bits"), ("0=4294967296", "32 bits"),
                             ("1=2147483648", "signed integer"), ("1=1.5", "not '1.5'"),
                             ("2=1,5", "a float"), ("2=1e99", "a float"), ("7=2", "true or false"),
                             ("3=1", "no specialisation constant 3; the module has 0, 1, 2, 7")):
            self.assertIn(cause, self.refusal("s.spv", "--spec", value))


class Glsl(CompileTest):
    def test_definitions(self):
        self.write("a.comp", samples.compute("d[0] = d[1] * (VALUE + FLAG);"))
        self.assertIn(hex(4001), self.compile("a.comp", "-DVALUE=4000", "-D", "FLAG").stdout)
        self.assertIn("the definition '=3'", self.refusal("a.comp", "-D=3"))

    def test_includes_look_beside_the_includer_and_then_in_each_folder(self):
        self.write("src/a.comp", samples.compute("d[0] = d[1] * (A + B + C);",
                                                 '#include "a.h"\n#include <lib/b.h>'))
        self.write("src/a.h", b"\xef\xbb\xbf#define A 1000\r\n#if 0\r\n#include <no>\r\n#endif\r\n")
        self.write("first/a.h", "#error too far")
        self.write("second/lib/b.h", '#define B 200\n#include "c.h"')
        self.write("second/lib/c.h", "#define C 31\n")
        self.assertIn(hex(1231), self.compile("src/a.comp", "-Ifirst", "-I", "second/").stdout)

    def test_an_error_names_its_own_file_and_line(self):
        self.write("a.comp", samples.compute("d[0] = nothing;", '#include "a.h"'))
        self.write("a.h", "\n\nuint f() { return missing; }\n")
        self.assertRegex(self.refusal("a.comp"), "^tepui: a.h:3: 'missing'")
        self.write("a.h", "\n\n\n\n\n\n")
        self.assertRegex(self.refusal("a.comp", "-DX", "-DY"), "^tepui: a.comp:5: 'nothing'")

    def test_bad_includes(self):
        self.write("a.comp", samples.compute(declarations='#include "a.h"'))
        self.assertRegex(self.refusal("a.comp"), "a.comp:4: .*no such file.*a.h")
        self.write("a.h", '#include "a.h"\n')
        self.assertIn("nest too deeply", self.refusal("a.comp"))
        self.write("a.h", "\n".encode("utf-16"))
        self.assertIn("a.h: the text is UTF-16", self.refusal("a.comp"))

    def test_a_missing_main_names_the_file(self):
        self.write("a.comp", "#version 450\n")
        self.assertRegex(self.refusal("a.comp"), "^tepui: a.comp: .*entry point")

    def test_a_long_expression_does_not_overflow_the_stack(self):
        self.write("a.comp", samples.compute("uint x = d[1]; d[0] = x" + "|x" * 100000 + ";"))
        self.assertLess(self.stats("a.comp")["instructions"], 50)

    def test_spirv_with_a_source_name(self):
        self.write("a.comp", (self.folder / "a.spv").read_bytes())
        self.assertEqual(self.compile("a.comp").stdout, self.compile("a.spv").stdout)
