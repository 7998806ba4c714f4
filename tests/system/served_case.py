"""A small generated case for the tests of `windrow serve`."""

import random
import struct
import zlib

from program import Index
from samples import mbox, message, prose, write_files, zip_of

SCRIPT = "<script>window.attacked=1</script><img src=x onerror=window.attacked=1>"
FILE_NAME = "<img src=x onerror=window.attacked=1>\u202etxt.html"
CONTRACT = "The harvest contract, as signed.\n" + prose(random.Random(1), 60)
PEOPLE = ["Ann Archer <ann@example.org>", "Bob Baker <bob@example.net>", "Cy Cole <cy@mail.example.org>"]
MONTHS = "Jan Feb Mar Apr May Jun".split()


def png(side):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)) +
            chunk(b"IDAT", zlib.compress((b"\0" + b"\x80" * side) * side)) + chunk(b"IEND", b""))


def routine_mail(numbers):
    return [
        message(f"harvest report serial{number}\n{prose(random.Random(number), 3)}",
                subject=f"Report {number}", sender=PEOPLE[number % 3], to=PEOPLE[number // 3 % 3],
                message_id=f"<{number}@example.org>",
                date=f"{1 + number % 28} {MONTHS[number % 6]} 2001 12:00:00 +0000") for number in numbers]


def build_case(folder):
    """Ann has reports 0 to 29 and Bob 20 to 39, so ten are duplicates."""
    offer = message("My offer is attached.", {"papers.zip": zip_of({"contract.txt": CONTRACT})},
                    subject="Offer", message_id="<offer@example.org>")
    answer = message("Agreed.", subject="Re: Offer", sender=PEOPLE[1], message_id="<answer@example.org>",
                     in_reply_to="<offer@example.org>", date="2 Jan 2001 12:00:00 +0000")
    hostile = message(f"trojan {SCRIPT} \x01\ufffe ]]> & {SCRIPT}",
                      {FILE_NAME: f"<html>{SCRIPT}<p>payload</p></html>"}, subject=SCRIPT,
                      sender=f'"{SCRIPT}" <eve@example.com>')
    ann = write_files(folder / "ann", {
        "inbox.mbox": mbox([*routine_mail(range(30)), offer, answer, hostile]),
        "draft.txt": CONTRACT.replace("signed", "drafted"),
        "photo.png": png(300),
        "<img src=x onerror=window.attacked=1><!--<script>.zip": zip_of({"lost.txt": "lost " * 99})[:45],
        "growers.csv": "name,email\nAnn,Ann+shop@example.org\nAnnika,annika@example.net\n"})
    bob = write_files(folder / "bob",
                      {"bob.mbox": mbox(routine_mail(range(20, 40))), "contract.txt": CONTRACT})
    job = write_files(folder, {"job.toml": "[ocr]\nenabled = false\n[thumbnails]\nenabled = true\n"
                                           "[near_duplicates]\nenabled = true\n"}) / "job.toml"
    index = Index(folder / "index")
    index.build(ann, "--custodian", "Ann", "--job", job)
    return index.build(bob, "--custodian", 'Bob "*"', "--job", job)
