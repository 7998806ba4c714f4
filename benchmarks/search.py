"""Runs the 1,000 terms of terms.txt over the text collection, beside Xapian's matcher on the same terms."""

import argparse
import json
import os
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from commands import BenchmarkError, Command, output_of
from datasets import text_files
from engines import PEER_SOURCES
from timing import time_job

CHECKOUT = Path(__file__).resolve().parents[1]
TERMS = CHECKOUT / "benchmarks" / "terms.txt"
SHARED_KINDS = ("words", "phrases", "simple proximity")
TARGET_RATIO = 1.2
ONE_TERM_IN = 5


def read_kinds() -> dict[str, list[str]]:
    """The list's terms, under the last comment before each."""
    kinds: dict[str, list[str]] = {}
    for line in TERMS.read_text().splitlines():
        if line.startswith("# "):
            kind = line[2:]
        elif line:
            kinds.setdefault(kind, []).append(line)
    return kinds


def milliseconds(repeat: int, *rivals: Sequence[Command]) -> list[float]:
    """The median CPU time of each rival's commands. The rivals take turns."""
    rounds = [[sum(time_job(command).cpu_seconds for command in rival) for rival in rivals]
              for _ in range(repeat)]
    return [1000 * statistics.median(times) for times in zip(*rounds)]


class Bench:
    def __init__(self, windrow: Path, work: Path, folder: Path, repeat: int) -> None:
        self._windrow, self._folder, self._repeat = windrow, folder, repeat
        self._index = folder / "index"
        self._peer = work / "peers" / "xapian-search"
        output_of(["cmake", "-S", PEER_SOURCES, "-B", self._peer.parent, "-DCMAKE_BUILD_TYPE=Release"])
        output_of(["cmake", "--build", self._peer.parent, "--target", self._peer.name])
        output_of([windrow, "index", text_files(work), "-o", self._index])
        # Xapian's matcher needs the positions in its own database.
        output_of([windrow, "index", text_files(work), "-o", folder / "full", "--set=index.xapian=full"])
        self._database = folder / "full" / "fulltext"

    def _report(self, terms: list[str]) -> Command:
        (self._folder / "terms").write_text("\n".join(terms) + "\n")
        return [self._windrow, "report", self._index, "--terms", self._folder / "terms", "--keep-duplicates",
                "--json"]

    def alone(self, terms: list[str]) -> float:
        return milliseconds(self._repeat, [self._report(terms)])[0]

    def as_list(self, terms: list[str]) -> list[float]:
        ours = self._report(terms)
        theirs: Command = [self._peer, self._database, "count", self._folder / "terms"]
        rows = map(json.loads, output_of(ours).splitlines())
        for term, row, count in zip(terms, rows, output_of(theirs).split()):
            if row["hits"] != int(count):
                raise BenchmarkError(f"{term} has {row['hits']} hits, but {count} for Xapian")
        return milliseconds(self._repeat, [ours], [theirs])

    def one_by_one(self, terms: list[str]) -> list[float]:
        ours: list[Command] = [[self._windrow, "search", self._index, term, "--fields", "id"]
                               for term in terms]
        theirs: list[Command] = [[self._peer, self._database, "rank", term] for term in terms]
        return milliseconds(self._repeat, ours, theirs)

    def start_only(self, count: int) -> list[float]:
        absent: Command = [self._peer, self._database, "count", os.devnull]
        return milliseconds(self._repeat, [[self._windrow, "--version"]] * count, [absent] * count)


def print_comparison(name: str, count: int, times: list[float]) -> None:
    ours, theirs = times
    verdict = "" if ours <= TARGET_RATIO * theirs else f" (over {TARGET_RATIO})"
    print(f"| {name} | {count} | {ours:.0f} | {theirs:.0f} | {ours / theirs:.2f}{verdict} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run search", description=__doc__)
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    parser.add_argument("--quick", action="store_true", help="one run of each, not the median of seven")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    kinds = read_kinds()
    with tempfile.TemporaryDirectory(dir=options.work) as folder:
        bench = Bench(options.windrow, options.work.resolve(), Path(folder), 1 if options.quick else 7)
        print("| | Terms | Windrow, CPU ms | Xapian, CPU ms | Ratio |\n| --- | ---: | ---: | ---: | ---: |")
        for kind in SHARED_KINDS:
            print_comparison(f"{kind}, counted as a list", len(kinds[kind]), bench.as_list(kinds[kind]))
        for kind in SHARED_KINDS:
            some = kinds[kind][::ONE_TERM_IN]
            print_comparison(f"{kind}, ranked, a process each", len(some), bench.one_by_one(some))
        print_comparison("starting a process, with no query", 50, bench.start_only(50))
        others = {kind: terms for kind, terms in kinds.items() if kind not in SHARED_KINDS}
        others["the whole list"] = [term for terms in kinds.values() for term in terms]
        for kind, terms in others.items():
            print(f"| {kind} | {len(terms):,} | {bench.alone(terms):.0f} | | |", flush=True)


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"benchmarks: {error}")
