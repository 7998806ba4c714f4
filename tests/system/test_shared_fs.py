"""Writers and readers of one index, on nodes that cache names and sizes and whose locks are local."""

import contextlib
import errno
import os
import random
import shutil
import signal

import pytest

from claims import age_claim, other_machine
from mounts import hiding
from program import Index, Process, json_of, output_of, refusal, run, settings, wait_until
from samples import QUERIES, faulty_page, prose, write_files
from server import Server

# Longer than any test, so that nothing passes by waiting for a cache to run out.
CACHE_SECONDS = 600
HANGING = settings("limits", parser_seconds=100_000)


class Case:
    """An index on the shared file system. Its sources are local, so that only the index meets caches."""

    def __init__(self, fs, local):
        self.fs, self.local = fs, local
        self.index = Index(fs.path / "index")
        self.on_server = Index(fs.backing / "index")

    def job(self, name, text="harvest"):
        return self.index.job(write_files(self.local / name, {f"{name}.txt": f"{text} {name}"}))

    def add(self, name, node, **options):
        return run(*self.job(name), launcher=self.fs.node(node), **options)

    def count(self, node):
        return int(output_of("search", self.index.folder, "harvest", "--count", launcher=self.fs.node(node)))

    def reindex(self, node, **options):
        return run("reindex", self.index.folder, "--ranks", 1, launcher=self.fs.node(node), **options)

    def assert_holds(self, *names):
        assert self.on_server.paths("harvest") == [f"{name}.txt" for name in names]
        self.on_server.assert_whole()

    @contextlib.contextmanager
    def stuck_job(self, program, launcher):
        sources = write_files(self.local / "stuck", {"stuck.html": faulty_page("hang")})
        with Process(*self.index.job(sources, *HANGING), program=program, launcher=launcher) as job:
            job.wait_for(lambda: job.named("windrow-parser"), "a parser")
            yield job


@pytest.fixture
def case(faulty_fs, tmp_path):
    return Case(faulty_fs(nodes=3, cache_seconds=CACHE_SECONDS), tmp_path)


def test_new_indexes_and_updates_are_shared_despite_cached_missing_names(case, collection, reference_answers):
    small = settings("work", segment_words=10_000, batch_files=4, slice_size="4K")
    for first_node, path in enumerate([collection / "texts", collection, collection]):
        run(*case.index.job(path, *small, ranks=None), launcher=case.fs.mpi(4, first_node))
    case.index.assert_answers(reference_answers)


def test_one_node_writes_each_segment(case, collection):
    writes = [case.fs.stall("write", "index/segments/*", 0, node=node) for node in range(3)]
    run(*case.index.job(collection, ranks=None), launcher=case.fs.mpi(6))
    [segment] = case.on_server.segments()
    assert [rule.fired() > 0 for rule in writes] == [True, False, False]
    assert {table["path"][-8:-6] for table in segment["tables"]} == {"00", "01"}


def test_every_node_sees_each_commit_at_once(case):
    assert "does not exist" in refusal("search", case.index.folder, "*", status=1, launcher=case.fs.node(2))
    for number, name in enumerate("abc"):
        case.add(name, node=number)
        assert [case.count(node) for node in range(3)] == [number + 1] * 3
        case.reindex(node=(number + 1) % 3)
        assert [case.count(node) for node in range(3)] == [number + 1] * 3
        assert {json_of("status", case.index.folder, launcher=case.fs.node(node))[0]["command"]
                for node in range(3)} == {"reindex"}


def test_an_update_does_not_take_a_cached_manifest_for_the_newest(case):
    case.add("a", node=0)
    assert case.count(node=2) == 1
    case.reindex(node=1)
    case.add("b", node=2)
    case.assert_holds("a", "b")


def test_a_writer_that_cannot_see_the_newest_manifest_changes_nothing(index, sources):
    index.build(write_files(sources, {"a.txt": "harvest"}))
    old = (index.folder / "manifest.json").read_bytes()
    run("reindex", index.folder, "--ranks", 1)
    newest = (index.folder / "manifest.json").read_bytes()
    (index.folder / "manifest.json").write_bytes(old)
    assert "older than the commit of job 2" in refusal(*index.job(sources), status=1)
    (index.folder / "manifest.json").write_bytes(newest)
    index.assert_whole()


