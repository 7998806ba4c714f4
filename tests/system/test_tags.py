"""Tags and notes: what the commands do, and which document a tag is on after an update."""

import calendar
import json
import os
import pwd
import random
import shutil
import time

import pytest

from deliveries import columns, read_delivery
from program import Index, json_of, output_of, refusal, run
from samples import mbox, message, write_files, zip_of
from server import Server
from test_library import ask

CONTRACT = "the contract\n"
MAILS = {word: message(f"About {word}.", {"contract.txt": CONTRACT}, subject=word,
                       message_id=f"<{word}@example.org>")
         for word in ["alpha", "bravo", "delta"]}
FILES = {"mail.mbox": mbox(MAILS.values()), "memo.txt": "barley memo\n", "copy.txt": "barley memo\n",
         "rye.txt": "rye\n"}


def tag(index, *arguments, **options):
    return json_of("tag", index.folder, *arguments, **options)


def counts(index):
    """Each tag's items, and those that have changed, moved or gone."""
    return {row["tag"]: (row["items"], row["changed"], row["moved"], row["missing"]) for row in tag(index)}


def ids(index, query):
    return {hit["id"] for hit in index.search(query, "--fields", "id")}


@pytest.fixture(scope="module")
def untagged(index_of):
    return index_of(FILES)


@pytest.fixture
def case(untagged, tmp_path):
    return Index(shutil.copytree(untagged.folder, tmp_path / "case"))


def test_tags_are_added_found_listed_and_removed(case):
    assert tag(case) == [] and case.count("tag:*") == 0
    [done] = tag(case, "barley", "--add", "Hot", "--add", "Issue/Größe 1")
    assert (done["items"], done["added"]) == (2, {"Hot": 2, "Issue/Größe 1": 2})
    [done] = tag(case, "barley OR rye", "--add", "HOT")
    assert (done["items"], done["added"]) == (3, {"HOT": 1})
    [done] = tag(case, "name:copy", "--remove", "hot", "--remove", "unused")
    assert done["removed"] == {"hot": 1, "unused": 0}

    assert case.paths("tag:hOT") == case.paths("tag:h?t") == ["memo.txt", "rye.txt"]
    assert case.paths('tag:"ISSUE/GRÖSSE 1"') == case.paths("tag:issue/*") == ["copy.txt", "memo.txt"]
    assert case.paths("barley NOT tag:hot") == ["copy.txt"] and case.paths("tag:issue") == []
    assert counts(case) == {"Hot": (2, 0, 0, 0), "Issue/Größe 1": (2, 0, 0, 0)}
    assert case.search("name:memo", "--fields", "tags") == [{"tags": ["Hot", "Issue/Größe 1"]}]


def test_random_changes_give_what_sets_give(case, tmp_path):
    chance = random.Random(1)
    all_ids = sorted(item["id"] for item in case.items())
    expected = {name: set() for name in "abc"}
    for _ in range(20):
        chosen = set(chance.sample(all_ids, chance.randint(1, 5)))
        added, removed = chance.sample("abc", 2)
        (tmp_path / "ids").write_text("\n".join(chosen))
        [done] = tag(case, "--ids", tmp_path / "ids", "--add", added, "--remove", removed)
        assert done["added"] == {added: len(chosen - expected[added])}
        assert done["removed"] == {removed: len(chosen & expected[removed])}
        expected[added] |= chosen
        expected[removed] -= chosen
    assert {name: ids(case, f"tag:{name}") for name in expected} == expected
    assert {item["id"]: item["tags"] for item in case.items("--fields", "id,tags")} == {
        each: [name for name in expected if each in expected[name]] for each in all_ids}


def test_families_and_copies_are_taken_only_if_asked(case):
    for name, options in {"none": [], "families": ["--families"], "copies": ["--copies"],
                          "both": ["--families", "--copies"]}.items():
        tag(case, "subject:alpha OR name:memo", "--add", name, *options)
    alone = ids(case, "subject:alpha OR name:memo")
    assert ids(case, "tag:none") == alone
    assert ids(case, "tag:families") == ids(case, "family(subject:alpha) OR name:memo")
    assert ids(case, "tag:copies") == alone | ids(case, "name:copy")
    assert ids(case, "tag:both") == alone | ids(case, "name:copy OR name:contract")


