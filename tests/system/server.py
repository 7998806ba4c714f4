"""Runs `windrow serve`, and holds every answer of its REST API against its OpenAPI file."""

import http.client
import json
import re
import subprocess
import time
import urllib.parse
from dataclasses import dataclass

import jsonschema

from program import CHECKOUT, TIMEOUT_SECONDS, Process, without_fresh_times

OPENAPI = json.loads((CHECKOUT / "src/apps/serve/web/assets/openapi.json").read_text())


def resolve(node):
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return OPENAPI["components"][section][name]


def check_against_openapi(method, path, reply):
    [operations] = [operations for template, operations in OPENAPI["paths"].items()
                    if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path)]
    responses = operations[method.lower()]["responses"]
    content = resolve(responses["default" if reply.status >= 400 else str(reply.status)])["content"]
    if schema := content[reply.headers["Content-Type"]].get("schema"):
        jsonschema.Draft202012Validator(schema | {"components": OPENAPI["components"]}).validate(reply.json)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body, object_hook=without_fresh_times)


class Server(Process):
    def __init__(self, index, *options, **process_options):
        super().__init__("serve", index.folder, *options, stdout=subprocess.PIPE, **process_options)
        self.url = self.popen.stdout.readline().decode().strip()
        assert self.url, self.finish().stderr
        parts = urllib.parse.urlsplit(self.url)
        self.port = parts.port
        self.root = f"http://{parts.netloc}"
        self.token = parts.query.removeprefix("token=")
        if any(str(option).startswith("--review") for option in options):
            self.review_url = self.popen.stdout.readline().decode().split()[-1]
            self.review_token = self.review_url.rpartition("token=")[2]

    def __exit__(self, *details):
        super().__exit__(*details)
        self.popen.stdout.close()

    def children(self):
        return subprocess.run(["pgrep", "--parent", str(self.popen.pid)], capture_output=True,
                              text=True).stdout.split()

    def send(self, target, method="GET", body=None, headers=None):
        """Sends just what it is given."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS)
        try:
            connection.request(method, target, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def ask(self, target, method="GET", body=None, token=None, **parameters):
        query = "?" + urllib.parse.urlencode(parameters, doseq=True) if parameters else ""
        return self.send(target + query, method, body, {"Authorization": f"Bearer {token or self.token}"})

    def call(self, method, path, body=None, expect=200, **parameters):
        reply = self.ask(f"/api/v1{path}", method, body and json.dumps(body), **parameters)
        assert reply.status == expect, reply.body
        check_against_openapi(method, path, reply)
        return reply

    def get(self, path, **parameters):
        return self.call("GET", path, **parameters).json

    def hits(self, query, **parameters):
        return self.get("/search", q=query, limit=200, **parameters)["hits"]

    def total(self, query, **parameters):
        return self.get("/search", q=query, limit=0, **parameters)["total"]

    def change(self, path="/tags", where=None, expect=200, name="Ann Lee", **body):
        return self.call("POST", path, {"name": name, **body}, expect, token=self.review_token,
                         **where or {}).json

    def submit(self, expect=202, **job):
        return self.call("POST", "/jobs", job, expect).json

    def wait_for_job(self, job, condition=lambda job: job["ended"]):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not condition(job := self.get(f"/jobs/{job['key']}")):
            assert not job["ended"] and time.monotonic() < deadline, job
            time.sleep(0.1)
        return job
