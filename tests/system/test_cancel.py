"""A cancelled job's work is discarded, and no later job commits it."""

import contextlib
import os
import shutil
import signal

import pytest

from program import Index, Process, json_of, output_of, refusal, run, settings, wait_until
from samples import faulty_page, write_files

SETTINGS = [*settings("work", batch_files=1, commit_seconds=0), *settings("limits", parser_seconds=100_000)]


class Case:
    """Ann's files are committed. A job that gives them to Bob saves runs, and then hangs on a page."""

    def __init__(self, folder, faulty_windrow):
        self.folder, self.program = folder, faulty_windrow
        texts = {f"{number}.txt": f"harvest {number} " * 20 for number in range(8)}
        self.ann = write_files(folder / "ann", texts | {"page.html": faulty_page("hang")})
        self.other = write_files(folder / "other", {"other.txt": "threshed"})
        self.index = Index(folder / "index").build(self.ann, "--custodian", "Ann")
        self.files = self.stored_files()

    def stored_files(self):
        return {path for path in self.index.folder.rglob("*") if path.parent.name != "claim"}

    @contextlib.contextmanager
    def job_for_bob(self, *options, ranks=2):
        with Process(*self.index.job(self.ann, "--custodian", "Bob", *SETTINGS, *options, ranks=ranks),
                     program=self.program) as job:
            job.wait_for(lambda: len(list(self.folder.glob("**/0002/*.h5"))) >= 4, "some runs")
            job.wait_for(lambda: job.named("windrow-parser"), "a parser")
            yield job

    def cancel(self):
        return json_of("cancel", self.index.folder)[0]["cancelled"]

    def assert_nothing_of_bob_is_committed(self, *options):
        result = run(*self.index.job(self.other, "--strict", *options))
        assert "Resuming" not in result.stderr and "not wholly indexed" not in result.stderr
        assert (self.index.count("custodian:Ann"), self.index.count("custodian:Bob")) == (9, 0)
        self.index.assert_whole()


@pytest.fixture
def case(tmp_path, faulty_windrow):
    return Case(tmp_path, faulty_windrow)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_running_job_is_stopped_and_its_work_discarded(case, ranks):
    with case.job_for_bob(ranks=ranks) as job:
        assert case.cancel()
        result = job.finish()
    assert result.returncode == 1 and "cancelled" in result.stderr
    assert case.stored_files() == case.files
    assert case.index.status()["state"] == "cancelled"
    assert "discarded" in output_of("status", case.index.folder)
    case.assert_nothing_of_bob_is_committed()


@pytest.mark.parametrize("stop", [signal.SIGUSR1, signal.SIGKILL])
def test_the_work_of_a_job_that_has_ended_is_discarded_with_its_scratch(case, stop):
    scratch = case.folder / "scratch"
    with case.job_for_bob("--scratch", scratch, ranks=1) as job:
        job.popen.send_signal(stop)
        job.popen.wait()
    assert case.cancel()
    assert case.stored_files() == case.files and not list(scratch.iterdir())
    assert case.index.status()["state"] == "cancelled"
    case.assert_nothing_of_bob_is_committed("--scratch", scratch)


def test_the_next_job_discards_the_work_if_neither_the_job_nor_cancel_lived_to(case):
    with case.job_for_bob(ranks=1) as job:
        os.kill(job.popen.pid, signal.SIGSTOP)
        with Process("cancel", case.index.folder):
            wait_until(lambda: list(case.index.folder.glob("claim/*cancelled=2*")), "the mark")
    assert case.index.runs()
    case.assert_nothing_of_bob_is_committed()


def test_a_path_that_is_partly_committed_stays_unfinished(case):
    with case.job_for_bob():
        pass
    case.index.build(case.other)
    with Process(*case.index.job(case.ann, "--custodian", "Cy", *SETTINGS), program=case.program) as job:
        job.wait_for(lambda: job.named("windrow-parser"), "a parser")
    assert case.cancel()
    assert f"{case.ann} is not wholly indexed" in run("verify", case.index.folder).stderr


