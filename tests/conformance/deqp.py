"""What the Khronos CTS's programs print, whichever API they test."""

import re

from suite import Result, Status

STATUSES = {"Pass": Status.PASS, "QualityWarning": Status.PASS, "CompatibilityWarning": Status.PASS,
            "NotSupported": Status.SKIP}
VERDICT = re.compile(r"^  (\w+) \((.*?)\)?$", re.MULTILINE)


def outputs_by_test(output: str) -> dict[str, str]:
    parts = re.split(r"Test case '(\S+)'\.\.\n", output)
    return dict(zip(parts[1::2], parts[2::2]))


def result_of(output: str) -> Result | None:
    """From one test's output; None if it did not finish."""
    verdict = VERDICT.search(output)
    if not verdict:
        return None
    status = STATUSES.get(verdict[1], Status.FAIL)
    return Result(status, "" if status == Status.PASS else re.sub(r" at \S+:\d+$", "", verdict[2]))
