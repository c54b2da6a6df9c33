"""What each optimizer step trains on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from robertnlp_allennlp.inference.batching import Budget, plan_batches
from robertnlp_allennlp.inference.inputs import InputBuilder
from robertnlp_allennlp.training.examples import Arrays, Example, by_origin, sentence_batch
from robertnlp_allennlp.training.passages import LabelledPassage, PassageSampler, passage_batch

# Batches by wordpieces hold sentences of roughly one length. More noise means more padding.
LENGTH_NOISE = 0.1


@dataclass(frozen=True, kw_only=True)
class StepSettings:
    """The keys of `data_loader`, which `docs/training.md` describes."""

    batch_size: int | None = None
    batch_wordpieces: int | None = None
    token_masking: float = 0.15
    passage_share: float = 1.0
    balance: float = 0.5
    passes: int = 1
    added_share: float | None = None


class StepPart(NamedTuple):
    """One forward and backward pass. `weight` turns its summed loss into its share of the mean."""

    inputs: Arrays
    targets: Arrays
    weight: float


class Step(NamedTuple):
    examples: list[Example]
    seed: int


class StepMaker:
    """Every process plans the same steps from the same seed, and then takes its share of each."""

    def __init__(
        self,
        examples: Sequence[Example],
        inputs: InputBuilder,
        settings: StepSettings,
        edits: Sequence[str],
    ) -> None:
        self._inputs = inputs
        self._settings = settings
        groups = by_origin(examples)
        self._passages = {
            key: PassageSampler([each.sentence for each in own], key[0], edits)
            for key, own in groups.items()
            if settings.passage_share
        }
        self._pools = [own for (_, is_added), own in groups.items() if not is_added]
        shares = np.array([len(own) for own in self._pools]) ** settings.balance
        drawn = settings.passes * sum(map(len, self._pools))
        self._counts = np.ceil(shares / shares.sum() * drawn).astype(int).tolist()
        if added := [example for example in examples if example.is_added]:
            self._pools.append(added)
            whole, share = settings.passes * len(added), settings.added_share
            self._counts.append(whole if share is None else math.ceil(share * drawn))
        if settings.batch_wordpieces:
            sizes = [np.mean([each.size for each in own]) for own in self._pools]
            steps = np.dot(sizes, self._counts) / settings.batch_wordpieces
        else:
            steps = sum(self._counts) / (settings.batch_size or 1)
        self.steps_per_epoch = min(math.ceil(steps), sum(self._counts))

    def epoch(self, random: np.random.Generator) -> list[Step]:
        """A treebank is drawn in proportion to its size to the power of `balance`."""
        drawn = [
            own[index]
            for own, count in zip(self._pools, self._counts, strict=True)
            for index in np.resize(random.permutation(len(own)), count)
        ]
        if self._settings.batch_wordpieces:
            sizes = np.array([each.size for each in drawn])
            order = np.argsort(sizes * random.lognormal(0, LENGTH_NOISE, len(drawn)))
            marks = np.linspace(0, sizes.sum(), self.steps_per_epoch + 1)[1:-1]
            batches = np.split(order, np.searchsorted(sizes[order].cumsum(), marks))
        else:
            batches = np.array_split(random.permutation(len(drawn)), self.steps_per_epoch)
        return [
            Step([drawn[index] for index in batches[number]], int(random.integers(2**62)))
            for number in random.permutation(len(batches))
            if len(batches[number])
        ]

    def parts(self, step: Step, budget: Budget, *, rank: int, processes: int) -> Iterator[StepPart]:
        """This process's share of a step, in parts within the budget, and always at least one."""
        random = np.random.default_rng(step.seed)
        weight = processes / sum(len(each.pieces) for each in step.examples)
        passages = self._draw_passages(step.examples, random)[rank::processes]
        sizes = [self._inputs.passage_size(each.text) for each in passages]
        for batch, _ in plan_batches(sizes, [0] * len(sizes), budget):
            yield StepPart(
                *passage_batch([passages[index] for index in batch], self._inputs), weight
            )

        own = step.examples[rank::processes]
        if not own:
            own, weight = step.examples[:1], 0.0
        sizes, lengths = [each.size for each in own], [len(each.pieces) for each in own]
        for batch, _ in plan_batches(sizes, lengths, budget):
            examples, masking = [own[index] for index in batch], self._settings.token_masking
            yield StepPart(*sentence_batch(examples, self._inputs, masking, random), weight)

    def _draw_passages(
        self, examples: list[Example], random: np.random.Generator
    ) -> list[LabelledPassage]:
        characters = sum(len(word.form) + 1 for each in examples for word in each.sentence.words)
        wanted = int(self._settings.passage_share * characters)
        passages = []
        while wanted > 0:
            like = examples[random.integers(len(examples))]
            passages.append(self._passages[like.style, like.is_added].draw(wanted, random))
            wanted -= len(passages[-1].text)
        return passages
