"""Duplicates, near copies and threads."""

import email.message
import email.policy
import itertools
import random
import re
import struct
import subprocess

import pytest

from program import BUILD, CHECKOUT, Index, json_of, output_of, refusal, settings
from samples import WORDS, mbox, message, write_files, zip_of

JOB = ["--job", CHECKOUT / "jobs" / "ediscovery.toml"]
BODY = "Bob,\n\nFrom now on we pay \u20ac1.00 a unit. See the terms.\n\nAnn\n"
PAGE = ("<html><body><p>Bob,</p><p>From&nbsp;now on we pay <b>&euro;1.00</b> a unit. "
        "See the <a href='http://example.org/terms'>terms</a>.</p>Ann</body></html>")
FILES = {"terms.txt": b"the terms\n", "prices.bin": bytes(range(256))}


def groups(index, key="kept_family"):
    """The paths of the families that share a key with another."""
    found = {}
    for item in index.items("--fields", f"id,family,path,{key}"):
        if item["id"] == item["family"] and item[key]:
            found.setdefault(item[key], []).append(item["path"])
    return sorted(sorted(paths) for paths in found.values() if len(paths) > 1)


def letter(plain=BODY, page=PAGE, files=FILES, encoding="8bit", charset="utf-8", line_end="\n", **headers):
    mail = email.message.EmailMessage(email.policy.default.clone(linesep=line_end))
    usual = {"From": "Ann Archer <ann@example.org>", "To": "bob@example.org, cy@example.org",
             "Subject": "Prices", "Date": "Mon, 01 Jan 2001 12:00:00 +0000"}
    for name, value in (usual | headers).items():
        mail[name] = value
    mail.set_content(plain or page, "plain" if plain else "html", charset, encoding)
    if plain and page:
        mail.add_alternative(page, "html", charset, encoding)
    for name, content in files.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail.as_bytes()


def outlook_message(folder, more_properties=None):
    """The usual letter as an MSG file, by [MS-OXMSG], with the plain body that Outlook makes of HTML."""
    def storage(name, header_size, properties):
        fixed = b""
        for tag, value in properties.items():
            if isinstance(value, int):
                fixed += struct.pack("<HHIQ", 0x40 if value >> 32 else 3, tag, 6, value)
                continue
            kind, content = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
            fixed += struct.pack("<HHIQ", kind, tag, 6, len(content))
            write_files(folder / name, {f"__substg1.0_{tag:04X}{kind:04X}": content})
        write_files(folder / name, {"__properties_version1.0": bytes(header_size) + fixed})

    storage(
        "", 32, {
            0x1A: "IPM.Note", 0x37: "Prices", 0x39: (978350400 + 11644473600) * 10**7, 0x42: "Archer, Ann",
            0x64: "SMTP", 0x65: "Ann@Example.org", 0x1013: PAGE.encode(), 0x1000: BODY.replace(
                "terms", "terms <http://example.org/terms> ").replace("\n", "\r\n")
        } | (more_properties or {}))
    for number, name in enumerate(["cy", "bob"]):
        storage(f"__recip_version1.0_#{number:08X}", 8,
                {0x0C15: 1, 0x3001: name.title(), 0x3002: "SMTP", 0x3003: f"{name}@example.org"})
    for number, (name, content) in enumerate(FILES.items()):
        storage(f"__attach_version1.0_#{number:08X}", 8, {0x3705: 1, 0x3707: name, 0x3701: content})
    subprocess.run(["gsf", "createole", "../made.msg", *(path.name for path in folder.iterdir())], cwd=folder,
                   check=True, capture_output=True)
    return (folder.parent / "made.msg").read_bytes()


def test_one_message_folds_however_it_is_stored_and_no_other_does(tmp_path, index_of):
    same = {
        "a.eml":
        letter(),
        "b.msg":
        outlook_message(tmp_path / "parts"),
        "c.eml":
        letter(encoding="base64", charset="windows-1252", line_end="\r\n", Received="by relay",
               To='Cy <CY@example.org>, "B" <bob@example.org>', Date="Mon, 01 Jan 2001 07:00:00 -0500"),
        "d.eml":
        letter(plain=None, encoding="quoted-printable", files=dict(reversed(FILES.items()))),
    }
    others = [
        letter(BODY.replace("1.00", "100"), PAGE.replace("1.00", "100")),
        letter(BODY.replace("now", "May")),
        letter(page=PAGE.replace("pay", "never pay")),
        letter(page=PAGE.replace(".org", ".com")),
        letter(Subject="Re: Prices"),
        letter(Bcc="di@example.org"),
        letter(To="bob@example.org", Cc="cy@example.org"),
        letter(From="eve@example.org"),
        letter(Date="Mon, 01 Jan 2001 12:00:01 +0000"),
        letter(files={}),
        letter(files=FILES | {"terms.txt": b"other terms\n"}),
        letter(files=FILES | {"empty": b""}),
        letter(files={"draft.txt": FILES["terms.txt"], "prices.bin": FILES["prices.bin"]}),
    ]
    index = index_of(same | {"box": mbox([letter().replace(b"\nFrom ", b"\n>From ")] + others)})
    assert groups(index) == [sorted([*same, "box!/0.eml"])]


