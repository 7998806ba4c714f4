"""libwindrow gives the command's answers, and leaves its host process alone."""

import re
import shutil
import subprocess

import pytest

from program import BUILD, CHECKOUT, json_of, refusal, run
from samples import flip_byte, mbox, message, write_files, zip_of

LIBRARY = BUILD / "lib/libwindrow.so"
ITEM_KEYS = ("id parent family source path name kind type size md5 sha1 sha256 status reason custodian "
             "children").split()


def question(verb, folder, **options):
    pairs = [f"{key}={value}" for key, values in options.items()
             for value in (values if isinstance(values, list) else [values])]
    return "\n".join([verb, str(folder), *pairs, ""])


def ask_together(*questions):
    """For each question, rows of cells. All are asked in one process, each on a thread of its own."""
    result = run(*questions, program=BUILD / "tests/library-probe")
    assert result.stderr == ""
    return [[row.split("\x1f")[:-1] for row in answer.split("\x1e")[:-1]]
            for answer in result.stdout.decode().split("\x1d")[:-1]]


def ask(verb, index, **options):
    return ask_together(question(verb, index.folder, **options))[0]


def hits_of_command(index, *words):
    return [[hit["id"], f"{hit['score']:.6f}", hit["snippet"]]
            for hit in json_of("search", index.folder, *words, "--limit", 0)]


def hits_in(answer):
    [total], *hits = answer
    assert int(total) == len(hits)
    return [hit[:3] for hit in hits]


@pytest.fixture(scope="module")
def mail(index_of):
    messages = [message("barley " * day + "and rye for cy@example.net", {"a.txt": f"oats {day}"},
                        date=f"0{day} Jan 2001 02:00:00 +0000") for day in (3, 1, 4, 2)]
    return index_of({"a.mbox": mbox(messages), "copy.eml": messages[0],
                     "b.zip": zip_of({"undated.txt": "the barley harvest"})}, "--custodian", "Ann")


@pytest.fixture(scope="module")
def two_schemas(index_of, tmp_path_factory):
    """The same field number has another name and type in each, and the stop words and domains differ."""
    jobs = write_files(tmp_path_factory.mktemp("jobs"), {
        "crops.toml": '[index]\nstop_words = ["the"]\ndomains = ["example.org"]\n[records]\njson = true\n'
                      '[fields.crop]\njson = "$.crop"\n',
        "tons.toml": '[index]\npositions = false\ndomains = ["example.net"]\n[records]\njson = true\n'
                     '[fields.tons]\ntype = "number"\njson = "$.tons"\n'})
    records = "".join(f'{{"crop": "the {crop}", "tons": {tons}, "by": "a@example.org b@example.net"}}\n'
                      for tons, crop in enumerate(["rye", "oats", "rye"] * 10))
    return [index_of({"a.jsonl": records}, "--job", jobs / name) for name in ("crops.toml", "tons.toml")]


@pytest.mark.parametrize("options, words", [
    ({"text": "barley OR oats"}, ["barley OR oats"]),
    ({"text": "barley", "unique": 1}, ["barley", "--unique"]),
    ({"text": "barley", "within": ["rye", "date:2001-01-02.."]},
     ["barley", "--within", "rye", "--within", "date:2001-01-02.."]),
    ({"text": "date:2001-01-01", "timezone": "America/Chicago"},
     ["date:2001-01-01", "--timezone", "America/Chicago"]),
    ({"text": "barley harvest", "syntax": "dtsearch"}, ["barley harvest", "--syntax", "dtsearch"]),
])
def test_hits_and_counts_are_the_commands(mail, options, words):
    expected = hits_of_command(mail, *words)
    assert expected and hits_in(ask("search", mail, **options)) == expected
    assert ask("count", mail, **options) == [[str(len(expected))]]


