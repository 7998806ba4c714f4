"""Annotators over an existing index, and their spans and periods."""

import json
import os
import subprocess

import pytest

from program import CHECKOUT, json_of, run
from samples import write_files
from server import Server

ANNOTATOR = """\
import json, os, re, sys
for line in sys.stdin:
    text = json.loads(line)["text"]
    with open(sys.argv[1], "a") as log:
        print(len(text), file=log)
    if "poison" in text:
        sys.exit("cannot digest this")
    def spans(pattern):
        return [match.span() for match in re.finditer(pattern, text)]
    print(json.dumps({"people": spans(r"(Sherlock )?Holmes(?! Road)|Watson"),
                      "places": spans("London|Holmes Road"),
                      "times": re.findall(r"\\[(.*?)\\]", text), "size": len(text.split()),
                      "home": os.environ.get("HOME", "") + os.environ.get("SECRET", "")}), flush=True)
"""
JOB = """\
annotator = ["/usr/bin/python3", "./annotator.py", "./log"]
fields.person = { type = "span", annotator = "people" }
fields.place = { type = "span", annotator = "places" }
fields.period = { type = "date", repeats = true, annotator = "times" }
"""
TEXTS = {"near.txt": "Émile said that Sherlock Holmes came to London with Watson. [the 1880s] [1 May 1901]",
         "road.txt": "They live in Holmes Road, London. [1500 BC] [1500 years ago]",
         "far.txt": "Holmes " + "waited long\n" * 9000 + "in London with Watson. [1500]"}


def annotate(index, tmp_path, job=JOB, annotator=ANNOTATOR, ranks=1, **options):
    write_files(tmp_path, {"job.toml": job, "annotator.py": annotator, "log": ""})
    return run("annotate", index.folder, "--job", tmp_path / "job.toml", f"--ranks={ranks}", **options)


def requests_in(tmp_path):
    return len((tmp_path / "log").read_text().split())


@pytest.fixture(scope="module")
def annotated(index_of, tmp_path_factory):
    index = index_of(TEXTS)
    annotate(index, tmp_path_factory.mktemp("job"), ranks=3)
    return index


@pytest.mark.parametrize("query, names", [
    ("person:holmes", "far near"), ("place:holmes", "road"), ('person:"sherlock holmes"', "near"),
    ("person:holmes w/10 place:london", "near"), ("person:* w/2 place:london", "far near"),
    ("person:wat* pre/3 place:*", ""), ("came w/1 person:*", "near"), ("NOT person:*", "road"),
    ("period:1885", "near"), ("period:1901-05", "near"), ("period:1500", "far"), ("period:..1000", "road"),
])
def test_queries(annotated, query, names):
    assert annotated.paths(query) == [f"{name}.txt" for name in names.split()]


def test_snippets_counts_and_facets_follow_the_spans(annotated):
    assert [line["match"] for line in json_of("concordance", annotated.folder, "place:holmes")] == ["Holmes"]
    assert {each["term"].lower(): (each["documents"], each["occurrences"])
            for each in json_of("terms", annotated.folder, "--field=person")} == {
        "watson": (2, 2), "holmes": (1, 1), "sherlock holmes": (1, 1)}
    [hit] = annotated.search("person:watson name:far.txt")
    assert "with Watson" in hit["snippet"]
    with Server(annotated) as server:
        answer = server.get("/facets", q="london", field="person", limit=1)
    assert answer["fields"]["person"] == {"distinct": 3, "values": [{"value": "Watson", "count": 2}]}


def test_only_new_items_or_a_changed_annotator_cause_work(index, sources, tmp_path):
    index.build(write_files(sources, {"a.txt": "Watson", "b.txt": "London"}))
    annotate(index, tmp_path)
    first = requests_in(tmp_path)
    index.build(write_files(sources, {"c.txt": "Holmes"}))
    annotate(index, tmp_path)
    assert requests_in(tmp_path) == first - 1 and index.paths("person:*") == ["a.txt", "c.txt"]
    annotate(index, tmp_path, annotator=ANNOTATOR.replace("|Watson", ""))
    assert requests_in(tmp_path) == first + 1 and index.paths("person:*") == ["c.txt"]
    index.assert_whole()


