"""A job that is killed, stopped or out of space goes on when run again, with nothing lost or doubled.

The faulty parser hangs on one page late in the input, so a job cannot finish before the test strikes.
"""

import contextlib
import os
import random
import resource
import shutil
import signal
import subprocess

import h5py
import pytest

from program import Index, Process, refusal, run, settings, wait_until
from samples import (QUERIES, faulty_page, flip_byte, mbox, message, numbered_messages, prose, tar_gz_of,
                     write_files, zip_of)

SETTINGS = [*settings("work", segment_words=12000, slice_size="32K", part_size="4K"),
            *settings("limits", parser_seconds=100_000)]


def container_that_hangs(kind, chance):
    messages = numbered_messages(chance, 400)
    messages[300] = message("Held up", {"page.html": faulty_page("hang")})
    messages[20] = message(prose(chance, 1500))
    if kind == "mbox":
        return mbox(messages)
    if kind == "tar.gz":
        return tar_gz_of({f"{number}.eml": content for number, content in enumerate(messages)})
    return tar_gz_of({"first.txt": prose(chance, 900), "inner.zip": zip_of({"box": mbox(messages)})})


class Case:
    def __init__(self, folder, kind, faulty_windrow):
        self.sources = write_files(folder / "sources", {kind: container_that_hangs(kind, random.Random(7))})
        self.expected = Index(folder / "undisturbed").build(self.sources, *SETTINGS).answers(QUERIES)
        self._faulty_windrow = faulty_windrow

    def start(self, index, ranks=1, *options):
        return Process(*index.job(self.sources, *SETTINGS, *options, ranks=ranks),
                       program=self._faulty_windrow)

    def kill_after_runs(self, index, count, ranks=1):
        with self.start(index, ranks) as job:
            wait_for_runs(job, index, count)

    def assert_resumes(self, index, ranks=1):
        """Returns what the resumed job wrote to standard error."""
        log = run(*index.job(self.sources, *SETTINGS, ranks=ranks)).stderr
        index.assert_answers(self.expected)
        assert not (index.folder / "scratch").exists()
        return log


def wait_for_runs(job, index, count):
    job.wait_for(lambda: len(index.runs()) >= count, f"{count} runs")


@pytest.fixture(scope="module")
def cases(tmp_path_factory, faulty_windrow):
    return {kind: Case(tmp_path_factory.mktemp("case"), kind, faulty_windrow)
            for kind in ("mbox", "tar.gz", "nested")}


@pytest.fixture
def case(cases):
    return cases["mbox"]


@pytest.mark.parametrize("kind, ranks, later_ranks",
                         [("mbox", 1, 3), ("mbox", 3, 1), ("tar.gz", 2, 1), ("nested", 1, 2)])
def test_a_job_killed_inside_a_container_resumes(cases, index, kind, ranks, later_ranks):
    cases[kind].kill_after_runs(index, 10, ranks)
    assert "not complete" in refusal("search", index.folder, "bababa", status=1)
    committed = {path.stem for path in index.runs()}
    assert "Resuming" in cases[kind].assert_resumes(index, later_ranks)
    assert committed <= index.merged_runs()


def test_a_job_killed_in_the_merge_resumes(case, index):
    # Nothing holds a merge up, so a job that outruns the kill is tried again.
    for _ in range(20):
        with Process(*index.job(case.sources, *SETTINGS, ranks=2)) as job:
            wait_until(lambda: job.has_ended() or any(index.folder.glob("segments/*/*.json")), "a segment")
        if index.runs():
            break
        shutil.rmtree(index.folder)
    assert index.runs() and not (index.folder / "manifest.json").exists()
    case.assert_resumes(index, ranks=3)


def test_one_dead_rank_ends_the_job_with_a_failure(case, index):
    with case.start(index, ranks=3) as job:
        wait_for_runs(job, index, 5)
        os.kill(job.named("windrow-worker")[-1], signal.SIGKILL)
        assert job.finish().returncode not in (0, 3)
    case.assert_resumes(index)


def test_runs_are_hdf5(case, index):
    case.kill_after_runs(index, 3)
    for path in index.runs():
        with h5py.File(path, "r") as stored:
            assert sum(dataset[:].nbytes for dataset in stored.values()) > 1000


@pytest.mark.parametrize("kind", ["mbox", "nested"])
@pytest.mark.parametrize("harm", ["run cut", "run changed", "run missing", "text changed", "catalog missing"])
def test_damaged_work_is_done_again(cases, index, kind, harm):
    cases[kind].kill_after_runs(index, 10)
    path = index.runs()[4]
    if harm == "run cut":
        os.truncate(path, 100)
    elif harm == "run changed":
        with h5py.File(path, "r") as stored:
            largest = max(stored.values(), key=lambda dataset: dataset.nbytes)
            middle = largest.id.get_offset() + largest.nbytes // 2
        flip_byte(path, middle)
    elif harm == "run missing":
        path.unlink()
    elif harm == "text changed":
        flip_byte(index.folder / "text" / f"{path.stem}.zst")
    else:
        (index.folder / "catalog" / path.name).unlink()
    log = cases[kind].assert_resumes(index, ranks=2)
    assert harm == "run missing" or "done again" in log