def test_terms_and_ids_are_lists(mail, tmp_path):
    ids = [hit["id"] for hit in mail.search("harvest OR oats")][:3]
    write_files(tmp_path, {"terms.txt": "harvest\noats\n", "ids.txt": "\n".join(ids)})
    assert hits_in(ask("search", mail, terms=["harvest", "oats"], ids=ids)) == hits_of_command(
        mail, "--terms", tmp_path / "terms.txt", "--ids", tmp_path / "ids.txt")
    assert ask("count", mail, ids=ids) == [["3"]]
    assert ask("explain", mail, text="a b OR c", terms=["D*"]) == [["(a AND b) OR c"], ["d*"]]


def test_pages_orders_and_marks(mail):
    total, *hits = ask("search", mail, text="barley")
    assert total == ["6"] and all(set(hit[3].split()) == {"barley"} for hit in hits)
    for start, limit in [(0, 0), (0, 2), (2, 3), (5, 2**64 - 1), (6, 1), (2**64 - 1, 2)]:
        assert ask("search", mail, text="barley", start=start, limit=limit) == [total, *hits[start:][:limit]]
    assert ask("search", mail, text="barley", bare=1) == [total, *([*hit[:2], "", ""] for hit in hits)]
    dates = {item["id"]: item["meta"].get("date", "none")[:10] for item in mail.items()}
    days = [f"2001-01-0{day}" for day in (1, 2, 3, 3, 4)]
    for order, expected in [("oldest", days), ("newest", days[::-1])]:
        _, *ordered = ask("search", mail, text="barley", order=order)
        assert [dates[hit[0]] for hit in ordered] == [*expected, "none"] and sorted(ordered) == sorted(hits)


@pytest.mark.usefixtures("fresh_times")
def test_items_text_and_addresses_are_the_commands(mail):
    def cells(item):
        meta = [f"{name}={value}\n" for name, values in sorted(item["meta"].items())
                for value in (values if isinstance(values, list) else [values])]
        return [*("" if item[key] is None else str(item[key]) for key in ITEM_KEYS), "".join(meta)]

    items = mail.items()
    assert ask("items", mail) == [cells(item) for item in items]
    assert ask("open", mail)[0] == [str(len(items)), "1"]
    assert ask("children", mail, id=items[0]["id"]) == [
        [item["id"]] for item in items if item["parent"] == items[0]["id"]]
    assert ask("text", mail, id=items[1]["id"]) == [[mail.text(items[1])]]
    lines = mail.email("@example.net")
    assert len(lines) == 5 and ask("email", mail, pattern="@example.net") == [
        [line["id"], line["address"], line["record"], str(line["number"])] for line in lines]


def test_indexes_with_different_schemas_are_open_together_on_several_threads(two_schemas):
    crops, tons = two_schemas
    searches = [(crops, 'crop:"the rye"'), (tons, "tons:3..7"), (crops, "oats"), (tons, "the")]
    answers = ask_together(*(question("search", index.folder, text=text) for index, text in searches),
                           question("count", crops.folder, text="tons:3"),
                           question("count", tons.folder, text="crop:rye"),
                           *(question("open", index.folder) for index in two_schemas),
                           *(question("email", each.folder, pattern="@example.org") for each in two_schemas))
    assert [hits_in(answer) for answer in answers[:4]] == [hits_of_command(*each) for each in searches]
    assert [len(hits_in(answer)) for answer in answers[:4]] == [20, 5, 10, 30]
    assert [answer[0][0] for answer in answers[4:6]] == ["QueryError", "QueryError"]
    assert [answer[-3:] for answer in answers[6:8]] == [
        [own, ["language", "exact"], ["reading_level", "number"]]
        for own in (["crop", "words"], ["tons", "number"])]
    assert [row[1] for row in answers[8]] == ["a@example.org"] * 30
    assert answers[9] == [
        ["this index keeps only the addresses in its index.domains; `@example.org` may fit others"]]


