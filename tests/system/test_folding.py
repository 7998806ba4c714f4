"""The number of an index's files, and what `--prune` leaves in them."""

import errno
import random

import pytest

from program import CHECKOUT, Index, Process, output_of, run, settings
from samples import QUERIES, mbox, message, mixed_collection, write_files, zip_of, zstd

SECRET = "quokkas"
# Long enough to be cut into parts, and shortened as a term.
SECRET_TEXT = f"{SECRET} {SECRET * 30} {SECRET}@{SECRET}.org https://{SECRET}.example/ \n" * 40


def files_of(index):
    return [path for path in index.folder.rglob("*") if path.is_file()]


def stored_bytes(path):
    """The file as it is, and with it whatever its zstd frames hold."""
    raw = path.read_bytes()
    if path.suffix == ".zst":
        return raw + zstd(raw, "-d")
    if path.suffix != ".table":
        return raw
    frames, at = b"", 0
    blocks = int.from_bytes(raw[-16:-8], "little")
    for piece in range(4 * blocks):
        size, shift = 0, 0
        while True:
            size, shift, at = size | (raw[at] & 127) << shift, shift + 7, at + 1
            if raw[at - 1] < 128:
                break
        frames += raw[at:at + size] if piece % 4 else b""
        at += size
    return raw + zstd(frames, "-d")


def files_with(index, word):
    return sorted(str(path.relative_to(index.folder)) for path in files_of(index)
                  if word.encode() in stored_bytes(path).lower())


def test_a_merge_joins_the_files_of_many_runs(index, collection, reference_answers):
    index.build(collection, *settings("work", commit_seconds=0, batch_files=3), ranks=2)
    assert len(index.segments()) == 1 and len(index.merged_runs()) > 10
    assert len(list(index.folder.glob("catalog/*"))) == len(list(index.folder.glob("text/*"))) == 2
    index.assert_answers(reference_answers)


@pytest.mark.parametrize("options", [[], ["--set=index.xapian=full"]], ids=["compact", "full"])
def test_updates_fold_their_segments_and_answer_as_a_fresh_index_does(tmp_path, index, sources, options):
    chance = random.Random(1)
    work = [*options, *settings("work", part_size="2K")]
    index.build(mixed_collection(sources, seed=2), *work)
    for update in range(16):
        length = chance.choice([5, 900])
        words = " ".join(chance.choices(["bababa", "babake", "lilili", "a@b.org\n"], k=length))
        write_files(sources, {f"new/{chance.randrange(6)}.txt": f"{update} {words}",
                              f"new/{chance.randrange(3)}.mbox": mbox([message(f"bababa babake {update}")])})
        index.build(sources, *work, ranks=1 + update % 2)
        assert len(index.segments()) <= 6
        assert len(files_of(index)) <= 200
    index.assert_answers(Index(tmp_path / "fresh").build(sources, *work).answers(QUERIES))
    assert "No errors found" in output_of(index.folder / "fulltext", program="xapian-check")
    assert index.build(sources, *work).summary["files_read"] == 0


def test_a_replaced_record_comes_back_after_a_fold(tmp_path, index, sources):
    job = write_files(tmp_path, {"job.toml": '[records]\njson = true\nkey = "k"\n'
                                             '[fields.k]\ntype = "exact"\njson = "$.k"\n'}) / "job.toml"
    for number in range(9):
        records = f'{{"k": "a", "t": "edition{number}"}}\n{{"k": "{number}"}}\n'
        write_files(sources, {f"{number}.jsonl": records})
        index.build(sources, "--job", job)
    assert len(index.segments()) < 9
    for number in range(8, 0, -1):
        assert index.paths("edition*") == [f"{number}.jsonl!/record 1"]
        (sources / f"{number}.jsonl").unlink()
        index.build(sources, "--job", job, "--prune")
    index.assert_whole()


