"""Tags, the queue, saved searches, CSV and the filters for review, through the REST API."""

import collections
import concurrent.futures
import csv
import io
import shutil

import pytest

from program import Index, json_of, refusal, run
from review_case import build_review_case, mine
from samples import flip_byte, write_files
from server import Server


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return build_review_case(tmp_path_factory.mktemp("review"))


@pytest.fixture
def case(original, tmp_path):
    return Index(shutil.copytree(original.folder, tmp_path / "index"))


@pytest.fixture
def server(case):
    with Server(case, "--review") as running:
        yield running


def ids(items):
    return [item["id"] for item in items]


def counts(listing):
    return {each["value"]: each["count"] for each in listing["values"]}


def test_only_the_reviewers_token_writes_and_it_needs_a_name(case, server):
    change = {"name": "Eve", "add": ["hot"]}
    assert "only reads" in server.call("POST", "/tags", change, 403, q="*").json["error"]
    server.call("POST", "/searches", {"name": "Eve", "title": "a", "parameters": "q=a"}, 403)
    assert [server.get("/status", token=each)["may_review"] for each in (None, server.review_token)] == [
        False, True]
    assert "`name`" in server.change(where={"q": "*"}, name=" ", add=["hot"], expect=400)["error"]
    for options in [], ["--no-token"]:
        with Server(case, *options) as other:
            assert "--review" in other.call("POST", "/tags", change, 403, q="*").json["error"]
    assert json_of("tag", case.folder, "--history") == []


def test_the_reviewers_token_can_be_kept_but_not_shared(case, tmp_path):
    tokens = []
    for _ in range(2):
        with Server(case, "--review-token-file", tmp_path / "token") as server:
            tokens.append(server.review_token)
    assert tokens[0] == tokens[1] != server.token
    assert "of its own" in refusal("serve", case.folder, "--token-file", tmp_path / "token",
                                   "--review-token-file", tmp_path / "token", status=2)


def test_a_wrong_change_changes_nothing(case, server):
    [first] = ids(server.hits("post1"))
    for status, where, body in [(400, {}, {"add": ["a"]}), (400, {"q": "*"}, {"add": ["a"], "ids": [first]}),
                                (400, {"tag": "a"}, {"add": ["a"]}), (400, {"q": "*"}, {}),
                                (400, {"q": "*"}, {"add": ["a*"]}), (400, {"q": "*"}, {"add": "a"}),
                                (400, {"q": "*"}, {"add": ["a"], "famlies": True}),
                                (400, {"q": "*", "custodain": "Ann"}, {"add": ["a"]}),
                                (404, {}, {"add": ["a"], "ids": [first, "0" * 32]}),
                                (409, {"q": "kind:record"}, {"add": ["a"], "expected": 29})]:
        server.change(where=where, expect=status, **body)
    assert json_of("tag", case.folder, "--history") == []


def test_the_server_and_the_command_see_each_others_tags(case, server):
    assert server.change(where={"q": "*", "has": "shelf:Space"}, add=["Space"], expected=15) == {"items": 15}
    assert server.change(ids=ids(server.hits("name:terms")), families=True, add=["kin"], note="Why?") == {
        "items": 3}
    run("tag", case.folder, "post0 OR post1", "--add", "kin", "--remove", "space", "--as", "Bob")

    expected = {item["id"]: sorted(item["tags"])
                for item in json_of("items", case.folder, "--fields", "id,tags")}
    assert {hit["id"]: sorted(hit["tags"]) for hit in server.hits("*")} == expected
    assert server.get("/tags")["tags"] == [{"value": "Space", "count": 14}, {"value": "kin", "count": 5}]
    assert counts(server.get("/facets", q="*", tag="kin")["tag"]) == collections.Counter(
        tag for tags in expected.values() for tag in tags or [""])
    assert [server.total("*", tag=tags)
            for tags in (["SPACE"], ["space", "kin"], ["", "kin"], ["other"])] == [
        14, 19, len(expected) - 14, 0]
    labels = server.get(f"/items/{ids(server.hits('name:offer'))[0]}/tags")
    assert [(each["text"], each["by"]) for each in labels["tags"] + labels["notes"]] == [
        ("kin", "Ann Lee"), ("Why?", "Ann Lee")]


def test_32_reviewers_lose_no_tag(case, server):
    items = ids(server.hits("kind:record"))

    def review(number):
        for item in items[:5]:
            server.change(name=f"Reviewer {number}", ids=[item], add=[f"tag{number}"])
            assert f"tag{number}" in server.get("/tags", id=item)["items"][item]
        return server.total("*", tag=f"tag{number}")

    with concurrent.futures.ThreadPoolExecutor(32) as pool:
        assert list(pool.map(review, range(32))) == [5] * 32
    assert len(json_of("tag", case.folder, "--history")) == 32 * 5


