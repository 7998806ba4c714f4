"""Received productions: each row of a load file is an item."""

import hashlib
import json
import os
import random
import shutil
import signal
import tarfile

import pytest

from deliveries import read_delivery
from production_samples import Produced, dat, delimited, write_production
from program import CHECKOUT, Index, Process, json_of, output_of, refusal, run
from samples import message, prose, write_files
from scans import png_of

PRICES = "barley prices\n"
MAIL = message("the native body", {"prices.txt": PRICES})
HIDING = message("see the annex", {"annex.txt": "sorghum\n"}, subject="Annex")
NO_OCR = "--set=ocr.enabled=false"


def documents():
    return [
        Produced({"Custodian": "Lay, Ken", "Email From": "Lay, Ken <ken@example.org>",
                  "Email Subject": "Café",
                  "Email To": 'a@example.org, "Lee; Ann" <b@example.org>; Carl', "Date Sent": "05/21/2001",
                  "Time Sent": "3:48 PM", "Time Zone": "CST", "Confidentiality": "Outside Counsel Only",
                  "Folder Path": "Ken\\Deleted Items", "Importance": "High"},
                 text="supplied words".encode("utf-16"), native=MAIL, extension="eml",
                 pages=[png_of("one"), png_of("two"), png_of("three")],
                 attachments=[Produced({"File Name": "prices.txt", "Date Last Modified": "01/02/1999"},
                                       native=PRICES)]),
        Produced({"Date Received": "02/03/2002", "Date Last Modified": "01/02/1999"}, text="",
                 pages=[png_of("harvest"), png_of("moon")]),
        Produced({"Date Last Modified": "01/02/1999"}, text="see the annex", native=HIDING, extension="eml"),
    ]


def by_number(index):
    return {item["meta"]["bates"]: item for item in index.items() if "bates" in item["meta"]}


def numbers(index, query):
    return sorted(hit["meta"].get("bates", hit["name"]) for hit in index.search(query))


def load_file_of(index):
    [item] = index.search("type:application/x-load-file")
    return item


def parents(index):
    rows = by_number(index)
    number_of = {item["id"]: number for number, item in rows.items()}
    return {number: number_of[item["parent"]] for number, item in rows.items() if item["parent"] in number_of}


def index_tables(folder, tables, *options):
    """One index of several load files. Returns it, and the rows of each by their numbers."""
    write_files(folder / "tables", tables)
    arguments = [f"--load-file={folder / 'tables' / name}" for name in tables]
    index = Index(folder / "index").build(*arguments, *options)
    rows = {name: {} for name in tables}
    for item in index.items():
        rows[item["path"].partition("!/")[0]][item["meta"].get("bates")] = item
    return index, rows


@pytest.fixture(scope="module")
def received(tmp_path_factory):
    folder = tmp_path_factory.mktemp("received")
    load_file = write_production(folder / "matter", documents())
    write_files(folder / "matter",
                {"ours/mail.eml": MAIL, "ours/prices.txt": PRICES, "VOL01/letter.txt": "Sirs"})
    return Index(folder / "index").build(folder / "matter", "--load-file", load_file, "--custodian=Us")


def test_a_row_has_its_fields_family_text_and_native(received):
    rows = by_number(received)
    assert {number: item["status"] for number, item in rows.items()} == dict.fromkeys(
        ["THEM000001", "THEM000004", "THEM000005", "THEM000007"], "ok")
    mail, prices = rows["THEM000001"], rows["THEM000004"]
    assert (mail["kind"], mail["type"], mail["custodian"]) == ("message", "message/rfc822", "Lay, Ken")
    assert (mail["md5"], mail["size"]) == (hashlib.md5(MAIL).hexdigest(), len(MAIL))
    assert mail["meta"].items() >= {
        "from": ["Lay, Ken <ken@example.org>"], "to": ["a@example.org", '"Lee; Ann" <b@example.org>', "Carl"],
        "subject": "Café", "date": "2001-05-21T20:48:00Z", "confidentiality": "Outside Counsel Only",
        "end_bates": "THEM000003", "page_files": [f"../IMAGES/001/THEM00000{page}.png" for page in "123"],
    }.items()
    assert (prices["parent"], prices["family"], prices["custodian"]) == (mail["id"], mail["id"], "Us")
    assert prices["path"] == "VOL01.dat!/THEM000004/prices.txt"
    assert received.text(mail).endswith("supplied words")
    assert (received.native(mail), received.native(prices)) == (MAIL, PRICES.encode())
    assert "without a native" in refusal("show", received.folder, rows["THEM000005"]["id"], "--native",
                                         status=1)
    received.assert_whole()


