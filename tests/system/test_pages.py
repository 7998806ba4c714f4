"""The pages in Chromium, which can reach nothing but the server."""

import os
import random
import shutil
import stat

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from program import CHECKOUT, output_of, run, wait_until
from samples import POSTSCRIPT, message, prose, write_files
from served_case import CONTRACT, SCRIPT, build_case
from server import Server
from test_serve_jobs import gate  # noqa: F401

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--no-proxy-server", "--window-size=1366,900",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Browser:
    def __init__(self, folder):
        self.downloads = folder / "downloads"
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in [*FLAGS, f"--user-data-dir={folder}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(self.downloads)})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def until(self, condition):
        return WebDriverWait(self.driver, 60, 0.05,
                             [StaleElementReferenceException]).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, text=""):
        """Waits for an element that has the text."""
        return self.until(lambda: not self.all("main[aria-busy]") and next(
            (each for each in self.all(selector) if text in each.text), None))

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def assert_calm(self):
        """No script of a document has run, and the page has met no error."""
        assert self.driver.execute_script("return window.attacked") is None
        assert self.all("main script, main img:not(.thumbnail)") == []
        errors = [entry for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
        assert [entry for entry in errors if entry["source"] != "network"] == []


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return build_case(tmp_path_factory.mktemp("pages"))


@pytest.fixture(scope="module")
def server(case):
    with Server(case) as running:
        yield running


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("chromium"))
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium, server):
    chromium.driver.get(server.url)
    chromium.find(".start h1")
    yield chromium
    chromium.assert_calm()


def test_from_search_to_filter_to_item_to_download(browser, server):
    assert browser.driver.current_url == server.root + "/"
    browser.press("harvest", Keys.ENTER)
    browser.find(".toolbar h1", "53 hits")
    assert {mark.text for mark in browser.all(".snippet mark")} == {"harvest"}
    browser.find(".toolbar label").click()
    browser.find(".toolbar h1", "43 hits")
    browser.find("[name=custodian] label", "Ann").click()
    browser.find(".toolbar h1", "32 hits")
    browser.find(".bars a[aria-label='Feb 2001: 5 items']").click()
    browser.find(".toolbar h1", "5 hits")
    browser.driver.back()
    browser.find(".toolbar h1", "32 hits")
    browser.find("[name=type] label", "Plain text").click()
    browser.find(".toolbar h1", "2 hits")

    assert browser.driver.current_url.endswith("/?q=harvest&unique=true&custodian=Ann&type=text%2Fplain")
    browser.driver.refresh()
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
    browser.press("2001", Keys.ENTER)
    browser.find(".toolbar h1", "0 hits")
    assert browser.find(".field input").get_attribute("value") == "größe date:2001 more"


def test_thumbnails_show(browser):
    browser.press("photo", Keys.ENTER)
    browser.until(lambda: browser.find(".hits img").get_property("naturalWidth") == 160)


def test_an_address_is_completed_and_followed_into_its_dump(browser, index_of):
    dump = {"dump.txt": "ann@example.org:one\nannika@example.net:two\n"}
    with Server(index_of(dump, "--job", CHECKOUT / "jobs/email-dump.toml")) as server:
        browser.driver.get(server.url)
        browser.find("nav a", "Addresses").click()
        browser.find("h1", "Look up")
        browser.press("anni")
        browser.find("#completions li", "annika@example.net")
        browser.press(Keys.DOWN, Keys.ENTER)
        browser.find(".record code", "annika@example.net:two")
        browser.press("j", Keys.ENTER)
        browser.find(".body", "ann@example.org:one")


def test_a_page_without_the_token_says_what_to_do(browser):
    browser.driver.execute_script("localStorage.clear()")
    browser.driver.refresh()
    browser.find("h1", "private")


