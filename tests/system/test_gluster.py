"""Every command on a real distributed file system, with each rank on a client of its own."""

import os
import random
import shutil
import signal
import subprocess
import uuid

import pytest
from gluster import can_run_gluster, running_gluster

from program import BUILD, Index, Process, json_of, output_of, run, settings, wait_until
from samples import QUERIES, mbox, mixed_collection, numbered_messages, prose, tar_gz_of, write_files, zip_of
from server import Server

PARTS = settings("work", part_size="4K")
SETTINGS = [*PARTS, *settings("work", segment_words=30_000, slice_size="16K", batch_files=8)]
ASKED = QUERIES[3:6]
QUICK_ROUNDS = 2


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    if not can_run_gluster():
        pytest.skip("GlusterFS needs root and /dev/fuse")
    with running_gluster(tmp_path_factory.mktemp("gluster")) as running:
        yield running


@pytest.fixture
def folder(nodes):
    path = nodes.path / uuid.uuid4().hex
    path.mkdir()
    yield path
    shutil.rmtree(path, ignore_errors=True)


@pytest.fixture
def index(folder):
    return Index(folder / "index")


@pytest.fixture(scope="module")
def sources(nodes, tmp_path_factory):
    chance = random.Random(21)
    letters = {f"{number}.eml": content for number, content in enumerate(numbered_messages(chance, 60))}
    local = write_files(tmp_path_factory.mktemp("local"), {"inner.txt": prose(chance, 40)})
    subprocess.run(["7z", "a", "packed.7z", "inner.txt"], cwd=local, check=True, capture_output=True,
                   timeout=60)
    folder = write_files(mixed_collection(nodes.path / "sources", seed=3), {
        "sliced.mbox": mbox(numbered_messages(chance, 150)),
        "sliced.zip": zip_of(letters | {"packed.7z": (local / "packed.7z").read_bytes()}),
        "long.tar.gz": tar_gz_of(letters | {"inner.zip": zip_of({"box": mbox(letters.values())})}),
    })
    subprocess.run([BUILD / "tests" / "write-store", folder / "sliced.pst"], input=prose(chance, 60).encode(),
                   check=True, timeout=60)
    return folder


def local_answers(folder, *paths):
    return Index(folder / uuid.uuid4().hex).build(*paths, *PARTS).answers(ASKED)


@pytest.fixture(scope="module")
def expected(tmp_path_factory, sources):
    return local_answers(tmp_path_factory.mktemp("expected"), sources)


def counts_on_every_node(nodes, index, query):
    return {int(output_of("search", index.folder, query, "--count", launcher=nodes.node(number)))
            for number in range(3)}


def test_index_update_reindex_and_export(nodes, folder, index, sources, expected, tmp_path):
    def on_all_nodes(*arguments, first_node):
        run(*arguments, launcher=nodes.mpi(3, first_node))

    on_all_nodes(*index.job(sources, *SETTINGS, "--natives", ranks=None), first_node=0)
    assert counts_on_every_node(nodes, index, "*") == {len(expected["items"])}
    index.assert_answers(expected)

    later = write_files(folder / "later", {"new.txt": "threshed today\n", "old.txt": "withdrawn\n"})
    on_all_nodes(*index.job(sources, later, *SETTINGS, ranks=None), first_node=1)
    assert counts_on_every_node(nodes, index, "threshed OR withdrawn") == {2}
    (later / "old.txt").unlink()
    wait_until(lambda: not any((mount / later.relative_to(nodes.path) / "old.txt").exists()
                               for mount in nodes.mounts), "every client to see the change")
    on_all_nodes(*index.job(sources, later, *SETTINGS, "--prune", ranks=None), first_node=2)
    on_all_nodes("reindex", index.folder, first_node=1)
    assert counts_on_every_node(nodes, index, "threshed OR withdrawn") == {1}
    index.assert_answers(local_answers(tmp_path, sources, later))
    on_all_nodes("verify", index.folder, "--sources", first_node=2)

    local = Index(tmp_path / "index").build(sources, later, *PARTS)
    run("export", index.folder, "serial7 OR threshed", "-o", folder / "VOL001", launcher=nodes.node(2))
    run("export", local.folder, "serial7 OR threshed", "-o", tmp_path / "VOL001")
    wait_until((folder / "VOL001").exists, "the delivery")

    def files_of(delivery):
        return {path.relative_to(delivery): path.read_bytes() for path in delivery.rglob("*")
                if path.is_file() and path.parent != delivery}
    assert files_of(folder / "VOL001") == files_of(tmp_path / "VOL001") != {}


def test_a_server_follows_the_jobs_of_other_nodes(nodes, folder, index):
    notes = write_files(folder / "notes", {"0.txt": "harvest"})
    index.build(notes)
    with Server(index, launcher=nodes.node(2)) as server:
        for number in range(1, 4):
            assert server.total("harvest") == number
            path = write_files(folder / str(number), {"note.txt": f"harvest {number}"})
            index.build(path)
            assert server.total("harvest") == number + 1
            with Process("reindex", index.folder, launcher=nodes.mpi(2)) as job:
                while not job.has_ended():
                    assert len(server.hits("harvest")) == number + 1
                assert job.finish().returncode == 0


@pytest.mark.parametrize("rounds", [3, pytest.param(15, marks=pytest.mark.long)])
def test_an_update_just_after_another_node_has_rebuilt_the_index(nodes, folder, index, rounds):
    notes = write_files(folder / "notes", {f"{number}.txt": f"harvest {number}" for number in range(5)})
    index.build(notes)
    for _ in range(rounds):
        assert output_of("search", index.folder, "harvest", "--count", launcher=nodes.node(2)) == "5\n"
        run("reindex", index.folder, "--ranks", 1, launcher=nodes.node(1))
        index.build(notes, launcher=nodes.node(2))
        assert index.summary["items"] == 5
    assert json_of("verify", index.folder, "--postings")[-1]["ok"]


def names_below(folder):
    return {os.path.join(top, name) for top, _, names in os.walk(folder) for name in names}


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.long] if seed >= QUICK_ROUNDS else [])
                                  for seed in range(100)])
def test_nothing_is_lost_or_doubled_by_kills(nodes, index, sources, expected, seed):
    chance = random.Random(seed)
    arguments = index.job(sources, *SETTINGS, ranks=None)

    def launcher():
        return nodes.mpi(chance.randint(2, 4), first_node=chance.randrange(3))

    def kill_during(phase):
        """Returns whether the kill came before the commit."""
        watched = index.folder / {"reading": "catalog", "merging": "segments"}[phase]
        before, count = names_below(watched), chance.randint(1, 12)
        with Process(*arguments, launcher=launcher()) as job:
            wait_until(lambda: job.has_ended() or len(names_below(watched) - before) >= count, phase)
            assert not job.has_ended() or job.finish().returncode == 0, job.finish().stderr
            if chance.random() < 0.5 and (ranks := job.named("windrow-worker")):
                os.kill(chance.choice(ranks), signal.SIGKILL)
                job.finish()
        return "manifest.json" not in os.listdir(index.folder)

    first_phase = ["reading", "merging"][seed % 2]
    assert any(kill_during(first_phase) or shutil.rmtree(index.folder) for _ in range(10))
    if chance.random() < 0.5:
        kill_during(chance.choice(["reading", "merging"]))
    run(*arguments, launcher=launcher())
    index.assert_answers(expected)
    assert "scratch" not in os.listdir(index.folder)
