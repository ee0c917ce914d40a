"""The closed word classes, which a grammar lists and no corpus could teach: they are too irregular."""

from ...rules.sentences import word_set

CONJUNCTIONS = word_set(
    """және әрі мен бен пен бірақ алайда дегенмен әйтсе сонда ал немесе не я яки әлде біресе бірде
    кейде өйткені себебі сондықтан егер егерде яғни әйтпесе болмаса"""
)

UNINFLECTED = (CONJUNCTIONS - {"сонда", "болмаса", "әйтсе"}) | word_set(
    """үшін туралы арқылы бойынша сайын дейін шейін кейін соң бұрын бері қарай гөрі сияқты секілді тәрізді
    тәріздес жайлы бірге қатар ма ме ба бе па пе ше ғой қой ғана қана ақ ау тек тіпті әрине енді қазір әлі
    тағы өте ең аса тым әбден мүлде мүлдем әрдайым үнемі қайта бүгін кеше ертең биыл былтыр әуелі алдымен
    мүмкін бәлкім әсіресе осылай солай былай қалай неге міне әне иә барлық бүкіл әр әрбір кейбір ешбір біраз
    бірнеше мына ана сондай-ақ қайда қайдан қарсы жөнінде дәл нақ да де та те"""
)

NUMERALS = {"бір": 1, "екі": 2, "үш": 3, "төрт": 4, "бес": 5, "алты": 6, "жеті": 7, "сегіз": 8, "тоғыз": 9}
NUMERALS |= {"он": 10, "жиырма": 20, "отыз": 30, "қырық": 40, "елу": 50, "алпыс": 60, "жетпіс": 70}
NUMERALS |= {"сексен": 80, "тоқсан": 90, "жүз": 100, "мың": 10**3, "миллион": 10**6, "миллиард": 10**9}
NUMERALS |= {"триллион": 10**12, "млн": 10**6, "млрд": 10**9, "трлн": 10**12, "нөл": 0}

NOMINAL_STEMS = (NUMERALS.keys() - {"он"}) | word_set(
    """біз сіз өз кім қай қандай қанша неше осы осындай мұндай сондай ондай бәрі ешкім ештеңе біреу бар жоқ
    басқа өзге керек қажет тиіс"""
)
PREDICATES = word_set(
    "бар жоқ емес керек қажет тиіс мүмкін сияқты еді екен тұр жүр отыр жатыр ма ме ба бе па пе ғой қой"
)
"""Words that may end a sentence with no suffix."""
AUXILIARY_VERBS = word_set("бол ет қыл де ал бер кел кет бар жат тұр отыр жүр қал қой көр шық түс сал жібер")


def _declined(stem: str, oblique: str, dative: str, cases: str) -> dict[str, tuple[str, tuple[str, ...]]]:
    forms = {oblique + case: (stem, (case,)) for case in cases.split()}
    return forms | {stem: (stem, ()), dative: (stem, (dative[-3:],))}


def _irregular() -> dict[str, tuple[str, tuple[str, ...]]]:
    forms: dict[str, tuple[str, tuple[str, ...]]] = {}
    for stem, oblique, dative in (("ол", "о", "оған"), ("бұл", "бұ", "бұған"), ("сол", "со", "соған")):
        forms |= _declined(stem, oblique, dative, "ның ны нда дан нан нымен ндағы")
        for case in ("", "дың", "ға", "ды", "да", "дан", "мен"):
            forms[f"{oblique}лар{case}"] = (
                ("олар", (case,) * bool(case)) if stem == "ол" else (stem, ("лар", case)[: 1 + bool(case)])
            )
    forms |= _declined("бұл", "мұ", "бұған", "ның ны нда нан нымен ндағы")
    forms |= _declined("мен", "ме", "маған", "нің ні нде нен німен нікі")
    forms |= _declined("сен", "се", "саған", "нің ні нде нен німен нікі")
    forms |= {"осыған": ("осы", ("ған",)), "осында": ("осы", ("нда",)), "осынан": ("осы", ("нан",))}
    # What is left of the verb е, "to be", and the converbs that speech shortens.
    forms |= {f"еді{person}": ("е", ("ді", person)) for person in ("м", "ң", "к", "ңіз", "ңдер")}
    forms |= {"еді": ("е", ("ді",)), "ем": ("е", ("м",)), "екен": ("е", ("кен",))}
    forms |= {f"екен{rest}": ("е", ("кен", *rest)) for rest in ("і", "ін")}
    forms |= {short: (stem, ("п",)) for short, stem in (("боп", "бол"), ("кеп", "кел"), ("қып", "қыл"))}
    for particle, others in (("да", "де та те"), ("ма", "ме ба бе па пе"), ("мен", "бен пен")):
        forms |= dict.fromkeys(others.split(), (particle, ()))
    forms |= {"емес": ("е", ("ме", "с"))}
    for verb in ("жатыр", "отыр", "тұр", "жүр"):
        persons = "мын мыз сың сыз сыздар" if verb != "жүр" else "мін міз сің сіз сіздер"
        forms |= {
            verb + end: (verb.replace("жатыр", "жат"), (end,) * bool(end)) for end in ("", *persons.split())
        }
    return forms


FIXED = {word: (word, ()) for word in UNINFLECTED} | _irregular()
"""The stem and suffixes of each word that the automaton is not asked about."""
