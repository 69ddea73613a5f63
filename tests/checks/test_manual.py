"""Keeps the listings of docs/checks.md true, apart from counts of instructions."""

import re
import shutil

import support

PAGE = (support.ROOT / "docs" / "checks.md").read_text()
SCRIPT = support.ROOT / "examples" / "racy-sum.shader_test"


def without_counts(line):
    return re.sub(r"\d+ instructions|^ +\d+| +[\d.]+%", "#", line)


class Manual(support.CommandTest):
    def test_the_listings_are_what_the_commands_print(self):
        if len(support.targets()) < 4:
            self.skipTest("the page shows all four targets")
        shutil.copy(SCRIPT, self.folder)
        listings = re.findall(r"```console\n\$ (?:(\w+)=(\w+) )?tepui (.*?)\n(.*?)```", PAGE, re.S)
        self.assertEqual(len(listings), 3)
        for name, value, words, listing in listings:
            outcome = self.tepui(*words.split(), status=int("FAIL" in listing),
                                 env={name: value} if name else {})
            printed = list(map(without_counts, (outcome.stdout + outcome.stderr).splitlines()))
            for shown in listing.splitlines():
                self.assertIn(without_counts(shown), printed)

    def test_the_missing_barrier_is_the_whole_fault(self):
        self.write("fixed.shader_test", SCRIPT.read_text().replace("// barrier", "barrier"))
        outcome = self.tepui("run", "-t", "all", "fixed.shader_test", env={"TEPUI_CHECK": "all"})
        self.assertEqual(outcome.stdout + outcome.stderr, "PASS fixed.shader_test\n")
