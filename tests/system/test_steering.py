"""Work goes to the ranks that have a tag, and OCR can be left for later."""

import pytest

from program import MPIRUN, Index, json_of, on_ranks_with_tags, refusal, run, settings
from samples import message, tar_gz_of, write_files, zip_of
from scans import pdf_of, png_of, scanned_page, typed_page

NO_OCR = settings("ocr", enabled="false")
WORDS = ["harbour", "lantern", "meadow", "orchard", "typed", "plain"]
SCANS = {"top.png", "mixed.pdf", "bundle.tar.gz!/note.eml!/photo.png", "bundle.tar.gz!/deep.zip!/scan.pdf"}


def collection():
    typed = [typed_page(f"typed line {number} " + "and so on " * 3) for number in range(60)]
    return {"top.png": png_of("The harbour report"),
            # With small parts, some of its rows are made before the page that needs OCR.
            "mixed.pdf": pdf_of([*typed, scanned_page("The lantern report"), *typed]),
            "bundle.tar.gz": tar_gz_of({
                "note.eml": message("plain words", {"photo.png": png_of("The meadow report")}),
                "deep.zip": zip_of({"scan.pdf": pdf_of([scanned_page("The orchard report")])})}),
            **{f"{number}.html": f"<!DOCTYPE html><p>plain {number} ann@example.org" for number in range(20)}}


PARTS = settings("work", part_size="1K", batch_files=2)


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("scans"), collection())


@pytest.fixture(scope="module")
def recognised(tmp_path_factory, scans):
    answers = Index(tmp_path_factory.mktemp("recognised") / "index").build(scans, *PARTS).answers(WORDS)
    assert all(answers.values())
    return answers


def run_with_tags(arguments, tags_of_ranks):
    run(*on_ranks_with_tags(tags_of_ranks, arguments), program=MPIRUN[0])


def test_ocr_goes_only_to_ranks_with_its_tag(scans, recognised, index):
    run_with_tags(index.job(scans, *PARTS, "--steer", "ocr=fast", ranks=None), ["", "slow", "big,fast"])
    index.assert_answers(recognised)
    ranks = index.status()["ranks"]
    assert [rank["tags"] for rank in ranks] == [[], ["slow"], ["big", "fast"]]
    assert [rank["seconds_spent"]["ocr"] > 0 for rank in ranks] == [False, False, True]


def test_a_type_goes_only_to_ranks_with_its_tag(scans, recognised, index):
    rules = ["--steer", "text/html=web", "--steer", "application/*=big", "--steer", "application/zip=web"]
    run_with_tags(index.job(scans, *PARTS, *rules, ranks=None), ["", "web", "big"])
    index.assert_answers(recognised)
    ranks = index.ranks_by_path()
    assert all(ranks[f"{number}.html"] == {1} for number in range(20))
    assert ranks["bundle.tar.gz"] == ranks["bundle.tar.gz!/deep.zip!/scan.pdf"] == {2}
    assert ranks["bundle.tar.gz!/deep.zip"] == {1}


def test_an_item_that_no_rank_has_both_tags_for_stays_pending(scans, index):
    run_with_tags(index.job(scans, "--steer", "ocr=a", "--steer", "image/*=b", ranks=None), ["a", "b"])
    item = index.by_path()["top.png"]
    assert item["status"] == "pending" and "both" in item["reason"]
    assert index.paths("lantern") == ["mixed.pdf"]


def test_a_tag_that_no_rank_has_is_refused_before_any_work(scans, index):
    assert "`gpu`, which no rank has" in refusal(*index.job(scans, "--steer", "ocr=gpu"), status=2)
    assert not index.folder.exists()


def pending(index):
    return {item["path"] for item in index.items("--status", "pending")}


@pytest.mark.parametrize("ranks", [1, 3])
def test_ocr_later_gives_what_ocr_at_once_does(scans, recognised, index, ranks):
    index.build(scans, *PARTS, *NO_OCR)
    assert pending(index) == SCANS
    [summary] = json_of("ocr", index.folder, "type:image/png", "--ranks", ranks, *PARTS)
    assert summary["files_read"] == 2
    assert pending(index) == {path for path in SCANS if path.endswith(".pdf")}
    index.assert_whole()
    run("ocr", index.folder, "*", "--ranks", ranks, *PARTS)
    index.assert_answers(recognised)
    assert index.build(scans, *PARTS, *NO_OCR).summary["files_read"] == 0
    index.assert_answers(recognised)


def test_what_was_recognised_later_survives_an_update_without_ocr(tmp_path, index):
    sources = write_files(tmp_path / "sources", collection())
    index.build(sources, *NO_OCR)
    run("ocr", index.folder, "name:photo", "--ranks", 1)
    for depth in (30, 31):
        assert index.build(sources, *NO_OCR, *settings("limits", depth=depth)).summary["files_read"] == 3
        assert index.paths("meadow") == ["bundle.tar.gz!/note.eml!/photo.png"]
        assert len(pending(index)) == 3
    index.assert_whole()


def test_an_item_that_cannot_be_recognised_now_stays_as_it_is(sources, index):
    write_files(sources, {"a.png": png_of("The harbour report"), "b.png": png_of("The meadow report")})
    before = index.build(sources, *NO_OCR).items()
    write_files(sources, {"a.png": png_of("The orchard report")})
    log = run("ocr", index.folder, "*", "--ranks", 1, *settings("ocr", languages="klingon")).stderr
    assert "a.png stays pending" in log and "changed" in log
    assert "b.png stays pending" in log and "klingon" in log
    assert index.items() == before
    index.assert_whole()


def test_ocr_refuses_a_bad_query_and_a_missing_index(reference, tmp_path):
    refusal("ocr", reference.folder, "(a", status=2)
    assert "does not exist" in refusal("ocr", tmp_path / "none", "*", status=1)
