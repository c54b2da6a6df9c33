"""The network and the pipeline around it, as AllenNLP models."""

import shutil
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Dict, List, Optional, Type

import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model
from safetensors.torch import save_file

from robertnlp_allennlp.decoding.settings import check_settings
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.inference.inputs import InputBuilder
from robertnlp_allennlp.inference.model import Model as RunningModel
from robertnlp_allennlp.inference.torch_backend import TorchBackend, to_tensors
from robertnlp_allennlp.model.card import Card, Source
from robertnlp_allennlp.model.description import Description
from robertnlp_allennlp.model.ensembles import Models
from robertnlp_allennlp.model.layout import ARCHIVE, MODEL_TYPE, TRAINING_CONFIG, WEIGHTS
from robertnlp_allennlp.model.locating import locate
from robertnlp_allennlp.model.settings import NetworkSettings
from robertnlp_allennlp.model.stored import new_model, write_parts
from robertnlp_allennlp.network.network import Network
from robertnlp_allennlp.network.precision import choose_precision, computing_in
from robertnlp_allennlp.network.tuned_rows import TunedRows, merge_rows
from robertnlp_allennlp.parsing.loading import LoadOptions
from robertnlp_allennlp.parsing.routing import Router
from robertnlp_allennlp.plugin.metric import ElasMetric
from robertnlp_allennlp.training.corpus import Corpus, Treebanks
from robertnlp_allennlp.training.loss import LossWeights, parser_loss, segmenter_loss
from robertnlp_allennlp.training.provenance import (
    data_source,
    dictionary_sources,
    files_of,
    language_of,
)
from robertnlp_allennlp.training.start import Start
from robertnlp_allennlp.training.steps import StepPart
from robertnlp_allennlp.training.validation import (
    BIAFFINE_ELAS,
    CANDIDATES,
    DevelopmentParse,
    with_graphs,
)


def settings_from[Record](kind: Type[Record], values: Optional[Dict[str, Any]], key: str) -> Record:
    known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    for name in (values or {}).keys() - set(known):
        raise UserError(f"unknown setting {key}.{name}; choose from {', '.join(known)}")
    try:
        return kind(**(values or {}))
    except TypeError as error:  # one that is required is missing
        raise UserError(f"{key}: {error}") from None


class LoadedModel(Model):
    """An archive, an exported model or an ensemble, for what expects an AllenNLP model."""

    default_predictor = MODEL_TYPE

    def __init__(self, models: Models, options: LoadOptions) -> None:
        super().__init__(Vocabulary.empty())
        self.router = Router.load(models, options)


