"""A file in a data: URL is a child of whatever holds the HTML."""

import plistlib

from samples import zip_of

PAGE = '<html><body><p>Page <a href="data:text/plain,marigold%20bakery">file</a></p></body></html>'


def test_every_format_that_holds_html_gives_its_files(index_of):
    files = {
        "a.epub": zip_of({
            "mimetype": "application/epub+zip", "page.html": PAGE, "notes.txt": "other",
            "book.opf": '<package><item id="a" href="page.html" media-type="text/html"/></package>'}),
        "a.html": PAGE,
        "a.ics": f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nDESCRIPTION:{PAGE}\nEND:VEVENT\nEND:VCALENDAR\n",
        "a.mht": "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n"
                 f"--b\nContent-Type: text/html\n\n{PAGE}\n--b\nContent-Type: text/css\n\np {{}}\n--b--\n",
        "a.rtf": r"{\rtf1\fromhtml1 {\*\htmltag " + PAGE + "}}",
        "a.webarchive": plistlib.dumps({
            "WebMainResource": {"WebResourceData": PAGE.encode(), "WebResourceMIMEType": "text/html"},
            "WebSubresources": [{"WebResourceData": b"other"}]}, fmt=plistlib.FMT_BINARY),
    }
    index = index_of(files)
    assert index.paths('"marigold bakery"') == [f"{name}!/embedded-1" for name in files]
    assert {item["status"] for item in index.items()} == {"ok"}
