"""Lists of terms, and the options that `search`, `report` and `export` share."""

import csv
import io
import itertools

import pytest

from deliveries import columns, read_csv
from program import json_of, output_of, refusal, run
from samples import WORDS, message

TERMS = ['"price fixing"', "agree* w/5 (deal OR plan)", "M\u00fcller", '"Smith, John" OR cartel']
COUNTS = [1, 2, 1, 2]
CURLED = [term.replace('"', "\u201c", 1).replace('"', "\u201d") for term in TERMS]


def spreadsheet(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


LISTS = {
    "plain.txt": "\n".join(TERMS).encode(),
    "word.txt": "\r\n\r\n".join(term.replace(" ", "\u00a0", 1) + " " for term in CURLED).encode("utf-8-sig"),
    "windows.txt": "\r\n".join(CURLED).encode("cp1252"),
    "numbered.txt": "".join(f"{at}.\t{term};\r" for at, term in enumerate(CURLED, 1)).encode("utf-16"),
    "headed.txt": "\n".join(["Search Terms", *(f"{at}.\t{term}" for at, term in enumerate(TERMS))]).encode(),
    "bullets.txt": "".join(f"\u2022 {term}\n" for term in TERMS).encode(),
    "titled.txt": "\n".join(["Acme v. Beta", "", "Search terms:", "# agreed in May", *TERMS]).encode(),
    "column.csv": spreadsheet([["Search Terms"], *zip(TERMS), []]).encode("utf-8-sig"),
    "quoted.csv": spreadsheet([["Term"], *zip(TERMS)], quoting=csv.QUOTE_ALL).encode(),
    "spaced.csv": "\n".join(["No., Term, Note", *(f"{at}, {spreadsheet([[term]]).strip()}, agreed"
                                                  for at, term in enumerate(TERMS, 1))]).encode(),
    "counted.csv": spreadsheet(enumerate(TERMS, 1)).encode(),
    "table.csv": spreadsheet([["Acme v. Beta", "", ""], ["", "", ""], ["No.", "Term", "Note"],
                              *zip(itertools.count(1), TERMS, "abcd")], delimiter=";").encode("cp1252"),
}


@pytest.fixture(scope="module")
def case(index_of):
    return index_of({"a.txt": "price fixing, agreed as a plan by M\u00fcller",
                     "b.txt": "fixing a price: we agree a deal",
                     "c.txt": "Smith, John", "d.txt": "cartel", "e.txt": "cartel",
                     "late.eml": message("midnight", date="Sun, 01 Jul 2001 02:00:00 +0000")})


@pytest.fixture
def listed(tmp_path):
    def write(content, name="terms.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return "--terms", tmp_path / name
    return write


@pytest.mark.parametrize("name", LISTS)
def test_a_list_is_read_however_it_was_saved(case, listed, name):
    *rows, _ = json_of("report", case.folder, *listed(LISTS[name], name))
    assert columns(rows, "read_as") == ['"price fixing"', TERMS[1], "muller", '"smith john" OR cartel']
    assert columns(rows, "hits") == COUNTS


def test_a_list_that_is_empty_or_unclear_is_refused(case, listed):
    assert "no terms" in refusal("report", case.folder, *listed("\n\n"), status=2)
    assert "several columns" in refusal("report", case.folder, *listed("a,b\nc,d\n", "t.csv"), status=2)
    assert "same columns" in refusal("report", case.folder, *listed("No.,Term\n", "t.csv"), status=2)


def test_no_term_is_taken_for_a_title_in_silence(case, listed):
    for text in "cartel\n\nterms\n\nsmith\n", "1.\tcartel\n2.\tterms\n3.\tsmith\n":
        *rows, _ = json_of("report", case.folder, *listed(text))
        assert columns(rows, "term") == ["cartel", "terms", "smith"]
    titled = listed("cartel\n\nSearch terms\nsmith\n")
    assert "line 1: `cartel` is taken for a title" in run("report", case.folder, *titled).stderr
    screened = run("report", case.folder, *titled, "--withhold-terms", titled[1], status=2)
    assert "may be a term" in screened.stderr


def test_a_bad_line_is_named_and_the_others_run(case, listed):
    terms = listed("cartel\n\nprice /s fixing\n+smith\n")
    result = run("report", case.folder, *terms, "--format", "csv", status=2)
    assert "terms.txt, line 3: at character 7" in result.stderr
    assert columns(read_csv(result.stdout), "Line", "Term", "Hits", "With families") == [
        ("1", "cartel", "1", "1"), ("3", "price /s fixing", "", ""), ("4", "'+smith", "1", "1"),
        ("", "Total", "2", "2")]
    assert "cannot be run" in output_of("report", case.folder, *terms, status=2)
    assert run("search", case.folder, *terms, status=2).stdout == b""


def test_a_copy_that_only_its_name_hits_is_the_same_document(case, listed):
    lines = json_of("report", case.folder, *listed("name:d\nname:e\n"))
    assert columns(lines, "hits", "with_families", "unique") == [(1, 1, 0)] * 3


def test_the_report_agrees_with_searches_and_with_the_export(reference, listed, tmp_path):
    terms = [*WORDS[100:130:3], "name:notes", "serial1*", "name:copies OR name:4"]
    options = [*listed("\n".join(terms)), "--within", "NOT kekeke"]
    documents = {item["id"]: item["family"] for item in reference.items()
                 if item["kind"] != "container" or item["family"] != item["id"]}
    hits = [{hit["id"] for hit in reference.search(f"({term}) NOT kekeke", "--fields", "id")} & set(documents)
            for term in terms]
    *rows, total = json_of("report", reference.folder, *options, "--keep-duplicates")
    for row, own in zip(rows, hits, strict=True):
        families = {documents[hit] for hit in own}
        others = set().union(*(other for other in hits if other is not own))
        assert (row["hits"], row["unique"]) == (len(own), len(own - others))
        assert row["with_families"] == sum(family in families for family in documents.values())
    assert 0 < total["unique"] < total["hits"] == len(set().union(*hits))

    folded = json_of("report", reference.folder, *options)[-1]
    [summary] = json_of("export", reference.folder, *options, "-o", tmp_path / "out", "--no-natives")
    assert summary["documents"] == folded["with_families"] == total["with_families"] - summary["duplicates"]


def test_search_takes_the_shared_options(case, listed):
    def names(*arguments):
        return sorted(output_of("search", case.folder, *arguments, "--fields", "name").split())

    assert names(*listed("cartel\nsmith\n")) == ["c.txt", "d.txt", "e.txt"]
    assert names("john", *listed("cartel\nsmith\n")) == ["c.txt"]
    assert names("cartel", "--unique") == ["d.txt"]
    assert names("cartel", "--unique", "--within", "name:e") == ["e.txt"]
    assert names("price fixing") == ["a.txt", "b.txt"]
    assert names("price fix! or car%tell", "--syntax", "dtSearch") == ["a.txt", "d.txt", "e.txt"]
    assert names("date:2001-06") == []
    assert names("date:2001-06", "--timezone", "America/New_York") == ["late.eml"]
    assert "--within: " in refusal("search", case.folder, "cartel", "--within", "date:June", status=2)


def test_explain_prints_the_reading_and_the_words_that_fit(case):
    assert output_of("search", case.folder, "agree* deal or cartel", "--explain") == (
        "(agree* AND deal) OR cartel\n  agree* fits 2 words: agree agreed\n")
    assert json_of("search", case.folder, "fixing agre!", "--syntax", "dtsearch", "--explain") == [
        {"role": "query", "text": "fixing agre!", "read_as": '"fixing agre*"',
         "words": {"agre*": ["agree", "agreed"]}}]
