"""What a job shows on a terminal and in a batch log."""

import os
import re

import pytest

from program import on_terminal, run
from samples import write_files


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_terminal_gets_a_bar_for_each_phase(index, collection, ranks):
    shown = on_terminal(*index.job(collection, ranks=ranks))
    for phase in ("Reading", "Merging"):
        assert re.search(rf"\r[^\r\n]*{phase} +\[#+\] 100%", shown)
    assert shown.index("holds") > shown.rindex("100%")


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_log_gets_plain_lines_and_a_summary_by_status(index, collection, reference, ranks):
    result = run(*index.job(collection, ranks=ranks))
    assert re.fullmatch(r"(Reading: [ -~]*\n)+(Merging: [ -~]*\n)+", result.stderr)
    files = reference.summary["files_read"]
    assert re.search(rf"Reading: 100%.* {files} of {files} files", result.stderr)
    counts = re.findall(r"^  (\w+) +(\d+)$", result.stdout.decode(), re.MULTILINE)
    assert {status: int(count) for status, count in counts} == reference.summary["statuses"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_job_outlives_the_reader_of_its_output(index, sources, ranks):
    write_files(sources, {"a.txt": "word"})
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        run(*index.job(sources, ranks=ranks), stdout=closed, stderr=closed)
    assert (index.status()["state"], index.count("word")) == ("done", 1)
