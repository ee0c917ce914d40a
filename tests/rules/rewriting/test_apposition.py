import pytest
from levelmill.rules.analyser import analyse
from levelmill.rules.rewriting.apposition import split_apposition


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ann Lee, a nurse from Hull, spoke first.", "Ann Lee was a nurse from Hull. Ann Lee spoke first."),
        (
            "Zorbex, the biggest local firm, makes glass.",
            "Zorbex is the biggest local firm. Zorbex makes glass.",
        ),
        ("Ann Lee, the oldest nurse, and Tom spoke first.", None),
        ("In Hull, the biggest port, prices rose again.", None),
        ("Ann Lee, a nurse from Hull, has died at 90.", None),
        ("Zorbex, a big local firm, owned by Ann Lee, makes glass.", None),
    ],
)
def test_an_aside_about_a_name_becomes_a_sentence(text, expected):
    (sentence,) = analyse(text)
    assert split_apposition(sentence) == (expected or text)
