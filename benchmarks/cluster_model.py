"""A model, not a measurement, of one job on 32 to 4,096 ranks.

It follows Windrow's rules for batches, runs, segments and teams. `benchmarks/run cluster model` measures
its constants and saves them; give that file here to try another collection or file system.
"""

import argparse
import json
from dataclasses import dataclass, fields
from math import ceil
from pathlib import Path

from report import table

MIB = 2**20
RANK_COUNTS = (32, 128, 512, 1024, 2048, 4096)

# Windrow's defaults and fixed sizes.
BUDGET = 1024 * MIB
COMMIT_SECONDS = 120
FILES_IN_BATCH = 256
SEGMENT_WORDS = 4e9
SEGMENT_RUNS = 512
MOST_UNJOINED_RUNS = 4
SMALLEST_TEAM, LARGEST_TEAM = 4, 64
TEAM_TOLERANCE = 1.25
TASK_QUEUE_BYTES = 32 * MIB
BYTES_RESERVED_AT_ONCE = 2 * MIB


def run_memory(budget: int) -> float:
    return (budget - 96 * MIB) * 7 / 8


@dataclass(frozen=True)
class Constants:
    """Measured. "Per byte" is of the sources."""
    start_seconds: float
    seconds_per_file: float
    read_seconds_per_byte: float
    merge_seconds_per_byte: float
    seconds_to_open_run: float
    requests_per_second: float
    words_per_byte: float
    words_per_byte_of_memory: float
    run_bytes_per_byte: float
    text_bytes_per_byte: float
    segment_bytes_per_byte: float
    manifest_bytes_per_run: float
    search_seconds_per_segment: float
    search_seconds_per_byte: float


@dataclass(frozen=True)
class Site:
    """Assumed."""
    files: float = 50e6
    source_bytes: float = 10e12
    bytes_per_second: float = 100e9
    opens_per_second: float = 200e3
    seconds_per_open: float = 0.001
    search_threads: float = 16


@dataclass(frozen=True)
class Phase:
    rank_seconds: float
    disk_bytes: float
    opens: float
    requests: float

    def seconds(self, constants: Constants, site: Site) -> tuple[float, str]:
        """The slowest of what it needs, and its name."""
        return max((self.rank_seconds, "ranks"), (self.disk_bytes / site.bytes_per_second, "disk"),
                   (self.opens / site.opens_per_second, "opens"),
                   (self.requests / constants.requests_per_second, "rank 0"))


