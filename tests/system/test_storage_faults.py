"""A fault of storage is never a verdict on the evidence."""

import errno
import os
import random
import subprocess
import zipfile

import pytest

from program import Index, Process, copy_programs, run, settings
from samples import POSTSCRIPT, faulty_page, mbox, message, tar_gz_of, tar_of, write_files, zip_of
from scans import pdf_of, scanned_page, typed_page

MIB = 1 << 20
# An item of this size is held in a file, which parsers and programs read for themselves.
LARGE = 5 * MIB
FILLER = random.Random(1).randbytes(LARGE)
# For each sample, the program that reads it for its parser.
READERS = {"a.zip": "windrow-parser", "a.mbox": "windrow-parser", "a.pdf": "windrow-parser", "a.7z": "7z",
           "set.7z.001": "7z", "a.raw": "icat", "a.E01": "icat", "a.vmdk": "windrow-parser"}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """Large files, each of which holds the word `treasure` once, after most of its bytes."""
    work, folder = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("samples")
    members = {"filler": FILLER, "prize.txt": "treasure"}
    write_files(work, members)
    write_files(folder, {"a.zip": zip_of(members, zipfile.ZIP_STORED),
                         "a.mbox": mbox([message("first", {"filler": FILLER}), message("treasure")]),
                         "a.pdf": pdf_of([(b" " * LARGE, None), typed_page("treasure")])})
    script = f"""7z a -mx0 {folder}/a.7z filler prize.txt; 7z a -mx0 -v3m {folder}/set.7z filler prize.txt
        mformat -C -T 12288 -h 2 -s 32 -i a.raw ::; mcopy -i a.raw filler prize.txt ::; cp a.raw {folder}
        ewfacquire -uq -c none -t {folder}/a a.raw; qemu-img convert -f raw -O vmdk a.raw {folder}/a.vmdk"""
    subprocess.run(["sh", "-ec", script], cwd=work, check=True, capture_output=True, timeout=120)
    return folder


def place(fs, samples, pattern):
    """Copies samples to the file system, and returns their folder as a job sees it."""
    write_files(fs.backing / "sources", {path.name: path.read_bytes() for path in samples.glob(pattern)})
    return fs.path / "sources"


def troubles(index):
    """Random filler is `unsupported`, and so is the later volume of a set."""
    return {path: status for path, status in index.statuses().items()
            if status != "ok" and not (status == "unsupported" and path.endswith(("filler", ".002")))}


def converter_job(folder, script):
    """The options with which a shell script converts PostScript. It gets the file as $0."""
    command = f"['sh', '-c', '{script}', '{{}}']"
    write_files(folder, {"job.toml": f"[converters]\n'application/postscript' = {command}"})
    return ["--job", folder / "job.toml"]


def named_as_unreadable(index):
    named = {os.path.basename(each["source"]): each["reason"] for each in index.summary["unreadable"]}
    assert len(named) == index.summary["files_unreadable"]
    return named


@pytest.mark.parametrize("unlinked", ["stale", "nfs"])
def test_programs_read_nested_items_from_shared_scratch(faulty_fs, samples, sources, unlinked):
    nested = {name: (samples / name).read_bytes() for name in ("a.7z", "a.raw", "a.E01", "a.vmdk", "a.pdf")}
    write_files(sources, {"all.tar": tar_of(nested), "a.vmdk": nested["a.vmdk"]})
    index = Index(faulty_fs(unlinked=unlinked).path / "index").build(sources)
    assert troubles(index) == {}
    assert index.count("treasure") == 6


def test_a_job_that_stores_no_text_gives_a_program_no_named_file(faulty_fs, sources, tmp_path):
    fs = faulty_fs(unlinked="stale")
    write_files(sources, {"a.tar": tar_of({"large.ps": POSTSCRIPT + bytes(LARGE)})})
    script = 'readlink "$0" | grep -q "(deleted)" && grep -qa inked "$0" && echo unnamed@example.org'
    index = Index(fs.path / "index").build(sources, *converter_job(tmp_path, script),
                                           *settings("index", text="false", fulltext="false"))
    assert len(index.email("unnamed@example.org")) == 1


