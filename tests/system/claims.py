"""Makes a job look as if it ran on another machine, and as if its claim on the index were old."""

import os
import re
import time

import pytest


def other_machine():
    """A launcher whose processes cannot be told from those of another machine."""
    if os.geteuid() != 0:
        pytest.skip("process namespaces need root")
    return ["unshare", "--pid", "--fork", "--mount-proc"]


def age_claim(index, seconds):
    [state] = (index.folder / "claim").iterdir()
    state.rename(state.with_name(re.sub(r"renewed=\d+", f"renewed={int(time.time()) - seconds}", state.name)))
