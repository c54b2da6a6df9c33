"""The parser as Python programs and the commands use it."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from typing import Any

from robertnlp_allennlp.errors import Origin, error_at
from robertnlp_allennlp.graphs.metadata import with_metadata
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.runtime.language import refuse_other_languages
from robertnlp_allennlp.runtime.loading import BUILT_IN, LoadOptions, Models, load_pipeline
from robertnlp_allennlp.runtime.model_segmenter import ModelSegmenter
from robertnlp_allennlp.runtime.pipeline import MAX_WORDS, Pipeline, PostHook
from robertnlp_allennlp.segmentation.cleaning import clean_word
from robertnlp_allennlp.segmentation.documents import segment_documents
from robertnlp_allennlp.segmentation.spans import Segmenter

logger = logging.getLogger(__name__)

LANGUAGE_SAMPLE = 60  # sentences
_SPACE_BETWEEN_WORDS = re.compile(r"\S\s+[^\s\d]|[^\s\d]\s+\S")  # not the one in `10 000`


class Parser:
    """Parses text into enhanced graphs. Use one from one thread at a time.

    `unparsed` counts the sentences so far that were too long, and came back without edges.
    """

    def __init__(
        self, pipeline: Pipeline, *, segmenter: Segmenter | None = None, only_english: bool = False
    ) -> None:
        self.pipeline = pipeline
        self.segmenter = segmenter or ModelSegmenter(pipeline.scorer.first)
        self.post_hook: PostHook = pipeline.relexicalize
        self.unparsed = 0
        self._only_english = only_english

    @classmethod
    def load(
        cls,
        model: Models | None = None,
        *,
        device: str | None = None,
        threads: int | None = None,
        style: str | None = None,
        segmenter: Segmenter | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> "Parser":
        """Load an archive, an exported model, an ensemble's file, or a list of them as an ensemble.

        With no model, it is the built-in English one, which refuses other languages.
        `style` names one of the model's treebanks. `settings` change the model's `Additions`.
        """
        options = LoadOptions(device=device, threads=threads, style=style)
        pipeline = load_pipeline(BUILT_IN if model is None else model, options, settings)
        return cls(pipeline, segmenter=segmenter, only_english=model is None)

    @property
    def name(self) -> str:
        return self.pipeline.name

    @property
    def language(self) -> str | None:
        return self.pipeline.scorer.first.description.language

    def __call__(self, source: str | Iterable[str]) -> list[Sentence]:
        """Parse a text, a list of words, or an iterable of texts.

        A list or a tuple is one sentence's words, unless at least half of its items have spaces
        between words. `parse_words` and `parse_texts` take no such decision.
        """
        if isinstance(source, list | tuple):
            spaced = sum(bool(_SPACE_BETWEEN_WORDS.search(item)) for item in source)
            if 2 * spaced < len(source):
                return [self.parse_words(source)]
        texts = [source] if isinstance(source, str) else source
        sentences = (sentence for text in self._parse_documents(texts) for sentence in text)
        return list(with_metadata(sentences))

    def parse_words(self, words: Sequence[str]) -> Sentence:
        """Parse one sentence that is already split into words."""
        given = self.checked([sentence_from_words(words)])
        return next(with_metadata(self.parse_sentences(given)))

    def parse_texts(self, texts: Iterable[str]) -> Iterator[list[Sentence]]:
        """The sentences of each text in turn. Texts are read as they are needed, and batched."""
        return (list(with_metadata(text)) for text in self._parse_documents(texts))

    def segment(self, texts: Iterable[str], *, presegmented: bool = False) -> Iterator[Sentence]:
        """Unparsed sentences. With `presegmented`, each line is one sentence."""
        documents = ([text] for text in texts)
        return segment_documents(documents, self.segmenter, presegmented=presegmented)

    def parse_sentences(
        self, sentences: Iterable[Sentence], *, keep_tags: bool = False
    ) -> Iterator[Sentence]:
        """Parsed copies. Their annotation is ignored, unless `keep_tags` asks for DEPS alone."""
        for result in self.pipeline.parse(sentences, keep_tags=keep_tags, post_hook=self.post_hook):
            if len(result.words) >= MAX_WORDS:
                self.unparsed += 1
                cause = (
                    f"not parsed: the sentence {result.sent_id or repr(result.text[:30] + '...')}"
                    f" has {len(result.words)} words, and the limit is {MAX_WORDS - 1}"
                )
                logger.warning("%s", error_at(result.origin, cause))
            yield result

    def check_language(self, sentences: Sequence[Sentence]) -> None:
        """Raise if no model was named, and these sentences are clearly not English."""
        if self._only_english:
            refuse_other_languages(sentences, self.pipeline.conventions.lemmatizer)

    def checked(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """The sentences of one input, once the language of the first ones has been checked."""
        rest = iter(sentences)
        sample = list(islice(rest, LANGUAGE_SAMPLE))
        self.check_language(sample)
        yield from chain(sample, rest)

    def _parse_documents(self, texts: Iterable[str]) -> Iterator[list[Sentence]]:
        read = done = 0

        def counted() -> Iterator[str]:
            nonlocal read
            for text in texts:
                read += 1
                yield text

        parsed = self.parse_sentences(self.checked(self.segment(counted())))
        for document, group in groupby(parsed, lambda sentence: sentence.document):
            yield from ([] for _ in range(done, document))  # blank texts have no sentences
            done = document + 1
            yield list(group)
        yield from ([] for _ in range(done, read))


def sentence_from_words(words: Sequence[str], origin: Origin | None = None) -> Sentence:
    if isinstance(words, str) or not words or not all(isinstance(word, str) for word in words):
        raise error_at(origin, "expected a list of words, with at least one")
    forms = [clean_word(word) for word in words]
    if "" in forms:
        raise error_at(origin, f"word {forms.index('') + 1} is blank")
    return Sentence.from_forms(forms, origin=origin)
