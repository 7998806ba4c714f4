"""The manual's examples run as they are written, and what it names exists."""

import contextlib
import hashlib
import re
import shlex
import subprocess
import textwrap

import pytest
from object_store import environment, find_minio, run_minio

from manual import PAGES, blocks_of, commands, formatted, prose_of
from program import BUILD, CHECKOUT, WINDROW, Index, output_of, run
from record_samples import article, pubmed
from samples import write_files
from scans import pdf_of, scanned_page
from slurm import running_slurm
from test_ediscovery import COLLECTIONS, LUNCH, MEMO, PLAN, TERMS

# Benchmarks take minutes and fetch their data; test_benchmarks.py runs what it can of them.
NOT_RUN = [CHECKOUT / "docs/performance.md"]
BLOCK_END = "-- the end of a block --"

# A reader would leave a server running, and wait for a batch job.
SHELL = """\
set -euo pipefail
server=
stop_server() { [[ -z $server ]] || { kill "$server"; wait "$server" || true; }; }
trap stop_server EXIT
windrow() {
    [[ $1 == serve ]] || { command windrow "$@"; return; }
    stop_server
    rm -f url; mkfifo url
    env windrow "$@" >url & server=$!
    grep --max-count=1 '^http://127.0.0.1:' url
}
sbatch() {
    job=$(command sbatch --parsable "$@")
    while [[ -n $(squeue --noheader) ]]; do sleep 0.1; done
    scontrol show job "$job" | grep JobState=COMPLETED || { cat "slurm-$job.out" >&2; false; }
}
"""


def name_of(page):
    return str(page.relative_to(CHECKOUT))


def examples_of(page, *languages):
    return [block for block in blocks_of(page)
            if block.language in languages and not block.why_not_run and page not in NOT_RUN]


def pages_with(*languages):
    return pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page, *languages)],
                                   ids=name_of)


@pytest.fixture
def desk(tmp_path):
    """A folder with the files that the examples name."""
    desk = tmp_path / "desk"
    for custodian, files in COLLECTIONS.items():
        write_files(desk / custodian, files)
    write_files(desk, {
        "case/lee/plan.eml": PLAN, "case/lunch.eml": LUNCH,
        "case/scan.pdf": pdf_of([scanned_page("harvest")]),
        "dumps/users.csv": "name,email\nAnn,ann@example.org\nBob,bob@example.org\n",
        "baseline/a.xml.gz": pubmed(article(1, "Barley")), "topics.txt": "1 barley\n",
        "terms.txt": TERMS, "staff.csv": "Email\nbob@example.org\n",
        "NSRLFile.txt": f'"SHA-1","FileName"\n"{hashlib.sha1(MEMO.encode()).hexdigest()}","memo.txt"\n'})
    for folder in ("jobs", "slurm"):
        (desk / folder).symlink_to(CHECKOUT / folder)
    index = Index(desk / "case.index")
    index.build(desk / "case", "--custodian", "Ann Lee", "--set=ocr.enabled=false")
    return write_files(desk, {"responsive.csv": f"ITEMID\n{index.search('lunch')[0]['id']}\n"})


@contextlib.contextmanager
def services_for(script, desk):
    """The launcher and the environment that give the script a Slurm or an object store, if it needs one."""
    if re.search(r"\b(srun|sbatch) ", script):
        with running_slurm() as slurm:
            features = "ocr,fast,bigmem"
            slurm.run("scontrol", "update", "NodeName=n3", f"AvailableFeatures={features}",
                      f"ActiveFeatures={features}")
            yield slurm.launcher, slurm.env | {"SLURM_CONSTRAINT": "fast"} if "srun " in script else slurm.env
    elif "s3://" in script:
        program = find_minio(BUILD) or pytest.skip("this page needs MinIO: run scripts/install-minio")
        with run_minio(program, write_files(desk.with_name("minio"), {})) as minio:
            for bucket in ("archive", "vault"):
                minio.request("PUT", bucket)
            minio.upload(desk / "case", "archive/mail")
            yield [], environment(minio.port)
    else:
        yield [], {}


