"""Measures indexing from object storage against a local copy, the size of an index, and `windrow reindex`."""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from commands import BenchmarkError, Command, output_of
from datasets import files_in, mail_messages, write_file
from object_store import Relay, environment, find_minio, run_minio
from timing import Timing, time_job

CHECKOUT = Path(__file__).resolve().parent.parent
ADDED_SECONDS = 0.020
TARGET_FACTOR = 3
QUICK_STEP = 6


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in files_in(folder))


def median_of(repeat: int, measure: Callable[[int], Timing]) -> Timing:
    timings = [measure(number) for number in range(repeat)]
    return Timing(statistics.median(timing.cpu_seconds for timing in timings),
                  statistics.median(timing.wall_seconds for timing in timings))


def time_beside_server(command: Command) -> Timing:
    """In a process of its own, because time_job would wait for the server too."""
    script = "import sys, timing; print(*vars(timing.time_job(sys.argv[1:])).values())"
    printed = output_of([sys.executable, "-c", script, *command], Path(__file__).parent)
    return Timing(*map(float, printed.split()))


def measure_objects(windrow: Path, mail: Path, work: Path, repeat: int) -> None:
    program = find_minio(windrow.parent.parent)
    if program is None:
        raise BenchmarkError("cannot find MinIO; run scripts/install-minio")
    local = median_of(repeat, lambda run: time_job([windrow, "index", mail, "-o", work / f"local{run}"]))
    with run_minio(program, work / "minio") as minio, Relay(minio.port, ADDED_SECONDS) as relay:
        minio.request("PUT", "benchmark")
        minio.upload(mail, "benchmark/mail")
        os.environ.update(environment(relay.port))
        before = minio.cpu_seconds()
        remote = median_of(repeat, lambda number: time_beside_server(
            [windrow, "index", "s3://benchmark/mail", "-o", work / f"remote{number}"]))
        server = (minio.cpu_seconds() - before) / repeat

    def contents(index: Path) -> list[str]:
        listing = output_of([windrow, "items", index, "--json", "--fields", "path,sha256,text"])
        return sorted(listing.splitlines())

    if contents(work / "local0") != contents(work / "remote0"):
        raise BenchmarkError("the items from object storage differ from the local ones")
    allowed = TARGET_FACTOR * local.wall_seconds + server
    print(f"## {len(files_in(mail)):,} objects, with {ADDED_SECONDS * 1000:.0f} ms added to each request\n")
    print("| | Wall s | CPU s |\n| --- | ---: | ---: |")
    print(f"| Local files | {local.wall_seconds:.2f} | {local.cpu_seconds:.2f} |")
    print(f"| Objects, {len(relay.requests) // repeat:,} requests "
          f"| {remote.wall_seconds:.2f} | {remote.cpu_seconds:.2f} |")
    print(f"| MinIO | | {server:.2f} |\n")
    print(f"Target: at most {TARGET_FACTOR} times the local time plus MinIO's CPU time, {allowed:.2f} s: "
          f"{'met' if remote.wall_seconds <= allowed else 'MISSED'}.\n")


def measure_reindex(windrow: Path, collection: Path, index: Path) -> None:
    first = time_job([windrow, "index", collection, "-o", index])
    sources, text, whole = size_of(collection), size_of(index / "text"), size_of(index)
    again = time_job([windrow, "reindex", index])
    print(f"| {collection.name} | {sources / 1e6:.1f} | {text / 1e6:.2f} ({text / sources:.0%}) "
          f"| {whole / 1e6:.1f} ({whole / sources:.0%}) | {first.wall_seconds:.2f} ({first.cpu_seconds:.2f}) "
          f"| {again.wall_seconds:.2f} ({again.cpu_seconds:.2f}) |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run storage", description=__doc__)
    parser.add_argument("collections", nargs="*", type=Path, metavar="FOLDER",
                        help="more collections to reindex")
    parser.add_argument("--quick", action="store_true", help="a sixth of the mail, once")
    parser.add_argument("--repeat", type=int, default=3, metavar="N",
                        help="runs of each mail job (default: 3)")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    options = parser.parse_args()
    windrow = options.windrow.resolve()
    mail = mail_messages(options.work)
    with tempfile.TemporaryDirectory(dir=options.work) as name:
        work = Path(name).resolve()
        if options.quick:
            for path in files_in(mail)[::QUICK_STEP]:
                write_file(work / "mail" / path.relative_to(mail), path.read_bytes())
            mail = work / "mail"
        measure_objects(windrow, mail, work, 1 if options.quick else options.repeat)
        print("## Size and rebuilding\n")
        print("| Collection | Sources MB | Stored text MB | Whole index MB | index: wall (CPU) s | reindex |")
        print("| --- | ---: | ---: | ---: | ---: | ---: |")
        for number, collection in enumerate([mail, *options.collections]):
            measure_reindex(windrow, collection.resolve(), work / f"sized{number}")


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"benchmarks/run: {error}")
