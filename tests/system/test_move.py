"""After `windrow move`, ids stay, natives come from the new place, and updates double and lose nothing."""

import os
import random
import shutil
import subprocess

import pytest
from object_store import environment

from buckets import new_bucket
from deliveries import columns, read_delivery
from program import Process, json_of, refusal, run, settings
from samples import faulty_page, mbox, message, numbered_messages, write_files, zip_of
from scans import png_of

ARCHIVE = zip_of({"held.txt": "spelt " * 50}, method=0)
FILES = {"a.txt": "barley", "mail/b.eml": message("oats", {"c.txt": "rye"}), "mail/empty": "",
         "set.zip.001": ARCHIVE[:200], "set.zip.002": ARCHIVE[200:]}


@pytest.fixture
def old(tmp_path):
    return write_files(tmp_path / "Ann", FILES)


def copy(old, new, option="-a"):
    subprocess.run(["cp", option, old, new], check=True)
    return new


def move(index, old, new, *options, ranks=1, **more):
    [summary] = json_of("move", index.folder, old, new, "--ranks", ranks, *options, **more)
    return summary["files_moved"], summary["files_read"]


def identities(index):
    return index.items("--fields", "id,parent,collection_path,custodian,sha256,meta")


def assert_lies_at(index, place, before, **options):
    """Also after an update, which must find nothing to do."""
    assert {item["source"] for item in index.items()} == {f"{place}/{name}" for name in FILES}
    summary = index.build(place, "--prune", **options).summary
    assert (summary["files_read"], summary["files_unchanged"], summary["files_gone"]) == (0, len(FILES), 0)
    assert identities(index) == before
    attachment = index.by_path()["b.eml!/c.txt"]
    assert run("show", index.folder, attachment["id"], "--native", **options).stdout == b"rye"


def test_sources_can_move_again_and_again(tmp_path, index, old):
    before = identities(index.build(old, "--custodian", "Ann"))
    first = old.rename(tmp_path / "renamed")
    assert move(index, old, first) == (5, 0)
    assert_lies_at(index, first, before)

    second = copy(first, tmp_path / "copied", "-r")
    assert move(index, first, second, "--quick", ranks=3) == (5, 5)
    assert_lies_at(index, second, before)

    inner = copy(second, tmp_path / "copy")
    shutil.rmtree(second)
    second.mkdir()
    inner = inner.rename(second / "inner")
    assert move(index, second, inner, "--quick") == (5, 0)
    assert_lies_at(index, inner, before)

    for path in inner.iterdir():
        path.rename(second / path.name)
    move(index, inner, second)
    assert_lies_at(index, second, before)

    second.rename(old)
    second.symlink_to(old)
    move(index, second, old)
    assert_lies_at(index, old, before)
    index.assert_whole()


