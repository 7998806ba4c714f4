"""Load files, natives, and exports that fail."""

import errno
import itertools
import json
import os
import random
import resource
import subprocess
import zipfile

import pytest

from deliveries import columns, read_csv, read_dat, read_delivery
from program import Index, json_of, output_of, refusal, run, settings
from samples import mbox, message, numbered_messages, tar_gz_of, write_files, zip_of

ODD_SUBJECT = "=1+1 \u00fe\u00fe\x14\u00fe \u00ae \"x\", y"
ODD_NAMES = ["../../up.txt", "/etc/abs.t\\..\\x", "line\r\nbreak\u2028.TXT", "@cmd\x14\u00fe.a b", "-" * 300]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "exports" / "VOL1"


@pytest.fixture(scope="module")
def odd(index_of):
    return index_of({"odd.eml": message("word", subject=ODD_SUBJECT, to='"Lee; Ann" <a@b.org>, c@d.org'),
                     "odd.zip": zip_of({name: f"word {len(name)}" for name in ODD_NAMES})})


def export(index, out, *arguments):
    [summary] = json_of("export", index.folder, *arguments, "-o", out)
    return summary


def assert_fails_cleanly(index, out, *arguments, status=1, **options):
    complaint = run("export", index.folder, *arguments, "-o", out, status=status, **options).stderr
    assert list(out.parent.glob("*")) == []
    return complaint


def test_everything_comes_out_of_every_depth_with_its_text(reference, out):
    export(reference, out, "*", "--keep-duplicates")
    rows = {row["ITEMID"]: row for row in read_delivery(out)}
    items = [item for item in reference.items("--fields", "id,family,kind,text")
             if item["kind"] != "container" or item["family"] != item["id"]]
    assert len(rows) == len(items) > 150
    for item in items:
        assert rows[item["id"]]["NATIVEPATH"]
        assert (out / rows[item["id"]]["TEXTPATH"]).read_bytes().decode() == "\ufeff" + item["text"]
    for path in [out, *out.rglob("*")]:
        assert path.stat().st_mode & 0o777 == (0o700 if path.is_dir() else 0o600)


def test_the_load_file_does_not_depend_on_the_ranks(reference, collection, index, out):
    index.build(collection, *settings("work", batch_files=3, slice_size="8K"), ranks=3)
    export(reference, out, "bababa OR name:txt", "--no-natives", "--no-text")
    export(index, out.with_name("VOL2"), "bababa OR name:txt", "--no-natives", "--no-text")
    assert read_delivery(out) == read_delivery(out.with_name("VOL2"))
    assert len(read_dat(out)) > 100


def test_odd_values_and_names_stay_text_in_a_dat(odd, out):
    export(odd, out, "word")
    mail, *files = read_delivery(out)
    assert mail["SUBJECT"] == "=1+1 \u00fe\u00fe \u00fe (R) \"x\", y"
    assert len(mail["TO"].split(";")) == 2
    assert files[2]["FILENAME"] == "line\u00aebreak\u00ae.TXT"
    assert columns(files, "NATIVEPATH") == [f"NATIVES/0001/WR-00000000{number}.txt" for number in range(2, 7)]
    assert sorted(out.parent.iterdir()) == [out, out.with_name("VOL1.export.bin")]


def test_no_cell_of_a_csv_is_a_formula(odd, out):
    export(odd, out, "word", "--format", "csv")
    rows = read_csv((out / "VOL1.csv").read_bytes())
    assert rows[0]["SUBJECT"] == "'" + ODD_SUBJECT.replace("\x14", "\\x14")
    assert not any(cell.startswith(tuple("=+-@\t\r")) for row in rows for cell in row.values())


