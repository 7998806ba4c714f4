"""The scripts in slurm/, as they are, on a real Slurm with three nodes."""

import collections
import io
import json
import os
import random
import re
import shlex
import shutil
import signal

import pytest
from PIL import Image, ImageDraw, ImageFont

from program import BUILD, WINDROW, Index, copy_programs, json_of, run, settings
from samples import QUERIES, faulty_page, mbox, message, numbered_messages, write_files
from slurm import CPUS_PER_NODE, NODES, poll, running_slurm

SETTINGS = [*settings("work", slice_size="16K", commit_seconds=0),
            *settings("limits", parser_seconds=100_000)]


@pytest.fixture(scope="module")
def daemons():
    with running_slurm() as slurm:
        yield slurm


@pytest.fixture
def slurm(daemons):
    yield daemons
    daemons.cancel_all()


class HeldJob:
    """Indexes all but the last message, on which its parser hangs until it is mended."""

    def __init__(self, slurm, folder, options=(), env=None):
        messages = numbered_messages(random.Random(3), 40)
        messages.append(message("Last", {"a.html": faulty_page("hang")}))
        self.sources = write_files(folder / "sources", {"mail box": mbox(messages)})
        self.index = Index(folder / "the index")
        self.program = copy_programs(folder, BUILD / "tests" / "faulty-parser")
        self.job = slurm.submit("index.sbatch", self.sources, "-o", self.index.folder, *SETTINGS,
                                options=options, env={"WINDROW": str(self.program)} | (env or {}))
        self.job.wait_for(lambda: len(self.index.runs()) >= 10, "some commits")

    def mend_once_requeued(self):
        self.job.wait_for(lambda: "Requeueing" in self.job.log(), "it was requeued")
        parser = self.program.with_name("windrow-parser")
        parser.unlink()
        shutil.copy(BUILD / "bin" / "windrow-parser", parser)

    def assert_goes_on(self):
        self.mend_once_requeued()
        self.job.assert_ends("COMPLETED", restarts=1)
        assert "Resuming" in self.job.log()
        undisturbed = Index(self.index.folder.with_name("undisturbed")).build(self.sources)
        self.index.assert_answers(undisturbed.answers(QUERIES))


def picture_of(text):
    page = Image.new("L", (900, 120), "white")
    ImageDraw.Draw(page).text((30, 30), text, font=ImageFont.truetype("DejaVuSans.ttf", 48))
    file = io.BytesIO()
    page.save(file, "PNG")
    return file.getvalue()


def ranks_of(index):
    return json_of("status", index.folder)[0]["ranks"]


def ranks_by_node(index):
    return collections.Counter(rank["node"] for rank in ranks_of(index))


def with_function(folder, name, body):
    """The environment in which a batch script runs `body` in place of a command."""
    return {"BASH_ENV": str(write_files(folder, {"env.sh": f"{name}() {{ {body}; }}"}) / "env.sh")}


def after_an_oom_kill(folder):
    """Under cgroups, srun exits with 1 if the kernel has killed any process of the step for memory."""
    return with_function(folder, "srun", 'command srun "$@"; echo "srun: Out Of Memory" >&2; return 1')


@pytest.fixture
def note(sources):
    return write_files(sources, {"note.txt": "harvest"})


def test_the_index_script_uses_every_core(slurm, index, collection, reference_answers):
    slurm.submit("index.sbatch", collection, "-o", index.folder).assert_ends("COMPLETED")
    index.assert_answers(reference_answers)
    assert ranks_by_node(index) == dict.fromkeys(NODES, CPUS_PER_NODE)


def test_a_job_that_is_warned_requeues_itself_even_after_an_oom_kill(slurm, tmp_path):
    held = HeldJob(slurm, tmp_path, env=after_an_oom_kill(tmp_path))
    held.job.warn()
    held.assert_goes_on()
    assert "Out Of Memory" in held.job.log()


def test_a_strict_job_reports_its_trouble_after_an_oom_kill(slurm, index, sources, tmp_path):
    (sources / "link").symlink_to("elsewhere")
    slurm.submit("index.sbatch", sources, "-o", index.folder, "--strict", options=["--nodes=1"],
                 env=after_an_oom_kill(tmp_path)).assert_ends("FAILED", status=3)


def test_an_earlier_jobs_status_is_not_taken_for_this_ones(slurm, index, note):
    slurm.submit("index.sbatch", note, "-o", index.folder, options=["--nodes=1"]).assert_ends("COMPLETED")
    job = slurm.submit("index.sbatch", note / "missing", "-o", index.folder, options=["--nodes=1"])
    job.assert_ends("FAILED", status=1)
    assert "missing" in job.log() and index.status()["state"] == "done"


