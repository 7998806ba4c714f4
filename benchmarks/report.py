"""A benchmark's findings, and the pieces of Markdown that show them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from datasets import files_in
from trial import Sample, bytes_in

COST_HEADINGS = ("CPU s", "wall s", "index MB")


@dataclass(frozen=True)
class Report:
    markdown: str
    raw: dict[str, object]
    faults: list[str]  # Reasons not to trust the figures. A missed target is not one.


def heading(title: str, data: Path) -> str:
    return f"## {title}: {len(files_in(data)):,} files, {bytes_in(data) / 1e6:.1f} MB"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    alignment = ["---"] + ["---:"] * (len(headings) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in [headings, alignment, *rows])


def median_and_range(values: Sequence[float], digits: int = 2) -> str:
    return f"{median(values):.{digits}f} ({min(values):.{digits}f}-{max(values):.{digits}f})"


def cost_cells(samples: Sequence[Sample]) -> list[str]:
    return [median_and_range([sample.cpu_seconds for sample in samples]),
            median_and_range([sample.wall_seconds for sample in samples]),
            f"{median(sample.index_bytes for sample in samples) / 1e6:.1f}"]


def verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else 'MISSED'}"


def counts_table(samples: dict[str, list[Sample]]) -> str:
    """Shows every count that a trial gave, should its repeats differ."""
    def cell(counts: Iterable[int]) -> str:
        return " / ".join(f"{count:,}" for count in sorted(set(counts)))

    columns = list(samples.values())
    rows = [["files indexed", *(cell(sample.files for sample in column) for column in columns)]]
    for phrase in columns[0][0].hits:
        rows.append([f'"{phrase}"', *(cell(sample.hits[phrase] for sample in column) for column in columns)])
    return table(["count", *samples], rows)
