"""Documents as a stream of sections of bounded size, each with the route that it will take."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, repeat

import regex

from robertnlp_allennlp.errors import Origin
from robertnlp_allennlp.graphs.document import Block, Document
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.parsing.language import LanguageJudge
from robertnlp_allennlp.parsing.routing import Route, Router
from robertnlp_allennlp.segmentation.cleaning import is_blank
from robertnlp_allennlp.segmentation.paragraphs import BLOCK_SIZE, text_blocks

CHARACTERS_A_WORD = 6
_LONGEST_UNIT = 2000  # characters; a longer paragraph may change its language between sentences
_ROUGH_END = regex.compile(r"\p{Sentence_Terminal}\S{0,3}\s+")


@dataclass(slots=True)
class Section:
    """A part of a document: raw text until it is segmented, and then one sentence.

    `document` is the result that it belongs to. Each document starts with a section that has no
    content, so that an empty one is not lost. A section without a `route` is not parsed.
    """

    document: Document
    content: Block | Sentence | None = None
    route: Route | None = None

    @property
    def size(self) -> int:
        """About how many characters it stands for, which bounds the memory of a window."""
        if isinstance(content := self.content, Block):
            return len(content.raw) + 1
        if content is None:
            return CHARACTERS_A_WORD + len(repr(self.document.fields)) // 100
        letters = sum(len(word.form) + len(word.misc or "") for word in content.words)
        rest = letters + sum(map(len, content.comments))
        return CHARACTERS_A_WORD * (len(content.words) + 1) + rest // 100

    @property
    def origin(self) -> Origin:
        if isinstance(self.content, Block):
            return self.document.origin_of(self.content.line)
        return (self.content and self.content.origin) or self.document.origin_of(None)


def windows(sections: Iterable[Section], size: int) -> Iterator[list[Section]]:
    """The sections in lists of about `size` characters."""
    window, filled = [], 0
    for section in sections:
        window.append(section)
        if (filled := filled + section.size) >= size:
            yield window
            window, filled = [], 0
    if window:
        yield window


def routed_sections(given: Document, router: Router, *, refuse: bool) -> Iterator[Section]:
    """The sections of one document. Unless it may `refuse`, every one gets some route."""
    text = given.text if isinstance(given.text, str) else None
    document = replace(given, text=text, sentences=(), problems=[])
    yield Section(document)
    sections = (Section(document, content) for content in _contents(given))
    route = router.default
    if given.style is not None:
        route = router.for_style(given.style)
    elif given.language is not None and (route is None or route.language != given.language):
        route = router.for_language(given.language)
    languages: Iterable[tuple[Section, str | None]]
    if route or given.language:
        document.language = given.language or (route and route.language) or None
        languages = zip(sections, repeat(document.language))
    else:
        languages = _with_languages(sections, router.judge)
    refused = None
    for section, language in languages:
        section.route = route or router.for_language(str(language))
        if section.route is None and not refuse:
            section.route = router.fallback
        if section.route:
            document.style = document.style or section.route.style
        elif refused != language:
            document.problems.append(router.refusal(str(language), section.origin))
        refused = None if section.route else language
        if section.route or isinstance(section.content, Sentence):
            yield section


def _contents(document: Document) -> Iterator[Block | Sentence]:
    for sentence in document.sentences:
        yield replace(sentence, comments=[*sentence.comments])
    opens, is_open = False, False
    text = document.text or ()
    for block in text_blocks([text]) if isinstance(text, str) else text:
        if is_blank(block.raw) and not is_open:
            opens = opens or block.opens
        else:
            yield replace(block, opens=True) if opens else block
            opens, is_open = False, not block.closes


def _with_languages(
    sections: Iterable[Section], judge: LanguageJudge
) -> Iterator[tuple[Section, str]]:
    """Each section with its language. A long block is cut where its language changes."""
    before = None
    for window in windows(sections, BLOCK_SIZE):
        units = [_units(section.content) for section in window]
        texts = [text for own in units for text in own]
        languages = judge(texts, before)
        document, before = window[0].document, languages[-1]
        if document.language is None:
            sizes: Counter[str] = Counter()
            for text, language in zip(texts, languages, strict=True):
                sizes[language] += len(text)
            document.language = sizes.most_common(1)[0][0]
        found = iter(languages)
        for section, own in zip(window, units, strict=True):
            runs = groupby(zip(own, found, strict=False), lambda pair: pair[1])
            *cuts, (last, _) = [(code, sum(len(text) for text, _ in run)) for code, run in runs]
            for language, length in cuts:
                assert isinstance(section.content, Block)
                start, section.content = section.content.cut(length)
                yield Section(document, start), language
            yield section, last


def _units(content: Block | Sentence | None) -> list[str]:
    """A sentence's text, or that of a block in pieces that may differ in language."""
    if not isinstance(content, Block):
        return [content.spelled_text() if content else ""]
    if len(content.raw) <= _LONGEST_UNIT or content.one_sentence:
        return [content.raw]
    ends = (match.end() for match in _ROUGH_END.finditer(content.raw))
    cuts = dict.fromkeys([0, *ends, len(content.raw)])
    return [content.raw[start:end] for start, end in pairwise(cuts)]
