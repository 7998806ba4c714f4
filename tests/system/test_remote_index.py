"""An index that is copied to a real MinIO answers there as it does in its folder."""

import os
import random
import re
import signal
import stat

import pytest
from object_store import Harm, Relay, environment

from buckets import new_bucket
from deliveries import read_delivery
from program import CHECKOUT, Index, Process, output_of, refusal, run, settings
from samples import QUERIES, flip_byte, mixed_collection, prose, write_files
from server import Server
from test_stored_indexes import HITS, unpack

PAGE = 16 << 10
RELEASES = sorted(path.name[:-7] for path in CHECKOUT.glob("tests/indexes/*[0-9].tar.xz"))


@pytest.fixture
def env(minio, tmp_path):
    return environment(minio.port) | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "WINDROW_CACHE_SIZE": ""}


@pytest.fixture
def relay(minio, env):
    """Sees each request of the test's commands. Those that match its `fails` get a server error."""
    def choose(head):
        return Harm.FAIL if between.fails and re.search(between.fails, head) else Harm.NONE

    with Relay(minio.port, choose=choose) as between:
        between.fails = None
        env.update(environment(between.port), AWS_MAX_ATTEMPTS="1")
        yield between


def copy(minio, index, url=None):
    url = url or f"s3://{new_bucket(minio, {})}/cases/{index.folder.name}"
    minio.upload(index.folder, url.removeprefix("s3://"))
    return url


def change(minio, url, content):
    """None deletes the object."""
    minio.request("DELETE" if content is None else "PUT", url.removeprefix("s3://"), content or b"")


def assert_same(index, url, env, command, *arguments):
    expected = run(command, index.folder, *arguments)
    found = run(command, url, *arguments, env=env)
    assert expected.stdout
    is_same = found.stdout.replace(url.encode(), bytes(index.folder)) == expected.stdout
    assert is_same and found.stderr == expected.stderr, (command, arguments)


