import subprocess
from xml.etree import ElementTree

import pytest

from served_case import SCRIPT, build_case
from server import Server

NAMES = {"s": "http://www.loc.gov/zing/srw/", "d": "http://www.loc.gov/zing/srw/diagnostic/",
         "dc": "http://purl.org/dc/elements/1.1/", "e": "http://explain.z3950.org/dtd/2.0/"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(build_case(tmp_path_factory.mktemp("sru"))) as running:
        yield running


def retrieve(server, **parameters):
    given = {"operation": "searchRetrieve", "version": "1.2", "query": "harvest"} | parameters
    reply = server.ask("/sru", **{name: value for name, value in given.items() if value is not None})
    assert reply.status == 200
    return ElementTree.fromstring(reply.body)


def texts(response, path):
    return [element.text for element in response.iterfind(f".//{path}", NAMES)]


@pytest.mark.parametrize("transport", ["get", "post", "soap"])
def test_yaz_client(server, transport, tmp_path):
    commands = [
        f"sru {transport} 1.2", f"auth reader {server.token}", f"open {server.root}/sru", "querytype cql",
        "explain", "find dc.title = offer and dc.creator = baker", "show 1", "find dc.colour = red", "quit"]
    shown = subprocess.run(["yaz-client"], input="\n".join(commands) + "\n", capture_output=True, text=True,
                           cwd=tmp_path, env={"PATH": "/usr/bin:/bin", "HOME": tmp_path}, timeout=60).stdout
    for expected in "<serverInfo", "Number of hits: 1", "<dc:title>Re: Offer</dc:title>", "diagnostic/1/16":
        assert expected in shown, shown


@pytest.mark.parametrize("cql, query", [
    ("harvest", "harvest"),
    ('"harvest report"', '"harvest report"'),
    ('cql.serverChoice all "report harvest"', "report harvest"),
    ('dc.description any "serial1 serial2 - signed"', "serial1 OR serial2 OR signed"),
    ("serial1 or serial2 and dc.creator = cole", "serial2"),
    ("harvest not serial1? not signed", "harvest NOT serial1? NOT signed"),
    ('"rep*t serial1?"', "serial1?"),
    ("title = photo", "name:photo"),
    ('> x = "info:srw/cql-context-set/1/dc-v1.1" x.subject adj "report 7"', "serial7"),
    (r'"\"harvest\" \*report"', '"harvest report"'),
    ('"OR" or "NOT" or serial3', '"or" OR "not" OR serial3'),
    ("dc.date within \"2001-02 2001-03\"", "date:2001-02..2001-03"),
    ("dc.date > 2001-02 and dc.date < 2001-05", "date:2001-03..2001-04"),
    ("dc.date >= 2001-05", "date:2001-05.."),
    ("dc.type == message and windrow.custodian = ann", "kind:message custodian:Ann"),
    ("signed prox/unit=word/distance<=3 harvest", "signed w/3 harvest"),
    ("harvest prox/distance<3/ordered serial5", "harvest pre/2 serial5"),
    ("cql.allRecords = 1", "*"),
    pytest.param(" or ".join(f"serial{number}" for number in range(500)), "serial*", id="long list"),
])
def test_cql_finds_what_the_same_query_does(server, cql, query):
    response = retrieve(server, query=cql, maximumRecords=200)
    expected = sorted(hit["id"] for hit in server.hits(query))
    assert expected and sorted(texts(response, "dc:identifier")) == expected, texts(response, "d:details")
    assert texts(response, "s:numberOfRecords") == [str(len(expected))]


def test_paging_and_sorting(server):
    response = retrieve(server, query="harvest sortBy dc.date/sort.descending", startRecord=4,
                        maximumRecords=3)
    assert texts(response,
                 "dc:identifier") == [hit["id"] for hit in server.hits("harvest", sort="newest")[3:6]]
    assert (texts(response, "s:recordPosition"), texts(response, "s:nextRecordPosition")) == (["4", "5",
                                                                                               "6"], ["7"])
    assert texts(retrieve(server, startRecord=server.total("harvest")), "s:nextRecordPosition") == []
    assert texts(retrieve(server, maximumRecords=0), "s:record") == []
    assert texts(retrieve(server, query="absent"), "d:uri") == []


def test_hostile_text_stays_text_in_either_packing(server):
    [packed] = texts(retrieve(server, query="trojan", recordPacking="string"), "s:recordData")
    for record in retrieve(server, query="trojan"), ElementTree.fromstring(packed):
        assert texts(record, "dc:title") == [SCRIPT]
        assert "]]> &" in texts(record, "dc:description")[0]


def test_explain_lists_indexes_that_work(server):
    response = ElementTree.fromstring(server.ask("/sru").body)
    assert (texts(response, "s:version"), texts(response, "e:port")) == (["1.2"], [str(server.port)])
    names = response.findall(".//e:index/e:map/e:name", NAMES)
    assert len(names) > 5
    for name in names:
        term = {"date": "2001", "type": "message"}.get(name.text, "report")
        assert texts(retrieve(server, query=f"{name.get('set')}.{name.text} = {term}"), "d:uri") == []


@pytest.mark.parametrize("parameters, number", [
    ({"operation": "update", "query": None}, 4), ({"operation": "scan", "query": None, "scanClause": "a"}, 4),
    ({"version": "2.0"}, 5), ({"version": "0.9"}, 5), ({"startRecord": "0"}, 6),
    ({"maximumRecords": "many"}, 6), ({"query": None}, 7), ({"colour\x01<": "red"}, 8), ({"query": "(a"}, 10),
    ({"query": "a" * 20_000}, 12), ({"query": "bath.name = a"}, 15), ({"query": "dc.colour = a"}, 16),
    ({"query": "windrow.colour = a"}, 16), ({"query": "dc.title < a"}, 19),
    ({"query": "dc.title =/stem a"}, 20), ({"query": '""'}, 27), ({"query": '"^a"'}, 31),
    ({"query": "dc.date = soon"}, 36), ({"query": "a prox/distance>2 b"}, 40),
    ({"query": "a prox/unit=sentence b"}, 42), ({"query": "a and/rel.x b"}, 46),
    ({"query": "dc.type = poem"}, 48), ({"startRecord": "999"}, 61), ({"recordSchema": "marcxml"}, 66),
    ({"recordPacking": "url"}, 71), ({"recordXPath": "/"}, 72), ({"sortKeys": "title"}, 80),
    ({"query": "a sortBy dc.title"}, 88), ({"stylesheet": "a.xsl"}, 110)])
def test_diagnostics(server, parameters, number):
    response = retrieve(server, **parameters)
    assert texts(response, "d:uri") == [f"info:srw/diagnostic/1/{number}"]
    assert texts(response, "s:version") == ["1.2"] and texts(response, "dc:title") == []
