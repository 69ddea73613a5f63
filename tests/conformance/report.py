"""Counts results against the expected failures, and carries a shard's results to the merge."""

import collections
import dataclasses
import json
import pathlib

from suite import Result, SetupError, Status


class Report:
    def __init__(self, expected: dict[str, str], verbose: bool) -> None:
        self.expected = expected
        self.verbose = verbose
        self.statuses: collections.Counter[Status] = collections.Counter()
        self.skips: collections.Counter[str] = collections.Counter()
        self.surprises = 0

    def add(self, test: str, result: Result) -> None:
        self.statuses[result.status] += 1
        if result.status == Status.SKIP:
            self.skips[result.detail] += 1
        surprise = result.status.is_failure != (test in self.expected)
        self.surprises += surprise

        detail = result.detail
        if test in self.expected:
            detail = f"expected to fail: {self.expected[test]}"
        if surprise or self.verbose:
            print(f"{result.status.upper()} {test}" + (f": {detail}" if detail else ""), flush=True)

    def finish(self, not_run: int) -> None:
        for reason, count in self.skips.most_common():
            print(f"{count:6} skipped: {reason}")
        counts = ", ".join(f"{self.statuses[status]} {status}" for status in Status)
        print(f"{counts}, {not_run} not run; {self.surprises} unexpected")


@dataclasses.dataclass
class Shard:
    title: str  # the suite and the device
    index: int  # from 1
    count: int
    listed: int  # tests in the whole suite
    chosen: int  # tests in all the shards
    expected: dict[str, str]
    results: dict[str, Result]

    def save(self, path: pathlib.Path) -> None:
        partial = path.with_name(f"{path.name}.partial")
        partial.write_text(json.dumps(dataclasses.asdict(self), indent=1) + "\n")
        partial.replace(path)

    @staticmethod
    def load(path: pathlib.Path) -> "Shard":
        try:
            saved = json.loads(path.read_bytes())
            results = {test: Result(Status(result["status"]), str(result["detail"]))
                       for test, result in saved["results"].items()}
            return Shard(str(saved["title"]), int(saved["index"]), int(saved["count"]),
                         int(saved["listed"]), int(saved["chosen"]), dict(saved["expected"]),
                         results)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise SetupError(f"{path} was not written by --results: {error!r}") from error


def check_whole(title: str, shards: list[Shard]) -> None:
    """A runner that died must not make the totals look better."""
    first = shards[0]
    indices = collections.Counter(shard.index for shard in shards)
    if len({(shard.count, shard.listed, shard.chosen) for shard in shards}) > 1:
        raise SetupError(f"{title}: the shards are of different runs")
    for index in range(1, first.count + 1):
        if indices[index] != 1:
            problem = "is given more than once" if indices[index] else "is missing"
            raise SetupError(f"{title}: shard {index}/{first.count} {problem}")
    if len({test for shard in shards for test in shard.results}) != first.chosen:
        raise SetupError(f"{title}: the shards do not hold all {first.chosen} tests")


def merge(paths: list[pathlib.Path], verbose: bool) -> int:
    """Prints a report for each suite and device. Returns the number of surprises."""
    runs = collections.defaultdict(list)
    for shard in map(Shard.load, paths):
        runs[shard.title].append(shard)
    for title, shards in runs.items():
        check_whole(title, shards)

    surprises = 0
    for title, shards in sorted(runs.items()):
        print(f"{title}:")
        report = Report(shards[0].expected, verbose)
        results = {test: result for shard in shards for test, result in shard.results.items()}
        for test in sorted(results):
            report.add(test, results[test])
        report.finish(shards[0].listed - len(results))
        surprises += report.surprises
    return surprises
