import pytest
from levelmill.rules.analyser import analyse
from levelmill.rules.levels import Level
from levelmill.rules.rewriting import easier_words, normalise_numbers, replace_words, table_with
from levelmill.rules.rewriting.substitutions import Part, built_in_table, level_of


def replaced(text, target=Level.A1, **options):
    (sentence,) = analyse(text)
    return replace_words(sentence, target, **options)


def test_the_table_is_large_and_every_entry_is_easier_or_as_easy_and_shorter():
    entries = [entry for entries in built_in_table().values() for entry in entries]
    easier = [entry for entry in entries if level_of(entry.easy) < level_of(" ".join(entry.hard))]
    assert len(easier) >= 500
    for entry in set(entries) - set(easier):
        assert level_of(entry.easy) == level_of(" ".join(entry.hard)), entry
        assert (len(entry.easy.split()), len(entry.easy)) < (len(entry.hard), len(" ".join(entry.hard))), (
            entry
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She purchased the house.", "She bought the house."),
        ("However, they will conduct a survey.", "But they will do a survey."),
        ("They will conduct the orchestra.", "They will conduct the orchestra."),
        ("It requires water.", "It needs water."),
        ("It requires them to pay.", "It requires them to pay."),
        ("Heat can be derived from coal.", "Heat can be derived from coal."),
        ("Potentially Hazardous Asteroids are rocks.", "Potentially Hazardous Asteroids are rocks."),
        ("He has concealed the key.", "He has hidden the key."),
        ("He concealed the key.", "He hid the key."),
        ("They are constructing a road.", "They are building a road."),
        ("She participates in races.", "She takes part in races."),
        ("The youngsters ran home.", "The children ran home."),
        ("It was an ailment of the skin.", "It was an illness of the skin."),
        ("It was a malady of the skin.", "It was an illness of the skin."),
        ("An affluent man came.", "A rich man came."),
        ("Numerous people came prior to the war.", "Many people came before the war."),
        ("Furthermore, approximately 40 came.", "Also, about 40 came."),
        ("We ran in order to win.", "We ran to win."),
    ],
)
def test_inflection_articles_and_capitals_are_kept(text, expected):
    assert replaced(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        'He said "we purchased numerous beverages" to me.',
        "He said ‘we purchased numerous beverages’ to me.",
        "She works at the Beverage Company in town.",
        "The key was obtained by a thief.",
        "They found a concealed door.",
        "It is a more rapid way.",
        "It helps only the affluent.",
        "He tried to extinguish it.",
        "The beverage industry grew.",
        "It was a huge and gigantic ship.",
        "The purchase was a mistake.",
    ],
)
def test_names_quotations_and_doubtful_places_are_left_alone(text):
    assert replaced(text) == text


def test_only_words_above_the_target_and_not_kept_are_replaced():
    text = "They drank numerous beverages."
    assert easier_words(analyse(text)[0], Level.A2) == [("numerous", "many"), ("beverages", "drinks")]
    assert replaced(text, Level.C2) == text
    assert replaced(text, keep=["beverages"]) == "They drank many beverages."


def test_a_users_entries_inflect_and_come_first():
    table = table_with({Part.NOUN: {"myocardial infarction": "heart attack", "beverage": "juice"}})
    text = "He had two myocardial infarctions after a beverage."
    assert replaced(text, Level.C2, table=table) == "He had two heart attacks after a juice."
    assert replaced("He had a beverage.") == "He had a drink."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw twenty-five birds and three cats.", "We saw 25 birds and three cats."),
        ("It has six million people.", "It has 6 million people."),
        ("It cost $3,500,000 in all.", "It cost $3.5 million in all."),
        ("It is 50 km from here.", "It is 50 kilometres from here."),
        ("Prices rose 30 per cent.", "Prices rose 30%."),
        ("It cost 1,250,000 or 2,000,000,000,000.", None),
        ("We ran a 5 km race in nineteen eighty.", None),
        ("It had two hundred and fifty rooms on the twenty-first floor.", None),
        ("Twelve men read “the twelve steps”.", None),
    ],
)
def test_numbers_keep_their_values(text, expected):
    assert normalise_numbers(analyse(text)[0]) == (expected or text)
