"""What a job file can say."""

import json
import random
import sys
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest

from program import Index, refusal
from record_samples import records_of
from samples import message, prose, write_files

PEOPLE = """
[records]
xml = "person"
json = true
rows = true

[fields.who]
xpath = "name"
json = "$.name.full"
column = "Full name"

[fields.code]
type = "exact"
xpath = "@code"
json = "codes[0]"
column = 1

[fields.born]
type = "date"
xpath = "born"
json = "$..born"
column = "born"

[fields.height]
type = "number"
xpath = "height"
json = "$['height in m']"
column = "height"
"""
TABLE = 'code,Full name,born,height,note\nA-1,"Zoë, Ann",1980-02-13,1.75,"keeps\nbees"\n'


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    def write(text):
        return ["--job", write_files(tmp_path_factory.mktemp("job"), {"job.toml": text}) / "job.toml"]
    return write


def test_fields_come_from_xml_json_and_tables_however_they_were_saved(index_of, job):
    xml = ('<p:people xmlns:p="p"><about>outside</about><p:person code="A-1"><name>Zo&euml;, Ann</name><born>'
           "<y>1980</y><m>Feb</m><d>13</d></born><height>1.75</height>"
           "<note>keeps bees</note></p:person></p:people>")
    person = {"codes": ["A-1"], "name": {"full": "Zoë, Ann"}, "life": {"born": "Feb 13, 1980"},
              "height in m": 1.75, "note": ["keeps bees"]}
    files = {"plain.xml": xml, "wide.xml": ('<?xml version="1.0" encoding="UTF-16"?>' + xml).encode("utf-16"),
             "latin.xml": ('<?xml version="1.0" encoding="ISO-8859-1"?>'
                           + xml.replace("&euml;", "ë")).encode("latin-1"),
             "list.json": json.dumps({"about": "outside", "people": [person]}, indent=1),
             "lines.json": json.dumps(person) + "\n", "plain.csv": TABLE, "wide.csv": TABLE.encode("utf-16"),
             "excel.csv": "\ufeffStaff outside;;;;\r\n\r\nCode;FULL_NAME;Born;Height;Note\r\n;;;;\r\n"
                          "A-1;Zoë, Ann;13.02.1980;1,75;keeps bees\r\n",
             "other.xml": "<?xml version='1.0'?><a>no person here</a>"}
    index = index_of(files, *job(PEOPLE))
    assert set(index.statuses().values()) == {"ok"} and index.by_path()["other.xml"]["kind"] == "document"
    assert [item["meta"] for item in records_of(index)] == 8 * [
        {"who": "Zoë, Ann", "code": "A-1", "born": "1980-02-13", "height": "1.75"}]
    for query in ["zoe", "who:ann", "code:a-1", '"keeps bees"', "born:1980-02", "height:1.7..1.8",
                  "height:-1.."]:
        assert index.count(query) == 8, query
    assert index.count("code:a OR who:bees OR born:1981.. OR height:2..") == 0
    assert index.paths("outside") == ["excel.csv", "latin.xml", "list.json", "plain.xml", "wide.xml"]
    index.assert_whole()


def test_dates_and_numbers_are_read_or_named(index_of, job):
    dates = {"2001": "2001", "c1962.": "1962", "2000 Spring": "2000", "1998-99": "1998",
             "20010630": "2001-06-30", "30/06/2001": "2001-06-30",
             "6/30/2001 4:05 PM": "2001-06-30T14:05:00Z", "1 Sept 2001": "2001-09-01",
             "2001-06-30T12:00:00.5-05:00": "2001-06-30T17:00:00Z", "1000000000": "2001-09-09T01:46:40Z",
             "Sat, 30 Jun 2001 12:00:00 GMT": "2001-06-30T12:00:00Z", "n/a": None,
             "Sat Jun 30 12:00:00 +0100 2001": "2001-06-30T11:00:00Z", "978307200": "2001-01-01T00:00:00Z",
             "978307200000": "2001-01-01T00:00:00Z", "1610012345678901": "2021-01-07T09:39:05Z",
             "200106301200": "2001-06-30T10:00:00Z", "20010630120005": "2001-06-30T10:00:05Z",
             "20010630T120000Z": "2001-06-30T12:00:00Z", "2001-Q2": "2001", "06/2001": "2001-06",
             "June 30, 2001 1:05 p.m.": "2001-06-30T11:05:00Z"}
    numbers = {"-5": "-5", "(12)": "-12", "2.5-": "-2.5",
               "1,234.5": "1234.5", "1.234,5": "1234.5", "1 234": "1234", "1,234,567": "1234567",
               "0,125": "0.125", "$12": "12", "1e3": "1e3", "\uff11\uff12": "12"}
    doubtful = [("born", "5 Okt 2001"), ("born", "20010630120"), ("born", "01/02/2024"),
                ("born", "2001-02-30"), ("height", "1,234"), ("height", "5 ft")]
    values = [*(("born", text) for text in dates), *(("height", text) for text in numbers), *doubtful]
    people = "".join(f"<person><{name}>{text}</{name}></person>" for name, text in values)
    files = {"a.xml": f"<a>{people}</a>"}
    records = records_of(index_of(files, *job('timezone = "Europe/Berlin"' + PEOPLE)))
    assert [item["meta"].get(name) for item, (name, _) in zip(records, values)] == [
        *dates.values(), *numbers.values(), *6 * [None]]
    assert [item["status"] for item in records] == (len(values) - 6) * ["ok"] + 6 * ["partial"]
    assert "fields.born.style" in records[-4]["reason"] and "fields.height.style" in records[-2]["reason"]
    styled = records_of(index_of(files, *job(PEOPLE), "--set=fields.born.style=day-first",
                                 "--set=fields.height.style=decimal-point"))
    assert (styled[-4]["meta"], styled[-2]["meta"]) == ({"born": "2024-02-01"}, {"height": "1234"})


