"""After an upgrade, just the files that a changed reader touched are read again, and nothing is lost.

A later release is a copy of the programs in which the built-in tables of config/types have been rewritten.
"""

import json
import random
import re
import shutil
import subprocess

import pytest

from program import BUILD, Index, Process, copy_programs, json_of, output_of, refusal, run, settings
from samples import POSTSCRIPT, faulty_page, mbox, message, numbered_messages, tar_gz_of, write_files, zip_of
from scans import pdf_of, png_of, typed_page


def release(folder, pattern, replacement, **options):
    """Returns the `windrow` of a copy in whose tables the one match is replaced by as many bytes."""
    folder.mkdir()
    windrow = copy_programs(folder, **options)
    for program in windrow.with_name("windrow-worker"), windrow.with_name("windrow-parser"):
        changed, count = re.subn(pattern.encode(), replacement.encode(), program.read_bytes())
        assert (count, len(changed)) == (1, program.stat().st_size)
        program.write_bytes(changed)
    return windrow


def with_changed(reader, tmp_path, **options):
    return release(tmp_path / reader, rf"(\n\[{reader}\]\n(?:(?:#.*)?\n)*version = )\d", r"\g<1>9", **options)


def sources_of_last_job(index):
    parts = sorted(index.folder.glob("catalog/*.h5"))
    last = [part for part in parts if part.name[:4] == parts[-1].name[:4]]
    return {path.split("!")[0] for path in index.ranks_by_path(last)}


def mixed_files():
    pdf = pdf_of([typed_page("the harvest accounts")])
    return {"notes.txt": "plain words", "accounts.pdf": pdf, "drawing.ps": POSTSCRIPT,
            "deep.tar.gz": tar_gz_of({"a.zip": zip_of({"b.eml": message("see", {"c.pdf": pdf})})}),
            "scan.zip": zip_of({"scan.png": png_of("the meadow report")}), "letter.eml": message("hello")}


@pytest.mark.parametrize("reader, touched", [
    ("pdf", {"accounts.pdf", "deep.tar.gz"}), ("mail", {"letter.eml", "deep.tar.gz"}),
    ("ocr", {"scan.zip", "accounts.pdf", "deep.tar.gz"}), ("core", {"drawing.ps"}),
    ("identify", {"notes.txt", "accounts.pdf", "drawing.ps", "deep.tar.gz", "scan.zip", "letter.eml"})])
def test_an_update_reads_again_what_a_changed_reader_touched(index, sources, tmp_path, reader, touched):
    before = index.build(write_files(sources, mixed_files()), "--custodian", "Ann").items()
    later = with_changed(reader, tmp_path)
    summary = index.build(sources, ranks=2, program=later).summary
    assert summary["files_read"] == summary["files_outdated"] == len(touched)
    assert sources_of_last_job(index) == touched
    assert index.items() == before
    assert index.build(sources, program=later).summary["files_read"] == 0


def test_reindex_keeps_the_versions_of_each_source(index, sources, tmp_path):
    index.build(write_files(sources, mixed_files()))
    later = with_changed("pdf", tmp_path)
    index.build(sources / "accounts.pdf", program=later)
    run("reindex", index.folder, "--ranks", 1, program=later)
    assert "Of these, 1 had been indexed by a reader that has since changed" in output_of(
        *index.job(sources), program=later)
    assert sources_of_last_job(index) == {"deep.tar.gz"}


def test_a_type_that_gains_a_reader_is_read_again(index, sources, tmp_path):
    write_files(sources, {"notes.txt": "plain", "a.zip": zip_of({"a.rtf": r"{\rtf1 rich\'e9s}"})})
    earlier = copy_programs(tmp_path, with_modules=False)
    assert index.build(sources, program=earlier).statuses()["a.zip!/a.rtf"] == "unsupported"
    assert index.build(sources).summary["files_read"] == 1
    assert index.paths("richés") == ["a.zip!/a.rtf"]
    # A build that lacks the module leaves its work alone.
    assert index.build(sources, program=earlier).summary["files_read"] == 0


def test_a_new_magic_number_has_unsupported_items_read_again(index, sources, tmp_path):
    index.build(write_files(sources, {"notes.txt": "plain", "blob": b"\x8fNOTE\0\1\2" * 9}))
    later = release(tmp_path / "later", "'ITSF' 03 00 00 00", "8f 'NOTE' 00 01 02")
    assert index.build(sources, program=later).summary["files_read"] == 1
    assert index.by_path()["blob"]["type"] == "application/vnd.ms-htmlhelp"


