"""The parser as an AllenNLP predictor."""

import json
from collections import deque
from typing import Any, Dict, Iterable, Iterator, List, Optional, Sequence, Tuple, Union

from allennlp.common import Params
from allennlp.common.params import parse_overrides
from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.predictors import Predictor

from robertnlp_allennlp.errors import Origin, UserError
from robertnlp_allennlp.graphs.metadata import with_metadata
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.plugin.dataset_reader import EnhancedUDReader
from robertnlp_allennlp.plugin.model import LoadedModel
from robertnlp_allennlp.plugin.segmenters import RegisteredSegmenter
from robertnlp_allennlp.runtime.loading import LoadOptions, Models
from robertnlp_allennlp.runtime.model_files import MODEL_TYPE
from robertnlp_allennlp.runtime.parser import Parser
from robertnlp_allennlp.runtime.sources import json_sentences

ADDITIONS = "model.additions."


@Predictor.register(MODEL_TYPE)
class EnhancedUDPredictor(Predictor):
    """`{"words": [...]}` gives a sentence as JSON, and `{"text": "..."}` gives its `sentences`.

    Other keys of the input are handed back. An instance gives a sentence with its `conllu` too.
    With `keep_tags`, an instance keeps its own tags and tree, and only its DEPS are predicted.
    """

    def __init__(
        self,
        model: LoadedModel,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        keep_tags: bool = False,
        segmenter: Optional[Dict[str, Any]] = None,
    ) -> None:
        # The stock constructor looks for torch parameters, which an exported model has none of.
        self._model, self._dataset_reader = model, dataset_reader
        self.keep_tags = keep_tags
        other = segmenter and RegisteredSegmenter.from_params(Params(dict(segmenter)))
        self.parser = Parser(model.pipeline, segmenter=other or None)
        self.parser.post_hook = self.post_hook

    @classmethod
    def from_path(
        cls,
        archive_path: Models,
        predictor_name: Optional[str] = None,
        cuda_device: Optional[int] = None,
        dataset_reader_to_load: str = "validation",
        frozen: bool = True,
        import_plugins: bool = True,
        overrides: Union[str, Dict[str, Any]] = "",
        style: Optional[str] = None,
        weights_file: Optional[str] = None,
        **options: Any,
    ) -> "EnhancedUDPredictor":
        """Load any model safely. It runs on a GPU if there is one, unless `cuda_device` is -1."""
        device = (
            None if cuda_device is None else "cpu" if cuda_device < 0 else f"cuda:{cuda_device}"
        )
        loading = LoadOptions(device=device, style=style, checkpoint=weights_file)
        given = parse_overrides(overrides) if isinstance(overrides, str) else overrides
        changes = Params(given).as_flat_dict()
        reader = EnhancedUDReader(basic_trees=changes.pop("dataset_reader.basic_trees", False))
        model = LoadedModel(archive_path, loading, _additions(changes))
        chosen = Predictor.by_name(predictor_name) if predictor_name else cls
        return chosen(model, reader, **options)

    def post_hook(self, sentences: Sequence[Sentence]) -> None:
        """Runs on each batch of decoded graphs, and puts markers in place of their placeholders."""
        self.parser.pipeline.relexicalize(sentences)

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: List[JsonDict]) -> List[JsonDict]:
        return list(self.predict_records((record, None) for record in inputs))

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: List[Instance]) -> List[JsonDict]:
        parsed = self.predict_sentences(instance["sentence"].metadata for instance in instances)
        return [sentence.to_json() | {"conllu": sentence.to_conllu()} for sentence in parsed]

    def dump_line(self, outputs: JsonDict) -> str:
        if "conllu" in outputs:
            return outputs["conllu"]
        # The input's own keys come back, and a lone surrogate in them can only stay an escape.
        line = json.dumps(outputs, ensure_ascii=False) + "\n"
        return line.encode("utf-8", "backslashreplace").decode("utf-8")

    def predict_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        return with_metadata(self.parser.parse_sentences(sentences, keep_tags=self.keep_tags))

    def predict_records(
        self, records: Iterable[Tuple[Any, Optional[Origin]]]
    ) -> Iterator[JsonDict]:
        """One result for each record, in order, in bounded memory."""
        waiting: deque[JsonDict] = deque()

        def remembered() -> Iterator[Tuple[Any, Optional[Origin]]]:
            for record, origin in records:
                waiting.append(record)
                yield record, origin

        def result(sentences: List[Sentence]) -> JsonDict:
            record = {key: value for key, value in waiting.popleft().items() if key != "conllu"}
            found = [sentence.to_json() for sentence in sentences]
            return record | (found[0] if "words" in record else {"sentences": found})

        done = 0
        current: List[Sentence] = []
        for sentence in self.predict_sentences(json_sentences(remembered(), self.parser.segmenter)):
            while done < sentence.document:
                yield result(current)
                done, current = done + 1, []
            current.append(sentence)
        while waiting:
            yield result(current)
            current = []


def _additions(flat: Dict[str, Any]) -> Dict[str, Any]:
    for key in flat:
        if not key.startswith(ADDITIONS):
            raise UserError(f"can't override {key}: a trained model takes only {ADDITIONS}NAME")
    return {key.removeprefix(ADDITIONS): value for key, value in flat.items()}
