"""Prediction learns from tags, and a sample estimates what is left."""

import itertools
import json
import math
import random
import shutil
from collections import Counter

import numpy
import pytest

from program import Index, json_of, refusal, run, settings
from samples import WEIGHTS, WORDS, write_files
from test_tags import ids, tag

TAGS = ["--yes", "yes", "--no", "no"]
TOPIC = [f"topic{number}" for number in range(60)]


def write_texts(chance, count, relevant):
    """A relevant text has four of the topic's words, and one in five of the others has one."""
    def text(number):
        topical = 4 if number < relevant else int(chance.random() < 0.2)
        words = chance.choices(WORDS, cum_weights=WEIGHTS, k=chance.randint(20, 60))
        return " ".join(words + chance.sample(TOPIC, topical))

    return [text(number) for number in range(count)]


TEXTS = write_texts(random.Random(1), 480, 40)
FILES = {"a.jsonl": "".join(json.dumps({"text": text}) + "\n" for text in TEXTS)}


@pytest.fixture(scope="module")
def untagged(index_of):
    built = index_of(FILES, "--set=records.json=true")
    built.ids = [item["id"] for item in built.items() if item["kind"] == "record"]
    return built


@pytest.fixture
def case(untagged, tmp_path):
    copy = Index(shutil.copytree(untagged.folder, tmp_path / "case"))
    copy.ids, copy.relevant = untagged.ids, set(untagged.ids[:40])
    return copy


def predict(index, *options):
    return json_of("predict", index.folder, *TAGS, *options)


def review(case, items):
    """Returns how many are relevant."""
    path = case.folder.with_name("coding.csv")
    path.write_text("id,tags\n" + "".join(f"{each},{'yes' if each in case.relevant else 'no'}\n"
                                          for each in items))
    tag(case, "--import", path)
    return len(case.relevant.intersection(items))


def test_one_example_leads_to_nine_tenths_of_the_others_within_a_third_of_the_items(case):
    assert "first tag a relevant item" in refusal("predict", case.folder, *TAGS, status=2)
    found = review(case, case.ids[:1])
    for _ in range(16):
        found += review(case, [hit["id"] for hit in predict(case, "--fields", "id")])
    assert found >= 36


def test_it_lists_just_the_unreviewed_items_in_order(case):
    review(case, case.ids[35:45])
    hits = predict(case, "--limit", 0)
    assert {hit["id"] for hit in hits} == ids(case, "NOT (tag:yes OR tag:no)")
    assert hits == sorted(hits, key=lambda hit: (-hit["score"], hit["id"]))
    assert predict(case, "--limit", 7) == hits[:7]
    narrowed = predict(case, "--limit", 0, "--within", "topic1*")
    assert {hit["id"] for hit in narrowed} == ids(case, "topic1* NOT tag:*")


def test_scores_are_those_of_the_stated_model(case):
    """There are so few items that all unreviewed ones are presumed examples. Newton's method fits it here."""
    review(case, case.ids[20:60])
    scores = {hit["id"]: hit["score"] for hit in predict(case, "--limit", 0, "--within", "kind:record")}
    texts = {item["id"]: Counter(item["text"].lower().split()) for item in case.items("--fields", "id,text")}
    holders = Counter(itertools.chain(*texts.values()))
    terms = [term for term, count in holders.items() if count > 1]

    def weigh(term, text):
        return (1 + math.log(text[term])) * math.log(len(texts) / holders[term]) / math.sqrt(text.total())

    features = numpy.array([[weigh(term, text) if term in text else 0 for term in terms]
                            for text in map(texts.get, case.ids)])
    features /= math.sqrt((features ** 2).sum() / len(features))
    kernel = features @ features.T + 3 ** 2
    places = numpy.arange(len(case.ids))
    costs, labels = numpy.where((places >= 20) & (places < 60), 3, 1), (places >= 20) & (places < 40)
    shares = numpy.zeros(len(costs))
    for _ in range(10):
        chances = 1 / (1 + numpy.exp(-kernel @ shares))
        slope = numpy.eye(len(costs)) + (costs * chances * (1 - chances))[:, None] * kernel
        shares -= numpy.linalg.solve(slope, shares + costs * (chances - labels))
    expected = dict(zip(case.ids, kernel @ shares))
    assert len(scores) == 440 and scores == pytest.approx({each: expected[each] for each in scores}, abs=0.05)


