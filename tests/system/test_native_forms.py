"""Natives under their real extensions, and as MSG and RSMF, read by other programs."""

import email
import email.message
import email.policy
import io
import json
import struct
import subprocess
import zipfile

import olefile

from chat_samples import TALK, slack
from deliveries import columns, read_delivery
from program import Index, run
from samples import mbox, message, write_files, zip_of
from scans import pdf_of, png_of, typed_page
from test_mail_properties import DELIVERED, properties_of, write_store


def export(index, out, *options):
    run("export", index.folder, "*", "-o", out, "--ranks", 1, *options)
    return read_delivery(out)


def read_with_msgconvert(path):
    converted = subprocess.run(["msgconvert", "--outfile", "-", path], check=True, capture_output=True).stdout
    return email.message_from_bytes(converted, policy=email.policy.default)


def fixed_properties(path):
    with olefile.OleFileIO(str(path), raise_defects=olefile.DEFECT_INCORRECT) as file:
        table = file.openstream("__properties_version1.0").read()[32:]
    return {tag >> 16: value for tag, _, value in struct.iter_unpack("<IIq", table)}


def test_a_native_has_the_extension_of_its_type(index_of, tmp_path):
    pdf = pdf_of([typed_page("the accounts")])
    index = index_of({"photo.jpg": pdf, "plain": pdf + b"\n", "notes.log": "some words",
                      "right.PDF": pdf + b"\r",
                      "old.bak": pdf + b" ", "code.py": "x = 1", "report.doc": r"{\rtf1 rich}",
                      "1.2,S": message("a")})
    assert [(row["FILEEXT"], row["NATIVEPATH"].rpartition(".")[2])
            for row in export(index, tmp_path / "V")] == [
        ("", "eml"), ("py", "py"), ("log", "log"), ("bak", "pdf"), ("jpg", "pdf"), ("", "pdf"),
        ("doc", "rtf"),
        ("pdf", "pdf")]


def test_mail_from_a_store_leaves_as_msg_with_its_properties(index, sources, tmp_path):
    write_store(sources / "a.pst",
                f"the harvest\tNote\tann@example.org\tbob@example.org\t0E060040={DELIVERED}"
                "\t00170003=2\t00360003=3\t0E070003=1\t00290003=1")
    write_files(sources, {"loose.eml": message("stays as it is")})
    out = tmp_path / "V"
    rows = export(index.build(sources), out, "--mail-format", "msg")
    assert [row["NATIVEPATH"][-4:] for row in rows] == [".msg", ".msg", ".eml"]
    [native] = [out / row["NATIVEPATH"] for row in rows if row["SUBJECT"] == "Note" and row["IMPORTANCE"]]
    found = fixed_properties(native)
    assert [found[tag] for tag in (0x17, 0x36, 0xE07, 0x29)] == [2, 3, 1, 1]
    assert found[0xE06] == (DELIVERED + 11_644_473_600) * 10**7
    mail = read_with_msgconvert(native)
    assert (mail["Subject"], mail["From"].addresses[0].addr_spec) == ("Note", "ann@example.org")
    assert "the harvest" in mail.get_body().get_content()

    [original], [again] = index.search("harvest"), Index(tmp_path / "again").build(native).items()
    assert properties_of(again) == properties_of(original) | {"message_class": "IPM.Note"}
    assert [again["meta"][key] for key in ("from", "to", "date")] == [
        original["meta"][key] for key in ("from", "to", "date")]


def test_an_msg_keeps_bodies_pictures_and_attached_messages(index_of, tmp_path):
    mail = email.message.EmailMessage()
    mail["From"], mail["To"], mail[
        "Bcc"] = "Zoë <zoe@example.org>", "a@example.org, B <b@example.org>", "c@x.org"
    mail["Subject"], mail["Date"] = "Größe 日本", "Mon, 01 Jan 2001 12:00:00 +0000"
    mail.set_content("plain größe", charset="latin-1")
    mail.add_alternative('<p>rich größe <img src="cid:logo"></p>', subtype="html", charset="latin-1")
    logo, large = png_of("logo"), bytes(range(255, -1, -1)) * 300
    mail.get_payload()[1].add_related(logo, "image", "png", cid="<logo>")
    mail.add_attachment(large, "application", "octet-stream", filename="données.bin")
    mail.add_attachment(email.message_from_bytes(
        message("inner words", {"deep.txt": "deep"}, subject="Inner")))
    index = index_of({"a.mbox": mbox([mail.as_bytes(), message("other")])}, "--set=ocr.enabled=false")
    out = tmp_path / "V"
    rows = export(index, out, "--mail-format", "msg")
    assert [row["NATIVEPATH"].rpartition(".")[2] for row in rows] == [
        "msg", "png", "bin", "msg", "txt", "msg"]

    converted = read_with_msgconvert(out / rows[0]["NATIVEPATH"])
    assert converted["Subject"] == "Größe 日本"
    payloads = [part.get_payload(decode=True) for part in converted.walk() if not part.is_multipart()]
    assert logo in payloads and large in payloads and b"deep" in payloads
    assert any("plain größe".encode() in payload for payload in payloads)

    again = Index(tmp_path / "again").build(out / rows[0]["NATIVEPATH"], "--set=ocr.enabled=false")
    assert again.count("rich größe") == again.count("subject:inner") == again.count("name:données") == 1
    [head], [original] = again.search("größe"), index.search("größe")
    assert head["status"] == "ok" and columns([head["meta"]], "from", "to", "bcc", "subject") == columns(
        [original["meta"]], "from", "to", "bcc", "subject")


def test_a_day_of_a_chat_leaves_as_rsmf(index_of, tmp_path):
    index = index_of({"slack.zip": zip_of(slack())})
    out = tmp_path / "V"
    rows = export(index, out, "--chat-format", "rsmf")
    assert [row["NATIVEPATH"].rpartition(".")[2] for row in rows] == [
        "rsmf", "txt", "rsmf", "rsmf"] + ["json"] * 2
    mail = email.message_from_bytes((out / rows[0]["NATIVEPATH"]).read_bytes(), policy=email.policy.default)
    [attachment] = mail.iter_attachments()
    assert (mail["X-RSMF-Version"], attachment.get_filename()) == ("2.0.0", "rsmf.zip")
    with zipfile.ZipFile(io.BytesIO(attachment.get_content())) as archive:
        events = json.loads(archive.read("rsmf_manifest.json"))["events"]
        assert [event["body"] for event in events] == [said.text for said in TALK[:2]]
        assert archive.read(events[1]["attachments"][0]["id"]) == TALK[1].files["plan.txt"]

    again = Index(tmp_path / "again").build(out / rows[0]["NATIVEPATH"])
    [day], [original] = again.search("turbine kind:message"), index.search("turbine")
    assert columns([day["meta"]], "from", "to", "date") == columns([original["meta"]], "from", "to", "date")