@pytest.mark.parametrize("query, found", [
    ("bates:them000002", [1]), ("bates:THEM*6", [5]), ("bates:THEM000003..THEM000005", [1, 4, 5]),
    ("bates:THEM6..", [5, 7]), ("bates:..THEM4", [1, 4]), ("bates:THEM00000", []), ("THEM000004", [4]),
    ("bates:* familydate:2001", [1, 4]), ("familydate:2002", [5]), ("bates:* familydate:1999", [7]),
    ("bates:* barley", [4]), ("bates:* native", []), ('"harvest" moon flag:ocr', [5]), ("two", []),
    ('header:"counsel only"', [1]), ("property:importance=high", [1]), ("from:ken@example.org", [1]),
])
def test_queries(received, query, found):
    assert numbers(received, query) == [f"THEM{number:06}" for number in found]


def test_nothing_is_doubled_and_nothing_is_lost(received):
    others = sorted(item["path"] for item in received.items() if "bates" not in item["meta"])
    assert others == ["VOL01.dat", "VOL01.dat!/THEM000007.eml!/annex.txt", "letter.txt", "mail.eml",
                      "mail.eml!/prices.txt", "prices.txt"]
    [annex] = received.search("sorghum")
    assert (annex["family"], received.native(annex)) == (
        by_number(received)["THEM000007"]["id"], b"sorghum\n")


def test_received_documents_never_fold(tmp_path):
    twins = [Produced(native=PRICES), Produced(native=PRICES)]
    load_file = write_production(tmp_path, twins)
    ours = write_files(tmp_path / "ours", {"a.txt": PRICES, "b.txt": PRICES})
    index = Index(tmp_path / "index").build(ours, "--load-file", load_file)
    assert sorted(hit["name"] for hit in index.search("barley", "--unique")) == [
        "THEM000001.txt", "THEM000002.txt", "a.txt"]
    run("export", index.folder, "*", "--unique", "-o", tmp_path / "out")
    assert len(read_delivery(tmp_path / "out")) == 3


def test_any_delimiters_encoding_and_date_style_give_the_same_rows(tmp_path):
    def rows(*dates):
        return [{"Prod Beg": f"A{number}", "SUBJECT": "Grüße, \"Tom\"", "Sent Date": date,
                 "Extracted Text": "crème\nbrûlée"} for number, date in enumerate(dates, 1)]

    iso = rows("2001-05-21T15:48:00Z", "2001-02-03")
    index, found = index_tables(tmp_path, {
        "plain.dat": dat(iso), "wide.dat": dat(rows("5/21/01 3:48 PM", "2/3/01"), "utf-16"),
        "ansi.dat": dat(rows("21/05/2001 15:48", "03/02/2001"), "cp1252"),
        "carets.txt": dat(rows("21-May-01 10:48 CDT", "Feb 3, 2001"), separator="|", quote="^"),
        "commas.csv": b"Volume 1\r\n\r\n" + delimited(rows("20010521 15:48:00", "20010203")),
        "semicolons.csv": delimited(rows("21.05.2001 17:48 +02:00", "03.02.2001"), "cp1252", delimiter=";"),
        "tabs.txt": delimited(iso, "utf-16", delimiter="\t"),
        "lines.jsonl": "".join(json.dumps(row) + "\n" for row in iso)})
    for name, items in found.items():
        assert [(item["status"], item["meta"].get("subject"), item["meta"].get("date"))
                for item in items.values()] == [
            ("ok", None, None), ("ok", 'Grüße, "Tom"', "2001-05-21T15:48:00Z"),
            ("ok", 'Grüße, "Tom"', "2001-02-03")], name
    assert index.count('"crème brûlée"') == 2 * len(found)
    # These rows have no natives, which must not make documents of their load files.
    assert json_of("export", index.folder, "*", "-o", tmp_path / "out")[0]["documents"] == 2 * len(found)


