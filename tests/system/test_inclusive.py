"""The inclusive messages of threads."""

import email.policy
import html
import random
import textwrap

import pytest

from deliveries import columns, read_dat
from program import json_of, output_of, refusal, run
from samples import mbox, message, prose

ASK = "Hello Bob,\n\nCan we ship the turbine before March, at $1.5 million?\nThe yard is waiting.\n\nAnn\n"
PLAN = {"plan.txt": "Three weeks."}


def quoted(text, width=None):
    lines = textwrap.wrap(text, width) if width else text.splitlines()
    return "On Monday, Ann Archer wrote:\n" + "".join(f"> {line}\n" for line in lines)


def mail(name, body, answers=(), day=None, attachments=None, **headers):
    if answers:
        headers |= {"references": " ".join(f"<{each}@x>" for each in answers)}
    date = f"{day or len(answers) + 1} Jan 2001 12:00:00 +0000"
    return message(body, attachments, message_id=f"<{name}@x>", subject=name, date=date, **headers)


def as_html(content, markup):
    changed = email.message_from_bytes(content, policy=email.policy.default)
    changed.set_content(markup, subtype="html")
    return changed.as_bytes()


def paragraphs(text):
    return "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())


# The first message, its attachments, the answer, its attachments, and whether the answer holds it all.
PAIRS = {
    "quoted": (ASK, None, "Yes.\n" + quoted(ASK), None, True),
    "rewrapped": (ASK, None, quoted(ASK, 23) + "Yes.\n", None, True),
    "outlook": (ASK, None, "Yes.\n\n-----Original Message-----\nFrom: Ann\n\n" + ASK, None, True),
    "between": (ASK, None, quoted(ASK).replace("> The yard", "We can.\n> The yard"), None, True),
    "linked": ("Write to bob@x.org about the turbine, and soon.", None,
               "Done.\n> Write to bob@x.org<mailto:bob@x.org> about the *turbine*, and soon.", None, True),
    "short": ("Lunch?", None, "Yes.\n> Lunch?", None, True),
    "chinese": ("我们能在三月之前交付涡轮机吗", None, "可以\n> 我们能在三月之\n> 前交付涡轮机吗", None, True),
    "reattached": (ASK, PLAN, "See below.\n" + quoted(ASK), PLAN, True),
    "unquoted": (ASK, None, "Yes.", None, False),
    "trimmed": (ASK, None, "Yes.\n" + quoted(ASK.replace("The yard is waiting.", "")), None, False),
    "currency": (ASK, None, "Yes.\n" + quoted(ASK.replace("$", "€")), None, False),
    "decimal": (ASK, None, "Yes.\n" + quoted(ASK.replace("1.5", "15")), None, False),
    "longer": (ASK + "Pay 100", None, "Yes.\n" + quoted(ASK + "Pay 1000"), None, False),
    "echo": ("OK", None, "OK", None, False),
    "within": ("I agree", None, "Well.\nI agree with nothing.", None, False),
    "empty": ("", None, "What?", None, False),
    "dropped": (ASK, PLAN, "Yes.\n" + quoted(ASK), None, False),
    "revised": (ASK, PLAN, "Yes.\n" + quoted(ASK), {"plan.txt": "Four weeks."}, False),
}


def held(index):
    return sorted(hit["meta"]["subject"] for hit in index.search("inclusive:no"))