def test_any_xml_splits_as_a_parser_splits_it(index_of, job):
    chance = random.Random(5)

    def noise():
        return chance.choice(["", "<!-- <person> -->", "<x><![CDATA[</person><person>]]></x>", "<persons/>",
                              "<x>person !</x>", f"<x>{escape(prose(chance, chance.randint(1, 300)))}</x>"])

    def person(number):
        if number % 9 == 0:
            return "<person code='0'/>"
        inner = chance.choice(["", "<person/>", f"<person>{noise()}</person >"])
        return f'<person\n a="/>" code="{number}">{noise()}{inner}</person>'

    xml = "<all>" + "".join(noise() + person(number) for number in range(400)) + "</all>"
    records = records_of(index_of({"a.xml": xml}, *job(PEOPLE)))
    assert [(item["meta"]["code"], item["status"]) for item in records] == [
        (element.get("code"), "ok") for element in ElementTree.fromstring(xml).findall("person")]


def test_broken_records_and_missing_columns_are_named(index_of, job):
    index = index_of({"a.xml": "<a><person>one</person><person>two<person>three</person></a>",
                      "b.json": '{"a": "one"}\n{"a": "one"}\n{"a": two}\n{"a": "three"}\n',
                      "c.csv": TABLE.replace("born", "birth")}, *job(PEOPLE))
    queries = ["one status:ok", "two status:corrupt", "three status:ok"]
    assert [index.count(query) for query in queries] == [3, 2, 2]
    assert index.by_path()["c.csv"]["reason"] == "it has no column `born`"


@pytest.mark.parametrize("text, named", [
    ("[fields.a]\nxpth = 'a'", "xpath"), ("[fields.a]\njson = 'a[?(b)]'", "JSON path"),
    ("[fields.a]\nmarc = '24'", "MARC"), ("[fields.a]\ntype = 'text'", "exact"),
    ("records.xml = 'r'\nfields.a.xpath = 'b['", "XPath"),
    ("records.xml = 'r'\nfields.a.xpath = '/all/r'", "above"),
    ("[fields.a]\nxpath = 'b'", "records.xml"), ("[fields.size]\nmarc = '245'", "Windrow's own"),
    ("[fields.title]\ntype = 'exact'", "built in"), ("[records]\nkey = 'a'", "records.key"),
    ("[[inputs]]\npath = 'absent'", "absent"), ("[[inputs]]\ntimezone = 'Mars/Olympus'", "Mars"),
    ("fields.a.annotator = 'a'\nannotator = ['./absent']", "absent"),
])
def test_a_wrong_job_is_refused_by_line(index, sources, job, text, named):
    arguments = job(text)
    complaint = refusal(*index.job(sources, *arguments), status=2)
    assert f"{arguments[1]}:2: " in complaint and named in complaint
    assert not index.folder.exists()


def test_an_update_inherits_the_schema_and_may_not_change_it(index, sources, job):
    index.build(write_files(sources, {"a.csv": TABLE}), *job(PEOPLE))
    index.build(write_files(sources, {"b.csv": TABLE}))
    assert index.count("who:ann") == 2
    assert "fields.who" in refusal(*index.job(sources, *job(PEOPLE.replace("Full name", "note"))), status=2)
    assert "reindex" in refusal(*index.job(sources, "--set=index.positions=false"), status=2)


