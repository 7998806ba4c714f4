"""A real distributed file system: one GlusterFS volume and three clients, each with its own caches.

The daemons run in a network namespace of their own. The clients' mounts are visible to the tests.
"""

import contextlib
import os
import shutil
import subprocess

import pytest

from mounts import Nodes, with_mounts
from network import SYSTEM_PATH, ip, namespace
from program import TIMEOUT_SECONDS

# GlusterFS takes no loopback address for a brick.
ADDRESS = "10.77.2.1"


def call(*command):
    result = subprocess.run(list(map(str, command)), env={"PATH": SYSTEM_PATH}, capture_output=True, text=True,
                            timeout=TIMEOUT_SECONDS)
    assert result.returncode == 0, result.stdout + result.stderr


@contextlib.contextmanager
def running_gluster(folder):
    if not shutil.which("glusterd", path=SYSTEM_PATH) or not os.access("/dev/fuse", os.R_OK | os.W_OK):
        pytest.skip("GlusterFS needs glusterfs-server, glusterfs-client and /dev/fuse")
    nodes = Nodes(folder, 3)
    own_folders = {"/var/lib/glusterd": folder / "state", "/var/log": folder / "log", "/run": folder / "run"}
    for path in (*own_folders.values(), folder / "log" / "glusterfs", folder / "brick"):
        path.mkdir()
    with namespace() as name, contextlib.ExitStack() as mounted:
        ip("-n", name, "address", "add", f"{ADDRESS}/32", "dev", "lo")
        # Unlike `ip netns exec`, this keeps the machine's mounts, so that the clients' own appear among them.
        in_network = ["nsenter", f"--net=/run/netns/{name}"]
        os.makedirs("/var/lib/glusterd", exist_ok=True)
        on_server = [*in_network, *with_mounts(*(["--bind", own, usual] for usual, own in own_folders.items()))]
        call(*on_server, "glusterd")
        call(*on_server, "gluster", "--mode=script", "volume", "create", "case", f"{ADDRESS}:{folder}/brick", "force")
        call(*on_server, "gluster", "--mode=script", "volume", "start", "case")
        for mount in nodes.mounts:
            call(*in_network, "glusterfs", f"--volfile-server={ADDRESS}", "--volfile-id=case",
                 f"--log-file={folder}/log/{mount.name}.log", mount)
            mounted.callback(call, "umount", "--lazy", mount)
            assert os.path.ismount(mount)
        yield nodes
