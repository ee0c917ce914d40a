"""hf:// inputs, through the Hub's real client, against a loopback mock of its API."""

import hashlib
import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import HfFileSystem, constants, get_session
from levelmill.corpus.inputs import find_inputs
from levelmill.corpus.readers import read_records
from levelmill.corpus.settings import ReadSettings
from levelmill.rules.errors import UsageError
from support.runs import complete, plan_run

DATASET = "hf://datasets/org/news"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, files = unquote(urlsplit(self.path).path), self.server.files
        if re.fullmatch(r"/api/datasets/org/news(/revision/(main|v1|\w{40}))?", path):
            commit = hashlib.sha1(repr(files).encode()).hexdigest()
            self.send(200, json.dumps({"id": "org/news", "sha": commit}).encode())
        elif tree := re.fullmatch(r"/api/datasets/org/news/tree/\w{40}/?(.*)", path):
            listed = [
                {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
                for name, content in files.items()
                if name.startswith(tree[1])
            ]
            self.send(200, json.dumps(listed).encode())
        elif file := re.fullmatch(r"/datasets/org/news/resolve/\w{40}/(.*)", path):
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            self.send(206, files[file[1]][first : last + 1])
        else:
            self.send(404, b"{}")

    def send(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def refuse_other_hosts(request):
    if request.url.host != "127.0.0.1":
        pytest.fail(f"the client tried to reach {request.url}")


@pytest.fixture
def hub(monkeypatch):
    table = io.BytesIO()
    pq.write_table(pa.table({"text": ["One.", "Two."]}), table)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {
            ".gitattributes": b"*",
            "README.md": b"# The card",
            "data/test.jsonl": b'{"text": "Three."}',
            "data/train-00000.parquet": table.getvalue(),
        }
        url = f"http://127.0.0.1:{server.server_port}"
        # The client fixes this template when it is imported, apart from its endpoint.
        files = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setitem(get_session().event_hooks, "request", [refuse_other_hosts])
        HfFileSystem.clear_instance_cache()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
    HfFileSystem.clear_instance_cache()


def texts(pattern):
    return [record.text for file in find_inputs([pattern]) for record in read_records(file, ReadSettings())]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("", ["Three.", "One.", "Two."]),
        ("@v1/data/", ["Three.", "One.", "Two."]),
        ("/data/train-*", ["One.", "Two."]),
        ("/README.md", ["# The card"]),
    ],
)
def test_a_data_set_a_folder_a_glob_and_a_file(hub, path, expected):
    assert texts(DATASET + path) == expected


def test_a_large_file_is_read_by_ranges(hub, monkeypatch):
    monkeypatch.setattr("levelmill.corpus.files._PRELOAD_BYTES", 0)
    assert texts(DATASET) == ["Three.", "One.", "Two."]


def test_a_resume_refuses_a_file_that_a_later_commit_changed(hub, tmp_path):
    run, plan = plan_run(tmp_path / "run", DATASET)
    complete(run)
    assert list(plan.files) == [f"{DATASET}/data/test.jsonl", f"{DATASET}/data/train-00000.parquet"]
    hub.files["README.md"] = b"# A new card"
    assert plan_run(tmp_path / "run", DATASET)[1].rows == 3
    hub.files["data/test.jsonl"] = b'{"text": "Four."}'
    with pytest.raises(UsageError, match=r"test\.jsonl: changed"):
        plan_run(tmp_path / "run", DATASET)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("hf://datasets/org/other", "HF_TOKEN"),
        (f"{DATASET}@v2", "revision"),
        (f"{DATASET}/data/none.csv", "no input file"),
        ("hf://org/news", "hf://datasets/OWNER/NAME"),
        ("hf://", "hf://datasets/OWNER/NAME"),
    ],
)
def test_a_wrong_address_is_refused(hub, url, message):
    with pytest.raises(UsageError, match=message):
        texts(url)
