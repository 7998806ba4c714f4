"""Measures searches for rare words in an index that lies in object storage."""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from commands import BenchmarkError, output_of
from object_store import Relay, environment, find_minio, run_minio
from storage import ADDED_SECONDS, CHECKOUT, size_of

URL = "s3://benchmark/case.index"
TARGET_SECONDS = 0.5
TARGET_SHARE = 0.01
# A rare word is in this many items. Most are in one or two, so those that fill a page are drawn apart.
BANDS = {"1 to 9": range(1, 10), "10 to 100": range(10, 101)}
# What a row is called, which caches it uses, and its options.
CASES: list[tuple[str, str, list[str]]] = [("empty cache", "text", []), ("again", "text", []),
                                           ("empty cache, `--json`", "json", ["--json"])]


@dataclass(frozen=True)
class Cost:
    seconds: float
    requests: int
    bytes_read: int


def draw_words(index: Path, count: int, seed: int) -> dict[str, list[str]]:
    listing = output_of(["xapian-delve", "-a", "-v", "-1", index / "fulltext"])
    frequencies = [(word, int(items)) for word, items in re.findall(r"(?m)^([a-z]+) (\d+)", listing)]
    words = {name: [word for word, items in frequencies if items in band] for name, band in BANDS.items()}
    return {name: random.Random(seed).sample(found, min(count, len(found))) for name, found in words.items()}


def bytes_asked(request: str, index: Path) -> int:
    """A listing counts as nothing."""
    found = re.search(r"(?ms)\AGET /benchmark/case.index/(\S+) .*^Range: bytes=(\d+)-(\d+)", request)
    return 0 if found is None else min(int(found[3]) + 1, (index / found[1]).stat().st_size) - int(found[2])


def measure(windrow: Path, index: Path, relay: Relay, query: Sequence[str], cache: Path) -> Cost:
    settings = os.environ | environment(relay.port) | {"XDG_CACHE_HOME": str(cache)}
    relay.requests.clear()
    start = time.perf_counter()
    result = subprocess.run([str(windrow), "search", URL, *query], env=settings, capture_output=True,
                            text=True)
    seconds = time.perf_counter() - start
    if result.returncode != 0 or result.stdout != output_of([windrow, "search", index, *query]):
        raise BenchmarkError(f"{query[0]} gives other hits from object storage: {result.stderr}")
    return Cost(seconds, len(relay.requests), sum(bytes_asked(request, index) for request in relay.requests))


def print_row(name: str, costs: list[Cost], index_size: int) -> None:
    seconds = [cost.seconds for cost in costs]
    shares = [cost.bytes_read / index_size for cost in costs]
    meeting = sum(spent <= TARGET_SECONDS and share <= TARGET_SHARE for spent, share in zip(seconds, shares))
    print(f"| {name} | {statistics.median(seconds):.2f} ({max(seconds):.2f}) "
          f"| {statistics.median(cost.requests for cost in costs):.0f} "
          f"| {statistics.median(shares):.2%} ({max(shares):.2%}) | {meeting} of {len(costs)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run remote_search", description=__doc__)
    parser.add_argument("--index", type=Path, default=CHECKOUT / "build/benchmarks/passages-windrow",
                        metavar="FOLDER", help="the index to copy (default: the one that `passages` left)")
    parser.add_argument("--words", type=int, default=20, metavar="N", help="of each frequency (default: 20)")
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    options = parser.parse_args()
    windrow, index = options.windrow.resolve(), options.index.resolve()
    program = find_minio(windrow.parent.parent)
    if program is None:
        raise BenchmarkError("cannot find MinIO; run scripts/install-minio")
    bands = draw_words(index, options.words, options.seed)
    size = size_of(index)
    options.work.mkdir(parents=True, exist_ok=True)
    with (tempfile.TemporaryDirectory(dir=options.work.resolve()) as work,
          run_minio(program, Path(work, "minio")) as minio, Relay(minio.port, ADDED_SECONDS) as relay):
        minio.request("PUT", "benchmark")
        minio.upload(index, URL.removeprefix("s3://"))
        print(f"## An index of {size / 2**20:,.0f} MiB, "
              f"with {ADDED_SECONDS * 1000:.0f} ms added to each request\n")
        print(f"| Items with the word | Wall s: median (most) | Requests | Share of the index read "
              f"| Within {TARGET_SECONDS} s and {TARGET_SHARE:.0%} |\n| --- | ---: | ---: | ---: | ---: |")
        for band, words in bands.items():
            for case, caches, more in CASES:
                costs = [measure(windrow, index, relay, [word, *more], Path(work, f"{caches}-{word}"))
                         for word in words]
                if costs:
                    print_row(f"{band}, {case}", costs, size)


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"benchmarks/run: {error}")
