"""Measures jobs/email-dump.toml on generated dumps, and prints the results as Markdown."""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from commands import BenchmarkError, Command, output_of
from dump_data import COMMON_PREFIX_ADDRESS, RARE_PREFIX_ADDRESS, generated_dump
from memory import RankMemoryWatcher
from report import median_and_range, table, verdict
from timing import Timing, time_job

CHECKOUT = Path(__file__).resolve().parent.parent
ADDRESS = r"[A-Za-z0-9._+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}"
BUDGET_MIB = 256
LOOK_UPS = 101


@dataclass(frozen=True)
class Bench:
    windrow: Path
    work: Path
    rows: int
    repeat: int

    @property
    def index(self) -> Path:
        return self.work / "dump-index"

    def build(self, dump: Path, *options: str, poll: Callable[[], None] | None = None) -> Timing:
        shutil.rmtree(self.index, ignore_errors=True)
        return time_job([self.windrow, "index", dump, "-o", self.index, "--ranks", "1",
                         "--job", CHECKOUT / "jobs/email-dump.toml", *options], poll)

    def check_index(self, rows: int) -> None:
        count = output_of([self.windrow, "email", self.index, "@aol.com", "--count"])
        found = json.loads(output_of([self.windrow, "email", self.index, RARE_PREFIX_ADDRESS, "--json"]))
        if not rows // 100 < int(count) < rows // 25 or len(found["record"]) > 200:
            raise BenchmarkError(f"the index of {rows:,} rows has {count} at aol.com, and gives {found}")


def cpu_seconds(timings: list[Timing]) -> list[float]:
    return [timing.cpu_seconds for timing in timings]


def compare_speed(bench: Bench) -> str:
    dump = generated_dump(bench.work, bench.rows)
    listing, database = bench.work / "addresses.txt", bench.work / "dump.sqlite"
    peers: dict[str, Command] = {
        **{f"`rg -o`, then `sort` in the locale {locale}":
           ["sh", "-c", f'rg -o "$1" "$2" | LC_ALL={locale} sort > "$3"', "-", ADDRESS, dump, listing]
           for locale in ("C.UTF-8", "C")},
        "SQLite import and index": ["sqlite3", database, "pragma journal_mode=off", "pragma synchronous=off",
                                    f".import --csv '{dump}' dump", "create index by_email on dump(email)"]}
    own: list[Timing] = []
    theirs: dict[str, list[Timing]] = {name: [] for name in peers}
    for _ in range(bench.repeat):
        own.append(bench.build(dump))
        database.unlink(missing_ok=True)
        for name, command in peers.items():
            theirs[name].append(time_job(command))

    counts = {output_of([bench.windrow, "email", bench.index, "@gmail.com", "--count"]),
              output_of(["rg", "-c", r"@gmail\.com$", listing]),
              output_of(["sqlite3", database, "select count(*) from dump where email like '%@gmail.com'"])}
    if len(counts) > 1:
        raise BenchmarkError(f"the counts for one domain differ: {counts}")
    listing.unlink()
    database.unlink()

    rows = [["Windrow", median_and_range(cpu_seconds(own)), "", ""]]
    for name, timings in theirs.items():
        share = median(cpu_seconds(own)) / median(cpu_seconds(timings))
        rows.append([name, median_and_range(cpu_seconds(timings)), f"{share:.2f}",
                     verdict("0.5", share <= 0.5)])
    size = sum(path.stat().st_size for path in bench.index.glob("segments/*/addresses-*")) / bench.rows
    return (f"## {bench.rows:,} generated rows, {dump.stat().st_size / 1e6:.0f} MB\n\n"
            f"{table(['', 'CPU s', 'Windrow over it', 'target'], rows)}\n\n"
            f"The address index takes {size:.1f} bytes an occurrence; {verdict('28', size <= 28)}.")


def bytes_touched(index: Path, command: Command) -> int:
    """What the command brings into an empty cache, read-ahead included."""
    files = [path for path in index.rglob("*") if path.is_file()]
    for path in files:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    output_of(command)
    return sum(map(int, output_of(["fincore", "--bytes", "--noheadings", "--output", "RES", *files]).split()))


