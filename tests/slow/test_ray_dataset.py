import levelmill
import pytest
from levelmill.actors.session import prepare_for_ray, ray_session
from support.cli import EASY, HARD, rewrite_corpus_row


@pytest.mark.slow
def test_a_ray_dataset_gives_a_dataset(endpoint):
    prepare_for_ray("local")
    data = pytest.importorskip("ray.data")
    endpoint.reply = rewrite_corpus_row
    with ray_session("local"):
        rows = data.from_items([{"text": HARD.format(100 + n), "number": n} for n in range(3)])
        results = levelmill.simplify(rows, "B1", preset="cpu", endpoint=endpoint.url, method="prompt")
        found = {row["number"]: (row["status"], row["simplified"]) for row in results.take_all()}
    assert found == {n: ("on_target", EASY.format(100 + n)) for n in range(3)}
