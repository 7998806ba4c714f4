"""A client of the server's REST API that costs little time itself, and notes how long each answer takes."""

import asyncio
import time
from urllib.parse import urlencode, urlsplit

from commands import BenchmarkError

# In seconds, by the kind of request.
Latencies = dict[str, list[float]]


class ApiClient:
    def __init__(self, url: str, latencies: Latencies) -> None:
        self._url = urlsplit(url)
        self._latencies = latencies

    async def connect(self) -> None:
        self._reader, self._writer = await asyncio.open_connection(self._url.hostname, self._url.port)

    def close(self) -> None:
        self._writer.close()

    async def ask(self, kind: str, path: str, posted: str = "", **parameters: str) -> bytes:
        """Raises BenchmarkError for any answer but a success."""
        start = time.perf_counter()
        target = f"/api/v1/{path}?{urlencode(parameters)}"
        self._writer.write(f"{'POST' if posted else 'GET'} {target}&{self._url.query} HTTP/1.1\r\n"
                           f"Host: localhost\r\nContent-Length: {len(posted)}\r\n\r\n{posted}".encode())
        head = await self._reader.readuntil(b"\r\n\r\n")
        body = await self._reader.readexactly(int(head.partition(b"Content-Length: ")[2].split()[0]))
        self._latencies[kind].append(time.perf_counter() - start)
        if head.split()[1] != b"200":
            raise BenchmarkError(f"{target} failed: {body.decode()}")
        return body
