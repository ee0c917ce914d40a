"""The child process that decodes."""

import sys
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NoReturn

import onnxruntime

from .child import Parent, fail
from .network import Network
from .scheduler import Job, Scheduler


def serve(folder: Path, threads: int, end_tokens: list[int]) -> NoReturn:
    inbox: SimpleQueue[dict[str, Any]] = SimpleQueue()
    parent = Parent(inbox.put)
    scheduler = Scheduler(Network(folder, threads, _session_options(threads)), end_tokens)
    parent.send("ready")
    while True:
        while scheduler.is_idle or not inbox.empty():
            if "cancel" in (message := inbox.get()):
                scheduler.drop(message["cancel"])
            else:
                scheduler.add(Job(**message))
        for job in scheduler.step():
            parent.send([job.number, job.reply])


def _session_options(threads: int) -> onnxruntime.SessionOptions:
    """The stages run in turn, so they share one pool of threads and one of memory. That binds the whole process."""
    onnxruntime.set_global_thread_pool_sizes(threads, 1)
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    where = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(where, onnxruntime.OrtArenaCfg(0, -1, -1, -1))
    options = onnxruntime.SessionOptions()
    options.use_per_session_threads, options.enable_mem_pattern = False, False
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    return options


if __name__ == "__main__":
    try:
        serve(Path(sys.argv[1]), int(sys.argv[2]), [int(token) for token in sys.argv[3:]])
    except Exception as error:
        fail(error)
