"""Reads the Markdown pages and the man pages."""

import re
import subprocess
from dataclasses import dataclass

from program import CHECKOUT, output_of

PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")])
FENCED = re.compile(r"^(?:<!-- not run: ([^\n]+) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    why_not_run: str
    language: str
    text: str


def blocks_of(page):
    return [Block(*parts) for parts in FENCED.findall(page.read_text())]


def prose_of(page):
    return FENCED.sub("", page.read_text())


def commands():
    return re.findall(r"^  windrow (\w+)", output_of("--help"), re.MULTILINE)


def formatted(man_page):
    text = subprocess.run(["mandoc", "-Tascii", "-Owidth=1000", man_page], capture_output=True, text=True,
                          check=True, timeout=60).stdout
    return re.sub(".\b", "", text)
