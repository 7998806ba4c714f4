"""Windrow does its main job from a prefix, its Debian package and a clone, with the checkout gone."""

import os
import pwd
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from manual import blocks_of
from mounts import hiding
from program import BUILD, CHECKOUT, Index, json_of, output_of, run
from record_samples import article, pubmed
from samples import mbox, message, write_files, zip_of
from scans import pdf_of, png_of, scanned_page, typed_page
from server import Server
from slurm import Job, running_slurm

IS_ROOT = os.geteuid() == 0
NOBODY = pwd.getpwnam("nobody")
AS_USER = ["setpriv", f"--reuid={NOBODY.pw_uid}", f"--regid={NOBODY.pw_gid}", "--clear-groups"] * IS_ROOT
OUTSIDE_PROGRAMS = "7z unar mmls fls fiwalk icat img_cat mdb-tables mdb-export mdb-count"
WORD_SPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def call(*command, timeout=3600, **options):
    result = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, text=True,
                            timeout=timeout, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def users_folder():
    """Not under pytest's folder, which only its owner can enter."""
    with tempfile.TemporaryDirectory() as name:
        if IS_ROOT:
            os.chown(name, NOBODY.pw_uid, NOBODY.pw_gid)
        yield Path(name).resolve()


home = pytest.fixture(users_folder, name="home")
site = pytest.fixture(users_folder, name="site", scope="module")


@pytest.fixture(scope="module")
def prefix(site):
    """Installed in one place, and then moved."""
    call("cmake", "--install", BUILD, "--prefix", site / "first")
    assert all(line.startswith(f"{site}/first/")
               for line in (BUILD / "install_manifest.txt").read_text().splitlines())
    return (site / "first").rename(site / "moved here")


@pytest.fixture(scope="module")
def package(site):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", site / "package", umask=0o077)
    [package] = site.glob("package/windrow_*.deb")
    return package


def assert_does_the_main_job(program, shared, home, launcher):
    """Each word here can only be read by another program, format module or set of data."""
    write_files(home, {"seven.txt": "rye"})
    call("7z", "a", "a.7z", "seven.txt", cwd=home)
    document = f'<w:document xmlns:w="{WORD_SPACE}"><w:p><w:r><w:t>spelt</w:t></w:r></w:p></w:document>'
    write_files(home / "case", {
        "mail.mbox": mbox([message("barley", {"a.rtf": r"{\rtf1 millet}"}), message("See.", {
            "a.docx": zip_of({"[Content_Types].xml": "<Types/>", "word/document.xml": document})})]),
        "a.7z": (home / "a.7z").read_bytes(),
        "a.pdf": pdf_of([typed_page("sorghum"), scanned_page("the orchard report")]),
        "a.png": png_of("the meadow report"),
        "a.csv": "name,email\nDana,dana@example.net\nEli,eli@example.com\n",
    })
    write_files(home / "pubmed", {"a.xml.gz": pubmed(article(7, "Oats"))})
    options = {"program": program, "launcher": launcher, "cwd": "/", "env": {"HOME": str(home)}}
    index, records = home / "case.index", home / "pubmed.index"

    run("index", home / "case", "-o", index, "--ranks", 2, "--strict",
        "--job", shared / "jobs/ediscovery.toml", **options)
    assert len(json_of("status", index, **options)[0]["ranks"]) == 2
    hits = json_of("search", index, "millet OR spelt OR rye OR (sorghum orchard) OR meadow", **options)
    assert sorted(hit["name"] for hit in hits) == ["a.docx", "a.pdf", "a.png", "a.rtf", "seven.txt"]
    assert [line["record"] for line in json_of("email", index, "@example.net", **options)] == [
        "Dana,dana@example.net"]
    with Server(Index(index), **options) as server:
        assert server.total("barley") == 1
        assert b"<title>" in server.ask("/").body
    assert json_of("known", index, "-o", home / "known.set", **options)
    run("index", home / "pubmed", "-o", records, "--job", shared / "jobs/medline.toml", **options)
    assert output_of("search", records, "pmid:7", "--fields", "meta.title", **options) == "Oats\n"


