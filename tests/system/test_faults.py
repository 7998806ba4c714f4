"""Seeded rounds of faults, each followed by the same command with any number of ranks.

In the end the index must answer just as that of one undisturbed rank, which slices and shares nothing.
"""

import contextlib
import os
import random
import shutil
import signal
import subprocess

import pytest

from program import BUILD, Index, Process, run, settings, wait_until
from samples import QUERIES, mbox, mixed_collection, numbered_messages, prose, tar_gz_of, write_files, zip_of

# Snippets may depend on where a text is cut into parts.
PARTS = settings("work", part_size="4K")
SETTINGS = [*PARTS, *settings("work", segment_words=30_000, slice_size="16K", batch_files=8)]
QUICK_ROUNDS = 4
IN_NAMESPACE = ["unshare", "--map-root-user", "--mount", "sh", "-c"]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    chance = random.Random(11)

    def messages(count):
        return {f"{number}.eml": content for number, content in enumerate(numbered_messages(chance, count))}

    folder = write_files(mixed_collection(tmp_path_factory.mktemp("sources"), seed=2), {
        "sliced.mbox": mbox(numbered_messages(chance, 150)),
        "sliced.zip": zip_of(messages(100) | {"long.txt": prose(chance, 500)}),
        "long.tar.gz": tar_gz_of(messages(100) | {"inner.zip": zip_of({"box": mbox(messages(60).values())})}),
        "long.txt": prose(chance, 2000),
    })
    subprocess.run([BUILD / "tests" / "write-store", folder / "sliced.pst"],
                   input=prose(chance, 100).encode(), check=True, timeout=60)
    return folder


@pytest.fixture(scope="module")
def expected(tmp_path_factory, sources):
    undisturbed = Index(tmp_path_factory.mktemp("undisturbed") / "index")
    return undisturbed.build(sources, *PARTS).answers(QUERIES[3:6])


def files_in(folder):
    return {os.path.join(top, name) for top, _, names in os.walk(folder) for name in names}


def assert_done_or_says(result, cause):
    assert result.returncode == 0 or (result.returncode == 1 and cause in result.stderr), result.stderr


class Round:
    def __init__(self, seed, sources, index):
        self.chance = random.Random(seed)
        self.sources = sources
        self.index = index

    def command(self):
        return self.index.job(self.sources, *SETTINGS, ranks=self.chance.randint(1, 4))

    @contextlib.contextmanager
    def running(self, phase):
        """Gives the job at a moment in that phase, unless it ends first."""
        folder = self.index.folder / {"reading": "catalog", "merging": "segments"}[phase]
        before, count = files_in(folder), self.chance.randint(1, 16)
        with Process(*self.command()) as job:
            wait_until(lambda: job.has_ended() or len(files_in(folder) - before) >= count, phase)
            yield job

    def kill_a_rank(self, phase):
        share = self.chance.random()
        with self.running(phase) as job, contextlib.suppress(ProcessLookupError, IndexError):
            ranks = job.named("windrow-worker")
            os.kill(ranks[int(share * len(ranks))], signal.SIGKILL)
            job.finish()

    def kill_all(self, phase):
        with self.running(phase):
            pass

    def stop(self, phase):
        with self.running(phase) as job:
            job.popen.send_signal(signal.SIGUSR1)
            # It may come when the job is done, or when mpirun is.
            assert job.finish().returncode in (75, 0, -signal.SIGUSR1)

    def run_with_fault(self, calls, fault, most):
        """The fault meets each process at a seeded one of these system calls, and at all that follow."""
        launcher = ["strace", "--follow-forks", "--output=/dev/null", f"--trace={calls}",
                    f"--inject={calls}:{fault}:when={self.chance.randint(2, most)}+"]
        return run(*self.command(), launcher=launcher, status=None)

    def kill_in_a_commit(self, _):
        self.run_with_fault("fsync,fdatasync,rename,renameat,renameat2", "signal=KILL", 60)

    def pass_a_quota(self, _):
        result = self.run_with_fault("pwrite64,fsync,fdatasync", "error=EDQUOT", 200)
        assert_done_or_says(result, "quota")

    def fill_the_disk(self, _):
        """The index moves to a small disk for one job. Where no disk can be mounted, nothing happens."""
        folder = self.index.folder
        folder.mkdir(exist_ok=True)
        used = sum(os.path.getsize(path) + 4096 for path in files_in(folder))
        size = used + self.chance.randint(50, 4000) * 1024
        mount = f"mount -t tmpfs -o size={size},mode=700 none index"
        if subprocess.run([*IN_NAMESPACE, mount], cwd=folder.parent, capture_output=True,
                          timeout=60).returncode != 0:
            return
        script = (f'cp -a index old && {mount} && cp -a old/. index || exit 9; "$0" "$@"; status=$?; '
                  "cp -a index new; exit $status")
        result = run(*self.command(), launcher=[*IN_NAMESPACE, script], cwd=folder.parent, status=None)
        assert_done_or_says(result, "No space")
        shutil.rmtree(folder.with_name("old"))
        shutil.rmtree(folder)
        folder.with_name("new").rename(folder)

    def is_done(self):
        return (self.index.folder / "manifest.json").exists()


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.long] if seed >= QUICK_ROUNDS else [])
                                  for seed in range(100)])
def test_nothing_is_lost_or_doubled(sources, expected, index, seed):
    each = Round(seed, sources, index)
    # Every round starts with a kill that lands, and these go by turns.
    for _ in range(20):
        [each.kill_a_rank, each.kill_all][seed // 2 % 2](["reading", "merging"][seed % 2])
        if not each.is_done():
            break
        shutil.rmtree(index.folder)
    assert index.folder.exists(), "every job outran its kill"

    others = [each.pass_a_quota, each.fill_the_disk, each.kill_in_a_commit, each.stop, each.kill_a_rank,
              each.kill_all]
    for fault in [others[seed % len(others)], *each.chance.sample(others, each.chance.randint(0, 1))]:
        fault(each.chance.choice(["reading", "merging"]))
    run(*each.command())
    index.assert_answers(expected)
    assert not (index.folder / "scratch").exists()
