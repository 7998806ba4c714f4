"""Policies, Object Lock, Requester Pays and credentials that expire, with a real MinIO on loopback."""

import base64
import hashlib
import json
import random
import re
import time

import pytest
from object_store import Harm, Relay, environment

from buckets import new_bucket
from program import json_of, refusal, run
from samples import write_files

MIB = 1 << 20
NEVER = "9999-12-31T23:59:59Z"


@pytest.fixture
def env(minio):
    return environment(minio.port)


def variables_of(credentials):
    return {"AWS_ACCESS_KEY_ID": credentials["AccessKeyId"], "AWS_SESSION_TOKEN": credentials["SessionToken"],
            "AWS_SECRET_ACCESS_KEY": credentials["SecretAccessKey"]}


def allowed_only(minio, bucket, prefix, keys):
    return variables_of(minio.temporary_credentials(
        {"Effect": "Allow", "Action": ["s3:ListBucket"], "Resource": [f"arn:aws:s3:::{bucket}"],
         "Condition": {"StringLike": {"s3:prefix": [prefix]}}},
        {"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": [f"arn:aws:s3:::{bucket}/{keys}"]}))


def test_a_user_who_may_list_only_one_folder_can_index_it(minio, index, env):
    bucket = new_bucket(minio, {"folder/a": b"alpha", "folder/deep/b": b"bravo", "other/c": b"charlie"})
    env |= allowed_only(minio, bucket, "folder/*", "folder/*")
    assert "AccessDenied" in refusal(*index.job(f"s3://{bucket}/other"), status=1, env=env)
    assert "no such object" in refusal(*index.job(f"s3://{bucket}/folder/typo"), status=1, env=env)
    assert index.build(f"s3://{bucket}/folder", env=env).statuses() == {"a": "ok", "b": "ok"}
    assert index.build(f"s3://{bucket}/folder/", "--prune", env=env).statuses() == {"a": "ok", "b": "ok"}
    assert json_of("verify", index.folder, "--sources", env=env)[-1]["ok"]


def test_an_object_that_may_be_read_but_not_listed_is_found(minio, index, env):
    bucket = new_bucket(minio, {"one": b"alpha"})
    index.build(f"s3://{bucket}/one", env=env | allowed_only(minio, bucket, "one/*", "one*"))
    assert index.paths("alpha") == ["one"]


@pytest.mark.parametrize("size, uploads", [(1, 2), (9 * MIB, 3)], ids=["whole", "in parts"])
def test_natives_go_to_a_bucket_with_object_lock(minio, index, sources, size, uploads):
    bucket = new_bucket(minio, {}, {"x-amz-bucket-object-lock-enabled": "true"})
    rule = (b"<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled><Rule><DefaultRetention>"
            b"<Mode>COMPLIANCE</Mode><Days>1</Days></DefaultRetention></Rule></ObjectLockConfiguration>")
    minio.request("PUT", bucket, rule, query="object-lock=",
                  headers={"content-md5": base64.b64encode(hashlib.md5(rule).digest()).decode()})
    content = b"RIFF\0\0\0\0WAVEfmt " + random.Random(1).randbytes(size)
    with Relay(minio.port) as relay:
        env = environment(relay.port)
        index.build(write_files(sources, {"a.wav": content}), "--natives-in", f"s3://{bucket}/kept", env=env)
        (sources / "a.wav").unlink()
        assert run("show", index.folder, index.items()[0]["id"], "--native", env=env).stdout == content
    # MinIO checks each digest that it gets. The first upload only tries the bucket out.
    assert ["Content-MD5: " in head for head in relay.requests if head.startswith("PUT")] == [True] * uploads


def test_a_requester_pays_bucket_is_used_only_by_consent(minio, index, tmp_path):
    source, store = new_bucket(minio, {"a": b"alpha"}), new_bucket(minio, {})

    def as_amazon_does(request):
        is_signed = re.search(r"SignedHeaders=[^,]*x-amz-request-payer", request)
        return Harm.NONE if is_signed and "x-amz-request-payer: requester\r" in request else Harm.DENY

    job = index.job(f"s3://{source}", "--natives-in", f"s3://{store}")
    with Relay(minio.port, choose=as_amazon_does) as relay:
        env = environment(relay.port)
        assert "AWS_REQUEST_PAYER=requester" in refusal(*job, status=1, env=env)
        assert "`requester`" in refusal(*job, status=1, env=env | {"AWS_REQUEST_PAYER": "no"})
        assert not any("x-amz-request-payer" in request for request in relay.requests)
        run(*job, env=env | {"AWS_REQUEST_PAYER": "requester"})
        write_files(tmp_path, {"config": "[default]\nrequest_payer = requester\n"})
        assert run("show", index.folder, index.search("alpha")[0]["id"], "--native",
                   env=env | {"AWS_CONFIG_FILE": str(tmp_path / "config")}).stdout == b"alpha"