def test_notes_and_history_say_who_and_when(case):
    start = int(time.time())
    tag(case, "rye", "--add", "hot", "--note", "Ask Müller\nabout \x1b[2J this", "--as", "Ann Lee")
    tag(case, "rye", "--remove", "hot", "--note", "second")
    history = tag(case, "rye", "--history")
    assert [(each["change"], each["name"], each["action"], each.get("tag")) for each in history] == [
        (1, "Ann Lee", "add", "hot"), (1, "Ann Lee", "add", None), (2, None, "remove", "hot"),
        (2, None, "add", None)]
    assert {each["user"] for each in history} == {pwd.getpwuid(os.geteuid()).pw_name}
    recorded = calendar.timegm(time.strptime(history[0]["time"], "%Y-%m-%dT%H:%M:%SZ"))
    assert start - 1 <= recorded <= time.time()
    assert [each["items"] for each in tag(case, "--history")] == [1, 1, 1, 1]

    for query in ["tagnote:*", "tagnote:MULLER", 'tagnote:"ask mül* about"', "tagnote:*cond"]:
        assert case.paths(query) == ["rye.txt"]
    assert case.paths('tagnote:"about ask" OR tag:*') == []
    [item] = ids(case, "rye")
    assert json_of("show", case.folder, item)[0]["notes"] == ["Ask Müller\nabout \x1b[2J this", "second"]
    shown = output_of("show", case.folder, item)
    assert "Ann Lee" in shown and "\x1b" not in shown

    tag(case, "rye", "--remove-notes", "--note", "second")
    assert case.search("rye", "--fields", "notes") == [{"notes": ["second"]}]


@pytest.mark.parametrize("arguments, words", [
    (["--add", "a"], "give a QUERY"), (["rye"], "say what to do"), (["rye", "--add", " "], "empty"),
    (["rye", "--add", "a*"], "cannot name a tag"), (["rye", "--add", "a,b"], "cannot name a tag"),
    (["rye", "--add", "a\nb"], "cannot name a tag"), (["rye", "--add", "a" * 201], "at most 200"),
    (["rye", "--add", "a", "--remove", "A"], "both added and removed"), (["rye", "--note", " "], "empty"),
    (["(rye", "--add", "a"], "query"), (["rye", "--add", "a", "--history"], "only one of")])
def test_a_wrong_command_changes_nothing(case, arguments, words):
    assert words in refusal("tag", case.folder, *arguments, status=2)
    assert not (case.folder / "tags").exists()


def test_reports_screens_the_library_and_a_running_server_see_tags(case, tmp_path):
    with Server(case) as server:
        assert server.total("tag:responsive") == 0
        tag(case, "subject:alpha OR subject:bravo OR rye", "--add", "responsive")
        assert server.total("tag:responsive") == 3
        tag(case, "rye", "--add", "privileged")
        tag(case, "subject:bravo", "--remove", "responsive")
        assert server.total("tag:responsive NOT tag:privileged") == 1
    assert ask("count", case, text="tag:responsive") == [["2"]]
    (tmp_path / "terms.txt").write_text("tag:responsive\ntag:priv*\n")
    assert columns(json_of("report", case.folder, "--terms", tmp_path / "terms.txt"), "hits")[:2] == [2, 1]
    run("export", case.folder, "tag:responsive", "--withhold", "tag:privileged", "-o", tmp_path / "VOL")
    assert set(columns(read_delivery(tmp_path / "VOL"), "ITEMID")) == ids(case, "family(subject:alpha)")


def test_a_jobs_own_field_named_tag_wins(index, sources, tmp_path):
    write_files(sources, {"a.jsonl": '{"tag": "red"}\n{"tag": "blue"}\n'})
    write_files(tmp_path, {"job.toml": '[records]\njson = true\n[fields.tag]\njson = "tag"\n'})
    index.build(sources, "--job", tmp_path / "job.toml")
    tag(index, "tag:red", "--add", "blue")
    assert index.search("tag:blue", "--fields", "meta.tag,tags") == [{"meta": {"tag": "blue"}, "tags": []}]


