"""No change to tags is lost: not to other writers, jobs, kills, faults of storage or other accounts."""

import concurrent.futures
import errno
import json
import os
import shutil
import stat

import pytest
from object_store import environment

from buckets import new_bucket
from program import Index, Process, json_of, output_of, refusal, run, settings
from samples import faulty_page, flip_byte, write_files
from server import Server
from test_tags import counts, tag

RECORDS = 4000
AS_RECORDS = "--set=records.json=true"
FILES = {"a.jsonl": "".join(json.dumps({"text": f"record n{number}"}) + "\n" for number in range(RECORDS))}


@pytest.fixture(scope="module")
def untagged(index_of):
    return index_of(FILES, AS_RECORDS)


@pytest.fixture
def case(untagged, tmp_path):
    return Index(shutil.copytree(untagged.folder, tmp_path / "case"))


@pytest.fixture
def fs(faulty_fs, untagged):
    mounted = faulty_fs(nodes=3, cache_seconds=600)
    shutil.copytree(untagged.folder, mounted.backing / "index")
    return mounted


def items_by_tag(index):
    return {name: numbers[0] for name, numbers in counts(index).items()}


def test_writers_on_nodes_with_local_locks_and_stale_caches_lose_nothing(fs):
    index = Index(fs.path / "index")

    def work(writer):
        for step in range(4):
            # One writer's changes are large, and so have files of their own.
            query = "record" if writer == 0 else f"n{step}"
            tag(index, query, "--add", f"w{writer}-{step}", launcher=fs.node(writer % 3))
            found = output_of("search", index.folder, f"tag:w{writer}-{step}", "--count",
                              launcher=fs.node((writer + 1) % 3))
            assert int(found) == (RECORDS if writer == 0 else 1)

    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    on_server = Index(fs.backing / "index")
    assert [each["change"] for each in tag(on_server, "--history")] == list(range(1, 25))
    assert len(items_by_tag(on_server)) == 24 and json_of("verify", on_server.folder)[-1]["ok"]


def test_a_writer_that_is_overtaken_decides_again(fs):
    index = Index(fs.path / "index")
    tag(index, "n1", "--add", "first", launcher=fs.node(0))
    stall = fs.stall("fsync", "index/tags/*.log", 600, node=0, count=1)
    with Process("tag", index.folder, "n1", "--add", "yes", "--remove", "no", launcher=fs.node(0)) as slow:
        slow.wait_for(stall.fired, "its write")
        tag(index, "n1", "--add", "no", "--remove", "yes", launcher=fs.node(1))
        stall.lift()
        assert slow.finish().returncode == 0
    assert items_by_tag(Index(fs.backing / "index")) == {"first": 1, "yes": 1}


@pytest.mark.parametrize("query", ["n1", "record"])
def test_a_failed_change_is_absent_and_says_so(fs, query):
    index, on_server = Index(fs.path / "index"), Index(fs.backing / "index")
    tag(index, "n1", "--add", "old", launcher=fs.node(0))
    for operation, pattern in [("write", "*.log"), ("fsync", "*.log"), ("close", "*.log"),
                               ("rename", "head-*")]:
        rule = fs.fail(operation, f"index/tags/{pattern}", errno.EDQUOT)
        assert "quota" in refusal("tag", index.folder, query, "--add", "new", "--remove", "old", status=1,
                                  launcher=fs.node(0))
        rule.lift()
        assert items_by_tag(on_server) == {"old": 1}


def test_a_change_that_is_killed_at_any_step_is_whole_or_absent(case, tmp_path):
    tag(case, "n1", "--add", "old")
    outcomes = []
    for call, count in [("pwrite64", 1), ("fsync", 1), ("fsync", 2), ("rename,renameat", 1), ("fsync", 3),
                        ("unlink,unlinkat", 1)]:
        strace = ["strace", "-o", tmp_path / "trace", "-e", f"inject={call}:signal=KILL:when={count}"]
        assert run("tag", case.folder, "n1", "--add", "new", "--remove", "old", launcher=strace,
                   status=None).returncode != 0
        outcomes.append(items_by_tag(case))
        tag(case, "n1", "--add", "old", "--remove", "new")
    assert outcomes == [{"old": 1}] * 4 + [{"new": 1}] * 2
    assert json_of("verify", case.folder)[-1]["ok"]


def test_small_changes_share_files(case):
    for number in range(30):
        tag(case, f"n{number}", "--note", f"{number} " + "x" * 10_000)
    assert len(list(case.folder.glob("tags/*.log"))) == 3 and case.count("tagnote:*") == 30


