"""Windrow beside its peers on one workload."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from datasets import files_in
from engines import Engine
from report import COST_HEADINGS, Report, cost_cells, counts_table, heading, table, verdict
from trial import Sample, Trial, run_in_turns
from workloads import WINDROW, Workload


def compare(workload: Workload, engines: dict[str, Engine], work: Path, repeat: int) -> Report:
    versions = {name: engine.version() for name, engine in engines.items()}
    data = workload.fetch(work)
    trials = [Trial(name, engine, data, workload.phrases) for name, engine in engines.items()]
    samples = run_in_turns(trials, work, repeat)
    sections = [
        heading(workload.name, data),
        _costs_table(workload, samples),
        counts_table(samples),
        f"Hit counts must agree within {workload.hit_tolerance:.0%}, and files indexed exactly.",
    ]
    faults = list(_count_faults(workload, samples, len(files_in(data))))
    return Report("\n\n".join(sections), {"versions": versions, "samples": samples}, faults)


def _costs_table(workload: Workload, samples: dict[str, list[Sample]]) -> str:
    cpu_seconds = {name: median(sample.cpu_seconds for sample in runs) for name, runs in samples.items()}
    targets = {peer.name: peer.target_ratio for peer in workload.peers}

    def ratio_cells(name: str) -> list[str]:
        if name == WINDROW or WINDROW not in samples:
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
        if min(counts) == 0 or min(counts) < max(counts) * (1 - workload.hit_tolerance):
            yield f'"{phrase}" has from {min(counts)} to {max(counts)} hits'
