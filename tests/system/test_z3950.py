import re
import socket
import subprocess

import pytest

from served_case import build_case
from server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(build_case(tmp_path_factory.mktemp("z3950")), "--z3950=0") as running:
        running.target = running.popen.stdout.readline().decode().strip()
        yield running


def converse(server, tmp_path, *commands, login=None):
    lines = [f"auth {login or 'reader ' + server.token}", f"open {server.target}", *commands, "quit"]
    return subprocess.run(["yaz-client"], input="\n".join(lines) + "\n", capture_output=True, text=True,
                          cwd=tmp_path,
                          env={"PATH": "/usr/bin:/bin", "HOME": tmp_path}, timeout=60).stdout


@pytest.mark.parametrize("pqf, query", [
    ("harvest", "harvest"), ('"harvest report"', '"harvest report"'),
    ('@attr 4=6 "report harvest"', "report harvest"), ("@attr 5=1 serial1", "serial1*"),
    ("@and @attr 1=4 offer @attr 1=1003 baker", "subject:offer from:baker"),
    ("@not @or serial1 serial2 serial2", "serial1"),
    ("@attr 1=30 @attr 2=4 2001-05", "date:2001-05.."), ("@attr 1=custodian ann", "custodian:Ann"),
    ("@prox 0 3 0 2 k 2 signed harvest", "signed w/3 harvest"), (r'"\"harvest* report"', '"harvest report"'),
])
def test_a_search_finds_what_the_same_query_does(server, tmp_path, pqf, query):
    expected = sorted(hit["id"] for hit in server.hits(query))
    shown = converse(server, tmp_path, f"find {pqf}", "format sutrs", f"show 1+{len(expected)}")
    assert f"Number of hits: {len(expected)}," in shown
    assert expected and sorted(re.findall(r"identifier: (\w+)", shown)) == expected


def test_record_syntaxes_sets_and_cql(server, tmp_path):
    shown = converse(server, tmp_path, "find @attr 1=4 offer", "find @and @set 1 @attr 1=1003 baker",
                     "show 1", "format xml",
                     "show 1", "querytype cql", "ssub 5", "find dc.title = offer and dc.creator = baker",
                     login=f"reader/{server.token}")
    assert "245 00 $a Re: Offer" in shown and shown.count("<dc:title>Re: Offer</dc:title>") == 2, shown


@pytest.mark.parametrize("commands, code", [
    (["find @attr 1=7 x"], 114), (["find @attr 3=1 x"], 119), (["find @attr 5=102 x"], 120),
    (["find @set 9"], 30),
    (["find harvest", "show 9999"], 13), (["find harvest", "format grs-1", "show 1"], 239),
])
def test_diagnostics(server, tmp_path, commands, code):
    assert f"[{code}]" in converse(server, tmp_path, *commands)


@pytest.mark.parametrize("login", ["anonymous", "reader wrong", "reader/"])
def test_the_token_is_needed(server, tmp_path, login):
    shown = converse(server, tmp_path, "find harvest", login=login)
    assert "rejected" in shown and "Number of hits" not in shown


@pytest.mark.parametrize("junk", [b"GET / HTTP/1.1\r\n\r\n", b"\xb4\x84\x7f\xff\xff\xff" + bytes(70_000),
                                  b"\xb6\x00"], ids=["http", "huge", "empty"])
def test_junk_ends_only_its_own_connection(server, tmp_path, junk):
    with socket.create_connection(("127.0.0.1", server.target.rpartition(":")[2]), timeout=30) as link:
        try:
            link.sendall(junk)
            assert link.recv(100) == b""
        except ConnectionResetError:
            pass
    assert "Search was a success" in converse(server, tmp_path, "find harvest")
