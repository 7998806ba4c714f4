"""A mistake gets one clear line and the right exit status."""

import os

import pytest

from program import MPIRUN, Process, output_of, refusal, run
from samples import write_files

READING_COMMANDS = [["search", "word"], ["email", "a@b.org"], ["items"], ["show", "1" * 32], ["verify"]]


@pytest.mark.parametrize("command", ["index", "search", "email", "items", "show", "verify"])
def test_each_command_has_help_and_refuses_what_it_does_not_know(command):
    assert f"windrow {command}" in output_of("--help")
    assert "--json" in output_of(command, "--help")
    assert "usage" in refusal(command, status=2)
    assert "--frobnicate" in refusal(command, "a", "--frobnicate", status=2)


def test_a_missing_or_unknown_command():
    assert "--help" in refusal(status=2)
    assert "serach" in refusal("serach", status=2)


@pytest.mark.parametrize("options, named", [
    (["--ranks", "many"], "ranks"), (["--memory", "12"], "memory"), (["--memory"], "memory"),
    (["--readers", "friends"], "readers"), (["--set", "depth"], "KEY=VALUE"),
    (["--set", "no.such=1"], "no.such"), (["--custodian", "a", "--custodian", "b"], "custodian"),
])
def test_a_wrong_option_makes_no_index(index, sources, options, named):
    assert named in refusal("index", sources, "-o", index.folder, *options, status=2)
    assert not index.folder.exists()


def test_index_needs_an_output(sources):
    assert "-o" in refusal("index", sources, status=2)


def test_a_missing_path_makes_no_index(index, sources):
    assert "absent" in refusal(*index.job(sources, sources / "absent", ranks=2), status=1)
    assert not index.folder.exists()


def test_under_mpirun_only_one_rank_complains(index, sources):
    result = run(*index.job(sources / "absent", ranks=None), launcher=[*MPIRUN, "-n", 3], status=1)
    assert result.stderr.count("windrow: ") == 1


@pytest.mark.parametrize("words", [
    ["search", "a", "--limit", "-1"], ["search", "a", "--limit", "ten"], ["search", "a", "--fields", "hue"],
    ["items", "--status", "happy"], ["items", "--fields", "score"], ["email", "plain"], ["email", "@"],
    ["show", "xyz"], ["show", "1" * 32, "--text", "--native"], ["verify", "extra"],
], ids=" ".join)
def test_wrong_arguments_to_a_reading_command(reference, words):
    assert len(refusal(words[0], reference.folder, *words[1:], status=2)) > 20


@pytest.mark.parametrize("query", [
    "", " ", "(a", "a)", "()", '"open', '""', "a AND", "OR a", "NOT", "a w/5", "a w/99999 b", "from:",
    "date:yesterday", "date:2001-13", "date:2002..2001", "size:big", "kind:animal", "address:plain",
    "family(", "&&&", "(" * 20000 + "a" + ")" * 20000,
], ids=lambda query: query[:20])
def test_a_wrong_query(reference, query):
    assert len(refusal("search", reference.folder, query, status=2)) in range(20, 400)


@pytest.mark.parametrize("words", READING_COMMANDS, ids=lambda words: words[0])
def test_what_is_not_an_index(sources, words):
    write_files(sources, {"file": "text"})
    for path, fault in [(sources, "not a Windrow index"), (sources / "file", "not a Windrow index"),
                        (sources / "absent", "does not exist")]:
        complaint = refusal(words[0], path, *words[1:], status=1)
        assert str(path) in complaint and fault in complaint


def test_an_unknown_id(reference):
    assert "1" * 32 in refusal("show", reference.folder, "1" * 32, status=1)


def test_output_that_cannot_be_written_is_a_failure(reference):
    with open("/dev/full", "wb") as full:
        for words in (["items", reference.folder], ["search", reference.folder, "bababa", "--count"],
                      ["show", reference.folder, reference.items()[0]["id"], "--native"]):
            assert "No space left" in refusal(*words, stdout=full, status=1)


def test_a_summary_that_cannot_be_written_is_a_failure(index, sources):
    with open("/dev/full", "wb") as full:
        assert "No space left" in run(*index.job(sources), stdout=full, status=1).stderr


def test_a_closed_pipe_ends_a_listing_quietly(reference):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe, Process("items", reference.folder, stdout=pipe) as process:
        assert process.finish().stderr == ""


def test_a_confined_job_follows_no_link_out_of_its_folder(tmp_path, sources, index):
    (sources / "link").symlink_to(write_files(tmp_path / "private", {"a.txt": "secret"}))
    assert "lies outside" in refusal(*index.job(sources / "link", "--confine", sources), status=2)
    assert index.build(sources, "--confine", sources).count("secret") == 0
