"""The indexes that releases made, as tests/indexes/make describes them, open whole in this version."""

import hashlib
import json
import tarfile

import pytest

from deliveries import read_delivery
from mounts import with_mounts
from program import CHECKOUT, Index, json_of, refusal, run
from samples import write_files
from server import Server

MAIL = ["", "!/0.eml", "!/425.eml", "!/425.eml!/terms.zip", "!/425.eml!/terms.zip!/terms.txt"]
CUSTODIANS = {
    **dict.fromkeys([*(f"inbox.mbox{path}" for path in MAIL), "almanac.html", "ledger.txt", "growers.csv",
                     "growers.csv!/record 1", "growers.csv!/record 2"], "Ann"),
    **dict.fromkeys([*(f"copy.mbox{path}" for path in MAIL), "scan.png", "tally.txt"], "Bob")}
TALLY = "".join(f"Row {row} of the tally gives sheaf{row} to the barn.\n" for row in range(1, 401))
TALLY += "Counted by clerk@example.net, phone +1 713 555 0142.\n"
HITS = {
    '"late harvest" w/10 pric* custodian:ann': ["inbox.mbox!/0.eml", f"inbox.mbox{MAIL[-1]}"],
    "from:@mill.example.com date:2024-09-02": ["copy.mbox!/425.eml", "inbox.mbox!/425.eml"],
    "title:almanac": ["almanac.html"],
    'muller farm:"three oaks"': ["growers.csv!/record 1"],
    "flag:ocr meadow": ["scan.png"],
    # The first and the last part of a long text.
    "sheaf1 sheaf400 phone:0142": ["tally.txt"],
    "ledger": ["ledger.txt"],
    # Only removed rows have these.
    "old OR withdrawn": [],
}


# The stored indexes hold these from 0.4.0 on. They have the custodian Cy.
HITS_IN_FORMATS = {
    "spelt": ["accounts.pdf!/yields.txt"],
    "oxen OR oats": ["encoded.eml!/hay.zip!/hay.txt", "encoded.eml!/oats.txt"],
    "paddock": ["large-sectors.img!/partition-1/leases.zip!/lease.txt"],
    "vintners": ["minutes.doc"],
    "granary": ["store.pst!/Inbox/2097188.eml"],
    "weavers": ["store.pst!/Recovered/2097220-0.eml!/attached.txt"],
}


def unpack(name, folder):
    with tarfile.open(CHECKOUT / "tests" / "indexes" / f"{name}.tar.xz") as archive:
        archive.extractall(folder)
    return Index(folder / "index")


@pytest.fixture(params=sorted(path.name[:-7] for path in CHECKOUT.glob("tests/indexes/*[0-9].tar.xz")))
def stored(request, tmp_path):
    return unpack(request.param, tmp_path)


def items_as_released(index):
    return [json.loads(line) for line in (index.folder.parent / "items.jsonl").read_text().splitlines()]


def assert_gives_all_natives(index, delivery):
    items = index.items()
    for item in items:
        assert hashlib.sha256(index.native(item)).hexdigest() == item["sha256"], item["path"]
    run("export", index.folder, "*", "-o", delivery)
    assert {row["SHA256HASH"] for row in read_delivery(delivery)} >= {
        item["sha256"] for item in items if item["kind"] != "container"}


def assert_is_as_it_was_made(index):
    index.assert_whole()
    items = index.by_path()
    assert {path: item["custodian"] for path, item in items.items()
            if item["custodian"] != "Cy"} == CUSTODIANS
    assert {query: index.paths(f"({query}) NOT custodian:cy") for query in HITS} == HITS
    assert [(line["number"], line["record"]) for line in index.email("clerk*")] == [
        (401, TALLY.splitlines()[-1])]
    assert (len(index.email("present@example.org")), len(index.email("former@example.org"))) == (1, 0)
    assert index.text(items["tally.txt"]) == TALLY
    for item in (items["tally.txt"], items[f"copy.mbox{MAIL[-1]}"]):
        assert hashlib.sha256(index.native(item)).hexdigest() == item["sha256"]
    [shown] = json_of("show", index.folder, items["inbox.mbox!/425.eml"]["id"])
    assert sorted(copy["custodian"] for copy in shown["copies"]) == ["Ann", "Bob"]
    assert "inbox.mbox!/0.eml" in index.paths(f"thread:{shown['id']}")
    assert index.status()["state"] == "done"


def test_it_answers_as_it_did(stored):
    assert len(stored.segments()) >= 3
    assert_is_as_it_was_made(stored)
    with Server(stored) as server:
        picture = server.call("GET", f"/items/{stored.by_path()['scan.png']['id']}/thumbnail").body
    assert picture.startswith(b"\xff\xd8")


