"""Runs of topics, against scores that are worked out here from the formulas."""

import gzip
import json
import math
import random
import subprocess

import pytest

from program import CHECKOUT, json_of, output_of, refusal
from samples import write_files

BEIR = ["--job", CHECKOUT / "jobs/beir.toml"]


def corpus_of(texts):
    return {"corpus.jsonl": "".join(json.dumps({"_id": docno, "title": "", "text": text}) + "\n"
                                    for docno, text in texts.items())}


def run_of(index, tmp_path, topic, *options):
    write_files(tmp_path, {"topics.tsv": f"1\t{topic}\n"})
    return {hit["docno"]: hit["score"]
            for hit in json_of("search", index.folder, "--topics", tmp_path / "topics.tsv", *options)}


@pytest.fixture(scope="module")
def texts():
    chance = random.Random(1)
    words = ["agree", "agreed", "agrees", "barley", "millet", "the", "rye", "oat"]
    return {f"d{number}": chance.choices(words, k=chance.randint(1, 30)) for number in range(60)}


@pytest.fixture(scope="module")
def grains(index_of, texts):
    return index_of(corpus_of({docno: " ".join(words) for docno, words in texts.items()}), *BEIR)


def count_forms(words, start):
    return sum(word.startswith(start) for word in words)


@pytest.mark.parametrize("k1, b", [(1.2, 0.75), (0.9, 0.4), (2, 0)])
def test_bm25_scores_a_stem_as_one_term(grains, texts, tmp_path, k1, b):
    # The file is an item too, with the words of its name.
    items = len(texts) + 1
    counts = {docno: count for docno, words in texts.items() if (count := count_forms(words, "agree"))}
    average = sum(map(len, texts.values())) / items
    expected = {docno: count / (count + k1 * (1 - b + b * len(texts[docno]) / average))
                for docno, count in counts.items()}
    found = run_of(grains, tmp_path, "the agreeing", f"--k1={k1}", f"--b={b}")
    rarity = math.log(1 + (items - len(counts) + 0.5) / (len(counts) + 0.5))
    assert found == pytest.approx({docno: rarity * (k1 + 1) * share for docno, share in expected.items()},
                                  rel=0.01)


def test_a_query_scores_a_stem_as_a_word_that_stands_for_all_its_forms(grains, texts, index_of):
    one_form = index_of(corpus_of({docno: " ".join(word[:5] if word.startswith("agree") else word
                                                   for word in words)
                                   for docno, words in texts.items()}), *BEIR)

    def scores(index, query):
        return {hit["meta"]["docno"]: hit["score"] for hit in index.search(query)}
    assert scores(grains, "agree~") == pytest.approx(scores(one_form, "agree"))
    assert scores(grains, "rye^3") == pytest.approx({docno: 3 * score for docno,
                                                     score in scores(grains, "rye").items()},
                                                    abs=1e-4)


def test_stems_and_stop_words_can_be_turned_off(grains, texts, tmp_path):
    def holders(*wanted):
        return {docno for docno, words in texts.items() if set(wanted) & set(words)}
    assert set(run_of(grains, tmp_path, "the agreed", "--stem=none")) == holders("agreed")
    assert set(run_of(grains, tmp_path, "the rye", "--keep-stop-words")) == holders("the", "rye")
    assert set(run_of(grains, tmp_path, "the rye")) == holders("rye")


def test_the_language_model_orders_by_smoothed_frequency(grains, texts, tmp_path):
    share = sum(words.count("rye") for words in texts.values()) / sum(map(len, texts.values()))
    found = run_of(grains, tmp_path, "rye", "--model=dirichlet", "--mu=10")
    likelihoods = [(texts[docno].count("rye") + 10 * share) / (len(texts[docno]) + 10) for docno in found]
    assert len(found) > 30 and all(a > b - 0.002 for a, b in zip(likelihoods, likelihoods[1:]))


def test_feedback_finds_an_item_that_lacks_the_topics_words(index_of, tmp_path):
    index = index_of(corpus_of({"a": "barley malt brewing", "b": "barley malt kiln", "c": "malt kiln brewing",
                                **{f"n{number}": f"engine{number} piston" for number in range(20)}}), *BEIR)
    assert set(run_of(index, tmp_path, "barley")) == {"a", "b"}
    assert list(run_of(index, tmp_path, "barley", "--feedback"))[2:] == ["c"]


