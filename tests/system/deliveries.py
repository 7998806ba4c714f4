"""Reads what `export` writes, with Python's own parsers."""

import csv
import hashlib
import io
import os
import subprocess


def read_csv(content, **dialect):
    assert content.startswith(b"\xef\xbb\xbf") and content.endswith(b"\r\n")
    heading, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True, **dialect)
    assert all(len(row) == len(heading) for row in rows)
    return [dict(zip(heading, row)) for row in rows]


def read_opt(folder):
    pages = list(csv.reader(io.StringIO((folder / f"{folder.name}.opt").read_text(), newline=""),
                            strict=True))
    assert all(len(page) == 7 for page in pages)
    return pages


def read_dat(folder, ending=".dat"):
    content = (folder / f"{folder.name}{ending}").read_bytes()
    rows = read_csv(content, delimiter="\x14", quotechar="\u00fe")
    # Importers that split blindly must see the same table.
    lines = content.decode().splitlines()
    assert len(lines) == len(rows) + 1 and len({line.count("\x14") for line in lines}) == 1
    return rows


def read_delivery(folder):
    """The rows, after a check that the folder holds just their files, each native with its hashes."""
    rows = read_dat(folder)
    named = {row[key] for row in rows for key in ("NATIVEPATH", "TEXTPATH")} - {""}
    opt = folder / f"{folder.name}.opt"
    if opt.exists():
        named |= {opt.name, *(page[2] for page in read_opt(folder))}
    found = {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}
    found.discard(f"{folder.name}-overlay.dat")
    assert found == named | {f"{folder.name}.dat"}
    for row in rows:
        if row["TEXTPATH"]:
            assert (folder / row["TEXTPATH"]).read_bytes().startswith(b"\xef\xbb\xbf")
        if row["NATIVEPATH"]:
            native = (folder / row["NATIVEPATH"]).read_bytes()
            assert row["SHA256HASH"] == hashlib.sha256(native).hexdigest()
            assert (row["MD5HASH"], int(row["FILESIZE"])) == (hashlib.md5(native).hexdigest(), len(native))
    return rows


def stdout_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def recognise(page):
    """The words that Tesseract's own program reads in a picture."""
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    return " ".join(stdout_of("tesseract", page, "-", "--psm", "6", env=environment).split())


def columns(rows, *names):
    return [tuple(row[name] for name in names) if len(names) > 1 else row[names[0]] for row in rows]


def files_of(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
