"""Loading models, with every import done before the clock starts, and making one to load."""

import time
from importlib import import_module

from benchmarks.figures import Figures


def archive(*, model: str) -> Figures:
    from robertnlp_allennlp.parsing.parser import Parser

    import_module("robertnlp_allennlp.inference.torch_backend")
    start = time.perf_counter()
    Parser.load(model)
    return {"seconds": time.perf_counter() - start}


def pretrained(*, encoder: str, tokenizer: bool) -> Figures:
    """transformers imports the modules for a kind of encoder when they are first looked up."""
    from transformers import MODEL_MAPPING, TOKENIZER_MAPPING, AutoConfig, AutoModel, AutoTokenizer

    kind = type(AutoConfig.from_pretrained(encoder))
    MODEL_MAPPING[kind], TOKENIZER_MAPPING[kind]  # noqa: B018
    start = time.perf_counter()
    AutoModel.from_pretrained(encoder, add_pooling_layer=False)
    if tokenizer:
        AutoTokenizer.from_pretrained(encoder)
    return {"seconds": time.perf_counter() - start}


def randomize(*, encoder: str, folder: str, device: str) -> Figures:
    """Write an encoder with random weights, from nothing but a configuration and a tokenizer."""
    import torch
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    torch.manual_seed(0)
    with torch.device(device):
        config = AutoConfig.from_pretrained(encoder)
        model = AutoModel.from_config(config, add_pooling_layer=False, dtype=torch.bfloat16)
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(encoder).save_pretrained(folder)
    return {}
