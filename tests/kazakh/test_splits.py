from collections import Counter

from levelmill.kazakh.dataset.splits import make_splitter
from levelmill.kazakh.settings import SplitSettings


def rows(files, each):
    return [{"source_file": f"{f}.txt", "id": f"{f}.txt:{n}#1"} for f in range(files) for n in range(each)]


def test_a_text_file_stays_in_one_split():
    pairs = rows(40, 5)
    splitter = make_splitter(lambda: pairs, {row["source_file"] for row in pairs}, SplitSettings())
    assert Counter(map(splitter.split_of, pairs)) == {"train": 180, "validation": 10, "test": 10}
    assert len({(row["source_file"], splitter.split_of(row)) for row in pairs}) == 40


def test_one_file_is_split_by_row():
    pairs = rows(1, 100)
    splitter = make_splitter(lambda: pairs, {"0.txt"}, SplitSettings(validation=0))
    assert not splitter.whole_files
    assert Counter(map(splitter.split_of, pairs)) == {"train": 95, "test": 5}


def test_a_single_pair_is_for_training():
    (pair,) = rows(1, 1)
    assert make_splitter(lambda: [pair], (), SplitSettings()).split_of(pair) == "train"