def test_json_lines_keep_values_exactly_under_chosen_headings(odd, out):
    export(odd, out, "kind:message", "--format", "jsonl", "--prefix", "X", "--start", 41, "--digits", 3,
           "--fields", "DocID=begbates, meta.subject,TO,BCC,TITLE,ATTACHCOUNT,Sent=DATESENT,DATETIME",
           "--date-format", "%d.%m.%Y", "--timezone", "+13:00")
    assert json.loads((out / "VOL1.jsonl").read_text()) == {
        "DocID": "X041", "meta.subject": ODD_SUBJECT, "TO": odd.by_path()["odd.eml"]["meta"]["to"], "BCC": [],
        "TITLE": None, "ATTACHCOUNT": 0, "Sent": "02.01.2001", "DATETIME": "2001-01-02T01:00:00+13:00"}


@pytest.mark.parametrize("arguments, cause", [
    ([], "give a QUERY"), (["("], "missing"), (["*", "--withhold", ""], "--withhold: the query is empty"),
    (["*", "--fields", "COLOUR"], "no field `COLOUR`"), (["*", "--fields", "TO,TO=CC"], "heading of its own"),
    (["*", "--prefix", "../x"], "--prefix"), (["*", "--start", 8, "--digits", 1], "outgrow"),
    (["*", "--format", "opt"], "dat, csv or jsonl"), (["*", "--timezone", "Chicago"], "America/Chicago")])
def test_wrong_usage_writes_nothing(odd, out, arguments, cause):
    assert cause in assert_fails_cleanly(odd, out, *arguments, status=2)


def test_a_bad_term_stops_an_export(odd, out, tmp_path):
    terms = write_files(tmp_path, {"terms": "word\n(open\n"}) / "terms"
    assert "terms, line 2" in assert_fails_cleanly(odd, out, "--terms", terms, status=2)
    assert "terms, line 2" in assert_fails_cleanly(odd, out, "word", "--withhold-terms", terms, status=2)


def test_an_earlier_delivery_is_neither_overwritten_nor_trusted_when_damaged(odd, out):
    export(odd, out, "word")
    later = ["export", odd.folder, "*", "-o", out.with_name("VOL2")]
    assert "not empty" in refusal("export", odd.folder, "*", "-o", out, status=1)
    assert "lies inside" in refusal("export", odd.folder, "*", "-o", out / "more", "--after", out, status=2)
    assert "up to 6" in refusal(*later, "--after", out, "--start", 6, status=2)
    assert "not a whole export" in refusal(*later, "--after", out / "TEXT", status=1)
    record = out.with_name("VOL1.export.bin")
    record.write_bytes(record.read_bytes()[:-48])
    assert "damaged" in refusal(*later, "--after", out, status=1)


def test_a_changed_or_missing_source_is_an_error_that_names_it(index, sources, out):
    content = mbox(numbered_messages(random.Random(1), 3))
    source = write_files(sources, {"a.txt": "serial1", "b.mbox": content}) / "b.mbox"
    index.build(sources)
    for changed in content.replace(b"serial1", b"serial9"), content + b"more":
        source.write_bytes(changed)
        assert f"{source} has changed" in assert_fails_cleanly(index, out, "serial1")
    source.unlink()
    assert f"{source} cannot be opened" in assert_fails_cleanly(index, out, "serial1")
    assert export(index, out, "serial1", "--no-natives")["documents"] == 2


def test_a_failed_write_leaves_no_delivery(reference, out):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))
    complaint = run("export", reference.folder, "*", "--no-natives", "--ranks", 1, "-o", out, status=1,
                    preexec_fn=limit_files).stderr
    assert "too large" in complaint and not out.exists()


@pytest.mark.parametrize("operation, pattern, error", [
    ("close", "*/NATIVES/*2.txt", errno.EDQUOT), ("close", "*/TEXT/*.txt", errno.EDQUOT),
    ("close", "*/load", errno.EDQUOT), ("close", "*/record*", errno.EDQUOT),
    ("close", "*/withheld", errno.EDQUOT), ("close", "*/screen*", errno.EDQUOT),
    ("write", "*/NATIVES/*.eml", errno.ESTALE), ("fsync", "*/NATIVES/*2.txt", errno.EIO),
    ("fsync", "*/TEXT/*.txt", errno.EIO)])
