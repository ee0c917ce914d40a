import pytest
from levelmill.methods.item import Draft, Item
from levelmill.methods.settings import MethodSettings
from levelmill.methods.target import hard_sentences, is_simple, missed_by
from levelmill.rules.analyser import analyse
from levelmill.rules.levels import Level, Rating
from levelmill.rules.outcomes import Reason
from levelmill.rules.words import default_word_list, grade

EASY = Rating(Level.A1, 0.0)
LONG = "We went to the shop and " * 6 + "then we went home."


def item(text, target=Level.B1, rating=EASY, keep=()):
    return Item(text, target, rating, grade(analyse(text), default_word_list()), keep, None, MethodSettings())


def draft(source):
    miss = missed_by(source.rating, source.vocabulary, source.target, source.settings.verdict, source.keep)
    return Draft(source.text, 1, source.rating, 1.0, source.vocabulary, miss)


@pytest.mark.parametrize(
    "text",
    [
        "A peninsula is a piece of land with water on three sides. We live on two peninsulas.",
        "This long sleep is called hibernation.",
        "They found soot, a kind of black dust.",
        "You may get oedema (water under the skin).",
        "Doctors saw a bad cut (laceration).",
        '"Prohibited" means not allowed.',
    ],
)
def test_a_term_that_the_text_explains_does_not_count(text):
    assert item(text).vocabulary.above(Level.B1)
    assert is_simple(item(text))


@pytest.mark.parametrize(
    "text",
    [
        "Corrosion is a big problem.",
        "Sepsis is a pernicious illness.",
        "We saw soot, a cat and a dog.",
        "We saw a peninsula (2019).",
    ],
)
def test_a_term_that_only_seems_explained_counts(text):
    assert not is_simple(item(text))


def test_a_kept_term_does_not_count():
    text = "Bring your inhalers and insulin pen."
    assert hard_sentences(item(text, keep=("insulin pen",)))[0].words == ("inhalers",)
    assert is_simple(item(text, keep=("Insulin pen", "inhaler")))


def test_one_long_sentence_keeps_an_easy_text_from_its_level():
    source = item(f"I like cats. {LONG} I like dogs.")
    assert draft(source).miss == Reason.TOO_HARD
    assert [(each.index, each.text, each.too_long) for each in hard_sentences(source)] == [(1, LONG, True)]


def test_a_text_that_only_the_classifier_refuses_has_a_sentence_to_rewrite():
    source = item("It rained. So we did not go out with our friends that day.", rating=Rating(Level.B2, 3.0))
    assert [each.index for each in hard_sentences(source, draft(source))] == [1]


def test_an_easy_text_has_no_hard_sentence():
    source = item("I like cats. I like dogs.")
    assert hard_sentences(source) == hard_sentences(source, draft(source)) == ()
