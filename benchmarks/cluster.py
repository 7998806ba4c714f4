"""Measures what a job on a cluster rests on, and prints the results as Markdown.

  share     two ranks against one, on a single mbox, ZIP, PST, tar.gz and text
  files     ten times as many small files, and a rerun with nothing changed
  dispatch  empty tasks for each CPU second of rank 0
  merge     the balance of 16 ranks on skewed keys
  model     the constants of cluster_model.py, and its table

`dispatch`, `merge` and `model` need a build with -DWINDROW_TESTS=ON.
"""

import argparse
import contextlib
import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from statistics import mean, median
from typing import Any

import cluster_data as data
from cluster_model import Constants, model_table, run_memory
from commands import BenchmarkError, Command, output_of
from copies import VARIATIONS, differing_copies
from main import CHECKOUT, describe_setting
from memory import RankMemoryWatcher
from report import median_and_range, table, verdict
from timing import Timing, time_job
from trial import bytes_in
from workloads import MAIL, TEXT, Workload

MPIRUN: Command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.windrow: Path = options.windrow.resolve()
        self.work: Path = options.work.resolve()
        self.shared: Path = options.shared
        self.repeat: int = options.repeat
        self.is_quick: bool = options.quick
        self.probe = self.windrow.parent.parent / "tests" / "cluster-probe"
        self.index = self.work / "cluster-index"

    def collection(self, workload: Workload) -> Path:
        original = workload.fetch(self.work)
        return original if self.is_quick else differing_copies(original, VARIATIONS[workload.name])

    def run(self, source: Path, ranks: int, *options: str, poll: Callable[[], None] | None = None) -> Timing:
        """On as many cores as ranks, since a rank's threads and parsers would use any that are spare."""
        cores = sorted(os.sched_getaffinity(0))[:ranks]
        if len(cores) < ranks:
            raise BenchmarkError(f"this benchmark needs {ranks} cores")
        return time_job(["taskset", "--cpu-list", ",".join(map(str, cores)), self.windrow, "index", source,
                         "-o", self.index, f"--ranks={ranks}", *options], poll)

    def build(self, source: Path, ranks: int, *options: str,
              poll: Callable[[], None] | None = None) -> Timing:
        shutil.rmtree(self.index, ignore_errors=True)
        return self.run(source, ranks, *options, poll=poll)

    def count(self, query: str) -> int:
        return int(output_of([self.windrow, "search", self.index, query, "--count"]))

    def status(self) -> Any:
        return json.loads(output_of([self.windrow, "status", self.index, "--json"]))


def measure_sharing(bench: Bench) -> str:
    mail = bench.collection(MAIL)
    files = {"mbox": data.packed(mail, "mbox", data.pack_mbox),
             "ZIP": data.packed(mail, "zip", data.pack_zip)}
    if (bench.shared / "grow-pst").exists():
        files["PST"] = data.grown_pst(bench.work, bench.shared, 4000 if bench.is_quick else 50_000)
    else:
        print(f"No PST is measured, as {bench.shared} lacks grow-pst.", file=sys.stderr)
    files["tar.gz"] = data.packed(mail, "tar.gz", data.pack_tar_gz)
    files["text"] = data.packed(bench.collection(TEXT), "txt", data.pack_text)

    rows = []
    for name, file in files.items():
        seconds: dict[int, list[float]] = {1: [], 2: []}
        counts = set()
        for ranks in [1, 2] * bench.repeat:
            seconds[ranks].append(bench.build(file, ranks).wall_seconds)
            counts.add((bench.count("*"), bench.count("the")))
        if len(counts) > 1:
            raise BenchmarkError(f"the jobs on the {name} differ in their items or hits: {counts}")
        speed_up = median(seconds[1]) / median(seconds[2])
        rows.append([name, f"{file.stat().st_size / 1e6:.0f}", f"{min(counts)[0]:,}",
                     *map(median_and_range, seconds.values()), f"{speed_up:.2f}x",
                     verdict("1.7x", speed_up >= 1.7) if name in ("mbox", "ZIP", "PST") else ""])
    return table(["one file", "MB", "items", "one rank, s", "two ranks, s", "speed-up", "target"], rows)


def _now_and_then(step: Callable[[], None], seconds: float) -> Callable[[], None]:
    """So that watching takes little from the job."""
    due = 0.0

    def poll() -> None:
        nonlocal due
        if time.monotonic() >= due:
            step()
            due = time.monotonic() + seconds
    return poll