@Model.register(MODEL_TYPE)
class EnhancedUDModel(Model):
    """The model in training. `docs/training.md` describes the parameters.

    `treebanks` is no key of the configuration: the training loop supplies it.
    """

    default_predictor = MODEL_TYPE

    def __init__(
        self,
        vocab: Vocabulary,
        treebanks: Treebanks,
        name: str,
        encoder: str,
        encoder_layers: Optional[int] = None,
        start_from: Optional[str] = None,
        language: Any = None,
        default_styles: Optional[List[str]] = None,
        version: Optional[str] = None,
        licence: Optional[str] = None,
        sources: Optional[List[Dict[str, str]]] = None,
        train_embeddings: bool = True,
        precision: str = "auto",
        network: Optional[Dict[str, Any]] = None,
        additions: Optional[Dict[str, Any]] = None,
        loss_weights: Optional[Dict[str, float]] = None,
    ) -> None:
        super().__init__(vocab)
        settings_from(NetworkSettings, network, "model.network")  # a misspelt key stops us early
        self._loss_weights = settings_from(LossWeights, loss_weights, "model.loss_weights")
        self._precision = precision
        # A language's first style is its default, and Jsonnet sorts a mapping's keys.
        order = sorted(treebanks, key=lambda name: name not in (default_styles or ()))
        treebanks = {name: treebanks[name] for name in order}
        given = language if hasattr(language, "items") else dict.fromkeys(treebanks, language)
        languages = tuple(given.get(name) or language_of(own) for name, own in treebanks.items())
        self.corpus = Corpus.learn(treebanks, additions or {}, languages)
        self._tunes = not check_settings(additions or {}).keys() & CANDIDATES.keys()
        start = (
            Start.from_model(locate(start_from))
            if start_from
            else Start.from_encoder(encoder, encoder_layers)
        )
        # A value of null is the starting model's.
        settings = NetworkSettings(
            **{
                key: getattr(start.settings, key) if value is None else value
                for key, value in (network or {}).items()
            }
        )
        self.description = Description(
            card=Card(name=name, version=version, licence=licence),
            languages=languages,
            shape=start.shape,
            settings=settings,
            inventory=self.corpus.inventory,
            segments=True,
        )
        named = [settings_from(Source, source, "model.sources") for source in sources or ()]
        data = [data_source(path) for own in treebanks.values() for path in files_of(own)]
        self.add_sources(
            [*(named or data), *dictionary_sources(self.corpus.styles), *start.sources]
        )
        self.inputs = InputBuilder.for_model(start.wordpieces, self.description)
        self.network = Network(start.shape, settings, self.corpus.inventory)
        start.copy_into(self.network, self.corpus.inventory, languages)

        sentences = [each for own in treebanks.values() for each in own] if train_embeddings else []
        seen = start.wordpieces.ids_in({form for each in sentences for form in each.forms()})
        self._table = self.network.encoder.pieces.get_parameter("weight").detach()
        self.network.encoder.pieces = TunedRows(self._table, seen)
        self._metric = ElasMetric()
        self._by_style = {style: ElasMetric() for style in treebanks if len(treebanks) > 1}

    def add_sources(self, sources: Iterable[Source]) -> None:
        self._change_card(sources=tuple(dict.fromkeys([*self.description.card.sources, *sources])))

    def _change_card(self, **changes: Any) -> None:
        self.description = replace(self.description, card=replace(self.description.card, **changes))

    @property
    def device(self) -> torch.device:
        return self.network.root.device

    @property
    def precision(self) -> torch.dtype:
        return choose_precision(self.device, self._precision)

    def forward(
        self, part: Optional[StepPart] = None, gold: Optional[Dict[str, List[Sentence]]] = None
    ) -> Dict[str, torch.Tensor]:
        """The loss of a `part` of a training step. Or, `gold` is parsed and counted for ELAS."""
        for style, sentences in (gold or {}).items():
            counts = DevelopmentParse(self._scorer(), sentences, style).counts()
            self._metric.add(counts)
            if self._by_style:
                self._by_style[style].add(counts)
        if part is None:
            return {}
        inputs, targets = (
            to_tensors(part.inputs, self.device),
            to_tensors(part.targets, self.device),
        )
        with computing_in(self.precision, self.device):
            if "characters" in targets:
                loss = segmenter_loss(self.network, inputs, targets, self._loss_weights)
            else:
                stems = len(self.corpus.inventory.stems)
                loss = parser_loss(self.network, inputs, targets, self._loss_weights, stems)
        return {"loss": loss * part.weight}

    def get_metrics(self, reset: bool = False) -> Dict[str, float]:
        metrics = self._metric.get_metric(reset)
        for style, metric in self._by_style.items():
            if own := metric.get_metric(reset):
                metrics[f"ELAS_{style}"] = own["ELAS"]
        return metrics

    def _scorer(self) -> RunningModel:
        backend, styles = TorchBackend(self.network, self.precision), self.corpus.styles
        return RunningModel(self.description, self.inputs.wordpieces, backend, styles.__getitem__)

    def reference(self, gold: Treebanks) -> Dict[str, List[Sentence]]:
        """The development data with a graph for every sentence."""
        scorer = self._scorer()
        return {name: with_graphs(own, scorer.style(name)) for name, own in gold.items()}

    def finish(self, gold: Treebanks) -> Dict[str, float]:
        """Fit each style's last numbers on `gold`, and put its final scores on the card.

        The biaffine decoder's are left alone if the configuration gives either of them.
        """
        self.eval()
        metrics: Dict[str, float] = {}
        scorer, scores = self._scorer(), {}
        for style, sentences in gold.items():
            parse = DevelopmentParse(scorer, sentences, style)
            numbers = parse.finish(tune=self._tunes)
            scores[style] = {name: counts.f1 for name, counts in parse.counts(numbers).items()}
            if numbers:
                numbers["ELAS"] = scores[style][BIAFFINE_ELAS]
            suffix = f"_{style}" if self._by_style else ""
            metrics |= {f"tuned_{name}{suffix}": value for name, value in numbers.items()}
        self._change_card(dev_scores=scores)
        return metrics

    def write_archive(self, run: Path) -> None:
        with new_model(run / ARCHIVE, may_replace=True) as folder:
            save_file(merge_rows(self.network.state_dict(), self._table), folder / WEIGHTS)
            shutil.copy(run / TRAINING_CONFIG, folder)
            write_parts(folder, self.description, self.inputs.wordpieces, self.corpus.styles)

    @classmethod
    def _load(
        cls, config: Params, serialization_dir: Any, weights_file: Any = None, cuda_device: int = -1
    ) -> Model:
        """For AllenNLP's own `load_archive`, which has unpacked the archive by now."""
        given = config["model"].as_dict(quiet=True)
        device = "cpu" if cuda_device < 0 else f"cuda:{cuda_device}"
        options = LoadOptions(
            device=device, style=given.get("style"), settings=given.get("additions", {})
        )
        return LoadedModel(Path(serialization_dir), options)
