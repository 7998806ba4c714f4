"""The Python package, as pip installs it, against the commands."""

import collections
import concurrent.futures
import importlib
import os

import pytest

from program import WINDROW, json_of
from samples import QUERIES, write_files


@pytest.fixture
def windrow(python_package, monkeypatch):
    monkeypatch.syspath_prepend(python_package)
    monkeypatch.setenv("WINDROW", str(WINDROW))
    return importlib.import_module("windrow")


def test_searches_equal_the_commands(windrow, reference):
    index = windrow.open(reference.folder)
    for query in QUERIES:
        expected = reference.search(query, "--fields=id,score,snippet")
        hits = index.search(query, limit=None)
        assert [(hit.id, hit.snippet) for hit in hits] == [(hit["id"], hit["snippet"]) for hit in expected]
        assert [hit.score for hit in hits] == pytest.approx([hit["score"] for hit in expected], abs=1e-3)
        assert index.count(query) == len(expected)
        assert [hit.id for hit in index.search(query, 2, start=1)] == [hit["id"] for hit in expected[1:3]]
    assert index.count(windrow.Query("*", within="kind:message")) == reference.count("kind:message")


def test_items_text_addresses_and_terms_equal_the_commands(windrow, reference):
    index = windrow.open(reference.folder)
    expected = {item["id"]: item for item in reference.items("--fields=id,path,size,text")}
    assert {item.id: (item.path, item.size) for item in index.items()} == {
        id: (item["path"], item["size"]) for id, item in expected.items()}
    assert dict(index.texts()) == {id: item["text"] for id, item in expected.items()}
    assert index.frame(fields=[
        "path", "size", "text"]).reset_index().set_index("id", drop=False).to_dict("index") == expected
    assert [(each.address, each.id) for each in index.addresses("@*.org")] == [
        (each["address"], each["id"]) for each in reference.email("@*.org")] != []
    assert len(index.addresses("@*.org", limit=2)) == 2 and len(index) == len(expected)
    assert [each._asdict() for each in index.terms(limit=50)] == json_of("terms", reference.folder,
                                                                         "--limit=50")


def test_a_job_a_matrix_and_columns(windrow, tmp_path):
    texts = {"a.txt": "Rye oat rye", "b.txt": "oat millet", os.fsdecode(b"c\xff.txt"): "barley"}
    windrow.start_job(write_files(tmp_path / "sources", texts), tmp_path / "index", ranks=2,
                      settings={"ocr.enabled": False}).wait()
    index = windrow.open(tmp_path / "index")
    matrix, frame = index.matrix(), index.frame(fields=["source"])
    assert matrix.terms == ["barley", "millet", "oat", "rye"] and matrix.ids == list(frame.index)
    for source, row in zip(frame.source, matrix.toarray()):
        counts = collections.Counter(texts[os.path.basename(source)].lower().split())
        assert list(row) == [counts[term] for term in matrix.terms]
    assert index.matrix(least_documents=2).terms == ["oat"] and index.matrix("absent").shape == (0, 0)

    frame["label"] = ['a, "quoted"\tone', None, "=plain"]
    frame["weight"] = [0.5, 1e-7, float("nan")]
    index.write_columns(frame[["label", "weight"]])
    stored = index.frame(fields=["label", "weight"])
    assert list(stored.label) == ['a, "quoted"\tone', None, "=plain"] and list(stored.weight[:2]) == [
        0.5, 1e-7]
    assert index.count("weight:0.1..1") == 1


def test_errors(windrow, reference, tmp_path):
    index = windrow.open(reference.folder)
    with pytest.raises(windrow.QueryError):
        index.count("(barley")
    with pytest.raises(windrow.UsageError, match="colour"):
        index.frame(fields=["colour"])
    with pytest.raises(KeyError):
        index["absent"]
    with pytest.raises(windrow.Error, match="absent"):
        windrow.open(tmp_path / "absent")
    with pytest.raises(windrow.UsageError, match="colour"):
        windrow.start_job(tmp_path, tmp_path / "index", settings={"colour": 1}).wait()


def test_threads_share_an_index(windrow, reference):
    index = windrow.open(reference.folder)

    def ask(query):
        return index.count(query), len(index.addresses("@*.org", limit=20))
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, QUERIES * 5)) == list(map(ask, QUERIES)) * 5