def test_each_way_to_state_a_family(tmp_path):
    def table(heading, cells, **more):
        rows = [{"BEGBATES": f"A{number}", heading: cell} for number, cell in enumerate(cells, 1)]
        for other, values in more.items():
            for row, value in zip(rows, values):
                row[other] = value
        return dat(rows[::-1])

    flat = {"begattach.dat": table("BEGATTACH", ["A1", "A1", "A1", ""]),
            "only-attachments.dat": table("BEGATTACH", ["A2", "", "", ""], ENDATTACH=["A3"]),
            "range.dat": table("Attach Range", ["A1 - A3", "A1 - A3", "A1 - A3", ""]),
            "group.dat": table("Group Identifier", ["g", "g", "g", "h"]),
            "list.dat": table("Attachment IDs", ["A2; A3", "", "", ""])}
    nested = {"parent.dat": table("Parent ID", ["", "D1", "D2", "D4"], DOCID=["D1", "D2", "D3", "D4"]),
              "mixed.dat": table("BEGATTACH", ["A1", "A1", "A1", "A4"], ATTACHBATES=["A2;A3", "A3"]),
              "loop.dat": table("PARENTBATES", ["A3", "A1", "A2", "A9"])}
    index, found = index_tables(tmp_path, flat | nested)
    for name in [*flat, "parent.dat", "mixed.dat"]:
        first, second, third, fourth = (found[name][f"A{number}"] for number in range(1, 5))
        assert [second["parent"], third["parent"]] == [
            first["id"], (first if name in flat else second)["id"]], name
        assert [item["family"] for item in (first, second, third, fourth)] == [
            first["id"]] * 3 + [fourth["id"]]
    assert "A9 (parent of A4)" in found["loop.dat"][None]["reason"]
    assert "form a loop" in found["loop.dat"]["A3"]["reason"]
    index.assert_whole()


def test_gaps_overlaps_and_faulty_rows_are_reported(tmp_path):
    rows = [{"BEGBATES": first, "ENDBATES": last, "DATESENT": date} for first, last, date in [
        ("A001", "A003", "00/00/0000"), ("A007", "A009", "31/31/2001"), ("A009", "A010", ""),
        ("A009", "A009", ""),
        ("A012", "A012", ""), ("B500", "B500", "")]]
    index, found = index_tables(tmp_path, {"a.dat": dat(rows) + "þB501þ\r\n".encode()})
    meta = found["a.dat"][None]["meta"]
    assert (meta["gaps"], meta["overlaps"]) == (["A004 to A006", "A011"], ["A009", "A009"])
    assert (index.count("bates:*"), index.count("bates:A009")) == (7, 3)
    assert found["a.dat"]["A007"]["meta"]["datesent"] == "31/31/2001"
    report = output_of("report", index.folder)
    for words in ["2 gaps in the numbers: A004 to A006, A011", "`31/31/2001` under DATESENT on line 3",
                  "its row has 1 cell under 3 headings"]:
        assert words in report
    index.assert_whole()


def test_an_open_order_of_day_and_month_is_asked_for(tmp_path, index):
    load_file = write_files(tmp_path, {"a.csv": "Bates,Date Sent\nA1,03/04/2001\n"}) / "a.csv"
    assert "date_order=month-first or day-first" in run(*index.job("--load-file", load_file)).stderr
    assert (index.count("date:2001"), load_file_of(index)["status"]) == (0, "partial")
    index.build("--load-file", load_file, "--set=date_order=day-first").build(load_file)
    assert (index.count("date:2001-04-03"), load_file_of(index)["status"]) == (1, "ok")


def test_what_is_no_load_file_is_refused(tmp_path, index):
    write_files(tmp_path, {"a.csv": "name,age\nAnn,3\n"})
    assert "heading such as `begbates`" in refusal(*index.job("--load-file", tmp_path / "a.csv"), status=2)
    assert "is not a file" in refusal(*index.job("--load-file", tmp_path), status=2)


