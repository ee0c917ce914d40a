import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.rules.analyser import analyse
from levelmill.rules.proposals import openings_for_split, take_splits
from levelmill.rules.rewriting.fronted import split_fronted
from levelmill.rules.sentences import word_set


@pytest.mark.parametrize(
    ("sentence", "openings"),
    [
        ("The mill closed in May, leaving ten people with no work.", ["The mill closed in May."]),
        ("The mill closed in May, but its shop stayed open all year.", ["The mill closed in May. But"]),
        ("We saw nine new flats, two of which were far too small.", ["We saw nine new flats. Two of them"]),
        ("The team has found a tunnel that runs under the old town.", ["The team has found a tunnel."]),
        # The clause says which tunnel, or lies inside a wish, a condition or a report.
        ("The team has found the tunnel that runs under the old town.", []),
        ("The team wants to find a tunnel that runs under the old town.", []),
        ("If it rains, we stay at home and play cards all day.", []),
        ("She claims the mill closed in May and left ten people with no work.", []),
        # The main clause goes on after the aside, or has not begun.
        ("They left for fear that the guards, who had seen them, might shoot.", []),
        ("With the case against him still open, the mayor chose not to stand.", []),
        ("They got the ball on their own 24-yard line in the rain.", []),
        ("This has meant both the court and the national judges have had to act.", []),
        ("They have many cells that, like those of other fish, are made from one gene.", []),
        ("Most of the sea was dry land, mainly because the water was much lower.", []),
        ("The firm has half of its staff – most of them young – on these terms.", []),
        ("Did the mill close in May, leaving ten people with no work?", []),
    ],
)
def test_a_sentence_is_ended_early_only_after_a_whole_statement(sentence, openings):
    assert openings_for_split(sentence) == openings


MILL = "The mill closed in May, leaving ten people with no work."
LAKE = "Every year the town holds a race, which the school uses to raise money."
SHOP = "Rossi opened a small bakery, and soon sold bread all over town."


@pytest.mark.parametrize(
    ("source", "rewrite", "taken"),
    [
        (MILL, "The mill closed in May. This left ten people with no work.", True),
        (LAKE, "Every year the town holds a race. The school uses it to raise money.", True),
        (SHOP, "Rossi opened a small bakery. Rossi soon sold bread all over town.", True),
        (MILL, "The mill closed in May. This might leave ten people with no work.", False),
        (MILL, "The mill closed in May. This did not leave ten people with no work.", False),
        (MILL, "The mill closed in May. Leaving ten people with no work.", False),
        (MILL, "The mill closed in May. The fire left ten people with no work.", False),
        (MILL, "The mill closed in May.", False),
        (MILL, "", False),
        (SHOP, "Rossi opened a small bakery. He soon sold bread all over town.", False),
        (SHOP, "Rossi opened a small bakery. This soon sold bread all over town.", False),
        (SHOP, "Rossi opened a small bakery. We soon sold bread all over town.", False),
    ],
)
def test_a_joint_is_taken_only_if_it_adds_no_fact(source, rewrite, taken):
    assert take_splits(source, rewrite, source) == (rewrite if taken else source)


def test_the_paragraph_may_settle_a_pronoun():
    rewrite = "Rossi opened a small bakery. She soon sold bread all over town."
    assert take_splits(SHOP, rewrite, f"{SHOP} Her son helped.") == rewrite


@pytest.mark.parametrize(
    ("sentence", "split"),
    [
        (
            "Although the road was shut, we went by car, bus and train.",
            "The road was shut. But we went by car, bus and train.",
        ),
        (
            "After the old king was gone, his son took the throne.",
            "The old king was gone. After that, his son took the throne.",
        ),
        ("When the water is very hot, you add the rice.", None),
        ("Because of the heavy rain, we stayed at home.", None),
        ("Although she was very tired, Maria took the train.", None),
    ],
)
def test_an_opening_clause_is_split_off_where_a_link_says_the_same(sentence, split):
    assert split_fronted(analyse(sentence)[0]) == (split or sentence)


WORDS = sorted(word_set('The mill closed was a , . and but which who of in leaving This he not ; - " ( ) 24'))
TEXTS = st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS, TEXTS, TEXTS)
def test_no_reply_crashes_it_or_changes_a_number(start, end, joint):
    source = f"The mill closed in {start} {end} today."
    for opening in [*openings_for_split(source), ""]:
        assert take_splits(source, f"{opening} {joint} {end} today.", source).count("24") >= source.count(
            "24"
        )


def test_a_participle_is_not_given_to_the_wrong_subject():
    source = "Mr Ray looked at the biggest horse, kicking at the ground with its hooves."
    rewrite = "Mr Ray looked at the biggest horse. He kicked at the ground with its hooves."
    assert take_splits(source, rewrite, source) == source
