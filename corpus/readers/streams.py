"""A file as a stream of bytes or of lines, decompressed and decoded."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import islice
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
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODINGS = (*_UNICODE, "ascii", "cp1252", "mac-roman", "cp1251", "kz1048", "ptcp154")
_HEAD_BYTES = 2**20
_BLOCK = 128
_SAMPLE_BLOCKS = 128
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_NON_ASCII = re.compile(rb"[\x80-\xff]+")
# In Windows-1252 these are ÿ and þ, which English does not use; as damage they are common.
_NO_EVIDENCE = {b"\xff", b"\xfe", b"\xff\xfe"}
_TOP_BITS = bytes(byte & (0xF0 if byte >= 0xE0 else 0xC0) for byte in range(256))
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
    found = chardet.detect(_sample(file), include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise UsageError(f"{file.name} does not look like text; check its name's ending, or give --encoding")
    return codecs.lookup(found["encoding"].replace("ascii", "utf-8")).name


def _sample(file: InputFile) -> bytes:
    """The file's first block and its non-ASCII ones, wherever they lie, without their oddest bytes."""
    with open_bytes(file) as stream:
        chunks = iter(lambda: stream.read(_HEAD_BYTES), b"")
        first = stream.read(_BLOCK)
        blocks = (c[at : at + _BLOCK] for c in chunks if not c.isascii() for at in range(0, len(c), _BLOCK))
        sample = first + b"".join(islice((block for block in blocks if not block.isascii()), _SAMPLE_BLOCKS))
    if sample.startswith(_MARKS):
        return sample
    odd = _oddest(_NON_ASCII.findall(sample))
    kept = _NON_ASCII.sub(lambda run: b" " * len(run[0]) if run[0] in odd else run[0], sample)
    return kept.translate(_CONTROLS_TO_SPACES)


def _oddest(runs: list[bytes]) -> set[bytes]:
    """Those of a shape that is rare in the file, up to a quarter: one stray byte would rule out UTF-8."""

    def shapes(run: bytes) -> list[bytes]:
        padded = b" " + run.translate(_TOP_BITS) + b" "
        return [padded[at : at + 3] for at in range(len(run))]

    counts = Counter(shape for run in runs for shape in shapes(run))
    ranked = sorted(
        (min(counts[shape] for shape in shapes(run)), len(run) > 1, -len(run), run) for run in runs
    )
    return {
        run for count, _, _, run in ranked[: (len(runs) + 2) // 4] if count <= max(1, len(runs) // 8)
    } | _NO_EVIDENCE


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
