"""Other segmenters than the model's own, by name."""

from typing import Optional

from allennlp.common import Registrable

from robertnlp_allennlp.segmentation.trankit import TrankitSegmenter


class RegisteredSegmenter(Registrable):
    """A subclass has the `segment` method of `segmentation.spans.Segmenter`."""


@RegisteredSegmenter.register("trankit")
class RegisteredTrankit(TrankitSegmenter, RegisteredSegmenter):
    def __init__(
        self,
        python: str,
        language: str,
        cache_dir: Optional[str] = None,
        embedding: str = "xlm-roberta-large",
        gpu: bool = True,
    ) -> None:
        super().__init__(
            python=python, language=language, cache_dir=cache_dir, embedding=embedding, gpu=gpu
        )