def measure_files(bench: Bench) -> str:
    def seconds(job: Callable[[], Timing]) -> float:
        return median(job().wall_seconds for _ in range(3))

    least = 10_000 if bench.is_quick else 100_000
    costs = {}
    for count in (1, least, 10 * least):
        folder = data.small_files(bench.work, count)
        output_of(["grep", "--recursive", "--files-without-match", "serial", folder])  # Warms the cache.
        find = seconds(lambda: time_job(["find", folder, "-size", "+1G"]))
        watcher = RankMemoryWatcher()
        first = bench.build(folder, 2, poll=_now_and_then(watcher.sample, 0.1))
        if bench.count("serial*") != count:
            raise BenchmarkError(f"the index does not hold the {count} files")
        # Ranks start in order.
        peak = min(watcher.peak_bytes_by_rank.items(), default=(0, 0))[1] / 2**20
        rerun = seconds(lambda: bench.run(folder, 2))
        costs[count] = (first.wall_seconds, first.cpu_seconds, peak, rerun, find)
    start_up = costs.pop(1)[3]
    fewer, more = costs.values()
    growth = [large / small for small, large in zip(fewer, more)]
    allowed = start_up + 3 * more[4]
    rows = [[f"{count:,}", *(f"{value:.2f}" for value in values)] for count, values in costs.items()]
    rows.append(["growth", *(f"{value:.1f}x" for value in growth)])
    rows.append(["target", *(verdict("10x", value <= 10) for value in growth[:3]),
                 verdict(f"{start_up:.2f} s + 3 x find = {allowed:.2f} s", more[3] <= allowed), ""])
    return table(["small files", "wall s", "CPU s", "rank 0, MiB", "rerun, s", "find, s"], rows)


def dispatch_rate(bench: Bench, ranks: int) -> float:
    tasks = 20_000 if bench.is_quick else 100_000
    result = json.loads(output_of([*MPIRUN, "-n", str(ranks), bench.probe, "dispatch", str(tasks)]))
    if result["tasks"] != tasks:
        raise BenchmarkError(f"{result['tasks']} of {tasks} tasks were handed out")
    return float(tasks / result["cpu_seconds"])


def measure_dispatch(bench: Bench) -> str:
    rates = {ranks: median(dispatch_rate(bench, ranks) for _ in range(bench.repeat)) for ranks in (2, 16)}
    return table(["ranks", "tasks for each CPU second of rank 0", "target"],
                 [[str(ranks), f"{rate:,.0f}", verdict("20,000", rate >= 20_000)]
                  for ranks, rate in rates.items()])


@contextlib.contextmanager
def runs_of(bench: Bench, source: Path, ranks: int, budget: int) -> Iterator[tuple[list[Path], Timing]]:
    """The runs of a real job and their catalogs and text, which second links keep from vanishing."""
    kept = bench.work / "cluster-runs"
    shutil.rmtree(kept, ignore_errors=True)
    places = {"scratch/*/*.h5": kept, "catalog/*": kept / "catalog", "text/*": kept / "text"}
    for folder in places.values():
        folder.mkdir()

    def keep_runs() -> None:
        for pattern, folder in places.items():
            with contextlib.suppress(FileNotFoundError):
                for file in bench.index.glob(pattern):
                    if not (folder / file.name).exists():
                        os.link(file, folder / file.name)

    timing = bench.build(source, ranks, f"--memory={budget}", "--set=ocr.enabled=false",
                         poll=_now_and_then(keep_runs, 0.02))
    runs = sorted(kept.glob("*.h5"))
    segments = [json.loads(file.read_text()) for file in bench.index.glob("segments/*/segment.json")]
    # What a segment has joined counts among its runs, under the segment's own name.
    written = sum(len(each["joined_runs"]) + sum(run["name"] != each["name"] for run in each["runs"])
                  for each in segments)
    if len(runs) != written:
        raise BenchmarkError("the job removed a run before it could be kept")
    yield runs, timing
    shutil.rmtree(kept)


def merge_in_turn(bench: Bench, runs: list[Path], members: int) -> list[dict[str, float]]:
    """What each member of a team merges. Each is timed alone, and its best time counts."""
    command: Command = [bench.probe, "merge", str(members), *runs]
    trials = [[json.loads(line) for line in output_of(command).splitlines()] for _ in range(3)]
    return [min(shares, key=lambda share: share["cpu_seconds"]) for shares in zip(*trials)]