def test_recognised_text_and_what_passwords_opened_are_kept(index, sources, tmp_path):
    write_files(sources, {"scan.zip": zip_of({"scan.png": png_of("the meadow report")})})
    write_files(tmp_path, {"secret.txt": "barley", "passwords": "right"})
    subprocess.run(["zip", "-q", "-P", "right", sources / "locked.zip", "secret.txt"], cwd=tmp_path,
                   check=True)
    index.build(sources, "--passwords", tmp_path / "passwords")
    later = with_changed("containers", tmp_path)
    log = run(*index.job(sources, "--set=ocr.enabled=false"), program=later).stderr
    assert "locked.zip stays as it was" in log and sources_of_last_job(index) == {"scan.zip", "locked.zip"}
    assert index.paths("meadow OR barley") == ["locked.zip!/secret.txt", "scan.zip!/scan.png"]
    for files in 1, 0:
        index.build(sources, "--passwords", tmp_path / "passwords", program=later)
        assert (index.summary["files_read"], index.count("barley")) == (files, 1)


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_other_readers_restart_a_half_read_file(index, sources, tmp_path, faulty_windrow, is_upgraded):
    messages = numbered_messages(random.Random(7), 100)
    messages[90] = message("Held up", {"page.html": faulty_page("hang")})
    write_files(sources, {"box": mbox(messages)})
    options = [*settings("work", segment_words=8000), *settings("limits", parser_seconds=100_000)]
    with Process(*index.job(sources, *options), program=faulty_windrow) as job:
        job.wait_for(lambda: len(index.runs()) >= 2, "two runs")
    # No item here is of this reader.
    program = with_changed("chm", tmp_path) if is_upgraded else BUILD / "bin" / "windrow"
    log = run(*index.job(sources, *options), program=program).stderr
    assert ("half read by another version" in log) == is_upgraded
    assert ("box!/0.eml" in index.ranks_by_path(index.folder.glob("catalog/0002-*"))) == is_upgraded
    index.assert_answers(Index(tmp_path / "fresh").build(sources, *options).answers(["serial1"]))


@pytest.mark.parametrize("ranks", [1, 3])
def test_migrate_reads_stored_natives_when_the_sources_have_gone(index, sources, tmp_path, ranks):
    # The mailbox is too large to be held in memory, and is read in slices.
    messages = [*numbered_messages(random.Random(7), 30), message("large", {"zeros": bytes(4 << 20)})]
    write_files(sources, {"notes.txt": "plain words", "box": mbox(messages)})
    write_files(tmp_path, {"a.eml": message("in a split set " * 200)})
    subprocess.run(["7z", "a", "-mx0", "-v2k", sources / "set.7z", "a.eml"], cwd=tmp_path, check=True,
                   capture_output=True)
    before = index.build(sources, "--natives", "--custodian", "Ann").answers(["serial1", "split"])
    shutil.rmtree(sources)
    later = with_changed("mail", tmp_path)
    for options, files in ([], 2), ([], 0), (["--all"], 4):
        [summary] = json_of("migrate", index.folder, "--ranks", ranks, "--set=work.slice_size=1M", *options,
                            program=later)
        assert (summary["files_read"], summary["files_unchanged"]) == (files, 4 - files)
    index.assert_answers(before)


def test_migrate_without_natives_keeps_a_file_that_has_gone(index, sources, tmp_path):
    before = index.build(write_files(sources, {"a.eml": message("one"), "b.eml": message("two")})).items()
    (sources / "a.eml").unlink()
    log = run("migrate", index.folder, "--ranks", 1, program=with_changed("mail", tmp_path)).stderr
    assert "a.eml stays as it was" in log and "b.eml" not in log
    assert index.items() == before


def set_analysis(index, version, stop_words=()):
    manifest = json.loads((index.folder / "manifest.json").read_text())
    del manifest["sum"]
    manifest["schema"] |= {"analysis": version, "index.stop_words": stop_words}
    (index.folder / "manifest.json").write_text(json.dumps(manifest))


def test_an_index_of_the_first_analysis_folds_as_it_did_until_reindex(index, sources):
    def counts():
        return [index.count(query) for query in ("Пётр", "петр", "пет*", "سيارة", '"петр ее"')]

    stop_words = "--set=index.stop_words=Её"
    index.build(write_files(sources, {"a.txt": "barley"}))
    set_analysis(index, 1, stop_words=["её"])
    run(*index.job(write_files(sources, {"b.txt": "Пётр её سيـــارة", "c.txt": "Петр ее"})), stop_words)
    run("verify", index.folder, "--postings")
    assert counts() == [1, 1, 1, 0, 1]
    run("reindex", index.folder, "--ranks", 1)
    assert counts() == [2, 2, 2, 1, 2]
    run(*index.job(sources), stop_words)


def test_an_index_keeps_its_own_analysis_until_reindex(index, sources):
    def analysis():
        return json.loads((index.folder / "manifest.json").read_text())["schema"]["analysis"]

    index.build(write_files(sources, {"a.txt": "barley", "b.ps": POSTSCRIPT}))
    newest = analysis()
    set_analysis(index, newest - 1)
    update = run(*index.job(write_files(sources, {"c.txt": "barley"})))
    assert b"Read 1 file" in update.stdout and f"run `windrow reindex {index.folder}`" in update.stderr
    assert (analysis(), index.count("barley")) == (newest - 1, 2)
    assert "run `windrow reindex" not in run("reindex", index.folder, "--ranks", 1).stderr
    assert (analysis(), index.count("barley")) == (newest, 2)
    set_analysis(index, newest + 1)
    assert "a later version of Windrow" in refusal("search", index.folder, "barley", status=1)
