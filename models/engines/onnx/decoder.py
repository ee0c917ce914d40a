"""The child process that decodes."""

import sys
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NoReturn

from .child import Parent, fail
from .network import Network
from .scheduler import Job, Scheduler


def serve(folder: Path, threads: int, end_tokens: list[int]) -> NoReturn:
    inbox: SimpleQueue[dict[str, Any]] = SimpleQueue()
    parent = Parent(inbox.put)
    scheduler = Scheduler(Network(folder, threads), end_tokens)
    parent.send("ready")
    while True:
        while scheduler.is_idle or not inbox.empty():
            if "cancel" in (message := inbox.get()):
                scheduler.drop(message["cancel"])
            else:
                scheduler.add(Job(**message))
        for job in scheduler.step():
            parent.send([job.number, job.reply])


if __name__ == "__main__":
    try:
        serve(Path(sys.argv[1]), int(sys.argv[2]), [int(token) for token in sys.argv[3:]])
    except Exception as error:
        fail(error)
