"""Text as runs of letters, runs of digits and single signs, each described by hashed features."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, groupby
from typing import NamedTuple
from zlib import crc32

import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from robertnlp_allennlp.decoding.scores import Integers

Hashes = NDArray[np.uint32]

REACH = 3  # runs to each side that a feature can see
_RUN = regex.compile(r"\p{L}[\p{L}\p{M}]*|\p{N}+|[^ ]\p{M}*")
_PLAIN_QUOTES = str.maketrans("‘’‚“”„«»", "'" * 3 + '"' * 5)
_LONGEST_CACHED = 40
# What is known of a run. A chunk is what stands between two spaces.
_WORD, _SHAPE, _KIND, _ENDING, _CHUNK, _CHUNK_SHAPE, _LENGTH, _SPACE, _LOWER = range(9)
_COLUMNS = {"w": _WORD, "s": _SHAPE, "k": _KIND, "e": _ENDING, "c": _CHUNK, "h": _CHUNK_SHAPE}
_COLUMNS |= {"n": _LENGTH, "_": _SPACE, "l": _LOWER}
# A feature joins some columns of the runs at these distances. A stored model depends on them.
_FEATURES = """
    _0; k0 k1 _0; s0 s1 _0; w0 _0; w1 _0; w0 w1 _0; w0 s1 _0; s0 w1 s1 _0; e0 s0 _0; c0 w0 _0;
    h0 s0 s1 _0; c0 s1 l1 _0; h0 h1 _0; s0 c1 _0; s0 s1 l1 _0; s0 l0 s1 l1 _0; s0 n0 l0 s1 _0;
    w-1 _-1 w0 _0; w-1 w0 s1 _0; s-1 _-1 s0 _0 s1; s-1 n-1 l-1 s0 _0 s1; k-1 _-1 k0 _0 k1 _1 k2;
    s-2 _-2 s-1 _-1 s0 _0 s1; s-3 s-2 s-1 s0 _0; s0 _0 s1 _1 s2; s0 _0 s1 s2 l2 s3;
    _0 w1 _1 w2; _0 s1 l1 w2; e0 _0 s1 l1; s0 _0 e1 s1; k0 _0 _1 w2 w3
"""


class Runs(NamedTuple):
    """The runs of some passages: each one's passage, its span there, and its `features`.

    `features` is shaped (run, feature).
    """

    passages: Integers
    starts: Integers
    ends: Integers
    features: Hashes


def _hash(text: str) -> int:
    return crc32(text.encode())


def _multipliers() -> Hashes:
    """Shaped (columns * window, feature), so that one product hashes every feature."""
    features = _FEATURES.split(";")
    table = np.zeros((len(_COLUMNS), 2 * REACH + 1, len(features)), np.uint32)
    for number, feature in enumerate(features):
        for part in feature.split():
            odd = _hash(f"{number} {part}") | 1
            table[_COLUMNS[part[0]], REACH + int(part[1:]), number] = odd
    return table.reshape(-1, len(features))


_MULTIPLIERS = _multipliers()
_EDGE = ((0,) * len(_COLUMNS),) * REACH


def _kind(character: str) -> str:
    """A Unicode category, in which quotation marks are all one, and so are sentence ends."""
    if regex.match(r"\p{Quotation_Mark}", character):
        return '"'
    return "." if regex.match(r"\p{STerm}", character) else unicodedata.category(character)


@lru_cache(1 << 12)
def _sign(character: str) -> tuple[str, str]:
    """Its shape and its kind. Outside ASCII, a sign's shape is its kind, as most are rare."""
    kind = _kind(character)
    return character if character.isascii() else kind, kind


def _shape_and_kind(run: str) -> tuple[str, str]:
    if not run[0].isalpha():
        return ("0", "0") if run[0].isnumeric() else _sign(run[0])
    if run.isupper():
        return "AA" if len(run) > 1 else "A", "a"
    return "Aa" if run[0].isupper() else "a", "a"


def _describe(chunk: str) -> tuple[tuple[int, ...], ...]:
    """A row for each run of a chunk. Its last column is left to be filled."""
    chunk = chunk.translate(_PLAIN_QUOTES)
    runs = [chunk] if chunk.isalpha() else _RUN.findall(chunk)
    shapes = [_shape_and_kind(run) for run in runs]
    outline = "".join(shape for shape, _ in groupby(shape for shape, _ in shapes))
    whole = _hash(chunk.lower()), _hash(outline)
    rows = []
    for number, (run, (shape, kind)) in enumerate(zip(runs, shapes, strict=True), 1):
        word = "0" * len(run) if kind == "0" else run.lower()
        own = _hash(word), _hash(shape), _hash(kind), _hash(word[-3:])
        rows.append((*own, *whole, len(run), 1 + (number == len(runs)), 0))
    return tuple(rows)


_describe_cached = lru_cache(1 << 15)(_describe)


def lowercase_words(passages: Sequence[str]) -> Hashes:
    """The sorted hashes of the words that occur in lower case: a capital on one of them is news."""
    runs = {run for passage in passages for run in _RUN.findall(passage) if run.islower()}
    return np.unique(np.array([0, *map(_hash, runs)], np.uint32))


def find_runs(passages: Sequence[str], lowercase: Hashes) -> Runs:
    """The passages are as a `Segmenter` takes them, and `lowercase` is from `lowercase_words`."""
    chunks = [_EDGE]
    for passage in passages:
        chunks += [
            _describe_cached(chunk) if len(chunk) <= _LONGEST_CACHED else _describe(chunk)
            for chunk in passage.split(" ")
        ]
        chunks.append(_EDGE)
    values = chain.from_iterable(chain.from_iterable(chunks))
    table = np.fromiter(values, np.uint32).reshape(-1, len(_COLUMNS))
    table[:, _LOWER] = find(lowercase, table[:, _WORD]) > 0
    lengths = table[:, _LENGTH].astype(np.int64)
    real = lengths.nonzero()[0]
    numbers = (real - np.arange(len(real))) // REACH - 1
    steps = lengths[real] + (table[real, _SPACE] == 2)
    sizes = np.array([len(passage) + 1 for passage in passages])
    starts = steps.cumsum() - steps - (sizes.cumsum() - sizes)[numbers]
    table[:, _LENGTH] = lengths.clip(0, 5)
    windows = sliding_window_view(table, 2 * REACH + 1, 0)[real - REACH]
    features = windows.reshape(len(real), -1) @ _MULTIPLIERS
    return Runs(numbers, starts, starts + lengths[real], features)


def find(known: Hashes, hashes: Hashes) -> Integers:
    """The place of each hash among the sorted `known` ones, or 0 where it is not one of them."""
    places = known.searchsorted(hashes, "right") - 1
    return places * (known[places] == hashes)
