"""Reading an item in the pages: its pictures, sheets, chats, marks and relatives."""

import random

import pytest
from selenium.webdriver.common.keys import Keys

from page_samples import cell, open_document, pdf_of, printed, run_of, word_document
from program import settings
from samples import mbox, message, prose, write_files, zip_of
from server import Server

EMPTY = "<table:table-cell/>"
CHAT = ("14/03/2022, 15:00 - Ann Lee: the turbine is late\nand rusty\n"
        "14/03/2022, 15:05 - Bob Ray: note: by how much?\n")
HIDDEN = '<w:r><w:rPr><w:vanish/></w:rPr><w:t xml:space="preserve">a secret discount</w:t></w:r>'
DELETED = f'<w:del w:id="1" w:author="Ann">{run_of("an old discount", "delText")}</w:del>'


def table(name, rows):
    cells = ("".join(cell(each) if each else EMPTY for each in row) for row in rows)
    lines = "".join(f"<table:table-row>{each}</table:table-row>" for each in cells)
    return f'<table:table table:name="{name}"><table:table-column/>{lines}</table:table>'


def long_thread():
    return mbox(message(f"turn{number}", subject="Re: Rota", sender=f"Person{number} <p{number}@example.org>",
                        message_id=f"<{number}@example.org>", in_reply_to=f"<{number - 1}@example.org>",
                        date=f"1 Jan 2001 12:{number:02}:00 +0000") for number in range(40))


