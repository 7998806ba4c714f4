"""Compares Windrow's words with LibreOffice's and MuPDF's, and lists the files that lack the most.

Each distinct word of a file counts once. Windrow's words are those of the file and of all that is in it.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from commands import BenchmarkError, output_of
from libreoffice import SECONDS_FOR_A_FILE, LibreOffice, Unreadable
from report import table
from written_documents import write_documents

CHECKOUT = Path(__file__).resolve().parent.parent
MUPDF_TYPES = re.compile(r"application/(pdf|epub\+zip|oxps|vnd\.ms-xpsdocument)")
# Thai, Lao, kana, Han and Hangul: each character is a word, as it is for Windrow.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"(?=\w)[{UNSPACED}]|[^\W_{UNSPACED}]+")


@dataclass(frozen=True)
class Comparison:
    file: str
    type: str
    status: str
    peer: str
    peers_words: int
    missing: list[str]


def distinct_words(text: str) -> set[str]:
    letters = unicodedata.normalize("NFKD", text).casefold()
    without_signs = "".join(each for each in letters if unicodedata.category(each) not in ("Mn", "Cf"))
    return set(WORD.findall(unicodedata.normalize("NFC", without_signs)))


def is_right_to_left(word: str) -> bool:
    return unicodedata.bidirectional(word[0]) in ("R", "AL")


def mupdf_text(file: Path) -> str:
    try:
        # On a narrow page it breaks the words of an e-book's tables. Its status is 1 also after a harmless
        # error on one page.
        return subprocess.run(["mutool", "draw", "-q", "-W", "5000", "-F", "txt", "-o", "-", file],
                              capture_output=True, timeout=SECONDS_FOR_A_FILE).stdout.decode(errors="replace")
    except subprocess.TimeoutExpired as error:
        raise Unreadable from error


def compare_files(windrow: Path, folder: Path, office: LibreOffice, work: Path) -> Iterator[Comparison]:
    index = work / "index"
    output_of([windrow, "index", folder, "-o", index, "--set", "ocr.enabled=false"])
    by_source = defaultdict(list)
    for line in output_of([windrow, "items", index, "--json"]).split("\n")[:-1]:
        item = json.loads(line)
        by_source[item["source"]].append(item)
    for source, items in sorted(by_source.items()):
        top = next(item for item in items if item["parent"] is None)
        peer = "MuPDF" if MUPDF_TYPES.fullmatch(top["type"]) else "LibreOffice"
        try:
            wanted = distinct_words((mupdf_text if peer == "MuPDF" else office.text_of)(Path(source)))
        except Unreadable:
            wanted = set()
        missing = set(wanted)
        for item in items:
            if missing:
                text = output_of([windrow, "show", index, item["id"], "--text"])
                found = distinct_words(" ".join([text, *map(str, item["meta"].values())]))
                missing -= found
                if peer == "MuPDF":
                    # It gives the letters of Arabic and Hebrew from left to right.
                    missing -= {word[::-1] for word in found if is_right_to_left(word)}
        yield Comparison(os.path.relpath(source, folder), top["type"], top["status"], peer, len(wanted),
                         sorted(missing))


def as_cell(text: str) -> str:
    """A file's name must stay text in a terminal and in Markdown."""
    return "`" + re.sub(r"[`|]", "?", "".join(each if each.isprintable() else "?" for each in text)) + "`"


def describe(comparisons: list[Comparison], worst: int) -> str:
    compared = [each for each in comparisons if each.peers_words > 0]
    by_type = defaultdict(list)
    for each in compared:
        by_type[each.type, each.peer].append(each)

    def totals(group: list[Comparison]) -> list[str]:
        words = sum(each.peers_words for each in group)
        found = words - sum(len(each.missing) for each in group)
        return [f"{len(group):,}", f"{sum(bool(each.missing) for each in group):,}", f"{words:,}",
                f"{found / max(words, 1):.2%}"]

    summary = table(["Type", "Peer", "Files", "That lack a word", "The peer's words", "Found"],
                    [*([*key, *totals(group)] for key, group in sorted(by_type.items())),
                     ["All", "", *totals(compared)]])
    # An item that is `ok` gives its users no warning, so those come first.
    lacking = sorted((each for each in compared if each.missing),
                     key=lambda each: (each.status != "ok", -len(each.missing) ** 2 / each.peers_words))
    listing = table(["File", "Status", "Missing", "Such as"],
                    [[as_cell(each.file), each.status, f"{len(each.missing):,} of {each.peers_words:,}",
                      " ".join(word[:30] for word in each.missing[::len(each.missing) // 8 + 1])]
                     for each in lacking[:worst]])
    left_out = f"The peers found no words in {len(comparisons) - len(compared):,} more files."
    return "\n\n".join([summary, left_out, *([listing] if lacking else [])])


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run words", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER",
                        help="your own files (default: files that LibreOffice writes in each format)")
    parser.add_argument("--worst", type=int, default=20, metavar="N", help="files to list (default: 20)")
    parser.add_argument("--json", action="store_true", help="print a line for each file, with all its misses")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH",
                        help="the program to measure (default: build/bin/windrow)")
    options = parser.parse_args()
    if options.folder and not options.folder.is_dir():
        parser.error(f"{options.folder} is no folder")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name).resolve()
        office = LibreOffice(work)
        try:
            folder = options.folder.resolve() if options.folder else write_documents(office, work)
            comparisons = list(compare_files(options.windrow.resolve(), folder, office, work))
        finally:
            office.stop()
    print("\n".join(json.dumps(asdict(each)) for each in comparisons) if options.json
          else describe(comparisons, options.worst))


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmarks/run: {error}")
