"""PubMed, MARC and WARC."""

import gzip
import itertools
import random
import subprocess
import unicodedata
import zlib

import brotli
import pytest

from program import Index, output_of
from record_samples import (article, book, chunked, marc, pubmed, records_of, reply, shipped, warc_record)
from samples import prose, write_files, zip_of

FULL_ARTICLE = article(
    7, "H<sub>2</sub>O in <i>Cydonia</i> <i>oblonga</i> &amp; pears",
    inside="""<Journal><JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate>
        </JournalIssue><Title>Orchard letters</Title></Journal>
      <Abstract><AbstractText Label="AIM">Why fruit browns.</AbstractText><AbstractText>It
        oxidises.</AbstractText></Abstract>
      <AuthorList><Author><LastName>Müller</LastName><ForeName>Ann</ForeName></Author>
        <Author><CollectiveName>Quince Group</CollectiveName></Author></AuthorList>""",
    after="""<MeshHeadingList><MeshHeading><DescriptorName>Fruit</DescriptorName></MeshHeading>
        <MeshHeading><DescriptorName>Water</DescriptorName></MeshHeading></MeshHeadingList>
      <CommentsCorrectionsList><CommentsCorrections><RefSource>Erratum</RefSource><PMID>8</PMID>
      </CommentsCorrections></CommentsCorrectionsList>""")


def titles(index):
    found = [(item["meta"]["pmid"], item["meta"]["title"]) for item in records_of(index)]
    assert index.count("kind:record") == len(found) == len(dict(found))
    return dict(found)


def test_an_article_has_its_fields(index_of):
    index = index_of({"a.xml.gz": pubmed(FULL_ARTICLE)}, *shipped("medline"))
    [record] = records_of(index)
    assert record["meta"] == {
        "pmid": "7", "title": "H2O in Cydonia oblonga & pears", "author": ["Müller Ann", "Quince Group"],
        "date": "1998-12", "abstract": "Why fruit browns.\nIt oxidises.", "journal": "Orchard letters",
        "mesh": ["Fruit", "Water"]}
    assert (record["path"], record["family"]) == ("a.xml.gz!/record 1", record["id"])
    for query in ["pmid:7", "oxidises", 'abstract:"fruit browns"', "author:muller", "mesh:water",
                  "date:1998"]:
        assert index.paths(query) == [record["path"]], query
    for query in ["pmid:8", 'mesh:"fruit water"', "title:browns", "erratum"]:
        assert index.count(query) == 0, query
    assert index.native(record).decode() == FULL_ARTICLE.strip()
    assert index.items("--fields", "meta.pmid,text")[1]["meta"] == {"pmid": "7"}
    index.assert_whole()


def test_without_a_job_all_records_and_all_their_text_are_kept(index_of):
    index = index_of({"a.gz": pubmed(FULL_ARTICLE, article(7, "Again"), deleted=[7]), "b": book(1, "Medlars"),
                      "c": warc_record(reply("<html><title>Page</title>"))
                      + warc_record("secretive", kind="request")})
    assert [item["meta"]["title"][:3] for item in records_of(index)] == ["H2O", "Aga", "Med", "Pag"]
    assert (index.paths("erratum"), index.paths("secretive")) == (["a.gz!/record 1"], ["c"])


UPDATES = {
    "base/n9.xml.gz": pubmed(*(article(pmid, "first") for pmid in range(1, 7)), article(6, "first again")),
    "a-update/n10.xml.gz": pubmed(article(1, "second"), article(4, "version two", 2), deleted=[2, 3, 99]),
    "a-update/n11.xml.gz": pubmed(article(3, "back"), article(4, "revised version one"), article(5, "gone"),
                                  deleted=[5]),
}
LATEST = {"1": "second", "3": "back", "4": "version two", "6": "first again"}


@pytest.mark.parametrize("ranks", [1, 3])
def test_later_versions_and_deletions_apply(index_of, ranks):
    index = index_of(UPDATES, *shipped("medline"), "--set=work.batch_files=1", "--set=work.segment_words=100",
                     ranks=ranks)
    assert titles(index) == LATEST
    assert (index.count("first"), index.count("pmid:2"), index.summary["records_replaced"]) == (1, 0, 8)
    index.assert_whole()


