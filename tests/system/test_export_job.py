"""An export on several ranks: its numbers, its protocol, and going on after a stop or a kill."""

import errno
import random
import shutil
import signal

import pytest

from deliveries import columns, files_of, read_csv, read_dat, read_delivery
from production_samples import dat
from program import MPIRUN, WINDROW, Index, Process, json_of, output_of, refusal, run
from samples import mbox, message, numbered_messages, tar_gz_of, write_files, zip_of

DRAFT = "the draft settlement\n"


@pytest.fixture(scope="module")
def large(index_of):
    """Enough for several batches in each pass."""
    chance = random.Random(3)
    return index_of({"a.mbox": mbox(numbered_messages(chance, 2500, lines=1)),
                     "b.tar.gz": tar_gz_of({f"{number}.txt": f"note {number}" for number in range(1500)})})


@pytest.fixture(scope="module")
def expected(large, tmp_path_factory):
    out = tmp_path_factory.mktemp("expected") / "VOL1"
    run("export", large.folder, "*", "-o", out, "--ranks", 1)
    assert len(read_delivery(out)) == 2500 + 358 + 1500
    shutil.rmtree(large.folder / "produced")
    return files_of(out)


@pytest.fixture(scope="module")
def small(index_of):
    return index_of({name: f"{name} word" for name in ("one", "two", "three")})


def export(index, out, *arguments):
    [summary] = json_of("export", index.folder, *arguments, "-o", out, "--ranks", 1)
    return summary


def test_the_ranks_of_a_launcher_give_the_same_delivery(large, expected, tmp_path):
    run(*MPIRUN[1:], "-n", 3, WINDROW, "export", large.folder, "*", "-o", tmp_path / "VOL1",
        program=MPIRUN[0])
    assert files_of(tmp_path / "VOL1") == expected
    assert sorted(path.name for path in tmp_path.iterdir()) == ["VOL1", "VOL1.export.bin"]


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_an_export_goes_on_after_it_was_ended(large, expected, faulty_fs, ending):
    fs = faulty_fs()
    out, work = fs.path / "VOL1", fs.backing / "VOL1.unfinished"
    command = ["export", large.folder, "*", "-o", out]
    stall = fs.stall("open", "*/TEXT/0003/WR-000002500.txt", 300)
    with Process(*command, "--ranks", 1) as job:
        job.wait_for(stall.fired, "it was half done")
        assert "another export" in refusal(*command, "--ranks", 1, status=1)
        job.popen.send_signal(signal.SIGUSR1 if ending == "stop" else signal.SIGKILL)
        stall.lift()
        assert job.finish().returncode == (75 if ending == "stop" else -signal.SIGKILL)
    assert not out.exists() and not list(work.rglob("*.dat")) and large.count("bates:*") == 0

    first_native = work / "delivery/NATIVES/0001/WR-000000001.eml"
    written = first_native.stat().st_mtime_ns
    out = fs.backing / "VOL1"
    assert "going on" in run("export", large.folder, "*", "-o", out, "--ranks", 2).stderr
    assert (out / first_native.relative_to(work / "delivery")).stat().st_mtime_ns == written
    assert files_of(out) == expected and not work.exists()


def test_work_for_other_documents_is_not_used(large, tmp_path, faulty_fs):
    fs = faulty_fs()
    fs.fail("close", "*/load", errno.EDQUOT, count=1)
    assert "keeps the work" in run("export", large.folder, "serial7 OR serial8", "-o", fs.path / "VOL1",
                                   status=1).stderr
    assert "starting over" in run("export", large.folder, "serial8", "-o", fs.path / "VOL1").stderr
    assert columns(read_delivery(fs.backing / "VOL1"), "BEGBATES", "SUBJECT") == [
        ("WR-000000001", "Number 8")]


def test_the_index_remembers_its_numbers(small, tmp_path):
    assert export(small, tmp_path / "A", "one OR two")["last"] == "WR-000000002"
    result = run("export", small.folder, "two OR three", "-o", tmp_path / "B", "--prefix", "wr-")
    assert "1 document of this volume went out before, in A" in result.stderr
    assert columns(read_dat(tmp_path / "B"), "BEGBATES") == ["wr-000000003", "wr-000000004"]
    assert export(small, tmp_path / "C", "one", "--prefix", "X")["first"] == "X000000001"
    for _ in "before", "after reindexing":
        assert small.paths("bates:WR-000000002") == small.paths("bates:wr-000000004") == ["two"]
        assert small.paths("bates:WR-000000001..WR-000000002") == ["one", "two"]
        assert small.paths("bates:X*") == ["one"]
        assert small.search("two", "--fields", "bates") == [{"bates": ["WR-000000002", "wr-000000004"]}]
        run("reindex", small.folder, "--ranks", 1)
    assert sorted(hit["path"] for hit in json_of("search", small.folder, "--ids", tmp_path / "B/B.dat")) == [
        "three", "two"]
    lists = {"headed.csv": "Name,Beg Bates\nx,WR-000000003\n",
             "plain.txt": "Chosen in 2001\n\nwr-000000003\n",
             "theirs.dat": dat([{"PRODBEG": "WR-000000003", "Hot": "Yes"}])}
    for path in write_files(tmp_path / "lists", lists).iterdir():
        assert [hit["path"] for hit in json_of("search", small.folder, "--ids", path)] == ["three"]
    ids = write_files(tmp_path, {"unused.txt": "WR-000000005\n"}) / "unused.txt"
    assert "line 1: `WR-000000005` is not" in refusal("search", small.folder, "--ids", ids, status=2)


