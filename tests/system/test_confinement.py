"""No document makes a job open another file or a URL, or outgrow a cap on its memory and time."""

import gzip
import socket
import struct
import subprocess
import zlib

import pytest

from program import settings
from samples import message, tar_gz_of, zip_of

CAPS = ["prlimit", f"--data={400 << 20}", "--cpu=90"]


def documents_that_name(target):
    system = f'SYSTEM "{target}"'
    doctype = f"<!DOCTYPE a {system} [<!ENTITY e {system}><!ENTITY % p {system}>%p;]>"
    include = f'<include xmlns="http://www.w3.org/2001/XInclude" href="{target}"/>'
    xml = f'<?xml version="1.0"?>{doctype}<?xml-stylesheet href="{target}"?><a><p>word &e;</p>{include}</a>'
    html = f'<html><link rel="stylesheet" href="{target}"><img src="{target}"><iframe src="{target}"></html>'
    links = f'<Relationships><Relationship Target="{target}" TargetMode="External"/></Relationships>'
    xmp = f'<x:xmpmeta xmlns:x="adobe:ns:meta/">&e;{include}</x:xmpmeta>'
    pdf = f"""%PDF-1.7
        1 0 obj << /Type /Catalog /Pages 2 0 R /Metadata 5 0 R /OpenAction << /S /URI /URI ({target}) >>
            /AcroForm << /Fields [] /XFA 5 0 R >> /AF [<< /F ({target}) /EF << /F 4 0 R >> >>] >> endobj
        2 0 obj << /Type /Pages /Count 1 /Kids [3 0 R] >> endobj
        3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 99 99] /Contents 4 0 R >> endobj
        4 0 obj << /Length 0 /F ({target}) >> stream\n\nendstream endobj
        5 0 obj << /Length {len(doctype + xmp)} >> stream\n{doctype + xmp}\nendstream endobj
        trailer << /Root 1 0 R >>"""
    return {
        "xml": xml, "html": html, "pdf": pdf, "eml": message("word", {"a.html": html}),
        "svg": f'{doctype}<svg xmlns="http://www.w3.org/2000/svg"><image href="{target}"/></svg>',
        "plist": f'<?xml version="1.0"?>{doctype}<plist><string>&e;</string></plist>',
        "rtf": rf'{{\rtf1{{\*\template {target}}}{{\field{{\*\fldinst INCLUDETEXT "{target}"}}}}}}',
        "external": f'From: a@b.org\nTo: c@d.org\nContent-Type: message/external-body; URL="{target}"\n\n',
        "docx": zip_of({"[Content_Types].xml": "<Types/>", "word/document.xml": xml,
                        "word/_rels/document.xml.rels": links}),
        "odt": zip_of({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": xml}),
        "epub": zip_of({"mimetype": "application/epub+zip",
                        "a.opf": f'<package><item href="{target}"/></package>'}),
        "pages": zip_of({"index.xml": xml, "buildVersionHistory.plist": xml}),
        "ics": f'BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART;TZID="{target}":20200101T100000\nEND:VEVENT\n',
        "vmdk": f'# Disk DescriptorFile\nversion=1\ncreateType="monolithicFlat"\nRW 8 FLAT "{target}" 0\n'}


def test_no_document_opens_a_file_or_a_url_that_it_names(index_of, tmp_path):
    bait = tmp_path / "bait"
    files = {}
    for kind in ("qcow2", "vmdk"):
        create = ["qemu-img", "create", "-q", "-f", kind]
        subprocess.run([*create, bait, "1M"], check=True)
        subprocess.run([*create, "-b", bait, "-F", kind, tmp_path / kind], check=True)
        files[kind] = (tmp_path / kind).read_bytes()
    bait.write_text("swallowed".ljust(4096))
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        for number, target in enumerate([bait, bait.as_uri(), url]):
            files |= {f"{number}.{name}": content for name, content in documents_that_name(target).items()}
        trace = tmp_path / "trace"
        index = index_of(files, launcher=["strace", "-f", "--seccomp-bpf", "-e", "trace=%file", "-o", trace])
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    calls = trace.read_text(errors="replace")
    assert "windrow-pdf.so" in calls and '/bait"' not in calls
    assert index.count("swallowed") == 0 and index.count("word") > 0


def layers(core, copies, levels):
    for _ in range(levels):
        core = zip_of({str(number): core for number in range(copies)})
    return core


def bombs():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    size = struct.pack(">2I5B", 500_000, 500_000, 8, 2, 0, 0, 0)
    header = struct.pack(">I", len(size)) + b"IHDR" + size + struct.pack(">I", zlib.crc32(b"IHDR" + size))
    return {
        "deep": layers(b"core", 1, 60),
        "large": gzip.compress(gzip.compress(bytes(8 << 20)) * 8000, 1),
        "many": layers(b"", 16, 9),
        "pixels": b"\x89PNG\r\n\x1a\n" + header + b"\0\0\0\0IEND\xaeB`\x82",
        "entities": f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e0 "laugh">{entities}]><a>&e12;</a>'}


@pytest.mark.parametrize("limits", [settings("limits", expansion="8M", expansion_ratio=10),
                                    pytest.param([], marks=pytest.mark.long)])
def test_bombs_are_refused_under_a_cap_on_memory_and_time(index_of, limits):
    files = bombs() | {"sibling": tar_gz_of({"a": "unharmed"})}
    index = index_of(files, "--memory", "256M", *limits, launcher=CAPS)
    stopped = {item["path"].partition("!/")[0] for item in index.items("--status", "limit")}
    assert stopped == {"deep", "large", "many", "pixels"}
    assert index.items("--status", "crashed") == []
    assert index.count("unharmed") == 1
