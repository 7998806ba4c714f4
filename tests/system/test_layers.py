"""Includes point one way."""

import re

from program import CHECKOUT

SOURCE = CHECKOUT / "src"


def test_a_folder_includes_only_those_above_it_in_the_architecture_page():
    section = (CHECKOUT / "docs/architecture.md").read_text().split("## The source")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    row_of = {name: row for row, cell in enumerate(first_cells) for name in re.findall(r"`(\w+)`", cell)}
    assert row_of.keys() == {folder.name for folder in SOURCE.iterdir() if folder.is_dir()}
    wrong = []
    for path in [*SOURCE.rglob("*.h"), *SOURCE.rglob("*.cpp")]:
        own = path.relative_to(SOURCE).parts[0]
        for folder in re.findall(r'^#include "([^"/]+)/', path.read_text(), re.MULTILINE):
            # The build makes what comes from config.
            if folder not in (own, "config") and row_of[folder] >= row_of[own]:
                wrong.append(f"{path.relative_to(CHECKOUT)} includes {folder}")
    assert wrong == []