@pytest.mark.parametrize("encoding, line_end", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_inputs_have_custodians_zones_and_patterns(tmp_path, encoding, line_end):
    text = """exclude = ["*.BAK", "cache/", "tmp"]
        include = ["*.eml", "*.bak", "notes/*.txt"]
        custodian = "Everyone"
        [[inputs]]
        path = "tmp"
        [[inputs]]
        path = "tmp/zoe"
        custodian = "Zoë Müller"
        timezone = "America/Chicago"
        """
    local = b"From: a@example.org\nSubject: a\nDate: Mon, 01 Jan 2001 12:00:00\n\nbody\n"
    write_files(tmp_path, {"job.toml": text.replace("\n", line_end).encode(encoding), "tmp/a.eml": local,
                           "tmp/zoe/b.EML": local, "tmp/zoe/c.eml": message("zoned"),
                           "tmp/zoe/notes/d.txt": "d",
                           "tmp/e.txt": "e", "tmp/f.bak": "f", "tmp/zoe/cache/g.eml": local})
    index = Index(tmp_path / "index").build("--job", tmp_path / "job.toml")
    assert {item["path"]: (item["custodian"], item["meta"].get("date")) for item in index.items()} == {
        "a.eml": ("Everyone", "2001-01-01T12:00:00Z"), "b.EML": ("Zoë Müller", "2001-01-01T18:00:00Z"),
        "c.eml": ("Zoë Müller", "2001-01-01T12:00:00Z"), "d.txt": ("Zoë Müller", None)}
    assert (index.summary["files_excluded"], index.summary["folders_excluded"]) == (2, 1)
    index.build(tmp_path / "tmp/a.eml", "--set=timezone=+01:00")
    assert index.by_path()["a.eml"]["meta"]["date"] == "2001-01-01T11:00:00Z"


TEXTS = {"a": "The state of the art", "b": "state art"}


def test_stop_words_keep_their_places(index_of):
    index = index_of(TEXTS, "--set=index.stop_words=The,of")
    assert [index.paths(query) for query in ('"the state of the art"', '"state art"', "the art")] == [
        ["a"], ["b"], ["a", "b"]]
    for query in ["the", "art OR the", "art NOT the", "the w/2 art"]:
        assert "stop words" in refusal("search", index.folder, query, status=2)
    assert index.count("th*") == 0
    index.assert_whole()


def test_without_positions_a_phrase_is_refused(index_of):
    index = index_of(TEXTS, "--set=index.positions=false")
    assert [hit["snippet"] for hit in index.search("art the")] == [TEXTS["a"]]
    for query in ['"state art"', "state w/1 art", "state-art"]:
        assert "no positions" in refusal("search", index.folder, query, status=2)
    index.assert_whole()


ANNOTATOR = """
import json, os, re, sys, time
for line in sys.stdin:
    text = json.loads(line)["text"]
    if "crash" in text:
        sys.exit(3)
    if "hang" in text:
        time.sleep(100)
    answer = {"names": re.findall("[A-Z][a-z]+", text), "process": [os.getpid(), sys.argv[1]]}
    print("nonsense" if "babble" in text else json.dumps(answer), flush=True)
"""


def test_an_annotator_gives_fields_and_its_faults_cost_one_item(tmp_path, sources):
    write_files(tmp_path, {"tag.py": ANNOTATOR, "job.toml": f"""
        annotator = ["{sys.executable}", "./tag.py", "$HOME; *"]
        limits.parser_seconds = 2
        fields.person = {{ annotator = "names", repeats = true }}
        fields.process = {{ annotator = "process", type = "exact", repeats = true }}
        """})
    write_files(sources, {"1": "Ann met Bob and Ann", "2": "Cy " + prose(random.Random(1), 3000) + "Di",
                          "3": "crash", "4": "babble", "5": "hang", "6": "Eve"})
    index = Index(tmp_path / "index").build(sources, "--job", tmp_path / "job.toml")
    items = index.items()
    assert [(item["status"], item["meta"].get("person")) for item in items] == [
        ("ok", ["Ann", "Bob"]), ("ok", ["Cy", "Di"]), ("partial", None), ("partial", None), ("limit", None),
        ("ok", ["Eve"])]
    assert items[0]["meta"]["process"] == items[1]["meta"]["process"] != items[5]["meta"]["process"]
    assert items[0]["meta"]["process"][1] == "$HOME; *"
    assert (index.paths("person:di"), index.count("crash OR babble OR hang")) == (["2"], 3)
    assert "annotator" in refusal(*index.job(sources), status=2)
