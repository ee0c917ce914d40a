"""Fine-tuning a chat model with LoRA, in one process or in each of those that accelerate launched."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import reduce
from peft import LoraConfig, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from ...rules.errors import UsageError
from ..hub import loading, locate, revision_of
from ..pretrained import has_bfloat16, quietly
from .answer_loss import PairEncoder, Tokens, answer_loss
from .folder import TrainingFolder
from .pairs import Pairs
from .writer_settings import LoraTraining

Say = Callable[[str], None]
_SECONDS_BETWEEN_LINES = 15
_FREE_TO_CHANGE = {"micro_batch_size", "checkpoint_steps"}


def train_lora(pairs: Pairs, settings: LoraTraining, folder: TrainingFolder, say: Say) -> bool:
    """True in the one process that writes the folder."""
    processes = PartialState(cpu=not torch.cuda.is_available())
    main: bool = processes.is_main_process
    identity = settings.model_dump(exclude=_FREE_TO_CHANGE) | {
        "revision": revision_of(settings.model, "--model"),
        "pairs": pairs.fingerprint(),
    }
    try:
        with folder.claimed(identity) if main else nullcontext():
            processes.wait_for_everyone()
            if not folder.finished():
                _train(pairs, settings, folder, processes, say)
    except torch.OutOfMemoryError:
        raise UsageError("The GPU ran out of memory; lower --micro-batch-size or --max-length.") from None
    processes.destroy_process_group()
    return main


def _train(pairs: Pairs, settings: LoraTraining, folder: TrainingFolder, processes: Any, say: Say) -> None:
    source = locate(settings.model, "--model").folder
    with loading(settings.model, "--model"), quietly():
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        training, held_out = pairs.encoded(PairEncoder(source, tokenizer, settings.max_length).encode, say)
        stored = AutoConfig.from_pretrained(source, trust_remote_code=False).dtype or torch.float32
        learner = _Learner(_with_adapter(source, settings, processes), settings, processes)
    steps = min(settings.epochs * math.ceil(len(training) / settings.batch_size), settings.max_steps or 2**62)
    if saved := folder.checkpoint():
        learner.restore(saved)
        history, done = saved["history"], saved["history"][-1]["step"]
        say(f"Resuming after step {done:,} of {steps:,}.")
    else:
        say(f"Measuring the loss on {len(held_out):,} held-out pairs.")
        history, done = [{"step": 0, "held_out_loss": learner.held_out_loss(held_out)}], 0
        say(
            f"Step 0 of {steps:,} on {processes.device.type}: held-out loss {history[0]['held_out_loss']:.3f}"
        )
    began = said = time.monotonic()
    for step, batch in enumerate(islice(_batches(training, settings), done, steps), done + 1):
        # The rate falls to zero in a straight line, as it does by default in transformers' Trainer.
        learner.step(batch, step, settings.learning_rate * (1 - (step - 1) / steps))
        if (now := time.monotonic()) - said > _SECONDS_BETWEEN_LINES:
            left, said = timedelta(seconds=round((now - began) / (step - done) * (steps - step))), now
            say(f"Step {step:,} of {steps:,}, {left} left")
        if step % settings.checkpoint_steps == 0 or step == steps:
            history.append({"step": step, "held_out_loss": learner.held_out_loss(held_out)})
            if processes.is_main_process:
                folder.save_checkpoint(learner.state() | {"history": history})
            say(f"Step {step:,} of {steps:,}: held-out loss {history[-1]['held_out_loss']:.3f}")
    if processes.is_main_process:
        results = {"training_pairs": len(training), "held_out_pairs": len(held_out), "history": history}
        with folder.publishing("config.json", results) as draft, quietly():
            learner.model.save_pretrained(draft / "adapter", save_embedding_layers=False)
            learner.model.merge_and_unload().to(stored).save_pretrained(draft)
            tokenizer.save_pretrained(draft)


def _with_adapter(source: Path, settings: LoraTraining, processes: Any) -> Any:
    on_gpu = processes.device.type == "cuda"
    # One process spreads a model over all the GPUs; several processes hold a copy each.
    spread = on_gpu and processes.num_processes == 1 and torch.cuda.device_count() > 1
    loaded: Any = AutoModelForCausalLM.from_pretrained(
        source,
        dtype=torch.bfloat16 if has_bfloat16(processes.device.type) else torch.float32,
        device_map="auto" if spread else {"": processes.device if on_gpu else "cpu"},
        trust_remote_code=False,
        output_loading_info=True,
    )
    model, report = loaded
    if report["missing_keys"]:
        raise ValueError(f"it has no weights for {min(report['missing_keys'])}")
    if on_gpu:
        model.gradient_checkpointing_enable({"use_reentrant": False})
    # So that the adapter names its base as the user did, not by a path in this machine's cache.
    model.name_or_path = settings.model
    torch.manual_seed(settings.seed)
    adapter = LoraConfig(
        task_type="CAUSAL_LM",
        target_modules="all-linear",
        r=settings.rank,
        lora_alpha=2 * settings.rank,
        lora_dropout=settings.dropout,
    )
    return get_peft_model(model, adapter)


def _batches(training: Sequence[Tokens], settings: LoraTraining) -> Iterator[list[Tokens]]:
    chance = random.Random(settings.seed)
    while True:
        order = chance.sample(training, len(training))
        yield from (order[at : at + settings.batch_size] for at in range(0, len(order), settings.batch_size))


class _Learner:
    """Every process holds the same adapter and takes its share of each batch."""

    def __init__(self, model: Any, settings: LoraTraining, processes: Any) -> None:
        self.model = model
        self._settings, self._processes = settings, processes
        self._weights = {name: each for name, each in model.named_parameters() if each.requires_grad}
        self._optimiser = torch.optim.AdamW(self._weights.values(), weight_decay=0)

    def step(self, batch: Sequence[Tokens], number: int, rate: float) -> None:
        # Dropout depends on the step alone, so a resumed run ends with the same weights.
        torch.manual_seed(hash((self._settings.seed, number, self._processes.process_index)))
        self.model.train()
        answer_tokens = sum(each.answer for each in batch)
        for part in self._share(batch):
            (answer_loss(self.model, part) / answer_tokens).backward()  # type: ignore[no-untyped-call]
        if self._processes.num_processes > 1:
            self._pool_gradients()
        if not torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0).isfinite():
            raise UsageError("Training diverged; lower --learning-rate and use a new -o.")
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.step()
        self._optimiser.zero_grad()

    @torch.no_grad()
    def held_out_loss(self, held_out: Sequence[Tokens]) -> float:
        self.model.eval()
        own = sum(answer_loss(self.model, part).item() for part in self._share(held_out))
        total = reduce(torch.tensor(float(own), device=self._processes.device), "sum")
        return float(total) / sum(each.answer for each in held_out)

    def state(self) -> dict[str, object]:
        weights = {name: each.detach() for name, each in self._weights.items()}
        return {"weights": weights, "optimiser": self._optimiser.state_dict()}

    def restore(self, saved: dict[str, Any]) -> None:
        self.model.load_state_dict(saved.pop("weights"), strict=False)
        self._optimiser.load_state_dict(saved.pop("optimiser"))

    def _share(self, batch: Sequence[Tokens]) -> list[list[Tokens]]:
        by_length = sorted(batch, key=lambda each: len(each.ids))
        own = by_length[self._processes.process_index :: self._processes.num_processes]
        size = self._settings.micro_batch_size
        return [own[at : at + size] for at in range(0, len(own), size)]

    def _pool_gradients(self) -> None:
        """By hand: DistributedDataParallel hangs when a process has no pair in an epoch's last batch."""
        weights = list(self._weights.values())
        own = [torch.zeros_like(each) if each.grad is None else each.grad for each in weights]
        pooled = reduce(torch.cat([gradient.flatten() for gradient in own]), "sum")
        for each, gradient in zip(weights, pooled.split([each.numel() for each in weights]), strict=True):
            each.grad = gradient.view_as(each)