def test_the_order_of_updates_does_not_matter_and_a_removed_update_is_undone(index, sources):
    write_files(sources, UPDATES)
    for number, name in enumerate(reversed(UPDATES)):
        index.build(sources / name, *(shipped("medline") if number == 0 else []))
    assert titles(index) == LATEST
    (sources / "a-update/n11.xml.gz").unlink()
    write_files(sources, {"a-update/n10.xml.gz": pubmed(article(4, "changed"), deleted=[6])})
    index.build(sources, "--prune")
    assert titles(index) == {"1": "first", "2": "first", "3": "first", "4": "changed", "5": "first"}
    index.assert_whole()


def test_a_replaced_record_in_parts_goes_whole(index_of):
    long = f"<Abstract><AbstractText>early {prose(random.Random(1), 200)} late</AbstractText></Abstract>"
    index = index_of({"1.gz": pubmed(article(1, "old", inside=long)), "2.gz": pubmed(article(1, "new"))},
                     *shipped("medline"), "--set=work.part_size=1K")
    assert (titles(index), index.count("early OR late")) == ({"1": "new"}, 0)
    index.assert_whole()


def test_a_broken_article_costs_only_itself(index_of):
    articles = [article(1, "sound"), article(1, "<b>mismatched"), article(3, "sound"),
                article(4, "unended").split("</ArticleTitle>")[0], article(5, "sound"),
                f"<!-- {article(6, 'remark')} -->", article(7, "<![CDATA[sound </PubmedArticle>]]>")]
    cut = gzip.decompress(pubmed(article(8, "sound"), article(9, "truncated")))[:-70]
    index = index_of({"a.gz": pubmed(*articles), "b.xml": cut}, *shipped("medline"))
    assert [(item["meta"]["pmid"], item["status"]) for item in records_of(index)] == [
        ("1", "ok"), ("1", "corrupt"), ("3", "ok"), ("4", "corrupt"), ("5", "ok"), ("7", "ok"), ("8", "ok"),
        ("9", "corrupt")]
    assert [index.count(word) for word in ("sound", "mismatched", "unended", "truncated")] == [5, 1, 1, 1]
    assert (index.statuses()["a.gz"], index.statuses()["b.xml"]) == ("ok", "partial")


def test_ranks_share_one_file_and_give_the_same_items(tmp_path, sources):
    chance = random.Random(2)
    write_files(sources, {"a.gz": pubmed(*(article(pmid, prose(chance, 40)) for pmid in range(4000)))})
    arguments = [sources, *shipped("medline"), "--set=work.slice_size=256K"]
    one, three = (Index(tmp_path / str(ranks)).build(*arguments, ranks=ranks) for ranks in (1, 3))
    assert len(titles(one)) == 4000 and one.items() == three.items()
    assert sum(run["rows"] > 100 for segment in three.segments() for run in segment["runs"]) > 1


BOOK_FIELDS = [
    ("001", " 42 "), ("008", "800108s1962    pau      b    001 0 fre  "), ("020", "  $a0123 (pbk.)"),
    ("100", "1 $aDvořák, Antonín,$d1841-1904."), ("245", "10$aDe la solitude :$bà Łódź /$cby A. D."),
    ("260", "  $aParis :$bSeuil,$cc1961."), ("500", "  $aПеревод Ελλάδα 中國"),
    ("650", " 0$aLoneliness$xHistory.$2lcsh"), ("651", " 0$aPoland.")]
BOOK = marc(*BOOK_FIELDS)


def converted_by_yaz(path, *options):
    return subprocess.run(["yaz-marcdump", *options, path], check=True, capture_output=True).stdout


def test_marc_in_every_form_gives_the_same_fields(index, sources):
    utf8 = write_files(sources, {"utf8": BOOK}) / "utf8"
    # YAZ writes MARC-8 only from letters whose accents are apart.
    fields = [(tag, unicodedata.normalize("NFD", text)) for tag, text in BOOK_FIELDS]
    decomposed = write_files(sources, {"nfd": marc(*fields)}) / "nfd"
    marc8 = converted_by_yaz(decomposed, "-f", "utf8", "-t", "marc8", "-l", "9=32", "-o", "marc")
    xml = converted_by_yaz(utf8, "-o", "marcxml")
    assert b"\xe1a" in marc8 and b"\x1b" in marc8
    wrapped = (b"<?xml version='1.0'?><!-- harvested --><OAI-PMH><record><header/><metadata>"
               + xml.replace(b"<record", b"<m:record")
               .replace(b"</record", b"</m:record") + b"</metadata></record></OAI-PMH>")
    write_files(sources, {"marc8": marc8, "xml": xml, "wide": xml.decode().encode("utf-16"), "oai": wrapped,
                          "gz": gzip.compress(BOOK), "zip": zip_of({"in": BOOK}),
                          "wrong offsets": BOOK.replace("ř".encode(), "r\u030c".encode())})
    records = records_of(index.build(sources, *shipped("marc")))
    assert len(records) == 9 and set(index.statuses().values()) == {"ok"}
    for record in records:
        assert record["meta"] == {
            "control_number": "42", "title": "De la solitude : à Łódź", "author": ["Dvořák, Antonín"],
            "date": "1962", "subjects": ["Loneliness History.", "Poland."], "publisher": "Seuil",
            "isbn": ["0123 (pbk.)"], "language": "fre"}, record["path"]
    assert index.count("перевод ελλαδα 中國 1841") == 9


