"""Searching, addresses and the overview in the pages."""

import stat

import pytest
from selenium.webdriver.common.keys import Keys

from program import CHECKOUT, output_of, run, wait_until
from samples import message
from served_case import CONTRACT, SCRIPT, build_case
from server import Server


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return build_case(tmp_path_factory.mktemp("pages"))


@pytest.fixture(scope="module")
def server(case):
    with Server(case) as running:
        yield running


@pytest.fixture(autouse=True)
def start_page(browser, server):
    browser.driver.get(server.url)
    browser.find(".start h1")


def test_from_search_to_filter_to_item_to_download(browser, server):
    assert browser.driver.current_url == server.root + "/"
    browser.press("harvest", Keys.ENTER)
    browser.find(".toolbar h1", "53 hits")
    assert {mark.text for mark in browser.all(".snippet mark")} == {"harvest"}
    browser.find(".toolbar label").click()
    browser.find(".toolbar h1", "43 hits")
    browser.tick("custodian", "Ann")
    browser.find(".toolbar h1", "32 hits")
    browser.find(".bars a[aria-label='2001: 31 items']").click()
    browser.find(".toolbar h1", "31 hits")
    browser.driver.back()
    browser.find(".toolbar h1", "32 hits")
    browser.tick("type", "Plain text")
    browser.find(".toolbar h1", "2 hits")

    assert browser.driver.current_url.endswith("/?q=harvest&unique=true&custodian=Ann&type=text%2Fplain")
    browser.driver.refresh()
    browser.check()
    browser.find(".headline a", "contract.txt").click()
    browser.find("mark.current", "harvest")
    browser.find("#family [aria-level='3'] [aria-current]", "contract.txt")
    browser.find("#copies", 'Bob "*"')
    browser.find("#near_copies", "draft.txt")
    browser.find("#download").click()
    wait_until((browser.downloads / "contract.txt").exists, "the download")
    browser.until(lambda: (browser.downloads / "contract.txt").read_text() == CONTRACT)
    browser.find("#family a", "Offer").click()
    browser.find("#thread [aria-level='2']", "Bob Baker")


def test_a_message_made_of_script_tags_is_only_text(browser):
    browser.press("trojan", Keys.ENTER)
    browser.find(".headline a", SCRIPT)
    browser.assert_calm()
    browser.press("j", Keys.ENTER)
    for part in "h1", ".headings", ".body":
        browser.find(part, SCRIPT)
    browser.assert_calm()
    browser.find("#family a", "txt.html").click()
    assert browser.find("h1", "txt.html").text.endswith("\ufffdtxt.html")
    browser.find(".body", "payload")
    browser.assert_calm()
    browser.find("nav a", "Overview").click()
    browser.find(".trouble")


def test_a_query_error_points_at_its_place(browser):
    browser.press("größe date:soon more", Keys.ENTER)
    browser.find(".query-problem mark", "soon")
    browser.check()
    browser.press("2001", Keys.ENTER)
    browser.find(".toolbar h1", "0 hits")
    assert browser.find(".field input").get_attribute("value") == "größe date:2001 more"


def test_thumbnails_show(browser):
    browser.press("photo", Keys.ENTER)
    browser.until(lambda: browser.find(".hits img").get_property("naturalWidth") == 160)


def test_a_page_without_the_token_says_what_to_do(browser):
    browser.driver.execute_script("localStorage.clear()")
    browser.driver.refresh()
    browser.find("h1", "private")


def test_quick_ticks_and_edits_all_count(browser, server):
    browser.search("harvest")
    browser.filter("custodian", "Ann")
    browser.driver.execute_script("""
        const box = document.querySelector("input[name=q]");
        box.value = "harvest OR photo";
        for (const key of ["custodian=Ann", "type=text/plain"])
            document.querySelector(`[data-key="${key}"]`).click();
        box.value += " OR more";""")
    expected = server.hits("harvest OR photo", custodian="Ann", type="text/plain")
    browser.find(".toolbar h1", f"{len(expected)} hits")
    assert len(browser.all(".chip")) == 2
    assert browser.find(".field input").get_attribute("value") == "harvest OR photo OR more"


def test_the_filters_the_timeline_and_an_items_name_have_room(browser, server):
    browser.search("harvest")
    assert browser.find(".facets").rect["y"] < browser.find(".hits").rect["y"]
    browser.find(".bars small")
    ticks = [tick.rect for tick in browser.all(".bars small")]
    assert all(left["x"] + left["width"] <= right["x"] for left, right in zip(ticks, ticks[1:]))
    assert all(bar.rect["width"] >= 1 for bar in browser.all(".bars i"))
    browser.visit(f"/item/{server.hits('name:contract.txt custodian:Ann')[0]['id']}")
    path = browser.find(".item > header .path", "papers.zip › contract.txt")
    assert path.get_property("scrollWidth") <= path.get_property("clientWidth")


def test_a_familys_date_keeps_its_undated_attachments(browser, server):
    browser.search("family(subject:Offer)")
    browser.find(".bars a[aria-label='1 Jan 2001: 3 items']").click()
    browser.find(".toolbar h1", "3 hits")
    assert sorted(browser.texts(".headline a")) == ["Offer", "contract.txt", "papers.zip"]