def test_failures_are_exceptions_with_the_commands_messages(mail, tmp_path):
    def message_of(*words, status):
        return refusal("search", *words, status=status).removeprefix("windrow: ").strip()

    assert ask("count", mail, text="rye (oats") == [
        ["QueryError", message_of(mail.folder, "rye (oats", status=2), "4", "1"]]
    for folder in (tmp_path, tmp_path / "missing"):
        assert ask_together(question("open", folder)) == [[["Error", message_of(folder, "rye", status=1)]]]
    assert ask("count", mail)[0][0] == "QueryError"
    assert ask("count", mail, text="rye", cancel=1) == [["Cancelled"]]
    for verb, options in [("count", {"terms": ["rye", "(oats"]}), ("explain", {"terms": ["(oats"]}),
                          ("count", {"text": "rye", "timezone": "Mars"}), ("count", {"ids": ["1" * 32]}),
                          ("text", {"id": "7"}), ("email", {"pattern": "two words"})]:
        assert ask(verb, mail, **options)[0][0] == "UsageError", options

    copy = shutil.copytree(mail.folder, tmp_path / "copy")
    [text] = copy.glob("text/*")
    flip_byte(text, 0)
    assert ask_together(question("search", copy, text="rye"))[0][0][0] == "DamageError"


def symbols(*options):
    """The type and name of each."""
    listing = subprocess.run(["nm", "--demangle", *options, LIBRARY], capture_output=True, text=True,
                             check=True, timeout=60).stdout
    return re.findall(r"^[0-9a-f ]{16} (\S) ([^@\n]+)", listing, re.MULTILINE)


def test_it_cannot_print_or_change_its_process():
    called = {name for _, name in symbols("--dynamic", "--undefined-only")}
    assert "mmap" in called or "mmap64" in called
    forbidden = re.compile(r"std(out|err)|std::c(out|err|log)|(__)?v?f?printf(_chk)?|f?puts|fwrite|putchar"
                           r"|perror|fmt::.*::v?print.*|signal|sigaction|(pthread_sig|sigproc|u)mask|chdir"
                           r"|setrlimit(64)?|setenv|setlocale|_?exit|v?fork|posix_spawnp?|exec.*"
                           r"|std::thread::detach.*|MPI_.*|H5.*")
    assert [name for name in called if forbidden.fullmatch(name)] == []
    assert [name for _, name in symbols() if re.search("stop_requested|print_diagnostic", name)] == []


def test_it_has_no_state_that_one_index_could_pass_to_another():
    """Global variables lie in .data and .bss. Each thread's own caches lie elsewhere."""
    table = subprocess.run(["objdump", "--syms", "--demangle", LIBRARY], capture_output=True, text=True,
                           check=True, timeout=60).stdout
    variables = {name.split("::")[-1]
                 for name in re.findall(r" O \.(?:data|bss)	[0-9a-f]+ +(?:\.hidden )?(windrow::.*)", table)}
    constants_made_at_run_time = {"columns", "seed", "stray_byte", "family_date_fields", "library", "compare",
                                  "code_of", "detect", "folded_lists", "profile"}
    # The pool of spare memory pages is empty unless an indexing rank turns it on.
    page_pool = {"spares", "spares_mutex", "keepers"}
    # When storage last failed for good. It only shortens the pauses between retries.
    assert variables - constants_made_at_run_time - page_pool == {"last_lasting_failure"}


def test_only_the_public_interface_is_exported_and_its_headers_stand_alone():
    exported = [name for _, name in symbols("--dynamic", "--defined-only")]
    assert exported and [name for name in exported
                         if not re.match(r"(typeinfo (name )?for |vtable for )?windrow::v1::", name)] == []
    included = {name for header in CHECKOUT.glob("include/windrow/*")
                for name in re.findall(r"#include (\S+)", header.read_text())}
    assert included and all(re.fullmatch(r"<(\w+|windrow/\w+\.h)>", name) for name in included)
