import pytest
from levelmill.rules.language import is_english


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12:45 — 3%",
        "Stop.",
        "Rio de Janeiro",
        "Ludwig van Beethoven met Johann Wolfgang von Goethe in Teplice.",
        "Phosphorylated kinases catalyse downstream ubiquitination.",
        "Run kubectl apply on the nginx pod.",
        "The café served a de facto menu à la carte.",
        "Almaty (Алматы) is the largest city.",
        "Dan met van drivers.",
        "A la carte menu.",
        "Krzysztof Szczepański lives in Bydgoszcz.",
        "KEEP THIS FIRE DOOR SHUT.",
    ],
)
def test_english(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "El tren sale a las ocho.",
        "Die Kinder spielen im Garten.",
        "Nous partons demain matin.",
        "Het water is in de winter koud.",
        "Il treno parte alle otto.",
        "Поезд уходит в восемь.",
        "Пойыз сегізде жүреді.",
        "火车八点开。",
        "Juna lähtee asemalta kahdeksalta huomenna aamulla.",
        "Hyvää huomenta kaikille.",
        "Köszönöm szépen, barátom.",
        "Sveiki, kaip sekasi?",
        "PROHIBIDO APARCAR DELANTE DEL EDIFICIO MUNICIPAL.",
        "QX ZBRM WKLVH PFTJQ GZ XKWL RRBVT NHQZP WJXK LMZQ VBTRW KXPH JZQW FMTRB HXKLV",
    ],
)
def test_other_languages(text):
    assert not is_english(text)
