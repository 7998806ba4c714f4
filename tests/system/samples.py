"""Makes test data with Python's own libraries, which share no code with Windrow."""

import bz2
import email.message
import gzip
import io
import itertools
import lzma
import random
import subprocess
import tarfile
import zipfile

WORDS = ["".join(parts) for parts in itertools.product(["ba", "ke", "li", "mo", "nu", "ra", "so"], repeat=3)]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
# Each has hits in any few pages of `prose`.
QUERIES = ["*", "bababa", "babake OR sososo", "bakeba NOT kekeke", '"bababa babake"', "babali w/3 babamo",
           "keba*", "address:@example.org"]
# Windrow knows this type and has no reader for it.
POSTSCRIPT = b"%!PS-Adobe-3.0\n0 0 moveto (inked) show showpage\n"
SOUND = b"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0\x40\x1f\0\0\1\0\x08\0data\0\0\0\0"
FROM_LINE = b"From sender@example.org Mon Jan  1 00:00:00 2001\n"


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def prose(chance, lines):
    """Lines of words with Zipf's frequencies. About one line in five ends with an address."""
    def line():
        words = chance.choices(WORDS, cum_weights=WEIGHTS, k=chance.randint(3, 12))
        address = [f"{chance.choice(WORDS)}@example.org"] if chance.random() < 0.2 else []
        return " ".join(words + address) + "\n"
    return "".join(line() for _ in range(lines))


def message(body, attachments=None, **headers):
    """An attachment whose name ends in .eml becomes an attached message."""
    mail = email.message.EmailMessage()
    usual = {"sender": "Ann Archer <ann@example.org>", "to": "bob@example.org", "subject": "Note",
             "date": "Mon, 01 Jan 2001 12:00:00 +0000"}
    for name, value in (usual | headers).items():
        mail["From" if name == "sender" else name.replace("_", "-").title()] = value
    mail.set_content(body)
    for name, content in (attachments or {}).items():
        if name.endswith(".eml"):
            mail.add_attachment(email.message_from_bytes(content), filename=name)
        else:
            mail.add_attachment(as_bytes(content), "application", "octet-stream", filename=name)
    if attachments:
        mail.set_boundary(f"boundary-{random.Random(body).getrandbits(64)}")
    return mail.as_bytes()


def numbered_messages(chance, count, lines=8):
    """Message N alone holds the word serialN. Every seventh has an attachment."""
    return [message(f"serial{number}\n{prose(chance, lines)}", subject=f"Number {number}",
                    attachments={"notes.txt": prose(chance, 3)} if number % 7 == 0 else None)
            for number in range(count)]


def mbox(messages):
    return b"".join(FROM_LINE + content + b"\n" for content in messages)


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def tar_of(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def zstd(content, *options):
    return subprocess.run(["zstd", "-c", *options], input=content, capture_output=True, check=True,
                          timeout=60).stdout


COMPRESSORS = {"gz": lambda content: gzip.compress(content, 1, mtime=0), "bz2": bz2.compress,
               "xz": lzma.compress, "zst": zstd}


def tar_gz_of(files):
    return COMPRESSORS["gz"](tar_of(files))


def faulty_page(fault):
    """A page that the faulty parser reads and then fails on. To the real parser it is an ordinary one."""
    return f"<!DOCTYPE html><html><body><!--FAULT:{fault}--><p>survivor of {fault}</p></body></html>"


def mixed_collection(folder, seed):
    chance = random.Random(seed)
    files = {f"texts/{number % 5}/{number % 3}/{number}.txt": prose(chance, chance.randint(1, 30))
             for number in range(60)}
    files |= {f"copies/{number}.txt": files["texts/0/0/0.txt"] for number in range(5)}
    members = {f"{number}.txt": prose(chance, 10) for number in range(20)}
    return write_files(folder, files | {
        "mail.mbox": mbox(numbered_messages(chance, 80)),
        "long.txt": prose(chance, 300),
        "page.html": f"<html><title>Page</title><body><p>{prose(chance, 9)}</p></body></html>",
        "bundle.tar.gz": tar_gz_of(members | {"inner.zip": zip_of({"a.eml": message(prose(chance, 5))})}),
        "scan.ps": POSTSCRIPT,
        "empty": "",
    })


def flip_byte(path, offset=None):
    content = bytearray(path.read_bytes())
    content[len(content) // 2 if offset is None else offset] ^= 0x55
    path.write_bytes(content)
