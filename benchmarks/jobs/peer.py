"""The `graph_parser` of allennlp-models, unchanged, on the baseline's encoder and batches."""

import runpy
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.modules import TextFieldEmbedder
from allennlp.modules.seq2seq_encoders import PassThroughEncoder

from benchmarks.figures import Figures
from benchmarks.jobs.baseline import (
    LABEL_COUNT,
    Sentences,
    WordEncoder,
    sorted_batches,
    time_batches,
)


class Embedder(TextFieldEmbedder):
    """Stands in for AllenNLP's transformer embedder, which doesn't run on transformers 5."""

    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.words = WordEncoder(encoder)

    def get_output_dim(self) -> int:
        return self.words.config.hidden_size

    def forward(self, tokens: dict[str, Any]) -> torch.Tensor:
        return self.words(tokens["words"]["sentences"])


def parse(*, module: str, encoder: str, source: str) -> Figures:
    """Only the model's own file is run: the package around it imports spaCy and much else."""
    embedder, vocabulary = Embedder(encoder), Vocabulary()
    vocabulary.add_tokens_to_namespace(list(map(str, range(LABEL_COUNT))), "labels")
    model = runpy.run_path(module)["GraphParser"](
        vocabulary,
        embedder,
        PassThroughEncoder(embedder.get_output_dim()),
        arc_representation_dim=500,
        tag_representation_dim=100,
    ).eval()
    # Random weights would join half of all pairs, and the decoder pays for each edge. Now none is.
    torch.nn.init.constant_(model.arc_attention._bias, -1e4)

    @torch.no_grad()
    def decode(batch: Sentences) -> object:
        lengths = torch.tensor([len(words) for words in batch])
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        outputs = model({"words": {"sentences": batch, "mask": mask}})
        return model.make_output_human_readable(outputs)

    return time_batches(decode, sorted_batches(source), embedder.words) | {"precision": "fp32"}
