import pytest
from levelmill.rules.analyser import analyse
from levelmill.rules.rewriting.trailing import split_trailing


def split(text):
    (sentence,) = analyse(text)
    return split_trailing(sentence)


@pytest.mark.parametrize(
    ("main", "link", "opening", "rest"),
    [
        ("The school closed its doors on Monday", " because of", "This was because of", "the snow"),
        ("The nets have a very wide mesh", " in order to", "The aim is to", "let small fish through"),
        ("The roads are full of deep holes", ", especially", "This is especially true", "in the north"),
        ("The farm has several kinds of fruit", ", such as", "Examples are", "figs, plums and pears"),
        ("The town built a wall in 1874", ", after", "This was after", "the sea had taken a street"),
    ],
)
def test_a_closing_phrase_becomes_a_sentence(main, link, opening, rest):
    assert split(f"{main}{link} {rest}.") == f"{main}. {opening} {rest}."


@pytest.mark.parametrize(
    "text",
    [
        "The school did not close its doors because of the snow.",
        "She says the school closed its doors because of the snow.",
        "The school may close its doors on Monday because of the snow.",
        "The scans were given to them 45 minutes after they had eaten.",
        "The term is now often used in invitations, such as to weddings and parties.",
        "The town has several old buildings, including a mill, but they are closed.",
        'The sign on the old door is "closed all week because of the snow".',
    ],
)
def test_a_phrase_that_limits_its_sentence_stays(text):
    assert split(text) == text
