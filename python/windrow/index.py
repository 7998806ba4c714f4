"""An open index."""

import csv
import os
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _native
from ._native import Hit, Item, UsageError
from .jobs import Job, Place, absolute

if TYPE_CHECKING:
    from pandas import DataFrame

    from .matrix import TermMatrix

ORDERS = {"relevance": 0, "newest": 1, "oldest": 2}
ALL_HITS = 2**64 - 1
ITEM_KEYS = frozenset(name for name in vars(Item) if not name.startswith("_"))


@dataclass(frozen=True)
class Query:
    """A query with the options of `windrow search`. Where none is needed, a string will do."""

    text: str
    within: str | Sequence[str] = ()
    syntax: Literal["windrow", "dtsearch"] = "windrow"
    timezone: str = "UTC"
    unique: bool = False


class Term(NamedTuple):
    term: str
    documents: int
    occurrences: int


class AddressRecord(NamedTuple):
    address: str
    record: str
    number: int
    id: str


def to_native(query: str | Query) -> _native.Query:
    if isinstance(query, str):
        return _native.Query(query, (), False, "UTC", False)
    if query.syntax not in ("windrow", "dtsearch"):
        raise UsageError(f"syntax is windrow or dtsearch, not {query.syntax!r}")
    return _native.Query(query.text, [query.within] if isinstance(query.within, str) else query.within,
                         query.syntax == "dtsearch", query.timezone, query.unique)


class Index:
    """The commit that was the latest when it was opened. Calls from several threads take turns."""

    def __init__(self, folder: Place) -> None:
        self.folder = absolute(folder)
        self.reopen()

    def reopen(self) -> None:
        """Moves on to the latest commit, as is needed after a job."""
        self._index = _native.Index(os.fsencode(self.folder))
        for warning in self._index.warnings():
            warnings.warn(warning, stacklevel=2)

    def __len__(self) -> int:
        return self._index.size()

    def __getitem__(self, id: str) -> Item:
        if (item := self._index.find(id)) is None:
            raise KeyError(id)
        return item

    def __contains__(self, id: str) -> bool:
        return self._index.find(id) is not None

    def __iter__(self) -> Iterator[Item]:
        return self.items()

    def children(self, id: str) -> list[Item]:
        return self._index.children(id)

    def text(self, id: str) -> str:
        return self._index.text(id)

    def count(self, query: str | Query) -> int:
        return self._index.count(to_native(query))

    def search(self, query: str | Query, limit: int | None = 10, *, start: int = 0,
               order: Literal["relevance", "newest", "oldest"] = "relevance",
               snippets: bool = True) -> list[Hit]:
        """A limit of None or 0 gives all hits."""
        if order not in ORDERS:
            raise UsageError(f"order is one of {', '.join(ORDERS)}, not {order!r}")
        return self._index.search(to_native(query), start, limit or ALL_HITS, ORDERS[order], snippets)

    def items(self, query: str | Query = "*", also: Sequence[str] = ()) -> Iterator[Item]:
        """Spans, cluster, language and reading_level are in an item's meta only if `also` names them."""
        hits = self._index.select(to_native(query))
        return (hits.item(number, also) for number in range(hits.size()))

    def texts(self, query: str | Query = "*") -> Iterator[tuple[str, str]]:
        """Each hit's id and text."""
        hits = self._index.select(to_native(query))
        return ((hits.id(number), hits.text(number)) for number in range(hits.size()))

    def frame(self, query: str | Query = "*",
              fields: Sequence[str] = ("path", "kind", "type", "size", "status")
              ) -> "DataFrame":
        """A row for each hit, by id. A field is an attribute of Item, a name in its meta, or `text`."""
        from pandas import DataFrame

        known = self._index.fields()
        names = [name.removeprefix("meta.") for name in fields]
        if unknown := set(names) - ITEM_KEYS - set(known) - {"text"}:
            raise UsageError(f"this index has no field {min(unknown)}")
        hits = self._index.select(to_native(query))

        def read_cell(number: int, item: Item, field: str, name: str) -> Any:
            if field in ITEM_KEYS:
                return getattr(item, field)
            if field == "text":
                return hits.text(number)
            kind, repeats = known.get(name, ("", False))
            values = [float(value) if kind == "number" else value for value in item.meta.get(name, ())]
            return values if repeats else values[0] if values else None

        ids, rows = [], []
        for number in range(hits.size()):
            item = hits.item(number, names)
            ids.append(item.id)
            rows.append([read_cell(number, item, field, name) for field, name in zip(fields, names)])
        return DataFrame(rows, index=ids, columns=list(fields)).rename_axis("id")

    def addresses(self, pattern: str, limit: int | None = None) -> list[AddressRecord]:
        """The records that `windrow email` prints for a pattern such as "@example.org"."""
        found: list[AddressRecord] = []

        def take(address: str, record: str, number: int, id: str) -> bool:
            found.append(AddressRecord(address, record, number, id))
            return len(found) != limit

        for warning in self._index.for_each_address(pattern, take):
            warnings.warn(warning, stacklevel=2)
        return found

    def terms(self, query: str | Query = "*", limit: int | None = None, *, words: int = 1, field: str = "",
              stop_words: bool = True) -> list[Term]:
        """As `windrow terms`: the commonest first."""
        return list(map(Term._make,
                        self._index.select(to_native(query)).terms(words, field, stop_words, limit or 0)))

    def matrix(self, query: str | Query = "*", *, words: int = 1, field: str = "", stop_words: bool = True,
               least_documents: int = 1) -> "TermMatrix":
        """A SciPy matrix of counts, whose rows are in the order of items() and frame()."""
        from .matrix import TermMatrix

        hits = self._index.select(to_native(query))
        terms, *arrays = hits.matrix(words, field, stop_words, least_documents)
        matrix = TermMatrix(tuple(arrays), shape=(hits.size(), len(terms)))
        matrix.ids = [hits.id(number) for number in range(hits.size())]
        matrix.terms = terms
        return matrix

    def write_columns(self, columns: "Mapping[str, Mapping[str, object]] | DataFrame") -> None:
        """Stores values by field and id as `windrow annotate --import` does. None and NaN are no value."""
        cells = {name: {id: value for id, value in values.items() if value is not None and value == value}
                 for name, values in columns.items()}
        with tempfile.NamedTemporaryFile("w", suffix=".csv", encoding="utf-8", newline="") as table:
            writer = csv.writer(table)
            writer.writerow(["id", *cells])
            for id in dict.fromkeys(id for _, values in columns.items() for id in values.keys()):
                writer.writerow([id, *(values.get(id) for values in cells.values())])
            table.flush()
            Job("annotate", self.folder, f"--import={table.name}", "--ranks=1").wait()
        self.reopen()


def open(folder: Place) -> Index:
    return Index(folder)