def assert_stands_alone(prefix, *sources):
    """It has all that was built, and nothing in it names the folders that it came from."""
    assert {path.name for path in [*prefix.glob("bin/*"), *prefix.glob("lib/windrow/*")]} == {
        path.name for path in [*BUILD.glob("bin/windrow*"), *BUILD.glob("lib/windrow/*")]}
    named = re.compile(b"|".join(re.escape(bytes(folder)) + rb"/(src|bin|lib|build|config|embedded)\b"
                                 for folder in sources))
    assert [path for path in prefix.rglob("*") if path.is_file() and named.search(path.read_bytes())] == []


def test_a_prefix_that_was_moved_works_through_a_link_on_the_path(prefix, home):
    assert_stands_alone(prefix, CHECKOUT, BUILD)
    (home / "bin").mkdir()
    (home / "bin/windrow").symlink_to(prefix / "bin/windrow")
    launcher = [*hiding(CHECKOUT, BUILD), *AS_USER, "env", f"PATH={home}/bin:/usr/bin:/bin"]
    assert_does_the_main_job("windrow", prefix / "share/windrow", home, launcher)


def assert_builds_the_manuals_program(prefix, home, index):
    """Also as a shared object, as a module for another language would be."""
    files = {block.text.split()[1]: block.text for block in blocks_of(CHECKOUT / "docs/library.md")}
    files["CMakeLists.txt"] += ("add_library(module MODULE find.cpp)\n"
                                "target_link_libraries(module PRIVATE windrow::windrow -Wl,--no-undefined)\n")
    outside = {"cwd": write_files(home / "program", files)}
    hidden = hiding(CHECKOUT, BUILD)
    call(*hidden, "cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", **outside)
    call(*hidden, "cmake", "--build", "build", **outside)
    printed = call(*hidden, "build/find", index.folder, "barley", **outside)
    assert printed == "a.txt: the barley grows\n1 in all\n"


@pytest.fixture(scope="module")
def small_index(site):
    return Index(site / "small.index").build(write_files(site / "small", {"a.txt": "the barley grows"}))


def test_a_program_builds_against_the_library_in_a_prefix_that_was_moved(prefix, home, small_index):
    assert_builds_the_manuals_program(prefix, home, small_index)


def test_a_program_builds_against_the_library_in_the_package(package, home, small_index):
    call("dpkg-deb", "--extract", package, home / "root")
    assert_builds_the_manuals_program(home / "root/usr", home, small_index)


def test_no_program_loads_libraries_from_the_current_folder_or_the_build(prefix):
    binaries = [path for top in (BUILD, prefix) for path in [*top.glob("bin/*"), *top.glob("lib/windrow/*")]]
    paths = re.findall(r"Library r(?:un)?path: \[(.*)\]", call("readelf", "--dynamic", *binaries,
                                                               env=os.environ | {"LC_ALL": "C"}))
    folders = set(":".join(paths).split(":"))
    assert {folder for folder in folders if not folder.startswith("/")} == {"$ORIGIN/../lib/windrow"}
    assert not any(Path(folder).is_relative_to(top) for folder in folders for top in (CHECKOUT, BUILD))


@pytest.mark.parametrize("is_linked", [False, True])
def test_the_module_gives_the_program_its_man_pages_and_its_job_files(prefix, home, is_linked):
    modules = prefix / "share/modulefiles"
    if is_linked:
        [module] = modules.glob("windrow/*")
        modules = write_files(home / "modules/windrow", {}).parent
        (modules / "windrow" / module.name).symlink_to(module)
    script = """source /usr/share/modules/init/bash; module use "$1"; module load windrow
                command -v windrow; man -w windrow-index; man -w mandoc; ls "$WINDROW_HOME/jobs/marc.toml"
                module unload windrow; echo $PATH"""
    found = call("bash", "-c", script, "bash", modules, env={"PATH": "/usr/bin:/bin", "HOME": str(home)})
    assert found.splitlines() == [
        f"{prefix}/bin/windrow", f"{prefix}/share/man/man1/windrow-index.1",
        call("man", "-w", "mandoc").strip(), f"{prefix}/share/windrow/jobs/marc.toml", "/usr/bin:/bin"]


