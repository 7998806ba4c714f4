import base64
import contextlib
import os
import signal
import socket
import stat
from pathlib import Path

import pytest

from page_samples import pdf_of, printed
from program import CHECKOUT, refusal, wait_until
from samples import message, write_files
from served_case import FILE_NAME, SCRIPT
from server import OPENAPI, Server


@pytest.fixture(scope="module")
def case(index_of):
    words = " ".join(f"word{number}" for number in range(200_000))
    return index_of({
        "a.eml": message("secret", {FILE_NAME + '";x=': SCRIPT}), "empty": "", "words.txt": words})


@pytest.fixture(scope="module")
def server(case):
    with Server(case, "--host", "Archive.Example.org", "--time-limit", 1) as running:
        yield running


def test_it_listens_on_loopback_alone_with_a_new_token_that_no_process_list_shows(case, server):
    sockets = [
        line.split() for table in ("tcp", "tcp6")
        for line in Path("/proc/net", table).read_text().splitlines()]
    listening = "0A"
    assert [each[1] for each in sockets if each[3] == listening and each[1].endswith(f":{server.port:04X}")
            ] == [f"0100007F:{server.port:04X}"]
    assert len(server.token) == 32 and server.token.encode() not in Path(
        f"/proc/{server.popen.pid}/cmdline").read_bytes()
    with Server(case) as other:
        assert other.token != server.token
        other.total("secret")
        other.popen.send_signal(signal.SIGTERM)
        result = other.finish()
        assert result.returncode == 0 and other.token not in result.stderr and "secret" not in result.stderr


def test_nothing_of_the_index_comes_without_the_token(case, server):
    item = case.items()[0]["id"]
    paths = ["/api/v1" + template.format(id=item, key="0") for template in OPENAPI["paths"]]
    for path in [*paths, "/sru", "/", f"/item/{item}"]:
        for suffix, headers in [("", {}), ("?token=", {}), (f"?token={server.token[:-1]}", {}),
                                ("", {"Authorization": "Bearer " + "0" * 32}),
                                ("", {"Cookie": f"token={server.token}"})]:
            reply = server.send(path + suffix, headers=headers)
            assert reply.status == 401 and item.encode() not in reply.body


def test_the_token_comes_as_a_parameter_a_bearer_token_or_a_password(server):
    password = base64.b64encode(f"anyone:{server.token}".encode()).decode()
    for reply in [
            server.send(f"/?token={server.token}"),
            server.send(f"/api/v1/status?token={server.token}"),
            server.ask("/api/v1/status"),
            server.send("/sru", headers={"Authorization": f"Basic {password}"})]:
        assert reply.status == 200
        assert "Set-Cookie" not in reply.headers and "Access-Control-Allow-Origin" not in reply.headers
        assert (reply.headers["Referrer-Policy"], reply.headers["Cache-Control"]) == ("no-referrer",
                                                                                      "no-store")


@pytest.mark.parametrize("host, status", [("localhost:9", 200), ("[::1]:9", 200),
                                          ("archive.example.ORG", 200), ("rebound.example:80", 403),
                                          ("127.0.0.1.example", 403), ("", 403)])
def test_it_answers_only_to_its_own_names(server, host, status):
    assert server.send(f"/api/v1/status?token={server.token}", headers={"Host": host}).status == status


def test_no_path_leads_to_a_file(server):
    for path in ["/assets/../manifest.json", "/assets/%2e%2e%2fmanifest.json", "/manifest.json",
                 "/api/v1/items/..%2f/native"]:
        assert server.ask(path).status == 404


def test_a_native_is_only_a_download(server):
    [page] = server.hits("name:onerror")
    reply = server.call("GET", f"/items/{page['id']}/native")
    assert reply.body == SCRIPT.encode() and reply.headers["X-Content-Type-Options"] == "nosniff"
    assert reply.headers["Content-Disposition"] == (
        "attachment; filename*=UTF-8''"
        "%3Cimg%20src%3Dx%20onerror%3Dwindow.attacked%3D1%3E_u202etxt.html%22%3Bx%3D"
    )
    assert server.call("GET", f"/items/{server.hits('name:empty')[0]['id']}/native").body == b""


def test_a_changed_source_is_an_error_and_no_download(index, sources):
    index.build(write_files(sources, {"a.txt": "before"}))
    write_files(sources, {"a.txt": "after!"})
    with Server(index) as server:
        assert "has changed" in server.get(f"/items/{index.items()[0]['id']}/native", expect=409)["error"]


