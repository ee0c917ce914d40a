from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.rules.sentences import Abbreviations, sentence_spans, split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "It rained.|We stayed in!|Did you?",
        "Dr. Lee met Mrs. J. K. Park at 3.30 on Jan. 5.|They talked.",
        "She moved to the U.S.|Her brother joined the U.S. Army.",
        "Pick a fruit, e.g. Kiwi, from Fig. 2.|He said no.|Nobody minded.",
        "We bought pens, ink, etc.|Then we left.",
        'He shouted, "Stop. Come back!"|She ran on.',
        "“Why?” she asked.|‘It’s late. Go home,’ he said.",
        "The plan failed (it was late. It was costly).|We tried again.",
        "Well... maybe not.|I waited...|Nothing came.",
        "It cost $4.50 at example.com.|iPhones cost more.",
        "It fell in 1204.[3]|The city never recovered.",
        'The board is 5" wide.|The nail is 2" long.',
        "A bracket (never closed.|It does no harm.",
    ],
)
def test_cuts_only_between_sentences(marked):
    assert split_sentences(marked.replace("|", " ")) == marked.split("|")


@pytest.mark.parametrize(
    "marked",
    [
        "Tom has a bike.|He rides it.|Sam walks on Sunday.|I run!|Do you?",
        'She said "no".|Then Dr.Lee left in 2019.|“Why?” we asked.',
        "Олар өздері тапты.|Аудан әкімдігі қолдады.",
        "Pass a torch.Tensor to it.",
        "See example.com/a.The or write to ann.The@example.com about it.",
    ],
)
def test_a_missing_space_does_not_join_sentences_and_code_is_not_cut(marked):
    assert split_sentences(marked.replace("|", "")) == marked.split("|")


def test_text_in_lower_case_is_cut_as_it_would_be_with_capitals():
    text = 'Dr. Lee came at 9 a.m. in a car. "Why?" we asked. Was it far? It was approx. ten miles.'
    assert split_sentences(text.lower()) == [sentence.lower() for sentence in split_sentences(text)]


def test_blank_lines_and_list_items_end_a_sentence_but_wrapped_lines_do_not():
    text = "Heading\n\nA wrapped\nline:\n1. First item\n- second item"
    assert split_sentences(text) == ["Heading", "A wrapped\nline:", "1. First item", "- second item"]


def test_a_long_quotation_is_cut():
    assert len(split_sentences('"' + "We shall go on to the very end. " * 10 + 'Yes."')) == 11


def test_another_language_brings_its_own_abbreviations():
    kazakh = Abbreviations(frozenset({"проф"}), frozenset(), frozenset(), frozenset())
    assert split_sentences("Проф. Ә. Асан келді. Ол сөйледі.", kazakh) == [
        "Проф. Ә. Асан келді.",
        "Ол сөйледі.",
    ]


@settings(derandomize=True, deadline=None)
@given(st.text("aA1 .!?\n\"'()“”…", max_size=60))
def test_spans_are_ordered_and_lose_only_white_space(text):
    spans = sentence_spans(text)
    assert all(one[1] < other[0] for one, other in pairwise(spans))
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
