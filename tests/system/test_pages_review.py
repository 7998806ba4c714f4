"""Tags, notes, the queue, saved searches and the filters that a review needs, in the pages."""

import csv
import shutil

import pytest
from selenium.webdriver.common.keys import Keys

from program import json_of, run
from review_case import TOPICS, build_review_case, mine
from server import Server


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return mine(build_review_case(tmp_path_factory.mktemp("review")))


@pytest.fixture(scope="module")
def server(case):
    with Server(case, "--review") as running:
        yield running


@pytest.fixture(autouse=True)
def reviewer(browser, case, server):
    (case.folder / "has-tags").unlink(missing_ok=True)
    shutil.rmtree(case.folder / "tags", ignore_errors=True)
    browser.driver.get(server.review_url.replace("/?", "/review?"))
    browser.find("[name=reviewer]").send_keys("Ann Lee")
    browser.find("[name=key1]").send_keys("hot")
    browser.find("nav a", "Search").click()
    browser.find(".start h1")


def names_with(case, query):
    return sorted(hit["name"] for hit in case.search(query))


def test_an_item_its_family_and_all_hits_are_tagged_by_keyboard(browser, case):
    browser.search("name:terms.txt OR rye")
    browser.find(".headline a", "terms.txt").click()
    browser.find(".place", "of 2")
    browser.press("1")
    browser.find(".tag[aria-pressed=true]", "hot")
    browser.press("f", "kin, second look")
    browser.check()
    browser.press(Keys.ENTER)
    browser.find(".tag[aria-pressed=true]", "second look")
    browser.press("c", "<b>Ask</b> Bob", Keys.ENTER)
    assert "Ann Lee" in browser.find(".note", "<b>Ask</b> Bob").text
    browser.press("a", "seen", Keys.ENTER)
    browser.find(".announcement", "Added seen to 2 items")
    assert [names_with(case, query) for query in ("tag:hot", "tagnote:ask", "tag:kin", "tag:seen")] == [
        ["terms.txt"], ["terms.txt"], ["offer.eml", "papers.zip", "terms.txt"], ["terms.txt", "todo.txt"]]
    assert {change["name"] for change in json_of("tag", case.folder, "--history")} == {"Ann Lee"}

    browser.press("121")
    browser.find(".tag[aria-pressed=false]", "kin")
    browser.find(".tag[aria-pressed=true]", "hot")
    assert (names_with(case, "tag:hot"), len(case.search("tag:kin"))) == (["terms.txt"], 2)


def test_hits_are_tagged_in_their_list_and_filtered_by_tag(browser, case):
    browser.search("kind:record")
    browser.press("j1jj1")
    browser.until(lambda: browser.texts(".hits .tag") == ["hot", "hot"])
    assert browser.focus() == browser.all(".headline a")[2].get_attribute("data-key")
    assert browser.filter("tag", "No tag").text.split()[-1] == "28"
    browser.tick("tag", "hot")
    browser.find(".toolbar h1", "2 hits")
    browser.find(".toolbar button", "Tag all").click()
    browser.press("hot")
    browser.find("dialog button", "Remove tags").click()
    browser.find(".announcement", "Removed hot from 2 items")
    assert case.search("tag:hot") == []


def test_no_hit_is_skipped_when_tagging_takes_it_out_of_the_search(browser, case):
    browser.search("(post1 OR post2 OR post3 OR post4) NOT tag:hot")
    browser.press("j", Keys.ENTER)
    for left in 4, 3, 2, 1:
        browser.find(".place", f"1 of {left}")
        browser.press("1j")
    browser.find(".announcement", "last hit")
    assert len(case.search("tag:hot")) == 4


