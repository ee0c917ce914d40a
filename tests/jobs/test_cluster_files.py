"""cluster.yaml, the KubeRay example and scripts/submit, against Ray, EC2's API model and the gpu preset."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import botocore.session
import pytest
import yaml
from botocore.validate import validate_parameters
from levelmill.actors.packing import Share, fits
from levelmill.jobs.pools import engine_pools, scoring_pools
from levelmill.jobs.settings import load_settings
from levelmill.methods.tools import Role
from levelmill.rules.errors import UsageError
from support import cluster  # noqa: F401  (it must come before Ray)

ROOT = Path(__file__).parents[2]
CLUSTER = yaml.safe_load((ROOT / "cluster.yaml").read_text())
KINDS = CLUSTER["available_node_types"]
LABEL = "levelmill/node"


def gpu_pools(config=None, ray="auto"):
    settings = load_settings({"preset": "gpu", "ray": ray}, config)
    return [*engine_pools(settings, list(Role)), *scoring_pools(settings)]


def one_of_each(pools, labelled):
    from levelmill.actors.capacity import share_of

    return [(share_of(pool, labelled), 1) for pool in pools]


def test_it_meets_rays_schema_and_ec2s():
    from ray.autoscaler._private.util import prepare_config, validate_config

    validate_config(prepare_config(json.loads(json.dumps(CLUSTER))))
    launch = (
        botocore.session.get_session().get_service_model("ec2").operation_model("RunInstances").input_shape
    )
    for kind in KINDS.values():
        validate_parameters(kind["node_config"] | {"MinCount": 1, "MaxCount": 1}, launch)
        assert kind["node_config"]["InstanceType"] in launch.members["InstanceType"].enum


def test_workers_are_spot_and_start_from_none_and_the_dashboard_is_private():
    head, *workers = KINDS.values()
    assert head["resources"] == {"CPU": 0}
    assert all(kind["min_workers"] == 0 for kind in workers)
    assert all(kind["node_config"]["InstanceMarketOptions"] == {"MarketType": "spot"} for kind in workers)
    assert all("IamInstanceProfile" in kind["node_config"] for kind in KINDS.values())
    assert "--dashboard-host=127.0.0.1" in CLUSTER["head_start_ray_commands"][-1]


def test_both_clusters_have_nodes_for_every_pool_of_the_gpu_preset():
    aws = [
        Share(kind["resources"]["CPU"], kind["resources"].get("GPU", 0), kind["labels"][LABEL])
        for kind in KINDS.values()
        for _ in range(kind.get("max_workers", 1))
    ]
    job = yaml.safe_load((ROOT / "examples/rayjob.yaml").read_text())["spec"]
    pods = [
        Share(limits["cpu"], limits.get("nvidia.com/gpu", 0), group["labels"][LABEL])
        for group in job["rayClusterSpec"]["workerGroupSpecs"]
        for limits in [group["template"]["spec"]["containers"][0]["resources"]["limits"]]
        * group["maxReplicas"]
    ]
    replicas = one_of_each(gpu_pools(), labelled=True)
    assert fits(replicas, aws)
    assert fits(replicas, pods)
    assert [share.kind for share, _ in replicas] == ["engine", "engine", "scorers", "scorers", "cpu"]
    assert all(pool.size.max_replicas >= KINDS["engine"]["max_workers"] for pool in gpu_pools())


def test_a_writer_that_spans_a_nodes_gpus_leaves_room_for_the_scorers():
    from levelmill.actors.capacity import shares_on

    writer, _, _, *others = gpu_pools({"engine": {"tensor_parallel": 8}})
    nodes = [Share(0, 0), Share(96, 8), Share(96, 8)]
    shares = shares_on(nodes, [writer, *others])
    assert fits([(share, 2) for share in shares.values()], nodes)
    assert shares_on([*nodes, Share(16, 0)], [writer, *others])["scorers"].gpus


def test_three_language_models_share_one_gpu_only_if_their_memory_is_divided():
    one_gpu = [Share(16, 1)]
    writer, _, _, scorers, lexical = gpu_pools()
    assert fits(one_of_each([writer, scorers, lexical], labelled=False), one_gpu)
    assert not fits(one_of_each(gpu_pools(), labelled=False), one_gpu)
    shares = {"cluster": {"engine": {"gpus": 0.36}, "referee": {"gpus": 0.13}}}
    with pytest.raises(UsageError, match=r"engine\.gpu_memory \(0\.8\) is more than its share"):
        gpu_pools(shares)
    memory = {"engine": {"gpu_memory": 0.34}, "referee": {"gpu_memory": 0.11}}
    assert fits(one_of_each(gpu_pools(shares | memory), labelled=False), one_gpu)


def test_submit_passes_arguments_on_as_typed_and_resubmits_a_resumable_stop(tmp_path):
    for name in ("scripts", ".venv/bin"):
        (tmp_path / name).mkdir(parents=True)
    shutil.copy(ROOT / "scripts/submit", tmp_path / "scripts")
    shutil.copy(ROOT / "cluster.yaml", tmp_path)
    # It stands in for a head that is up, and joins the entry point's words as `ray job submit` does.
    ray = f"""#!{sys.executable}
import shlex, subprocess, sys
if sys.argv[1] == "exec":
    subprocess.run(["bash", "-c", sys.argv[3]])
if sys.argv[1] == "job":
    subprocess.run(shlex.join(sys.argv[sys.argv.index("--") + 1:]), shell=True)
"""
    for name, text in {
        "scripts/make-venv": "#!/bin/sh",
        ".venv/bin/ray": ray,
        ".venv/bin/sleep": "#!/bin/sh",
        # It stops resumably, is killed, and is then refused.
        ".venv/bin/levelmill": """#!/bin/sh
echo $LEVELMILL_SUBMISSION >> tries
case $(wc -l < tries) in 1) exit 1;; 2) kill -9 $$;; esac
printf '%s\\n' "$@"
exit 2""",
    }.items():
        (tmp_path / name).write_text(text + "\n")
        (tmp_path / name).chmod(0o755)
    typed = shlex.split("""simplify 's3://b/*.jsonl' --keep "St John's" --keep '$5 "net"'""")
    environment = os.environ | {"PATH": f"{tmp_path}/.venv/bin:{os.environ['PATH']}"}

    def submit():
        return subprocess.run(
            [tmp_path / "scripts/submit", *typed], env=environment, capture_output=True, text=True
        )

    assert submit().returncode == 2
    (tmp_path / "cluster.yaml").write_text("cluster_name: mine\n")
    assert submit().stdout.splitlines() == ["simplify", "--ray", "auto", "--preset", "gpu", *typed[1:]]
    first, *later = (tmp_path / "tries").read_text().split()
    assert later == [first, first]
