"""Each check reports its faulty shaders on every target, and is silent on correct ones."""

import re

import faults
import support

CHECKED = {"TEPUI_CHECK": "all", "TEPUI_DEBUG": "validate"}
REPORT = re.compile(r"^([\w-]+)\.shader_test:(\d+): ([a-z ]+): (.*)$", re.MULTILINE)
ALL = [fault for group in faults.BY_CHECK.values() for fault in group]


class Faults(support.CommandTest):
    maxDiff = None

    def scripts(self, chosen, corrected):
        return [self.write(f"{fault.name}.shader_test", fault.script(corrected)).name
                for fault in chosen]

    def expect_reports(self, chosen, outcome):
        reports = REPORT.findall(outcome.stderr)
        self.assertCountEqual(
            {(name, int(line), kind) for name, line, kind, _ in reports},
            [(fault.name, *place) for fault in chosen for place in fault.expected()],
            outcome.stdout)
        self.assertEqual(len(reports), len(set(reports)))
        expected = {fault.name: fault.expected() for fault in chosen}
        for name, line, kind, words in reports:
            self.assertIn(expected[name][int(line), kind], words, name)

    def test_faults_are_reported_at_their_lines(self):
        paths = self.scripts(ALL, corrected=False)
        for target in support.targets():
            with self.subTest(target):
                outcome = self.tepui("run", "-t", target, *paths, status=1, env=CHECKED)
                self.expect_reports(ALL, outcome)
                self.assertEqual([line.split(":")[0] for line in outcome.stdout.splitlines()],
                                 [f"FAIL {path}" for path in paths])

    def test_corrected_twins_are_silent(self):
        paths = self.scripts(ALL, corrected=True)
        for target in support.targets():
            with self.subTest(target):
                outcome = self.tepui("run", "-t", target, *paths, env=CHECKED)
                self.assertEqual(outcome.stdout + outcome.stderr,
                                 "".join(f"PASS {path}\n" for path in paths))

    def test_a_name_turns_on_one_check(self):
        firsts = {name: group[0] for name, group in faults.BY_CHECK.items()}
        paths = self.scripts(firsts.values(), corrected=False)
        for name, fault in firsts.items():
            with self.subTest(name):
                self.expect_reports([fault], self.tepui("run", "-t", support.targets()[0], *paths,
                                                        status=1, env={"TEPUI_CHECK": name}))
