"""Watches the resident memory of each rank together with its descendants."""

import os
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

RANK_NAME = "windrow-worker"
PF_FORKNOEXEC = 0x40
LONGEST_SPAWN_SECONDS = 0.1


@dataclass(frozen=True)
class Process:
    pid: int
    parent: int
    name: str
    awaits_exec: bool
    resident_bytes: int
    high_water_bytes: int


class RankMemoryWatcher:
    """Create it before the job starts, and call sample() every few milliseconds until the job ends."""

    def __init__(self) -> None:
        self.peak_bytes_by_rank: dict[int, int] = defaultdict(int)
        self._older_pids = _all_pids()
        self._first_seen: dict[int, float] = {}
        self._last_high_water: dict[int, int] = {}

    def sample(self) -> None:
        self._older_pids &= (pids := _all_pids())
        children: dict[int, list[Process]] = defaultdict(list)
        for process in filter(None, map(_read_process, pids - self._older_pids)):
            if not self._is_being_spawned(process):
                children[process.parent].append(process)

        pending = list(children[os.getpid()])
        while pending:
            process = pending.pop()
            if process.name == RANK_NAME:
                self._record(process.pid, _with_descendants(process, children))
            else:
                pending += children[process.pid]

    def _is_being_spawned(self, process: Process) -> bool:
        """Until its exec, a child reports its parent's memory as its own. One that never execs does count."""
        now = time.monotonic()
        age = now - self._first_seen.setdefault(process.pid, now)
        return process.awaits_exec and age < LONGEST_SPAWN_SECONDS

    def _record(self, rank: int, processes: list[Process]) -> None:
        # A high-water mark that has moved was reached since the last sample, even if that memory is gone.
        unseen_spikes = sum(process.high_water_bytes - process.resident_bytes for process in processes
                            if process.high_water_bytes != self._last_high_water.get(process.pid))
        total = sum(process.resident_bytes for process in processes) + unseen_spikes
        self.peak_bytes_by_rank[rank] = max(self.peak_bytes_by_rank[rank], total)
        self._last_high_water.update((process.pid, process.high_water_bytes) for process in processes)


def _with_descendants(process: Process, children: dict[int, list[Process]]) -> list[Process]:
    family = [process]
    for child in children[process.pid]:
        family += _with_descendants(child, children)
    return family


def _all_pids() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


def _read_process(pid: int) -> Process | None:
    """None for a process that has ended."""
    try:
        fields_after_name = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
    except OSError:
        return None
    status = {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}
    if "VmRSS" not in status:
        return None

    def bytes_of(key: str) -> int:
        return int(status[key].removesuffix("kB")) * 1024

    awaits_exec = bool(int(fields_after_name[6]) & PF_FORKNOEXEC)
    return Process(pid, int(status["PPid"]), status["Name"], awaits_exec,
                   bytes_of("VmRSS"), bytes_of("VmHWM"))
