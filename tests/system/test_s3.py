"""Objects in a real MinIO on loopback give what a local copy gives, whatever the connection does."""

import errno
import hashlib
import io
import itertools
import random
import re
import socket
import ssl
import subprocess
import time

import pytest
from object_store import HOST, KEY, SECRET, Harm, Relay, environment
from PIL import Image

from buckets import new_bucket
from program import Index, json_of, refusal, run, settings
from samples import QUERIES, mbox, message, mixed_collection, numbered_messages, prose, write_files, zip_of

ODD_KEYS = ["with space.txt", "a+b%2F&c?d#e=f.txt", "größe/日本語.txt", "<tag>'\".txt", "tab\there",
            "semi;colon,~!$()*@:",
            "near/a", "near-a", "near.a", "near0"]
MIB = 1 << 20


@pytest.fixture
def env(minio):
    return environment(minio.port)


def answers(index, root):
    """What does not depend on where the sources lie."""
    def place(entry):
        return entry["source"].removeprefix(str(root)), entry["path"]
    fields = "source,path,kind,type,size,sha256,status,reason,meta,text"
    return {"items": {place(item): item | {"source": None} for item in index.items("--fields", fields)},
            "lines": sorted((place(line), line["number"], line["record"]) for line in index.email("@*.org")),
            **{query: sorted((place(hit), hit["score"])
                             for hit in index.search(query, "--fields", "source,path,score"))
               for query in QUERIES}}


def assert_same(found, expected):
    assert found["items"].keys() == expected["items"].keys()
    assert [question for question in expected if found[question] != expected[question]] == []


@pytest.fixture(scope="module")
def mirrored(minio, tmp_path_factory):
    """The URL of a collection with more than a page of keys, and a local copy's answers."""
    folder = mixed_collection(tmp_path_factory.mktemp("mirrored"), seed=7)
    chance = random.Random(7)
    write_files(folder, {key: prose(chance, 2) for key in ODD_KEYS})
    write_files(folder, {f"0many/{number:04}": prose(chance, number % 2) for number in range(1150)})
    noisy = [message(prose(chance, 5), {"noise": b"RIFF\0\0\0\0WAVEfmt " + chance.randbytes(MIB)})
             for _ in range(5)]
    write_files(folder, {"large.mbox": mbox(noisy), "large.zip": zip_of({"a.mbox": mbox(noisy)})})
    bucket = new_bucket(minio, {"in/marker/": b"", "in-not/a": b"outside", "im": b"outside"})
    minio.upload(folder, f"{bucket}/in")
    local = Index(tmp_path_factory.mktemp("local") / "index").build(folder)
    return f"s3://{bucket}/in", answers(local, folder)


def test_objects_give_what_a_local_copy_gives(mirrored, index, env):
    url, expected = mirrored
    index.build(url + "/", *settings("work", slice_size="2M"), ranks=2, env=env)
    assert_same(answers(index, url), expected)
    index.assert_whole()
    items = index.items()
    for item in [item for item in items if item["name"] in ("noise", "empty", *ODD_KEYS[:2])][::3]:
        native = run("show", index.folder, item["id"], "--native", env=env).stdout
        assert hashlib.sha256(native).hexdigest() == item["sha256"]


def test_delays_throttling_errors_and_cut_replies_change_nothing(minio, mirrored, index):
    url, expected = mirrored
    chance = random.Random(1)
    harms = itertools.chain([Harm.THROTTLE, Harm.CUT], iter(lambda: chance.choices(
        [Harm.NONE, Harm.THROTTLE, Harm.FAIL, Harm.CUT], [88, 4, 4, 4])[0], None))
    with Relay(minio.port, 0.005, lambda _: next(harms)) as relay:
        index.build(url, ranks=2, env=environment(relay.port))
    assert_same(answers(index, url), expected)
    assert any("continuation-token=" in request for request in relay.requests)
    assert any("start-after=" in request for request in relay.requests)


def test_an_update_fetches_only_what_changed(minio, index, env):
    bucket = new_bucket(minio, {"same": b"alpha", "changed": b"bravo", "gone": b"charlie", "empty": b""})
    index.build(f"s3://{bucket}", env=env)
    minio.request("PUT", f"{bucket}/changed", b"delta")
    minio.request("PUT", f"{bucket}/new", b"echo")
    minio.request("DELETE", f"{bucket}/gone")
    problems = json_of("verify", index.folder, "--sources", env=env, status=1)
    assert re.findall(rf"s3://{bucket}/(\w+)", str(problems)) == ["changed", "gone"]
    with Relay(minio.port) as relay:
        index.build(f"s3://{bucket}", env=environment(relay.port))
    assert sorted(re.findall(rf"GET /{bucket}/(\w+)", "".join(relay.requests))) == ["changed", "new"]
    assert index.paths("alpha OR bravo OR charlie") == ["gone", "same"]
    assert index.build(f"s3://{bucket}", "--prune", env=env).paths("*") == ["changed", "empty", "new", "same"]


