"""Clusters, profiles, term lists and concordances, against what the generated texts hold."""

import collections
import random

import pytest

from program import json_of, refusal, run
from samples import write_files

TOPICS = {"farm": "barley millet harvest plough meadow orchard tractor sheep".split(),
          "ship": "anchor harbour sailor mast cargo voyage rudder keel".split(),
          "song": "melody chorus violin rhythm singer opera tenor chord".split()}


@pytest.fixture(scope="module")
def texts():
    chance = random.Random(2)
    return {f"{topic}{number}.txt": chance.choices([*words, "the", "and"], k=40)
            for topic, words in TOPICS.items() for number in range(40)}


@pytest.fixture(scope="module")
def files(texts):
    return {name: " ".join(words) for name, words in texts.items()}


@pytest.fixture(scope="module")
def clustered(index_of, files):
    index = index_of(files)
    index.clusters = json_of("cluster", index.folder, "--clusters=3", "--ranks=1")
    return index


def values_of(index, field):
    return {item["name"]: item[field] for item in index.items(f"--fields=name,{field}")}


def test_clusters_are_the_topics(clustered):
    assert json_of("cluster", clustered.folder) == clustered.clusters
    for cluster in clustered.clusters:
        names = clustered.paths(f"cluster:{cluster['cluster']}")
        [topic] = {name[:4] for name in names}
        assert len(names) == cluster["items"] == 40
        assert set(cluster["words"][:8]) == set(TOPICS[topic])
    clustered.assert_whole()


def test_clusters_are_the_same_on_three_ranks_and_need_no_source(index, sources, files):
    index.build(write_files(sources, files), ranks=2)
    for name in files:
        (sources / name).unlink()
    found = []
    for ranks in 1, 3:
        found.append((json_of("cluster", index.folder, "--clusters=7", f"--ranks={ranks}"),
                      values_of(index, "cluster")))
    assert found[0] == found[1] and len(set(found[0][1].values())) == 7


def test_like_ranks_the_same_topic_first(clustered):
    [item] = clustered.search("name:ship7.txt")
    names = [hit["name"] for hit in clustered.search(f"like:{item['id']}")]
    assert len(names) > 20 and {name[:4] for name in names} == {"ship"} and "ship7.txt" not in names


def test_a_changed_item_loses_its_cluster_and_the_others_keep_theirs(index, sources, files):
    index.build(write_files(sources, files))
    run("cluster", index.folder, "--clusters=3", "--ranks=1")
    before = values_of(index, "cluster")
    index.build(write_files(sources, {"farm1.txt": "opera"}))
    assert values_of(index, "cluster") == before | {"farm1.txt": None}
    run("reindex", index.folder, "--ranks=1")
    assert values_of(index, "cluster") == before | {"farm1.txt": None}
    assert "cluster" in run("search", index.folder, "cluster:1").stderr


def test_clusters_must_be_made_first(reference):
    assert "windrow cluster" in refusal("search", reference.folder, "cluster:1", status=2)
    assert "--clusters" in refusal("cluster", reference.folder, "--clusters=0", status=2)


@pytest.mark.parametrize("query, chosen", [([], ""), (["anchor"], "anchor")])
def test_terms_are_counted_exactly(clustered, texts, query, chosen):
    hits = [words for words in texts.values() if not chosen or chosen in words]
    occurrences = collections.Counter(word for words in hits for word in words)
    assert json_of("terms", clustered.folder, *query) == [
        {"term": word, "documents": sum(word in words for words in hits), "occurrences": count}
        for word, count in sorted(occurrences.items(), key=lambda pair: (-pair[1], pair[0]))]


def test_phrases_stop_at_punctuation_and_function_words(index_of):
    index = index_of({"a.txt": "The Bank of England, said the Bank of England. "
                               "England said so, and it is in the news."})
    assert json_of("terms", index.folder, "--words=3", "--limit=1") == [
        {"term": "bank of england", "documents": 1, "occurrences": 2}]
    assert [each["term"] for each in json_of("terms", index.folder, "--words=2")] == ["england said"]


def test_concordance(index_of):
    index = index_of({"a.txt": "Große Gerste\nwächst.  We agreed; they agree \x1b[2J now."})
    lines = json_of("concordance", index.folder, 'agree~ OR "gerste wächst"', "--width=5")
    assert [(line["left"], line["match"], line["right"]) for line in lines][:2] == [
        ("roße ", "Gerste wächst", ". We"), (". We ", "agreed", "; the")]
    assert len(lines) == 3 and {line["id"] for line in lines} == {index.items()[0]["id"]}
    assert b"\x1b" not in run("concordance", index.folder, "agree").stdout


def test_concordance_has_every_occurrence(clustered, texts):
    assert len(json_of("concordance", clustered.folder, "mast")) == sum(words.count("mast")
                                                                        for words in texts.values())


def test_language_and_reading_level(index, sources):
    index.build(write_files(sources, {
        "easy.txt": "The cat sat on the mat. The dog ran to the red barn. " * 5,
        "hard.txt": "Contemporary international organisations increasingly necessitate sophisticated "
                    "administrative infrastructure, "
                    "which is why the government is investigating alternatives.",
        "de.txt": "Die Katze sitzt auf der Matte, und der Hund läuft schnell über die Straße nach Hause.",
        "digits.txt": "1 2 3"}))
    languages = {"easy.txt": "en", "hard.txt": "en", "de.txt": "de", "digits.txt": None}
    for is_stored in False, True:
        if is_stored:
            run("annotate", index.folder, "--ranks=2")
        assert values_of(index, "language") == languages
        assert index.paths("language:de") == index.paths("language:German") == ["de.txt"]
        assert index.paths("reading_level:12..") == ["hard.txt"]
        # 6.5 words in a sentence, and one syllable in each word.
        assert float(values_of(index, "reading_level")["easy.txt"]) == pytest.approx(0.39 * 6.5
                                                                                     + 11.8 - 15.59, abs=0.1)


def test_imported_columns(index, tmp_path, sources):
    index.build(write_files(sources, {"a.txt": "rye", "b.txt": "oat"}))
    a, b = (item["id"] for item in index.items())
    write_files(tmp_path, {"labels.csv": f"ID;Label;Score\r\n{a};grain crop;0,5\r\n\r\n{b};;2\r\n",
                           "wrong.csv": f"id,label\n{a},x\n{'0' * len(a)},y\n"})
    run("annotate", index.folder, "--import", tmp_path / "labels.csv", "--ranks=1")
    assert "line 3" in refusal("annotate", index.folder, "--import", tmp_path / "wrong.csv", status=2)
    assert [index.paths(query)
            for query in ('label:"Grain Crop"', "score:1..", "score:0.1..1", "label:none")] == [
        ["a.txt"], ["b.txt"], ["a.txt"], ["b.txt"]]
    write_files(tmp_path, {"more.jsonl": f'{{"id": "{b}", "label": 7, "score": null}}\n'})
    run("annotate", index.folder, "--import", tmp_path / "more.jsonl", "--ranks=2")
    assert [index.paths(query) for query in ("label:grain*", "label:7", "score:0..")] == [
        ["a.txt"], ["b.txt"], ["a.txt"]]
