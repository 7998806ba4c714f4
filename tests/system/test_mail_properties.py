"""A message has the same received time and properties however it is stored."""

import base64
import plistlib
import re
import subprocess
import time

import pytest

from deliveries import read_delivery
from program import BUILD, Index, run
from samples import mbox, message, write_files, zip_of
from test_culling import groups, letter, outlook_message
from test_olm import FOLDER

DELIVERED = 978_354_000
THREAD = bytes(range(1, 128))
STATED = {"received": "2001-01-01T13:00:00Z", "importance": "high", "read_status": "read",
          "conversation_index": THREAD.hex(), "follow_up": "flagged"}
NAMES = [*STATED, "sensitivity", "message_class", "read_receipt", "delivery_receipt"]


def properties_of(item):
    return {name: item["meta"][name] for name in NAMES if name in item["meta"]}


def emlx(mail, notes):
    return b"%d\n%b%b" % (len(mail), mail, plistlib.dumps(notes))


def olm(**fields):
    listed = "".join(f"<OPFMessage{name}>{text}</OPFMessage{name}>" for name, text in fields.items())
    return zip_of({FOLDER + "message_00000.xml": f"<emails><email>{listed}</email></emails>"})


def write_store(path, *lines):
    subprocess.run([BUILD / "tests" / "write-store", path], input="\n".join(lines).encode(), check=True)


def test_each_way_of_storing_mail_gives_the_same_fields(tmp_path, index_of):
    thread = base64.b64encode(THREAD).decode()
    common = {"X-Priority": "1 (Highest)", "Thread-Index": " ".join(re.findall(".{1,60}", thread))}
    arrived = common | {"Received": "from a by b; Mon, 1 Jan 2001 08:00:00 -0500 (EST)"}
    index = index_of({
        "plain.eml": letter(),
        "a.eml": letter(**arrived, **{"Status": "RO", "X-Status": "F"}),
        "thunderbird.eml": letter(**arrived, **{"Status": "U", "X-Mozilla-Status": "0005"}),
        "gmail.eml": letter(**arrived, **{"X-Gmail-Labels": "Inbox,Opened,Starred"}),
        "cur/978354000.1.host:2,FS": letter(**arrived, Status="O"),
        "a.emlx": emlx(letter(**common, Status="O"), {"date-received": DELIVERED + 0.5, "flags": 8590195729}),
        "a.mbox": b"From ann@example.org Mon Jan  1 13:00:00 2001\n"
                  + letter(**common, **{"Status": "RO", "X-Status": "AF"}),
        "a.msg": outlook_message(tmp_path / "parts", {
            0x17: 2, 0x71: THREAD, 0xE06: (DELIVERED + 11_644_473_600) * 10**7, 0xE07: 1, 0x1090: 2}),
        "a.olm": olm(CopyReceivedTime="2001-01-01T13:00:00", GetPriority=1, GetIsRead="1E0",
                     CopyThreadIndex=thread, CopyGetFlagStatus=1)})
    mail = {item["path"].split("!")[0]: properties_of(item) for item in index.search("kind:message")}
    assert mail.pop("plain.eml") == {}
    assert mail.pop("a.msg") == mail.pop("a.olm") == STATED | {"message_class": "IPM.Note"}
    assert list(mail.values()) == [STATED] * 6
    assert index.count("property:read_status=read") == index.count("received:2001-01-01T13:00") == 8
    assert index.count("property:read_status=unread") == 0
    [copies] = groups(index)
    assert len(copies) == 8 and "plain.eml" in copies


def test_a_mailboxs_own_line_counts_only_if_no_header_has_the_time(index_of):
    traced = message("one", received="by a; 4 May 1999 10:00:00 +0000")
    index = index_of({"a.mbox": mbox([traced, message("two")]),
                      "new/978354000.1.host": message("three")}, "--set=timezone=+02:00")
    assert [hit["meta"]["received"] for word in ("one", "two") for hit in index.search(word)] == [
        "1999-05-04T10:00:00Z", "2000-12-31T22:00:00Z"]
    assert (index.count("received:1999"), index.count("received:2000")) == (1, 1)
    assert properties_of(index.search("three")[0]) == {"read_status": "unread"}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    top = tmp_path_factory.mktemp("store")
    write_store(write_files(top / "sources", {}) / "a.pst",
                f"sent\tNote\tann@example.org\tbob@example.org\t0E060040={DELIVERED}\t00170003=0\t00360003=3"
                f"\t0E070003=0\t00290003=1\t00230003=1\t30080040={DELIVERED + 60}",
                f"draft\t0E060040={DELIVERED + 5}\t00170003=1\t00360003=2\t0E070003=9")
    return Index(top / "index").build(top / "sources")


def test_a_store_gives_what_its_items_state_and_a_draft_is_not_sent(store):
    [sent], [draft] = store.search("sent"), store.search("draft")
    assert properties_of(sent) == {
        "received": STATED["received"], "importance": "low", "sensitivity": "confidential",
        "read_status": "unread", "message_class": "IPM.Note", "read_receipt": "requested",
        "delivery_receipt": "requested"}
    assert draft["meta"] == {"received": "2001-01-01T13:00:05Z", "importance": "normal",
                             "sensitivity": "private", "read_status": "read", "message_class": "IPM.Note"}


def test_a_stores_times_are_those_that_pffexport_gives(store, tmp_path):
    subprocess.run(["pffexport", "-t", tmp_path / "a", store.items()[0]["source"]], check=True,
                   capture_output=True)
    for word, folder in ("sent", "Message00001"), ("draft", "Message00002"):
        listed = (tmp_path / "a.export" / "Inbox" / folder / "OutlookHeaders.txt").read_text()
        names = {"Client submit": "date", "Delivery": "received", "Modification": "modified"}
        expected = {names[name]: time.strftime("%FT%TZ", time.strptime(clock, "%b %d, %Y %H:%M:%S"))
                    for name, clock in re.findall(r"(?m)^(.+) time:\t+(.+)\.\d+ UTC", listed)}
        meta = store.search(word)[0]["meta"]
        assert {name: meta[name] for name in names.values() if name in meta} == expected != {}


def test_a_delivered_message_reads_back_with_the_same_fields(store, index, tmp_path):
    run("export", store.folder, "sent OR draft", "-o", tmp_path / "VOL")
    assert [row["READSTATUS"] for row in read_delivery(tmp_path / "VOL")] == ["unread", "read"]
    index.build(*(tmp_path / "VOL").rglob("*.eml"))
    for word in "sent", "draft":
        assert properties_of(index.search(word)[0]) == properties_of(store.search(word)[0])