def test_the_named_file_of_a_parser_that_is_cut_off_goes_with_it(faulty_fs, sources, tmp_path):
    fs = faulty_fs(unlinked="stale")
    write_files(sources, {"a.tar": tar_of({"1.ps": POSTSCRIPT + bytes(LARGE), "2.ps": POSTSCRIPT + b"last"})})
    script = f'grep -q last "$0" || exec sleep 1000; find {fs.path} -name "input-*" | wc -l'
    index = Index(fs.path / "index").build(sources, *converter_job(tmp_path, script),
                                           *settings("limits", parser_seconds=2, parser_seconds_per_mib=0))
    items = index.by_path()
    assert items["a.tar!/1.ps"]["status"] == "limit" and index.text(items["a.tar!/2.ps"]).strip() == "0"


def test_a_job_that_was_killed_inside_an_archive_resumes(faulty_fs, sources):
    fs = faulty_fs(unlinked="stale")
    members = {"a.txt": "first", "b.zip": zip_of({"filler": FILLER, "c.txt": "treasure"})}
    write_files(sources, {"all.tar.gz": tar_gz_of(members)})
    index = Index(fs.path / "index")
    # The second spool is that of the inner archive, which is then in hand.
    stall = fs.stall("open", "*/spool-*", 1000, after=1)
    with Process(*index.job(sources)) as job:
        job.wait_for(stall.fired, "the inner archive")
    stall.lift()
    assert any(any(note.read_bytes()) for note in index.folder.glob("scratch/suspects/*"))
    assert troubles(index.build(sources)) == {} and index.count("treasure") == 1


def test_a_stall_does_not_count_against_a_deadline(faulty_fs, samples, index):
    fs = faulty_fs()
    names = ["a.zip", "a.pdf", "a.7z", "a.E01"]
    for name in names:
        sources = place(fs, samples, name)
    stalls = [fs.stall("read", f"sources/{name}", 5, offset=2 * MIB, count=1, uncached=True,
                       program=READERS[name]) for name in names]
    index.build(sources, *settings("limits", parser_seconds=3, parser_seconds_per_mib=0), ranks=4)
    assert [stall.fired() for stall in stalls] == [1] * 4
    assert troubles(index) == {} and index.count("treasure") == 4


def test_a_parser_that_hangs_after_a_stall_is_still_cut_off(faulty_fs, index, faulty_windrow):
    fs = faulty_fs()
    write_files(fs.backing, {"a.html": faulty_page("hang") + " " * LARGE})
    stall = fs.stall("read", "a.html", 2, count=1, uncached=True, program="windrow-parser")
    index.build(fs.path / "a.html", *settings("limits", parser_seconds=1, parser_seconds_per_mib=0),
                program=faulty_windrow)
    assert stall.fired() == 1 and index.statuses() == {"a.html": "limit"}
    assert index.count("survivor") == 1


@pytest.mark.parametrize("script", ["while :; do :; done", "cat PIPE", "sleep 1000 | cat"])
def test_a_program_that_spins_or_sleeps_is_not_taken_to_wait_for_storage(index_of, tmp_path, script):
    os.mkfifo(tmp_path / "pipe")
    job = converter_job(tmp_path, script.replace("PIPE", str(tmp_path / "pipe")))
    index = index_of({"a.ps": POSTSCRIPT}, *job, *settings("limits", parser_seconds=1))
    assert index.statuses() == {"a.ps": "limit"}


def test_a_reader_that_storage_fails_to_load_is_not_taken_to_be_missing(faulty_fs, sources, index):
    fs = faulty_fs()
    copy_programs(fs.backing)
    write_files(sources, {"a.rtf": r"{\rtf1 Some plain words}"})
    rule = fs.fail("open", "*/windrow-rtf.so", errno.EIO)
    assert index.build(sources, program=fs.path / "bin" / "windrow").statuses() == {"a.rtf": "unreadable"}
    rule.lift()
    assert index.build(sources, program=fs.path / "bin" / "windrow").statuses() == {"a.rtf": "ok"}


@pytest.mark.parametrize("program, script", [("cat", 'cat "$0"; true'), ("sed", 'sed -n 1p "$0"'),
                                             ("od", 'od -c "$0"'), ("none", "kill -BUS $$")])
def test_a_converter_that_meets_a_read_error_gives_no_verdict(faulty_fs, index, tmp_path, program, script):
    fs = faulty_fs()
    write_files(fs.backing, {"a.ps": POSTSCRIPT + bytes(LARGE)})
    fs.fail("read", "a.ps", errno.EIO, uncached=True, program=program)
    assert index.build(fs.path, *converter_job(tmp_path, script)).statuses() == {"a.ps": "unreadable"}


