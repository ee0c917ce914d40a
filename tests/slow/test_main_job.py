"""The whole product at once: real paragraphs, real vLLM in a Ray pool, and SeaweedFS at both ends."""

import os
from importlib.util import find_spec

import boto3
import pytest
import yaml
from support import vllm
from support.cli import EXAMPLES, levelmill, results

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_spec("vllm"), reason="run by scripts/test-slow")]


def test_from_s3_to_s3_with_vllm_on_ray(seaweed_bucket, tmp_path):
    boto3.client("s3").upload_file(str(EXAMPLES), "corpus", "in/articles.jsonl")
    config = tmp_path / "config.yaml"
    config.write_text(yaml.safe_dump({"engine": vllm.SETTINGS}))
    flags = ["--preset", "cpu", "--config", config, "--ray", "local", "--shard-size", 2, "--max-rounds", 1]
    run = f"{seaweed_bucket}/run"
    done = levelmill(
        "simplify",
        f"{seaweed_bucket}/in",
        "-o",
        run,
        "--target",
        "B1",
        *flags,
        env=os.environ | vllm.ENVIRONMENT,
    )
    assert done.returncode == 0, done.stderr
    rows = results(run)
    assert [row["source_row"] for row in rows] == [1, 2, 3, 4, 5]
    assert [row["completion_tokens"] > 0 for row in rows] == [True, True, True, True, False]
    print(done.stdout)
