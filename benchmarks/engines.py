"""How each indexer is set up, run and asked. A phrase is one or more lower-case words, one space apart."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from commands import BenchmarkError, Command, output_of
from datasets import files_in

PEER_SOURCES = Path(__file__).resolve().parent / "peers"
JAR_FOLDER = Path("/usr/share/java")


class Engine(ABC):
    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def prepare_job(self, data: Path, index: Path) -> Command:
        """Puts any settings into the empty folder `index`, and returns the command to time."""

    @abstractmethod
    def count_files(self, index: Path) -> int:
        """How many input files were indexed as what they are: text as text, mail as mail."""

    @abstractmethod
    def count_hits(self, index: Path, phrase: str) -> int: ...


class Windrow(Engine):
    def __init__(self, program: Path, item_kind: str | None, options: Sequence[str] = ()) -> None:
        if not program.is_file():
            raise BenchmarkError(f"cannot find {program}; build it, or name it with --windrow")
        self._program = program
        self._item_kind = item_kind
        self._options = options

    def version(self) -> str:
        """The checkout's commit need not be the one that the program was built from."""
        built = datetime.fromtimestamp(self._program.stat().st_mtime, timezone.utc)
        return f"{self._program}, built {built.isoformat(timespec='seconds')}"

    def prepare_job(self, data: Path, index: Path) -> Command:
        return [self._program, "index", data, "-o", index / "windrow", *self._options]

    def count_files(self, index: Path) -> int:
        listing = output_of([self._program, "items", index / "windrow", "--json", "--fields", "source,kind"])
        items = map(json.loads, listing.splitlines())
        return len({item["source"] for item in items if self._item_kind in (None, item["kind"])})

    def count_hits(self, index: Path, phrase: str) -> int:
        query = f'"{phrase}"' if " " in phrase else phrase
        return int(output_of([self._program, "search", index / "windrow", query, "--count"]))


class Library(Engine):
    """An indexing library behind one of the small programs in peers/."""

    def __init__(self, driver: Command) -> None:
        self._driver = driver

    def version(self) -> str:
        return output_of([*self._driver, "version"]).strip()

    def prepare_job(self, data: Path, index: Path) -> Command:
        return [*self._driver, "index", data, index]

    def count_files(self, index: Path) -> int:
        return int(output_of([*self._driver, "documents", index]))

    def count_hits(self, index: Path, phrase: str) -> int:
        return int(output_of([*self._driver, "hits", index, phrase]))


def build_cpp_peer(target: str, work: Path, *variables: str) -> Library:
    build = work / "peers"
    output_of(["cmake", "-S", PEER_SOURCES, "-B", build, "-DCMAKE_BUILD_TYPE=Release"])
    output_of(["cmake", "--build", build, "--target", target])
    return Library(["env", *variables, build / target])


def java_peer(name: str, work: Path, *other_jars: str) -> Command:
    """Builds a class of peers/ against Lucene 8, and returns the command that runs it."""
    jars = []
    for start in "lucene-core-8", *other_jars:
        jar = max(JAR_FOLDER.glob(f"{start}*.jar"), default=None)
        if jar is None:
            raise BenchmarkError(f"cannot find {start} in {JAR_FOLDER}; see benchmarks/packages.txt")
        jars.append(str(jar))
    classes = work / "peers" / "classes"
    output_of(["javac", "-cp", ":".join(jars), "-d", classes, PEER_SOURCES / f"{name}.java"])
    # The default collector spends CPU time on short pauses, which a batch job does not need.
    return ["java", "-XX:+UseSerialGC", "-cp", ":".join([*jars, str(classes)]), name]


def build_lucene_peer(work: Path) -> Library:
    return Library(java_peer("LucenePeer", work))


@dataclass(frozen=True)
class Recoll(Engine):
    settings: str = ""
    reads_mail: bool = True

    def version(self) -> str:
        return output_of(["recollindex", "-h"]).rpartition("Recoll version:")[2].strip()

    def prepare_job(self, data: Path, index: Path) -> Command:
        (index / "recoll.conf").write_text(f'topdirs = "{data}"\nloglevel = 1\n{self.settings}')
        if self.reads_mail:
            # By their names, the messages would pass for plain text.
            (index / "mimemap").write_text(".txt = message/rfc822\n")
        # Its filters need Debian's Python.
        return ["env", "PATH=/usr/bin:/bin", "recollindex", "-c", index]

    def count_files(self, index: Path) -> int:
        urls = set(self._urls_of_hits(index, "mime:message/rfc822" if self.reads_mail else "dir:/"))
        return sum(Path(url.removeprefix("file://")).is_file() for url in urls)

    def count_hits(self, index: Path, phrase: str) -> int:
        return len(self._urls_of_hits(index, f'"{phrase}"'))

    @staticmethod
    def _urls_of_hits(index: Path, query: str) -> list[str]:
        """Lists them all, because the total that recollq prints is an estimate."""
        return output_of(["recollq", "-c", index, "-b", "-n", "0-1000000", query]).splitlines()


@dataclass(frozen=True)
class Notmuch(Engine):
    """Reads the files as they are: it accepts a leading From line in a file of just one message."""

    settings: str = ""

    def version(self) -> str:
        return output_of(["notmuch", "--version"]).strip()

    def prepare_job(self, data: Path, index: Path) -> Command:
        (index / "config").write_text(f"[database]\npath={index}\nmail_root={data}\n{self.settings}")
        return self._command(index, "new", "--quiet", "--no-hooks")

    def count_files(self, index: Path) -> int:
        return self._count(index, "*")

    def count_hits(self, index: Path, phrase: str) -> int:
        # Quotes turn stemming off.
        return self._count(index, f'"{phrase}"')

    def _count(self, index: Path, query: str) -> int:
        # Counts files, because notmuch folds those with the same Message-ID into one message.
        return int(output_of(self._command(index, "count", "--output=files", query)))

    @staticmethod
    def _command(index: Path, *arguments: str) -> Command:
        return ["notmuch", f"--config={index / 'config'}", *arguments]


class Tesseract(Engine):
    """Only recognises the pages. One process with one thread is its cheapest way."""

    def version(self) -> str:
        return output_of(["tesseract", "--version"]).splitlines()[0]

    def prepare_job(self, data: Path, index: Path) -> Command:
        (index / "pages").write_text("".join(f"{path}\n" for path in files_in(data)))
        return ["env", "OMP_THREAD_LIMIT=1", "tesseract", index / "pages", index / "text"]

    def count_files(self, index: Path) -> int:
        return len(self._pages(index))

    def count_hits(self, index: Path, phrase: str) -> int:
        pattern = re.compile(r"\b" + r"\W+".join(phrase.split()) + r"\b", re.IGNORECASE)
        return sum(bool(pattern.search(page)) for page in self._pages(index))

    @staticmethod
    def _pages(index: Path) -> list[str]:
        return (index / "text.txt").read_text().split("\f")
