"""One indexing job from a clean start, with what it cost and what its index answers."""

import os
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from datasets import files_in
from engines import Engine
from timing import time_job


@dataclass(frozen=True)
class Sample:
    cpu_seconds: float
    wall_seconds: float
    index_bytes: int
    files: int
    hits: dict[str, int]


@dataclass(frozen=True)
class Trial:
    name: str
    engine: Engine
    data: Path
    phrases: Sequence[str]
    launcher: Sequence[str] = ()
    options: Sequence[str] = ()

    def run(self, work: Path, poll: Callable[[], None] | None = None) -> Sample:
        """Leaves the index in the work folder until the next trial, to be looked at if its counts are off."""
        index = work / "index"
        if index.exists():
            shutil.rmtree(index)
        index.mkdir()
        command = [*self.launcher, *self.engine.prepare_job(self.data, index), *self.options]
        settle_page_cache(self.data)
        timing = time_job(command, poll)
        print(f"{self.data.name}, {self.name}: {timing.cpu_seconds:.2f} s CPU", file=sys.stderr)
        files = self.engine.count_files(index)
        hits = {phrase: self.engine.count_hits(index, phrase) for phrase in self.phrases}
        return Sample(timing.cpu_seconds, timing.wall_seconds, bytes_in(index), files, hits)


def run_in_turns(trials: Sequence[Trial], work: Path, repeat: int,
                 after_each_round: Callable[[], None] = lambda: None) -> dict[str, list[Sample]]:
    """Taking turns spreads any drift in the machine's speed over all the trials."""
    samples: dict[str, list[Sample]] = {trial.name: [] for trial in trials}
    for _ in range(repeat):
        for trial in trials:
            samples[trial.name].append(trial.run(work))
        after_each_round()
    return samples


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in files_in(folder))


def settle_page_cache(data: Path) -> None:
    """No job should wait for its input, or for the writes of the job before it."""
    for file in files_in(data):
        file.read_bytes()
    os.sync()