def test_edits_and_new_files_are_seen_at_both_places(tmp_path, index, old):
    ids = {item["id"] for item in index.build(old, "--custodian", "Ann").items()}
    new = copy(old, tmp_path / "new")
    move(index, old, new)
    times = (new / "a.txt").stat()
    write_files(new, {"a.txt": "millet", "d.txt": "sorghum"})
    os.utime(new / "a.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert index.build(new, "--prune").summary["files_read"] == 2
    assert [index.count(word) for word in ("barley", "millet", "sorghum custodian:ann")] == [0, 1, 1]
    assert len({item["id"] for item in index.items()} - ids) == 1

    assert "will be in the index twice" in run(*index.job(old, "--custodian", "Bob")).stderr
    items = index.items()
    assert len({item["id"] for item in items}) == len(items) == 2 * len(ids) + 1
    assert [(hit["source"], hit["custodian"]) for hit in index.search("barley")] == [(f"{old}/a.txt", "Bob")]
    (old / "a.txt").unlink()
    assert index.build(old, new, "--prune").summary["files_read"] == 0
    assert len(index.items()) == len(items) - 1
    index.assert_whole()


def test_a_folder_that_leaves_its_root_keeps_its_path_and_custodian(tmp_path, index, old):
    before = identities(index.build(old, "--custodian", "Ann"))
    new = (old / "mail").rename(tmp_path / "elsewhere")
    assert move(index, old / "mail", new) == (2, 0)
    assert identities(index.build(old, new, "--prune")) == before
    index.build(write_files(new, {"d.txt": "sorghum"}))
    assert index.paths("folder:/Ann/mail custodian:ann sorghum") == ["d.txt"]


def test_a_place_that_does_not_hold_the_files_is_refused(tmp_path, index, old):
    other = write_files(tmp_path / "other", {"z.txt": "quinoa"})
    before = identities(index.build(old, other))
    lacking, altered = copy(old, tmp_path / "lacking"), copy(old, tmp_path / "altered")
    (lacking / "a.txt").unlink()
    write_files(altered, {"a.txt": "BARLEY"})
    for source, target, status, words in [
            (old, tmp_path / "nowhere", 1, "No such file"), (old, old, 2, "the same"),
            (old, lacking, 1, f"{lacking}/a.txt: No such file"), (old, altered, 1, "other bytes"),
            (old, other, 1, "z.txt is in the index already"), (lacking, altered, 1, "has no source at"),
            (old / "a.txt", altered / "mail" / "empty", 1, "must keep its name")]:
        assert words in refusal("move", index.folder, source, target, "--ranks", 1, status=status)
    shutil.rmtree(old)
    bare = write_files(tmp_path / "bare", {})
    assert "lacks 5 of the 5 files" in refusal("move", index.folder, old, bare, "--ranks", 2, status=1)
    assert identities(index) == before
    index.assert_whole()

    move(index, old, altered)
    assert index.build(altered).summary["files_read"] == 1


@pytest.mark.parametrize("given", [".", "Ann", "Ann/mail"])
def test_a_job_does_not_double_a_root_that_has_moved(tmp_path, index, old, given):
    index.build(old)
    (tmp_path / "archive").mkdir()
    new = copy(old, tmp_path / "archive" / "Ann", "-r")
    shutil.rmtree(old)
    assert f"`windrow move {index.folder} {old} {new}`" in refusal(*index.job(new.parent / given), status=1)
    index.build(write_files(tmp_path / "Bob", {"a.txt": "millet"}))


def test_other_commands_work_after_a_move(tmp_path, index, old):
    write_files(old, {"scan.png": png_of("meadow")})
    index.build(old, "--natives", *settings("ocr", enabled="false"))
    ids = index.items("--fields", "id")
    new = copy(old, tmp_path / "new")
    shutil.rmtree(old)
    move(index, old, new)
    for command in [["ocr", index.folder, "*"], ["reindex", index.folder]]:
        run(*command, "--ranks", 1)
    assert index.build(new, *settings("ocr", enabled="false")).summary["files_read"] == 0
    shutil.rmtree(new)
    run("migrate", index.folder, "--all", "--ranks", 1)
    assert (index.items("--fields", "id"), index.count("meadow OR name:held spelt")) == (ids, 2)
    run("export", index.folder, "name:held", "-o", tmp_path / "V1")
    assert columns(read_delivery(tmp_path / "V1"), "FILEPATH") == ["Ann/set.zip.001!/held.txt"]
    index.assert_whole()


def test_a_killed_first_job_keeps_its_work_and_its_custodian(tmp_path, index, faulty_windrow):
    chance = random.Random(1)
    files = {f"{number}.mbox": mbox(numbered_messages(chance, 20)) for number in range(9)}
    old = write_files(tmp_path / "Ann", files | {"z.html": faulty_page("hang")})
    arguments = [*settings("work", segment_words=4000, batch_files=1), "--scratch", tmp_path / "scratch"]
    with Process(*index.job(old, "--custodian", "Ann", *arguments), program=faulty_windrow) as job:
        job.wait_for(lambda: len(list(tmp_path.glob("scratch/*/*/*.h5"))) > 12, "some runs")
    new = copy(old, tmp_path / "archive").rename(write_files(tmp_path / "disk", {}) / "Ann")
    shutil.rmtree(old)
    assert "windrow move" in refusal(*index.job(new, *arguments), status=1)
    assert f"{new} is not wholly indexed" in run("move", index.folder, old, new, "--ranks", 1).stderr
    assert index.build(new, "--strict", *arguments).summary["files_unchanged"] > 0
    assert index.count("custodian:ann kind:message") == index.count("kind:message") == 180
    index.assert_whole()


def test_sources_can_move_to_a_bucket_and_back(minio, tmp_path, index, old):
    before = identities(index.build(old))
    env = environment(minio.port)
    contents = {f"case/{name}": (old / name).read_bytes() for name in FILES}
    prefix = f"s3://{new_bucket(minio, contents)}/case"
    assert "lacks 5" in refusal("move", index.folder, old, prefix[:-5], "--ranks", 1, status=1, env=env)
    assert move(index, old, f"{prefix}/", env=env) == (5, 5)
    assert_lies_at(index, prefix, before, env=env)
    other = f"s3://{new_bucket(minio, contents)}/case"
    assert move(index, prefix, other, env=env) == (5, 0)
    assert_lies_at(index, other, before, env=env)
    move(index, other, old, env=env)
    assert_lies_at(index, old, before)
