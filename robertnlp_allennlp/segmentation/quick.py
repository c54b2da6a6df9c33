"""A linear model that settles the plain boundaries of a text, and says which are in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from robertnlp_allennlp.decoding.scores import Floats, Mask
from robertnlp_allennlp.segmentation.boundaries import (
    FIRST_EDIT,
    IN_MULTIWORD,
    SENTENCE_END,
    TOKEN_END,
)
from robertnlp_allennlp.segmentation.habits import TokenHabits
from robertnlp_allennlp.segmentation.multiword import FIXED_EDITS, KEEP, SPLIT
from robertnlp_allennlp.segmentation.runs import Hashes, Runs, find, find_runs

FILE = "boundaries.safetensors"
# The network's three decisions come first. Then: a token ends within the run; a word of a multiword
# token ends with the run; and such a token needs any other edit there.
CUT_INSIDE, WORD_END, IRREGULAR, DECISIONS = range(FIRST_EDIT, FIRST_EDIT + 4)
_NEVER = -20.0
# A decision is in doubt where its logit is nearer to 0 than this.
SURE_OF_TOKEN, SURE_OF_SENTENCE = 2.5, 2.0
# The characters to each side that the network reads to settle such a doubt.
TOKEN_CONTEXT, SENTENCE_CONTEXT = 10, 20
OWN_SHARE = 0.3  # of a logit that the network gives too


class Doubt(NamedTuple):
    """The characters from `start` up to `end` need the network, with `context` to each side."""

    start: int
    end: int
    context: int


class Guess(NamedTuple):
    """One passage's logits, shaped (character, decision) as the network's are, and its doubts."""

    logits: Floats
    doubts: list[Doubt]


@dataclass(frozen=True)
class QuickModel:
    """One treebank's logistic regression for each decision about a run.

    `features` are sorted hashes, of which the first stands for all that are unknown. `weights` is
    shaped (feature, decision). `lowercase` is what `find_runs` takes.
    """

    features: Hashes
    weights: Floats
    lowercase: Hashes

    def __call__(self, passages: Sequence[str], habits: TokenHabits, edits: int) -> Iterator[Guess]:
        """A guess for each passage. `edits` is the number of edits that the network has."""
        runs = find_runs(passages, self.lowercase)
        scores = self.weights[find(self.features, runs.features)].sum(1, dtype=np.float32)
        sizes = np.array([len(passage) for passage in passages])
        offsets = sizes.cumsum() - sizes
        starts, ends = runs.starts + offsets[runs.passages], runs.ends + offsets[runs.passages]
        rows = np.full((len(scores), FIRST_EDIT + edits), _NEVER, np.float32)
        rows[:, :FIRST_EDIT] = scores[:, [CUT_INSIDE, SENTENCE_END, IN_MULTIWORD]]
        rows[:, FIRST_EDIT + FIXED_EDITS.index(KEEP)] = 0
        # A space takes the row of the run before it. No decision reads that.
        logits = rows.repeat(np.diff(starts, append=sizes.sum()), 0)
        logits[ends - 1, TOKEN_END] = scores[:, TOKEN_END]
        logits[ends - 1, FIRST_EDIT + FIXED_EDITS.index(SPLIT)] = scores[:, WORD_END]
        doubts: list[list[Doubt]] = [[] for _ in passages]
        for passage, doubt in _doubts(passages, runs, scores, habits):
            doubts[passage].append(doubt)
        return map(Guess, np.split(logits, offsets[1:]), doubts)

    def save(self, folder: Path) -> None:
        save_file(vars(self), folder / FILE)

    @classmethod
    def load(cls, folder: Path) -> "QuickModel":
        loaded = cls(**load_file(folder / FILE))
        if loaded.weights.shape != (len(loaded.features), DECISIONS):
            raise ValueError(f"the arrays of {FILE} have the wrong shape")
        return loaded


def settled(guessed: Floats, scored: Floats) -> Floats:
    """The logits for characters that the network has `scored` too.

    A sure guess at a sentence's end stands, since the network may have had little context.
    """
    mixed = scored.copy()
    mixed[:, :FIRST_EDIT] += OWN_SHARE * (guessed[:, :FIRST_EDIT] - scored[:, :FIRST_EDIT])
    is_sure = abs(guessed[:, SENTENCE_END]) >= SURE_OF_SENTENCE
    mixed[is_sure, SENTENCE_END] = guessed[is_sure, SENTENCE_END]
    return mixed


def _doubts(
    passages: Sequence[str], runs: Runs, scores: Floats, habits: TokenHabits
) -> Iterator[tuple[int, Doubt]]:
    """Each doubt with its passage, in order. It spans the whole token that it is about."""
    is_last = np.diff(runs.passages, append=-1) != 0
    is_certain = is_last | (np.roll(runs.starts, -1) > runs.ends) & (not habits.spaces_in_tokens)
    token_ends = np.where(is_certain, np.inf, scores[:, TOKEN_END])
    about_token: Mask = (
        (abs(token_ends) < SURE_OF_TOKEN)
        | (abs(scores[:, IN_MULTIWORD]) < SURE_OF_TOKEN)
        | (scores[:, CUT_INSIDE] > -SURE_OF_TOKEN)
    )
    about_sentence = abs(scores[:, SENTENCE_END]) < SURE_OF_SENTENCE
    about_sentence &= (token_ends > -SURE_OF_TOKEN) & ~is_last
    lasts = (token_ends >= SURE_OF_TOKEN).nonzero()[0]
    firsts = np.concatenate([[0], lasts[:-1] + 1])
    needs_edits = (scores[:, IN_MULTIWORD] > 0) & (
        (scores[:, IRREGULAR] > -SURE_OF_TOKEN) | (abs(scores[:, WORD_END]) < SURE_OF_TOKEN)
    )
    flags = np.stack([about_sentence, about_token, needs_edits], 1)
    flags = np.logical_or.reduceat(flags, firsts)
    for token in np.flatnonzero(flags.any(1)).tolist():
        first, (sentence, unsure, _) = firsts[token], flags[token]
        passage, start = int(runs.passages[first]), int(runs.starts[first])
        end = int(runs.ends[lasts[token]])
        if sentence or unsure or passages[passage][start:end] not in habits.expansions:
            yield passage, Doubt(start, end, SENTENCE_CONTEXT if sentence else TOKEN_CONTEXT)