def test_a_passing_read_error_is_retried_whoever_meets_it(faulty_fs, samples, index):
    fs = faulty_fs()
    sources = place(fs, samples, "*")
    rules = [fs.fail("read", f"sources/{name}", errno.EIO, offset=2 * MIB, count=2, uncached=True,
                     program=reader)
             for name in READERS for reader in (READERS[name], "windrow-worker")]
    index.build(sources)
    assert [rule.fired() for rule in rules] == [2] * len(rules)
    assert troubles(index) == {} and index.count("treasure") == len(READERS)


def test_a_lasting_read_error_makes_a_source_unreadable_until_the_next_update(faulty_fs, samples, index):
    fs = faulty_fs()
    sources = place(fs, samples, "*")
    # The rank's own reads succeed, so only a parser or its program knows of the error.
    rules = [fs.fail("read", f"sources/{name.replace('001', '002')}", errno.EIO, offset=2 * MIB,
                     uncached=True, program=reader) for name, reader in READERS.items()]
    index.build(sources, ranks=4)
    assert set(troubles(index).values()) == {"unreadable"} and troubles(index).keys() >= READERS.keys()
    assert named_as_unreadable(index) == dict.fromkeys(READERS, "Input/output error")
    for rule in rules:
        rule.lift()
    assert troubles(index.build(sources)) == {} and index.count("treasure") == len(READERS)
    assert named_as_unreadable(index) == {}


@pytest.mark.parametrize("reader, slice_size", [("windrow-parser", "1G"), ("windrow-parser", "1M"),
                                                ("windrow-worker", "1G")])