def test_a_broken_marc_record_costs_only_itself(index_of):
    records = [book(1, "sound"), b"\r\n", book(2, "unended and more")[:-8], book(3, "sound"),
               b"99999" + book(4, "sound")[5:], book(5, "muddled").replace(b"2450", b"24"), book(6, "sound")]
    index = index_of({"a.mrc": b"".join(records)}, *shipped("marc"))
    assert [item["status"] for item in records_of(index)] == ["ok", "corrupt", "ok", "ok", "corrupt", "ok"]
    assert [index.count(word) for word in ("title:sound", "unended", "muddled")] == [4, 1, 1]


def test_a_keyed_catalogue_takes_its_updates(index_of):
    index = index_of({"1.mrc": book(1, "old") + book(2, "old") + book(3, "kept"),
                      "2.mrc": book(1, "new") + book(2, "withdrawn", status="d")},
                     *shipped("marc"), "--set=records.key=control_number")
    assert [item["meta"]["title"] for item in records_of(index)] == ["kept", "new"]


def test_each_response_is_a_record(index_of):
    page = "<html><title>Café</title><p>ripe quinces</p><script>unseen</script>".encode("latin-1")
    bodies = {"identity": page, "gzip": gzip.compress(page), "deflate": zlib.compress(page),
              "Deflate": zlib.compress(page)[2:-4], "br": brotli.compress(page), "GZIP": page,
              "BR": b"<p>ripe quinces"}
    html = "Content-Type: text/html; charset=ISO-8859-1"
    records = [warc_record("software: crawler", kind="warcinfo"), warc_record("GET /", kind="request")]
    for (coding, body), wrap in itertools.product(bodies.items(), (bytes, chunked)):
        records.append(warc_record(reply(wrap(body), html, f"Content-Encoding: {coding}",
                                         "Transfer-Encoding: chunked"), "<http://u@Example.org:80/a>"))
    records.append(warc_record(reply(zip_of({"b.txt": "packed"}), status="404 Gone"),
                               "http://b.org/a%20b.zip?c"))
    index = index_of({"a.warc.gz": b"".join(map(gzip.compress, records))}, *shipped("web-crawl"))
    assert set(index.statuses().values()) == {"ok"}
    assert records_of(index)[0]["meta"] == {
        "title": "Café", "date": "2020-01-02T03:04:05Z", "url": "http://u@Example.org:80/a",
        "host": "example.org", "http_status": "200", "content_type": "text/html"}
    queries = ["kind:record", '"ripe quinces"', "unseen OR crawler"]
    assert [index.count(query) for query in queries] == [15, 14, 0]
    assert index.paths("packed family(http_status:404)") == ["a.warc.gz!/record 15!/a b.zip!/b.txt"]


