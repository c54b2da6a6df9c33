"""Documents of any size to unparsed sentences, through any segmenter, in bounded memory."""

from collections.abc import Iterable, Iterator

from robertnlp_allennlp.errors import Origin
from robertnlp_allennlp.graphs.sentence import NO_SPACE_AFTER, MultiwordToken, Sentence, Word
from robertnlp_allennlp.segmentation.cleaning import CleanText, clean
from robertnlp_allennlp.segmentation.paragraphs import PART_SIZE, Part, paragraph_parts
from robertnlp_allennlp.segmentation.spans import Segmenter, SentenceSpans, limit_length

NEW_DOCUMENT, NEW_PARAGRAPH = "# newdoc", "# newpar"


def segment_documents(
    documents: Iterable[Iterable[str]], segmenter: Segmenter, *, presegmented: bool = False
) -> Iterator[Sentence]:
    """Each document is its text in chunks. With `presegmented`, each line is one sentence."""
    parts = (
        part
        for number, chunks in enumerate(documents)
        for part in paragraph_parts(chunks, number, line_by_line=presegmented)
    )
    document, new_paragraph = -1, True
    for part, text, sentences in _segment_parts(parts, segmenter, presegmented):
        new_paragraph = new_paragraph or part.opens
        for spans in sentences:
            sentence = _build_sentence(spans, text, part)
            sentence.comments = [NEW_DOCUMENT] * (part.document != document)
            sentence.comments += [NEW_PARAGRAPH] * new_paragraph
            sentence.comments.append(f"# text = {text.text[spans[0].start : spans[-1].end]}")
            document, new_paragraph = part.document, False
            yield sentence


def _segment_parts(
    parts: Iterable[Part], segmenter: Segmenter, presegmented: bool
) -> Iterator[tuple[Part, CleanText, list[SentenceSpans]]]:
    """Short paragraphs are segmented together.

    The last sentence of a part that doesn't close may go on, so it is carried into the next part,
    unless it is so long that carrying it again and again would take quadratic time.
    """
    waiting: list[Part] = []
    size, carried = 0, ""

    def flush() -> Iterator[tuple[Part, CleanText, list[SentenceSpans]]]:
        nonlocal carried
        texts = [clean(part.raw) for part in waiting]
        found = iter(segmenter.segment([text.text for text in texts if text.text]))
        for part, text in zip(waiting, texts, strict=True):
            sentences = next(found) if text.text else []
            if presegmented and sentences:
                sentences = [[token for tokens in sentences for token in tokens]]
            elif sentences:
                sentences = [short for tokens in sentences for short in limit_length(tokens)]
            if sentences and not part.closes:
                rest = part.raw[text.raw_offset(sentences[-1][0].start) :]
                if len(rest) <= PART_SIZE // 2:
                    carried, sentences = rest, sentences[:-1]
            yield part, text, sentences
        waiting.clear()

    for part in parts:
        waiting.append(part._replace(raw=carried + part.raw, offset=part.offset - len(carried)))
        size, carried = size + len(part.raw) + 1, ""
        if size >= PART_SIZE or not part.closes:
            yield from flush()
            size = 0
    yield from flush()


def _build_sentence(spans: SentenceSpans, text: CleanText, part: Part) -> Sentence:
    sentence = Sentence([], origin=Origin("<text>", part.line), document=part.document)
    words = sentence.words
    for start, end, expansion, _ in spans:
        form = text.text[start:end]
        misc = None if text.text[end : end + 1] in (" ", "") else NO_SPACE_AFTER
        first, last = part.offset + text.raw_offset(start), part.offset + text.raw_offset(end)
        if not expansion:
            words.append(Word(len(words) + 1, form, misc=misc, start=first, end=last))
            continue
        sentence.multiword_tokens.append(
            MultiwordToken(
                len(words) + 1, len(words) + len(expansion), form, None, misc, first, last
            )
        )
        # Words that just split their token have offsets of their own. Others share the token's.
        splits = "".join(expansion) == form == part.raw[first - part.offset : last - part.offset]
        for word in expansion:
            stop = first + len(word) if splits else last
            words.append(Word(len(words) + 1, word, start=first, end=stop))
            first = stop if splits else first
    return sentence
