"""Runs the programs whose time does not count: downloads, builds and queries."""

import shlex
import subprocess
from pathlib import Path

Command = list[str | Path]


class BenchmarkError(Exception):
    """A failure that the user can act on, shown without a traceback."""


def describe(command: Command) -> str:
    return shlex.join(str(word) for word in command)


def output_of(command: Command, folder: Path | None = None) -> str:
    try:
        result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True,
                                encoding="utf-8", errors="replace")
    except FileNotFoundError as error:
        raise BenchmarkError(f"cannot find {command[0]}; see benchmarks/packages.txt") from error
    if result.returncode != 0:
        complaint = (result.stderr or result.stdout).strip()
        raise BenchmarkError(f"{describe(command)} ended with status {result.returncode}:\n{complaint}")
    return result.stdout
