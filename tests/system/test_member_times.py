"""The times of the files in archives and mail, checked against the programs that list them."""

import calendar
import email.message
import gzip
import io
import lzma
import os
import re
import struct
import subprocess
import tarfile
import time
import zipfile

import pytest

from program import Index
from samples import write_files, zip_of

# In June 2002, when Chicago is five hours behind UTC. DOS keeps only even seconds.
MODIFIED, CREATED, ACCESSED = 1_023_000_000, 1_022_000_000, 1_024_000_000
BEHIND = 5 * 3600
IN_CHICAGO = os.environ | {"TZ": "America/Chicago", "LC_ALL": "C"}
# Each packs a.txt as the archive that its key names.
PACKERS = {
    "extended.zip": "zip -q extended.zip a.txt",
    "dos.zip": "zip -qX dos.zip a.txt",
    "deflate64.zip": "7z a -mm=Deflate64 deflate64.zip a.txt",
    "gnu.tar": "tar cf gnu.tar a.txt",
    "pax.tar": "tar --format=pax -cf pax.tar a.txt",
    "a.cpio": "bsdtar --format=newc -cf a.cpio a.txt",
    "a.ar": "ar rcU a.ar a.txt",
    "a.iso": "genisoimage -quiet -J -o a.iso a.txt",
    "a.7z": "7z a -mta=on a.7z a.txt",
    "a.arj": "arj a -2d a.arj a.txt",
    "a.txt.gz": "gzip -k a.txt",
}


def utc(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def times_of(item):
    return {name: item["meta"][name] for name in ("modified", "created", "accessed") if name in item["meta"]}


def all_three():
    return {"modified": utc(MODIFIED), "created": utc(CREATED), "accessed": utc(ACCESSED)}


def dos_stamp(seconds):
    year, month, day, hour, minute, second = time.gmtime(seconds)[:6]
    return (year - 1980) << 25 | month << 21 | day << 16 | hour << 11 | minute << 5 | second // 2


def zip_with(extra):
    """Its DOS time is another day."""
    member = zipfile.ZipInfo("a.txt", (1999, 9, 9, 9, 9, 8))
    member.extra = extra
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(member, "barley")
    return buffer.getvalue()


def pax_with(**headers):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.PAX_FORMAT) as archive:
        member = tarfile.TarInfo("a.txt")
        member.pax_headers = {name: str(value) for name, value in headers.items()}
        archive.addfile(member)
    return buffer.getvalue()


def cabinet(stamp):
    entry = struct.pack("<IIHHHH", 6, 0, 0, stamp >> 16, stamp & 0xFFFF, 0) + b"a.txt\0"
    data = struct.pack("<IHH", 0, 6, 6) + b"barley"
    header = struct.pack("<4sIIIIIBBHHHHH", b"MSCF", 0, 44 + len(entry + data), 0, 44, 0, 3, 1, 1, 1, 0, 0, 0)
    return header + struct.pack("<IHH", 44 + len(entry), 1, 0) + entry + data


def lha(level, stamp):
    """With one empty member."""
    fields = struct.pack("<5sIIIBB", b"-lh0-", 0, 0, stamp, 0x20, level)
    if level == 2:
        fields += struct.pack("<HcHB5sHBHH", 0, b"M", 8, 1, b"a.txt", 5, 0, 0, 0)
        header = bytearray(struct.pack("<H", len(fields) + 2) + fields)
        checksum = 0
        for byte in header:
            checksum ^= byte
            for _ in range(8):
                checksum = checksum >> 1 ^ (0xA001 if checksum & 1 else 0)
        header[-4:-2] = struct.pack("<H", checksum)
        return bytes(header) + b"\0"
    fields += b"\5a.txt\0\0"
    return bytes([len(fields), sum(fields) % 256]) + fields + b"\0"


def apple_single():
    dates = struct.pack(">4i", *(seconds - 946_684_800 for seconds in (CREATED, MODIFIED, 0, ACCESSED)))
    header = struct.pack(">II16xH9I", 0x51600, 0x20000, 3, 3, 62, 5, 8, 67, 16, 1, 83, 6)
    return header + b"a.txt" + dates + b"barley"


def letter_with_dated_file():
    mail = email.message.EmailMessage()
    mail["From"], mail["To"] = "ann@example.org", "bob@example.org"
    mail.add_attachment(b"barley", "application", "octet-stream", filename="a.txt")
    for name, seconds in ("creation-date", CREATED), ("modification-date", MODIFIED), ("read-date", ACCESSED):
        date = time.strftime("%a, %d %b %Y %H:%M:%S -0500", time.gmtime(seconds - BEHIND))
        mail.get_payload(0).set_param(name, date, header="Content-Disposition")
    return mail.as_bytes()


def crawl():
    reply = (b"HTTP/1.1 200 OK\r\nLast-Modified: Sun, 02 Jun 2002 06:40:00 GMT\r\n\r\n" + zip_of({}))
    return (b"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://example.org/a.txt\r\n"
            b"WARC-Date: 2010-01-01T00:00:00Z\r\nContent-Length: %d\r\n\r\n%b\r\n\r\n" % (len(reply), reply))


