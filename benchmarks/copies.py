"""Multiplies a collection into copies that differ, so that neither hashes nor vocabulary just repeat.

Every file keeps its words and gains made-up ones. A query for real words thus has the same hits in each copy.
"""

import random
import re
import string
from collections.abc import Callable
from pathlib import Path

from datasets import files_in, made_once, write_file

COPY_COUNT = 10
# With these, a copy brings roughly as many new terms as its original has terms.
TEXT_BYTES_PER_NEW_WORD = 200
NEW_WORDS_PER_MESSAGE = 24
WORDS_IN_LINE = 7
LETTERS = (string.ascii_lowercase * 10)[:256].encode()

Variation = Callable[[bytes, random.Random], bytes]


def differing_copies(original: Path, vary: Variation) -> Path:
    def fill(folder: Path) -> None:
        for file in files_in(original):
            content = file.read_bytes()
            for copy in range(COPY_COUNT):
                name = f"{copy}/{file.relative_to(original)}"
                write_file(folder / name, vary(content, random.Random(name)))

    return made_once(original.with_name(f"{original.name}-x{COPY_COUNT}"), fill)


def vary_text(text: bytes, generator: random.Random) -> bytes:
    lines = _made_up_lines(1 + len(text) // TEXT_BYTES_PER_NEW_WORD, generator)
    return b"\n".join([text, b"", *lines, b""])


def vary_message(message: bytes, generator: random.Random) -> bytes:
    """Changes the Subject and Message-ID only: words added to a body could break its encoding."""
    headers, blank_line, body = message.partition(b"\n\n")
    words = b"\n ".join(_made_up_lines(NEW_WORDS_PER_MESSAGE, generator))
    headers, subjects = re.subn(rb"(?im)^Subject:[ \t]*", b"Subject: " + words + b"\n ", headers, count=1)
    if subjects == 0:
        headers += b"\nSubject: " + words
    # A line of nothing but blanks, left by an empty subject, would look like the end of the headers.
    headers = re.sub(rb"\n (?=\r?\n|\Z)", b"", headers)
    headers = re.sub(rb"(?im)^Message-ID:\s*<", rb"\g<0>" + _made_up_lines(1, generator)[0] + b".", headers)
    return headers + blank_line + body


def _made_up_lines(word_count: int, generator: random.Random) -> list[bytes]:
    letters = generator.randbytes(9 * word_count).translate(LETTERS)
    words = [letters[start:start + 9] for start in range(0, len(letters), 9)]
    return [b" ".join(words[start:start + WORDS_IN_LINE]) for start in range(0, word_count, WORDS_IN_LINE)]


VARIATIONS: dict[str, Variation] = {"text": vary_text, "mail": vary_message}