def test_a_url_may_name_one_object_beside_a_local_path(minio, index, sources, env):
    bucket = new_bucket(minio, {"a.txt": b"alpha", "a.txt2": b"bravo"})
    index.build(f"S3://{bucket}/a.txt", write_files(sources, {"b.txt": "charlie"}), env=env)
    assert {item["source"] for item in index.items()} == {f"s3://{bucket}/a.txt", str(sources / "b.txt")}


def test_a_job_file_names_objects_and_what_it_excludes_is_not_taken_for_gone(minio, index, tmp_path, env):
    bucket = new_bucket(minio, {"in/a": b"alpha", "in/logs/b": b"bravo", "one": b"charlie"})
    index.build(f"s3://{bucket}/in", env=env)
    minio.request("PUT", f"{bucket}/in/logs/new", b"delta")
    (tmp_path / "job.toml").write_text(f'exclude = ["logs/"]\n[[inputs]]\npath = "s3://{bucket}/in/"\n'
                                       f'[[inputs]]\npath = "s3://{bucket}/one"\ncustodian = "Ann"\n')
    index.build("--job", tmp_path / "job.toml", "--prune", env=env)
    assert {item["path"]: item["custodian"] for item in index.items()} == {"a": None, "b": None, "one": "Ann"}


def test_an_object_that_changes_while_it_is_read_is_noticed_and_read_again(minio, index, env):
    bucket = new_bucket(minio, {"log": b"before " * MIB})

    def replace_midway(request):
        if f"bytes={3 * MIB}-" in request:
            minio.request("PUT", f"{bucket}/log", b"afterx " * MIB)
        return Harm.NONE

    with Relay(minio.port, choose=replace_midway) as relay:
        [item] = index.build(f"s3://{bucket}", env=environment(relay.port)).items()
    assert item["status"] == "unreadable" and "changed" in item["reason"] and item["sha256"] is None
    assert index.count("afterx") == 0
    assert index.build(f"s3://{bucket}", env=env).statuses() == {"log": "ok"}
    assert (index.count("before"), index.count("afterx")) == (0, 1)


@pytest.mark.parametrize("harm, cause", [(Harm.DENY, "AccessDenied"), (Harm.FAIL, "InternalError")])
def test_one_bad_object_costs_only_itself(minio, index, env, harm, cause):
    bucket = new_bucket(minio, {"bad": b"alpha", "good": b"bravo"})
    with Relay(minio.port, choose=lambda request: harm if "/bad " in request else Harm.NONE) as relay:
        index.build(f"s3://{bucket}", env=environment(relay.port) | {"AWS_MAX_ATTEMPTS": "3"})
    assert sum("/bad " in request for request in relay.requests) == (1 if harm == Harm.DENY else 3)
    assert index.statuses() == {"bad": "unreadable", "good": "ok"}
    assert cause in index.by_path()["bad"]["reason"]
    assert index.build(f"s3://{bucket}", env=env).statuses() == {"bad": "ok", "good": "ok"}


@pytest.mark.parametrize("harm, times", [(Harm.FAIL, 2), (Harm.CUT, 1000), (Harm.EXPIRE, 1)], ids=str)
@pytest.mark.parametrize("key", ["small.mbox", "large.mbox", "large.zip"])
def test_a_passing_failure_keeps_the_older_version_until_an_update(minio, index, env, key, harm, times):
    is_large = key.startswith("large")

    def version(word):
        noise = b"RIFF\0\0\0\0WAVEfmt " + random.Random(5).randbytes(MIB if is_large else 9)
        box = mbox([message(f"{word} {number}", {"noise": noise}) for number in range(4)])
        return zip_of({"a.mbox": box, "noise": noise}) if key.endswith("zip") else box

    bucket = new_bucket(minio, {key: version("before")})
    job = index.job(f"s3://{bucket}", *settings("work", slice_size="2M"))
    run(*job, env=env)
    minio.request("PUT", f"{bucket}/{key}", version("after"))
    failing = f"bytes={2 * MIB if is_large else 0}-"
    harms = iter([harm] * times)
    with Relay(minio.port,
               choose=lambda head: next(harms, Harm.NONE) if failing in head else Harm.NONE) as relay:
        run(*job, env=environment(relay.port) | {"AWS_MAX_ATTEMPTS": "2"}, status=None)
    assert any(failing in request for request in relay.requests)
    assert (index.count("before"), index.count("after")) == (4, 0)
    run(*job, env=env)
    assert (index.count("before"), index.count("after"), index.count("status:unreadable")) == (0, 4, 0)


