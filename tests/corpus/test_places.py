import errno
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from levelmill.corpus.places import open_place
from levelmill.rules.errors import Outage, UsageError


@pytest.fixture(params=["folder", "s3"])
def place(request, tmp_path):
    root = request.getfixturevalue("bucket") if request.param == "s3" else tmp_path
    return pickle.loads(pickle.dumps(open_place(f"{root}/run")))


@pytest.fixture
def answers(monkeypatch):
    """A store that answers each put with the next (status, code) of this list."""
    script = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status, code = script.pop(0)
            body = f"<Error><Code>{code}</Code></Error>".encode() if code else b""
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
        yield script
        server.shutdown()


def test_create_replace_and_delete(place):
    assert place.create("a/b", b"first")
    assert not place.create("a/b", b"second")
    assert place.read("a/b") == b"first"
    place.replace("a/b", b"0123456789")
    with place.open("a/b") as stream:
        stream.seek(-3, os.SEEK_END)
        assert stream.read() == b"789"
    place.replace("a/.hidden", b"")
    assert [(entry.name, entry.size) for entry in place.list()] == [("a/b", 10)]
    place.delete(["a/b", "never"])
    with pytest.raises(FileNotFoundError):
        place.read("a/b")


@pytest.mark.parametrize("hard_links", [True, False])
def test_one_of_many_writers_wins(tmp_path, monkeypatch, hard_links):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if not hard_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    place = open_place(str(tmp_path))
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda number: place.create("shard", bytes([number])), range(16)))
    assert won.count(True) == 1
    assert place.read("shard") == bytes([won.index(True)])


def test_a_full_disk_is_an_outage_and_leaves_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Outage, match="No space left"):
        open_place(str(tmp_path)).create("shard", b"x")
    assert not list(tmp_path.iterdir())


def test_more_than_a_page_of_objects_is_listed_and_deleted(bucket):
    from moto.s3.models import s3_backends

    for number in range(1005):
        s3_backends["123456789012"]["aws"].put_object(bucket.removeprefix("s3://"), f"in/{number}", b"x")
    place = open_place(f"{bucket}/in")
    names = [entry.name for entry in place.list()]
    assert len(set(names)) == 1005
    place.delete(names)
    assert not list(place.list())


def test_a_missing_bucket_is_named(bucket):
    with pytest.raises(UsageError, match="-gone does not exist"):
        list(open_place(f"{bucket}-gone/run").list())


def test_an_object_replaced_during_a_read_is_refused(bucket):
    place = open_place(bucket)
    place.replace("a", b"old")
    with place.open("a") as stream, pytest.raises(UsageError, match="changed"):
        place.replace("a", b"new")
        stream.read()


@pytest.mark.parametrize(("then", "won"), [((200, ""), True), ((412, "PreconditionFailed"), False)])
def test_a_conflict_is_retried_until_it_is_decided(answers, then, won):
    answers.extend([(409, "ConditionalRequestConflict"), then])
    assert open_place("s3://store/run").create("shard", b"x") is won


@pytest.mark.parametrize(
    ("answer", "error"), [((403, "InvalidAccessKeyId"), UsageError), ((503, "SlowDown"), Outage)]
)
def test_refusals_are_told_from_outages(answers, answer, error):
    answers.append(answer)
    with pytest.raises(error, match=answer[1]):
        open_place("s3://store/run").create("shard", b"x")
