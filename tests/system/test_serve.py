"""The REST API against the commands, and against counts made from `windrow items`."""

import collections
import concurrent.futures
import email.utils
import random
import threading

import pytest

from program import output_of, settings
from samples import mbox, message, prose, write_files
from served_case import CONTRACT, build_case, routine_mail
from server import OPENAPI, Server, resolve


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return build_case(tmp_path_factory.mktemp("served"))


@pytest.fixture(scope="module")
def server(case):
    with Server(case) as running:
        yield running


def ids(items):
    return [item["id"] for item in items]


def only_hit(server, query):
    [hit] = server.hits(query)
    return hit


def related(server, item, relation):
    return server.get(f"/items/{item['id']}/related", relation=relation)["items"]


def query_parameters(operation):
    parameters = map(resolve, operation.get("parameters", []))
    return {each["name"]: each for each in parameters if each["in"] == "query"}


def facet_values(item):
    mailboxes = [each for field in ("from", "to", "cc", "bcc") for each in item["meta"].get(field, [])]
    return {"custodian": {item["custodian"]}, "type": {item["type"]}, "status": {item["status"]},
            "correspondent": {email.utils.parseaddr(each.rpartition(" ")[2])[1] for each in mailboxes}}


@pytest.mark.parametrize("query", ["harvest", '"harvest report" NOT from:ann', "*", "contr* w/3 signed"])
@pytest.mark.parametrize("unique", [False, True])
def test_pages_of_hits_are_those_of_the_command(case, server, query, unique):
    expected = case.search(query, *["--unique"] * unique)
    pages = [
        server.get("/search", q=query, start=start, limit=25, unique=int(unique))
        for start in (0, 25, 50, 75)]
    hits = [hit for page in pages for hit in page["hits"]]
    assert expected and {page["total"] for page in pages} == {len(expected)}
    assert [(hit["id"], hit["score"], "".join(hit["snippet"])) for hit in hits] == [
        (hit["id"], hit["score"], hit["snippet"]) for hit in expected]


def test_snippets_mark_the_words(server):
    assert only_hit(server, "SERIAL7 harvest")["snippet"][1::2] == ["harvest", "serial7"]


def test_date_order_puts_the_undated_last(case, server):
    items = sorted(case.items(), key=lambda item: item["id"])
    dated = [item for item in items if "date" in item["meta"]]
    undated = [item for item in items if item not in dated]
    for order, reverse in ("oldest", False), ("newest", True):
        expected = sorted(dated, key=lambda item: item["meta"]["date"], reverse=reverse) + undated
        assert ids(server.hits("*", sort=order)) == ids(expected)


def test_facets_and_timeline_equal_a_plain_count(case, server):
    items = case.items()
    facets = server.get("/facets", q="*", limit=100)
    for name in "custodian", "type", "status", "correspondent":
        expected = collections.Counter(value for item in items for value in facet_values(item)[name])
        assert {each["value"]: each["count"] for each in facets[name]["values"]} == expected
    months = collections.Counter(item["meta"].get("date", "")[:7] for item in items)
    assert facets["timeline"]["undated"] == months.pop("")
    assert {bar["first"][:7]: bar["count"] for bar in facets["timeline"]["bars"]} == months


@pytest.mark.parametrize("filters", [
    {}, {"unique": "true"}, {"custodian": 'Bob "*"', "date": "2001-02-10..2001-05"},
    {"folder": "ann/inbox.mbox", "familydate": "..March 2001"},
    {"unique": "true", "custodian": "Ann", "correspondent": "ann@example.org"}])
def test_each_count_is_what_choosing_it_gives(server, filters):
    facets = server.get("/facets", q="harvest", **filters)
    for bar in facets.pop("timeline")["bars"][:6]:
        assert server.total("harvest", **filters | {"date": f"{bar['first']}..{bar['last']}"}) == bar["count"]
    lists = [(name, facets[name]) for name in ("custodian", "type", "status", "correspondent")]
    for name, counts in [*lists, *(("folder", each) for each in facets["folders"])]:
        assert counts["values"]
        for each in counts["values"]:
            chosen = [
                each["value"], *([filters[name]] if name == "correspondent" and name in filters else [])]
            assert server.total("harvest", **filters | {name: chosen}) == each["count"], (name, each)


def test_folding_comes_after_filtering(server):
    assert (server.total("subject:report"), server.total("subject:report", unique=1)) == (50, 40)
    assert server.total("subject:report", unique=1, custodian="Ann") == 30
    assert server.total("subject:report", unique=1, custodian='Bob "*"') == 20
    assert server.total("subject:report", custodian=["Ann", 'Bob "*"', "Nobody"]) == 50


