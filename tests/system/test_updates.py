"""Running a job again on an index that exists."""

import os
import shutil
import subprocess
import zipfile

import pytest

from program import Index, output_of, refusal, run, settings
from samples import QUERIES, message, mbox, mixed_collection, write_files, zip_of


def test_an_unchanged_collection_is_not_read_again(index, collection, reference_answers):
    files = index.build(collection).summary["files_read"]
    segments = index.segments()
    index.build(collection, ranks=2)
    assert (index.summary["files_read"], index.summary["files_unchanged"]) == (0, files)
    assert index.segments() == segments
    index.assert_answers(reference_answers)


def test_a_series_of_updates_answers_as_a_fresh_index_does(tmp_path, index, sources):
    work = settings("work", slice_size="8K")
    index.build(mixed_collection(sources, seed=4), *work, ranks=2)
    write_files(sources, {"new.txt": "bababa kebaba\n", "long.txt": "bababa, shorter now\n"})
    with open(sources / "mail.mbox", "ab") as box:
        box.write(mbox([message("bababa babake, a late arrival")]))
    index.build(sources, *work, ranks=3)
    assert index.summary["files_read"] == 3
    index.assert_answers(Index(tmp_path / "fresh1").build(sources).answers(QUERIES))

    shutil.rmtree(sources / "texts" / "2")
    (sources / "bundle.tar.gz").rename(sources / "renamed.tar.gz")
    index.build(sources, "--prune")
    index.assert_answers(Index(tmp_path / "fresh2").build(sources).answers(QUERIES))


def test_a_file_that_has_gone_stays_until_pruned_and_then_vanishes_everywhere(index, sources):
    write_files(sources, {"kept.txt": "common", "gone.zip": zip_of({"a.txt": "common secret who@gone.org"})})
    gone = index.build(sources).by_path()["gone.zip!/a.txt"]
    (sources / "gone.zip").unlink()
    summary = output_of(*index.job(sources))
    assert "gone.zip" in summary and "--prune" in summary
    assert index.count("secret") == 1

    index.build(sources, "--prune")
    assert (index.summary["files_gone"], index.summary["items"]) == (1, 1)
    assert list(index.by_path()) == index.paths("*") == index.paths("common") == ["kept.txt"]
    for query in ["secret", "secr*", "NOT common", "address:@gone.org", "family(secret)", "size:10..",
                  f"sha1:{gone['sha1']}"]:
        assert index.count(query) == 0, query
    assert index.email("@gone.org") == []
    assert output_of("email", index.folder, "who*", "--count") == "0\n"
    for form in ([], ["--text"], ["--native"]):
        assert gone["id"] in refusal("show", index.folder, gone["id"], *form, status=1)
    index.assert_whole()


def test_a_pruned_file_can_come_back(tmp_path, index, sources):
    before = index.build(write_files(sources, {"a.txt": "boomerang\n"})).answers(["boomerang"])
    (sources / "a.txt").rename(tmp_path / "aside")
    assert index.build(sources, "--prune").items() == []
    (tmp_path / "aside").rename(sources / "a.txt")
    index.build(sources).assert_answers(before)


def test_prune_touches_only_the_given_paths(index, sources):
    index.build(write_files(sources, {"ann/a": "one", "anna/b": "two", "ann.txt": "three"}))
    for name in ("ann/a", "anna/b", "ann.txt"):
        (sources / name).unlink()
    assert sorted(index.build(sources / "ann", "--prune").by_path()) == ["ann.txt", "b"]


