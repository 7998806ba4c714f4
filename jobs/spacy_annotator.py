"""The annotator of spacy.toml. Its argument is the name or folder of a spaCy model."""

import json
import sys
from collections.abc import Iterable
from typing import Any

import spacy

# Models for English name a person PERSON, and most others PER.
PERSONS = ("PERSON", "PER")
PLACES = ("GPE", "LOC", "FAC")


def offsets_of(spans: Iterable[Any]) -> list[tuple[int, int]]:
    return [(span.start_char, span.end_char) for span in spans]


def describe(document: Any) -> dict[str, Any]:
    names = document.ents
    words: dict[str, list[tuple[int, int]]] = {"NOUN": [], "VERB": []}
    for token in document:
        if (found := words.get(token.pos_)) is not None:
            found.append((token.idx, token.idx + len(token)))
    return {"persons": offsets_of(name for name in names if name.label_ in PERSONS),
            "places": offsets_of(name for name in names if name.label_ in PLACES),
            "periods": [name.text for name in names if name.label_ == "DATE"],
            "nouns": words["NOUN"], "verbs": words["VERB"], "noun_phrases": offsets_of(document.noun_chunks)}


def main() -> None:
    spacy.prefer_gpu()
    model = spacy.load(sys.argv[1], exclude=["lemmatizer"])
    batch = []
    for request in map(json.loads, sys.stdin):
        batch.append(request["text"])
        if not request.get("more"):
            print(*(json.dumps(describe(document)) for document in model.pipe(batch)), sep="\n", flush=True)
            batch.clear()


if __name__ == "__main__":
    main()
