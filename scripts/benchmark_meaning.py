"""The meaning scorer's speed and precision in int8 and in float32."""

import time
from pathlib import Path

import numpy as np
from fitting.public_data import data_parser, read_jsonl
from levelmill.models.encoder import Encoder, Int8Bert, SentenceTransformerBackend
from levelmill.models.hub import locate
from levelmill.models.settings import MINILM


def meaning(data: Path) -> None:
    items = read_jsonl(data / "tsar/test.jsonl")
    texts = [item[column] for column in ("original", "reference") for item in items]
    folder = locate(MINILM, "meaning.model").folder
    cosines = []
    for name, backend in (("int8", Int8Bert(folder)), ("float32", SentenceTransformerBackend(folder, "cpu"))):
        started = time.process_time()
        vectors = Encoder(backend, "").embed(texts)
        print(
            f"meaning, {name}: {len(set(texts)) / (time.process_time() - started):.0f} texts per CPU-second"
        )
        cosines.append((vectors[: len(items)] * vectors[len(items) :]).sum(axis=1))
    gaps = abs(cosines[0] - cosines[1])
    print(
        f"  scores differ by {gaps.mean():.3f} on average, {np.percentile(gaps, 95):.3f} at the 95th", end=" "
    )
    print(f"percentile and {gaps.max():.3f} at most")


if __name__ == "__main__":
    meaning(data_parser(__doc__).parse_args().data)