@pytest.mark.parametrize("name, title, separator, quote, end, charset", [
    ("plain.csv", "", ",", '"', "\n", "utf-8"),
    ("excel.csv", "Review of May\r\n\r\n", ";", '"', "\r\n;;;;\r\n", "utf-8-sig"),
    ("wide.dat", "", "\x14", "þ", "\r\n", "utf-16")])
def test_an_import_reads_tags_notes_and_choices(case, tmp_path, name, title, separator, quote, end, charset):
    [memo], [rye] = ids(case, "name:memo"), ids(case, "rye")
    rows = [["TAGS", "Item ID", "Notes", "privileged?", "issue"],
            ["hot; Größe", memo.upper(), "See, later", "Yes", "price;cost"],
            ["hot", rye, "", "N", ""]]
    lines = [separator.join(quote + cell + quote for cell in row) + end for row in rows]
    (tmp_path / name).write_bytes((title + "".join(lines)).encode(charset))
    tag(case, "--import", tmp_path / name, "--column", "Privileged", "--column", "Issue", "--add", "seen")
    assert sorted(case.search("tag:*", "--fields", "path,tags,notes"), key=json.dumps) == [
        {"path": "memo.txt", "tags": ["Größe", "hot", "issue/cost", "issue/price", "privileged", "seen"],
         "notes": ["See, later"]},
        {"path": "rye.txt", "tags": ["hot", "seen"], "notes": []}]


def test_an_import_with_one_bad_row_changes_nothing(case, tmp_path):
    [rye] = ids(case, "rye")
    for row, words in {f"{'a' * 32},hot,": "no item", "ACME-1,hot,": "neither an id", ",hot,": "neither",
                       f"{rye},hot*,": "cannot name a tag", f"{rye},hot,{'a' * 64}": "SHA-256"}.items():
        (tmp_path / "a.csv").write_text(f"ITEMID,Tags,SHA256HASH\n{rye},hot,\n{row}\n")
        problem = refusal("tag", case.folder, "--import", tmp_path / "a.csv", status=2)
        assert "line 3" in problem and words in problem
    (tmp_path / "a.csv").write_text(f"ITEMID,Decision\n{rye},hot\n")
    command = ["tag", case.folder, "--import", tmp_path / "a.csv"]
    assert "--column" in refusal(*command, status=2)
    assert "no column `Coding`" in refusal(*command, "--column", "Coding", status=2)
    assert tag(case) == []


