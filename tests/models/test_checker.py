import numpy as np
import pytest
import torch
from levelmill.methods.settings import VerdictSettings
from levelmill.models.checker import WEIGHTS, Checker, base_folder, checker_revision
from levelmill.models.checker.network import Network, infer
from levelmill.models.checker.tokens import tokenise
from levelmill.models.settings import ENTAILMENT, MINILM
from levelmill.rules.blocks import Block, worst
from levelmill.rules.errors import UsageError
from levelmill.rules.outcomes import Reason

MAX_RISK = VerdictSettings().max_risk
LIBRARY = (
    "The library will undergo refurbishment in the spring. Borrowers may retain their books until it reopens."
)
REPAIRS = "The library will be repaired in the spring."
KEEP = "You can keep your books until it opens again."
DOCTOR = (
    "Seek medical attention if you experience swelling of the face, difficulty breathing or a severe rash."
)
PAPERS = "Applicants must present both a passport and a utility bill."
DELAY = "The roadworks commence on Monday. Journeys may be delayed considerably."


@pytest.fixture(scope="module")
def checker():
    return Checker()


@pytest.mark.parametrize(
    ("source", "rewrite"),
    [
        (LIBRARY, f"{REPAIRS} {KEEP}"),
        (DOCTOR, "See a doctor if your face swells, if it is hard to breathe or if you have a bad rash."),
        (PAPERS, "You must show a passport and a utility bill."),
        (DELAY, "The road work starts on Monday. Trips may take much longer."),
        (
            "Failure to pay may result in prosecution.",
            "You must pay. If you do not, we may take you to court.",
        ),
        ("A glacier blocked the valley.", "A glacier blocked the valley. A glacier is a river of ice."),
        ("The scheme is popular, though costly.", "Many people like the plan. But it costs a lot."),
        ("Fees are payable quarterly.", "You pay the fees every three months."),
        ("Spain defeated Italy.", "Italy was beaten by Spain."),
        ("The road is hazardous.", "The road is not safe."),
        ("He failed to attend.", "He did not come."),
    ],
)
def test_sound_plain_english_passes(checker, source, rewrite):
    assert checker.check([(source, rewrite)])[0].risk < MAX_RISK


@pytest.mark.parametrize(
    ("source", "rewrite", "named"),
    [
        (LIBRARY, f"{REPAIRS} The library will also get a new cafe. {KEEP}", "cafe"),
        (LIBRARY, REPAIRS, "books"),
        (DOCTOR, "See a doctor if your face swells or you have a bad rash.", "breathing"),
        (PAPERS, "You must show a passport or a utility bill.", " or "),
        (DELAY, "The road work starts on Monday. Trips will take much longer.", "will"),
        ("A tall woman purchased the red car.", "A woman bought the tall red car.", "tall"),
        ("The old bridge spans a wide river.", "The wide bridge goes over an old river.", "wide"),
        ("Spain defeated Italy.", "Italy beat Spain.", "beat"),
        ("Spain defeated Italy.", "Spain was defeated by Italy.", "defeated"),
        ("It has 12 rooms and 30 beds.", "It has 30 rooms and 12 beds.", "30"),
        ("Sales went from 20 to 90.", "Sales went from 90 to 20.", "90"),
        ("The drug is safe for infants.", "The drug is not safe for babies.", "not"),
        ("Nobody survived the crash.", "People survived the crash.", "People"),
        ("Exports increased sharply.", "Exports fell a lot.", "fell"),
        ("The practice is illegal here.", "The practice is legal here.", "legal"),
        ("The drug may cause nausea.", "The drug causes sickness.", "causes"),
        ("Riders must wear helmets.", "Riders can wear helmets.", "can"),
        ("Guests must not pay staff.", "Guests do not have to pay staff.", "have to"),
    ],
)
def test_a_changed_or_lost_fact_is_stopped_and_named(checker, source, rewrite, named):
    (check,) = checker.check([(source, rewrite)])
    assert check.risk > MAX_RISK
    assert named in worst(check.doubts).fault.detail


def test_only_blocks_that_are_new_are_read(checker, monkeypatch):
    checker.check([(LIBRARY, f"{REPAIRS} {KEEP}")])
    read, real = [], checker.infer
    monkeypatch.setattr(checker, "infer", lambda blocks: read.extend(blocks) or real(blocks))
    unchanged = "Borrowers may retain their books until it reopens."
    (check,) = checker.check([(LIBRARY, f"{REPAIRS} {unchanged}")])
    assert (read, check.doubts[1].risk) == ([], 0)
    assert check.risk == pytest.approx(check.doubts[0].risk)


def test_a_block_that_is_too_long_to_read_is_not_vouched_for(checker):
    (check,) = checker.check([("the cat and " * 300, "the dog and " * 300)])
    assert (check.risk, check.doubts[0].fault.reason) == (1, Reason.TOO_LONG)


@pytest.mark.parametrize("pair", [("a", "."), ("\u200b", "b"), ("[SEP] [CLS]", "[PAD] 字")])
def test_odd_text_gets_a_risk(checker, pair):
    assert 0 <= checker.check([pair])[0].risk <= 1


def test_padded_batches_in_torch_agree_with_int8(checker):
    pairs = [(LIBRARY, REPAIRS), (PAPERS, "You must show a passport or a bill."), (DOCTOR, DOCTOR.lower())]
    blocks = [tokenise(checker.tokenizer, Block(0, 1, *pair), *pair) for pair in pairs]
    network = Network(base_folder(ENTAILMENT)).load_fitted(WEIGHTS)
    for tokens, batched, int8 in zip(blocks, infer(network, blocks), checker.infer(blocks), strict=True):
        assert batched.tokens == pytest.approx(infer(network, [tokens])[0].tokens, abs=1e-3)
        assert np.abs(batched.tokens - int8.tokens).mean() < 0.5


@pytest.mark.slow
def test_the_network_is_the_librarys_deberta_before_fitting(checker):
    from transformers import AutoModel

    folder = base_folder(ENTAILMENT)
    ids = torch.tensor([checker.tokenizer.encode(LIBRARY * 12, DOCTOR).ids])
    network, states = Network(folder).requires_grad_(False), []
    network.marks.weight.zero_()
    network.layers[-1].register_forward_hook(lambda _, __, output: states.append(output))
    network(ids, torch.zeros_like(ids))
    expected = AutoModel.from_pretrained(folder, dtype=torch.float32)(ids).last_hidden_state
    assert torch.allclose(states[0], expected, atol=1e-3)


def test_a_copy_of_the_base_model_will_do_and_another_model_is_refused():
    folder = base_folder(ENTAILMENT)
    assert base_folder(str(folder)) == folder
    with pytest.raises(UsageError, match=r"MiniLM.*Remove meaning\.entailment"):
        checker_revision(MINILM)
