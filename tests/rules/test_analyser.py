import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.rules.analyser import analyse


def tokens(text):
    return [token for sentence in analyse(text) for token in sentence.tokens]


@pytest.mark.parametrize(
    ("text", "word", "lemma", "xpos"),
    [
        ("She saw the saw.", "saw", "see", "VBD"),
        ("They will book a room.", "book", "book", "VB"),
        ("The book is here.", "book", "book", "NN"),
        ("He has written twice.", "written", "write", "VBN"),
        ("The children won't come.", "children", "child", "NNS"),
        ("The children won't come.", "wo", "will", "MD"),
        ("It’s a bigger house.", "bigger", "big", "JJR"),
        ("It’s a bigger house.", "’s", "be", "VBZ"),
        ("We sold twenty-five podcasts.", "twenty-five", "twenty-five", "CD"),
        ("We sold twenty-five podcasts.", "podcasts", "podcast", "NNS"),
    ],
)
def test_lemmas_and_tags_follow_the_context(text, word, lemma, xpos):
    token = next(token for token in tokens(text) if token.text == word)
    assert (token.lemma, token.xpos) == (lemma, xpos)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Oslo is cold. Winter is long in Norway.", ["Oslo", "Norway"]),
        ("Smartphones are costly. Underutilised rooms are too.", []),
        ("Baker left. I had warned Baker.", ["Baker", "Baker"]),
        ("Dan met Jo. Jack left. Cats stayed.", ["Dan", "Jo", "Jack"]),
        ("New York never sleeps.", ["New", "York"]),
        ('O\'Neill said, "Leave now."', ["O'Neill"]),
        ("Sustainable Procurement Guidelines", []),
    ],
)
def test_names(text, names):
    assert [token.text for token in tokens(text) if token.is_name] == names


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=60) | st.text("aAnt1 .,'’-@/", max_size=40))
def test_tokens_cover_the_text_at_their_offsets(text):
    found = tokens(text)
    assert all(text[token.start : token.end] == token.text for token in found)
    assert "".join(token.text for token in found) == "".join(text.split())
