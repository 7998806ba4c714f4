"""Writes PubMed, MARC and WARC files."""

import gzip

from program import CHECKOUT
from samples import as_bytes


def shipped(job):
    return ["--job", CHECKOUT / "jobs" / f"{job}.toml"]


def records_of(index):
    return [item for item in index.items() if item["kind"] == "record"]


def article(pmid, title, version=1, inside="", after=""):
    return (f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article>'
            f"<ArticleTitle>{title}</ArticleTitle>{inside}</Article>"
            f"{after}</MedlineCitation></PubmedArticle>\n")


def pubmed(*articles, deleted=(), deleted_version=1):
    keys = "".join(f'<PMID Version="{deleted_version}">{pmid}</PMID>' for pmid in deleted)
    deletions = f"<DeleteCitation>{keys}</DeleteCitation>" if deleted else ""
    text = ('<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">\n'
            f"<PubmedArticleSet>\n{''.join(articles)}{deletions}</PubmedArticleSet>\n")
    return gzip.compress(text.encode(), mtime=0)


def marc(*fields, status="n"):
    """Each field is a tag and its text, in which $ starts a subfield."""
    directory = data = b""
    for tag, text in fields:
        field = as_bytes(text).replace(b"$", b"\x1f") + b"\x1e"
        directory += f"{tag}{len(field):04}{len(data):05}".encode()
        data += field
    base = 24 + len(directory) + 1
    leader = f"{base + len(data) + 1:05}{status}am a22{base:05} a 4500"
    return leader.encode() + directory + b"\x1e" + data + b"\x1d"


def book(number, title, **options):
    return marc(("001", str(number)), ("245", f"10$a{title}"), **options)


def warc_record(block, url="http://example.org/", kind="response", date="2020-01-02T03:04:05Z"):
    block = as_bytes(block)
    return (f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {date}\r\n"
            f"Content-Length: {len(block)}\r\n\r\n").encode() + block + b"\r\n\r\n"


def reply(body, *headers, status="200 OK"):
    return "\r\n".join([f"HTTP/1.1 {status}", *headers, "", ""]).encode() + as_bytes(body)


def chunked(body):
    pieces = [body[at:at + 7] for at in range(0, len(body), 7)] + [b""]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)
