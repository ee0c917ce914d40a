"""The risk that a rewrite says something false or has lost a main point, block by block."""

import hashlib
import math
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tokenizers import Tokenizer

from ...rules.blocks import Block, Check, Doubt, align
from ...rules.errors import UsageError
from ...rules.outcomes import Fault, Reason
from ..hub import loading, locate, revision_of
from ..int8 import open_int8
from ..settings import ENTAILMENT
from .doubts import CALIBRATION, Logits, doubt_of
from .tokens import LONGEST, Tokens, tokenise

WEIGHTS = Path(__file__).with_name("weights.npz")
_FLAG = "meaning.entailment"
_REVISION = "262ae02f29173eec1c250f90804dc7edc677dcff"
_DIGEST = "56b89067a4e60362f498f39b7067020911618fad37d64fa23a5f959a04fd4080"
# A block that passed comes back in every later draft of its item.
_CACHED_BLOCKS = 4096


class Checker:
    def __init__(self, name: str = ENTAILMENT, device: str = "cpu", weights: Path = WEIGHTS) -> None:
        folder = base_folder(name)
        with loading(name, _FLAG):
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self.infer = _on_cpu(folder, weights) if device == "cpu" else _in_batches(folder, weights, device)
        self._cache: OrderedDict[Tokens, Logits] = OrderedDict()

    def check(self, pairs: Sequence[tuple[str, str]]) -> list[Check]:
        aligned = [[(block, self._tokens(block, *pair)) for block in align(*pair)] for pair in pairs]
        wanted = (tokens for blocks in aligned for _, tokens in blocks if tokens)
        new = [tokens for tokens in dict.fromkeys(wanted) if tokens not in self._cache]
        self._cache.update(zip(new, self.infer(new), strict=True))
        doubted = [tuple(self._doubt(*each) for each in blocks) for blocks in aligned]
        while len(self._cache) > _CACHED_BLOCKS:
            self._cache.popitem(last=False)
        return [Check(1 - math.prod(1 - doubt.risk for doubt in doubts), doubts) for doubts in doubted]

    def _tokens(self, block: Block, source: str, rewrite: str) -> Tokens | None:
        """None for a block that is unchanged, or too long to read whole."""
        if block.rewrite == block.source:
            return None
        tokens = tokenise(self.tokenizer, block, source, rewrite)
        return tokens if len(tokens.ids) <= LONGEST else None

    def _doubt(self, block: Block, tokens: Tokens | None) -> Doubt:
        if tokens:
            return doubt_of(block, tokens, self._cache[tokens])
        if block.rewrite == block.source:
            return Doubt(block, 0.0, Fault(Reason.UNCHANGED))
        return Doubt(block, 1.0, Fault(Reason.TOO_LONG))


def base_folder(name: str) -> Path:
    _require_base(name)
    return locate(name, _FLAG, _REVISION).folder


def checker_revision(name: str) -> str:
    """Changes whenever a risk could."""
    _require_base(name)
    base = revision_of(name, _FLAG, _REVISION).encode()
    return hashlib.sha256(base + WEIGHTS.read_bytes() + CALIBRATION.read_bytes()).hexdigest()[:40]


def _require_base(name: str) -> None:
    copy = Path(name).expanduser() / "model.safetensors"
    if name != ENTAILMENT and not (
        copy.is_file() and hashlib.sha256(copy.read_bytes()).hexdigest() == _DIGEST
    ):
        raise UsageError(
            f"The checker is fitted on {ENTAILMENT}, and cannot use {name}. "
            f"Remove {_FLAG} from --config, or set it to a folder that holds a copy of that model."
        )


def _on_cpu(folder: Path, weights: Path) -> Callable[[Sequence[Tokens]], list[Logits]]:
    session = open_int8("checker", folder, weights)

    def infer(tokens: Tokens) -> Logits:
        blocks, each = session.run(None, {"ids": [tokens.ids], "marks": [tokens.marks]})
        return Logits.of(blocks[0], each[0])

    return lambda batch: list(map(infer, batch))


def _in_batches(folder: Path, weights: Path, device: str) -> Callable[[Sequence[Tokens]], list[Logits]]:
    from .network import Network, infer

    return partial(infer, Network(folder).load_fitted(weights).to(device))
