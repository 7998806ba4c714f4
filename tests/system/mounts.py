"""Launchers that show a command other folders than the machine has."""

import os
import shlex
import subprocess

import pytest


def with_mounts(*mounts):
    """Each of these is the arguments of one `mount`."""
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() != 0 else [])]
    if subprocess.run([*unshare, "true"], capture_output=True, timeout=60).returncode != 0:
        pytest.skip("this machine allows no mount namespaces")
    steps = [shlex.join(["mount", *map(str, mount)]) for mount in mounts]
    return [*unshare, "sh", "-c", " && ".join([*steps, 'exec "$@"']), "sh"]


def hiding(*folders):
    return with_mounts(*(["-t", "tmpfs", "none", folder] for folder in sorted(folders, reverse=True)))
