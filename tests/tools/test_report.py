"""`tepui report`."""

import samples
import support

HEADER = "shader,stage,target,status,compile_us,instructions,code_size,registers,spills\n"
BEFORE = HEADER + ("a.spv,comp,t,ok,1.5,100,400,8,0\n"
                   '"b,""c.spv",frag,t,ok,2.5,200,800,8,0\n'
                   "same.spv,comp,t,ok,3.0,700,40,4,0\n"
                   "lost.spv,comp,t,ok,1.0,9,40,4,0\n")
AFTER = HEADER + ("same.spv,comp,t,ok,9.0,700,40,4,0\n"
                  '"b,""c.spv",frag,t,ok,2.5,250,800,8,3\n'
                  "lost.spv,comp,t,word 7: bad,,,,,\n"
                  "a.spv,comp,t,ok,1.5,90,400,8,0\n")


class Report(support.CommandTest):
    def report(self, *words, before=BEFORE, after=AFTER, status=0):
        self.write("before.csv", before.encode())
        self.write("after.csv", after.encode())
        return self.tepui("report", "before.csv", "after.csv", *words, status=status)

    def test_rows_pair_in_any_order(self):
        text = self.report().stdout
        self.assertIn("2 of 3 shaders changed\n1 compiled only in before.csv\n"
                      "  lost.spv (comp, t)\n", text)
        self.assertIn("instructions: 1000 -> 1040 (+4.00%)\n"
                      "  in those that changed: 300 -> 340 (+13.33%)\n"
                      "  helped 1: 100 -> 90 (-10.00%)\n"
                      "  hurt 1: 200 -> 250 (+25.00%)\n"
                      '    b,"c.spv (frag, t): 200 -> 250 (+25.00%)\n'
                      "code_size: 1240 -> 1240 (+0.00%)\n", text)
        self.assertIn("spills: 0 -> 3 (from zero)\n", text)

    def test_a_gate_looks_at_the_total(self):
        self.report("--fail-if", "instructions:+4")
        self.assertIn("+4.00%", self.report("--fail-if", "instructions:+3.9", status=1).stderr)
        self.report("--fail-if", "spills:+1000", status=1)
        self.report("--fail-if", "instructions:-1", before=AFTER, after=BEFORE, status=1)
        self.report("--fail-if", "instructoins:+9", status=1)
        self.report("--fail-if", "instructions", status=2)

    def test_a_gate_on_each_shader_is_not_masked_by_anothers_gain(self):
        outcome = self.report("--fail-if-hurt", "instructions", before=AFTER, after=BEFORE,
                              status=1)
        self.assertEqual(outcome.stderr,
                         "tepui: a.spv (comp, t): instructions went from 90 to 100\n")
        self.report("--fail-if-hurt", "spills", before=AFTER, after=BEFORE)
        self.report("--fail-if-hurt", "spils", status=1)
        self.report("--fail-if-hurt", "compile_us", status=2)

    def test_markdown_keeps_names_as_text(self):
        before, after = (text.replace('b,""c', "<b>``\n# c") for text in (BEFORE, AFTER))
        text = self.report("--markdown", before=before, after=after).stdout
        self.assertIn("| `instructions` | 1000 | 1040 | +4.00% | 1 | 1 |\n"
                      "| `spills` | 0 | 3 | from zero | 0 | 1 |\n", text)
        self.assertIn("1 compiled only before:\n\n- `lost.spv (comp, t)`\n", text)
        self.assertIn("- ``` <b>`` # c.spv (frag, t) ```: 0 -> 3 (from zero)\n", text)

    def test_a_spreadsheets_copy_gives_the_same_report(self):
        plain = HEADER + "a.spv,comp,t,ok,1.5,100,400,8,0\n"
        for saved in ("\ufeff" + plain.replace("\n", "\r\n\r\n"),
                      plain.replace(",", ";").replace("1.5", "1,5"),
                      plain.replace(",", "\t").rstrip(), plain.replace(",", ", "),
                      plain.replace("1.5", "1.500"), plain.replace("comp,t,ok", "Comp,T,OK"),
                      HEADER + HEADER + plain,
                      "sep=;\r\n" + plain.replace(",", ";").replace("400", "400,00"),
                      plain.replace(HEADER, HEADER.replace("_", " ").title())):
            self.assertEqual(self.report(before=saved).stdout, self.report(before=plain).stdout)

    def test_bad_files_are_refused_with_the_place(self):
        for text, message in (("", "before.csv: the file is empty"),
                              ("a,b\n", "no column 'shader'"),
                              ("Results,,,,,,,,\n" + BEFORE, "line 1: the first row must be"),
                              ("\nResults\n" + BEFORE, "the header, on line 2, has 1"),
                              (HEADER + "a.spv,comp\n", "line 2: 2 fields"),
                              (HEADER + '\n"a.spv', "line 3: a quote is never closed"),
                              (BEFORE + "a.spv,comp,t,ok,1,1,1,1,1\n", "also on line 2"),
                              (BEFORE.replace("400", "4.000"), "'4.000', which is ambiguous"),
                              (BEFORE.replace("1.5", '"1,500"'), "'1,500', which is ambiguous"),
                              (BEFORE.replace("400", "4.5"), "code_size is '4.5', not a count"),
                              (BEFORE.replace("100", "many"), "line 2: instructions is 'many'")):
            self.assertIn(message, self.report(before=text, status=1).stderr)

    def test_it_reads_what_stats_writes(self):
        self.write("a.comp", samples.compute())
        self.tepui("stats", "-t", samples.TARGET, "a.comp", "-o", "a.csv")
        self.assertIn("0 of 1 shaders changed", self.tepui("report", "a.csv", "a.csv").stdout)