def test_marks_and_comments_do_not_count(index_of):
    page = PAGE.replace("<p>Bob", "<!-- note --><p hidden>Bob")
    index = index_of({"a.eml": letter(), "b.eml": letter(page=page), "c.eml": letter(None, page)})
    assert groups(index) == [["a.eml", "b.eml", "c.eml"]]


def test_an_attached_message_counts_by_its_digest(index_of):
    index = index_of({"a.eml": message("see", {"x.eml": letter()}),
                      "b.eml": message("see", {"Prices.eml": letter(encoding="base64")}),
                      "c.eml": message("see", {"x.eml": letter(files={"terms.txt": b"changed"})})})
    assert groups(index) == [["a.eml", "b.eml"]]


def test_quotes_around_a_name_or_address_do_not_count(index_of):
    forms = ["bob@example.org", "'bob@example.org'", "Bob Baker", '"Bob Baker"']
    index = index_of({f"{number}.eml": letter().replace(b"bob@example.org, cy@example.org", form.encode())
                      for number, form in enumerate(forms)})
    assert groups(index) == [["0.eml", "1.eml"], ["2.eml", "3.eml"]]


def test_a_job_can_leave_out_bcc_and_date(index_of):
    files = {
        "a.eml": letter(), "bcc.eml": letter(Bcc="di@example.org"), "date.eml":
        letter(Date="2 Jan 2001 12:00 +0000")
    }
    assert groups(index_of(files, *settings("duplicates", bcc="false"))) == [["a.eml", "bcc.eml"]]
    assert groups(index_of(files, *settings("duplicates", date="false"))) == [["a.eml", "date.eml"]]


def test_what_was_not_read_whole_does_not_fold(index_of):
    long = {"big.bin": random.Random(1).randbytes(3000)}
    cut = letter(files=long)[:-2000]
    locked = bytearray(zip_of({"a.txt": "one", "b.txt": "two"}))
    for mark, flags_offset in (b"PK\3\4", 6), (b"PK\1\2", 8):
        for header in re.finditer(mark, bytes(locked)):
            locked[header.start() + flags_offset] |= 1
    index = index_of({"a.eml": cut, "b.eml": b"Received: by relay\n" + cut, "same-as-a.eml": cut,
                      "locked.zip": bytes(locked)})
    statuses = index.statuses()
    assert statuses["a.eml"] == "partial" and "ok" not in (statuses["locked.zip!/a.txt"],
                                                           statuses["locked.zip!/b.txt"])
    assert groups(index) == [["a.eml", "same-as-a.eml"]]


@pytest.mark.parametrize("scope", ["global", "custodian"])
def test_the_kept_copy_lists_all_and_follows_updates(tmp_path, scope):
    people = {"ann": {"1.eml": letter(), "terms.txt": FILES["terms.txt"]},
              "bob": {"2.eml": letter(line_end="\r\n"), "3.zip": zip_of({"4.eml": letter()})}}
    indexes = [Index(tmp_path / "one"), Index(tmp_path / "three")]
    for index, ranks in zip(indexes, (1, 3)):
        for name, files in people.items():
            index.build(write_files(tmp_path / name, files), "--custodian", name,
                        *settings("duplicates", scope=scope), ranks=ranks)
    fields = ["--fields", "id,path,digest,kept_family,all_custodians,all_paths,thread_id"]
    assert indexes[0].items(*fields) == index.items(*fields)

    items = {item["path"]: item for item in index.items(*fields)}
    heads = ["ann/1.eml", "bob/2.eml", "bob/3.zip!/4.eml"][scope == "custodian":]
    assert items["2.eml"]["all_paths"] == [f"{tmp_path}/{head}" for head in heads]
    assert items["2.eml!/terms.txt"]["all_paths"] == [f"{tmp_path}/{head}!/terms.txt" for head in heads]
    assert items["2.eml!/terms.txt"]["all_custodians"] == ["ann", "bob"][scope == "custodian":]
    assert items["terms.txt"]["kept_family"] == items["terms.txt"]["id"]
    assert len(index.paths(f"copies:{items['terms.txt']['id']}")) == 4
    [shown] = json_of("show", index.folder, items["2.eml"]["id"])
    assert [(copy["custodian"], copy["kept"]) for copy in shown["copies"]] == [
        (head[:3], head == heads[0]) for head in heads]
    assert [copy["path"] for copy in shown["identical"]] == ["1.eml"] * (scope == "custodian")
    assert "3.zip!/4.eml" in output_of("show", index.folder, items["2.eml"]["id"])

    (tmp_path / "ann" / "1.eml").unlink()
    index.build(tmp_path / "ann", "--prune", *settings("duplicates", scope=scope))
    assert groups(index) == [["2.eml", "3.zip!/4.eml"]]


def shingles(words):
    return set(zip(words, words[1:], words[2:]))


