"""Measures how soon hits and their filters come on 1.6 million passages, while reviewers search and tag.

A round is what the search page asks for: the hits, then the counts of all filters, and perhaps a tag on one
hit. The queries are drawn from the index's own words, equally from each decade of frequency. It ends with
status 1 if a request fails or a tag is lost.
"""

import argparse
import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from api_client import ApiClient, Latencies
from commands import BenchmarkError, Command, output_of
from datasets import passages
from drawn_queries import draw_queries
from report import table, verdict

CHECKOUT = Path(__file__).resolve().parents[1]
TARGET_SECONDS = {"hits": 0.1, "filters": 0.3}
TAGS = ["responsive", "other", "privileged", "hot"]


class Load(NamedTuple):
    clients: int
    mean_pause_seconds: float
    rounds_for_a_tag: int


LOADS = Load(1, 0, 1), Load(32, 1, 1), Load(32, 0, 1), Load(32, 0, 10)


class Reviewer(ApiClient):
    async def search(self, query: str, unique: str = "false") -> list[str]:
        """The filters' time includes that of the hits."""
        start = time.perf_counter()
        hits = json.loads(await self.ask("hits", "search", q=query, unique=unique))["hits"]
        await self.ask("counts", "facets", q=query, unique=unique, limit="6", timeline="familydate")
        self._latencies["filters"].append(time.perf_counter() - start)
        return [hit["id"] for hit in hits]

    async def review(self, queries: list[str], chance: random.Random, load: Load, until: float,
                     tagged: set[tuple[str, str]]) -> None:
        await self.connect()
        while time.perf_counter() < until:
            await asyncio.sleep(chance.uniform(0, 2 * load.mean_pause_seconds))
            hits = await self.search(chance.choice(queries))
            if hits and chance.randrange(load.rounds_for_a_tag) == 0:
                item, tag = chance.choice(hits), chance.choice(TAGS)
                await self.ask("tag", "tags", json.dumps({"name": "Reviewer", "ids": [item], "add": [tag]}))
                tagged.add((item, tag))
        self.close()


def spread(seconds: list[float]) -> str:
    percentiles = statistics.quantiles(seconds, n=100, method="inclusive")
    return " / ".join(f"{1000 * each:.0f}" for each in (percentiles[49], percentiles[94], percentiles[98]))


async def measure_load(url: str, queries: list[str], load: Load, seconds: float,
                       tagged: set[tuple[str, str]]) -> list[str]:
    latencies: Latencies = defaultdict(list)
    until = time.perf_counter() + seconds
    await asyncio.gather(*(
        Reviewer(url, latencies).review(queries, random.Random(f"{load} {number}"), load, until, tagged)
        for number in range(load.clients)))
    is_met = all(statistics.quantiles(latencies[kind], n=100)[94] <= most
                 for kind, most in TARGET_SECONDS.items())
    return [*map(str, load), f"{len(latencies['hits']) / seconds:.0f}",
            *(spread(latencies[kind]) for kind in ("hits", "filters", "tag")), verdict("at the 95th", is_met)]


async def measure_everything(url: str) -> str:
    """The first search comes while the server is still reading the filters' values."""
    latencies: Latencies = defaultdict(list)
    reviewer = Reviewer(url, latencies)
    await reviewer.connect()
    await reviewer.search("*")
    await asyncio.sleep(3)
    for unique in ["false"] * 5 + ["true"] * 5:
        await reviewer.search("*", unique)
    reviewer.close()
    parts = {"As the server starts": slice(1), "Three seconds later": slice(1, 6),
             "Duplicates folded": slice(6, None)}
    return table(["All items, ms", "Hits", "Filters"], [
        [name, *(f"{1000 * statistics.median(latencies[kind][part]):.0f}" for kind in TARGET_SECONDS)]
        for name, part in parts.items()])


def measure(options: argparse.Namespace, index: Path) -> None:
    windrow = options.windrow
    output_of([windrow, "index", passages(options.work), "-o", index, "--set=records.json=true"])
    queries = [query.text for query in draw_queries(windrow, index, options.seed, 8)]
    output_of([windrow, "tag", index, "mutex", "--add", "earlier"])
    tagged: set[tuple[str, str]] = set()
    with subprocess.Popen([windrow, "serve", index, "--review", "--json"], stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline() if server.stdout else "")["review_url"]
            print(asyncio.run(measure_everything(url)), end="\n\n", flush=True)
            rows = [asyncio.run(measure_load(url, queries, load, options.seconds, tagged)) for load in LOADS]
        finally:
            server.terminate()
    print(f"{len(queries)} queries. Median / 95th / 99th percentile in ms.\n")
    print(table(["Clients", "Pause, s", "Rounds for a tag", "Rounds a second", "Hits", "Filters", "Tagging",
                 "Targets"], rows))
    search: Command = [windrow, "search", index, "--limit=0", "--fields=id"]
    kept = {(item, tag) for tag in TAGS for item in output_of([*search, f"tag:{tag}"]).split()}
    if kept != tagged:
        raise BenchmarkError(f"{len(tagged)} tags were set, and the index has {len(kept)}")
    print(f"\nNo request failed, and the index has all {len(tagged):,} tags.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run reviewers", description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="for each row (default: 30)")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=options.work) as scratch:
            measure(options, Path(scratch, "index"))
    except BenchmarkError as error:
        sys.exit(f"benchmarks/run reviewers: {error}")


if __name__ == "__main__":
    main()
