"""Draws the raw samples of a run as an SVG chart: each engine's CPU time, for each workload."""

import argparse
import json
from pathlib import Path
from statistics import median

from workloads import WINDROW, WORKLOADS

WIDTH = 720
LABEL_WIDTH = 150
LONGEST_BAR = 440
ROW_HEIGHT = 22
TITLES = {"text": "Text", "mail": "Mail", "office": "Office and PDF, OCR off", "scans": "Scanned pages",
          "manuals": "PDF manuals, OCR off", "source": "Linux's source"}
NAMES = {WINDROW: "Windrow", "windrow-no-ocr": "Windrow, OCR off", "xapian": "Xapian's write API",
         "lucene": "Lucene", "fts5": "SQLite FTS5", "recoll": "Recoll", "notmuch": "notmuch",
         "mutool": "mutool alone", "tesseract": "Tesseract alone"}


def draw(results: list[Path]) -> str:
    benchmarks = {name: raw for file in results
                  for name, raw in json.loads(file.read_text())["benchmarks"].items()}
    shapes = ['<text x="12" y="24">CPU seconds for the whole job. Each group has its own scale.</text>']
    top = 36
    for name in (workload.name for workload in WORKLOADS if workload.name in benchmarks):
        seconds = {engine: median(sample["cpu_seconds"] for sample in samples)
                   for engine, samples in benchmarks[name]["samples"].items() if engine in NAMES}
        shapes.append(f'<text x="12" y="{top + 22}" font-weight="bold">{TITLES[name]}</text>')
        top += ROW_HEIGHT + 8
        for engine in sorted(seconds, key=seconds.__getitem__):
            length = LONGEST_BAR * seconds[engine] / max(seconds.values())
            is_ours = engine.startswith(WINDROW)
            ratio = "" if is_ours else f", {seconds[engine] / seconds[WINDROW]:.1f}×"
            label = f"{seconds[engine]:.2f} s{ratio}"
            shapes += [
                f'<text x="{LABEL_WIDTH - 8}" y="{top + 13}" text-anchor="end">{NAMES[engine]}</text>',
                f'<rect x="{LABEL_WIDTH}" y="{top}" width="{length:.1f}" height="16" '
                f'fill="{"#1f6feb" if is_ours else "#9aa4af"}"/>',
                f'<text x="{LABEL_WIDTH + length + 6:.1f}" y="{top + 13}">{label}</text>']
            top += ROW_HEIGHT
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top + 10}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="benchmarks/run chart", description=__doc__)
    parser.add_argument("results", type=Path, nargs="+",
                        help="the file that a run names at its end; of several, each workload's last counts")
    print(draw(parser.parse_args().results))
