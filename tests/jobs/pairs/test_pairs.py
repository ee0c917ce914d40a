import json
import shutil

import pytest
from levelmill.jobs.cli import run as cli
from levelmill.jobs.pairs.driver import pairs
from levelmill.jobs.pairs.scratch import sample_pairs
from levelmill.jobs.pairs.settings import pairs_settings
from levelmill.kazakh.mining.mine import Mine
from levelmill.rules.errors import Outage, UsageError
from support.cli import results
from support.endpoint import HttpError, completion
from support.kazakh import EXAMPLE, LIGHT, asked, sentence, split_in_two, write_corpus

CPU = {"preset": "cpu"}


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "in").mkdir()
    return write_corpus(tmp_path / "in" / "a.jsonl", range(12)).parent


@pytest.fixture
def write(corpus, tmp_path, endpoint):
    endpoint.reply = split_in_two

    def command(mine_only=False, **flags):
        flags = CPU | {"endpoint": endpoint.url, "shard_size": 5} | flags
        return pairs([str(corpus)], str(tmp_path / "run"), flags, LIGHT, mine_only)

    return command


def mine(inputs, run, config=None, **flags):
    return pairs([str(inputs)], str(run), CPU | flags, config, mine_only=True)


def statuses(run):
    return [row["status"] for row in results(run.url)]


def test_mining_the_example_from_the_command_line(tmp_path, capsys):
    run = tmp_path / "run"
    assert cli(["pairs", str(EXAMPLE), "-o", str(run), "--mine-only", "--preset", "cpu"]) == 0
    rows, summary = results(run), json.loads((run / "summary.json").read_text())
    assert [row["source_row"] for row in rows] == [1, 2, 3, 4, 7, 9]
    assert {row["status"] for row in rows} == {"mined"}
    assert "керегелері" in rows[-1]["original"] and rows[0]["tokens"] == len(rows[0]["original"].split())
    assert summary["set_aside"] == {"not_kazakh": 1, "near_duplicate": 1}
    assert list(summary["funnel"].values()) == [14, 13, 7, 7, 6]
    assert [file["name"] for file in json.loads((run / "manifest.json").read_text())["inputs"]] == [
        "kazakh.txt"
    ]
    for command in (["status"], ["report"], ["export", "-o", str(tmp_path / "rows.csv")]):
        assert cli([*command, str(run)]) == 0
    assert cli(["export", str(run), "-o", str(tmp_path / "set")]) == 2
    assert "no kept pairs" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["kz1048", "ptcp154"])
