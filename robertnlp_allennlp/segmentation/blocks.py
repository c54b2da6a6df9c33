"""Blocks of raw text to unparsed sentences, through any segmenter."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from robertnlp_allennlp.files.reading import count_lines
from robertnlp_allennlp.graphs.document import Block
from robertnlp_allennlp.graphs.sentence import NO_SPACE_AFTER, MultiwordToken, Sentence, Word
from robertnlp_allennlp.segmentation.cleaning import CleanText, clean
from robertnlp_allennlp.segmentation.paragraphs import BLOCK_SIZE
from robertnlp_allennlp.segmentation.spans import Segmenter, SentenceSpans, TokenSpan, limit_length


class Segmented(NamedTuple):
    """A block's sentences, each after its line. `rest` is the last as raw text, if it may go on."""

    sentences: list[tuple[int, Sentence]]
    rest: Block | None


def segment_blocks(blocks: Sequence[Block], segmenter: Segmenter) -> Iterator[Segmented]:
    """Segment the blocks together, in one call of the segmenter."""
    texts = [clean(block.raw) for block in blocks]
    found = iter(segmenter.segment([text.text for text in texts if text.text]))
    for block, text in zip(blocks, texts, strict=True):
        sentences = next(found) if text.text else []
        if block.one_sentence and sentences:
            sentences = [[token for tokens in sentences for token in tokens]]
        else:
            sentences = [short for tokens in sentences for short in limit_length(tokens)]
        rest = None
        if sentences and not block.closes:
            start = text.raw_offset(sentences[-1][0].start)
            # Carrying a longer one on, again and again, would take quadratic time.
            if len(block.raw) - start <= BLOCK_SIZE // 2:
                rest, sentences = block.cut(start)[1], sentences[:-1]
        yield Segmented(list(_build_sentences(sentences, text, block)), rest)


def _build_sentences(
    sentences: list[SentenceSpans], text: CleanText, block: Block
) -> Iterator[tuple[int, Sentence]]:
    line, counted = block.line, 0
    for spans in sentences:
        start = text.raw_offset(spans[0].start)
        line, counted = line + count_lines(block.raw[counted:start]), start
        sentence = Sentence([])
        sentence.comments.append(f"# text = {text.text[spans[0].start : spans[-1].end]}")
        for span in spans:
            _add_token(sentence, span, text, block)
        yield line, sentence


def _add_token(sentence: Sentence, span: TokenSpan, text: CleanText, block: Block) -> None:
    words, form = sentence.words, text.text[span.start : span.end]
    misc = None if text.text[span.end : span.end + 1] in (" ", "") else NO_SPACE_AFTER
    start, end = text.raw_offset(span.start), text.raw_offset(span.end)
    first, last = block.span(start, end)
    if not span.words:
        words.append(Word(len(words) + 1, form, misc=misc, start=first, end=last))
        return
    sentence.multiword_tokens.append(
        MultiwordToken(len(words) + 1, len(words) + len(span.words), form, None, misc, first, last)
    )
    # Words that just split their token have offsets of their own. Others share the token's.
    splits = "".join(span.words) == form == block.raw[start:end]
    for word in span.words:
        if splits:
            (first, last), start = block.span(start, start + len(word)), start + len(word)
        words.append(Word(len(words) + 1, word, start=first, end=last))
