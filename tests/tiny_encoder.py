"""An encoder of XLM-R's build that is small enough to train in a test."""

import string

from robertnlp_allennlp.graphs.conllu_format import read_conllu

WINDOW = 64
# Overrides with which the tiny model learns its training data by heart.
MEMORIZE = {
    "data_loader.batch_wordpieces": 80,
    "data_loader.token_masking": 0.0,
    "data_loader.passage_share": 2,
    "model.network": {
        "hidden_dropout": 0.0,
        "attention_dropout": 0.0,
        "output_dropout": 0.0,
        "classifier_dropout": 0.0,
        "last_wordpiece": True,
        "biaffine_width": 32,
        "tree_width": 64,
        "tagger_width": 64,
        "segmenter_layers": 1,
        "segmenter_width": 64,
    },
    "trainer.optimizer": {"type": "fused_adamw", "lr": 0.005},
}


def write_tiny_encoder(folder, treebank):
    import torch
    from transformers import XLMRobertaConfig, XLMRobertaModel, XLMRobertaTokenizer

    words = sorted({form for sentence in read_conllu(treebank) for form in sentence.forms()})
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    starts = sorted({"▁" + word[:5] for word in words})
    letters = ["▁", *string.ascii_letters, *string.digits, *string.punctuation]
    vocabulary = [(piece, 0.0) for piece in special] + [(piece, -5.0) for piece in starts]
    vocabulary += [(piece, -8.0) for piece in letters] + [("<mask>", 0.0)]
    XLMRobertaTokenizer(vocab=vocabulary).save_pretrained(folder)
    config = XLMRobertaConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=WINDOW + 2,
        type_vocab_size=1,
    )
    torch.manual_seed(0)
    XLMRobertaModel(config, add_pooling_layer=False).save_pretrained(folder)
