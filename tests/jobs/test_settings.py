import pytest
from levelmill.jobs.identity import identity, recorded
from levelmill.jobs.pools import engine_pools
from levelmill.jobs.settings import load_settings
from levelmill.methods.tools import Role
from levelmill.rules.errors import UsageError
from levelmill.rules.levels import Level


def test_flags_override_the_file_which_overrides_the_preset(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("\ufeffpreset: gpu\ntarget: C1\nengine: {model: mine, context: 999}\n")
    settings = load_settings({"target": "b1, a2,B1", "model": "flagged"}, config)
    assert settings.target == (Level.A2, Level.B1)
    assert (settings.engine.kind, settings.engine.model, settings.engine.context) == ("vllm", "flagged", 999)


@pytest.mark.parametrize("preset", ["cpu", "gpu"])
def test_an_endpoint_replaces_the_engine_under_either_preset(preset):
    settings = load_settings({"preset": preset, "endpoint": "http://127.0.0.1:1/v1"})
    assert (settings.engine.kind, settings.engine.model, engine_pools(settings, list(Role))[0].size.gpus) == (
        "endpoint",
        None,
        0,
    )


@pytest.mark.parametrize(
    ("flags", "config", "message"),
    [
        ({}, {"engine": {"modle": "x"}}, "engine.modle is not a setting"),
        ({"target": "B3"}, None, "--target: 'B3' is not a CEFR level"),
        ({"max_rounds": 0}, None, "--max-rounds"),
        ({"preset": "tpu"}, None, "--preset"),
        ({"ray": "auto"}, None, "needs --preset"),
        ({}, "missing.yaml", "cannot read missing.yaml"),
    ],
)
def test_a_bad_setting_is_named(flags, config, message):
    with pytest.raises(UsageError, match=message):
        load_settings(flags, config)


def test_secrets_stay_out_of_the_manifest():
    options = {"hf_token": "hunter2", "extra": {"api_key": "hunter2"}, "max_num_batched_tokens": 7}
    kept = recorded(load_settings({"preset": "gpu"}, {"engine": {"options": options}}))
    assert "hunter2" not in str(kept)
    assert kept["engine"]["options"]["max_num_batched_tokens"] == 7


def test_size_and_speed_may_change_on_a_resume_but_not_what_is_written():
    base = identity(load_settings({"preset": "cpu"}))
    faster = {"engine": {"concurrency": 3}, "cluster": {"runners": 9}}
    assert identity(load_settings({"preset": "cpu", "ray": "local", "shard_size": 5}, faster)) == base
    for change in ({"target": "A1"}, {"method": "prompt"}, {"model": "other"}, {"accept": "exact"}):
        assert identity(load_settings({"preset": "cpu", **change})) != base
