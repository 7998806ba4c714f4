"""The walk of docs/ediscovery.md. Every count here is worked out from the messages below."""

import os
import re

from deliveries import columns, read_csv, read_dat, read_delivery, read_opt, recognise
from program import CHECKOUT, json_of, run
from samples import mbox, message, write_files, zip_of
from test_file_times import JUNE_2002

ANN, BOB, CY = "Ann Archer <ann@example.org>", "Bob Baker <bob@example.org>", "Cy Cole <cy@example.org>"
COUNSEL = "Lee Law <lee@mail.lawfirm.example>"

PLAN = message("We agree to fix prices in April.", {"prices.txt": "widget list\n"}, subject="Plan",
               sender=ANN, to=BOB, cc=CY, date="Thu, 01 Mar 2001 15:00:00 +0000")
# Only its attachment has a hit, and only the message names the law firm.
ADVICE = message("Please advise, in confidence.", {"draft.txt": "the widget cartel, in confidence\n"},
                 subject="Advice", sender=ANN, to=COUNSEL)
LUNCH = message("Lunch, then the price fixing talk.", subject="Lunch", sender=BOB, to=CY,
                date="Sun, 01 Apr 2001 03:30:00 +0000")
# The other way round: only the attached message names the law firm.
OPINION = message("Say nothing.", subject="Opinion", sender=COUNSEL, to=CY)
FORWARD = message("On the cartel question, in confidence.", subject="Forward", sender=CY, to=ANN,
                  attachments={"opinion.eml": OPINION})
HOLIDAY = message("Away until Monday.", subject="Holiday", sender=ANN, to=CY)
BUNDLE = zip_of({"notes.txt": "cartel minutes\n", "map.txt": "room 4\n"})
MINUTES = message("See inside.", subject="Minutes", sender=CY, to="dee@example.net",
                  attachments={"bundle.zip": BUNDLE})
MEMO = "widget forecast\n"

COLLECTIONS = {
    "Ann": {"ann.mbox": mbox([PLAN, ADVICE, HOLIDAY]), "memo.txt": MEMO},
    "Bob": {"bob.mbox": mbox([PLAN, LUNCH]), "copy of memo.txt": MEMO},
    "Cy": {"cy.zip": zip_of({f"{number}.eml": mail
                             for number, mail in enumerate([PLAN, LUNCH, FORWARD, HOLIDAY, MINUTES])})},
}
TERMS = 'agree* w/5 price*\n"price fixing"\nwidget\ncartel\nprices\n'
PROTOCOL = CHECKOUT / "jobs/protocol.toml"


def collect(index, name):
    folder = write_files(index.folder.parent / name, COLLECTIONS[name])
    for file in folder.iterdir():
        os.utime(file, (JUNE_2002, JUNE_2002))
    index.build(folder, "--custodian", name)


def test_three_custodians_from_index_to_two_rolling_deliveries(index, tmp_path):
    def term_counts(*options):
        return columns(json_of("report", index.folder, *choice, *options), "hits", "with_families", "unique")

    def export(folder, *options):
        [summary] = json_of("export", index.folder, *choice, "-o", folder, *options)
        return columns([summary], "documents", "families", "withheld", "duplicates", "delivered_earlier")[0]

    (tmp_path / "terms.txt").write_text(TERMS)
    choice = ["--terms", tmp_path / "terms.txt", "--timezone", "America/Chicago",
              "--withhold", "address:@*.lawfirm.example"]
    first, second = tmp_path / "VOL001", tmp_path / "VOL002"

    collect(index, "Ann")
    collect(index, "Bob")
    assert term_counts() == [(1, 2, 0), (1, 1, 1), (2, 3, 1), (0, 0, 0), (2, 2, 0), (4, 4, 2)]
    # Lunch was on 31 March in Chicago. Bob's copy of the plan counts when the search is of his files alone.
    assert term_counts("--within", "familydate:2001-03 custodian:bob")[-1] == (3, 3, 1)
    assert export(first, "--prefix", "ACME-") == (4, 3, 2, 3, 0)
    rows = read_delivery(first)
    assert columns(rows, "BEGBATES", "BEGATTACH", "ENDATTACH", "PARENTBATES") == [
        ("ACME-000000001", "ACME-000000001", "ACME-000000002", ""),
        ("ACME-000000002", "ACME-000000001", "ACME-000000002", "ACME-000000001"),
        ("ACME-000000003", "ACME-000000003", "ACME-000000003", ""),
        ("ACME-000000004", "ACME-000000004", "ACME-000000004", "")]
    assert columns(rows, "SUBJECT", "CUSTODIAN", "ALLCUSTODIANS", "DATESENT", "TIMESENT", "FAMILYDATE") == [
        ("Plan", "Ann", "Ann; Bob", "2001-03-01", "09:00:00", "2001-03-01"),
        ("", "Ann", "Ann; Bob", "", "", "2001-03-01"),
        ("", "Ann", "Ann; Bob", "", "", "2002-06-02"),
        ("Lunch", "Bob", "Bob", "2001-03-31", "21:30:00", "2001-03-31")]
    assert columns(rows[:1], "FROM", "TO", "CC") == [(ANN, BOB, CY)]
    assert rows[2]["ALLPATHS"] == "Ann/memo.txt; Bob/copy of memo.txt"
    assert (first / rows[0]["NATIVEPATH"]).read_bytes() == PLAN
    assert (first / rows[1]["TEXTPATH"]).read_text("utf-8-sig") == "widget list\n"

    collect(index, "Cy")
    accounts = [line for line in json_of("report", index.folder) if line["section"] in ("custodian", "total")]
    assert columns(accounts, "custodian", "files", "items", "containers", "duplicates", "to_review") == [
        ("Ann", 2, 7, 1, 0, 6), ("Bob", 2, 5, 1, 3, 1), ("Cy", 1, 11, 1, 4, 6), (None, 5, 23, 3, 7, 13)]
    assert term_counts("--after", first) == [(0, 0, 0)] * 3 + [(1, 4, 1), (0, 0, 0), (1, 4, 1)]
    assert export(second, "--after", first) == (4, 1, 4, 6, 4)
    rows = read_delivery(second)
    assert columns(rows, "BEGBATES", "PARENTBATES", "FILENAME") == [
        ("ACME-000000005", "", "4.eml"), ("ACME-000000006", "ACME-000000005", "bundle.zip"),
        ("ACME-000000007", "ACME-000000006", "notes.txt"), ("ACME-000000008", "ACME-000000006", "map.txt")]
    assert set(columns(rows, "BEGATTACH", "ENDATTACH")) == {("ACME-000000005", "ACME-000000008")}

    withheld = read_csv((tmp_path / "VOL002.withheld.csv").read_bytes())
    assert columns(withheld, "CUSTODIAN", "SUBJECT", "MATCHED") == [
        ("Ann", "Advice", "yes"), ("Ann", "", "no"), ("Cy", "Forward", "no"), ("Cy", "Opinion", "yes")]
    delivered = b"".join(path.read_bytes() for path in tmp_path.glob("VOL00?/**/*") if path.is_file())
    for secret in ["confidence", "lawfirm", *columns(withheld, "ITEMID")]:
        assert secret.encode() not in delivered
    assert not any(bytes.fromhex(item) in delivered for item in columns(withheld, "ITEMID"))

    # The second delivery remembers the first.
    assert export(tmp_path / "VOL003", "--after", second)[0] == 0
    [everything] = json_of("export", index.folder, "*", "-o", tmp_path / "ALL")
    assert everything["documents"] == len(read_delivery(tmp_path / "ALL")) == 13