def test_a_change_that_keeps_size_and_modification_time_is_noticed(index, sources):
    index.build(write_files(sources, {"a.txt": "before\n"}))
    times = (sources / "a.txt").stat()
    write_files(sources, {"a.txt": "latter\n"})
    os.utime(sources / "a.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert index.build(sources).count("latter") == 1


def test_a_file_and_a_folder_can_swap_places(index, sources):
    index.build(write_files(sources, {"a": "file", "b/inner": "within"}))
    (sources / "a").unlink()
    shutil.rmtree(sources / "b")
    index.build(write_files(sources, {"a/new": "within", "b": "file"}), "--prune")
    assert sorted(index.by_path()) == ["b", "new"]


def test_each_custodian_has_their_own_copy_and_keeps_it(index, sources):
    write_files(sources, {"ann/memo": "shared\n", "bob/memo": "shared\n"})
    index.build(sources / "ann", "--custodian", "Ann").build(sources / "bob", "--custodian", "Bob")
    index.build(write_files(sources, {"ann/memo": "shared and changed\n"}))
    assert [item["custodian"] for item in index.items()] == ["Ann", "Bob"]
    assert index.count("shared custodian:ann") == index.count("shared custodian:bob") == 1
    index.build(sources / "bob", "--custodian", "Cy")
    assert [item["custodian"] for item in index.items()] == ["Ann", "Cy"]


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_an_index_works_and_updates_in_another_place(tmp_path, index, sources, move):
    write_files(sources, {"a.zip": zip_of({"b": "travels a@b.org"})})
    before = index.build(sources).answers(["travels"])
    moved = Index(tmp_path / "another place")
    move(index.folder, moved.folder)
    moved.assert_answers(before)
    assert moved.native(before["items"][1]) == b"travels a@b.org"
    assert "No errors found" in output_of(moved.folder / "fulltext", program="xapian-check")
    assert moved.build(write_files(sources, {"c": "travels"})).summary["files_read"] == 1
    assert moved.count("travels") == 2


def test_a_folder_that_became_a_link_does_not_double_its_files(index, sources):
    index.build(write_files(sources, {"old/a.txt": "word"}))
    (sources / "old").rename(sources / "new")
    (sources / "old").symlink_to("new")
    [hit] = index.build(sources, "--prune").search("word")
    assert hit["source"] == f"{sources}/new/a.txt"


def test_another_index_among_the_sources_is_one_item(index, sources):
    Index(sources / "earlier").build(write_files(sources, {"a.txt": "word"}))
    assert index.build(sources).statuses() == {"a.txt": "ok", "earlier": "unsupported"}


def test_a_path_whose_job_failed_is_named_until_it_is_finished(index, sources, tmp_path):
    write_files(sources, {"a.txt": "word"})
    run(*index.job(sources), launcher=["prlimit", "--fsize=4096"], status=1)
    other = write_files(tmp_path / "other", {"b.txt": "word"})
    assert f"{sources} is not wholly indexed" in run(*index.job(other, "--strict"), status=3).stderr
    assert all(str(sources) in run(command, index.folder).stderr for command in ("report", "verify"))
    assert "wholly" not in run(*index.job(sources, "--strict")).stderr


def test_trouble_is_tried_again_only_when_asked_or_with_new_passwords(tmp_path, sources, index):
    write_files(sources, {"fine.txt": "fine", "cut.zip": zip_of({"a.txt": "words " * 100})[:42]})
    subprocess.run(["zip", "-q", "-P", "right", sources / "locked.zip", "fine.txt"], cwd=sources, check=True)
    passwords = write_files(tmp_path, {"passwords": "wrong"}) / "passwords"

    def files_read(*options):
        return index.build(sources, "--passwords", passwords, *options).summary["files_read"]

    assert [files_read(), files_read(), files_read("--retry"), files_read()] == [3, 0, 2, 0]
    passwords.write_text("wrong\nright")
    assert [files_read(), files_read("--retry")] == [1, 1]
    assert index.count("fine") == 2


def test_a_file_that_cannot_be_read_for_now_stays_in_the_index(unprivileged):
    folder, as_user = unprivileged
    sources = write_files(folder / "sources", {"box": mbox([message("kept words")] * 3)})
    index = Index(folder / "index").build(sources, **as_user)
    (sources / "box").chmod(0)
    assert "stays as it was indexed before" in run(*index.job(sources, "--prune"), **as_user).stderr
    assert index.count("kept") == 3
    (sources / "box").chmod(0o644)
    assert index.build(sources, **as_user).count("kept") == 3
    index.assert_whole()


def test_a_split_set_is_read_again_when_a_volume_comes_or_changes(index, sources):
    def volumes(word):
        whole = zip_of({"first.txt": "alpha " * 500, "last.txt": word}, zipfile.ZIP_STORED)
        return {"set.zip.001": whole[:1500], "set.zip.002": whole[1500:2500], "set.zip.003": whole[2500:]}

    write_files(sources, volumes("zulu"))
    (sources / "set.zip.003").unlink()
    assert index.build(sources).search("zulu") == []
    assert index.build(sources).summary["files_read"] == 0
    for word, gone in ("zulu", "xray"), ("xray", "zulu"):
        write_files(sources, {"set.zip.003": volumes(word)["set.zip.003"]})
        assert index.build(sources).summary["files_read"] == 2
        assert (len(index.search(word)), len(index.search(gone))) == (1, 0)
        assert index.build(sources).summary["files_read"] == 0


def test_a_whole_set_is_not_read_again_for_volumes_that_the_job_leaves_out(index, sources):
    whole = zip_of({"a.txt": "alpha " * 500}, zipfile.ZIP_STORED)
    first = write_files(sources, {"set.zip.001": whole[:1500], "set.zip.002": whole[1500:]}) / "set.zip.001"
    assert len(index.build(first).search("alpha")) == 1
    assert index.build(first).summary["files_read"] == 0


def test_a_locked_set_asks_for_its_password_once_it_is_whole(index, sources, tmp_path):
    write_files(tmp_path, {"a.txt": "alpha " * 500})
    subprocess.run(["7z", "a", "-pabc", "-mhe", "-mx0", "-v2k", "set.7z", "a.txt"], cwd=tmp_path, check=True,
                   capture_output=True)
    for name, status in ("set.7z.001", "corrupt"), ("set.7z.002", "encrypted"):
        shutil.copy(tmp_path / name, sources)
        assert index.build(sources).statuses()["set.7z.001"] == status
    assert index.build(sources).summary["files_read"] == 0