def test_a_message_is_held_only_if_an_answer_has_all_of_it(index_of):
    messages = []
    for name, (first, attached, answer, reattached, _) in PAIRS.items():
        messages += [mail(name, first, attachments=attached),
                     mail(f"re-{name}", answer, [name], attachments=reattached)]
    enclosed = mail("enclosed", ASK, attachments=PLAN)
    messages += [enclosed, mail("cover", "Enclosed.", ["enclosed"], attachments={"old.eml": enclosed}),
                 as_html(mail("page", ""), paragraphs(ASK)), mail("re-page", quoted(ASK, 30), ["page"]),
                 mail("plain", ASK),
                 as_html(mail("re-plain", "", ["plain"]), f"Yes.<blockquote>{paragraphs(ASK)}</blockquote>"),
                 mail("hen", "Hen\n" + quoted(ASK), ["egg"]), mail("egg", "Hen\n" + quoted(ASK), ["hen"])]
    index = index_of({"box": mbox(messages), "notes.txt": "No message."})
    found = held(index)
    assert len({"hen", "egg"} & set(found)) == 1
    assert set(found) - {"hen", "egg"} == {"enclosed", "page", "plain",
                                           *(name for name, pair in PAIRS.items() if pair[-1])}
    marks = index.items("--fields", "id,kind,family,inclusive")
    assert all((item["inclusive"] is None) == (item["kind"] != "message" or item["family"] != item["id"])
               for item in marks)
    for word, value in ("yes", True), ("no", False):
        assert {hit["id"] for hit in index.search(f"inclusive:{word}")} == {
            item["id"] for item in marks if item["inclusive"] is value}
    assert "yes or no" in refusal("search", index.folder, "inclusive:maybe", status=2)


def test_random_threads_agree_with_a_comparison_of_all_pairs(index_of):
    chance = random.Random(5)
    messages, expected = [], []
    for thread in range(12):
        written = []
        for number in range(20):
            name, ancestors = f"m{thread}-{number}", []
            body = f"Serial {thread} {number}\n" + prose(chance, 4)
            if written:
                parent = chance.choice(written[-3:])
                # Some mailers name only the first message of the thread.
                ancestors = [written[0][0]] if thread % 2 else [*parent[3], parent[0]]
                if chance.random() < 0.8:
                    body += quoted(parent[1])
            attachments = PLAN if chance.random() < 0.2 else None
            written.append((name, body, attachments, ancestors))
            messages += [mail(name, body, ancestors, number + 1, attachments)] * (1 + number % 2)
        words = [" ".join(body.replace(">", " ").split()) for _, body, _, _ in written]
        for number, (name, _, attachments, _) in enumerate(written):
            if any(words[number] in words[later] and (not attachments or written[later][2])
                   for later in range(number + 1, len(written))):
                expected += [name] * (1 + number % 2)
    chance.shuffle(messages)
    assert 100 < len(expected) < 300
    assert held(index_of({"box": mbox(messages)}, ranks=2)) == sorted(expected)


@pytest.fixture(scope="module")
def thread(index_of):
    second = "The turbine can go.\n" + quoted(ASK)
    return index_of({"1.eml": mail("first", ASK), "2.eml": mail("second", second, ["first"]),
                     "3.eml": mail("third", "Ask counsel.\n" + quoted(second), ["first", "second"])})


def test_show_marks_the_thread(thread):
    first = thread.by_path()["1.eml"]["id"]
    [shown] = json_of("show", thread.folder, first)
    assert shown["inclusive"] is False
    assert columns(shown["thread"], "inclusive") == [False, False, True]
    assert output_of("show", thread.folder, first).endswith("third  (inclusive)\n")


@pytest.mark.parametrize("options, marks", [
    ([], "NNY"), (["--withhold", "counsel"], "NY"), (["--within", "date:..2001-01-02"], "NY"),
    (["--within", "NOT subject:second"], "NY")])
def test_a_delivery_rests_only_on_messages_that_go_out(thread, tmp_path, options, marks):
    export = ["export", thread.folder, "turbine", *options, "--fields", "SUBJECT,INCLUSIVE", "--no-natives"]
    run(*export, "-o", tmp_path / "all")
    rows = read_dat(tmp_path / "all")
    assert "".join(columns(rows, "INCLUSIVE")) == marks
    [summary] = json_of(*export, "--inclusive-only", "-o", tmp_path / "few")
    assert read_dat(tmp_path / "few") == rows[-1:]
    assert summary["not_inclusive"] == len(marks) - 1


def test_a_query_for_inclusive_messages_in_a_report_gets_a_warning(thread, tmp_path):
    (tmp_path / "terms").write_text("turbine\n")
    report = ["report", thread.folder, "--terms", tmp_path / "terms"]
    assert "--inclusive-only" in run(*report, "--within", "inclusive:yes").stderr
    total = json_of(*report, "--inclusive-only")[-1]
    assert (total["hits"], total["not_inclusive"]) == (1, 2)
