import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.kazakh.mining.counts import scan, sentences_in
from levelmill.kazakh.repair import repair
from levelmill.kazakh.settings import MiningSettings
from levelmill.kazakh.text import is_kazakh, split_sentences, tokens_of

PIECES = ["бала", "Ол", "ж.", "А.", ".", "?", "—", "-", " ", " ", "\n", "«", "»", "i", "c", "5", "\u00ad"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("бiр кiсi келдi", "бір кісі келді"),
        ("Aлмaты қaлacы", "Алматы қаласы"),
        ("Оныњ ќасындаѓы ±зын µзен", "Оның қасындағы ұзын өзен"),
        ("iшi", "іші"),
        ("мəселе", "мәселе"),
        ("кітап\u00adхана", "кітапхана"),
        ("кітап\u00ad\nхана", "кітапхана"),
        ("кітап-\r\n  хана", "кітапхана"),
        ("Қасым-\nЖомарт", "Қасым-Жомарт"),
        ("қайта-\nқайта", "қайта-қайта"),
        ("и\u0306ық", "йық"),
    ],
)
def test_repair_mends(written, mended):
    assert repair(written) == mended


@pytest.mark.parametrize(
    "text",
    [
        "Apple-дің iPhone-ы",
        "XIX ғасыр",
        "Opelдің",
        "C дәрумені",
        "copy, ace",
        "ата-ана",
        "Тој ќе дојде со својата коњица",
    ],
)
def test_repair_leaves_real_latin_and_hyphens(text):
    assert repair(text) == text


@pytest.mark.parametrize(
    "sentences",
    [
        ["Ақын 1845 ж. Семей маңында туған.", "Ол көп оқыды."],
        ["Кітапты А. Байтұрсынұлы мен М.О. Әуезов жазды.", "Біз оқыдық."],
        ["Алма, өрік т.б. жеміс өседі.", "Бидай, арпа т.б.", "Олар сатылады."],
        ["Дәптер, қалам т.б.", "Мектеп ашылды, ән айтылды т.с.с.", "Қонақтар тарады."],
        ["Оған проф. Сәтбаев 2,5 млн. теңге берді."],
        ["— Қайда барасың? — деп сұрады.", "— Ауылға! — деді бала."],
        ["- Келдің бе? - деді ол.", "- Келдім."],
        ["Ол: «Кел. Отыр», — деді.", "Мен отырдым."],
    ],
)
def test_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_sentences_glued_at_a_stop_are_two():
    sentences = ["Олар техниканы өздері тапты.", "Ата-аналары бұл бастаманы қолдады."]
    assert split_sentences("".join(sentences)) == sentences


@pytest.mark.parametrize(
    ("text", "noisy"),
    [
        ("Бұл мешіт (ыы) ең үлкен.", True),
        ("Ол ережені (сақта) сақтамаған.", True),
        ("Бұл ақпарат [ noise ] ескірді.", True),
        ("Оныњ қасында ±зақ отырды.", True),
        ("Ол егіншілікпен (бидай) айналысты, қателігі ±5 µм.", False),
    ],
)
def test_noise_is_set_aside(text, noisy):
    assert scan(text, MiningSettings()).noisy == noisy


def test_a_particle_is_no_conjunction():
    assert not scan("Мен де, оның әкесі де кеше қалаға барып келдік.", MiningSettings()).involved
    assert scan("Мен барып келдім, бірақ әкесі мен шешесі үйде қалды.", MiningSettings()).involved


def test_wrapped_lines_are_joined_and_a_title_is_left_out():
    text = "Кітапхана\n\nБіздің ауылдағы ескі кітап-\nхана биыл жазда жаңадан\nашылды. Ол үлкен."
    assert sentences_in(text) == [
        "Біздің ауылдағы ескі кітапхана биыл жазда жаңадан ашылды.",
        "Ол үлкен.",
    ]


@pytest.mark.parametrize(
    ("text", "kazakh"),
    [
        ("Мен бүгін мектепке бардым.", True),
        ("Мен барамын.", True),
        ("Google мен Apple жаңа өнім шығарды.", True),
        ("Президент Қасым-Жомарт Тоқаев провёл встречу с жителями Қызылорды.", False),
        ("Әуезов написал роман об Абае.", False),
        ("Ветер гнал тучи над степью, кони тихо паслись возле реки.", False),
        ("Бүгүн биз тоого чыгып, көлдүн жээгинде эс алдык жана ырдадык.", False),
        ("Вона є відомою співачкою, і її пісні знає вся країна.", False),
        ("The sentence means that the lake is salty.", False),
        ("1234.", False),
    ],
)
def test_language(text, kazakh):
    assert is_kazakh(text, tokens_of(text)) is kazakh


@given(TEXTS)
@settings(derandomize=True, deadline=None, max_examples=150)
def test_splitting_loses_no_word(text):
    sentences = split_sentences(text)
    assert all(sentences)
    assert "".join(sentences).replace(" ", "") == "".join(text.split())
    assert "\u00ad" not in repair(text)


def test_a_text_with_no_spaces_or_stops_takes_linear_time():
    assert len(sentences_in("а" * 300_000 + "i-\n" + "б-" * 50_000)) <= 2
