import pickle

import pytest
from levelmill.actors.lexical import Lexical
from levelmill.corpus.word_lists import read_word_list
from levelmill.jobs.identity import identity
from levelmill.jobs.settings import load_settings
from levelmill.models.lexical_settings import LexicalSettings
from levelmill.rules.errors import UsageError
from levelmill.rules.levels import Level

# Made-up frequencies in EFLLex's layout.
EFLLEX = "".join(
    "\t".join(f'"{cell}"' for cell in line.split()) + "\n"
    for line in """word tag level_freq@a1 level_freq@a2 level_freq@b1 level_freq@b2 level_freq@c1 total
    house NN 310.5 200 90 80 70 150
    house VB 0 0 0 0 2.5 0.4
    garden NN 0 12.1 0 3 1 4
    river NN 0 0 1e-03 9 9 4
    quickly RB 0 0 0 4 0 1
    near IN 0 0 0 0 7 1
    cat NN 0 0 0 0 0 0
    million NN 0 0 0 0 3 1
    london NN 0 0 0 0 3 1""".splitlines()
)


def saved(folder, content, name="words.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(folder / name)


def graded(path, text):
    (vocabulary,) = Lexical(LexicalSettings(word_list=path)).vocabulary([(text,)])
    return {word: level.name for word, level in vocabulary.graded}


@pytest.mark.parametrize("name", ["EFLLex.tsv", "EFLLex_NLP4J"])
def test_efllex_levels_are_the_first_occurrence_shifted_down(tmp_path, name):
    levels = read_word_list(saved(tmp_path, EFLLEX, name)).levels
    assert {key: level.name for key, level in levels.items() if key[0] not in ("million", "london")} == {
        ("house", "NN"): "A1",
        ("house", "VB"): "B2",
        ("garden", "NN"): "A1",
        ("river", "NN"): "A2",
        ("quickly", "RB"): "B1",
        ("near", "IN"): "B2",
    }


def test_efllex_grades_content_words_by_lemma_and_tag(tmp_path):
    text = "They quickly housed millions in the houses near the rivers of London."
    assert graded(saved(tmp_path, EFLLEX), text) == {"quickly": "B1", "housed": "B2", "rivers": "A2"}


def test_a_plain_list_is_laid_over_the_default_one(tmp_path):
    path = saved(tmp_path, "word,level\ncat,C1\nubiquitous,A1\nrun,B1\nrunning,B2\nbaker,C2\ntwentieth,C2\n")
    levels = graded(path, "Ubiquitous cats ran to Mr Baker, running for the twentieth time with trepidation.")
    assert Level[levels.pop("trepidation")] > Level.B2
    assert levels == {"cats": "C1", "ran": "B1", "running": "B2"}


@pytest.mark.parametrize(
    "content",
    [
        "word,level\ncafé,A2\ncolour/color,B1\n",
        "café,A2\ncolour,b1\n\ncolor,B1",
        "\ufeffYear 7 words;\r\n;\r\nCEFR Level ;Word\r\n a2 ;Café\r\nB1;color \r\nB1;colour\r\n;new\r\n",
        "headword,pos,CEFR\ncafé,noun,A2\ncolour/color,verb,B2\ncolour/color,noun,B1\n".encode("cp1252"),
        "Word\tLevel\ncafé\tA2\ncolour/color\tB1\n".encode("utf-16"),
    ],
)
def test_lists_are_read_as_people_save_them(tmp_path, content):
    levels = read_word_list(saved(tmp_path, content)).levels
    assert levels == {("café", ""): Level.A2, ("colour", ""): Level.B1, ("color", ""): Level.B1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,level\ncat,A1\ndog,easy\n", "row 2: 'easy' is not a CEFR level"),
        ("word,grade\ncat,A1\n", "no column `level`"),
        ("cat\ndog\n", "the columns `word` and `level`"),
        ("cat,A1\ndog\n", "'dog' is no word and level"),
        ("word,level\n", "lists no word"),
        (EFLLEX.replace("12.1", "many"), "row 3: level_freq@a2 is 'many'"),
    ],
)
def test_a_bad_list_is_refused(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read_word_list(saved(tmp_path, content))


def test_a_missing_list_is_refused(tmp_path):
    with pytest.raises(UsageError, match="--word-list: there is no file"):
        load_settings({"preset": "cpu", "word_list": str(tmp_path / "words.csv")})


def test_a_worker_needs_no_file(tmp_path):
    sent = pickle.dumps(LexicalSettings(word_list=saved(tmp_path, "cat,C1")))
    (tmp_path / "words.csv").unlink()
    assert Lexical(pickle.loads(sent)).vocabulary([("A cat.",)])[0].above(Level.B2) == ("cat",)


def test_a_resume_sees_a_changed_level_but_not_a_file_saved_again(tmp_path):
    def of(content):
        return identity(load_settings({"preset": "cpu", "word_list": saved(tmp_path, content)}))

    assert of("cat,C1\ndog,A1") == of("word;level\r\ndog;A1\r\ncat;C1\r\n") != of("cat,C2\ndog,A1")
