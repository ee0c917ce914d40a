"""This machine's GPU, and the gpu preset cut to fit it."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

# What the CUDA 13 build of torch, which vLLM installs, needs.
_LEAST_DRIVER, _LEAST_CAPABILITY = 580, 7.5
_LEAST_GIB = 7.5
_WRITERS = {"Qwen/Qwen3-8B": 15.3, "Qwen/Qwen3-8B-AWQ": 5.7, "Qwen/Qwen3-4B-AWQ": 2.5}
"""The best first, with GiB of weights. Each keeps 144 KiB of keys and values for a token."""
_REQUESTS_PER_GIB = 12  # of 600 tokens
# Estimates, in GiB: the scorers with their CUDA context, vLLM's working memory, and a cache worth having.
_SCORERS, _WORKING, _LEAST_CACHE = 4, 1.5, 3
_GIB_TO_SHARE = 10.5


@dataclass(frozen=True, slots=True)
class Gpu:
    name: str
    gib: float
    driver: int
    capability: float

    @property
    def lack(self) -> str | None:
        """Why it cannot run the gpu preset."""
        if self.driver < _LEAST_DRIVER:
            return f"the NVIDIA driver is version {self.driver}, and vLLM needs {_LEAST_DRIVER} or later"
        if self.capability < _LEAST_CAPABILITY:
            return f"the {self.name} has compute capability {self.capability}, under {_LEAST_CAPABILITY}"
        return f"the {self.name} has {self.gib:.0f} GB of memory, under 8" if self.gib < _LEAST_GIB else None

    def fitted(self, parallel: int) -> dict[str, Any]:
        """Settings to lay over the preset, for a writer that spans `parallel` such GPUs."""
        shared = self.gib >= _GIB_TO_SHARE
        share = round(min(0.8, 1 - shared * _SCORERS / self.gib), 2)
        room = (share * self.gib - _WORKING) * parallel
        model = next((name for name, gib in _WRITERS.items() if room - gib >= _LEAST_CACHE), [*_WRITERS][-1])
        requests = max(1, min(256, int((room - _WRITERS[model]) * _REQUESTS_PER_GIB)))
        return {
            "engine": {"model": model, "gpu_memory": share, "concurrency": requests},
            "cluster": {"items": 2 * requests, "scorers": {} if shared else {"gpus": 0}},
        }


def has_gpu() -> bool:
    return _ask("-L").startswith("GPU")


def gpu_preset_lacks() -> str | None:
    if (gpu := find_gpu()) and gpu.lack:
        return gpu.lack
    return None if find_spec("vllm") else "vLLM is not installed (it comes with levelmill's `gpu` extra)"


def find_gpu() -> Gpu | None:
    """The smallest that is visible. None also if the driver does not give its figures."""
    listed = _ask("--query-gpu=name,memory.total,driver_version,compute_cap", "--format=csv,noheader,nounits")
    try:
        rows = [line.rsplit(",", 3) for line in listed.splitlines()]
        gpus = [Gpu(name, int(mib) / 1024, int(v.split(".")[0]), float(cap)) for name, mib, v, cap in rows]
    except ValueError:
        return None
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    visible = [gpu for index, gpu in enumerate(gpus) if str(index) in chosen]
    return min(visible or gpus, key=lambda gpu: gpu.gib, default=None)


def _ask(*arguments: str) -> str:
    """Asks the driver rather than torch, which takes seconds to import."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not shutil.which("nvidia-smi"):
        return ""
    return subprocess.run(["nvidia-smi", *arguments], capture_output=True, text=True).stdout
