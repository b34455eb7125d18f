"""The shared stash, against moto's server on loopback."""

import json
import os
import socket
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from bodies import Talk, log, outputs
from support import key_of, sift, view

from sift_cli import Sift, StashError
from sift_cli.core.intake import MEMORY_LIMIT, Intake
from sift_cli.core.storage import RECORDS
from sift_cli.stash import open_stash, s3


@pytest.fixture(scope="module")
def server():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield server.get_host_and_port()[1]
    server.stop()


@pytest.fixture(autouse=True)
def point_at(monkeypatch):
    """Dummy keys and no metadata look-ups, with the endpoint at a port on loopback."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "BOTO_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    return lambda port: monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")


class Bucket:
    def __init__(self):
        import boto3

        self.name = uuid.uuid4().hex
        self.url = f"s3://{self.name}/ci/stash"
        self.client = boto3.Session().client("s3")
        self.client.create_bucket(Bucket=self.name)
        self.client.put_bucket_versioning(Bucket=self.name, VersioningConfiguration={"Status": "Enabled"})

    def writes(self):
        """An object's name for each time that it was written."""
        versions = self.client.list_object_versions(Bucket=self.name).get("Versions", [])
        return sorted(version["Key"].removeprefix("ci/stash/") for version in versions)


@pytest.fixture
def bucket(server, point_at, monkeypatch):
    point_at(server)
    # A busy test machine isn't a slow service.
    monkeypatch.setattr(s3, "TIMEOUT", 60)
    return Bucket()


@pytest.fixture
def port(point_at):
    """A socket that refuses connections until it is told to listen."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        point_at(bound.getsockname()[1])
        yield bound


def test_a_key_resolves_on_another_machine(bucket, home, tmp_path, monkeypatch):
    data = log().encode() + b"caf\xe9\r\n"
    shown = view(data, "--stash-dir", bucket.url + "/")
    key = key_of(shown)
    assert f"sift retrieve {key} --stash-dir {bucket.url} " in shown
    record, original = bucket.writes()  # the record is for `last`
    assert record.startswith(RECORDS) and original == key and not list(home.iterdir())
    monkeypatch.setenv("HOME", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("SIFT_STASH_DIR", bucket.url)
    assert sift("retrieve", key[:7]).stdout == data
    assert Sift().retrieve_lines(key, 1, 1).text == "$ pytest -v\n"
    assert Sift().retrieve("0" * 12) is None and Sift(f"s3://{bucket.name}").retrieve(key) is None


def test_input_too_large_for_memory(bucket):
    stash, data = open_stash(bucket.url), os.urandom(MEMORY_LIMIT + 100_000)
    with Intake(spooler=stash.spool) as intake:
        intake.add(data)
        spool, key = intake.spool_path, stash.put(intake)
        assert os.stat(spool).st_mode & 0o777 == 0o600
    assert b"".join(stash.read(key)) == data and not os.path.exists(spool)


def test_another_object_under_the_key_is_not_overwritten(bucket):
    taken = Intake(log().encode()).digest[:12]
    bucket.client.put_object(Bucket=bucket.name, Key=f"ci/stash/{taken}", Body=b"another text")
    shared = Sift(bucket.url)
    key = shared.sift_text(log()).stash_key
    assert len(key) == 16 and (shared.retrieve(taken), shared.retrieve(key)) == ("another text", log())


def test_machines_agree_on_first_views(bucket):
    body = Talk("anthropic").turn(log()).turn(log(1)).body
    first = Sift(bucket.url).sift_request(body, "test_case_41").body
    assert "test_case_41 " in outputs(first)[0]
    assert Sift(bucket.url).sift_request(body, "test_case_99").body == first
    assert len(open_stash(bucket.url).entries()) == 2


def test_the_first_writer_of_a_record_wins(bucket):
    stash = open_stash(bucket.url)
    assert stash.remember("a" * 32, b"first") == b"first"
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda n: stash.remember("a" * 32, b"%d" % n), range(4))) == {b"first"}
    assert stash.remember("a" * 32, b"new", replace=True) == stash.recall("a" * 32) == b"new"


def test_replaying_rewrites_old_objects_and_restores_expired_ones(bucket, monkeypatch):
    shared, body = Sift(bucket.url), Talk("anthropic").turn(log()).body
    first = shared.sift_request(body).body
    shared.sift_request(body)
    record, key = bucket.writes()
    assert record.startswith(RECORDS)
    monkeypatch.setattr(s3, "RENEW_AFTER", -60)
    shared.sift_request(body)
    assert bucket.writes() == [record, record, key, key]
    assert shared.sift_text(log()).stash_key == key
    bucket.client.delete_object(Bucket=bucket.name, Key=f"ci/stash/{key}")
    assert shared.sift_request(body).body == first and shared.retrieve(key) == log()


def test_a_missing_bucket_is_named(bucket, caplog):
    assert Sift("s3://no-such-bucket").sift_text(log()).text == log()
    assert "NoSuchBucket" in caplog.text


def test_a_missing_bucket_is_not_a_missing_key(bucket):
    assert Sift(bucket.url).retrieve("0" * 12) is None
    with pytest.raises(StashError, match="NoSuchBucket"):
        Sift("s3://no-such-bucket").retrieve("0" * 12)


def test_a_conflict_is_retried_with_its_condition(bucket):
    from botocore.exceptions import ClientError

    stash, conditions = open_stash(bucket.url), []

    def collide_once(params, **_):
        conditions.append(params.get("IfNoneMatch"))
        if len(conditions) == 1:
            raise ClientError({"Error": {"Code": "ConditionalRequestConflict"}}, "PutObject")

    stash._connect().meta.events.register("provide-client-params.s3.PutObject", collide_once)
    assert stash.remember("a" * 32, b"mine") == stash.recall("a" * 32) == b"mine"
    assert conditions == ["*", "*"]


def test_an_unreachable_service_passes_the_input_through(port):
    done = sift("--stash-dir", "s3://bucket", stdin=log())
    assert done.stdout.decode() == log() and done.stderr.count(b"\n") == 1 and b"s3://bucket" in done.stderr


def test_a_silent_service_passes_a_request_through(port):
    port.listen(64)
    talk = Talk("anthropic")
    for turn in range(40):
        talk.turn(log(turn, 50))
    done = sift("request", "--stash-dir", "s3://bucket", stdin=json.dumps(talk.body))
    assert json.loads(done.stdout) == talk.body
    assert done.stderr.count(b"\n") == 1 and b"no answer in time" in done.stderr


def test_a_reply_that_trickles_times_out_too(port, monkeypatch):
    monkeypatch.setattr(s3, "TIMEOUT", 1)
    over = threading.Event()

    def trickle():
        with port.accept()[0] as connection:
            while not over.wait(0.1):
                connection.send(b"H")

    port.listen()
    threading.Thread(target=trickle, daemon=True).start()
    with pytest.raises(StashError, match="no answer in time"):
        Sift("s3://bucket").retrieve("0" * 12)
    over.set()


def test_without_the_extra_the_input_passes_through(port, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "boto3", None)
    assert Sift("s3://bucket").sift_text(log()).text == log()
    assert "s3 extra" in caplog.text
