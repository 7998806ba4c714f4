"""Files several times the size of `--memory`."""

import contextlib
import hashlib
import random
import re
import signal
import tarfile
import time
from pathlib import Path

import pytest

from program import CHECKOUT, TIMEOUT_SECONDS, Process, run
from samples import FROM_LINE, message, prose

pytestmark = pytest.mark.long

MEMORY_MIB = 128
BLOCKS = 8000
LINES_IN_BLOCK = 1200


def write_blocks(path, head=b"", tail=b""):
    """About 500 MB. Block N ends with a line that holds markN@large.org."""
    chance = random.Random(9)
    fillers = [prose(chance, LINES_IN_BLOCK - 1).encode() for _ in range(20)]
    with open(path, "wb") as file:
        for number in range(BLOCKS):
            file.write(head + chance.choice(fillers) + f"mark{number}@large.org\n".encode() + tail)
    assert path.stat().st_size > 3 * MEMORY_MIB << 20
    return path


def private_mib(pid):
    """Leaves out mapped files, whose pages the kernel can take back."""
    with contextlib.suppress(OSError):
        sizes = re.findall(r"Rss(?:Anon|Shmem):\s+(\d+)", Path("/proc", str(pid), "status").read_text())
        return sum(map(int, sizes)) / 1024
    return 0


def build_within_budget(index, source):
    peak, deadline = 0, time.monotonic() + 4 * TIMEOUT_SECONDS
    with Process(*index.job(source, "--memory", f"{MEMORY_MIB}M", "--strict")) as job:
        while not job.has_ended():
            assert time.monotonic() < deadline
            peak = max(peak, sum(map(private_mib, job.members())))
            time.sleep(0.02)
        result = job.finish()
    assert result.returncode == 0, result.stderr
    assert 0 < peak <= 1.25 * MEMORY_MIB


def sha256_of(path):
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@pytest.fixture(autouse=True)
def free_the_disk(tmp_path):
    yield
    for path in tmp_path.rglob("*"):
        if path.is_file():
            path.unlink()


@pytest.mark.parametrize("archived", [False, True], ids=["loose", "in a tar.gz"])
def test_a_large_text_is_one_item(tmp_path, index, archived):
    source = text = write_blocks(tmp_path / "dump.txt")
    if archived:
        source = tmp_path / "dump.tar.gz"
        with tarfile.open(source, "w:gz", compresslevel=1) as archive:
            archive.add(text, text.name)
    build_within_budget(index, source)

    [item] = index.search(f"mark0 AND mark{BLOCKS - 1}")
    assert (item["name"], item["sha256"]) == (text.name, sha256_of(text))
    assert index.count("bababa") == 1
    assert [(line["number"], line["record"]) for line in index.email("@large.org")] == [
        ((number + 1) * LINES_IN_BLOCK, f"mark{number}@large.org") for number in range(BLOCKS)]
    for form in ("--text", "--native"):
        with open(tmp_path / "shown", "wb") as shown:
            run("show", index.folder, item["id"], form, stdout=shown)
        assert sha256_of(tmp_path / "shown") == item["sha256"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_dump_too_large_for_the_cache_is_whole_after_a_stop(tmp_path, index, ranks):
    """Past 1 GiB its hashing waits for its parser."""
    dump = write_blocks(tmp_path / "dump.txt", head=b"nothing of note\n" * 5000)
    assert dump.stat().st_size > 1 << 30
    options = [dump, "--job", CHECKOUT / "jobs/email-dump.toml", "--set=work.commit_seconds=1"]
    with Process(*index.job(*options, ranks=ranks)) as job:
        job.wait_for(lambda: any(index.folder.glob("text/*")), "the first text")
        job.popen.send_signal(signal.SIGUSR1)
        assert job.finish().returncode == 75
    [item] = index.build(*options, ranks=ranks).items()
    assert (item["status"], item["sha256"]) == ("ok", sha256_of(dump))
    assert [line["record"] for line in index.email("@large.org")] == [
        f"mark{number}@large.org" for number in range(BLOCKS)]


def test_a_large_mailbox_gives_every_message(tmp_path, index):
    build_within_budget(index, write_blocks(tmp_path / "box", FROM_LINE + message("Hello"), b"\n"))
    lines = index.email("@large.org")
    assert sorted(line["record"] for line in lines) == sorted(f"mark{n}@large.org" for n in range(BLOCKS))
    assert len({line["id"] for line in lines}) == index.count("kind:message") == BLOCKS
    index.assert_whole()
