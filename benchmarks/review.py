"""Measures tags and prediction: the reading that a recall takes, and their speed on 1.6 million passages."""

import argparse
import gzip
import json
import math
import random
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

from commands import BenchmarkError, output_of
from datasets import passages
from report import median_and_range, table, verdict
from timing import time_job

CHECKOUT = Path(__file__).resolve().parents[1]
RECALLS = (0.8, 0.95)
# The percentages of 2,000 newsgroup posts that TF-IDF with logistic regression reads to reach those recalls.
BASELINE = {"sci.space": (4.5, 7.8), "rec.sport.hockey": (4.7, 5.9), "sci.med": (4.5, 7.0),
            "comp.graphics": (7.8, 20.7), "talk.religion.misc": (13.7, 25.3)}
TAGS = ["--yes", "yes", "--no", "no"]


class Review:
    """An index, and the commands of a review of it."""

    def __init__(self, windrow: Path, sources: Path, scratch: Path) -> None:
        self.windrow = windrow
        self.index = scratch / "index"
        self.coding = scratch / "coding.csv"
        shutil.rmtree(self.index, ignore_errors=True)
        output_of([windrow, "index", sources, "-o", self.index, "--set=records.json=true"])

    def ask(self, command: str, *options: str | Path) -> list[str]:
        return output_of([self.windrow, command, self.index, *options]).splitlines()

    def time(self, repeat: int, command: str, *options: str) -> list[float]:
        return [time_job([self.windrow, command, self.index, *options]).wall_seconds for _ in range(repeat)]

    def code(self, decisions: Iterable[tuple[str, bool]]) -> None:
        self.coding.write_text("id,tags\n" + "".join(f"{item},{'yes' if is_relevant else 'no'}\n"
                                                     for item, is_relevant in decisions))
        self.ask("tag", "--import", self.coding)

    def forget(self) -> None:
        shutil.rmtree(self.index / "tags", ignore_errors=True)
        (self.index / "has-tags").unlink(missing_ok=True)


def read_until_found(review: Review, relevant: set[str], first: str, batch: int) -> list[int]:
    """How many items are read, the first example among them, until each recall is reached."""
    review.forget()
    read, unread = list[str](), [first]
    while len(relevant.intersection(read := read + unread)) < max(RECALLS) * len(relevant):
        review.code((item, item in relevant) for item in unread)
        unread = review.ask("predict", *TAGS, f"--limit={batch}", "--fields=id", "--within=kind:record")
    places = [place for place, item in enumerate(read, 1) if item in relevant]
    return [places[math.ceil(recall * len(relevant)) - 1] for recall in RECALLS]


def measure_recall(options: argparse.Namespace, scratch: Path) -> str:
    content = options.posts.read_bytes()
    lines = (gzip.decompress(content) if options.posts.suffix == ".gz" else content).splitlines()
    posts = [json.loads(line) for line in lines]
    # The index must not see the labels.
    texts = scratch / "posts.jsonl"
    texts.write_text("".join(json.dumps({"text": post["text"]}) + "\n" for post in posts))
    review = Review(options.windrow, texts, scratch)
    ids = [line.split()[0] for line in review.ask("items", "--fields", "id,kind") if line.endswith("record")]
    if len(ids) != len(posts):
        raise BenchmarkError(f"{len(posts)} posts gave {len(ids)} records")

    labels = sorted({post["label"] for post in posts})
    has_baseline = set(BASELINE) <= set(labels)
    shares = {}
    for label in BASELINE if has_baseline else labels:
        relevant = [item for item, post in zip(ids, posts) if post["label"] == label]
        runs = [read_until_found(review, set(relevant), first, options.batch)
                for first in random.Random(options.seed).sample(relevant, options.starts)]
        shares[label] = [100 * mean(counts) / len(posts) for counts in zip(*runs)]
        shares[label] += BASELINE[label] if has_baseline else ()
    shares["mean"] = means = [mean(column) for column in zip(*shares.values())]
    headings = [f"{name}, {recall:.0%}" for name in ("Windrow", "baseline") for recall in RECALLS]
    report = table(["% of the posts read", *headings[:len(means)]],
                   [[label, *(f"{share:.2f}" for share in row)] for label, row in shares.items()])
    targets = [verdict(f"No more than the baseline at {recall:.0%}", ours <= theirs)
               for recall, ours, theirs in zip(RECALLS, means, means[len(RECALLS):])]
    return "\n\n".join([report, *targets])


def measure_speed(options: argparse.Namespace, scratch: Path) -> str:
    review = Review(options.windrow, passages(options.work), scratch)
    rows = []

    def add_row(name: str, seconds: list[float], limit: float | None = None) -> None:
        target = verdict(f"under {limit} s", max(seconds) < limit) if limit else ""
        rows.append([name, median_and_range(seconds, 3), target])

    # A query stands in for the reviewer.
    relevant, others = (review.ask("search", query, "--limit", "0", "--fields", "id")
                        for query in ("mutex", "NOT mutex"))
    chance = random.Random(options.seed)
    for yes, no in (1, 0), (500, 500), (5000, 5000):
        review.forget()
        review.code([*((item, True) for item in chance.sample(relevant, yes)),
                     *((item, False) for item in chance.sample(others, no))])
        add_row(f"a round with {yes:,} yes and {no:,} no", review.time(options.repeat, "predict", *TAGS), 2)

    seconds = []
    for _ in range(options.repeat):
        review.forget()
        seconds += review.time(1, "tag", "*", "--add", "all")
    items = len(relevant) + len(others)
    if review.ask("search", "tag:all", "--count") != [str(items)]:
        raise BenchmarkError("tag:all does not find every item")
    add_row(f"tagging all {items:,} items", seconds, 10)
    add_row("counting them", review.time(options.repeat, "search", "tag:all", "--count"))

    review.forget()
    seconds = []
    for item in chance.sample(others, options.changes):
        review.coding.write_text(item)
        seconds += review.time(1, "tag", "--ids", str(review.coding), "--add", "one")
    add_row(f"each of {options.changes:,} single changes", seconds)
    add_row("counting those", review.time(options.repeat, "search", "tag:one", "--count"))
    return table(["", "wall s", "target"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run review", description=__doc__)
    parser.add_argument("--posts", type=Path, metavar="FILE",
                        help="JSON Lines with `text` and `label`; the recall table needs it")
    parser.add_argument("--only", choices=["recall", "speed"], help="(default: both)")
    parser.add_argument("--starts", type=int, default=10, metavar="N",
                        help="first examples for each label (default: 10)")
    parser.add_argument("--batch", type=int, default=5, metavar="N",
                        help="items read between rounds (default: 5)")
    parser.add_argument("--changes", type=int, default=10_000, metavar="N",
                        help="single changes (default: 10,000)")
    parser.add_argument("--repeat", type=int, default=3, metavar="N", help="runs of each timing (default: 3)")
    parser.add_argument("--seed", type=int, default=1, help="(default: 1)")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    options = parser.parse_args()
    if options.only == "recall" and not options.posts:
        parser.error("the recall table needs --posts")
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        if options.posts and options.only != "speed":
            print(measure_recall(options, Path(scratch)), end="\n\n", flush=True)
        if options.only != "recall":
            print(measure_speed(options, Path(scratch)))


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmarks/run review: {error}")