def test_the_installed_batch_scripts_find_the_installed_program(prefix, sources, index):
    write_files(sources, {"a.png": png_of("the meadow report")})
    with running_slurm() as slurm:
        number = slurm.run("env", "--chdir", sources, "--unset=WINDROW", f"PATH={prefix}/bin:/usr/bin:/bin",
                           "sbatch", "--parsable", f"--output={slurm.folder}/%j.out",
                           prefix / "share/windrow/slurm/index-ocr.sbatch", ".", "-o", index.folder)
        Job(slurm, number).assert_ends("COMPLETED")
    assert index.count("meadow") == 1


def test_the_package_is_in_order_and_its_files_work(package, home):
    depends = {entry.split()[0] for entry in call("dpkg-deb", "--field", package, "Depends").split(",")}
    assert depends >= {"openmpi-bin", "tesseract-ocr-eng", "p7zip-full", "unar", "sleuthkit", "mdbtools"}
    assert any(name.startswith("libtesseract") for name in depends)
    assert not any(name.endswith("-dev") for name in depends)
    assert {tuple(line.split()[:2]) for line in call("dpkg-deb", "--contents", package).splitlines()} == {
        (mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx")}

    call("dpkg-deb", "--extract", package, home / "root")
    usr = home / "root/usr"
    assert_stands_alone(usr, CHECKOUT, BUILD)
    assert "not stripped" not in call("file", *usr.glob("bin/*"), *usr.glob("lib/windrow/*"))
    assert "GPL-3+" in (usr / "share/doc/windrow/copyright").read_text()
    assert (usr / "share/man/man1/windrow.1.gz").exists()
    assert_does_the_main_job(usr / "bin/windrow", usr / "share/windrow", home,
                             [*hiding(CHECKOUT, BUILD), *AS_USER])


@pytest.mark.long
@pytest.mark.skipif(not IS_ROOT, reason="debootstrap needs root")
def test_the_package_brings_all_that_it_needs_to_a_bare_debian(package, home, tmp_path):
    release = Path("/etc/debian_version").read_text().split(".")[0]
    inside = [CHECKOUT / "scripts/bare-debian", "--release", release, "--share", home, tmp_path / "debian"]
    call(*inside, "sh", "-ec", 'apt-get update; apt-get install --yes --no-install-recommends "$0"',
         shutil.copy(package, home))
    call(*inside, "sh", "-ec", f"for name in {OUTSIDE_PROGRAMS}; do command -v $name; done")
    assert "not found" not in call(*inside, "sh", "-c", "ldd /usr/bin/windrow* /usr/lib/windrow/*")
    assert_does_the_main_job("windrow", Path("/usr/share/windrow"), home, [*inside, *AS_USER])
    shutil.rmtree(tmp_path / "debian")


@pytest.mark.long
@pytest.mark.skipif(not IS_ROOT, reason="debootstrap needs root")
@pytest.mark.parametrize("release", [12, 13])
def test_the_readmes_two_commands_pass_in_a_bare_debian(release):
    cache = ["--ccache"] * bool(shutil.which("ccache"))
    output = call(CHECKOUT / "scripts/check-readme", "--release", release, *cache, timeout=4 * 3600)
    assert output.endswith(f"Both commands work in a bare Debian {release}.\n")


@pytest.mark.long
def test_a_user_builds_a_clone_and_installs_it_as_the_manual_says(home):
    call("git", "clone", "--bare", "--no-hardlinks", CHECKOUT, home / "windrow.git")
    call("chown", "--recursive", f"--reference={home}", home)
    call(*AS_USER, "bash", "-ec", blocks_of(CHECKOUT / "docs/install.md")[0].text, cwd=home,
         env=os.environ | {"HOME": str(home), "URL": (home / "windrow.git").as_uri()})
    shutil.rmtree(home / "windrow")
    prefix = home / ".local"
    assert_stands_alone(prefix, home / "windrow")
    assert_does_the_main_job(prefix / "bin/windrow", prefix / "share/windrow", home,
                             [*hiding(CHECKOUT, BUILD), *AS_USER])
