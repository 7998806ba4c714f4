"""Jobs are MPI programs, so they run apart from Python, through the command `windrow`."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from typing import Any

from ._native import Error, UsageError

Place = str | os.PathLike[str]
USAGE_STATUS = 2


def absolute(place: Place) -> str:
    """An absolute path cannot be taken for an option."""
    text = os.fspath(place)
    return text if "://" in text else os.path.abspath(text)


class Job:
    """A running command, such as `Job("cluster", "case.index", "--clusters=20")`."""

    def __init__(self, *arguments: Place) -> None:
        program = shutil.which(os.environ.get("WINDROW", "windrow"))
        if program is None:
            raise Error("jobs need the program windrow: put it on the PATH, or its path in WINDROW")
        self._output, self._messages = tempfile.TemporaryFile(), tempfile.TemporaryFile()
        self._process = subprocess.Popen([program, *arguments, "--json"], stdin=subprocess.DEVNULL,
                                         stdout=self._output, stderr=self._messages)

    def is_running(self) -> bool:
        return self._process.poll() is None

    def cancel(self) -> None:
        """The same job resumes when it is started again."""
        self._process.terminate()
        self._process.wait()

    def wait(self) -> dict[str, Any]:
        """The last line that the command prints with --json, which for most jobs is the summary."""
        status = self._process.wait()
        self._output.seek(0)
        self._messages.seek(0)
        if status != 0:
            message = self._messages.read().decode(errors="replace").strip()
            raise (UsageError if status == USAGE_STATUS else Error)(message
                                                                    or f"the job's status is {status}")
        return dict(json.loads(self._output.readlines()[-1]))


def start_job(sources: Place | Iterable[Place], index: Place, *, job: Place | None = None,
              settings: Mapping[str, bool | int | str] | None = None, ranks: int | None = None) -> Job:
    """Starts `windrow index`. `settings` are as for --set, such as {"records.json": True}."""
    places = [sources] if isinstance(sources, (str, os.PathLike)) else sources
    options = [f"--set={key}={str(value).lower() if isinstance(value, bool) else value}"
               for key, value in (settings or {}).items()]
    if job is not None:
        options.append(f"--job={os.fspath(job)}")
    if ranks is not None:
        options.append(f"--ranks={ranks}")
    return Job("index", *map(absolute, places), "-o", absolute(index), *options)