def ranges_read(relay):
    """The sizes of the requests for anything but the manifest."""
    return [int(last) + 1 - int(first) for head in relay.requests if "manifest.json" not in head
            for first, last in re.findall(r"Range: bytes=(\d+)-(\d+)", head)]


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    """It has several segments, removed rows, natives and a text in parts."""
    folder = tmp_path_factory.mktemp("updated")
    sources = mixed_collection(write_files(folder / "sources", {"note.txt": "withdrawn"}), seed=3)
    index = Index(folder / "index").build(sources, "--natives", ranks=2)
    chance = random.Random(3)
    write_files(sources, {"note.txt": "bababa anew for ann@example.org", "long.txt": prose(chance, 4000)})
    return index.build(sources, *settings("work", part_size="64K"))


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Its catalog, text and postings each have many pages."""
    folder = tmp_path_factory.mktemp("large")
    chance = random.Random(4)
    records = "".join(f'{{"text": "common {chance.randbytes(60).hex(" ", 6)} word{number % 20_000}"}}\n'
                      for number in range(60_000))
    return Index(folder / "index").build(write_files(folder / "sources", {"all.jsonl": records}),
                                         *settings("records", json="true"))


def test_each_command_that_reads_gives_what_it_gives_locally(minio, env, updated, tmp_path):
    assert len(updated.segments()) > 1 and any("removed" in segment for segment in updated.segments())
    url = copy(minio, updated)
    [item] = updated.search("anew")
    terms = write_files(tmp_path, {"terms": "bababa\nkeba*\n"}) / "terms"
    commands = [
        *(["search", query, *more] for query in [*QUERIES, "bababa size:100..", f"md5:{item['md5']}"]
          for more in ([], ["--json", "--limit", 0], ["--count"])),
        ["search", "family(bababa)", "--unique"], ["search", "withdrawn"],
        ["email", "@*.org", "--json"], ["email", "ann@example.org"], ["items"],
        ["items", "--json", "--fields", "id,text,native,thread_id,all_paths"],
        *(["show", item["id"], *more] for more in ([], ["--json"], ["--text"], ["--native"])),
        ["report", "--terms", terms], ["status"], ["verify"], ["verify", "--postings", "--ranks", 2]]
    for command in commands:
        assert_same(updated, url, env | {"WINDROW_CACHE_SIZE": "0"}, *command)
    assert not (tmp_path / "cache").exists()

    for place, name in [(updated.folder, "local"), (url + "/", "remote")]:
        run("export", place, "bababa", "-o", tmp_path / name, env=env)
    assert read_delivery(tmp_path / "remote") == read_delivery(tmp_path / "local") != []


@pytest.mark.parametrize("release", RELEASES)
def test_the_indexes_of_earlier_releases_are_searched_there(minio, env, release, tmp_path):
    index = unpack(release, tmp_path)
    url = copy(minio, index)
    for command in [*(["search", query] for query in HITS), ["items", "--json"], ["email", "@*.net"],
                    ["verify"]]:
        assert_same(index, url, env, *command)


def test_an_index_at_the_top_of_a_bucket(minio, env, reference):
    assert_same(reference, copy(minio, reference, f"s3://{new_bucket(minio, {})}"), env, "search", "bababa")


def test_commands_that_write_refuse_it(minio, env, reference, sources, tmp_path):
    url = copy(minio, reference)
    for command in [["reindex", url], ["migrate", url], ["ocr", url, "*"], ["cancel", url],
                    ["index", sources, "-o", url], ["serve", url, "--sources", sources]]:
        assert re.search("object storage|S3", refusal(*command, status=2, env=env, cwd=tmp_path))
    assert list(tmp_path.glob("s3:*")) == []


def test_what_is_no_index_is_named(minio, env):
    url = f"s3://{new_bucket(minio, {'other/a': b'a', 'begun/windrow-index': b'1'})}"
    for prefix, words in [("none", " does not exist"), ("other", " is not a Windrow index"),
                          ("begun", "/manifest.json is missing")]:
        assert f"{url}/{prefix}{words}" in refusal("search", f"{url}/{prefix}", "a", status=1, env=env)
    assert "NoSuchBucket" in refusal("search", "s3://absent/index", "a", status=1, env=env)


def test_a_search_reads_little_and_then_nothing_again(minio, env, relay, large, tmp_path):
    url = copy(minio, large)
    assert_same(large, url, env, "search", "word17")
    size = sum(path.stat().st_size for path in large.folder.rglob("*"))
    assert 0 < sum(ranges_read(relay)) < size / 8
    relay.requests.clear()
    assert_same(large, url, env, "search", "word17")
    assert len(relay.requests) == 2 and ranges_read(relay) == []
    pages = tmp_path / "cache/windrow/pages"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (pages.parent, pages)] == [0o700, 0o600]


def test_a_scan_reads_ahead(minio, env, relay, large):
    assert_same(large, copy(minio, large), env, "items", "--fields", "id,sha256,text")
    sizes = ranges_read(relay)
    assert sum(sizes) / len(sizes) > 8 * PAGE


def test_a_small_cache_stays_within_its_limit_for_commands_at_once(minio, env, large, tmp_path):
    url = copy(minio, large)
    arguments = ["common", "--limit", 300]
    expected = run("search", large.folder, *arguments).stdout
    run("search", url, "word1", env=env)
    small = env | {"WINDROW_CACHE_SIZE": "300K"}
    with (Process("search", url, *arguments, env=small) as first,
          Process("search", url, *arguments, env=small) as second,
          Process("search", url, *arguments, env=small) as third):
        assert [each.finish().stdout == expected for each in (first, second, third)] == [True] * 3
    assert 0 < (tmp_path / "cache/windrow/pages").stat().st_size <= 300 << 10
    assert "WINDROW_CACHE_SIZE" in refusal("search", url, "a", status=2,
                                           env=env | {"WINDROW_CACHE_SIZE": "x"})


def test_a_damaged_cache_changes_no_answer(minio, env, relay, large, tmp_path):
    url = copy(minio, large)
    env["WINDROW_CACHE_SIZE"] = "8M"
    pages = tmp_path / "cache/windrow/pages"
    assert_same(large, url, env, "search", "word17")
    content = bytearray(pages.read_bytes())
    content[100::1000] = bytes(byte ^ 1 for byte in content[100::1000])
    for damaged in (content, pages.read_bytes()[:len(content) // 2]):
        pages.write_bytes(damaged)
        relay.requests.clear()
        assert_same(large, url, env, "search", "word17")
        assert ranges_read(relay)


def test_a_cache_that_cannot_be_written_fails_no_search(minio, env, reference, tmp_path):
    url = copy(minio, reference)
    expected = output_of("search", reference.folder, "bababa")
    write_files(tmp_path, {"file": ""})
    for options in [{"env": env | {"XDG_CACHE_HOME": str(tmp_path / "file")}},
                    {"env": env, "launcher": ["prlimit", "--fsize=100000"]}]:
        assert output_of("search", url, "bababa", **options) == expected


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_cache_is_not_used(minio, env, reference, tmp_path):
    folder = write_files(tmp_path / "cache/windrow", {})
    os.chown(folder, 12345, 12345)
    result = run("search", copy(minio, reference), "bababa", env=env)
    assert result.stdout == run("search", reference.folder, "bababa").stdout
    assert f"{folder} belongs to another user" in result.stderr and list(folder.iterdir()) == []


@pytest.mark.parametrize("pattern", ["catalog/*", "text/*", "*/*/postlist.glass", "*/*/positions*"])
def test_a_missing_cut_or_altered_object_is_named(minio, env, reference, pattern, tmp_path):
    url = copy(minio, reference)
    path = max(reference.folder.glob(pattern), key=lambda each: each.stat().st_size)
    target, content = f"{url}/{path.relative_to(reference.folder)}", path.read_bytes()
    query = ['"bababa babake"', "--limit", 0]
    assert_same(reference, url, env, "search", *query)
    for damaged, words in [(None, "is missing"), (content[:-1], "is damaged"),
                           (bytes(len(content)), "is damaged")]:
        change(minio, target, damaged)
        assert f"{target} {words}" in refusal("search", url, *query, status=1, env=env)
    flip_byte(write_files(tmp_path, {"flipped": content}) / "flipped")
    change(minio, target, (tmp_path / "flipped").read_bytes())
    assert f"{target} is damaged" in output_of("verify", url, status=1, env=env)
    # The cache keeps nothing of the damage.
    change(minio, target, content)
    assert_same(reference, url, env, "search", *query)


@pytest.mark.parametrize("fails", ["list-type", "manifest", "postlist", "lookup", "/catalog/", "/text/"])
def test_a_failed_request_is_neither_damage_nor_an_answer(minio, env, relay, reference, fails):
    url = copy(minio, reference)
    relay.fails = fails
    for command in (["search", url, "bababa"], ["verify", url]):
        message = refusal(*command, status=1, env=env)
        assert "InternalError" in message and url in message and "damaged" not in message


def test_the_server_follows_new_copies_and_outlasts_failures(minio, env, relay, index, sources, tmp_path):
    index.build(write_files(sources, {"a.txt": "barley for ann@example.org"}), "--natives")
    url = copy(minio, index)
    with Server(Index(url), env=env) as server, Server(index) as local:
        [hit] = server.hits("barley")
        assert [hit] == local.hits("barley")
        assert server.get(f"/items/{hit['id']}") == local.get(f"/items/{hit['id']}")
        assert server.ask(f"/api/v1/items/{hit['id']}/native").body == b"barley for ann@example.org"
        assert server.get("/overview")["items"] == 1

        index.build(write_files(sources, {"b.txt": "barley and oats"}))
        change(minio, f"{url}/manifest.json", (index.folder / "manifest.json").read_bytes())
        assert b"is missing" in server.ask("/api/v1/search", q="barley").body
        copy(minio, index, url)
        relay.fails = "/text/"
        assert server.ask("/api/v1/search", q="oats").status >= 500
        relay.fails = None
        assert server.hits("barley") == local.hits("barley") and server.total("barley") == 2

        # Its files have the first index's names.
        files = {"a.txt": "millet", "b.txt": "rye", "c.txt": "spelt"}
        other = Index(tmp_path / "other").build(write_files(tmp_path / "new", files))
        copy(minio, other, url)
        assert (server.total("barley"), server.total("millet")) == (0, 1)
        assert server.get("/overview")["items"] == 3
        server.popen.send_signal(signal.SIGTERM)
        assert server.popen.wait() == 0


def test_a_local_search_loads_nothing_for_object_storage(reference):
    loaded = run("search", reference.folder, "bababa", env={"LD_DEBUG": "files"}).stderr
    assert "libstdc++" in loaded and "curl" not in loaded
