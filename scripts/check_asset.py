"""Compare `levelmill evaluate` with EASSE's SARI and sacreBLEU on the ASSET test set."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from levelmill.jobs.evaluate import evaluate
from levelmill.jobs.evaluate.metrics import Scoring

COPY = "source copied"
# SARI and BLEU, by EASSE's corpus SARI and cased sacreBLEU.
EXPECTED = {
    "ACCESS": (40.126, 75.393),
    "Hybrid": (34.653, 56.070),
    "Dress-Ls": (36.591, 85.539),
    COPY: (20.734, 92.561),
}


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def write_outputs(asset: Path, system: str, path: Path) -> str:
    references = [lines(file) for file in sorted(asset.glob("asset.test.simp.*"))]
    columns = lines(asset / "asset.test.orig"), lines(asset / "systems" / f"{system}.txt"), *references
    with path.open("w") as stream:
        for original, simplified, *wanted in zip(*columns, strict=True):
            print(
                json.dumps({"original": original, "simplified": simplified, "references": wanted}),
                file=stream,
            )
    return str(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    asset = parser.parse_args().data / "asset"
    names = [name for name in EXPECTED if name != COPY]
    with tempfile.TemporaryDirectory() as folder:
        files = [write_outputs(asset, name, Path(folder, f"{name}.jsonl")) for name in names]
        systems = evaluate(files, Scoring(metrics="sari,bleu")).systems
    scores = [*(system.scores for system in systems), systems[0].copy]
    wrong = 0
    for (name, expected), found in zip(EXPECTED.items(), scores, strict=True):
        sari, bleu = (round(found[metric].overall.score, 3) for metric in ("sari", "bleu"))
        wrong += (sari, bleu) != expected
        verdict = "equal" if (sari, bleu) == expected else f"expected {expected}"
        print(f"{name:14} SARI {sari:.3f}  BLEU {bleu:.3f}  {verdict}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
