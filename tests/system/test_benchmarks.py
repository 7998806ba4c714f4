"""The benchmarks that docs/performance.md names start, and the one that fetches no data runs."""

import json
import re

import pytest

from manual import blocks_of
from program import CHECKOUT, WINDROW, output_of
from samples import write_files

RUN = CHECKOUT / "benchmarks/run"
PAGE = CHECKOUT / "docs/performance.md"
COMMANDS = [line for block in blocks_of(PAGE) for line in block.text.splitlines()
            if line.startswith("benchmarks/run ")]


def help_for(*words):
    return output_of(*words, "--help", program=RUN)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_names_benchmarks_and_options_that_exist(command):
    words, _, comment = command.removeprefix("benchmarks/run ").partition("#")
    if words.strip() == "NAME":
        for name in re.split(r", | or ", comment.partition(";")[0].strip()):
            assert re.search(rf"usage: benchmarks/run {name} |\b{name},", help_for(name))
        return
    first, *others = words.split()
    text = re.sub(r"-\n +", "-", help_for(first))
    assert [word for word in [first, *others] if "/" not in word and word.partition("=")[0] not in text] == []


def test_windrow_ripgrep_and_sqlite_agree_on_a_generated_dump(tmp_path):
    # It fails if their counts differ.
    report = output_of("dumps", "--quick", "--only=speed", "--repeat=1", "--windrow", WINDROW,
                       "--work", tmp_path, program=RUN)
    assert float(re.search(r"takes ([\d.]+) bytes an occurrence", report)[1]) < 32


def test_windrow_has_the_peers_words_in_each_format_that_libreoffice_writes():
    files = [json.loads(line) for line in output_of("words", "--json", "--windrow", WINDROW,
                                                    program=RUN).splitlines()]
    assert sum(file["peers_words"] > 5 for file in files) >= 35
    assert {file["file"]: file["missing"] for file in files if file["missing"]} == {}


def test_the_comparison_of_words_lists_a_file_that_lacks_some(sources, tmp_path):
    write_files(sources, {"a\x1b.rtf": r"{\rtf1 barley millet}", "b.txt": "rye"})
    forgetful = write_files(tmp_path, {"forgetful": f'#!/bin/sh\n"{WINDROW}" "$@" | sed s/millet//\n'})
    (forgetful / "forgetful").chmod(0o755)
    report = output_of("words", sources, "--windrow", forgetful / "forgetful", program=RUN)
    assert report.endswith("| `a?.rtf` | ok | 1 of 2 | millet |\n")
