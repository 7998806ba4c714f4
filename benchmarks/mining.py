"""Measures clusters, the Python package and the spaCy annotator beside scikit-learn and spaCy alone.

Install the Python package first, and put the programs on the PATH.
"""

import argparse
import gzip
import itertools
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median
from typing import Any

import windrow
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize

from datasets import files_in, passages, text_files
from memory import RankMemoryWatcher
from report import table
from timing import time_job

CHECKOUT = Path(__file__).resolve().parents[1]
CLUSTERS = 20
SPACY_ALONE = """\
import json, spacy, sys
for _ in spacy.load("en_core_web_sm").pipe(json.loads(line)["text"] for line in open(sys.argv[1])): pass
"""


def cpu_seconds(work: Callable[[], object], repeat: int = 1) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start
    return median(once() for _ in range(repeat))


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def index_texts(texts: Iterable[str], folder: Path) -> windrow.Index:
    """The field `docno` numbers the texts. The index sees no labels."""
    corpus = folder.with_suffix(".jsonl")
    corpus.write_text("".join(json.dumps({"_id": str(row), "text": text}) + "\n" for row,
                              text in enumerate(texts)))
    windrow.start_job(corpus, folder, job=CHECKOUT / "jobs/beir.toml").wait()
    return windrow.open(folder)


def read_field(index: windrow.Index, field: str) -> dict[int, str]:
    index.reopen()
    return {int(item.meta["docno"][0]): item.meta.get(field, ["0"])[0]
            for item in index.items("kind:record", [field])}


def cluster_with_scikit_learn(texts: list[str]) -> Any:
    weights = TfidfVectorizer(stop_words="english", sublinear_tf=True, min_df=2,
                              max_df=0.5).fit_transform(texts)
    places = normalize(TruncatedSVD(100, random_state=0).fit_transform(weights))
    return KMeans(CLUSTERS, n_init=10, random_state=0).fit_predict(places)


def measure_agreement(options: argparse.Namespace, scratch: Path) -> str:
    posts = read_rows(options.posts)
    texts, labels = [post["text"] for post in posts], [post["label"] for post in posts]
    index = index_texts(texts, scratch / "posts")
    windrow.Job("cluster", index.folder, f"--clusters={CLUSTERS}").wait()
    ours = [cluster for _, cluster in sorted(read_field(index, "cluster").items())]
    return table(["Clusters of the posts", "NMI"],
                 [[name, f"{normalized_mutual_info_score(labels, found):.3f}"]
                  for name, found in (("Windrow", ours), ("scikit-learn", cluster_with_scikit_learn(texts)))])


def measure_levels(options: argparse.Namespace, scratch: Path) -> str:
    versions = read_rows(options.levels)
    index = index_texts((version["text"] for version in versions), scratch / "levels")
    windrow.Job("annotate", index.folder).wait()
    articles: dict[str, dict[str, float]] = defaultdict(dict)
    for row, grade in read_field(index, "reading_level").items():
        articles[versions[row]["article"]][versions[row]["label"]] = float(grade)
    in_order = sum(grades["ele"] < grades["int"] < grades["adv"] for grades in articles.values())
    return f"The reading levels of {in_order / len(articles):.1%} of {len(articles)} articles are in order."


def measure_clustering(options: argparse.Namespace, scratch: Path) -> str:
    lines = (line for path in files_in(passages(options.work)) for line in path.read_bytes().splitlines())
    texts = [json.loads(line)["text"] for line in itertools.islice(lines, 0, 1_600_000, 16)]
    index = index_texts(texts, scratch / "passages")
    watcher = RankMemoryWatcher()
    ours = time_job(["windrow", "cluster", index.folder, f"--clusters={CLUSTERS}", "--memory=256M"],
                    watcher.sample)
    start = time.perf_counter()
    theirs = cpu_seconds(lambda: cluster_with_scikit_learn(texts))
    return table([f"Clusters of {len(texts):,} passages", "CPU s", "Wall s", "Peak, MiB"],
                 [["Windrow", f"{ours.cpu_seconds:.2f}", f"{ours.wall_seconds:.2f}",
                   f"{max(watcher.peak_bytes_by_rank.values()) >> 20}"],
                  ["scikit-learn", f"{theirs:.2f}", f"{time.perf_counter() - start:.2f}", ""]])


def measure_python(options: argparse.Namespace, scratch: Path) -> str:
    folder = text_files(options.work)
    windrow.start_job(folder, scratch / "text").wait()
    index = windrow.open(scratch / "text")
    texts = [path.read_text(errors="replace") for path in files_in(folder)]
    words = [each.term for each in index.terms(limit=20_000)[::20] if each.term.isalpha()]
    seconds = {"index.matrix()": cpu_seconds(index.matrix, 3),
               "CountVectorizer, with the texts in memory": cpu_seconds(
                   lambda: CountVectorizer().fit_transform(texts), 3),
               f"{len(words)} searches for ten hits": cpu_seconds(
                   lambda: [index.search(f'"{word}"', snippets=False) for word in words], 3)}
    return table(["The text workload", "CPU s"], [[name, f"{value:.3f}"] for name, value in seconds.items()])


def measure_spacy(options: argparse.Namespace, scratch: Path) -> str:
    index = index_texts((post["text"] for post in read_rows(options.posts)[::10]), scratch / "spacy")
    os.environ["PATH"] = f"{options.spacy.parent}:{os.environ['PATH']}"
    ours = time_job(["windrow", "annotate", index.folder, "--job", CHECKOUT / "jobs/spacy.toml", "--ranks=1"])
    theirs = time_job([options.spacy, "-c", SPACY_ALONE, scratch / "spacy.jsonl"])
    return table(["A tenth of the posts", "CPU s"],
                 [["Windrow", f"{ours.cpu_seconds:.1f}"], ["spaCy alone", f"{theirs.cpu_seconds:.1f}"]])


def main() -> int:
    # Each with the options that it needs.
    measures: dict[str, tuple[Callable[[argparse.Namespace, Path], str], list[str]]] = {
        "agreement": (measure_agreement, ["posts"]), "levels": (measure_levels, ["levels"]),
        "clustering": (measure_clustering, []), "python": (measure_python, []),
        "spacy": (measure_spacy, ["posts", "spacy"])}
    parser = argparse.ArgumentParser(prog="benchmarks/run mining", description=__doc__)
    parser.add_argument("--posts", type=Path, metavar="FILE",
                        help="gzipped JSON Lines with `text` and `label`")
    parser.add_argument("--levels", type=Path, metavar="FILE",
                        help="the same with `article`, and the labels ele, int and adv")
    parser.add_argument("--spacy", type=Path, metavar="PYTHON", help="a python3 that has spaCy and its model")
    parser.add_argument("--only", choices=measures, action="append",
                        help="(default: all that have their files)")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR")
    options = parser.parse_args()
    for name in options.only or measures:
        measure, needed = measures[name]
        if missing := [option for option in needed if getattr(options, option) is None]:
            print(f"{name} needs --{missing[0]}", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(options, Path(scratch)), end="\n\n", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
