"""A text that is indexed in parts still answers as one item."""

import random

import pytest

from program import Index, settings
from samples import message, prose, write_files, zip_of

NUMBERED = [f"w{number}" for number in range(1200)]
COUNTED = "".join(word + ("\n" if number % 7 == 6 else " ") for number, word in enumerate(NUMBERED))
COUNTED_PATHS = ["counted.eml", "counted.html", "counted.txt", "counted.zip!/member", "one-line.txt"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    chance = random.Random(3)
    return write_files(tmp_path_factory.mktemp("parts"), {
        "counted.txt": COUNTED,
        "one-line.txt": " ".join(NUMBERED),
        "counted.eml": message(COUNTED, subject="Tally"),
        "counted.html": f"<html><body><p>{COUNTED}</p></body></html>",
        "counted.zip": zip_of({"member": COUNTED}),
        "wide-line.txt": "first\n" + "pad " * 600 + "far@wide.org " + "pad " * 600 + "\nlast@wide.org\n",
        "crowd.eml": message("Hello", to=", ".join(f"guest{number}@crowd.org" for number in range(200))),
        "unspaced.txt": "".join(chr(0x4E00 + number) for number in range(1500)),
        **{f"prose{number}.txt": prose(chance, 20 * number) for number in range(1, 9)},
    })


@pytest.fixture(scope="module")
def whole(tmp_path_factory, files):
    return Index(tmp_path_factory.mktemp("whole")).build(files)


@pytest.fixture(scope="module", params=[4_000_000_000, 2000], ids=["one segment", "many segments"])
def parted(request, tmp_path_factory, files):
    index = Index(tmp_path_factory.mktemp("parted"))
    index.build(files, *settings("work", part_size="1K", segment_words=request.param), ranks=2)
    rows = sum(run["rows"] for segment in index.segments() for run in segment["runs"])
    assert rows > 3 * len(index.items())
    return index


def test_items_and_text_are_unchanged(whole, parted):
    assert parted.items() == whole.items()
    assert parted.items("--fields", "id,text") == whole.items("--fields", "id,text")
    assert parted.text(parted.by_path()["counted.txt"]) == COUNTED
    parted.assert_whole()


@pytest.mark.parametrize("pattern", ["@example.org", "@wide.org", "@crowd.org"])
def test_lines_and_their_numbers_are_unchanged(whole, parted, pattern):
    assert parted.email(pattern) == whole.email(pattern) != []


def test_hits_scores_and_counts_are_unchanged(whole, parted):
    for query in ["*", "NOT w5", "w0 AND w1199", "bababa NOT sososo", "tally w1199", "w3 name:counted",
                  "w11*", '"bababa babake"', "babali w/4 babamo", "date:2001 w1199", "date:none", "size:5K..",
                  "to:guest0 to:guest199 hello", "family(w600)", "kind:message NOT w0"]:
        expected = whole.search(query, "--fields", "path,score")
        assert parted.search(query, "--fields", "path,score") == expected != [], query
        assert parted.count(query) == len(expected), query


def test_not_sees_the_whole_item(parted):
    assert parted.paths("(w0 NOT w1199) OR (w1199 NOT w0)") == []


def test_phrases_run_across_every_cut(parted):
    for first in range(0, len(NUMBERED) - 30, 30):
        assert parted.paths('"{}"'.format(" ".join(NUMBERED[first:first + 31]))) == COUNTED_PATHS, first
    for first in range(0x4E00, 0x4E00 + 1450, 50):
        assert parted.paths("".join(map(chr, range(first, first + 51)))) == ["unspaced.txt"], first


def test_distances_are_exact_across_every_cut(parted):
    pairs = list(zip(NUMBERED[::20], NUMBERED[20::20]))
    assert parted.paths(" AND ".join(f"({left} pre/20 {right})" for left, right in pairs)) == COUNTED_PATHS
    assert parted.paths(" AND ".join(f"({right} w/20 {left})" for left, right in pairs)) == COUNTED_PATHS
    assert parted.paths(" OR ".join(f"({left} w/19 {right})" for left, right in pairs)) == []


def test_a_snippet_comes_from_the_part_that_matches(parted):
    assert ["w900" in hit["snippet"] for hit in parted.search("w900")] == [True] * len(COUNTED_PATHS)
