"""Launchers that show a command other folders than the machine has."""

import os
import shlex
import subprocess

import pytest

from program import MPIRUN


def with_mounts(*mounts):
    """Each of these is the arguments of one `mount`."""
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() != 0 else [])]
    if subprocess.run([*unshare, "true"], capture_output=True, timeout=60).returncode != 0:
        pytest.skip("this machine allows no mount namespaces")
    steps = [shlex.join(["mount", *map(str, mount)]) for mount in mounts]
    return [*unshare, "sh", "-c", " && ".join([*steps, 'exec "$@"']), "sh"]


def hiding(*folders):
    return with_mounts(*(["-t", "tmpfs", "none", folder] for folder in sorted(folders, reverse=True)))


class Nodes:
    """Several mounts of one file system, each of which stands for a node: `mounts[N]` is the view of node N.

    `path` is where every launcher shows its node's view. Without a launcher it leads to node 0.
    """

    def __init__(self, folder, count):
        self.mounts = [folder / f"node{number}" for number in range(count)]
        self.path = self.mounts[0]
        for mount in self.mounts:
            mount.mkdir()

    def node(self, number):
        """A launcher that runs a command, and all the ranks that it starts, on one node."""
        return with_mounts(["--bind", self.mounts[number], self.path])

    def mpi(self, ranks, first_node=0):
        """A launcher that gives the nodes to the ranks in turn. Give the job no --ranks."""
        node = f"$(((OMPI_COMM_WORLD_RANK + {first_node}) % {len(self.mounts)}))"
        bind = f'mount --bind "$0/node{node}" "$0/node0" && exec "$@"'
        return [*MPIRUN, "-n", ranks, "unshare", "--mount", "sh", "-c", bind, self.path.parent]
