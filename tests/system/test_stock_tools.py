"""Xapian's tools, h5py and zstd read what Windrow writes."""

import json
import re

import h5py
import pytest

from program import Index, output_of, settings
from samples import zstd


def quest_count(index, query):
    shown = output_of("--db", index.folder / "fulltext", "--stemmer=none", "--msize=1000", query,
                      program="quest")
    return len(re.findall(r"^\d+: \[", shown, re.MULTILINE))


def assert_xapian_check_passes(index):
    for path in [index.folder / "fulltext", *(index.folder / "segments").iterdir()]:
        assert "No errors found" in output_of(path, program="xapian-check")


def catalog_rows(path):
    with h5py.File(path, "r") as part:
        columns = {name: [bytes(row).hex() if row.any() else None for row in part[name][:]]
                   for name in ("id", "parent", "family", "md5", "sha1", "sha256")}
        for name in ("source", "path", "type", "reason", "custodian", "meta"):
            offsets, text = part[f"{name}_offsets"][:], part[f"{name}_bytes"][:].tobytes()
            columns[name] = [text[begin:end].decode() or None for begin, end in zip(offsets, offsets[1:])]
        for name in ("kind", "status"):
            labels = {number: label for label, number in h5py.check_enum_dtype(part[name].dtype).items()}
            columns[name] = [labels[number] for number in part[name][:]]
        columns |= {name: part[name][:].tolist() for name in ("size", "children")}
    columns["meta"] = [json.loads(text) for text in columns["meta"]]
    return [dict(zip(columns, row)) for row in zip(*columns.values())]


@pytest.fixture(scope="module", params=[4_000_000_000, 8000], ids=["one segment", "several segments"])
def built(request, tmp_path_factory, collection):
    work = settings("work", batch_files=3, slice_size="4K", segment_words=request.param)
    return Index(tmp_path_factory.mktemp("stock")).build(collection, *work, ranks=3)


def test_xapian_check_passes(built):
    assert_xapian_check_passes(built)


@pytest.mark.parametrize("query", ['"bababa babake"', '"babake bababa bababa"', "serial7", "lilili"])
def test_quest_finds_what_search_finds(built, query):
    assert quest_count(built, query) == built.count(query) > 0


@pytest.mark.parametrize("ranks", [1, 3])
def test_an_index_of_nothing_opens_everywhere(index, sources, ranks):
    index.build(sources, ranks=ranks)
    assert_xapian_check_passes(index)
    assert quest_count(index, '"any phrase"') == index.count("*") == 0
    assert index.items() == index.search("word*") == index.email("a*") == []
    index.assert_whole()


def test_h5py_reads_the_same_items(built):
    rows = [row for path in (built.folder / "catalog").iterdir() for row in catalog_rows(path)]
    items = {item["id"]: item for item in built.items()}
    assert sorted(row["id"] for row in rows) == sorted(items)
    for row in rows:
        assert row == {key: items[row["id"]][key] for key in row}


def test_zstd_reads_the_text(built, collection):
    stored = b"".join(zstd(path.read_bytes(), "-d") for path in (built.folder / "text").iterdir())
    assert [path for path in collection.rglob("*.txt") if path.read_bytes() not in stored] == []
