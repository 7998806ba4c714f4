"""The inputs of the cluster benchmark: single large files, many small ones, and skewed addresses."""

import itertools
import random
import re
import string
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from commands import output_of
from datasets import files_in, made_once, write_file

FILES_IN_FOLDER = 1000
Packer = Callable[[Path, Path], None]


def pack_mbox(folder: Path, target: Path) -> None:
    with target.open("wb") as mbox:
        for file in files_in(folder):
            message = re.sub(rb"\AFrom .*\n", b"", file.read_bytes())
            quoted = re.sub(rb"(?m)^(?=>*From )", b">", message)
            mbox.write(b"From sender@example.org Mon Jan  1 00:00:00 2001\n" + quoted + b"\n\n")


def pack_zip(folder: Path, target: Path) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in files_in(folder):
            archive.writestr(str(file.relative_to(folder)), file.read_bytes())


def pack_tar_gz(folder: Path, target: Path) -> None:
    with tarfile.open(target, "w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as archive:
        archive.add(folder, ".")


def pack_text(folder: Path, target: Path) -> None:
    with target.open("w", encoding="utf-8") as text:
        for file in files_in(folder):
            text.write(file.read_text("utf-8", "replace"))


def packed(folder: Path, suffix: str, pack: Packer) -> Path:
    """All of the folder as one file."""
    def fill(place: Path) -> None:
        place.mkdir()
        pack(folder, place / f"all.{suffix}")

    return made_once(folder.with_name(f"{folder.name}-{suffix}"), fill) / f"all.{suffix}"


def grown_pst(work: Path, shared: Path, messages: int) -> Path:
    """A real store, with one of its messages listed many times."""
    def fill(place: Path) -> None:
        place.mkdir()
        output_of([shared / "grow-pst", shared / "corpus/files/pst/testPST.pst", place / "all.pst",
                   f"--messages={messages}"])

    return made_once(work / "data" / f"pst-{messages}", fill) / "all.pst"


def _zipf_words(generator: random.Random, count: int) -> Callable[[int], list[str]]:
    words = ["".join(generator.choices(string.ascii_lowercase, k=generator.randint(3, 9)))
             for _ in range(count)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, count + 1)))
    return lambda wanted: generator.choices(words, cum_weights=weights, k=wanted)


def small_files(work: Path, count: int) -> Path:
    """Generated: twelve words and a serial number in each."""
    def fill(folder: Path) -> None:
        draw = _zipf_words(random.Random(1), 50_000)
        for number in range(count):
            path = folder / f"{number // FILES_IN_FOLDER:04}" / f"{number}.txt"
            if number % FILES_IN_FOLDER == 0:
                path.parent.mkdir(parents=True)
            path.write_text(f"serial{number} {' '.join(draw(12))}\n")

    return made_once(work / "data" / f"small-{count}", fill)


def skewed_addresses(work: Path, count: int) -> Path:
    """Generated: half of the addresses start with "mar" and a quarter with "www", and domains follow Zipf."""
    def fill(folder: Path) -> None:
        generator = random.Random(2)
        draw_names, draw_domains = _zipf_words(generator, 200_000), _zipf_words(generator, 2000)
        lines_in_file = 20_000
        for number in range(count // lines_in_file):
            starts = generator.choices(["mar", "mar", "www", ""], k=lines_in_file)
            names, domains = draw_names(lines_in_file), draw_domains(lines_in_file)
            lines = [f"{start}{name}{generator.randrange(100)}@{domain}.org\n"
                     for start, name, domain in zip(starts, names, domains)]
            write_file(folder / f"{number}.txt", "".join(lines).encode())

    return made_once(work / "data" / f"skewed-{count}", fill)
