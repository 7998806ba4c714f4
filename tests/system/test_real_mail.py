"""The Apache SpamAssassin project's public corpus, as loose files, as one mbox and as a tar.gz."""

import collections
import hashlib
import re

import datasets
import pytest

from program import BUILD, Index
from samples import FROM_LINE, tar_gz_of, write_files

pytestmark = pytest.mark.long

QUERIES = ["linux", '"click here"', "free AND money NOT linux", "razor w/5 server", "unsubscri*", "agree~",
           "subject:spam", "from:@hotmail.com", "address:@*.sourceforge.net", "date:2002-08..2002-09",
           "type:image/*", "kind:message", "status:trouble"]


def as_in_a_mailbox(content):
    """A mailbox keeps no From line as part of a message, and ends each message with a line end."""
    content = content.partition(b"\n")[2] if content.startswith(b"From ") else content
    return content if content.endswith(b"\n") else content + b"\n"


@pytest.fixture(scope="module")
def corpus():
    folder = datasets.mail_messages(BUILD / "benchmarks")
    return folder, {path.name: path.read_bytes() for path in datasets.files_in(folder)}


@pytest.fixture(scope="module")
def forms(tmp_path_factory, corpus):
    """For each form, its index and the items of the messages, in the corpus's order."""
    loose, messages = corpus
    folder = tmp_path_factory.mktemp("corpus")
    quoted = (re.sub(rb"(?m)^(>*From )", rb">\1", as_in_a_mailbox(content)) for content in messages.values())
    write_files(folder, {"mbox": b"".join(FROM_LINE + content + b"\n" for content in quoted),
                         "tar.gz": tar_gz_of(messages)})
    found = {}
    for form, source in {"loose": loose, "mbox": folder / "mbox", "tar.gz": folder / "tar.gz"}.items():
        index = Index(folder / f"index of {form}").build(source, ranks=3)
        items = index.items()
        container = None if form == "loose" else items[0]["id"]
        found[form] = index, [item for item in items if item["parent"] == container]
    return found


@pytest.mark.parametrize("form", ["loose", "mbox", "tar.gz"])
def test_every_message_is_there(corpus, forms, form):
    index, messages = forms[form]
    contents = [as_in_a_mailbox(content) if form == "mbox" else content for content in corpus[1].values()]
    assert len(messages) == datasets.MAIL_MESSAGE_COUNT
    assert [item["sha1"] for item in messages] == [hashlib.sha1(content).hexdigest() for content in contents]
    assert [item["path"] for item in messages if item["kind"] != "message"] == []
    assert index.items("--status", "crashed") == []
    index.assert_whole()


@pytest.mark.parametrize("query", QUERIES)
def test_each_form_gives_the_same_hits(forms, query):
    def hits_by_message(index, messages):
        numbers = {item["id"]: number for number, item in enumerate(messages)}
        hits = index.search(query, "--fields", "family")
        return collections.Counter(numbers[hit["family"]] for hit in hits)
    loose, *others = (hits_by_message(*form) for form in forms.values())
    assert loose and all(other == loose for other in others)


def test_each_form_gives_the_same_address_lines(forms):
    loose, *others = (sorted((line["number"], line["record"]) for line in index.email("@*.org"))
                      for index, _ in forms.values())
    assert loose and all(other == loose for other in others)
