"""Looking up addresses."""

import re

import pytest

from program import output_of
from samples import message, zip_of

LINES = [
    "id,address,note",
    "1,ann@example.org,first",
    "2,ANN@Example.ORG,shouted",
    "",
    "3,anna@mail.example.org,below",
    "4,joann@example.org;bob@example.org,two",
    "5,ann@notexample.org,another domain",
    "6,ann@example.org.uk,a longer domain",
    "Write to <ann@example.org>, that is, ann@example.org.",
    "7,o.neil+tag@other.net,no line end",
]


@pytest.fixture(scope="module")
def dump(index_of):
    return index_of({"dump.zip": zip_of({"rows.csv": "\n".join(LINES)})}, "--custodian", "Ann")


@pytest.mark.parametrize("pattern, numbers", [
    ("ann@example.org", [2, 3, 9]),
    ("Ann@EXAMPLE.org", [2, 3, 9]),
    ("ann*", [2, 3, 5, 7, 8, 9]),
    ("@example.org", [2, 3, 6, 9]),
    ("@*.example.org", [2, 3, 5, 6, 9]),
    ("o.neil+tag@other.net", [10]),
    ("nobody@example.org", []),
])
def test_a_pattern_finds_each_line_once(dump, pattern, numbers):
    found = [(line["number"], line["record"]) for line in dump.email(pattern)]
    assert found == [(number, LINES[number - 1]) for number in numbers]
    assert output_of("email", dump.folder, pattern, "--count") == f"{len(numbers)}\n"


def test_a_line_names_its_item(dump):
    item = dump.by_path()["dump.zip!/rows.csv"]
    assert dump.email("bob*") == [{
        "id": item["id"], "source": item["source"], "path": item["path"], "custodian": "Ann",
        "pattern": "bob*", "address": "bob@example.org", "record": LINES[5], "number": 6}]
    assert output_of("email", dump.folder, "bob*") == f"{item['source']}!/rows.csv:6: {LINES[5]}\n"


def test_a_limit_keeps_the_first_lines(dump):
    assert dump.email("ann*", "--limit", 2) == dump.email("ann*")[:2]


def test_every_kind_of_line_end_counts_once(index_of):
    index = index_of({"lf": "\n".join(LINES), "crlf": "\r\n".join(LINES), "cr": "\r".join(LINES)})
    assert [(line["number"], line["record"]) for line in index.email("bob*")] == [(6, LINES[5])] * 3


def test_addresses_are_found_in_headers_bodies_attachments_and_links(index_of):
    index = index_of({
        "a.eml": message("Ask body@x.org", {"list.txt": "attached@x.org\n"}, cc="copied@x.org",
                         reply_to="reply@x.org"),
        "b.html": '<html><body><a href="mailto:linked@x.org">Write</a></body></html>'})
    assert {line["address"]: line["path"] for line in index.email("@x.org")} == {
        "body@x.org": "a.eml", "copied@x.org": "a.eml", "reply@x.org": "a.eml",
        "attached@x.org": "a.eml!/list.txt", "linked@x.org": "b.html"}


def test_look_ups_agree_with_a_scan_of_the_files(collection, reference):
    expected = {(str(path), number, line) for path in collection.rglob("*.txt")
                for number, line in enumerate(path.read_text().splitlines(), 1)
                if re.search(r"\bke\w+@", line)}
    found = [(line["source"], line["number"], line["record"]) for line in reference.email("ke*")
             if line["source"].endswith(".txt")]
    assert expected and sorted(found) == sorted(expected)


@pytest.mark.parametrize("domain", ["bücher.de", "straße.de", "пример.рф"])
def test_punycode_and_unicode_find_each_other(index_of, domain):
    punycode = ".".join(label if label.isascii() else "xn--" + label.encode("punycode").decode()
                        for label in domain.split("."))
    files = {"a": f"ann@{domain}\nann+tag@{punycode}\nbob@mail.{domain}\nbob@mail.{punycode}\nann@else.de\n"}
    index = index_of(files)
    for spelling in domain, punycode, punycode.upper():
        for pattern, lines in {"ann@{}": [1, 2], "Ann <ann@{}>": [1, 2], "@{}": [1, 2], "@*.{}": [1, 2, 3, 4],
                               "bob@mail.{}*": [3, 4]}.items():
            assert [hit["number"] for hit in index.email(pattern.format(spelling))] == lines, pattern
    assert len(index_of(files, f"--set=index.domains={domain}").email(f"@*.{punycode}")) == 4


def test_joined_files_in_utf8_and_utf16_keep_every_address(index_of):
    def part(name, lines, charset):
        return "".join(f"{name}{number}@example.org,Zoë\r\n" for number in range(lines)).encode(charset)

    files = {f"{first}-{second}-{lines}": part("ann", lines, first) + part("bob", lines, second)
             for wide in ("utf-16", "utf-16-le") for first, second in (("utf-8", wide), (wide, "utf-8"))
             for lines in (1, 30, 300)}
    index = index_of(files)
    assert set(index.statuses().values()) == {"ok"}
    hits = index.email("@example.org")
    for name in files:
        records = [hit["record"] for hit in hits if hit["path"] == name]
        lines = int(name.split("-")[-1])
        assert records == (part("ann", lines, "utf-8") + part("bob", lines, "utf-8")).decode().split(), name