def test_an_annotator_may_gather_a_batch(index, sources, tmp_path):
    index.build(write_files(sources, {f"{number}.txt": "x " * number + "Watson" for number in range(50)}))
    annotate(index, tmp_path, annotator="""import json, sys
batch = []
for request in map(json.loads, sys.stdin):
    batch.append(len(request["text"]))
    if not request.get("more"):
        print(len(batch), file=open(sys.argv[1], "a"))
        print(*(json.dumps({"people": [[end - 6, end]]}) for end in batch), sep="\\n", flush=True)
        batch = []
""")
    assert requests_in(tmp_path) <= 3 and index.count("person:watson") == 50 and index.count("person:x") == 0


def test_an_index_job_gives_spans_too(index, sources, tmp_path):
    write_files(tmp_path, {"job.toml": JOB, "annotator.py": ANNOTATOR})
    index.build(write_files(sources, TEXTS), "--job", tmp_path / "job.toml", ranks=2)
    assert index.paths("person:holmes w/10 place:london") == ["near.txt"]


@pytest.mark.parametrize("afterwards", [False, True])
def test_a_single_value_describes_the_whole_text_and_home_is_given(index, sources, tmp_path, afterwards):
    job = JOB.partition("\n")[0] + '\nfields.length = { type = "number", annotator = "size" }\n' \
        'fields.home = { type = "exact", annotator = "home" }\n'
    write_files(tmp_path, {"job.toml": job, "annotator.py": ANNOTATOR})
    write_files(sources, {"a.txt": "word " * 30_000})
    env = {"HOME": str(tmp_path), "SECRET": "key"}
    index.build(sources, *([] if afterwards else ["--job", tmp_path / "job.toml"]), env=env)
    if afterwards:
        annotate(index, tmp_path, job, env=env)
    assert index.paths(f'length:30000 home:"{tmp_path}"') == ["a.txt"]


@pytest.mark.parametrize("command", ["index", "annotate"])
def test_a_broken_annotator_fails_the_job_with_its_message(index, sources, tmp_path, command):
    write_files(sources, {"a.txt": "Watson"})
    write_files(tmp_path, {"job.toml": JOB, "annotator.py": "import no_such_model"})
    words = index.job(sources) if command == "index" else ["annotate", index.build(sources).folder,
                                                           "--ranks=1"]
    assert "No module named 'no_such_model'" in run(*words, "--job", tmp_path / "job.toml", status=1).stderr


def test_an_item_that_kills_the_annotator_is_named_and_the_rest_are_kept(index, sources, tmp_path):
    index.build(write_files(sources, {"a.txt": "Watson", "b.txt": "poison", "c.txt": "Holmes"}))
    message = annotate(index, tmp_path, status=1).stderr
    assert "b.txt" in message and "cannot digest this" in message
    assert index.paths("person:*") == ["a.txt", "c.txt"]


@pytest.mark.long
def test_spacy_gives_what_it_does_alone(index, sources, tmp_path):
    prefix = tmp_path / "spacy"
    subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "spacy",
                    "spacy-model-en_core_web_sm"], check=True)
    text = "In March 1888, Sherlock Holmes travelled from London to Paris. The doctor wrote a long letter."
    index.build(write_files(sources, {"a.txt": text}))
    run("annotate", index.folder, "--job", CHECKOUT / "jobs/spacy.toml", "--ranks=1",
        env={"PATH": f"{prefix}/bin:{os.environ['PATH']}"})
    script = """import json, spacy, sys
found = spacy.load("en_core_web_sm")(sys.argv[1])
print(json.dumps({"person": [e.text for e in found.ents if e.label_ == "PERSON"],
                  "place": [e.text for e in found.ents if e.label_ == "GPE"],
                  "noun": [t.text for t in found if t.pos_ == "NOUN"],
                  "verb": [t.text for t in found if t.pos_ == "VERB"],
                  "noun_phrase": [chunk.text for chunk in found.noun_chunks]}))"""
    expected = json.loads(subprocess.check_output([prefix / "bin/python3", "-c", script, text]))
    assert index.items("--fields", ",".join(expected)) == [expected] and all(expected.values())
    assert index.count("period:1888-03 (person:holmes w/5 place:london)") == 1
