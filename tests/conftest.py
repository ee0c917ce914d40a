import os
from pathlib import Path

import pytest

# Ray, vLLM and boto3 contact other hosts unless told not to. This runs before any of them is imported.
os.environ.update(
    RAY_USAGE_STATS_ENABLED="0",
    RAY_USAGE_STATS_REPORT_URL="disabled:",
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    GRPC_ENABLE_FORK_SUPPORT="0",
    VLLM_NO_USAGE_STATS="1",
    VLLM_HOST_IP="127.0.0.1",
    HF_HUB_DISABLE_TELEMETRY="1",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_ACCESS_KEY_ID="test",
    AWS_SECRET_ACCESS_KEY="test-secret",
)
# Ray lowers its workers' priority, which starves them on a busy machine.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112

pytest_plugins = ["support.s3", "support.endpoint", "support.seaweed"]


@pytest.fixture(scope="session")
def public_data():
    """The public data sets that docs/development.md lists. They are not part of the project."""
    folder = Path(os.environ.get("LEVELMILL_DATA", "public-data"))
    if not folder.is_dir():
        pytest.skip("set LEVELMILL_DATA to the folder of public data sets")
    return folder
