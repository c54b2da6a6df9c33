"""Multiword tokens as one edit for each character, so that expansion carries to unseen tokens.

An edit is a string: the character that it applies to, then what that character becomes, where a
space ends a word. `COPY` stands for any character and for its copy. So `don't` is `COPY` for every
letter but `o`, which is `SPLIT`, and the Italian `del` (`di il`) turns its `e` into `i i`.
"""

import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from robertnlp_allennlp.decoding.scores import Floats

COPY = "\0"
KEEP, SPLIT = COPY + COPY, COPY + COPY + " "
FIXED_EDITS = (KEEP, SPLIT)


def find_edits(token: str, words: Sequence[str]) -> list[str]:
    if "".join(words) == token:
        return [edit for word in words for edit in [KEEP] * (len(word) - 1) + [SPLIT]][:-1] + [KEEP]
    target = " ".join(words)
    outputs = [""] * len(token)
    matcher = SequenceMatcher(None, token, target, autojunk=False)
    for action, start, end, target_start, target_end in matcher.get_opcodes():
        if action == "equal":
            for index in range(start, end):
                outputs[index] += COPY
        else:
            index = max(start - 1, 0) if action == "insert" else start
            outputs[index] += target[target_start:target_end]
    return [
        (COPY if COPY in output else character) + output
        for character, output in zip(token, outputs, strict=True)
    ]


def apply_edits(token: str, edits: Sequence[str]) -> tuple[str, ...]:
    written = (edit[1:].replace(COPY, old) for old, edit in zip(token, edits, strict=True))
    return tuple(unicodedata.normalize("NFC", "".join(written)).split())


def expand_token(token: str, logits: Floats, edits: Sequence[str]) -> tuple[tuple[str, ...], float]:
    """The words of a token, given that it has several, and their log probability.

    `logits` is shaped (character, edit). There are no words where no edit that fits the token's
    characters gives several.
    """
    fits = np.array([[edit[0] in (COPY, character) for edit in edits] for character in token])
    fits[-1] &= [not edit.endswith(" ") for edit in edits]
    scores = np.where(fits, logits - np.logaddexp.reduce(logits, 1, keepdims=True), -np.inf)
    best = scores.argmax(1)
    if not any(" " in edits[index] for index in best):  # take the boundary that costs least
        cost = scores.max(1, keepdims=True) - scores
        cost[:, [" " not in edit for edit in edits]] = np.inf
        character, edit = np.unravel_index(cost.argmin(), cost.shape)
        best[character] = edit if np.isfinite(cost.min()) else best[character]
    words = apply_edits(token, [edits[index] for index in best])
    return words if len(words) > 1 else (), float(scores[range(len(token)), best].sum())
