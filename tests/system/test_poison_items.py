"""What was in hand when a rank died is set aside only if it kills again in an isolated retry."""

import pytest

from program import run
from samples import POSTSCRIPT, tar_gz_of, write_files

# A converter that kills the rank above its parser if the file says so: always, or only the first time.
KILLER = """#!/bin/sh
grep -q always "$1" || { grep -q once "$1" && mkdir "$2" 2>/dev/null; } || { echo harmless; exit; }
pid=$$
until [ "$(cat /proc/$pid/comm)" = windrow-worker ]; do
    pid=$(awk '/^PPid/ {print $2}' /proc/$pid/status)
done
kill -9 $pid
"""


@pytest.fixture
def job_file(tmp_path):
    write_files(tmp_path, {"killer": KILLER, "job.toml": f"""[converters]
        "application/postscript" = ["sh", "{tmp_path / 'killer'}", "{{}}", "{tmp_path / 'has-killed'}"]"""})
    return tmp_path / "job.toml"


def files_with(word, is_nested):
    files = {"before.ps": POSTSCRIPT, "poison.ps": POSTSCRIPT + word, "then.txt": "after"}
    return {"all.tar.gz": tar_gz_of(files)} if is_nested else files


@pytest.mark.parametrize("is_nested, ranks", [(False, 1), (True, 1), (False, 2)])
def test_an_item_that_kills_again_is_set_aside(sources, index, job_file, is_nested, ranks):
    write_files(sources, files_with(b"always", is_nested))
    job = index.job(sources, "--job", job_file, ranks=ranks)
    assert run(*job, status=None).returncode not in (0, 75)
    assert index.status()["state"] == "dead"
    run(*job)
    items = {item["name"]: item for item in index.items()}
    poison = items.pop("poison.ps")
    assert poison["status"] == "crashed" and "alone" in poison["reason"] and poison["sha256"]
    assert {item["status"] for item in items.values()} == {"ok"}
    assert index.count("harmless") == index.count("after") == 1
    index.assert_whole()


@pytest.mark.parametrize("is_nested", [False, True])
def test_an_item_that_was_merely_in_hand_is_read(sources, index, job_file, is_nested):
    write_files(sources, files_with(b"once", is_nested))
    job = index.job(sources, "--job", job_file)
    assert run(*job, status=None).returncode == -9
    run(*job)
    assert set(index.statuses().values()) == {"ok"}
    assert index.count("harmless") == 2


def test_an_item_that_was_set_aside_is_tried_again_when_asked(sources, index, job_file):
    write_files(sources, files_with(b"always", False))
    job = index.job(sources, "--job", job_file)
    run(*job, status=None)
    run(*job)
    (job_file.parent / "killer").write_text("echo mended")
    assert index.build(sources, "--job", job_file).summary["files_read"] == 0
    assert index.build(sources, "--job", job_file, "--retry").summary["files_read"] == 1
    assert index.paths("mended") == ["poison.ps"]