def run_in_one_shell(scripts, desk):
    """What each prints."""
    script = f"echo {BLOCK_END}\n".join(scripts)
    with services_for(re.sub(r" # .*", "", script), desk) as (launcher, env):
        printed = output_of("-c", f"PATH={shlex.quote(str(BUILD / 'bin'))}:$PATH\n{SHELL}{script}",
                            program="bash", launcher=launcher, env=env | {"no_proxy": "*"}, cwd=desk)
    return printed.replace(str(desk), "/cases/acme").split(BLOCK_END)


@pages_with("sh")
def test_a_pages_commands_run_and_print_what_it_shows(page, desk):
    outputs = iter(run_in_one_shell([block.text for block in examples_of(page, "sh")], desk))
    for block in examples_of(page, "sh", "text"):
        if block.language == "sh":
            printed = next(outputs)
        else:
            assert block.text in printed


@pages_with("toml", "python")
def test_a_pages_job_files_and_programs_run(page, desk, python_package):
    for block in examples_of(page, "python"):
        name = re.match(r"# (\w+\.py)\n", block.text)
        file = name[1] if name else "example.py"
        run(file, program="/usr/bin/python3", cwd=write_files(desk, {file: block.text}),
            env={"PYTHONPATH": str(python_package), "WINDROW": str(WINDROW)})
    for number, block in enumerate(examples_of(page, "toml")):
        write_files(desk, {"job.toml": block.text})
        Index(desk / str(number)).build(desk / "dumps", "--job", desk / "job.toml", "--strict")


def test_no_example_is_passed_over_without_a_reason():
    # A block with no language is a drawing.
    assert {block.language for page in PAGES for block in blocks_of(page) if not block.why_not_run} <= {
        "sh", "text", "toml", "python", ""}


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)}


def test_each_link_leads_somewhere_and_each_page_is_linked():
    linked = {CHECKOUT / "README.md"}
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = (page.parent / path).resolve() if path else page
            assert target.exists() and (not anchor or anchor in anchors_of(target)), (page, path, anchor)
            linked.add(target)
    assert set(PAGES) <= linked


def test_each_file_that_is_named_exists():
    folders = "benchmarks|cmake|config|docs|jobs|man|scripts|slurm|src|tests"
    for page in [*PAGES, *CHECKOUT.glob("man/*"), *CHECKOUT.glob("jobs/*"), *CHECKOUT.glob("config/*.toml")]:
        for path in re.findall(rf"(?:[` ]|\\fI)((?:{folders})/[a-z][\w/.-]*\w)", page.read_text()):
            # CONTRIBUTING.md makes a format module of this name.
            assert (CHECKOUT / path).exists() or "/notes" in path, f"{page}: {path}"


def test_the_man_pages_are_well_formed():
    pages = sorted(BUILD.glob("man/*/*"))
    assert {page.name for page in pages} == {"windrow.1", "windrow-job.5",
                                             *(f"windrow-{command}.1" for command in commands())}
    lint = subprocess.run(["mandoc", "-Tlint", "-Wwarning", *pages], capture_output=True, timeout=60)
    assert (lint.returncode, lint.stdout) == (0, b"")


def test_the_man_pages_say_all_that_help_and_the_defaults_do():
    def words(text):
        return " ".join(text.replace("`", "").split())

    for command in commands():
        usage, _, *options = output_of(command, "--help").strip().split("\n\n")
        page = words(formatted(BUILD / f"man/man1/windrow-{command}.1"))
        assert usage.removeprefix("Usage: ") in page and f"OPTIONS {words(*options)} EXAMPLES" in page
        assert f"windrow-{command}(1)" in formatted(BUILD / "man/man1/windrow.1")

    defaults = (CHECKOUT / "config/defaults.toml").read_text().partition("\n\n")[2]
    page = words(formatted(BUILD / "man/man5/windrow-job.5"))
    assert [line for line in defaults.splitlines() if words(line.removeprefix("#")) not in page] == []


def test_the_examples_of_the_man_pages_run(desk):
    examples = [textwrap.dedent(re.search(r"^EXAMPLES\n(.*?\n)\n", formatted(page), re.M | re.S)[1])
                for page in sorted(BUILD.glob("man/man1/*"))]
    assert len(run_in_one_shell(examples, desk)) == len(commands()) + 1
