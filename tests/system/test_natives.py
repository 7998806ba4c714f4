"""With --natives, each distinct file is stored once, and every item can be had with the sources gone."""

import errno
import hashlib
import random
import shutil
import struct
import subprocess

import pytest

from program import Index, Process, json_of, refusal, run
from samples import flip_byte, mbox, message, tar_gz_of, write_files, zip_of

MIB = 1 << 20


def sound(seed, size):
    return b"RIFF\0\0\0\0WAVEfmt " + random.Random(seed).randbytes(size)


SPLIT = zip_of({"noise": sound(1, 3000), "last.txt": "zulu"})
FILES = {"small.txt": b"alpha", "empty": b"", "large.wav": sound(2, 5 * MIB), "other.wav": sound(3, 5 * MIB),
         "box.mbox": mbox([message("bravo", {"in.zip": zip_of({"deep.txt": "charlie"})})]),
         "bundle.tar.gz": tar_gz_of({"member.txt": "delta"}), "set.zip.001": SPLIT[:1500],
         "set.zip.002": SPLIT[1500:]}
COPIES = {f"copies/{number}.wav": sound(4, 50_000) for number in range(20)}


def packs_in(folder):
    return sorted(folder.rglob("*.pack"))


def stored_bytes(folder):
    return b"".join(path.read_bytes() for path in packs_in(folder))


def distinct_size(files):
    return sum(map(len, set(files.values())))


