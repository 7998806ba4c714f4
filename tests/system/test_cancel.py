"""A cancelled job's work is discarded, and no later job commits it."""

import contextlib
import os
import signal

import pytest

from program import Index, Process, json_of, output_of, refusal, run, settings, wait_until
from samples import faulty_page, write_files

SETTINGS = [*settings("work", batch_files=1, commit_seconds=0), *settings("limits", parser_seconds=100_000)]


class Case:
    """Ann's files are committed. A job that gives them to Bob commits runs, and then hangs on its last page."""

    def __init__(self, folder, faulty_windrow):
        self.folder, self.program = folder, faulty_windrow
        self.ann = write_files(folder / "ann", {f"{number}.txt": f"harvest {number} " * 20 for number in range(8)}
                               | {"page.html": faulty_page("hang")})
        self.other = write_files(folder / "other", {"other.txt": "threshed"})
        self.index = Index(folder / "index").build(self.ann, "--custodian", "Ann")
        self.files = self.stored_files()

    def stored_files(self):
        return {path for path in self.index.folder.rglob("*") if path.parent.name != "claim"}

    @contextlib.contextmanager
    def job_for_bob(self, *options, ranks=2):
        with Process(*self.index.job(self.ann, "--custodian", "Bob", *SETTINGS, *options, ranks=ranks),
                     program=self.program) as job:
            job.wait_for(lambda: len(list(self.folder.glob("**/0002/*.h5"))) >= 4 and job.named("windrow-parser"),
                         "some runs")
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
    assert case.index.status()["state"] == "cancelled" and "discarded" in output_of("status", case.index.folder)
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
    with Process(*index.job(sources, *SETTINGS, "--set=index.positions=false"), program=faulty_windrow) as job:
        job.wait_for(lambda: job.named("windrow-parser"), "a parser")
        run("cancel", index.folder)
    assert index.build(sources).paths('"survivor of"') == ["page.html"]


def test_with_nothing_to_cancel_nothing_changes(case):
    case.index.build(case.ann)
    assert not case.cancel()
    assert case.stored_files() == case.files and case.index.status()["state"] == "done"
    assert "is not a Windrow index" in refusal("cancel", case.other, status=1)
    assert os.listdir(case.other) == ["other.txt"]
