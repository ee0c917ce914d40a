from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.corpus.documents import cut, markup

LONG = "This sentence goes on for a good while, " * 4 + "and then it stops."


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        ("One. Two.", ["One. Two."]),
        ("First one.\r\n\r\nSecond one.", ["First one.", "Second one."]),
        ("A line that is wrapped by\nHand and ends right here.\nThen one more follows.", 1),
        (f"{LONG}\n{LONG}", [LONG, LONG]),
        (f"A title\n{LONG}", ["A title", LONG]),
        ("\tAn indented paragraph.\n\n    And another.", ["An indented paragraph.", "And another."]),
        (
            "# Head\n\n1. First item.\n2. Second\n   item.\n\n> Quoted\n> words.",
            ["First item.", "Second item.", "Quoted words."],
        ),
        ("• One thing.\n• Another thing.", ["One thing.", "Another thing."]),
        ("```\ncode here.\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n    x = f(1)\n", []),
    ],
)
def test_prose_is_found_and_the_rest_left_alone(text, passages):
    found = [passage.text for passage in cut(text, 250)]
    assert passages in (found, len(found))


def test_a_long_paragraph_is_cut_at_sentences_into_even_runs():
    passages = cut("The dog ran to the park. " * 50, 250)
    assert [len(passage.text.split()) for passage in passages] == [150, 150]


def test_markup_is_listed():
    assert markup("See [the guide](a.md), run `ls -l` or visit https://example.org/x.") == [
        "[the guide](a.md)",
        "`ls -l`",
        "https://example.org/x",
    ]


PIECES = [
    "Word",
    "word",
    ". ",
    " ",
    "\n",
    "\r\n",
    "\r",
    "\n\n",
    "- ",
    "> ",
    "# ",
    "\t",
    "    ",
    "```",
    "•",
    "\0",
    "\xa0",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=40).map("".join))
def test_passages_are_ordered_and_match_their_offsets(text):
    passages = cut(text, 5)
    assert all(one.end <= other.start for one, other in pairwise(passages))
    for passage in passages:
        assert passage.text
        assert (
            passage.text.replace(">", "").split()
            == text[passage.start : passage.end].replace(">", "").split()
        )
