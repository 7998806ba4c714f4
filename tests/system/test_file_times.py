"""The times of top-level files and objects, and the date that a family takes from them."""

import os
import subprocess
import time

import pytest
from object_store import environment

from buckets import new_bucket
from deliveries import columns, read_delivery
from program import output_of, run
from samples import message, write_files
from scans import png_of

DAY = 86_400
JUNE_2002 = 1_023_000_000
pytestmark = pytest.mark.usefixtures("fresh_times")


def utc(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def times_by_stat(path):
    printed = subprocess.run(["stat", "--format=%Y %W %X", path], check=True, capture_output=True).stdout
    times = zip(["modified", "created", "accessed"], map(int, printed.split()))
    return {name: utc(seconds) for name, seconds in times if seconds}


def times_of(item):
    return {name: item["meta"][name] for name in ("modified", "created", "accessed") if name in item["meta"]}


def dated_files(folder, files):
    write_files(folder, files)
    for name in files:
        os.utime(folder / name, (JUNE_2002 + DAY, JUNE_2002))
    return folder


def without_date(mail):
    return b"".join(line for line in mail.splitlines(True) if not line.startswith(b"Date:"))


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_file_has_the_times_that_stat_gave_before_the_job(index, sources, ranks):
    dated_files(sources, {"a.txt": "barley", "empty": "", "long.txt": "oats and rye\n" * 50_000,
                          "old.txt": "old"})
    os.utime(sources / "old.txt", (-DAY, -365 * DAY))
    (sources / "link").symlink_to("a.txt")
    expected = {path.name: times_by_stat(path) for path in sources.iterdir()}
    index.build(sources, "--set=work.part_size=64K", ranks=ranks)
    for _ in "before", "after reindexing":
        assert {path: times_of(item) for path, item in index.by_path().items()} == expected
        assert index.paths("modified:2002-06") == index.paths("accessed:2002-06-03") == [
            "a.txt", "empty", "long.txt"]
        assert index.paths("rye modified:2002") == ["long.txt"]
        assert index.paths("modified:..1969") == ["old.txt"]
        assert index.count("date:..") == index.count("modified:none") == 0
        run("reindex", index.folder, "--ranks", ranks)
    index.assert_whole()


def test_reading_a_file_again_keeps_its_first_access_time(index, sources):
    dated_files(sources, {"cut.zip": b"PK\3\4" + bytes(40)})
    [before] = index.build(sources).items("--status", "trouble")[:1]
    (sources / "cut.zip").read_bytes()
    assert index.build(sources, "--retry").summary["files_read"] == 1
    assert times_of(index.items()[0]) == times_of(before)
    assert before["meta"]["accessed"] == utc(JUNE_2002 + DAY)


def test_later_ocr_keeps_the_times(index, sources):
    dated_files(sources, {"scan.png": png_of("the meadow report")})
    [before] = index.build(sources, "--set=ocr.enabled=false").items()
    run("ocr", index.folder, "status:pending", "--ranks", 1)
    assert [times_of(hit) for hit in index.search("meadow modified:2002")] == [times_of(before)]


def test_a_family_is_dated_when_sent_or_else_received_or_else_modified(index, sources, tmp_path):
    trace = "from a.example by b.example; Tue, 04 May 1999 10:00:00 +0000"
    index.build(dated_files(sources, {
        "sent.eml": message("one", {"a.txt": "a"}, received=trace),
        "received.eml": without_date(message("two", {"b.txt": "b"}, received=trace)),
        "draft.eml": without_date(message("three", {"c.txt": "c"})),
        "memo.txt": "four",
        "undated.txt": "five"}))
    os.utime(sources / "undated.txt", (0, 0))
    index.build(sources)
    assert index.paths("familydate:2001") == ["sent.eml", "sent.eml!/a.txt"]
    assert index.paths("familydate:1999") == ["received.eml", "received.eml!/b.txt"]
    assert index.paths("familydate:2002") == ["draft.eml", "draft.eml!/c.txt", "memo.txt"]
    assert index.paths("familydate:none") == ["undated.txt"]
    assert "familydate:2002-01-01T00:00:00..2002-12-31T23:59:59" in output_of(
        "search", index.folder, "familydate:2002", "--explain")

    run("export", index.folder, "*", "-o", tmp_path / "VOL", "--timezone", "America/Chicago")
    rows = {row["FILENAME"]: row for row in read_delivery(tmp_path / "VOL")}
    assert {name: row["FAMILYDATE"] for name, row in rows.items() if name.endswith(".txt")} == {
        "a.txt": "2001-01-01", "b.txt": "1999-05-04", "c.txt": "2002-06-02", "memo.txt": "2002-06-02",
        "undated.txt": ""}
    assert columns([rows["sent.eml"]], "DATERCVD", "TIMERCVD", "DATEMOD", "TIMEMOD", "ATTACHNAMES",
                   "ATTACHBATES") == [("1999-05-04", "05:00:00", "2002-06-02", "01:40:00", "a.txt",
                                       rows["a.txt"]["BEGBATES"])]


def test_a_jobs_own_field_keeps_the_name_of_a_file_time(index, sources, tmp_path):
    job = write_files(tmp_path, {"job.toml": """[records]
        json = true
        [fields.created]
        json = ["by"]
        [fields.editor]
        type = "exact"
        json = ["editor"]"""}) / "job.toml"
    index.build(dated_files(sources, {"a.jsonl": '{"by": "Ann Lee", "editor": "Bob"}\n{"by": "Cy"}\n'}),
                "--job", job)
    [record] = index.search("created:ann editor:bob")
    assert record["meta"] == {"created": "Ann Lee", "editor": "Bob"}
    assert "created" not in index.by_path()["a.jsonl"]["meta"]
    assert index.paths("modified:2002") == ["a.jsonl"]
    index.assert_whole()


def test_an_object_has_its_upload_time_or_the_time_that_rclone_kept(minio, index):
    bucket = new_bucket(minio, {"empty": b"", "plain.txt": b"barley"})
    minio.request("PUT", f"{bucket}/copied.txt", b"oats", headers={"x-amz-meta-mtime": f"{JUNE_2002}.25"})
    listing = minio.request("GET", bucket).decode()
    listed = {part.split("<")[0]: part.split("<LastModified>")[1][:19] + "Z"
              for part in listing.split("<Key>")[1:]}
    index.build(f"s3://{bucket}", env=environment(minio.port))
    assert {path: times_of(item) for path, item in index.by_path().items()} == {
        "empty": {"modified": listed["empty"]}, "plain.txt": {"modified": listed["plain.txt"]},
        "copied.txt": {"modified": utc(JUNE_2002)}}
