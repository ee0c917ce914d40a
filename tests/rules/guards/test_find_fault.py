import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.rules.guards import FactChanges, changed_facts, facts, find_fault
from levelmill.rules.outcomes import Fault, Reason

SOURCE = (
    "The museum in Turin, which was renovated in 2011, attracts over 40,000 visitors annually. "
    "Its director has not secured sufficient funding to repair the deteriorating roof."
)
OPENING = "The museum in Turin was made new in 2011. More than 40,000 people visit it every year."
GOOD = f"{OPENING} Its director has not found enough money to fix the old roof."


@pytest.mark.parametrize(
    ("rewrite", "reason"),
    [
        (" ", Reason.EMPTY_REPLY),
        ("...", Reason.EMPTY_REPLY),
        ("Sorry, that is something I cannot do.", Reason.NOT_A_REWRITE),
        ("Simplify the following paragraph for a B1 reader.", Reason.NOT_A_REWRITE),
        (GOOD + " <|user|>", Reason.NOT_A_REWRITE),
        (GOOD[:-4], Reason.INCOMPLETE),
        (GOOD.replace("old roof", "roof because of"), Reason.INCOMPLETE),
        (GOOD.replace(" old roof", ""), Reason.INCOMPLETE),
        (GOOD.replace("old", '"old'), Reason.INCOMPLETE),
        (GOOD + " Its director has not found enough money to fix the old roof.", Reason.REPETITION),
        (GOOD.replace("old", "old old old"), Reason.REPETITION),
        ("Das Museum in Turin wurde 2011 erneuert. Es hat über 40,000 Besucher.", Reason.WRONG_LANGUAGE),
        (GOOD.replace("old", "旧"), Reason.WRONG_LANGUAGE),
        (GOOD.replace("2011", "2012"), Reason.NUMBER_CHANGED),
        (GOOD.replace("More than", "Fewer than"), Reason.NUMBER_CHANGED),
        (GOOD.replace("every year", "every week"), Reason.NUMBER_CHANGED),
        (GOOD.replace("Turin", "Milan"), Reason.NAME_CHANGED),
    ],
)
def test_a_spoilt_paragraph_gets_its_reason(rewrite, reason):
    assert find_fault(SOURCE, rewrite).reason == reason


@pytest.mark.parametrize(
    ("source", "rewrite", "reason"),
    [
        ("Administer 5 ml twice daily.", "Give 5 litres twice a day.", Reason.NUMBER_CHANGED),
        ("The fee is €30.", "It costs $30.", Reason.NUMBER_CHANGED),
        ("Prices climbed 8%.", "Prices went up by 8.", Reason.NUMBER_CHANGED),
        ("It cost two hundred and five pounds.", "It cost £250.", Reason.NUMBER_CHANGED),
        ("It earned $3bn.", "It made $3 million.", Reason.NUMBER_CHANGED),
        ("It was -4 outside.", "It was 4 outside.", Reason.NUMBER_CHANGED),
        ("Two climbers perished.", "Three people died.", Reason.NUMBER_CHANGED),
        ("Thousands of birds perished.", "Millions of birds died.", Reason.NUMBER_CHANGED),
        ("It is the eleventh largest port.", "It is the second largest port.", Reason.NUMBER_CHANGED),
        ("Loads must not exceed 9 kg.", "Loads must be over 9 kg.", Reason.NUMBER_CHANGED),
        ("Administer it twice daily.", "Give it three times a day.", Reason.NUMBER_CHANGED),
        ("Administer it twice daily.", "Give it once a day.", Reason.NUMBER_CHANGED),
        ("Administer it twice daily.", "Give it twice a week.", Reason.NUMBER_CHANGED),
        ("Administer it twice daily.", "Give it every two days.", Reason.NUMBER_CHANGED),
        ("Fees are levied quarterly.", "You pay every four months.", Reason.NUMBER_CHANGED),
        ("Respond within 14 days.", "Answer in more than two weeks.", Reason.NUMBER_CHANGED),
        ("Respond within 14 days.", "Answer in 14 weeks.", Reason.NUMBER_CHANGED),
        ("Wait half an hour.", "Wait 60 minutes.", Reason.NUMBER_CHANGED),
        ("It commences at 14:00.", "It starts at 2 am.", Reason.NUMBER_CHANGED),
        ("It commences at 9am.", "It starts at 9pm.", Reason.NUMBER_CHANGED),
        ("She resides in Niger.", "She lives in Nigeria.", Reason.NAME_CHANGED),
        (
            "A storm arrives and the vessel founders, leaving him adrift.",
            "A storm comes and the ship sinks. The ship sinks, and he is alone at sea.",
            Reason.REPETITION,
        ),
        ("She resides in Austria.", "She lives in Australia.", Reason.NAME_CHANGED),
        ("It commences in March.", "It starts in May.", Reason.NAME_CHANGED),
        ("They consulted Mr Green today.", "They asked Mr Brown today.", Reason.NAME_CHANGED),
        ("She was educated in Lyon.", "She went to school.", Reason.NAME_CHANGED),
    ],
)
def test_a_changed_fact_gets_its_reason(source, rewrite, reason):
    assert find_fault(source, rewrite).reason == reason