def test_a_read_error_in_an_update_never_replaces_a_whole_mailbox(faulty_fs, index, reader, slice_size):
    fs = faulty_fs()
    messages = [message(f"serial{number}", {"filler": FILLER[:MIB // 2]}) for number in range(12)]
    write_files(fs.backing, {"box": mbox(messages)})
    job = [fs.path, *settings("work", slice_size=slice_size)]
    before = index.build(*job).items()
    write_files(fs.backing, {"box": mbox([*messages, message("newcomer")])})
    rule = fs.fail("read", "box", errno.EIO, offset=5 * MIB, uncached=True, program=reader)
    result = run(*index.job(*job, "--strict"), status=3)
    assert f"  {fs.path}/box: Input/output error" in result.stdout.decode()
    assert index.items() == before
    rule.lift()
    assert index.build(*job).count("newcomer OR serial*") == 13
    index.assert_whole()


def test_a_failed_retry_of_an_unchanged_file_is_repeated_by_the_next_update(faulty_fs, index):
    fs = faulty_fs()
    write_files(fs.backing, {"cut.zip": zip_of({"a.txt": "early", "filler": FILLER[:9000]})[:5000]})
    before = index.build(fs.path).items()
    rule = fs.fail("read", "cut.zip", errno.EIO)
    assert index.build(fs.path, "--retry").items() == before
    rule.lift()
    assert [index.build(fs.path).summary["files_read"] for _ in range(2)] == [1, 0]


FOLDER = {f"folder/{number}.txt": f"word{number}" for number in range(30)}
LISTING_FAULTS = [("readdir", "folder", {"offset": 20}), ("open", "folder", {}), ("stat", "folder*", {}),
                  ("stat", "folder/7.txt", {})]


def test_passing_errors_in_listing_and_opening_lose_nothing(faulty_fs, index):
    fs = faulty_fs()
    write_files(fs.backing, FOLDER)
    rules = [fs.fail(operation, pattern, errno.EIO, count=2, **when) for operation, pattern, when in
             [*LISTING_FAULTS, ("open", "folder/9.txt", {})]]
    assert index.build(fs.path).summary["statuses"] == {"ok": 30}
    assert [rule.fired() for rule in rules] == [2] * 5


@pytest.mark.parametrize("operation, pattern, when", LISTING_FAULTS)
def test_what_a_failed_listing_hides_is_neither_gone_nor_pruned(faulty_fs, index, operation, pattern, when):
    fs = faulty_fs()
    write_files(fs.backing, FOLDER)
    before = index.build(fs.path).statuses()
    rule = fs.fail(operation, pattern, errno.EIO, **when)
    summary = index.build(fs.path, "--prune").summary
    assert (summary["files_gone"], summary["files_unreadable"], index.count("word*")) == (0, 1, 30)
    rule.lift()
    assert index.build(fs.path).statuses() == before and index.summary["files_gone"] == 0


@pytest.mark.parametrize("operation, error, program", [
    ("write", errno.ENOSPC, "windrow-worker"), ("close", errno.EDQUOT, "windrow-worker"),
    ("read", errno.EIO, "windrow-worker"), ("read", errno.EIO, "windrow-parser"),
    ("write", errno.ENOSPC, "windrow-parser"), ("close", errno.EDQUOT, "windrow-parser"),
    ("read", errno.EIO, "7z")])
def test_a_fault_of_scratch_fails_the_job(faulty_fs, samples, sources, operation, error, program):
    fs = faulty_fs(unlinked="stale")
    write_files(sources, {"a.tar": tar_of({"a.7z": (samples / "a.7z").read_bytes()})})
    index = Index(fs.path / "index")
    rule = fs.fail(operation, "index/scratch/parsers/*", error, uncached=True, program=program)
    result = run(*index.job(sources, *settings("work", commit_seconds=0)), status=1)
    assert "scratch/parsers/" in result.stderr and os.strerror(error) in result.stderr
    rule.lift()
    assert troubles(index.build(sources)) == {} and index.count("treasure") == 1


def steered_job(fs, index, sources):
    """Each page of an archive goes in a spill file from the first node to the second."""
    job = index.job(sources, "--scratch", fs.path, "--steer", "text/html=web",
                    "--steer", "application/x-tar=box", ranks=None)
    tagging = 'exec "$@" --tags "$([ $OMPI_COMM_WORLD_RANK = 0 ] && echo box || echo web)"'
    return Process(*job, launcher=[*fs.mpi(2), "sh", "-c", tagging, "sh"])


PAGES = tar_of({f"{number}.html": "<!DOCTYPE html><p>treasure" for number in range(3)})


@pytest.mark.parametrize("operation, error", [("close", errno.EDQUOT), ("read", errno.EIO)])
def test_a_fault_of_a_spill_file_fails_the_job_and_marks_no_item(faulty_fs, sources, index, operation, error):
    fs = faulty_fs(nodes=2)
    write_files(sources, {"a.tar": PAGES})
    rule = fs.fail(operation, "*/packets/*", error)
    with steered_job(fs, index, sources) as job:
        result = job.finish()
    assert result.returncode == 1 and os.strerror(error) in result.stderr
    rule.lift()
    index.build(sources, "--scratch", fs.path)
    assert troubles(index) == {} and index.count("treasure") == 3


def test_a_spill_file_is_awaited_by_a_node_that_has_cached_that_it_is_missing(faulty_fs, sources, index):
    fs = faulty_fs(nodes=2, cache_seconds=1000)
    write_files(sources, {"a.tar": PAGES})
    stall = fs.stall("open", "*/packets/*", 1000, count=1)
    with steered_job(fs, index, sources) as job:
        job.wait_for(stall.fired, "the first spill file")
        [spills] = fs.mounts[1].glob("*/packets")
        # The name of the first spill file of a first job's rank 0.
        assert not (spills / "8000040000000001").exists()
        stall.lift()
        assert job.finish().returncode == 0
    assert index.count("treasure") == 3


def grow(path):
    with open(path, "a") as file:
        file.write(" newcomer")


def replace(path):
    path.with_suffix(".new").write_text("old newcomer")
    path.with_suffix(".new").rename(path)


def test_what_a_node_has_cached_of_the_sources_changes_nothing(faulty_fs, index):
    fs = faulty_fs(nodes=2, cache_seconds=1000)
    write_files(fs.backing, {"grown": "old", "replaced": "old"})
    for mount in fs.mounts:
        assert [(mount / name).exists() for name in ("grown", "replaced", "late")] == [True, True, False]
    grow(fs.backing / "grown")
    replace(fs.backing / "replaced")
    write_files(fs.backing, {"late": "newcomer"})
    assert index.build(fs.path, launcher=fs.node(0)).summary["statuses"] == {"ok": 3}
    assert index.count("newcomer") == 3
    assert index.build(fs.path, launcher=fs.node(1)).summary["files_unchanged"] == 3


def test_the_pages_of_a_scan_spread_over_nodes_that_cache(faulty_fs, sources, index):
    fs = faulty_fs(nodes=2, cache_seconds=1000)
    words = ["harbour", "lantern", "meadow", "orchard", "pebble", "saddle", "thistle", "walnut"]
    write_files(sources, {"scan.pdf": pdf_of([scanned_page(f"The {word} report") for word in words])})
    run(*index.job(sources, "--scratch", fs.path, ranks=None), launcher=fs.mpi(2))
    assert index.count(f"status:ok {' '.join(words)}") == 1
