"""Windrow alone: the gain from a second rank, and memory against its budget. A small workload is copied."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from commands import BenchmarkError
from copies import COPY_COUNT, VARIATIONS, differing_copies
from datasets import files_in
from engines import Engine
from memory import RANK_NAME, RankMemoryWatcher
from report import COST_HEADINGS, Report, cost_cells, counts_table, heading, median_and_range, table, verdict
from trial import Sample, Trial, run_in_turns
from workloads import Workload

TARGET_SPEED_UPS = {"text": 1.6, "mail": 1.6, "source": 1.85}
BUDGET_MIB = 256
ALLOWED_EXCESS = 0.25
# One core cannot give more CPU time than wall time; the margin is for rounding in the kernel's accounts.
PINNED_CPU_PER_WALL = 1.05


def measure_scaling(workload: Workload, windrow: Engine, work: Path, repeat: int) -> Report:
    cores = _two_cores()
    original = workload.fetch(work)
    vary = VARIATIONS.get(workload.name)
    data, copies = (differing_copies(original, vary), COPY_COUNT) if vary else (original, 1)
    reference = Trial("original", windrow, original, workload.phrases).run(work)
    one_rank, two_ranks = trials = [
        Trial(f"--ranks {ranks}", windrow, data, workload.phrases,
              launcher=["taskset", "--cpu-list", ",".join(map(str, cores[:ranks]))],
              options=["--ranks", str(ranks)])
        for ranks in (1, 2)]
    samples = run_in_turns(trials, work, repeat)
    speed_table = _speed_table(samples, one_rank.name, two_ranks.name, TARGET_SPEED_UPS[workload.name])

    peak_bytes: dict[str, list[int]] = {}
    for ranks, trial in enumerate(trials, start=1):
        options = [*trial.options, "--memory", f"{BUDGET_MIB}M"]
        # Not pinned, so that the job and the watcher need not take turns on a core.
        watched = replace(trial, name=" ".join(options), launcher=(), options=options)
        runs = [_watch_memory(watched, ranks, work) for _ in range(repeat)]
        samples[watched.name] = [sample for sample, _ in runs]
        peak_bytes[watched.name] = [peak for _, peak in runs]

    faults = list(_count_faults(samples, reference, copies, len(files_in(data))))
    if any(run.cpu_seconds > run.wall_seconds * PINNED_CPU_PER_WALL for run in samples[one_rank.name]):
        faults.append("the pinned rank used more than one core")
    samples = {"original": [reference], **samples}
    sections = [heading(f"scaling, {workload.name}", data), speed_table, _memory_table(peak_bytes),
                counts_table(samples), f"Counts must be exactly the original's times {copies}."]
    raw: dict[str, object] = {"cores": cores, "samples": samples, "peak_bytes": peak_bytes}
    return Report("\n\n".join(sections), raw, faults)


def _two_cores() -> list[int]:
    """Prefers separate cores to two hardware threads of one."""
    first, *others = sorted(os.sched_getaffinity(0))
    if not others:
        raise BenchmarkError("the scaling benchmark needs two cores")

    def siblings(cpu: int) -> str:
        listing = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        return listing.read_text() if listing.exists() else str(cpu)

    return [first, next((cpu for cpu in others if siblings(cpu) != siblings(first)), others[0])]


def _watch_memory(trial: Trial, ranks: int, work: Path) -> tuple[Sample, int]:
    watcher = RankMemoryWatcher()
    sample = trial.run(work, watcher.sample)
    peaks = watcher.peak_bytes_by_rank.values()
    if len(peaks) != ranks:
        raise BenchmarkError(f"{trial.name} ran {len(peaks)} processes named {RANK_NAME}")
    return sample, max(peaks)


def _speed_table(samples: dict[str, list[Sample]], one_rank: str, two_ranks: str, target: float) -> str:
    wall_seconds = {name: median(sample.wall_seconds for sample in runs) for name, runs in samples.items()}
    speed_up = wall_seconds[one_rank] / wall_seconds[two_ranks]
    return table(["job", *COST_HEADINGS, "speed-up", "target"], [
        [f"{one_rank} on one core", *cost_cells(samples[one_rank]), "", ""],
        [f"{two_ranks} on two cores", *cost_cells(samples[two_ranks]), f"{speed_up:.2f}x",
         verdict(f"{target}x", speed_up >= target)],
    ])


def _memory_table(peak_bytes: dict[str, list[int]]) -> str:
    rows = []
    for name, peaks in peak_bytes.items():
        peaks_mib = [peak / 2**20 for peak in peaks]
        excess = max(peaks_mib) / BUDGET_MIB - 1
        rows.append([name, median_and_range(peaks_mib, digits=0), f"{excess:+.1%}",
                     verdict(f"{ALLOWED_EXCESS:+.0%}", excess <= ALLOWED_EXCESS)])
    return table(["job", "largest rank with its children, MiB", "worst against budget", "target"], rows)


def _count_faults(samples: dict[str, list[Sample]], reference: Sample, copies: int,
                  file_count: int) -> Iterator[str]:
    if not all(reference.hits.values()):
        yield "a query has no hits in the original"
    expected_hits = {phrase: count * copies for phrase, count in reference.hits.items()}
    for name, runs in samples.items():
        if any(sample.files != file_count for sample in runs):
            yield f"{name} did not index exactly the {file_count} files"
        if any(sample.hits != expected_hits for sample in runs):
            yield f"{name} does not have {copies} times the original's hits"
