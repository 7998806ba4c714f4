"""A user without root builds the Apptainer image, and runs it alone and under Slurm.

To test an image that you have built, name it in WINDROW_IMAGE.
"""

import json
import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from mounts import with_mounts
from program import CHECKOUT, json_of, output_of, refusal
from samples import QUERIES, write_files
from scans import png_of
from slurm import NODES, Job, running_slurm
from test_install import AS_USER, IS_ROOT, assert_does_the_main_job, call, users_folder

pytestmark = [pytest.mark.long,
              pytest.mark.skipif(not IS_ROOT or not shutil.which("micromamba"),
                                 reason="it needs micromamba, and root for debootstrap and Slurm")]
home = pytest.fixture(users_folder, name="home")
site = pytest.fixture(users_folder, name="site", scope="module")


def give_to_user(folder, site):
    call("chown", "--recursive", "--no-dereference", f"--reference={site}", folder)


@pytest.fixture(scope="module")
def as_user(site):
    call("micromamba", "create", "--yes", "--prefix", site / "apptainer", "--override-channels",
         "--channel", "conda-forge", "apptainer")
    return [*AS_USER, "env", f"PATH={site}/apptainer/bin:/usr/bin:/bin", f"HOME={site}"]


@pytest.fixture(scope="module")
def with_fuse(site):
    """On a cluster, udev lets every user open /dev/fuse. A test machine may have no udev."""
    os.mknod(site / "fuse", stat.S_IFCHR, os.stat("/dev/fuse").st_rdev)
    (site / "fuse").chmod(0o666)
    return with_mounts(["--bind", site / "fuse", "/dev/fuse"])


@pytest.fixture(scope="module")
def image(site, as_user):
    """It starts from debootstrap's Debian, so that the test needs no registry of images."""
    if given := os.environ.get("WINDROW_IMAGE"):
        return Path(shutil.copy(given, site / "windrow.sif"))
    call(CHECKOUT / "scripts/bare-debian", site / "debian", "true")
    call("find", site / "debian/dev", "-mindepth", 1, "-delete")
    call("git", "clone", "--no-hardlinks", CHECKOUT, site / "windrow")
    for folder in site / "debian", site / "windrow":
        give_to_user(folder, site)
    call(*as_user, "apptainer", "build", "--build-arg", "bootstrap=localimage",
         "--build-arg", f"base={site}/debian", site / "windrow.sif", "packaging/windrow.def",
         cwd=site / "windrow")
    shutil.rmtree(site / "windrow")
    return site / "windrow.sif"


@pytest.fixture
def data(site, collection):
    """A folder that Apptainer does not bind by itself, as it does /tmp."""
    with tempfile.TemporaryDirectory(dir="/srv") as name:
        shutil.copytree(collection, Path(name) / "case", symlinks=True)
        give_to_user(name, site)
        yield Path(name)


@pytest.fixture(scope="module")
def daemons(with_fuse):
    # As on a cluster, Slurm's own files are not among those that Apptainer binds.
    with running_slurm("/var/lib", with_fuse) as slurm:
        yield slurm


@pytest.fixture
def slurm(daemons):
    yield daemons
    daemons.cancel_all()


@pytest.fixture
def submit(slurm, site, image, as_user):
    """The user has only the image and the one script."""
    def start(script, *arguments):
        logs = write_files(site / "logs", {})
        give_to_user(logs, site)
        copy = shutil.copy(CHECKOUT / "slurm" / script, site)
        number = slurm.run("env", "--chdir", site, *as_user, f"WINDROW={image}", "sbatch", "--parsable",
                           f"--output={logs}/%j.out", copy, *arguments)
        (slurm.folder / f"{number}.out").symlink_to(logs / f"{number}.out")
        return Job(slurm, number)
    return start


def nodes_of(index):
    return sorted({rank["node"] for rank in json_of("status", index)[0]["ranks"]})


def assert_has_the_collection(index, reference):
    def digests(folder, query):
        return sorted(output_of("search", folder, query, "--limit=0", "--fields=sha1").split())

    for query in "*", *QUERIES:
        assert digests(index, query) == digests(reference.folder, query)


def test_the_image_has_every_part_and_does_the_main_job(image, home, as_user, with_fuse):
    launcher = [*with_fuse, *as_user]
    assert output_of("--version", program=image, launcher=launcher, cwd=home) == output_of("--version")
    assert_does_the_main_job(image, Path("/usr/share/windrow"), home, launcher)


def test_a_folder_that_the_image_sees_only_in_part_is_refused(image, data, as_user, with_fuse, reference):
    """Apptainer binds the current folder, so the image has the one above it, but not its other files."""
    options = {"program": image, "launcher": [*with_fuse, *as_user], "cwd": data / "case" / "here"}
    options["cwd"].mkdir()
    job = "index", data / "case", "-o", data / "index"
    assert "APPTAINER_BIND" in refusal("index", data / "case", "-o", "index", status=2, **options)
    output_of(*job, **options, env={"APPTAINER_BIND": "/srv"})
    assert_has_the_collection(data / "index", reference)


def test_srun_starts_the_image_on_three_nodes(slurm, image, data, as_user, reference):
    slurm.run("env", "--chdir", data, *as_user, "srun", "--mpi=pmix", "--nodes=3", "--ntasks=6",
              image, "index", "case", "-o", "index")
    assert nodes_of(data / "index") == NODES
    assert_has_the_collection(data / "index", reference)


def test_a_batch_job_of_the_image_stops_when_warned_and_goes_on(submit, data):
    waits = f"touch {data}/held; until [ -e {data}/go ]; do sleep 0.1; done; echo released"
    write_files(data, {"job.toml": f"""
        limits.parser_seconds = 100000
        work.commit_seconds = 0
        converters."application/postscript" = ["sh", "-c", "{waits}", "{{}}"]"""})
    job = submit("index.sbatch", data / "case", "-o", data / "index", "--job", data / "job.toml")
    job.wait_for(lambda: (data / "held").exists() and list(data.glob("index/catalog/*.h5")), "it committed")
    job.warn()
    job.wait_for(lambda: "Requeueing" in job.log(), "it was requeued")
    assert json_of("status", data / "index")[0]["state"] == "stopped", job.log()
    (data / "go").touch()
    job.assert_ends("COMPLETED", restarts=1)
    assert nodes_of(data / "index") == NODES
    assert not list(Path("/tmp").glob(f"windrow-image.{job.number}.*"))
    assert output_of("search", data / "index", "released", "--fields=name") == "scan.ps\n"


def test_the_ocr_script_steers_within_the_image(submit, data):
    write_files(data, {"scans/a.png": png_of("the meadow report")})
    submit("index-ocr.sbatch", data / "scans", "-o", data / "index").assert_ends("COMPLETED")
    assert output_of("search", data / "index", "meadow", "--count") == "1\n"


def test_the_scaling_script_takes_the_image(submit, data):
    job = submit("scaling.sbatch", data, data / "case")
    job.assert_ends("COMPLETED")
    assert len(json.loads((data / job.number / "3.json").read_text())["ranks"]) == 6