def problems_of(index, *options):
    return [line["problem"] for line in json_of("verify", index.folder, *options, status=1)[:-1]]


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_every_item_comes_from_the_store_once_the_sources_are_gone(index, sources, tmp_path, is_elsewhere):
    write_files(sources, FILES | COPIES)
    store = tmp_path / "store" if is_elsewhere else index.folder
    index.build(sources, *(["--natives-in", store] if is_elsewhere else ["--natives"]), ranks=3)
    assert len(stored_bytes(store)) == distinct_size(FILES | COPIES) and len(packs_in(store)) <= 3
    assert all(path.stat().st_mode & 0o077 == 0 for path in packs_in(store))
    shutil.rmtree(sources)
    index.folder = index.folder.rename(tmp_path / "moved")

    items = {item["sha256"]: item for item in index.items("--fields", "id,sha256,parent,native")}
    for sha256, item in items.items():
        assert hashlib.sha256(index.native(item)).hexdigest() == sha256
        if item["parent"] is None:
            path, _, extent = item["native"].rpartition("#")
            offset, size = map(int, extent.split("+"))
            with open(path, "rb") as pack:
                assert hashlib.sha256(pack.read()[offset:offset + size]).hexdigest() == sha256
    run("export", index.folder, "charlie", "-o", tmp_path / "out")
    assert b"charlie" in [path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert json_of("verify", index.folder, "--ranks", 2)[-1]["natives"] == len(FILES) + 1


def test_updates_add_only_new_contents_and_reindex_drops_the_old(index, sources):
    index.build(write_files(sources, {"a": "first secret", "b": "kept bytes"}))
    assert index.build(sources, "--natives").summary["natives_copied"] == 2
    write_files(sources, {"a": "second text", "c": "kept bytes"})
    index.build(sources, ranks=2)
    assert len(stored_bytes(index.folder)) == len("first secret" "kept bytes" "second text")
    shutil.rmtree(sources)
    run("reindex", index.folder, "--ranks", 2)
    assert sorted(stored_bytes(index.folder)) == sorted(b"kept bytes" b"second text")
    assert {path: index.native(item) for path, item in index.by_path().items()} == \
        {"a": b"second text", "b": b"kept bytes", "c": b"kept bytes"}
    index.assert_whole()


@pytest.mark.parametrize("sharing", ["store", "link"])
def test_reindex_keeps_what_a_copy_of_the_index_needs(index, sources, tmp_path, sharing):
    store = tmp_path / "store"
    index.build(write_files(sources, {"a": "first secret", "b": "kept bytes"}),
                *(["--natives-in", store] if sharing == "store" else ["--natives"]))
    if sharing == "link":
        (index.folder / "natives").rename(store)
        (index.folder / "natives").symlink_to(store)
    copy = Index(shutil.copytree(index.folder, tmp_path / "copy", symlinks=True))
    index.build(write_files(sources, {"a": "second text"}))
    shutil.rmtree(sources)
    assert "1 native of removed items" in run("reindex", index.folder, "--ranks", 2).stderr
    assert [copy.native(item) for item in copy.items()] == [b"first secret", b"kept bytes"]
    copy.assert_whole()

    assert "--purge-store" not in run("reindex", index.folder, "--purge-store", "--ranks", 2).stderr
    assert sorted(stored_bytes(store)) == sorted(b"kept bytes" b"second text")
    index.assert_whole()


def test_a_copy_made_in_mid_job_leaves_the_pack_that_was_being_written(index, sources, tmp_path, faulty_fs):
    fs = faulty_fs()
    stall = fs.stall("fsync", "store/*.pack", 60)
    with Process(*index.job(write_files(sources, {"a": "alpha"}), "--natives-in", fs.path / "store")) as job:
        job.wait_for(stall.fired, "a pack is written")
        copy = Index(shutil.copytree(index.folder, tmp_path / "copy",
                                     ignore=shutil.ignore_patterns("*lock*", "*claim*")))
        stall.lift()
        assert job.finish().returncode == 0
    copy.build(sources)
    shutil.rmtree(sources)
    assert [each.native(each.by_path()["a"]) for each in (index, copy)] == [b"alpha"] * 2


def test_the_folder_of_another_index_is_no_store(index, sources, tmp_path):
    index.build(write_files(sources, {"a": "alpha"}), "--natives")
    copy = Index(shutil.copytree(index.folder, tmp_path / "copy"))
    assert "another index" in refusal(*copy.job(sources, "--natives-in", index.folder / "natives"), status=1)


def test_ranks_find_a_store_that_another_node_has_just_made(index, sources, faulty_fs):
    fs = faulty_fs(nodes=2, cache_seconds=30)
    assert not (fs.mounts[1] / "store").exists()
    files = {f"{number}.txt": f"file {number}" for number in range(20)}
    run("index", write_files(sources, files), "-o", index.folder, "--natives-in", fs.path / "store",
        launcher=fs.mpi(2))
    assert len(stored_bytes(fs.backing)) == distinct_size(files) and len(packs_in(fs.backing)) == 2


def test_a_job_starts_from_the_natives_that_another_node_has_just_listed(sources, faulty_fs):
    fs = faulty_fs(nodes=2, cache_seconds=30)
    for number in range(3):
        folder = write_files(sources / str(number), {"a": f"file {number}"})
        run("index", folder, "-o", fs.path / "index", "--natives", "--ranks", 1, launcher=fs.node(number % 2))
        shutil.rmtree(folder)
    assert json_of("verify", fs.backing / "index")[-1]["natives"] == 3


def test_a_pack_that_fails_at_close_is_not_listed(index, sources, faulty_fs):
    fs = faulty_fs()
    full = fs.fail("close", "store/*.pack", errno.EDQUOT)
    job = index.job(write_files(sources, {"a": "alpha"}), "--natives-in", fs.path / "store")
    assert "quota" in run(*job, status=1).stderr
    full.lift()
    run(*job)
    shutil.rmtree(sources)
    assert index.native(index.by_path()["a"]) == b"alpha"


def test_a_file_that_has_gone_is_named_and_a_copy_stands_in(index, sources, tmp_path):
    index.build(write_files(sources, {"gone": "alpha", "changed": "bravo", "copy": "bravo"}))
    (sources / "gone").unlink()
    write_files(sources, {"changed": "BRAVO"})
    result = run(*index.job(write_files(tmp_path / "more", {"new": "charlie"}), "--natives"), status=1)
    assert f"cannot store the native of {sources / 'gone'}" in result.stderr
    assert index.native(index.by_path()["changed"]) == b"bravo"
    assert sorted(stored_bytes(index.folder)) == sorted(b"bravo" b"charlie")
    [problem] = problems_of(index)
    assert problem.startswith(f"{sources / 'gone'} has no stored native")


def test_verify_names_the_file_whose_native_is_damaged(index, sources):
    index.build(write_files(sources, {"a": "alpha", "b": "bravo"}), "--natives")
    [pack] = packs_in(index.folder)
    flip_byte(pack, pack.read_bytes().index(b"bravo"))
    problem, _ = problems_of(index)
    assert f"{sources / 'b'} in {pack}" in problem
    assert index.native(index.by_path()["b"]) == b"bravo"
    shutil.rmtree(sources)
    assert str(pack) in refusal("show", index.folder, index.by_path()["b"]["id"], "--native", status=1)
    pack.unlink()
    assert len(problems_of(index)) == 3
    for lost in [*index.folder.glob("natives/*.table"), index.folder / "natives.list"]:
        lost.unlink()
        assert problems_of(index) == [f"{lost} is missing"]


def test_verify_rehashes_the_sources_when_asked(index, sources):
    index.build(write_files(sources, {"same": "alpha", "changed": "bravo", "gone": "charlie"}))
    assert json_of("verify", index.folder, "--sources")[-1]["sources"] == 3
    write_files(sources, {"changed": "BRAVO"})
    (sources / "gone").unlink()
    index.assert_whole()
    changed, gone = sorted(problems_of(index, "--sources", "--ranks", 2))
    assert f"{sources / 'changed'} has changed" in changed and f"{sources / 'gone'} cannot be read" in gone


def test_a_store_may_be_moved_but_not_lost_or_put_among_the_sources(index, sources, tmp_path):
    write_files(sources, {"a": "alpha"})
    assert "within the source" in refusal(*index.job(sources, "--natives-in", sources / "store"), status=1)
    index.build(sources, "--natives-in", tmp_path / "first")
    assert "move its packs" in refusal(*index.job(sources, "--natives-in", tmp_path / "second"), status=1)
    (tmp_path / "first").rename(tmp_path / "second")
    assert "is missing" in refusal(*index.job(sources), status=1)
    index.build(sources, "--natives-in", tmp_path / "second")
    shutil.rmtree(sources)
    assert index.native(index.by_path()["a"]) == b"alpha"


def test_a_job_that_is_killed_while_it_copies_leaves_no_waste(sources, tmp_path):
    files = {f"{number}.wav": sound(number, MIB) for number in range(40)}
    index = Index(tmp_path / "index").build(write_files(sources, files))
    with Process(*index.job(sources, "--natives")) as job:
        job.wait_for(lambda: any(index.folder.glob("natives/*.pack")), "a pack is begun")
    index.build(sources, ranks=2)
    assert len(stored_bytes(index.folder)) == distinct_size(files)
    assert json_of("verify", index.folder)[-1]["natives"] == len(files)


def test_a_file_in_a_later_extent_of_a_disk_comes_from_the_store(index, sources, tmp_path):
    write_files(tmp_path, {"tree/kept.txt": "zulu"})
    partition = struct.pack("<446x4xB3xII48xH", 0x83, 2048 * 2048, 2048, 0xAA55)
    with open(tmp_path / "raw", "wb") as raw:
        raw.write(partition)
        raw.truncate(2049 * MIB)
    for command in (["mke2fs", "-qF", "-d", "tree", "-E", f"offset={2048 * MIB}", "raw", "1M"],
                    ["qemu-img", "convert", "-f", "raw", "-O", "vmdk", "-o", "subformat=twoGbMaxExtentSparse",
                     "raw", sources / "disk.vmdk"]):
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    [hit] = index.build(sources, "--natives").search("zulu")
    shutil.rmtree(sources)
    assert index.native(hit) == b"zulu"
