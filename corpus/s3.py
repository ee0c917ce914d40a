"""A prefix in an S3 bucket, through boto3. pyarrow's S3 file system ignores conditional puts."""

import io
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

import boto3
from boto3.exceptions import S3UploadFailedError
from botocore import exceptions
from botocore.config import Config
from botocore.session import get_session

from ..rules.errors import Outage, UsageError
from .files import S3, Entry, is_hidden

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

# At S3's usual 30 ms to the first byte and 90 MB/s, a range this long spends most of its time in transfer.
_RANGE_BYTES = 8 * 2**20
_DELETE_BATCH = 1000  # S3's limit
_ATTEMPTS = 5
_BUSY = {"RequestTimeout", "ConditionalRequestConflict", "OperationAborted", "QuotaExceeded"}
_MISCONFIGURED = (
    exceptions.NoCredentialsError,
    exceptions.PartialCredentialsError,
    exceptions.ProfileNotFound,
    exceptions.ConfigParseError,
    exceptions.SSOError,
    exceptions.TokenRetrievalError,
    exceptions.ParamValidationError,
)
_BROKEN_STREAM = (
    exceptions.ResponseStreamingError,
    exceptions.IncompleteReadError,
    exceptions.ReadTimeoutError,
)
_clients_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Bucket:
    bucket: str
    prefix: str
    """Empty, or ending in `/`."""

    @classmethod
    def parse(cls, url: str) -> Self:
        bucket, _, prefix = url.removeprefix(S3).partition("/")
        if not bucket:
            raise UsageError("an S3 address needs a bucket and a name, as in s3://bucket/name")
        return cls(bucket, prefix.rstrip("/") + "/" if prefix.strip("/") else "")

    @property
    def url(self) -> str:
        return f"{S3}{self.bucket}/{self.prefix}".rstrip("/")

    def list(self, folder: str = "", enter: Callable[[str], bool] = bool) -> Iterator[Entry]:
        prefix = self.prefix + (folder and folder + "/")
        with self._client("list", folder) as client:
            for page in client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=prefix):
                for item in page.get("Contents", ()):
                    key = item["Key"]
                    if not key.endswith("/") and not is_hidden(key.removeprefix(prefix)):
                        yield Entry(key.removeprefix(self.prefix), item["Size"], item["ETag"])

    def find(self, name: str) -> Entry | None:
        try:
            with self._client("read", name) as client:
                head = client.head_object(Bucket=self.bucket, Key=self.prefix + name)
        except FileNotFoundError:
            return None
        if head.get("ContentType") in ("httpd/unix-directory", "application/x-directory"):
            return None
        return Entry(name, head["ContentLength"], head["ETag"])

    def fingerprint(self, entry: Entry) -> str:
        return f"etag:{entry.etag}:{entry.size}".replace('"', "")

    def read(self, name: str, **conditions: Any) -> bytes:
        with self._client("read", name) as client:
            # botocore retries a request, but not a body that breaks off.
            for _ in range(_ATTEMPTS):
                body = client.get_object(Bucket=self.bucket, Key=self.prefix + name, **conditions)["Body"]
                with suppress(*_BROKEN_STREAM):
                    return body.read()
        raise Outage(f"cannot read {self.url}/{name}: the connection keeps breaking")

    def open(self, name: str) -> BinaryIO:
        entry = self.find(name)
        if entry is None:
            raise FileNotFoundError(f"{self.url}/{name}")
        return io.BufferedReader(_Ranges(self, entry), max(1, min(entry.size, _RANGE_BYTES)))

    def create(self, name: str, content: bytes) -> bool:
        for attempt in range(_ATTEMPTS):
            with self._client("write", name) as client:
                try:
                    client.put_object(
                        Bucket=self.bucket, Key=self.prefix + name, Body=content, IfNoneMatch="*"
                    )
                except exceptions.ClientError as error:
                    if _status(error) == 412:
                        return False
                    if _status(error) != 409:
                        raise
                else:
                    return True
            # 409: another write to this key is in flight, and may yet fail.
            time.sleep(0.1 * 2**attempt)
        raise Outage(f"cannot write {self.url}/{name}: the store keeps reporting a conflicting write")

    def replace(self, name: str, content: bytes) -> None:
        with self._client("write", name) as client:
            client.put_object(Bucket=self.bucket, Key=self.prefix + name, Body=content)

    @contextmanager
    def replacing(self, name: str) -> Iterator[Path]:
        try:
            with tempfile.TemporaryDirectory(prefix="levelmill-") as folder:
                path = Path(folder, "upload")
                yield path
                with self._client("write", name) as client, path.open("rb") as stream:
                    client.upload_fileobj(stream, self.bucket, self.prefix + name)
        except OSError as error:
            raise Outage(f"cannot write in {tempfile.gettempdir()}: {error}; set TMPDIR") from error

    def delete(self, names: Iterable[str]) -> None:
        remaining = iter(names)
        while batch := tuple(islice(remaining, _DELETE_BATCH)):
            with self._client("delete", batch[0]) as client:
                reply = client.delete_objects(
                    Bucket=self.bucket,
                    Delete={"Objects": [{"Key": self.prefix + name} for name in batch], "Quiet": True},
                )
            for failure in reply.get("Errors", ()):
                if failure["Code"] != "NoSuchKey":
                    kind = UsageError if failure["Code"] == "AccessDenied" else Outage
                    raise kind(f"cannot delete {S3}{self.bucket}/{failure['Key']}: {failure['Code']}")

    def sweep(self, folder: str) -> None:
        """A put that is cut short leaves nothing behind."""

    def half_written(self) -> set[Entry]:
        return set()

    @contextmanager
    def _client(self, verb: str, name: str) -> Iterator["S3Client"]:
        action = f"cannot {verb} {self.url}/{name}"
        try:
            with _clients_lock:
                client = _connect(os.getpid(), *(item for item in os.environ.items() if "AWS_" in item[0]))
            yield client
        except exceptions.ClientError as error:
            raise self._explain(error, action) from error
        except _MISCONFIGURED as error:
            raise UsageError(
                f"{action}: {_one_line(error)}; check the address and AWS credentials"
            ) from error
        except (exceptions.BotoCoreError, S3UploadFailedError) as error:
            raise Outage(f"{action}: {_one_line(error)}") from error

    def _explain(self, error: exceptions.ClientError, action: str) -> Exception:
        code, status = error.response.get("Error", {}).get("Code", ""), _status(error)
        if code == "NoSuchBucket":
            return UsageError(f"the bucket {self.bucket} does not exist; create it or correct its name")
        if status == 404:
            return FileNotFoundError(action)
        if status == 412:
            return UsageError(f"{action}: it changed while it was being read")
        if status == 501:
            return UsageError(
                f"{action}: this store lacks a feature that is needed, such as conditional puts"
            )
        if status >= 500 or status == 429 or code in _BUSY:
            return Outage(f"{action}: the store answered {status} {code}")
        return UsageError(
            f"{action}: the store answered {code}; check the AWS credentials and what they may do there"
        )


