import json
import os
import stat
import sys

import pytest

from claims import age_claim, other_machine
from program import CHECKOUT, Process, settings, wait_until
from samples import POSTSCRIPT, write_files
from served_case import png
from server import Server
from slurm import Job, poll, running_slurm

AWKWARD = "--prune $(touch pwned) `id`; '\"\n#SBATCH --nodes=9"


@pytest.fixture
def gate(tmp_path):
    """A job file under which a PostScript file is read only when the gate exists."""
    path = tmp_path / "gate"
    wait = f"import os, time\nwhile not os.path.exists({str(path)!r}): time.sleep(0.02)\nprint('passed')"
    converter = json.dumps([sys.executable, "-c", wait])
    write_files(tmp_path, {"job.toml": f'[converters]\n"application/postscript" = {converter}\n'})
    yield path
    # Jobs outlive their server.
    path.touch()


def test_jobs_fill_a_new_index_in_order_and_their_words_stay_data(index, sources):
    write_files(sources, {f"{AWKWARD}/a.txt": "first", "b.txt": "second"})
    with Server(index, "--sources", sources, "--tags", "big", cwd=sources) as server:
        assert "items" not in server.get("/status")
        server.get("/search", q="*", expect=503)
        first = server.submit(kind="index", paths=[AWKWARD], custodian=AWKWARD, tags=["big"], ocr_tag="big")
        second = server.submit(kind="index", paths=[str(sources / "b.txt")])
        second, first = server.wait_for_job(second), server.wait_for_job(first)
        assert (first["state"], second["state"], first["error"]) == ("done", "done", None)
        assert first["nodes"] == sorted({rank["node"] for rank in first["progress"]["ranks"]}) != []
        assert server.get("/jobs")["jobs"] == [second, first]
        assert {hit["name"]: hit["custodian"]
                for hit in server.hits("*")} == {"a.txt": AWKWARD, "b.txt": None}
        server.call("DELETE", f"/jobs/{first['key']}", expect=409)
    assert not (sources / "pwned").exists()
    assert stat.S_IMODE(index.folder.with_suffix(".jobs").stat().st_mode) == 0o700


def test_what_a_job_may_not_ask_for(index, sources, tmp_path):
    write_files(tmp_path, {"sources-private/a.txt": "secret", "sources/a.txt": "fine"})
    (sources / "link").symlink_to(tmp_path / "sources-private")
    with Server(index, "--sources", sources) as server:
        for path in "..", "../sources-private", "link", "link/a.txt", str(
                tmp_path), "missing", "", "s3://bucket/key":
            assert "folder that jobs may read" in server.submit(kind="index", paths=["a.txt", path],
                                                                expect=403)["error"]
        for change in [{"tags": ["a&b"]}, {"tags": ["absent"]}, {"ocr_tag": "a b"}, {"paths": ["a.txt\0"]},
                       {"paths": []}, {"paths": "a.txt"}, {"set": "converters.x=sh"}, {"kind": "export"},
                       {"nodes": 2}, {"query": "a"}, {"kind": "ocr", "paths": None, "query": ":"}]:
            server.submit(**{"kind": "index", "paths": ["a.txt"]} | change, expect=400)
        assert server.ask("/api/v1/jobs", "POST", "[" * 100_000).status == 400
        assert server.get("/jobs")["total"] == 0
        assert server.wait_for_job(server.submit(kind="index", paths=["."]))["state"] == "done"
        assert (server.total("fine"), server.total("secret")) == (1, 0)


