"""The three custodians of test_ediscovery.py, with all that a real matter adds: a mail store, chats, a disk
image and the other side's production. Every count is worked out in the table below."""

import os
import re
import time
import zipfile

import pytest

from chat_samples import slack
from deliveries import columns, read_csv, read_delivery, stdout_of
from disk_samples import evidence_disk
from production_samples import Produced, write_production
from program import Index, json_of, run
from samples import write_files, zip_of
from scans import pdf_of, typed_page
from test_deleted_data import times_by_fls
from test_ediscovery import COLLECTIONS, MEMO
from test_file_times import JUNE_2002, times_by_stat, times_of, utc
from test_mail_properties import DELIVERED, write_store

# Custodian  Source            Documents, with attachments in brackets     Their families' years
# Ann        ann.mbox          Plan (1), Advice (1), Holiday               2001
#            memo.txt          1                                           2002
#            archive/old.pst   1, and 1 deleted                            2001, none
#            papers.zip        1                                           1998
# Bob        bob.mbox          Plan (1), Lunch                             2001
#            copy of memo.txt  1                                           2002
#            photo.jpg         1, which is a PDF                           2002
#            slack.zip         2 days in Chicago (1), and 2 lists          2022, none
# Cy         cy.zip            Plan (1), Lunch, Forward (1), Holiday, Minutes (3)   2001
#            laptop.img        ledger, draft, recycled file and its record 2002
#                              carved minutes, slack
# THEM       VOL01.dat         a message (1), and a copy of the memo       1999, none
OPTIONS = ["--carve", "--slack", "--ssdeep", "--set=timezone=America/Chicago"]
THEIRS = [Produced({"From": "dee@example.net", "Subject": "Offer", "Date Sent": "12/31/1999"},
                   text="a widget offer",
                   attachments=[Produced({"File Name": "terms.txt"}, native="rebate terms")]),
          Produced(native=MEMO)]