@pytest.mark.parametrize("others", [0, 20_000], ids=["by a scan", "by look-ups"])
def test_a_tag_stays_with_its_document_when_ids_shift(index, sources, others):
    def records(*words):
        return "".join(json.dumps({"text": word}) + "\n" for word in words)

    def update(files, *options):
        index.build(write_files(sources, files), "--set=records.json=true", *options)

    echo, golf, hotel, india = (message(f"About {word}.", subject=word)
                                for word in ["echo", "golf", "hotel", "india"])
    update({"others.jsonl": records(*map(str, range(others))),
            "swapped.mbox": mbox(MAILS.values()), "inbox.mbox": mbox([echo, golf, hotel]),
            "a.zip": zip_of({"a.txt": "apple", "b.txt": "berry", "c.txt": "cherry"}),
            "a.jsonl": records("oak", "elm"), "b.jsonl": records("ash", "fir"),
            "memo.txt": "barley", "copy.txt": "barley", "old.txt": "millet", "gone.txt": "spelt",
            "twin.txt": "spelt"})
    first_ids = ids(index, "subject:alpha")
    queries = {"attached": "family(subject:alpha) name:contract", "memo": "name:memo", "gone": "name:gone",
               **{word: f"subject:{word}" for word in ["alpha", "echo", "golf", "hotel"]},
               **{word: word for word in ["apple", "berry", "oak", "ash", "millet"]}}
    for name, query in queries.items():
        assert tag(index, query, "--add", name)[0]["items"] == 1

    for name in ["old.txt", "gone.txt"]:
        (sources / name).unlink()
    update({"swapped.mbox": mbox([MAILS["bravo"], MAILS["alpha"], MAILS["delta"]]),
            "inbox.mbox": mbox([b"Status: RO\n" + golf, india]), "archive.mbox": mbox([india, hotel]),
            "a.zip": zip_of({"c.txt": "cherry", "a.txt": "apple", "b.txt": "berry, edited"}),
            "a.jsonl": records("yew", "oak", "elm"), "b.jsonl": records("ash, edited", "fir"),
            "memo.txt": "barley, edited", "new.txt": "millet"}, "--prune")
    assert ids(index, "subject:bravo") == first_ids

    expected = {**dict.fromkeys(["alpha", "attached", "hotel", "apple", "oak", "millet"], (1, 0, 1, 0)),
                **dict.fromkeys(["golf", "berry", "ash", "memo"], (1, 1, 0, 0)),
                **dict.fromkeys(["echo", "gone"], (0, 0, 0, 1))}
    assert counts(index) == expected
    run("reindex", index.folder, "--ranks", 1)
    assert counts(index) == expected
    for name, query in queries.items():
        assert ids(index, f"tag:{name}") == ids(index, query), name
    # A long log is searched in one way for the first few items, and in another for the rest.
    tag(index, "ext:jsonl OR kind:record", "--note", "filler")
    assert {hit["id"]: hit["tags"] for hit in index.search("*", "--fields", "id,tags") if hit["tags"]} == {
        hit["id"]: hit["tags"] for hit in index.search("tag:*", "--fields", "id,tags")} == {
        each: [name] for name, query in queries.items() for each in ids(index, query)}
    assert ids(index, "tagchanged:*") == ids(index, "subject:golf OR edited")
    assert [(each["tag"], each["source"]) for each in tag(index, "--missing")] == [
        ("echo", str(sources / "inbox.mbox")), ("gone", str(sources / "gone.txt"))]
    [memo] = ids(index, "name:memo")
    assert json_of("show", index.folder, memo)[0]["changed_tags"] == ["memo"]
    assert "the item has changed since" in output_of("show", index.folder, memo)

    warning = run("search", index.folder, "tag:memo OR tag:gone OR tag:mmeo").stderr
    assert all(words in warning for words in ["1 changed since", "1 left the index", "had the tag `mmeo`"])

    # Removing the tag from the message that now has the id leaves it on the one that had it.
    assert tag(index, "subject:bravo", "--remove", "alpha")[0]["removed"] == {"alpha": 0}
    tag(index, "name:memo", "--add", "memo")
    tag(index, "berry", "--remove", "berry")
    update({"gone.txt": "spelt"})
    del expected["berry"]
    assert counts(index) == expected | {"memo": (1, 0, 0, 0), "gone": (1, 0, 0, 0)}


def test_a_tag_that_two_versions_share_is_removed_from_one_alone(index, sources):
    index.build(write_files(sources, {"memo.txt": "barley"}))
    tag(index, "barley", "--add", "privileged")
    index.build(write_files(sources, {"memo.txt": "barley, edited", "saved.txt": "barley"}))
    assert counts(index) == {"privileged": (2, 1, 1, 0)}
    tag(index, "name:saved", "--remove", "privileged")
    assert index.paths("tag:privileged") == index.paths("tagchanged:privileged") == ["memo.txt"]


def test_tags_follow_sources_that_move(index, sources, tmp_path):
    index.build(write_files(sources, {"a.mbox": mbox(MAILS.values())}))
    tag(index, "subject:delta", "--add", "privileged")
    moved = sources.rename(tmp_path / "moved")
    run("move", index.folder, sources, moved)
    assert counts(index) == {"privileged": (1, 0, 0, 0)}
    index.build(write_files(moved, {"a.mbox": mbox([MAILS["delta"], MAILS["alpha"]])}))
    assert ids(index, "tag:privileged") == ids(index, "tagmoved:privileged") == ids(index, "subject:delta")


def test_messages_with_one_heading_do_not_share_a_tag(index, sources):
    apple, berry, cherry = (message(word) for word in ["apple", "berry", "cherry"])
    index.build(write_files(sources, {"a.mbox": mbox([apple, berry, cherry])}))
    tag(index, "apple", "--add", "edited")
    tag(index, "cherry", "--add", "deleted")
    index.build(write_files(sources, {"a.mbox": mbox([message("apple pie"), berry])}))
    assert counts(index) == {"edited": (1, 1, 0, 0), "deleted": (0, 0, 0, 1)}
    assert ids(index, "tag:edited") == ids(index, "pie")
