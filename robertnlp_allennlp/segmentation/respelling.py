"""Segmenting text in its plain spelling, with the results as spans of the text as it is written."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from robertnlp_allennlp.labels.plain import plain_with_places
from robertnlp_allennlp.segmentation.spans import Segmenter, SentenceSpans, TokenSpan


def segment_plainly(passages: Sequence[str], segmenter: Segmenter) -> list[list[SentenceSpans]]:
    spellings = [plain_with_places(passage) for passage in passages]
    found = segmenter.segment([text for text, _ in spellings])
    return [
        sentences if text == passage else _as_written(sentences, passage, text, places)
        for passage, (text, places), sentences in zip(passages, spellings, found, strict=True)
    ]


def _as_written(
    sentences: list[SentenceSpans], passage: str, text: str, places: Sequence[int]
) -> list[SentenceSpans]:
    """A token that ends inside a ligature joins the next one."""
    written: list[SentenceSpans] = []
    begun = None
    for tokens in sentences:
        written.append([])
        for token in tokens:
            if places[token.end] == places[token.end - 1]:
                begun = token.start if begun is None else begun
                continue
            if begun is not None:
                token, begun = token._replace(start=begun, words=()), None
            words = token.words
            if "".join(words) == text[token.start : token.end]:
                cuts = [places[cut] for cut in accumulate(map(len, words), initial=token.start)]
                parts = tuple(passage[start:end] for start, end in pairwise(cuts))
                words = parts if all(parts) else words
            span = TokenSpan(places[token.start], places[token.end], words, token.ending)
            written[-1].append(span)
    return [tokens for tokens in written if tokens]
