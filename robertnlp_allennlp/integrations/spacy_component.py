"""The spaCy component `robertnlp`, which adds enhanced graphs to a `Doc` on its own tokens.

spaCy imports this module whenever it starts, and AllenNLP does so with or without spaCy installed.
So it imports neither spaCy nor the parser until they are needed.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from robertnlp_allennlp.errors import Origin, UserError
from robertnlp_allennlp.graphs.document import Document
from robertnlp_allennlp.graphs.sentence import NO_SPACE_AFTER, Sentence, Word
from robertnlp_allennlp.integrations import spacy_graphs
from robertnlp_allennlp.integrations.spacy_annotation import fill_annotation
from robertnlp_allennlp.integrations.spacy_matches import enhanced_matches

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

    from robertnlp_allennlp.parsing.parser import Parser


ErrorHandler = Callable[[str, Any, list["Doc"], Exception], Any]


class EnhancedGraphs:
    """Parses Docs. With `annotate`, it also fills in what they lack of spaCy's own annotation."""

    def __init__(self, nlp: Any, name: str, parser: "Parser", *, annotate: bool = True) -> None:
        self.name = name
        self._nlp, self._parser, self._fills_annotation = nlp, parser, annotate
        self._error_handler: ErrorHandler | None = None

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        self._error_handler = error_handler

    def get_error_handler(self) -> ErrorHandler:
        return self._error_handler or self._nlp.default_error_handler

    def __call__(self, doc: "Doc") -> "Doc":
        (problems,) = self._annotate([doc])
        if problems and not any(each.edges for each in spacy_graphs.enhanced_sentences(doc)):
            raise problems[0]
        self._parser.report(problems)
        return doc

    def pipe(self, docs: Iterable["Doc"], *, batch_size: int = 256) -> Iterator["Doc"]:
        """A Doc that is not parsed in full gives a warning, and stops no other.

        If the user has set an error handler, that gets the Doc instead, as with spaCy's own.
        """
        from spacy.util import raise_error

        docs = iter(docs)
        while batch := list(islice(docs, batch_size)):
            handler = self.get_error_handler()
            try:
                found = self._annotate(batch)
            except Exception as error:
                handler(self.name, self, batch, error)
                continue
            for doc, problems in zip(batch, found, strict=True):
                if problems and (self._error_handler or handler is not raise_error):
                    handler(self.name, self, [doc], problems[0])
                else:
                    self._parser.report(problems)
                    yield doc

    def _annotate(self, docs: Sequence["Doc"]) -> list[list[UserError]]:
        """Store each Doc's graphs, and return its problems."""
        from robertnlp_allennlp.graphs.metadata import with_metadata

        _set_extensions()  # anew in a process that got this component as a pickle
        documents = (
            Document(sentences=_sentences(doc, starts), origin=Origin(repr(doc.text[:30])))
            for doc, starts in zip(docs, _sentence_starts(docs, self._parser), strict=True)
        )
        problems = []
        for doc, result in zip(docs, self._parser.stream(documents), strict=True):
            sentences = list(with_metadata(result.sentences))
            spacy_graphs.store(doc, sentences, result.problems)
            if self._fills_annotation:
                fill_annotation(doc, sentences)
            problems.append(result.problems)
        return problems


def _set_extensions() -> None:
    from spacy.tokens import Doc

    spacy_graphs.set_extensions()
    Doc.set_extension("enhanced_matches", method=enhanced_matches, force=True)


def _sentence_starts(docs: Sequence["Doc"], parser: "Parser") -> list[list[int]]:
    """The first token of each sentence: the Doc's own, or else by the model's segmenter."""
    starts = [[0] for _ in docs]
    unsplit = []
    for number, doc in enumerate(docs):
        if doc.has_annotation("SENT_START"):
            starts[number] += [token.i for token in doc if token.is_sent_start]
        else:
            unsplit.append(number)
    for sentence in parser.segment([docs[number].text for number in unsplit]) if unsplit else ():
        number = unsplit[sentence.document]
        starts[number].append(spacy_graphs.token_at(docs[number], sentence.words[0].start or 0).i)
    return starts


def _sentences(doc: "Doc", starts: list[int]) -> Iterator[Sentence]:
    """Tokens of white space are no words."""
    from robertnlp_allennlp.segmentation.cleaning import clean_word, is_blank

    for start, stop in pairwise([*starts, len(doc)]):
        words: list[Word] = []
        for token in doc[start:stop]:
            if not is_blank(token.text):
                word = Word(len(words) + 1, clean_word(token.text), misc=_spacing(token))
                word.start, word.end = token.idx, token.idx + len(token)
                words.append(word)
        if words:
            yield Sentence(words)


def _spacing(token: "Token") -> str | None:
    spaced = token.whitespace_ or token.i + 1 == len(token.doc) or token.nbor().text.isspace()
    return None if spaced else NO_SPACE_AFTER


def _make_component(
    nlp: Any,
    name: str,
    model: str | list[str] | None,
    device: str | None,
    threads: int | None,
    style: str | None,
    language: str | None,
    settings: dict[str, Any] | None,
    annotate: bool,
) -> EnhancedGraphs:
    from robertnlp_allennlp.parsing.parser import Parser

    parser = Parser.load(
        model, device=device, threads=threads, style=style, language=language, settings=settings
    )
    return EnhancedGraphs(nlp, name, parser, annotate=annotate)


@cache
def _register() -> Callable[..., Any]:
    from spacy.language import Language

    _set_extensions()
    loading = dict.fromkeys(("model", "device", "threads", "style", "language", "settings"))
    own = ("pos", "tag", "lemma", "morph", "head", "dep", "is_sent_start", "_.enhanced_heads")
    return Language.factory(
        "robertnlp",
        default_config={**loading, "annotate": True},
        assigns=["doc._.enhanced_edges", "doc.sents", *(f"token.{name}" for name in own)],
        func=_make_component,
    )


def __getattr__(name: str) -> Any:
    """Loading the entry point `make_component` is what registers the factory."""
    if name != "make_component":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _register()
