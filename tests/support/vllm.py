"""What real vLLM needs to run on a CPU, in the environment that scripts/make-vllm-env makes."""

ENVIRONMENT = {
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    "OMP_NUM_THREADS": "1",
    "VLLM_ENABLE_V1_MULTIPROCESSING": "0",
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_HOST_IP": "127.0.0.1",
}
"""Set before vLLM is imported; with Ray, before Ray starts, so that its workers inherit them."""

SETTINGS = {
    "kind": "vllm",
    "model": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "context": 1024,
    "concurrency": 16,
    # On a CPU this is a share of the machine's memory, which must be free at start-up.
    "gpu_memory": 0.1,
    "options": {"dtype": "float32", "enforce_eager": True, "kv_cache_memory_bytes": 2**30},
}
"""The fields of `EngineSettings`."""
