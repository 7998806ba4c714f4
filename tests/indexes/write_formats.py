"""write_formats.py FOLDER: files whose items a parser has to cut out again, for the index that `make` stores.

Later versions number the children of minutes.doc, large-sectors.img and encoded.eml otherwise than 0.4.0 did.
"""

import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import scans
from samples import message, write_files, zip_of


def tool(*command, **options):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)


def drawing_record(kind, instance, data):
    return struct.pack("<HHI", instance, kind, len(data)) + data


def metafile(words):
    """A WMF that draws the words."""
    text = words.encode().ljust((len(words) + 1) // 2 * 2, b"\0")
    records = struct.pack("<IHH", 6 + len(text) // 2, 0x521, len(words)) + text + bytes(4)
    records += struct.pack("<IH", 3, 0)
    return struct.pack("<HHHIHIH", 1, 9, 0x300, 9 + len(records) // 2, 0, len(records) // 2, 0) + records


def word_streams(words, pictures):
    """The least that Word 97 needs: the header, a page of formatting at 1024, and the text at 1536."""
    document = bytearray(1536) + words.encode("utf-16-le")
    struct.pack_into("<HH", document, 0, 0xA5EC, 193)
    struct.pack_into("<II", document, 0xFA, 0, 12)
    struct.pack_into("<II", document, 0x1A2, 12, 21)
    struct.pack_into("<IIB", document, 1024, 1536, len(document), 128)
    document[1535] = 1
    table = struct.pack("<IIIBIIIHIH", 1536, len(document), 2, 2, 16, 0, len(words), 0, 1536, 0)
    return {"WordDocument": bytes(document), "0Table": table, "Data": pictures}


def write_doc(path, work):
    drawn = metafile("the orchard plan")
    description = struct.pack("<I28xBB", len(drawn), 0, 0xFE)
    pictures = drawing_record(0xF01B, 0x2160, bytes(16) + description + zlib.compress(drawn))
    pictures += drawing_record(0xF01E, 0x6E00, bytes(17) + scans.png_of("the pasture survey"))
    streams = word_streams("Minutes of the vintners.\r", pictures)
    tool("gsf", "createole", path, *streams, cwd=write_files(work / "doc", streams))


def write_disk(path, work):
    """An MBR that counts in sectors of 4K, and one partition with ext2."""
    files = {"tithes.txt": "Tithes of rye.\n",
             "leases.zip": zip_of({"lease.txt": "A lease of the paddock.\n"})}
    tool("mke2fs", "-q", "-b", "4096", "-d", write_files(work / "disk", files), work / "ext", "512k")
    table = bytes(446) + struct.pack("<4xB3xII", 0x83, 256, 128)
    path.write_bytes((table.ljust(510, b"\0") + b"\x55\xAA").ljust(256 * 4096, b"\0")
                     + (work / "ext").read_bytes())


def write_pdf(path, work):
    write_files(work, {"plain.pdf": scans.pdf_of([scans.typed_page("the harvest accounts")]),
                       "yields.txt": "Yields of spelt.\n"})
    tool("pdfattach", "plain.pdf", "yields.txt", path, cwd=work)


def main(folder):
    body = "See below.\nbegin-base64 644 oats.txt\nT2F0cyBmb3IgdGhlIHBvbmllcy4K\n====\n"
    write_files(folder, {"encoded.eml": message(body, {"hay.zip": zip_of({"hay.txt": "Hay for the oxen.\n"})},
                                                sender="cy@example.org")})
    with tempfile.TemporaryDirectory(dir=".") as work:
        for name, write in {"minutes.doc": write_doc, "large-sectors.img": write_disk,
                            "accounts.pdf": write_pdf}.items():
            write(folder / name, Path(work).resolve())
    tool("write-store", folder / "store.pst", "Flax for the weavers.\n",
         input=b"The granary is full.\tGranary\tcy@example.org\tdi@example.org\n")


main(Path(sys.argv[1]).resolve())