def test_a_large_index_folds_as_the_command_does_before_and_after_it_is_read_in_advance(index, sources):
    chance = random.Random(5)
    for name in "Ann", "Bob":
        rows = "".join(f'{{"text": "rye lot{chance.randrange(9000)}"}}\n' for _ in range(10_500))
        mail = mbox(message("rye", {"a.txt": f"rye {number % 3}"}, subject=f"Lot {number}")
                    for number in chance.sample(range(30), 20))
        index.build(write_files(sources / name, {"rows.jsonl": rows, "mail.mbox": mail}), "--custodian", name,
                    *settings("records", json="true"))
    queries = "rye", "lot1* OR name:a.txt"
    expected = [{name: len(index.search(f"({query}) custodian:{name}", "--unique"))
                 for name in ("Ann", "Bob")}
                for query in queries]
    best = ids(index.search(queries[1], "--unique"))[:200]
    with Server(index) as server:
        for _ in range(15):
            assert [{each["value"]: each["count"] for each in facets["custodian"]["values"]}
                    for facets in (server.get("/facets", q=query, unique=1) for query in queries)] == expected
            assert ids(server.hits(queries[1], unique=1)) == best


def test_a_wrong_clock_does_not_stretch_the_timeline(index_of):
    mail = routine_mail(range(60))
    mail[0] = mail[0].replace(b"Jan 2001", b"Jan 2037")
    with Server(index_of({f"{number}.eml": each for number, each in enumerate(mail)})) as server:
        timeline = server.get("/overview")["timeline"]
    assert timeline["unit"] == "month"
    assert [bar["count"] for bar in timeline["bars"]] == [9, 10, 10, 10, 10, 10, 1]
    assert [bar["first"] for bar in timeline["bars"] if bar["stray"]] == ["2001-07-01"]


def test_a_query_error_has_its_place_in_characters(server):
    error = server.get("/search", q="größe 😀x wié:b OR daté:x size:huge", expect=400)
    assert (error["column"], error["length"]) == (31, 4) and error["problem"].startswith("a size")


def test_an_item_and_its_relatives(case, server):
    contract = only_hit(server, "signed custodian:Ann")
    item = server.get(f"/items/{contract['id']}")
    lineage = item.pop("lineage")
    assert (item.pop("folder"), item.pop("has_pages")) == ("ann/inbox.mbox", False)
    assert item in case.items()
    assert [each["kind"] for each in lineage] == ["container", "message", "container", "document"]
    assert [(each["id"], each["depth"])
            for each in related(server, item, "family")] == list(zip(ids(lineage[1:]), range(3)))
    assert len(related(server, lineage[0], "children")) == 33
    assert [each["custodian"] for each in related(server, item, "copies")] == ["Ann", 'Bob "*"']
    assert [each["name"] for each in related(server, item, "near_copies")] == ["draft.txt"]
    assert [(each["title"], each["depth"]) for each in related(server, lineage[1], "thread")] == [
        ("Offer", 0), ("Re: Offer", 1)]
    assert server.call("GET", f"/items/{item['id']}/native").body == CONTRACT.encode()


def test_thumbnails(server):
    photo = only_hit(server, "name:photo")
    assert photo["thumbnails"] == 1
    small, large = (server.call("GET", f"/items/{photo['id']}/thumbnail", size=size).body
                    for size in ("small", "large"))
    assert small.startswith(b"\xff\xd8") and small != large
    for page in 0, 2:
        server.get(f"/items/{photo['id']}/thumbnail", page=page, expect=404)


def test_the_pages_of_a_text_are_the_text_with_every_hit(index_of):
    chance = random.Random(3)
    text = "".join(prose(chance, chance.randint(1, 400)) + "Grüne  Ernte\n"
                   for _ in range(50)) + "é" * 150_000
    index = index_of({"long.txt": text}, *settings("work", part_size="200K"))
    with Server(index) as server:
        path = f"/items/{only_hit(server, 'ernte')['id']}"
        count = server.get(f"{path}/text")["pages"]
        pages = [
            server.get(f"{path}/text", page=page + 1, q='"grune ernte"')["passages"] for page in range(count)]
        server.get(f"{path}/text", page=count + 1, expect=404)
        hits = server.get(f"{path}/hits", q='"grune ernte"')
    shown = ["".join(piece for passage in page for piece in passage["pieces"]) for page in pages]
    marks = [[piece for passage in page for piece in passage["pieces"][1::2]] for page in pages]
    assert "".join(shown) == text and max(len(page.encode()) for page in shown) < 135_000
    assert sum(marks, []) == ["Grüne  Ernte"] * 50 and hits["total"] == 50
    assert hits["pages"] == [{"page": at + 1, "hits": len(each)} for at, each in enumerate(marks) if each]