@cache
def _connect(*_process_and_environment: object) -> "S3Client":
    """Clients are thread-safe but slow to make, and must not cross a fork or outlive their settings."""
    retries: Any = {"mode": "standard"}
    if "AWS_MAX_ATTEMPTS" not in os.environ:
        retries["total_max_attempts"] = _ATTEMPTS
    config = Config(
        retries=retries,
        connect_timeout=10,
        max_pool_connections=32,
        # Google Cloud Storage, among others, rejects the checksums that boto3 adds by default.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    session = get_session()
    if "AWS_METADATA_SERVICE_NUM_ATTEMPTS" not in os.environ:  # one try fails on a node that is starting
        session.set_config_variable("metadata_service_num_attempts", 3)
    try:
        return boto3.Session(botocore_session=session).client("s3", config=config)
    except ValueError as error:
        raise UsageError("AWS_ENDPOINT_URL or the AWS region is not valid; correct or unset it") from error


def _status(error: exceptions.ClientError) -> int:
    return error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 500)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())


class _Ranges(io.RawIOBase):
    """One version of an object, read by ranged requests, so that no connection idles between reads."""

    def __init__(self, bucket: Bucket, entry: Entry) -> None:
        self._bucket, self._entry, self._position = bucket, entry, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._entry.size)[whence]
        return self._position

    def readall(self) -> bytes:
        return self.read(max(0, self._entry.size - self._position))

    def readinto(self, buffer: Any) -> int:
        end = min(self._position + len(buffer), self._entry.size)
        if end <= self._position:
            return 0
        span = f"bytes={self._position}-{end - 1}"
        content = self._bucket.read(self._entry.name, Range=span, IfMatch=self._entry.etag)
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)
