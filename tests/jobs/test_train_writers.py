import json
from pathlib import Path

import pytest
import torch
from levelmill.jobs.cli import run
from levelmill.models.engines.interface import Message
from levelmill.models.training.answer_loss import PairEncoder, answer_loss
from levelmill.models.training.folder import TrainingFolder
from levelmill.models.training.pairs import Pair
from levelmill.rules.errors import UsageError
from safetensors.torch import load_file
from support.runs import write_rows
from support.tiny import tiny_llama
from transformers import AutoModelForCausalLM, AutoTokenizer

WORDS = ["алма", "кітап", "қалам"]
CHATS = [
    {"messages": [{"role": "user", "content": f"Say {n}"}, {"role": "assistant", "content": "Ok."}]}
    for n in range(12)
]
KAZAKH = [{"original": f"{n} {word}", "reference": f"{word} бар."} for word in WORDS for n in range(10)]
LORA = ["--learning-rate", "0.01", "--epochs", "6", "--batch-size", "4", "--checkpoint-steps", "5"]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny_llama(tmp_path_factory.mktemp("base"))


@pytest.fixture
def train(tmp_path, base):
    def call(kind, name, *flags):
        pairs = write_rows(tmp_path / "pairs.jsonl", CHATS if kind == "simplifier" else KAZAKH)
        model = ["--model", base] if kind == "simplifier" else []
        return run(["train", kind, str(pairs), "-o", str(tmp_path / name), *model, *flags])

    return call


@pytest.fixture
def interrupted(monkeypatch, train):
    """Presses Ctrl-C just after the first checkpoint."""

    def call(*arguments):
        save = TrainingFolder.save_checkpoint

        def save_and_stop(folder, state):
            save(folder, state)
            raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(TrainingFolder, "save_checkpoint", save_and_stop)
            assert train(*arguments) == 1

    return call


def losses(folder):
    return [entry["held_out_loss"] for entry in json.loads((folder / "training.json").read_text())["history"]]


def same_weights(first, second):
    ours, theirs = load_file(first), load_file(second)
    return all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_the_loss_is_on_the_answer_and_its_end_alone(base):
    tokenizer, model = AutoTokenizer.from_pretrained(base), AutoModelForCausalLM.from_pretrained(base)
    encode = PairEncoder(Path(base), tokenizer, 100).encode
    batch = [
        encode(Pair("", "Иә.", (Message("user", "A long question"),))),
        encode(Pair("", "No.", (Message("user", "?"),))),
    ]
    assert tokenizer.decode(list(batch[0].ids[batch[0].prompt :])) == "Иә.<|im_end|>"
    expected = 0
    for each in batch:
        labels = torch.tensor([[-100] * each.prompt + list(each.ids[each.prompt :])])
        expected += model(torch.tensor([list(each.ids)]), labels=labels).loss.item() * each.answer
    assert answer_loss(model, batch).item() == pytest.approx(expected, rel=1e-5)
    marked = encode(Pair("", "a<|im_end|>b", (Message("user", "?"),)))
    assert marked.ids[marked.prompt :].count(tokenizer.eos_token_id) == 1
    assert encode(Pair("", "long " * 30, (Message("user", "?"),))) is None


def test_lora_learns_resumes_exactly_and_leaves_a_whole_model(tmp_path, train, interrupted, capsys):
    assert train("simplifier", "whole", *LORA) == 0
    assert losses(tmp_path / "whole")[-1] < losses(tmp_path / "whole")[0] / 10
    interrupted("simplifier", "resumed", *LORA)
    assert not (tmp_path / "resumed" / "config.json").exists()
    assert train("simplifier", "resumed", *LORA, "--rank", "8") == 2
    assert "rank was 32 and is now 8" in capsys.readouterr().err
    assert train("simplifier", "resumed", *LORA) == 0
    said = capsys.readouterr().err
    assert said.index("Loading") < said.index("Resuming after step 5 of 18")
    assert same_weights(tmp_path / "whole/model.safetensors", tmp_path / "resumed/model.safetensors")
    assert train("simplifier", "resumed", *LORA) == 0
    assert "Step" not in capsys.readouterr().err

    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "whole")
    asked = tokenizer.apply_chat_template(
        CHATS[0]["messages"][:1], add_generation_prompt=True, return_tensors="pt"
    )
    written = AutoModelForCausalLM.from_pretrained(tmp_path / "whole").generate(**asked, max_new_tokens=9)
    assert tokenizer.decode(written[0]).endswith("assistant\nOk.<|im_end|>")
    adapter = json.loads((tmp_path / "whole/adapter/adapter_config.json").read_text())
    assert (adapter["r"], adapter["lora_dropout"], len(adapter["target_modules"])) == (32, 0.1, 7)


def test_micro_batches_change_memory_and_not_the_step(tmp_path, train):
    for size in "13":
        assert (
            train("simplifier", size, *LORA, "--max-steps", "2", "--dropout", "0", "--micro-batch-size", size)
            == 0
        )
    assert losses(tmp_path / "1") == pytest.approx(losses(tmp_path / "3"), rel=1e-3)


def test_the_lstm_learns_and_predicts_for_evaluate(tmp_path, train, capsys):
    flags = ["--epochs", "6", "--batch-size", "9", "--learning-rate", "0.005"]
    assert train("seq2seq", "lstm", *flags) == 0
    predicted = str(tmp_path / "predicted.jsonl")
    assert (
        run(["predict", str(tmp_path / "pairs.jsonl"), "--model", str(tmp_path / "lstm"), "-o", predicted])
        == 0
    )
    rows = [json.loads(line) for line in (tmp_path / "predicted.jsonl").read_text().splitlines()]
    assert [row["simplified"] for row in rows] == [row["reference"] for row in KAZAKH]
    capsys.readouterr()
    assert run(["evaluate", predicted, "--language", "kk", "--metrics", "rouge-l", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rouge-l"]["score"] == 100


def test_the_lstm_resumes_exactly(tmp_path, train, interrupted):
    assert train("seq2seq", "whole", "--epochs", "2") == 0
    interrupted("seq2seq", "resumed", "--epochs", "2")
    assert train("seq2seq", "resumed", "--epochs", "2") == 0
    assert same_weights(tmp_path / "whole/lstm.safetensors", tmp_path / "resumed/lstm.safetensors")


def test_the_lstm_stops_early_and_keeps_its_best_epoch(tmp_path, train, capsys):
    assert train("seq2seq", "wild", "--learning-rate", "5", "--patience", "2", "--size", "large") == 0
    assert len(losses(tmp_path / "wild")) == 3
    assert "Training did not help" in capsys.readouterr().out
    weights = load_file(tmp_path / "wild/lstm.safetensors")["decoder.weight_hh_l1"]
    assert weights.shape == (4 * 512, 512)
    assert weights.abs().max() < 0.05


def test_a_refused_command_leaves_its_folder_usable(train, capsys):
    assert train("seq2seq", "lstm", "--max-length", "2") == 2
    assert "longer than --max-length" in capsys.readouterr().err
    assert train("seq2seq", "lstm", "--dropout", "2") == 2
    assert "--dropout" in capsys.readouterr().err
    assert train("seq2seq", "lstm", "--epochs", "1") == 0


def test_a_folder_with_other_files_or_another_training_is_refused(tmp_path, train, capsys):
    assert train("seq2seq", ".") == 2
    assert "holds other files" in capsys.readouterr().err
    first, second = (TrainingFolder(str(tmp_path / "model")) for _ in range(2))
    with first.claimed({}), pytest.raises(UsageError, match="another command"), second.claimed({}):
        pass
