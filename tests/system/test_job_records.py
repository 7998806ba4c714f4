"""What a job makes of the parts of JSON, tables and XML that lie around their records."""

import json

import pytest

from program import settings
from record_samples import records_of

JSON = settings("records", json="true")
ARTICLE = {"title": "Quinces", "year": "1999", "authors": [{"name": "Ann"}, {"name": "Bob"}]}
SURROUNDINGS = [("", ""), ("```json\n", "\n```\n"), ("// An export\r\n", "\r\n"), ("Export of 2024\n\n", ""),
                ("[+] Export by Ann\n[Users]\n", "\n"), ("The export:\n```\n", "\n```")]


def fields(source, **paths):
    return [f"--set=fields.{name}.{source}={path}" for name, path in paths.items()]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("paths, meta", [
    ({"title": "$.title"}, {"title": "Quinces"}),
    ({"title": "$.title", "who": "$.authors[1].name"}, {"title": "Quinces", "who": "Bob"})])
def test_a_lone_object_that_the_paths_fit_is_a_record(index_of, paths, meta, indent):
    index = index_of({"a.json": json.dumps(ARTICLE, indent=indent)}, *JSON, *fields("json", **paths))
    [record] = records_of(index)
    assert record["meta"] == meta and json.loads(index.native(record)) == ARTICLE


def test_a_wrapper_keeps_its_own_fields(index_of):
    index = index_of({"a.json": json.dumps(ARTICLE)}, *JSON, *fields("json", title="title", who="name"))
    assert [item["meta"] for item in index.items()] == [{"title": "Quinces"}, {"who": "Ann"}, {"who": "Bob"}]


@pytest.mark.parametrize("above, below", SURROUNDINGS)
def test_a_title_or_fence_changes_no_record(index_of, above, below):
    files = {"lone.json": json.dumps({"title": "Figs", "authors": [{"born": "1950"}]}, indent=2),
             "wrapper.json": json.dumps(ARTICLE), "table.csv": "name,town\nCy,Rome\nDi,Riga\nEd,Oslo"}
    index = index_of({name: above + text + below for name, text in files.items()}, *JSON,
                     *settings("records", rows="true"), *fields("json", title="title", who="name"),
                     *fields("column", who="name"))
    assert [(item["kind"] == "record", item["meta"]) for item in index.items() if item["meta"]] == [
        (True, {"title": "Figs"}), *[(True, {"who": who}) for who in ("Cy", "Di", "Ed")],
        (False, {"title": "Quinces"}), (True, {"who": "Ann"}), (True, {"who": "Bob"})]
    assert len(records_of(index)) == 6
    assert index.count("export") == 3 * ("export" in above.lower())


@pytest.mark.parametrize("above, below", SURROUNDINGS)
def test_a_title_or_fence_changes_no_look_up_in_json(index_of, above, below):
    users = [{"id": number, "email": f"u{number}@example.org"} for number in range(3000)]
    values = [users[:30], {"users": users}, {"count": 2, "users": users[6:8]}]
    index = index_of({f"{number}-{indent}.json": above + json.dumps(value, indent=indent) + below
                      for number, value in enumerate(values) for indent in (None, 2)})
    hits = index.email("u7@example.org")
    assert [json.loads(hit["record"]) for hit in hits] == [users[7]] * 6


def test_a_label_costs_a_line_of_json_nothing(index_of):
    lines = ['{"name": "Ann"}', '[1, 2] ', '[INFO] {"name": "Bob"}', '[2024-01-31] [+] {"name": "Cy"}',
             "[null]"]
    index = index_of({"a.jsonl": '{"name": "Al"}\n' * 20 + "\n".join(lines)}, *JSON,
                     *fields("json", who="name"))
    assert [index.native(record) for record in records_of(index)[20:]] == [
        b'{"name": "Ann"}', b"[1, 2]", b'{"name": "Bob"}', b'{"name": "Cy"}', b"[null]"]


def test_a_row_that_looks_like_a_fence_is_a_record(index_of):
    index = index_of({"a.csv": "name\nAnn\n```\nBob\n"}, *settings("records", rows="true"),
                     *fields("column", who="name"))
    assert [record["meta"]["who"] for record in records_of(index)] == ["Ann", "```", "Bob"]


def test_a_log_that_quotes_half_a_value_keeps_its_lines(index_of):
    cut = json.dumps([{"id": number} for number in range(50)])[:-20]
    line = "12:00 login, ann@example.org, ok"
    index = index_of({"a.log": f"request body:\n{cut}\n{line}\n12:01 done, at last\n"})
    assert [hit["record"] for hit in index.email("ann@example.org")] == [line]


def test_prose_around_an_example_of_json_stays_text(index_of):
    example = json.dumps(ARTICLE, indent=2)
    index = index_of({"after.md": f"Send this:\n{example}\nThen wait.\n",
                      "before.md": "Word " * 80 + f"\n{example}\n"})
    assert [item["type"] for item in index.items()] == ["text/plain"] * 2


