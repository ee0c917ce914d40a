"""A real S3 server, SeaweedFS, on loopback."""

import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from support.cli import wait_until


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [held.getsockname()[1] for held in sockets]


@contextmanager
def seaweed_server(folder, bucket):
    """Yields the server's URL once `bucket` takes writes."""
    services = [
        f"{name}.port{kind}" for name in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
    ]
    ports = dict(zip(services, free_ports(len(services)), strict=True))
    flags = {"dir": folder, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false"}
    flags |= {"master.volumeSizeLimitMB": 64, "volume.max": 50, "s3": "true", "s3.port.iceberg": 0, **ports}
    url = f"http://127.0.0.1:{ports['s3.port']}"
    client = boto3.client("s3", endpoint_url=url, config=Config(retries={"total_max_attempts": 1}))

    def takes_writes():
        try:
            if not client.list_buckets().get("Buckets"):
                client.create_bucket(Bucket=bucket)
            return client.put_object(Bucket=bucket, Key="ready", Body=b"x")
        except (BotoCoreError, ClientError):
            return False

    command = ["weed", "server", *(f"-{name}={value}" for name, value in flags.items())]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_until(takes_writes)
            yield url
        finally:
            server.kill()


@pytest.fixture
def seaweed_bucket(tmp_path_factory, monkeypatch):
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed; scripts/test-slow installs it")
    with seaweed_server(tmp_path_factory.mktemp("seaweed"), "corpus") as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        yield "s3://corpus"
