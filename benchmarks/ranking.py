"""Scores `windrow search --topics` on test collections, beside Lucene."""

import argparse
import gzip
import json
import math
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from commands import BenchmarkError, output_of
from report import table

CHECKOUT = Path(__file__).resolve().parents[1]
# Lucene has no RM3 of its own. These figures were measured apart, with 10 documents, 10 terms and weight 0.5.
MAP_WITH_RM3 = {"cran": 0.330, "med": 0.609}

Measure = Callable[[list[str], dict[str, int]], float]


def average_precision(ranking: list[str], grades: dict[str, int]) -> float:
    places = [place for place, docno in enumerate(ranking, 1) if docno in grades]
    return sum(found / place for found, place in enumerate(places, 1)) / len(grades)


def ndcg_at_10(ranking: list[str], grades: dict[str, int]) -> float:
    def gain(found: list[int]) -> float:
        return sum(grade / math.log2(place + 1) for place, grade in enumerate(found[:10], 1))
    return gain([grades.get(docno, 0) for docno in ranking]) / gain(sorted(grades.values(), reverse=True))


def score(run: str, qrels: Path, measure: Measure) -> float:
    """As `trec_eval -c`: ties go to the later docno, and a topic with no hits scores 0."""
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for topic, _, docno, grade in map(str.split, qrels.read_text().splitlines()):
        if int(grade) > 0:
            grades[topic][docno] = int(grade)
    hits = defaultdict(list)
    for topic, _, docno, _, value, _ in map(str.split, run.splitlines()):
        hits[topic].append((float(value), docno))
    return mean(measure([docno for _, docno in sorted(hits[topic], reverse=True)], relevant)
                for topic, relevant in grades.items())


def build_index(windrow: Path, documents: Path, scratch: Path) -> Path:
    rows = [line.split("\t", 1) for line in gzip.decompress(documents.read_bytes()).decode().split("\n")
            if line]
    corpus, index = scratch / "corpus.jsonl", scratch / documents.name
    corpus.write_text("".join(json.dumps({"_id": docno, "text": text}) + "\n" for docno, text in rows))
    output_of([windrow, "index", corpus, "-o", index, "--job", CHECKOUT / "jobs/beir.toml"])
    return index


def run_lucene(language: str, documents: Path, topics: Path) -> str:
    jars = [jar for name in ("core", "analyzers-common")
            for jar in Path("/usr/share/java").glob(f"lucene-{name}-8*.jar")]
    return output_of(["java", "-cp", ":".join(map(str, jars)),
                      CHECKOUT / "benchmarks/peers/LuceneRanking.java",
                      language, documents, topics])


def measure_all(windrow: Path, data: Path, scratch: Path) -> None:
    rows = []
    for name, with_rm3 in MAP_WITH_RM3.items():
        documents, topics, qrels = (
            data / name / f"{name}.{end}" for end in ("docs.tsv.gz", "topics.tsv", "qrels"))
        index = build_index(windrow, documents, scratch)
        runs = [output_of([windrow, "search", index, "--topics", topics, option])
                for option in ("--stem=none", "--model=dirichlet", "--model=bm25", "--feedback")]
        runs.append(run_lucene("en", documents, topics))
        rows.append([name, *(f"{score(run, qrels, average_precision):.3f}" for run in runs),
                     f"{with_rm3:.3f}"])
    print(table(["MAP", "No stemming", "Dirichlet", "BM25", "Feedback", "Lucene", "Lucene with RM3"], rows),
          end="\n\n")
    rows = []
    for documents in sorted(data.glob("xquad/*.docs.tsv.gz")):
        language = documents.name.partition(".")[0]
        topics = documents.with_name(f"{language}.topics.tsv.gz")
        runs = [output_of([windrow, "search", build_index(windrow, documents, scratch), "--topics", topics]),
                run_lucene(language, documents, topics)]
        rows.append([language, *(f"{score(run, documents.with_name('qrels'), ndcg_at_10):.3f}"
                                 for run in runs)])
    print(table(["XQuAD, nDCG@10", "Windrow", "Lucene"], rows))


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/run ranking", description=__doc__)
    parser.add_argument("data", type=Path, help="holds cran/, med/ and xquad/, as docs/ranking.md describes")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            measure_all(options.windrow, options.data, Path(scratch))
    except (BenchmarkError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