def test_a_fault_of_the_deliverys_storage_leaves_no_delivery(odd, faulty_fs, operation, pattern, error):
    fs = faulty_fs()
    rule = fs.fail(operation, pattern, error, count=1)
    command = ["export", odd.folder, "word", "--withhold", "name:abs", "-o", fs.path / "VOL1"]
    complaint = run(*command, status=1).stderr
    assert rule.fired() == 1 and os.strerror(error) in complaint
    assert not [path for path in fs.backing.rglob("*") if path.name == "VOL1" or path.suffix == ".dat"]
    run(*command)
    assert columns(read_delivery(fs.backing / "VOL1"), "BEGBATES") == [f"WR-00000000{n}" for n in range(1, 6)]


@pytest.mark.parametrize("name", ["large.txt", "large.zip"])
def test_no_failed_read_of_a_source_gives_a_wrong_native(faulty_fs, index, tmp_path, name):
    fs = faulty_fs()
    text = "word\n" * 2_000_000
    write_files(fs.backing, {name: zip_of({"a.txt": text}, zipfile.ZIP_STORED) if "zip" in name else text})
    index.build(fs.path / name)
    # Each pass over the source fails in turn, until the export has no further one.
    for passes in itertools.count():
        rule = fs.fail("read", name, errno.EIO, offset=5_000_000, after=passes, uncached=True)
        out = tmp_path / f"{passes}" / "VOL1"
        result = run("export", index.folder, "word", "--no-text", "-o", out, status=None)
        if rule.fired() == 0:
            break
        assert result.returncode == 1 and name in result.stderr and not list(out.parent.iterdir())
        rule.lift()
    assert passes > 0 and columns(read_delivery(out), "FILESIZE") == [str(len(text))]


@pytest.mark.parametrize("unlinked", ["nfs", "stale"])
def test_volumes_follow_each_other_on_nodes_that_cache_names(odd, faulty_fs, unlinked):
    fs = faulty_fs(nodes=2, cache_seconds=60, unlinked=unlinked)
    first, second = fs.path / "case" / "VOL1", fs.path / "case" / "VOL2"
    later = ["export", odd.folder, "word", "--after", first, "-o", second]
    assert "not a whole export" in refusal(*later, status=1, launcher=fs.node(1))
    run("export", odd.folder, "kind:message", "--withhold", "name:abs", "-o", first)
    run(*later, launcher=fs.node(1))
    assert [len(read_delivery(fs.backing / "case" / name)) for name in ("VOL1", "VOL2")] == [1, 4]
    assert not list(fs.backing.glob("case/*.unfinished"))


def test_texts_have_their_dates_in_the_zone_of_the_load_file(odd, out):
    export(odd, out, "kind:message", "--timezone", "Pacific/Auckland")
    [row] = read_delivery(out)
    assert (row["DATESENT"], row["TIMESENT"]) == ("2001-01-02", "01:00:00")
    assert "\nDate: 2001-01-02T01:00:00+13:00\n" in (out / row["TEXTPATH"]).read_text()


def test_locked_files_need_a_password_and_unread_ones_have_no_native(index, sources, locked_zip, out):
    tmp_path = sources.parent
    write_files(sources, {"a.eml": message("cover", {"locked.zip": locked_zip})})
    (sources / "link").symlink_to(tmp_path / "passwords")
    first = tmp_path / "first"
    summary = export(index.build(sources), first, "*")
    assert (summary["documents"], summary["without_bytes"]) == (4, 2)
    assert [(row["FILENAME"], row["EXCEPTION"]) for row in read_delivery(first) if not row["NATIVEPATH"]] == [
        ("secret.txt", "locked; unreadable"), ("link", "unreadable")]
    exceptions = read_csv((tmp_path / "first.exceptions.csv").read_bytes())
    assert columns(exceptions, "STATUS")[-2:] == ["encrypted", "unsupported"]

    # The family has gained its content since, so it is delivered again.
    opened = Index(tmp_path / "opened").build(sources, "--passwords", tmp_path / "passwords")
    assert "--passwords" in assert_fails_cleanly(opened, out, "*", "--after", first)
    export(opened, out, "*", "--after", first, "--passwords", tmp_path / "passwords")
    rows = read_delivery(out)
    # Windrow could open the archive, but the other side cannot.
    assert columns(rows, "FILENAME", "EXCEPTION") == [
        ("a.eml", ""), ("locked.zip", "locked"), ("secret.txt", "")]
    assert (out / rows[2]["NATIVEPATH"]).read_text() == "hidden treasure\n"