def test_a_slow_service_does_not_use_up_a_parsers_time(minio, index):
    noise = b"RIFF\0\0\0\0WAVEfmt " + random.Random(6).randbytes(5 * MIB)
    bucket = new_bucket(minio, {"a.zip": zip_of({"noise": noise, "z.txt": "zulu"})})
    stalls = [4]

    def stall_once(request):
        if f"bytes={2 * MIB}-" in request and stalls:
            time.sleep(stalls.pop())
        return Harm.NONE

    with Relay(minio.port, choose=stall_once) as relay:
        index.build(f"s3://{bucket}", *settings("limits", parser_seconds=3, parser_seconds_per_mib=0),
                    env=environment(relay.port))
    assert not stalls and index.statuses()["a.zip"] == "ok" and index.count("zulu") == 1


def test_a_service_that_fails_ends_the_job_and_blames_no_object(minio, index, env):
    bucket = new_bucket(minio, {"a": b"alpha"})
    fetched = []

    def fail_from_first_fetch(request):
        fetched.extend(re.findall("Range", request))
        return Harm.FAIL if fetched else Harm.NONE

    with Relay(minio.port, choose=fail_from_first_fetch) as relay:
        failed = run(*index.job(f"s3://{bucket}"), env=environment(relay.port) | {"AWS_MAX_ATTEMPTS": "2"},
                     status=1)
    assert "InternalError" in failed.stderr
    assert index.build(f"s3://{bucket}", env=env).statuses() == {"a": "ok"}


