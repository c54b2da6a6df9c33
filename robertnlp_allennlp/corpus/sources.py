"""The graphs in any input: those that it has, or else those that a parser finds."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import itemgetter

from robertnlp_allennlp.corpus.readers import ReadOptions, read_file
from robertnlp_allennlp.corpus.writers import InputFile, taken_problems
from robertnlp_allennlp.errors import UserError, error_at
from robertnlp_allennlp.graphs.document import Document
from robertnlp_allennlp.graphs.metadata import SentenceIds, with_metadata
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.parsing.given import has_tree
from robertnlp_allennlp.parsing.parser import Parser

logger = logging.getLogger(__name__)


class GraphSource:
    """The sentences of files, lazily. A model is loaded only if some of them need parsing.

    A sentence with just a basic tree stays as it is, unless `keep_tags` asks for its graph. Each
    part that can't be parsed is logged and counted in `unparsed`.
    """

    def __init__(
        self, inputs: Iterable[InputFile], options: ReadOptions, load: Callable[[], Parser]
    ) -> None:
        self.unparsed = 0
        self._inputs, self._options = inputs, replace(options, keep_graphs=True)
        self._load = cache(load)
        self._ids = SentenceIds()
        self._has_warned = False

    def __iter__(self) -> Iterator[Sentence]:
        for is_parsed, run in groupby(self._parts(), itemgetter(0)):
            documents = map(itemgetter(1), run)
            yield from self._as_given(documents) if is_parsed else self._parsed(documents)

    def _parts(self) -> Iterator[tuple[bool, Document]]:
        """Documents or stretches of them, each with whether it is parsed already."""
        for path, name in self._inputs:
            for document in read_file(path, self._options, name):
                if document.text is not None:
                    yield False, document
                for is_parsed, own in groupby(document.sentences, self._is_parsed):
                    yield is_parsed, replace(document, sentences=own)

    def _is_parsed(self, sentence: Sentence) -> bool:
        return bool(sentence.edges) or (not self._options.keep_tags and has_tree(sentence))

    def _as_given(self, documents: Iterable[Document]) -> Iterator[Sentence]:
        """Ids that are given are not remembered, so that memory stays level."""
        for document in documents:
            for sentence in document.sentences:
                if sentence.sent_id is None:
                    sentence.set_comment("sent_id", self._ids.assign(None, document.id))
                if not (sentence.edges or self._has_warned):
                    cause = "has no enhanced graph, so its basic tree is used; --keep-tags adds one"
                    logger.warning("%s", error_at(sentence.origin, f"the sentence {cause}"))
                    self._has_warned = True
                yield sentence

    def _parsed(self, documents: Iterable[Document]) -> Iterator[Sentence]:
        for document in self._load().stream(documents, keep_tags=self._options.keep_tags):
            for sentence in with_metadata(document.sentences, self._ids):
                self._report(taken_problems(document))
                if sentence.edges:
                    yield sentence
            self._report(taken_problems(document))

    def _report(self, problems: list[UserError]) -> None:
        self.unparsed += len(problems)
        for problem in problems:
            logger.error("%s", problem)
