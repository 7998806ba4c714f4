"""A split set whose volumes lie in another container is joined, on any number of ranks."""

import random
import subprocess

import pytest

from program import Index, run, settings
from samples import mbox, message, tar_gz_of, write_files, zip_of

MEMBERS = {"noise": random.Random(1).randbytes(150_000), "last.txt": b"juniper lease"}
WRAPPERS = {"zip": zip_of, "tar": tar_gz_of, "mail": lambda files: message("Attached", files)}


def volumes_of(folder, command):
    write_files(folder, MEMBERS)
    subprocess.run([*command.split(), *MEMBERS], cwd=folder, check=True, capture_output=True)
    return {f"in/{path.name}": path.read_bytes() for path in sorted(folder.glob("a.*"), reverse=True)}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("command, joined",
                         [("7z a -v64k a.7z", "a.7z"), ("zip -s 64k a.zip", "a.z01 (joined)")])
def test_the_set_is_read_and_its_members_are_fetched(tmp_path, sources, index, wrapper, command, joined):
    files = volumes_of(tmp_path / "set", command) | {"z.txt": "after"}
    index.build(write_files(sources, {"outer": WRAPPERS[wrapper](files)}))
    members = [item for path, item in index.by_path().items() if f"{joined}!/" in path]
    assert {item["name"]: index.native(item) for item in members} == MEMBERS
    assert index.count('"juniper lease" status:ok') == 1
    index.assert_whole()

    sliced = Index(tmp_path / "sliced").build(sources, *settings("work", slice_size="32K"), ranks=3)
    sliced.assert_answers(index.answers(["*", "juniper", "status:ok"]))
    sliced.assert_whole()
    assert "split set" not in run("export", index.folder, "*", "-o", tmp_path / "out").stderr


@pytest.mark.parametrize("command", ["7z a -v64k a.7z", "zip -s 64k a.zip"])
def test_a_set_that_lacks_a_volume_is_in_trouble(tmp_path, index_of, command):
    volumes = volumes_of(tmp_path, command)
    for missing in volumes:
        index = index_of({"outer": zip_of({name: volumes[name] for name in volumes if name != missing})})
        inner = [status for path, status in index.statuses().items() if path.count("!/") == 1]
        assert "ok" not in inner, missing


def test_numbered_files_that_are_each_whole_are_not_joined(index_of):
    box = mbox([message("a"), message("b")])
    files = {"page.001": "one", "page.002": "two", "box.001": box, "box.002": box,
             "copy.001": zip_of({"a": "x"}), "copy.002": zip_of({"b": "y"})}
    paths = index_of({"outer": zip_of(files)}).by_path()
    assert {path for path in paths if path.count("!/") == 1} == {f"outer!/{name}" for name in files}
