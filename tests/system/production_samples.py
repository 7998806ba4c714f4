"""Writes small productions as another party's review platform would."""

import csv
import io
from dataclasses import dataclass, field

from samples import write_files


@dataclass
class Produced:
    """One document. `fields` are further cells, by their headings."""
    fields: dict = field(default_factory=dict)
    text: str | bytes | None = None
    native: str | bytes | None = None
    extension: str = "txt"
    pages: list = field(default_factory=list)
    attachments: list = field(default_factory=list)


def table_of(rows):
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    return [headings, *([row.get(heading, "") for heading in headings] for row in rows)]


def dat(rows, encoding="utf-8-sig", separator="\x14", quote="þ"):
    """`rows` are dictionaries."""
    def line(cells):
        return separator.join(quote + cell.replace("\n", "®") + quote for cell in cells) + "\r\n"
    return "".join(map(line, table_of(rows))).encode(encoding)


def delimited(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(table_of(rows))
    return text.getvalue().encode(encoding)


def write_production(folder, documents, prefix="THEM", first=1):
    """Numbers the pages from `first`, and returns the path of VOL01/DATA/VOL01.dat, which has an OPT file
    beside it. A document without pages takes one number. Pages are PNG files."""
    rows, opt, files = [], [], {}

    def add(document, parent):
        nonlocal first
        numbers = [f"{prefix}{first + page:06}" for page in range(len(document.pages) or 1)]
        first += len(numbers)
        row = {"BEGBATES": numbers[0], "ENDBATES": numbers[-1], "PARENTBATES": parent, **document.fields}
        rows.append(row)

        def store(name, content):
            files[name] = content
            return ".\\VOL01\\" + name.replace("/", "\\")

        if document.text is not None:
            row["TEXTPATH"] = store(f"TEXT/001/{numbers[0]}.txt", document.text)
        if document.native is not None:
            row["NATIVEPATH"] = store(f"NATIVES/001/{numbers[0]}.{document.extension}", document.native)
        for number, page in zip(numbers, document.pages):
            ending = f"Y,,,{len(numbers)}" if number == numbers[0] else ",,,"
            opt.append(f"{number},VOL01,{store(f'IMAGES/001/{number}.png', page)},{ending}\r\n")
        for attachment in document.attachments:
            add(attachment, numbers[0])

    for document in documents:
        start = len(rows)
        add(document, "")
        for row in rows[start:]:
            row |= {"BEGATTACH": rows[start]["BEGBATES"], "ENDATTACH": rows[-1]["ENDBATES"]}
    files |= {"DATA/VOL01.dat": dat(rows), "DATA/VOL01.opt": "".join(opt)}
    return write_files(folder / "VOL01", files) / "DATA" / "VOL01.dat"