def test_three_custodians_through_tags_to_two_volumes_of_pages(index, tmp_path):
    def tag(query, *options):
        run("tag", index.folder, query, *options)

    def produce(folder, *options):
        [summary] = json_of("export", index.folder, "tag:responsive", "--protocol", PROTOCOL, "-o", folder,
                            "--timezone", "America/Chicago", *options)
        assert all(path.suffix in (".dat", ".opt", ".tif", ".txt") for path in folder.rglob("*.*"))
        return columns([summary], "documents", "pages", "withheld", "overlay_rows")[0]

    def pages_of(folder):
        return {number: recognise(tmp_path / path.replace("\\", "/")) for number, _, path,
                *_ in read_opt(folder)}

    collect(index, "Ann")
    collect(index, "Bob")
    tag("subject:plan OR subject:advice", "--add", "responsive", "--families", "--copies")
    tag("subject:holiday", "--add", "irrelevant")
    assert json_of("predict", index.folder, "--yes", "responsive", "--no", "irrelevant", "--within",
                   "kind:document",
                   "--limit", 1)[0]["name"].endswith("memo.txt")
    tag("subject:lunch", "--add", "responsive", "--add", "confidential")
    tag("address:@*.lawfirm.example", "--add", "privileged")
    first, second = tmp_path / "VOL001", tmp_path / "VOL002"
    assert produce(first) == (3, 3, 2, 0)
    assert columns(read_dat(first), "BEGBATES", "SUBJECT", "ALLCUSTODIANS", "DATESENT",
                   "CONFIDENTIALITY") == [
        ("PROD-000000001", "Plan", "Ann; Bob", "03/01/2001", ""), ("PROD-000000002", "", "Ann; Bob", "", ""),
        ("PROD-000000003", "Lunch", "Bob", "03/31/2001", "CONFIDENTIAL")]
    pages = pages_of(first)
    assert re.search("2001-03-01 09:00.*prices.txt.*agree to fix prices", pages["PROD-000000001"])
    assert re.search("price fixing talk.*CONFIDENTIAL", pages["PROD-000000003"])

    collect(index, "Cy")
    tag("cartel", "--add", "responsive")
    tag("address:@*.lawfirm.example", "--add", "privileged")
    assert produce(second, "--after", first) == (4, 4, 4, 3)
    assert columns(read_dat(second, "-overlay.dat"), "BEGBATES", "ALLCUSTODIANS") == [
        ("PROD-000000001", "Ann; Bob; Cy"), ("PROD-000000002", "Ann; Bob; Cy"), ("PROD-000000003", "Bob; Cy")]
    pages |= pages_of(second)
    assert list(pages) == [f"PROD-{number:09}" for number in range(1, 8)]
    assert all(text.endswith(number) for number, text in pages.items())
    assert "cartel minutes" in pages["PROD-000000006"] and not any("confidence" in text
                                                                   for text in pages.values())
    assert index.paths("bates:PROD-000000006") == ["cy.zip!/4.eml!/bundle.zip!/notes.txt"]
    assert columns(read_csv((tmp_path / "VOL002.withheld.csv").read_bytes()), "SUBJECT", "BASIS", "RULE") == [
        (subject, "Attorney-client privilege", "#1 tag:privileged")
        for subject in ("Advice", "", "Forward", "Opinion")]
