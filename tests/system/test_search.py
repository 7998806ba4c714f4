"""Queries, ranking and the forms of output."""

import hashlib
import json

import pytest

from program import json_of, output_of, run
from samples import POSTSCRIPT, message

FILES = {
    "fox.txt": "The quick brown fox jumps over the lazy dog.\n",
    "dog.txt": "A brown dog, quick to agree, met a woman.\n",
    "deal.txt": "The women of Megacorp agreed to the agreement.\n",
    "world.txt": "\u00c9COLE Stra\u00dfe \ufb01nance \u6771\u4eac\u90fd " + "z" * 300 + "\n",
    "latin1.txt": "Le gar\u00e7on a d\u00e9j\u00e0 mang\u00e9 \u00e0 c\u00f4t\u00e9.\n".encode("latin-1"),
    "wide.txt": "Sixteen bits apiece.\n".encode("utf-16"),
    "page.html": "<html><head><title>Harvest</title><meta name=author content='Hal Hay'></head></html>",
    "june.eml": message("Figures follow.", {"sheet.txt": "turnover\n", "scan.ps": POSTSCRIPT},
                        subject="Budget", cc="Cy Cole <cy@sales.example.org>",
                        date="Sat, 30 Jun 2001 23:59:59 +0000"),
    "july.eml": message("Ask cy@sales.example.org", sender="bob@example.org", to="ann@example.org",
                        bcc="di@other.net", date="Sat, 30 Jun 2001 20:00:00 -0400"),
    "big.txt": "filler " * 1000 + "needle in the hay " + "filler " * 1000,
}
HITS = {
    "QUICK brown": "dog.txt fox.txt",
    "quick AND fox": "fox.txt",
    "fox OR megacorp": "deal.txt fox.txt",
    "quick NOT fox": "dog.txt",
    "(fox OR woman) AND NOT (lazy OR megacorp)": "dog.txt",
    '"quick brown"': "fox.txt",
    '"brown quick"': "",
    "quick w/1 brown": "fox.txt",
    "quick w/2 brown": "dog.txt fox.txt",
    "brown pre/2 quick": "dog.txt",
    '"brown fox" w/4 lazy': "fox.txt",
    '"brown fox" w/3 lazy': "",
    "agree": "dog.txt",
    "agree*": "deal.txt dog.txt",
    "agreed~": "deal.txt dog.txt",
    "wom?n": "deal.txt dog.txt",
    "*corp": "deal.txt",
    "ecole strasse finance": "world.txt",
    "\u6771\u4eac": "world.txt",
    "\u4eac\u6771": "",
    "z" * 300: "world.txt",
    "z" * 299: "",
    "garcon deja": "latin1.txt",
    "sixteen": "wide.txt",
    "budget": "june.eml",
    "cole": "june.eml",
    "sheet": "june.eml!/sheet.txt",
    "subject:budget": "june.eml",
    "subject:figures": "",
    "title:harvest author:hay": "page.html",
    "from:archer": "june.eml",
    "from:bob@example.org": "july.eml",
    "to:bob@example.org": "june.eml",
    "cc:@*.example.org": "june.eml",
    "cc:@example.org": "",
    "bcc:di*": "july.eml",
    "participant:cy@sales.example.org": "june.eml",
    "address:cy@sales.example.org": "july.eml june.eml",
    "name:*.ps": "june.eml!/scan.ps",
    "type:text/html": "page.html",
    "kind:message": "july.eml june.eml",
    "status:unsupported": "june.eml!/scan.ps",
    'custodian:"ann archer" fox': "fox.txt",
    "custodian:bob": "",
    f"sha1:{hashlib.sha1(POSTSCRIPT).hexdigest()}": "june.eml!/scan.ps",
    "date:2001-01..2001-06": "june.eml",
    "date:2001-07-01": "july.eml",
    "date:none name:*.eml": "",
    "date:none fox": "fox.txt",
    "size:10K..": "big.txt",
    "familydate:2001-06 turnover": "june.eml!/sheet.txt",
    "family(turnover)": "june.eml june.eml!/scan.ps june.eml!/sheet.txt",
}


@pytest.fixture(scope="module")
def small(index_of):
    return index_of(FILES, "--custodian", "Ann Archer")


@pytest.fixture(scope="module")
def ranked(index_of):
    graded = {f"graded{times}": "apple " * times + "pear " * (5 - times) for times in range(1, 6)}
    return index_of(graded | {f"tie{number}": "plum pear\n" for number in range(25)})


@pytest.mark.parametrize("query", HITS, ids=lambda query: query[:40])
def test_a_query_finds_just_its_hits(small, query):
    assert small.paths(query) == HITS[query].split()
    assert small.count(query) == len(HITS[query].split())


def test_a_star_finds_every_item_and_a_hit_is_an_item_with_score_and_snippet(small):
    hits = small.search("*")
    for hit in hits:
        del hit["score"], hit["snippet"]
    assert {hit["path"]: hit for hit in hits} == small.by_path()


def test_more_occurrences_rank_higher(ranked):
    hits = ranked.search("apple")
    assert [hit["path"] for hit in hits] == [f"graded{times}" for times in (5, 4, 3, 2, 1)]
    assert all(better["score"] > worse["score"] > 0 for better, worse in zip(hits, hits[1:]))


def test_a_rare_word_outweighs_a_common_one(ranked):
    assert all(hit["path"].startswith("graded") for hit in ranked.search("apple OR plum")[:5])


def test_ties_are_broken_by_id_at_any_limit(ranked):
    hits = ranked.search("plum")
    assert len(hits) == 25
    assert hits == sorted(hits, key=lambda hit: hit["id"])
    assert json_of("search", ranked.folder, "plum") == hits[:10]
    assert json_of("search", ranked.folder, "plum", "--limit", 3) == hits[:3]


def test_search_says_of_how_many(ranked):
    assert output_of("search", ranked.folder, "plum").endswith("10 of 25 hits\n")
    assert output_of("search", ranked.folder, "quince") == "0 hits\n"
    assert "10 of 25" in run("search", ranked.folder, "plum", "--json").stderr
    assert json.loads(output_of("search", ranked.folder, "plum", "--count", "--limit", 1, "--json")) == 25


def test_a_snippet_is_the_text_around_the_match(small):
    [hit] = small.search("needle")
    assert "filler needle in the hay filler" in hit["snippet"]
    assert len(hit["snippet"]) < 500
    shown = output_of("search", small.folder, "needle")
    assert all(hit[key] in shown for key in ("id", "source", "snippet"))


def test_fields_choose_what_is_printed(small):
    assert small.search("lazy", "--fields", "name,text") == [{"name": "fox.txt", "text": FILES["fox.txt"]}]
    row = output_of("search", small.folder, "budget", "--fields", "name,meta.subject")
    assert row == "june.eml\tBudget\n"


def test_a_query_may_come_as_several_arguments(small):
    assert output_of("search", small.folder, "quick", "NOT", "fox", "--fields", "name") == "dog.txt\n"


def test_a_phrase_does_not_run_from_one_value_into_the_next(index_of):
    index = index_of({"a.eml": message("opening", subject="closing", to="Al <a@b.org>, Bo <c@d.org>")})
    assert index.count("closing opening to:al to:bo") == 1
    assert index.count('"closing opening" OR to:"org bo"') == 0
