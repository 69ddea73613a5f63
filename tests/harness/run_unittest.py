"""Run one file of unittest tests, and report each on a line that starts with PASS, FAIL or SKIP.

    run_unittest.py FILE [PART OF A TEST'S NAME]...
"""

import importlib
import pathlib
import sys
import textwrap
import unittest


class LineResult(unittest.TestResult):
    def addSuccess(self, test: unittest.TestCase) -> None:
        print(f"PASS {test.id()}", flush=True)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        print(f"SKIP {test.id()}: {reason}", flush=True)


def main() -> int:
    path = pathlib.Path(sys.argv[1]).resolve()
    sys.path.insert(0, str(path.parent))
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{part}*" for part in sys.argv[2:]] or None
    suite = loader.loadTestsFromModule(importlib.import_module(path.stem))
    if not suite.countTestCases():
        print(f"FAIL {path.name}: there are no tests")
        return 1

    result = LineResult()
    suite.run(result)
    for test, trace in result.errors + result.failures:
        print(f"FAIL {test.id()}\n{textwrap.indent(trace, '   ')}")
    for test in result.unexpectedSuccesses:
        print(f"FAIL {test.id()}: it was expected to fail")
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
