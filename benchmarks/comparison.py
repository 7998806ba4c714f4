"""Windrow beside its peers on one workload."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from datasets import files_in
from engines import Engine
from memory import RankMemoryWatcher
from report import COST_HEADINGS, Report, cost_cells, counts_table, heading, median_and_range, table, verdict
from timing import time_job
from trial import Sample, Trial, run_in_turns
from workloads import WINDROW, Workload


def compare(workload: Workload, engines: dict[str, Engine], floor: Path, work: Path, repeat: int) -> Report:
    versions = {name: engine.version() for name, engine in engines.items()}
    data = workload.fetch(work)
    trials = [Trial(name, engine, data, workload.phrases) for name, engine in engines.items()]
    floors: list[float] = []
    samples = run_in_turns(trials, work, repeat, lambda: floors.append(time_job([floor, data]).cpu_seconds))
    sections = [
        heading(workload.name, data),
        _costs_table(workload, samples),
        f"Reading, three digests and zstd alone take {median_and_range(floors)} CPU s.",
        *(_describe_memory(trial, work) for trial in trials if trial.name == WINDROW),
        counts_table(samples),
    ]
    faults = list(_count_faults(workload, samples, len(files_in(data))))
    if workload.check:
        text, more_faults = workload.check(engines, data, work)
        sections.append(text)
        faults += more_faults
    return Report("\n\n".join(sections), {"versions": versions, "samples": samples, "floors": floors}, faults)


def _describe_memory(trial: Trial, work: Path) -> str:
    """Watching costs time, so it has a run of its own."""
    watcher = RankMemoryWatcher()
    trial.run(work, watcher.sample)
    peak = max(watcher.peak_bytes_by_rank.values())
    return f"Windrow's largest rank, with its parsers, peaks at {peak / 2**20:.0f} MiB."


def _costs_table(workload: Workload, samples: dict[str, list[Sample]]) -> str:
    cpu_seconds = {name: median(sample.cpu_seconds for sample in runs) for name, runs in samples.items()}
    targets = {peer.name: peer.target_ratio for peer in workload.peers}

    def ratio_cells(name: str) -> list[str]:
        if name not in targets or WINDROW not in samples:
            return ["", ""]
        ratio = cpu_seconds[name] / cpu_seconds[WINDROW]
        target = targets[name]
        return [f"{ratio:.2f}x", verdict(f"{target}x", ratio >= target) if target else "none"]

    return table(["engine", *COST_HEADINGS, "CPU over Windrow's", "target"],
                 ([name, *cost_cells(runs), *ratio_cells(name)] for name, runs in samples.items()))


def _count_faults(workload: Workload, samples: dict[str, list[Sample]], file_count: int) -> Iterator[str]:
    for name, runs in samples.items():
        if any(sample.files != file_count for sample in runs):
            yield f"{name} did not index exactly the {file_count} files"
    for phrase in workload.phrases:
        counts = [sample.hits[phrase] for runs in samples.values() for sample in runs]
        if workload.hit_tolerance is None:
            is_sound = all(sample.hits[phrase] == max(counts) for sample in samples.get(WINDROW, []))
        else:
            is_sound = min(counts) >= max(counts) * (1 - workload.hit_tolerance)
        if min(counts) == 0 or not is_sound:
            yield f'"{phrase}" has from {min(counts)} to {max(counts)} hits'