@pytest.mark.parametrize("rounds", [2, pytest.param(14, marks=pytest.mark.long)])
def test_jobs_that_start_together_take_turns_or_are_refused(faulty_fs, tmp_path, rounds):
    for _ in range(rounds):
        case = Case(faulty_fs(nodes=3, cache_seconds=CACHE_SECONDS), tmp_path)
        with contextlib.ExitStack() as stack:
            jobs = {name: stack.enter_context(Process(*case.job(name), launcher=case.fs.node(node)))
                    for node, name in enumerate("abc")}
            results = {name: job.finish() for name, job in jobs.items()}
        done = [name for name, result in results.items() if result.returncode == 0]
        assert done, results
        for name in results.keys() - done:
            assert "another job" in results[name].stderr, results[name].stderr
        case.assert_holds(*done)


def test_a_second_writer_is_refused_where_locks_are_local(case, faulty_windrow):
    with case.stuck_job(faulty_windrow, [*case.fs.node(1), *other_machine()]) as job:
        assert "another job" in refusal(*case.job("a"), status=1, launcher=case.fs.node(2))
        assert not job.has_ended() and case.index.status()["state"] == "running"


def test_the_claim_of_a_job_killed_on_this_machine_passes_at_once(case, faulty_windrow):
    with case.stuck_job(faulty_windrow, case.fs.node(1)):
        pass
    assert case.index.status()["state"] == "dead"
    assert "silent" not in case.add("a", node=2).stderr
    case.assert_holds("a")


@pytest.mark.parametrize("silent_seconds", [100, pytest.param(0, marks=pytest.mark.long)])
def test_a_silent_job_loses_its_claim_and_does_no_harm_when_it_wakes(case, faulty_windrow, silent_seconds):
    case.add("a", node=0)
    with case.stuck_job(faulty_windrow, [*case.fs.node(1), *other_machine()]) as job:
        [rank] = job.named("windrow-worker")
        os.kill(rank, signal.SIGSTOP)
        wait_until(lambda: "T (stopped)" in open(f"/proc/{rank}/status").read(), "the rank to stop")
        age_claim(case.on_server, silent_seconds)
        case.add("b", node=2)
        os.kill(rank, signal.SIGCONT)
        result = job.finish()
    assert result.returncode == 1 and "taken over" in result.stderr
    assert case.on_server.status()["state"] == "done"
    case.assert_holds("a", "b")


def test_a_clock_that_is_behind_does_not_make_a_live_job_look_dead(case, faulty_windrow):
    # A faketime that is killed leaves files in /dev/shm, over which the next would fail.
    behind = [*hiding("/dev/shm"), "faketime", "--exclude-monotonic", "-f", "-1h"]
    with case.stuck_job(faulty_windrow, [*case.fs.node(1), *other_machine(), *behind]) as job:
        assert "another job" in refusal(*case.job("a"), status=1, launcher=case.fs.node(2))
        assert not job.has_ended()


def test_a_job_that_stalls_before_its_commit_cannot_commit_over_its_successor(case):
    case.add("a", node=0)
    stalls = [case.fs.stall("fsync", "index/manifest-*", 600, node=1)]
    with Process(*case.job("b"), launcher=[*case.fs.node(1), *other_machine()]) as job:
        job.wait_for(stalls[0].fired, "the commit")
        stalls.append(case.fs.stall("rename", "index/claim/*", 600, node=1))
        job.wait_for(stalls[1].fired, "a renewal")
        age_claim(case.on_server, 100)
        case.add("c", node=2)
        case.reindex(node=2)
        for stall in stalls:
            stall.lift()
        assert job.finish().returncode == 1
    case.assert_holds("a", "b", "c")


def test_a_commit_that_is_cut_short_is_completed_by_the_next_job(case):
    case.add("a", node=0)
    rule = case.fs.fail("rename", "index/manifest.json", errno.EIO)
    case.reindex(node=1, status=1)
    rule.lift()
    assert case.count(node=2) == 1
    case.add("b", node=2)
    case.assert_holds("a", "b")
    assert "anew" in case.on_server.segments()[0]["name"]


def test_a_copy_over_an_older_copy_can_be_updated(index, sources, tmp_path):
    copy = Index(tmp_path / "copy")
    for name in "ab":
        index.build(write_files(sources, {f"{name}.txt": "harvest"}))
        shutil.copytree(index.folder, copy.folder, dirs_exist_ok=True)
    assert copy.build(write_files(sources, {"c.txt": "harvest"})).count("harvest") == 3
    assert len(list((copy.folder / "claim").iterdir())) == 1


