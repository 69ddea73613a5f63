"""`tepui stats`."""

import csv
import io
import os

import bad_input
import samples
import support
from samples import TARGET

GOOD = samples.to_spirv(samples.compute())


def parse(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


class Stats(support.CommandTest):
    def stats(self, *words, status=0):
        return self.tepui("stats", "-t", TARGET, *words, status=status)

    def rows(self, *words, status=0):
        rows = parse(self.stats(*words, status=status).stdout)
        return [row | {"compile_us": ""} for row in rows]

    def write_many(self):
        for i in range(12):
            self.write(f"many/{i % 3}/{i}.comp", samples.compute("d[d[0]] += d[1];" * (i + 1)))

    def test_a_crash_in_glslang_costs_one_file(self):
        self.write_many()
        self.write("many/1/crash.comp", samples.compute("atomicAdd(d[0] + d[1], 1u);"))
        rows = self.rows("many", "-j", "3", status=1)
        self.assertEqual(len(rows), 13)
        self.assertEqual([r["shader"] for r in rows if r["status"] != "ok"], ["many/1/crash.comp"])
        outcome = self.tepui("compile", "-t", TARGET, "many/1/crash.comp", status=1,
                             env={"ASAN_OPTIONS": "handle_segv=0"})
        self.assertIn("many/1/crash.comp: ", outcome.stderr)

    def test_a_row_agrees_with_compile(self):
        self.write("a.spv", GOOD)
        outcome = self.stats("a.spv")
        self.assertRegex(outcome.stdout, "^shader,stage,target,status,compile_us,instructions,"
                                         "code_size,registers,spills,")
        [row] = parse(outcome.stdout)
        self.assertEqual([row[c] for c in ("shader", "stage", "target", "status", "entry")],
                         ["a.spv", "comp", TARGET, "ok", "main"])
        self.assertGreater(float(row["compile_us"]), 0)
        for line in self.tepui("compile", "-t", TARGET, "a.spv", "--stats").stdout.splitlines():
            name, value = line.split(": ")
            self.assertEqual(row[name], value)

    def test_walks_folders_and_lists_every_entry_point(self):
        two = bad_input.with_second_entry_point(bad_input.Module.parse(GOOD))
        self.write("in/z/two.spv", two.encode())
        self.write("in/a.vert", samples.VERTEX)
        self.write("in/b.frag", samples.FRAGMENT)
        self.write("in/notes.txt", "not a shader")
        os.symlink("..", self.folder / "in/z/loop")
        os.mkfifo(self.folder / "in/pipe.spv")
        self.assertEqual([(r["shader"], r["stage"], r["entry"]) for r in self.rows("in/", "in")],
                         [("in/a.vert", "vert", "main"), ("in/b.frag", "frag", "main"),
                          ("in/z/two.spv", "comp", "other"), ("in/z/two.spv", "comp", "main")])

    def test_a_bad_file_gets_its_error_and_does_not_stop_the_run(self):
        self.write("in/a.spv", b"")
        self.write("in/b.comp", samples.compute("oops;"))
        self.write("in/c.spv", GOOD)
        outcome = self.stats("in", "missing", "-o", "out.csv", status=1)
        self.assertEqual(outcome.stdout, "")
        self.assertIn("1 compiled, 3 failed", outcome.stderr)

        rows = parse((self.folder / "out.csv").read_text())
        self.assertEqual(len(rows), 4)
        for row, status in zip(rows, ("empty", "^line 5: 'oops'", "^ok$", "No such file")):
            self.assertRegex(row["status"], status)
            self.assertNotIn(None, row.values())
        self.assertEqual(rows[0]["instructions"], "")

    def test_threads_do_not_change_the_table(self):
        self.write_many()
        rows = self.rows("many", "-j", "1")
        self.assertEqual([r["shader"] for r in rows], sorted(r["shader"] for r in rows))
        self.assertEqual(len({row["instructions"] for row in rows}), 12)
        self.assertEqual(self.rows("many", "-j", "5"), rows)

    def test_shards_share_out_the_files(self):
        self.write_many()
        shards = [self.rows("many", "--shard", f"{k}/5") for k in range(1, 6)]
        self.assertEqual([len(shard) for shard in shards], [3, 3, 2, 2, 2])
        self.assertCountEqual(sum(shards, []), self.rows("many"))
        self.assertEqual(self.rows("many", "--shard", "20/20"), [])

    def test_names_stay_text_in_a_spreadsheet(self):
        expected = {"=1+2.spv": "'=1+2.spv", "@a.spv": "'@a.spv", "-a.spv": "'-a.spv",
                    " +a.spv": "' +a.spv", 'a,"b".spv': 'a,"b".spv', "a\nb.spv": "a\nb.spv",
                    "é.spv": "é.spv"}
        for name in expected:
            self.write(name, GOOD)
        self.assertCountEqual([r["shader"] for r in self.rows("--", *expected)], expected.values())

    def test_a_folder_without_shaders_leaves_the_output_alone(self):
        old = self.write("out.csv", "old")
        self.assertIn("found no file", self.stats(".", "-o", "out.csv", status=1).stderr)
        self.assertEqual(old.read_text(), "old")

    def test_subgroup_size_and_definitions(self):
        self.write("a.comp", samples.compute("d[0] = VALUE;"))
        [row] = self.rows("a.comp", "--subgroup-size=32", "-DVALUE=3")
        self.assertEqual(row["subgroup_size"], "32")
