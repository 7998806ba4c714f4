"""The scripts in slurm/, as they are, on a real Slurm with three nodes."""

import io
import json
import os
import random
import shutil
import signal

import pytest
from PIL import Image, ImageDraw, ImageFont

from program import BUILD, Index, copy_programs, json_of, settings
from samples import QUERIES, faulty_page, mbox, message, numbered_messages, write_files
from slurm import CPUS_PER_NODE, NODES, running_slurm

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

    def __init__(self, slurm, folder, options=()):
        messages = numbered_messages(random.Random(3), 40)
        messages.append(message("Last", {"a.html": faulty_page("hang")}))
        self.sources = write_files(folder / "sources", {"mail box": mbox(messages)})
        self.index = Index(folder / "the index")
        self.program = copy_programs(folder, BUILD / "tests" / "faulty-parser")
        self.job = slurm.submit("index.sbatch", self.sources, "-o", self.index.folder, *SETTINGS,
                                options=options, env={"WINDROW": str(self.program)})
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


def test_the_index_script_uses_every_core(slurm, index, collection, reference_answers):
    slurm.submit("index.sbatch", collection, "-o", index.folder).assert_ends("COMPLETED")
    index.assert_answers(reference_answers)
    assert sorted(rank["node"] for rank in ranks_of(index)) == sorted(NODES * CPUS_PER_NODE)


def test_a_job_that_is_warned_requeues_itself_and_goes_on(slurm, tmp_path):
    held = HeldJob(slurm, tmp_path)
    held.job.warn()
    held.assert_goes_on()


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
