"""Sentence embeddings of texts of any length, each computed once per process."""

import hashlib
import itertools
import json
import math
import threading
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from .hub import loading, locate
from .int8 import open_int8

Vectors = NDArray[np.float32]

# 25 MB of MiniLM vectors: many times the sources and drafts that one pool has in flight.
CACHED_TEXTS = 16_384
# A window is tokenised again on its own, where its first word may take more tokens than it did in place.
WINDOW_MARGIN = 8


class Backend(Protocol):
    tokenizer: Tokenizer
    max_tokens: int

    def encode(self, texts: list[str]) -> Vectors:
        """One vector for each text. Every text fits in `max_tokens`."""


class Encoder:
    def __init__(self, backend: Backend, revision: str, capacity: int = CACHED_TEXTS) -> None:
        self.revision = revision
        self._backend = backend
        self._capacity = capacity
        self._cache: OrderedDict[bytes, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each of one or more texts."""
        keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
        with self._lock:
            new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._cache}
            if new:
                self._cache.update(zip(new, self._embed_whole(list(new.values())), strict=True))
            for key in keys:
                self._cache.move_to_end(key)
            vectors = np.stack([self._cache[key] for key in keys])
            while len(self._cache) > self._capacity:
                self._cache.popitem(last=False)
        return vectors

    def _embed_whole(self, texts: list[str]) -> list[Vectors]:
        windows = [self._windows(text) for text in texts]
        vectors = _unit(self._backend.encode([window for cut in windows for window in cut]))
        ends = np.cumsum([len(cut) for cut in windows])
        return [_unit(rows.mean(axis=0)) for rows in np.split(vectors, ends[:-1])]

    def _windows(self, text: str) -> list[str]:
        """The text in as few pieces as fit the model, of equal size so that their plain mean is fair."""
        tokenizer = self._backend.tokenizer
        room = self._backend.max_tokens - tokenizer.num_special_tokens_to_add(False)
        offsets = tokenizer.encode(text, add_special_tokens=False).offsets
        if len(offsets) <= room:
            return [text]
        count = math.ceil(len(offsets) / max(room - WINDOW_MARGIN, 1))
        cuts = [offsets[len(offsets) * index // count][0] for index in range(1, count)]
        return [text[start:end] for start, end in itertools.pairwise([0, *cuts, len(text)])]


class Int8Bert:
    """A mean-pooled BERT on ONNX Runtime."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = _untruncated(Tokenizer.from_file(str(folder / "tokenizer.json")))
        self.max_tokens: int = _read(folder / "sentence_bert_config.json")["max_seq_length"]
        self._model = open_int8("bert", folder)

    @staticmethod
    def can_run(folder: Path) -> bool:
        modules = [module["type"].rpartition(".")[2] for module in _read(folder / "modules.json")]
        pooling = _read(folder / "1_Pooling" / "config.json")
        modes = [key for key, chosen in pooling.items() if key.startswith("pooling_mode") and chosen]
        wrapper = _read(folder / "sentence_bert_config.json")
        return (
            modules in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
            and modes == ["pooling_mode_mean_tokens"]
            and _read(folder / "config.json").get("architectures") == ["BertModel"]
            and bool(wrapper.get("max_seq_length"))
            and not wrapper.get("do_lower_case")
            and not _read(folder / "config_sentence_transformers.json").get("default_prompt_name")
            and (folder / "tokenizer.json").is_file()
        )

    def encode(self, texts: list[str]) -> Vectors:
        rows = ([self.tokenizer.encode(text).ids] for text in texts)
        return np.concatenate([self._model.run(None, {"ids": row})[0] for row in rows])


class Int8Labse:
    """LaBSE on ONNX Runtime. Its table of words stays on disk, and only the rows in use are read."""

    NAME = "sentence-transformers/LaBSE"
    _WORDS = "embeddings.word_embeddings.weight"

    def __init__(self, folder: Path) -> None:
        self.tokenizer = _untruncated(Tokenizer.from_file(str(folder / "tokenizer.json")))
        self.max_tokens: int = _read(folder / "sentence_bert_config.json")["max_seq_length"]
        self._model = open_int8("labse", folder)
        self._weights = safe_open(folder / "model.safetensors", "numpy")
        self._table = self._weights.get_slice(self._WORDS)

    def encode(self, texts: list[str]) -> Vectors:
        rows = ([[self._table[at] for at in self.tokenizer.encode(text).ids]] for text in texts)
        return np.concatenate([self._model.run(None, {"words": np.array(row)})[0] for row in rows])


class SentenceTransformerBackend:
    """Any sentence-transformers model on any device. The library batches by length."""

    def __init__(self, folder: Path, device: str) -> None:
        from sentence_transformers import SentenceTransformer

        from .pretrained import quietly

        with quietly():
            self._model = SentenceTransformer(str(folder), device=device)
        tokenizer = getattr(self._model.tokenizer, "backend_tokenizer", self._model.tokenizer)
        self.tokenizer = _untruncated(Tokenizer.from_str(tokenizer.to_str()))
        self.max_tokens = int(min(self._model.max_seq_length or math.inf, 2**31))

    def encode(self, texts: list[str]) -> Vectors:
        return np.asarray(self._model.encode(texts, show_progress_bar=False), dtype=np.float32)


_loaded: dict[tuple[str, str], Encoder] = {}
_loading = threading.Lock()


def load_encoder(name: str, device: str, flag: str) -> Encoder:
    """The process's one copy of this model. `flag` is the setting to blame if it cannot be loaded."""
    with _loading:
        if (name, device) not in _loaded:
            files = locate(name, flag)
            with loading(name, flag):
                backend = _backend(name, files.folder, device)
            _loaded[name, device] = Encoder(backend, files.revision)
        return _loaded[name, device]


def _backend(name: str, folder: Path, device: str) -> Backend:
    if device == "cpu" and name == Int8Labse.NAME:
        return Int8Labse(folder)
    if device == "cpu" and Int8Bert.can_run(folder):
        return Int8Bert(folder)
    return SentenceTransformerBackend(folder, device)


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def _untruncated(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return unit
