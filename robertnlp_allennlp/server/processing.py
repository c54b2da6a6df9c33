"""The work of several requests, in as few passes through the parser as their options allow."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from robertnlp_allennlp.errors import LanguageError, Origin, error_at
from robertnlp_allennlp.graphs.conllu_format import Layer
from robertnlp_allennlp.graphs.document import Document
from robertnlp_allennlp.graphs.metadata import with_metadata
from robertnlp_allennlp.graphs.sentence import MOST_WORDS, Sentence, add_misc
from robertnlp_allennlp.graphs.spacing import normalize_spaces
from robertnlp_allennlp.parsing.language import language_name
from robertnlp_allennlp.segmentation.paragraphs import text_blocks
from robertnlp_allennlp.server.formats import read_sentences
from robertnlp_allennlp.server.protocol import Order

if TYPE_CHECKING:
    from robertnlp_allennlp.parsing.parser import Parser

SLICE = 8000  # characters that are parsed before another request gets a turn
_TAGS = ("lemma", "upos", "xpos", "feats")


@dataclass(slots=True)
class Answer:
    """An order's sentences, and the language in which most of their opening was parsed."""

    sentences: list[Sentence] = field(default_factory=list)
    language: str | None = None


def process(parser: "Parser", orders: Sequence[Order]) -> Generator[None, None, list[Answer]]:
    """The answer to each order. It yields after each slice of the work."""
    documents = [_document(order, number) for number, order in enumerate(orders)]
    answers = [Answer() for _ in orders]
    kinds: dict[tuple[bool, bool], list[Document]] = defaultdict(list)
    for order, document in zip(orders, documents, strict=True):
        kinds[order.tag or order.parse, order.keep_tree].append(document)
    done = 0
    for (analyze, keep_tree), own in kinds.items():
        for result in parser.stream(own, keep_tags=keep_tree, analyze=analyze, window=SLICE):
            order, given = orders[result.number], iter(documents[result.number].sentences)
            answer = answers[result.number]
            for sentence in with_metadata(result.sentences):
                _refuse_problems(result)
                if (done := done + len(sentence.text)) > SLICE:
                    done = len(sentence.text)
                    yield
                answer.sentences.append(_as_asked(order, next(given, None), sentence))
            _refuse_problems(result)
            answer.language = result.language
    return answers


def _document(order: Order, number: int) -> Document:
    document = Document(language=order.language, origin=Origin(order.source), number=number)
    if order.input.name == "tokenizer":
        line_by_line = "presegmented" in order.input.options
        document.text = text_blocks([order.data], line_by_line=line_by_line)
        return document
    # What will be replaced is not read.
    layer: Layer = "graph" if not order.parse else "words" if order.tag else "tree"
    document.sentences = read_sentences(order.data, order.input, layer)
    for count, sentence in enumerate(document.sentences, 1):
        if (order.tag or order.parse) and len(sentence.words) > MOST_WORDS:
            size = f"has {len(sentence.words):,} words; the limit is {MOST_WORDS:,}"
            raise error_at(sentence.origin, f"sentence {count} {size}")
    return document


def _refuse_problems(result: Document) -> None:
    """UDPipe's protocol has no way to say that an answer lacks a part of the text."""
    if not result.problems:
        return
    problem = result.problems[0]
    if isinstance(problem, LanguageError) and problem.language:
        # The parser's advice is about the command line, which a client is not at.
        place, name = str(problem).partition(": ")[0], language_name(problem.language)
        cause = f"this looks like {name}, for which the server has no model"
        raise LanguageError(f"{place}: {cause}", problem.language)
    raise problem


def _as_asked(order: Order, given: Sentence | None, parsed: Sentence) -> Sentence:
    """The network fills every column at once. Those that nobody asked for stay as they came."""
    if "normalized_spaces" in order.input.options:
        normalize_spaces(parsed)
    if "ranges" in order.input.options:
        for token in parsed.tokens():
            add_misc(token, f"TokenRange={token.start}:{token.end}")
    if order.keep_tree or order.tag == order.parse:
        return parsed
    given = given or Sentence.from_forms(parsed.forms())
    for word, own in zip(parsed.words, given.words, strict=True):
        for column in ("head", "deprel") if order.tag else _TAGS:
            setattr(word, column, getattr(own, column))
    if order.tag:
        parsed.edges, parsed.empty_nodes = given.edges, given.empty_nodes
    return parsed
