"""Measures the Kazakh analyser, miner and filters on the public data.

    python scripts/benchmark_kazakh.py [--data FOLDER] [morphology] [mining] [selection] [filters]

Rules were chosen on half of each gold set. `selection` and `filters` read only the other half of KazSim.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from kazakh_faults import faults
from levelmill.jobs.pairs.driver import pairs
from levelmill.kazakh.judge import cleaned
from levelmill.kazakh.mining.complexity import Lexicon
from levelmill.kazakh.mining.counts import scan
from levelmill.kazakh.mining.mine import Mine
from levelmill.kazakh.morphology.analysis import analyse
from levelmill.kazakh.repair import repair
from levelmill.kazakh.settings import KazakhSettings
from levelmill.kazakh.text import is_word
from levelmill.kazakh.verdict.filters import Flaw, check_pair

SETTINGS = KazakhSettings()
HALVES = ("dev", "held out")


def running_text(data: Path) -> list[str]:
    return [str(data / name) for name in ("news.txt", "wikipedia", "abai.json")]


def learn(inputs: Sequence[str]) -> Lexicon:
    with TemporaryDirectory() as folder:
        return Mine(pairs(inputs, f"{folder}/run", {"preset": "cpu"}, mine_only=True).url, SETTINGS).lexicon


def kazsim(data: Path) -> list[tuple[str, str]]:
    rows = map(json.loads, (data / "kazsim.jsonl").read_text(encoding="utf-8").splitlines())
    return [(row["original"], row["reference"]) for row in rows]


def held_out(source: str) -> bool:
    return bool(sha256(source.encode()).digest()[0] % 2)


def morphology(data: Path) -> None:
    lexicon = learn(running_text(data))
    stems, sentences = lexicon.stems, (data / "ktb.conllu").read_text(encoding="utf-8").split("\n\n")
    rows = [
        line.split("\t") for line in (data / "segmentations.tsv").read_text(encoding="utf-8").splitlines()
    ]
    real = sorted(filter(is_word, {row[0] for row in rows} - lexicon.scores.keys()))
    for name, unseen in (("real", real), ("made", _made_words(lexicon))):
        began = time.process_time()
        for word in unseen:
            analyse(word, stems)
        rate = len(unseen) / (time.process_time() - began)
        print(f"{len(unseen):,} {name} unseen types: {rate:,.0f} a second")
    for number, half in enumerate(HALVES):
        fields = (line.lower().split("\t") for text in sentences[number::2] for line in text.splitlines())
        gold = [(row[1], row[2]) for row in fields if row[0].isdigit() and is_word(row[1])]
        right = sum(analyse(word, stems).stem == lemma for word, lemma in gold)
        print(f"{half}: lemma {right / len(gold):.1%} of {len(gold):,} tokens")
        counted = [
            (len(analyse(word, stems).suffixes) == morphemes.count(" "), int(count))
            for word, morphemes, count in rows
            if is_word(word) and zlib.crc32(word.encode()) % 2 == number
        ]
        by_token = sum(count for same, count in counted if same) / sum(count for _, count in counted)
        by_row = sum(same for same, _ in counted) / len(counted)
        print(f"{half}: suffix count {by_token:.1%} of tokens, {by_row:.1%} of {len(counted):,} rows")


def _made_words(lexicon: Lexicon) -> list[str]:
    """A large corpus's worth: each word with the suffixes of others whose stems end in the same letters."""
    found = [(word, analyse(word, lexicon.stems).stem) for word in lexicon.scores]
    endings = defaultdict(set)
    for word, stem in found:
        endings[stem[-2:]].add(word[len(stem) - 2 :])
    listed, chance = {end: sorted(each) for end, each in endings.items()}, random.Random(0)
    made = (stem[:-2] + chance.choice(listed[stem[-2:]]) for _ in range(12) for _, stem in found)
    return [word for word in dict.fromkeys(made) if word not in lexicon.scores]


