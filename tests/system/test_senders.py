"""`participant:` covers a message's Sender, and no other header."""

import subprocess

import pytest

from program import BUILD, settings
from samples import message, write_files
from test_culling import outlook_message

LEE = b"Lee Law <lee@lawfirm.example>"


@pytest.fixture(scope="module")
def mail(tmp_path_factory):
    folder = tmp_path_factory.mktemp("senders")
    delegate = {0x0C1A: "Lee Law", 0x0C1E: "SMTP", 0x0C1F: "lee@lawfirm.example"}
    sources = write_files(folder / "sources", {
        "delegate.eml": b"SENDER: " + LEE + b"\n" + message("one"),
        "delegate.msg": outlook_message(folder / "parts", delegate),
        "direct.eml": message("two", cc=LEE.decode()),
        "other.eml": b"Sender: list@example.org\nReply-To: " + LEE + b"\n" + message("three"),
        "quoted.eml": message("From: " + LEE.decode())})
    subprocess.run([BUILD / "tests" / "write-store", sources / "delegate.pst"], check=True,
                   input=b"four\tNote\tann@example.org\tbob@example.org\tlee@lawfirm.example\n")
    return sources


def files_with(index, query):
    return [path.partition("!")[0] for path in index.paths(query)]


@pytest.mark.parametrize("positions", ["true", "false"])
def test_a_participant_is_found_as_sender_in_every_kind_of_mail(index, mail, positions):
    index.build(mail, *settings("index", positions=positions))
    values = ["@lawfirm.example", "lee@lawfirm.example", "lee", "lawf*"]
    if positions == "true":
        values += ['"lee lawfirm"', "(lawfirm w/3 (lee OR nobody))"]
    expected = ["delegate.eml", "delegate.msg", "delegate.pst", "direct.eml"]
    for value in values:
        assert files_with(index, f"participant:{value}") == expected, value
    assert files_with(index, "address:@lawfirm.example NOT participant:lee") == ["other.eml", "quoted.eml"]
    assert index.count("participant:sender OR from:lee OR from:@lawfirm.example") == 0
