"""One running LibreOffice, which reads and writes files, but runs no macro and follows no link."""

import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import uno  # type: ignore[import]

from commands import BenchmarkError

SECONDS_FOR_A_FILE = 120
FLAT_FILTERS = {
    "com.sun.star.text.GenericTextDocument": "OpenDocument Text Flat XML",
    "com.sun.star.sheet.SpreadsheetDocument": "OpenDocument Spreadsheet Flat XML",
    "com.sun.star.presentation.PresentationDocument": "OpenDocument Presentation Flat XML",
    "com.sun.star.drawing.DrawingDocument": "OpenDocument Drawing Flat XML",
}
# LibreOffice makes up the text of these elements, or they hold no text.
MADE_UP = {"binary-data", "page-number", "page-count", "date", "time", "date-time", "sheet-name", "file-name",
           "note-citation", "number", "page-name", "creator", "creator-initials", "sender-initials",
           "automatic-styles", "styles", "settings", "meta", "annotation-end", "semantics"}
INLINE = {"span", "a", "ruby", "ruby-base", "meta-field", "soft-page-break", "bookmark", "bookmark-start",
          "bookmark-end", "change", "change-start", "change-end", "reference-mark", "reference-mark-start",
          "reference-mark-end", "fieldmark-start", "fieldmark-separator", "fieldmark-end"}
# LibreOffice puts these lines before each VBA module.
MACRO_PREAMBLE = re.compile(r"(?m)^(Rem Attribute VBA_ModuleType=|Option (VBASupport|ClassModule)).*")
UnoError: Any = uno.getClass("com.sun.star.uno.Exception")


class Unreadable(Exception):
    """LibreOffice cannot read the file."""


def properties(**values: object) -> Any:
    return tuple(uno.createUnoStruct("com.sun.star.beans.PropertyValue", Name=name, Value=value)
                 for name, value in values.items())


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def pieces_of(element: ElementTree.Element, is_in_master: bool = False) -> Iterator[str]:
    """The text of flat OpenDocument, without the prompts that LibreOffice puts on master slides."""
    name = local_name(element.tag)
    attributes = {local_name(key): value for key, value in element.attrib.items()}
    is_prompt = is_in_master and attributes.get("class", "footer") not in ("footer", "header")
    is_unused = name.startswith(("header", "footer")) and attributes.get("display") == "false"
    # LibreOffice may work a formula out anew, and get another result than the file holds.
    is_worked_out = "formula" in attributes and name == "table-cell"
    edge = "" if name in INLINE else " "
    yield edge
    if name in MADE_UP or is_prompt or is_unused or is_worked_out:
        return
    # Calc gives each sheet the footer "Page 1".
    is_page_label = is_in_master and (element.text or "").strip() == "Page"
    yield "" if is_page_label else MACRO_PREAMBLE.sub("", element.text or "")
    for child in element:
        yield from pieces_of(child, is_in_master or name == "master-styles")
        yield child.tail or ""
    yield edge


class LibreOffice:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None
        self._context: Any = None

    def stop(self) -> None:
        if process := self._process:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def convert(self, source: Path, filters: dict[Path, str]) -> None:
        with self._opened(source) as document:
            for path, name in filters.items():
                document.storeToURL(path.as_uri(), properties(FilterName=name))

    def text_of(self, source: Path) -> str:
        flat = self._folder / "flat.xml"
        with self._opened(source) as document:
            names = [name for service, name in FLAT_FILTERS.items() if document.supportsService(service)]
            if not names:
                raise Unreadable
            document.storeToURL(flat.as_uri(), properties(FilterName=names[0]))
        try:
            return "".join(pieces_of(ElementTree.parse(flat).getroot()))
        except (ElementTree.ParseError, RecursionError) as error:
            raise Unreadable from error

    def _service(self, name: str) -> Any:
        return self._context.ServiceManager.createInstanceWithContext(f"com.sun.star.{name}", self._context)

    def _start(self) -> None:
        address = f"pipe,name=windrow-{os.getpid()}-{time.monotonic_ns()};urp;"
        self._process = subprocess.Popen(
            ["soffice", "--headless", "--norestore", f"--accept={address}",
             f"-env:UserInstallation={(self._folder / 'profile').as_uri()}"],
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            start_new_session=True)
        self._context = uno.getComponentContext()
        resolver = self._service("bridge.UnoUrlResolver")
        deadline = time.monotonic() + SECONDS_FOR_A_FILE
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(UnoError):
                self._context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
                return self._block_links()
            time.sleep(0.1)
        raise BenchmarkError("LibreOffice did not start")

    def _block_links(self) -> None:
        settings = self._service("configuration.ConfigurationProvider").createInstanceWithArguments(
            "com.sun.star.configuration.ConfigurationUpdateAccess",
            properties(nodepath="/org.openoffice.Office.Common/Security/Scripting"))
        settings.BlockUntrustedRefererLinks = settings.DisableMacrosExecution = True
        settings.commitChanges()

    @contextmanager
    def _opened(self, source: Path) -> Iterator[Any]:
        """If a file crashes LibreOffice or takes too long, the next file gets a new LibreOffice."""
        if self._process is None or self._process.poll() is not None:
            self._start()
        watchdog = threading.Timer(SECONDS_FOR_A_FILE, self.stop)
        watchdog.start()
        try:
            detected, _ = self._service("document.TypeDetection").queryTypeByDescriptor(
                properties(URL=source.as_uri()), True)
            # It would open any bytes as plain text, and it fetches the pictures of web pages.
            if detected in ("", "generic_Text", "generic_HTML"):
                raise Unreadable
            document = self._service("frame.Desktop").loadComponentFromURL(
                source.as_uri(), "_blank", 0,
                properties(Hidden=True, ReadOnly=True, MacroExecutionMode=0, UpdateDocMode=0))
            if document is None:
                raise Unreadable
            try:
                yield document
            finally:
                document.close(True)
        except UnoError as error:
            if type(error).__name__.endswith(("DisposedException", "RuntimeException")):
                self.stop()
            raise Unreadable from error
        finally:
            watchdog.cancel()