def mining(data: Path) -> None:
    """The whole command, start-up included. Copies have their words shuffled, or all would be duplicates."""
    texts = [data / "news.txt", *sorted((data / "wikipedia").iterdir())]
    lines = [line for path in texts for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    chance = random.Random(0)
    for copies in (1, 25):
        with TemporaryDirectory() as folder:
            corpus = Path(folder, "corpus.txt")
            with corpus.open("w", encoding="utf-8") as stream:
                for copy in range(copies):
                    stream.writelines((_shuffled(line, chance) if copy else line) + "\n" for line in lines)
            command = [Path(sys.executable).with_name("levelmill"), "pairs", corpus, "--preset", "cpu"]
            child = subprocess.Popen(
                [*command, "-o", f"{folder}/run", "--mine-only"], stdout=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        words, seconds = copies * sum(len(line.split()) for line in lines), usage.ru_utime + usage.ru_stime
        print(
            f"{words:,} words: {words / seconds:,.0f} a CPU-second, {usage.ru_maxrss / 1024:,.0f} MB at most"
        )


def _shuffled(line: str, chance: random.Random) -> str:
    """Each sentence keeps its first and last word."""
    sentences = [sentence.split() for sentence in line.split(". ")]
    return ". ".join(
        " ".join([*words[:1], *chance.sample(words[1:-1], len(words[1:-1])), *words[1:][-1:]])
        for words in sentences
    )


def selection(data: Path) -> None:
    """A row counts as selected if any of its sentences is, before duplicates are dropped."""
    news = (data / "news.txt").read_text(encoding="utf-8").splitlines()
    sources, test = [source for source, _ in kazsim(data)], str(data / "kazsim.jsonl")
    for name, inputs in (("news and KazSim", [str(data / "news.txt"), test]), ("KazSim alone", [test])):
        lexicon = learn(inputs)
        for what, texts in (("held out", list(filter(held_out, sources))), ("news.txt", news)):
            if what != "news.txt" or len(inputs) > 1:
                chosen = sum(_is_selected(text, lexicon) for text in texts)
                print(f"counts of {name}: {chosen / len(texts):.1%} of {what} ({len(texts):,})")


def _is_selected(text: str, lexicon: Lexicon) -> bool:
    shares = (lexicon.features(found).common_share for _, found in scan(text, SETTINGS.mining).involved)
    return any(share < SETTINGS.mining.common_limit for share in shares)


def filters(data: Path) -> None:
    """Faults are planted in the real pairs that were kept, so that nothing else is there to reject them."""
    from levelmill.kazakh.work import KazakhScorer

    test, scorer = str(data / "kazsim.jsonl"), KazakhScorer(SETTINGS.filters.meaning_model, "cpu")
    lexicon, small = learn([*running_text(data), test]), learn([test])

    def flaw(source: str, output: str, corpus: Lexicon = lexicon) -> Flaw | None:
        pair = source, cleaned(output, source)
        found = check_pair(*pair, corpus, SETTINGS.filters).flaw
        close = found or scorer.meaning([pair])[0] >= SETTINGS.filters.min_meaning
        return found if close else Flaw.MEANING_CHANGED

    real = [(" ".join(repair(source).split()), output) for source, output in kazsim(data) if held_out(source)]
    began = time.process_time()
    flaws = [flaw(*pair) for pair in real]
    print(f"{len(real) / (time.process_time() - began):.1f} real pairs a CPU-second")
    _show("real", flaws)
    _show("real, with no corpus but KazSim", [flaw(*pair, small) for pair in real])
    kept = [pair for pair, found in zip(real, flaws, strict=True) if not found]
    for kind, faulty in faults(kept):
        _show(kind, [flaw(*pair) for pair in faulty])


def _show(kind: str, flaws: Sequence[Flaw | None]) -> None:
    why = dict(Counter(map(str, filter(None, flaws))).most_common())
    print(f"{kind}: {flaws.count(None)} of {len(flaws)} kept, {flaws.count(None) / len(flaws):.1%}; {why}")


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part for part in (morphology, mining, selection, filters)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    parser.add_argument("--data", type=Path, default=os.environ.get("LEVELMILL_DATA", "public-data"))
    arguments = parser.parse_args()
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.data / "kazakh")
