"""A part is left out only by its option, and a job that needs it is then refused before any work."""

import os
import re
import subprocess

import pytest

from program import BUILD, CHECKOUT, copy_programs, output_of, refusal
from samples import write_files

MODULES = {path.parent.name for path in CHECKOUT.glob("src/formats/*/module.cmake")}


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    return copy_programs(tmp_path_factory.mktemp("bare"), with_modules=False)


def listed_parts(**options):
    first, *lines = output_of("--version", **options).splitlines()
    assert re.fullmatch(r"windrow \d+\.\d+\.\d+", first)
    return {label: set(names) for label, *names in map(str.split, lines)}


def test_the_version_lists_what_is_in_and_what_is_not(bare):
    every = MODULES | {"s3", "server", "sru"}
    assert listed_parts() == {"with:": every}
    assert listed_parts(program=bare) == {"with:": set(), "without:": every}


@pytest.mark.parametrize("part, options", [
    ("s3", ["s3://bucket/case"]),
    ("s3", ["--natives-in", "s3://bucket/natives"]),
    ("thumbnails", ["--job", CHECKOUT / "jobs/ediscovery.toml"]),
    ("ocr", ["--set", "ocr.languages=eng"]),
    ("records", ["--job", CHECKOUT / "jobs/medline.toml"]),
    ("records", ["--set", "records.rows=true"]),
])
def test_a_job_that_needs_a_missing_part_is_refused_before_any_work(bare, sources, index, part, options):
    write_files(sources, {"a.txt": "barley"})
    message = refusal("index", sources, *options, "-o", index.folder, status=2, program=bare)
    assert f"WINDROW_WITH_{part.upper()}=ON" in message
    assert not index.folder.exists()


def test_a_command_that_needs_a_missing_part_is_refused(bare, sources, index):
    index.build(write_files(sources, {"a.txt": "barley"}), "--set", "ocr.enabled=false", program=bare)
    assert "WINDROW_WITH_OCR=ON" in refusal("ocr", index.folder, "barley", status=2, program=bare)
    assert "WINDROW_WITH_SERVER=ON" in refusal("serve", index.folder, status=2, program=bare)


def test_msg_and_tnef_need_no_libpff():
    module = BUILD / "lib/windrow/windrow-msg.so"
    needed = subprocess.check_output(["readelf", "--dynamic", module], text=True)
    assert "libgsf" in needed and "libpff" not in needed


def test_a_missing_library_stops_the_configuration_unless_its_part_is_off(tmp_path):
    folders = subprocess.check_output(["pkg-config", "--variable=pc_path", "pkg-config"], text=True)
    visible = write_files(tmp_path / "pkgconfig", {})
    for folder in folders.strip().split(":"):
        for name in os.listdir(folder) if os.path.isdir(folder) else []:
            if name not in ("libpff.pc", "yaz.pc") and not (visible / name).exists():
                (visible / name).symlink_to(f"{folder}/{name}")

    def configure(*options):
        return subprocess.run(["cmake", "-S", CHECKOUT, "-B", tmp_path / "build", *options], text=True,
                              capture_output=True, env=os.environ | {"PKG_CONFIG_LIBDIR": str(visible)})

    failed = configure("-DCMAKE_DISABLE_FIND_PACKAGE_CURL=ON")
    advice = re.findall(r"-DWINDROW_WITH_\w+=OFF", failed.stderr)
    assert failed.returncode != 0
    assert set(advice) == {f"-DWINDROW_WITH_{part}=OFF" for part in ("OUTLOOK", "RECORDS", "S3", "SRU")}
    assert configure(*advice).returncode == 0
    assert configure("-DWINDROW_WITH_SRU=ON", "-DWINDROW_WITH_SERVER=OFF").returncode == 0
