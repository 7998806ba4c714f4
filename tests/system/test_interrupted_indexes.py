"""What an earlier release left unfinished, as tests/indexes/interrupted/make describes it, is taken over."""

import json
import tarfile

import pytest

from mounts import with_mounts
from program import CHECKOUT, Index, run
from server import Server

ARCHIVES = sorted(CHECKOUT.glob("tests/indexes/interrupted/*.tar.xz"))
# The first bytes of these files are their versions.
RECORD_FILES = ["status", "unfinished", "natives.list"]


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def left(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path)
    return Index(tmp_path / "index")


def printed_by_the_release(index, name):
    return json.loads((index.folder.parent / name).read_text())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def update(index, path):
    launcher = with_mounts(["--bind", index.folder.parent, "/mnt"])
    return run(*index.job(f"/mnt/sources/{path}"), launcher=launcher).stderr


def test_reading_changes_nothing(left):
    before = contents(left.folder)
    assert left.status() == printed_by_the_release(left, "status.json")
    assert left.paths("barley OR oats OR rye0") == ["a.txt", "b.txt"]
    assert left.native(left.by_path()["a.txt"]) == b"barley\n"
    assert "/mnt/sources/killed is not wholly indexed" in run("verify", left.folder, status=None).stderr
    assert contents(left.folder) == before


def test_a_killed_job_is_finished_and_its_pack_is_kept(left):
    packs = set(left.folder.glob("natives/*.pack"))
    assert "left by an earlier release; that work will be done again" in update(left, "killed")
    assert sorted(left.by_path()) == ["0.txt", "1.txt", "2.txt", "3.txt", "a.txt", "b.txt", "z.ps"]
    assert left.paths("rye2") == ["2.txt"]
    left.assert_whole()
    assert "not wholly indexed" not in run("verify", left.folder, status=None).stderr
    # Only the journal named the pack that holds this native.
    [oats] = left.search("oats", "--fields", "native")
    assert any(oats["native"].startswith(f"{pack}#") for pack in packs)
    assert not list(left.folder.glob("natives/*.journal"))


def test_a_killed_job_can_be_cancelled(left):
    run("cancel", left.folder)
    assert not left.runs() and left.paths("*") == ["a.txt", "b.txt"]


def test_the_server_lists_its_old_jobs(left):
    with Server(left, "--sources", left.folder.parent / "sources") as server:
        jobs = server.get("/jobs")["jobs"]
    # The release did not give results.
    assert [bool(job.pop("result", None)) for job in jobs] == [job["state"] == "done" for job in jobs]
    assert jobs == printed_by_the_release(left, "jobs.json")


def test_an_update_leaves_versions_that_the_release_refuses(left):
    update(left, "served")
    assert json.loads((left.folder / "manifest.json").read_text())["version"] == 3
    assert [(left.folder / name).read_bytes()[0] for name in RECORD_FILES] == [3] * len(RECORD_FILES)
