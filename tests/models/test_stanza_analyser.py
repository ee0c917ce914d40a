import pytest
from levelmill.actors.lexical import Lexical
from levelmill.models.lexical_settings import LexicalSettings
from levelmill.rules.errors import UsageError
from support.treebank import blocks, gold_sentences, parsed

TREES = """
1-2 Anna's _ _ _ _ _ _ _ _
1 Anna Anna PROPN NNP _ 4 nmod:poss _ _
2 's 's PART POS _ 1 case _ _
3 Polish Polish ADJ JJ _ 4 amod _ _
4 cats cat NOUN NNS _ 5 nsubj _ _
5 slept sleep VERB VBD _ 0 root _ SpaceAfter=No
6 . . PUNCT . _ 5 punct _ _

1 I I PRON PRP _ 2 nsubj _ _
2-3 didn't _ _ _ _ _ _ _ _
2 did do AUX VBD _ 0 root _ _
3 not not PART RB _ 2 advmod _ _
""".replace(" ", "\t")


def test_a_document_becomes_sentences_with_offsets_into_the_whole_text():
    text, (first, second) = parsed(TREES)
    assert (text, second.text, second.start) == ("Anna's Polish cats slept. I didn't", "I didn't", 26)
    assert [token.text for token in first.tokens if token.is_name] == ["Anna", "Polish"]
    assert [(t.text, text[t.start : t.end], t.lemma, t.head, t.deprel) for t in second.tokens] == [
        ("I", "I", "i", 2, "nsubj"),
        ("did", "did", "do", 0, "root"),
        ("n't", "n't", "not", 2, "advmod"),
    ]


def test_gold_trees_spell_their_sentences(public_data):
    path = public_data / "ud" / "en_ewt-ud-dev.conllu"
    for block, sentence in zip(blocks(path, 300), gold_sentences(path, 300), strict=True):
        assert f"# text = {sentence.text}\n" in block
        assert "".join(token.text for token in sentence.tokens) == sentence.text.replace(" ", "")
        assert [token.head for token in sentence.tokens].count(0) == 1


def test_a_folder_without_models_is_refused_and_left_empty(tmp_path):
    with pytest.raises(UsageError, match=r"Cannot load Stanza's English models .* lexical\.analyser: light"):
        Lexical(LexicalSettings(analyser="stanza", stanza_folder=str(tmp_path)))
    assert not list(tmp_path.iterdir())
