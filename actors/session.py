"""Starting a private Ray instance, or joining a cluster, without Ray calling home."""

import logging
import os
import secrets
import site
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..rules.errors import UsageError

SERVE_TUNING = {
    # A call costs about a third of the CPU with this.
    "RAY_SERVE_THROUGHPUT_OPTIMIZED": "1",
    # It would open an HTTP port on each replica.
    "RAY_SERVE_ENABLE_DIRECT_INGRESS": "0",
    # With the default of 10, every runner crowds the replica that was idlest ten seconds ago.
    "RAY_SERVE_QUEUE_LENGTH_CACHE_TIMEOUT_S": "0.2",
}


def prepare_for_ray(address: str) -> None:
    """Ray reads these when it is first imported."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_USAGE_STATS_REPORT_URL"] = "disabled:"
    # Ray's children all exec at once, and gRPC's fork handlers can deadlock them before they do.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    if "ray.serve" not in sys.modules:
        os.environ.update(SERVE_TUNING)
    if address == "local" and "ray" not in sys.modules:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on every system, this means loopback only
        # Ray would start an idle worker for each core, and none of them has the environment that ours need.
        os.environ.update(RAY_enable_worker_prestart="0", RAY_prestart_worker_first_driver="0")
        os.environ.setdefault("RAY_AUTH_MODE", "token")
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))


def one_session(address: str | None) -> AbstractContextManager[object]:
    """For a command that opens pools several times, so that Ray starts only once."""
    if address is None:
        return nullcontext()
    prepare_for_ray(address)
    return ray_session(address)


@contextmanager
def ray_session(address: str) -> Iterator[bool]:
    """Yields whether the instance ends with us. A program that has connected to Ray keeps its connection."""
    import ray

    if ray.is_initialized():
        yield False
        return
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    with TemporaryDirectory(prefix="levelmill-ray-") as scratch:
        try:
            if address == "local":
                with _private_home(Path(scratch)) as home:
                    ray.init(
                        "local", include_dashboard=False, runtime_env={"env_vars": {"HOME": home}}, **quiet
                    )
            else:
                ray.init(address, **quiet)
        except (ConnectionError, ValueError, ray.exceptions.AuthenticationError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise UsageError(f"Cannot join the Ray cluster at {address}: {cause}") from error
        try:
            yield address == "local"
        finally:
            ray.shutdown()


@contextmanager
def _private_home(folder: Path) -> Iterator[str]:
    """Ray's head probes cloud metadata addresses, even with reports off, unless its home has this file.

    Yields the real home, which workers need for credentials and model caches.
    """
    home = str(Path.home())
    (folder / "ray_bootstrap_config.yaml").write_text("{}\n")
    os.environ.update(PYTHONUSERBASE=site.getuserbase(), HOME=str(folder))
    try:
        yield home
    finally:
        os.environ["HOME"] = home
