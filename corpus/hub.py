"""A data set on the Hugging Face Hub, read by ranges at one commit, so that nothing is kept on disk."""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from huggingface_hub import HfApi, HfFileSystem, RepoFile, errors, parse_hf_uri

from ..rules.errors import Outage, UsageError
from .files import Entry, is_hidden

# They describe the data, and would be read as Markdown and JSON input.
_CARD = re.compile(r"(^|/)(readme|licen[cs]e|changelog|dataset_(infos?|dict)|state)(\.\w+)?$", re.I)
_FORM = "write it as hf://datasets/OWNER/NAME[@REVISION][/PATH]"


@dataclass(frozen=True)
class HubDataset:
    url: str
    pinned: str
    """The repository at its commit, as HfFileSystem names it."""
    entries: Mapping[str, Entry] = field(repr=False, compare=False)

    def list(self, folder: str = "", enter: Callable[[str], bool] = bool) -> Iterator[Entry]:
        for name, entry in self.entries.items():
            if name.startswith(folder) and not is_hidden(name) and not _CARD.search(name):
                yield entry

    def find(self, name: str) -> Entry | None:
        return self.entries.get(name)

    def fingerprint(self, entry: Entry) -> str:
        return f"git:{entry.etag}"

    def read(self, name: str) -> bytes:
        with self.open(name) as stream:
            return stream.read(self.entries[name].size)

    def open(self, name: str) -> BinaryIO:
        with _explained(url := f"{self.url}/{name}"):
            return io.BufferedReader(_Remote(url, HfFileSystem().open(f"{self.pinned}/{name}")))


def open_dataset(url: str) -> tuple[HubDataset, str]:
    """The data set, and the path or glob inside it."""
    with _explained(url):
        uri = parse_hf_uri(url.rstrip("/"))
        if uri.type != "dataset":
            raise UsageError(f"{url} is not a data set; {_FORM}")
        hub = HfApi()
        commit = hub.dataset_info(uri.id, revision=uri.revision, expand=["sha"]).sha
        # Only the folder that the path names is listed, since a data set can hold 100,000 files.
        folder = re.split(r"[*?[]", uri.path_in_repo)[0].rpartition("/")[0]
        tree = hub.list_repo_tree(uri.id, folder, recursive=True, revision=commit, repo_type="dataset")
        entries = {f.path: Entry(f.path, f.size, f.blob_id) for f in tree if isinstance(f, RepoFile)}
    # No revision is in the files' names, so a resume notices a file that another revision changed.
    return HubDataset(f"hf://datasets/{uri.id}", f"datasets/{uri.id}@{commit}", entries), uri.path_in_repo


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except (errors.HfUriError, errors.HFValidationError):
        raise UsageError(f"{url} is not a Hub address; {_FORM}") from None
    except UsageError:
        raise
    except Exception as error:  # the client's network errors share no narrower base
        status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
        if status in (400, 401, 403, 404):
            raise UsageError(
                f"cannot read {url}: the Hub answered {status}; check the name, revision and path, "
                "and set HF_TOKEN for a private or gated data set"
            ) from error
        cause = f"the Hub answered {status}" if status else str(error).partition("\n")[0]
        raise Outage(f"cannot read {url}: {cause}") from error


class _Remote(io.RawIOBase):
    """Gives the client's errors as ours, which a reader does not take for a damaged file."""

    def __init__(self, url: str, file: Any) -> None:
        self._url, self._file = url, file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return int(self._file.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        with _explained(self._url):
            return int(self._file.readinto(buffer))
