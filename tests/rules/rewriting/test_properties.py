"""No rule crashes, empties a sentence or unbalances its quotations and brackets, on any text or tree."""

from dataclasses import replace
from functools import partial

from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.rules import rewriting
from levelmill.rules.analyser import analyse
from levelmill.rules.levels import Level
from support.treebank import gold_sentences

RULES = (
    partial(rewriting.replace_words, target=Level.A1),
    rewriting.normalise_numbers,
    rewriting.strip_clauses,
    rewriting.shortest_clause,
    partial(rewriting.trim, budget=4),
    rewriting.split_sentence,
)
PAIRS = ("()", "[]", "“”", '""', "«»")
RELATIONS = ("nsubj", "conj", "advcl", "acl:relcl", "cc", "obj", "aux", "parataxis", "expl")

clauses = st.sampled_from(
    [
        "we purchased an automobile",
        "the rain was heavy",
        "she is in the U.S.",
        "it has twelve rooms",
        "he did",
    ]
)
links = st.sampled_from(
    [", and ", "; ", ", but ", " because ", ", although ", ", which is old, ", ", who ", ". "]
)
junk = st.text("aI ,;.'’()[]“”\"-é", max_size=4)
balanced = st.recursive(
    clauses,
    lambda inner: (
        st.tuples(inner, links, inner).map("".join)
        | st.tuples(inner, links, inner, st.sampled_from(PAIRS)).map(
            lambda t: f"{t[0]} {t[3][0]}{t[2]}{t[3][1]}"
        )
        | st.tuples(inner, st.sampled_from(PAIRS)).map(lambda t: t[1][0] + t[0] + t[1][1])
    ),
    max_leaves=6,
)
openings = st.sampled_from(["", "Although ", "The bridge, which is old, fell and "])
messy = st.lists(clauses | links | junk, max_size=10).map("".join)
texts = st.tuples(openings, balanced | messy).map(lambda parts: "".join(parts) + ".")


def imbalance(text):
    return [text.count(a) % 2 if a == b else text.count(a) - text.count(b) for a, b in PAIRS]


def check(sentence):
    combined = rewriting.candidates(
        " " * sentence.start + sentence.text, [sentence], Level.A1, budget=4, part_budget=4
    )
    for output in (*(rule(sentence) for rule in RULES), *combined):
        assert output.strip()
        for before, after in zip(imbalance(sentence.text), imbalance(output), strict=True):
            assert after in (0, before), (sentence.text, output)


@settings(derandomize=True, max_examples=250, deadline=None)
@given(texts)
def test_on_any_text(text):
    for sentence in analyse(text):
        check(sentence)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(texts, st.randoms(use_true_random=True))
def test_on_any_tree_however_wrong(text, random):
    for sentence in analyse(text):
        order = random.sample(range(len(sentence.tokens)), len(sentence.tokens))
        heads = {at: random.choice(order[:rank]) + 1 if rank else 0 for rank, at in enumerate(order)}
        tokens = (
            replace(t, head=heads[at], deprel=random.choice(RELATIONS))
            for at, t in enumerate(sentence.tokens)
        )
        check(replace(sentence, tokens=tuple(tokens)))


def test_on_gold_trees(public_data):
    sentences = gold_sentences(public_data / "ud" / "en_ewt-ud-dev.conllu", 400)
    for sentence in sentences:
        check(sentence)
    assert sum(rewriting.split_sentence(sentence) != sentence.text for sentence in sentences) > 15
