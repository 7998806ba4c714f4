"""Measures the latency of `windrow serve` on the mail benchmark, and prints it as Markdown.

Each client keeps one connection on loopback, and asks again as soon as it has its answer. A visit is what the
pages ask for: a search, its facets, the first hit with its text and relatives, and an address.

It ends with status 1 at the first request that fails.
"""

import argparse
import asyncio
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from api_client import ApiClient, Latencies
from commands import BenchmarkError, Command, output_of
from datasets import files_in, mail_messages

CHECKOUT = Path(__file__).resolve().parent.parent
CLIENTS = 32


def make_queries(mail: Path) -> list[str]:
    """Words of subjects, as often as they occur there, alone and in the usual forms."""
    chance = random.Random(1)
    subjects = [re.findall(r"[a-z]{4,}", found[1].decode("latin-1").lower()) for path in files_in(mail)
                if (found := re.search(rb"^Subject: (.*)", path.read_bytes(), re.MULTILINE))]
    forms = [
        "{0}", "{0}", "{0} {1}", '"{0} {1}"', "{0} w/10 {1}", "{0:.4}*", "{0} OR {1}", "{0} date:2002-08"]
    usable = [words for words in subjects if len(words) > 1]
    return [chance.choice(forms).format(*words) for words in chance.choices(usable, k=2000)]


class Client(ApiClient):
    async def browse(self, queries: list[str], seed: int, until: float) -> None:
        await self.connect()
        chance = random.Random(seed)
        while time.perf_counter() < until:
            query = chance.choice(queries)
            found = await self.ask("search", "search", q=query, sort=chance.choice(["relevance", "newest"]))
            await self.ask("facets", "facets", q=query)
            for hit in json.loads(found)["hits"][:1]:
                await self.ask("item", f"items/{hit['id']}")
                await self.ask("text", f"items/{hit['id']}/text", q=query)
                await self.ask("relatives", f"items/{hit['id']}/related",
                               relation=chance.choice(["family", "thread", "copies"]))
            prefix = "".join(chance.choices("abcdejkmrst", k=2))
            completions = json.loads(await self.ask("completion", "addresses", prefix=prefix))
            for address in completions["values"][:1]:
                await self.ask("records", "records", pattern=address["value"] + "*")
        self.close()


async def update_until(until: float, job: Command, mailbox: Path, counts: Counter[str]) -> None:
    """Each round indexes a changed mailbox, which takes the place of its old version."""
    while time.perf_counter() < until:
        with mailbox.open("ab") as file:
            file.write(b"From a Mon Jan  1 00:00:00 2001\nSubject: one more\n\n")
        await asyncio.to_thread(output_of, job)
        counts["updates"] += 1


async def measure(url: str, queries: list[str], clients: int, seconds: float,
                  update: tuple[Command, Path] | None) -> str:
    latencies: Latencies = defaultdict(list)
    counts: Counter[str] = Counter()
    until = time.perf_counter() + seconds
    await asyncio.gather(*(Client(url, latencies).browse(queries, seed, until) for seed in range(clients)),
                         *([update_until(until, *update, counts)] if update else []))
    every = [latency for some in latencies.values() for latency in some]
    cells = [f"{1000 * statistics.median(some):.1f} / {1000 * statistics.quantiles(some, n=100)[98]:.1f}"
             for some in (every, latencies["search"], latencies["facets"], latencies["text"])]
    counted = [f"{count:,.0f}" for count in (clients, counts["updates"], len(every), len(every) / seconds)]
    return f"| {' | '.join(counted + cells)} |"


def run(windrow: Path, work: Path, seconds: float) -> None:
    mail = mail_messages(work)
    queries = make_queries(mail)
    with tempfile.TemporaryDirectory(dir=work) as temporary:
        index, mailbox = Path(temporary, "index"), Path(temporary, "growing.mbox")
        with mailbox.open("wb") as file:
            for path in files_in(mail / "easy-ham-2")[:500]:
                with path.open("rb") as message:
                    shutil.copyfileobj(message, file)
        options: Command = ["-o", index, "--set", "ocr.enabled=false"]
        output_of([windrow, "index", mail, mailbox, *options])
        update: Command = [windrow, "index", mailbox, *options, "--ranks", "1"]
        with subprocess.Popen([windrow, "serve", index], stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().strip() if server.stdout else ""
                print("Median / 99th percentile in ms.\n")
                print("| Clients | Updates | Requests | A second | All | Search | Facets | Text |")
                print("| ---: " * 8 + "|")
                for clients, updating in (1, None), (CLIENTS, None), (CLIENTS, (update, mailbox)):
                    print(asyncio.run(measure(url, queries, clients, seconds, updating)), flush=True)
            finally:
                server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run serve", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="4 seconds for each row, not 30")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    options = parser.parse_args()
    try:
        run(options.windrow.resolve(), options.work.resolve(), 4 if options.quick else 30)
    except BenchmarkError as error:
        sys.exit(f"benchmarks: {error}")


if __name__ == "__main__":
    main()
