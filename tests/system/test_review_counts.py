"""Hits by custodian, exceptions, warnings about queries, undated families and inline pictures."""

import email.message
import random

import re

import pytest

from deliveries import columns, read_csv, read_delivery
from program import Index, json_of, output_of, refusal, run
from samples import WORDS, mbox, message, prose, write_files, zip_of
from scans import png_of
from server import Server

COUNTS = ("hits", "with_families", "unique")
CUSTODIANS = ["=Cy", "Ann", "Ann Lee", "Bob Stone"]


def term_file(folder, *terms):
    return write_files(folder, {"terms.txt": "\n".join(terms)}) / "terms.txt"


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("case"), random.Random(3)
    pool = [message(prose(chance, 2), {"a.txt": prose(chance, 2)} if number % 3 else None)
            for number in range(40)]
    job = ""
    for name in CUSTODIANS:
        broken = {"@sum(1).zip": zip_of({"a.txt": prose(chance, 50)})[:200]} if name == "=Cy" else {}
        write_files(folder / name, {"box": mbox(chance.choices(pool, k=25)), **broken})
        job += f'[[inputs]]\npath = "{name}"\ncustodian = "{name}"\n'
    return Index(folder / "index").build("--job", write_files(folder, {"job.toml": job}) / "job.toml")


@pytest.mark.parametrize("options", [[], ["--keep-duplicates"], ["--withhold", WORDS[30]]])
def test_each_custodians_hits_are_those_of_a_report_on_that_custodian(case, tmp_path, options):
    report = ["report", case.folder, "--terms", term_file(tmp_path, *WORDS[3:20:4], "absent"), *options]
    lines = json_of(*report, "--by-custodian")
    assert columns(lines[:7], *COUNTS) == columns(json_of(*report), *COUNTS)
    for name in CUSTODIANS:
        own = [line for line in lines if line["custodian"] == name]
        assert columns(own, "section") == ["custodian_term"] * 6 + ["custodian_total"]
        assert own[-1]["hits"] > 0
        assert columns(own, *COUNTS) == columns(json_of(*report, "--within", f'custodian:"{name}"'), *COUNTS)
    rows = read_csv(run(*report, "--by-custodian", "--csv").stdout)
    assert [int(row["Hits"]) for row in rows] == columns(lines, "hits")
    assert columns(rows[::7], "Custodian") == ["(all)", "'=Cy", *CUSTODIANS[1:]]
    assert "Bob Stone" in output_of(*report, "--by-custodian")


def test_exceptions_come_as_csv_that_ids_reads_back(case, tmp_path):
    trouble = case.items("--status", "trouble")
    content = run("report", case.folder, "--exceptions", "--csv").stdout
    rows = read_csv(content)
    assert columns(rows, "Item ID", "Status", "Reason") == columns(trouble, "id", "status", "reason")
    assert columns(rows, "Custodian", "Name")[0] == ("'=Cy", "'@sum(1).zip")
    (tmp_path / "exceptions.csv").write_bytes(content)
    assert len(case.search("*", "--ids", tmp_path / "exceptions.csv")) == len(trouble)
    narrow = run("report", case.folder, "--exceptions", "--csv", "--within", "custodian:ann").stdout
    assert read_csv(narrow) == []
    assert columns(json_of("report", case.folder, "--exceptions"), "id") == columns(trouble, "id")


@pytest.mark.parametrize("syntax", ["windrow", "dtsearch"])
def test_a_term_that_loses_its_signs_gets_a_warning(case, tmp_path, syntax):
    lossy = {"C++": "c", "$100": "100", "AT&T": '"at t"', "C#": "c", "50%": "50", ".NET": "net", "-5": "5",
             '"€ 20"': "20", "subject:C++": "subject:c", '"Smith & Sons"': '"smith sons"'}
    quiet = ["e-mail", '"Smith, John"', "O'Brien", "U.S.", "ba%nana", "agree~", "agree*", "ann+x@example.org",
             '"https://example.org/?a=1&b=2#c"', "and/or", '"(see: this!)"', "from:@example.org", "a_b"]
    terms = term_file(tmp_path, *lossy, *quiet)
    log = run("report", case.folder, "--terms", terms, "--syntax", syntax).stderr
    lines = log.splitlines()
    assert len(lines) == len(lossy), log
    for number, (line, reading) in enumerate(zip(lines, lossy.values()), 1):
        assert f"line {number}: " in line and f"is searched as `{reading}`" in line


@pytest.mark.parametrize("query, warning", [
    ("custodian:Bob", 'no custodian `Bob`; the nearest are "Bob Stone"'),
    ('custodian:"Lee, Ann"', 'the nearest are "Ann Lee"'),
    ("custodian:(ann OR zed*)", "no custodian `zed*`"),
    ("custodian:Bob Stone", 'write custodian:"Bob Stone"'),
    ("custodian:ann lee", 'write custodian:"Ann Lee"'),
    ("custodian:ann leeway", None), ('custodian:"BOB STONE"', None), ("custodian:bob*", None)])
def test_a_custodian_who_does_not_exist_gets_a_warning(case, query, warning):
    log = run("search", case.folder, query, "--count").stderr
    assert warning in log if warning else log == ""


