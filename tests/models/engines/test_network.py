"""The int8 network and its scheduler, against transformers on small random models of each family."""

import numpy as np
import pytest
import torch
from levelmill.models.engines.onnx.conversion import convert
from levelmill.models.engines.onnx.network import Feed, Network
from levelmill.models.engines.onnx.scheduler import Job, Scheduler
from transformers import AutoConfig, AutoModelForCausalLM

LLAMA_3_ROPE = {"rope_type": "llama3", "rope_theta": 500.0, "factor": 8.0, "low_freq_factor": 1.0}
FAMILIES = {
    "granite": {
        "tie_word_embeddings": True,
        "embedding_multiplier": 3.0,
        "attention_multiplier": 0.1,
        "residual_multiplier": 0.5,
        "logits_scaling": 2.0,
    },
    "llama": {
        "rope_parameters": LLAMA_3_ROPE | {"high_freq_factor": 4.0, "original_max_position_embeddings": 16}
    },
    "mistral": {},
    "qwen2": {},
    "qwen3": {"head_dim": 32},
}
TOKENS = np.random.default_rng(0).integers(64, size=40).tolist()


def build(folder, family):
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = AutoConfig.for_model(family, vocab_size=64, num_hidden_layers=2, **shape, **FAMILIES[family])
    model = AutoModelForCausalLM.from_config(config).requires_grad_(False)
    for name, weight in model.named_parameters():
        weight.normal_(mean="norm" in name, std=0.12)
    model.save_pretrained(folder / "float")
    convert(folder / "float", folder / "int8")
    return model, Network(folder / "int8", threads=2)


@pytest.mark.parametrize("family", FAMILIES)
def test_it_gives_transformers_logits_however_the_tokens_are_fed(tmp_path, family):
    model, network = build(tmp_path, family)
    expected = model(torch.tensor([TOKENS])).logits[0].numpy()
    prefix, whole = network.memory(10), network.memory(40)
    network.step([Feed(prefix, TOKENS[:10], 0)])
    ahead, behind = network.memory(30, prefix), network.memory(30, prefix)
    network.step([Feed(ahead, TOKENS[10:39], 0), Feed(behind, TOKENS[10:20], 0)])
    for logits in network.step(
        [Feed(ahead, TOKENS[39:], 1), Feed(whole, TOKENS, 40), Feed(behind, TOKENS[20:], 5)]
    ):
        assert np.linalg.norm(logits - expected[-len(logits) :]) < 0.08 * np.linalg.norm(
            expected[-len(logits) :]
        )


def replies(network, jobs):
    scheduler, steps = Scheduler(network, end_tokens=[]), 0
    for job in jobs:
        scheduler.add(job)
    while not scheduler.is_idle:
        scheduler.step()
        steps += 1
    return [job.reply for job in jobs], steps


@pytest.mark.parametrize("temperature", [0, 0.3])
def test_guessing_from_the_prompt_saves_steps_and_changes_no_reply(tmp_path, temperature):
    _, network = build(tmp_path, "granite")
    prompt = [token for token in range(64) for _ in range(3)]

    def jobs(count):
        return [Job(number, TOKENS, prompt, 30, temperature, seed=1) for number in range(count)]

    ((alone,), steps), (together, _) = replies(network, jobs(1)), replies(network, jobs(8))
    assert len(alone) == 30 and together == [alone] * 8
    assert temperature or steps < 30
