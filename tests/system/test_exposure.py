"""jobs/exposure.toml keeps addresses and nothing else."""

import gzip
import json
import signal
import struct
import subprocess

import pytest

from program import CHECKOUT, Process, run, settings
from samples import faulty_page, message, tar_gz_of, write_files

JOB = ["--job", CHECKOUT / "jobs/exposure.toml"]
PASSWORD = "zq7planted"
ROWS = "".join(f"user{number}@example.org:{PASSWORD}{number}\n" for number in range(20_000))
FILES = {
    "rows.txt.gz": gzip.compress(ROWS.encode()),
    "rows.json": json.dumps([{"email": "ann@mail.example.org", "password": PASSWORD}]),
    "logins.txt": f"https://ann:{PASSWORD}@example.org/login\nbo@other.net:{PASSWORD}@ss.word\n"
                  f"https://shop.example.com:cy+tag@example.org:{PASSWORD}\n",
    "reset.eml": message(f"Yours is {PASSWORD}", subject=PASSWORD, cc=f"{PASSWORD} <di@example.org>"),
}


def decoded(path):
    """A file's bytes, and those of each zstd frame in it."""
    data = path.read_bytes()
    yield data
    if path.suffix == ".zst":
        yield subprocess.run(["zstd", "-dc", path], capture_output=True).stdout
    if path.suffix == ".table" and data.endswith(b"WRTB"):
        yield subprocess.run(["zstd", "-dc"], input=b"".join(table_frames(data)), capture_output=True,
                             check=True).stdout


def table_frames(data):
    [blocks] = struct.unpack("<Q", data[-16:-8])
    at = 0
    for part in range(4 * blocks):
        size = shift = 0
        while data[at] & 128:
            size, shift, at = size | (data[at] & 127) << shift, shift + 7, at + 1
        size, at = size | data[at] << shift, at + 1
        if part % 4:
            yield data[at:at + size]
        at += size


def files_that_hold(word, folder):
    return {path.suffix for path in folder.rglob("*") if path.is_file()
            and any(word.encode() in data for data in decoded(path))}


def test_the_check_finds_a_password_in_an_ordinary_index(index_of):
    assert files_that_hold(PASSWORD, index_of(FILES).folder) >= {".zst", ".table", ".h5"}


def test_a_password_is_nowhere_in_the_index_or_the_log(index, sources):
    result = run(*index.job(write_files(sources, FILES), *JOB, *settings("work", part_size="16K"), ranks=2))
    assert PASSWORD not in result.stderr + result.stdout.decode()
    assert files_that_hold(PASSWORD, index.folder) == set()
    hits = index.email("@*.example.org")
    assert {hit["record"] for hit in hits} == {None}
    assert [(hit["address"], hit["number"]) for hit in hits if hit["path"].startswith("rows.txt")] == [
        (f"user{number}@example.org", number + 1) for number in range(20_000)]
    assert {hit["address"] for hit in hits} > {"ann@mail.example.org", "cy+tag@example.org", "di@example.org"}
    assert [hit["address"] for hit in index.email("cy@example.org")] == ["cy+tag@example.org"]
    run("verify", index.folder)


def test_a_killed_job_leaves_no_password_in_scratch(index, sources, tmp_path, faulty_windrow):
    write_files(sources, {"a.tar.gz": tar_gz_of({"rows.txt": ROWS * 20, "page.html": faulty_page("hang")})})
    scratch = tmp_path / "scratch"
    options = [*JOB, "--scratch", scratch,
               *settings("work", part_size="256K", slice_size="32K", commit_seconds=0)]
    with Process(*index.job(sources, *options, ranks=2), program=faulty_windrow) as job:
        job.wait_for(lambda: len(list(scratch.rglob("*.h5"))) > 20, "some runs")
        job.kill()
        result = job.finish()
    assert result.returncode == -signal.SIGKILL and PASSWORD not in result.stderr
    assert files_that_hold("user19@example.org", scratch)
    assert files_that_hold(PASSWORD, scratch) | files_that_hold(PASSWORD, index.folder) == set()


def test_only_the_given_domains_are_kept(index_of, tmp_path):
    (tmp_path / "job.toml").write_text('[index]\ntext = false\nfulltext = false\n'
                                       'domains = ["@Mail.Example.org", "net"]\n')
    index = index_of(FILES, "--job", tmp_path / "job.toml")
    assert [hit["address"] for hit in index.email("*")] == ["bo@other.net", "ann@mail.example.org"]
    assert files_that_hold("user1", index.folder) == set()
    assert "index.domains" in run("email", index.folder, "di@example.org", "--count").stderr
    assert run("email", index.folder, "al@other.net", "--count").stderr == ""


def test_an_address_in_a_given_domain_is_kept_after_another(index_of, tmp_path):
    (tmp_path / "job.toml").write_text('[index]\ntext = false\nfulltext = false\ndomains = ["x.museum"]\n')
    index = index_of({"a.txt": "ann@example.org:bo@x.museum:secret\n"}, "--job", tmp_path / "job.toml")
    assert [hit["address"] for hit in index.email("*")] == ["bo@x.museum"]


@pytest.mark.parametrize("setting, command", [
    ("addresses", ["email", "a@x.org"]), ("addresses", ["search", "address:a@x.org"]),
    ("fulltext", ["search", "word"]), ("text", ["items", "--fields", "text"])])
def test_a_command_says_which_part_it_lacks(index_of, setting, command):
    index = index_of({"a.txt": "word a@x.org"}, f"--set=index.{setting}=false")
    assert f"index.{setting}" in run(command[0], index.folder, *command[1:], status=None).stderr