def test_dates_can_be_typed(browser, server):
    def choose(first, last):
        browser.open_filters()
        for name, text in ("From", first), ("To", last):
            browser.find(f"[name={name}]").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text)
        browser.press(Keys.ENTER)

    browser.search("subject:report")
    choose("10 Feb 2001", "2001-04")
    browser.find(".toolbar h1", f"{server.total('subject:report date:2001-02-10..2001-04')} hits")
    choose("3/4/2001", "")
    browser.find(".results .notice", "two ways")
    browser.check()
    choose("25.3.2001", "")
    browser.find(".toolbar h1", f"{server.total('subject:report date:2001-03-25..')} hits")


@pytest.mark.parametrize("query, warning", [("custodian:Anne", '"Ann"'), ("type:pgn", '"png"'),
                                            ('custodian:Bob "*"', "with quotes")])
def test_a_querys_warning_is_shown(browser, query, warning):
    browser.search(query)
    browser.find(".results .notice", warning)


def test_going_back_finds_the_hit_again(browser):
    browser.search("subject:report")
    browser.press("j" * 18)
    key, place = browser.focus(), browser.scroll()
    assert place > 0
    browser.press(Keys.ENTER)
    browser.find(".place", "18 of 50")
    browser.driver.back()
    browser.find(".hits")
    assert (browser.focus(), browser.scroll()) == (key, pytest.approx(place, abs=2))

    browser.press(Keys.ENTER)
    for number in 18, 19, 20:
        browser.find(".place", f"{number} of 50")
        browser.press("j")
    browser.find(".place", "21 of 50")
    browser.press("j")
    browser.find(".place", "22 of 50")
    browser.find(".trail > a").click()
    browser.find(".pager", "21–40")
    assert browser.focus() == browser.all(".headline a")[1].get_attribute("data-key")


def test_the_overviews_trouble_leads_to_its_items(browser):
    for link in ".trouble td:last-child a", ".totals a.bad":
        browser.visit("/overview")
        browser.find(link, "1")
        browser.check()
        browser.find(link, "1").click()
        browser.find(".toolbar h1", "1 hit")
        browser.find(".headline .badge")


@pytest.fixture(scope="module")
def dump_server(index_of):
    mail = {f"{number}.eml": message("rye", sender=f"user{number}@example.com", to="all@example.com")
            for number in range(60)}
    dump = "ann.lee@example.org:one\nbob@mail.example.org:two\nannika@example.net:three\n"
    with Server(index_of({"dump.txt": dump, **mail})) as running:
        yield running


def test_a_filter_lists_more_than_fifty_values(browser, dump_server):
    browser.driver.get(dump_server.url + "&q=rye")
    browser.open_filters()
    for shown in 6, 50:
        browser.until(lambda: len(browser.all("[name=correspondent] label")) == shown)
        browser.find("[name=correspondent] button", "more").click()
    browser.until(lambda: len(browser.all("[name=correspondent] label")) == 61)


def test_an_address_is_completed_and_followed_into_its_dump(browser, index_of):
    dump = {"dump.txt": "ann@example.org:one\nannika@example.net:two\n"}
    with Server(index_of(dump, "--job", CHECKOUT / "jobs/email-dump.toml")) as server:
        browser.driver.get(server.url)
        browser.find("nav a", "Addresses").click()
        browser.find("h1", "Look up")
        browser.press("anni")
        browser.find("#completions li", "annika@example.net")
        browser.check()
        browser.press(Keys.DOWN, Keys.ENTER)
        browser.find(".record code", "annika@example.net:two")
        browser.check()
        browser.press("j", Keys.ENTER)
        browser.find(".body", "ann@example.org:one")
        browser.find("mark.current", "annika@example.net")


@pytest.mark.parametrize("typed, marked", [("example.org", ["ann.lee@example.org", "bob@mail.example.org"]),
                                           ("Ann Lee <ann.lee@example.org>", ["ann.lee@example.org"]),
                                           ("ann.l", ["ann.lee@example.org"])])
def test_an_address_as_people_type_it(browser, dump_server, typed, marked):
    browser.driver.get(dump_server.url.replace("/?", "/addresses?"))
    browser.find("h1", "Look up")
    browser.press(typed, Keys.ENTER)
    browser.find(".toolbar h1", f"{len(marked)} record")
    browser.find(".toolbar a", "Search these items").click()
    browser.find(".toolbar h1", "1 hit")
    assert browser.texts(".snippet mark") == marked


def test_a_link_with_an_old_token_locks_no_tab_out(browser, server):
    browser.driver.get(f"{server.root}/?token={'0' * 32}&q=harvest")
    browser.find(".toolbar h1", "53 hits")


def test_the_report_is_the_overview_in_one_private_file(browser, case, server, tmp_path):
    browser.visit("/overview")
    expected = [browser.find(part).text for part in (".figures", ".pair", ".treemap", ".trouble")]
    report = tmp_path / "report.html"
    report.write_text("an older one that all may read")
    run("report", case.folder, "--html", "-o", report)
    assert stat.S_IMODE(report.stat().st_mode) == 0o600
    assert len(output_of("report", case.folder, "--html").encode()) == report.stat().st_size
    browser.driver.get(report.as_uri())
    assert [browser.find(part).text for part in (".figures", ".pair", ".treemap", ".trouble")] == expected
    browser.find(".trouble summary").click()
    assert "<!--<script>.zip" in browser.find(".trouble").get_attribute("textContent")
    assert browser.all("[src], [href]") == []