def test_a_number_imports_tags_and_tells_when_its_document_has_changed(index, sources, tmp_path):
    export(index.build(write_files(sources, {"a.txt": "oats", "b.txt": "rye", "c.txt": "corn"})),
           tmp_path / "A", "*")
    coding = write_files(tmp_path, {"coding.dat": dat([{"BEGBATES": "WR-000000002", "Tags": "hot"}])})
    run("tag", index.folder, "--import", coding / "coding.dat")
    assert index.paths("tag:hot") == ["b.txt"]
    (sources / "c.txt").unlink()
    index.build(write_files(sources, {"b.txt": "more rye"}), "--prune")
    assert "1 changed since and 1 left the index" in run("search", index.folder, "bates:WR*").stderr
    assert "changed" not in run("search", index.folder, "bates:WR-000000001").stderr


def test_a_number_is_given_again_only_to_the_same_page(small, tmp_path):
    export(small, tmp_path / "A", "one OR two", "--start", 10)
    for query, start in ("three", 11), ("one OR three", 10), ("*", 8):
        assert "A has used WR-000000010 to WR-000000011" in refusal(
            "export", small.folder, query, "--start", start, "-o", tmp_path / "B", status=2)
    assert "as they were numbered before" in output_of("export", small.folder, "one OR two", "--start", 10,
                                                       "-o", tmp_path / "again")
    assert export(small, tmp_path / "B", "three", "--start", 9)["last"] == "WR-000000009"
    assert export(small, tmp_path / "C", "three")["first"] == "WR-000000012"


def test_of_two_exports_that_take_the_same_numbers_one_must_run_again(small, faulty_fs, tmp_path):
    fs = faulty_fs()
    stall = fs.stall("open", "*/TEXT/*.txt", 300)
    command = ["export", small.folder, "one", "-o", fs.path / "A", "--ranks", 1]
    with Process(*command) as slow:
        slow.wait_for(stall.fired, "it had its numbers")
        export(small, tmp_path / "B", "two")
        stall.lift()
        result = slow.finish()
    assert result.returncode == 1 and "has taken some of these numbers" in result.stderr
    assert json_of(*command)[0]["first"] == "WR-000000002"


def test_a_lost_record_of_numbers_is_damage(small, tmp_path):
    export(small, tmp_path / "A", "one")
    export(small, tmp_path / "B", "two")
    shutil.rmtree(small.folder / "produced/000001")
    assert "missing" in refusal("export", small.folder, "three", "-o", tmp_path / "C", status=1)
    assert "missing" in run("verify", small.folder, status=1).stdout.decode()


def test_an_overlay_tells_of_new_custodians_once(index, tmp_path):
    mail = message("the plan", {"prices.txt": "widgets\n"})
    index.build(write_files(tmp_path / "Ann", {"a.eml": mail, "own.txt": "the memo"}), "--custodian", "Ann")
    fields = ["--fields", "ID=BEGBATES,SUBJECT,Holders=ALLCUSTODIANS"]
    assert export(index, tmp_path / "V1", "the", *fields)["overlay"] is None
    index.build(write_files(tmp_path / "Bob", {"b.eml": mail}), "--custodian", "Bob")
    summary = export(index, tmp_path / "V2", "the", "--after", tmp_path / "V1")
    assert (summary["documents"], summary["overlay_rows"]) == (0, 2)
    assert read_dat(tmp_path / "V2", "-overlay.dat") == [
        {"ID": f"WR-00000000{number}", "Holders": "Ann; Bob"} for number in (1, 2)]
    assert export(index, tmp_path / "V3", "the", "--after", tmp_path / "V2")["overlay"] is None


