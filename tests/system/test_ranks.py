"""However the work is shared out and cut up, the answers are the same."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest

from program import BUILD, MPIRUN, Index, json_of, output_of, settings
from samples import write_files

SMALL_TASKS = settings("work", batch_files=3, slice_size="4K")


@pytest.mark.parametrize("ranks", [1, 2, 3, 8])
def test_any_number_of_ranks_gives_the_same_answers(index, collection, reference_answers, ranks):
    index.build(collection, *SMALL_TASKS, ranks=ranks).assert_answers(reference_answers)


def test_an_outer_mpirun_makes_one_job_of_its_ranks(index, collection, reference_answers):
    index.build(collection, *SMALL_TASKS, ranks=None, launcher=[*MPIRUN, "-n", 3])
    index.assert_answers(reference_answers)


@pytest.mark.parametrize("ranks", [1, 3])
def test_collectives_deliver_messages_of_any_size(ranks):
    said = output_of(*MPIRUN[1:], "-n", ranks, BUILD / "tests" / "collectives-probe", program=MPIRUN[0])
    names = ["gather", "all_gather", "all_to_all", "any", "unite_bits"]
    assert Counter(said.split()) == {f"{name}:right": 6 * ranks for name in names}


@pytest.mark.parametrize("ranks", [1, 3])
def test_three_segments_give_the_same_answers(index, collection, reference, reference_answers, ranks):
    words = sum(run["words"] + run["rows"] for run in reference.segments()[0]["runs"])
    index.build(collection, *SMALL_TASKS, *settings("work", segment_words=words * 9 // 20), ranks=ranks)
    assert len(index.segments()) == 3
    index.assert_answers(reference_answers)


def test_a_run_for_every_item_gives_the_same_answers(index, collection, reference_answers):
    index.build(collection, *SMALL_TASKS, *settings("work", commit_seconds=0), ranks=2)
    assert len(index.merged_runs()) > 100
    index.assert_answers(reference_answers)


def test_overlapping_and_relative_paths_give_each_file_once(index, collection, reference_answers):
    index.build("texts/1", "./long.txt", ".", f"../{collection.name}/", cwd=collection)
    index.assert_answers(reference_answers)


def test_more_ranks_than_files(tmp_path, index, collection):
    alone = Index(tmp_path / "alone").build(collection / "long.txt")
    index.build(collection / "long.txt", ranks=8).assert_answers(alone.answers(["bababa"]))


def test_no_more_ranks_start_than_memory_holds(index, sources):
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    index.build(write_files(sources, {"a": "word"}), "--memory", physical * 2 // 3, ranks=None)
    assert len(index.status()["ranks"]) == 1


@pytest.mark.parametrize("allocation, ranks", [
    ({"SLURM_MEM_PER_NODE": "1000"}, 5), ({"SLURM_MEM_PER_NODE": "100"}, 1),
    ({"SLURM_MEM_PER_CPU": "300", "SLURM_CPUS_ON_NODE": "2"}, 3)])
def test_slurms_allocation_bounds_the_ranks_that_fit(index, sources, allocation, ranks):
    said = output_of(*index.job(sources, "--memory", "200M", "--ranks-that-fit"), env=allocation)
    assert said == f"{ranks}\n" and not index.folder.exists()


def test_the_ranks_that_a_user_asks_for_share_the_memory(index, sources):
    index.build(write_files(sources, {"a": "word"}), ranks=3, env={"SLURM_MEM_PER_NODE": "900"})
    assert len(index.status()["ranks"]) == 3
    assert index.status()["settings"]["memory"].startswith("300")


def test_thousands_of_paths_may_be_given(index, sources):
    write_files(sources, {f"{number:0100}": "word" for number in range(2000)})
    assert index.build(*sources.iterdir(), ranks=2).count("word") == 2000


@pytest.mark.long
def test_sixty_four_ranks_give_the_same_answers(index, collection, reference_answers):
    index.build(collection, *SMALL_TASKS, ranks=64).assert_answers(reference_answers)
    assert len(json_of("status", index.folder)[0]["ranks"]) == 64


def test_a_rerun_opens_no_source(tmp_path, index, collection):
    def opened_sources():
        trace = tmp_path / "trace"
        index.build(collection, *SMALL_TASKS, ranks=2,
                    launcher=["strace", "--follow-forks", "--seccomp-bpf", "--decode-fds=path",
                              "--trace=open,openat,openat2", "--output", trace])
        paths = map(Path, re.findall(r"= \d+<(.*)>$", trace.read_text(), re.MULTILINE))
        return {path for path in paths if collection in path.parents and path.is_file()}

    assert opened_sources() == {path for path in collection.rglob("*") if path.is_file()}
    assert opened_sources() == set()
