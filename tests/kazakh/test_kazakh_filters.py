import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.kazakh.mining.complexity import Lexicon
from levelmill.kazakh.morphology.analysis import Stems
from levelmill.kazakh.morphology.learning import learn_stems
from levelmill.kazakh.morphology.numerals import numbers_in
from levelmill.kazakh.settings import FilterSettings, WordSettings
from levelmill.kazakh.text import tokens_of
from levelmill.kazakh.verdict.filters import Flaw, check_pair
from levelmill.kazakh.verdict.names import swapped_roles
from levelmill.kazakh.verdict.polarity import Claims, changed_negations, opposites
from levelmill.kazakh.verdict.tokens import read

LEXICON = Lexicon({}, (), Stems(), WordSettings())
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
        (SIMPLE.replace("Асан", "Ол"), Flaw.NAME_CHANGED),
        (SIMPLE.replace("болды.", "болды, — деді Асан."), None),
        (SOURCE.replace("көбі", "басым көпшілігі"), Flaw.NOT_SIMPLER),
    ],
)
def test_flaws(output, flaw):
    assert check_pair(SOURCE, output, LEXICON, FilterSettings()).flaw == flaw


def flaw_of(source, output, lexicon=LEXICON):
    """Both follow a long sentence that the output has cut in two, so that it is simpler."""
    opening = "Биыл көктемде ауылға су келді{} ел бұл туралы ұзақ айтты. "
    pair = opening.format(",") + source, opening.format(". Сосын") + output
    return check_pair(*pair, lexicon, FilterSettings()).flaw


@pytest.mark.parametrize(
    ("affirmed", "denied"),
    [
        ("Ол есікті ашты.", "Ол есікті ашпады."),
        ("Мұнда үй сал.", "Мұнда үй салма."),
        ("Кітапты ал.", "Кітапты алма."),
        ("Ол хат жазады.", "Ол хат жазбайды."),
        ("Ол бүгін келер.", "Ол бүгін келмес."),
        ("Ол мұны көрген.", "Ол мұны көрген жоқ."),
        ("Ол мұны көрген.", "Ол мұны көрген емес."),
        ("Менде ақша бар.", "Менде ақша жоқ."),
        ("Мен дәрігермін.", "Мен дәрігер емеспін."),
        ("Бұл су пайдалы.", "Бұл су пайдасыз."),
        ("Ол тамақ ішіп кетті.", "Ол тамақ ішпей кетті."),
        ("Ол келгендіктен, біз қалдық.", "Ол келмегендіктен, біз қалдық."),
        ("Ол жүзе алады.", "Ол жүзе алмайды."),
        ("Сурет көгілдірленді.", "Сурет көгілдірленбеді."),
        ("Ол оқыды, бірақ түсінбеді.", "Ол оқымады, бірақ түсінді."),
    ],
)
def test_a_negation_may_neither_come_nor_go(affirmed, denied):
    assert flaw_of(affirmed, denied) == flaw_of(denied, affirmed) == Flaw.NEGATION_CHANGED
    assert flaw_of(affirmed, affirmed) is flaw_of(denied, denied) is None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ол үйге келмеді.", "Ол үйге келген жоқ."),
        ("Ол үйге келмеді.", "Ол үйге келе алмады."),
        ("Ол бұны аңғармады.", "Ол бұны түсінбеді."),
        ("Бұл жол жақсы емес.", "Бұл жол жаман."),
        ("Бұл су пайдасыз.", "Бұл судың пайдасы жоқ."),
        ("Мұнда мұғалім жетіспеді.", "Мұнда мұғалім аз болды."),
        ("Бұл біздің үй емес пе?", "Бұл біздің үй ғой."),
        ("Ол бағдарлама жазды.", "Ол жоба жазды."),
        ("Асан Үсенге кітап берді.", "Үсенге Асан кітап берді."),
        ("Асан Үсенге кітап берді.", "Үсенге кітапты берген Асан еді."),
        ("Ол Асан мен Үсенге барды.", "Ол Үсен мен Асанға барды."),
        ("Үлкен үйде кішкентай бала тұрады.", "Кішкентай бала үлкен үйде тұрады."),
    ],
)
def test_a_rewording_passes(one, other):
    assert flaw_of(one, other) is flaw_of(other, one) is None


@pytest.mark.parametrize(
    ("source", "output", "flaw"),
    [
        ("Ол есікті ашты.", "Ол есікті жапты.", Flaw.OPPOSITE),
        ("Ол зәулім үй салды.", "Ол кішкентай үй салды.", Flaw.OPPOSITE),
        ("Бұл көпір әлсіз.", "Бұл көпір мықты.", Flaw.OPPOSITE),
        ("Нанның бағасы өсті.", "Нанның бағасы төмендеді.", Flaw.OPPOSITE),
        ("Асан Үсенге кітап берді.", "Үсен Асанға кітап берді.", Flaw.ROLES_SWAPPED),
        ("Айгүл Маратты шақырды.", "Айгүлді Марат шақырды.", Flaw.ROLES_SWAPPED),
        ("Олар Алматыдан Таразға көшті.", "Олар Тараздан Алматыға көшті.", Flaw.ROLES_SWAPPED),
        ("Кеше Барақ Тахир сұлтанды жеңді.", "Кеше Тахир Барақ сұлтанды жеңді.", Flaw.ROLES_SWAPPED),
        ("Мұғалім оқушыға кітап берді.", "Оқушы мұғалімге кітап берді.", Flaw.ROLES_SWAPPED),
        ("Жиренше Үсенге кітап берді.", "Ожар Үсенге кітап берді.", Flaw.NAME_CHANGED),
        ("Ол мектепке барды.", "Ол мектепқа барды.", Flaw.MADE_UP_WORD),
        ("Ол мектепке барды.", "Ол жұлмаққыштарға зербенді.", Flaw.MADE_UP_WORD),
        ("Ол көшірмені әкелді.", "Ол кітапшаларын әкелді.", None),
    ],
)
def test_changes_of_meaning(source, output, flaw):
    assert flaw_of(source, output) == flaw


def test_a_corpus_attests_a_stem_but_not_its_broken_forms():
    corpus = Lexicon({}, (), learn_stems(["зертхана", "зертханада"]), WordSettings())
    assert flaw_of("Ол үйге барды.", "Ол зертханаға барды.") == Flaw.MADE_UP_WORD
    assert flaw_of("Ол үйге барды.", "Ол зертханаға барды.", corpus) is None
    assert flaw_of("Ол үйге барды.", "Ол зертханаге барды.", corpus) == Flaw.MADE_UP_WORD


WORDS = "Асан Үсенге емес жоқ келмеді келді үлкен аз үнсіз мен , . — « ! 5 - ма-ақ Ә x сыз".split()  # noqa: SIM905
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join)


@given(TEXTS, TEXTS)
@settings(derandomize=True, deadline=None, max_examples=200)
def test_only_a_made_up_word_depends_on_the_corpus_and_no_text_differs_from_itself(source, output):
    words = tokens_of(" ".join(WORDS).lower())
    corpus = Lexicon(dict.fromkeys(words, -3.0), words, learn_stems(words), WordSettings())
    alone, among = (check_pair(source, output, each, FilterSettings()) for each in (LEXICON, corpus))
    assert alone == among or alone.flaw == Flaw.MADE_UP_WORD
    claims = Claims.of(tokens := read(source))
    assert (
        changed_negations(claims, claims) == opposites(claims, claims) == swapped_roles(tokens, tokens) == []
    )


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
