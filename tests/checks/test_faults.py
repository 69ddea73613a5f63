"""Each check reports its faulty shaders on every target, and is silent on correct ones."""

import os
import re

import faults
import support

CHECKED = {"TEPUI_CHECK": "all", "TEPUI_DEBUG": "validate"}
REPORT = re.compile(r"^([\w-]+)\.shader_test:(\d+): ([a-z ]+): (.*)$", re.MULTILINE)
ALL = [fault for group in faults.BY_CHECK.values() for fault in group]


def faults_for(target):
    """Each check's first, and a share of the rest; with TEPUI_EVERY_FAULT=1, all of them."""
    if os.environ.get("TEPUI_EVERY_FAULT"):
        return ALL
    firsts = [group[0] for group in faults.BY_CHECK.values()]
    share = ALL[support.targets().index(target)::len(support.targets())]
    return [fault for fault in ALL if fault in firsts or fault in share]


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
        for target in support.targets():
            with self.subTest(target):
                paths = self.scripts(faults_for(target), corrected=False)
                outcome = self.tepui("run", "-t", target, *paths, status=1, env=CHECKED)
                self.expect_reports(faults_for(target), outcome)
                self.assertEqual([line.split(":")[0] for line in outcome.stdout.splitlines()],
                                 [f"FAIL {path}" for path in paths])

    def test_corrected_twins_are_silent(self):
        for target in support.targets():
            with self.subTest(target):
                paths = self.scripts(faults_for(target), corrected=True)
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