def test_a_container_never_carries_a_withheld_family_out(index_of, out):
    index = index_of({"case.tar.gz": tar_gz_of({"case.mbox": mbox([message("advice"), message("news")]),
                                                "legal.txt": "same", "plain.txt": "same"})})
    summary = export(index, out, "*", "--withhold", "advice", "--withhold", "name:legal", "--keep-duplicates")
    assert (summary["documents"], summary["withheld"]) == (1, 3)
    assert (out / read_delivery(out)[0]["TEXTPATH"]).read_text().endswith("news\n")


def test_a_screen_on_a_container_withholds_what_it_holds(index_of, out):
    index = index_of({"legal.zip": zip_of({"a.mbox": mbox([message("one"), message("two")])}), "b": "one"})
    summary = export(index, out, "*", "--withhold", "name:legal.zip")
    assert (summary["documents"], summary["withheld"]) == (1, 2)


def test_no_volume_of_a_split_set_is_delivered(index, sources, tmp_path, out):
    files = {"noise": random.Random(1).randbytes(150_000), "advice.txt": "some advice\n" * 10_000}
    subprocess.run(["zip", "-q", "-0", "-s", "64k", sources / "a.zip", *files], check=True,
                   cwd=write_files(tmp_path, files))
    whole = zip_of(files, zipfile.ZIP_STORED)
    write_files(sources, {f"b.zip.00{at + 1}": whole[at << 16:at + 1 << 16] for at in range(5)})
    export(index.build(sources), out, "*", "--withhold", "name:advice", "--release-unscreened")
    assert columns(read_delivery(out), "FILENAME") == ["noise"]


def test_a_later_volume_without_its_set_is_flagged_and_not_delivered(index_of, tmp_path, out):
    write_files(tmp_path, {"noise": random.Random(1).randbytes(150_000)})
    subprocess.run(["zip", "-q", "-0", "-s", "64k", "a.zip", "noise"], check=True, cwd=tmp_path)
    index = index_of({"renamed": (tmp_path / "a.zip").read_bytes(), "note.txt": "a note"})
    assert index.paths("flag:later-volume") == ["renamed"]
    export(index, out, "*")
    assert columns(read_delivery(out), "FILENAME") == ["note.txt"]


def volumes(whole, names):
    size = len(whole) // len(names) + 1
    return {name: whole[at * size:(at + 1) * size] for at, name in enumerate(names)}


@pytest.mark.parametrize("is_nested", [True, False])
def test_no_volume_of_a_set_that_is_not_joined_is_delivered(index_of, tmp_path, out, is_nested):
    write_files(tmp_path, {"advice.txt": "some advice\n" * 1000})
    subprocess.run(["7z", "a", "-mx0", "a.7z", "advice.txt"], cwd=tmp_path, check=True, capture_output=True)
    packed = (tmp_path / "a.7z").read_bytes()
    sets = (volumes(packed[:-50], ["x.7z.001", "x.7z.002", "x.7z.003"])
            | volumes(packed, ["Y.7Z.AA", "Y.7Z.AB"]) | volumes(packed, ["z.7z.00", "z.7z.01", "z.7z.02"]))
    whole = {"page.001": "one", "page.002": "two", "box.001": mbox([message("a"), message("b")]),
             "box.002": message("c"), "lone.7z.002": "three"}
    index = index_of({"outer.zip": zip_of(sets | whole)} if is_nested else sets | whole)
    result = run("export", index.folder, "*", "-o", out, "--withhold", "name:advice", "--release-unscreened")
    names = columns(read_delivery(out), "FILENAME")
    assert sorted(name for name in names if not name.endswith(".eml")) == sorted(whole.keys() - {"box.001"})
    assert result.stderr.count("starts a split set that could not be read in full") == 3


