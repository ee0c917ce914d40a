from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.rules.analyser import analyse
from levelmill.rules.blocks import align
from levelmill.rules.burden import burden
from levelmill.rules.levels import Level
from levelmill.rules.words import default_word_list, grade


def test_splits_and_merges_are_found():
    source = "The bridge, built in 1900, fell down. A dog barked. It woke the farmer."
    rewrite = "The bridge was built in 1900. It fell down. The farmer woke when a dog barked."
    assert [(block.first, block.stop, block.rewrite) for block in align(source, rewrite)] == [
        (0, 1, "The bridge was built in 1900. It fell down."),
        (1, 3, "The farmer woke when a dog barked."),
    ]


SENTENCES = ["The dog ran home.", "A bridge fell.", "Was it late?", "Nobody paid the farmer!"]
TEXTS = st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=9).map(" ".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS, TEXTS)
def test_blocks_hold_all_of_both_texts_in_order(source, rewrite):
    blocks = align(source, rewrite)
    assert " ".join(block.source for block in blocks) == source
    assert " ".join(block.rewrite for block in blocks) == rewrite
    assert [block.first for block in blocks] == [0, *(block.stop for block in blocks[:-1])]


def test_burden_falls_with_easier_words_and_shorter_sentences():
    texts = [
        "We purchased some food at the shop in the town, and then we all went home to eat it.",
        "We bought some food at the shop in the town, and then we all went home to eat it.",
        "We bought some food at the shop in the town. Then we all went home to eat it.",
    ]
    hard, reworded, split = (burden(t, grade(analyse(t), default_word_list()), Level.A2) for t in texts)
    assert hard > reworded > split
