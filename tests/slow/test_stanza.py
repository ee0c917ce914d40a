"""The real Stanza pipeline, with tiny models."""

import json
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from levelmill.actors.lexical import Lexical
from levelmill.models.lexical_settings import LexicalSettings
from levelmill.rules.errors import UsageError
from levelmill.rules.levels import Level
from support.cli import levelmill
from support.stanza_models import train_pipeline
from support.treebank import gold_sentences

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def models(public_data, tmp_path_factory):
    return train_pipeline(public_data / "ud" / "en_ewt-ud-dev.conllu", tmp_path_factory.mktemp("stanza"))


@pytest.fixture(scope="module")
def lexical(models):
    return Lexical(LexicalSettings(analyser="stanza", stanza_folder=str(models)))


@pytest.fixture
def server(models, tmp_path, monkeypatch):
    """Stands in for Stanza's download site, with an empty cache."""
    import stanza

    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=models)) as site:
        url = f"http://127.0.0.1:{site.server_port}"
        listing = models / f"resources_{stanza.resources.common.DEFAULT_RESOURCES_VERSION}.json"
        resources = json.loads((models / "resources.json").read_text())
        listing.write_text(json.dumps(resources | {"url": url + "/{lang}/{filename}"}))
        monkeypatch.setattr(stanza, "Pipeline", partial(stanza.Pipeline, resources_url=url))
        monkeypatch.setattr(stanza.resources.common, "DEFAULT_MODEL_DIR", str(tmp_path / "cache"))
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield SimpleNamespace(asked=asked, listing=listing)
        site.shutdown()


def test_unseen_sentences_are_tagged_and_parsed_far_better_than_chance(lexical, public_data):
    gold = gold_sentences(public_data / "ud" / "en_ewt-ud-test.conllu", 200)
    tokens = same = tagged = related = 0
    for expected, sentences in zip(gold, lexical.parse([(sentence.text,) for sentence in gold]), strict=True):
        found = {(token.start, token.end): token for sentence in sentences for token in sentence.tokens}
        assert all([token.head for token in sentence.tokens].count(0) == 1 for sentence in sentences)
        tokens += len(expected.tokens)
        for token in expected.tokens:
            if ours := found.get((token.start, token.end)):
                same += 1
                tagged += (ours.upos, ours.lemma.lower()) == (token.upos, token.lemma.lower())
                related += ours.deprel == token.deprel
    assert same / tokens > 0.9
    assert tagged / tokens > 0.6
    assert related / tokens > 0.4


def test_a_batch_keeps_its_order_and_offsets_and_only_parse_runs_the_parser(lexical):
    texts = ["I didn't go.  We are here.", "", " \n", "  Café 😀 " + "x" * 1200, "I didn't go.  We are here."]
    batch = [(text,) for text in texts]
    for operation, trees in ((lexical.analyse, False), (lexical.parse, True)):
        for text, sentences in zip(texts, operation(batch), strict=True):
            tokens = [token for sentence in sentences for token in sentence.tokens]
            assert "".join(text[token.start : token.end] for token in tokens) == "".join(text.split())
            assert all(sentence.is_parsed == trees for sentence in sentences)
    assert [token.lemma for token in lexical.analyse(batch)[0][0].tokens[:4]] == ["i", "do", "not", "go"]
    assert lexical.parse([]) == []


def test_names_and_numbers_are_not_hard_words(lexical):
    (vocabulary,) = lexical.vocabulary([("We have 25 insurgents in Baghdad.",)])
    assert vocabulary.above(Level.B1) == ("insurgents",)


def test_models_are_downloaded_once_and_then_nothing_is_asked(server, monkeypatch):
    Lexical(LexicalSettings(analyser="stanza"))
    assert "/en/depparse/tiny.pt" in server.asked
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address) or [])
    assert Lexical(LexicalSettings(analyser="stanza")).parse([("We go.",)])[0][0].is_parsed
    assert attempts == []


def test_models_that_cannot_be_had_are_one_clear_error(server, models):
    server.listing.unlink()
    with pytest.raises(UsageError, match=r"404.*lexical\.stanza_folder"):
        Lexical(LexicalSettings(analyser="stanza"))
    with pytest.raises(UsageError, match="Cannot load Stanza's English models"):
        Lexical(LexicalSettings(analyser="stanza", stanza_folder=str(models), stanza_package="unknown"))


def test_level_on_ray_gives_what_it_gives_in_process(models, tmp_path):
    (tmp_path / "config.yaml").write_text(f"lexical: {{analyser: stanza, stanza_folder: {models}}}")
    (tmp_path / "words.csv").write_text("word,level\nfood,C2\n")
    (tmp_path / "rows.txt").write_text("".join(f"We like the food at number {n}.\n" for n in range(300)))
    flags = ["--preset", "cpu", "--config", "config.yaml", "--word-list", "words.csv"]
    for output, where in (("here.jsonl", []), ("ray.jsonl", ["--ray", "local"])):
        done = levelmill("level", "rows.txt", "-o", output, *flags, *where, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    lines = (tmp_path / "ray.jsonl").read_text().splitlines()
    assert lines == (tmp_path / "here.jsonl").read_text().splitlines()
    assert (len(lines), json.loads(lines[-1])["hard_words"]) == (300, ["food"])
