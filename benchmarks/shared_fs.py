"""Indexes on GlusterFS with three ranks, through one client and through three, and compares with a local run.

It needs root. Exit status: 0 if the items and hits are equal, even where the target is missed; else 1.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from commands import BenchmarkError, Command, output_of
from datasets import mail_messages, text_files
from gluster import can_run_gluster, running_gluster
from nodes import Nodes
from report import heading, median_and_range, table, verdict
from workloads import MAIL

CHECKOUT = Path(__file__).resolve().parent.parent
RANKS = 3
TARGET_RATIO = 1.5
LOCAL, ONE_CLIENT, THREE_CLIENTS = "Local disk", "One client", "Three clients"


@dataclass(frozen=True)
class Sample:
    wall_seconds: float
    merge_seconds: float
    segments: int


def answers_of(windrow: Command, index: Path) -> list[str]:
    items = output_of([*windrow, "items", index, "--json"])
    texts = output_of([*windrow, "items", index, "--json", "--fields", "id,text"])
    search = [*windrow, "search", index, "--limit", "0", "--json", "--fields", "id,score"]
    hits = [output_of([*search, f'"{phrase}"']) for phrase in MAIL.phrases]
    return [items, texts, *hits]


def run_job(windrow: Path, launcher: Command, reader: Command, sources: Path, index: Path) -> Sample:
    os.sync()
    start = time.perf_counter()
    output_of([*launcher, windrow, "index", sources, "-o", index])
    wall_seconds = time.perf_counter() - start
    phases = json.loads(output_of([*reader, windrow, "status", index, "--json"]))["phases"]
    [merge_seconds] = [phase["seconds"] for phase in phases if phase["name"] == "merging"]
    return Sample(wall_seconds, merge_seconds, len(output_of([*reader, "ls", index / "segments"]).split()))


def measure(windrow: Path, collection: Path, nodes: Nodes, local: Path, repeat: int) -> None:
    # The local copy is shown at the shared one's path, since an item's id depends on its path.
    for top in nodes.path, local:
        shutil.copytree(collection, top / "sources", symlinks=True)
    sources, index = nodes.path / "sources", nodes.path / "index"
    launchers = {LOCAL: [*nodes.showing(local), *nodes.mpi(RANKS, nodes=1)],
                 ONE_CLIENT: nodes.mpi(RANKS, nodes=1), THREE_CLIENTS: nodes.mpi(RANKS)}
    samples: dict[str, list[Sample]] = {name: [] for name in launchers}
    expected: list[str] = []
    for _ in range(repeat):
        for name, launcher in launchers.items():
            reader = nodes.showing(local) if name == LOCAL else nodes.node(2)
            samples[name].append(run_job(windrow, launcher, reader, sources, index))
            answers = answers_of([*reader, windrow], index)
            expected = expected or answers
            if answers != expected:
                raise BenchmarkError(f"{collection}, {name}: the items or hits differ from a local run's")
            shutil.rmtree(local / "index" if name == LOCAL else index)
    for top in nodes.path, local:
        shutil.rmtree(top / "sources")

    def merge_seconds(name: str) -> float:
        return median(sample.merge_seconds for sample in samples[name])

    print(heading(collection.name, collection) + "\n")
    print(table(["", "Job, wall s", "Merge, wall s", "Segments"],
                [[name, median_and_range([sample.wall_seconds for sample in runs]),
                  median_and_range([sample.merge_seconds for sample in runs]), str(runs[-1].segments)]
                 for name, runs in samples.items()]))
    ratio = merge_seconds(THREE_CLIENTS) / merge_seconds(ONE_CLIENT)
    items = len(expected[0].splitlines())
    print(f"\nAll {items:,} items and the hits are equal. The merge through three clients takes {ratio:.2f} "
          f"times that through one. {verdict(f'At most {TARGET_RATIO}', ratio <= TARGET_RATIO)}.\n",
          flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run shared_fs", description=__doc__)
    parser.add_argument("collections", nargs="*", type=Path, metavar="FOLDER",
                        help="what to index (default: the mail and the text)")
    parser.add_argument("--repeat", type=int, default=3, metavar="N", help="runs of each job (default: 3)")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    options = parser.parse_args()
    if not can_run_gluster():
        raise BenchmarkError("GlusterFS needs root, /dev/fuse, glusterfs-server and glusterfs-client")
    collections = options.collections or [mail_messages(options.work), text_files(options.work)]
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.work) as name:
        work = Path(name).resolve()
        (work / "local").mkdir()
        with running_gluster(work) as nodes:
            for collection in collections:
                measure(options.windrow.resolve(), collection.resolve(), nodes, work / "local",
                        options.repeat)


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"benchmarks/run: {error}")
