"""The parser as Python programs and the commands use it."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, starmap
from operator import attrgetter
from typing import Any

from robertnlp_allennlp.errors import Origin, UnparsedWarning, UserError, error_at
from robertnlp_allennlp.graphs.document import Document
from robertnlp_allennlp.graphs.metadata import SentenceIds, with_metadata
from robertnlp_allennlp.graphs.sentence import MOST_WORDS, Sentence
from robertnlp_allennlp.model.ensembles import Models
from robertnlp_allennlp.parsing.loading import LoadOptions
from robertnlp_allennlp.parsing.pipeline import Pipeline, PostHook
from robertnlp_allennlp.parsing.records import (
    RecordFields,
    is_one_sentence,
    items_of,
    sentence_from_words,
    text_documents,
)
from robertnlp_allennlp.parsing.routing import Router
from robertnlp_allennlp.parsing.sections import CHARACTERS_A_WORD, Section, routed_sections, windows
from robertnlp_allennlp.parsing.segmenting import segmented
from robertnlp_allennlp.segmentation.paragraphs import BLOCK_SIZE
from robertnlp_allennlp.segmentation.spans import Segmenter


class Parser:
    """Parses text into enhanced graphs. Use one from one thread at a time.

    A parser can be pickled, and keeps working after a fork, so it suits `multiprocessing`.

    Text in a language that no model covers, and a sentence that is too long, are not parsed, and
    stop nothing else. Each gives an `UnparsedWarning`, and is counted in `unparsed`.
    """

    def __init__(self, router: Router, *, segmenter: Segmenter | None = None) -> None:
        self.router = router
        self.segmenter = segmenter
        self.post_hook: PostHook | None = None
        self.unparsed = 0

    @classmethod
    def load(
        cls,
        model: Models | None = None,
        *,
        device: str | None = None,
        threads: int | None = None,
        style: str | None = None,
        language: str | None = None,
        segmenter: Segmenter | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> "Parser":
        """Load a model, or a list of them as an ensemble.

        Args:
            model: A path, an installed model's name, `hf:OWNER/NAME` or a URL. With none, the
                language of each text chooses among the installed models.
            device: Such as `cpu` or `cuda:1`. A training archive takes a GPU if there is one.
            threads: The number of CPU threads, by default one for each core.
            style: The name of the treebank to annotate like, for a model that has several.
            language: The ISO 639 code of all the text, which is then not judged.
            segmenter: What finds sentences and words, instead of the model's own.
            settings: Changes to the model's settings, by name.
        """
        options = LoadOptions(
            device=device,
            threads=threads,
            style=style,
            language=language,
            settings={**(settings or {})},
        )
        return cls(Router.load(model, options), segmenter=segmenter)

    @property
    def pipeline(self) -> Pipeline:
        return self.router.fallback.pipeline

    @property
    def name(self) -> str:
        """The name of the model, or of the default one among several."""
        return self.pipeline.name

    @property
    def language(self) -> str | None:
        """The ISO 639 code of that model's language, if it is known."""
        return self.router.fallback.language

    def __call__(self, source: str | Iterable[str]) -> list[Sentence]:
        """Parse a text, a list of words, or an iterable of texts, into one list of sentences.

        A list or a tuple is one sentence's words if no item has a space between words, and texts
        if at least half of them do. Any other is refused, since it may be either. Where nothing at
        all is in a language that is covered, `LanguageError` is raised.
        """
        if isinstance(source, list | tuple) and is_one_sentence(source):
            return [self.parse_words(source)]
        return self._parse_whole(text_documents(source))

    def parse_words(self, words: Sequence[str]) -> Sentence:
        """Parse one sentence that is already split into words."""
        return self._parse_whole([Document(sentences=[sentence_from_words(words)])])[0]

    def parse_texts(self, texts: Iterable[str]) -> Iterator[list[Sentence]]:
        """The sentences of each text in turn. Texts are read as they are needed, and batched."""
        return (list(result.sentences) for result in self._finished(text_documents(texts)))

    def parse_documents(
        self,
        documents: Iterable[Document | Mapping[str, Any]],
        *,
        text_field: str | None = None,
        id_field: str | None = None,
        keep_tags: bool = False,
    ) -> Iterator[Document]:
        """A parsed copy of each document in turn, with its `sentences` as a list.

        A dictionary is a record, as in a file of JSON lines: `text_field` and `id_field` name its
        text and its id, and the rest are its `fields`. `keep_tags` is as in `parse_sentences`.
        """
        names = RecordFields(text=text_field, id=id_field)

        def numbered(number: int, item: Document | Mapping[str, Any]) -> Document:
            if not isinstance(item, Document):
                item = names.document(item, Origin(f"the record at index {number}"))
            return replace(item, number=number)

        given = starmap(numbered, items_of(documents, "documents or records"))
        return self._finished(given, keep_tags=keep_tags)

    def parse_sentences(
        self, sentences: Iterable[Sentence], *, keep_tags: bool = False
    ) -> Iterator[Sentence]:
        """Parsed copies. Their annotation is ignored, unless `keep_tags` asks for DEPS alone."""
        groups = groupby(sentences, attrgetter("document", "document_id", "fields"))
        documents = (
            Document(sentences=own, number=number, id=name, fields=fields)
            for (number, name, fields), own in groups
        )
        for result in self.stream(documents, keep_tags=keep_tags):
            for sentence in result.sentences:
                self.report(result.problems)
                result.problems.clear()
                yield sentence

    def segment(self, texts: Iterable[str], *, presegmented: bool = False) -> Iterator[Sentence]:
        """The unparsed sentences of all the texts. With `presegmented`, each line is one."""
        results = self.stream(text_documents(texts, line_by_line=presegmented), analyze=False)
        return (sentence for result in results for sentence in result.sentences)

    def stream(
        self,
        documents: Iterable[Document],
        *,
        keep_tags: bool = False,
        analyze: bool = True,
        window: int | None = None,
    ) -> Iterator[Document]:
        """The one way through, in bounded memory however long a document is.

        A result's `sentences` is an iterator, to be used up before the next result is taken, and
        only then are its `problems` complete. Nothing is warned of, and no `sent_id` is added.
        Without `analyze`, the text is only segmented, and no language is refused. `window` is how
        many characters are worked on at once: fewer give the first results sooner.
        """
        sections: Iterable[Section] = chain.from_iterable(
            routed_sections(document, self.router, refuse=analyze) for document in documents
        )
        sections = segmented(sections, self.segmenter, window or BLOCK_SIZE)
        if analyze:
            parts = windows(sections, window or CHARACTERS_A_WORD * self.pipeline.window)
            sections = chain.from_iterable(self._analyzed(part, keep_tags) for part in parts)
        for result, own in groupby(sections, attrgetter("document")):
            result.sentences = (each.content for each in own if isinstance(each.content, Sentence))
            yield result

    def _analyzed(self, sections: list[Section], keep_tags: bool) -> list[Section]:
        by_model: dict[Pipeline, list[Sentence]] = defaultdict(list)
        for section in sections:
            if not isinstance(sentence := section.content, Sentence):
                continue
            sentence.edges, sentence.empty_nodes = [], []
            if section.route and len(sentence.words) > MOST_WORDS:
                section.document.problems.append(_too_long(sentence))
            elif section.route and sentence.words:
                by_model[section.route.pipeline].append(sentence)
        for pipeline, sentences in by_model.items():
            pipeline.parse(sentences, keep_tags=keep_tags, post_hook=self.post_hook)
        return sections

    def _finished(
        self, documents: Iterable[Document], keep_tags: bool = False
    ) -> Iterator[Document]:
        ids = SentenceIds()
        for result in self.stream(documents, keep_tags=keep_tags):
            own_ids = None if result.id is None else ids
            result.sentences = list(with_metadata(result.sentences, own_ids))
            self.report(result.problems)
            yield result

    def _parse_whole(self, documents: Iterable[Document]) -> list[Sentence]:
        sentences: list[Sentence] = []
        problems: list[UserError] = []
        for result in self.stream(documents):
            sentences += result.sentences
            problems += result.problems
        if problems and not any(sentence.style for sentence in sentences):
            raise problems[0]
        self.report(problems)
        return list(with_metadata(sentences))

    def report(self, problems: Sequence[UserError]) -> None:
        """Count the parts that were not parsed, and warn of each."""
        self.unparsed += len(problems)
        for problem in problems:  # `warnings.warn` would show a message only the first time
            warnings.warn_explicit(str(problem), UnparsedWarning, "robertnlp", 0, module=__name__)


def _too_long(sentence: Sentence) -> UserError:
    name = sentence.sent_id or repr(sentence.text[:30] + "...")
    size = f"has {len(sentence.words)} words, and the limit is {MOST_WORDS}"
    return error_at(sentence.origin, f"not parsed: the sentence {name} {size}")
