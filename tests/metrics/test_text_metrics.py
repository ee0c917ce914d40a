import unicodedata
from functools import cache

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.metrics.bleu import bleu
from levelmill.metrics.length import compression, length_ratio
from levelmill.metrics.metric import Metric, Sample
from levelmill.metrics.rouge import longest_common_subsequence, rouge
from levelmill.metrics.sari import sari
from levelmill.metrics.totals import Totals
from levelmill.rules.levels import Level

SAMPLES = [
    Sample(
        "The committee eventually authorised the construction of a bridge.",
        "The committee finally allowed a new bridge.",
        ("In the end, the committee allowed a new bridge.", "The committee said yes to a bridge."),
    ),
    Sample(
        "Residents were subsequently evacuated from the area.",
        "People were then moved out of the area.",
        ("People were later moved out of the area.",),
    ),
]
KAZAKH = "Ол «Абай жолы» кітабын оқыды — өте қызық екен…"


def totals(metric, *batches, seed=0):
    sums = Totals(metric, seed)
    for batch in batches:
        sums.add(batch)
    return sums


def scores(metric, *samples):
    return [each.score for each in totals(metric, samples).overall()]


def test_sari_of_a_case_worked_by_hand():
    # Unigrams: add 1, keep 2/3, delete 2/3. Bigrams: add 4/5, delete 1. Trigrams: add 2/3, delete 1.
    sample = Sample("a b c", "a d e", ("a d e c",))
    assert scores(sari("13a"), sample) == pytest.approx(
        [100 * (1 + 2 / 3 + 2 / 3 + 0.8 + 1 + 2 / 3 + 1) / 12]
    )


def test_bleu_is_sacrebleus_even_when_rows_differ_in_their_number_of_references():
    streams = [[SAMPLES[0].references[0], SAMPLES[1].references[0]], [SAMPLES[0].references[1], None]]
    expected = sacrebleu.corpus_bleu([sample.simplified for sample in SAMPLES], streams).score
    assert scores(bleu("13a"), *SAMPLES) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("output", "references", "expected"),
    [
        (KAZAKH, [KAZAKH], [100, 100, 100]),
        ("ол абай жолы кітабын оқыды, өте қызық екен", [KAZAKH], [100, 100, 100]),
        (unicodedata.normalize("NFD", KAZAKH), [KAZAKH], [100, 100, 100]),
        ("бір екі үш төрт", ["үш төрт бір екі"], [100, 200 / 3, 50]),
        ("the cat sat", ["a dog ran", "the cat"], [80, 200 / 3, 80]),
        ("", ["the cat"], [0, 0, 0]),
    ],
)
def test_rouge(output, references, expected):
    assert scores(rouge(), Sample("source", output, tuple(references))) == pytest.approx(expected)


@pytest.mark.parametrize(("output", "reference"), [("किताब", "कातिब"), ("كَتَبَ", "كُتُب"), ("กิน", "กัน")])
def test_rouge_tells_apart_words_that_differ_in_their_vowel_marks(output, reference):
    assert scores(rouge(), Sample("source", output, (reference,))) == [0, 0, 0]
    assert scores(rouge(), Sample("source", output, (output,)))[0] == 100


def test_kazakh_punctuation_is_split_from_its_words():
    spaced = "Ол « Абай жолы » кітабын оқыды — өте қызық екен …"
    source = "Ол кеше кешке дейін «Абай жолы» романын оқыған еді"
    sample, perfect = Sample(source, spaced, (KAZAKH,)), Sample(source, KAZAKH, (KAZAKH,))
    assert scores(bleu("intl"), sample) == pytest.approx([100])
    assert scores(sari("intl"), sample) == scores(sari("intl"), perfect)
    assert scores(length_ratio("intl"), sample) == [1]
    assert scores(bleu("13a"), sample)[0] < 50


def test_lengths_are_pooled_over_the_corpus():
    samples = Sample("abcd", "a b", ("a", "a b c")), Sample("abcdef", "a", ("a b c d",))
    assert scores(length_ratio("13a"), *samples) == [3 / 6]
    assert scores(compression(), *samples) == [4 / 10]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("abc", max_size=12), st.text("abcd", max_size=12))
def test_the_longest_common_subsequence_agrees_with_its_definition(first, second):
    @cache
    def plain(i, j):
        if i == len(first) or j == len(second):
            return 0
        return 1 + plain(i + 1, j + 1) if first[i] == second[j] else max(plain(i + 1, j), plain(i, j + 1))

    assert longest_common_subsequence(first, second) == plain(0, 0)


@pytest.mark.parametrize("metric", [sari("13a"), length_ratio("13a")])
def test_scores_and_intervals_do_not_depend_on_the_batches(metric):
    assert totals(metric, SAMPLES * 3).overall() == totals(metric, SAMPLES, [], SAMPLES * 2).overall()


LENGTH = Metric("", lambda samples: [[len(sample.simplified)] for sample in samples])


def test_the_interval_of_a_mean_is_about_two_standard_errors_wide_each_way():
    samples = [Sample("", "x" * (row % 2)) for row in range(400)]
    [score] = totals(LENGTH, samples).overall()
    assert (score.score, score.rows) == (0.5, 400)
    assert score.interval == pytest.approx((0.451, 0.549), abs=0.006)
    assert totals(LENGTH, samples, seed=1).overall() != [score]


def test_the_breakdown_groups_rows_by_how_far_the_source_is_above_the_target():
    rows = [("x", Level.A1), ("xxx", Level.A2), ("xxxxx", Level.B2), ("xxxxxxx", None)]
    sums = totals(LENGTH, [Sample("", text, (), Level.A2, source) for text, source in rows])
    assert {gap: (score.score, score.rows) for gap, [score] in sums.by_gap().items()} == {
        0: (2, 2),
        2: (5, 1),
    }
    assert sums.overall()[0].score == 4
