"""Indexes 1.6 million small records beside Lucene, and searches both indexes with the same drawn queries."""

import argparse
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

from commands import BenchmarkError, Command, output_of
from datasets import passages
from drawn_queries import KINDS, Drawn, draw_queries
from engines import java_peer
from report import heading, median_and_range, table, verdict
from timing import time_job
from trial import bytes_in, settle_page_cache

CHECKOUT = Path(__file__).resolve().parents[1]
ONE_CORE = ["taskset", "--cpu-list", "0"]
# The engines fold accents differently, so a few counts differ by a little.
HIT_TOLERANCE = 0.02


@dataclass(frozen=True)
class Answer:
    hits: int
    seconds: float


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.windrow: Path = options.windrow.resolve()
        self.work: Path = options.work.resolve()
        self.data = passages(self.work)
        self.lucene = java_peer("LucenePassages", self.work, "lucene-analyzers-common-8", "jackson-core-2")
        self.indexes = {name: self.work / f"passages-{name}" for name in ("windrow", "lucene")}

    def index(self, repeat: int) -> str:
        jobs: dict[str, Command] = {
            "windrow": [self.windrow, "index", self.data, "-o", self.indexes["windrow"],
                        "--set=records.json=true"],
            "lucene": [*self.lucene, "index", self.data, self.indexes["lucene"]]}
        timings = {name: list[tuple[float, float]]() for name in jobs}
        for _ in range(repeat):
            for name, job in jobs.items():
                shutil.rmtree(self.indexes[name], ignore_errors=True)
                settle_page_cache(self.data)
                timing = time_job(job)
                timings[name].append((timing.cpu_seconds, timing.wall_seconds))
        rows = [[name, *(median_and_range(times) for times in zip(*runs)),
                 f"{bytes_in(self.indexes[name]) / 1e6:.0f}"] for name, runs in timings.items()]
        speed = median(cpu for cpu, _ in timings["lucene"]) / median(cpu for cpu, _ in timings["windrow"])
        whole = bytes_in(self.indexes["windrow"]) / bytes_in(self.data)
        segments = bytes_in(self.indexes["windrow"] / "segments") / bytes_in(self.indexes["lucene"])
        ratios = [["Lucene's CPU time over Windrow's", f"{speed:.2f}", verdict("at least 3", speed >= 3)],
                  ["The whole index over its input", f"{whole:.2f}", verdict("at most 1", whole <= 1)],
                  ["segments/ over Lucene's index", f"{segments:.2f}", verdict("at most 2", segments <= 2)]]
        return "\n\n".join([table(["engine", "CPU s", "wall s", "index MB"], rows),
                            table(["", "ratio", "target"], ratios)])

    def _ask(self, timer: Command, queries: Sequence[str], rounds: int) -> list[Answer]:
        file = self.work / "passages-queries.txt"
        file.write_text("".join(f"{query}\n" for query in queries))
        lines = output_of([*timer, file, str(rounds)]).splitlines()
        return [Answer(int(hits), int(nanoseconds) / 1e9) for hits, nanoseconds in map(str.split, lines)]

    def ask_windrow(self, queries: Sequence[str], rounds: int, launcher: Sequence[str] = (),
                    wanted: str = "ids") -> list[Answer]:
        """Lucene gives only the hits' numbers and scores, so by default Windrow gives ids and scores."""
        timer = self.windrow.parents[1] / "tests" / "search-timer"
        return self._ask([*launcher, timer, wanted, self.indexes["windrow"]], queries, rounds)

    def ask_lucene(self, queries: Sequence[str], rounds: int) -> list[Answer]:
        return self._ask([*self.lucene, "time", self.indexes["lucene"]], queries, rounds)

    def ask_command(self, queries: Sequence[str]) -> list[Answer]:
        """A process for each query, which also makes the snippets."""
        def seconds(query: str) -> float:
            start = time.perf_counter()
            output_of([self.windrow, "search", self.indexes["windrow"], query])
            return time.perf_counter() - start

        return [Answer(0, median(seconds(query) for _ in range(3))) for query in queries]