def test_pages_are_drawn_only_from_the_indexed_bytes_and_leave_nothing_behind(index, sources, tmp_path):
    index.build(write_files(sources,
                            {name: pdf_of(printed(name), printed("end")) for name in ("a.pdf", "b.pdf")}))
    write_files(sources, {"b.pdf": pdf_of(printed("other"))})
    scratch = write_files(tmp_path / "scratch", {})
    with Server(index, env={"TMPDIR": str(scratch)}) as server:
        kept, changed = (f"/items/{item['id']}" for item in index.items())
        assert "has changed" in server.get(f"{changed}/picture", expect=409)["error"]
        assert server.get(f"{kept}/pages") == {"pages": 2, "problem": None}
        server.get(f"{kept}/picture", page=3, expect=404)
        first = server.call("GET", f"{kept}/picture")
        assert first.body.startswith(b"\xff\xd8") and first.headers["Cache-Control"] == "no-store"

        # A worker that has gone is replaced.
        for worker in server.children():
            os.kill(int(worker), signal.SIGKILL)
        left_by_killed = set(scratch.iterdir())
        assert server.call("GET", f"{kept}/picture").body == first.body
        assert set(scratch.iterdir()) > left_by_killed
        server.popen.kill()
        wait_until(lambda: set(scratch.iterdir()) == left_by_killed, "the worker to clear its scratch away")


def test_an_index_that_keeps_no_text_gives_no_file_either(index_of):
    index = index_of({"dump.txt": "ann@example.org:hunter2\n"}, "--job", CHECKOUT / "jobs/exposure.toml")
    with Server(index) as server:
        [record] = server.get("/records", pattern="ann*")["records"]
        assert record["record"] == ["", "ann@example.org", ""]
        for part in "text", "native", "pages", "picture", "alike":
            assert "keeps no text" in server.get(f"/items/{record['id']}/{part}", expect=409)["error"]


def test_oversized_requests_are_refused_before_they_are_read(server):
    for header, status in (b"Content-Length: 9999999999", b"413"), (b"Transfer-Encoding: chunked", b"411"):
        with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
            connection.sendall(b"POST /api/v1/jobs HTTP/1.1\r\nHost: localhost\r\n" + header + b"\r\n\r\n")
            assert connection.recv(100).split()[1] == status
    assert server.ask("/api/v1/search", q="a" * 65_600).status == 414
    assert "nest" in server.get("/search", q="(" * 5000 + "a" + ")" * 5000, expect=400)["error"]


def test_a_runaway_query_is_stopped(server):
    query = " OR ".join(f"*o*{'*'.join(str(number))}*" for number in range(1000))
    assert "too long" in server.get("/search", q=query, expect=503)["error"]
    assert server.total("secret") == 1


def test_a_token_file_is_private_and_outlasts_the_server(case, tmp_path):
    path = tmp_path / "token"
    with Server(case, "--token-file", path) as first:
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    for encoding in "ascii", "utf-8-sig", "utf-16":
        path.write_text(first.token + "\r\n", encoding)
        with Server(case, "--token-file", path) as second:
            assert second.token == first.token
    path.write_text("short")
    assert "at least 16" in refusal("serve", case.folder, "--token-file", path, status=2)
    path.chmod(0o644)
    assert "yours alone" in refusal("serve", case.folder, "--token-file", path, status=2)


def test_a_public_server_takes_no_jobs(case, tmp_path):
    with Server(case, "--no-token") as public:
        assert public.send("/api/v1/search?q=secret").json["total"] == 1
        public.submit(kind="index", paths=["."], expect=403)
    assert "needs a token" in refusal("serve", case.folder, "--no-token", "--sources", tmp_path, status=2)


def test_what_keeps_it_from_starting_is_named(case, server, tmp_path):
    assert "in use" in refusal("serve", case.folder, "--port", server.port, status=1)
    assert "65535" in refusal("serve", case.folder, "--port", 70000, status=2)
    assert str(tmp_path) in refusal("serve", tmp_path, status=1)
    assert "outside" in refusal("serve", case.folder, "--sources", tmp_path, "--token-file",
                                tmp_path / "token", status=2)


def test_a_client_that_stops_reading_gives_up_its_turn_to_download(index_of):
    size = 24 << 20
    index = index_of({"large": bytes(size)})
    with Server(index, "--time-limit", 1) as server, contextlib.ExitStack() as stalled:
        path = f"/items/{index.items()[0]['id']}/native"
        request = f"GET /api/v1{path}?token={server.token} HTTP/1.1\r\nHost: localhost\r\n\r\n"
        for _ in range(8):
            client = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=60))
            client.sendall(request.encode())
            assert client.recv(12).split()[1] == b"200"
        assert len(server.call("GET", path).body) == size