def test_damaged_tags_stop_only_what_needs_them(case, server):
    run("tag", case.folder, "post1", "--add", "hot")
    [log] = (case.folder / "tags").glob("*.log")
    flip_byte(log)
    found = server.get("/search", q="post1")
    assert found["total"] == 1 and log.name in found["warnings"][0]
    assert counts(server.get("/facets", q="post1")["status"]) == {"ok": 1}
    server.get("/search", q="post1", tag="hot", expect=500)
    server.get("/hits.csv", q="post1", expect=500)


def test_the_queue_is_that_of_the_command(case, server):
    queue = {"yes": "yes", "no": "no", "sort": "predicted"}
    assert "nothing to learn" in server.get("/search", q="*", **queue, expect=400)["error"]
    server.get("/search", q="*", sort="predicted", expect=400)
    server.change(where={"q": "post0"}, add=["yes"])
    server.change(where={"q": "post1"}, add=["no"])
    expected = json_of("predict", case.folder, "--yes=yes", "--no=no", "--within=kind:record", "--limit=0")
    assert [(hit["id"], hit["score"]) for hit in server.hits("kind:record", **queue)] == [
        (item["id"], item["score"]) for item in expected]
    assert counts(server.get("/facets", q="kind:record", yes="yes", no="no")["status"]) == {"ok": 28}


def test_saved_searches_outlast_the_server_and_an_update(case, server):
    for title, parameters in ("Mail", "q=a"), ("Old", "q=b"), ("MAIL", "q=c&tag=d"), ("old", ""):
        server.change("/searches", title=title, parameters=parameters)
    server.change("/searches", title="Mail", expect=400)
    run("reindex", case.folder, "--ranks", 1)
    run("verify", case.folder)
    with Server(case) as later:
        assert [(each["title"], each["parameters"], each["by"])
                for each in later.get("/searches")["searches"]] == [
            ("MAIL", "q=c&tag=d", "Ann Lee")]


def test_the_csv_has_every_hit_as_text_and_can_be_imported(case, server, tmp_path):
    server.change(where={"q": "name:offer"}, add=["a", "b"], note="one\ntwo")
    body = server.call("GET", "/hits.csv", q="*", sort="newest").body
    rows = list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"), newline="")))
    assert ids(rows) == ids(server.hits("*", sort="newest"))
    [offer] = [row for row in rows if row["tags"]]
    assert [offer[key] for key in ("collection_path", "subject", "tags", "notes")] == [
        "matter/mail/2001/offer.eml", "'=Offer, \"größer\"", "a; b", "one\ntwo"]
    assert collections.Counter(row["shelf"] for row in rows)["Space"] == 15

    run("tag", case.folder, "*", "--remove", "a")
    run("tag", case.folder, "--import", write_files(tmp_path, {"hits.csv": body}) / "hits.csv")
    assert ids(case.search("tag:a")) == [offer["id"]]
    assert sorted(ids(case.search("*", "--ids", tmp_path / "hits.csv"))) == sorted(ids(rows))


def test_folder_counts_equal_a_plain_count(case, server):
    folders = [item["folder"].replace("!/", "/")
               for item in json_of("items", case.folder, "--fields", "folder")]
    expected = collections.Counter("/".join(folder.split("/")[:depth + 1])
                                   for folder in folders for depth in range(folder.count("/") + 1))
    listings = server.get("/facets", q="*", open=list(expected))["folders"]
    assert {value: count for each in listings for value, count in counts(each).items()} == expected
    assert [each["folder"] for each in server.get("/facets", q="*")["folders"]] == ["", "matter"]


def test_the_familys_date_is_that_of_the_query(server):
    for dates in "2001", "..2000", "2002..", "none":
        assert sorted(ids(server.hits("*", familydate=dates))) == sorted(
            ids(server.hits(f"familydate:{dates}")))
    assert server.total("*", familydate="2001") == server.total("*", date="2001") + 2


@pytest.mark.parametrize("is_mined", [False, True])
def test_fields_are_counted_as_queries_find_them(case, server, is_mined):
    if is_mined:
        mine(case)
    fields = server.get("/facets", q="kind:record")["fields"]
    assert {name for name, listing in fields.items() if listing} == (
        {"cluster", "language"} if is_mined else set())
    for name, listing in server.get("/facets", q="kind:record", field=list(fields))["fields"].items():
        assert len(listing["values"]) > 1
        for value, count in counts(listing).items():
            assert count == server.total(f"kind:record {name}:{value}") == server.total(
                "kind:record", has=f"{name}:{value}")
    assert "shelf" in server.get("/search", q="*", has="shelve:Space", expect=400)["error"]


def test_more_like_this_needs_no_clusters(server):
    [first] = ids(server.hits("post0"))
    found = ids(server.hits(server.get(f"/items/{first}/alike")["query"]))
    assert first not in found and set(found[:10]) <= set(ids(server.hits("shelf:space")))
