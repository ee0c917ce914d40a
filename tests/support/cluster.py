"""Real Ray clusters on loopback, with GPUs that exist only in Ray's books."""

import os
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import yaml

from support.cli import wait_until
from support.seaweed import free_ports

TESTS = str(Path(__file__).parents[1])
_FAKE_HEAD = "fffffffffffffffffffffffffffffffffffffffffffffffffff00000"
_COMMANDS = ("initialization", "setup", "head_setup", "worker_setup", "head_start_ray", "worker_start_ray")
_NODE = """
import sys
from ray._private.node import Node
from ray._private.parameter import RayParams

free = dict.fromkeys(["min_worker_port", "max_worker_port", "dashboard_agent_listen_port"], 0)
size = {"num_cpus": int(sys.argv[2]), "object_store_memory": 10**8}
settings = RayParams(gcs_address=sys.argv[1], node_ip_address="127.0.0.1", **size, **free)
Node(settings, head=False, shutdown_at_exit=False, spawn_reaper=False)
"""

# Ray reads these when it is first imported, and every cluster here takes the same token.
os.environ.setdefault("RAY_AUTH_MODE", "token")
os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))


@contextmanager
def ray_head(folder, *flags, port=None, **environment):
    """Yields a new cluster. Every process that it starts ends with it."""
    port, mark = port or free_ports(1)[0], secrets.token_hex(8)
    # Without this file in its home, Ray's head probes cloud metadata addresses.
    (folder / "ray_bootstrap_config.yaml").write_text("{}\n")
    environment |= {
        "HOME": str(folder),
        "PYTHONPATH": os.pathsep.join([TESTS, *filter(None, [os.environ.get("PYTHONPATH")])]),
        "RAY_TMPDIR": f"/tmp/levelmill-{mark[:6]}",  # short, for the sake of its sockets' names
        "RAY_enable_worker_prestart": "0",
        "RAY_prestart_worker_first_driver": "0",
        "SPT_NOENV": "1",  # or Ray's process titles overwrite the mark
    }
    cluster = Cluster(f"127.0.0.1:{port}", mark, environment)
    try:
        cluster.start(
            "--head", f"--port={port}", "--include-dashboard=false", "--disable-usage-stats", *flags
        )
        yield cluster
    finally:
        wait_until(lambda: not [_kill(process) for process in cluster.processes()])
        shutil.rmtree(environment["RAY_TMPDIR"], ignore_errors=True)


class Cluster:
    def __init__(self, address, mark, environment):
        self.address, self.mark, self.environment = address, mark, environment

    def start(self, *flags):
        command = [str(Path(sys.executable).with_name("ray")), "start", "--object-store-memory=100000000"]
        self._run(
            [
                *command,
                "--dashboard-agent-listen-port=0",
                "--min-worker-port=0",
                "--max-worker-port=0",
                *flags,
            ]
        )

    def _run(self, command):
        environment = os.environ | self.environment | {"LEVELMILL_TEST_CLUSTER": self.mark}
        with Path(environment["HOME"], "ray.log").open("a") as log:
            subprocess.run(
                command, env=environment, stdout=log, stderr=log, check=True, start_new_session=True
            )

    def add_node(self, cpus):
        """As Ray's fake provider does it, since `ray start` adds no node to a cluster on loopback."""
        node = Cluster(self.address, self.mark + secrets.token_hex(4), self.environment)
        node._run([sys.executable, "-c", _NODE, self.address, str(cpus)])
        return node

    def processes(self):
        return marked(self.mark)


def marked(mark):
    """The live processes that inherited a mark in their environment."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("LEVELMILL_TEST_CLUSTER", "").startswith(mark):
                found.append(process)
    return found


def _kill(process):
    with suppress(psutil.Error):
        process.kill()


def autoscaling_head(folder, node_types, idle_seconds=10):
    """Ray's own autoscaler, whose fake provider starts each node as processes on this machine."""
    head = {"resources": {"CPU": 0}, "labels": {"levelmill/node": "head"}, "max_workers": 0}
    types = {"ray.head.default": head, **node_types}
    provider = {
        "type": "external",
        "module": "ray.autoscaler._private.fake_multi_node.node_provider.FakeMultiNodeProvider",
        "head_node_id": _FAKE_HEAD,
        **dict.fromkeys(
            ["use_node_id_as_ip", "disable_node_updaters", "disable_launch_config_check", "launch_multiple"],
            True,
        ),
    }
    (port,) = free_ports(1)
    config = {
        "cluster_name": "fake",
        "provider": provider | {"gcs_address": f"127.0.0.1:{port}"},
        "auth": {},
        "file_mounts": {},
        "cluster_synced_files": [],
        **{f"{name}_commands": [] for name in _COMMANDS},
        "max_workers": sum(kind["max_workers"] for kind in types.values()),
        "idle_timeout_minutes": idle_seconds / 60,
        "head_node_type": "ray.head.default",
        "available_node_types": {name: {"node_config": {}, **kind} for name, kind in types.items()},
    }
    (folder / "autoscaling.yaml").write_text(yaml.safe_dump(config))
    return ray_head(
        folder,
        f"--autoscaling-config={folder / 'autoscaling.yaml'}",
        "--num-cpus=0",
        "--labels=levelmill/node=head",
        port=port,
        RAY_FAKE_CLUSTER="1",
        RAY_enable_autoscaler_v2="1",  # as `ray up` and KubeRay do
        RAY_CLOUD_INSTANCE_ID=_FAKE_HEAD,
        RAY_OVERRIDE_NODE_ID_FOR_TESTING=_FAKE_HEAD,
        RAY_NODE_TYPE_NAME="ray.head.default",
        AUTOSCALER_UPDATE_INTERVAL_S="1",
    )
