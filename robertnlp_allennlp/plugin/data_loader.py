"""The steps of each epoch, and the development data, as AllenNLP data loaders."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional, Sequence

import numpy as np
import torch
import torch.distributed as distributed
from allennlp.common import FromParams
from allennlp.common.util import is_distributed
from allennlp.data import DataLoader, DatasetReader, Instance

from robertnlp_allennlp.decoding.inventory import Inventory
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.checksums import fingerprint
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.inference.batching import Budget
from robertnlp_allennlp.model.card import Source
from robertnlp_allennlp.model.layout import MODEL_TYPE
from robertnlp_allennlp.plugin.dataset_reader import DEFAULT_STYLE, by_style
from robertnlp_allennlp.plugin.model import EnhancedUDModel
from robertnlp_allennlp.training.corpus import refuse_long_sentences
from robertnlp_allennlp.training.distillation import Teacher
from robertnlp_allennlp.training.examples import Example, ExampleMaker, by_origin
from robertnlp_allennlp.training.made_up import make_up
from robertnlp_allennlp.training.provenance import data_source, files_of, model_sources
from robertnlp_allennlp.training.quick_model import fit_quick_model
from robertnlp_allennlp.training.steps import StepMaker, StepSettings

CPU_BUDGET = Budget(pieces=1536, pairs=100_000)
GPU_BUDGET = Budget(pieces=6144, pairs=750_000)


def _rank_and_processes() -> tuple[int, int]:
    return (distributed.get_rank(), distributed.get_world_size()) if is_distributed() else (0, 1)


def _known_style(style: str, styles: Sequence[str], key: str) -> str:
    """The style of the data under a key of the configuration, which may leave out the only one."""
    if style in styles:
        return style
    if style != DEFAULT_STYLE:
        raise UserError(f"no training data has the style {style}, only {', '.join(styles)}")
    if len(styles) > 1:
        raise UserError(
            f"the model has several styles, so {key} must say which its data is in, as in"
            f' {{"{styles[0]}": "file.conllu"}}'
        )
    return styles[0]


class Teaching(FromParams):
    """The key `data_loader.teacher`, which `docs/training.md` describes."""

    def __init__(
        self,
        models: List[str],
        unlabelled: Optional[List[str]] = None,
        weight: float = 0.5,
        style: Optional[str] = None,
        student_style: Optional[str] = None,
    ) -> None:
        self._teacher = Teacher(models, style)
        self._style, self._student_style = style, student_style
        self._unlabelled, self._weight = unlabelled or [], weight

    def teach(self, examples: List[Example], make: ExampleMaker, inventory: Inventory) -> None:
        """Soften the examples of the student's style, and add the unlabelled text to them."""
        styles = inventory.styles
        name = self._student_style or (styles[0] if len(styles) == 1 else self._style)
        if name not in styles:
            raise UserError(
                "set data_loader.teacher.student_style to the style that the teacher's labels"
                f" are in: one of {', '.join(styles)}"
            )
        style = styles.index(name)
        own = [each for each in examples if each.style == style]
        self._teacher.soften(own, inventory.edges, weight=self._weight)
        for path in self._unlabelled:
            added = make.added(self._teacher.parse(path), style)
            self._teacher.soften(added, inventory.edges, weight=1.0)
            examples += added

    @property
    def sources(self) -> List[Source]:
        teachers = [source for card in self._teacher.cards for source in model_sources(card)]
        return teachers + [data_source(Path(path)) for path in self._unlabelled]