@pytest.mark.parametrize("options", [[], ["--set=index.xapian=full"], ["--set=index.text=false"],
                                     ["--natives"], ["--job", CHECKOUT / "jobs/ediscovery.toml"]],
                         ids=["default", "full", "no text", "natives", "ediscovery"])
def test_pruning_leaves_no_trace(index, sources, options):
    work = [*options, *settings("work", part_size="2K")]
    write_files(sources, {"kept.txt": "common ground", "redacted.txt": f"common {SECRET}",
                          f"{SECRET}.zip": zip_of({"a.txt": "common " + SECRET_TEXT}),
                          "box.mbox": mbox([message(f"common {SECRET}", subject=SECRET)])})
    index.build(sources, *work, ranks=2)
    write_files(sources, {"redacted.txt": "common, and nothing more", "later.txt": "common sense"})
    index.build(sources, *work)
    assert len(files_with(index, SECRET)) >= 4

    (sources / f"{SECRET}.zip").unlink()
    (sources / "box.mbox").unlink()
    index.build(sources, *work, "--prune", ranks=2)
    assert files_with(index, SECRET) == []
    assert index.paths("common") == ["kept.txt", "later.txt", "redacted.txt"]
    assert index.paths('"common ground"') == ["kept.txt"]
    output_of("verify", index.folder)
    segments = index.segments()
    assert index.build(sources, *work, "--prune").segments() == segments


def test_pruning_everything_leaves_an_index_of_nothing(index, sources):
    index.build(write_files(sources, {"a.txt": SECRET}))
    index.build(write_files(sources, {"b.txt": SECRET}))
    for path in list(sources.iterdir()):
        path.unlink()
    assert index.build(sources, "--prune").items() == files_with(index, SECRET) == []
    assert "No errors found" in output_of(index.folder / "fulltext", program="xapian-check")
    assert index.build(write_files(sources, {"a.txt": "back"})).paths("back") == ["a.txt"]


def test_a_fold_does_not_copy_damage(index, sources):
    index.build(write_files(sources, {"a.txt": "one two three", "b.txt": "four"}))
    [positions] = index.folder.glob("segments/*/positions-*")
    sound = positions.read_bytes()
    positions.write_bytes(sound[:5] + bytes([sound[5] ^ 1]) + sound[6:])
    (sources / "b.txt").unlink()
    assert f"{positions} is damaged" in run(*index.job(sources, "--prune"), status=1).stderr
    assert index.count("four") == 1


def test_a_job_that_is_killed_as_it_folds_loses_and_doubles_nothing(tmp_path, index, sources):
    mixed_collection(sources, seed=3)
    write_files(sources, {"gone.txt": SECRET, "large.txt": " ".join(map(str, range(400_000)))})
    index.build(sources)
    (sources / "gone.txt").unlink()
    write_files(sources, {"new.txt": "bababa babake"})
    with Process(*index.job(sources, "--prune")) as job:
        job.wait_for(lambda: any(index.folder.glob("text/*-anew*")), "the fold began")
    index.build(sources, "--prune", ranks=2)
    index.assert_answers(Index(tmp_path / "fresh").build(sources).answers(QUERIES))
    assert files_with(index, SECRET) == []


def test_a_fold_does_not_forget_that_a_file_must_be_read_again(faulty_fs, index):
    fs = faulty_fs()
    write_files(fs.backing, {"a.txt": "first", "b.txt": "other"})
    index.build(fs.path)
    (fs.backing / "b.txt").unlink()
    rule = fs.fail("read", "a.txt", errno.EIO)
    assert index.build(fs.path, "--prune", "--set=thumbnails.enabled=true").summary["files_unreadable"] == 1
    assert [segment["name"] for segment in index.segments()] == ["0002-0000-anew", "0002-0001"]
    rule.lift()
    assert index.build(fs.path).summary["files_read"] == 1
    assert index.paths("first OR other") == ["a.txt"]