def test_a_folder_that_is_swapped_for_a_link_during_a_job_is_not_followed(index, sources, gate, tmp_path):
    write_files(sources, {"a/slow.ps": POSTSCRIPT, "a/z.txt": "fine", "a/sub/z.txt": "fine"})
    private = write_files(tmp_path / "private", {"z.txt": "secret", "sub/z.txt": "secret"})
    job_file = gate.with_name("job.toml")
    job_file.write_text("ranks = 1\n" + job_file.read_text())
    with Server(index, "--sources", sources, "--job", job_file) as server:
        job = server.wait_for_job(server.submit(kind="index", paths=["a"]),
                                  lambda job: "slow.ps" in str(job.get("progress", {}).get("ranks")))
        (sources / "a").rename(sources / "moved")
        (sources / "a").symlink_to(private)
        gate.touch()
        assert server.wait_for_job(job)["state"] == "done"
        assert server.total("secret") == 0 and server.total("status:unreadable name:z.txt") > 0


def test_a_job_outlives_the_server_and_the_next_takes_it_over(index, sources, gate):
    write_files(sources, {"slow.ps": POSTSCRIPT, "b.txt": "later", "c.txt": "unwanted", "d.txt": "gone"})
    options = "--sources", sources, "--job", gate.with_name("job.toml")
    with Server(index, *options) as server:
        jobs = [server.submit(kind="index", paths=[name]) for name in ("slow.ps", "b.txt", "c.txt", "d.txt")]
        running = server.wait_for_job(jobs[0], lambda job: job["nodes"])
        assert all(running["nodes"]) and running["state"] == "running"
        assert running["progress"]["state"] == server.get("/status")["job"]["state"] == "running"
    (sources / "d.txt").unlink()
    with Server(index, *options) as server:
        assert [job["state"] for job in server.get("/jobs")["jobs"]] == ["queued"] * 3 + ["running"]
        server.call("DELETE", f"/jobs/{jobs[2]['key']}", expect=202)
        gate.touch()
        jobs = [server.wait_for_job(job) for job in jobs]
        assert [job["state"] for job in jobs] == ["done", "done", "cancelled", "failed"]
        assert "d.txt" in jobs[3]["error"]
        assert sorted(hit["name"]
                      for hit in server.hits("passed OR later OR unwanted")) == ["b.txt", "slow.ps"]


def index_for_ann(index, sources):
    """A later job on her folder saves runs, and then waits at the gate."""
    write_files(sources, {f"ann/{number}.txt": "harvest " * 20 for number in range(9)})
    index.build(sources / "ann", "--custodian", "Ann")
    write_files(sources, {"ann/slow.ps": POSTSCRIPT, "other.txt": "late"})


def test_a_running_job_is_cancelled_and_the_next_commits_none_of_its_work(index, sources, gate):
    index_for_ann(index, sources)
    job_file = gate.with_name("job.toml")
    job_file.write_text(job_file.read_text() + "[work]\nbatch_files = 1\ncommit_seconds = 0\n")
    with Server(index, "--sources", sources, "--job", job_file) as server:
        job = server.wait_for_job(server.submit(kind="index", paths=["ann"], custodian="Bob"),
                                  lambda job: job["nodes"] and index.runs())
        following = server.submit(kind="index", paths=["other.txt"])
        assert server.call("DELETE", f"/jobs/{job['key']}", expect=202).json["cancelling"]
        assert server.wait_for_job(job)["state"] == "cancelled"
        assert server.wait_for_job(following)["state"] == "done"
        assert [server.total(query) for query in ("custodian:Ann", "custodian:Bob", "late")] == [9, 0, 1]
        assert server.get("/overview")["warnings"] == []


def test_a_job_that_died_elsewhere_and_waits_in_the_queue_is_cancelled(index, sources, gate, tmp_path):
    index_for_ann(index, sources)
    queue = tmp_path / "queue"
    slurm = write_files(tmp_path / "bin", {"sbatch": f"#!/bin/sh\necho RUNNING >{queue}; echo 1",
                                           "squeue": f"#!/bin/sh\ncat {queue}",
                                           "scancel": f"#!/bin/sh\n: >{queue}"})
    for program in slurm.iterdir():
        program.chmod(0o755)
    options = ["--custodian", "Bob", "--job", gate.with_name("job.toml"),
               *settings("work", batch_files=1, commit_seconds=0)]
    with Server(index, "--sources", sources, "--sbatch", CHECKOUT / "slurm/index.sbatch",
                env={"PATH": f"{slurm}:{os.environ['PATH']}"}) as server:
        job = server.submit(kind="index", paths=["ann"], custodian="Bob")
        wait_until(queue.exists, "the submission")
        with Process(*index.job(sources / "ann", *options), launcher=other_machine()):
            server.wait_for_job(job, lambda job: job["nodes"] and index.runs())
            queue.write_text("PENDING\n")
        server.wait_for_job(job, lambda job: job["state"] == "queued")
        server.call("DELETE", f"/jobs/{job['key']}", expect=202)
        assert server.wait_for_job(job)["state"] == "cancelled"
    age_claim(index, 100)
    assert index.build(sources / "other.txt").count("custodian:Bob") == 0


