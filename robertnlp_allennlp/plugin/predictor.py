"""The parser as an AllenNLP predictor."""

from dataclasses import replace
from typing import Any, Dict, Iterable, Iterator, List, Optional, Sequence, Tuple, Union

from allennlp.common import Params
from allennlp.common.params import parse_overrides
from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.predictors import Predictor

from robertnlp_allennlp.errors import Origin, UserError
from robertnlp_allennlp.graphs.document import Document
from robertnlp_allennlp.graphs.json_format import json_line
from robertnlp_allennlp.graphs.metadata import SentenceIds, with_metadata
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.model.ensembles import Models
from robertnlp_allennlp.model.layout import MODEL_TYPE
from robertnlp_allennlp.parsing.loading import LoadOptions
from robertnlp_allennlp.parsing.parser import Parser
from robertnlp_allennlp.parsing.records import RecordFields
from robertnlp_allennlp.plugin.dataset_reader import EnhancedUDReader
from robertnlp_allennlp.plugin.model import LoadedModel
from robertnlp_allennlp.plugin.segmenters import RegisteredSegmenter

ADDITIONS = "model.additions."


@Predictor.register(MODEL_TYPE)
class EnhancedUDPredictor(Predictor):
    """The parser as an AllenNLP predictor.

    `{"words": [...]}` gives a sentence as JSON, and `{"text": "..."}` gives its `sentences`.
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
        self.parser = Parser(model.router, segmenter=other or None)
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
        given = parse_overrides(overrides) if isinstance(overrides, str) else overrides
        changes = Params(given).as_flat_dict()
        reader = EnhancedUDReader(basic_trees=changes.pop("dataset_reader.basic_trees", False))
        settings = _additions(changes)
        loading = LoadOptions(
            device=device, style=style, settings=settings, checkpoint=weights_file
        )
        model = LoadedModel(archive_path, loading)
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
        return outputs["conllu"] if "conllu" in outputs else json_line(outputs)

    def predict_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        return with_metadata(self.parser.parse_sentences(sentences, keep_tags=self.keep_tags))

    def predict_records(
        self, records: Iterable[Tuple[Any, Optional[Origin]]]
    ) -> Iterator[JsonDict]:
        """One result for each record, in order, in bounded memory."""
        documents = (_document(record, origin) for record, origin in records)
        ids = SentenceIds()
        for result in self.parser.stream(documents):
            found = [
                replace(sentence, fields={}).to_json()
                for sentence in with_metadata(result.sentences, ids)
            ]
            self.parser.report(result.problems)
            record = {key: value for key, value in result.fields.items() if key != "conllu"}
            has_words = isinstance(record.get("words"), list)
            yield record | (found[0] if has_words else {"sentences": found})


def _document(record: Any, origin: Optional[Origin]) -> Document:
    """The whole record rides along as the document's fields, to be handed back."""
    return replace(RecordFields().document(record, origin), fields=record)


def _additions(flat: Dict[str, Any]) -> Dict[str, Any]:
    for key in flat:
        if not key.startswith(ADDITIONS):
            raise UserError(f"can't override {key}: a trained model takes only {ADDITIONS}NAME")
    return {key.removeprefix(ADDITIONS): value for key, value in flat.items()}
