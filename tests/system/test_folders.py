"""Where a job writes, where it does not, and who may read the result."""

import stat

import pytest

from program import Index, Process, refusal, settings
from samples import faulty_page, write_files


def snapshot(folder):
    return {path: (path.stat().st_mode, path.stat().st_ctime_ns, path.is_file() and path.read_bytes())
            for path in [folder, *folder.rglob("*")]}


def modes(folder):
    return {stat.filemode(path.stat().st_mode) for path in [folder, *folder.rglob("*")]}


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("output", [".", "manifest.json"])
def test_the_output_never_overwrites_what_is_not_an_index(tmp_path, collection, output, ranks):
    theirs = write_files(tmp_path / "theirs", {"manifest.json": "{}", "text/thesis": "years of work"})
    before = snapshot(theirs)
    assert "not a Windrow index" in refusal(*Index(theirs / output).job(collection, ranks=ranks), status=1)
    assert snapshot(theirs) == before


def test_the_output_may_be_an_empty_folder_or_lie_in_new_ones(tmp_path, sources):
    write_files(sources, {"a": "word"})
    for folder in (write_files(tmp_path / "empty", {}), tmp_path / "new" / "er" / "index"):
        assert Index(folder).build(sources).count("word") == 1


def test_a_job_never_indexes_its_own_output_or_scratch(tmp_path, sources):
    write_files(sources, {f"{number}/a{number}": "word" for number in range(20)})
    (tmp_path / "alias").symlink_to(sources)
    index = Index(tmp_path / "alias" / "0" / "index")
    work = settings("work", commit_seconds=0, batch_files=1)
    for scratch in ([], ["--scratch", tmp_path / "alias" / "1" / "scratch"], ["--scratch", sources]):
        index.build(sources, *work, *scratch, "--custodian", f"Run {scratch}", ranks=2)
        assert sorted(index.by_path()) == sorted(f"a{number}" for number in range(20))


def test_an_input_within_the_index_is_refused(index, sources):
    index.build(sources)
    for path in (index.folder, index.folder / "text"):
        assert "within the index" in refusal(*index.job(path), status=2)


def test_sources_are_only_read(index, collection):
    before = snapshot(collection)
    index.build(collection, "--prune", ranks=2, cwd=collection)
    assert snapshot(collection) == before


def test_scratch_is_emptied_of_the_jobs_own_files_only(tmp_path, index, collection):
    scratch = write_files(tmp_path / "scratch", {"0001/theirs.h5": "kept"})
    index.build(collection, "--scratch", scratch, ranks=2)
    assert sorted(path.name for path in scratch.rglob("*")) == ["0001", "theirs.h5"]


def test_an_output_that_cannot_be_written_is_named(unprivileged):
    folder, as_user = unprivileged
    locked = write_files(folder / "locked", {"a": "word"})
    locked.chmod(0o555)
    for job in (Index(locked / "index").job(locked / "a", ranks=2),
                Index(folder / "index").job(locked / "a", "--scratch", locked)):
        complaint = refusal(*job, status=1, **as_user)
        assert str(locked) in complaint and "Permission denied" in complaint


@pytest.mark.parametrize("options, expected", [
    ([], {"drwx------", "-rw-------"}),
    (["--readers", "group"], {"drwxr-x---", "-rw-r-----"}),
    (["--readers", "all"], {"drwxr-xr-x", "-rw-r--r--"}),
])
def test_readers_decide_the_permissions_and_an_update_keeps_them(index, sources, options, expected):
    index.build(write_files(sources, {"a": "one", "b": "two"}), *options, ranks=2, umask=0)
    assert modes(index.folder) == expected
    index.build(write_files(sources, {"a": "changed"}), umask=0o077)
    assert modes(index.folder) == expected
    index.build(sources, "--readers", "owner")
    assert modes(index.folder) == {"drwx------", "-rw-------"}


@pytest.mark.parametrize("elsewhere", [False, True])
def test_scratch_is_private_whoever_may_read_the_index(tmp_path, index, sources, faulty_windrow, elsewhere):
    write_files(sources, {"a": "secret", "b": faulty_page("hang")})
    options = ["--scratch", tmp_path / "shared"] if elsewhere else []
    job = index.job(sources, "--readers", "all", *options, *settings("work", commit_seconds=0))
    runs = "shared/*/*/*.h5" if elsewhere else "index/scratch/*/*.h5"
    with Process(*job, program=faulty_windrow, umask=0) as process:
        process.wait_for(lambda: any(tmp_path.glob(runs)), "a run")
    assert stat.filemode(min(tmp_path.glob(runs)).parents[1].stat().st_mode) == "drwx------"


def test_an_index_that_is_closed_to_the_user_says_so(unprivileged):
    folder, as_user = unprivileged
    index = Index(folder / "index").build(write_files(folder / "sources", {"a": "word"}))
    index.folder.chmod(0)
    assert "Permission denied" in refusal("search", index.folder, "word", status=1, **as_user)
