"""A tiny English pipeline from Stanza's own trainers, laid out as its downloads are."""

import hashlib
import json
import random
from contextlib import chdir

from support.treebank import blocks

PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse")
_SMALL = "--no_pretrain --hidden_dim 48 --deep_biaff_hidden_dim 48 --num_layers 1 --word_emb_dim 32"
_QUICK = "--word_cutoff 1 --dropout 0.1 --word_dropout 0.1 --optim adam --lr 0.01 --no_second_optim"


def train_pipeline(treebank, folder):
    from stanza.models import lemmatizer, mwt_expander, parser, tagger, tokenizer
    from stanza.utils.datasets import contract_mwt, prepare_tokenizer_data

    trees = [block for block in blocks(treebank) if block.count("\n") < 35]
    random.Random(0).shuffle(trees)
    work = folder / "work"
    work.mkdir(parents=True)
    with chdir(work):
        for part, chosen in (("train", trees[40:]), ("dev", trees[:40])):
            (work / f"{part}.conllu").write_text("\n\n".join(chosen) + "\n\n", encoding="utf-8")
            texts = [block.partition("# text = ")[2].partition("\n")[0] for block in chosen]
            paragraphs = (" ".join(texts[start : start + 5]) for start in range(0, len(texts), 5))
            (work / f"{part}.txt").write_text("\n\n".join(paragraphs) + "\n\n", encoding="utf-8")
            prepare_tokenizer_data.main(
                f"{part}.txt {part}.conllu -o ./{part}.labels -m ./{part}.json".split()
            )
        contract_mwt.contract_mwt("dev.conllu", "dev.mwt")

        def train(trainer, processor, arguments):
            saved = f"--shorthand en_test --device cpu --save_dir ../en/{processor} --save_name tiny.pt"
            (folder / "en" / processor).mkdir(parents=True)
            trainer.main(f"{saved} {arguments}".split())

        files = "--train_file train.conllu --eval_file dev.conllu"
        train(
            tokenizer,
            "tokenize",
            "--lang en --txt_file train.txt --label_file train.labels --mwt_json_file dev.json "
            "--dev_txt_file dev.txt --dev_label_file dev.labels --dev_conll_gold dev.conllu "
            "--conll_file out.conllu --hidden_dim 24 --emb_dim 16 --batch_size 16 --lr0 0.01 --dropout 0.05 "
            "--unit_dropout 0.02 --feat_unit_dropout 0 --steps 300 --eval_steps 300",
        )
        train(
            mwt_expander,
            "mwt",
            "--lang en --train_file train.conllu --eval_file dev.mwt --gold_file dev.conllu "
            "--output_file out.conllu --dict_only",
        )
        train(
            tagger,
            "pos",
            f"--lang en {files} {_SMALL} {_QUICK} --char_hidden_dim 24 --char_emb_dim 16 "
            "--transformed_dim 24 --composite_deep_biaff_hidden_dim 4 --tag_emb_dim 8 "
            "--batch_size 32 --max_steps 200 --eval_interval 200",
        )
        train(lemmatizer, "lemma", f"{files} --output_file out.conllu --dict_only")
        train(
            parser,
            "depparse",
            f"--lang en {files} {_SMALL} {_QUICK} --no_char --tag_emb_dim 16 --no_checkpoint "
            "--batch_size 300 --max_steps 200 --eval_interval 200",
        )
    models = {
        name: {"tiny": {"md5": hashlib.md5((folder / "en" / name / "tiny.pt").read_bytes()).hexdigest()}}
        for name in PROCESSORS
    }
    english = {"lang_name": "English", "packages": {"default": dict.fromkeys(PROCESSORS, "tiny")}, **models}
    (folder / "resources.json").write_text(json.dumps({"en": english}))
    return folder
