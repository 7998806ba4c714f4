"""Runs Windrow's programs as a user would, and reads what they print."""

import collections
import contextlib
import json
import os
import pty
import select
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import h5py

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WINDROW_BUILD", CHECKOUT / "build")).resolve()
WINDROW = BUILD / "bin" / "windrow"
TIMEOUT_SECONDS = 300
FILE_TIMES = ("modified", "created", "accessed")
FRESH_DAYS = tuple(time.strftime("%F", time.gmtime(time.time() + days * 86_400)) for days in (-1, 0, 1))
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.002)


def copy_programs(folder, parser=BUILD / "bin" / "windrow-parser", with_modules=True):
    """Returns the copy of `windrow`, which starts the worker and the parser that lie beside it."""
    programs = folder / "bin"
    programs.mkdir()
    shutil.copy(BUILD / "bin" / "windrow-worker", programs)
    shutil.copy(BUILD / "bin" / "windrow-office", programs)
    shutil.copy(parser, programs / "windrow-parser")
    shutil.copytree(BUILD / "lib", folder / "lib")
    for library in (folder / "lib" / "windrow").iterdir():
        if not with_modules and library.name != "windrow-read-guard.so":
            library.unlink()
    return Path(shutil.copy(WINDROW, programs))


class Process:
    """A command in a Unix session of its own, by which all that it starts can be found and ended."""

    def __init__(self, *arguments, program=WINDROW, launcher=(), env=None, **popen_options):
        # A killed Open MPI leaves files behind, and two that start at once race for one folder.
        self._litter = tempfile.TemporaryDirectory()
        os.chmod(self._litter.name, 0o1777)
        litter = dict.fromkeys(["TMPDIR", "OMPI_MCA_btl_vader_backing_directory"], self._litter.name)
        self._stdout, self._stderr = tempfile.TemporaryFile(), tempfile.TemporaryFile()
        streams = {"stdin": subprocess.DEVNULL, "stdout": self._stdout, "stderr": self._stderr}
        self.popen = subprocess.Popen([str(word) for word in [*launcher, program, *arguments]],
                                      env=os.environ | litter | (env or {}), start_new_session=True,
                                      **streams | popen_options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._stdout.close()
        self._stderr.close()
        self._litter.cleanup()

    def members(self):
        """The name of each living process, by its id."""
        names = {}
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(ProcessLookupError, FileNotFoundError, PermissionError):
                if os.getsid(int(pid)) == self.popen.pid:
                    head, _, tail = Path("/proc", pid, "stat").read_text().rpartition(") ")
                    if tail[0] not in "ZX":
                        names[int(pid)] = head.partition("(")[2]
        return names

    def named(self, name):
        return sorted(pid for pid, found in self.members().items() if found == name)

    def has_ended(self):
        return self.popen.poll() is not None

    def wait_for(self, condition, what):
        wait_until(lambda: condition() or self.has_ended(), what)
        assert not self.has_ended(), f"the job ended before {what}: {self.finish().stderr}"

    def kill(self):
        while members := self.members():
            # Parsers go last, so that no rank lives to record their death as an item's fault.
            for pid in sorted(members, key=lambda pid: members[pid] == "windrow-parser"):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        self.popen.wait()

    def finish(self):
        self.popen.wait(TIMEOUT_SECONDS)
        wait_until(lambda: not self.members(), "the command's own processes to end")
        self._stdout.seek(0)
        self._stderr.seek(0)
        return subprocess.CompletedProcess(self.popen.args, self.popen.returncode, self._stdout.read(),
                                           self._stderr.read().decode())


def run(*arguments, status=0, **options):
    """Standard output comes as bytes and standard error as text. A status of None accepts any."""
    with Process(*arguments, **options) as process:
        result = process.finish()
    assert status in (None, result.returncode), f"{result.args} gave {result.returncode}: {result.stderr}"
    return result


def output_of(*arguments, **options):
    return run(*arguments, **options).stdout.decode()


def without_fresh_times(answer):
    """A test's files have the time of their writing, which differs from one copy to the next. So an item's
    file times are dropped, unless the test has set them to an earlier day."""
    if isinstance(meta := answer.get("meta"), dict):
        answer["meta"] = {name: value for name, value in meta.items()
                          if name not in FILE_TIMES or not str(value).startswith(FRESH_DAYS)}
    return answer


def json_of(*arguments, **options):
    lines = output_of(*arguments, "--json", **options).split("\n")
    assert lines.pop() == ""
    return [json.loads(line, object_hook=without_fresh_times) for line in lines]


def refusal(*arguments, status, **options):
    """The one line with which a command fails."""
    result = run(*arguments, status=status, **options)
    assert result.stdout == b""
    assert result.stderr.startswith("windrow: ") and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def on_terminal(*arguments, status=0):
    """All that a command writes to a terminal."""
    screen, terminal = pty.openpty()
    shown = b""
    with open(screen, "rb", 0) as reader, Process(*arguments, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        # Linux reports the closing of a terminal as an error.
        with contextlib.suppress(OSError):
            while select.select([reader], [], [], TIMEOUT_SECONDS)[0] and (piece := reader.read(65536)):
                shown += piece
        assert process.finish().returncode == status, shown
    return shown.decode()


def on_ranks_with_tags(tags_of_ranks, arguments, program=WINDROW):
    """What mpirun takes to start one rank for each list of tags."""
    # Debian 13's mpirun crashes on several commands joined by ":".
    cases = "".join(f"{rank}) tags='{tags}';; " for rank, tags in enumerate(tags_of_ranks))
    script = f'case $OMPI_COMM_WORLD_RANK in {cases}esac; exec "$@" --tags "$tags"'
    return [*MPIRUN[1:], "-n", len(tags_of_ranks), "sh", "-c", script, "sh", program, *arguments]


def settings(section, **values):
    return [f"--set={section}.{key}={value}" for key, value in values.items()]


class Index:
    def __init__(self, folder):
        self.folder = folder
        self.summary = None

    def job(self, *arguments, ranks=1):
        return ["index", *arguments, "-o", self.folder, *(["--ranks", ranks] if ranks else [])]

    def build(self, *arguments, ranks=1, **options):
        [self.summary] = json_of(*self.job(*arguments, ranks=ranks), **options)
        return self

    def items(self, *options):
        return json_of("items", self.folder, *options)

    def by_path(self):
        items = self.items()
        found = {item["path"]: item for item in items}
        assert len(found) == len(items)
        return found

    def statuses(self):
        return {path: item["status"] for path, item in self.by_path().items()}

    def search(self, query, *options):
        return json_of("search", self.folder, query, "--limit", 0, *options)

    def paths(self, query):
        return sorted(hit["path"] for hit in self.search(query, "--fields", "path"))

    def count(self, query):
        return int(output_of("search", self.folder, query, "--count"))

    def email(self, pattern, *options):
        return json_of("email", self.folder, pattern, *options)

    def text(self, item):
        return output_of("show", self.folder, item["id"], "--text")

    def native(self, item):
        return run("show", self.folder, item["id"], "--native").stdout

    def segments(self):
        return json.loads((self.folder / "manifest.json").read_text())["segments"]

    def merged_runs(self):
        """The names of the runs in the index's segments, also of those whose files were joined."""
        records = [json.loads((self.folder / "segments" / each["name"] / "segment.json").read_text())
                   for each in self.segments()]
        return {name for each in records
                for name in [*each["joined_runs"], *(run["name"] for run in each["runs"])]}

    def runs(self):
        """The committed runs that wait in the default scratch folder."""
        try:
            return sorted(self.folder.glob("scratch/*/*.h5"))
        except FileNotFoundError:
            return []

    def assert_whole(self):
        assert json_of("verify", self.folder, "--postings")[-1]["ok"]

    def answers(self, queries):
        """All that a user can learn from the index, for comparing it with another."""
        return {"items": self.items(), "texts": self.items("--fields", "id,text"),
                "lines": self.email("@*.org"),
                **{query: self.search(query, "--fields", "id,score,snippet") for query in queries}}

    def assert_answers(self, expected):
        found = self.answers(list(expected)[3:])
        for question, answer in expected.items():
            # One entry at a time, as pytest takes minutes to show how two long lists differ.
            for found_entry, entry in zip(found[question], answer):
                assert found_entry == entry, question
            assert len(found[question]) == len(answer), question
        self.assert_whole()

    def ranks_by_path(self, parts=None):
        """For each path, the ranks that made its rows. A run is named after its job, rank and number.
        Runs that were joined give None."""
        ranks = collections.defaultdict(set)
        for part in self.folder.glob("catalog/*.h5") if parts is None else parts:
            with h5py.File(part) as catalog:
                cuts, paths = catalog["path_offsets"][:], catalog["path_bytes"][:].tobytes()
            _, rank, *number = part.stem.split("-")
            for start, end in zip(cuts, cuts[1:]):
                ranks[paths[start:end].decode()].add(int(rank) if number else None)
        return ranks

    def status(self):
        [status] = json_of("status", self.folder)
        return status
