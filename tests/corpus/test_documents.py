from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.corpus.documents import cut, is_title, markup

LONG = "This sentence goes on for a good while, " * 4 + "and then it stops."


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        ("One. Two.", ["One. Two."]),
        ("First one.\r\n\r\nSecond one.", ["First one.", "Second one."]),
        ("A line that is wrapped by\nHand and ends right here.\nThen one more follows.", 1),
        (f"{LONG}\n{LONG}", [LONG, LONG]),
        (f"A title\n{LONG}", [LONG]),
        ("\tAn indented paragraph.\n\n    And another.", ["An indented paragraph.", "And another."]),
        (
            "# Head\n\n1. First item.\n2. Second\n   item.\n\n> Quoted\n> words.",
            ["First item.", "Second item.", "Quoted words."],
        ),
        ("• One thing.\n• Another thing.", ["One thing.", "Another thing."]),
        ("import Tabs from './tabs';", []),
        (
            "import { A } from 'a';\nexport const b = A(3);\n\nexport const c = 1;\n\nIt rained.",
            ["It rained."],
        ),
        ("import duties rose.\n\nexport default rates fell.", 2),
        (
            "7\n00:00:11,000 --> 00:00:14,000\nThe council will buy\nforty buses.\n\n"
            "8\n00:00:15,000 --> 00:00:18,000\nPeople were glad.\n",
            ["The council will buy forty buses.", "People were glad."],
        ),
        (
            "WEBVTT\nKind: captions\n\nintro\n00:05.000 --> 00:08.000 align:start\n"
            "The council has agreed to purchase\n\n00:08.000 --> 00:09.000\nforty buses.\n",
            ["The council has agreed to purchase", "forty buses."],
        ),
        ("/// tip\nBuy forty buses.\n///\n\nIt rained.", ["Buy forty buses.", "It rained."]),
        (
            "!!! note\n\n    Set `max_size=5` first.\n\n        run(1)\n\n    - An item.\n\n"
            '    ??? tip "More"\n        Call `f()` next.\n\nIt rained.\n\n    x = f(1)\n',
            ["Set `max_size=5` first.", "An item.", "Call `f()` next.", "It rained."],
        ),
        ("```\ncode here.\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n    x = f(1)\n", []),
    ],
)
def test_prose_is_found_and_the_rest_left_alone(text, passages):
    found = [passage.text for passage in cut(text, 250)]
    assert passages in (found, len(found))


DOCUMENT = """\
---
title: A guide that is not prose.
tags: [one, two]
---

# A heading. With a stop.

[![Build](https://example.org/b.svg)](https://example.org/ci)

Another heading
===============

<!-- A comment, which is
not prose. -->

<div class="note">
<h2>A heading in tags.</h2>
<p>Prose 1 is <em>in</em> tags.</p>
</div>

<script>
alert("This is code.");
</script>

Prose 2 has [a link][guide] and a note.[^1]

- [ ] Prose 3 is a task.
- Two eggs
  1. Prose 4 is nested.

> [!NOTE]
> Prose 5 is called out.

::: warning
Prose 6 is fenced.
:::

$$
E = mc^2.
$$

| A cell. | Another. |
|---|---|
| One. | Two. |

~~~
Fenced code.
~~~

![A picture of a dog.](dog.png "Rex")

[^1]: Prose 7 is a footnote.

[guide]: https://example.org/guide "The guide."
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_prose_of_a_markdown_document_is_cut_out(line_end):
    assert [passage.text for passage in cut(DOCUMENT.replace("\n", line_end), 250)] == [
        "Prose 1 is <em>in</em> tags.",
        "Prose 2 has [a link][guide] and a note.[^1]",
        "Prose 3 is a task.",
        "Prose 4 is nested.",
        "Prose 5 is called out.",
        "Prose 6 is fenced.",
        "Prose 7 is a footnote.",
    ]


def test_the_titles_of_plain_text_are_left_out():
    text = "CHAPTER II\n\nWhy the city could not agree on anything\n\nThey met. They left.\n\nThe End\n"
    assert [passage.text for passage in cut(text, 250)] == ["They met. They left."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Unanticipated consequences", True),
        ("2.1 The Economic Consequences of the Peace for Europe", True),
        ("The committee purchased additional bicycles for its pupils", False),
        ("Consequences ensued.", False),
        ("He said “Go.”", False),
    ],
)
def test_a_title_on_its_own(text, expected):
    assert is_title(text) == expected


@pytest.mark.parametrize(
    "piece", ["[", "[a](", "<div ", "<!--", "`", "> ", "- ", "---\n#", "<p>", "![[", "."]
)
@pytest.mark.timeout(60)
def test_unclosed_markup_does_not_take_quadratic_time(piece):
    text = piece * 20_000
    assert all(len(markup(passage.text)) <= len(text) for passage in cut(text, 250))


def test_a_long_paragraph_is_cut_at_sentences_into_even_runs():
    passages = cut("The dog ran to the park. " * 50, 250)
    assert [len(passage.text.split()) for passage in passages] == [150, 150]


def test_markup_is_listed():
    assert markup("See [the guide](a.md), run `ls -l` or visit https://example.org/x.") == [
        "[the guide](a.md)",
        "`ls -l`",
        "https://example.org/x",
    ]
    assert markup('A <a href="x">[b](c_(d) "e")</a>, [f][g], h[^1] and i[2][3] if j <k and l> m.') == [
        '<a href="x">',
        '[b](c_(d) "e")',
        "</a>",
        "[f][g]",
        "[^1]",
    ]


PIECES = [
    "Word",
    "word",
    ". ",
    " ",
    "\n",
    "\r\n",
    "\r",
    "\n\n",
    "- ",
    "> ",
    "# ",
    "\t",
    "    ",
    "```",
    "•",
    "\0",
    "\xa0",
    "<div>",
    "---",
    "a: ",
    "[ ] ",
    ":::",
    "!!! ",
    "0:01.0 --> 0:02.0",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=40).map("".join))
def test_passages_are_ordered_and_match_their_offsets(text):
    passages = cut(text, 5)
    assert all(one.end <= other.start for one, other in pairwise(passages))
    for passage in passages:
        assert passage.text
        assert (
            passage.text.replace(">", "").split()
            == text[passage.start : passage.end].replace(">", "").split()
        )
