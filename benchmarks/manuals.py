"""The peer for PDF, which only extracts text, and a check that Windrow has at least its words."""

import json
import re
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path

from commands import Command, output_of
from datasets import files_in
from engines import Engine

# The rest are words that mutool breaks or runs together: at a separate accent, a footnote mark or an index.
LEAST_SHARE_OF_WORDS = 0.99


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


class Mutool(Engine):
    """It takes one output file for each run, so it runs once for each PDF."""

    def version(self) -> str:
        return output_of(["sh", "-c", "mutool -v 2>&1"]).strip()

    def prepare_job(self, data: Path, index: Path) -> Command:
        # Status 1 also stands for harmless errors on a page, so count_files checks the output instead.
        script = 'for pdf in "$0"/*; do mutool draw -q -F txt -o "$1/${pdf##*/}.txt" "$pdf" 2>/dev/null; done'
        return ["sh", "-c", f"{script}; test $? -le 1", data, index]

    def count_files(self, index: Path) -> int:
        return sum(path.stat().st_size > 0 for path in files_in(index))

    def count_hits(self, index: Path, phrase: str) -> int:
        return sum(f" {phrase} " in f" {' '.join(words_in(path.read_text(errors='replace')))} "
                   for path in files_in(index))


def compare_words(engines: dict[str, Engine], data: Path, work: Path) -> tuple[str, list[str]]:
    """A sentence for the report, and any faults. Each word counts as often as it occurs in its file."""
    if not {"windrow", "mutool"} <= engines.keys():
        return "", []
    ours = theirs = shared = 0
    with tempfile.TemporaryDirectory(dir=work) as folder:
        root = Path(folder)
        output_of(engines["mutool"].prepare_job(data, root))
        job = engines["windrow"].prepare_job(data, root)
        output_of(job)
        program, index = job[0], root / "windrow"
        for item in map(json.loads, output_of([program, "items", index, "--json"]).splitlines()):
            if item["parent"] is not None:
                continue
            found = Counter(words_in(output_of([program, "show", index, item["id"], "--text"])))
            wanted = Counter(words_in((root / f"{item['name']}.txt").read_text(errors="replace")))
            ours += found.total()
            theirs += wanted.total()
            shared += (found & wanted).total()
    sentence = f"Windrow has {ours:,} words. They include {shared / theirs:.2%} of mutool's {theirs:,}."
    is_sound = ours >= theirs and shared >= LEAST_SHARE_OF_WORDS * theirs
    return sentence, [] if is_sound else [sentence]