def test_what_cannot_work_is_refused_without_a_secret_in_the_message(minio, index, env):
    bucket = new_bucket(minio, {"a": b"alpha"})
    url = f"s3://{bucket}"
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        for source, changes, status, cause in [
                (url, {"AWS_SECRET_ACCESS_KEY": "wrong-" + SECRET}, 1, "SignatureDoesNotMatch"),
                (url, {"AWS_SESSION_TOKEN": SECRET}, 1, "Token"),
                (url, {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, 1, "no credentials"),
                (url, {"AWS_ACCESS_KEY_ID": ""}, 1, "incomplete"),
                (url, {"AWS_PROFILE": "absent"}, 1, "profile `absent`"),
                (url, {"AWS_ENDPOINT_URL": f"http://{KEY}:{SECRET}@{HOST}:{minio.port}"}, 1,
                 "without credentials"),
                (url, environment(closed.getsockname()[1]), 1, "connect"),
                (f"{url}/typo", {}, 1, "no such object"),
                (f"{url}-typo", {}, 1, "NoSuchBucket"),
                (f"s3://{KEY}:{SECRET}@{bucket}/a", {}, 2, "s3://BUCKET/PREFIX")]:
            said = refusal(*index.job(source), status=status, env=env | changes)
            assert cause in said and SECRET not in said
    assert not index.folder.exists()


@pytest.mark.parametrize("encoding, line_end", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_profile_gives_the_credentials(minio, index, tmp_path, env, encoding, line_end):
    bucket = new_bucket(minio, {"a": b"alpha"})
    texts = {"credentials": f"[work]\n# ours\nAWS_ACCESS_KEY_ID={KEY}\n\naws_secret_access_key = {SECRET}  \n"
                            "[default]\naws_access_key_id = other\naws_secret_access_key = other\n",
             "config": "[profile work]\nregion = us-east-1\ns3 =\n  addressing_style = path\n"}
    write_files(tmp_path,
                {name: text.replace("\n", line_end).encode(encoding) for name, text in texts.items()})
    env |= {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_PROFILE": "work",
            "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "credentials"),
            "AWS_CONFIG_FILE": str(tmp_path / "config")}
    result = run(*index.job(f"s3://{bucket}"), env=env)
    assert index.paths("alpha") == ["a"]
    stored = b"".join(path.read_bytes() for path in index.folder.rglob("*") if path.is_file())
    assert SECRET.encode() not in stored + result.stdout + result.stderr.encode()


def test_tls_is_verified(minio, index, tmp_path):
    bucket = new_bucket(minio, {"a": b"alpha"})
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test", "-addext",
                    f"subjectAltName=IP:{HOST}", "-keyout", "key", "-out", "certificate"],
                   cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with Relay(minio.port, tls=tls) as relay:
        env = environment(relay.port, "https")
        assert "certificate" in refusal(*index.job(f"s3://{bucket}"), status=1, env=env)
        assert relay.requests == []
        index.build(f"s3://{bucket}", env=env | {"AWS_CA_BUNDLE": str(tmp_path / "certificate")})
    assert index.paths("alpha") == ["a"]


def test_one_message_of_a_large_mailbox_is_fetched_by_range(minio, index, env):
    chance = random.Random(3)
    messages = [message("filler", {"noise": b"RIFF\0\0\0\0WAVEfmt " + chance.randbytes(MIB)})
                for _ in range(9)]
    bucket = new_bucket(minio, {"box": mbox(messages + numbered_messages(chance, 1))})
    last = max((item for item in index.build(f"s3://{bucket}", env=env).items() if item["kind"] == "message"),
               key=lambda item: int(item["name"].partition(".")[0]))
    with Relay(minio.port) as relay:
        native = run("show", index.folder, last["id"], "--native", env=environment(relay.port)).stdout
    assert hashlib.sha256(native).hexdigest() == last["sha256"]
    assert len(relay.requests) <= 4


def test_a_large_pdf_is_read_in_ranges(minio, index, env):
    page, file = Image.frombytes("L", (3000, 3000), random.Random(4).randbytes(9_000_000)), io.BytesIO()
    page.save(file, "PDF", title="alpha", quality=95)
    assert file.tell() > 4 * MIB
    bucket = new_bucket(minio, {"scan.pdf": file.getvalue()})
    [item] = index.build(f"s3://{bucket}", "--set=ocr.enabled=false", env=env).items()
    assert (item["status"], item["meta"]["title"]) == ("pending", "alpha")


def test_a_split_set_is_joined_once_it_is_whole(minio, index, env):
    whole = zip_of({"a.txt": "alpha", "noise": random.Random(1).randbytes(3000), "z.txt": "zulu"})
    bucket = new_bucket(minio, {"set.zip.001": whole[:1500]})
    assert index.build(f"s3://{bucket}", env=env).search("zulu") == []
    minio.request("PUT", f"{bucket}/set.zip.002", whole[1500:])
    [hit] = index.build(f"s3://{bucket}", env=env).search("zulu")
    assert run("show", index.folder, hit["id"], "--native", env=env).stdout == b"zulu"


def test_natives_go_from_a_bucket_to_a_bucket_through_a_bad_connection(minio, index, env, tmp_path):
    chance = random.Random(2)
    files = {f"{number}.wav": b"RIFF\0\0\0\0WAVEfmt " + chance.randbytes(6 * MIB) for number in range(3)}
    files |= {"a.eml": message("alpha", {"b.txt": "bravo"}), "copy.wav": files["0.wav"], "empty": b""}
    source, store = new_bucket(minio, files), new_bucket(minio, {})
    seen = set()

    def harm_first_attempts(request):
        line = request.partition("\r")[0]
        is_first = store in line and line not in seen
        seen.add(line)
        return (Harm.THROTTLE if "partNumber=1" in line else Harm.CUT) if is_first else Harm.NONE

    with Relay(minio.port, choose=harm_first_attempts) as relay:
        index.build(f"s3://{source}", "--natives-in", f"s3://{store}/kept", env=environment(relay.port))
    for key in files:
        minio.request("DELETE", f"{source}/{key}")
    [size] = re.findall(rb"<Size>(\d+)", minio.request("GET", store))
    assert int(size) == sum(map(len, set(files.values())))
    for path, item in index.by_path().items():
        assert run("show", index.folder, item["id"], "--native", env=env).stdout == files.get(path, b"bravo")
    assert json_of("verify", index.folder, env=env)[-1]["natives"] == 5
    run("export", index.folder, "bravo", "-o", tmp_path / "out", env=env)
    assert files["a.eml"] in [path.read_bytes() for path in (tmp_path / "out").rglob("*.eml")]


def test_a_full_scratch_fails_the_job_and_marks_no_object(minio, index, env, faulty_fs):
    fs = faulty_fs()
    job = [f"s3://{new_bucket(minio, {'log': b'before ' * MIB})}", "--scratch", fs.path]
    rule = fs.fail("write", "*/parsers/*", errno.ENOSPC)
    assert "No space left" in run(*index.job(*job), env=env, status=1).stderr
    rule.lift()
    assert index.build(*job, env=env).statuses() == {"log": "ok"}
