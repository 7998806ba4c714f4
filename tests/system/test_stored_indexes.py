"""The indexes that releases made, as tests/indexes/make describes them, open whole in this version."""

import hashlib
import tarfile

import pytest

from mounts import with_mounts
from program import CHECKOUT, Index, json_of, run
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


@pytest.fixture(params=sorted(CHECKOUT.glob("tests/indexes/*.tar.xz")), ids=lambda path: path.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path)
    return Index(tmp_path / "index")


def assert_is_as_it_was_made(index):
    index.assert_whole()
    items = index.by_path()
    assert {path: item["custodian"] for path, item in items.items()} == CUSTODIANS
    assert {query: index.paths(query) for query in HITS} == HITS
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
    assert len(stored.segments()) == 3
    assert_is_as_it_was_made(stored)
    with Server(stored) as server:
        picture = server.call("GET", f"/items/{stored.by_path()['scan.png']['id']}/thumbnail").body
    assert picture.startswith(b"\xff\xd8")


def test_it_can_be_rebuilt(stored):
    run("reindex", stored.folder, "--ranks", 2)
    assert_is_as_it_was_made(stored)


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
