"""Network namespaces, which keep a test's daemons and ranks away from the machine's own network."""

import contextlib
import os
import signal
import subprocess
import uuid

import pytest

from program import wait_until

# Root's own folders are not on every user's path.
SYSTEM_PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"


def ip(*arguments):
    return subprocess.run(["ip", *arguments], env={"PATH": SYSTEM_PATH}, check=True, capture_output=True,
                          text=True, timeout=60).stdout


@contextlib.contextmanager
def namespace():
    """Gives its name. All that still runs in it at the end is killed."""
    if os.geteuid() != 0:
        pytest.skip("network namespaces need root")
    name = f"windrow-{uuid.uuid4().hex[:8]}"
    try:
        ip("netns", "add", name)
    except subprocess.CalledProcessError as error:
        pytest.skip(f"this machine allows no network namespaces: {error.stderr.strip()}")

    def kill_all():
        pids = ip("netns", "pids", name).split()
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        return not pids

    try:
        ip("-n", name, "link", "set", "lo", "up")
        yield name
    finally:
        wait_until(kill_all, "the namespace to empty")
        ip("netns", "delete", name)


def inside(name):
    """The start of a command that runs there."""
    return ["env", f"PATH={SYSTEM_PATH}", "ip", "netns", "exec", name]
