"""Running text as the segmenter's targets, rebuilt from the tokens of a treebank."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robertnlp_allennlp.graphs.sentence import MultiwordToken, Sentence, has_space_after
from robertnlp_allennlp.inference.inputs import InputBuilder
from robertnlp_allennlp.inference.segmenter import MARGIN, WINDOW
from robertnlp_allennlp.segmentation.boundaries import FIRST_EDIT, SENTENCE_END
from robertnlp_allennlp.segmentation.characters import GAP
from robertnlp_allennlp.segmentation.cleaning import clean
from robertnlp_allennlp.segmentation.multiword import find_edits
from robertnlp_allennlp.training.examples import IGNORED, Arrays

# Users' text has headings and lists without blank lines, and sentences in orders that no treebank
# has. So a passage sometimes runs on past its paragraph, and sometimes jumps to any sentence.
RUN_ON, JUMP, START_INSIDE = 0.25, 0.15, 0.25
_NO_TARGETS = (IGNORED,) * (FIRST_EDIT + 1)


class LabelledPassage(NamedTuple):
    """For each character: whether a token ends, a sentence ends, it is multiword, and its edit."""

    text: str
    targets: NDArray[np.int16]
    style: int


class PassageSampler:
    """Draws passages from the sentences of one style."""

    def __init__(self, sentences: Sequence[Sentence], style: int, edits: Sequence[str]) -> None:
        numbers = {edit: number for number, edit in enumerate(edits)}
        spelled = [(each, _spell(each, style, numbers)) for each in sentences]
        self._sentences = [passage for _, passage in spelled if passage.text.strip()]
        self._opens_paragraph = [each.opens_paragraph for each, own in spelled if own.text.strip()]

    def draw(self, length: int, random: np.random.Generator) -> LabelledPassage:
        """A passage of at most `length` characters, or of a window if that is less."""
        length, count = min(max(length, 4 * MARGIN), WINDOW), len(self._sentences)
        index = int(random.integers(count))
        chosen = [self._sentences[index]]
        start = random.integers(len(chosen[0].text.rstrip())) * (random.random() < START_INSIDE)
        while sum(len(each.text) for each in chosen) < start + length:
            index = (index + 1) % count
            if self._opens_paragraph[index] and random.random() > RUN_ON:
                break
            index = int(random.integers(count)) if random.random() < JUMP else index
            chosen.append(self._sentences[index])
        text = "".join(each.text for each in chosen)
        targets = np.concatenate([each.targets for each in chosen])
        start += text[start] == " "
        part = text[start : start + length].rstrip(" ")
        targets = targets[start : start + len(part)]
        targets[-1, SENTENCE_END] = IGNORED  # a passage's end decides that
        if start:
            targets[: MARGIN // 4] = IGNORED
        if start + len(part) < len(text) - 1:
            targets[-MARGIN // 4 :] = IGNORED
        return LabelledPassage(part, targets, chosen[0].style)

    def paragraphs(self, random: np.random.Generator, run_on: float) -> list[LabelledPassage]:
        """All the text once, in paragraphs that sometimes run on. Very long ones are cut."""
        groups: list[list[LabelledPassage]] = []
        for sentence, opens in zip(self._sentences, self._opens_paragraph, strict=True):
            is_full = not groups or sum(len(each.text) for each in groups[-1]) > 4 * WINDOW
            if is_full or (opens and random.random() > run_on):
                groups.append([])
            groups[-1].append(sentence)
        passages = []
        for group in groups:
            text = "".join(each.text for each in group).rstrip(" ")
            targets = np.concatenate([each.targets for each in group])[: len(text)]
            targets[-1, SENTENCE_END] = IGNORED
            passages.append(LabelledPassage(text, targets, group[0].style))
        return passages


def _spell(sentence: Sentence, style: int, numbers: dict[str, int]) -> LabelledPassage:
    """A sentence's text, with the space after it."""
    text = ""
    targets: list[tuple[int, ...]] = []
    last = 0
    for token in sentence.tokens():
        form = token.form if token.form.isalnum() else clean(token.form).text
        if not form:
            continue
        if isinstance(token, MultiwordToken):
            edits = find_edits(form, sentence.forms(token))
            targets += [(0, IGNORED, 1, numbers.get(edit, IGNORED)) for edit in edits]
        else:
            targets += [(0, IGNORED, 0, IGNORED)] * len(form)
        last = len(targets) - 1
        targets[last] = (1, 0, *targets[last][2:])
        text += form + " " * has_space_after(token)
        targets += [_NO_TARGETS] * has_space_after(token)
    table = np.array(targets, np.int16).reshape(-1, len(_NO_TARGETS))
    table[last : last + 1, SENTENCE_END] = 1
    return LabelledPassage(text, table, style)


def passage_batch(
    passages: Sequence[LabelledPassage], inputs: InputBuilder
) -> tuple[Arrays, Arrays]:
    gap = np.array([_NO_TARGETS] * GAP)
    targets = np.concatenate([rows for passage in passages for rows in (passage.targets, gap)])
    texts, styles = [each.text for each in passages], [each.style for each in passages]
    return inputs.for_passages(texts, styles)._asdict(), {"characters": targets}
