"""The commands of docs/collecting.md, against servers on loopback."""

import contextlib
import mailbox
import os
import pwd
import re
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from manual import blocks_of
from program import BUILD, CHECKOUT, Index, Process, output_of, run
from samples import message, write_files, zip_of

COPY_FILES, MBSYNCRC, COPY_MAIL = (block.text for block in blocks_of(CHECKOUT / "docs/collecting.md"))


def run_in(folder, script, **variables):
    run("-euc", script, program="bash", cwd=folder,
        env={"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}", "HOME": str(folder), **variables})
    return Index(folder / "case.index")


@contextlib.contextmanager
def rclone_serving(protocol, folder, home):
    """Gives the port that it has taken."""
    log = home / "server.log"
    log.touch()
    with Process("serve", protocol, folder, "--addr=127.0.0.1:0", "--user=ann", "--pass=secret",
                 "--read-only", "--dir-cache-time=0", "--log-file", log, program="rclone",
                 env={"HOME": str(home)}) as server:
        def find_port():
            return re.search(r"127\.0\.0\.1:([1-9]\d*)", log.read_text())
        server.wait_for(find_port, "it listened")
        yield find_port()[1]


@pytest.mark.parametrize("protocol", ["sftp", "webdav"])
def test_files_are_collected_and_brought_up_to_date(tmp_path, protocol):
    matter = write_files(tmp_path / "server/matter", {"a b/Müller #1.txt": "barley", "gone.txt": "rye",
                                                      "c.zip": zip_of({"d.txt": "barley and oats"})})
    os.utime(matter / "c.zip", (1_000_000_000, 1_000_000_000))
    with rclone_serving(protocol, matter.parent, tmp_path) as port:
        office = {"TYPE": protocol, "HOST": "127.0.0.1", "PORT": port, "URL": f"http://127.0.0.1:{port}",
                  "USER": "ann", "PASS": output_of("obscure", "secret", program="rclone").strip()}
        settings = {f"RCLONE_CONFIG_OFFICE_{name}": value for name, value in office.items()}
        assert run_in(tmp_path, COPY_FILES, **settings).paths("barley") == ["Müller #1.txt", "c.zip!/d.txt"]
        assert (tmp_path / "collected/files/c.zip").stat().st_mtime == 1_000_000_000

        (matter / "gone.txt").unlink()
        write_files(matter, {"new.txt": "rye again"})
        assert run_in(tmp_path, COPY_FILES, **settings).paths("rye") == ["gone.txt", "new.txt"]


@contextlib.contextmanager
def dovecot_serving(maildir):
    """Gives the port. Each connection gets Dovecot's IMAP process, which takes the user as logged in."""
    version = output_of("--version", program="/usr/sbin/dovecot").split()[0].split("-")[0]
    settings = (f"mail_location = maildir:{maildir}\n" if version.startswith("2.3") else
                f"dovecot_config_version = {version}\ndovecot_storage_version = {version}\n"
                f"mail_driver = maildir\nmail_path = {maildir}\n"
                "import_environment {\n  USER = ann\n}\n")
    config = write_files(maildir.parent, {"dovecot.conf": settings + "ssl = no\n"}) / "dovecot.conf"
    # Dovecot refuses to read mail as root.
    nobody = pwd.getpwnam("nobody")
    user = {"user": nobody.pw_uid, "group": nobody.pw_gid} if os.geteuid() == 0 else {}

    def serve():
        with contextlib.suppress(OSError):
            while True:
                with listener.accept()[0] as connection:
                    if user:
                        subprocess.run(["chown", "-R", "nobody:", maildir.parent], check=True)
                    subprocess.run(["/usr/lib/dovecot/imap", "-c", config], stdin=connection,
                                   stdout=connection, env={"USER": "ann", "HOME": str(maildir.parent)},
                                   timeout=60, **user)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = threading.Thread(target=serve)
        server.start()
        try:
            yield listener.getsockname()[1]
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            server.join()


def test_mail_is_collected_and_the_mailbox_stays_unread(tmp_path):
    # Outside pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as home:
        box = mailbox.Maildir(Path(home, "mail"))
        first = message("barley prices", {"a.txt": "oats"})
        deleted = box.add(first)
        box.add_folder("Sent").add(message("barley sold"))
        with dovecot_serving(Path(home, "mail")) as port:
            local = MBSYNCRC.replace("Host imap.example.org", f"Host 127.0.0.1\nPort {port}\nSSLType None")
            write_files(tmp_path, {"mbsyncrc": local, "password": "secret"})
            index = run_in(tmp_path, COPY_MAIL)
            assert [item["kind"] for item in index.items()] == ["message", "document", "message"]
            assert index.count("barley custodian:ann") == 2
            assert [each.get_flags() for each in [*box, *box.get_folder("Sent")]] == ["", ""]

            box.remove(deleted)
            box.add(message("barley delivered"))
            assert run_in(tmp_path, COPY_MAIL).count("barley") == 3
    index.build(write_files(tmp_path / "original", {"first.eml": first}))
    assert (index.count("prices"), len(index.search("prices", "--unique"))) == (2, 1)
