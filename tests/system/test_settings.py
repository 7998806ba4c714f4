"""Defaults, then the job file, then options."""

import pytest

from program import CHECKOUT, refusal, run
from samples import POSTSCRIPT, write_files, zip_of


@pytest.fixture
def job_file(tmp_path):
    return tmp_path / "job.toml"


@pytest.mark.parametrize("options, custodian", [
    ([], "From file"),
    (["--set", "custodian=From set"], "From set"),
    (["--custodian", "From option"], "From option"),
])
def test_options_override_the_job_file(index, sources, job_file, options, custodian):
    job_file.write_text('custodian = "From file"\n[limits]\ndepth = 0\n')
    [item] = index.build(write_files(sources, {"a": zip_of({"b": "c"})}), *options, "--job", job_file).items()
    assert (item["custodian"], item["status"]) == (custodian, "limit")


def test_the_shipped_defaults_are_a_job_file_that_changes_nothing(index, collection, reference_answers):
    index.build(collection, "--job", CHECKOUT / "config" / "defaults.toml").assert_answers(reference_answers)


@pytest.mark.parametrize("ranks", [1, 2])
def test_strict_gives_status_3_while_any_item_is_in_trouble(index, sources, job_file, ranks):
    job = index.job(write_files(sources, {"a.txt": "fine"}), ranks=ranks)
    assert run(*job, "--strict", status=None).returncode == 0
    write_files(sources, {"b.ps": POSTSCRIPT})
    result = run(*job, "--strict", status=3)
    assert b"unsupported" in result.stdout and "mpirun" not in result.stderr
    assert index.statuses() == {"a.txt": "ok", "b.ps": "unsupported"}
    job_file.write_text("strict = true\n")
    assert run(*job, "--job", job_file, status=None).returncode == 3
    assert run(*job, "--job", job_file, "--set", "strict=false", status=None).returncode == 0


@pytest.mark.parametrize("line, named", [
    (b"rnaks = 2", "rnaks"), (b"ranks = -1", "ranks"), (b'memory = "1K"', "memory"),
    (b"strict = 7", "strict"), (b"limits.width = 3", "limits.width"), (b"ranks = [1, 2]", "whole number"),
    (b"custodian = Ann", "TOML"),
])
def test_a_bad_job_file_is_refused_by_line(index, sources, job_file, line, named):
    job_file.write_bytes(b"prune = false\n" + line + b"\n")
    complaint = refusal(*index.job(sources, "--job", job_file), status=2)
    assert named in complaint and f"{job_file}:" in complaint
    assert not index.folder.exists()


def test_a_job_file_that_cannot_be_read_is_named(index, sources, job_file):
    for path in (job_file, sources):
        assert str(path) in refusal(*index.job(sources, "--job", path), status=1)
