"""The renderer behind `export --images`. Pillow, Poppler, qpdf and Tesseract read what it draws."""

import email.message
import io
import json
import os
import re
import select
import signal
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image, ImageStat

from deliveries import recognise, stdout_of
from page_samples import (cell, field, linking_documents, open_document, pdf_of, printed, run_of, sheet,
                          text_box, with_macro, word_document)
from program import BUILD, Index, Process
from samples import SOUND, message, write_files

PROBE = BUILD / "bin" / "pages-probe"
LETTER = (2550, 3300)
NO_OCR = "--set=ocr.enabled=false"


@dataclass
class Drawn:
    pages: int
    status: str
    reason: str
    failed: list
    files: list

    def texts(self):
        """The words on each page of a PDF."""
        return [" ".join(page.split())
                for page in stdout_of("pdftotext", self.files[0], "-").split("\f")[:-1]]

    def text(self):
        return " ".join(self.texts())

    def image(self, page=0):
        return Image.open(self.files[page])

    def recognised(self, page=0):
        return recognise(self.files[page])


class Renderer(Process):
    """The probe, which draws one item at a time."""

    def __init__(self, index, folder, launcher=(), **options):
        folder.mkdir()
        self._items, self._folder = index.by_path(), folder
        super().__init__(index.folder, folder, *(f"{name}={value}" for name, value in options.items()),
                         program=PROBE, launcher=launcher, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                         text=True)

    def draw(self, path):
        print(self._items[path]["id"], file=self.popen.stdin, flush=True)
        line = self.popen.stdout.readline()
        assert line, self.finish().stderr
        answer = json.loads(line)
        return Drawn(files=sorted(self._folder.glob(answer.pop("id") + "-*")), **answer)

    def office(self):
        """The id of its LibreOffice, which has a session of its own."""
        [found] = [int(child) for pid in self.named("windrow-parser")
                   for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
        return found


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def corner(size=(1200, 800)):
    """Black in its top left quarter."""
    picture = Image.new("RGB", size, "white")
    picture.paste("black", (0, 0, size[0] // 2, size[1] // 2))
    return picture


def turned_photo():
    exif = Image.Exif()
    exif[0x112] = 6
    return saved(corner(), "JPEG", exif=exif)


def darkness(image, left=0.0, top=0.0, right=1.0, bottom=0.9):
    box = [round(share * side) for share, side in zip((left, top, right, bottom), image.size * 2)]
    return 1 - ImageStat.Stat(image.crop(box).convert("L")).mean[0] / 255


def html_mail():
    mail = email.message.EmailMessage()
    for name, value in {"From": "Ann Archer <ann@example.org>", "To": "bob@example.org",
                        "Cc": "cy@example.org",
                        "Bcc": "di@example.org", "Subject": "Turbine <b>order</b>",
                        "Date": "Mon, 01 Jan 2001 03:00:00 +0000"}.items():
        mail[name] = value
    mail.set_content("plainer form")
    mail.add_alternative('<p>Café <b>richer</b> form</p><img src="cid:chart">', "html", charset="latin-1")
    mail.get_payload()[1].add_related(saved(Image.new("L", (600, 400)), "PNG"), "image", "png", cid="<chart>")
    mail.add_attachment(b"withheld words", "text", "plain", filename="terms.txt")
    return mail.as_bytes()


def table(rows, columns):
    return "<table>" + "".join("<tr>" + "".join(f"<td><p>r{row}c{column}x</p>" for column in range(columns))
                               for row in range(rows)) + "</table>"


HIDDEN_SLIDE = ('<office:automatic-styles><style:style style:name="hidden" style:family="drawing-page">'
                '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
                "</office:automatic-styles>")
NOTES = text_box("spoken aside", 'presentation:class="notes"')
PICTURES = {f"corner.{kind.lower()}": saved(corner(), kind) for kind in ("PNG", "GIF", "BMP", "WEBP", "PPM")}
FILES = PICTURES | {
    "mail.eml": html_mail(),
    "plain.eml": message("first line\n" + "x" * 500 + " 横浜 工場 Встреча"),
    "wide.html": f"<html>{table(3, 40)}<pre>{'long ' * 100}end</pre><p style='display:none'>unseen</p>",
    "tall.html": f"<html>{table(120, 3)}",
    "long.txt": "".join(f"line{number}x of a log that goes on\n" for number in range(300)),
    "card.vcf": "BEGIN:VCARD\nVERSION:3.0\nFN:Ann Archer\nEND:VCARD\n",
    "sound.wav": SOUND,
    "shades.pdf": pdf_of(printed("black harvest") + printed("light orchard", y=660, grey=0.8)
                         + "0.8 g 60 600 400 40 re f " + printed("shaded meadow", y=615)
                         + "0.25 g 60 540 400 40 re f " + printed("white valley", y=555, grey=1),
                         printed("second page") + printed("bottom corner", x=500, y=3)),
    "black.pdf": pdf_of("0 g -900 -900 3000 3000 re f"),
    "red.pdf": pdf_of("1 0 0 rg 100 100 400 600 re f", printed("plain")),
    "huge.pdf": pdf_of("0 g 0 0 14400 9000 re f", size=(14400, 9000)),
    "tiny.pdf": pdf_of("0 g 0 0 6 8 re f", size=(6, 8)),
    "form.pdf": pdf_of(printed("body"), catalog="/AcroForm<</Fields[]/DA(/Helv 12 Tf 0 g)>>", annotations=(
        "<</Subtype/Widget/FT/Tx/T(name)/V(filled in)/DA(/Helv 12 Tf 0 g)/Rect[72 600 300 620]>>"
        "<</Subtype/Text/T(Ann)/Contents(sticky remark)/Rect[72 500 92 520]>>")),
    "damaged.pdf": pdf_of(printed("sound"), printed("before") + "/Lost Do", printed("after")),
    "pages.tif": saved(corner().convert("1"), "TIFF", compression="group4", save_all=True,
                       append_images=[Image.new("1", (1200, 800), tone) for tone in (0, 1)]),
    "ramp.png": saved(Image.linear_gradient("L").resize((2000, 2600)), "PNG"),
    "turned.jpg": turned_photo(),
    "broken.png": saved(corner(), "PNG")[:60],
    "edited.docx": word_document(
        f'<w:p>{run_of("kept ")}<w:del w:id="1" w:author="Ann">{run_of("struck ", "delText")}</w:del>'
        f'<w:ins w:id="2" w:author="Ann">{run_of("added")}</w:ins>'
        '<w:r><w:commentReference w:id="0"/></w:r></w:p>'
        + field(r'DATE \@ "yyyy-MM-dd"', "2011-03-04") + field(r"FILENAME \p", "edited.docx"),
        "margin remark"),
    "unshown.odt": open_document("text", (
        '<text:tracked-changes><text:changed-region text:id="c"><text:deletion>'
        '<office:change-info><dc:creator>'
        "Ann</dc:creator><dc:date>2011-03-04T12:00:00</dc:date></office:change-info><text:p>struck</text:p>"
        '</text:deletion></text:changed-region></text:tracked-changes><text:p>kept <text:change '
        'text:change-id="c"/></text:p>'), files={"settings.xml": (
            '<o:document-settings xmlns:o="urn:oasis:names:tc:opendocument:xmlns:office:1.0" '
            'xmlns:c="urn:oasis:'
            'names:tc:opendocument:xmlns:config:1.0" xmlns:ooo="http://openoffice.org/2004/office">'
            '<o:settings>'
            '<c:config-item-set c:name="ooo:view-settings"><c:config-item c:name="ShowRedlineChanges" '
            'c:type="boolean">false</c:config-item></c:config-item-set>'
            '</o:settings></o:document-settings>')}),
    "deck.odp": open_document("presentation", (
        f"<draw:page>{text_box('opening')}<presentation:notes>{NOTES}</presentation:notes></draw:page>"
        f'<draw:page draw:style-name="hidden">{text_box("skipped")}</draw:page>'), HIDDEN_SLIDE),
    "whole.ods": open_document("spreadsheet", sheet(cell("credit"), cell("balance"))),
    "cut.ods": open_document("spreadsheet", sheet(cell("a remark that is far too long for its column"),
                                                  cell("balance"))),
    "foreign.odt": open_document("text", "<text:p>only words</text:p><unclosed>"),
}


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    sources = write_files(folder / "sources", FILES)
    stdout_of("qpdf", "--encrypt", "opener", "owner", "256", "--", sources / "shades.pdf",
              sources / "locked.pdf")
    stdout_of("heif-enc", sources / "corner.png", "-o", sources / "corner.heic")
    stdout_of("soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--convert-to", "xlsx",
              "--outdir", sources, sources / "whole.ods")
    return Index(folder / "index").build(sources, NO_OCR)


@pytest.fixture(scope="module")
def tiff(case):
    with Renderer(case, case.folder.parent / "tiff", legend="CONFIDENTIAL",
                  zone="America/Chicago") as renderer:
        yield renderer.draw


@pytest.fixture(scope="module")
def pdf(case):
    with Renderer(case, case.folder.parent / "pdf", format="pdf", legend="機密 СЕКРЕТНО", password="opener",
                  zone="America/Chicago") as renderer:
        yield renderer.draw


def test_pages_are_group_4_at_300_dpi_with_legible_words_and_stamps(tiff):
    drawn = tiff("shades.pdf")
    assert (drawn.pages, drawn.status, drawn.failed, len(drawn.files)) == (2, "ok", [], 2)
    image = drawn.image()
    assert (image.size, image.mode, image.n_frames) == (LETTER, "1", 1)
    assert (image.info["compression"], image.info["dpi"]) == ("group4", (300, 300))
    words = drawn.recognised()
    assert [phrase for phrase in ("black harvest", "light orchard", "CONFIDENTIAL", "ABC-000000001")
            if phrase not in words] == []
    assert re.search("bottom corner.*ABC-000000002", drawn.recognised(1))


@pytest.mark.parametrize("name, size",
                         [("black.pdf", LETTER), ("tiny.pdf", LETTER), ("huge.pdf", LETTER[::-1])])
def test_content_of_any_size_fills_the_page_above_the_stamps(tiff, name, size):
    image = tiff(name).image()
    assert image.size == size
    assert darkness(image, 0.05, 0.1, 0.95, 0.85) == 1
    band = 1 - 145 / size[1]
    assert darkness(image, 0.4, band, 0.6, 1) == 0 < darkness(image, 0.8, band, 1, 1) < 0.2


def test_only_a_page_with_colour_becomes_a_jpeg(case, tmp_path):
    with Renderer(case, tmp_path / "pages", colour=1, paper="a4") as renderer:
        drawn = renderer.draw("red.pdf")
    assert [(file.suffix, Image.open(file).size, Image.open(file).info["dpi"]) for file in drawn.files] == [
        (suffix, (2480, 3508), (300, 300)) for suffix in (".jpg", ".tif")]
    assert drawn.image().getpixel((1200, 1700)) == pytest.approx((255, 0, 0), abs=8)


def test_a_photograph_keeps_its_tones(tiff):
    image = tiff("ramp.png").image()
    tones = [darkness(image, 0.3, top, 0.7, top + 0.1) for top in (0.1, 0.3, 0.5, 0.7)]
    assert tones == pytest.approx([0.87, 0.65, 0.42, 0.19], abs=0.1)


@pytest.mark.parametrize("name", [*PICTURES, "corner.heic"])
def test_each_type_of_picture_is_drawn(tiff, name):
    image = tiff(name).image()
    assert image.size == LETTER[::-1]
    assert darkness(image, 0.1, 0.2, 0.4, 0.4) == 1 and darkness(image, 0.6, 0.2, 0.9, 0.8) == 0


def test_a_photograph_is_turned_upright(tiff):
    image = tiff("turned.jpg").image()
    assert image.size == LETTER
    assert darkness(image, 0.6, 0.1, 0.8, 0.4) == 1 and darkness(image, 0.2, 0.1, 0.4, 0.8) == 0


def test_every_page_of_a_tiff_is_drawn(tiff):
    drawn = tiff("pages.tif")
    assert [darkness(drawn.image(page), 0.1, 0.2, 0.9, 0.4) for page in range(drawn.pages)] == pytest.approx(
        [0.5, 1, 0], abs=0.02)


def test_mail_has_its_headers_in_the_zone_above_its_html_and_pictures(pdf, tiff):
    drawn = pdf("mail.eml")
    stdout_of("qpdf", "--check", drawn.files[0])
    assert drawn.text() == (
        "From: Ann Archer <ann@example.org> Sent: 2000-12-31 21:00:00 -06:00 (America/Chicago) "
        "To: bob@example.org Cc: cy@example.org Bcc: di@example.org Subject: Turbine <b>order</b> "
        "Attachments: part-1; terms.txt Café richer form 機密 СЕКРЕТНО ABC-000000001")
    assert darkness(tiff("mail.eml").image(), 0.15, 0.3, 0.7, 0.5) == 1


def test_mail_without_its_native_is_drawn_from_its_text(case, tmp_path):
    with Renderer(case, tmp_path / "pages", format="pdf", **{"no-natives": 1}) as renderer:
        assert re.search("Turbine.*richer form.*Attachments: part-1; terms.txt",
                         renderer.draw("mail.eml").text())


@pytest.mark.parametrize("name, words", [
    ("plain.eml", ["first line", "横浜 工場 Встреча"]),
    ("wide.html", [f"r{row}c{column}x" for row in range(3) for column in range(40)] + ["end", "unseen"]),
    ("tall.html", [f"r{row}c{column}x" for row in range(120) for column in range(3)]),
    ("long.txt", [f"line{number}x" for number in range(300)]),
    ("card.vcf", ["Ann Archer"]),
    ("form.pdf", ["filled in", "Comment on page 1 by Ann: sticky remark"]),
    ("edited.docx", ["kept struck added", "margin remark", "2011-03-04", "/proc/self/cwd/edited.docx"]),
    ("unshown.odt", ["kept struck"]),
    ("whole.ods", ["credit", "balance"]),
    ("whole.xlsx", ["credit", "balance"]),
])
def test_all_words_are_on_numbered_pages(pdf, name, words):
    drawn = pdf(name)
    assert (drawn.status, drawn.reason, drawn.failed) == ("ok", "", [])
    texts = drawn.texts()
    assert [word for word in words if word not in " ".join(texts)] == []
    assert [re.findall(r"ABC-0*(\d+)", text) for text in texts] == [[str(n + 1)] for n in range(drawn.pages)]


def test_hidden_slides_are_drawn_and_notes_follow_their_slide(pdf):
    assert [re.findall("opening|spoken aside|skipped", text)[-1] for text in pdf("deck.odp").texts()] == [
        "opening", "spoken aside", "skipped"]


def test_a_locked_pdf_opens_with_the_jobs_password(pdf, tiff):
    assert "black harvest" in pdf("locked.pdf").text()
    assert (tiff("locked.pdf").pages, tiff("locked.pdf").status) == (0, "encrypted")


def test_a_damaged_page_says_so_and_is_reported(pdf):
    drawn = pdf("damaged.pdf")
    assert [(page["page"], page["status"]) for page in drawn.failed] == [(1, "partial")]
    assert ["page is damaged" in text for text in drawn.texts()] == [False, True, False]


def test_a_page_that_cannot_be_drawn_is_stamped_in_its_place(index, sources, tmp_path):
    pages = bytearray(FILES["pages.tif"])
    second = Image.open(io.BytesIO(pages))
    second.seek(1)
    compression = pages.index(b"\x03\x01\x03\x00\x01\x00\x00\x00\x04\x00", second.tag_v2.offset)
    pages[compression + 8] = 99
    index.build(write_files(sources, {"pages.tif": pages}), NO_OCR)
    with Renderer(index, tmp_path / "pages", format="pdf") as renderer:
        drawn = renderer.draw("pages.tif")
    assert [page["page"] for page in drawn.failed] == [1]
    assert drawn.texts() == ["ABC-000000001", "This page could not be drawn. ABC-000000002", "ABC-000000003"]


@pytest.mark.parametrize("name, reason, words", [("cut.ods", "cut off cells", "balance"),
                                                 ("foreign.odt", "only its text is shown", "only words")])
def test_pages_that_lack_something_do_not_pass_as_whole(pdf, name, reason, words):
    drawn = pdf(name)
    assert drawn.status == "partial" and reason in drawn.reason and words in drawn.text()


@pytest.mark.parametrize("name", ["sound.wav", "broken.png"])
def test_what_has_no_pages_says_why_and_can_have_a_slip_sheet(pdf, name):
    drawn = pdf(name)
    assert drawn.pages == 0 and drawn.status != "ok" and drawn.reason
    assert drawn.texts() == [f"Not drawn {name} 機密 СЕКРЕТНО ABC-000000001"]


def test_a_pdf_of_a_scan_has_the_stored_text(tiff, index, sources, tmp_path):
    index.build(write_files(sources, {"scan.tif": tiff("card.vcf").files[0].read_bytes()}))
    with Renderer(index, tmp_path / "pages", format="pdf") as renderer:
        assert "Ann Archer" in renderer.draw("scan.tif").text()


def test_the_same_item_gives_the_same_bytes_whatever_came_before(case, tmp_path):
    names = ["mail.eml", "edited.docx", "deck.odp", "whole.xlsx", "form.pdf", "turned.jpg"]
    runs = []
    for order in names, names[::-1]:
        with Renderer(case, tmp_path / order[0], format="pdf") as renderer:
            runs.append({name: renderer.draw(name).files[0].read_bytes() for name in order})
    assert [name for name in names if runs[0][name] != runs[1][name]] == []


def test_libreoffice_stays_warm_and_is_replaced_after_a_crash_or_a_hang(case, tmp_path):
    with Renderer(case, tmp_path / "pages", seconds=1) as renderer:
        assert renderer.draw("edited.docx").status == "ok"
        office = renderer.office()
        os.kill(office, signal.SIGKILL)
        assert "crashed" in renderer.draw("whole.ods").reason
        assert renderer.draw("edited.docx").status == "ok"
        os.kill(renderer.office(), signal.SIGSTOP)
        drawn = renderer.draw("unshown.odt")
        assert (drawn.pages, drawn.status) == (1, "partial") and "did not finish" in drawn.reason
        assert renderer.draw("whole.ods").status == "ok"


WITHOUT_LANDLOCK = ["strace", "-f", "-o/dev/null", "--seccomp-bpf", "-etrace=landlock_create_ruleset",
                    "-einject=landlock_create_ruleset:error=ENOSYS"]


@pytest.mark.parametrize("launcher", [[], WITHOUT_LANDLOCK], ids=["with-landlock", "without-landlock"])
def test_no_document_reads_a_file_fetches_a_url_or_runs_a_macro(index, sources, tmp_path, launcher):
    names = ["secret.txt", "secret.png", "secret.ods"]
    private = write_files(tmp_path / "private", dict(zip(names, [
        "classified", saved(Image.new("L", (900, 900)), "PNG"),
        open_document("spreadsheet", sheet(cell("classified")))])))
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        files = (linking_documents("file", *((private / name).as_uri() for name in names))
                 | linking_documents("url", *(f"{address}/{name}" for name in names))
                 | {"macro.odt": with_macro('ThisComponent.Text.String = "classified"')})
        index.build(write_files(sources, files), NO_OCR)
        with Renderer(index, tmp_path / "pages", launcher, format="pdf") as renderer:
            for name in files:
                drawn = renderer.draw(name)
                assert "only its text" not in drawn.reason, name
                assert "harmless" in drawn.text() and "classified" not in drawn.text(), name
                # The picture would blacken a third of the page.
                small = subprocess.run(["pdftoppm", "-r", "10", "-gray", "-l", "1", drawn.files[0]],
                                       check=True,
                                       capture_output=True).stdout
                assert darkness(Image.open(io.BytesIO(small))) < 0.1, name
            assert "Seccomp:\t2" in Path(f"/proc/{renderer.office()}/status").read_text()
        assert select.select([server], [], [], 0)[0] == []
