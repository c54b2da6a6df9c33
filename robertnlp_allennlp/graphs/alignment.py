"""Matching the words of two analyses of one text, by the rules of the CoNLL and IWPT shared tasks.

With spaces removed, both sides spell the same characters. Two words match if they cover the same
ones. The words of a multiword token cover none of their own, so they match by form.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from os.path import commonprefix
from typing import NamedTuple

from robertnlp_allennlp.errors import Origin, error_at
from robertnlp_allennlp.graphs.sentence import MultiwordToken, Sentence

# Matching by form is quadratic. Real stretches of overlapping multiword tokens have a few words.
MOST_WORDS_MATCHED_BY_FORM = 1000


@dataclass(slots=True)
class Alignment:
    """Gold and system sentences that spell the same stretch of text: mostly one of each.

    On each side, words are numbered from 1 through the whole alignment. `to_gold[n]` is the number
    of the gold word that matches system word `n`, or `-n` if none does. The root, 0, matches 0.
    """

    gold: list[Sentence]
    system: list[Sentence]
    to_gold: Sequence[int]
    matching_tokens: int
    matching_sentences: int


class _Place(NamedTuple):
    """A word's form in lower case, and the characters that its token covers."""

    form: str
    start: int
    end: int
    multiword: bool


class _Side:
    """One side of an alignment, which grows by a sentence at a time."""

    def __init__(self, source: Iterator[Sentence], first: Sentence | None) -> None:
        self._source = source
        self.sentences: list[Sentence] = []
        self.tokens: list[str] = []
        self.sentence_bounds = [0]
        self.token_bounds = [0]
        self.places: list[_Place] = []
        if first is not None:
            self._add(first)

    def grow(self) -> bool:
        sentence = next(self._source, None)
        if sentence is not None:
            self._add(sentence)
        return sentence is not None

    def _add(self, sentence: Sentence) -> None:
        end = self.token_bounds[-1]
        for token in sentence.tokens():
            form = "".join(token.form.split())
            start, end = end, end + len(form)
            self.tokens.append(form)
            self.token_bounds.append(end)
            if isinstance(token, MultiwordToken):
                words = sentence.words[token.first - 1 : token.last]
                self.places += [_Place(word.form.lower(), start, end, True) for word in words]
            else:
                self.places.append(_Place(form.lower(), start, end, False))
        self.sentences.append(sentence)
        self.sentence_bounds.append(end)

    def origin_at(self, character: int) -> Origin | None:
        ends = zip(self.sentences, self.sentence_bounds[1:], strict=True)
        return next((sentence.origin for sentence, end in ends if end > character), None)

    def quote_at(self, character: int) -> str:
        """A few tokens, from the one that holds this character."""
        at = next(index for index, end in enumerate(self.token_bounds[1:]) if end > character)
        return repr(" ".join(self.tokens[at : at + 4])[:60])