def test_no_path_leads_outside_but_usual_ones_work(tmp_path, index):
    secret = write_files(tmp_path, {"secret.txt": "hemlock", "TEXT/secret.txt": "hemlock"}) / "secret.txt"
    volume = write_files(tmp_path / "Vol01", {"Text/001/a.txt": "barley", "private/secret.txt": "hemlock",
                                              "secret.txt": "hemlock"})
    (volume / "Text/link.txt").symlink_to(secret)
    (volume / "Text/linked").symlink_to(tmp_path)
    os.mkfifo(volume / "Text/pipe.txt")
    usual = ["TEXT\\001\\A.TXT", ".\\VOL01\\Text\\001\\a.txt", "\\VOL01\\TEXT\\001\\a.txt",
             "../Text/001/a.txt",
             "D:\\Out\\VOL01\\Text\\001\\a.txt", "OLDNAME\\Text\\001\\a.txt"]
    outside = ["..\\..\\secret.txt", "../secret.txt", "private/secret.txt", "../private/secret.txt",
               str(secret),
               "\\\\server\\share\\secret.txt", "Text/link.txt", "Text/linked/secret.txt", "Text/pipe.txt",
               "Text/../../TEXT/secret.txt", "VOL01/../../../secret.txt", "..\0/secret.txt"]
    rows = [{"BEGBATES": f"A{number:02}", "TEXTPATH": path, "NATIVEPATH": path}
            for number, path in enumerate(usual + outside)]
    index.build("--load-file", write_files(volume, {"Data/a.dat": dat(rows)}) / "Data/a.dat")
    assert [item["status"] for item in by_number(index).values()] == [
        "ok"] * len(usual) + ["partial"] * len(outside)
    assert (index.count("barley"), index.count("hemlock"), index.count("size:1.. bates:*")) == (6, 0, 6)
    assert "lies outside the production's folder" in by_number(index)["A06"]["reason"]


def test_an_update_finds_files_that_have_arrived_or_changed(tmp_path, index):
    matter = tmp_path / "matter"
    load_file = write_production(matter, [Produced(text="barley"), Produced(text="millet", native="oats")])
    text = matter / "VOL01/TEXT/001/THEM000001.txt"
    text.rename(tmp_path / "late.txt")
    assert index.build(matter).count("millet OR oats") == 2
    index.build("--load-file", load_file)
    assert sorted(index.statuses().items()) == [("VOL01.dat", "ok"), ("VOL01.dat!/THEM000001", "partial"),
                                                ("VOL01.dat!/THEM000002.txt", "ok"), ("VOL01.opt", "ok")]
    assert "THEM000001.txt` is missing" in output_of("report", index.folder)
    ids = [item["id"] for item in index.items()]
    (tmp_path / "late.txt").rename(text)
    assert numbers(index.build(matter), "barley") == ["THEM000001"]
    text.write_text("rye")
    assert numbers(index.build(matter), "rye") == ["THEM000001"]
    text.unlink()
    assert numbers(index.build(matter), "rye") == ["THEM000001"]
    assert [item["id"] for item in index.items()] == ids
    index.assert_whole()


def test_an_opt_file_stands_alone_or_goes_with_its_dat(tmp_path):
    load_file = write_production(tmp_path, [Produced(text="barley", pages=[png_of("one"), png_of("two")])])
    opt = load_file.with_suffix(".opt")
    alone = Index(tmp_path / "alone").build("--load-file", opt, NO_OCR)
    assert alone.paths("bates:THEM000002 status:pending") == ["VOL01.opt!/THEM000001"]
    opt.write_bytes(opt.read_bytes() + b"THEM000003,VOL01,IMAGES\\001\\x.tif,Y,,,1\r\n")
    both = Index(tmp_path / "both").build("--load-file", opt, "--load-file", load_file)
    assert both.paths("*") == ["VOL01.dat", "VOL01.dat!/THEM000001"]
    assert load_file_of(both)["meta"]["pages_without_rows"] == ["THEM000003 in VOL01.opt"]


def test_later_ocr_keeps_the_row_and_stored_natives_outlast_the_production(tmp_path, index, received):
    load_file = write_production(tmp_path / "matter", documents())
    job = write_files(tmp_path, {"job.toml": 'load_files = ["matter/VOL01/DATA/VOL01.dat"]'}) / "job.toml"
    index.build("--job", job, "--natives", NO_OCR)
    assert numbers(index, "status:pending") == ["THEM000005"]
    run("ocr", index.folder, "*", "--ranks", 1)
    scan, expected = by_number(index)["THEM000005"], by_number(received)["THEM000005"]
    assert (scan["status"], scan["meta"], index.text(scan)) == (
        "ok", expected["meta"], received.text(expected))
    load_file.touch()
    assert numbers(index.build("--job", job, NO_OCR), "harvest bates:THEM000006") == ["THEM000005"]

    shutil.rmtree(tmp_path / "matter")
    # The load file, three natives and five pages.
    assert json_of("verify", index.folder)[-1].items() >= {"ok": True, "natives": 9}.items()
    run("export", index.folder, "*", "-o", tmp_path / "out")
    assert [row["MD5HASH"] for row in read_delivery(tmp_path / "out")] == [
        hashlib.md5(native).hexdigest() if native else ""
        for native in [None, HIDING, b"sorghum\n", MAIL, PRICES.encode()]]


