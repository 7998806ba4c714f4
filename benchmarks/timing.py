"""Runs a job and accounts for the time of every process that it starts."""

import ctypes
import os
import signal
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass

from commands import BenchmarkError, Command, describe

PR_SET_CHILD_SUBREAPER = 36
POLL_SECONDS = 0.002


@dataclass(frozen=True)
class Timing:
    cpu_seconds: float
    wall_seconds: float


def time_job(command: Command, poll: Callable[[], None] | None = None) -> Timing:
    """Returns when the job's last process has ended, calling `poll` meanwhile.

    Reaps every child of this process, so the caller must have no others.
    """
    _adopt_orphans()
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        leader = _spawn(command, log.fileno())
        cpu_seconds = 0.0
        exit_status = 0
        while True:
            try:
                pid, status, usage = os.wait4(-1, os.WNOHANG if poll else 0)
            except ChildProcessError:
                break
            if pid == 0 and poll:
                poll()
                time.sleep(POLL_SECONDS)
                continue
            cpu_seconds += usage.ru_utime + usage.ru_stime
            if pid == leader:
                exit_status = os.waitstatus_to_exitcode(status)
        wall_seconds = time.perf_counter() - start
        if exit_status != 0:
            log.seek(0)
            last_lines = "\n".join(log.read().decode(errors="replace").splitlines()[-20:])
            raise BenchmarkError(f"{describe(command)} ended with status {exit_status}:\n{last_lines}")
    return Timing(cpu_seconds, wall_seconds)


def _adopt_orphans() -> None:
    """A process's usage covers only the children that it waited for. The rest would take theirs to init."""
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0))) != 0:
        raise BenchmarkError(f"cannot become a subreaper: {os.strerror(ctypes.get_errno())}")


def _spawn(command: Command, log_descriptor: int) -> int:
    redirections = [(os.POSIX_SPAWN_DUP2, log_descriptor, stream) for stream in (1, 2)]
    no_input = (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        return os.posix_spawnp(command[0], tuple(command), os.environ,
                               file_actions=[no_input, *redirections], setsigdef=ignored_by_python)
    except OSError as error:
        raise BenchmarkError(f"cannot start {command[0]}: {error.strerror}") from error