@pytest.mark.parametrize("options, ranks", [
    (["--mem=1500M"], 1), (["--cpus-per-task=2"], 1), (["--mem=1500M", "--ntasks=4"], 2),
    pytest.param(["--mem=1500M", "--ntasks-per-node=2"], 2, marks=pytest.mark.long)], ids=str)
def test_the_ranks_of_a_node_fit_what_the_job_asked_for(slurm, index, note, options, ranks):
    job = slurm.submit("index.sbatch", note, "-o", index.folder, options=["--nodes=2", *options])
    job.assert_ends("COMPLETED")
    assert list(ranks_by_node(index).values()) == [ranks, ranks]
    assert index.status()["settings"]["memory"] == ("1.0 GiB" if ranks == 1 else "750.0 MiB")


def test_a_node_with_less_memory_gets_fewer_ranks(slurm, index, note, tmp_path):
    program = tmp_path / "windrow"
    program.write_text('#!/bin/sh\n[ "$SLURMD_NODENAME" = n2 ] && export SLURM_MEM_PER_NODE=700\n'
                       f'exec {WINDROW} "$@"\n')
    program.chmod(0o755)
    slurm.submit("index.sbatch", note, "-o", index.folder, "--memory=400M",
                 env={"WINDROW": str(program)}).assert_ends("COMPLETED")
    assert ranks_by_node(index) == {"n1": 2, "n2": 1, "n3": 2}


def test_the_sites_type_of_mpi_is_used(slurm, index, note, tmp_path):
    [versioned, *_] = re.findall(r"pmix_v\d+", slurm.run("sh", "-c", "srun --mpi=list 2>&1"))
    with slurm.configured(f"MpiDefault={versioned}"):
        job = slurm.submit("index.sbatch", note, "-o", index.folder, options=["--nodes=1"],
                           env=with_function(tmp_path, "srun", 'echo "srun $*" >&2; command srun "$@"'))
        job.assert_ends("COMPLETED")
    assert f"--mpi={versioned} " in job.log()


@pytest.mark.parametrize("launcher, cause", [
    ("srun --mpi=none", "without MPI"),
    # Open MPI 4 gives up by itself if it sees Slurm. Without these variables it runs alone, as others do.
    ("srun --mpi=pmi2 env -u SLURM_JOBID -u SLURM_NODELIST -u SLURM_STEP_ID "
     "OMPI_MCA_ess_singleton_isolated=1",
     "2 tasks were started, but MPI joins only 1")], ids=["none", "pmi2"])
def test_tasks_that_mpi_does_not_join_are_refused(slurm, index, note, launcher, cause):
    job = slurm.run_batch(f"{launcher} {shlex.join(map(str, [WINDROW, *index.job(note)]))}", "--ntasks=2")
    job.assert_ends("FAILED", status=2)
    assert cause in job.log() and not index.folder.exists()


@pytest.mark.parametrize("options, launcher, ranks", [
    (["--nodes=2", "--ntasks=4"], "mpirun --allow-run-as-root -n 3", 3),
    (["--ntasks=4"], "srun --mpi=pmix --ntasks=1 --nodes=1", 1),
    (["--ntasks=4"], "srun --mpi=none --ntasks=1 --nodes=1", 2),
    (["--ntasks=4"], "", 2),
    # A job that was submitted from a step inherits the step's variables.
    (["--ntasks=4"], "SLURM_STEP_NUM_TASKS=4", 2),
    pytest.param(["--ntasks=2", ":", "--ntasks=1"], "srun --mpi=pmix {0} :", 3, marks=pytest.mark.long),
], ids=str)
def test_right_ways_to_start_within_a_job_are_not_refused(slurm, index, note, options, launcher, ranks):
    if launcher.startswith("mpirun"):
        trial = slurm.run_batch(f"{launcher} true", *options)
        poll(trial.has_ended, "mpirun to end")
        if "Segmentation fault" in trial.log():
            pytest.skip("mpirun crashes on this Slurm with any program, as Debian 13's does")
    command = shlex.join(map(str, [WINDROW, *index.job(note, ranks=2)]))
    slurm.run_batch(f"{launcher.format(command)} {command}", *options).assert_ends("COMPLETED")
    assert len(ranks_of(index)) == ranks and index.count("harvest") == 1