@pytest.mark.parametrize("megabytes", [5, pytest.param(60, marks=pytest.mark.long)])
def test_a_huge_text_is_shown_a_page_at_a_time(browser, index_of, megabytes):
    block = prose(random.Random(1), 1000)
    half = block * (megabytes * 500_000 // len(block))
    with Server(index_of({"huge.txt": f"needle one\n{half}needle two\n{half}needle three\n"})) as server:
        browser.driver.get(server.url + "&q=needle")
        browser.find(".headline a").click()
        for key, number, word in ("n", 1, "one"), ("n", 2, "two"), ("n", 3, "three"), ("p", 1,
                                                                                       "one"), ("", 3,
                                                                                                "three"):
            browser.find(".hit-controls", f"Hit {number} of 3")
            browser.until(lambda: browser.driver.execute_script(
                "return document.querySelector('mark.current')?.nextSibling.data.startsWith(arguments[0])",
                " " + word))
            assert browser.driver.execute_script("return document.body.textContent.length") < 200_000
            browser.press(key)


def test_a_job_is_submitted_and_watched(browser, index, sources, gate):  # noqa: F811
    write_files(sources, {"slow.ps": POSTSCRIPT})
    with Server(index, "--sources", sources, "--job", gate.with_name("job.toml")) as server:
        browser.driver.get(server.url)
        browser.find("nav a", "Jobs").click()
        browser.find("[name=path]").send_keys("slow.ps", Keys.ENTER)
        browser.find(".job .badge", "running")
        browser.find("nav a", "Overview").click()
        browser.find("h1", "Overview")
        browser.find(".ranks", "slow.ps")
        gate.touch()
        browser.find(".totals", "Postscript")
        browser.until(lambda: not browser.all(".ranks"))


def test_a_running_job_is_cancelled_after_a_question(browser, index, sources, gate):  # noqa: F811
    write_files(sources, {"slow.ps": POSTSCRIPT})
    with Server(index, "--sources", sources, "--job", gate.with_name("job.toml")) as server:
        server.wait_for_job(server.submit(kind="index", paths=["."]), lambda job: job["nodes"])
        browser.driver.get(server.url)
        browser.find("nav a", "Jobs").click()
        browser.find(".job button", "Cancel").click()
        assert "discard" in browser.driver.switch_to.alert.text
        browser.driver.switch_to.alert.accept()
        browser.find(".job .badge", "cancelled")
        browser.find("nav a", "Overview").click()
        browser.find("main", "its work was discarded")


@pytest.fixture
def slow_link(browser):
    browser.press("harvest", Keys.ENTER)
    browser.find("[name=custodian] label", "Ann")
    browser.driver.set_network_conditions(latency=1000, throughput=-1)
    yield
    browser.driver.delete_network_conditions()


def test_quick_ticks_and_edits_all_count(browser, server, slow_link):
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


@pytest.fixture
def phone(browser):
    browser.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                   {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True})
    yield
    browser.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_the_pages_fit_a_phone(browser, server, phone):
    def assert_fits():
        assert browser.driver.execute_script("return document.documentElement.scrollWidth") <= 390

    browser.press("harvest", Keys.ENTER)
    assert browser.find("[name=custodian]").rect["y"] < browser.find(".hits").rect["y"]
    ticks = [tick.rect for tick in browser.all(".bars small")]
    assert ticks and all(left["x"] + left["width"] <= right["x"] for left, right in zip(ticks, ticks[1:]))
    assert all(bar.rect["width"] >= 1 for bar in browser.all(".bars i"))
    assert_fits()
    browser.driver.get(f"{server.root}/item/{server.hits('name:contract.txt')[0]['id']}")
    assert browser.find(".item > header .path", "contract.txt").rect["width"] > 300
    assert_fits()


def test_a_hyphened_phrase_is_one_hit_and_a_download_gains_an_extension(browser, index_of):
    with Server(index_of({"notes": "open-source, and open source\n"})) as server:
        browser.driver.get(server.url + "&q=%22open+source%22")
        browser.find(".headline a").click()
        browser.find(".hit-controls", "Hit 1 of 2")
        browser.find("#download").click()
        wait_until((browser.downloads / "notes.txt").exists, "the download")


def test_a_querys_warning_is_shown(browser):
    browser.press("custodian:Anne", Keys.ENTER)
    browser.find(".results .notice", "Ann")


def test_a_filter_lists_more_than_fifty_values(browser, index_of):
    mail = {f"{number}.eml": message("rye", sender=f"user{number}@example.org") for number in range(60)}
    with Server(index_of(mail)) as server:
        browser.driver.get(server.url + "&q=rye")
        for shown in 6, 50:
            browser.until(lambda: len(browser.all("[name=correspondent] label")) == shown)
            browser.find("[name=correspondent] button", "more").click()
        browser.until(lambda: len(browser.all("[name=correspondent] label")) >= 60)


@pytest.mark.parametrize("typed, records",
                         [("example.org", 2), ("Ann Lee <ann.lee@example.org>", 1), ("ann.l", 1)])
def test_an_address_as_people_type_it(browser, index_of, typed, records):
    with Server(index_of({"dump.txt": "ann.lee@example.org\nbob@mail.example.org\n"})) as server:
        browser.driver.get(server.url)
        browser.find("nav a", "Addresses").click()
        browser.find("h1", "Look up")
        browser.press(typed, Keys.ENTER)
        browser.find(".toolbar h1", f"{records} record")
        browser.find(".toolbar a", "Search these items").click()
        browser.find(".toolbar h1", "1 hit")


def test_a_link_with_an_old_token_locks_no_tab_out(browser, server):
    browser.driver.get(f"{server.root}/?token={'0' * 32}&q=harvest")
    browser.find(".toolbar h1", "53 hits")


def test_a_double_click_submits_one_job_and_a_lost_server_is_shown(browser, index, sources,
                                                                   gate):  # noqa: F811
    write_files(sources, {"slow.ps": POSTSCRIPT})
    with Server(index, "--sources", sources, "--job", gate.with_name("job.toml")) as server:
        browser.driver.get(server.url)
        browser.find("nav a", "Jobs").click()
        browser.find("[name=path]").send_keys("slow.ps")
        webdriver.ActionChains(browser.driver).double_click(browser.find(".job-form button")).perform()
        browser.find(".job .ranks", "slow.ps")
        assert server.get("/jobs")["total"] == 1
        gate.touch()
        server.popen.kill()
        browser.find(".outage", "does not answer")
        assert not any(each.is_displayed() for each in browser.all(".progress"))


def test_the_report_is_the_overview_in_one_private_file(browser, case, server, tmp_path):
    browser.driver.get(server.root + "/overview")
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
