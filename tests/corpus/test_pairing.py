import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.corpus.pairing import pair_up

SOURCES = [
    "The library will undergo refurbishment in March. Borrowers may retain their books until it reopens.",
    "The swimming pool has extended its hours. Admission remains free for residents.",
    "Parking permits must be renewed annually. Applications are accepted online.",
]
REWRITES = [
    "The library will be repaired in March. You can keep your books until it opens again.",
    "The swimming pool is open longer now. Residents still get in free.",
    "You must renew your parking permit every year. You can apply online.",
]
SOURCE = "\n\n".join(SOURCES)


def rewrites(source, rewrite, max_words=250):
    return [pair.rewrite for pair in pair_up(source, rewrite, max_words)]


@pytest.mark.parametrize("between", ["\n\n", "\r\n\r\n", "\n", " "])
def test_each_paragraph_finds_its_rewrite_however_they_are_parted(between):
    assert rewrites(SOURCE, between.join(REWRITES)) == REWRITES


def test_a_paragraph_may_become_several_or_a_list():
    split = [REWRITES[0].replace(". ", ".\n\n"), "- " + REWRITES[1].replace(". ", ".\n- "), REWRITES[2]]
    assert rewrites(SOURCE, "\n\n".join(split)) == split


@pytest.mark.parametrize("gone", range(3))
def test_a_paragraph_that_was_left_out_has_none(gone):
    kept = [None if number == gone else text for number, text in enumerate(REWRITES)]
    assert rewrites(SOURCE, "\n\n".join(filter(None, kept))) == kept


def test_a_long_paragraph_is_cut_and_so_is_its_rewrite():
    assert rewrites(" ".join(SOURCES[:2]), " ".join(REWRITES[:2]), max_words=20) == REWRITES[:2]


def test_titles_and_code_are_pairs_only_if_they_changed():
    page = "{}\n\n{}\n\n```\nrenew({})\n```\n\n{}\n".format
    source = page("# Opening arrangements", SOURCES[0], 1, SOURCES[1])
    for title in ("# Opening arrangements", ""):
        assert rewrites(source, page(title, REWRITES[0], 1, REWRITES[1])) == REWRITES[:2]
    changed = pair_up(source, page("# When we open", REWRITES[0], 2, REWRITES[1]), 250)
    assert [(pair.rewrite, pair.fixed) for pair in changed[::2]] == [
        ("# When we open", False),
        ("```\nrenew(2)\n```", True),
    ]


@pytest.mark.parametrize("numbered", [True, False])
def test_a_book_of_paragraphs_that_are_all_alike_stays_in_step(numbered):
    old, new = (
        [texts[0].replace("March", str(n * numbered)) for n in range(300)] for texts in (SOURCES, REWRITES)
    )
    assert rewrites("\n\n".join(old), "\n\n".join(new)) == new


def test_an_endless_rewrite_is_not_matched(monkeypatch):
    monkeypatch.setattr("levelmill.corpus.pairing._MOST_SENTENCES", 4)
    assert rewrites(SOURCE, " ".join(REWRITES)) == [" ".join(REWRITES)]


PIECES = st.lists(
    st.sampled_from([*SOURCES, *REWRITES, " ", "\n", "\n\n", "\r", "- ", "```", "# A", "x", "\u2028"])
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(PIECES.map("".join), PIECES.map("".join))
def test_no_word_of_a_rewrite_escapes_the_verdict(source, rewrite):
    pairs = pair_up(source, rewrite, 20)
    edges = [0, *(edge for pair in pairs for edge in (pair.start, pair.end)), len(source)]
    assert edges == sorted(edges)
    unjudged = "".join(rewrite.split())
    for pair in pairs:
        judged = "".join((pair.rewrite or "").split())
        assert judged in unjudged
        unjudged = unjudged.replace(judged, "", 1)
    copied = "".join(source[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    assert not pairs or len(unjudged) <= len("".join(copied.split()))
