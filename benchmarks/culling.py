"""Measures culling: a set of known files, near copies under generated edits, and very large groups."""

import argparse
import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from commands import BenchmarkError, output_of
from datasets import files_in, mail_messages, text_files, write_file
from report import median_and_range, table, verdict
from timing import time_job

CHECKOUT = Path(__file__).resolve().parent.parent
JOB = CHECKOUT / "jobs" / "ediscovery.toml"
THRESHOLD = 0.7
PLANTED = 5000

Words = list[str]
Edit = Callable[[Words, Words, random.Random], Words]  # Takes the text, and another to draw from.


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.windrow: Path = options.windrow
        self.work: Path = options.work
        self.quick: bool = options.quick
        self.scratch = scratch
        self.index = scratch / "index"

    def build(self, sources: Path, *options: str | Path) -> float:
        """Returns the CPU seconds. Work on pictures is left out, as it would hide what culling costs."""
        shutil.rmtree(self.index, ignore_errors=True)
        job = time_job([self.windrow, "index", sources, "-o", self.index, "--ranks", "1", *options,
                        "--set=ocr.enabled=false", "--set=thumbnails.enabled=false"])
        return job.cpu_seconds

    def ask(self, command: str, *options: str) -> list[Any]:
        lines = output_of([self.windrow, command, self.index, *options, "--json"]).splitlines()
        return [json.loads(line) for line in lines]


