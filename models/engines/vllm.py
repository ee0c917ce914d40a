"""vLLM's async engine: continuous batching, prefix caching and tensor parallelism."""

import asyncio
import itertools
import os
from pathlib import Path
from typing import Any

from ...rules.errors import Outage, UsageError
from ..hub import loading, locate
from .background import in_background
from .chat import ChatFormat
from .evidence import Evidence, Failure
from .interface import Reply, Request
from .settings import EngineSettings

os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
# It would be compiled on each new node, and a CUDA toolkit that does not match kills the engine there.
os.environ.setdefault("VLLM_USE_FLASHINFER_SAMPLER", "0")
os.environ.setdefault("VLLM_LOGGING_LEVEL", "WARNING")
os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")

try:
    from vllm import AsyncEngineArgs, SamplingParams
    from vllm.inputs import tokens_input
    from vllm.sampling_params import RequestOutputKind
    from vllm.v1.engine.async_llm import AsyncLLM
    from vllm.v1.engine.exceptions import EngineDeadError, EngineGenerateError
except ImportError as error:
    raise UsageError(
        f"vLLM cannot be imported ({error}). Install the gpu extra, or use --preset cpu or --endpoint."
    ) from error

_DEAD = "The vLLM engine has died. Its log gives the cause."
_PATIENCE = 10


async def start(settings: EngineSettings) -> "VllmEngine":
    return VllmEngine(*await in_background(lambda: _load(settings)))


def _load(settings: EngineSettings) -> tuple[ChatFormat, AsyncLLM]:
    name = str(settings.model)
    folder = locate(name, "--model", settings.revision).folder
    with loading(name, "--model"):
        chat = ChatFormat(folder, settings.options.get("max_model_len", settings.context))
        return chat, AsyncLLM.from_engine_args(_arguments(settings, folder, chat.context))


def _arguments(settings: EngineSettings, folder: Path, context: int) -> AsyncEngineArgs:
    arguments: dict[str, Any] = {
        "model": str(folder),
        "max_model_len": context,
        "max_num_seqs": settings.concurrency,
        "tensor_parallel_size": settings.tensor_parallel,
        "gpu_memory_utilization": settings.gpu_memory,
        "trust_remote_code": settings.trust_remote_code,
        "enable_prefix_caching": True,
        "disable_log_stats": True,
    }
    if settings.tensor_parallel > 1:
        # Inside a Ray actor vLLM would ask the cluster for GPUs again; the actor already holds them.
        arguments["distributed_executor_backend"] = "mp"
    try:
        return AsyncEngineArgs(**arguments | settings.options)
    except TypeError as error:
        raise UsageError(f"vLLM rejects the engine's `options`: {error}.") from error


class VllmEngine:
    def __init__(self, chat: ChatFormat, llm: AsyncLLM) -> None:
        self._chat, self._llm = chat, llm
        self._numbers = itertools.count()
        self._closed = False
        self._evidence = Evidence("vLLM", self._generate, _PATIENCE)

    async def generate(self, request: Request) -> Reply:
        try:
            return await self._evidence.generate(request)
        except Outage:
            self._closed = True  # an engine that answers nothing is as good as dead, and is replaced
            raise

    async def _generate(self, request: Request) -> Reply:
        await self.check()
        prompt = self._chat.prompt(request)
        sampling = SamplingParams(
            max_tokens=request.max_tokens,
            temperature=request.temperature,
            seed=request.seed % 2**63 if request.temperature > 0 else None,
            stop_token_ids=self._chat.end_tokens,
            output_kind=RequestOutputKind.FINAL_ONLY,
            detokenize=False,
        )
        outputs = self._llm.generate(tokens_input(prompt.tokens), sampling, str(next(self._numbers)))
        try:
            written = [output async for output in outputs][-1].outputs[0]
        except EngineDeadError as error:
            raise Outage(_DEAD) from error
        except EngineGenerateError as error:
            raise Failure(repr(error.__cause__)) from error
        if written.finish_reason not in ("stop", "length"):
            raise Failure(f"a reply that ended with {written.finish_reason}")
        return self._chat.reply(prompt, written.token_ids)

    async def check(self) -> None:
        if self._closed or self._llm.errored:
            raise Outage(_DEAD)

    async def close(self) -> None:
        self._closed = True
        await asyncio.to_thread(self._llm.shutdown)
