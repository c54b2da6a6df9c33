"""CoNLL-U files as AllenNLP instances."""

import os
from typing import Any, Dict, Iterable, Iterator, List, Optional

from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.model.layout import MODEL_TYPE
from robertnlp_allennlp.training.splits import read_source

DEFAULT_STYLE = "default"


@DatasetReader.register(MODEL_TYPE)
class EnhancedUDReader(DatasetReader):
    """Reads a source, a list of sources as one corpus, or a mapping from style names to either.

    A source is a file, a folder, a glob, or a name such as `ud:Tamil-TTB/train`. An instance holds
    a `sentence` and its `style`. Its labels are delexicalized when the model makes targets of them,
    since the scheme for that is learned from the whole treebank.

    With `basic_trees`, a style that has no DEPS at all has its basic trees for graphs.
    """

    def __init__(self, basic_trees: bool = False, max_instances: Optional[int] = None) -> None:
        # Every process reads everything, so that all learn the same labels.
        super().__init__(
            max_instances=max_instances,
            manual_distributed_sharding=True,
            manual_multiprocess_sharding=False,
        )
        self._basic_trees = basic_trees

    def _read(self, file_path: Any) -> Iterator[Instance]:
        styles = file_path if hasattr(file_path, "items") else {DEFAULT_STYLE: file_path}
        for style, sources in styles.items():
            sentences = [
                sentence
                for source in (sources if isinstance(sources, list) else [sources])
                for sentence in read_source(os.fspath(source))
            ]
            if self._basic_trees and not any(sentence.edges for sentence in sentences):
                for sentence in sentences:
                    sentence.edges = sentence.tree_edges()
            yield from (self.text_to_instance(sentence, style) for sentence in sentences)

    def text_to_instance(self, sentence: Sentence, style: str = DEFAULT_STYLE) -> Instance:
        return Instance({"sentence": MetadataField(sentence), "style": MetadataField(style)})


def by_style(instances: Iterable[Instance]) -> Dict[str, List[Sentence]]:
    treebanks: Dict[str, List[Sentence]] = {}
    for instance in instances:
        treebanks.setdefault(instance["style"].metadata, []).append(instance["sentence"].metadata)
    return treebanks
