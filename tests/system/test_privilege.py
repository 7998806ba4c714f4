"""What a screen keeps back, in one volume and along a chain of them."""

import email.message
import random
import shutil
import subprocess
import tarfile

import pytest

from deliveries import columns, read_csv, read_delivery
from mounts import with_mounts
from program import CHECKOUT, json_of, output_of, refusal, run
from samples import message, write_files, zip_of
from scans import png_of

SCREEN = ["--withhold", "address:@lawfirm.example"]
COUNSEL = "lee@lawfirm.example"
DRAFT = "the draft settlement\n"
COPY = "copy of a withheld attachment"
FILES = {"advice.eml": message("please advise", {"draft.txt": DRAFT}, to=COUNSEL),
         "plan.eml": message("the plan", {"prices.txt": "widgets\n"}),
         "audit.txt": "quarterly audit notes\n", "news.txt": "some news\n"}


class Volumes:
    """Exports from one index into one folder."""

    def __init__(self, index, folder):
        self.index, self.folder = index, folder
        self.summary = None

    def command(self, name, *arguments, after=()):
        earlier = [word for volume in after for word in ("--after", self.folder / volume)]
        return ["export", self.index.folder, *arguments, *earlier, "-o", self.folder / name]

    def export(self, name, *arguments, after=()):
        """The names of the files that go out."""
        [self.summary] = json_of(*self.command(name, *arguments, after=after))
        return columns(read_delivery(self.folder / name), "FILENAME")

    def withheld(self, name, *headings):
        rows = read_csv((self.folder / f"{name}.withheld.csv").read_bytes())
        return dict(zip(columns(rows, "FILENAME"), columns(rows, *headings or ["WITHHELD"])))

    def ids(self, name):
        """A list with the id of the item of that name."""
        [item] = self.index.search(f"name:{name}")
        return write_files(self.folder.parent, {name: f"ITEMID\n{item['id']}\n"}) / name


@pytest.fixture(scope="module")
def case(index_of):
    return index_of(FILES)


@pytest.fixture
def volumes(case, tmp_path):
    return Volumes(case, tmp_path / "out")


@pytest.fixture
def growing(index, tmp_path):
    """Volumes from an index that the test builds."""
    return Volumes(index, tmp_path / "out")


def test_a_later_volume_inherits_a_screen_whose_file_is_gone(growing, sources, tmp_path):
    growing.index.build(write_files(sources, FILES))
    terms = write_files(tmp_path, {"secret-terms.txt": "address:@lawfirm.example\nquarterly audit\n"})
    growing.export("V1", "*", "--withhold-terms", terms / "secret-terms.txt", "--syntax", "dtsearch")
    (terms / "secret-terms.txt").unlink()
    # In dtSearch's syntax the second line is a phrase, which it stays.
    growing.index.build(write_files(sources, {"reply.eml": message("yes", sender=COUNSEL),
                                              "other.txt": "audit of the quarterly kind\n"}))
    assert growing.export("V2", "name:news", after=["V1"]) == []
    assert growing.export("V3", "*", after=["V2"]) == ["other.txt"]
    assert growing.withheld("V3", "WITHHELD", "SCREENLINES") == {
        "advice.eml": ("screen", "1"), "draft.txt": ("screen", ""), "audit.txt": ("screen", "2"),
        "reply.eml": ("screen", "1")}

    handed_over = b"".join(path.read_bytes() for path in (growing.folder / "V1").rglob("*") if path.is_file())
    [advice] = growing.index.search("advise")
    for secret in [b"lawfirm", b"quarterly", b"secret-terms", bytes.fromhex(advice["id"]),
                   bytes.fromhex(advice["sha256"])[:16]]:
        assert secret not in handed_over
    assert (growing.folder / "V1.screen.bin").stat().st_mode & 0o777 == 0o600


