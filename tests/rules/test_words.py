import pickle

import pytest
from levelmill.rules.analyser import analyse
from levelmill.rules.levels import Level
from levelmill.rules.words import WordList, default_word_list, grade


def vocabulary(text):
    return grade(analyse(text), default_word_list())


@pytest.mark.parametrize(
    "text",
    [
        "The children went home and ate the biggest chocolate cakes.",
        "Hello, I can't come, she won’t go, and they've left. We cannot stay.",
        "My favourite neighbour realised the theatre's colour was grey.",
        "Sometimes a well-known, middle-sized website sends an e-mail.",
        "Ms. Przybylski paid 4,200 dollars for forty-two in Ouagadougou on the 23rd.",
    ],
)
def test_everyday_words_names_and_numbers_are_not_hard(text):
    assert vocabulary(text).above(Level.A2) == ()


def test_hard_words_are_distinct_as_written_and_in_order():
    graded = vocabulary("Ubiquitous cars exacerbated the ubiquitous noise.")
    assert graded.above(Level.B1) == ("Ubiquitous", "exacerbated")
    assert (graded.words, graded.share_above(Level.B1)) == (6, 0.5)
    assert pickle.loads(pickle.dumps(graded)) == graded


def test_an_empty_text_has_no_hard_share():
    assert vocabulary("").share_above(Level.A1) == 0


def test_another_list_grades_inflections_by_their_lemma():
    words = WordList({"the": Level.A1, "cat": Level.C1}.get)
    assert grade(analyse("The cats"), words).graded == (("cats", Level.C1),)


@pytest.mark.parametrize(
    "word",
    ["lessee", "liable", "expenditure", "notwithstanding", "hypertension", "impair", "comply", "xeriscaping"],
)
def test_formal_and_unknown_words_are_hard_at_b1(word):
    assert vocabulary(f"It is the {word}.").above(Level.B1) == (word,)


@pytest.mark.parametrize(
    ("text", "hard"),
    [
        ("They called it off, and we put up with it.", ("called it off", "put up with")),
        ("She bit her tongue.", ("bit her tongue",)),
        ("We saw a bear with a fish.", ()),
        ("The Lessee must write to the Home Office.", ("Lessee",)),
        ("tom and maria went to paris.", ()),
        ("He spoke shyly and rudely.", ()),
    ],
)
def test_phrases_defined_terms_and_derived_words(text, hard):
    assert vocabulary(text).above(Level.B1) == hard