def measure_growth(bench: Bench) -> str:
    small, large = generated_dump(bench.work, bench.rows), generated_dump(bench.work, 10 * bench.rows)
    budget = ["--memory", f"{BUDGET_MIB}M"]
    before = [bench.build(small, *budget) for _ in range(bench.repeat)]
    after = bench.build(large, *budget)
    bench.check_index(10 * bench.rows)
    growths = []
    for name, first, second in (
            ("CPU", median(cpu_seconds(before)), after.cpu_seconds),
            ("wall", median(timing.wall_seconds for timing in before), after.wall_seconds)):
        growths.append([name, f"{first:.2f}", f"{second:.2f}", f"{second / first:.1f}x",
                        verdict("12x", second <= 12 * first)])

    def wall_seconds(*commands: Command) -> list[float]:
        rounds = [[time_job(command).wall_seconds for command in commands] for _ in range(LOOK_UPS)]
        return [median(seconds) for seconds in zip(*rounds)]

    look_ups = []
    for name, address in ("commonest", COMMON_PREFIX_ADDRESS), ("rarest", RARE_PREFIX_ADDRESS):
        command: Command = [bench.windrow, "email", bench.index, address]
        scanner: Command = ["rg", "-F", address, small]
        [own], [scan] = wall_seconds(command), wall_seconds(scanner)
        # Each scan empties the CPU's caches.
        own_in_turn, scan_in_turn = wall_seconds(command, scanner)
        touched = bytes_touched(bench.index, command)
        look_ups.append([name, f"{own * 1e3:.1f}", f"{scan * 1e3:.1f}", verdict("a fifth", own < scan / 5),
                         f"{own_in_turn / scan_in_turn:.2f}", f"{touched / 1e3:.0f}",
                         verdict("1 MB", touched < 1e6)])
    return "\n\n".join([
        f"## {10 * bench.rows:,} generated rows with --memory {BUDGET_MIB}M",
        table(["seconds", "a tenth of the rows", "all", "growth", "target"], growths),
        table(["prefix", "look-up, ms", "`rg -F` on a tenth, ms", "target", "share, taking turns", "kB read",
               "target"], look_ups)])


def measure_json(bench: Bench) -> str:
    rows = bench.rows * 11 // 2
    dump = generated_dump(bench.work, rows, as_json=True)
    watcher = RankMemoryWatcher()
    timing = bench.build(dump, "--memory", f"{BUDGET_MIB}M", poll=watcher.sample)
    bench.check_index(rows)
    peak = max(watcher.peak_bytes_by_rank.values()) / 2**20
    return (f"## {dump.stat().st_size / 1e9:.2f} GB of generated JSON on one line\n\n"
            f"{timing.cpu_seconds:.1f} CPU s. The rank and its parser peak at {peak:.0f} MiB; "
            f"{verdict(f'{BUDGET_MIB} MiB', peak <= BUDGET_MIB)}.")


def main() -> None:
    parts = {"speed": compare_speed, "growth": measure_growth, "json": measure_json}
    parser = argparse.ArgumentParser(prog="benchmarks/run dumps", description=__doc__)
    parser.add_argument("--only", choices=parts, help="run one part")
    parser.add_argument("--quick", action="store_true", help="a tenth of the data")
    parser.add_argument("--repeat", type=int, default=3, metavar="N", help="runs of short jobs (default: 3)")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR",
                        help="holds 7 GB of data and an index (default: build/benchmarks)")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.windrow.resolve(), options.work.resolve(), 500_000 if options.quick else 5_000_000,
                  max(options.repeat, 1))
    try:
        for name, measure in parts.items():
            if options.only in (None, name):
                print(measure(bench), end="\n\n", flush=True)
    except BenchmarkError as error:
        sys.exit(f"benchmarks/run dumps: {error}")
    finally:
        shutil.rmtree(bench.index, ignore_errors=True)


if __name__ == "__main__":
    main()