def test_the_screens_of_several_chains_add_up(volumes):
    volumes.export("A", "name:news", *SCREEN)
    volumes.export("B", "name:news", "--withhold", "audit", "--prefix", "B")
    assert volumes.export("C", "*", "--withhold", "widgets", after=["A", "B"]) == []
    assert columns(volumes.summary["screen"], "query", "inherited", "matches") == [
        (SCREEN[1], True, 1), ("audit", True, 1), ("widgets", False, 1)]


def test_a_later_volume_inherits_the_zone_date_format_and_fields(volumes):
    def rows(name, *arguments, after):
        run(*volumes.command(name, *arguments, "--format", "csv", after=after))
        return read_csv((volumes.folder / name / f"{name}.csv").read_bytes())

    style = ["--timezone", "Pacific/Auckland", "--date-format", "%d.%m.%Y",
             "--fields", "Sent=DATESENT,TIMEZONE"]
    rows("V1", "news", *style, after=[])
    assert rows("V2", "plan date:2001-01-02", after=["V1"])[0] == {
        "Sent": "02.01.2001", "TIMEZONE": "Pacific/Auckland"}
    rows("V3", "audit", "--timezone", "UTC", after=["V2"])
    assert rows("V4", "advise", after=["V3", "V1"])[0] == {"Sent": "01.01.2001", "TIMEZONE": "UTC"}
    usual = rows("OTHER", "news", after=[])[0].keys()
    assert rows("USUAL", "plan", "--fields", "usual", after=["V1"])[0].keys() == usual
    assert "differ in --timezone" in refusal(*volumes.command("V5", "*", after=["V1", "OTHER"]), status=2)


def test_what_was_withheld_stays_so_until_it_is_released(volumes):
    volumes.export("V1", "*", *SCREEN, "--withhold", "audit")
    assert volumes.export("V2", "*", "--replace-screen", *SCREEN, after=["V1"]) == []
    assert volumes.withheld("V2")["audit.txt"] == "withheld earlier"
    assert volumes.export("V3", "*", "--release-earlier", after=["V2"]) == ["audit.txt"]
    assert volumes.export("V4", "*", "--release", volumes.ids("draft"), after=["V3"]) == [
        "advice.eml", "draft.txt"]

    # A release stands until a new line matches the family.
    assert volumes.export("V5", "*", after=["V4"]) == []
    assert (volumes.summary["withheld"], volumes.summary["already_delivered"]) == (0, [])
    volumes.export("V6", "*", "--withhold", "settlement", after=["V5"])
    assert columns(volumes.summary["already_delivered"], "first", "last") == [
        ("WR-000000005", "WR-000000006")]


def test_a_withheld_family_is_known_again_in_another_place(growing, sources):
    growing.index.build(write_files(sources, {"legal/memo.txt": "one\n", "mail.eml": FILES["advice.eml"],
                                              "loose.txt": DRAFT}))
    assert growing.export("V1", "*", *SCREEN, "--withhold", "name:memo") == []
    (sources / "legal/memo.txt").rename(sources / "renamed.txt")
    (sources / "mail.eml").unlink()
    growing.index.build(sources, "--prune")
    assert growing.export("V2", "*", after=["V1"]) == []
    assert growing.withheld("V2") == {"renamed.txt": "withheld earlier", "loose.txt": COPY}


def test_a_volume_without_its_own_screen_record_is_refused(volumes):
    volumes.export("V1", "*", *SCREEN)
    volumes.export("OTHER", "news", "--withhold", "nothing")
    record, later = volumes.folder / "V1.screen.bin", volumes.command("V2", "*", after=["V1"])
    record.write_bytes(record.read_bytes()[:-1])
    assert "damaged" in refusal(*later, status=1)
    shutil.copy(volumes.folder / "OTHER.screen.bin", record)
    assert "that of another export" in refusal(*later, status=1)
    record.unlink()
    assert f"{record} is missing" in refusal(*later, *SCREEN, status=1)
    assert volumes.export("V2", "*", "--replace-screen", "--withhold", "nothing", after=["V1"]) == []


