"""A damaged index is reported, and never passes for whole."""

import json
import os
import shutil

import pytest

from program import Index, json_of, output_of, refusal, run
from samples import flip_byte, mixed_collection

STORED_FILES = ["catalog/*", "text/*", "removed/*", "segments/*/postlist.glass", "segments/*/positions-*",
                "segments/*/docdata.glass", "segments/*/iamglass", "segments/*/vocabulary-*",
                "segments/*/addresses-*", "segments/*/lookup-*"]
HARMS = {"missing": os.remove, "cut": lambda path: os.truncate(path, path.stat().st_size // 2),
         "changed": flip_byte}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    sources = mixed_collection(tmp_path_factory.mktemp("sources"), seed=5)
    index = Index(tmp_path_factory.mktemp("sound")).build(sources)
    (sources / "long.txt").write_text("shorter now")
    return index.build(sources)


@pytest.fixture
def copy(sound, index):
    shutil.copytree(sound.folder, index.folder)
    return index


def test_the_stored_text_alone_rebuilds_the_postings(index, sources):
    index.build(mixed_collection(sources, seed=6), ranks=2)
    shutil.rmtree(sources)
    [verdict] = json_of("verify", index.folder, "--postings")
    assert (verdict["ok"], verdict["items"]) == (True, index.summary["items"])
    assert "is whole" in output_of("verify", index.folder)


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("pattern", STORED_FILES)
def test_verify_names_the_damaged_file_and_no_command_crashes(copy, pattern, harm):
    path = min(copy.folder.glob(pattern))
    HARMS[harm](path)
    problem, verdict = json_of("verify", copy.folder, status=1)
    assert str(path) in problem["problem"]
    assert not verdict["ok"]
    for command, *rest in [("search", '"bababa babake" OR ke*'), ("email", "@*.org"), ("items",)]:
        result = run(command, copy.folder, *rest, status=None)
        assert (result.returncode, result.stderr.count("\n")) in [(0, 0), (1, 1)], result.stderr


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", ["manifest.json", "fulltext"])
def test_verify_checks_the_files_that_list_the_segments(copy, name, harm):
    HARMS[harm](copy.folder / name)
    assert run("verify", copy.folder, status=1).stderr.count("\n") == 1


@pytest.mark.parametrize("pattern", STORED_FILES)
def test_an_index_that_lacks_a_file_is_refused_even_by_a_query_that_would_not_read_it(copy, pattern):
    path = min(copy.folder.glob(pattern))
    path.unlink()
    assert f"{path} is missing" in refusal("search", copy.folder, "absent", "--count", status=1)


def test_verify_reports_every_damaged_file(copy):
    for pattern in STORED_FILES:
        flip_byte(min(copy.folder.glob(pattern)))
    assert json_of("verify", copy.folder, status=1)[-1]["problems"] == len(STORED_FILES)


def test_postings_that_differ_from_the_text_are_found(index_of):
    index, other = index_of({"a": "one two three"}), index_of({"a": "two one three"})
    # With its checksum in the manifest, the foreign table is wrong only in its meaning.
    manifest = json.loads((index.folder / "manifest.json").read_text())
    for ours, theirs in zip(manifest["segments"][0]["positions"], other.segments()[0]["positions"]):
        shutil.copy(other.folder / theirs["path"], index.folder / ours["path"])
        ours.update(theirs)
    (index.folder / "manifest.json").write_text(json.dumps(manifest))
    assert json_of("verify", index.folder)[-1]["ok"]
    for ranks in 1, 3:
        problem, verdict = json_of("verify", index.folder, "--postings", "--ranks", ranks, status=1)
        assert "(a) is not indexed as its stored text says" in problem["problem"] and not verdict["ok"]


def test_an_index_from_a_later_release_is_refused(copy, sources):
    manifest = copy.folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 999}))
    assert "newer release" in refusal("search", copy.folder, "word", status=1)
    assert "newer release" in refusal(*copy.job(sources), status=1)


def test_an_index_of_the_first_format_is_refused(copy):
    manifest = copy.folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 1}))
    assert "index its sources again" in refusal("search", copy.folder, "word", status=1)


def test_a_side_column_is_kept_by_updates_and_reindex_and_is_verified(index_of, sources):
    index = index_of({"a": "one"})
    # No command writes a side column yet, so a copy of one of the index's own tables serves as its file.
    table = index.segments()[0]["tables"][-1]
    path = shutil.copy(index.folder / table["path"], index.folder / "columns/0001-tag.table")
    columns = [{"name": "tag", "type": "bytes", "tables": [table | {"path": "columns/0001-tag.table"}]}]
    manifest = index.folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"side_columns": columns}))

    (sources / "a").write_text("one and two")
    assert index.build(sources).count("two") == 1
    run("reindex", index.folder, "--ranks", 2)
    assert json.loads(manifest.read_text())["side_columns"] == columns
    index.assert_whole()
    flip_byte(path)
    assert str(path) in json_of("verify", index.folder, status=1)[0]["problem"]
