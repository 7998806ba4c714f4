"""Launchers that run commands on the clients of a shared file system, all on this machine. They need root."""

from pathlib import Path

from commands import Command


class Nodes:
    """Several mounts of one file system, each of which stands for a node: `mounts[N]` is the view of node N.

    `path` is where every launcher shows its node's view. Without a launcher it leads to node 0.
    """

    def __init__(self, folder: Path, count: int) -> None:
        self.mounts = [folder / f"node{number}" for number in range(count)]
        self.path = self.mounts[0]
        for mount in self.mounts:
            mount.mkdir()

    def showing(self, folder: Path) -> Command:
        """Runs a command, and all the ranks that it starts, with another folder at `path`."""
        bind = 'mount --bind "$0" "$1" && shift && exec "$@"'
        return ["unshare", "--mount", "sh", "-c", bind, folder, self.path]

    def node(self, number: int) -> Command:
        return self.showing(self.mounts[number])

    def mpi(self, ranks: int, first_node: int = 0, nodes: int | None = None) -> Command:
        """Gives the nodes, or only so many of them, to the ranks in turn. Give the job no --ranks."""
        node = f"$(((OMPI_COMM_WORLD_RANK + {first_node}) % {nodes or len(self.mounts)}))"
        bind = f'mount --bind "$0/node{node}" "$0/node0" && exec "$@"'
        return ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks),
                "unshare", "--mount", "sh", "-c", bind, self.path.parent]