def compare_searches(bench: Bench, drawn: list[Drawn], rounds: int) -> str:
    texts = [query.text for query in drawn]
    columns = {"Lucene": bench.ask_lucene(texts, rounds), "Windrow": bench.ask_windrow(texts, rounds),
               "on one core": bench.ask_windrow(texts, rounds, ONE_CORE),
               "with whole items": bench.ask_windrow(texts, rounds, wanted="items"),
               "the command": bench.ask_command(texts)}
    counts = [(ours.hits, theirs.hits) for ours, theirs in zip(columns["Windrow"], columns["Lucene"])]
    for text, (ours, theirs) in zip(texts, counts):
        if abs(ours - theirs) > 1 + HIT_TOLERANCE * theirs:
            raise BenchmarkError(f"{text} has {ours} hits in Windrow and {theirs} in Lucene")

    def row(name: str, belongs: Callable[[Drawn], bool]) -> list[str]:
        means = [geometric_mean(answer.seconds for query, answer in zip(drawn, answers) if belongs(query))
                 for answers in columns.values()]
        return [name, *(f"{1000 * mean:.3f}" for mean in means), f"{means[0] / means[1]:.2f}",
                f"{means[0] / means[2]:.2f}"]

    def of_kind(kind: str) -> list[str]:
        return row(kind, lambda query: query.kind == kind)

    def of_decade(decade: int) -> list[str]:
        return row(f"drawn word in {10 ** decade:,} or more", lambda query: query.decade == decade)

    rows = [*map(of_kind, KINDS), *map(of_decade, sorted({query.decade for query in drawn})),
            row("all", lambda _: True)]
    equal = sum(ours == theirs for ours, theirs in counts)
    return (table(["geometric mean, ms", *columns, "Lucene over Windrow", "over one core"], rows) +
            f"\n\n{equal} of {len(drawn)} counts are equal, and the others within {HIT_TOLERANCE:.0%}. "
            f"Target {verdict('2x', float(rows[-1][-2]) >= 2)}.")


def compare_ranges(bench: Bench, drawn: list[Drawn], rounds: int) -> str:
    """The passages have no dates, so the range is of sizes. The catalog holds both in the same way."""
    words = [query.text for query in drawn if query.kind == "word" and query.decade < 4]
    both = [*words, *(f"{word} size:100.." for word in words)]
    rows = []
    by_interface = {"libwindrow": bench.ask_windrow(both, rounds), "the command": bench.ask_command(both)}
    for name, answers in by_interface.items():
        ratios = [ranged.seconds / alone.seconds for alone, ranged in zip(answers, answers[len(words):])]
        rows.append([name, f"{geometric_mean(ratios):.2f}", f"{max(ratios):.2f}",
                     verdict("at most 2", geometric_mean(ratios) <= 2)])
    return table(["a word in under 10,000 items with a range, over the word alone", "geometric mean",
                  "highest", "target"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run passages", description=__doc__)
    parser.add_argument("--repeat", type=int, default=3, metavar="N",
                        help="runs of each indexing job, or 0 to search the last indexes (default: 3)")
    parser.add_argument("--seed", type=int, default=1, help="for the queries (default: 1)")
    parser.add_argument("--words", type=int, default=10, metavar="N",
                        help="words to draw for each power of ten of frequency (default: 10)")
    parser.add_argument("--rounds", type=int, default=9, metavar="N", help="runs of each query (default: 9)")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    options = parser.parse_args()
    bench = Bench(options)
    print(heading("passages", bench.data), flush=True)
    if options.repeat > 0:
        print(f"\n{bench.index(options.repeat)}", flush=True)
    drawn = draw_queries(bench.windrow, bench.indexes["windrow"], options.seed, options.words)
    for compare in compare_searches, compare_ranges:
        print(f"\n{compare(bench, drawn, options.rounds)}")


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmarks/run passages: {error}")
