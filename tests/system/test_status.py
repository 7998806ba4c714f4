"""`windrow status` while a job runs, and after it has ended in each way."""

import os
import resource
import signal

import pytest

from program import Process, output_of, refusal, run, settings
from samples import faulty_page, write_files


@pytest.fixture
def stuck_job(sources, index, faulty_windrow):
    write_files(sources, {"a.txt": "some words", "stuck\x1b[2J.html": faulty_page("hang")})
    options = [*settings("work", batch_files=1), *settings("limits", parser_seconds=100_000)]
    with Process(*index.job(sources, *options, ranks=2), program=faulty_windrow) as job:
        job.wait_for((index.folder / "status").exists, "a status")
        job.wait_for(lambda: (status := index.status())["items_done"] == 1 and
                     max(rank["seconds_on_source"] for rank in status["ranks"]) > 0.3, "one file")
        yield job


def test_a_running_job_shows_its_progress_and_slowest_rank(stuck_job, sources, index):
    status = index.status()
    assert (status["state"], status["phase"]) == ("running", "reading")
    assert (status["files_done"], status["files_known"], status["items_known"]) == (1, 2, 2)
    assert (status["bytes_done"], status["bytes_known"]) == (10, 10 + len(faulty_page("hang")))
    assert status["bytes_per_second"] >= 0 and status["seconds_left"] >= 0
    assert {rank["source"] for rank in status["ranks"]} == {None, str(sources / "stuck\x1b[2J.html")}
    text = output_of("status", index.folder)
    assert "Slowest ranks" in text and "stuck" in text and "time left" in text and "\x1b" not in text


@pytest.mark.parametrize("stop", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT])
def test_a_bare_job_of_several_ranks_stops_in_good_order(stuck_job, index, stop):
    stuck_job.popen.send_signal(stop)
    assert stuck_job.finish().returncode == 75
    assert index.status()["state"] == "stopped"
    assert len(index.runs()) == 1


def test_a_killed_job_is_not_taken_for_a_running_one(stuck_job, index):
    stuck_job.kill()
    assert index.status()["state"] == "dead"
    assert "Run it again" in output_of("status", index.folder)


def test_a_failed_job_says_why(collection, index):
    run(*index.job(collection), status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)))
    status = index.status()
    assert status["state"] == "failed" and "File too large" in status["error"]


def test_a_finished_job_gives_its_times_disk_settings_and_versions(collection, index):
    status = index.build(collection, "--memory", "300M", ranks=2).status()
    assert status["state"] == "done"
    assert [phase["name"] for phase in status["phases"]] == ["reading", "merging", "committing"]
    reading = status["phases"][0]
    assert reading["items_done"] == index.summary["items"]
    sizes = [path.stat().st_size for path in collection.rglob("*") if path.is_file()]
    assert reading["bytes_done"] == reading["bytes_known"] == sum(sizes)
    assert reading["files_done"] == len(sizes)
    # The activities are sampled every few milliseconds, so any one of them may have no time.
    assert {"parsing", "merging"} <= set(status["seconds_spent"])
    assert sum(status["seconds_spent"].values()) > 0
    final_size = sum(path.stat().st_size for path in index.folder.rglob("*") if path.is_file())
    assert final_size < status["peak_disk_bytes"] < 3 * final_size
    assert status["settings"]["memory"].startswith("300")
    assert output_of("--version").split()[1] == status["versions"]["windrow"]
    assert {"MPI", "hdf5", "xapian-core"} <= set(status["versions"])
    assert "Peak disk use" in output_of("status", index.folder)


def test_a_folder_that_is_no_index_is_refused(sources):
    assert "is not a Windrow index" in refusal("status", sources, status=1)


def test_a_rank_for_each_core_keeps_to_its_own(sources, index, faulty_windrow):
    cores = sorted(os.sched_getaffinity(0))[:2]
    write_files(sources, {"stuck.html": faulty_page("hang")})
    with Process(*index.job(sources, ranks=None), program=faulty_windrow,
                 preexec_fn=lambda: os.sched_setaffinity(0, cores)) as job:
        job.wait_for(lambda: job.named("windrow-parser"), "a parser")
        assert sorted([*os.sched_getaffinity(pid)] for pid in job.named("windrow-worker")) == [
            [core] for core in cores]