@pytest.mark.parametrize("form", ["dat", "csv", "jsonl"])
def test_a_delivery_is_read_back_with_the_same_families_and_fields(tmp_path, index, form, fresh_times):
    inner = message("inner", {"prices.txt": PRICES}, subject="=Inner þ", cc='"Lee, Ann" <lee@example.org>')
    sources = write_files(tmp_path / "sources",
                          {"a.eml": message("outer", {"inner.eml": inner}), "b.txt": "rye"})
    index.build(sources, "--custodian=Ann")
    run("export", index.folder, "*", "-o", tmp_path / "VOL", "--format", form, "--timezone=+09:00")
    load_file = tmp_path / "VOL" / f"VOL.{form}"
    back = Index(tmp_path / "back").build("--load-file", load_file)

    ours = {item["id"]: item for item in index.items()}
    rows = {item["id"]: item for item in by_number(back).values()}
    assert (len(rows), len(back.items()), load_file_of(back)["status"]) == (4, 5, "ok")
    for row in rows.values():
        item = ours[row["meta"]["itemid"]]
        for key in ["name", "kind", "type", "size", "sha256", "custodian", "status"]:
            assert row[key] == item[key]
        for key in ["from", "to", "cc", "subject", "date", "received", "modified", "created", "message_id"]:
            assert row["meta"].get(key) == item["meta"].get(key)
        for key in ["parent", "family"]:
            assert (rows[row[key]]["meta"]["itemid"] if row[key] in rows else None) == item[key]
    assert json_of("export", index.folder, "--ids", load_file, "-o", tmp_path / "again")[0]["documents"] == 4


def test_the_deliveries_of_earlier_releases_are_read_back(tmp_path):
    for archive in sorted((CHECKOUT / "tests/deliveries").glob("*.tar.xz")):
        with tarfile.open(archive) as tar:
            tar.extractall(tmp_path / archive.name)
        for form in ["dat", "csv", "jsonl"]:
            load_file = tmp_path / archive.name / form / "VOL1" / f"VOL1.{form}"
            back = Index(tmp_path / archive.name / form / "back").build("--load-file", load_file)
            assert parents(back) == {"OLD-002": "OLD-001"}
            assert by_number(back)["OLD-001"]["meta"]["date"] == "2001-01-01T12:00:00Z"
            assert back.count("status:trouble") == 0


def test_ranks_share_the_rows_and_a_stopped_job_resumes(tmp_path):
    chance = random.Random(1)
    rows = [{"BEGBATES": f"A{number:05}", "BEGATTACH": f"A{number - number % 3:05}",
             "CUSTODIAN": f"C{number % 7}",
             "TEXT": prose(chance, 3)} for number in range(20_000)]
    chance.shuffle(rows)
    arguments = ["--load-file", write_files(tmp_path, {"a.dat": dat(rows)}) / "a.dat"]
    alone = Index(tmp_path / "alone").build(*arguments)
    shared = Index(tmp_path / "shared")
    with Process(*shared.job(*arguments, "--set=work.commit_seconds=0", ranks=2)) as job:
        job.wait_for(shared.runs, "a run")
        job.popen.send_signal(signal.SIGUSR1)
        assert job.finish().returncode in (0, 75, -signal.SIGUSR1)
    shared.build(*arguments, ranks=2).assert_whole()
    fields = ["--fields", "id,parent,family,custodian,text"]
    assert output_of("items", shared.folder, *fields) == output_of("items", alone.folder, *fields)
    two = Index(tmp_path / "two").build(*arguments, ranks=2)
    assert set.union(*two.ranks_by_path().values()) == {0, 1}
