"""Collection paths, the query fields for them, custodians of folders, and extensions that belie a type."""

import json
import os
import shutil

import pytest

from deliveries import columns, read_csv, read_dat
from program import Index, output_of, run, settings
from samples import SOUND, message, write_files, zip_of
from scans import pdf_of, png_of, typed_page
from server import Server
from test_stored_indexes import unpack

PDF = pdf_of([typed_page("barley")])
LONG = "".join(f"Row {row} has barley.\n" for row in range(2000))
NOTE = "Ann/mail/box.zip!/Inbox/note.eml"
PLAN = f"{NOTE}!/Plan.PDF"
OLD = "Ann/mail/box.zip!/Inbox/2001/old.eml"
SENT = "Ann/mail/box.zip!/Sent Items/reply.eml"
BOX = ["Ann/mail/box.zip", NOTE, PLAN, OLD, SENT]
BOB = ["Bob/Inbox Zero/Inbox", "Bob/Verträge/a.tar.txt", "Bob/mail/Ann/long.txt"]
HITS = {
    "folder:Inbox": [NOTE, PLAN, OLD],
    "folder:Inbox/.": [NOTE, PLAN],
    'FOLDER:"sent items"': [SENT],
    "folder:Sent": [],
    "folder:Inbox*": [NOTE, PLAN, OLD, BOB[0]],
    "folder:Ann/mail": BOX,
    "folder:ann\\MAIL\\": BOX,
    "folder:Ann": [*BOX, "Ann/top.txt", BOB[2]],
    "folder:/Ann": [*BOX, "Ann/top.txt"],
    "folder:/Ann/.": ["Ann/top.txt"],
    "folder:/mail": [],
    "folder:box.zip/Inbox/200?": [OLD],
    "folder:box.zip!/Inbox/2001": [OLD],
    "folder:/*/*/Ann": [BOB[2]],
    "folder:Ann/*/Inbox": [],
    "folder:Ann/**/Inbox": [NOTE, PLAN, OLD],
    "folder:VERTRA\u0308GE": [BOB[1]],
    "folder:server": [],
    "path:Inbox": [NOTE, PLAN, OLD, BOB[0]],
    "path:note.eml": [NOTE, PLAN],
    "path:Ann/*.eml": [NOTE, PLAN, OLD, SENT],
    "path:/Bob/**/*.txt": BOB[1:],
    "path:*repl*": [SENT],
    f'path:"{PLAN}"': [PLAN],
    "ext:pdf": [PLAN],
    "ext:.PDF": [PLAN],
    "ext:*.pdf": [PLAN],
    "ext:(zip OR p?f)": [BOX[0], PLAN],
    "ext:tar.txt": [BOB[1]],
    "ext:none": [BOB[0]],
    "NOT ext:*": [BOB[0]],
    "barley folder:mail NOT ext:pdf": [BOB[2]],
    "family(ext:pdf)": [NOTE, PLAN],
}


def collection_paths(index, query="*", *options):
    hits = index.search(query, "--fields", "collection_path", *options)
    return sorted(hit["collection_path"] for hit in hits)


def roots(index):
    return json.loads((index.folder / "manifest.json").read_text())["roots"]


@pytest.fixture(scope="module")
def matter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matter")
    box = zip_of({"Inbox/note.eml": message("note", {"Plan.PDF": PDF}), "Inbox/2001/old.eml": message("old"),
                  "Sent Items/reply.eml": message("privileged")})
    server = write_files(folder / "server", {BOX[0]: box, "Ann/top.txt": "oats", BOB[0]: "oats",
                                             BOB[1]: "rye", BOB[2]: LONG})
    return Index(folder / "index").build(server / "Ann", server / "Bob", *settings("work", part_size="4K"))


def test_paths_folders_and_extensions_are_searched(matter):
    assert {query: collection_paths(matter, query) for query in HITS} == {
        query: sorted(paths) for query, paths in HITS.items()}
    assert collection_paths(matter, f'folder:"{matter.folder.parent}/server/Ann/mail"') == sorted(BOX)
    assert collection_paths(matter, "folder contains Sent Items and ext::eml", "--syntax=dtsearch") == [SENT]
    assert 'folder:"Sent Items"' in output_of("search", matter.folder, 'folder:"Sent Items"', "--explain")
    with Server(matter) as server:
        assert server.total("folder:Inbox ext:eml") == 2


def test_items_have_a_folder_and_an_extension(matter):
    listed = matter.items("--fields", "collection_path,folder,ext")
    items = {item.pop("collection_path"): item for item in listed}
    assert items[PLAN] == {"folder": "Ann/mail/box.zip!/Inbox", "ext": "pdf"}
    assert items[BOB[0]] == {"folder": "Bob/Inbox Zero", "ext": None}


def test_a_jobs_own_field_wins(index_of):
    index = index_of({"log.csv": "path,size\nhome page,1\n"}, *settings("records", rows="true"),
                     "--set=fields.path.column=path")
    assert (index.paths("path:home"), index.paths("path:log.csv")) == (["log.csv!/record 1"], [])


