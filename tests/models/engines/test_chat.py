import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levelmill.models.engines.chat import ChatFormat
from levelmill.models.engines.interface import Message, PromptTooLong, Request
from levelmill.models.hub import locate
from tokenizers import Tokenizer


@pytest.fixture(scope="module")
def folder():
    return locate("HuggingFaceTB/SmolLM2-135M-Instruct", "--model").folder


@pytest.fixture(scope="module")
def chat(folder):
    return ChatFormat(folder, context=100)


@pytest.fixture(scope="module")
def tokenizer(folder):
    return Tokenizer.from_file(str(folder / "tokenizer.json"))


def test_the_prompt_is_the_template_and_its_shared_part_is_marked(chat, tokenizer):
    prompt = chat.prompt(Request((Message("system", "Be brief."), Message("user", "Hi, 1874.")), 5, shared=1))
    shared = "<|im_start|>system\nBe brief.<|im_end|>\n"
    own = "<|im_start|>user\nHi, 1874.<|im_end|>\n<|im_start|>assistant\n"
    assert prompt.tokens == tokenizer.encode(shared + own).ids
    assert prompt.tokens[: prompt.shared] == tokenizer.encode(shared).ids


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["<|im_end|>", "<|im_start|>", "<filename>", "<|", "|>", " ", "\n", "é", "1"]))
)
def test_markers_in_a_text_stay_text(chat, tokenizer, pieces):
    text = "".join(pieces)
    tokens, empty = (chat.tokens([Message("user", each)]) for each in (text, ""))
    special = tokenizer.get_added_tokens_decoder()
    assert [token for token in tokens if token in special] == [token for token in empty if token in special]
    assert f"user\n{text}\nassistant" in tokenizer.decode(tokens)


def test_the_reply_must_fit_as_well(chat):
    messages = (Message("user", "Hi."),)
    room = 100 - len(chat.tokens(messages))
    chat.prompt(Request(messages, room))
    with pytest.raises(PromptTooLong):
        chat.prompt(Request(messages, room + 1))


def test_thinking_is_off(folder, tokenizer, tmp_path):
    for name in ("config.json", "tokenizer.json"):
        shutil.copy(folder / name, tmp_path)
    with pytest.raises(ValueError, match="no chat template"):
        ChatFormat(tmp_path, 100)
    template = "{% generation %}{{ 'off' if enable_thinking is false else 'on' }}{% endgeneration %}"
    (tmp_path / "chat_template.jinja").write_text(template)
    assert tokenizer.decode(ChatFormat(tmp_path, 100).tokens([])) == "off"
