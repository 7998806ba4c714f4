"""Measures Windrow beside other indexers, and prints the results as Markdown.

Exit status: 0 if the counts agree, even where a target is missed; 1 if they do not, or a program fails.
"""

import argparse
import json
import os
import platform
import re
import sys
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime, timezone
from pathlib import Path

from commands import BenchmarkError, output_of
from comparison import compare
from engines import Engine, Windrow
from look_ups import measure_look_ups
from report import Report
from scaling import TARGET_SPEED_UPS, measure_scaling
from workloads import WINDROW, WORKLOADS

CHECKOUT = Path(__file__).resolve().parent.parent
LOOK_UPS = "look-ups"
SCALED = [workload for workload in WORKLOADS if workload.name in TARGET_SPEED_UPS]
BENCHMARKS = [*(workload.name for workload in WORKLOADS), LOOK_UPS,
              *(f"scaling-{each.name}" for each in SCALED)]
ENGINES = [WINDROW, *sorted({peer.name for workload in WORKLOADS for peer in workload.peers})]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    parser.add_argument("benchmarks", nargs="*", metavar="BENCHMARK", default=BENCHMARKS,
                        help=f"any of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--repeat", type=int, default=3, metavar="N", help="runs of each job (default: 3)")
    parser.add_argument("--only", type=lambda names: names.split(","), default=ENGINES, metavar="ENGINE,...",
                        help=f"any of {', '.join(ENGINES)} (default: all)")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH",
                        help="the program to measure (default: build/bin/windrow)")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR",
                        help="holds the data, indexes and raw samples (default: build/benchmarks)")
    options = parser.parse_intermixed_args()
    for chosen, known in (options.benchmarks, BENCHMARKS), (options.only, ENGINES):
        for name in chosen:
            if name not in known:
                parser.error(f"'{name}' is not one of {', '.join(known)}")
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    options.windrow = options.windrow.resolve()
    options.work = options.work.resolve()
    return options


def describe_setting() -> dict[str, str]:
    try:
        commit = output_of(["git", "describe", "--always", "--dirty"], CHECKOUT).strip()
    except BenchmarkError:
        commit = "unknown"
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "started": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "commit": commit,
        "cpu": model[1] if model else platform.machine(),
        "cores": str(len(os.sched_getaffinity(0))),
        "kernel": platform.release(),
        "load": f"{os.getloadavg()[0]:.2f}",
    }


def run_benchmarks(options: argparse.Namespace) -> Iterator[tuple[str, Report]]:
    for workload in WORKLOADS:
        if workload.name not in options.benchmarks:
            continue
        engines: dict[str, Engine] = {}
        if WINDROW in options.only:
            engines[WINDROW] = Windrow(options.windrow, workload.item_kind, workload.options)
            for name, more in workload.variants:
                engines[name] = Windrow(options.windrow, workload.item_kind, workload.options + more)
        for peer in workload.peers:
            if peer.name in options.only:
                engines[peer.name] = peer.set_up(options.work)
        if engines:
            floor = options.windrow.parent.parent / "tests" / "floor"
            yield workload.name, compare(workload, engines, floor, options.work, options.repeat)
    if LOOK_UPS in options.benchmarks and WINDROW in options.only:
        yield LOOK_UPS, measure_look_ups(options.windrow, options.work)
    for workload in SCALED:
        if (name := f"scaling-{workload.name}") in options.benchmarks and WINDROW in options.only:
            windrow = Windrow(options.windrow, workload.item_kind)
            yield name, measure_scaling(workload, windrow, options.work, options.repeat)


def run_and_report(options: argparse.Namespace) -> None:
    setting = describe_setting()
    print("; ".join(f"{key} {value}" for key, value in setting.items()) + ".")
    print(f"Figures are the median (lowest-highest) of {options.repeat}.", flush=True)
    results_file = options.work / "results" / f"{setting['started'].replace(':', '')}.json"
    results_file.parent.mkdir(parents=True, exist_ok=True)
    results: dict[str, object] = {}
    faults = []
    for name, report in run_benchmarks(options):
        print(f"\n{report.markdown}", flush=True)
        faults += [f"{name}: {fault}" for fault in report.faults]
        results[name] = dict(report.raw, faults=report.faults)
        # Saved after each benchmark, so that a later failure loses nothing.
        record = {"setting": setting, "benchmarks": results}
        results_file.write_text(json.dumps(record, indent=2, default=asdict) + "\n")
    if not results:
        raise BenchmarkError("none of those engines takes part in those benchmarks")
    print(f"Raw samples are in {results_file}", file=sys.stderr)
    if faults:
        raise BenchmarkError("\n  ".join(["these figures cannot be trusted:", *faults]))


if __name__ == "__main__":
    try:
        run_and_report(parse_options())
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmarks/run: {error}")
