"""`windrow reindex` gives the same answers from the stored text alone, or leaves the old index whole."""

import resource
import shutil
import subprocess

import pytest
from PIL import Image, ImageDraw

from program import Index, Process, json_of, refusal, run, settings
from samples import QUERIES, flip_byte, mixed_collection, write_files, zip_of

CUT_SMALL = settings("work", slice_size="16K", part_size="4K")


def stored_text(index):
    return subprocess.check_output(["zstd", "-dc", *index.folder.rglob("*.zst")])


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    """An index of three jobs, its sources, and its answers."""
    sources = mixed_collection(tmp_path_factory.mktemp("sources"), seed=8)
    write_files(sources, {"changed.txt": "outdatedword",
                          "emptied.zip": zip_of({"pruned-name.txt": "prunedword"})})
    index = Index(tmp_path_factory.mktemp("updated") / "index").build(sources, *CUT_SMALL, ranks=2)
    index.build(write_files(sources, {"changed.txt": "current"}), *CUT_SMALL)
    index.build(write_files(sources, {"new.txt": "newest", "emptied.zip": zip_of({})}), *CUT_SMALL)
    return index, sources, index.answers(QUERIES)


@pytest.fixture
def copy(updated, index):
    shutil.copytree(updated[0].folder, index.folder)
    return index


def assert_same_answers(index, expected):
    def in_order(answers):
        return {question: sorted(answer, key=str) for question, answer in answers.items()}
    found, wanted = in_order(index.answers(QUERIES)), in_order(expected)
    assert [question for question in wanted if found[question] != wanted[question]] == []
    index.assert_whole()


@pytest.mark.parametrize("ranks", [1, 3])
def test_it_folds_segments_and_purges_without_the_sources(updated, copy, ranks):
    _, sources, expected = updated
    assert len(copy.segments()) == 3 and b"prunedword" in stored_text(copy)
    hidden = sources.rename(sources.with_name("hidden"))
    try:
        [summary] = json_of("reindex", copy.folder, "--ranks", ranks)
    finally:
        hidden.rename(sources)
    assert (summary["items"], len(copy.segments())) == (len(expected["items"]), 1)
    assert_same_answers(copy, expected)
    files = [path.read_bytes() for path in copy.folder.rglob("*") if path.is_file()]
    everything = stored_text(copy) + b"".join(files)
    assert [word for word in (b"outdatedword", b"prunedword", b"pruned-name") if word in everything] == []


def test_a_later_update_reads_nothing_again(updated, copy):
    run("reindex", copy.folder, "--set", "index.stop_words=bababa")
    before = copy.segments()
    assert copy.build(updated[1], *CUT_SMALL).segments() == before


def test_other_analysis_settings_apply_and_can_be_undone(updated, copy):
    run("reindex", copy.folder, *settings("index", stop_words="bababa", positions="false"))
    assert "positions" in refusal("search", copy.folder, '"babake babali"', status=2)
    assert "bababa" not in subprocess.run(["xapian-delve", "-a", copy.folder / "fulltext"], check=True,
                                          capture_output=True, text=True).stdout.split()
    copy.assert_whole()
    run("reindex", copy.folder, *settings("index", stop_words="", positions="true"))
    assert_same_answers(copy, updated[2])


def test_what_needs_the_sources_is_refused(copy, index_of, tmp_path):
    assert "sources" in refusal("reindex", copy.folder, "--set", "records.rows=true", status=2)
    bare = index_of({"a": "ann@example.org"}, "--set", "index.text=false")
    assert "no text" in refusal("reindex", bare.folder, status=1)
    assert "does not exist" in refusal("reindex", tmp_path / "absent", status=1)
    assert not (tmp_path / "absent").exists()


def test_a_full_disk_leaves_the_old_index(updated, copy):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    before = copy.segments()
    run("reindex", copy.folder, "--ranks", 1, status=1, preexec_fn=limit_files)
    assert copy.segments() == before
    assert_same_answers(copy, updated[2])


@pytest.mark.parametrize("pattern", ["catalog/*", "text/*", "segments/*/lookup-*"])
def test_damage_is_not_copied_under_a_new_checksum(copy, pattern):
    damaged = min(copy.folder.glob(pattern))
    flip_byte(damaged, 200 if "lookup" in pattern else None)
    before = copy.segments()
    assert "damaged" in run("reindex", copy.folder, status=1).stderr
    assert copy.segments() == before


def test_an_update_takes_nothing_from_a_killed_reindex(updated, copy):
    before = copy.segments()
    with Process("reindex", copy.folder, "--ranks", 1, "--set", "index.positions=false",
                 *settings("work", segment_words=2000)) as job:
        job.wait_for(lambda: len(list(copy.folder.glob("segments/*/segment.json"))) > len(before),
                     "a new segment")
    assert copy.build(updated[1], *CUT_SMALL).segments() == before
    assert_same_answers(copy, updated[2])


def test_a_source_with_more_rows_than_a_task_is_shared(index, sources):
    write_files(sources, {"long.txt": "".join(f"w{number % 999} x y z\n" for number in range(400_000))})
    index.build(sources, *settings("work", part_size="256K"))
    before = index.items("--fields", "id,sha256,text")
    run("reindex", index.folder, "--ranks", 2)
    assert index.items("--fields", "id,sha256,text") == before and index.count('"z w5 x"') == 1
    assert json_of("verify", index.folder)[-1]["ok"]


def test_it_keeps_late_ocr_and_current_records_and_can_add_entities(index, sources, tmp_path):
    page = Image.new("L", (300, 40), 255)
    ImageDraw.Draw(page).text((10, 10), "the harvest was late", fill=0)
    page.resize((1200, 160), Image.Resampling.BICUBIC).save(sources / "scan.png")
    write_files(sources, {"1.csv": "key,words\n7,outdatedword\n8,see https://example.org/a\n",
                          "2.csv": "key,words\n7,current\n"})
    (tmp_path / "job.toml").write_text('[records]\nrows = true\nkey = "key"\n'
                                       '[fields.key]\ncolumn = "key"\ntype = "exact"\n')
    job = ["--job", tmp_path / "job.toml", "--set=ocr.enabled=false"]
    index.build(sources, *job, "--natives")
    hidden = sources.rename(tmp_path / "hidden")
    run("ocr", index.folder, "*", "--ranks", 1)
    hidden.rename(sources)
    before = sorted(index.items("--fields", "id,status,meta,text"), key=str)
    run("reindex", index.folder, "--ranks", 1, "--set=entities.enabled=true")
    assert sorted(index.items("--fields", "id,status,meta,text"), key=str) == before
    assert [index.count(query) for query in ("harvest", "current", "outdatedword")] == [1, 1, 0]
    assert "example.org/a" in str(index.items("--fields", "entities"))
    assert index.build(sources, *job).summary["files_read"] == 0
    index.assert_whole()
