"""Dumps of rows, objects and tuples, and lists of patterns."""

import collections
import csv
import gzip
import io
import json
import random
import sqlite3

import pytest

from program import CHECKOUT, json_of, output_of, refusal, run, settings
from samples import write_files

DUMP_JOB = ["--job", CHECKOUT / "jobs/email-dump.toml"]
NOTES = ["", "plain", "two\nlines", 'say "hi", ok', "it's),(", "C:\\new\\", "é}]", "tab\there"]
PEOPLE = [{"id": number, "note": NOTES[number % len(NOTES)], "email": f"user{number}@example.org"}
          for number in range(1, 301)]


def csv_rows(delimiter, line_end):
    rows = []
    for cells in [PEOPLE[0].keys(), *(person.values() for person in PEOPLE)]:
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerow(cells)
        rows.append(text.getvalue().removesuffix("\r\n"))
    return line_end.join(rows), rows


def sqlite_dump():
    database = sqlite3.connect(":memory:")
    database.execute("create table people (id, note, email)")
    database.executemany("insert into people values (:id, :note, :email)", PEOPLE)
    statements = list(database.iterdump())
    tuples = [line[line.index("("):-1] for line in statements if line.startswith("INSERT")]
    return "\n".join(statements), tuples


def mysql_dump():
    escapes = str.maketrans({"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n"})
    tuples = [f"({person['id']},'{person['note'].translate(escapes)}','{person['email']}')"
              for person in PEOPLE]
    inserts = [f"INSERT INTO `people` VALUES {','.join(tuples[at:at + 100])};\n" for at in (0, 100, 200)]
    return "-- MySQL dump 10.13\n/*!40101 SET @OLD=@@CHARACTER_SET_CLIENT */;\n" + "".join(inserts), tuples


def dumps():
    """Each file's bytes, and its records."""
    commas, rows = csv_rows(",", "\r\n")
    tabs, tab_rows = csv_rows("\t", "\n")
    pipes, pipe_rows = csv_rows("|", "\n")
    objects = [json.dumps(person, ensure_ascii=False) for person in PEOPLE]
    pretty = [json.dumps(person, ensure_ascii=False, indent=2) for person in PEOPLE]
    wrapped = '{\n"meta": {"n": 300},\n"users": [\n' + ",\n".join(pretty) + "\n]}\n"
    combos = [f"{person['email']}:pa\"ss\x01{person['id']}" for person in PEOPLE]
    return {
        "commas.csv": (commas.encode(), rows),
        "commas.csv.gz": (gzip.compress(commas.encode()), rows),
        "doubled-returns.csv": (commas.replace("\r", "\r\r").encode(), rows),
        "titled.csv": (("All users, 2020\n\n" + pipes).encode(), ["", "", *pipe_rows]),
        "wide.tsv": (tabs.encode("utf-16"), tab_rows),
        "combos.txt": ("\r".join(combos).encode(), combos),
        "lines.json": ("\n".join(objects).encode(), objects),
        "one-line.json": (f"[{','.join(objects)}]".encode(), objects),
        "wrapped.json": (wrapped.encode(), pretty),
        "sqlite.sql": (sqlite_dump()[0].encode(), sqlite_dump()[1]),
        "mysql.sql": (mysql_dump()[0].encode(), mysql_dump()[1]),
    }


DUMPS = dumps()


@pytest.fixture(scope="module", params=[[], [*DUMP_JOB, *settings("work", part_size="2K")]],
                ids=["whole", "in parts"])
def all_dumps(index_of, request):
    return index_of({name: data for name, (data, _) in DUMPS.items()}, *request.param, ranks=2)


@pytest.mark.parametrize("name", DUMPS)
def test_a_look_up_gives_the_whole_record_and_its_number(all_dumps, name):
    expected = [(number, record) for number, record in enumerate(DUMPS[name][1], 1) if "@" in record]
    found = [hit for hit in all_dumps.email("@example.org") if hit["source"].endswith("/" + name)]
    assert [(hit["number"], hit["record"]) for hit in found] == expected
    assert [hit["address"] for hit in found] == [person["email"] for person in PEOPLE]


def test_the_text_keeps_the_lines_of_its_file(all_dumps):
    items = all_dumps.by_path()
    for name in "commas.csv", "sqlite.sql":
        assert all_dumps.text(items[name]).rstrip("\n") == DUMPS[name][0].decode()
    all_dumps.assert_whole()


def test_addresses_come_from_decoded_text_also_between_records(index_of):
    index = index_of({
        "a.json": r'{"by": "it@x.org", "rows": [{"a": "hi\nann\u0040x.org"}, "bo@x.org"]}',
        "b.sql": "-- MySQL dump by dba@x.org\nINSERT INTO t VALUES ('hi\\ncy@x.org'),('o\\'neil@x.org');\n"
                 "COPY t (a, b) FROM stdin;\n1\thi\\tdi@x.org\n\\.\n"})
    assert [(hit["number"], hit["address"], hit["record"]) for hit in index.email("@x.org")] == [
        (1, "it@x.org", '"by": "it@x.org"'), (2, "ann@x.org", r'{"a": "hi\nann@x.org"}'),
        (3, "bo@x.org", '"bo@x.org"'), (1, "dba@x.org", "-- MySQL dump by dba@x.org"),
        (2, "cy@x.org", r"('hi\ncy@x.org')"), (3, "o'neil@x.org", r"('o\'neil@x.org')"),
        (4, "di@x.org", "1\thi\\tdi@x.org")]