def test_a_kazakh_code_page_is_read_as_itself(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes(EXAMPLE.read_text().encode(encoding, "ignore"))
    assert results(mine(tmp_path / "a.txt", tmp_path / "run").url)[0]["original"] in EXAMPLE.read_text()


def test_checking_pairs_that_bring_their_own_rewrite(tmp_path, capsys):
    sound = sentence(0).replace(" барды, ", " барды. Сосын ")
    reworded = sound.replace("Сосын", "Содан кейін олар тағы")
    rewrites = [sound, sound.replace("келді", "келмеді"), None, sentence(0), reworded]
    rows = [
        {"id": n, "original": sentence(0), "simplified": text, "by": "x"} for n, text in enumerate(rewrites)
    ]
    rows.append({"id": 5, "original": sentence(0) * 20, "simplified": sound})
    (source := tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (config := tmp_path / "config.yaml").write_text(json.dumps(LIGHT))
    run = str(tmp_path / "run")
    command = [str(source), "-o", run, "--config", str(config), "--preset", "cpu"]
    for _ in range(2):
        assert cli(["check", *command, "--language", "kk"]) == 0
    rows = results(run)
    assert [row["reason"] for row in rows] == [
        None,
        "negation_changed",
        "empty_reply",
        "copy",
        None,
        "source_too_long",
    ]
    assert [row["risk"] for row in rows[1:4]] == [1, None, 0] and 0 < rows[0]["risk"] < rows[4]["risk"] < 1
    assert (rows[1]["doubt"], rows[1]["rejected_text"], rows[0]["simplified"]) == (
        "келмеді",
        rewrites[1],
        sound,
    )
    assert (rows[4]["id"], rows[4]["source_row"], json.loads(rows[4]["extra"])) == ("4", 5, {"by": "x"})
    assert cli(["export", run, "-o", str(tmp_path / "review.csv"), "--review"]) == 0
    assert "Содан кейін" in (tmp_path / "review.csv").read_text().splitlines()[1]
    assert cli(["export", run, "-o", str(tmp_path / "set"), "--max-risk", str(rows[0]["risk"])]) == 0
    assert json.loads((tmp_path / "set/train.jsonl").read_text())["reference"] == sound
    assert "mined" not in (tmp_path / "set/README.md").read_text()
    assert cli(["pairs", *command, "--mine-only"]) == 2
    assert "cannot resume" in capsys.readouterr().err


def test_with_no_kazakh_model_it_stops_before_writing_anything(tmp_path, capsys):
    assert cli(["pairs", str(EXAMPLE), "-o", str(tmp_path / "run"), "--preset", "cpu"]) == 2
    assert "--model" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_the_gpu_preset_writes_with_its_kazakh_model_unless_another_is_named():
    assert pairs_settings({"preset": "gpu"}, None).engine.model == "issai/Qwen3.5-9B-Kazakh"
    named = {"engine": {"model": "Qwen/Qwen3-8B"}}
    assert pairs_settings({"preset": "gpu"}, named).engine.model == "Qwen/Qwen3-8B"


@pytest.mark.parametrize("mining", [{}, {"group_shards": 1, "partition_sentences": 2}])
def test_repeats_and_exclusions_are_dropped_however_the_work_is_partitioned(tmp_path, mining):
    one_word_changed = sentence(1).replace("барды", "кетті")
    in_digits, in_words = (sentence(2).replace("барды,", f"барды, {n}") for n in ("25", "жиырма бес"))
    lines = [
        sentence(0),
        sentence(1),
        in_digits,
        sentence(3),
        sentence(4),
        sentence(0).upper(),
        one_word_changed,
    ]
    (tmp_path / "a.txt").write_text("\n".join([*lines, in_words, sentence(0), sentence(5), sentence(3)]))
    (tmp_path / "test.jsonl").write_text(
        json.dumps({"original": sentence(3).replace("і", "i"), "reference": ""})
    )
    config = {"kazakh": {"mining": mining}}
    run = mine(
        tmp_path / "a.txt", tmp_path / "run", config, shard_size=3, exclude=[str(tmp_path / "test.jsonl")]
    )
    assert [row["source_row"] for row in results(run.url)] == [1, 2, 3, 5, 10]
    set_aside = run.summary()["set_aside"]
    assert (set_aside["excluded"], set_aside["near_duplicate"]) == (2, 2)
    assert set_aside["duplicate"] + set_aside.get("not_kazakh", 0) == 2
    assert not (tmp_path / "run/mining/keys").exists()


def test_a_corpus_with_nothing_to_mine_finishes_empty(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "Only English here."}\n{"text": null}\nbroken\n')
    for _ in range(2):
        run = mine(tmp_path / "a.jsonl", tmp_path / "run")
    assert run.finished() and run.summary()["rows"] == 0
    assert run.summary()["set_aside"] == {"not_kazakh": 1, "empty_text": 1, "broken_row": 1}
    assert cli(["pairs", str(tmp_path / "a.jsonl"), "-o", run.url, "--mine-only"]) == 0


def test_a_refused_input_leaves_no_run(tmp_path):
    (tmp_path / "a.txt").write_text("\n")
    with pytest.raises(UsageError, match="no rows"):
        mine(tmp_path / "a.txt", tmp_path / "run")
    assert not list((tmp_path / "run").rglob("*"))


def test_changes_after_counting_are_refused(corpus, tmp_path):
    run = mine(corpus, tmp_path / "run")
    with pytest.raises(UsageError, match="token_limit was 15 and is now 9"):
        mine(corpus, tmp_path / "run", {"kazakh": {"mining": {"token_limit": 9}}})
    added = write_corpus(corpus / "b.jsonl", [50])
    with pytest.raises(UsageError, match=r"b\.jsonl was added"):
        mine(corpus, tmp_path / "run")
    added.unlink()
    write_corpus(corpus / "a.jsonl", range(13))
    with pytest.raises(UsageError, match="changed"):
        mine(corpus, tmp_path / "run")
    assert run.finished() and len(statuses(run)) == 12


@pytest.mark.parametrize("step", ["select", "compare", "assemble"])
def test_mining_resumes_at_the_step_that_stopped(corpus, tmp_path, monkeypatch, step):
    config = {"kazakh": {"mining": {"group_shards": 1, "partition_sentences": 4}}}
    real, done = getattr(Mine, step), []

    def failing(self, number, *arguments):
        if number == 1 and "stopped" not in done:
            done.append("stopped")
            raise Outage("the store is down")
        done.append(number)
        return real(self, number, *arguments)

    monkeypatch.setattr(Mine, step, failing)
    with pytest.raises(Outage):
        mine(corpus, tmp_path / "run", config, shard_size=4)
    run = mine(corpus, tmp_path / "run", config, shard_size=4)
    assert [row["original"] for row in results(run.url)] == list(map(sentence, range(12)))
    assert done.count(0) == 1


def test_mining_in_s3(corpus, bucket):
    assert statuses(mine(corpus, f"{bucket}/run", shard_size=5)) == ["mined"] * 12


def test_pairs_are_filtered_retried_and_counted(write, endpoint):
    def reply(body):
        number = next(n for n in range(12) if sentence(n) == asked(body))
        if number == 1 and not body["temperature"]:
            return asked(body)
        if number == 2:
            return "Это предложение уже простое, и его не нужно менять."
        if number == 3:
            return completion(split_in_two(body), "length")
        return f"**Жеңілдетілген мәтін:** «{split_in_two(body)}»"

    endpoint.reply = reply
    run = write(max_rounds=2)
    rows = results(run.url)
    assert [(row["status"], row["reason"], row["rounds"]) for row in rows[:4]] == [
        ("kept", None, 1),
        ("kept", None, 2),
        ("rejected", "not_kazakh", 2),
        ("rejected", "truncated", 2),
    ]
    assert rows[0]["simplified"] == sentence(0).replace(" барды, ", " барды. Сосын ")
    assert (rows[0]["id"], rows[0]["sentence"], json.loads(rows[0]["extra"])) == (
        "d0#2",
        2,
        {"topic": "ауыл"},
    )
    assert rows[2]["simplified"] is None and rows[2]["rejected_text"].startswith("Это")
    assert run.summary()["rejections"] == {"not_kazakh": 2, "truncated": 2, "copy": 1}
    assert run.summary()["funnel"]["kept"] == 10
    assert sum("көшіріп берме" in body["messages"][0]["content"] for body in endpoint.requests) == 1


def test_a_mined_run_goes_on_to_a_count_and_then_to_the_end(write, endpoint):
    endpoint.reply = lambda body: "Жоқ." if asked(body) == sentence(1) else split_in_two(body)
    assert statuses(write(mine_only=True)) == ["mined"] * 12
    assert statuses(write(max_pairs=6)) == ["kept", "rejected", *["kept"] * 5, *["mined"] * 5]
    assert len(endpoint.requests) == 6 + 3
    assert statuses(write(max_pairs=7)).count("kept") == 7
    run = write()
    assert run.summary()["statuses"] == {"kept": 11, "rejected": 1, "mined": 0}
    assert len(endpoint.requests) == 11 + 3
    with pytest.raises(UsageError, match='instructions was "kk"'):
        write(instructions="en")
    with pytest.raises(UsageError, match="already holds pairs"):
        write(mine_only=True)


def test_a_wrong_model_costs_no_mining_and_a_stopped_run_resumes(write, endpoint, tmp_path):
    endpoint.reply = lambda body: HttpError(404, message="no such model", code="model_not_found")
    with pytest.raises(UsageError):
        write(model="misspelt")
    assert (tmp_path / "run/mining/funnel.json").exists()
    endpoint.reply = split_in_two
    run = write(instructions="en")
    assert statuses(run) == ["kept"] * 12
    assert endpoint.requests[-1]["messages"][0]["content"].startswith("Simplify")
    (tmp_path / "run/_SUCCESS").unlink()
    (tmp_path / "run/data/00000002.g00.parquet").unlink()
    endpoint.requests.clear()
    assert statuses(write(instructions="en")) == ["kept"] * 12
    assert len(endpoint.requests) == 2


def test_the_exported_data_set_loads_and_shares_no_document(write, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    datasets = pytest.importorskip("datasets")
    run, folder = write(), tmp_path / "set"
    for _ in range(2):
        assert cli(["export", run.url, "-o", str(folder)]) == 0
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert {name: len(split) for name, split in loaded.items()} == {"train": 8, "validation": 2, "test": 2}
    assert sum(len({row["id"].partition("#")[0] for row in split}) for split in loaded.values()) == 6
    row = json.loads((folder / "test.jsonl").read_text().splitlines()[0])
    assert row == loaded["test"][0]
    assert row["messages"][0]["content"].endswith(row["original"])
    assert row["messages"][1] == {"role": "assistant", "content": row["reference"]}
    card = (folder / "README.md").read_text()
    assert "model-written" in card and "`scripted`" in card and "| test | complex | 2 | 40 |" in card
    (folder / "README.md").write_text("Someone's own notes.")
    assert cli(["export", run.url, "-o", str(folder)]) == 2


async def test_a_sample_for_an_estimate_outlives_its_folder(corpus, endpoint):
    from levelmill.actors.crew import open_pools

    endpoint.reply = split_in_two
    job, sample, total = sample_pairs([str(corpus)], CPU | {"endpoint": endpoint.url}, LIGHT, 3)
    shutil.rmtree(corpus)
    async with open_pools(job.pools, job.cluster) as pools:
        work = job.make_work(pools)
        rows = [row for record in sample for row in await work.process(record)]
    assert (work.table(rows)["status"].to_pylist(), total) == (["kept"] * 3, 12)


def test_morphology(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("Балалар сардары туралы айтты.\nБалаға бaлалар керек.\nЭто было вчера.")
    (tmp_path / "kk.dic").write_text("2\nсардар/AB\nАйт po:verb\n")
    command = ["morphology", str(tmp_path / "a.txt"), "-o", str(tmp_path / "words.jsonl")]
    assert cli([*command, "--stems", str(tmp_path / "kk.dic")]) == 0
    words = {row["word"]: row for row in map(json.loads, (tmp_path / "words.jsonl").read_text().splitlines())}
    assert words.keys() == {"балалар", "сардары", "туралы", "айтты", "балаға", "керек"}
    assert [words["балалар"][key] for key in ("stem", "suffixes", "count")] == ["бала", ["лар"], 2]
    assert (words["сардары"]["stem"], words["сардары"]["score"]) == ("сардар", 1)
    assert cli([*command, "--stems", str(tmp_path / "missing.dic")]) == 2
    assert "--stems: no file" in capsys.readouterr().err
