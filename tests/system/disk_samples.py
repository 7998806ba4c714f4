"""A small FAT disk image with known times and each kind of deleted data, and the Recycle Bin's files."""

import calendar
import os
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from samples import write_files, zip_of

# As the disk's clock showed them. FAT keeps only the day of an access.
CREATED, MODIFIED, ACCESSED = "2002-01-15T08:30:00", "2002-06-03T14:20:10", "2002-07-01T00:00:00"
RECYCLED_AT = "2002-08-09T10:11:12Z"
BIN = "$Recycle.Bin/S-1-5-21-1001"
CLUSTER = 2048
CARVED_OFFSET = 1 << 20

# Each word is found in one place only.
LIVE = b"The harvest ledger is in order.\n"
DELETED = zip_of({"draft.txt": "The withdrawn draft.\n" * 3})
CARVED = zip_of({"minutes.txt": "The shredded minutes.\n" * 3})
SLACK = b"a leftover remark"
RECYCLED = b"The discarded figures.\n"
ORIGINAL_PATH = r"C:\Users\ann\Documents\forecast.txt"


def shell(script, folder):
    environment = os.environ | {"TZ": "UTC", "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, check=True,
                          stdout=subprocess.PIPE).stdout


def seconds_of(moment):
    return calendar.timegm(time.strptime(moment.rstrip("Z"), "%Y-%m-%dT%H:%M:%S"))


def filetime(moment):
    return (seconds_of(moment) + 11_644_473_600) * 10_000_000


def dos_time(moment):
    """The time and then the date, as FAT and exFAT store them."""
    year, month, day, hour, minute, second = time.gmtime(seconds_of(moment))[:6]
    return struct.pack("<HH", hour << 11 | minute << 5 | second // 2, year - 1980 << 9 | month << 5 | day)


def i_file(path, deleted=RECYCLED_AT, version=2):
    name = (path + "\0").encode("utf-16-le")
    head = struct.pack("<QQQ", version, 100, filetime(deleted))
    return head + (name.ljust(520, b"\0") if version == 1 else struct.pack("<I", len(name) // 2) + name)


def info2(paths, deleted=RECYCLED_AT):
    """`paths` go by their numbers, and lie on drive C."""
    return struct.pack("<5I", 5, 0, 0, 800, 0) + b"".join(
        path.encode("cp1252", "replace").ljust(260, b"\0")
        + struct.pack("<IIQI", number, 2, filetime(deleted), 4096)
        + path.encode("utf-16-le").ljust(520, b"\0") for number, path in paths.items())


def fat_disk(files, deleted=()):
    """Two megabytes of FAT. All its files have MODIFIED as their time of change."""
    with tempfile.TemporaryDirectory() as name:
        tree = write_files(Path(name, "tree"), files)
        for path in tree.rglob("*"):
            os.utime(path, (seconds_of(MODIFIED),) * 2)
        shell(f"mformat -C -T 4096 -h 2 -s 32 -c {CLUSTER // 512} -N 1 -i disk ::;"
              "mcopy -sm -i disk tree/* ::;" + "".join(f"mdel -i disk '::{path}';" for path in deleted), name)
        return bytearray(Path(name, "disk").read_bytes())


def evidence_disk(more_files=None):
    """The bytes of an image whose items are:

    ledger.txt                       LIVE, with the times CREATED, MODIFIED and ACCESSED
    old-draft.zip, and its member    DELETED, with the flag `recovered`
    BIN/$IA1B2C3.txt                 its text is ORIGINAL_PATH and RECYCLED_AT
    BIN/$RA1B2C3.txt                 RECYCLED, with the flag `recycled`
    ledger.txt-slack                 with --slack: SLACK
    carved/1048576.zip, and member   with --carve: CARVED
    """
    disk = fat_disk({"ledger.txt": LIVE, "old-draft.zip": DELETED, f"{BIN}/$RA1B2C3.txt": RECYCLED,
                     f"{BIN}/$IA1B2C3.txt": i_file(ORIGINAL_PATH)} | (more_files or {}), ["old-draft.zip"])
    record = disk.index(b"LEDGER  TXT")
    disk[record + 13:record + 20] = b"\0" + dos_time(CREATED) + dos_time(ACCESSED)[2:]
    for offset, content in ((disk.index(LIVE) + 600, SLACK), (CARVED_OFFSET, CARVED)):
        disk[offset:offset + len(content)] = content
    return bytes(disk)
