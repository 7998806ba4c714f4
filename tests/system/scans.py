"""Pictures of words, drawn by Poppler's own tool, and PDFs that hold only such pictures."""

import functools
import subprocess
import zlib

WIDTH, HEIGHT = 300, 50


def pdf_of(pages):
    """Each page is its content stream and the image that it may draw, as a PGM file or None."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b""]

    def add(content):
        objects.append(content)
        return len(objects)

    def stream(keys, data):
        return add(b"<<%s/Length %d>>stream\n%s\nendstream" % (keys, len(data), data))

    kids = []
    for content, image in pages:
        resources = b"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
        if image:
            _, size, _, pixels = image.split(b"\n", 3)
            keys = b"/Subtype/Image/Width %s/Height %s" % tuple(size.split())
            keys += b"/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
            resources += b"/XObject<</I %d 0 R>>" % stream(keys, zlib.compress(pixels))
        kids.append(add(b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 %d %d]/Resources<<%s>>/Contents %d 0 R>>"
                        % (WIDTH, HEIGHT, resources, stream(b"", content))))
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(kids), b" ".join(b"%d 0 R" % k for k in kids))
    body, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    return body + table + b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1,
                                                                                         len(body))


def typed_page(words):
    return b"BT /F 16 Tf 10 20 Td (%s) Tj ET" % words.encode(), None


@functools.cache
def picture_of(words, *options):
    return subprocess.run(["pdftoppm", "-r", "150", "-gray", *options, "-"], capture_output=True, check=True,
                          input=pdf_of([typed_page(words)]), timeout=60).stdout


def png_of(words):
    return picture_of(words, "-png")


def scanned_page(words):
    return b"%d 0 0 %d 0 0 cm /I Do" % (WIDTH, HEIGHT), picture_of(words)
