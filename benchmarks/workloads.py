"""What is indexed, by whom, to what target, and the queries that check the result."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from datasets import mail_messages, manuals, office_files, scanned_pages, source_files, text_files
from engines import Engine, Notmuch, Recoll, Tesseract, build_cpp_peer, build_lucene_peer
from manuals import Mutool, compare_words

WINDROW = "windrow"
WITHOUT_OCR = ("--set", "ocr.enabled=false")

# The targets are for peers at their default settings. These settings spare them some work.
TUNED_XAPIAN = "XAPIAN_FLUSH_THRESHOLD=500"
TUNED_RECOLL = "indexstemminglanguages =\nnoaspell = 1\n" \
               "indexedmimetypes = message/rfc822 text/plain text/html\n"
TUNED_NOTMUCH = "[new]\ntags=\n[maildir]\nsynchronize_flags=false\n"


@dataclass(frozen=True)
class Peer:
    name: str
    set_up: Callable[[Path], Engine]  # Takes the work folder.
    target_ratio: float | None  # The peer's CPU time over Windrow's.


@dataclass(frozen=True)
class Workload:
    name: str
    fetch: Callable[[Path], Path]
    item_kind: str | None  # What Windrow should take each file for, if all are alike.
    peers: tuple[Peer, ...]
    phrases: tuple[str, ...]
    # How far a query's lowest count may fall short of its highest. With none, Windrow's must be the highest.
    hit_tolerance: float | None
    options: tuple[str, ...] = ()
    # Further options, by name, with which Windrow is also shown.
    variants: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # A further check. It takes the engines by name, the data and the work folder. It gives a text and faults.
    check: Callable[[dict[str, Engine], Path, Path], tuple[str, list[str]]] | None = None


TEXT = Workload(
    name="text",
    fetch=text_files,
    item_kind="document",
    peers=(
        Peer("xapian", lambda work: build_cpp_peer("xapian-peer", work), target_ratio=15),
        Peer("xapian-tuned", lambda work: build_cpp_peer("xapian-peer", work, TUNED_XAPIAN), None),
        Peer("lucene", build_lucene_peer, target_ratio=6),
        Peer("fts5", lambda work: build_cpp_peer("fts5-peer", work), target_ratio=2),
    ),
    phrases=("which", "between", "ancient", "volcano", "for example", "in order to", "the united states"),
    # Xapian and Lucene keep a_b and a's as one word, and Lucene a.b too; FTS5 and Windrow split them.
    # The queries are of prose words, which are seldom joined so.
    hit_tolerance=0.02,
)

MAIL = Workload(
    name="mail",
    fetch=mail_messages,
    item_kind="message",
    peers=(
        Peer("recoll", lambda _: Recoll(), target_ratio=25),
        Peer("recoll-tuned", lambda _: Recoll(TUNED_RECOLL), target_ratio=None),
        Peer("notmuch", lambda _: Notmuch(), target_ratio=25),
        Peer("notmuch-tuned", lambda _: Notmuch(TUNED_NOTMUCH), target_ratio=None),
    ),
    phrases=("because", "people", "government", "remember",
             "for example", "in order to", "the united states"),
    # The engines differ in which of a message's alternative bodies they read, how they strip HTML and mend
    # broken MIME, and whether an attachment is a hit of its own. A word that often takes 's makes a poor
    # check, because notmuch keeps the two together.
    hit_tolerance=0.05,
    variants=(("windrow-no-ocr", WITHOUT_OCR),),
)

OFFICE = Workload(
    name="office",
    fetch=office_files,
    item_kind=None,
    peers=(Peer("recoll", lambda _: Recoll(reads_mail=False), target_ratio=10),),
    phrases=("tika", "footnote", "sample", "comment", "apache tika"),
    # Recoll reads fewer of the formats, and less of each.
    hit_tolerance=None,
    options=WITHOUT_OCR,
)

MANUALS = Workload(
    name="manuals",
    fetch=manuals,
    item_kind="document",
    peers=(Peer("mutool", lambda _: Mutool(), target_ratio=1.15),),
    phrases=("package", "should", "because", "for example", "in order to"),
    hit_tolerance=None,
    options=WITHOUT_OCR,
    check=compare_words,
)

SCANS = Workload(
    name="scans",
    fetch=scanned_pages,
    item_kind=None,
    peers=(Peer("tesseract", lambda _: Tesseract(), target_ratio=None),),
    phrases=("package", "should", "maintainer", "because", "for example", "in order to"),
    hit_tolerance=None,
)

SOURCE = Workload(
    name="source",
    fetch=source_files,
    item_kind=None,
    peers=(
        Peer("lucene", build_lucene_peer, target_ratio=4),
        Peer("fts5", lambda work: build_cpp_peer("fts5-peer", work), target_ratio=2),
    ),
    phrases=("which", "because", "although", "for example", "in order to"),
    hit_tolerance=0.02,
)

WORKLOADS = (TEXT, MAIL, OFFICE, MANUALS, SCANS, SOURCE)
