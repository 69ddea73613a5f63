"""The man page and bash's completion."""

import re

import support

SHELL = support.ROOT / "src" / "tools" / "shell"
COMPLETE = """
. /usr/share/bash-completion/bash_completion
. "$1"
shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
COMP_POINT=${#COMP_LINE}
_tepui 2> /dev/null
echo "${COMPREPLY[@]}"
"""


class Shell(support.CommandTest):
    def complete(self, *words):
        return self.command("bash", "-c", COMPLETE, "-", SHELL / "tepui.bash", support.TEPUI,
                            *words).stdout.split()

    def test_completion(self):
        self.write("blur.comp", "")
        self.assertEqual(self.complete("s"), ["stats", "sim"])
        self.assertEqual(self.complete("stats", "-t", ""), support.targets())
        self.assertEqual(self.complete("run", "-t", ""), [*support.targets(), "all"])
        self.assertEqual(self.complete("compile", "--e"), ["--emit", "--entry"])
        self.assertEqual(self.complete("compile", "--emit", "a"), ["asm"])
        self.assertEqual(self.complete("compile", "bl"), ["blur.comp"])

    def test_the_man_page_has_every_option(self):
        page = self.command("man", "--warnings", "-l", support.BUILD / "src/tools/shell/tepui.1",
                            env={"LC_ALL": "C.UTF-8", "MANWIDTH": "1000"})
        self.assertEqual(page.stderr, "")
        for name in re.findall(r"(?m)^  ([a-z]+) ", self.tepui("--help").stdout):
            self.assertIn(f"tepui {name}", page.stdout)
            for option in re.findall(r"--[a-z-]+", self.tepui(name, "--help").stdout):
                self.assertIn(option, page.stdout)
