"""What `items` and `show` say about files and all that is inside them."""

import collections
import hashlib
import mailbox
import random
import re

import pytest

from program import json_of, output_of, refusal
from samples import (COMPRESSORS, POSTSCRIPT, SOUND, mbox, message, numbered_messages, tar_gz_of, tar_of,
                     write_files, zip_of)

NOTE = "Caf\u00e9 at noon.\nBring the ledger.\n".encode()
INNER_ZIP = zip_of({"deep/note.txt": NOTE})
LETTER = message("See the attached.", {"inner.zip": INNER_ZIP, "scan.ps": POSTSCRIPT},
                 subject="Quarterly figures",
                 to="Bob Baker <bob@example.org>, cy@example.org", cc="di@example.org", bcc="ed@example.org",
                 date="Tue, 05 Jun 2001 23:30:00 -0400", message_id="<one@example.org>")
OUTER_TAR = tar_gz_of({"mail/letter.eml": LETTER, "loose.txt": b"Loose leaf.\n"})
PAGE = (b"<!DOCTYPE html><html><head><title>Harvest</title><meta name=author content='Hal Hay'>"
        b"<script>unseen()</script></head><body><p>Rake &amp; bale</p></body></html>")
FILES = {"outer.tar.gz": OUTER_TAR, "note.txt": NOTE, "page.html": PAGE, "sound.txt": SOUND, "empty": b""}
LETTER_PATH = "outer.tar.gz!/mail/letter.eml"
DEEP_PATH = f"{LETTER_PATH}!/inner.zip!/deep/note.txt"
CONTENTS = FILES | {"outer.tar.gz!/loose.txt": b"Loose leaf.\n", LETTER_PATH: LETTER, DEEP_PATH: NOTE,
                    f"{LETTER_PATH}!/inner.zip": INNER_ZIP, f"{LETTER_PATH}!/scan.ps": POSTSCRIPT}

WRAPPERS = {
    "zip": lambda content: zip_of({"member": content}),
    "tar": lambda content: tar_of({"member": content}),
    "eml": lambda content: message("Cover", {"member": content}),
    "mbox": lambda content: mbox([message("First"), message("Second", {"member": content})]),
    **COMPRESSORS,
}


@pytest.fixture(scope="module")
def nested(index_of):
    return index_of(FILES, "--custodian", "Ann Archer")


def test_every_item_has_every_key(nested):
    keys = set("id source path name parent family kind type size md5 sha1 sha256 status reason custodian meta"
               .split())
    items = nested.by_path()
    assert items.keys() == CONTENTS.keys()
    assert len({item["id"] for item in items.values()}) == len(items)
    for path, item in items.items():
        assert keys <= item.keys()
        assert re.fullmatch("[0-9a-f]{32}", item["id"])
        assert item["source"] == str(nested.folder.parent / "sources" / path.split("!/")[0])
        assert item["name"] == path.split("/")[-1]
        assert item["custodian"] == "Ann Archer"
        assert (item["reason"] is None) == (item["status"] == "ok")


def test_sizes_and_hashes_are_those_of_the_bytes(nested):
    for path, item in nested.by_path().items():
        assert item["size"] == len(CONTENTS[path])
        for name in ("md5", "sha1", "sha256"):
            assert item[name] == hashlib.new(name, CONTENTS[path]).hexdigest()


def test_the_parent_is_the_enclosing_item_and_is_listed_first(nested):
    listed = {"": None}
    for item in nested.items():
        assert item["parent"] == listed[item["path"].rpartition("!/")[0]]
        listed[item["path"]] = item["id"]


def test_the_family_is_the_outermost_message_and_containers_do_not_count(nested):
    items = nested.by_path()
    for path, item in items.items():
        assert item["family"] == items[LETTER_PATH if path.startswith(LETTER_PATH) else path]["id"]


def test_types_come_from_the_bytes(nested):
    expected = {"note.txt": ("document", "text/plain", "ok"),
                "page.html": ("document", "text/html", "ok"),
                "sound.txt": ("other", "audio/x-wav", "ok"),
                LETTER_PATH: ("message", "message/rfc822", "ok"),
                f"{LETTER_PATH}!/inner.zip": ("container", "application/zip", "ok"),
                f"{LETTER_PATH}!/scan.ps": ("document", "application/postscript", "unsupported")}
    items = nested.by_path()
    assert {path: (items[path]["kind"], items[path]["type"], items[path]["status"])
            for path in expected} == expected