def test_a_broken_response_costs_only_itself(index_of):
    sound, other = warc_record(reply("sound")), warc_record(reply("mislaid " * 9))
    wrong_lengths = [other.replace(b"Length: 91", b"Length: " + length)
                     for length in (b"50", b"140", b"9" * 12)]
    packed = bytearray(gzip.compress(warc_record(reply(prose(random.Random(3), 50)))))
    packed[len(packed) // 2:] = b"\xff" * 9
    index = index_of({"a": sound + sound.join([*wrong_lengths, b"mislaid\r\n"]) + sound,
                      "b": gzip.compress(sound) + packed + gzip.compress(sound)})
    assert [index.count(query) for query in ("sound status:ok", "mislaid status:corrupt")] == [7, 4]
    assert index.statuses()["b"] == "partial"


def test_a_later_capture_replaces_a_page_and_its_files(index_of):
    index = index_of({"1.warc": warc_record(reply(zip_of({"a": "old"}))),
                      "2.warc": warc_record(reply("new"))},
                     *shipped("web-crawl"), "--set=records.key=url")
    assert list(index.by_path()) == ["1.warc", "2.warc", "2.warc!/record 1"] and index.count("old") == 0
    index.assert_whole()


@pytest.fixture(scope="module")
def orchard(index_of):
    texts = ["quince pear", "quince quince", "plum", *16 * ["other"]]
    return index_of({"a.gz": pubmed(*map(article, itertools.count(1), texts))}, *shipped("medline"))


@pytest.mark.parametrize("topics", [
    "<top>\n<num> Number: 051\n<title> Topic: quince, NOT pear?\n<desc> Description:\nplum\n</top>\n"
    "<top><num>52</num><title>plum</title></top>",
    '<topics><topic number="51"><query>quince &amp; pear</query></topic>'
    '<topic number="52"><query>plum</query>',
    "51\tquince pear\n\n52\tplum\n",
    "```\nqid , query\n51, quince pear\n52, plum\n```\n",
    'Topics\r\nqid;query\r\n51;"quince; pear"\r\n52;plum'.encode("utf-16"),
])
def test_topics_give_a_trec_run(orchard, tmp_path, topics):
    path = write_files(tmp_path, {"topics": topics}) / "topics"
    rows = [line.split(" ") for line in output_of("search", orchard.folder, "--topics", path).splitlines()]
    assert [(*row[:4], row[5]) for row in rows] == [
        ("51", "Q0", "1", "1", "windrow"), ("51", "Q0", "2", "2", "windrow"),
        ("52", "Q0", "3", "1", "windrow")]
    assert [float(row[4]) for row in rows[:2]] == [
        hit["score"] for hit in orchard.search("quince OR pear", "--model=bm25")]


def test_a_rebuilt_index_keeps_its_fields_and_takes_later_updates(index, sources):
    index.build(write_files(sources, UPDATES), *shipped("medline"))
    output_of("reindex", index.folder, "--ranks=1", "--set=index.stop_words=again")
    assert titles(index) == LATEST and index.count("pmid:4 title:two") == 1
    index.build(write_files(sources, {"n1.gz": pubmed(article(2, "deleted since")),
                                      "n12.gz": pubmed(article(1, "third"))}))
    assert titles(index) == LATEST | {"1": "third"}
    index.assert_whole()


def test_marc_has_references_other_scripts_and_deleted_records(index_of):
    russian = marc(("001", "1"), ("100", "1 $6880-02$aTolstoy, Leo"), ("245", "10$6880-01$aVoina i mir"),
                   ("500", "  $aSold for &#x20AC;5 at Gda&#x0144;sk, R&D &#; &#x"),
                   ("880", "10$6245-01/(N$aВойна и мир"), ("880", "1 $6100-02/(N$aТолстой, Лев"))
    index = index_of({"a.mrc": russian + marc(("245", "10$aGone"), ("500", "  $aburnt"), status="d")})
    live, deleted = records_of(index)
    assert index.count('title:"война и мир" title:voina author:толстой') == 1
    assert "Sold for €5 at Gdańsk, R&D &#; &#x\n" in index.text(live) and "880-01" not in index.text(live)
    assert index.paths("flag:recovered") == [deleted["path"]] and "⟦deleted: burnt⟧" in index.text(deleted)


def test_a_styled_word_is_found_whole_and_in_parts(index_of):
    abstract = ("<Abstract><AbstractText>An <i>EC</i><sub>90</sub> value by Smith<sup>2</sup> and "
                "LD&lt;sub&gt;10&lt;/sub&gt; <mml:math><mml:msub><mml:mi>K</mml:mi>"
                "<mml:mn>7</mml:mn></mml:msub></mml:math></AbstractText></Abstract>")
    title = "The IC<sub>50</sub> of <i>a</i> <i>pear</i>"
    index = index_of({"a": pubmed(article(1, title, inside=abstract))})
    assert records_of(index)[0]["meta"]["title"] == "The IC50 of a pear"
    for query in "title:ic50", '"IC 50"', '"an EC90 value"', '"EC 90"', "smith", "ld10", "k7":
        assert index.count(query) == 1, query