def test_escapes_in_a_log_hide_no_address(index_of):
    lines = [r'INFO {"text": "hi\nann@x.org"}', r'INFO {"to": "Bo \u003cbo@x.org\u003e"}',
             r'POST \x22cy@x.org\x22', r"login CORP\nancy@x.org", r"login CORP\x41b@x.org"]
    index = index_of({"app.log": "\n".join(lines)}, *DUMP_JOB)
    for line, name in zip(lines, ["ann", "bo", "cy", "nancy", "x41b"]):
        assert [(hit["address"], hit["record"]) for hit in index.email(f"{name}@x.org")] == [
            (f"{name}@x.org", line)]
    assert [hit["record"] for hit in index.email("@x.org")] == lines
    index.assert_whole()


@pytest.mark.parametrize("start, between, end", [("", "\n", ""), ("[", ",", "]")])
def test_an_early_broken_record_of_json_costs_no_other(index_of, start, between, end):
    records = ['{"a": "ann@x.org"}', '{"a": oops}', r'{"a": "bo\u0040x.org"}']
    index = index_of({"a.json": start + between.join(records) + end}, *DUMP_JOB)
    assert [(hit["number"], hit["record"]) for hit in index.email("@x.org")] == [
        (1, records[0]), (3, '{"a": "bo@x.org"}')]


def test_a_line_in_many_parts_is_one_record(index_of):
    line = " ".join(f"user{number}@x.org" for number in range(2000))
    index = index_of({"a.txt": f"first\n{line}\nlast@x.org"}, *settings("work", part_size="2K"))
    assert [(hit["number"], hit["address"], hit["record"]) for hit in index.email("@x.org")] == [
        (2, "user0@x.org", line), (3, "last@x.org", "last@x.org")]
    assert [hit["record"] for hit in index.email("user1000@x.org")] == [line]


@pytest.fixture(scope="module")
def leak(index_of):
    return index_of({
        "a.txt": "Carl+shop@example.org:1\ncarl@example.org:2\ndee@mail.example.org carl@example.org\n",
        "b.txt": "carl@example.org.uk\ndée@example.org\ncarl@example.org\n"}, *DUMP_JOB)


def test_an_address_finds_its_tagged_forms_once(leak):
    def addresses(pattern):
        return [hit["address"] for hit in leak.email(pattern)]
    assert addresses("carl@example.org") == ["carl+shop@example.org"] + ["carl@example.org"] * 3
    assert addresses("carl+shop@example.org") == addresses("carl+s*") == ["carl+shop@example.org"]
    assert len(addresses("carl*")) == 5


STAFF = [["Name*", "Email*"], ["Carl, Jr.", "Carl@example.org"], ["", ""], ["Dée", "dée@example.org"],
         ["Eve", "eve@@example.org"], ["Fay", ""], ["Gus", "Gus <gus@example.org>"]]


@pytest.mark.parametrize("delimiter, encoding, title", [
    (",", "utf-8-sig", ""), (";", "cp1252", "Staff list\r\n"), ("\t", "utf-16", "Staff list\r\n")])
def test_a_staff_list_gives_counts_and_names_bad_lines(leak, tmp_path, delimiter, encoding, title):
    text = io.StringIO(title)
    text.seek(len(title))
    csv.writer(text, delimiter=delimiter).writerows(STAFF)
    (tmp_path / "staff.csv").write_bytes(text.getvalue().encode(encoding))
    result = run("email", leak.folder, "--from", tmp_path / "staff.csv", "--summary", "--json")
    sources = {name: item["source"] for name, item in leak.by_path().items()}
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        {"pattern": "Carl@example.org", "source": sources["a.txt"], "count": 3},
        {"pattern": "Carl@example.org", "source": sources["b.txt"], "count": 1},
        {"pattern": "dée@example.org", "source": sources["b.txt"], "count": 1},
        {"pattern": "Gus <gus@example.org>", "source": None, "count": 0}]
    assert [int(line.split(":")[2]) - bool(title) for line in result.stderr.splitlines()] == [5, 6]


def test_many_patterns_agree_with_a_scan(index, sources, tmp_path):
    chance = random.Random(1)

    def address():
        local = "".join(chance.choices("abc", k=chance.randint(1, 7)))
        return local + chance.choice(["@x.org", "@a.x.org", "@y.net"])

    rows = {name: [address() for _ in range(10_000)] for name in ("a", "b")}
    for name, addresses in rows.items():
        index.build(write_files(sources, {name: "\n".join(addresses)}), *DUMP_JOB, ranks=2)
    wanted = list(dict.fromkeys(address() for _ in range(3000)))
    (tmp_path / "list").write_text("\n".join([*wanted, "@*.x.org", "ab*"]))
    known = set(wanted)
    expected = [(name, number, pattern) for name, addresses in rows.items()
                for number, found in enumerate(addresses, 1)
                for pattern, fits in [(found, found in known), ("@*.x.org", found.endswith("x.org")),
                                      ("ab*", found.startswith("ab"))] if fits]
    command = ["email", index.folder, "--from", tmp_path / "list"]
    assert [(hit["path"], hit["number"], hit["pattern"]) for hit in json_of(*command)] == expected
    assert output_of(*command, "--count") == f"{len(expected)}\n"
    counts = {(line["pattern"], line["source"][-1]): line["count"] for line in json_of(*command, "--summary")
              if line["count"]}
    assert counts == collections.Counter((pattern, name) for name, _, pattern in expected)


def test_a_list_without_patterns_is_refused(leak, tmp_path):
    (tmp_path / "names.csv").write_text("Name\nAnn Lee\n")
    assert "holds no pattern" in refusal("email", leak.folder, "--from", tmp_path / "names.csv", status=2)
    assert "either" in refusal("email", leak.folder, status=2)
