"""A user without root builds Windrow from environment.yml, with the newest compilers and libraries."""

import json
import os
import shutil

import pytest

from program import CHECKOUT
from samples import mbox, message, write_files
from scans import pdf_of, png_of, scanned_page, typed_page
from test_install import AS_USER, call, users_folder

home = pytest.fixture(users_folder, name="home")


def fetch_sources(folder):
    """Debian 13 has the releases that packaging/conda-sources.txt lists, so the test needs no other site."""
    mirror = call("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[0]
    apt = write_files(folder / "apt", {"sources.list": f"deb-src {mirror} trixie main\n"})
    (apt / "lists/partial").mkdir(parents=True)
    apt_get = ["apt-get", f"-oDir::Etc::SourceList={apt}/sources.list", "-oDir::Etc::SourceParts=-",
               f"-oDir::State::Lists={apt}/lists", f"-oDir::Cache={apt}"]
    call(*apt_get, "update")
    call(*apt_get, "source", "--tar-only", "cctz", "gmime", "libstb", "protozero", cwd=folder)
    assert len(list(folder.glob("*.tar.*"))) == 4


def in_environment(home, *command):
    variables = {name: value for name, value in os.environ.items() if name in ("PATH", "SSL_CERT_FILE")}
    return call(*AS_USER, "micromamba", *command, cwd=home, env=variables | {"HOME": str(home)})


def assert_does_the_main_job(home):
    def run(*command):
        return in_environment(home, "run", "--prefix", home / "env", *command)

    assert run("windrow", "--version").splitlines()[2].split() == [
        "without:", "sru", "apple", "audio", "chm", "disks", "mobi", "outlook", "records", "revenge",
        "shortcuts", "vintage"]
    write_files(home / "case", {
        "mail.mbox": mbox([message("barley", {"a.rtf": r"{\rtf1 millet}"})]),
        "a.pdf": pdf_of([typed_page("sorghum"), scanned_page("the orchard report")]),
        "a.png": png_of("the meadow report"),
    })
    write_files(home, {"seven.txt": "rye"})
    call("7z", "a", "case/a.7z", "seven.txt", cwd=home)
    run("windrow", "index", "case", "-o", "case.index", "--ranks", 2, "--strict",
        "--job", home / "env/share/windrow/jobs/ediscovery.toml")
    hits = run("windrow", "search", "case.index", "millet OR (sorghum orchard) OR meadow OR rye", "--json")
    assert sorted(json.loads(hit)["name"] for hit in hits.splitlines()) == [
        "a.pdf", "a.png", "a.rtf", "seven.txt"]
    run("windrow", "verify", "case.index")
    segments = [path.parent for path in (home / "case.index").rglob("iamglass")]
    assert segments
    for segment in segments:
        assert "No errors found" in run("xapian-check", segment)


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("micromamba"), reason="it needs micromamba")
def test_a_user_builds_with_conda_and_runs_the_main_job(home):
    call("git", "clone", "--no-hardlinks", CHECKOUT, home / "windrow")
    fetch_sources(home / "sources")
    call("chown", "--recursive", f"--reference={home}", home)
    in_environment(home, "create", "--yes", "--prefix", home / "env", "--file", "windrow/environment.yml")
    in_environment(home, "run", "--prefix", home / "env", "windrow/scripts/build-conda-libraries", "sources")
    in_environment(home, "run", "--prefix", home / "env", "windrow/scripts/build-conda")
    shutil.rmtree(home / "windrow")
    assert_does_the_main_job(home)