def measure_merge(bench: Bench) -> str:
    count = 400_000 if bench.is_quick else 3_000_000
    sources = {"generated addresses": data.skewed_addresses(bench.work, count),
               "mail": MAIL.fetch(bench.work)}
    rows = []
    for name, source in sources.items():
        with runs_of(bench, source, 2, 256 * 2**20) as (runs, _):
            shares = merge_in_turn(bench, runs, 16)
        work, size = (max(share[key] for share in shares) / mean(share[key] for share in shares)
                      for key in ("cpu_seconds", "bytes"))
        rows.append([name, f"{work:.2f}x", verdict("1.25x", work <= 1.25), f"{size:.2f}x"])
    return table(["16 ranks merge", "most CPU over the mean", "target", "most bytes over the mean"], rows)


def search_cpu_seconds(bench: Bench, word: str) -> float:
    command: Command = [bench.windrow, "search", bench.index, word, "--fields=id"]
    return median(time_job(command).cpu_seconds for _ in range(101))


def measure_model(bench: Bench) -> str:
    start = bench.build(data.small_files(bench.work, 1), 1).cpu_seconds
    files = 10_000 if bench.is_quick else 100_000
    per_file = (bench.build(data.small_files(bench.work, files), 1).cpu_seconds - start) / files
    mbox = data.packed(bench.collection(MAIL), "mbox", data.pack_mbox)
    size = mbox.stat().st_size
    # A small budget, so that some runs are full.
    budget = (128 if bench.is_quick else 256) * 2**20
    with runs_of(bench, mbox, 1, budget) as (runs, timing):
        opening = min(share["open_seconds"] for share in merge_in_turn(bench, runs, 1)) / len(runs)
    phases = {phase["name"]: phase for phase in bench.status()["phases"]}
    reading = phases["reading"]["seconds"] / sum(phase["seconds"] for phase in phases.values())
    per_byte = (timing.cpu_seconds - start) / size
    manifest = bench.index / "manifest.json"
    records = [run for segment in json.loads(manifest.read_text())["segments"] for run in segment["runs"]]
    index_bytes = {name: bytes_in(bench.index / name) for name in ("text", "catalog", "segments")}
    # Each full run holds about the same number of words, and the last is not full.
    words_in_run = sum(run["words"] for run in records) / max(len(runs) - 0.5, 1)
    rare, common = (search_cpu_seconds(bench, word) for word in ("volcano", "the"))
    bench.build(mbox, 1, f"--set=work.segment_words={size // 300}")
    more_segments = len(json.loads(manifest.read_text())["segments"]) - 1
    constants = Constants(
        start_seconds=start,
        seconds_per_file=per_file,
        read_seconds_per_byte=per_byte * reading,
        merge_seconds_per_byte=per_byte * (1 - reading),
        seconds_to_open_run=opening,
        requests_per_second=dispatch_rate(bench, 16),
        words_per_byte=sum(run["words"] for run in records) / size,
        words_per_byte_of_memory=words_in_run / run_memory(budget),
        run_bytes_per_byte=phases["merging"]["bytes_known"] / size,
        text_bytes_per_byte=(index_bytes["text"] + index_bytes["catalog"]) / size,
        segment_bytes_per_byte=index_bytes["segments"] / size,
        manifest_bytes_per_run=len(json.dumps(records)) / len(records),
        search_seconds_per_segment=(search_cpu_seconds(bench, "volcano") - rare) / more_segments,
        search_seconds_per_byte=(common - rare) / size)
    saved = bench.work / "cluster-constants.json"
    saved.write_text(json.dumps(asdict(constants), indent=2) + "\n")
    measured = table(["constant", "measured"],
                     [[name, f"{value:.3g}"] for name, value in asdict(constants).items()])
    return f"{measured}\n\nThey are saved in {saved}.\n\n{model_table(constants)}"


PARTS = {"share": measure_sharing, "files": measure_files, "dispatch": measure_dispatch,
         "merge": measure_merge, "model": measure_model}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run cluster", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", default=[*PARTS], help="(default: all)")
    parser.add_argument("--quick", action="store_true", help="a tenth of the size, too small to judge by")
    parser.add_argument("--repeat", type=int, default=1, metavar="N", help="of `share` and `dispatch` (1)")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    parser.add_argument("--shared", type=Path, default=CHECKOUT.parent / "shared", metavar="DIR",
                        help="holds grow-pst and its corpus (default: ../shared)")
    options = parser.parse_args()
    if options.repeat < 1 or not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}, and --repeat is at least 1")
    bench = Bench(options)
    print("; ".join(f"{key} {value}" for key, value in describe_setting().items()) + ".")
    for part in options.parts:
        print(f"\n## {part}\n\n{PARTS[part](bench)}", flush=True)
    shutil.rmtree(bench.index, ignore_errors=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmarks/run: {error}")
