"""The spaCy component `robertnlp`, which adds enhanced graphs to a `Doc` on its own tokens.

spaCy imports this module whenever it starts, and AllenNLP does so with or without spaCy installed.
So it imports neither spaCy nor the parser until they are needed.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from robertnlp_allennlp.graphs.sentence import NO_SPACE_AFTER, Sentence, Word
from robertnlp_allennlp.integrations import spacy_graphs

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

    from robertnlp_allennlp.runtime.parser import Parser


class EnhancedGraphs:
    """Parses Docs. It changes none of their tokens, sentence boundaries or other annotation."""

    def __init__(self, model: str | list[str] | None = None, **options: Any) -> None:
        """The arguments are those of `Parser.load`."""
        self._model, self._options = model, options
        self._parsers: dict[int, Parser] = {}
        self._parser()  # a model that can't be loaded fails here, not at the first text

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_parsers": {}}

    def _parser(self) -> "Parser":
        """Each process loads its own, since a model's threads don't survive a fork."""
        from robertnlp_allennlp.runtime.parser import Parser

        spacy_graphs.set_extensions()
        if os.getpid() not in self._parsers:
            self._parsers[os.getpid()] = Parser.load(self._model, **self._options)
        return self._parsers[os.getpid()]

    def __call__(self, doc: "Doc") -> "Doc":
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable["Doc"], *, batch_size: int = 256) -> Iterator["Doc"]:
        docs = iter(docs)
        while batch := list(islice(docs, batch_size)):
            self._annotate(batch)
            yield from batch

    def _annotate(self, docs: Sequence["Doc"]) -> None:
        from robertnlp_allennlp.graphs.metadata import with_metadata

        parser = self._parser()
        given = [
            list(_sentences(doc, starts))
            for doc, starts in zip(docs, _sentence_starts(docs, parser), strict=True)
        ]
        everything = [sentence for sentences in given for sentence in sentences]
        parser.check_language(everything)
        parsed = iter(parser.parse_sentences(everything))
        for doc, sentences in zip(docs, given, strict=True):
            spacy_graphs.store(doc, list(with_metadata(islice(parsed, len(sentences)))))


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
    settings: dict[str, Any] | None,
) -> EnhancedGraphs:
    return EnhancedGraphs(model, device=device, threads=threads, style=style, settings=settings)


@cache
def _register() -> Callable[..., Any]:
    from spacy.language import Language

    spacy_graphs.set_extensions()
    return Language.factory(
        "robertnlp",
        default_config=dict.fromkeys(("model", "device", "threads", "style", "settings")),
        assigns=["doc._.enhanced_edges", "token._.enhanced_heads"],
        func=_make_component,
    )


def __getattr__(name: str) -> Any:
    """Loading the entry point `make_component` is what registers the factory."""
    if name != "make_component":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _register()