@pytest.mark.long
def test_slurm_itself_warns_before_the_time_limit(slurm, tmp_path):
    HeldJob(slurm, tmp_path, ["--time=2", "--signal=USR1@60"]).assert_goes_on()


@pytest.mark.long
def test_a_job_whose_rank_is_killed_requeues_itself(slurm, tmp_path):
    held = HeldJob(slurm, tmp_path)
    os.kill(slurm.pids_of(held.program.with_name("windrow-worker"))[-1], signal.SIGKILL)
    held.assert_goes_on()


@pytest.mark.long
def test_a_job_that_gets_no_further_is_not_requeued_for_ever(slurm, tmp_path):
    held = HeldJob(slurm, tmp_path)

    def is_held_in(attempt):
        [status] = json_of("status", held.index.folder)
        return (held.job.log().count("Requeueing") == attempt and status["state"] == "running" and
                any(rank["seconds_on_source"] > 2 for rank in status["ranks"]))

    # The second attempt merges the runs of the first, so it still gets further.
    for attempt in range(3):
        held.job.wait_for(lambda: is_held_in(attempt), "the parser hung")
        held.job.warn()
    held.job.assert_ends("FAILED", status=75, restarts=2)
    assert "Not requeued" in held.job.log()


@pytest.mark.long
def test_a_cancelled_job_stays_cancelled(slurm, tmp_path):
    held = HeldJob(slurm, tmp_path)
    slurm.cancel_all()
    assert (held.job.field("JobState"), held.job.field("Restarts")) == ("CANCELLED", "0")


def test_a_job_whose_work_is_discarded_is_not_requeued(slurm, tmp_path):
    held = HeldJob(slurm, tmp_path, ["--nodes=1"])
    run("cancel", held.index.folder)
    held.job.assert_ends("FAILED", status=1)
    assert held.index.status()["state"] == "cancelled"


@pytest.mark.long
def test_a_job_whose_work_is_discarded_while_it_is_requeued_does_not_start_again(slurm, tmp_path):
    requeue_held = with_function(tmp_path, "scontrol", 'command scontrol "${@/#requeue/requeuehold}"')
    held = HeldJob(slurm, tmp_path, ["--nodes=1"], requeue_held)
    held.job.warn()
    held.job.wait_for(lambda: held.job.field("JobState") == "PENDING", "it was requeued")
    run("cancel", held.index.folder)
    slurm.run("scontrol", "release", held.job.number)
    held.job.assert_ends("FAILED", status=1, restarts=1)
    assert held.index.status()["state"] == "cancelled" and "Not run again" in held.job.log()


@pytest.mark.long
def test_a_job_that_fails_is_not_requeued(slurm, index, tmp_path):
    job = slurm.submit("index.sbatch", tmp_path / "missing", "-o", index.folder, options=["--ntasks=3"])
    job.assert_ends("FAILED", status=1)
    assert "missing" in job.log()


@pytest.mark.long
def test_a_job_whose_rank_fails_is_not_requeued(slurm, index, sources):
    write_files(sources, {"words": random.Random(1).randbytes(1_500_000).hex(" ", 4)})
    job = slurm.submit("index.sbatch", sources, "-o", index.folder, limits=["--fsize=5000000"])
    job.assert_ends("FAILED", status=1)
    assert "too large" in job.log()


def test_only_the_ocr_node_recognises_text(slurm, index, sources):
    words = ["harvest", "meadow", "orchard", "pasture"]
    write_files(sources, {f"{word}/scan.png": picture_of(f"the {word} report") for word in words})
    slurm.submit("index-ocr.sbatch", sources, "-o", index.folder).assert_ends("COMPLETED")
    assert [index.count(f'"the {word} report"') for word in words] == [1] * len(words)
    assert {rank["node"] for rank in ranks_of(index) if rank["seconds_spent"]["ocr"] > 0} == {"n3"}


def test_the_scaling_script_measures_each_size(slurm, tmp_path, collection):
    job = slurm.submit("scaling.sbatch", tmp_path, collection)
    job.assert_ends("COMPLETED")
    results = tmp_path / job.number
    _, *rows = (line.split("\t") for line in (results / "scaling.tsv").read_text().splitlines())
    assert [row[:2] for row in rows] == [["1", "2"], ["3", "6"]]
    for nodes in (1, 3):
        ranks = json.loads((results / f"{nodes}.json").read_text())["ranks"]
        assert len({rank["node"] for rank in ranks}) == nodes
    assert not (results / "index").exists()
