"""Values that XML, JSON and SQL encode, and the binary formats of rows."""

import base64
import gzip
import json
import sqlite3
import struct
import tarfile

from program import CHECKOUT, settings
from record_samples import records_of, shipped
from samples import zip_of

ARCHIVE = zip_of({"inner.txt": "the heron nests " + " ".join(map(str, range(200)))})
DIGITS = base64.b64encode(ARCHIVE).decode()
RUNS = ["send the ", {"type": "bold", "text": "signed"}, " charter"]


def bson(**members):
    texts = {name.encode(): text.encode() + b"\0" for name, text in members.items()}
    inside = b"".join(b"\2%s\0%s%s" % (name, struct.pack("<i", len(text)), text)
                      for name, text in texts.items())
    return struct.pack("<i", len(inside) + 5) + inside + b"\0"


def parquet():
    with tarfile.open(CHECKOUT / "tests/formats/parquet/samples.tar.xz") as archive:
        return archive.extractfile("flat-zstd.parquet").read()


def test_the_records_of_a_job_are_decoded_and_give_their_files(index_of):
    record = {"who": "Zoë".encode().decode("latin-1"), "inner": json.dumps({"a": "Søren\ncalls"}),
              "text": RUNS, "file": {"data": DIGITS, "name": "in-record.zip"}}
    files = {"a.json": json.dumps({"about": "two\nlines", "logo": DIGITS, "items": [record, {"who": "Bo"}]}),
             "b.xml": f"<all><logo>{DIGITS}</logo><m t='&#55357;&#56838; glad'><data>{DIGITS}</data>"
                      "<filename>in-element.zip</filename></m></all>"}
    index = index_of(files, *settings("records", json="true", xml="m"), "--set=fields.who.json=$.who")
    assert set(index.statuses().values()) == {"ok"}
    archives = [item for item in index.items() if item["type"] == "application/zip"]
    names = sorted(item["name"] for item in archives)
    assert names == ["file-1", "file-1", "in-element.zip", "in-record.zip"]
    assert all(index.native(item) == ARCHIVE for item in archives)
    for query in "who:zoë", '"Søren calls"', '"the signed charter"', '"two lines"':
        assert index.count(query) == 1, query
    assert any("😆 glad" in index.text(record) for record in records_of(index))
    assert index.count(DIGITS[:5] + "*") == 0


def test_email_shows_the_whole_row(index_of):
    people = bson(_id="1", mail="ann@example.org") + bson(_id="2", mail="bo@example.org", note="two\nlines")
    index = index_of({"a.bson.gz": gzip.compress(people), "b": parquet(),
                      "c.sql": f"INSERT INTO t VALUES (1,0x{b'cy@example.org'.hex()},0x416E6E);"})
    assert set(index.statuses().values()) == {"ok"}
    [hit] = index.email("bo@example.org")
    assert (hit["number"], json.loads(hit["record"])) == (2, {"_id": "2", "mail": "bo@example.org",
                                                              "note": "two\nlines"})
    sums = {hit["number"]: json.loads(hit["record"])["sum"] for hit in index.email("user2@example.org")}
    assert sums == {3: 2.25, 143: 142.25, 283: 282.25}
    assert index.email("cy@example.org")[0]["record"] == "(1,'cy@example.org',0x416E6E)"


def test_a_job_takes_fields_from_the_columns_of_parquet(index_of):
    index = index_of({"a": parquet()}, "--set=records.rows=true", "--set=fields.sum.column=sum",
                     "--set=fields.sum.type=number")
    assert (len(records_of(index)), index.count("sum:10..20")) == (300, 10)


def test_an_encoded_password_stays_out_of_an_index_without_text(index_of):
    secret = b"Long.Hunter2.phrase@secret.example"
    rows = [(f"user{number}@example.org", secret if number == 3 else b"a plain phrase of many words")
            for number in range(20)]
    lines = [json.dumps({"email": mail, "password": base64.b64encode(word).decode()}) for mail, word in rows]
    tuples = ",".join(f"('{mail}',0x{word.hex()})" for mail, word in rows)
    elements = "".join(f"<row pwd='{word.decode()}'>\n<mail>{mail}</mail>\n"
                       f"<password>{word.decode()}</password>\n"
                       f"<field name='pass'>{base64.b64encode(word).decode()}</field></row>\n"
                       for mail, word in rows)
    database = sqlite3.connect(":memory:")
    database.execute("pragma secure_delete = off")
    database.execute("create table t (id integer primary key, email, password)")
    database.executemany("insert into t values (null, ?, ?)",
                         [(mail, word.decode().replace(" ", "")) for mail, word in rows])
    database.executescript("delete from t where id < 15")
    index = index_of({"a": "\n".join(lines), "b": f"INSERT INTO t (email, password) VALUES {tuples};",
                      "c": f"<all>{elements}</all>", "d": database.serialize()}, *shipped("exposure"))
    assert (len(index.email("@example.org")), index.email("@secret.example")) == (80, [])
