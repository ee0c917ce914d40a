"""Tiny sequence classifiers of real architectures, with random weights."""

from levelmill.rules.levels import Level

EASY_WORDS = ["the", "cat", "dog", "runs", "sleeps", "and", "is", "big", "small", "."]
HARD_WORDS = ["ubiquitous", "paradigm", "notwithstanding", "heuristic", "epistemic", "salient"]


def tiny_classifier(folder, labels=tuple(Level.__members__), seed=0, kind="modernbert", window=32, words=()):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedTokenizerFast

    vocabulary = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", *words, *EASY_WORDS, *HARD_WORDS]
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(vocabulary)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", special_tokens=[("[CLS]", 1), ("[SEP]", 2)]
    )
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token="[PAD]",
        model_max_length=window,
        model_input_names=["input_ids", "attention_mask"],
    ).save_pretrained(folder)
    config = AutoConfig.for_model(
        kind,
        vocab_size=len(vocabulary),
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        max_position_embeddings=66,
        local_attention=8,
        classifier_pooling="mean",
        # Large enough that different texts get different labels.
        initializer_range=0.5,
        pad_token_id=None if kind == "gpt2" else 0,
        **dict.fromkeys(["bos_token_id", "cls_token_id"], 1),
        **dict.fromkeys(["eos_token_id", "sep_token_id"], 2),
        id2label=dict(enumerate(labels)),
    )
    torch.manual_seed(seed)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    return str(folder)
