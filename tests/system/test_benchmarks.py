"""The benchmarks that docs/performance.md names start, and the one that fetches no data runs."""

import re

import pytest

from manual import blocks_of
from program import CHECKOUT, WINDROW, output_of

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
