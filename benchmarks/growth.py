"""Measures how costs grow with a collection, and prints the results as Markdown.

  size      one and ten differing copies of the source workload (13 GB): cost for each byte, and memory
  updates   the index's files during 200 small updates
"""

import argparse
import random
import shutil
import sys
from pathlib import Path

from commands import BenchmarkError, Command, output_of
from copies import differing_copies, vary_text
from datasets import files_in, source_files, text_files, write_file
from report import table, verdict
from timing import time_job
from trial import bytes_in

CHECKOUT = Path(__file__).resolve().parents[1]
QUERIES = ("barrier", "struct", "mutex memory", '"static int"', "struct OR return OR int OR the OR device",
           "barrier size:100..", "NOT define")
MOST_GROWTH = 1.2
UPDATES = 200


def peak_bytes(command: Command, work: Path) -> int:
    """Resident memory, which includes the pages of the index that are mapped."""
    output_of(["/usr/bin/time", "--format=%M", "--output", work / "peak", *command])
    return 1024 * int((work / "peak").read_text())


def measure_size(windrow: Path, work: Path) -> str:
    index = work / "growth-index"
    copies = differing_copies(source_files(work), vary_text)
    columns = []
    for data in copies / "0", copies:
        shutil.rmtree(index, ignore_errors=True)
        cpu_seconds = time_job([windrow, "index", data, "-o", index]).cpu_seconds
        size = bytes_in(data)
        columns.append({"CPU ns for each byte": 1e9 * cpu_seconds / size,
                        "Index bytes for each byte": bytes_in(index) / size,
                        **{f"Peak MB of `{query}`": peak_bytes([windrow, "search", index, query], work) / 1e6
                           for query in QUERIES}})
    shutil.rmtree(index)
    small, large = columns
    return table(["", "once", "ten times", "growth", "target"],
                 ([name, f"{small[name]:.2f}", f"{large[name]:.2f}", f"{large[name] / small[name]:.2f}",
                   verdict(f"{MOST_GROWTH}", large[name] <= MOST_GROWTH * small[name])] for name in small))


def measure_updates(windrow: Path, work: Path) -> str:
    """Each update adds five files and changes one that an earlier update added."""
    index, sources = work / "growth-index", work / "growth-sources"
    for folder in index, sources:
        shutil.rmtree(folder, ignore_errors=True)
    chance = random.Random(1)
    texts = chance.sample(files_in(text_files(work)), 5 * (UPDATES + 1))
    counts = []
    for update in range(UPDATES + 1):
        for number in *range(5 * update, 5 * update + 5), chance.randrange(5 * update + 1):
            write_file(sources / f"{number}.txt", vary_text(texts[number].read_bytes(), chance))
        output_of([windrow, "index", sources, "-o", index])
        counts.append(len(files_in(index)))
    output_of([windrow, "verify", index, "--postings"])
    return (f"After {UPDATES} updates the index has {counts[-1]} files. "
            f"It never had more than {max(counts)}. Target {verdict('200', max(counts) <= 200)}.")


PARTS = {"size": measure_size, "updates": measure_updates}


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run growth", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", default=[*PARTS], help="(default: all)")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    options = parser.parse_args()
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    for part in options.parts:
        print(f"## {part}\n\n{PARTS[part](options.windrow.resolve(), options.work.resolve())}\n", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmarks/run growth: {error}")
