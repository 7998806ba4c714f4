"""What a job adds to the formats: passwords, converters, missing modules and limits on what they unpack."""

import subprocess

import pytest

from program import copy_programs, refusal, run, settings
from samples import POSTSCRIPT, mbox, message, write_files, zip_of

PASSWORD = "Sw0rd fish-9q"
SECRET = b"buried treasure\n"


@pytest.fixture
def locked(tmp_path, sources):
    (tmp_path / "inner.txt").write_bytes(SECRET)
    subprocess.run(["zip", "-q", "-P", PASSWORD, "locked.zip", "inner.txt"], cwd=tmp_path, check=True)
    return write_files(sources, {"a.eml": message("Hi", {"b.zip": (tmp_path / "locked.zip").read_bytes()})})


@pytest.mark.parametrize("encoding, line_end", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_passwords_open_what_was_encrypted_and_are_stored_nowhere(index, locked, encoding, line_end):
    assert index.build(locked).statuses()["a.eml!/b.zip!/inner.txt"] == "encrypted"
    passwords = locked / "passwords.txt"
    passwords.write_bytes(line_end.join([f"{PASSWORD} ", "", "wrong"]).encode(encoding))
    result = run(*index.job(locked, "--passwords", passwords, ranks=2))

    [hit] = index.search("treasure")
    assert index.paths("NOT status:ok") == ["passwords.txt"] and index.count("status:known") == 1
    assert index.count("sw0rd") == 0 and PASSWORD not in result.stderr + result.stdout.decode()
    stored = [path.read_bytes() for path in index.folder.rglob("*") if path.is_file()]
    assert not any(PASSWORD.encode() in content for content in stored)
    assert index.build(locked).count("sw0rd") == 0
    assert run("show", index.folder, hit["id"], "--native", "--passwords", passwords).stdout == SECRET
    assert "--passwords" in refusal("show", index.folder, hit["id"], "--native", status=1)


def test_a_job_without_the_password_keeps_what_it_had_opened(index, locked, tmp_path):
    (tmp_path / "right").write_text(PASSWORD)
    index.build(locked, "--passwords", tmp_path / "right")
    assert "a.eml stays as it was" in run(*index.job(locked, "--custodian", "Ann")).stderr
    assert index.count("treasure") == 1
    assert index.build(locked).summary["files_unchanged"] == 1
    index.assert_whole()


@pytest.mark.parametrize("save", [
    lambda mail: b"Exported by the archive\n\n" + mail, lambda mail: b"dGFpbA==\n" * 9000 + b"\n" + mail,
    lambda mail: mail.decode().encode("utf-16"), lambda mail: mail.decode().encode("utf-32-be")])
def test_a_mailbox_is_one_however_it_was_saved(index_of, save):
    index = index_of({"saved": save(mbox([message("Hi", {"a.txt": SECRET})] * 3))})
    assert (index.count("treasure"), index.count("from:ann@example.org")) == (3, 3)


def test_a_converter_reads_a_type_that_had_no_reader(index, sources, tmp_path):
    write_files(sources, {"$(touch x); a.zip": zip_of({"-n.ps": POSTSCRIPT})})
    assert index.build(sources).count("status:unsupported inked") == 1
    job = tmp_path / "job.toml"
    job.write_text('[converters]\n"application/postscript" = ["sed", "s/inked/converted/", "{}"]\n')
    index.build(sources, "--job", job)
    assert (index.count("status:ok converted"), index.count("inked")) == (1, 0)


def test_a_converter_keeps_its_text_when_it_pauses_or_hangs(index_of, tmp_path):
    job = tmp_path / "job.toml"
    job.write_text('[converters]\n"application/postscript" = '
                   '["sh", "-c", "printf \'first\\\\nse\'; sleep 0.7; echo cond line; exec sleep 60"]\n')
    index = index_of({"a.ps": POSTSCRIPT}, "--job", job, *settings("limits", parser_seconds=3))
    assert index.count('status:limit "first second line"') == 1


def test_a_build_without_a_format_module_says_so(index_of, tmp_path):
    bare = copy_programs(tmp_path, with_modules=False)
    index = index_of({"a.rtf": r"{\rtf1 Some plain words}", "b.txt": "fine"}, program=bare)
    assert index.statuses() == {"a.rtf": "unsupported", "b.txt": "ok"}
    assert "this build lacks" in index.by_path()["a.rtf"]["reason"]


def test_text_that_is_unpacked_counts_against_the_limit(index_of):
    words = "<w:p><w:r><w:t>again and again and again and again and again</w:t></w:r></w:p>" * 100_000
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = f'<w:document xmlns:w="{space}"><w:body>{words}</w:body></w:document>'
    document = zip_of({"[Content_Types].xml": "<Types/>", "word/document.xml": body})
    index = index_of({"a.docx": document}, *settings("limits", expansion="1M", expansion_ratio=1))
    assert index.statuses() == {"a.docx": "limit"}
    assert index.count("again") == 1
