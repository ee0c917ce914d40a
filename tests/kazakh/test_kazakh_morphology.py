import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.kazakh.mining.complexity import score_word
from levelmill.kazakh.morphology.analysis import Stems, analyse, prior, readings
from levelmill.kazakh.morphology.closed import FIXED
from levelmill.kazakh.morphology.learning import learn_stems
from levelmill.kazakh.settings import WordSettings

STEMS = Stems(
    dict.fromkeys(["бала", "кітап", "мектеп", "халық", "ауыз", "үй", "қыз", "рөль", "ақш"], 30.0),
    dict.fromkeys(["оқы", "қой", "тап", "жаз", "кел", "сөйле"], 9.0),
)


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("балаларымыздан", "бала лар ымыз дан"),
        ("мектептеріндегі", "мектеп тер і ндегі"),
        ("қызбен", "қыз бен"),
        ("үйіме", "үй ім е"),
        ("кітабы", "кітап ы"),
        ("халқына", "халық ы на"),
        ("аузынан", "ауыз ы нан"),
        ("рөлі", "рөль і"),
        ("оқиды", "оқы й ды"),
        ("оқу", "оқы у"),
        ("қояды", "қой а ды"),
        ("тауып", "тап ып"),
        ("жазылмағандықтан", "жаз ыл ма ғандық тан"),
        ("келмесеңіз", "кел ме се ңіз"),
        ("сөйлейтіндер", "сөйле йтін дер"),
        ("ақш-тың", "ақш тың"),
        ("оған", "ол ған"),
        ("үшін", "үшін"),
    ],
)
def test_analysis(word, parts):
    stem, suffixes = analyse(word, STEMS)
    assert [stem, *suffixes] == parts.split()


@pytest.mark.parametrize("word", ["балалер", "балатар", "баладар", "баладанлар", "балаыны"])
def test_harmony_assimilation_and_order_are_enforced(word):
    assert "бала" not in {stem for stem, reading in readings(word) if not reading.verb}


def test_stems_are_learned_from_their_forms():
    forms = [
        "қаланың",
        "қалаға",
        "қалалар",
        "қалалары",
        "қалаларда",
        "қаласы",
        "қалада",
        "қарындаш",
        "қарындаштар",
    ]
    stems = learn_stems([*forms, "қарындашы", "қарындашқа"])
    assert {analyse(word, stems).stem for word in [*forms[:7], "қалаларымыздан"]} == {"қала"}
    assert analyse("қарындаш", stems) == ("қарындаш", ())


def test_a_listed_stem_is_used_and_known():
    word = "сардары"
    assert not score_word(word, 1, learn_stems([word]), WordSettings()).known
    assert score_word(word, 1, learn_stems([word], {"сардар"}), WordSettings()) == ("сардар", ("ы",), 1, True)


def test_score_rises_with_suffixes_and_falls_with_count():
    def score(word, count):
        return score_word(word, count, STEMS, WordSettings()).score

    assert score("бала", 100) < score("бала", 5) < score("балаларға", 5) < score("фрзкл", 1) == 5


@given(
    st.lists(st.sampled_from(["ба", "ла", "р", "ы", "н", "ді", "ғ", "у", "ь", "-", "я", "тер"]), max_size=9)
)
@settings(derandomize=True, deadline=None, max_examples=200)
def test_the_quick_analysis_is_the_best_reading(pieces):
    word = "".join(pieces)
    scores = {}
    for stem, reading in readings(word):
        evidence = (STEMS.verbs if reading.verb else STEMS.nouns).get(stem, 0)
        scores[reading.probability * (evidence + prior(stem, reading.verb))] = stem.rstrip("-")
    if word not in FIXED:
        assert analyse(word, STEMS).stem == (scores[max(scores)] if scores else word.rstrip("-"))
