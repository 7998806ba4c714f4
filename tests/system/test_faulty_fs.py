"""The file system that injects faults does what faulty_fs.py says, or the tests that use it prove nothing."""

import errno
import fcntl
import mmap
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from program import output_of, wait_until


def error_of(call, *arguments):
    with pytest.raises(OSError) as raised:
        call(*arguments)
    return raised.value.errno


def test_each_node_has_its_own_caches(faulty_fs):
    first, second = faulty_fs(nodes=2, cache_seconds=1000).mounts
    (first / "replaced").write_text("old")
    assert not (second / "late").exists() and (second / "replaced").read_text() == "old"
    (first / "late").write_text("late")
    (first / "new").write_text("newer")
    (first / "new").rename(first / "replaced")
    assert not (second / "late").exists() and (second / "replaced").read_text() == "old"
    assert error_of((second / "late").mkdir) == errno.EEXIST


def test_locks_hold_only_within_a_node(faulty_fs):
    first, second = faulty_fs(nodes=2).mounts
    with open(first / "lock", "w") as held, open(second / "lock") as far, open(first / "lock") as near:
        fcntl.flock(held, fcntl.LOCK_EX)
        fcntl.flock(far, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert error_of(fcntl.flock, near, fcntl.LOCK_EX | fcntl.LOCK_NB) == errno.EAGAIN


def test_an_open_file_that_is_unlinked_stays_as_on_nfs(faulty_fs):
    folder = faulty_fs().path / "folder"
    folder.mkdir()
    assert error_of(os.open, folder, os.O_TMPFILE | os.O_RDWR) == errno.EOPNOTSUPP
    with open(folder / "file", "w"):
        (folder / "file").unlink()
        [hidden] = folder.glob(".nfs*")
        assert (error_of(hidden.unlink), error_of(folder.rmdir)) == (errno.EBUSY, errno.ENOTEMPTY)
    wait_until(lambda: not os.listdir(folder), "the hidden file to go")


def test_an_unlinked_file_cannot_be_reopened_as_on_glusterfs(faulty_fs):
    path = faulty_fs(unlinked="stale").path / "file"
    with open(path, "w+b", 0) as file:
        path.unlink()
        file.write(b"kept")
        assert mmap.mmap(file.fileno(), 0)[:] == b"kept"
        assert error_of(open, f"/proc/self/fd/{file.fileno()}") == errno.ESTALE


def test_rules_fire_where_and_as_often_as_they_say(faulty_fs):
    fs = faulty_fs()
    (fs.backing / "a b").write_bytes(bytes(100))
    rule = fs.fail("read", "a *", errno.EIO, offset=50, after=1, count=1, uncached=True)
    with open(fs.path / "a b", "rb") as file:
        assert os.pread(file.fileno(), 50, 0) + os.pread(file.fileno(), 50, 50) == bytes(100)
        assert error_of(os.pread, file.fileno(), 50, 50) == errno.EIO
        assert os.pread(file.fileno(), 50, 50) == bytes(50)
    assert rule.fired() == 1

    fs.fail("close", "full", errno.EDQUOT)
    assert error_of((fs.path / "full").write_text, "lost") == errno.EDQUOT
    assert (fs.backing / "full").read_text() == ""

    stall = fs.stall("readdir", "", 1000)
    with ThreadPoolExecutor() as pool:
        listing = pool.submit(os.listdir, fs.path)
        wait_until(stall.fired, "the stall")
        assert not listing.done()
        stall.lift()
        assert sorted(listing.result()) == ["a b", "full"]


def test_launchers_put_commands_and_ranks_on_their_nodes(faulty_fs):
    fs = faulty_fs(nodes=2)
    devices = [str(mount.stat().st_dev) for mount in fs.mounts]
    for launcher, expected in [(fs.node(0), devices[:1]), (fs.node(1), devices[1:]),
                               (fs.mpi(3), [*devices, devices[0]])]:
        found = output_of("-c", "%d", fs.path, program="stat", launcher=launcher).split()
        assert sorted(found) == sorted(expected)