@pytest.fixture
def locked_zip(tmp_path):
    write_files(tmp_path, {"secret.txt": "hidden treasure\n", "passwords": "sw0rd\n"})
    subprocess.run(["zip", "-q", "-P", "sw0rd", "locked.zip", "secret.txt"], cwd=tmp_path, check=True)
    return (tmp_path / "locked.zip").read_bytes()


def test_a_loose_locked_archive_is_delivered_unless_a_member_is_withheld(index_of, locked_zip, out):
    index = index_of({"locked.zip": locked_zip})
    export(index, out, "*")
    assert [row["FILENAME"] for row in read_delivery(out) if row["NATIVEPATH"]] == ["locked.zip"]
    screen = ["--withhold", "name:secret", "--release-unscreened"]
    assert export(index, out.with_name("VOL2"), "*", *screen)["documents"] == 0


def test_the_copy_that_could_be_opened_is_the_one_delivered(index, locked_zip, tmp_path, out):
    mail = {"a.eml": message("cover", {"locked.zip": locked_zip})}
    export(index.build(write_files(tmp_path / "Ann", mail)), out, "cover")
    passwords = ["--passwords", tmp_path / "passwords"]
    index.build(write_files(tmp_path / "Bob", mail), *passwords)
    export(index, out.with_name("VOL2"), "cover", "--after", out, *passwords)
    assert all(columns(read_delivery(out.with_name("VOL2")), "NATIVEPATH"))


def test_no_number_is_used_twice_when_a_prefix_returns(odd, out):
    export(odd, out, "name:odd.eml", "--prefix", "A", "--start", 100, "--digits", 3)
    export(odd, out.with_name("VOL2"), "name:up", "--after", out, "--prefix", "B", "--start", 1)
    assert export(odd, out.with_name("VOL3"), "word", "--after", out.with_name("VOL2"),
                  "--prefix", "A")["first"] == "A101"


def test_a_screen_that_catches_nothing_is_pointed_out(odd, out):
    result = run("export", odd.folder, "word", "--withhold", "from:@nowhere.org", "-o", out)
    assert "nothing in the index matches `from:@nowhere.org`" in result.stderr


def test_a_later_delivery_takes_an_edited_file_but_not_a_copy(index, sources, out):
    export(index.build(write_files(sources, {"b.txt": "one", "c.txt": "two"})), out, "*")
    index.build(write_files(sources, {"a.txt": "one", "c.txt": "three"}))
    export(index, out.with_name("VOL2"), "*", "--after", out)
    [row] = read_delivery(out.with_name("VOL2"))
    assert (row["BEGBATES"], row["FILENAME"]) == ("WR-000000003", "c.txt")


def test_reviewers_choices_come_as_a_file_of_ids(reference, tmp_path, out):
    chosen = reference.search("family(serial7) name:notes") + reference.search("serial8")
    rows = "".join(f"{item['md5']};{item['id'].upper()};yes\r\n" for item in chosen)
    write_files(tmp_path, {"ids.csv": ("Responsive\r\n\r\nMD5;Item ID;Tag\r\n" + rows).encode("utf-16"),
                           "wrong": f"{chosen[0]['id']}\n{'1' * 32}\n"})
    assert "wrong, line 2" in assert_fails_cleanly(reference, out, "--ids", tmp_path / "wrong", status=2)
    assert "3 documents in 2 families" in output_of("export", reference.folder, "--ids", tmp_path / "ids.csv",
                                                    "-o", out)
    assert columns(read_delivery(out), "SUBJECT") == ["Number 7", "", "Number 8"]


def test_a_known_file_is_accounted_for_and_not_delivered(index, sources, out):
    write_files(sources, {"a.txt": "word", "passwords": "sw0rd\n"})
    summary = export(index.build(sources, "--passwords", sources / "passwords"), out, "*")
    assert (summary["known"], columns(read_delivery(out), "FILENAME")) == (1, ["a.txt"])
    assert columns(json_of("report", index.folder)[:1], "items", "known", "to_review") == [(2, 1, 1)]
