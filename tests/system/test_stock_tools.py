"""Xapian's tools, h5py and zstd read what Windrow writes."""

import json
import re
from fnmatch import fnmatchcase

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


def strings_of(part, name, count):
    if f"{name}_bytes" not in part:
        return [b""] * count
    offsets, text = part[f"{name}_offsets"][:], part[f"{name}_bytes"][:].tobytes()
    return [text[begin:end] for begin, end in zip(offsets, offsets[1:])]


def catalog_rows(path):
    """As docs/index-format.md describes the columns."""
    with h5py.File(path, "r") as part:
        rows = len(part["id"]) if "id" in part else 0

        def numbers(name):
            return part[name][:].tolist() if name in part else [0] * rows

        def looked_up(name):
            values = strings_of(part, f"{name}_values", 1)
            return [values[code] for code in numbers(f"{name}_codes")]

        columns = {name: [bytes(row).hex() if row and any(row) else None for row in numbers(name)]
                   for name in ("id", "md5", "sha1", "sha256")}
        columns["parent"] = [each.hex() or None for each in looked_up("parent")]
        columns["family"] = [each.hex() or own for each, own in zip(looked_up("family"), columns["id"])]
        for name in ("source", "type", "reason", "custodian"):
            columns[name] = [each.decode() or None for each in looked_up(name)]
        columns["path"] = [each.decode() for each in strings_of(part, "path", rows)]
        columns["meta"] = [json.loads(each or "{}") for each in strings_of(part, "meta", rows)]
        for name in ("kind", "status") if rows else ():
            labels = {number: label for label, number in h5py.check_enum_dtype(part[name].dtype).items()}
            columns[name] = [labels[number] for number in part[name][:]]
        columns |= {name: numbers(name) for name in ("size", "children")}
    return [dict(zip(columns, row)) for row in zip(*columns.values())]


@pytest.fixture(scope="module", params=[(3, 4_000_000_000), (3, 8000), (7, 4_000_000_000)],
                ids=["one segment", "several segments", "joined runs"])
def built(request, tmp_path_factory, collection):
    ranks, words = request.param
    work = settings("work", batch_files=3, slice_size="4K", segment_words=words)
    return Index(tmp_path_factory.mktemp("stock")).build(collection, *work, ranks=ranks)


@pytest.fixture(scope="module")
def full(tmp_path_factory, collection):
    return Index(tmp_path_factory.mktemp("full")).build(collection, "--set=index.xapian=full", ranks=3)


def test_xapian_check_passes(built):
    assert_xapian_check_passes(built)


@pytest.mark.parametrize("query", ["serial7", "lilili", "+bababa +babake"])
def test_quest_finds_the_words_that_search_finds(built, query):
    assert quest_count(built, query) == built.count(query.replace("+", "")) > 0


def test_xapian_has_the_fields_and_the_ids(built):
    message = built.search("kind:message")[0]
    listed = output_of("-d", "-t", "XKmessage", built.folder / "fulltext", program="xapian-delve")
    assert listed.count("id=") == built.count("kind:message")
    assert f"id={message['id']}" in listed


@pytest.mark.parametrize("query", ['"bababa babake"', '"babake bababa bababa"'])
def test_quest_finds_phrases_in_a_full_index(full, query):
    assert quest_count(full, query) == full.count(query) > 0


def test_a_full_index_has_digests_and_paths_in_xapian_and_answers_as_a_compact_one(full, reference_answers):
    [item] = [item for item in full.items() if item["path"] == "mail.mbox"]
    listed = output_of("-d", "-t", f"XSA{item['sha1']}", full.folder / "fulltext", program="xapian-delve")
    assert f"id={item['id']}\nsource={item['source']}\npath=mail.mbox" in listed
    assert_xapian_check_passes(full)
    full.assert_answers(reference_answers)


@pytest.mark.parametrize("digest", ["md5", "sha1", "sha256"])
def test_both_kinds_find_a_digest_and_its_parts(reference, full, digest):
    items = reference.items()
    for item in {item["kind"]: item for item in items}.values():
        whole = item[digest]
        wildcards = f"{whole[:3]}*", f"*{whole[-2:]}", f"{whole[:-1]}?"
        for pattern in whole, whole.upper(), *wildcards, f"{whole[:8]}x":
            expected = sorted(each["path"] for each in items if fnmatchcase(each[digest], pattern.lower()))
            assert reference.paths(f"{digest}:{pattern}") == full.paths(f"{digest}:{pattern}") == expected


def test_reindex_turns_either_kind_into_the_other(index, collection, reference_answers):
    index.build(collection)
    for kind, positions in ("full", "position.glass"), ("compact", "positions-00.bits"):
        output_of("reindex", index.folder, "--ranks=1", f"--set=index.xapian={kind}")
        assert [path.name for path in index.folder.glob("segments/*/position*")] == [positions]
        index.assert_answers(reference_answers)


@pytest.mark.parametrize("ranks", [1, 3])
def test_an_index_of_nothing_opens_everywhere(index, sources, ranks):
    index.build(sources, ranks=ranks)
    assert_xapian_check_passes(index)
    assert quest_count(index, '"any phrase"') == index.count("*") == 0
    assert index.items() == index.search("word*") == index.email("a*") == []
    index.assert_whole()


@pytest.mark.usefixtures("fresh_times")
def test_h5py_reads_the_same_items(built):
    rows = [row for path in (built.folder / "catalog").iterdir() for row in catalog_rows(path)]
    items = {item["id"]: item for item in built.items()}
    assert sorted(row["id"] for row in rows) == sorted(items)
    for row in rows:
        assert row == {key: items[row["id"]][key] for key in row}


def test_zstd_reads_the_text(built, collection):
    stored = b"".join(zstd(path.read_bytes(), "-d") for path in (built.folder / "text").iterdir())
    assert [path for path in collection.rglob("*.txt") if path.read_bytes() not in stored] == []
