"""`export --images`: numbers, stamps, slip sheets and the OPT. Other programs read the pages."""

import re
import shutil
import signal

import pytest

from deliveries import columns, files_of, read_csv, read_delivery, read_opt, recognise, stdout_of
from page_samples import cell, open_document, pdf_of, printed, run_of, sheet, word_document
from program import Index, Process, json_of, run
from samples import message, write_files, zip_of

REPORT = pdf_of(printed("harvest report"), printed("second page"), "1 0 0 rg 100 100 400 600 re f")
FILES = {
    "a.eml": message("see the report",
                     {"report.pdf": REPORT, "more.zip": zip_of({"note.txt": "orchard note"})},
                     date="Mon, 01 Jan 2001 03:00:00 +0000"),
    "b.docx": word_document(f"<w:p>{run_of('meadow letter')}</w:p>"),
    "c.ods": open_document("spreadsheet", sheet(cell("credit"), cell("balance"))),
    "d.png": b"\x89PNG\r\n\x1a\n" + bytes(40),
    "e.pdf": pdf_of(printed("sound"), printed("before") + "/Lost Do"),
}
# Each document's name, first and last page, and whether its native goes too.
DOCUMENTS = [("a.eml", 1, 1, False), ("report.pdf", 2, 4, False), ("more.zip", 5, 5, False),
             ("note.txt", 6, 6, False), ("b.docx", 7, 7, False), ("c.ods", 8, 8, True), ("d.png", 9, 9, True),
             ("e.pdf", 10, 11, True)]
IMAGES = ["--images", "--prefix", "ABC-", "--digits", 4, "--timezone", "America/Chicago"]


@pytest.fixture(scope="module")
def case(index_of):
    index = index_of(FILES, "--set=ocr.enabled=false")
    run("tag", index.folder, "harvest", "--add", "secret")
    return index


def export(index, out, *options, query="*"):
    [summary] = json_of("export", index.folder, query, "-o", out, *IMAGES, "--ranks", 1, *options)
    return summary


def test_each_page_has_its_number_its_words_and_its_legend(case, tmp_path):
    out = tmp_path / "VOL1"
    summary = export(case, out, "--legend", "secret=CONFIDENTIAL")
    assert (summary["documents"], summary["pages"], summary["last"]) == (8, 11, "ABC-0011")
    rows = read_delivery(out)
    assert [(row["FILENAME"], row["BEGBATES"], row["ENDBATES"], row["PAGECOUNT"], bool(row["NATIVEPATH"]))
            for row in rows] == [(name, f"ABC-{first:04}", f"ABC-{last:04}", str(last - first + 1), is_native)
                                 for name, first, last, is_native in DOCUMENTS]
    assert set(columns(rows[:4], "BEGATTACH", "ENDATTACH")) == {("ABC-0001", "ABC-0006")}
    assert read_opt(out) == [
        [f"ABC-{page:04}", "VOL1", f"IMAGES/0001/ABC-{page:04}.tif",
         *(["Y", "", "", str(last - first + 1)] if page == first else [""] * 4)]
        for _, first, last, _ in DOCUMENTS for page in range(first, last + 1)]

    words = {1: "2000-12-31 21:00.*see the report", 2: "harvest report", 3: "second page", 5: "container",
             6: "orchard note", 7: "meadow letter", 8: "Produced in native form", 9: "could not be turned",
             11: "damaged"}
    for page, expected in words.items():
        path = out / f"IMAGES/0001/ABC-{page:04}.tif"
        assert re.search("300, 300 pixels/inch.*Group 4", stdout_of("tiffinfo", path), re.S)
        text = recognise(path)
        assert re.search(expected, text) and f"ABC-{page:04}" in text, text
        assert ("CONFIDENTIAL" in text) == (page in (2, 3))

    assert columns(rows[-2:], "EXCEPTION") == ["no images", "images incomplete"]
    assert columns(read_csv((tmp_path / "VOL1.exceptions.csv").read_bytes()), "BEGBATES") == [
        "ABC-0009", "ABC-0010"]
    assert case.paths("bates:ABC-0003") == ["a.eml!/report.pdf"]

    back = Index(tmp_path / "back").build("--load-file", out / "VOL1.dat")
    assert back.count("status:trouble bates:ABC-0001..ABC-0008") == 0
    assert [len(hit["meta"]["page_files"]) for hit in back.search("bates:ABC-0003 harvest")] == [3]


def test_colour_pages_can_be_jpeg_and_documents_can_be_pdf(case, tmp_path):
    export(case, tmp_path / "A", "--image-format", "tiff-jpeg", query="harvest")
    assert [page[2][-3:] for page in read_opt(tmp_path / "A")] == ["tif"] * 3 + ["jpg"] + ["tif"] * 2
    export(case, tmp_path / "B", "--image-format", "pdf", query="harvest")
    assert len(read_delivery(tmp_path / "B")) == 4
    assert read_opt(tmp_path / "B")[1] == ["ABC-0008", "B", "IMAGES/0001/ABC-0008.pdf", "Y", "", "", "3"]
    assert stdout_of("pdftotext", tmp_path / "B/IMAGES/0001/ABC-0008.pdf", "-").split() == [
        "harvest", "report", "ABC-0008", "second", "page", "ABC-0009", "ABC-0010"]


def test_a_withheld_attachment_is_one_slip_sheet(case, tmp_path):
    export(case, tmp_path / "A", "--image-format", "pdf", "--withhold-alone", "tag:secret", query="orchard")
    texts = [" ".join(stdout_of("pdftotext", tmp_path / "A" / page[2], "-").split())
             for page in read_opt(tmp_path / "A")]
    assert texts[1] == "Withheld: Privileged ABC-0002" and len(texts) == 4
    assert not any("harvest" in text or "report.pdf" in text for text in texts)


def test_one_and_three_ranks_give_the_same_pages_also_after_a_kill(index, sources, tmp_path, faulty_fs):
    notes = {f"notes/{number:03}.txt": f"note {number}" for number in range(150)}
    index.build(write_files(sources, FILES | notes), "--set=ocr.enabled=false")
    export(index, tmp_path / "VOL1")
    expected = files_of(tmp_path / "VOL1")
    assert len(read_opt(tmp_path / "VOL1")) == 161
    shutil.rmtree(index.folder / "produced")

    fs = faulty_fs()
    stall = fs.stall("open", "*/ABC-0140.tif", 300)
    command = ["export", index.folder, "*", *IMAGES, "--ranks", 3, "-o"]
    with Process(*command, fs.path / "VOL1") as job:
        job.wait_for(stall.fired, "it was drawing pages")
        job.kill()
        stall.lift()
        assert job.finish().returncode == -signal.SIGKILL
    assert not (fs.backing / "VOL1").exists() and not list(fs.backing.rglob("*.opt"))
    assert "going on" in run(*command, fs.backing / "VOL1").stderr
    assert files_of(fs.backing / "VOL1") == expected