def test_each_line_has_its_count_and_one_without_matches_is_named(volumes, tmp_path):
    terms = write_files(tmp_path, {"screen.txt": "the\n\naddress:@lawfrim.example\n", "all.txt": "*\n"})
    screen = ["--withhold-terms", terms / "screen.txt"]
    report = ["report", volumes.index.folder, "--terms", terms / "all.txt", *screen]
    for command in volumes.command("V1", "*", *screen), report:
        result = run(*command)
        assert f" 2  #1 the ({screen[1]}, line 1)\n" in result.stdout.decode()
        assert " 0  #2 address:@lawfrim.example" in result.stdout.decode()
        assert result.stderr == (
            f"windrow: {screen[1]}, line 3: nothing in the index matches `address:@lawfrim.example`\n")
    assert "2  #1 the" in run(*report, "--csv").stderr


def test_a_wider_screen_names_what_was_already_delivered(growing, sources):
    growing.index.build(write_files(sources, FILES | {"a copy.txt": "widgets\n"}))
    growing.export("V1", "plan OR widgets", "--prefix", "A", "--digits", 2)
    growing.export("V2", "audit", "--prefix", "B", "--start", 7, after=["V1"])
    # This volume's own hits are none of them.
    result = run(*growing.command("V3", "news", "--withhold", "plan OR audit", after=["V2"]))
    assert result.stderr.splitlines() == [
        f"windrow: already delivered as {numbers}, but withheld now: {sources / name}"
        for numbers, name in [("A01", "a copy.txt"), ("A02 to A03", "plan.eml"), ("B07", "audit.txt")]]
    assert growing.withheld("V3", "DELIVEREDAS") == {
        "a copy.txt": "A01", "plan.eml": "A02 to A03", "prices.txt": "A02 to A03", "audit.txt": "B07"}


def test_a_family_in_trouble_is_held_until_it_is_read_or_released(growing, sources, tmp_path):
    def locked(name, text):
        write_files(tmp_path, {name: text})
        subprocess.run(["zip", "-q", "-P", "sw0rd", f"{name}.zip", name], cwd=tmp_path, check=True)
        return (tmp_path / f"{name}.zip").read_bytes()

    growing.index.build(write_files(sources, {
        "cover.eml": message("cover", {"a.zip": locked("harmless", "a menu\n")}), "news.txt": "news\n",
        "b.zip": locked("opinion", f"by {COUNSEL}\n"), "noise": random.Random(1).randbytes(999)}))
    assert growing.export("V1", "*", *SCREEN) == ["news.txt"]
    assert growing.withheld("V1") == dict.fromkeys(
        ["cover.eml", "a.zip", "harmless", "b.zip", "opinion", "noise"], "unscreened")
    assert growing.withheld("V1", "STATUS")["harmless"] == "encrypted"
    assert growing.export("V2", "name:noise", "--release-unscreened", after=["V1"]) == ["noise"]
    assert growing.export("V3", "*", after=["V2"]) == []
    assert columns([growing.summary], "unscreened", "delivered_earlier", "already_delivered") == [(5, 2, [])]

    passwords = ["--passwords", write_files(tmp_path, {"passwords": "sw0rd\n"}) / "passwords"]
    growing.index.build(sources, *passwords)
    assert growing.export("V4", "*", *passwords, after=["V3"]) == ["cover.eml", "a.zip", "harmless"]
    assert growing.withheld("V4") == {"opinion": "screen"}


def illustrated(to, pictures):
    """`pictures` are by name, each with its disposition and bytes. The body shows those named logo."""
    mail = email.message.EmailMessage()
    mail["From"], mail["To"] = "ann@example.org", to
    mail.set_content("".join(f'<img src="cid:{name}@x">' for name in pictures if "logo" in name), "html")
    for name, (disposition, content) in pictures.items():
        mail.add_attachment(content, "image", "png", filename=name, cid=f"<{name}@x>",
                            disposition=disposition)
    return mail.as_bytes()


