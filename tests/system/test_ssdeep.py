"""ssdeep hashes, and the search by their likeness, against the ssdeep program."""

import csv
import random

import pytest

from deliveries import read_dat
from disk_samples import shell
from program import Index, refusal, run
from samples import mbox, numbered_messages, prose, write_files, zip_of


def rows_of(command, folder):
    return [row for row in csv.reader(shell(command, folder).decode().splitlines()) if row]


def hashes_by_ssdeep(folder):
    return {name: hashed for hashed, name in rows_of("ssdeep -sb *", folder)[1:]}


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    chance = random.Random(1)
    text = prose(chance, 400)
    folder = tmp_path_factory.mktemp("ssdeep")
    sources = write_files(folder / "sources", {
        "whole": text, "copy": text, "edited": text[:5000] + "an insertion" + text[5000:],
        "half": text[:len(text) // 2], "longer": text + prose(chance, 400), "other": prose(chance, 400),
        "empty": "", "tiny": "ab", "tiny-copy": "ab",
        "runs": "abcdefg\n" * 3000, "more-runs": "abcdefg\n" * 3100,
        "large": chance.randbytes(3 << 20), "box": mbox(numbered_messages(chance, 200)),
        "a.zip": zip_of({"member": text})})
    index = Index(folder / "index").build(sources)
    assert "--ssdeep" in refusal("search", index.folder, "ssdeep:3:ab:cd", status=2)
    return index.build(sources, "--ssdeep", "--set=work.slice_size=64K", ranks=2), sources


def test_each_item_has_the_hash_that_ssdeep_prints(case, tmp_path):
    index, sources = case
    items, expected = index.by_path(), hashes_by_ssdeep(sources)
    assert {name: items[name]["meta"]["ssdeep"] for name in expected} == expected
    assert all("ssdeep" in item["meta"] for item in items.values())
    run("export", index.folder, "name:member", "-o", tmp_path / "VOL", "--fields", "BEGBATES,SSDEEP")
    assert [row["SSDEEP"] for row in read_dat(tmp_path / "VOL")] == [expected["whole"]]


def test_likeness_finds_the_pairs_that_ssdeep_does(case):
    index, sources = case
    hashes = hashes_by_ssdeep(sources)
    scores = {name: {name: 100} for name in hashes}
    for first, second, score in rows_of("ssdeep -sbcd *", sources):
        scores[first][second] = scores[second][first] = int(score)
    assert len(set(scores["whole"].values())) > 2
    run("reindex", index.folder, "--ranks", 1)
    for name, hashed in hashes.items():
        assert set(index.paths(f"ssdeep:{hashed}")) & hashes.keys() == scores[name].keys(), name
    whole = index.by_path()["whole"]["id"]
    for least in (scores["whole"]["half"], scores["whole"]["half"] + 1):
        assert set(index.paths(f"ssdeep:{whole}~{least}")) == {"a.zip!/member"} | {
            name for name, score in scores["whole"].items() if score >= least}
    index.assert_whole()


@pytest.mark.parametrize("value, problem", [("barley", "takes an item's id"), ("3:a:b~0", "from 1 to 100"),
                                            ("0" * 31 + "1", "has no item")])
def test_a_wrong_value_is_refused(case, value, problem):
    assert problem in run("search", case[0].folder, f"ssdeep:{value}", status=2).stderr