def test_ranks_segments_parts_and_removed_rows_do_not_change_the_answer(sources, tmp_path):
    files = {f"{number // 30}/{number}.txt": text for number, text in enumerate(TEXTS[:90])}
    files |= {"0/long.txt": "\n".join(TEXTS[:200]), "1/longer.txt": "\n".join(TEXTS[100:])}
    pieces = Index(tmp_path / "pieces")
    small = settings("work", segment_words=3000, batch_files=4, part_size="8K")
    pieces.build(write_files(sources, files | {"2/89.txt": "topic1 topic2"}), *small, ranks=3)
    pieces.build(write_files(sources, {"2/89.txt": files["2/89.txt"]}), *small)
    whole = Index(tmp_path / "whole").build(sources)
    assert len(pieces.segments()) > len(whole.segments())
    for index in whole, pieces:
        tag(index, "name:1 OR name:2 OR name:long", "--add", "yes")
        tag(index, "name:50 OR name:80", "--add", "no")
    assert predict(pieces, "--limit", 0) == predict(whole, "--limit", 0)


def exact_interval(population, sample, seen):
    """By trying each number of relevant items, in whole numbers."""
    def is_plausible(relevant):
        ways = [math.comb(relevant, count) * math.comb(population - relevant, sample - count)
                for count in range(sample + 1)]
        return 40 * min(sum(ways[:seen + 1]), sum(ways[seen:])) > math.comb(population, sample)

    plausible = list(filter(is_plausible, range(population + 1)))
    return plausible[0], plausible[-1]


@pytest.mark.parametrize("known, size", [(10, 100), (40, 60), (10, 1000)])
def test_a_reviewed_sample_gives_the_exact_interval(case, known, size):
    review(case, case.ids[:known])
    population = len(case.ids) + 1 - known
    assert "--sample" in refusal("predict", case.folder, *TAGS, "--estimate", status=1)
    sample = [item["id"] for item in predict(case, "--sample", size, "--seed", 7)]
    assert [item["id"] for item in predict(case, "--sample", size, "--seed", 7)] == sample
    assert set(sample) == ids(case, "tag:sample-1") and len(sample) == min(size, population)
    assert not set(sample) & set(case.ids[:known])

    seen = review(case, sample[1:])
    assert "whole sample" in refusal("predict", case.folder, *TAGS, "--estimate", status=1)
    seen += review(case, sample[:1])
    [estimate] = predict(case, "--estimate")
    low, high = exact_interval(population, len(sample), seen)
    assert estimate["found"] == known + seen
    assert (estimate["left_low"], estimate["left_high"]) == (low - seen, high - seen)
    assert estimate["left"] == round(population * seen / len(sample)) - seen
    assert estimate["recall_low"] == pytest.approx((known + seen) / (known + high))


def test_later_finds_lower_the_estimate_and_an_altered_sample_is_refused(case):
    sample = [item["id"] for item in predict(case, "--sample", 200)]
    review(case, sample)
    [before] = predict(case, "--estimate")
    review(case, sorted(case.relevant - set(sample))[:3])
    [after] = predict(case, "--estimate")
    assert (after["found"], after["left_high"]) == (before["found"] + 3, before["left_high"] - 3)
    assert "no sample" in refusal("predict", case.folder, *TAGS, "--estimate", "--within", "topic1", status=1)
    run("tag", case.folder, "tag:no", "--remove", "sample-1")
    assert "no longer" in refusal("predict", case.folder, *TAGS, "--estimate", status=1)
