"""Chromium, which can reach nothing but this machine. Each test that uses it runs in several settings."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.expected_conditions import alert_is_present
from selenium.webdriver.support.wait import WebDriverWait

from program import BUILD

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--no-proxy-server", "--window-size=1366,900",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
AXE = BUILD / "axe/node_modules/axe-core/axe.min.js"
# The width in pixels, and the delay of each request in milliseconds. The phone has the dark colours.
SETTINGS = [pytest.param((1366, 0), id="desktop"), pytest.param((390, 1000), id="slow phone"),
            pytest.param((1366, 1000), id="slow desktop", marks=pytest.mark.long),
            pytest.param((390, 0), id="phone", marks=pytest.mark.long)]


class Browser:
    def __init__(self, folder):
        self.downloads = folder / "downloads"
        self.width = None
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in [*FLAGS, f"--user-data-dir={folder}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(self.downloads)})
        options.unhandled_prompt_behavior = "ignore"
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def until(self, condition):
        return WebDriverWait(self.driver, 60, 0.15,
                             [StaleElementReferenceException]).until(lambda _: condition())

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector)

    def find(self, selector, text=""):
        """Waits for an element that shows the text."""
        return self.until(lambda: self.driver.execute_script("""
            const [selector, text] = arguments;
            if (document.querySelector("main[aria-busy]")) return null;
            return [...document.querySelectorAll(selector)].find(
                (each) => each.checkVisibility() && each.innerText.includes(text));""", selector, text))

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def visit(self, path):
        """Loads another address of the same server."""
        self.driver.get(self.driver.execute_script("return location.origin") + path)
        self.find("h1")

    def search(self, query):
        self.find("[name=q]").send_keys(Keys.CONTROL, "a", Keys.NULL, query, Keys.ENTER)
        return self.find(".toolbar h1").text

    def open_filters(self):
        if not self.find(".facets").get_property("open"):
            self.find(".facets summary").click()

    def filter(self, name, text):
        """Waits for the line of a filter's value, with its present count."""
        self.open_filters()
        return self.find(f".lists:not([aria-busy]) [name='{name}'] label", text)

    def tick(self, name, text):
        self.filter(name, text).click()

    def answer(self, is_yes):
        """Waits for the browser's own question, and returns it."""
        WebDriverWait(self.driver, 60, 0.15).until(alert_is_present())
        alert = self.driver.switch_to.alert
        question = alert.text
        alert.accept() if is_yes else alert.dismiss()
        return question

    def focus(self):
        return self.driver.switch_to.active_element.get_attribute("data-key")

    def scroll(self):
        return self.driver.execute_script("return scrollY")

    def downloaded(self, name):
        path = self.downloads / name
        self.until(lambda: path.exists() and path.stat().st_size > 0)
        return path

    def assert_calm(self):
        """No script of a document has run, and the page has met no error."""
        assert self.driver.execute_script("return window.attacked") is None
        assert self.all("main script, main img:not(.thumbnail)") == []
        errors = [entry for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
        assert [entry for entry in errors if entry["source"] != "network"] == []

    def check(self):
        """The page is calm, fits the screen and breaks none of axe-core's rules."""
        self.find("h1")
        self.until(lambda: not self.all("[aria-busy]"))
        self.assert_calm()
        assert self.driver.execute_script("return document.documentElement.scrollWidth") <= self.width
        if not self.driver.execute_script("return Boolean(window.axe)"):
            self.driver.execute_script(AXE.read_text())
        violations = self.driver.execute_async_script("""
            axe.run({ preload: false, resultTypes: ["violations"] }).then(({ violations }) => arguments[0](
                violations.flatMap((rule) => rule.nodes).map((node) => node.html + node.failureSummary)));
            """)
        assert not violations, "\n".join(violations)


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    assert AXE.exists(), "scripts/test installs axe-core"
    started = Browser(tmp_path_factory.mktemp("chromium"))
    yield started
    started.driver.quit()


@pytest.fixture(params=SETTINGS)
def browser(request, chromium):
    """What it shows at the end of a test is checked too."""
    chromium.width, delay = request.param
    driver = chromium.driver
    shutil.rmtree(chromium.downloads, ignore_errors=True)
    driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": chromium.width, "height": 800, "deviceScaleFactor": 1, "mobile": chromium.width < 500})
    driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": "dark" if chromium.width < 500 else "light"}]})
    driver.set_network_conditions(latency=delay, throughput=-1)
    yield chromium
    try:
        chromium.check()
    finally:
        driver.execute_script("localStorage.clear()")
        driver.get("about:blank")
        driver.get_log("browser")
