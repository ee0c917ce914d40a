"""Serve's deployments outlive the driver that made them. A lease removes them when it falls silent."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import ray


class _Lease:
    def __init__(self, applications: Sequence[str], seconds: float) -> None:
        self._renewed = asyncio.Event()
        self._keeping = asyncio.ensure_future(self._keep(applications, seconds))

    async def renew(self) -> None:
        self._renewed.set()

    async def _keep(self, applications: Sequence[str], seconds: float) -> None:
        with suppress(TimeoutError):
            while True:
                await asyncio.wait_for(self._renewed.wait(), seconds)
                self._renewed.clear()
        try:
            await asyncio.to_thread(remove, applications)
        finally:
            ray.kill(ray.get_runtime_context().current_actor)


def remove(applications: Sequence[str]) -> None:
    from ray import serve

    for name in applications:
        serve.delete(name, _blocking=False)


@contextmanager
def leased(applications: Sequence[str], seconds: float) -> Iterator[None]:
    """Removes the applications at the end, or `seconds` after this process dies."""
    actor_class: Any = ray.remote(_Lease)
    lease = actor_class.options(
        num_cpus=0, lifetime="detached", max_restarts=-1, resources={"node:__internal_head__": 0.001}
    ).remote(applications, seconds)
    ended = threading.Event()

    # In a thread, since a caller may block its event loop for as long as it likes.
    def renew() -> None:
        while not ended.wait(seconds / 10):
            lease.renew.remote()

    renewing = threading.Thread(target=renew, name="levelmill-lease", daemon=True)
    renewing.start()
    try:
        yield
    finally:
        ended.set()
        renewing.join()
        remove(applications)
        ray.kill(lease)
