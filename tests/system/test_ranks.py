"""However the work is shared out and cut up, the answers are the same."""

import pytest

from program import MPIRUN, Index, settings
from samples import write_files

SMALL_TASKS = settings("work", batch_files=3, slice_size="4K")


@pytest.mark.parametrize("ranks", [1, 2, 3, 8])
def test_any_number_of_ranks_gives_the_same_answers(index, collection, reference_answers, ranks):
    index.build(collection, *SMALL_TASKS, ranks=ranks).assert_answers(reference_answers)


def test_an_outer_mpirun_makes_one_job_of_its_ranks(index, collection, reference_answers):
    index.build(collection, *SMALL_TASKS, ranks=None, launcher=[*MPIRUN, "-n", 3])
    index.assert_answers(reference_answers)


@pytest.mark.parametrize("ranks", [1, 3])
def test_three_segments_give_the_same_answers(index, collection, reference, reference_answers, ranks):
    words = sum(run["words"] + run["rows"] for run in reference.segments()[0]["runs"])
    index.build(collection, *SMALL_TASKS, *settings("work", segment_words=words * 9 // 20), ranks=ranks)
    assert len(index.segments()) == 3
    index.assert_answers(reference_answers)


def test_a_run_for_every_item_gives_the_same_answers(index, collection, reference_answers):
    index.build(collection, *SMALL_TASKS, *settings("work", commit_seconds=0), ranks=2)
    assert sum(len(segment["runs"]) for segment in index.segments()) > 100
    index.assert_answers(reference_answers)


def test_overlapping_and_relative_paths_give_each_file_once(index, collection, reference_answers):
    index.build("texts/1", "./long.txt", ".", f"../{collection.name}/", cwd=collection)
    index.assert_answers(reference_answers)


def test_more_ranks_than_files(tmp_path, index, collection):
    alone = Index(tmp_path / "alone").build(collection / "long.txt")
    index.build(collection / "long.txt", ranks=8).assert_answers(alone.answers(["bababa"]))


def test_thousands_of_paths_may_be_given(index, sources):
    write_files(sources, {f"{number:0100}": "word" for number in range(2000)})
    assert index.build(*sources.iterdir(), ranks=2).count("word") == 2000
