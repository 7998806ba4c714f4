import os
import pwd
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from object_store import find_minio, run_minio

pytest.register_assert_rewrite("browser", "program")

from browser import browser, chromium  # noqa: E402, F401
from faulty_fs import faulty_fs  # noqa: E402, F401
from program import BUILD, CHECKOUT, WINDROW, Index, copy_programs, run  # noqa: E402
from samples import QUERIES, mixed_collection, write_files  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the tests that are marked long")


def pytest_collection_modifyitems(config, items):
    if not WINDROW.exists():
        raise pytest.UsageError(f"{WINDROW} is missing: build it, or set WINDROW_BUILD")
    if not config.getoption("--long"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("long")])
        items[:] = [item for item in items if not item.get_closest_marker("long")]


@pytest.fixture
def index(tmp_path):
    """An index that is not built yet."""
    return Index(tmp_path / "index")


@pytest.fixture
def sources(tmp_path):
    return write_files(tmp_path / "sources", {})


@pytest.fixture
def fresh_times(monkeypatch):
    """Lets a test see all of its files' times."""
    monkeypatch.setattr("program.FRESH_DAYS", ())


@pytest.fixture(scope="session")
def shared_indexes():
    return []


@pytest.fixture(autouse=True)
def unused_bates_numbers(shared_indexes):
    """An index that several tests use forgets the exports of each."""
    yield
    for each in shared_indexes:
        shutil.rmtree(each.folder / "produced", ignore_errors=True)


@pytest.fixture(scope="session")
def index_of(tmp_path_factory, shared_indexes):
    """Writes files, given by name, and indexes them."""
    def build(files, *arguments, **options):
        folder = tmp_path_factory.mktemp("case")
        shared_indexes.append(Index(folder / "index"))
        return shared_indexes[-1].build(write_files(folder / "sources", files), *arguments, **options)
    return build


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    return mixed_collection(tmp_path_factory.mktemp("collection"), seed=1)


@pytest.fixture(scope="session")
def reference(tmp_path_factory, collection, shared_indexes):
    """The collection as one rank indexes it at default settings. Tests leave it unchanged."""
    shared_indexes.append(Index(tmp_path_factory.mktemp("reference") / "index"))
    return shared_indexes[-1].build(collection)


@pytest.fixture(scope="session")
def reference_answers(reference):
    answers = reference.answers(QUERIES)
    assert all(answers.values())
    return answers


@pytest.fixture(scope="session")
def faulty_windrow(tmp_path_factory):
    return copy_programs(tmp_path_factory.mktemp("faulty"), BUILD / "tests" / "faulty-parser")


@pytest.fixture(scope="session")
def python_package(tmp_path_factory):
    """The folder into which pip has installed the package, offline."""
    folder = tmp_path_factory.mktemp("site")
    run("-m", "pip", "install", "--no-build-isolation", "--no-index", "--target", folder, CHECKOUT,
        program=sys.executable)
    return folder


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    program = find_minio(BUILD)
    if program is None:
        pytest.skip("the tests of object storage need MinIO: run scripts/install-minio")
    with run_minio(program, tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture
def unprivileged():
    """A folder, and the options that run Windrow there as a user whom permissions bind."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        if os.geteuid() != 0:
            yield folder, {}
            return
        nobody = pwd.getpwnam("nobody")
        os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        yield folder, {"program": copy_programs(folder), "user": nobody.pw_uid, "group": nobody.pw_gid,
                       "extra_groups": [], "cwd": folder, "env": {"HOME": name}}


@pytest.fixture(scope="session", autouse=True)
def usual_umask():
    """Privacy must be Windrow's own doing, and the unprivileged user must be able to read the samples."""
    previous = os.umask(0o022)
    yield
    os.umask(previous)
