"""One large file occupies all ranks, and gives what it gives to one."""

import hashlib
import random
import signal

import pytest

from program import MPIRUN, Index, Process, on_ranks_with_tags, run, settings
from samples import (COMPRESSORS, QUERIES, faulty_page, flip_byte, mbox, numbered_messages, prose, tar_gz_of,
                     tar_of, write_files, zip_of)
from scans import pdf_of, scanned_page

SMALL = settings("work", slice_size="32K", part_size="4K")


def large_file(kind):
    chance = random.Random(3)
    if kind == "text":
        return prose(chance, 20_000)
    if kind == "text.gz":
        return COMPRESSORS["gz"](prose(chance, 20_000).encode())
    messages = numbered_messages(chance, 1000)
    if kind == "tar.gz":
        return tar_gz_of({f"{number}.eml": content for number, content in enumerate(messages)})
    return tar_gz_of({"inner.zip": zip_of({"box": mbox(messages), "long.txt": prose(chance, 2000)})})


@pytest.mark.parametrize("kind", ["text", "text.gz", "tar.gz", "nested"])
def test_a_stream_is_fed_to_the_other_ranks(tmp_path, index, kind):
    sources = write_files(tmp_path / "sources", {kind: large_file(kind)})
    expected = Index(tmp_path / "alone").build(sources, *SMALL).answers(QUERIES)
    index.build(sources, *SMALL, ranks=3)
    assert len(set().union(*index.ranks_by_path().values())) > 1
    index.assert_answers(expected)
    assert not (index.folder / "scratch").exists()


def test_the_pages_of_a_scan_spread(sources, index):
    words = ["harbour", "lantern", "meadow", "orchard", "pebble", "saddle", "thistle", "walnut", "anchor",
             "barrel", "candle", "feather", "garden", "hammer", "island", "jacket"]
    write_files(sources, {"scan.pdf": pdf_of([scanned_page(f"The {word} report") for word in words])})
    index.build(sources, ranks=2)
    [item] = index.items()
    assert item["status"] == "ok"
    assert [line.split()[1] for line in index.text(item).split("\n") if line.startswith("The")] == words
    assert all(rank["seconds_spent"]["ocr"] > 0 for rank in index.status()["ranks"])


def long_pdf():
    chance = random.Random(5)
    lines = [b"(%s) '" % line for line in prose(chance, 500).encode().splitlines()]
    page = b"BT /F 1 Tf 1.2 TL 5 50 Td (page%d) Tj %s ET"
    return pdf_of([(page % (number, b" ".join(chance.sample(lines, 40))), None) for number in range(3000)])


@pytest.mark.parametrize("is_stopped", [False, True])
def test_the_pages_of_a_long_pdf_spread(tmp_path, index, is_stopped):
    sources = write_files(tmp_path / "sources", {"long.pdf": long_pdf()})
    options = [*SMALL, *settings("work", part_size="64K", commit_seconds=0)]
    queries = [*QUERIES, "page0", "page1500", "page2999"]
    alone = Index(tmp_path / "alone").build(sources, *options)
    if is_stopped:
        with Process(*index.job(sources, *options, ranks=3)) as job:
            job.wait_for(index.runs, "a run")
            job.popen.send_signal(signal.SIGUSR1)
            assert job.finish().returncode in (75, 0, -signal.SIGUSR1)
    index.build(sources, *options, ranks=3)
    if not is_stopped:
        assert sum(rank["seconds_spent"]["parsing"] > 0 for rank in index.status()["ranks"]) > 1
    index.assert_answers(alone.answers(queries))


def test_a_small_bomb_meets_its_limit_in_the_same_place_on_any_number_of_ranks(tmp_path, index):
    bomb = zip_of({f"{number}.txt": "word " * 20_000 for number in range(10)})
    for _ in range(2):
        bomb = zip_of({f"{number}.zip": bomb for number in range(10)})
    sources = write_files(tmp_path / "sources", {"bomb.zip": bomb})
    limits = settings("limits", expansion="30M", expansion_ratio=0)
    expected = Index(tmp_path / "alone").build(sources, *limits).statuses()
    assert expected["bomb.zip"] == "limit"
    assert index.build(sources, *limits, ranks=3).statuses() == expected