def test_near_copies_agree_with_a_comparison_of_all_pairs(index_of):
    chance = random.Random(2)
    texts = {}
    for number in range(12):
        words = chance.choices(WORDS, k=chance.choice([40, 300, 3000]))
        for share in 0, 0.01, 0.03, 0.2:
            texts[f"{number}-{share}.txt"] = [
                chance.choice(WORDS) if chance.random() < share else word for word in words
            ]
    files = {name: " ".join(words) for name, words in texts.items()}
    texts["page.html"] = texts["0-0.txt"]
    files["page.html"] = "<html><body><p>" + ",<br>".join(texts["page.html"]).upper()
    index = index_of(files | {"short.txt": "see attached", "shorter.txt": "See attached!"}, *JOB, ranks=2)
    items = index.by_path()
    found = {name: index.paths(f"similar:{item['id']}") for name, item in items.items()}
    sets = {name: shingles(words) for name, words in texts.items()}
    for a, b in itertools.product(texts, repeat=2):
        share = len(sets[a] & sets[b]) / len(sets[a] | sets[b])
        assert abs(share - 0.7) < 0.1 or (b in found[a]) == (share > 0.7), (a, b, share)
    assert found["short.txt"] == ["short.txt"]
    [shown] = json_of("show", index.folder, items["page.html"]["id"])
    assert {"0-0.txt": 1}.items() <= {copy["path"]: copy["similarity"]
                                      for copy in shown["near_copies"]}.items()
    near_groups = groups(index, "near_group")
    assert len(near_groups) == 12
    assert all(
        len({name.replace("page.html", "0-").split("-")[0]
             for name in group}) == 1 for group in near_groups)


def test_long_texts_are_compared_in_all_their_parts(index_of):
    chance = random.Random(3)
    start, end, other = ("".join(" ".join(chance.choices(WORDS, k=10)) + "\n" for _ in range(lines))
                         for lines in (1000, 3000, 3000))
    index = index_of({"a.txt": start + end, "b.txt": start + "one more line\n" + end, "c.txt": start + other},
                     *JOB, *settings("work", part_size="64K"))
    assert index.paths(f"similar:{index.by_path()['a.txt']['id']}") == ["a.txt", "b.txt"]


def test_threads_follow_headers_across_jobs_and_gaps(tmp_path, index):
    def mail(name, day, **headers):
        return message(name, message_id=f"<{name}@x>", date=f"{day} Jan 2001 12:00 +0000", **headers)
    index.build(
        write_files(
            tmp_path / "first", {
                "start": mail("start", 1), "late": mail("late", 9, in_reply_to="<START@x>"), "alone": mail(
                    "alone", 2), "hen": mail("hen", 1, in_reply_to="<egg@x>"), "egg": mail(
                        "egg", 2, in_reply_to="<hen@x>"), "old1": mail(
                            "old1", 3, in_reply_to="Message from Bo <bo@x> of Monday <p@x>"), "old2": mail(
                                "old2", 3, in_reply_to="Message from Bo <bo@x> of Friday <q@x>")
            }))
    [before] = index.search("start", "--fields", "thread_id,id")
    index.build(
        write_files(
            tmp_path / "second", {
                "early": mail("early", 3, references="<start@x> <lost@x>"),
                "deep": mail("deep", 10, in_reply_to="<early@x>"), "orphan": mail(
                    "orphan", 11, in_reply_to="<lost@x>"), "bare": message("no ids"), "note.txt": "no message"
            }))
    names = ["start", "early", "deep", "late", "orphan"]
    assert groups(index, "thread_id") == [sorted(names), ["egg", "hen"]]
    assert index.search("start", "--fields", "thread_id,id") == [before]
    ids = {path: item["id"] for path, item in index.by_path().items()}
    [shown] = json_of("show", index.folder, ids["deep"])
    assert [(member["path"], member["answers"]) for member in shown["thread"]] == list(
        zip(names, [None, ids["start"], ids["early"], ids["start"], None]))
    assert index.paths(f"thread:{ids['orphan']}") == sorted(names)
    assert index.paths(f"thread:{ids['egg']}") == ["egg", "hen"]
    assert index.paths(f"thread:{ids['bare']}") == ["bare"]


def test_what_an_index_lacks_is_refused(reference):
    item = reference.items()[0]["id"]
    for query, cause in [(f"similar:{item}", "near_duplicates.enabled"), ("entity:card", "entities.enabled"),
                         ("thread:12", "32 hex digits"), ("copies:" + "1" * 32, "no item")]:
        assert cause in refusal("search", reference.folder, query, status=2)


def test_a_message_in_a_pst_folds_with_its_eml(index, sources):
    lines = [f"{body}\tNote\tann@example.org\tbob@example.org\n" for body in ("the same words", "others")]
    subprocess.run([BUILD / "tests" / "write-store", sources / "a.pst"], input="".join(lines).encode(),
                   check=True)
    write_files(sources, {"a.eml": message("the same words", date="Mon, 01 Jan 2001 01:00:00 +0100")})
    assert groups(index.build(sources)) == [index.paths("same")]
    assert [path.split("!")[0] for path in index.paths("same")] == ["a.eml", "a.pst"]
