"""Ranks on several hosts, which are network namespaces joined by a bridge, each with its own host name."""

import contextlib

import pytest

from network import inside, ip, namespace
from program import MPIRUN, json_of, run, settings

RANKS_ON_HOST = {"10.77.0.1": 2, "10.77.0.2": 2, "10.77.0.3": 1}

# In place of ssh. The third host has a tag, and a disk of its own.
AGENT = """\
#!/bin/sh
number=${{1##*.}}
shift
[ "$number" = 3 ] && set -- "mount -t tmpfs none {local}; export WINDROW_TAGS=far;" "$@"
exec ip netns exec "$(echo {names} | cut -d' ' -f"$number")" unshare --uts sh -c "hostname host$number; $*"
"""


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    """The launcher, and a folder that the third host does not share."""
    with contextlib.ExitStack() as stack:
        hub, *names = (stack.enter_context(namespace()) for _ in range(1 + len(RANKS_ON_HOST)))
        ip("-n", hub, "link", "add", "bridge", "up", "type", "bridge")
        ip("-n", hub, "address", "add", "10.77.0.254/24", "dev", "bridge")
        for number, (name, address) in enumerate(zip(names, RANKS_ON_HOST)):
            ip("-n", hub, "link", "add", f"port{number}", "up", "master", "bridge", "type", "veth",
               "peer", "name", "eth0", "netns", name)
            ip("-n", name, "address", "add", f"{address}/24", "dev", "eth0")
            ip("-n", name, "link", "set", "eth0", "up")
        local = tmp_path_factory.mktemp("local")
        agent = tmp_path_factory.mktemp("agent") / "agent"
        agent.write_text(AGENT.format(names=" ".join(names), local=local))
        agent.chmod(0o755)
        slots = ",".join(f"{address}:{ranks}" for address, ranks in RANKS_ON_HOST.items())
        yield [*inside(hub), *MPIRUN, "--mca", "plm_rsh_agent", agent, "--mca", "plm_rsh_no_tree_spawn", 1,
               "-H", slots, "-n", sum(RANKS_ON_HOST.values())], local


def test_ranks_on_three_hosts_give_the_same_answers(hosts, index, collection, reference_answers):
    launcher, _ = hosts
    index.build(collection, *settings("work", batch_files=3, slice_size="4K"), "--steer=text/html=far",
                ranks=None, launcher=launcher)
    index.assert_answers(reference_answers)
    assert [(rank["node"], rank["tags"]) for rank in json_of("status", index.folder)[0]["ranks"]] == [
        ("host1", []), ("host1", []), ("host2", []), ("host2", []), ("host3", ["far"])]


def test_scratch_that_one_host_cannot_see_is_refused(hosts, index, collection):
    launcher, local = hosts
    result = run(*index.job(collection, "--scratch", local, ranks=None), launcher=launcher, status=1)
    assert "cannot see" in result.stderr
    assert not list(index.folder.glob("catalog/*"))