NEVER_GIVE_UP = [*settings("limits", parser_seconds=100_000), *settings("work", commit_seconds=0)]


def test_a_large_file_keeps_its_digests_across_a_stop(sources, index, faulty_windrow):
    content = tar_of({"a.txt": "first", "hang.html": faulty_page("hang"), "zeros": bytes(9 << 20)})
    write_files(sources, {"large.tar": content})
    with Process(*index.job(sources, *NEVER_GIVE_UP), program=faulty_windrow) as job:
        job.wait_for(index.runs, "a run")
        job.popen.send_signal(signal.SIGUSR1)
        assert job.finish().returncode == 75
    item = index.build(sources, *NEVER_GIVE_UP).by_path()["large.tar"]
    assert all(item[name] == hashlib.new(name, content).hexdigest() for name in ("md5", "sha1", "sha256"))


@pytest.mark.parametrize("harm, files_read", [(None, 0), (flip_byte, 1), (lambda path: path.unlink(), 1)])
def test_spill_files_outlive_a_kill_and_a_damaged_one_is_made_again(tmp_path, index, faulty_windrow, harm,
                                                                    files_read):
    pages = {f"{number}.html": f"<!DOCTYPE html><p>{prose(random.Random(number), 30)}" for number in range(5)}
    sources = write_files(tmp_path / "sources", {"all.tar": tar_of({"0": faulty_page("hang"), **pages})})
    # Either rank may be handed the archive, and the one that reads pages would hang within it.
    steering = ["--steer", "text/html=web", "--steer", "application/x-tar=box"]
    arguments = index.job(sources, *NEVER_GIVE_UP, *steering, ranks=None)
    with Process(*on_ranks_with_tags(["box", "web"], arguments, faulty_windrow), program=MPIRUN[0]) as job:
        job.wait_for(lambda: "all.tar" in committed_paths(index), "the archive's own row")
    spills = sorted(index.folder.glob("scratch/packets/*"))
    assert len(spills) == 6
    if harm:
        harm(spills[3])
    assert index.build(sources, *NEVER_GIVE_UP).summary["files_read"] == files_read
    index.assert_answers(Index(tmp_path / "alone").build(sources).answers(QUERIES))


def committed_paths(index):
    return index.ranks_by_path([index.folder / "catalog" / each.name for each in index.runs()])


@pytest.fixture
def stopped(sources, index, faulty_windrow):
    """A job that was stopped twice inside an archive, so that it has left a segment."""
    members = {f"{number}.txt": prose(random.Random(number), 20) for number in range(5)}
    write_files(sources, {"all.tar": tar_of({**members, "hang.html": faulty_page("hang")})})

    def is_reading_again():
        return {"state": "running", "phase": "reading"}.items() <= index.status().items()

    for is_far_enough in (lambda: len(index.runs()) == 5, is_reading_again):
        with Process(*index.job(sources, *NEVER_GIVE_UP), program=faulty_windrow) as job:
            job.wait_for(is_far_enough, "the page that hangs")
            job.popen.send_signal(signal.SIGUSR1)
            assert job.finish().returncode == 75


@pytest.mark.parametrize("pattern", ["segments/*/postlist.glass", "segments/*/segment.json", "text/*.zst"])
def test_a_damaged_segment_that_was_never_committed_is_made_again(tmp_path, stopped, sources, index, pattern):
    flip_byte(sorted(index.folder.glob(pattern))[0], 0)
    assert "will be done again" in run(*index.job(sources, *NEVER_GIVE_UP)).stderr
    index.assert_answers(Index(tmp_path / "alone").build(sources).answers(QUERIES))


def test_half_done_work_is_never_dropped_in_silence(tmp_path, stopped, index):
    assert "all.tar was half read" in run(*index.job(write_files(tmp_path / "other", {"a": "a"}))).stderr
