"""Which of several duplicates is kept."""

import os

from deliveries import columns, read_dat
from program import json_of, refusal, run
from samples import message, write_files
from server import Server

LETTER = {"letter.eml": message("The turbine is late.", {"plan.txt": "Three weeks."})}


def kept_by(index):
    [hit] = index.search("turbine", "--unique", "--fields", "custodian")
    return hit["custodian"]


def add(index, folder, name, *options, ranks=1):
    index.build(write_files(folder / name, LETTER), "--custodian", name, *options, ranks=ranks)


def test_the_copy_that_was_indexed_first_stays(index, tmp_path):
    # Enough loose duplicates that the journal is read whole, and not source by source.
    files = {f"{number}.txt": f"memo {number}" for number in range(20)}
    for name, ranks in ("mia", 2), ("bob", 1), ("ann", 1):
        write_files(tmp_path / name, files)
        add(index, tmp_path, name, ranks=ranks)
        assert kept_by(index) == "mia"
    assert [hit["custodian"] for hit in index.search("memo", "--unique")] == ["mia"] * 20

    os.utime(tmp_path / "mia" / "letter.eml", (1, 1))
    (tmp_path / "mia" / "0.txt").unlink()
    index.build(tmp_path / "mia", "--prune")
    assert kept_by(index) == "mia"
    run("reindex", index.folder, "--ranks", 2)
    assert kept_by(index) == "mia"

    (tmp_path / "mia" / "letter.eml").unlink()
    index.build(tmp_path / "mia", "--prune")
    assert kept_by(index) == "bob"
    add(index, tmp_path, "mia")
    assert kept_by(index) == "bob"


def test_every_command_obeys_the_priority(index, tmp_path):
    assert "does not exist" in refusal(*index.job("--priority", "bob"), status=1)
    add(index, tmp_path, "ann")
    add(index, tmp_path, "bob", "--priority", "Bob,ann")
    add(index, tmp_path, "Lee, Cy")
    assert kept_by(index) == "bob"

    index.build("--priority", "Lee, Cy")
    assert kept_by(index) == "Lee, Cy"
    [shown] = json_of("show", index.folder, index.search("turbine")[0]["id"])
    assert columns(shown["copies"], "custodian", "kept") == [
        ("Lee, Cy", True), ("ann", False), ("bob", False)]
    assert [(line["custodian"], line["to_review"]) for line in json_of("report", index.folder)
            if line["section"] == "custodian"] == [("Lee, Cy", 2), ("ann", 0), ("bob", 0)]
    run("export", index.folder, "turbine", "-o", tmp_path / "out")
    assert columns(read_dat(tmp_path / "out"), "CUSTODIAN") == ["Lee, Cy"] * 2
    with Server(index) as server:
        found = server.get("/search", q="turbine", unique="true")
        assert columns(found["hits"], "custodian") == ["Lee, Cy"]

    log = run(*index.job("--priority", "bobb", "--priority", "bob")).stderr
    assert 'no custodian `bobb`; the nearest are "bob"' in log
    assert kept_by(index) == "bob"
    index.build("--priority", "")
    assert kept_by(index) == "ann"