def printed(command, folder):
    return subprocess.run(command.split(), cwd=folder, env=IN_CHICAGO | {"TZ": "UTC"}, check=True,
                          capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    """The folder of archives, and the times of a.txt in each, for a job in Chicago's zone."""
    top = tmp_path_factory.mktemp("times")
    ticks = [(seconds + 11_644_473_600) * 10**7 for seconds in (MODIFIED, ACCESSED, CREATED)]
    three = zip_with(struct.pack("<HHB3I", 0x5455, 13, 7, MODIFIED, ACCESSED, CREATED))
    folder = write_files(top / "sources", {
        "a.txt": "barley " * 99,
        "ntfs.zip": zip_with(struct.pack("<HHIHH3Q", 0xA, 32, 0, 1, 24, *ticks)),
        "three.zip": three,
        "cut.zip": three[:three.index(b"PK\1\2")],
        "unix.zip": zip_with(struct.pack("<HH2I", 0x5855, 8, ACCESSED, MODIFIED)),
        "short-field.zip": zip_with(struct.pack("<HHIHH", 0xA, 8, 0, 1, 24)),
        "three.tar": pax_with(mtime=MODIFIED + 0.5, atime=ACCESSED, ctime=5,
                              **{"LIBARCHIVE.creationtime": CREATED}),
        "a.cab": cabinet(dos_stamp(MODIFIED - BEHIND)),
        "level-0.lzh": lha(0, dos_stamp(MODIFIED - BEHIND)),
        "level-2.lzh": lha(2, MODIFIED),
        "a.as": apple_single(),
        "a.eml": letter_with_dated_file(),
        "a.warc": crawl(),
        "a.txt.xz": lzma.compress(b"barley"),
        "timeless/a.txt.gz": gzip.compress(b"barley", mtime=0),
        "unset.zip": zip_of({"a.txt": "barley"}),
        "unset.tar": pax_with(),
        "unset.cab": cabinet(0),
        "unset.lzh": lha(0, dos_stamp(315_532_800)),
    })
    for command in PACKERS.values():
        os.utime(folder / "a.txt", (ACCESSED, MODIFIED))
        subprocess.run(command.split(), cwd=folder, env=IN_CHICAGO, check=True, capture_output=True)
    (folder / "a.txt").unlink()
    for name in "a.txt.gz", "a.txt.xz", "timeless/a.txt.gz":
        os.utime(folder / name, (CREATED, CREATED))
    # The machine's own zone must not matter.
    index = Index(top / "index").build(folder, "--set=timezone=America/Chicago", env={"TZ": "Asia/Tokyo"})
    members = [item for item in index.items() if item["name"].lower() == "a.txt"]
    return folder, {os.path.relpath(item["source"], folder): times_of(item) for item in members}


@pytest.mark.parametrize("name", [*PACKERS, "a.cab", "level-0.lzh", "level-2.lzh", "a.warc"])
def test_a_member_has_the_time_at_which_its_file_was_modified(packed, name):
    assert packed[1][name]["modified"] == utc(MODIFIED)


@pytest.mark.parametrize("name", ["ntfs.zip", "three.zip", "cut.zip", "three.tar", "a.as", "a.eml"])
def test_all_three_times_are_kept(packed, name):
    assert packed[1][name] == all_three()


def test_no_time_is_made_up(packed):
    times = packed[1]
    for name in "unset.zip", "unset.tar", "unset.cab", "unset.lzh":
        assert times[name] == {}, name
    for name in "dos.zip", "gnu.tar", "a.iso", "a.cab":
        assert times[name] == {"modified": utc(MODIFIED)}, name
    for name in "extended.zip", "unix.zip", "pax.tar", "a.7z":
        assert times[name] == {"modified": utc(MODIFIED), "accessed": utc(ACCESSED)}, name
    assert times["short-field.zip"] == {"modified": "1999-09-09T14:09:08Z"}


def test_a_compressed_file_that_states_no_time_has_that_of_its_parent(packed):
    assert packed[1]["a.txt.xz"] == packed[1]["timeless/a.txt.gz"] == {"modified": utc(CREATED)}


def test_the_times_are_those_that_other_programs_list(packed):
    folder, times = packed
    for name, behind in ("extended.zip", 0), ("three.zip", 0), ("dos.zip", BEHIND):
        [clock] = re.findall(r"\d{8}\.\d{6}", printed(f"unzip -Z -T {name}", folder))
        assert times[name]["modified"] == utc(calendar.timegm(time.strptime(clock, "%Y%m%d.%H%M%S")) + behind)
    for name in "gnu.tar", "pax.tar":
        day, clock = printed(f"tar --full-time -tvf {name}", folder).split()[3:5]
        assert times[name]["modified"] == f"{day}T{clock}Z"
    for name in "a.7z", "ntfs.zip":
        listed = re.findall(r"(Modified|Created|Accessed) = (\S+) ([\d:]+)",
                            printed(f"7z l -slt -ba {name}", folder))
        assert times[name] == {key.lower(): f"{day}T{clock}Z" for key, day, clock in listed}