def test_an_attachment_withheld_alone_is_nowhere_in_the_delivery(index, sources, tmp_path):
    advice = message("in confidence", {"draft.txt": DRAFT}, subject="Secret")
    index.build(write_files(sources, {
        "a.eml": message("cover",
                         {"plain.txt": "open", "more.zip": zip_of({"advice.eml": advice, "b.txt": "free"})}),
        "b.eml": message("a copy", {"renamed.txt": DRAFT}), "loose.txt": DRAFT, "other.txt": "other"}))
    out = tmp_path / "V1"
    summary = export(index, out, "*", "--withhold-alone", "subject:secret", "--basis", "Work product")
    assert (summary["documents"], summary["withheld_attachments"], summary["withheld"]) == (8, 2, 2)
    rows = read_delivery(out)
    assert [(row["FILENAME"], row["EXCEPTION"], bool(row["NATIVEPATH"])) for row in rows] == [
        ("a.eml", "attachment withheld", False), ("plain.txt", "", True),
        ("more.zip", "attachment withheld", False),
        ("", "withheld", False), ("b.txt", "", True), ("b.eml", "attachment withheld", False),
        ("", "withheld", False), ("other.txt", "", True)]
    assert (out / rows[3]["TEXTPATH"]).read_text("utf-8-sig") == "Withheld: Work product\n"
    delivered = b"".join(files_of(out).values())
    assert not any(word in delivered
                   for word in (b"confidence", b"settlement", b"Secret", b"advice", b"renamed"))
    log = read_csv((tmp_path / "V1.withheld.csv").read_bytes())
    assert columns(log, "FILENAME", "SLIPSHEET") == [
        ("loose.txt", ""), ("advice.eml", "WR-000000004"), ("draft.txt", "WR-000000004"),
        ("renamed.txt", "WR-000000007")]
    assert set(columns(log, "BASIS", "RULE")) == {("Work product", "#1 subject:secret")}

    assert export(index, tmp_path / "V2", "*", "--after", out)["documents"] == 0
    cleared = export(index, tmp_path / "V3", "cover", "--after", tmp_path / "V2", "--replace-screen",
                     "--release-earlier")
    assert (cleared["documents"], cleared["withheld_attachments"]) == (6, 0)
    late = export(index, tmp_path / "V4", "cover", "--after", tmp_path / "V3", "--withhold-alone",
                  "name:plain")
    assert "WR-000000009" in columns(late["already_delivered"], "first")


def test_a_protocol_holds_the_choices_and_options_override_it(index, sources, tmp_path):
    index.build(write_files(sources, {"a.eml": message("prices", to="lee@law.example"),
                                      "b.eml": message("prices"),
                                      "c.txt": "prices in a draft", "d.txt": "lunch"}))
    protocol = write_files(tmp_path / "matter", {"drafts.txt": "Search terms:\ndraft\n", "protocol.toml": """
        Terms = ["price*"]
        prefix = "ACME"
        digits = 4
        timezone = "Pacific/Auckland"
        path_style = "volume"
        fields = ["ID=BEGBATES", "DATESENT", "PARTY='Acme, Inc.'", "PRODVOL", "NATIVEPATH"]
        [[screen]]
        query = "to:@law.example"
        basis = "Attorney-client"
        [[screen]]
        terms = "drafts.txt"
        basis = "Work product"
        """}) / "protocol.toml"
    export(index, tmp_path / "V1", "--protocol", protocol, "--digits", 2)
    assert read_dat(tmp_path / "V1") == [{"ID": "ACME01", "DATESENT": "2001-01-02", "PARTY": "Acme, Inc.",
                                          "PRODVOL": "V1", "NATIVEPATH": r".\V1\NATIVES\0001\ACME01.eml"}]
    assert columns(read_csv((tmp_path / "V1.withheld.csv").read_bytes()), "FILENAME", "BASIS", "RULE") == [
        ("a.eml", "Attorney-client", "#1 to:@law.example"), ("c.txt", "Work product", "#2 draft")]
    lines = json_of("report", index.folder, "--protocol", protocol)
    assert columns([line for line in lines if line["section"] == "term"], "term", "hits") == [("price*", 1)]


@pytest.mark.parametrize("text, cause", [
    ("prefx = 'A'", "p.toml:1: there is no setting `prefx`"), ("images = 'perhaps'", "p.toml:1"),
    ("[[screen]]\nbasis = 'x'", "p.toml:2: this [[screen]] has no `query`"), ("terms = []", "empty"),
    ("[[screen]]\nquery = 'a'\nwithhold = 'page'", "p.toml:3"),
    ("image_format = 'png'", "none, tiff, tiff-jpeg"),
    ("[[screen]]\nquery = '(a'", "p.toml, line 2"), ("fields = [\"A='x\"]", "never closed"),
    ("legend = ['x=y']", "needs --images")])
def test_a_wrong_protocol_is_refused(small, tmp_path, text, cause):
    protocol = write_files(tmp_path, {"p.toml": text}) / "p.toml"
    assert cause in refusal("export", small.folder, "*", "--protocol", protocol, "-o", tmp_path / "V",
                            status=2)


def test_an_index_that_cannot_be_written_says_that_it_forgets(unprivileged):
    folder, options = unprivileged
    index = Index(folder / "index").build(write_files(folder / "sources", {"a.txt": "word"}), **options)
    index.folder.chmod(0o500)
    result = run("export", index.folder, "*", "-o", folder / "V1", "--ranks", 1, **options)
    index.folder.chmod(0o700)
    assert "will not remember" in result.stderr and len(read_delivery(folder / "V1")) == 1