def collect(folder):
    more = {"Ann": {}, "Cy": {"laptop.img": evidence_disk()},
            "Bob": {"slack.zip": zip_of(slack()), "photo.jpg": pdf_of([typed_page("the accounts")])}}
    for name, files in COLLECTIONS.items():
        write_files(folder / name, files | more[name])
    with zipfile.ZipFile(folder / "Ann/papers.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("old.txt", (1998, 7, 1, 23, 30, 0)), "last year's paper")
    write_store(write_files(folder / "Ann/archive", {}) / "old.pst",
                f"the orchard\tStored\tann@example.org\tbob@example.org\t0E060040={DELIVERED}\t00170003=2")
    for path in folder.rglob("*.*"):
        os.utime(path, (JUNE_2002, JUNE_2002))
    return folder


def index_matter(top):
    """Bob comes first, so that the order of arrival is not that of the names."""
    evidence, index = collect(top / "evidence"), Index(top / "index")
    for name in "Bob", "Ann", "Cy":
        index.build(evidence / name, "--custodian", name, *OPTIONS)
    return index.build("--load-file", write_production(top / "received", THEIRS), "--custodian", "THEM")


@pytest.fixture(scope="module")
def matter(tmp_path_factory, shared_indexes):
    shared_indexes.append(index_matter(tmp_path_factory.mktemp("matter")))
    return shared_indexes[-1]


def test_dates_are_those_of_stat_unzip_fls_and_pffexport(matter, tmp_path, fresh_times):
    items, evidence = matter.by_path(), matter.folder.parent / "evidence"
    by_stat = times_by_stat(evidence / "Ann/memo.txt")
    assert times_of(items["memo.txt"]) == by_stat | {"accessed": utc(JUNE_2002)}

    def in_utc(local):
        return stdout_of("date", "-ud", f'TZ="America/Chicago" {local}', "+%FT%TZ").strip()

    [stamp] = re.findall(r"(\d{8})\.(\d\d)(\d\d)(\d\d) old.txt",
                         stdout_of("unzip", "-ZT", evidence / "Ann/papers.zip"))
    assert items["papers.zip!/old.txt"]["meta"]["modified"] == in_utc("{} {}:{}:{}".format(*stamp))
    assert times_of(items["laptop.img!/ledger.txt"]) == {
        name: in_utc(clock[:-1])
        for name, clock in times_by_fls(evidence / "Cy/laptop.img", "ledger.txt").items()}

    stdout_of("pffexport", "-t", tmp_path / "old", evidence / "Ann/archive/old.pst")
    listed = (tmp_path / "old.export/Inbox/Message00001/OutlookHeaders.txt").read_text()
    delivered = time.strptime(re.search(r"Delivery time:\t+(.+)\.\d+ UTC", listed)[1], "%b %d, %Y %H:%M:%S")
    assert matter.search("orchard")[0]["meta"]["received"] == time.strftime("%FT%TZ", delivered)


@pytest.mark.parametrize("query, count", [
    ("familydate:2001 NOT kind:container", 18), ("familydate:2022", 3), ("familydate:..1999", 3),
    ("familydate:2002 NOT kind:container NOT path:laptop.img", 3),
    ("received:2001 property:importance=high", 1),
    ("folder:archive folder:Inbox orchard", 1), ("path:Cy/cy.zip ext:txt", 3), ("flag:wrong-extension", 1),
    ("rebate kind:message", 1), ("family(gearbox)", 2), ("bates:THEM*", 3), ("family(rebate terms)", 2),
    ("withdrawn", 1), ("shredded", 1), ("leftover flag:slack", 1), ("flag:recycled name:forecast", 1),
    ("(agree and fix) w/3 prices", 3),
])
def test_counts(matter, query, count):
    assert matter.count(query) == count


def test_culling_keeps_the_first_copy_and_every_received_one(matter, tmp_path):
    assert sorted(columns(matter.search("forecast widget", "--unique"), "custodian")) == ["Bob", "THEM"]
    [memo] = matter.search("forecast widget custodian:ann")
    assert matter.count(f"ssdeep:{memo['id']}~100") == 2
    terms = write_files(tmp_path, {"terms.txt": "widget\n"}) / "terms.txt"
    lines = json_of("report", matter.folder, "--terms", terms, "--keep-duplicates", "--by-custodian")
    assert {line["custodian"]: line["hits"] for line in lines if line["section"] == "custodian_total"} == {
        "Ann": 3, "Bob": 2, "Cy": 1, "THEM": 2}
    # Only the other side's copy of the memo has no date.
    lines = json_of("report", matter.folder, "--terms", terms, "--within", "familydate:2001..2002")
    assert lines[-1]["undated_families"] == 1
    result = run("search", matter.folder, "C++ OR custodian:Dee")
    assert "`C++`" in result.stderr and "Dee" in result.stderr
    assert read_csv(run("report", matter.folder, "--exceptions", "--csv").stdout) == []


def test_a_moved_matter_is_delivered_and_read_back_the_same(tmp_path, fresh_times):
    index = index_matter(tmp_path)
    before = index.items("--fields", "id,custodian")
    evidence = (tmp_path / "evidence").rename(tmp_path / "moved")
    run("move", index.folder, tmp_path / "evidence", evidence)
    assert index.build(*evidence.iterdir(), *OPTIONS).summary["files_read"] == 0
    assert index.items("--fields", "id,custodian") == before
    index.build(write_files(evidence / "Ann", {"late.txt": "a late widget"}), *OPTIONS)
    assert columns(index.search('"late widget"'), "custodian") == ["Ann"]

    out = tmp_path / "VOL001"
    [summary] = json_of("export", index.folder, "*", "-o", out, "--timezone", "America/Chicago")
    rows = read_delivery(out)
    assert (summary["documents"], summary["duplicates"]) == (len(rows), 7) == (32, 7)
    assert "Ann/archive/old.pst!/Inbox" in columns(rows, "FOLDER")
    assert str(tmp_path) not in (out / "VOL001.dat").read_text()

    ours = {item["id"]: item for item in index.items()}
    back = {item["id"]: item for item in Index(tmp_path / "back").build("--load-file",
                                                                        out / "VOL001.dat").items()
            if item["parent"]}
    assert sorted(item["meta"]["itemid"] for item in back.values()) == sorted(columns(rows, "ITEMID"))
    for item in back.values():
        original = ours[item["meta"]["itemid"]]
        assert back[item["family"]]["meta"]["itemid"] == original["family"]
        assert columns([item], "name", "sha256", "custodian") == columns([original], "name", "sha256",
                                                                         "custodian")
        # Outside its disk, slack is a text like any other.
        assert item["kind"] == ("document" if item["name"].endswith("-slack") else original["kind"])
        for key in "from", "to", "cc", "subject", "date", "received", "modified", "created", "importance":
            assert item["meta"].get(key) == original["meta"].get(key), (original["path"], key)