@pytest.mark.parametrize("topic, text, options", [
    ("Wo sind die Häuser?", "Ein Haus steht dort.", []),
    ("Häuser", "Ein Haus steht dort.", ["--stem=German"]),
    ("ανθρώπων", "Ο άνθρωπος τρέχει.", []),
    ("Thủ đô của nước này là gì?", "Hà Nội là thủ đô.", []),
    ("книгами", "Это хорошая книга.", []),
    ("世界最大的城市是哪个", "东京是一个很大的城市。", []),
    ("เมืองหลวงของประเทศไทยคืออะไร", "กรุงเทพเป็นเมืองหลวง", []),
])
def test_other_languages(index_of, tmp_path, topic, text, options):
    others = {"vi": "Đồ thú.", "de": "Die Katze ist nicht in dem Garten und auch nicht auf der Straße.",
              "zh": "我喜欢喝茶", "th": "ฉันชอบกินข้าว"}
    assert list(run_of(index_of(corpus_of({"right": text} | others), *BEIR), tmp_path, topic, *options))[
        0] == "right"


@pytest.mark.parametrize("name, content", [
    ("queries.jsonl", b'{"_id": "q1", "text": "millet", "metadata": {}}\n'),
    ("queries.jsonl.gz", gzip.compress(b'{"_id": "q1", "text": "millet"}\r\n\r\n')),
    ("topics.gz", gzip.compress(b"<top>\n<num> Number: q1\n<title> millet\n</top>\n")),
])
def test_forms_of_topics(grains, tmp_path, name, content):
    write_files(tmp_path, {name: content, "plain.txt": "q1 millet\n"})
    runs = [output_of("search", grains.folder, "--topics", tmp_path / each) for each in (name, "plain.txt")]
    assert runs[0] == runs[1] != ""


def test_trec_sgml(index_of, tmp_path):
    index = index_of({"fb396001.gz": gzip.compress(
        b"<DOC>\n<DOCNO> FBIS3-1 </DOCNO>\n<F P=100> Oats & rye &hyph; 3 < 4\n"
        b"<TEXT>\n<P>Barley harvest\n</TEXT>\n</DOC>\n"
        b"<DOC>\n<DOCNO>FBIS3-2</DOCNO>\n<!-- PJG 4702 -->\n<TEXT>Millet</TEXT></DOC>\n")},
        "--job", CHECKOUT / "jobs/trec.toml", "--strict")
    assert [list(run_of(index, tmp_path, word)) for word in ("harvests", "rye", "millet")] == [
        ["FBIS3-1"], ["FBIS3-1"], ["FBIS3-2"]]
    assert (index.count("docno:FBIS3-1"), index.count("fbis3")) == (1, 0)


@pytest.mark.parametrize("settings, records", [
    (["--set=records.text=line"], ["CHAPTER 1", "a", "b", "CHAPTER 2", "c"]),
    (["--set=records.text=paragraph"], ["CHAPTER 1 a", "b", "CHAPTER 2 c"]),
    (["--set=records.text=section", "--set=records.headings=CHAPTER"], ["CHAPTER 1 a b", "CHAPTER 2 c"]),
])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_plain_text_as_records(index_of, settings, records, end):
    index = index_of({"book.txt": "CHAPTER 1\na\n \nb\n\n\nCHAPTER 2\nc".replace("\n", end).encode()},
                     *settings)
    assert [" ".join(item["text"].split()) for item in index.items("--fields=kind,text")
            if item["kind"] == "record"] == records


def test_a_job_that_finds_no_record_says_so(index, sources):
    write_files(sources, {"a.xml": "<list><book>rye</book></list>"})
    assert "found no record" in output_of(*index.job(sources, "--set=records.xml=boook"),
                                          stderr=subprocess.STDOUT)


@pytest.mark.parametrize("options, cause", [(["--b=2"], "from 0 to 1"),
                                            (["--model=tfidf"], "bm25 or dirichlet"),
                                            (["--mu=5", "--k1=1"], "go with bm25"),
                                            (["--stem=klingon"], "klingon")])
def test_bad_options(grains, options, cause):
    assert cause in refusal("search", grains.folder, "rye", *options, status=2)
