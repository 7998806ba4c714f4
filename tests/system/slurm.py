"""Debian's Slurm with three nodes, in a network namespace. Only n3 has the feature "ocr"."""

import contextlib
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from network import inside, ip, namespace
from program import CHECKOUT, TIMEOUT_SECONDS, WINDROW

NODES = ["n1", "n2", "n3"]
CPUS_PER_NODE = 2

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
# A requeued job waits for its old credential to expire.
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool/%n
TmpFS={folder}/tmp/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/%n.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=bf_interval=1,sched_interval=1,batch_sched_delay=0
KillWait=5
NodeName=n[1-2] NodeHostname={host} NodeAddr=127.0.0.1 Port=[17001-17002] CPUs={cpus} RealMemory=8000
NodeName=n3 NodeHostname={host} NodeAddr=127.0.0.1 Port=17003 CPUs={cpus} RealMemory=8000 Features=ocr
PartitionName=main Nodes=ALL Default=YES State=UP
"""

# The nodes share one kernel and one interface, which Open MPI's shared memory does not expect.
OPEN_MPI = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_oob_tcp_if_include": "lo", "OMPI_MCA_mpi_yield_when_idle": "1"}


def poll(condition, what):
    """Slower than wait_until, as each look starts a program."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


class Slurm:
    def __init__(self, folder, name):
        self.folder = folder
        self._name = name
        # With these two, any program can use this Slurm.
        self.launcher = inside(name)
        self.env = OPEN_MPI | {"SLURM_CONF": str(folder / "slurm.conf"), "WINDROW": str(WINDROW)}

    def run(self, *command, env=None):
        result = subprocess.run([*self.launcher, *map(str, command)], env=os.environ | self.env | (env or {}),
                                cwd=CHECKOUT, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                                timeout=TIMEOUT_SECONDS)
        assert result.returncode == 0, f"{command}: {result.stderr}"
        return result.stdout.strip()

    def submit(self, script, *arguments, options=(), env=None, limits=()):
        """Slurm passes the submitter's limits on to the job."""
        return Job(self, self.run("prlimit", *limits, "sbatch", "--parsable", "--account=test",
                                  f"--output={self.folder}/%j.out", *options,
                                  f"slurm/{script}", *arguments, env=env))

    @contextlib.contextmanager
    def configured(self, line):
        """The whole cluster has another line in its configuration for a while."""
        path = self.folder / "slurm.conf"
        usual = path.read_text()
        try:
            path.write_text(f"{usual}{line}\n")
            self.run("scontrol", "reconfigure")
            yield
        finally:
            path.write_text(usual)
            self.run("scontrol", "reconfigure")

    def run_batch(self, script, *options):
        """Submits some lines of shell."""
        return Job(self, self.run("sbatch", "--parsable", f"--output={self.folder}/%j.out", "--wrap", script,
                                  *options))

    def pids_of(self, program):
        return [int(pid) for pid in ip("netns", "pids", self._name).split()
                if os.path.realpath(f"/proc/{pid}/exe") == str(program)]

    def cancel_all(self):
        self.run("scancel", "--partition=main")
        poll(lambda: not self.run("squeue", "--noheader"), "the jobs to end")


class Job:
    def __init__(self, slurm, number):
        self._slurm = slurm
        self.number = number

    def field(self, name):
        words = self._slurm.run("scontrol", "--oneliner", "show", "job", self.number).split()
        return next(word.partition("=")[2] for word in words if word.startswith(name + "="))

    def log(self):
        path = self._slurm.folder / f"{self.number}.out"
        return path.read_text() if path.exists() else ""

    def has_ended(self):
        return self.field("JobState") not in ("PENDING", "CONFIGURING", "RUNNING", "COMPLETING")

    def wait_for(self, condition, what):
        poll(lambda: condition() or self.has_ended(), what)
        assert condition(), f"the job ended before {what}: {self.log()}"

    def warn(self):
        """Sends what Slurm sends before the time limit."""
        self._slurm.run("scancel", "--signal=USR1", self.number)

    def assert_ends(self, state, status=0, restarts=0):
        poll(self.has_ended, "the job to end")
        found = self.field("JobState"), int(self.field("ExitCode").split(":")[0]), int(self.field("Restarts"))
        assert found == (state, status, restarts), self.log()


@contextlib.contextmanager
def running_slurm(parent=None, node_launcher=()):
    """Its files lie in a new folder in `parent`."""
    # Not under pytest's folder: munge wants a path that all can search, and sockets a short one.
    with tempfile.TemporaryDirectory(dir=parent) as temporary, namespace() as name:
        folder = Path(temporary)
        folder.chmod(0o755)
        # Slurm resolves no address while the loopback one is the only one.
        ip("-n", name, "address", "add", "10.77.1.1/32", "dev", "lo")
        for part in ["state", *(f"{top}/{node}" for top in ("spool", "tmp") for node in NODES)]:
            (folder / part).mkdir(parents=True)
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        host = socket.gethostname().partition(".")[0]
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, host=host, cpus=CPUS_PER_NODE))
        slurm = Slurm(folder, name)
        slurm.run("mungekey", "--create", f"--keyfile={folder}/munge.key")
        slurm.run("munged", f"--socket={folder}/munge.socket",
                  *(f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed")))
        slurm.run("slurmctld", "-c")
        for node in NODES:
            slurm.run(*node_launcher, "slurmd", "-N", node)
        poll(lambda: slurm.run("sinfo", "--noheader", "--states=idle", "--format=%D") == "3", "the nodes")
        yield slurm