def build_known_set(bench: Bench, path: Path, count: int, last_lines: str) -> str:
    batch = 50_000
    chance = random.Random(1)
    command = [str(bench.windrow), "known", "/dev/stdin", "-o", str(path)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)
    assert process.stdin
    with process.stdin as pipe:
        for _ in range(count // batch):
            pipe.write(chance.randbytes(20 * batch).hex("\n", 20) + "\n")
        pipe.write(last_lines)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise BenchmarkError("`windrow known` failed")
    peak = usage.ru_maxrss * 1024
    return (f"{count:,} generated SHA-1 hashes: {usage.ru_utime + usage.ru_stime:.1f} CPU s, a set of "
            f"{path.stat().st_size / 1e6:,.0f} MB, and a peak of {peak / 1e6:.0f} MB "
            f"({verdict('1 GB', peak <= 1e9)}).")


def measure_known(bench: Bench) -> None:
    files = {f"{number}.txt": f"file {number}\n".encode() for number in range(2 * PLANTED)}
    listed = set(list(files)[:PLANTED])
    # The other half are listed with one bit wrong.
    hashes = [int(hashlib.sha1(content).hexdigest(), 16) ^ (name not in listed) << number % 160
              for number, (name, content) in enumerate(files.items())]
    known = bench.scratch / "known.set"
    count = 3_000_000 if bench.quick else 75_000_000
    print("## Known files\n")
    print(build_known_set(bench, known, count, "".join(f"{each:040x}\n" for each in hashes)))
    with zipfile.ZipFile(bench.scratch / "planted.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    bench.build(bench.scratch / "planted.zip", "--known", known)
    matched = {item["name"] for item in bench.ask("items", "--status", "known")}
    print(f"{len(matched & listed):,} of {PLANTED:,} listed files match, and {len(matched - listed)} of "
          f"{PLANTED:,} whose hash is listed with one bit wrong.\n")
    if matched != listed:
        raise BenchmarkError("the wrong files are known")

    rows = []
    for name, sources in ("text", text_files(bench.work)), ("mail", mail_messages(bench.work)):
        plain, with_set, with_job = [], [], []
        for _ in range(1 if bench.quick else 7):
            plain.append(bench.build(sources))
            with_set.append(bench.build(sources, "--known", known))
            if bench.ask("items", "--status", "known"):
                raise BenchmarkError(f"a false match in the {name} collection")
            with_job.append(bench.build(sources, "--job", JOB))
        added = [median(a / b for a, b in zip(times, plain)) - 1 for times in (with_set, with_job)]
        rows.append([name, median_and_range(plain), f"{added[0]:+.1%} ({verdict('5%', added[0] < 0.05)})",
                     f"{added[1]:+.1%}"])
    print(table(["", "CPU s", "with the set", "with near copies and entities"], rows))


def change_words(share: float) -> Edit:
    def edit(words: Words, other: Words, chance: random.Random) -> Words:
        edited = list(words)
        for place in sorted(chance.sample(range(len(words)), round(share * len(words))), reverse=True):
            edited[place:place + 1] = chance.choice([[], [chance.choice(other)],
                                                     [words[place], chance.choice(other)]])
        return edited
    return edit


def move_passage(words: Words, _: Words, chance: random.Random) -> Words:
    first, second, third = sorted(chance.sample(range(len(words)), 3))
    return words[:first] + words[second:third] + words[first:second] + words[third:]


EDITS: dict[str, Edit] = {
    **{f"{percent}% of words changed": change_words(percent / 100) for percent in (1, 2, 5, 10, 20)},
    "a passage moved": move_passage,
    "the last tenth cut": lambda words, _, __: words[:len(words) * 9 // 10],
    "a fifth added": lambda words, other, _: words + other[:len(words) // 5],
    "half replaced": lambda words, other, _: words[:len(words) // 2] + other[:len(words) // 2],
}


def measure_near_copies(bench: Bench) -> None:
    chance = random.Random(2)
    count = 100 if bench.quick else 1000
    pieces = [re.findall("[a-z0-9]+", path.read_text(errors="replace").lower())
              for path in chance.sample(files_in(text_files(bench.work) / "gcide"), 2 * count)]
    texts = {}
    for number in range(count):
        original = texts[f"{number}-original"] = pieces[number][:chance.choice([50, 200, 500, 2000])]
        for name, edit in EDITS.items():
            texts[f"{number}-{name}"] = edit(original, pieces[count + number], chance)
    for name, words in texts.items():
        write_file(bench.scratch / "edits" / name, " ".join(words).encode())
    bench.build(bench.scratch / "edits", "--job", JOB)
    ids = {item["name"]: item["id"] for item in bench.ask("items", "--fields", "name,id")}

    def similarity(first: str, second: str) -> float:
        a, b = (set(zip(words, words[1:], words[2:])) for words in (texts[first], texts[second]))
        return len(a & b) / len(a | b)

    pairs: list[tuple[str, float, bool]] = []
    for number in range(count):
        name = f"{number}-original"
        found = {
            hit["name"]
            for hit in bench.ask("search", f"similar:{ids[name]}", "--limit=0", "--fields=name")
        }
        own = {f"{number}-{kind}": kind for kind in EDITS}
        pairs += [(own.get(other, "unrelated"), similarity(name, other), other in found)
                  for other in (found | set(own)) - {name}]
    print(f"\n## Near copies: {count:,} texts of 50 to 2,000 words, each with {len(EDITS)} generated edits\n")
    print(table(["edit", "median similarity", "found"],
                [[kind, f"{median(share for each, share, _ in pairs if each == kind):.2f}",
                  f"{sum(is_found for each, _, is_found in pairs if each == kind) / count:.1%}"]
                 for kind in EDITS]))
    right = sum(is_found and share >= THRESHOLD for _, share, is_found in pairs)
    print(f"\nAgainst the exact similarity: precision {right / sum(pair[2] for pair in pairs):.1%}, recall "
          f"{right / sum(pair[1] >= THRESHOLD for pair in pairs):.1%}. Unrelated texts found: "
          f"{sum(pair[0] == 'unrelated' for pair in pairs)}.")


def measure_large_groups(bench: Bench) -> None:
    """Every message fills in one template and answers the one before. One in forty is a copy."""
    chance = random.Random(3)
    template = " ".join(f"word{number}" for number in range(100))
    rows = []
    for count in (2000, 8000) if bench.quick else (25_000, 100_000):
        with open(bench.scratch / "template.mbox", "w") as mailbox:
            for number in range(count):
                blanks = " ".join(chance.randbytes(4).hex() for _ in range(chance.randrange(40)))
                mailbox.write(f"From a@example.org Mon Jan  1 00:00:00 2001\nFrom: a@example.org\n"
                              f"Subject: Form\nMessage-ID: <{number}@x>\nIn-Reply-To: <{number - 1}@x>\n\n"
                              f"{template} {blanks}\n\n")
        seconds = [bench.build(bench.scratch / "template.mbox", "--job", JOB)]
        seconds += [time_job([bench.windrow, "items", bench.index, "--fields", field]).cpu_seconds
                    for field in ("kept_family", "thread_id", "near_group")]
        rows.append([f"{count:,}", *(f"{each:.2f}" for each in seconds)])
    print("\n## One template and one thread: CPU seconds to index, and to list a field for every item\n")
    print(table(["generated messages", "index", "kept_family", "thread_id", "near_group"], rows))


def main() -> None:
    parts = {"known": measure_known, "near": measure_near_copies, "groups": measure_large_groups}
    parser = argparse.ArgumentParser(prog="benchmarks/run culling", description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--quick", action="store_true", help="small sizes, to try the benchmark itself")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        for name in [options.only] if options.only else parts:
            parts[name](Bench(options, Path(scratch)))


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmarks/run: {error}")
