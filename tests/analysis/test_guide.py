"""Keeps docs/tuning.md true: its listings, and its example for CI."""

import os
import re
import shlex
import shutil

import support

GUIDE = (support.ROOT / "docs" / "tuning.md").read_text()
NUMBER = r"(?<![\w.])\d+(?:\.\d+)?"
TOLERANCE = 0.15


def agrees(shown, printed):
    """The same words, and figures within the tolerance. Line numbers must be exact."""
    def words(line):
        return re.sub(r"(?<!line )" + NUMBER, "#", line).split()
    pairs = zip(*(map(float, re.findall(NUMBER, line)) for line in (shown, printed)))
    return words(shown) == words(printed) and all(abs(a - b) <= TOLERANCE * a for a, b in pairs)


class Guide(support.CommandTest):
    def setUp(self):
        super().setUp()
        if len(support.targets()) < 4:
            self.skipTest("the guide shows all four targets")

    def test_the_listings_are_what_the_commands_print(self):
        shutil.copytree(support.ROOT / "examples", self.folder / "examples")
        listings = re.findall(r"```console\n\$ tepui (.*?)\n(.*?)```", GUIDE, re.DOTALL)
        self.assertGreaterEqual(len(listings), 2)
        for command, listing in listings:
            output = self.tepui(*shlex.split(command)).stdout
            printed = iter(output.splitlines())
            for shown in listing.splitlines():
                self.assertTrue(any(agrees(shown, line) for line in printed),
                                f"the guide shows\n{shown}\nbut `{command}` prints\n{output}")

    def test_the_script_for_ci_fails_when_the_fix_is_undone(self):
        script = self.write("check.sh", re.search(r"```sh\n(.*?)```", GUIDE, re.DOTALL)[1])
        slow = (support.ROOT / "examples" / "covariance.comp").read_text()
        env = {"PATH": f"{support.TEPUI.parent}:{os.environ['PATH']}"}
        self.write("shaders/covariance.comp", slow.replace("#ifdef TRIANGLE", "#if 1"))
        self.command("sh", script, "--accept", env=env)
        self.assertIn("0 of 1 shaders changed", self.command("sh", script, env=env).stdout)

        self.write("shaders/covariance.comp", slow)
        outcome = self.command("sh", script, env=env, status=1)
        self.assertIn("(comp, tgl): spills went from 0 to ", outcome.stderr)
        self.assertIn("(comp, g13): occupancy went from ", outcome.stderr)
        self.assertIn("| `spills` | 0 | ", outcome.stdout)