@pytest.mark.parametrize(
    ("source", "rewrite"),
    [
        (SOURCE, GOOD),
        (SOURCE, SOURCE),
        ("The firm economised £900.", "The firm saved £900"),
        ("She toured the 200 metre towers.", "She saw the towers that are over 200 metres."),
        ("Obtaining authorisation", "Getting permission"),
        ("It cost two hundred and five pounds.", "It cost £205."),
        ("It earned £2.5m.", "It made 2,500,000 pounds."),
        ("Fifty per cent abstained.", "Half did not vote."),
        ("Some 25% of adults smoke.", "About one in four adults smoke."),
        ("It endured for two decades.", "It lasted for 20 years."),
        ("The war of 1914–18 ensued.", "The war from 1914 to 1918 came next."),
        ("Fees are levied quarterly.", "You pay every three months."),
        ("Fees are levied quarterly.", "You pay four times a year."),
        ("Bins are emptied fortnightly.", "We empty the bins every two weeks."),
        ("Inspections are biannual.", "We check it twice a year."),
        ("Inspect it every six months.", "Check it twice a year."),
        ("Administer it twice daily.", "Give it two times a day."),
        ("Irrigate on alternate days.", "Water it every two days."),
        ("Rents rose tenfold.", "Rents became ten times higher."),
        ("Rents have doubled.", "Rents are twice as high."),
        ("Respond within fourteen days.", "Answer in two weeks."),
        ("Wait thirty minutes.", "Wait half an hour."),
        ("It endured for 18 months.", "It lasted a year and a half."),
        ("It endured for 12 months.", "It lasted a year."),
        ("It commences at 14:30.", "It starts at 2.30 pm."),
        ("It commences at 6.30am.", "It starts at 6.30 in the morning."),
        ("Liability is limited to £50.", "We pay no more than £50."),
        ("The total rose to 10.1m.", "The number went up to about 10.1 million."),
        ("A German firm and a Kenyan one collaborated.", "A firm from Germany worked with one from Kenya."),
        ("It was priced between $5 and $10, or 20% less.", "It cost $5 to $10, or 20% less."),
        ("Bring a pen and/or a pencil.", "Bring a pen or a pencil, or both."),
        ("If late, you forfeit it and pay.", "If you are late, you lose it. If you are late, you pay."),
        ("The penalty has risen to £500.", "The fine has gone up to £500."),
        ("She ascended the Seven Summits.", "She climbed the highest mountain on each continent."),
        ("It reached 45ºC.", "It got to 45 degrees Celsius."),
        ("Loads must not exceed 9 kg.", "Loads must be 9 kilos or less."),
        ("Loads must not exceed 9 kg.", "Do not carry more than 9 kg."),
        ("He toured Peru, Chile and Cuba.", "He visited Cuba, Peru and Chile."),
        ("A Norwegian vessel reached the United States.", "A ship from Norway got to the US."),
        ("She needs a collaborator.", "She needs someone to work with."),
        ("I regret that I cannot attend.", "I'm sorry, but I can't come."),
    ],
)
def test_sound_rewrites_pass(source, rewrite):
    assert find_fault(source, rewrite) is None