def align(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Iterator[Alignment]:
    """Both sides in step, with one alignment in memory at a time. Raises if the texts differ."""
    gold, system = iter(gold), iter(system)
    while True:
        expected, found = next(gold, None), next(system, None)
        if expected is None and found is None:
            return
        if expected and found and _written(expected) == _written(found):
            tokens = count_tokens(expected)
            yield Alignment([expected], [found], range(len(found.words) + 1), tokens, 1)
        else:
            yield _align_sides(_Side(gold, expected), _Side(system, found))


def count_tokens(sentence: Sentence) -> int:
    merged = sum(token.last - token.first for token in sentence.multiword_tokens)
    return len(sentence.words) - merged


def _written(sentence: Sentence) -> tuple[list[str], list[tuple[int, int, str]]]:
    return (
        [word.form for word in sentence.words],
        [(token.first, token.last, token.form) for token in sentence.multiword_tokens],
    )


def _align_sides(gold: _Side, system: _Side) -> Alignment:
    # An alignment ends where both sides end a sentence with the same token. No match crosses that.
    while gold.token_bounds[-2:] != system.token_bounds[-2:]:
        shorter = min(gold, system, key=lambda side: side.token_bounds[-1])
        if not shorter.grow():
            break
    _require_same_text(gold, system)
    to_gold = list(range(0, -len(system.places) - 1, -1))
    origin = system.sentences[0].origin if system.sentences else None
    for expected, found in _match_words(gold.places, system.places, origin):
        to_gold[found + 1] = expected + 1
    return Alignment(
        gold.sentences,
        system.sentences,
        to_gold,
        _count_shared_spans(gold.token_bounds, system.token_bounds),
        _count_shared_spans(gold.sentence_bounds, system.sentence_bounds),
    )


def _count_shared_spans(gold_bounds: list[int], system_bounds: list[int]) -> int:
    return (Counter(pairwise(gold_bounds)) & Counter(pairwise(system_bounds))).total()


def _require_same_text(gold: _Side, system: _Side) -> None:
    expected, found = "".join(gold.tokens), "".join(system.tokens)
    if expected == found:
        return
    at = len(commonprefix([expected, found]))
    if at == len(found):
        cause = f"the system's text ends before {gold.quote_at(at)}"
        raise error_at(gold.origin_at(at), cause)
    if at == len(expected):
        raise error_at(system.origin_at(at), f"the gold text ends before {system.quote_at(at)}")
    raise error_at(
        system.origin_at(at),
        f"the texts differ: this sentence has {system.quote_at(at)}, "
        f"but {gold.origin_at(at) or 'the gold text'} has {gold.quote_at(at)}",
    )


def _match_words(
    gold: list[_Place], system: list[_Place], origin: Origin | None
) -> Iterator[tuple[int, int]]:
    """Pairs of indices, in order."""
    in_gold = in_system = 0
    while in_gold < len(gold) and in_system < len(system):
        expected, found = gold[in_gold], system[in_system]
        if expected.multiword or found.multiword:
            # A plain word that starts before the multiword token is left out of its stretch.
            in_gold += not expected.multiword and expected.start < found.start
            in_system += not found.multiword and found.start < expected.start
            end = expected.end if expected.multiword else found.end
            gold_stop, system_stop = _end_of_stretch(gold, system, in_gold, in_system, end)
            if min(gold_stop - in_gold, system_stop - in_system) > MOST_WORDS_MATCHED_BY_FORM:
                limit = MOST_WORDS_MATCHED_BY_FORM
                raise error_at(origin, f"multiword tokens overlap for more than {limit} words")
            for row, column in _common_subsequence(
                [place.form for place in gold[in_gold:gold_stop]],
                [place.form for place in system[in_system:system_stop]],
            ):
                yield in_gold + row, in_system + column
            in_gold, in_system = gold_stop, system_stop
        elif (expected.start, expected.end) == (found.start, found.end):
            yield in_gold, in_system
            in_gold, in_system = in_gold + 1, in_system + 1
        elif expected.start <= found.start:
            in_gold += 1
        else:
            in_system += 1


def _end_of_stretch(
    gold: list[_Place], system: list[_Place], in_gold: int, in_system: int, end: int
) -> tuple[int, int]:
    """The indices after the shortest stretch that reaches `end` and cuts no multiword token."""
    sides, stops = (gold, system), [in_gold, in_system]
    while True:
        waiting = {side: sides[side][at] for side, at in enumerate(stops) if at < len(sides[side])}
        if not any(
            place.start < end if place.multiword else place.end <= end for place in waiting.values()
        ):
            return stops[0], stops[1]
        side = min(waiting, key=lambda side: waiting[side].start)
        stops[side] += 1
        if waiting[side].multiword:
            end = max(end, waiting[side].end)


def _common_subsequence(gold: list[str], system: list[str]) -> Iterator[tuple[int, int]]:
    """A longest one. Among equals, the shared task's: the one that skips gold words first."""
    lengths = [[0] * (len(system) + 1)]  # of the tails; built from the last row and column back
    for form in reversed(gold):
        below = lengths[-1]
        options = (
            below[at] + 1 if form == other else below[at + 1]
            for at, other in enumerate(reversed(system))
        )
        lengths.append(list(accumulate(options, max, initial=0)))
    rows, columns = len(gold), len(system)
    while rows and columns:
        if gold[-rows] == system[-columns]:
            yield len(gold) - rows, len(system) - columns
            rows, columns = rows - 1, columns - 1
        elif lengths[rows - 1][columns] == lengths[rows][columns]:
            rows -= 1
        else:
            columns -= 1
