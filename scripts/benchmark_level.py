"""Paragraphs per CPU-second of `levelmill level` with the built-in classifier, start-up included.

python scripts/benchmark_level.py [--paragraphs 1000]
"""

import argparse
import csv
import json
import os
import random
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

FEWEST_WORDS = 60


def paragraphs(data: Path, count: int) -> list[str]:
    """Distinct paragraphs of every level, so that no cache flatters the rate."""
    with (data / "cefr" / "levelled-texts.csv").open(encoding="utf-8", newline="") as stream:
        lines = {line.strip() for row in csv.DictReader(stream) for line in row["text"].splitlines()}
    return random.Random(0).sample(sorted(line for line in lines if len(line.split()) >= FEWEST_WORDS), count)


def cpu_seconds(texts: list[str]) -> float:
    with TemporaryDirectory() as folder:
        source = Path(folder, "paragraphs.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        command = [Path(sys.executable).with_name("levelmill"), "level", source, "--preset", "cpu"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*command, "-o", Path(folder, "levels.jsonl")], check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    parser.add_argument("--paragraphs", type=int, default=1000)
    arguments = parser.parse_args()
    texts = paragraphs(arguments.data, arguments.paragraphs)
    start_up, seconds = cpu_seconds(texts[:1]), cpu_seconds(texts)
    print(f"{len(texts):,} paragraphs of {sum(len(text.split()) for text in texts) / len(texts):.0f} words")
    print(
        f"{len(texts) / seconds:.0f} paragraphs per CPU-second, with a start-up of {start_up:.1f} CPU-seconds"
    )


if __name__ == "__main__":
    main()