def test_tags_made_during_a_job_outlast_its_cancelling_and_later_jobs(case, sources, faulty_windrow):
    stuck = write_files(sources, {"stuck.html": faulty_page("hang")})
    with Process(*case.job(stuck, AS_RECORDS, *settings("limits", parser_seconds=100_000)),
                 program=faulty_windrow) as job:
        job.wait_for(lambda: job.named("windrow-parser"), "a parser")
        tag(case, "n1 OR n2", "--add", "hot")
    run("cancel", case.folder)
    case.build(sources, AS_RECORDS, "--prune")
    run("reindex", case.folder, "--ranks", 1)
    assert counts(case) == {"hot": (2, 0, 0, 0)}


def test_damage_is_an_error_and_never_an_empty_answer(case, tmp_path):
    tag(case, "record", "--add", "all")
    tag(case, "n1", "--add", "hot")
    logs = sorted(path.name for path in case.folder.glob("tags/*.log"))
    [head] = case.folder.glob("tags/head-*")
    assert len(logs) == 2
    harms = [(name, harm) for name in logs
             for harm in (flip_byte, os.unlink, lambda path: path.write_bytes(b""))]
    for number, (name, harm) in enumerate([*harms, (head.name, os.unlink), ("", shutil.rmtree)]):
        folder = shutil.copytree(case.folder, tmp_path / str(number))
        harm(folder / "tags" / name)
        for command in [["search", folder, "NOT tag:hot"], ["tag", folder, "n2", "--add", "hot"]]:
            assert f"{folder}/tags/" in refusal(*command, status=1)
        assert b"/tags/" in run("verify", folder, status=1).stdout
        assert Index(folder).count("n1") == 1


def test_a_copy_over_an_older_copy_is_read_unless_both_were_tagged(case, tmp_path):
    tag(case, "n1", "--add", "hot")
    behind, apart = (Index(shutil.copytree(case.folder, tmp_path / name)) for name in ["behind", "apart"])
    tag(case, "n2", "--add", "hot")
    tag(apart, "n3", "--add", "hot")
    for copy in behind, apart:
        shutil.copytree(case.folder, copy.folder, dirs_exist_ok=True)
    tag(behind, "n4", "--add", "hot")
    assert behind.count("tag:hot") == 3 and len(list(behind.folder.glob("tags/head-*"))) == 1
    assert "tagged apart" in refusal("search", apart.folder, "tag:hot", status=1)


def test_an_index_in_object_storage_has_its_tags_and_a_server_sees_new_ones(case, minio, tmp_path):
    env = environment(minio.port) | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    place = f"{new_bucket(minio, {})}/case"
    remote = Index(f"s3://{place}")
    minio.upload(case.folder, place)
    with Server(remote, env=env) as server:
        for number in range(3):
            assert server.total("tag:hot") == number
            tag(case, f"n{number}", "--add", "hot")
            minio.upload(case.folder / "tags", f"{place}/tags")
    assert tag(remote, env=env) == tag(case)
    assert "object storage" in refusal("tag", remote.folder, "n5", "--add", "hot", status=2, env=env)


def test_modes_follow_the_readers_and_only_taggers_may_write(unprivileged):
    folder, owner = unprivileged
    if not owner:
        pytest.skip("switching accounts needs root")
    folder.chmod(0o755)
    colleague = owner | {"user": 54321, "group": 54321, "extra_groups": [owner["group"]]}
    index, sources = Index(folder / "index"), write_files(folder / "sources", {"a.txt": "rye"})

    def modes():
        return {stat.filemode(path.stat().st_mode) for path in index.folder.glob("*tags")
                for path in [path, *path.glob("*")]}

    index.build(sources, **owner)
    tag(index, "rye", "--add", "by-root")
    assert modes() == {"drwx------", "-rw-------"} and len(tag(index, **owner)) == 1
    assert "--readers group" in refusal("tag", index.folder, "--taggers", "group", status=1, **owner)

    index.build(sources, "--readers", "group", **owner)
    assert modes() == {"drwxr-x---", "-rw-r-----"} and len(tag(index, **colleague)) == 1
    assert "--taggers" in refusal("tag", index.folder, "rye", "--add", "hot", status=1, **colleague)
    run("tag", index.folder, "--taggers", "group", **owner)
    tag(index, "rye", "--add", "hot", umask=0o077, **colleague)
    index.build(sources, "--readers", "group", **owner)
    tag(index, "rye", "--remove", "by-root", **colleague)
    assert modes() == {"drwxrwx---", "-rw-r-----"}
    assert [each["user"] for each in tag(index, "--history", **owner)] == ["root", "54321", "54321"]