def reading(constants: Constants, site: Site, ranks: int) -> Phase:
    batch_bytes = 2 * MIB * max(ranks // 256, 1)
    tasks = max(site.source_bytes / batch_bytes, site.files / FILES_IN_BATCH)
    opens = 2 * site.files  # A stat costs a server about as much as an open.
    work = (site.source_bytes * constants.read_seconds_per_byte + site.files * constants.seconds_per_file +
            opens * site.seconds_per_open)
    moved = site.source_bytes * (1 + constants.run_bytes_per_byte + constants.text_bytes_per_byte)
    return Phase(work / ranks, moved, opens, tasks * (1 + 1 / 8))


def count_runs(constants: Constants, site: Site, ranks: int, read_seconds: float) -> int:
    words_in_run = min(run_memory(BUDGET) * constants.words_per_byte_of_memory, SEGMENT_WORDS / 8)
    words_of_rank = site.source_bytes * constants.words_per_byte / ranks
    return ranks * ceil(max(words_of_rank / words_in_run, read_seconds / COMMIT_SECONDS))


def count_segments(constants: Constants, site: Site, ranks: int, runs: int) -> int:
    words_in_run = site.source_bytes * constants.words_per_byte / runs
    fewest = ceil(runs / min(SEGMENT_RUNS, SEGMENT_WORDS // words_in_run))
    teams = ranks // LARGEST_TEAM
    return fewest if teams <= 1 or fewest >= 4 * teams else (fewest // teams + 1) * teams


def form_teams(ranks: int, segments: int) -> tuple[int, int]:
    """Their number and size. No team spans nodes, and a node is taken to hold the largest team's ranks."""
    nodes = ceil(ranks / LARGEST_TEAM)
    ranks, segments = ranks // nodes, ceil(segments / nodes)
    times = {teams: ceil(segments / teams) / (ranks // teams)
             for teams in range(1, max(1, min(segments, ranks // SMALLEST_TEAM)) + 1)}
    count = max(teams for teams, time in times.items() if time <= TEAM_TOLERANCE * min(times.values()))
    return nodes * count, ranks // count


def count_files(ranks: int, runs: int, segments: int) -> int:
    """Each member of a team writes at most its positions and one table, and two more tables start within a
    member's range. Xapian has three files, and the segment's record is another."""
    catalogs = 2 if runs / segments > MOST_UNJOINED_RUNS else ceil(runs / segments)
    return segments * (2 * form_teams(ranks, segments)[1] + 2 + 4 + 2 * catalogs)


def search_seconds(constants: Constants, site: Site, segments: int) -> tuple[float, float]:
    """For a rare word and a common one, from a new process that finds the index in its node's cache."""
    # One thread lists each segment's folder. All threads then open and examine about eight files of each.
    on_threads = constants.search_seconds_per_segment + 8 * site.seconds_per_open
    finding = segments * (site.seconds_per_open + on_threads / site.search_threads)
    return finding, finding + site.source_bytes * constants.search_seconds_per_byte / site.search_threads


def merging(constants: Constants, site: Site, ranks: int, runs: int, segments: int) -> Phase:
    teams, size = form_teams(ranks, segments)
    # Each member opens every run, and the first removes them too.
    opening = runs / segments * (constants.seconds_to_open_run + 2 * site.seconds_per_open)
    segment_seconds = site.source_bytes * constants.merge_seconds_per_byte / segments / size + opening
    written = site.source_bytes * constants.segment_bytes_per_byte
    joined = 2 * site.source_bytes * constants.text_bytes_per_byte
    return Phase(ceil(segments / teams) * segment_seconds,
                 site.source_bytes * constants.run_bytes_per_byte + written + joined,
                 runs * (2 * size + 10), written / BYTES_RESERVED_AT_ONCE)


def model_table(constants: Constants, site: Site = Site()) -> str:
    columns: list[dict[str, str]] = []
    first_cost = 0.0
    for ranks in RANK_COUNTS:
        read = reading(constants, site, ranks)
        read_seconds, read_bound = read.seconds(constants, site)
        runs = count_runs(constants, site, ranks, read_seconds)
        segments = count_segments(constants, site, ranks, runs)
        merge = merging(constants, site, ranks, runs, segments)
        merge_seconds, merge_bound = merge.seconds(constants, site)
        seconds = constants.start_seconds + read_seconds + merge_seconds
        first_cost = first_cost or seconds * ranks
        scratch = site.source_bytes * constants.run_bytes_per_byte
        text, merged = (site.source_bytes * share
                        for share in (constants.text_bytes_per_byte, constants.segment_bytes_per_byte))
        # Runs go when their segment is whole, so the peak comes at the end of the first round or the last.
        in_hand = min(form_teams(ranks, segments)[0] / segments, 1)
        peak = text * (1 + in_hand) + max(scratch + merged * in_hand, merged + scratch * in_hand)
        reports = seconds * min(5 * ranks, 1000)
        # The list of runs is held as a message, as plans and as the manifest.
        lists = 3 * runs * constants.manifest_bytes_per_run
        columns.append({
            "Minutes in all": f"{seconds / 60:.1f}",
            "Reading, and what bounds it": f"{read_seconds / 60:.1f}, {read_bound}",
            "Merging, and what bounds it": f"{merge_seconds / 60:.1f}, {merge_bound}",
            "Efficiency": f"{first_cost / (seconds * ranks):.0%}",
            "Runs": f"{runs:,}",
            "Segments": f"{segments:,}",
            "Files in the index": f"{count_files(ranks, runs, segments):,}",
            "Search for a rare word, and a common one, s": "{:.1f}, {:.1f}".format(
                *search_seconds(constants, site, segments)),
            "Memory of all ranks, GiB": f"{ranks * (BUDGET + lists) / 2**30:,.0f}",
            "Memory of rank 0, MiB": f"{(BUDGET + lists + TASK_QUEUE_BYTES) / MIB:,.0f}",
            "Scratch, TB": f"{scratch / 1e12:.1f}",
            "Index and scratch at their peak, TB": f"{peak / 1e12:.1f}",
            "Messages, millions": f"{(2 * (read.requests + merge.requests) + reports) / 1e6:.1f}",
            "Opens and stats, millions": f"{(read.opens + merge.opens) / 1e6:.1f}",
        })
    return table(["Ranks (model)", *(f"{ranks:,}" for ranks in RANK_COUNTS)],
                 [[name, *(column[name] for column in columns)] for name in columns[0]]
                 ) + "\n\n" + describe_slow_job(constants, site)


def describe_slow_job(constants: Constants, site: Site) -> str:
    """Where OCR takes most of the time, the clock ends each run, and not the memory."""
    ranks, hours = 1024, 12
    runs = count_runs(constants, site, ranks, hours * 3600)
    segments = count_segments(constants, site, ranks, runs)
    return (f"If reading took {hours} hours on {ranks:,} ranks, the job would commit {runs:,} runs, and "
            f"leave {count_files(ranks, runs, segments):,} files in {segments:,} segments.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run cluster_model", description=__doc__)
    parser.add_argument("constants", type=Path)
    for field in fields(Site):
        parser.add_argument("--" + field.name.replace("_", "-"), type=float, default=field.default,
                            metavar="NUMBER", help="(default: %(default)g)")
    options = vars(parser.parse_args())
    constants = Constants(**json.loads(options.pop("constants").read_text()))
    print(model_table(constants, Site(**options)))


if __name__ == "__main__":
    main()
