import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.rules.cleaning import clean_reply

SOURCE = "The ferry was postponed owing to fog. Passengers were reimbursed."
GOOD = "The ferry was late because of fog. People got their money back."


@pytest.mark.parametrize(
    "wrapper",
    [
        "{}",
        "Sure! Here is the text in simpler English:\n\n{}",
        "Certainly, here's an easier version of the news about the ferry:\n{}",
        "Here is the rewritten paragraph.\n\n{}",
        "Of course. {}",
        "Okay, I have made it easier to read:\n{}",
        "B1 version: {}",
        "### Rewrite\n{}",
        "**Answer**: {}",
        "```text\n{}\n```",
        '"{}"',
        "Output: “{}”",
        "<think>Fog is easy.</think>{}",
        "Fog is easy.\n</think>\n{}",
        "<rewrite>{}</rewrite><|im_end|>more",
        "{}\n\nNote: the meaning is the same.",
        "{} (Note: I kept it short.)",
        "{}\n\n---\n**Changes made:**\n- postponed: late",
        "{}\n\nThis version uses shorter sentences.",
        "{}\n\nI swapped 'reimbursed' for a plainer phrase.",
        '{}\n\n"Postponed" was changed to "late" to suit A2 readers.',
        "Corrected text: {}",
        "Fixed:\n{}",
        "The task says to answer with the text alone, so here it is:\n\n{}",
        "thought\n{}",
        "thought\nThe user wants easy words.\n{}",
        "<|channel>thought\n<channel|>{}",
        "Use easy words.\n<channel|>{}",
        "[THINK]I should use easy words.[/THINK]{}",
        "analysisWe need easy words.assistantfinal{}",
        "<|channel|>analysis<|message|>Easy words.<|end|><|start|>assistant<|channel|>final<|message|>{}",
        "Here is my thought process:\nFog is easy.\nHere is my response:\n{}",
        "You're right, I changed the number. Here is the corrected text:\n\n{}",
        "Apologies for the mistake.\n\n{}",
        "Sorry about that. Here it is again:\n\n{}",
        "Here is the rewritten file. I kept all numbers.\n\n```markdown\n{}\n```",
        "{} Let me know if you need more.",
    ],
)
def test_only_the_rewrite_is_left(wrapper):
    assert clean_reply(wrapper.format(GOOD), SOURCE) == GOOD


def test_added_emphasis_is_removed():
    assert clean_reply(GOOD.replace("late", "**late**").replace("fog", "_fog_"), SOURCE) == GOOD


def test_thinking_that_never_ends_leaves_nothing():
    assert clean_reply("<think>The ferry was late, so", SOURCE) == ""


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("Here lies the crux: funds are scarce.", "Here is the problem: there is little money."),
        ("The solution is elementary: depart earlier.", "The answer is simple: leave earlier."),
        ("We regret the disruption. Services are suspended.", "We are sorry. No trains are running."),
        ("Resolved: the application terminated.", "Fixed: the app stopped."),
        ("The minister expressed contrition. He resigned.", "The minister said sorry. He left his job."),
        ("Naturally, he declined.", "Of course, he said no."),
        ('"We shall persevere."', '"We will go on."'),
        ("She told him to halt at once.", '"Stop," she said. "Now."'),
        ("This is **imperative**.", "You **must** do this."),
        ("Agitate it. Note: it is volatile.", "Shake it. Note: it can burn."),
        ("I taught infants. I employed plain words.", "I taught children. I used simple words."),
        ("Compute 2 * 3 * 4 in my_long_name.", "Work out 2 * 3 * 4 in my_long_name."),
    ],
)
def test_what_belongs_to_the_text_stays(source, reply):
    assert clean_reply(reply, source) == reply


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["Sure!", "Text:", "Note:", "```", "**a**", '"', "\n", " ", "<think>", "Go."]))
)
def test_a_copy_of_the_source_is_untouched(pieces):
    source = "".join(pieces)
    assert clean_reply(source, source) == source.strip()
