"""A file as a stream of bytes or of lines, decompressed and decoded."""

import codecs
import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any, BinaryIO

import chardet
import pyarrow as pa

from ...rules.errors import Outage, UsageError
from ..files import InputFile
from .rows import MAX_ROW_CHARS, too_long

COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".bz2": "bz2"}
# Prose compresses about 4 to 1 and repetitive JSON 30 to 1; a bomb, 1,000 to 1 or more.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 64 * 2**20

# What English and Kazakh text is saved in. Any other encoding needs --encoding.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODINGS = (*_UNICODE, "ascii", "cp1252", "mac-roman", "cp1251", "kz1048", "ptcp154")
_HEAD_BYTES = 2**20
# chardet's confidence grows with a text's length. Its lead was 0.004 in a wrong choice of Mac Roman, and
# 0.017 or more in OneStopEnglish's right ones.
_CLEAR_LEAD = 0.01
# Text copied from PDFs has control codes for quotes, and would pass for binary data.
_CONTROLS_TO_SPACES = bytes.maketrans(bytes(range(0x0E, 0x20)), b" " * 0x12)

_MARK_INVALID = "levelmill.mark"
# surrogateescape would do, but for UTF-16, where an invalid sequence can hold bytes below 128.
codecs.register_error(_MARK_INVALID, lambda error: ("\udcff", error.end))


@contextmanager
def open_bytes(file: InputFile) -> Iterator[BinaryIO]:
    codec = COMPRESSIONS.get(PurePosixPath(file.entry.name).suffix.lower())
    with file.open() as stream:
        try:
            yield io.BufferedReader(_Expanding(file.name, stream, codec)) if codec else stream
        except OSError as error:
            raise Outage(f"cannot read {file.url}: {error}") from error


def refuse_bomb(file: InputFile) -> None:
    """Expanding without parsing is quick, so the usual bomb is refused before any row is read."""
    with open_bytes(file) as stream:
        for _ in range(FREE_EXPANSION_BYTES // _HEAD_BYTES + 1):
            stream.read(_HEAD_BYTES)


def refuse_expansion(file: str, packed: int, unpacked: int) -> None:
    if unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed):
        raise UsageError(
            f"{file} expands to over {MAX_EXPANSION} times its size; if that is right, save it uncompressed"
        )


def read_head(file: InputFile) -> bytes:
    with open_bytes(file) as stream:
        return stream.read(_HEAD_BYTES + 1)  # the last tells chardet that the file goes on


def detect_encoding(file: InputFile) -> str:
    head = read_head(file).translate(_CONTROLS_TO_SPACES)
    best, *others = chardet.detect_all(
        head, ignore_threshold=True, max_bytes=_HEAD_BYTES, include_encodings=_ENCODINGS
    )
    if best["encoding"] is None:
        raise UsageError(f"{file.name} does not look like text; check its name's ending, or give --encoding")
    encoding = codecs.lookup(best["encoding"].replace("ascii", "utf-8")).name
    if not encoding.startswith("utf") and _is_mostly_utf8(head):
        raise UsageError(
            f"{file.name} is UTF-8 with some invalid bytes; --encoding utf-8 skips the rows that hold them"
        )
    rivals = [other for other in others if best["confidence"] - other["confidence"] < _CLEAR_LEAD]
    if rivals and encoding != "cp1252":  # which is so much the commonest that it needs no lead
        raise UsageError(
            f"cannot tell whether {file.name} is {best['encoding']} or {rivals[0]['encoding']}; "
            "save it as UTF-8, or give --encoding"
        )
    return encoding


def _is_mostly_utf8(content: bytes) -> bool:
    """After one stray byte, chardet is sure of some other encoding, which would garble every row."""
    text = content.decode(errors="ignore")
    valid = len(text.encode())
    return valid - len(text) >= len(content) - valid


def read_lines(file: InputFile, encoding: str, longest: int = MAX_ROW_CHARS) -> Generator[str, None, None]:
    """Lines ending in \\n, whatever the file's line ends are. An invalid byte becomes a lone surrogate."""
    with open_bytes(file) as stream, io.TextIOWrapper(stream, encoding, _MARK_INVALID) as text:
        try:
            while line := text.readline(longest + 1):
                if len(line) > longest:
                    raise too_long(file.name)
                # On any line, since files are joined with `cat`.
                yield line.lstrip("\ufeff")
        except UnicodeError as error:
            raise UsageError(f"{file.name} is not {encoding} ({error}); change --encoding") from None


class _Expanding(io.RawIOBase):
    def __init__(self, name: str, packed: BinaryIO, codec: str) -> None:
        self._name, self._packed, self._codec, self._size = name, packed, codec, 0
        self._stream = pa.CompressedInputStream(packed, codec)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._stream.readinto(buffer)
        except OSError as error:
            raise UsageError(f"{self._name} is not a whole {self._codec} file: {error}") from None
        self._size += size
        refuse_expansion(self._name, self._packed.tell(), self._size)
        return size
