"""Draws queries from an index's own vocabulary, at all frequencies."""

import json
import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from commands import output_of

KINDS = ("word", "AND", "OR", "phrase")
OPERATORS = {"and", "or", "not"}
WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Drawn:
    kind: str
    # The drawn word is in at least 10 ** decade items, and in fewer than ten times as many.
    decade: int
    text: str


def words_by_decade(index: Path) -> dict[int, list[str]]:
    """The body's ASCII words, as Xapian's own tool lists them."""
    decades = defaultdict(list)
    for line in output_of(["xapian-delve", "-1", "-a", "-v", index / "fulltext"]).splitlines()[1:]:
        word, frequency = line.rsplit(" ", 1)
        if re.fullmatch(r"[a-z0-9]{1,100}", word) and word not in OPERATORS:
            decades[len(frequency) - 1].append(word)
    return dict(sorted(decades.items()))


def draw_queries(windrow: Path, index: Path, seed: int, for_each_decade: int) -> list[Drawn]:
    """The other words of an AND or a phrase come from a passage that has the drawn word, so there are hits.
    Those of an OR are drawn as it was, from any decade."""
    chance = random.Random(seed)
    decades = words_by_decade(index)
    drawn = []
    for decade, vocabulary in decades.items():
        for word in chance.choices(vocabulary, k=for_each_decade):
            others = [chance.choice(chance.choice(list(decades.values())))
                      for _ in range(chance.randint(1, 4))]
            drawn += [Drawn("word", decade, word), Drawn("OR", decade, " OR ".join([word, *others]))]
            passage = _draw_passage(windrow, index, word, chance)
            places = [at for at, each in enumerate(passage) if each == word]
            size = chance.randint(2, 3)
            if not places or len(passage) < size:
                continue
            start = min(max(chance.choice(places) - chance.randrange(size), 0), len(passage) - size)
            partners = chance.sample(passage, size - 1)
            if OPERATORS.isdisjoint(partners):
                drawn.append(Drawn("AND", decade, " AND ".join([word, *partners])))
            drawn.append(Drawn("phrase", decade, '"' + " ".join(passage[start:start + size]) + '"'))
    return [query for query in drawn if query.text.isascii()]


def _draw_passage(windrow: Path, index: Path, word: str, chance: random.Random) -> list[str]:
    ids = output_of([windrow, "search", index, word, "--limit", "0", "--json", "--fields", "id"]).splitlines()
    chosen = json.loads(chance.choice(ids))["id"]
    return WORD.findall(output_of([windrow, "show", index, chosen, "--text"]).lower())