def test_what_lies_between_records_is_left_out_with_the_other_text(index_of):
    index = index_of({"a.json": json.dumps(ARTICLE), "a.csv": "name,secret\nCy,1\nDi,2\nEd,3\n"}, *JSON,
                     *settings("records", rows="true", other_text="false"), *fields("json", who="name"),
                     *fields("column", who="name"))
    assert (index.count("who:ann OR who:cy"), index.count("quinces OR secret")) == (2, 0)


@pytest.mark.parametrize("title", ["", "Staff list\r\n"])
def test_the_header_of_a_joined_table_is_no_record(index_of, title):
    tables = ["Name,Town\r\nAnn,Oslo\r\nBob,Bern\r\n", "id,name,town\r\n3,Cy,Rome\r\n",
              "Town,Name\r\nRiga,Di\r\n"]
    index = index_of({"a.csv": "".join(f"\ufeff{title}{table}" for table in tables)},
                     *settings("records", rows="true"), *fields("column", who="name"))
    assert [record["meta"]["who"] for record in records_of(index)] == ["Ann", "Bob", "Cy", "Di"]


def catalogue(declarations, *books):
    return f'<?xml version="1.0"?>\n<!DOCTYPE all SYSTEM "a.dtd" [{declarations}]><all>{"".join(books)}</all>'


def test_records_have_the_entities_of_their_file(index_of):
    declarations = """<!-- <!ENTITY firm "commented"> ] --><!ENTITY % firm "parameter">
        <!ENTITY mail "ann@&host;"><!ENTITY host 'example.org'><!ENTITY firm '"Quince" &amp; S&#246;hne'>
        <!ENTITY sample "<book>none</book>"><!ENTITY outside SYSTEM "b.txt">"""
    book = '<book by="&firm;"><t>&mail; caf&eacute; <![CDATA[&host;]]> &outside;</t></book>'
    files = {"a.xml": catalogue(declarations, book), "b.txt": "private"}
    index = index_of(files, *settings("records", xml="book"), *fields("xpath", title="t", who="@by"))
    [record] = records_of(index)
    assert record["meta"] == {"title": "ann@example.org café &host; &outside;", "who": '"Quince" & Söhne'}
    assert index.paths("private") == ["b.txt"]


def test_entities_expand_only_so_far(index_of):
    laughs = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    declarations = f'<!ENTITY e0 "laugh ">{laughs}<!ENTITY loop "&loop;&loop;">'
    index = index_of({"a.xml": catalogue(declarations, "<book>&e12;</book><book>&loop; sound</book>")},
                     *settings("records", xml="book"))
    assert index.statuses()["a.xml"] == "limit" and index.count("kind:record sound") == 1
    assert sum(record["size"] for record in records_of(index)) < 5 << 20


def test_a_record_is_fetched_by_the_rules_that_made_it(index_of):
    index = index_of({"a.xml": "<all><book>one</book></all>", "b.csv": "1,2\n3,4\n5,6\n7,8\n"},
                     *settings("records", xml="book", rows="true", header="false"))
    natives = [index.native(record) for record in records_of(index)]
    assert natives[:2] == [b"<book>one</book>", b'{"1":"1","2":"2"}']


def test_a_table_tells_its_own_decimal_mark(index_of):
    filler = "x;1;1\n" * 20_000
    tables = {"comma": "name;price;other\nx;7.000;1\nx;1,250;1\n" + filler + "x;2,5;1\n",
              "point": "name;price;other\nx;7.000;1\nx;1,250;1\nx;2.5;1\n",
              "beside": "name\tprice\tother\nx\t7.000\t0,75\nx\t1,250\t1\n",
              "plain": "name,price,other\nx,7.000,10.100.100.100\nx,2,1\n",
              "unclear": "name;price;other\nx;7.000;1\nx;2;1\n",
              "both": "name;price;other\nx;7.000;1\nx;2,5;1\nx;2.5;1\n"}
    index = index_of(tables, *settings("records", rows="true"), *fields("column", price="price"),
                     "--set=fields.price.type=number")
    found = {name: [] for name in tables}
    for record in records_of(index):
        price = float(record["meta"]["price"]) if record["status"] == "ok" else record["reason"]
        found[record["path"].partition("!")[0]] += [price] if price != 1 else []
    unclear = ('its price can be read in two ways: '
               'set fields.price.style to "decimal-point" or "decimal-comma"')
    assert found == {"comma": [7000, 1.25, 2.5], "point": [7, 1250, 2.5], "beside": [7000, 1.25],
                     "plain": [7, 2], "unclear": [unclear, 2], "both": [unclear, 2.5, 2.5]}


def test_a_table_may_have_a_space_after_each_comma(index_of):
    index = index_of({"a.csv": "1, Ann\n2, Bob\n3, Cy\n4, Di\n"},
                     *settings("records", rows="true", header="false"), *fields("column", who=2))
    assert [record["meta"]["who"] for record in records_of(index)] == ["Ann", "Bob", "Cy", "Di"]
