"""CPU time and memory for a generated load file of a million rows, beside those for the mail workload."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from commands import BenchmarkError, Command, output_of
from datasets import mail_messages
from generated_records import PLANTED_EVERY, PLANTED_PHRASE, Writer
from memory import RankMemoryWatcher
from report import median_and_range, table, verdict
from timing import time_job
from trial import bytes_in

CHECKOUT = Path(__file__).resolve().parents[1]
MOST_TIMES_MAIL = 2
MEMORY_MIB = 512
HEADINGS = ["BEGBATES", "ENDBATES", "BEGATTACH", "CUSTODIAN", "FROM", "TO", "CC", "SUBJECT", "DATESENT",
            "TIMESENT", "DATEMOD", "FILENAME", "FILEEXT", "FILESIZE", "FOLDER", "MD5HASH", "CONFIDENTIALITY",
            "TEXT"]


def generate_rows(count: int, with_text: bool) -> Iterator[list[str]]:
    """Messages, of which a third have attachments. A document has one to six pages."""
    writer = Writer()
    rng = writer.rng
    names = [(writer.name(), writer.name()) for _ in range(5000)]
    people = [f"{first} {last} <{first}.{last}@example.org>" for first, last in names]
    page, attachments, head, custodian = 1, 0, "", ""
    for number in range(count):
        pages = rng.choice((1, 1, 1, 2, 3, 6))
        first, last = f"ABC{page:09}", f"ABC{page + pages - 1:09}"
        page += pages
        day = f"{rng.randint(1, 12):02}/{rng.randint(1, 28):02}/{rng.randint(1998, 2004)}"
        if attachments > 0:
            attachments -= 1
            own = ["", "", "", "", "", "", day, f"{writer.title(number)[-40:]}.doc", "doc"]
        else:
            attachments, head, custodian = rng.choice((0, 0, 0, 0, 1, 2)), first, " ".join(
                rng.choice(names[:40]))
            time = f"{rng.randint(1, 12)}:{rng.randrange(60):02} {rng.choice('AP')}M"
            own = [rng.choice(people), "; ".join(rng.choices(people, k=rng.randint(1, 3))),
                   "; ".join(rng.choices(people, k=rng.randint(0, 2))), writer.title(number), day, time, "",
                   "", "msg"]
        yield [first, last, head, custodian, *own, str(rng.randrange(1000, 10**6)),
               f"{custodian}\\{rng.choice(('Inbox', 'Sent Items', 'Archive'))}",
               f"{rng.getrandbits(128):032X}",
               rng.choice(("", "Confidential")), writer.words.text(20, 300) if with_text else ""]


def write_load_file(path: Path, count: int, with_text: bool) -> None:
    with path.open("w", encoding="utf-8-sig", newline="\r\n") as file:
        file.write("þ" + "þ\x14þ".join(HEADINGS) + "þ\n")
        for cells in generate_rows(count, with_text):
            file.write("þ" + "þ\x14þ".join(cells) + "þ\n")


def measure(options: argparse.Namespace, work: Path) -> None:
    windrow, index, load_file = options.windrow, work / "index", work / "production.dat"
    rows: list[list[str]] = []
    peaks: list[float] = []

    def nanoseconds_a_byte(name: str, size: int, inputs: Command) -> float:
        job: Command = [windrow, "index", *inputs, "-o", index, "--memory", f"{MEMORY_MIB}M"]
        timings, watcher = [], RankMemoryWatcher()
        for _ in range(options.repeats):
            shutil.rmtree(index, ignore_errors=True)
            timings.append(time_job(job, watcher.sample))
        cost = median(timing.cpu_seconds for timing in timings) / size * 1e9
        peaks.append(max(watcher.peak_bytes_by_rank.values()) / 2**20)
        rows.append([name, f"{size / 1e6:,.0f}", median_and_range([each.cpu_seconds for each in timings]),
                     median_and_range([each.wall_seconds for each in timings]), f"{cost:.0f}",
                     f"{peaks[-1]:.0f}"])
        return cost

    mail = mail_messages(options.work)
    mail_cost = nanoseconds_a_byte("Mail", bytes_in(mail), [mail])
    verdicts = []
    for name, with_text in ("Rows with their text", True), ("Rows without text", False):
        write_load_file(load_file, options.rows, with_text)
        ratio = nanoseconds_a_byte(name, load_file.stat().st_size, ["--load-file", load_file]) / mail_cost
        found = [int(output_of([windrow, "search", index, "--count", query]))
                 for query in ("bates:* status:ok", f'"{PLANTED_PHRASE}"')]
        if found != [options.rows, len(range(0, options.rows, PLANTED_EVERY))]:
            raise BenchmarkError(f"the index has {found[0]} rows and {found[1]} hits")
        claim = f"{name} cost {ratio:.1f} times as much a byte as mail; at most {MOST_TIMES_MAIL}"
        verdicts.append(verdict(claim, ratio <= MOST_TIMES_MAIL))
    print(f"## A load file of {options.rows:,} rows\n")
    print(table(["input", "MB", "CPU s", "wall s", "CPU ns a byte", "peak MiB"], rows), end="\n\n")
    print(*verdicts, verdict(f"Each rank stays within {MEMORY_MIB} MiB", max(peaks) <= MEMORY_MIB), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run load-file", description=__doc__)
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build" / "bin" / "windrow")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build" / "benchmarks",
                        help="holds the mail and a temporary folder (default: build/benchmarks)")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=options.work) as work:
            measure(options, Path(work))
    except BenchmarkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