class Profile:
    """AWS files that give temporary credentials, through a credential_process or directly."""

    def __init__(self, minio, folder):
        self._minio = minio
        self.folder = write_files(folder / "aws files", {"config": "", "credentials": ""})
        self.issued = []

    def env(self, port):
        return environment(port) | {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "",
                                    "AWS_CONFIG_FILE": str(self.folder / "config"),
                                    "AWS_SHARED_CREDENTIALS_FILE": str(self.folder / "credentials")}

    def _issue(self):
        self.issued.append(self._minio.temporary_credentials())
        return self.issued[-1]

    def rewrite_file(self):
        lines = (f"{name.lower()} = {value}\n" for name, value in variables_of(self._issue()).items())
        write_files(self.folder, {"credentials": "[default]\n" + "".join(lines)})

    def use_process(self, script):
        """The script's $1 is the folder."""
        write_files(self.folder, {
            "the helper": f"#!/bin/sh\n{script}\n",
            "config": f'[default]\ncredential_process = "{self.folder}/the helper" "{self.folder}"\n'})
        (self.folder / "the helper").chmod(0o755)

    def use_process_that_gives(self, *expirations):
        """Each run prints the next credentials, and any further run fails."""
        write_files(self.folder, {"runs": ""} | {
            str(number): json.dumps({"Version": 1, "Expiration": expiration} | self._issue())
            for number, expiration in enumerate(expirations, 1)})
        self.use_process('cd "$1"; echo >> runs; cat "$(wc -l < runs)" >&2; cat "$(wc -l < runs)"')

    def runs(self):
        return len((self.folder / "runs").read_text())

    def signers_of(self, requests):
        keys = [credentials["AccessKeyId"] for credentials in self.issued]
        return [keys.index(re.search(r"Credential=(\w+)", request)[1]) for request in requests]

    def assert_no_secret_in(self, result, index):
        stored = b"".join(path.read_bytes() for path in index.folder.rglob("*") if path.is_file())
        for credentials in self.issued:
            for name in ("SecretAccessKey", "SessionToken"):
                assert credentials[name].encode() not in stored + result.stdout + result.stderr.encode()


@pytest.fixture
def profile(minio, tmp_path):
    return Profile(minio, tmp_path)


@pytest.fixture(scope="module")
def many(minio):
    return "s3://" + new_bucket(minio, {str(number): b"alpha" for number in range(40)})


def expiring_at_first_fetch(profile):
    def choose(request):
        return Harm.EXPIRE if "Range" in request and profile.signers_of([request]) == [0] else Harm.NONE
    return choose


@pytest.mark.parametrize("expiration", [None, NEVER, "2999-01-01T00:00:00.123456+05:30"])
def test_a_credential_process_runs_once_while_its_credentials_last(minio, index, profile, many, expiration):
    profile.use_process_that_gives(expiration)
    result = run(*index.job(many), env=profile.env(minio.port))
    assert (index.count("alpha"), profile.runs()) == (40, 1)
    profile.assert_no_secret_in(result, index)


def test_credentials_are_renewed_by_their_expiration_without_a_refusal(minio, index, profile, many):
    profile.use_process_that_gives("2001-01-01T00:00:00+00:00", NEVER)

    def outlast_the_second_for_which_any_are_kept(_):
        time.sleep(1.1 if len(relay.requests) == 1 else 0)
        return Harm.NONE

    with Relay(minio.port, choose=outlast_the_second_for_which_any_are_kept) as relay:
        index.build(many + "/7", env=profile.env(relay.port))
    assert index.count("alpha") == 1
    assert set(profile.signers_of(relay.requests[1:])) == {1}


def test_many_refusals_at_once_run_the_process_once_more(minio, index, profile, many):
    profile.use_process_that_gives(NEVER, NEVER)
    with Relay(minio.port, choose=expiring_at_first_fetch(profile)) as relay:
        result = run(*index.job(many), env=profile.env(relay.port) | {"AWS_MAX_ATTEMPTS": "1"})
    assert (index.count("alpha"), profile.runs()) == (40, 2)
    profile.assert_no_secret_in(result, index)


def test_a_credentials_file_is_read_again_when_its_token_has_expired(minio, index, profile, many):
    profile.rewrite_file()
    expire = expiring_at_first_fetch(profile)

    def rewrite_and_expire(request):
        if expire(request) == Harm.EXPIRE and len(profile.issued) == 1:
            profile.rewrite_file()
        return expire(request)

    with Relay(minio.port, choose=rewrite_and_expire) as relay:
        assert index.build(many, ranks=2, env=profile.env(relay.port)).count("alpha") == 40


@pytest.mark.parametrize("is_from_process, cause", [(True, "status 1"), (False, "ExpiredToken")])
def test_credentials_past_renewal_end_the_job(minio, index, profile, many, env, is_from_process, cause):
    profile.use_process_that_gives(NEVER)
    changes = {} if is_from_process else variables_of(profile.issued[0])
    with Relay(minio.port, choose=expiring_at_first_fetch(profile)) as relay:
        failed = run(*index.job(many), env=profile.env(relay.port) | changes, status=1)
    assert "credential_process" in failed.stderr and cause in failed.stderr
    assert set(index.build(many, env=env).statuses().values()) == {"ok"}


@pytest.mark.parametrize("script, cause", [
    ("echo hunter2; echo hunter2 >&2; exit 7", "status 7"),
    ("echo hunter2", "JSON"),
    ("""echo '{"Version": 2, "AccessKeyId": "a", "SecretAccessKey": "hunter2"}'""", "Version"),
    ("""echo '{"Version": 1, "SecretAccessKey": "hunter2"}'""", "AccessKeyId"),
    ("""echo '{"Version": 1, "AccessKeyId": "a", "SecretAccessKey": "b", "Expiration": "hunter2"}'""",
     "Expiration")])
def test_a_bad_credential_process_is_named_without_its_output(minio, index, profile, many, script, cause):
    profile.use_process(script)
    said = refusal(*index.job(many), status=1, env=profile.env(minio.port))
    assert "the helper" in said and cause in said and "hunter2" not in said