def test_addresses(case, server):
    assert [each["value"]
            for each in server.get("/addresses", prefix="ANNI")["values"]] == ["annika@example.net"]
    expected = case.email("ann@example.org")
    found = server.get("/records", pattern="ann@example.org", limit=500)
    assert [(each["id"], each["number"], "".join(each["record"])) for each in found["records"]] == [
        (each["id"], each["number"], each["record"]) for each in expected]
    assert {each["record"][1] for each in found["records"]} == {"ann@example.org", "Ann+shop@example.org"}
    assert server.get("/records", pattern="ann@example.org", start=3,
                      limit=2) == found | {"records": found["records"][3:5]}
    server.get("/records", pattern="two words", expect=400)


def test_the_overview_equals_a_plain_count(case, server):
    items = case.items()
    overview = server.get("/overview")
    files = [item for item in items if not item["parent"]]
    assert (overview["items"], overview["files"]) == (len(items), len(files))
    assert overview["file_bytes"] == sum(item["size"] for item in files)
    for plural, key in ("types", "type"), ("custodians", "custodian"), ("statuses", "status"):
        assert {each["value"]: each["items"]
                for each in overview[plural]["values"]} == collections.Counter(item[key] for item in items)
    assert {(each["status"], each["reason"]): each["items"]
            for each in overview["trouble"]["values"]} == collections.Counter(
                (item["status"], item["reason"]) for item in items if item["status"] != "ok")
    assert overview["in_trouble"] > 0 and overview["domains"]["values"][0]["value"] == "example.org"


def test_the_server_has_just_the_methods_and_parameters_of_its_openapi_file(server):
    assert server.get("/openapi.json") == OPENAPI
    names = {name for operations in OPENAPI["paths"].values() for operation in operations.values()
             for name in query_parameters(operation)}
    for template, operations in OPENAPI["paths"].items():
        path = "/api/v1" + template.format(id=only_hit(server, "name:photo")["id"], key="0")
        assert server.ask(path, "PUT").headers["Allow"].lower().split(", ") == list(operations)
        for method, operation in operations.items():
            described = query_parameters(operation)
            taken = {
                name for name in names | {"custodain"}
                if b"no parameter" not in server.ask(path, method.upper(), **{name: ""}).body}
            assert taken == set(described), template
            if template.startswith(("/jobs", "/sources")) or method == "post":
                continue
            required = {name: "a*" for name, each in described.items() if each.get("required")}
            for name, each in described.items():
                most = each["schema"].get("maximum")
                for value in each["schema"].get("enum", [most] if most else []):
                    if value == "predicted":
                        continue
                    assert server.ask(path, **required | {name: value}).status == 200, (template, name, value)
                if most or "enum" in each["schema"]:
                    wrong = {name: (most or 0) + 1} | ({"q": "a"} if name == "syntax" else {})
                    assert server.ask(path, **required | wrong).status == 400


def test_32_clients_see_whole_commits_while_the_index_is_updated(index, sources):
    """Each update replaces a mailbox with one of ten more messages, so any other total is a torn view."""
    def update(rounds):
        write_files(sources, {"mail.mbox": mbox(routine_mail(range(10 * rounds)))})
        index.build(sources)

    def browse(_):
        totals = []
        while not totals or not is_done.wait(0.1):
            replies = [
                server.ask(f"/api/v1/{path}")
                for path in ("search?q=harvest&sort=newest&limit=3", "facets?q=harvest&unique=1",
                             f"items/{first}/text?q=harvest", "records?pattern=ann*&limit=3", "overview")]
            assert [reply.status for reply in replies] == [200] * 5, [reply.body for reply in replies]
            totals += [replies[0].json["total"], replies[1].json["type"]["values"][0]["count"]]
        return totals

    update(1)
    is_done = threading.Event()
    with Server(index) as server, concurrent.futures.ThreadPoolExecutor(32) as pool:
        first = only_hit(server, "serial0")["id"]
        clients = pool.map(browse, range(32))
        try:
            for rounds in 2, 3:
                update(rounds)
                assert server.total("harvest") == 10 * rounds
            output_of("reindex", index.folder, "--ranks", 1)
        finally:
            is_done.set()
        seen = list(clients)
        assert all(totals == sorted(totals) for totals in seen)
        assert {10, 20} <= set(sum(seen, [])) <= {10, 20, 30}
        assert server.total("harvest") == 30
