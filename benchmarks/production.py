"""Measures `windrow export --images` beside a script that runs soffice and Ghostscript on each file.

Exit status: 0 if both make their pages, even where the target is missed; 1 if a program fails.
"""

import argparse
import email
import html
import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from commands import BenchmarkError, Command, output_of
from datasets import files_in, mail_messages, office_files, write_file
from report import heading, median_and_range, table, verdict
from timing import Timing, time_job

CHECKOUT = Path(__file__).resolve().parent.parent
TARGET_RATIO = 2
MAIL, PDF = "message/rfc822", "application/pdf"
OFFICE = ("application/msword", "application/rtf", "application/vnd.ms-powerpoint",
          "application/vnd.oasis.opendocument.text", "application/vnd.oasis.opendocument.presentation",
          "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
          "application/vnd.openxmlformats-officedocument.presentationml.presentation")
ONE_MESSAGE_IN = 100
# Its arguments are the profile, the folder for pages, and the files.
SCRIPT = """
profile=$1 pages=$2; shift 2
for file; do
    name=${file##*/} pdf=$file
    if [ "${name##*.}" != pdf ]; then
        soffice "-env:UserInstallation=$profile" --headless --convert-to pdf --outdir "$pages" "$file"
        pdf=$pages/${name%.*}.pdf
    fi
    gs -q -dSAFER -dBATCH -dNOPAUSE -sDEVICE=tiffg4 -r300 -o "$pages/$name-%05d.tif" "$pdf"
done
"""


def as_page(mail: bytes) -> bytes:
    """LibreOffice reads no mail. It gets the headers and the plain body, and this step is not timed."""
    message = email.message_from_bytes(mail)
    headers = "".join(f"<b>{name}:</b> {html.escape(str(message[name]))}<br>"
                      for name in ("From", "Date", "To", "Cc", "Subject") if message[name])
    payload = message.get_payload(decode=True)
    body = html.escape(payload.decode("latin-1") if isinstance(payload, bytes) else "")
    return f"<html><meta charset=utf-8>{headers}<hr><pre>{body}</pre>".encode(errors="replace")


def is_plain_mail(path: Path) -> bool:
    """HTML would make the script's LibreOffice fetch its pictures."""
    return email.message_from_bytes(path.read_bytes()).get_content_type() == "text/plain"


def choose_files(windrow: Path, candidates: list[Path], work: Path) -> None:
    """Takes the sound files that hold no others, so that both draw the same documents, and no slip sheet."""
    for number, path in enumerate(candidates):
        write_file(work / "candidates" / f"{number:05}{path.suffix}", path.read_bytes())
    # Status 3 only says that some files have trouble.
    output_of(["sh", "-c", '"$@" || [ $? = 3 ]', "sh", windrow, "index", work / "candidates", "-o",
               work / "candidates-index", "--set=ocr.enabled=false"])
    listing = output_of([windrow, "items", work / "candidates-index", "--json"])
    items = [json.loads(line) for line in listing.splitlines()]
    holders = {item["path"].partition("!/")[0] for item in items if "!/" in item["path"]}
    for item in items:
        if "!/" in item["path"] or item["path"] in holders or item["status"] != "ok":
            continue
        path = work / "candidates" / Path(item["path"]).name
        content = path.read_bytes()
        if item["type"] == MAIL and is_plain_mail(path):
            write_file(work / "files" / f"{path.stem}.eml", content)
            write_file(work / "for-script" / f"{path.stem}.html", as_page(content))
        elif item["type"] == PDF or item["type"] in OFFICE:
            name = f"{path.stem}.pdf" if item["type"] == PDF else path.name
            write_file(work / "files" / name, content)
            write_file(work / "for-script" / name, content)
    if not (work / "files").exists():
        raise BenchmarkError("none of the files is sound mail, PDF, text or slides")


def run_windrow(windrow: Path, work: Path) -> tuple[Timing, int]:
    """Each run has an index of its own, as an index remembers what was produced."""
    with tempfile.TemporaryDirectory(dir=work) as name:
        index, delivery = Path(name) / "index", Path(name) / "delivery"
        output_of([windrow, "index", work / "files", "-o", index, "--set=ocr.enabled=false"])
        timing = time_job(["sh", "-c", '"$@" || [ $? = 3 ]', "sh", windrow, "export", index, "*", "-o",
                           delivery, "--images"])
        return timing, sum(len(path.read_bytes().splitlines()) for path in delivery.rglob("*.opt"))


def run_script(files: list[Path], work: Path) -> tuple[Timing, int]:
    with tempfile.TemporaryDirectory(dir=work) as pages:
        command: Command = ["sh", "-c", SCRIPT + "true", "sh", (work / "profile").as_uri(), pages, *files]
        return time_job(command), len(list(Path(pages).glob("*.tif")))


def measure(windrow: Path, work: Path, repeat: int) -> str:
    files = files_in(work / "for-script")
    # LibreOffice makes its profile at its first start, which is not counted against the script.
    run_script([path for path in files if path.suffix != ".pdf"][:1], work)
    runs = {"Windrow": [run_windrow(windrow, work) for _ in range(repeat)],
            "soffice and Ghostscript": [run_script(files, work) for _ in range(repeat)]}
    rates = {name: [pages / timing.cpu_seconds for timing, pages in samples]
             for name, samples in runs.items()}
    ours, theirs = (median(each) for each in rates.values())
    if not ours or not theirs:
        raise BenchmarkError("one of the two made no pages")
    rows = [[name, f"{samples[0][1]:,}", median_and_range([timing.cpu_seconds for timing, _ in samples]),
             median_and_range(rates[name], 1)] for name, samples in runs.items()]
    mail, pdf = (sum(path.suffix == suffix for path in files) for suffix in (".html", ".pdf"))
    return "\n\n".join([
        heading("Page images", work / "files"),
        f"{mail} messages, {pdf} PDF files and {len(files) - mail - pdf} Office files.",
        table(["program", "pages", "CPU s", "pages per CPU s"], rows),
        verdict(f"{ours / theirs:.1f} times the script's pages per CPU second, against a target of "
                f"{TARGET_RATIO}", ours >= TARGET_RATIO * theirs)])


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/run production", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER",
                        help="files that you trust, as the script confines nothing (default: public samples)")
    parser.add_argument("--repeat", type=int, default=3, metavar="N", help="runs of each (default: 3)")
    parser.add_argument("--windrow", type=Path, default=CHECKOUT / "build/bin/windrow", metavar="PATH",
                        help="the program to measure (default: build/bin/windrow)")
    parser.add_argument("--work", type=Path, default=CHECKOUT / "build/benchmarks", metavar="DIR",
                        help="holds the data (default: build/benchmarks)")
    options = parser.parse_args()
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    if options.folder and not options.folder.is_dir():
        parser.error(f"{options.folder} is no folder")
    for program in "soffice", "gs":
        if not shutil.which(program):
            raise BenchmarkError(f"cannot find {program}; see benchmarks/packages.txt")
    candidates = (files_in(options.folder) if options.folder else
                  files_in(mail_messages(options.work))[::ONE_MESSAGE_IN]
                  + files_in(office_files(options.work)))
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.work) as name:
        windrow, work = options.windrow.resolve(), Path(name).resolve()
        choose_files(windrow, candidates, work)
        print(measure(windrow, work, options.repeat))


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"benchmarks/run: {error}")
