"""A file as a stream of bytes or of lines, decompressed and decoded."""

import codecs
import heapq
import io
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any, BinaryIO

import chardet
import pyarrow as pa

from ...rules.errors import Outage, UsageError
from ..inputs import InputFile
from .rows import MAX_ROW_CHARS, too_long

COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".bz2": "bz2"}
# Prose compresses about 4 to 1 and repetitive JSON 30 to 1; a bomb, 1,000 to 1 or more.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 64 * 2**20

# What English and Kazakh text is saved in. Any other encoding needs --encoding.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODINGS_8_BIT = ("cp1252", "mac-roman", "cp1251", "kz1048")
_HEAD_BYTES = 2**20
_SAMPLE_LINES = 16
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_ASCII = bytes(range(128))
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
        return stream.read(_HEAD_BYTES)


def detect_encoding(file: InputFile) -> str:
    found = chardet.detect(_sample(read_head(file)), include_encodings=_ENCODINGS + _ENCODINGS_8_BIT)
    if found["encoding"] is None:
        raise UsageError(f"{file.name} does not look like text; check its name's ending, or give --encoding")
    return codecs.lookup(found["encoding"]).name


def _sample(head: bytes) -> bytes:
    """The lines richest in non-ASCII bytes: they tell the most, and a stray byte the least."""
    lines = head.translate(_CONTROLS_TO_SPACES).splitlines(keepends=True) or [b""]
    weights = [len(line.translate(None, _ASCII)) for line in lines]
    telling = len(weights) - weights.count(0)
    size = min(_SAMPLE_LINES, (telling + 1) // 2) or _SAMPLE_LINES
    chosen = set(heapq.nlargest(size, range(len(lines)), weights.__getitem__))
    # The first line always stays: it holds any byte-order mark, and keeps UTF-16's byte pairs in step.
    if 0 not in chosen and not head.startswith(_MARKS):
        lines[0] = lines[0].translate(_ASCII + b" " * 128)
    return b"".join(lines[index] for index in sorted(chosen | {0}))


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
