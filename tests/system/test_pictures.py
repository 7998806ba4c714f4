"""Text in pictures is found under default settings, however other programs have saved them."""

import io
import struct
import subprocess

from PIL import Image, ImageDraw, ImageFont

from samples import message

PHRASE = "purple elephant dances"


def picture(size=32, ink="navy", paper="white"):
    font = ImageFont.truetype("DejaVuSans.ttf", size)
    image = Image.new("RGB", (int(font.getlength(PHRASE)) + size, 2 * size), paper)
    ImageDraw.Draw(image).text((size // 2, size // 3), PHRASE, font=font, fill=ink)
    return image


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def emf_around(bmp):
    header, bits = bmp[14:54], bmp[54:]
    record = struct.pack("<2I40x4I16x", 81, 80 + len(header + bits), 80, 40, 120, len(bits))
    return struct.pack("<2I32x4s", 1, 44, b" EMF") + record + header + bits


def test_each_encoding_is_recognised(index, sources, tmp_path):
    image = picture()
    blank = Image.new("RGB", image.size, "white")
    white_on_clear = blank.convert("RGBA")
    white_on_clear.putalpha(picture(ink="white", paper="black").convert("L"))
    bmp = saved(image, "BMP")
    files = {
        "jp2": saved(image, "JPEG2000"), "ppm": saved(image, "PPM"), "pbm": saved(image.convert("1"), "PPM"),
        "cmyk": saved(image.convert("CMYK"), "JPEG"), "clear": saved(white_on_clear, "PNG"),
        "gif": saved(blank, "GIF", save_all=True, append_images=[image, blank], duration=900),
        "webp": saved(image, "WEBP"), "emf": emf_around(bmp),
        "os2": b"BM" + struct.pack("<4I4H", 0, 0, 26, 12, *image.size, 1, 24) + bmp[54:],
        "psd": struct.pack(">4sH6xH2I2H14x", b"8BPS", 1, 3, image.height, image.width, 8, 3)
        + b"".join(band.tobytes() for band in image.split())}
    for name, content in files.items():
        (sources / name).write_bytes(content)
    image.save(tmp_path / "a.png")
    image.save(tmp_path / "a.tif")
    for command in ("heif-enc ../a.png -o heic", "heif-enc -A ../a.png -o avif", "tiffcp -t ../a.tif tiled",
                    "tiffcp -p separate ../a.tif planes"):
        subprocess.run(command.split(), cwd=sources, check=True, capture_output=True)
    index.build(sources)
    assert index.paths(f'"{PHRASE}" status:ok') == sorted(path.name for path in sources.iterdir())


def test_every_picture_of_a_heic_is_read(tmp_path, sources, index):
    picture().save(tmp_path / "second.png")
    Image.new("RGB", picture().size, "white").save(tmp_path / "first.png")
    sources.mkdir(exist_ok=True)
    subprocess.run(["heif-enc", "first.png", "second.png", "-o", sources / "burst"], cwd=tmp_path, check=True,
                   capture_output=True)
    assert index.build(sources).paths(f'"{PHRASE}" status:ok') == ["burst"]


def test_an_animation_with_unread_frames_is_partial(index_of):
    image = picture()
    later = [Image.new("RGB", image.size, (shade, shade, shade)) for shade in range(100, 220, 10)]
    index = index_of({kind: saved(image, kind, save_all=True, append_images=later, duration=900)
                      for kind in ("GIF", "PNG", "WEBP")})
    assert index.paths(f'"{PHRASE}" status:partial') == ["GIF", "PNG", "WEBP"]


def test_small_pictures_in_mail_are_recognised(index_of):
    pictures = {f"{size}-{paper}.png": saved(picture(size, ink, paper), "PNG") for size in (11, 20)
                for ink, paper in [("black", "white"), ("white", "darkred"), ("gray", "silver")]}
    index = index_of({"a.eml": message("See these", pictures)})
    assert index.paths('"purple elephant" status:ok') == sorted(f"a.eml!/{name}" for name in pictures)
