"""The step from sections of raw text to sections of one sentence each."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace

from robertnlp_allennlp.graphs.document import Block
from robertnlp_allennlp.graphs.sentence import NEW_PARAGRAPH, Sentence
from robertnlp_allennlp.parsing.routing import Route
from robertnlp_allennlp.parsing.sections import Section
from robertnlp_allennlp.segmentation.blocks import segment_blocks
from robertnlp_allennlp.segmentation.paragraphs import BLOCK_SIZE
from robertnlp_allennlp.segmentation.spans import Segmenter


def segmented(
    sections: Iterable[Section], segmenter: Segmenter | None, size: int = BLOCK_SIZE
) -> Iterator[Section]:
    """The same stream with each block as its sentences, and every sentence marked by document.

    About `size` characters are segmented together, by `segmenter` or else by their own model's.
    """
    opening: list[str] = []
    for section, opens in _sentences(sections, segmenter, size):
        document, sentence, route = section.document, section.content, section.route
        if isinstance(sentence, Sentence):
            if opens is not None:
                sentence.comments[:0] = opening + [NEW_PARAGRAPH] * (opens or bool(opening))
            opening = []
            sentence.document, sentence.document_id = document.number, document.id
            sentence.fields = document.fields
            sentence.language, sentence.style = (
                (route.language, route.style) if route else (None,) * 2
            )
        else:
            opening = document.opening_comments()
        yield section


def _sentences(
    sections: Iterable[Section], segmenter: Segmenter | None, size: int
) -> Iterator[tuple[Section, bool | None]]:
    """Each section with whether it opens a paragraph, or with `None` if it was not raw text.

    The last sentence of a block that doesn't close may go on, so it joins the next block.
    """
    waiting: list[Section] = []
    filled = 0
    for section in sections:
        block = section.content
        if waiting and isinstance(rest := waiting[-1].content, Block) and not rest.closes:
            if section.route == waiting[-1].route and _continues(rest, block):
                assert isinstance(block, Block)
                section.content = block = rest.joined(block)
                waiting.pop()
            else:
                waiting[-1].content = replace(rest, closes=True)
        waiting.append(section)
        filled += section.size
        if filled >= size or (isinstance(block, Block) and not block.closes):
            waiting, filled = (yield from _segment(waiting, segmenter)), 0
    for section in waiting:
        if isinstance(section.content, Block):
            section.content = replace(section.content, closes=True)
    yield from _segment(waiting, segmenter)


def _continues(rest: Block, block: Block | Sentence | None) -> bool:
    return isinstance(block, Block) and block.offset == rest.offset + len(rest.raw)


def _segment(
    sections: list[Section], segmenter: Segmenter | None
) -> Generator[tuple[Section, bool | None], None, list[Section]]:
    """Segment the blocks, route by route, and return what is left of the last one."""
    blocks: dict[Route, list[Block]] = defaultdict(list)
    for section in sections:
        if isinstance(section.content, Block) and section.route:
            blocks[section.route].append(section.content)
    results = {
        route: segment_blocks(
            own,
            segmenter or route.pipeline.segmenter(route.style),
            route.pipeline.annotator(route.style).style.lemmatizer.tags,
        )
        for route, own in blocks.items()
    }
    left = []
    for section in sections:
        if not (isinstance(block := section.content, Block) and section.route):
            yield section, None
            continue
        sentences, rest = next(results[section.route])
        for number, (line, sentence) in enumerate(sentences):
            sentence.origin = section.document.origin_of(line)
            yield Section(section.document, sentence, section.route), block.opens and not number
        left = (
            [replace(section, content=replace(rest, opens=block.opens and not sentences))]
            if rest
            else []
        )
    return left