def test_a_cancelled_first_job_leaves_the_folder_free_for_other_settings(index, sources, faulty_windrow):
    write_files(sources, {"page.html": faulty_page("hang")})
    without_positions = index.job(sources, *SETTINGS, "--set=index.positions=false")
    with Process(*without_positions, program=faulty_windrow) as job:
        job.wait_for(lambda: job.named("windrow-parser"), "a parser")
        run("cancel", index.folder)
    assert index.build(sources).paths('"survivor of"') == ["page.html"]


def test_with_nothing_to_cancel_nothing_changes(case):
    case.index.build(case.ann)
    assert not case.cancel()
    assert case.stored_files() == case.files and case.index.status()["state"] == "done"
    assert "is not a Windrow index" in refusal("cancel", case.other, status=1)
    assert os.listdir(case.other) == ["other.txt"]


def test_a_cancelled_job_opens_the_index_to_nobody_and_sets_no_store_of_natives(case):
    with case.job_for_bob("--readers", "all", "--natives-in", case.folder / "store"):
        assert case.cancel()
    case.assert_nothing_of_bob_is_committed()
    assert case.index.folder.stat().st_mode & 0o777 == 0o700
    assert not list((case.folder / "store").iterdir()) and not (case.index.folder / "natives.list").exists()


def test_cancel_leaves_the_next_job_alone(case):
    with case.job_for_bob(ranks=1) as job:
        os.kill(job.popen.pid, signal.SIGSTOP)
        with Process("cancel", case.index.folder) as cancel:
            wait_until(lambda: list(case.index.folder.glob("claim/*cancelled=2*")), "the mark")
            os.kill(cancel.popen.pid, signal.SIGSTOP)
            job.kill()
            for_cy = case.index.job(case.ann, "--custodian", "Cy", *SETTINGS)
            with Process(*for_cy, program=case.program) as later:
                later.wait_for(lambda: case.index.runs() and later.named("windrow-parser"), "a run")
            os.kill(cancel.popen.pid, signal.SIGCONT)
            assert cancel.finish().returncode == 0
    assert case.index.runs() and case.index.status()["state"] == "dead"


def test_cancel_waits_for_a_job_that_is_slow_to_begin(faulty_fs, sources, faulty_windrow):
    fs = faulty_fs()
    index = Index(fs.path / "index")
    stall = fs.stall("fsync", "index/undo*", 4, count=1)
    write_files(sources, {"page.html": faulty_page("hang")})
    with Process(*index.job(sources, *SETTINGS), program=faulty_windrow) as job:
        job.wait_for(stall.fired, "the stall")
        assert json_of("cancel", index.folder) == [{"cancelled": True}]
        assert "cancelled" in job.finish().stderr


def test_copies_of_an_index_keep_apart_in_one_scratch_folder(case):
    scratch, copy = case.folder / "scratch", Index(case.folder / "copy")
    with case.job_for_bob("--scratch", scratch):
        pass
    shutil.copytree(case.index.folder, copy.folder)
    runs = list(scratch.rglob("*.h5"))
    assert copy.build(case.other, "--scratch", scratch).count("custodian:Bob") == 0
    assert list(scratch.rglob("*.h5")) == runs
    case.index = Index(case.index.folder.rename(case.folder / "moved"))
    assert case.cancel() and not list(scratch.iterdir())


def test_work_without_a_claim_or_a_sound_undo_record_is_discarded(case):
    with case.job_for_bob():
        pass
    shutil.rmtree(case.index.folder / "claim")
    (case.index.folder / "undo").write_bytes(b"")
    assert "not wholly indexed" in run("cancel", case.index.folder).stderr
    assert case.index.build(case.other).count("custodian:Bob") == 0