def test_all_its_natives_can_be_fetched_and_exported(stored, tmp_path):
    assert_gives_all_natives(stored, tmp_path / "VOL1")


def test_it_can_be_migrated(stored):
    run("migrate", stored.folder, "--ranks", 2)
    assert_is_as_it_was_made(stored)


def test_it_can_be_rebuilt(stored):
    run("reindex", stored.folder, "--ranks", 2)
    assert_is_as_it_was_made(stored)


def test_it_stays_a_full_index_until_it_is_made_compact(stored, sources):
    job = write_files(sources, {"job.toml": "[index]\npositions = true\n", "new/a.txt": "threshed today"})
    stored.build(sources / "new", "--job", job / "job.toml")
    assert all(any("position.glass" in file["path"] for file in each["fulltext"])
               for each in stored.segments())
    run("reindex", stored.folder, "--ranks", 2, "--set=index.xapian=compact")
    assert list(stored.folder.glob("segments/*/position.glass")) == []
    assert stored.paths('"threshed today"') == ["a.txt"]
    stored.assert_whole()


def test_it_can_be_updated(stored, sources):
    before = stored.by_path()
    write_files(sources, {"later/tally.txt": "A shorter count.\n", "later/new.txt": "Threshed today.\n",
                          "later/copy.mbox": stored.native(before["copy.mbox"])})
    stored.build("/mnt/later", "--prune", ranks=2, launcher=with_mounts(["--bind", sources, "/mnt"]))
    stored.assert_whole()
    after = stored.by_path()
    assert after.keys() ^ before.keys() == {"scan.png", "new.txt"}
    assert all(after[path]["id"] == before[path]["id"] for path in after.keys() & before.keys())
    assert stored.paths("shorter OR threshed") == ["new.txt", "tally.txt"] and stored.count("sheaf1") == 0
    # What this version derives from the same mail agrees with what was stored.
    assert len(stored.search("from:ann@example.org", "--unique")) == 1


def test_the_items_of_0_4_0_are_those_that_it_listed(tmp_path):
    index = unpack("0.4.0", tmp_path)
    assert index.items() == items_as_released(index)
    assert {query: index.paths(query) for query in HITS_IN_FORMATS} == HITS_IN_FORMATS
    assert index.paths("pasture OR orchard") == ["minutes.doc!/picture-1", "minutes.doc!/picture-2"]


def test_a_migration_from_0_4_0_reads_just_what_has_changed_since(tmp_path):
    index = unpack("0.4.0", tmp_path)
    [summary] = json_of("migrate", index.folder, "--ranks", 1, "--set=ocr.enabled=false")
    read = index.ranks_by_path(index.folder.glob("catalog/0005-*"))
    assert {path for path in read if "!" not in path} == {
        "inbox.mbox", "copy.mbox", "growers.csv", "encoded.eml", "large-sectors.img", "minutes.doc",
        "store.pst", "scan.png",
        # The job splits tables into records, and more texts now count as tables.
        "almanac.html", "ledger.txt", "tally.txt", "accounts.pdf"}
    assert summary["files_unchanged"] == 0
    assert sorted((item["sha256"], item["status"], item["custodian"]) for item in index.items()) == sorted(
        (item["sha256"], item["status"], item["custodian"]) for item in items_as_released(index))
    assert {query: index.paths(query) for query in HITS_IN_FORMATS} == HITS_IN_FORMATS
    # The picture has another number now, and keeps its recognised text and its thumbnail.
    [picture] = index.search("pasture")
    assert picture["path"] == "minutes.doc!/picture-2"
    with Server(index) as server:
        assert server.call("GET", f"/items/{picture['id']}/thumbnail").body.startswith(b"\xff\xd8")


def test_a_native_that_is_now_built_differently_is_refused_until_it_is_migrated(tmp_path):
    index = unpack("0.4.0-damaged", tmp_path)
    deleted = "store.pst!/Recovered/2097220-0.eml"
    items = index.by_path()
    advice = f"`windrow migrate {index.folder}`"
    assert advice in refusal("show", index.folder, items[deleted]["id"], "--native", status=1)
    assert advice in run("export", index.folder, "*", "-o", tmp_path / "VOL1", status=1).stderr
    assert index.native(items[f"{deleted}!/attached.txt"]) == b"The barley was SPOILED by damp."
    run("migrate", index.folder, "--ranks", 1)
    assert index.statuses()[f"{deleted}!/attached.txt"] == "partial"
    assert_gives_all_natives(index, tmp_path / "VOL2")
