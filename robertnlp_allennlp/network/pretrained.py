"""Pretrained weights from transformers, renamed for our encoder."""

import json

import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.model.settings import EncoderShape
from robertnlp_allennlp.model.wordpieces import SpecialPieces, Wordpieces

# RoBERTa and its kin count positions from just after the padding id.
_COUNTS_FROM_PADDING = {"bert": False, "camembert": True, "roberta": True, "xlm-roberta": True}
_LAYER_PARTS = {
    "query_key_value": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "attention_output": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}


def load_pretrained(name: str, layers: int | None = None) -> tuple[EncoderShape, dict[str, Tensor]]:
    """The shape and weights of the first `layers` layers of a model on the hub or in a folder."""
    logging.set_verbosity_error()  # it would list the language-model head that we leave out
    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise UserError(f"can't load the encoder {name}: {str(error).splitlines()[0]}") from None
    if config.model_type not in _COUNTS_FROM_PADDING or config.hidden_act != "gelu":
        supported = ", ".join(_COUNTS_FROM_PADDING)
        raise UserError(f"{name} is of type {config.model_type}; the encoder must be {supported}")
    source = AutoModel.from_pretrained(name, add_pooling_layer=False, dtype=torch.float32)
    found = source.state_dict()
    first = config.pad_token_id + 1 if _COUNTS_FROM_PADDING[config.model_type] else 0
    shape = EncoderShape(
        vocabulary=config.vocab_size,
        positions=config.max_position_embeddings - first,
        layers=min(layers or config.num_hidden_layers, config.num_hidden_layers),
        width=config.hidden_size,
        heads=config.num_attention_heads,
        inner_width=config.intermediate_size,
        epsilon=config.layer_norm_eps,
    )
    weights = {
        "pieces.weight": found["embeddings.word_embeddings.weight"],
        "positions.weight": found["embeddings.position_embeddings.weight"][first:]
        + found["embeddings.token_type_embeddings.weight"][0],
    }
    for kind in ("weight", "bias"):
        weights[f"norm.{kind}"] = found[f"embeddings.LayerNorm.{kind}"].clone()
        for layer in range(shape.layers):
            for ours, theirs in _LAYER_PARTS.items():
                parts = [found[f"encoder.layer.{layer}.{part}.{kind}"] for part in theirs]
                weights[f"layers.{layer}.{ours}.{kind}"] = torch.cat(parts)
    return shape, weights


def pretrained_wordpieces(name: str) -> Wordpieces:
    """The tokenizer of a model on the hub or in a folder, without its special tokens' syntax."""
    source = AutoTokenizer.from_pretrained(name, add_prefix_space=True, trust_remote_code=False)
    ids = source.cls_token_id, source.sep_token_id, source.mask_token_id, source.unk_token_id
    if None in ids:
        raise UserError(f"the tokenizer of {name} lacks a start, end, mask or unknown token")
    spec = json.loads(source.backend_tokenizer.to_str())
    # In a user's text, `<s>` is text. A piece with a space in its name can never match.
    if spec["model"]["type"] == "Unigram":
        for token in spec["added_tokens"]:
            if token["special"] and token["id"] < len(spec["model"]["vocab"]):
                spec["model"]["vocab"][token["id"]][0] = " " + token["content"]
    spec.update(added_tokens=[], post_processor=None, padding=None, truncation=None)
    return Wordpieces(Tokenizer.from_str(json.dumps(spec)), SpecialPieces(*ids))
