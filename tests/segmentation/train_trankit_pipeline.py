"""Train a small Trankit pipeline with multiword tokens, for the tests against the real Trankit.

    TRANKIT_PYTHON train_trankit_pipeline.py TREEBANK_PREFIX CACHE [--encoder NAME]

TREEBANK_PREFIX is a path without its `-train.conllu`. The result is the language `customized-mwt`
with the embedding `xlm-roberta-base`, whose encoder is cut to its first layers.
"""

import argparse
import os
import shutil
from pathlib import Path

import trankit
from transformers import XLMRobertaModel, XLMRobertaTokenizer

EMBEDDING, LANGUAGE, LAYERS = "xlm-roberta-base", "customized-mwt", 2


def train(task, *, train, dev, epochs, **settings):
    configuration = {
        "category": LANGUAGE,
        "task": task,
        "save_dir": ".",
        "gpu": False,
        "max_epoch": epochs,
        "train_conllu_fpath": f"{train}.conllu",
        "dev_conllu_fpath": f"{dev}.conllu",
    }
    trankit.TPipeline(configuration | settings).train()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=os.path.abspath)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-base")
    options = parser.parse_args()

    encoder = XLMRobertaModel.from_pretrained(options.encoder, num_hidden_layers=LAYERS)
    encoder.half().save_pretrained(options.cache / EMBEDDING)
    XLMRobertaTokenizer.from_pretrained(options.encoder).save_pretrained(options.cache / EMBEDDING)
    os.chdir(options.cache)  # Trankit now finds that folder under the embedding's name

    splits = {name: f"{options.treebank}-{name}" for name in ("train", "dev")}
    texts = {f"{name}_txt_fpath": f"{prefix}.txt" for name, prefix in splits.items()}
    train("tokenize", epochs=12, batch_size=2, max_input_length=256, **splits, **texts)
    train("mwt", epochs=15, batch_size=16, **splits)
    # Segmenting uses neither of these, but a pipeline doesn't load without their files.
    for task in ("posdep", "lemmatize"):
        shutil.rmtree(Path(EMBEDDING, LANGUAGE, "preds"))  # or they would be this task's input
        Path(EMBEDDING, LANGUAGE, "preds").mkdir()
        train(task, epochs=1, train=splits["dev"], dev=splits["dev"])
    trankit.verify_customized_pipeline(LANGUAGE, ".", EMBEDDING)


if __name__ == "__main__":
    main()