def test_an_ocr_job_and_one_that_fails(index, sources, tmp_path):
    index.build(write_files(sources, {"scan.png": png(400)}), "--set=ocr.enabled=false")
    # As a crash may leave it.
    (index.folder / "status").write_bytes(b"")
    job_file = write_files(tmp_path, {"job.toml": "no_such_key = 1\n"}) / "job.toml"
    with Server(index, "--sources", sources, "--job", job_file) as server:
        failed = server.wait_for_job(server.submit(kind="ocr", query="name:scan"))
        assert failed["state"] == "failed" and "no_such_key" in failed["error"] and "progress" not in failed
        assert server.total("status:pending") == 1
        job_file.write_text("ranks = 1\n")
        assert server.wait_for_job(server.submit(kind="ocr", query="name:scan"))["state"] == "done"
        assert server.total("status:pending") == 0


@pytest.mark.long
def test_jobs_go_through_sbatch_to_nodes_with_their_tags(index, sources, gate):
    write_files(sources, {f"{AWKWARD}/a.txt": "first", "b.txt": "second", "slow.ps": POSTSCRIPT})
    options = "--sources", sources, "--sbatch", CHECKOUT / "slurm/index.sbatch", "--job", gate.with_name(
        "job.toml")

    def call(path, *arguments):
        return json.loads(
            slurm.run("curl", "--silent", "--noproxy", "*", "--oauth2-bearer", server.token,
                      f"{server.root}/api/v1/{path}", *arguments))

    def submit(**job):
        return "jobs/" + call("jobs", "--json", json.dumps({"kind": "index"} | job))["key"]

    def outcome(job):
        poll(lambda: call(job)["ended"], "the job to end")
        return call(job)["state"], call(job)["nodes"]

    with running_slurm() as slurm:
        with Server(index, *options, launcher=slurm.launcher, env=slurm.env) as server:
            tagged = submit(paths=[AWKWARD], custodian=AWKWARD, tags=["ocr"], nodes=1)
            steered = submit(paths=["b.txt"], ocr_tag="ocr", nodes=2)
            both = submit(paths=["b.txt"], tags=["ocr"], ocr_tag="ocr", nodes=1)
            impossible = submit(paths=["b.txt"], tags=["absent"])
            slow = submit(paths=["slow.ps"], nodes=1)
            assert outcome(tagged) == ("done", ["n3"]) and call(tagged)["slurm_job"]
            assert outcome(steered) in [("done", [other, "n3"]) for other in ("n1", "n2")]
            assert outcome(both) == ("done", ["n3"])
            # This Slurm also takes the count without brackets, but later ones do not.
            assert Job(slurm, call(both)["slurm_job"]).field("Features") == "ocr&[ocr*1]"
            assert outcome(impossible) == ("failed", []) and "feature" in call(impossible)["error"]
            poll(lambda: call(slow)["nodes"], "the job to start")
        with Server(index, *options, launcher=slurm.launcher, env=slurm.env) as server:
            assert call(slow, "--request", "DELETE")["state"] == "running"
            assert outcome(slow)[0] == "cancelled" and slurm.run("squeue", "--noheader") == ""
            assert [hit["custodian"] for hit in call("search?q=first")["hits"]] == [AWKWARD]