def test_reindex_succeeds_while_a_server_on_its_node_holds_the_old_files(case):
    case.add("a", node=0)
    with Server(case.index) as server:
        assert server.hits("harvest")
        os.kill(server.popen.pid, signal.SIGSTOP)
        case.reindex(node=0)
        assert list(case.on_server.folder.rglob(".nfs*"))
        os.kill(server.popen.pid, signal.SIGCONT)
        wait_until(lambda: not list(case.on_server.folder.rglob(".nfs*")), "the idle server to let go")
        assert server.hits("harvest")
    case.add("b", node=0)
    assert len(list(case.on_server.folder.glob("segments/*"))) == 2


def test_one_server_takes_the_jobs_of_an_index(case):
    case.add("a", node=0)
    with Server(case.index, "--sources", case.local, launcher=case.fs.node(1)):
        assert "another server" in refusal("serve", case.index.folder, "--sources", case.local, status=1,
                                           launcher=case.fs.node(2))


def test_a_fault_under_a_mapped_file_is_an_error_and_no_crash(case):
    case.add("a", node=0)
    with Server(case.index, launcher=case.fs.node(1)) as server:
        rule = case.fs.fail("read", "index/segments/*/postlist.glass", errno.EIO)
        assert "storage" in refusal("search", case.index.folder, "harvest", status=1)
        assert "storage" in server.get("/search", q="harvest", expect=503)["error"]
        rule.lift()
        assert server.total("harvest") == 1


@pytest.mark.parametrize("pattern", ["text/*", "catalog/*", "scratch/*.h5.new", "segments/*/*.glass",
                                     "segments/*/*.table", "segments/*/*.json*", "removed/*", "manifest*"])
def test_a_quota_that_shows_only_at_close_fails_the_job_and_loses_nothing(faulty_fs, tmp_path, pattern):
    case = Case(faulty_fs(), tmp_path)
    case.add("a", node=0)
    rule = case.fs.fail("close", f"index/{pattern}", errno.EDQUOT)
    assert "quota" in run(*case.job("a", "late harvest"), status=1).stderr
    assert "quota" in case.index.status()["error"] and case.index.count("late") == 0
    rule.lift()
    run(*case.job("a", "late harvest"))
    case.assert_holds("a")
    assert case.index.count("late") == 1


@pytest.mark.parametrize("full", ["index/segments/*", "*"])
def test_a_full_disk_in_the_merge_shows_as_failed(faulty_fs, collection, reference_answers, full):
    fs = faulty_fs(nodes=2)
    index = Index(fs.path / "index")
    job = index.job(collection, *settings("work", segment_words=10_000), ranks=None)
    held = fs.stall("mkdir", "index/segments/*", 600)
    with Process(*job, launcher=fs.mpi(2)) as process:
        process.wait_for(held.fired, "the merge")
        # Rank 0 can still write segments, so the news has to come from the other.
        rules = [fs.fail("write", "index/segments/*", errno.ENOSPC, node=1)]
        rules += [fs.fail("write", "index/status*", errno.ENOSPC)] if full == "*" else []
        held.lift()
        result = process.finish()
    assert result.returncode == 1 and result.stderr.count("No space left") == 1
    status = index.status()
    assert status["state"] == "failed" and "No space left" in status["error"]
    for rule in rules:
        rule.lift()
    run(*job, launcher=fs.mpi(2))
    assert index.status()["state"] == "done"
    index.assert_answers(reference_answers)


@pytest.mark.parametrize("full", ["index/undo*", "*"])
def test_a_disk_that_is_full_from_the_start_shows_as_failed(faulty_fs, tmp_path, full):
    case = Case(faulty_fs(), tmp_path)
    case.add("a", node=0)
    case.fs.fail("write", full, errno.ENOSPC)
    case.add("b", node=0, status=1)
    status = case.index.status()
    assert status["state"] == "failed" and "No space left" in status["error"]


@pytest.mark.parametrize("pattern", ["text/*", "segments/*", "manifest*"])
def test_a_reindex_that_fills_the_disk_leaves_no_files(faulty_fs, sources, pattern):
    fs = faulty_fs(nodes=2)
    write_files(sources, {f"{seed}.txt": prose(random.Random(seed), 300) for seed in range(20)})
    index = Index(fs.path / "index").build(sources)

    def files():
        return {path for path in (fs.backing / "index").rglob("*") if path.parent.name != "claim"}
    before, answers = files(), index.answers(QUERIES)
    fs.fail("write", f"index/{pattern}", errno.ENOSPC)
    small = settings("work", segment_words=10_000)
    result = run("reindex", index.folder, *small, launcher=fs.mpi(3), status=1)
    assert "No space left" in result.stderr and index.status()["state"] == "failed"
    assert files() == before
    index.assert_answers(answers)
