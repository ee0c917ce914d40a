import pytest
from levelmill.rules.analyser import analyse
from levelmill.rules.levels import Level
from levelmill.rules.rewriting import candidates, shortest_clause, split_sentence, strip_clauses, trim
from levelmill.rules.tokens import Sentence, Token

BRIDGE = "The bridge, which was built in 1890, fell into the river."
LONG = "The town grew quickly after the war, but the port was closed, which made many people angry."


def light(text):
    (sentence,) = analyse(text)
    return sentence


def tree(rows):
    """A parsed sentence from `word/Penn tag/head/relation` entries."""
    text, tokens = "", []
    for word, xpos, head, deprel in (row.split("/") for row in rows.split()):
        text += " " * (bool(text) and word not in ",.")
        upos = {"VB": "VERB", "NN": "NOUN", "PR": "PRON"}.get(xpos[:2], "X")
        span = (len(text), len(text) + len(word))
        tokens.append(Token(word, word.lower(), upos, xpos, *span, False, int(head), deprel))
        text += word
    return Sentence(text, 0, len(text), tuple(tokens))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The rain was heavy, and the river rose fast.", "The rain was heavy. The river rose fast."),
        ("The rain was heavy; however, we went out.", "The rain was heavy. However, we went out."),
        ("Although the rain was heavy, we went out.", "The rain was heavy. But we went out."),
        ("The road is wet because the river is high.", "The road is wet. This is because the river is high."),
        ("She met Ann Lee, who was a good doctor.", "She met Ann Lee. Ann Lee was a good doctor."),
        (BRIDGE, "The bridge was built in 1890. The bridge fell into the river."),
        (LONG, "The town grew quickly after the war. But the port was closed. This made many people angry."),
    ],
)
def test_splitting_without_a_parse(text, expected):
    assert split_sentence(light(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "If the rain is heavy, the river rises, and the road is closed.",
        "He said the rain was heavy, and the road was closed.",
        "They sold the house, the car, and the money raised by the sale.",
        "They did not leave the town because the river was high.",
        "She met the son of Ann Lee, who was a good doctor.",
        "Although he was very ill, John went to work.",
        'He wrote "the rain was heavy, and the road was closed" on it.',
        "The match was stopped due to the heavy rain that fell on the town all night.",
        "Was the rain heavy, and was the road closed?",
    ],
)
def test_a_cut_that_could_change_a_fact_or_leave_a_fragment_is_not_made(text):
    assert split_sentence(light(text)) == text


def test_only_optional_clauses_are_stripped():
    assert strip_clauses(light(BRIDGE)) == "The bridge fell into the river."
    assert strip_clauses(light("Although the rain was heavy, we went out.")) == "We went out."
    for text in (
        "The people who live here are kind to us.",
        "We will go out unless the rain is heavy.",
        "Although the others went out, we did not.",
    ):
        assert strip_clauses(light(text)) == text


def test_the_shortest_clause_is_a_sentence():
    text = "The rain was very heavy all night, and the river rose fast."
    assert shortest_clause(light(text)) == "The river rose fast."


def test_trimming_drops_whole_clauses_from_the_end_even_if_the_budget_is_missed():
    assert trim(light(LONG), 17) == LONG
    assert trim(light(LONG), 12) == "The town grew quickly after the war, but the port was closed."
    assert trim(light(LONG), 3) == "The town grew quickly after the war."


def test_a_parse_allows_cuts_that_the_light_analyser_does_not():
    sentence = tree(
        """She/PRP/2/nsubj sold/VBD/0/root cars/NNS/2/obj and/CC/5/cc bought/VBD/2/conj
        old/JJ/7/amod boats/NNS/5/obj ././2/punct"""
    )
    assert split_sentence(sentence) == "She sold cars. She bought old boats."
    assert split_sentence(light(sentence.text)) == sentence.text


def test_a_relative_clause_leaves_no_comma_between_an_inner_subject_and_its_verb():
    sentence = tree(
        """We/PRP/2/nsubj know/VBP/0/root boats/NNS/8/nsubj ,/,/6/punct which/WDT/6/nsubj
        leak/VBP/3/acl:relcl ,/,/3/punct sink/VBP/2/ccomp ././2/punct"""
    )
    assert strip_clauses(sentence) == "We know boats sink."


def test_rules_combine_over_every_sentence_but_those_inside_a_quotation():
    quoted = '"It is late. We purchased numerous boats. Go home."'.replace("late", "late" + " and dark" * 20)
    text = f"The rain was heavy, and numerous roads were closed. {quoted} We purchased twelve boats."
    made = candidates(text, analyse(text), Level.A1, budget=8, part_budget=8)
    expected = f"The rain was heavy. Many roads were closed. {quoted} We bought 12 boats."
    assert made[expected] == "split+replace+numbers"
    assert text not in made
