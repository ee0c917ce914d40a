import pytest
from levelmill.kazakh.mining.complexity import Lexicon
from levelmill.kazakh.morphology.analysis import Stems
from levelmill.kazakh.morphology.numerals import numbers_in
from levelmill.kazakh.settings import FilterSettings, WordSettings
from levelmill.kazakh.verdict.filters import Flaw, check_pair

LEXICON = Lexicon({}, (), {"асан", "үсен"}, Stems({"асан": 5, "үсен": 5, "тараз": 5}), WordSettings())
SOURCE = (
    "Асан былтыр Таразда 250 оқушыға арналған мектеп салдырғанымен, мұғалімдер жетіспегендіктен, "
    "балалардың көбі сабақты көрші ауылға барып оқуға мәжбүр болды."
)
SIMPLE = (
    "Асан былтыр Таразда 250 оқушыға мектеп салдырды. Бірақ мұғалім аз еді. "
    "Көп бала көрші ауылға барып оқуға мәжбүр болды."
)


@pytest.mark.parametrize(
    ("output", "flaw"),
    [
        (SIMPLE, None),
        (SIMPLE.replace("250", "екі жүз елу"), None),
        (SIMPLE.replace("Таразда", "Тараз қаласында"), None),
        ("", Flaw.EMPTY_REPLY),
        (
            "Асан построил в Таразе школу на 250 мест, но учителей не хватало, и дети ездили в аул.",
            Flaw.NOT_KAZAKH,
        ),
        (SIMPLE + " Hope this helps.", Flaw.NOT_KAZAKH),
        (SOURCE.replace(",", "").lower(), Flaw.COPY),
        (f"{SIMPLE} {SOURCE}", Flaw.TOO_LONG),
        (SIMPLE + " Көп бала көрші ауылға барып оқыды.", Flaw.REPETITION),
        (SIMPLE[:-8], Flaw.TRUNCATED),
        (SIMPLE.replace(" мәжбүр болды", ""), Flaw.TRUNCATED),
        (
            "Асан былтыр Таразда 250 оқушыға арналған мектеп салдырды. Бірақ мұғалімдер жетіспеді.",
            Flaw.TRUNCATED,
        ),
        ("Асан Таразда 250 оқушыға мектеп салды.", Flaw.TOO_SHORT),
        (SIMPLE.replace("250", "350"), Flaw.NUMBER_CHANGED),
        (SIMPLE.replace("250", "екі жүз"), Flaw.NUMBER_CHANGED),
        (SIMPLE.replace("аз еді", "бес адам еді"), Flaw.NUMBER_CHANGED),
        (SIMPLE.replace("Асан", "Үсен"), Flaw.NAME_CHANGED),
        (SIMPLE.replace("Таразда", "қалада"), Flaw.NAME_CHANGED),
        (SIMPLE.replace("көрші", "көрші Меркі"), Flaw.NAME_CHANGED),
        (SOURCE.replace("көбі", "басым көпшілігі"), Flaw.NOT_SIMPLER),
    ],
)
def test_flaws(output, flaw):
    assert check_pair(SOURCE, output, LEXICON, FilterSettings()).flaw == flaw


@pytest.mark.parametrize(
    ("text", "certain"),
    [
        ("екі мың жиырмасыншы жылы", [2020]),
        ("бір мың тоғыз жүз тоқсан бірінші", [1991]),
        ("мың тоғыз жүз", [1900]),
        ("тоқсан үш миллиард теңге", [93 * 10**9]),
        ("2,5 млн адам, 260-тан астам", [260, 2_500_000]),
        ("20 000 теңге", [20_000]),
        ("екі үш күн", [2, 3]),
        ("екі жүз мың", [200_000]),
        ("оның бір досы, жүзі жылы", []),
        ("9" * 5000, [int("9" * 100)]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_numbers(text, certain):
    assert sorted(numbers_in(text).certain) == certain