@pytest.mark.parametrize(
    ("literal", "changed"),
    [
        ("%(end_date)s", "%(end_date)"),
        ("{attachment}", "{file}"),
        ("{{customer}}", "customer"),
        ("%d", "%s"),
        ("%s and %d", "%d and %s"),
        ("0800 123 456", "0800 456 123"),
        ("$HOME", "$USER"),
        ("assistance@example.org", "help@example.org"),
        ("www.example.org/assistance", "www.example.org/help"),
        ("example.org/assistance", "example.org/help"),
        ("https://example.org/A", "https://example.org/a"),
        ("/etc/demo/configuration.yaml", "/etc/demo/settings.yaml"),
        (r"C:\Demo\commence", r"C:\Demo\start"),
        ("configuration.yaml", "settings.yaml"),
        ("--maximum-size", "--max-size"),
        ('{{< ref "installation" >}}', '{{< ref "setup" >}}'),
        ('[gallery size="enormous"]', '[gallery size="big"]'),
        (r"$80\%$", "$80%$"),
        (r"$21^{\circ}\mathrm{C}$", r"$21^{\circ}C"),
        (r"\(a + b\)", r"\(a - b\)"),
        ("the list", "the list at www.example.org"),
    ],
)
def test_addresses_paths_placeholders_and_formulae_never_change(literal, changed):
    source = f"Consult {literal} prior to departure."
    assert find_fault(source, f"Before you leave, look at {literal}.") is None
    assert find_fault(source, f"Before you leave, look at {changed}.").reason == Reason.TERM_LOST


def test_a_name_from_the_context_may_replace_a_pronoun():
    source, rewrite = "She resigned.", "Amara left her job."
    assert find_fault(source, rewrite) == Fault(Reason.NAME_CHANGED, "added Amara")
    assert find_fault(source, rewrite, context="The firm hired Amara.") is None


def test_terms_must_stay_only_where_the_source_has_them():
    source, keep = "Antibodies neutralise the virus.", ["antibody", "vaccine", "rus"]
    assert find_fault(source, "An antibody stops the germ.", keep) is None
    assert find_fault(source, "Proteins stop the virus.", keep) == Fault(Reason.TERM_LOST, "antibody")


def test_changed_facts_lists_both_sides():
    rewrite = GOOD.replace("Turin", "Milan").replace("40,000", "forty thousand").replace(" in 2011", "")
    assert changed_facts(SOURCE, rewrite) == FactChanges(lost=("Turin", "2011"), added=("Milan",))


@pytest.mark.parametrize(
    "unit",
    ["word ", "not 7 Oslo big ", '("', "a", "1,", "one hundred ", "a-", "9", "{", "$a", "a.", "a_", "/"],
)
def test_thousands_of_words_without_a_full_stop_get_a_verdict(unit):
    assert isinstance(find_fault(unit * 2000, unit * 1999 + "end"), Fault | None)


PIECES = "one hundred half a and of 7 0 1,5 ² ٣ - . , $ % not n't Oslo Peru may must rise fall in out ( \" İ"
TEXTS = st.lists(st.sampled_from(PIECES.split()), max_size=12).map(" ".join) | st.text(max_size=30)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS, TEXTS)
def test_any_pair_gets_a_verdict_and_a_copy_changes_no_fact(source, rewrite):
    assert isinstance(find_fault(source, rewrite), Fault | None)
    assert isinstance(find_fault(source + " " + rewrite, rewrite + " " + source), Fault | None)
    assert changed_facts(source, source) == FactChanges((), ())
    assert not source.strip() or find_fault(source, source + " ") is None


def test_facts_are_as_written_and_in_order():
    text = "In 2011 New York spent £4 million on one park in New York."
    assert facts(text) == ("2011", "New York", "£4 million")