def test_export_and_the_server_warn_too(case, tmp_path):
    log = run("export", case.folder, "C++", "--withhold", "custodian:Bob", "-o", tmp_path / "out").stderr
    assert "`C++` is searched as `c`" in log and "--withhold: there is no custodian `Bob`" in log
    with Server(case) as server:
        assert len(server.get("/search", q="C++ custodian:Bob")["warnings"]) == 2
        assert server.get("/search", q="e-mail")["warnings"] == []


def undated(body):
    return f"From: ann@example.org\nSubject: Draft\n\n{body}\n".encode()


def test_a_date_filter_counts_the_undated_families_that_it_leaves_out(index_of, tmp_path):
    dated = [message("turbine"), message("turbine", {"a.txt": "turbine"}, date="1 Jan 1999 12:00:00 +0000")]
    box = mbox([*dated, undated("turbine"), undated("turbine"), undated("turbine blade"), undated("pump")])
    # The date on a mailbox's own lines would count as the time of arrival.
    index = index_of({"box": re.sub(rb"(?m)^(From \S+) .*", rb"\1 Thu Jan  1 00:00:00 1970", box)})
    terms = term_file(tmp_path, "turbine")

    def left_out(*options, terms=terms):
        return json_of("report", index.folder, "--terms", terms, *options)[-1]["undated_families"]

    assert left_out() is None
    assert left_out("--within", "size:1..") is None
    assert left_out("--within", "NOT date:1999") is None
    assert left_out("--within", "date:2001") == 2
    assert left_out("--within", "date:2001", "--keep-duplicates") == 3
    assert left_out("--within", "familydate:2001") == 2
    assert left_out("--within", "NOT familydate:none") == 2
    assert left_out("--within", "familydate:2001 OR familydate:none") == 0
    assert left_out("--within", "familydate:2001", "--within", "blade") == 1
    assert left_out(terms=term_file(tmp_path / "other", "turbine date:2001", "blade")) == 1

    sentence = "The date filter left out 3 undated families."
    assert sentence in output_of("report", index.folder, "--within", "familydate:2001")
    assert sentence in run("report", index.folder, "--within", "familydate:2001", "--csv").stderr
    assert sentence in output_of("export", index.folder, "date:2001", "-o", tmp_path / "one")
    [summary] = json_of("export", index.folder, "pump familydate:2001", "-o", tmp_path / "two")
    assert (summary["documents"], summary["undated_families"]) == (0, 1)


def with_pictures(body, shown, attached=None):
    mail = email.message.EmailMessage()
    mail["From"], mail["Subject"] = "ann@example.org", "Pictures"
    mail.set_content(f'<p>{body}</p><img src="cid:shown">', subtype="html")
    mail.add_related(shown, "image", "png", cid="<shown>", filename="shown.png", disposition="inline")
    if attached:
        mail.add_attachment(attached, "image", "png", filename="attached.png")
    return mail.as_bytes()


def test_inline_pictures_may_stay_inside_their_parents(index_of, tmp_path):
    chart, advice = png_of("turbine output"), png_of("privileged advice")
    first = with_pictures("The turbine", chart, chart)
    index = index_of({"1.eml": first, "2.eml": first, "3.eml": with_pictures("See the chart", chart),
                      "4.eml": with_pictures("A turbine", advice), "5.eml": with_pictures("Later", chart)})
    options = ["--terms", term_file(tmp_path, "turbine"), "--withhold", "privileged",
               "--inline-pictures", "omit"]
    narrow = ["--within", "NOT family(later)"]

    total = json_of("report", index.folder, *options, *narrow)[-1]
    assert columns([total], "hits", "with_families", "inline_pictures", "withheld") == [(3, 3, 2, 2)]
    [summary] = json_of("export", index.folder, *options, *narrow, "-o", tmp_path / "one")
    rows = read_delivery(tmp_path / "one")
    assert (summary["documents"], summary["inline_pictures"], summary["last"]) == (3, 2, "WR-000000003")
    assert columns(rows, "FILENAME", "ENDATTACH", "ATTACHNAMES") == [
        ("1.eml", "WR-000000002", "attached.png"), ("attached.png", "WR-000000002", ""),
        ("3.eml", "WR-000000003", "")]
    assert (tmp_path / "one" / rows[0]["NATIVEPATH"]).read_bytes() == first
    assert "turbine output" in (tmp_path / "one" / rows[2]["TEXTPATH"]).read_text()

    for name, choice, names in ("two", [], ["5.eml"]), ("three", ["--inline-pictures", "keep"],
                                                        ["5.eml", "shown.png"]):
        run("export", index.folder, "turbine", "--after", tmp_path / "one", *choice, "-o", tmp_path / name)
        assert columns(read_delivery(tmp_path / name), "FILENAME") == names

    for scope in [], ["--within", "*"]:
        [account] = [line for line in json_of("report", index.folder, "--inline-pictures", "omit", *scope)
                     if line["section"] == "total"]
        assert columns([account], "items", "duplicates", "inline_pictures", "to_review") == [(12, 3, 4, 5)]
    assert "keep or omit" in refusal("report", index.folder, "--inline-pictures", "no", status=2)