def test_meta_holds_the_fields_of_mail_and_pages(nested):
    items = nested.by_path()
    assert items["page.html"]["meta"] == {"title": "Harvest", "author": ["Hal Hay"]}
    assert items[LETTER_PATH]["meta"] == {
        "subject": "Quarterly figures", "from": ["Ann Archer <ann@example.org>"],
        "to": ["Bob Baker <bob@example.org>", "cy@example.org"], "cc": ["di@example.org"],
        "bcc": ["ed@example.org"], "date": "2001-06-06T03:30:00Z", "message_id": "<one@example.org>"}


def test_natives_come_from_any_depth(nested):
    assert {path: nested.native(item) for path, item in nested.by_path().items()} == CONTENTS


def test_show_prints_facts_and_text(nested):
    items = nested.by_path()
    deep = items[DEEP_PATH]
    assert json_of("show", nested.folder, deep["id"])[0].items() >= deep.items()
    assert deep["sha256"] in output_of("show", nested.folder, deep["id"])
    assert nested.text(deep) == NOTE.decode()
    assert json_of("show", nested.folder, deep["id"], "--text") == [{"id": deep["id"], "text": NOTE.decode()}]
    assert "Rake & bale" in nested.text(items["page.html"])
    assert "unseen" not in nested.text(items["page.html"])
    assert "Quarterly figures" in nested.text(items[LETTER_PATH])


def test_items_can_be_filtered_and_cut_down(nested):
    unsupported = [f"{LETTER_PATH}!/scan.ps"]
    for status in ("unsupported", "trouble"):
        listed = output_of("items", nested.folder, "--status", status, "--fields", "path")
        assert listed.splitlines() == unsupported
    assert nested.items("--status", "corrupt") == []
    assert nested.items("--limit", 3) == nested.items()[:3]
    assert {"name": "letter.eml", "meta": {"subject": "Quarterly figures"}} in nested.items(
        "--fields", "name,meta.subject")


def test_the_summary_counts_items_by_status(nested):
    assert nested.summary["items"] == len(CONTENTS)
    assert nested.summary["files_read"] == len(FILES)
    assert nested.summary["statuses"] == collections.Counter(nested.statuses().values())


def test_every_container_nests_in_every_other(index_of):
    files = {f"{outer}-{inner}": wrap_outer(wrap_inner(NOTE))
             for outer, wrap_outer in WRAPPERS.items() for inner, wrap_inner in WRAPPERS.items()}
    index = index_of(files)
    assert index.items("--status", "trouble") == []
    hits = index.search('"bring the ledger"')
    assert sorted(hit["path"].split("!/")[0] for hit in hits) == sorted(files)
    assert {index.native(hit) for hit in hits} == {NOTE}


def test_an_attached_message_stays_in_the_outer_family(index_of):
    items = index_of({"a.eml": message("Forwarded", {"b.eml": LETTER})}).by_path()
    assert items["a.eml!/b.eml"]["meta"]["subject"] == "Quarterly figures"
    assert "a.eml!/b.eml!/inner.zip!/deep/note.txt" in items
    assert {item["family"] for item in items.values()} == {items["a.eml"]["id"]}


def test_members_of_one_name_are_separate_items(index_of):
    index = index_of({"twice.tar": tar_of({"same.txt": "first\n"})[:1024] + tar_of({"same.txt": "second\n"})})
    assert [index.native(item) for item in index.items()[1:]] == [b"first\n", b"second\n"]


@pytest.mark.parametrize("kind", [mailbox.Maildir, mailbox.mbox])
@pytest.mark.parametrize("slice_size", ["1K", "8M"])
def test_a_mailbox_gives_the_messages_that_python_put_there(index, sources, kind, slice_size):
    messages = numbered_messages(random.Random(2), 30) + [message("Dear Bob,\n\nFrom now on, write.\n")]
    box = kind(sources / "box")
    for content in messages:
        box.add(content)
    box.close()
    found = index.build(sources, f"--set=work.slice_size={slice_size}").search("kind:message")
    assert sorted(index.native(item) for item in found) == sorted(messages)
    assert all(item["family"] == item["id"] for item in found)


def test_text_outlives_its_source_and_a_changed_native_is_refused(index, sources):
    item = index.build(write_files(sources, {"a.zip": INNER_ZIP})).items()[1]
    write_files(sources, {"a.zip": zip_of({"deep/note.txt": NOTE.upper()})})
    assert "has changed" in refusal("show", index.folder, item["id"], "--native", status=1)
    (sources / "a.zip").unlink()
    assert "a.zip" in refusal("show", index.folder, item["id"], "--native", status=1)
    assert index.text(item) == NOTE.decode()