@pytest.mark.parametrize("stop, ranks", [(signal.SIGUSR1, 1), (signal.SIGUSR1, 3), (signal.SIGTERM, 1)])
def test_a_signal_stops_the_job_with_status_75(case, index, stop, ranks):
    with case.start(index, ranks) as job:
        wait_for_runs(job, index, 5)
        job.popen.send_signal(stop)
        result = job.finish()
    assert result.returncode == 75
    assert result.stderr.count("again") == 1
    case.assert_resumes(index, ranks=2)


@pytest.mark.parametrize("stop", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT])
def test_a_signal_that_also_reaches_the_parsers_costs_no_item(cases, index, stop):
    with cases["nested"].start(index) as job:
        wait_for_runs(job, index, 10)
        for pid in job.named("windrow-parser") + [job.popen.pid]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, stop)
        assert job.finish().returncode == 75
    cases["nested"].assert_resumes(index)


def test_a_source_that_changes_before_the_resume_is_read_afresh(tmp_path, faulty_windrow, index):
    case = Case(tmp_path, "mbox", faulty_windrow)
    case.kill_after_runs(index, 10)
    write_files(case.sources, {"mbox": mbox(numbered_messages(random.Random(8), 100))})
    case.expected = Index(tmp_path / "fresh").build(case.sources, *SETTINGS).answers(QUERIES)
    case.assert_resumes(index)


def test_readers_see_the_old_index_during_and_after_a_killed_update(case, index, sources):
    before = index.build(write_files(sources, {"old.txt": "bababa\n"})).answers(["bababa"])
    with case.start(index) as job:
        wait_for_runs(job, index, 5)
        index.assert_answers(before)
    index.assert_answers(before)


def test_what_a_killed_job_read_does_not_count_as_indexed_first(case, index, tmp_path_factory):
    case.kill_after_runs(index, 5)
    copy = write_files(tmp_path_factory.mktemp("a"), {"copy.eml": numbered_messages(random.Random(7), 1)[0]})
    index.build(case.sources, copy, *SETTINGS)
    assert index.count("serial0 kind:message") == 2
    assert [hit["path"] for hit in index.search("serial0 kind:message", "--unique")] == ["copy.eml"]


def test_scratch_that_a_resumed_job_does_not_use_is_removed(case, index, tmp_path):
    scratch = tmp_path / "elsewhere"
    with case.start(index, 1, "--scratch", scratch) as job:
        job.wait_for(lambda: list(scratch.glob("*/*/*.h5")), "a run")
    case.assert_resumes(index)
    assert not list(scratch.iterdir())


def test_a_second_writer_is_turned_away(case, index):
    with case.start(index) as job:
        wait_for_runs(job, index, 1)
        assert "another job" in refusal(*index.job(case.sources, ranks=2), status=1)
        assert not job.has_ended()
    case.assert_resumes(index)


@pytest.mark.parametrize("largest_file, reads_all", [(4 << 10, False), (64 << 10, True)])
def test_a_file_size_limit_fails_the_job_and_loses_nothing(index_of, index, largest_file, reads_all):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    # Small plain texts need no parser, whose shared memory would meet the limit first.
    undisturbed = index_of({str(seed): prose(random.Random(seed), 200) for seed in range(40)})
    job = index.job(undisturbed.folder.parent / "sources", *settings("work", commit_seconds=0))
    log = run(*job, status=1, preexec_fn=limit_files).stderr
    assert "too large" in log.splitlines()[-1]
    assert ("40 of 40 files" in log) == reads_all
    run(*job)
    index.assert_answers(undisturbed.answers(QUERIES))


@pytest.mark.parametrize("size, ranks", [("200k", 1), ("200k", 2), ("1200k", 2)])
def test_a_full_disk_fails_the_job_and_loses_nothing(tmp_path, case, index, size, ranks):
    small = Index(write_files(tmp_path / "disk", {}) / "index")
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size={size} none disk"
    if subprocess.run([*in_namespace, mount], cwd=tmp_path, capture_output=True, timeout=60).returncode != 0:
        pytest.skip("this user cannot mount a small disk in a namespace")
    script = f'{mount}; "$0" "$@"; status=$?; cp -a disk/index index; exit $status'
    log = run(*small.job(case.sources, *SETTINGS, ranks=ranks), status=1, cwd=tmp_path,
              launcher=[*in_namespace, script]).stderr
    complaints = [line for line in log.splitlines() if not line.startswith(("Reading", "Merging"))]
    assert 1 <= len(complaints) <= ranks and all("No space left" in line for line in complaints), log
    case.assert_resumes(index)