def test_a_delivery_names_no_folder_of_the_server(tmp_path, index):
    server = write_files(tmp_path / "big client; secret", {
        "Ann/mail/a.eml": message("oats", {"b.txt": "rye"}), "Bob/a.eml": message("oats", {"b.txt": "rye"}),
        "Bob/advice.txt": "privileged"})
    (server / "Bob" / "link").symlink_to(server / "elsewhere")
    index.build(server / "Ann", server / "Bob")
    run("export", index.folder, "*", "--withhold=privileged", "--release-unscreened", "-o", tmp_path / "V1",
        "--fields", "FILEPATH,FOLDER,ALLPATHS,REASON")
    rows = read_dat(tmp_path / "V1")
    assert columns(rows, "FILEPATH", "FOLDER", "ALLPATHS", "REASON") == [
        ("Ann/mail/a.eml", "Ann/mail", "Ann/mail/a.eml; Bob/a.eml", ""),
        ("Ann/mail/a.eml!/b.txt", "Ann/mail", "Ann/mail/a.eml; Bob/a.eml", ""),
        ("Bob/link", "Bob", "Bob/link", "a symbolic link to elsewhere; links are not followed")]
    assert columns(read_csv((tmp_path / "V1.withheld.csv").read_bytes()), "FILEPATH") == ["Bob/advice.txt"]
    for path in [*(tmp_path / "V1").rglob("*.*"), tmp_path / "V1.withheld.csv"]:
        assert b"secret" not in path.read_bytes() and bytes(tmp_path) not in path.read_bytes()


def test_roots_of_one_name_are_told_apart_until_a_job_names_a_folder_above_them(sources, index):
    write_files(sources, {f"{disk}/Documents/{disk}.txt": disk for disk in "abc"})
    index.build(sources / "a" / "Documents", "--custodian", "Ann")
    assert collection_paths(index) == ["Documents/a.txt"]
    index.build(sources / "b" / "Documents", sources / "c" / "Documents")
    assert collection_paths(index, "folder:Documents") == [
        "2/Documents/b.txt", "3/Documents/c.txt", "Ann/Documents/a.txt"]
    index.build(sources)
    assert collection_paths(index) == [f"sources/{disk}/Documents/{disk}.txt" for disk in "abc"]


def test_a_glob_of_files_adds_no_roots(sources, index):
    index.build(*write_files(sources, {f"{number}.txt": "oats" for number in range(300)}).iterdir())
    assert roots(index) == []
    assert collection_paths(index, "path:7.txt") == ["7.txt"]


def test_a_root_may_have_any_bytes_in_its_name(tmp_path, index):
    root = write_files(tmp_path / os.fsdecode(b"Ren\xe9"), {"a.txt": "oats"})
    index.build(root, "--custodian", "René").build(write_files(root, {"b.txt": "rye"}))
    assert collection_paths(index, "custodian:René") == ["Ren\\xe9/a.txt", "Ren\\xe9/b.txt"]


def test_an_index_of_0_4_starts_its_paths_at_the_common_folder(tmp_path):
    index = unpack("0.4.0", tmp_path)
    items = index.items("--fields", "source,path,collection_path")
    above = os.path.dirname(os.path.commonpath(item["source"] for item in items))
    expected = sorted(os.path.relpath(os.path.dirname(item["source"]), above) + "/" + item["path"]
                      for item in items)
    assert collection_paths(index) == expected
    assert index.paths("folder:store.pst/Inbox granary") == ["store.pst!/Inbox/2097188.eml"]
    run("reindex", index.folder, "--ranks", 1)
    assert collection_paths(index) == expected


def test_a_new_file_gets_the_custodian_and_zone_of_its_folder(sources, index):
    def owners():
        return {item["name"]: item["custodian"] for item in index.items()}
    write_files(sources, {"Ann/a.txt": "a", "Ann/shared/s.txt": "s", "Anne/n.txt": "n"})
    index.build(sources / "Ann", "--custodian", "Ann", "--set=timezone=America/Chicago")
    index.build(sources / "Ann" / "shared", "--custodian", "Team")
    mail = b"From: a@example.org\nTo: b@example.org\nDate: Mon, 1 Jan 2001 12:00:00\nSubject: Oats\n\nOats\n"
    write_files(sources, {"Ann/new/b.txt": "b", "Ann/shared/t.eml": mail, "Ann/c.txt": "c"})
    index.build(sources / "Ann" / "c.txt").build(sources)
    assert owners() == {"a.txt": "Ann", "b.txt": "Ann", "c.txt": "Ann", "s.txt": "Team", "t.eml": "Team",
                        "n.txt": None}
    assert index.by_path()["t.eml"]["meta"]["date"] == "2001-01-01T18:00:00Z"
    index.build(sources / "Ann", "--custodian", "Bob").build(write_files(sources, {"Ann/shared/u.txt": "u"}))
    assert {name for name, owner in owners().items() if owner != "Bob"} == {"n.txt"}


def test_an_extension_that_belies_the_type_is_flagged(index_of):
    archive, picture = zip_of({"inner.jpg": PDF}), png_of("oats")
    document = zip_of({
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.'
        'wordprocessingml.document.main+xml"/></Types>',
        "word/document.xml": '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
        "<body><p><r><t>oats</t></r></p></body></document>"})
    with open(shutil.which("true"), "rb") as program:
        wrong = {"pdf.JPG": PDF, "zip.txt": archive, "program.doc": program.read(), "docx.xlsx": document,
                 "text.pdf": "oats", "png.mp3": picture, "wav.docx": SOUND, "zip.docx": zip_of({"a": "b"})}
    right = {"pdf.pdf": PDF, "pdf.bak": PDF, "pdf.tmp": PDF, "pdf": PDF, "pdf.2001": PDF, "empty.pdf": "",
             "docx.zip": document, "docx.docx": document, "text.log": "oats", "text.json": "oats",
             "text.msg": "oats", "rtf.doc": r"{\rtf1 oats}", "html.doc": "<html><p>oats</p></html>",
             "csv.xls": "a,b\n1,2\n", "unknown.jpg": bytes(range(256)) * 9, "mail.txt": message("oats")}
    index = index_of(wrong | right, *settings("ocr", enabled="false"))
    assert index.paths("flag:wrong-extension") == sorted([*wrong, "zip.txt!/inner.jpg"])