@pytest.fixture(scope="module")
def server(index_of):
    block = prose(random.Random(1), 1000)
    half = block * (2_500_000 // len(block))
    ledger = [["Item", "Debit", "Credit"], ["Rent", "", "900"], ["Seed", "40"]]
    report = pdf_of(printed("barley page one"), "1 0 0 rg 0 0 612 792 re f", printed("page three"))
    files = {
        "report.pdf": report.replace("trailer<<", "trailer<</Info<</Producer(Inkwell Distiller)>>"),
        "letter.docx": word_document(f"<w:p>{run_of('We offer ')}{HIDDEN}</w:p><w:p>{DELETED}</w:p>"),
        "ledger.ods": open_document("spreadsheet", table("Ledger", ledger) + table("Second", [["alone"]])),
        "tall.ods": open_document("spreadsheet",
                                  table("Tall", [[f"row{n}", "", "x" * 90] for n in range(1500)])),
        "WhatsApp Chat with Bob Ray.txt": CHAT,
        "mail.zip": zip_of({"Inbox/Deals/1.eml": message("quince",
                                                         {"notes": "open-source, and open source\n"})}),
        "rota.mbox": long_thread(),
        "huge.txt": f"needle one\n{half}needle two\n{half}needle three\n"}
    with Server(index_of(files, *settings("ocr", enabled="false"))) as running:
        yield running


@pytest.fixture
def open_item(browser, server):
    def open_first_hit(query, marks=""):
        [hit] = server.hits(query)
        browser.driver.get(f"{server.root}/item/{hit['id']}?token={server.token}&q={marks}")
        browser.find(".paper")
    return open_first_hit


def middle_colour(browser, page):
    picture = browser.find(f".frame img[alt^='Page {page} ']")
    browser.until(lambda: picture.get_property("naturalHeight") == 2000)
    return browser.driver.execute_script("""
        const context = new OffscreenCanvas(1, 1).getContext("2d");
        context.drawImage(arguments[0], 700, 1000, 1, 1, 0, 0, 1, 1);
        return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];""", picture)


def test_pages_lie_beside_the_text_and_can_be_enlarged(browser, open_item):
    open_item("name:report.pdf")
    assert middle_colour(browser, 1) == [255, 255, 255]
    text, pages = browser.find(".text").rect, browser.find(".pages").rect
    assert pages["x"] >= text["x"] + text["width"] if browser.width > 500 else pages["width"] > 300
    browser.press(".")
    assert middle_colour(browser, 2) == pytest.approx([255, 0, 0], abs=3)
    browser.check()

    small = browser.find(".frame img").rect["width"]
    browser.press("z")
    browser.find("dialog .frame img").click()
    assert browser.find("dialog .frame img").rect["width"] > 2 * small
    browser.press(".")
    middle_colour(browser, 3)
    browser.check()
    browser.press(Keys.ESCAPE)
    browser.driver.refresh()
    middle_colour(browser, 3)
    browser.press("v")
    assert not browser.all(".pages")[0].is_displayed()


def test_stored_thumbnails_stand_in_when_the_source_is_gone(browser, index, sources):
    index.build(write_files(sources, {"gone.pdf": pdf_of(printed("oats"))}),
                *settings("thumbnails", enabled="true"))
    (sources / "gone.pdf").unlink()
    with Server(index) as server:
        browser.driver.get(f"{server.root}/item/{index.items()[0]['id']}?token={server.token}")
        browser.find(".pages .caption", "thumbnails that the index keeps")
        browser.until(lambda: browser.find(".frame img").get_property("naturalHeight") == 800)


def test_a_pdfs_snippet_is_its_text(browser, server):
    browser.driver.get(server.url + "&q=type:pdf")
    assert browser.find(".snippet").text.startswith("barley page one")
    assert server.total("inkwell") == 1


def test_hidden_and_deleted_text_is_set_apart(browser, open_item):
    open_item("name:letter.docx", "discount")
    browser.find("mark.current")
    assert browser.texts(".hidden-text") == ["hidden a secret discount"]
    assert browser.texts(".deleted-text del") == ["an old discount"]
    assert browser.texts(".apart mark") == ["discount"] * 2 and "⟦" not in browser.find(".body").text
    assert middle_colour(browser, 1) == [255, 255, 255]
    browser.find(".pages .caption", "hidden text")


def rows_shown(browser):
    return browser.driver.execute_script("""
        return [...document.querySelectorAll(".sheet tr")].map(
            (row) => [...row.cells].map((each) => each.textContent))""")


def test_sheets_are_tables(browser, open_item):
    open_item("name:ledger.ods", "%22rent 900%22")
    browser.find(".hit-controls", "Hit 1 of 1")
    assert browser.texts(".sheet h2") == ["Ledger", "Second"]
    assert rows_shown(browser) == [["A", "B", "C"], ["Item", "Debit", "Credit"], ["Rent", "", "900"],
                                   ["Seed", "40", ""], ["A"], ["alone"]]
    assert browser.texts("td mark.current") == ["Rent", "900"]


def test_a_sheet_goes_on_as_a_table_on_the_next_page(browser, open_item):
    open_item("name:tall.ods", "row1499")
    browser.find("td mark.current", "row1499")
    assert browser.texts(".sheet h2") == ["Continued"]
    assert rows_shown(browser)[-1] == ["row1499", "", "x" * 90]
    # axe-core would take long over so many cells.
    browser.visit("/")


def test_a_chat_is_a_conversation(browser, open_item):
    open_item("turbine kind:message", "rusty OR bob")
    browser.find(".hit-controls", "Hit 1 of")
    assert browser.texts(".conversation b") == ["Ann Lee", "Bob Ray"]
    assert browser.texts(".conversation p small") == ["15:00", "15:05"]
    assert browser.texts(".conversation .body") == ["the turbine is late\nand rusty", "note: by how much?"]
    assert browser.texts(".conversation mark") == ["rusty", "Bob"]


def test_a_messages_folder_leads_to_what_it_holds(browser, open_item):
    open_item("quince")
    browser.find(".folder a", "sources/mail.zip/Inbox/Deals").click()
    browser.find(".toolbar h1", "2 hits")
    assert browser.filter("folder", "Deals").find_element("tag name", "input").is_selected()


def test_a_hyphened_phrase_is_one_hit_and_a_download_gains_an_extension(browser, open_item):
    open_item("name:notes", "%22open+source%22")
    browser.find(".hit-controls", "Hit 1 of 2")
    browser.find("#download").click()
    assert browser.downloaded("notes.txt").read_text().startswith("open-source")


def test_a_huge_text_is_shown_a_page_at_a_time_and_a_reload_keeps_the_place(browser, open_item):
    def assert_at(number, word):
        browser.find(".hit-controls", f"Hit {number} of 3")
        browser.until(lambda: browser.driver.execute_script(
            "return document.querySelector('mark.current')?.nextSibling.data.startsWith(arguments[0])",
            " " + word))
        assert browser.driver.execute_script("return document.body.textContent.length") < 200_000

    open_item("name:huge.txt", "needle")
    assert_at(1, "one")
    for key, number, word in ("n", 2, "two"), ("n", 3, "three"), ("n", 1, "one"), ("p", 3, "three"):
        browser.press(key)
        assert_at(number, word)
    browser.driver.execute_script("scrollTo(0, 5000)")
    browser.driver.refresh()
    assert_at(3, "three")
    assert browser.scroll() == 5000


def test_a_step_in_a_long_thread_keeps_the_place(browser, open_item):
    open_item("turn30")
    browser.find("#thread [aria-current]", "Person30")
    browser.find("#thread a", "Person33").click()
    browser.find("#thread [aria-current]", "Person33")
    browser.press("]")
    browser.find("#thread [aria-current]", "Person34")
    browser.find("#thread button", "28 earlier").click()
    browser.until(lambda: browser.texts("#thread a > span") == [f"Person{number}" for number in range(40)])
