"""Made-up Kazakh sentences, and an endpoint's reply that simplifies them."""

import json
import random
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "kazakh.txt"
# The everyday tests use the small English encoder that they have loaded anyway.
LIGHT = {"kazakh": {"filters": {"meaning_model": "sentence-transformers/all-MiniLM-L6-v2"}}}

_STEMS = "қала бала дала таға шаға аға жаға баға сала тақта қақпа жаңа қарға арба қора қағида".split()  # noqa: SIM905
_ENDINGS = ("лары", "ларға", "сына", "ның", "дағы", "лардан", "сында", "мыз", "ға", "ларында")


def sentence(number):
    """Twenty words, in an order that no other number shares."""
    words = random.Random(number).sample([stem + ending for stem in _STEMS for ending in _ENDINGS], 18)
    return f"{' '.join(words[:9]).capitalize()} барды, {' '.join(words[9:])} келді."


def write_corpus(path, numbers):
    rows = ({"id": f"d{n // 2}", "text": f"Күн ашық. {sentence(n)}", "topic": "ауыл"} for n in numbers)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def asked(body):
    return body["messages"][-1]["content"].rpartition("\n")[2]


def split_in_two(body):
    return asked(body).replace(" барды, ", " барды. Сосын ")
