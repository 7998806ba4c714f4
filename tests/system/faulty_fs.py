"""The seam through which tests inject faults of storage: a FUSE file system under all of a program's I/O.

    def test_something(faulty_fs):
        fs = faulty_fs(nodes=2, cache_seconds=1)
        write_files(fs.backing / "sources", {"a.txt": b"words"})
        rule = fs.fail("read", "sources/a.txt", errno.EIO, count=2)
        run("index", fs.path / "sources", "-o", fs.path / "index", launcher=fs.node(1))
        assert rule.fired() == 2

Each mount of the backing folder stands for one node of a cluster, and behaves as a client of NFS or BeeGFS:

- Names, missing names and attributes are cached for `cache_seconds`. Until then a name leads to the old file
  even if another node has replaced or removed it. Contents are cached until a file is opened again.
- `flock` and `fcntl` locks hold only within the node.
- With `unlinked="nfs"`, a file that is unlinked while open becomes `.nfsNUMBER` in its folder until it is
  closed, and removing that gives EBUSY. With `unlinked="stale"` it goes at once, and reopening it through
  /proc gives ESTALE, as on GlusterFS.
- There is no O_TMPFILE, no `fallocate` and no flag for `renameat2`.
"""

import contextlib
import os
import subprocess

import pytest
from nodes import Nodes

from program import BUILD, TIMEOUT_SECONDS

OPERATIONS = {"open", "read", "write", "close", "fsync", "stat", "readdir", "mkdir", "rename", "unlink"}


class Rule:
    def __init__(self, ask, number):
        self._ask, self._number = ask, number

    def fired(self):
        """How many calls it has failed or stalled, or is stalling now."""
        return self._ask(f"fired {self._number}")

    def lift(self):
        """Ends the rule, and any stall of it that is under way."""
        self._ask(f"lift {self._number}")


class FaultyFs(Nodes):
    """`backing` is the server's view, free of faults and caches."""

    def __init__(self, folder, nodes, cache_seconds, unlinked):
        assert unlinked in ("nfs", "stale")
        super().__init__(folder, nodes)
        self.backing = folder / "backing"
        self.backing.mkdir()
        command = [BUILD / "tests" / "faulty-fs", self.backing, str(cache_seconds), unlinked, *self.mounts]
        # In a session of its own, it outlives an interrupted pytest long enough to unmount.
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                        start_new_session=True)
        if self._server.stdout.readline() != "ready\n":
            assert self._server.wait(TIMEOUT_SECONDS) == 1
            pytest.skip("this machine allows no FUSE mounts")

    def close(self):
        self._server.communicate(timeout=TIMEOUT_SECONDS)

    def fail(self, operation, pattern, error, **when):
        """Makes calls fail with an errno. A failed close also loses the bytes that were added to the file."""
        return self._add(operation, pattern, error, 0, **when)

    def stall(self, operation, pattern, seconds, **when):
        """Makes calls wait, and then succeed."""
        return self._add(operation, pattern, 0, seconds, **when)

    def _add(self, operation, pattern, error, seconds, node=-1, offset=-1, after=0, count=-1, uncached=False,
             program="*"):
        """`pattern` is a shell pattern for the path below the mount, in which * also matches slashes.

        `open` includes creating a file and opening a folder, `unlink` includes removing a folder, `rename`
        goes by the new name, and `close` applies to files that were written. With `offset`, only the read or
        write that covers this byte matches, or the readdir that covers this entry. The rule lets `after`
        matching calls pass, and then fires `count` times, or for ever. With `program`, such as "7z", only
        the calls of that executable match.

        The kernel reads ahead, and itself repeats a read that failed. With `uncached`, matching files bypass
        the page cache, so that each read of a program is one call. Such files cannot be mapped.
        """
        assert operation in OPERATIONS
        rule = [operation, node, offset, after, count, error, seconds, int(uncached), program, pattern]
        return Rule(self._ask, self._ask(" ".join(map(str, ["add", *rule]))))

    def _ask(self, line):
        print(line, file=self._server.stdin, flush=True)
        return int(self._server.stdout.readline())


@pytest.fixture
def faulty_fs(tmp_path_factory):
    """A function that mounts a new, empty file system. It is unmounted when the test ends."""
    if os.geteuid() != 0 or not os.access("/dev/fuse", os.R_OK | os.W_OK):
        pytest.skip("injecting faults of storage needs root and /dev/fuse")
    with contextlib.ExitStack() as mounted:
        def mount(nodes=1, cache_seconds=0, unlinked="nfs"):
            fs = FaultyFs(tmp_path_factory.mktemp("fs"), nodes, cache_seconds, unlinked)
            return mounted.enter_context(contextlib.closing(fs))
        yield mount
