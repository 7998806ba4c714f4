"""A large file of unknown type shows its progress, is shared among ranks, and resumes in its middle."""

import hashlib
import random
import signal

import pytest

from program import Index, Process, settings
from samples import write_files

MIB = 1 << 20
SIZE = 12 * MIB
# A restart point every 256 KiB, each with a checkpoint.
SETTINGS = settings("work", part_size="4K", commit_seconds=0)
QUERIES = ['"mark0 mail0"', '"org mark1 mail1 strings org mark2"', "mark5", "NOT mark5"]


def unknown_file(kind):
    """Returns the bytes, and the strings in them."""
    chance = random.Random(5)
    content = bytearray(b"\1\2\3\0" + bytes(SIZE - 4))
    if kind == "noise":
        content[MIB:] = chance.randbytes(SIZE - MIB)
    places = {"zeros": [], "late": [11 * MIB], "early": [100], "noise": range(100, SIZE, 3 * MIB // 2),
              "dense": range(100, SIZE - 100, 3001)}[kind]
    lines = [f"mark{number} mail{number}@strings.org" for number in range(len(places))]
    for place, line in zip(places, lines):
        content[place:place + len(line) + 2] = b"\177" + line.encode() + b"\177"
    return bytes(content), "".join(line + "\n" for line in lines)


@pytest.mark.parametrize("kind, stop", [("zeros", signal.SIGKILL), ("late", signal.SIGUSR1),
                                        ("early", signal.SIGKILL), ("noise", signal.SIGUSR1),
                                        ("dense", signal.SIGKILL), ("dense", signal.SIGUSR1)])
def test_a_job_resumes_in_the_middle(faulty_fs, tmp_path, index, kind, stop):
    fs = faulty_fs()
    content, text = unknown_file(kind)
    write_files(fs.backing, {"a.bin": content})
    source = fs.path / "a.bin"
    expected = Index(tmp_path / "undisturbed").build(source, *SETTINGS).answers(QUERIES)
    of_parser = {"uncached": True, "program": "windrow-parser"}

    stall = fs.stall("read", "a.bin", 1000, offset=9 * MIB, count=1, **of_parser)
    with Process(*index.job(source, *SETTINGS)) as job:
        job.wait_for(stall.fired, "the middle of the file")
        job.wait_for(lambda: index.status()["bytes_done"] > 8 * MIB, "progress")
        assert index.status()["bytes_done"] <= 9 * MIB
        if stop == signal.SIGKILL:
            job.popen.kill()
        else:
            job.popen.send_signal(stop)
        stall.lift()
        assert job.finish().returncode == (-stop if stop == signal.SIGKILL else 75)

    early_reads = fs.stall("read", "a.bin", 0, offset=7 * MIB, **of_parser)
    index.build(source, *SETTINGS, ranks=2)
    assert early_reads.fired() == 0
    [item] = index.items()
    assert index.text(item) == text
    assert item["sha256"] == hashlib.sha256(content).hexdigest()
    assert index.count(QUERIES[1]) == ("mark2" in text)
    assert {line["number"]: line["record"] for line in index.email("@strings.org")} == dict(
        enumerate(text.splitlines(), 1))
    index.assert_answers(expected)


def test_idle_ranks_index_the_strings(sources, tmp_path, index):
    write_files(sources, {"a.bin": unknown_file("dense")[0]})
    small_parts = settings("work", part_size="1K")
    index.build(sources, *small_parts, ranks=3)
    assert len(index.ranks_by_path()["a.bin"]) > 1
    index.assert_answers(Index(tmp_path / "alone").build(sources, *small_parts).answers(QUERIES))
