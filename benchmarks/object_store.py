"""A MinIO on loopback, a client that shares no code with Windrow, and a relay that spoils the connection."""

import asyncio
import hashlib
import hmac
import http.client
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from urllib.parse import quote, urlencode

from commands import BenchmarkError

HOST = "127.0.0.1"
KEY = "windrow-test-key"
SECRET = "windrow-test-secret"
REGION = "us-east-1"
START_SECONDS = 60
UPLOADS_AT_ONCE = 16


def find_minio(build: Path) -> str | None:
    return shutil.which(f"{build}/minio/bin/minio") or shutil.which("minio")


def environment(port: int, scheme: str = "http") -> dict[str, str]:
    """Overrides every AWS setting that the user may have, so that no request leaves this machine."""
    return {name: "" for name in os.environ if name.startswith("AWS_")} | {
        "AWS_ENDPOINT_URL": f"{scheme}://{HOST}:{port}", "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull, "no_proxy": "*", "NO_PROXY": "*"}


@dataclass(frozen=True)
class Minio:
    port: int
    pid: int

    def request(self, method: str, path: str, body: bytes = b"", *, query: str = "",
                headers: dict[str, str] | None = None, service: str = "s3") -> bytes:
        """`path` is a bucket, or a bucket and a key. The names of `headers` are in lower case."""
        target = "/" + quote(path)
        moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        digest = hashlib.sha256(body).hexdigest()
        usual = {"host": f"{HOST}:{self.port}", "x-amz-content-sha256": digest, "x-amz-date": moment}
        headers = dict(sorted((usual | (headers or {})).items()))
        names = ";".join(headers)
        listed = "".join(f"{name}:{value}\n" for name, value in headers.items())
        canonical = "\n".join([method, target, query, listed, names, digest])
        scope = f"{moment[:8]}/{REGION}/{service}/aws4_request"
        claim = f"AWS4-HMAC-SHA256\n{moment}\n{scope}\n" + hashlib.sha256(canonical.encode()).hexdigest()
        signature = f"AWS4{SECRET}".encode()
        for step in [*scope.split("/"), claim]:
            signature = hmac.digest(signature, step.encode(), "sha256")
        headers["authorization"] = \
            f"AWS4-HMAC-SHA256 Credential={KEY}/{scope}, SignedHeaders={names}, Signature={signature.hex()}"
        connection = http.client.HTTPConnection(HOST, self.port)
        try:
            connection.request(method, f"{target}?{query}" if query else target, body, headers)
            reply = connection.getresponse()
            content = reply.read()
        finally:
            connection.close()
        if reply.status >= 300:
            raise BenchmarkError(f"MinIO refused {method} {path}: {content!r}")
        return content

    def temporary_credentials(self, *statements: dict[str, object]) -> dict[str, str]:
        """As a credential_process names them. If there are statements of policy, they allow no more."""
        form = {"Action": "AssumeRole", "Version": "2011-06-15"}
        if statements:
            form["Policy"] = json.dumps({"Version": "2012-10-17", "Statement": statements})
        reply = self.request("POST", "", urlencode(form).encode(), service="sts",
                             headers={"content-type": "application/x-www-form-urlencoded"})
        return dict(re.findall(r"<(AccessKeyId|SecretAccessKey|SessionToken)>([^<]+)", reply.decode()))

    def upload(self, folder: Path, prefix: str) -> None:
        def put(path: Path) -> None:
            self.request("PUT", f"{prefix}/{path.relative_to(folder)}", path.read_bytes())

        with ThreadPoolExecutor(UPLOADS_AT_ONCE) as pool:
            list(pool.map(put, filter(Path.is_file, folder.rglob("*"))))

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(") ")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def run_minio(program: str, folder: Path) -> Iterator[Minio]:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        port = probe.getsockname()[1]
    settings = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off",
                "MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "HOME": str(folder)}
    folder.mkdir(parents=True, exist_ok=True)
    command = [program, "server", "--quiet", "--address", f"{HOST}:{port}", "--certs-dir", "certs", "data"]
    with subprocess.Popen(command, cwd=folder, env=settings, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as server:
        try:
            minio = Minio(port, server.pid)
            _await_start(minio, server)
            yield minio
        finally:
            server.kill()


def _await_start(minio: Minio, server: "subprocess.Popen[bytes]") -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError, BenchmarkError):
            minio.request("GET", "")
            return
        time.sleep(0.05)
    raise BenchmarkError("MinIO did not start")


class Harm(Enum):
    NONE = auto()
    THROTTLE = auto()
    FAIL = auto()
    DENY = auto()
    EXPIRE = auto()
    CUT = auto()


_REFUSALS = {Harm.THROTTLE: (503, "SlowDown"), Harm.FAIL: (500, "InternalError"),
             Harm.DENY: (403, "AccessDenied"), Harm.EXPIRE: (400, "ExpiredToken")}


class Relay:
    """Passes requests on to a port, late. `choose` gets each request's head and says what else befalls it."""

    def __init__(self, target: int, delay: float = 0, choose: Callable[[str], Harm] = lambda _: Harm.NONE,
                 tls: ssl.SSLContext | None = None) -> None:
        self.requests: list[str] = []
        self._target, self._delay, self._choose, self._tls = target, delay, choose, tls
        self._socket = socket.create_server((HOST, 0), backlog=1024)
        self.port: int = self._socket.getsockname()[1]
        self._is_closed = False
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()))

    def __enter__(self) -> "Relay":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        self._thread.join()

    async def _serve(self) -> None:
        server = await asyncio.start_server(self._converse, sock=self._socket, ssl=self._tls, backlog=1024)
        while not self._is_closed:
            await asyncio.sleep(0.05)
        server.close()

    async def _converse(self, requests: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        replies, server = await asyncio.open_connection(HOST, self._target)
        harm = Harm.NONE

        async def pass_replies() -> None:
            with suppress(ConnectionError):
                while (piece := await replies.read(1 << 20)) and harm != Harm.CUT:
                    client.write(piece)
                client.write(piece[:-len(piece) // 8])
            client.close()

        replying = asyncio.create_task(pass_replies())
        with suppress(asyncio.IncompleteReadError, asyncio.CancelledError, ConnectionError):
            while True:
                head = await requests.readuntil(b"\r\n\r\n")
                if b"100-continue" in head:
                    client.write(b"HTTP/1.1 100 Continue\r\n\r\n")
                length = re.search(rb"(?im)^content-length: (\d+)", head)
                body = await requests.readexactly(int(length[1]) if length else 0)
                self.requests.append(head.decode())
                await asyncio.sleep(self._delay)
                harm = self._choose(head.decode())
                if harm in _REFUSALS:
                    status, code = _REFUSALS[harm]
                    error = f"<Error><Code>{code}</Code><Message>The relay says so.</Message></Error>"
                    reply = f"HTTP/1.1 {status} No\r\nContent-Length: {len(error)}\r\n\r\n{error}"
                    client.write(reply.encode())
                else:
                    server.write(head + body)
        replying.cancel()
        server.close()
        client.close()
