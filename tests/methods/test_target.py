import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.methods.item import Draft, Item
from levelmill.methods.settings import MethodSettings, VerdictSettings
from levelmill.methods.target import as_rated, hard_sentences, is_simple, missed_by
from levelmill.models.cefr.builtin import BuiltinClassifier
from levelmill.rules.analyser import analyse
from levelmill.rules.levels import Level, Rating
from levelmill.rules.outcomes import Reason
from levelmill.rules.words import default_word_list, grade

EASY = Rating(Level.A1, 0.0)
LONG = "We went to the shop and " * 5 + "then we went home."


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


def test_hard_words_that_crowd_one_sentence_keep_a_long_easy_text_from_its_level():
    easy = "We went to the shop and then we went home. " * 9
    source = item(f"{easy}Failure to comply may result in prosecution.")
    assert draft(source).miss == Reason.HARD_WORDS
    assert [each.words for each in hard_sentences(source)] == [("comply", "result in", "prosecution")]
    assert is_simple(item(f"{easy}You must comply. They talked of prosecution."))


def test_a_source_near_the_line_is_rewritten_though_a_rewrite_there_is_accepted():
    source = item("It rained. We stayed in.", rating=Rating(Level.B1, 2.45))
    assert not is_simple(source)
    assert hard_sentences(source)
    assert draft(source).miss is None
    assert hard_sentences(source, draft(source)) == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Failure to comply may result in prosecution.", False),
        ("The lessee is liable for any breach.", False),
        ("If you do not follow the rules, you may have to go to court.", True),
    ],
)
def test_notices_at_b1_with_the_built_in_classifier(text, expected):
    assert is_simple(item(text, rating=BuiltinClassifier.load().rate([text])[0])) == expected


def test_the_classifier_does_not_see_a_kept_term():
    rated = as_rated(
        "Inhalers help. Use an insulin pen.", VerdictSettings(keep=("inhaler", "insulin pen", ""))
    )
    assert rated == "Thing help. Use an thing."


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.sampled_from(["the cat", "sat on it", "and we", "lease", "lessee", "(a cat)", ". We"]), min_size=1
    ),
    st.sampled_from(Level),
    st.floats(0, 5),
)
def test_the_hard_sentences_agree_with_the_decision(words, target, score):
    source = item("It " + " ".join(words), target, Rating(Level(int(score + 0.5)), score))
    rewrite = draft(source)
    assert is_simple(source) == (not hard_sentences(source))
    assert (rewrite.miss is None) == (not hard_sentences(source, rewrite))
    assert rewrite.miss is None or not is_simple(source)
