import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.models.cefr import load_classifier
from levelmill.models.cefr.builtin import BuiltinClassifier
from levelmill.models.settings import ClassifierSettings
from levelmill.rules.levels import Level

# Model-written and model-labelled, and not among the texts that the weights are fitted on.
TEXTS = {
    Level.A1: "I am Kim. I am nine. I have a red bag. My dad has a big car. We go to the zoo. I like the "
    '"monkeys". It\'s fun!',
    Level.A2: "Salt is very cheap today, but long ago it cost a lot of money. People needed it because it "
    'keeps meat fresh. They called it "white gold". Some towns became rich because they sold it. Now doctors '
    "say that we shouldn't eat too much of it.",
    Level.B1: 'Although salt is cheap today, it used to be so valuable that people called it "white gold". '
    "Before fridges were invented, it was the only way to keep meat fresh during the winter. Towns that "
    "produced it often became rich. These days, doctors warn that most of us don't realise how much we eat.",
    Level.B2: "Before refrigeration, salt was the principal means of preserving food, which explains why "
    'governments were so eager to tax this "white gold". Such taxes were deeply unpopular and sometimes led '
    "to riots. Today the concern isn't a shortage but the damage it can do to our health.",
    Level.C1: 'Indispensable as a preservative, "white gold" lent itself to state monopolies, whose burden '
    "fell disproportionately on the poor. The resentment they provoked wasn't easily contained, and "
    "historians have long regarded it as a catalyst for revolution. Only with industrial extraction did the "
    "commodity lose its strategic significance.",
    Level.C2: 'The "gabelle", that most execrated of fiscal exactions, epitomised the capricious rapacity of '
    "a moribund polity whose labyrinthine exemptions engendered an endemic contraband. Its abrogation "
    "wasn't so much a magnanimous concession as a belated acknowledgement of administrative impotence. "
    "Subsequent regimes, no less impecunious, resuscitated the impost with unseemly alacrity.",
}
each_text = pytest.mark.parametrize("text", TEXTS.values(), ids=[level.name for level in TEXTS])


@pytest.fixture(scope="module")
def classifier():
    return load_classifier(ClassifierSettings(), "cpu")


def score(classifier, text):
    return classifier.rate([text])[0].score


def test_the_six_levels_come_out_in_order_and_near_their_labels(classifier):
    ratings = classifier.rate(list(TEXTS.values()))
    scores = [rating.score for rating in ratings]
    assert scores == sorted(scores)
    assert all(abs(rating.level - level) <= 1 for rating, level in zip(ratings, TEXTS, strict=True))
    assert [ratings[i].level for i in (0, 1, 3, 5)] == [Level.A1, Level.A2, Level.B2, Level.C2]


@pytest.mark.parametrize(
    ("sentence", "lowest", "highest"),
    [
        ("I like my dog.", Level.A1, Level.A1),
        ("Many people visit the town in summer.", Level.A1, Level.A2),
        ("The bridge was closed after engineers found that it had been damaged.", Level.A2, Level.B1),
        (
            "Notwithstanding pervasive scepticism, the paradigm retained its epistemic hegemony.",
            Level.C1,
            Level.C2,
        ),
    ],
)
def test_single_sentences(classifier, sentence, lowest, highest):
    assert lowest <= classifier.rate([sentence])[0].level <= highest


@each_text
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda text: " ".join([text] * 12), id="repeated"),
        pytest.param(lambda text: textwrap.fill(text, 24), id="wrapped"),
        pytest.param(lambda text: text.replace(". ", ".\r\n\r\n"), id="a paragraph per sentence"),
        pytest.param(lambda text: "- " + text.replace(". ", ".\n- "), id="bullets"),
        pytest.param(
            lambda text: text.replace(' "', " “").replace('"', "”").replace("'", "’"), id="curly quotes"
        ),
        pytest.param(lambda text: text.replace('"', "'"), id="single quotes"),
        pytest.param(lambda text: text.replace('"', "**"), id="bold"),
        pytest.param(lambda text: f"\ufeff\t{text}  \n", id="byte-order mark"),
        pytest.param(lambda text: text.replace(",", " ,").replace("n't", " n't"), id="tokenised"),
        pytest.param(lambda text: text.replace(". ", "."), id="glued"),
        pytest.param(str.lower, id="lower case"),
    ],
)
def test_length_and_formatting_change_nothing(classifier, text, change):
    assert score(classifier, change(text)) == pytest.approx(score(classifier, text))


@each_text
def test_the_case_of_a_heading_changes_nothing(classifier, text):
    headings = ["A short history of salt", "A Short History of Salt", "# A SHORT HISTORY OF SALT"]
    assert len(set(classifier.rate([f"{heading}\n\n{text}" for heading in headings]))) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Tom has a red bike. He rides it to school. His friend Sam walks. They meet at the gate. Then "
        "they go to class. They like their teacher. After school they play in the park.",
        "My mum is a cook. She works in a small shop. She makes bread and cakes. I help her on Sunday. "
        "We get up early. I like the warm bread. My dad likes the cakes.",
    ],
)
def test_a_first_story_is_a1_however_it_is_typed(classifier, text):
    typed = [text, text.lower(), text.upper(), text.replace(". ", ".")]
    assert {rating.level for rating in classifier.rate(typed)} == {Level.A1}


def test_names_and_figures_are_not_hard_words(classifier):
    story = "{0} was born in {1} in {2}. Later {0} moved to a big city. About {3} people live there now."
    short = story.format("Tom", "Leeds", "1950", "500")
    long = story.format("Krzysztof Szczepański", "Ouagadougou", "1387", "12,345,678")
    assert classifier.rate([long])[0].level <= Level.A2
    assert score(classifier, long) == pytest.approx(score(classifier, short), abs=0.25)


def test_the_end_of_a_long_document_counts(classifier):
    easy = " ".join(f"I have {number} red pens at home." for number in range(300))
    hard = " ".join(TEXTS[Level.C2].replace(". ", f" in {year}. ") for year in range(1700, 1760))
    assert score(classifier, f"{easy} {hard}") > score(classifier, easy) + 1.5


def test_a_text_without_stops_is_not_easy(classifier):
    assert (
        classifier.rate(["the committee considered whether spending should rise and " * 600])[0].level
        > Level.B1
    )


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(max_size=60) | st.text("aI B.'’\"-*#1\n!(", max_size=30))
def test_any_text_gets_a_score_that_rounds_to_its_level(classifier, text):
    alone, (_, together) = classifier.rate([text])[0], classifier.rate([TEXTS[Level.C1], text])
    assert 0 <= alone.score <= 5
    assert abs(alone.score - alone.level) <= 0.5
    assert alone == together


def test_saved_weights_rate_the_same(classifier, tmp_path):
    classifier.save(tmp_path / "weights.npz")
    again = BuiltinClassifier.load(tmp_path / "weights.npz")
    assert again.revision == classifier.revision
    assert again.rate(list(TEXTS.values())) == classifier.rate(list(TEXTS.values()))


def test_the_weights_still_suit_the_analyser_and_word_list(classifier, public_data):
    lines = (public_data / "cefr/cefr-sp-dev.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines]
    ratings = classifier.rate([row[0] for row in rows])
    agreed = [str(rating.level + 1) in row[1:] for rating, row in zip(ratings, rows, strict=True)]
    assert sum(agreed) / len(agreed) > 0.8, "run scripts/fitting/fit_classifier.py"