def test_copies_of_withheld_attachments_are_held_but_not_those_of_inline_pictures(growing, sources, tmp_path):
    pictures = {"banner.png": ("inline", png_of("banner")), "logo.png": ("attachment", png_of("logo")),
                "scan.png": ("attachment", png_of("scan"))}
    growing.index.build(write_files(sources, {
        "advice.eml": message("advise", {"draft.txt": DRAFT, "empty": "", "ATT00001.txt": "footer\n"},
                              to=COUNSEL),
        "pictures.eml": illustrated(COUNSEL, pictures),
        "forward.eml": message("see this", {"fwd.txt": DRAFT}), "saved.zip": zip_of({"saved.txt": DRAFT}),
        "hello.eml": message("hello", {"empty": "", "ATT00001.txt": "footer\n"}),
        "signed.eml": illustrated("bob@example.org", {"logo.png": pictures["logo.png"]}),
        **{f"loose-{name}": content for name, (_, content) in pictures.items()}}))
    assert growing.export("V1", "*", *SCREEN) == [
        "hello.eml", "empty", "ATT00001.txt", "loose-banner.png", "loose-logo.png", "signed.eml", "logo.png"]
    held = ["forward.eml", "fwd.txt", "loose-scan.png", "saved.txt"]
    assert [name for name, why in growing.withheld("V1").items() if why == COPY] == held
    assert growing.withheld("V1", "COPYOF")["saved.txt"] == growing.index.search("name:draft")[0]["id"]

    terms = write_files(tmp_path, {"all.txt": "*\n"}) / "all.txt"
    total = json_of("report", growing.index.folder, "--terms", terms, "--after", growing.folder / "V1")[-1]
    assert growing.export("V2", "*", after=["V1"]) == []
    same = ["withheld", "withheld_copies", "unscreened", "delivered_earlier", "duplicates",
            "already_delivered"]
    assert columns([total], *same) == columns([growing.summary], *same) == [(8, 4, 0, 7, 0, [])]
    assert growing.export("V3", "*", "--release-copies", after=["V2"]) == held
    assert "already delivered" not in run(*growing.command("V4", "*", after=["V3"])).stderr


def test_explain_shows_the_inherited_screen(volumes):
    volumes.export("V1", "news", *SCREEN)
    assert output_of(*volumes.command("V2", "*", "--explain", after=["V1"])) == (
        f"*\n--withhold of an earlier export: {SCREEN[1]}\n")


@pytest.mark.parametrize("load_format", ["dat", "csv", "jsonl"])
def test_volumes_of_0_4_keep_what_they_withheld_their_zone_and_their_numbers(index, tmp_path, load_format):
    with tarfile.open(CHECKOUT / "tests/deliveries/0.4.0.tar.xz") as archive:
        archive.extractall(tmp_path / "old")
    index.build("/mnt/sources", launcher=with_mounts(["--bind", tmp_path / "old", "/mnt"]))
    volumes = Volumes(index, tmp_path / "old" / load_format)
    assert "give it once more" in refusal(*volumes.command("VOL3", "*", after=["VOL2"]), status=2)

    # This screen matches nothing that was withheld, and VOL1 is not named.
    assert volumes.export("VOL3", "*", "--withhold", "plan", "--no-natives", after=["VOL2"]) == ["news.txt"]
    assert columns(read_delivery(volumes.folder / "VOL3"), "BEGBATES", "TIMEZONE") == [("OLD-004", "+09:00")]
    assert columns(volumes.summary["already_delivered"], "first", "last") == [("OLD-001", "OLD-002")]
    assert volumes.export("VOL4", "*", after=["VOL3"]) == []
    withheld = volumes.withheld("VOL4")
    assert withheld["advice.eml"] == withheld["opinion.txt"] == "withheld earlier"
