"""A document's own dates of creation and change, and its author and last editor, are kept apart."""

import io

import pytest
from PIL import Image, PngImagePlugin

from samples import zip_of

CREATED, MODIFIED = "2001-02-03T04:05:06Z", "2002-03-04T05:06:07Z"
DC = "xmlns:dc='http://purl.org/dc/elements/1.1/'"
BOTH = {"document_created": CREATED, "document_modified": MODIFIED}
PEOPLE = {"author": ["Ann"], "editor": ["Bo"]}


def docx(created):
    word = "xmlns='http://schemas.openxmlformats.org/wordprocessingml/2006/main'"
    core = "xmlns='http://schemas.openxmlformats.org/package/2006/metadata/core-properties'"
    return zip_of({
        "[Content_Types].xml": "<Types/>",
        "word/document.xml": f"<document {word}><body><p><r><t>barley</t></r></p></body></document>",
        "docProps/core.xml": f"<coreProperties {core} {DC} xmlns:t='http://purl.org/dc/terms/'>"
                             "<dc:creator>Ann</dc:creator><lastModifiedBy>Bo</lastModifiedBy>"
                             f"<t:created>{created}</t:created>"
                             f"<t:modified>{MODIFIED}</t:modified></coreProperties>"})


def odt():
    names = " ".join(f"xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'"
                     for name in ("office", "meta"))
    return zip_of({
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f"<office:document-content {names}/>",
        "meta.xml": f"<office:document-meta {names} {DC}><office:meta><dc:creator>Bo</dc:creator>"
                    "<meta:initial-creator>Ann</meta:initial-creator>"
                    "<dc:date>2002-03-04T07:06:07.25</dc:date>"
                    "<meta:creation-date>2001-02-03T06:05:06</meta:creation-date>"
                    "</office:meta></office:document-meta>"})


def epub():
    return zip_of({
        "mimetype": "application/epub+zip",
        "a.opf": f"<package {DC}><metadata><dc:creator>Ann</dc:creator><dc:date>1900</dc:date>"
                 f"<meta property='dcterms:modified'>{MODIFIED}</meta></metadata></package>"})


def picture(kind, **options):
    buffer = io.BytesIO()
    Image.new("L", (8, 8)).save(buffer, kind, **options)
    return buffer.getvalue()


def photo():
    exif = Image.Exif()
    exif[306] = "2002:03:04 00:06:07"
    exif[34665] = {36867: "2001:02:03 05:05:06", 36880: "-05:00", 36881: "+01:00"}
    return picture("JPEG", exif=exif)


def drawing():
    info = PngImagePlugin.PngInfo()
    info.add_text("Creation Time", CREATED)
    info.add(b"tIME", b"\x07\xd2\3\4\5\6\7")
    return picture("PNG", pnginfo=info)


CASES = {
    "a.docx": (docx(CREATED), BOTH | PEOPLE | {"date": MODIFIED}),
    "unset.docx": (docx("1601-01-01T00:00:00Z"), PEOPLE | {"date": MODIFIED, "document_modified": MODIFIED}),
    "a.odt": (odt(), BOTH | PEOPLE | {"date": MODIFIED}),
    "a.epub": (epub(), {"author": ["Ann"], "date": "1900-01-01T00:00:00Z", "document_modified": MODIFIED}),
    "a.rtf": (r"{\rtf1{\info{\author Ann}{\operator Bo}{\creatim\yr2001\mo2\dy3\hr6\min5\sec6}"
              r"{\revtim\yr2002\mo3\dy4\hr7\min6\sec7}}barley}", BOTH | PEOPLE | {"date": CREATED}),
    "a.html": ("<html><meta name=author content=Ann><meta name=CHANGEDBY content=Bo>"
               f"<meta name=created content={CREATED}>"
               f"<meta property=article:modified_time content={MODIFIED}>barley", BOTH | PEOPLE),
    "a.jpg": (photo(), BOTH | {"date": CREATED}),
    "a.png": (drawing(), BOTH | {"date": CREATED}),
    "a.ics": ("BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nCREATED:20010203T040506Z\r\n"
              "LAST-MODIFIED:20020304T050607Z\r\nDTSTART:20050101T000000Z\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n",
              BOTH | {"date": "2005-01-01T00:00:00Z"}),
}


@pytest.fixture(scope="module")
def documents(index_of):
    return index_of({name: content for name, (content, _) in CASES.items()}, "--set=timezone=+02:00",
                    "--set=ocr.enabled=false")


def test_each_format_gives_its_dates_and_people(documents):
    found = {path: {name: value for name, value in item["meta"].items() if name in {*BOTH, *PEOPLE, "date"}}
             for path, item in documents.by_path().items()}
    assert found == {name: expected for name, (_, expected) in CASES.items()}


def test_an_editor_is_found_but_is_no_author(documents):
    assert documents.paths("editor:bo") == documents.paths("bo") == [
        "a.docx", "a.html", "a.odt", "a.rtf", "unset.docx"]
    assert documents.count("author:bo") == 0