@DataLoader.register(MODEL_TYPE)
class StepLoader(DataLoader):
    """Yields each step as its `parts`, made as they are used. `docs/training.md` has the keys."""

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        batch_size: Optional[int] = None,
        batch_wordpieces: Optional[int] = None,
        token_masking: float = 0.15,
        passage_share: float = 1.0,
        balance: float = 0.5,
        passes: int = 1,
        part_wordpieces: Optional[int] = None,
        part_pairs: Optional[int] = None,
        batches_per_epoch: Optional[int] = None,
        teacher: Optional[Teaching] = None,
        added: Any = None,
        added_share: Optional[float] = None,
        made_up: float = 0.0,
    ) -> None:
        if bool(batch_size) == bool(batch_wordpieces):
            raise UserError("data_loader takes batch_size or batch_wordpieces; set one to null")
        if passes < 1:
            raise UserError(f"data_loader.passes is at least 1, not {passes}")
        self._instances = list(reader.read(data_path))
        self._added = by_style(reader.read(added)) if added else {}
        self._made_up = made_up
        self._settings = StepSettings(
            batch_size=batch_size,
            batch_wordpieces=batch_wordpieces,
            token_masking=token_masking,
            passage_share=passage_share,
            balance=balance,
            passes=passes,
            added_share=added_share,
        )
        self._part_wordpieces, self._part_pairs = part_wordpieces, part_pairs
        self._batches_per_epoch = batches_per_epoch
        self._teacher = teacher
        self._random = np.random.default_rng(np.random.randint(2**31))  # from `numpy_seed`
        self.set_target_device(torch.device("cpu"))

    def prepare(self, model: EnhancedUDModel) -> None:
        make, inventory = ExampleMaker(model.corpus, model.inputs), model.corpus.inventory
        examples = [
            example
            for style, treebank in enumerate(model.corpus.treebanks.values())
            for example in make(treebank, style)
        ]
        model.description = replace(model.description, segments=self._settings.passage_share > 0)
        if self._teacher:
            self._teacher.teach(examples, make, inventory)
            model.add_sources(self._teacher.sources)
        for name, sentences in self._added.items():
            refuse_long_sentences(sentences)
            number = inventory.styles.index(
                _known_style(name, inventory.styles, "data_loader.added")
            )
            examples += make.added(sentences, number)
            model.add_sources(map(data_source, files_of(sentences)))
        groups = by_origin(examples)
        for number, style in enumerate(model.corpus.styles):
            own = [each.sentence for each in groups[number, False]]
            added = [each.sentence for each in groups[number, True]]
            if model.description.segments:
                style.quick_model = fit_quick_model(own, added)
            if count := round(self._made_up * len(own + added)):
                examples += make.added(make_up(own + added, count), number)
        self._steps = StepMaker(examples, model.inputs, self._settings, inventory.edits)

    def fingerprint(self) -> str:
        """What changes when the training data does."""
        own = (each["sentence"].metadata for each in self._instances)
        return fingerprint([each.to_conllu() for each in chain(own, *self._added.values())])

    def iter_instances(self) -> Iterator[Instance]:
        return iter(self._instances)

    def set_target_device(self, device: torch.device) -> None:
        pieces, pairs, _ = CPU_BUDGET if device.type == "cpu" else GPU_BUDGET
        self._budget = Budget(self._part_wordpieces or pieces, self._part_pairs or pairs)

    def __len__(self) -> int:
        return min(self._steps.steps_per_epoch, self._batches_per_epoch or 2**62)

    def __iter__(self) -> Iterator[Dict[str, Any]]:
        rank, processes = _rank_and_processes()
        for step in self._steps.epoch(self._random)[: len(self)]:
            yield {"parts": self._steps.parts(step, self._budget, rank=rank, processes=processes)}


class GoldLoader(DataLoader):
    """One batch with this process's share of the sentences, which the pipeline batches itself.

    So no process runs out of batches before another, and every sentence is counted once.
    """

    def __init__(self, reader: DatasetReader, data_path: Any, styles: List[str]) -> None:
        self.treebanks: Dict[str, List[Sentence]] = {}
        for style, sentences in by_style(reader.read(data_path)).items():
            refuse_long_sentences(sentences)
            self.treebanks[_known_style(style, styles, "validation_data_path")] = sentences

    def set_target_device(self, device: torch.device) -> None:
        """Sentences are no tensors, and stay where they are."""

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator[Dict[str, Any]]:
        rank, processes = _rank_and_processes()
        yield {"gold": {style: own[rank::processes] for style, own in self.treebanks.items()}}
