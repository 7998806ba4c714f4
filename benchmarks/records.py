"""Records a second, for generated MEDLINE and MARC files, and for MEDLINE beside libxml2 feeding Xapian."""

import argparse
import shutil
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from commands import BenchmarkError, Command, output_of
from generated_records import PLANTED_EVERY, PLANTED_PHRASE, write_marc, write_pubmed
from report import median_and_range, table, verdict
from timing import Timing, time_job

CHECKOUT = Path(__file__).resolve().parents[1]
WANTED_RATIO = 5


@dataclass
class Trial:
    name: str
    records: int
    job: Command
    # Each of these prints a number: of the records, and of those whose titles have the planted phrase.
    count_records: Command
    count_planted: Command
    timings: list[Timing] = field(default_factory=list)

    def run(self, index: Path) -> None:
        shutil.rmtree(index, ignore_errors=True)
        self.timings.append(time_job(self.job))
        found = int(output_of(self.count_records)), int(output_of(self.count_planted))
        if found != (self.records, self.records // PLANTED_EVERY):
            raise BenchmarkError(f"{self.name} has {found[0]} records and {found[1]} hits")

    def cpu_seconds(self) -> float:
        return median(timing.cpu_seconds for timing in self.timings)

    def row(self) -> list[str]:
        wall = [timing.wall_seconds for timing in self.timings]
        return [self.name, median_and_range([timing.cpu_seconds for timing in self.timings]),
                median_and_range(wall), f"{self.records / self.cpu_seconds():,.0f}",
                f"{self.records / median(wall):,.0f}"]


def build_peer(work: Path) -> Path:
    output_of(["cmake", "-S", CHECKOUT / "benchmarks" / "peers", "-B", work / "peers",
               "-DCMAKE_BUILD_TYPE=Release"])
    output_of(["cmake", "--build", work / "peers", "--target", "medline-peer"])
    return work / "peers" / "medline-peer"


def measure(windrow: Path, work: Path, articles: int, books: int, repeats: int) -> None:
    pubmed, marc, index = work / "pubmed.xml.gz", work / "books.mrc", work / "index"
    pubmed_size, marc_size = write_pubmed(pubmed, articles), write_marc(marc, books)
    peer = build_peer(work)

    def windrow_trial(name: str, records: int, data: Path, job: str) -> Trial:
        search: Command = [windrow, "search", index, "--count"]
        return Trial(name, records, [windrow, "index", data, "-o", index, "--job", CHECKOUT / "jobs" / job],
                     [*search, "kind:record status:ok"], [*search, f'title:"{PLANTED_PHRASE}"'])

    ours = windrow_trial("MEDLINE, Windrow", articles, pubmed, "medline.toml")
    theirs = Trial("MEDLINE, libxml2 and Xapian", articles, [peer, "index", index, pubmed],
                   [peer, "count", index], [peer, "count", index, *PLANTED_PHRASE.split()])
    trials = [ours, theirs, windrow_trial("MARC, Windrow", books, marc, "marc.toml")]
    for _ in range(repeats):
        for trial in trials:
            trial.run(index)

    print(f"## Generated records: {articles:,} MEDLINE of {pubmed_size / articles:,.0f} bytes in one gzip "
          f"file, {books:,} MARC of {marc_size / books:,.0f} bytes in one file\n")
    print(table(["job", "CPU s", "wall s", "records a CPU second", "records a second"],
                [trial.row() for trial in trials]))
    ratio = theirs.cpu_seconds() / ours.cpu_seconds()
    print("\n" + verdict(f"{ratio:.1f} times the CPU rate of libxml2 and Xapian; at least {WANTED_RATIO}",
                         ratio >= WANTED_RATIO))


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run records", description=__doc__)
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build" / "bin" / "windrow")
    parser.add_argument("--work", type=Path, help="the folder to make a temporary one in")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="a fifth of the records, once")
    options = parser.parse_args()
    # One of PubMed's baseline files has 30,000.
    sizes = (6_000, 40_000, 1) if options.quick else (30_000, 200_000, options.repeats)
    try:
        with tempfile.TemporaryDirectory(dir=options.work) as work:
            measure(options.windrow, Path(work), *sizes)
    except BenchmarkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
