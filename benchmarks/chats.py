"""The CPU time for each byte of a large chat export in one file, beside that of the mail workload."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from commands import BenchmarkError, Command, output_of
from datasets import files_in, mail_messages
from generated_chats import write_slack, write_sms, write_telegram, write_whatsapp
from generated_records import PLANTED_PHRASE
from memory import RankMemoryWatcher
from report import median_and_range, table, verdict
from timing import Timing, time_job

CHECKOUT = Path(__file__).resolve().parents[1]
EXPORTS = {"slack.zip": write_slack, "telegram.json": write_telegram, "sms.xml": write_sms,
           "whatsapp.txt": write_whatsapp}
MEMORY_MIB = 256
MOST_TIMES_MAIL = 2


def time_index(job: Command, index: Path, watcher: RankMemoryWatcher | None = None) -> Timing:
    shutil.rmtree(index, ignore_errors=True)
    return time_job([*job, "-o", index], watcher.sample if watcher else None)


def measure(options: argparse.Namespace, work: Path) -> None:
    index = work / "index"
    start: Command = [options.windrow, "index", "--ranks", "2", "--memory", f"{MEMORY_MIB}M"]
    rows, costs, peaks = [], [], []
    for name, write in EXPORTS.items():
        written = write(work / name, options.messages)
        timings = [time_index([*start, work / name], index) for _ in range(options.repeats)]
        time_index([*start, work / name], index, watcher := RankMemoryWatcher())
        found = [int(output_of([options.windrow, "search", index, "--count", query]))
                 for query in ["kind:message status:ok", f'"{PLANTED_PHRASE}"']]
        if found != [written.days, written.planted_days]:
            raise BenchmarkError(f"{name} has {found[0]} days and {found[1]} hits")
        cpu = [timing.cpu_seconds for timing in timings]
        costs.append(median(cpu) * 1e9 / written.unpacked_size)
        peaks.append(max(watcher.peak_bytes_by_rank.values(), default=0) >> 20)
        rows.append([name, f"{options.messages:,}", f"{written.days:,}", f"{written.unpacked_size / 1e6:.0f}",
                     median_and_range(cpu), median_and_range([timing.wall_seconds for timing in timings]),
                     f"{costs[-1]:.1f}", str(peaks[-1])])
        (work / name).unlink()

    print("## Generated chat exports, on two ranks\n")
    print(table(["export", "messages", "days", "MB unpacked", "CPU s", "wall s", "CPU ns a byte", "peak MiB"],
                rows))
    print("\n" + verdict(f"a rank with its parsers stays within {MEMORY_MIB} MiB", max(peaks) <= MEMORY_MIB))
    if options.no_mail:
        return
    mail = mail_messages(options.work)
    seconds = median(time_index([*start, mail], index).cpu_seconds for _ in range(options.repeats))
    cost = seconds * 1e9 / sum(path.stat().st_size for path in files_in(mail))
    print(verdict(f"the dearest export costs {max(costs) / cost:.1f} times the {cost:.1f} ns a byte of mail; "
                  f"at most {MOST_TIMES_MAIL}", max(costs) <= MOST_TIMES_MAIL * cost))


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run chats", description=__doc__)
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build" / "bin" / "windrow")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build" / "benchmarks",
                        help="holds the mail and a temporary folder (default: build/benchmarks)")
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-mail", action="store_true", help="do not fetch and time the mail workload")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=options.work) as work:
            measure(options, Path(work))
    except BenchmarkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
