"""Blocks of raw text to unparsed sentences, through any segmenter."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from robertnlp_allennlp.files.reading import count_lines
from robertnlp_allennlp.graphs.document import Block
from robertnlp_allennlp.graphs.sentence import NO_SPACE_AFTER, MultiwordToken, Sentence, Token, Word
from robertnlp_allennlp.graphs.spacing import (
    SPACES_AFTER,
    SPACES_BEFORE,
    SPACES_IN_TOKEN,
    record_spaces,
)
from robertnlp_allennlp.segmentation.cleaning import CleanText, clean
from robertnlp_allennlp.segmentation.layout import WordTags, hard_breaks
from robertnlp_allennlp.segmentation.paragraphs import BLOCK_SIZE
from robertnlp_allennlp.segmentation.respelling import segment_plainly
from robertnlp_allennlp.segmentation.spans import Segmenter, SentenceSpans, TokenSpan, limit_length


class Segmented(NamedTuple):
    """A block's sentences, each after its line. `rest` is the last as raw text, if it may go on."""

    sentences: list[tuple[int, Sentence]]
    rest: Block | None


def segment_blocks(
    blocks: Sequence[Block], segmenter: Segmenter, tags: WordTags
) -> Iterator[Segmented]:
    """Segment the blocks together, in one call of the segmenter. `tags` helps to find headings."""
    texts = [clean(block.raw) for block in blocks]
    spans = [_passages(text, block, tags) for block, text in zip(blocks, texts, strict=True)]
    passages = [text.text[part] for text, own in zip(texts, spans, strict=True) for part in own]
    found = iter(segment_plainly(passages, segmenter))
    for block, text, own in zip(blocks, texts, spans, strict=True):
        sentences = [_moved(tokens, part.start) for part in own for tokens in next(found)]
        if block.one_sentence and sentences:
            sentences = [[token for tokens in sentences for token in tokens]]
        else:
            sentences = [short for tokens in sentences for short in limit_length(tokens)]
        rest = None
        if sentences and not block.closes:
            start, _ = text.raw_span(*sentences[-1][0][:2])
            # Carrying a longer one on, again and again, would take quadratic time.
            if len(block.raw) - start <= BLOCK_SIZE // 2:
                rest, sentences = block.cut(start if len(sentences) > 1 else 0)[1], sentences[:-1]
        yield Segmented(list(_build_sentences(sentences, text, block)), rest)


def _passages(text: CleanText, block: Block, tags: WordTags) -> list[slice]:
    """The stretches of the text between the line breaks that no sentence crosses."""
    if not text.text:
        return []
    breaks = hard_breaks(text.text, text.line_breaks, tags, starts_line=block.opens)
    return [slice(start + 1, end) for start, end in pairwise([-1, *breaks, len(text.text)])]


def _moved(tokens: SentenceSpans, by: int) -> SentenceSpans:
    if not by:
        return tokens
    return [TokenSpan(start + by, end + by, words, ending) for start, end, words, ending in tokens]


def _build_sentences(
    sentences: list[SentenceSpans], text: CleanText, block: Block
) -> Iterator[tuple[int, Sentence]]:
    line, counted = block.line, 0
    for spans in sentences:
        start, _ = text.raw_span(*spans[0][:2])
        line, counted = line + count_lines(block.raw[counted:start]), start
        sentence = Sentence([])
        sentence.comments.append(f"# text = {text.text[spans[0].start : spans[-1].end]}")
        for span in spans:
            token = _add_token(sentence, span, text, block)
            if block.places is None:  # where markup was taken out, the spaces are not the file's
                _record_spacing(token, span, text)
        yield line, sentence


def _add_token(sentence: Sentence, span: TokenSpan, text: CleanText, block: Block) -> Token:
    words, form = sentence.words, text.text[span.start : span.end]
    misc = None if text.text[span.end : span.end + 1] in (" ", "") else NO_SPACE_AFTER
    start, end = text.raw_span(span.start, span.end)
    first, last = block.span(start, end)
    if not span.words:
        words.append(Word(len(words) + 1, form, misc=misc, start=first, end=last))
        return words[-1]
    sentence.multiword_tokens.append(
        MultiwordToken(len(words) + 1, len(words) + len(span.words), form, None, misc, first, last)
    )
    # Words that just split their token have offsets of their own. Others share the token's.
    splits = "".join(span.words) == form == block.raw[start:end]
    for word in span.words:
        if splits:
            (first, last), start = block.span(start, start + len(word)), start + len(word)
        words.append(Word(len(words) + 1, word, start=first, end=last))
    return sentence.multiword_tokens[-1]


def _record_spacing(token: Token, span: TokenSpan, text: CleanText) -> None:
    """Any white space but a single space."""
    start, end = span.start, span.end
    if start and end < len(text.text) and text.is_unchanged(start, end + 1):
        return
    if not start and (before := text.written(None, 0)):
        record_spaces(token, SPACES_BEFORE, before)
    if (inside := unicodedata.normalize("NFC", text.written(start, end))) != token.form:
        record_spaces(token, SPACES_IN_TOKEN, inside)
    if text.text[end : end + 1] in (" ", ""):
        after = text.written(end, end + 1 if end < len(text.text) else None)
        if after not in (" ", ""):
            record_spaces(token, SPACES_AFTER, after)
