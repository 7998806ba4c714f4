"""Generated dumps, with the skew of real ones: a few names and domains are most of the addresses."""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BATCH_ROWS = 10_000
COMMON_NAMES = "maria mark martin john david anna michael james info admin alex chris mary marco".split()
COMMON_DOMAINS = "gmail.com yahoo.com hotmail.com mail.ru outlook.com aol.com web.de qq.com".split()
ENDINGS = ["com"] * 6 + "net org de ru co.uk fr it com.br edu".split()
# Each is in one row of every dump. No other address starts as the second does.
COMMON_PREFIX_ADDRESS = "maria.planted@gmail.com"
RARE_PREFIX_ADDRESS = "zzq.planted@gmail.com"
CSV_ROW = ("", ",", ",", ",", ",", "\n")
JSON_OBJECT = ('{"id":', ',"email":"', '","password":"', '","ip":"', '","joined":"', '"},')


class Pool:
    """Pieces of rows, to draw evenly or by Zipf's law."""

    def __init__(self, pieces: Iterable[str], exponent: float = 0) -> None:
        self.pieces: NDArray[Any] = np.array(list(pieces), dtype=object)
        weights = np.arange(1, len(self.pieces) + 1) ** -float(exponent)
        self._shares = np.cumsum(weights) / weights.sum() if exponent else None

    def draw(self, generator: np.random.Generator, count: int) -> NDArray[Any]:
        chosen = (generator.integers(len(self.pieces), size=count) if self._shares is None
                  else np.searchsorted(self._shares[:-1], generator.random(count)))
        drawn: NDArray[Any] = self.pieces[chosen]
        return drawn


def _pools(marks: Sequence[str]) -> list[Pool]:
    source = random.Random(1)
    syllables = [start + vowel for start in "b c d f g h j k l m n p r s t v w ch st".split()
                 for vowel in "a e i o u an er il".split()]

    def words(count: int) -> list[str]:
        return ["".join(source.choices(syllables, k=source.randint(2, 3))) for _ in range(count)]

    numbers = [""] * 4000 + [str(number) for number in [*range(100)] * 20 + [*range(4000)]] + ["+shop"] * 50
    domains = COMMON_DOMAINS + [f"{word}.{source.choice(ENDINGS)}" for word in words(300_000)]
    halves = [f"{source.getrandbits(24):06x}" for _ in range(200_000)]
    pairs = [f"{high}.{low}" for high in range(256) for low in range(256)]
    return [
        Pool((marks[1] + name for name in COMMON_NAMES + words(20_000)), 0.9),
        Pool((source.choice([".", ".", "_", ""]) + word for word in words(200_000)), 0.6),
        Pool(numbers),
        Pool(("@" + domain + marks[2] for domain in domains), 1.2),
        Pool(halves),
        Pool(half + marks[3] for half in halves),
        Pool(pair + "." for pair in pairs),
        Pool(pair + marks[4] for pair in pairs),
        Pool(f"{year}-{month:02}-{day:02}{marks[5]}"
             for year in range(2005, 2025) for month in range(1, 13) for day in range(1, 29)),
    ]


def _batches(rows: int, marks: Sequence[str]) -> Iterator[bytes]:
    pools = _pools(marks)
    generator = np.random.default_rng(1)
    thousands = Pool(marks[0] + str(number + 1) for number in range(rows // 1000 + 1)).pieces
    units = Pool(f"{number:03}" for number in range(1000)).pieces
    for first in range(0, rows, BATCH_ROWS):
        ids = np.arange(first, min(first + BATCH_ROWS, rows))
        table = np.column_stack([thousands[ids // 1000], units[ids % 1000],
                                 *(pool.draw(generator, len(ids)) for pool in pools)])
        if first <= rows // 2 < first + BATCH_ROWS:
            for row, address in (0, COMMON_PREFIX_ADDRESS), (-1, RARE_PREFIX_ADDRESS):
                table[row, 2:6] = [marks[1] + address + marks[2], "", "", ""]
        yield "".join(table.ravel().tolist()).encode()


def generated_dump(folder: Path, rows: int, as_json: bool = False) -> Path:
    """CSV with a header, or a JSON array on one line. Each row has one address. It is kept for reuse."""
    path = folder / f"generated-{rows}.{'json' if as_json else 'csv'}"
    if not path.exists():
        unfinished = path.with_suffix(".new")
        with unfinished.open("wb") as file:
            file.write(b"[" if as_json else b"id,email,password,ip,joined\n")
            file.writelines(_batches(rows, JSON_OBJECT if as_json else CSV_ROW))
            if as_json:
                file.seek(-1, 1)
                file.write(b"]")
        unfinished.rename(path)
    return path
