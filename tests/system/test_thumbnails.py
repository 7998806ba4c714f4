"""Thumbnails, read from the catalog with h5py and decoded with Pillow."""

import io

import h5py
import pytest
from PIL import Image, ImageOps

from program import run
from samples import message, zip_of

THUMBNAILS = ["--set=thumbnails.enabled=true", "--set=ocr.enabled=false"]
RED, GREEN, BLUE, WHITE = (220, 0, 0), (0, 200, 0), (0, 0, 220), (255, 255, 255)


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def plain(colour, size=(1200, 900), mode="RGB"):
    return Image.new(mode, size, colour)


def turned(orientation):
    picture = plain(WHITE, (400, 200))
    picture.paste(RED, (0, 0, 200, 100))
    exif = Image.Exif()
    exif[0x112] = orientation
    return saved(picture, "JPEG", exif=exif)


PAGES = {"save_all": True, "append_images": [plain(GREEN), plain(BLUE)]}
PRESENTATION = "application/vnd.oasis.opendocument.presentation"
FILES = {"photo.jpg": saved(plain(RED, (4000, 3000)), "JPEG"),
         "icon.gif": saved(plain(GREEN, (30, 20)), "GIF"),
         "clear.png": saved(plain((0, 0, 0, 0), mode="RGBA"), "PNG"),
         "fax.tif": saved(plain(1, mode="1"), "TIFF"),
         "pages.tif": saved(plain(RED), "TIFF", compression="tiff_lzw", **PAGES),
         "pages.pdf": saved(plain(RED), "PDF", **PAGES),
         "mail.eml": message("see", {"attached.png": saved(plain(BLUE, (300, 1000)), "PNG")}),
         "slides.odp": zip_of({"mimetype": PRESENTATION, "content.xml": "<a>word</a>",
                               "Thumbnails/thumbnail.png": saved(plain(GREEN, (256, 192)), "PNG")}),
         "broken.png": saved(plain(RED), "PNG")[:60], "note.txt": "words",
         **{f"turned{number}.jpg": turned(number) for number in range(1, 9)}}


def take_picture(stream):
    size = shift = 0
    while (byte := stream.read(1)[0]) >= 0x80:
        size, shift = size | (byte & 0x7F) << shift, shift + 7
    jpeg = stream.read(size | byte << shift)
    return Image.open(io.BytesIO(jpeg), formats=["JPEG"]).convert("RGB") if jpeg else None


def thumbnails_of(index):
    """Each path's pages, as (small, large)."""
    found = {}
    for name in index.folder.glob("catalog/*.h5"):
        with h5py.File(name) as part:
            def cells(column):
                if f"{column}_bytes" not in part:
                    return [b""] * len(part["id"])
                cuts, content = part[f"{column}_offsets"][:], part[f"{column}_bytes"][:].tobytes()
                return [content[a:b] for a, b in zip(cuts, cuts[1:])]
            for path, stored in zip(cells("path"), cells("thumbnails")):
                stream, pages = io.BytesIO(stored), found.setdefault(path.decode(), [])
                while stream.tell() < len(stored):
                    pages.append((take_picture(stream), take_picture(stream)))
    return found


def is_near(found, wanted):
    return all(abs(a - b) < 30 for a, b in zip(found, wanted))


@pytest.fixture(scope="module")
def pictured(index_of):
    return index_of(FILES, *THUMBNAILS)


@pytest.mark.parametrize("path, small, large, colours", [
    ("photo.jpg", (160, 120), (800, 600), [RED]), ("icon.gif", (30, 20), None, [GREEN]),
    ("clear.png", (160, 120), (800, 600), [WHITE]), ("fax.tif", (160, 120), (800, 600), [WHITE]),
    ("pages.tif", (160, 120), (800, 600), [RED, GREEN, BLUE]),
    ("pages.pdf", (160, 120), (800, 600), [RED, GREEN, BLUE]),
    ("mail.eml!/attached.png", (48, 160), (240, 800), [BLUE]),
    ("slides.odp", (160, 120), (256, 192), [GREEN]),
    ("broken.png", None, None, []), ("note.txt", None, None, [])])
def test_each_page_has_both_sizes(pictured, path, small, large, colours):
    pages = thumbnails_of(pictured)[path]
    assert [(a.size, b and b.size) for a, b in pages] == [(small, large)] * len(colours)
    assert all(is_near(page[0].getpixel((10, 10)), colour) for page, colour in zip(pages, colours))


def test_a_photograph_is_turned_as_its_camera_says(pictured):
    found = thumbnails_of(pictured)
    for name in filter(lambda name: name.startswith("turned"), FILES):
        wanted, [(_, large)] = ImageOps.exif_transpose(Image.open(io.BytesIO(FILES[name]))), found[name]
        assert large.size == wanted.size
        for corner in [(x, y) for x in (5, large.width - 5) for y in (5, large.height - 5)]:
            assert is_near(large.getpixel(corner), wanted.getpixel(corner)), name


def test_they_change_no_item_and_come_only_when_asked(pictured, index_of):
    without = index_of(FILES, "--set=ocr.enabled=false")
    assert not any(thumbnails_of(without).values())
    assert without.statuses() == pictured.statuses()


def test_pages_can_be_limited_and_reindex_keeps_them(index_of):
    index = index_of({"pages.pdf": FILES["pages.pdf"]}, *THUMBNAILS, "--set=thumbnails.pages=2")
    before = thumbnails_of(index)
    run("reindex", index.folder)
    assert len(before["pages.pdf"]) == 2 and thumbnails_of(index) == before
