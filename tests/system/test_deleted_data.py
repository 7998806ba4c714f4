"""Carving, slack and the Recycle Bin, and the times and acquisition records of disk images."""

import random
import re
import shutil
import struct
import time

import pytest

import disk_samples as disks
from disk_samples import BIN, evidence_disk, i_file, info2, shell
from program import refusal, run
from samples import tar_gz_of, write_files, zip_of
from scans import png_of

NO_OCR = "--set=ocr.enabled=false"


def utc(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def times_of(item):
    return {name: item["meta"][name] for name in ("modified", "created", "accessed") if name in item["meta"]}


def times_by_fls(image, name):
    [line] = [line for line in shell(f"fls -r -m / {image.name}", image.parent).decode().splitlines()
              if line.startswith(f"0|/{name}|")]
    accessed, modified, _, created = map(int, line.split("|")[-4:])
    return {"modified": utc(modified), "created": utc(created), "accessed": utc(accessed)}


def exfat_with_file(folder, zones):
    """No tool writes to exFAT without mounting it, so this adds the records of an empty file."""
    shell("truncate -s 3M exfat; mkfs.exfat exfat", folder)
    disk = bytearray((folder / "exfat").read_bytes())
    heap, _, root = struct.unpack_from("<III", disk, 88)
    at = (heap + (root - 2 << disk[109])) << disk[108]
    while disk[at]:
        at += 32
    times = b"".join(map(disks.dos_time, (disks.CREATED, disks.MODIFIED, disks.ACCESSED)))
    records = (b"\x85\2\0\0\x20\0\0\0" + times + b"\0\0" + zones, b"\xc0\1\0\1", b"\xc1\0a\0")
    disk[at:at + 96] = b"".join(record.ljust(32, b"\0") for record in records)
    return bytes(disk)


def test_files_in_images_have_the_times_that_fls_gives(index, sources, tmp_path, fresh_times):
    write_files(tmp_path, {"a": "barley"})
    write_files(sources, {"fat": evidence_disk(), "exfat": exfat_with_file(tmp_path, bytes(3)),
                          "zoned": exfat_with_file(tmp_path, bytes([0x80 | 8, 0x80 | -20 & 0x7F, 0x80]))})
    shell("""touch -d 2003-04-05T06:07:08 ../a; truncate -s 3M ntfs; mkntfs -qFf ntfs; ntfscp -t ntfs ../a a
             mke2fs -q -t ext4 -I 256 ext 3M
             printf '%s\n' 'write ../a a' 'sif a mtime 20010203040506' 'sif a crtime 19990102030405' \
                 'sif a atime 20050607080910' | debugfs -wf - ext""", sources)
    items = index.build(sources).by_path()
    for image, name in (("fat", "ledger.txt"), ("exfat", "a"), ("ntfs", "a"), ("ext", "a")):
        assert times_of(items[f"{image}!/{name}"]) == times_by_fls(sources / image, name)
    assert index.paths("created:1999 modified:2001 accessed:2005") == ["ext!/a"]
    assert items["fat!/old-draft.zip"]["meta"]["modified"] == disks.MODIFIED + "Z"

    zoned = {"created": "2002-01-15T06:30:00Z", "modified": "2002-06-03T19:20:10Z",
             "accessed": "2002-07-01T00:00:00Z"}
    assert times_of(items["zoned!/a"]) == zoned
    in_berlin = index.build(sources, "--set=timezone=Europe/Berlin").by_path()
    assert times_of(in_berlin["fat!/ledger.txt"]) == times_of(in_berlin["exfat!/a"]) == {
        "created": "2002-01-15T07:30:00Z", "modified": "2002-06-03T12:20:10Z",
        "accessed": "2002-06-30T22:00:00Z"}
    for path in ("zoned!/a", "ntfs!/a", "ext!/a"):
        assert times_of(in_berlin[path]) == times_of(items[path])


@pytest.mark.parametrize("kind, hours", [("encase6", 0), ("ftk", 9)])
def test_an_e01_has_the_record_that_ewfinfo_shows(index, sources, tmp_path, kind, hours):
    write_files(tmp_path, {"disk.raw": evidence_disk()})
    shell(f"ewfacquire -uq -f {kind} -d sha1 -C 2002-117 -E HD-4 -e 'Ida Quill' -D 'Grey laptop' "
          "-N 'Seized at the depot' -t sources/a disk.raw", tmp_path)
    printed = shell("ewfinfo -d iso8601 a.E01", sources).decode()
    shown = dict(re.findall(r"^\t([^:\n]+):\t+(.*)$", printed, re.MULTILINE))
    index.build(sources, "--set=timezone=Asia/Tokyo", env={"TZ": "America/Chicago"})
    [hit] = index.search('"ida quill" depot property:case_number=2002-117')
    labels = {"case_number": "Case number", "evidence_number": "Evidence number", "examiner": "Examiner name",
              "evidence_description": "Description", "acquisition_notes": "Notes", "acquisition_md5": "MD5",
              "acquisition_system": "Operating system used",
              "acquisition_software_version": "Software version used"}
    assert {name: hit["meta"][name] for name in labels} == {name: shown[labels[name]] for name in labels}
    assert hit["meta"].get("acquisition_sha1") == shown.get("SHA1")
    assert hit["meta"]["acquired"] == utc(disks.seconds_of(shown["Acquisition date"]) - hours * 3600)
    assert hit["status"] == "ok" and index.paths("harvest") == ["a.E01!/ledger.txt"]


def test_carving_and_slack_are_added_on_request_and_then_kept(index, sources, tmp_path):
    write_files(sources, {"disk": evidence_disk(), "note.txt": "no disk", "blob": b"\1\2\3" * 500})
    before = index.build(sources).by_path()
    assert index.count("shredded OR leftover") == 0
    assert index.build(sources, "--slack").summary["files_read"] == 1
    assert index.build(sources, "--carve").summary["files_read"] == 2
    assert index.build(sources, "--carve", "--slack").summary["files_read"] == 0
    after = index.by_path()
    assert all(after[path]["id"] == item["id"] for path, item in before.items())
    carved, slack = "disk!/carved/1048576.zip", "disk!/ledger.txt-slack"
    # The deleted ZIP lies in unallocated space too, and is not given twice.
    assert after.keys() - before.keys() == {carved, carved + "!/minutes.txt", slack}
    assert index.paths("flag:carved property:offset=1048576") == [carved]
    assert index.paths("leftover flag:slack status:ok") == [slack]
    assert index.native(after[carved]) == disks.CARVED
    with_slack = shell("icat -s disk $(ifind -n ledger.txt disk)", sources)
    assert disks.LIVE + index.native(after[slack]) == with_slack

    run("export", index.folder, "shredded OR leftover", "-o", tmp_path / "VOL")
    assert index.native(after[slack]) in [path.read_bytes() for path in tmp_path.glob("VOL/NATIVE*/*/*")]
    (sources / "disk").touch()
    assert index.build(sources).by_path().keys() == after.keys()
    index.assert_whole()


def test_each_file_system_and_the_space_between_them_is_searched(index, sources, tmp_path):
    # With this many files, Windrow reads them and their slack from where fiwalk says they lie.
    write_files(tmp_path / "tree", {f"f{n}": f"file {n} ends here".rjust(5000) for n in range(25)})
    shell("""mke2fs -q -t ext4 -b 4096 -O ^has_journal -d tree ext 3M; truncate -s 3M ntfs; mkntfs -qFf ntfs
             for f in f1 f2; do ntfscp ntfs tree/$f $f; done""", tmp_path)
    disk, slacks, carved = bytearray(1 << 20), {}, {}
    for number, name in enumerate(["ext", "ntfs"], 1):
        volume = bytearray((tmp_path / name).read_bytes())
        for end in list(re.finditer(rb"file (\d+) ends here", volume)):
            volume[end.end():end.end() + 7] = b"residue"
            slacks[f"partition-{number}/f{int(end[1])}-slack"] = b"residue".ljust(8192 - 5000, b"\0")
        free = shell(f"blkls -l -A {name}", tmp_path).split()[-9]
        carved[len(disk) + int(free.split(b"|")[0]) * 4096] = zip_of({"a.txt": name * 50})
        struct.pack_into("<4xB3xII", disk, 430 + 16 * number, 0x83, len(disk) // 512, len(volume) // 512)
        disk += volume
    disk[510:512] = b"\x55\xaa"
    carved[4096] = zip_of({"a.txt": "before the partitions"})
    for offset, content in carved.items():
        disk[offset:offset + len(content)] = content
    write_files(tmp_path, {"disk.raw": bytes(disk)})
    shell("ewfacquire -uq -c fast -t sources/a disk.raw", tmp_path)

    items = index.build(sources, "--carve", "--slack", ranks=3).by_path()
    assert items["a.E01"]["status"] == "ok"
    assert index.paths("flag:slack residue") == sorted("a.E01!/" + name for name in slacks)
    for name in ("partition-1/f9-slack", "partition-2/f2-slack"):
        assert index.native(items["a.E01!/" + name]) == slacks[name]
    assert {int(hit["meta"]["offset"]): index.native(hit) for hit in index.search("flag:carved")} == carved


def test_files_are_carved_from_any_offset_of_unknown_data(index, sources):
    chance = random.Random(1)
    blob, hidden = b"\0\1\2\3" * 100 + b" a readable string ", {}
    inner = zip_of({"inner.txt": "nested"})
    for content in (png_of("meadow"), zip_of({"inner.zip": inner}, method=0), disks.CARVED):
        blob += chance.randbytes(3001)
        hidden[len(blob)] = content
        blob += content
    index.build(write_files(sources, {"blob": blob + chance.randbytes(99_999)}), "--carve", NO_OCR)
    assert {int(hit["meta"]["offset"]): index.native(hit) for hit in index.search("flag:carved")} == hidden
    assert index.count("nested") == index.count("shredded") == 1
    assert index.paths("readable status:unsupported") == ["blob"]
    run("ocr", index.folder, "status:pending", "--ranks", 1)
    assert index.count("meadow flag:carved") == 1


def test_data_that_is_read_as_the_zip_at_its_end_is_carved_too(index, sources):
    blob = random.Random(2).randbytes(3001).join([b"", disks.DELETED, disks.CARVED, b""])
    index.build(write_files(sources, {"blob": blob, "plain.zip": zip_of({"a": "b"})}))
    assert index.build(sources, "--carve").summary["files_read"] == 1
    assert index.paths("withdrawn OR shredded") == ["blob!/carved/3001.zip!/draft.txt", "blob!/minutes.txt"]
    assert index.native(index.by_path()["blob!/carved/3001.zip"]) == disks.DELETED


def test_a_job_that_cannot_carve_is_refused(index, sources, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "photorec").symlink_to(shutil.which("photorec"))
    only_photorec = {"PATH": str(tmp_path / "bin")}
    assert "foremost" in refusal(*index.job(sources, "--carve"), status=2, env=only_photorec)
    assert "index.text" in refusal(*index.job(sources, "--carve", "--set=index.text=false"), status=2)
    assert not index.folder.exists()


BINS = {
    f"{BIN}/$RAAAAAA.txt": "one", f"{BIN}/$IAAAAAA.txt": i_file(r"C:\Übung\Prüfplan.txt"),
    f"{BIN}/$IBBBBBB": i_file(r"D:\projects\tender", version=1), f"{BIN}/$RBBBBBB/sub/bid.txt": "two",
    f"{BIN}/$ICCCCCC.doc": i_file(r"C:\purged.doc"), f"{BIN}/$RDDDDDD.txt": "its index is lost",
    "RECYCLER/S-1-5/Dc12.txt": "three", "RECYCLER/S-1-5/Dc1/memo.txt": "four",
    "RECYCLER/S-1-5/INFO2": info2({1: r"C:\old", 12: r"C:\Мои документы\отчёт.txt"})}
ORIGINALS = {"$RAAAAAA.txt": r"C:\Übung\Prüfplan.txt", "bid.txt": r"D:\projects\tender\sub\bid.txt",
             "Dc12.txt": r"C:\Мои документы\отчёт.txt", "memo.txt": r"C:\old\memo.txt"}


@pytest.mark.parametrize("pack", [
    lambda: BINS, lambda: {"disk": bytes(disks.fat_disk(BINS))}, lambda: {"a.tgz": tar_gz_of(BINS)},
    lambda: {"a.zip": zip_of(dict(list(BINS.items())[:1]) | {"pad": "x " * 200_000} | BINS, method=0)},
], ids=["loose", "disk", "tar", "sliced-zip"])
def test_recycled_files_have_their_original_names(index, sources, pack):
    index.build(write_files(sources, pack()), "--set=work.slice_size=64K")
    assert {hit["name"]: (hit["meta"]["original_path"], hit["meta"]["deleted"])
            for hit in index.search("flag:recycled")} == {
                name: (path, disks.RECYCLED_AT) for name, path in ORIGINALS.items()}
    for query, name in (("name:prüfplan one", "$RAAAAAA.txt"), ("отчёт three", "Dc12.txt"),
                        ("purged property:deleted=2002-08*", "$ICCCCCC.doc"), ("документы", "INFO2")):
        assert [hit["name"] for hit in index.search(query + " status:ok")] == [name]
    index.assert_whole()


def test_index_files_say_what_rifiuti2_reads_in_them(index, sources):
    index.build(write_files(sources, BINS))
    printed = shell(f"""for file in '{BIN}/$I'*; do rifiuti-vista -n "$file"; done
                        rifiuti2 -n RECYCLER/S-1-5/INFO2""", sources).decode()
    rows = [line.split("\t") for line in printed.splitlines()]
    assert len(rows) == 5
    assert sorted((row[1].replace(" ", "T") + "Z", row[-1]) for row in rows) == sorted(
        tuple(line.split("\t")[-2:]) for item in index.search("type:recycle")
        for line in index.text(item).splitlines())
