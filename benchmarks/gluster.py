"""A real distributed file system: one GlusterFS volume and three clients, each with its own caches.

It needs root. The daemons run in their own network namespace, and the mounts are visible outside it.
"""

import contextlib
import os
import shutil
import signal
import uuid
from collections.abc import Iterator
from pathlib import Path

from commands import Command, output_of
from nodes import Nodes

# GlusterFS takes no loopback address for a brick.
ADDRESS = "10.77.2.1"
VOLUME = "case"
# The folder of system programs is not on every root's path.
SYSTEM_PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"


def can_run_gluster() -> bool:
    return (os.geteuid() == 0 and shutil.which("glusterd", path=SYSTEM_PATH) is not None
            and os.access("/dev/fuse", os.R_OK | os.W_OK))


def _call(*command: str | Path) -> str:
    return output_of(["env", f"PATH={SYSTEM_PATH}", *command])


def _remove_namespace(name: str) -> None:
    while pids := _call("ip", "netns", "pids", name).split():
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
    _call("ip", "netns", "delete", name)


def _start_server(folder: Path, in_network: Command) -> None:
    for name in "state", "log/glusterfs", "run", "brick":
        (folder / name).mkdir(parents=True)
    # The server keeps its files in fixed places, so it sees these folders there.
    script = f"""
        mkdir -p /var/lib/glusterd
        mount --bind "$0/state" /var/lib/glusterd
        mount --bind "$0/log" /var/log
        mount --bind "$0/run" /run
        glusterd
        gluster --mode=script volume create {VOLUME} "{ADDRESS}:$0/brick" force
        gluster --mode=script volume start {VOLUME}"""
    _call(*in_network, "unshare", "--mount", "sh", "-ec", script, folder)


@contextlib.contextmanager
def running_gluster(folder: Path) -> Iterator[Nodes]:
    nodes = Nodes(folder, 3)
    name = f"windrow-{uuid.uuid4().hex[:8]}"
    # Unlike `ip netns exec`, this keeps the machine's mounts, so that the clients' own appear among them.
    in_network: Command = ["nsenter", f"--net=/run/netns/{name}"]
    with contextlib.ExitStack() as clean_up:
        _call("ip", "netns", "add", name)
        clean_up.callback(_remove_namespace, name)
        _call("ip", "-n", name, "link", "set", "lo", "up")
        _call("ip", "-n", name, "address", "add", f"{ADDRESS}/32", "dev", "lo")
        _start_server(folder, in_network)
        for mount in nodes.mounts:
            _call(*in_network, "glusterfs", f"--volfile-server={ADDRESS}", f"--volfile-id={VOLUME}",
                  f"--log-file={folder}/log/{mount.name}.log", mount)
            _call("mountpoint", mount)
            clean_up.callback(_call, "umount", "--lazy", mount)
        yield nodes