def test_the_queue_learns_from_each_verdict(browser, case):
    def predicted():
        return [each["id"] for each in json_of("predict", case.folder, "--yes=yes", "--no=no",
                                               "--within=kind:record")]

    run("tag", case.folder, "post0", "--add", "yes")
    browser.visit("/review")
    browser.check()
    for name, text in ("yes", "yes"), ("no", "no"), ("q", "kind:record"):
        browser.find(f"[name=queue-{name}]").send_keys(Keys.CONTROL, "a", Keys.NULL, text)
    browser.press(Keys.ENTER)
    browser.find(".toolbar h1", "29 hits")
    assert [link.get_attribute("data-key") for link in browser.all(".headline a")[:10]] == predicted()
    browser.press("j", Keys.ENTER)
    for left, key in (29, "y"), (28, "x"), (27, ""):
        browser.find(".place", f"1 of {left}")
        assert f"/item/{predicted()[0]}" in browser.driver.current_url
        browser.press(key)
    assert [len(case.search(f"tag:{name}")) for name in ("yes", "no")] == [2, 1]


def test_a_saved_search_is_there_for_a_reader_who_cannot_tag(browser, case, server):
    browser.search("an")
    browser.tick("folder", "mail")
    browser.find(".chip", "matter/mail")
    browser.find(".toolbar button", "Save").click()
    browser.press("Mail <i>", Keys.ENTER)
    browser.find(".announcement", "Saved")
    browser.driver.get(server.url.replace("/?", "/review?"))
    browser.find(".saved button", "Delete")

    browser.driver.execute_script("localStorage.clear()")
    browser.driver.get(server.url)
    browser.find(".saved li", "Ann Lee")
    browser.check()
    browser.find(".saved a", "Mail <i>").click()
    browser.find(".toolbar h1", "2 hits")
    browser.press("jt1")
    assert browser.all("dialog") == [] and browser.texts(".toolbar button") == ["CSV"]


def test_a_change_that_fails_says_so_on_the_next_page(browser, case):
    browser.search("post1 OR post2")
    browser.press("j", Keys.ENTER)
    browser.find(".place", "1 of 2")
    browser.driver.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/api/v1/tags"]})
    try:
        browser.press("1j")
        browser.find(".place", "2 of 2")
        browser.find(".failures", "hot on “record")
    finally:
        browser.driver.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})
    assert case.search("tag:hot") == []


def test_the_hits_come_as_csv(browser, case):
    browser.search("kind:record")
    browser.find("#csv").click()
    with browser.downloaded("hits.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["id"] for row in csv.DictReader(file)] == [
            hit["id"] for hit in case.search("kind:record")]


def test_folders_are_a_tree(browser):
    browser.search("*")
    browser.filter("folder", "notes")
    assert browser.texts("[name=folder] label span") == ["matter", "mail", "notes", "posts.jsonl"]
    browser.find("[aria-label='Folders in mail']").click()
    browser.tick("folder", "2001")
    browser.find(".toolbar h1", "3 hits")
    browser.tick("folder", "notes")
    browser.find(".toolbar h1", "4 hits")
    browser.filter("folder", "2002")


def test_languages_clusters_and_a_jobs_fields_filter(browser, case):
    browser.search("kind:record")
    number, words = browser.filter("has cluster", "").text.splitlines()[0].split(": ")
    assert set(words.split(", ")) & set(sum(TOPICS.values(), []))
    browser.tick("has cluster", words)
    browser.find(".chip", f"Cluster: {number}")
    browser.find(".toolbar h1", f"{len(case.search(f'kind:record cluster:{number}'))} hits")
    browser.find(".chip", "Cluster").click()
    browser.tick("has language", "German")
    browser.find(".toolbar h1", "1 hit")
    browser.find(".lists:not([aria-busy]) [name='has shelf'] button").click()
    browser.tick("has shelf", "Garden")
    browser.find(".chip", "Shelf: Garden")
    browser.find(".chip", "Language: German").click()
    browser.find(".toolbar h1", "15 hits")


def test_more_like_this(browser):
    browser.search("post0")
    browser.press("j", Keys.ENTER)
    browser.find("#alike")
    browser.press("m")
    browser.find(".hits")
    assert len(browser.all(".snippet")) >= 10 and "compost" not in "".join(browser.texts(".snippet")[:10])
