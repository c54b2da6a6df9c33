"""Input files of every format, as documents."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from robertnlp_allennlp.corpus.formats import FORMATS, detect_format
from robertnlp_allennlp.corpus.json_records import read_json_records
from robertnlp_allennlp.corpus.parsed import conllu_sentences, json_sentences
from robertnlp_allennlp.corpus.tables import read_rows
from robertnlp_allennlp.errors import Origin, UserError
from robertnlp_allennlp.files.paths import STANDARD_STREAM, StrPath, display_name, uncompressed_name
from robertnlp_allennlp.files.reading import read_chunks, split_lines
from robertnlp_allennlp.graphs.conllu_format import MOST_LINES, Layer
from robertnlp_allennlp.graphs.document import Document, opened_document
from robertnlp_allennlp.graphs.json_format import is_sentence_record
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.parsing.records import RecordFields, sentence_from_words
from robertnlp_allennlp.segmentation.cleaning import clean
from robertnlp_allennlp.segmentation.paragraphs import text_blocks


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read files.

    Of parsed files, `keep_tags` reads the tags and trees too, and `keep_graphs` everything.
    """

    format: str | None = None
    encoding: str | None = None
    fields: RecordFields = RecordFields()
    keep_tags: bool = False
    keep_graphs: bool = False

    @property
    def layer(self) -> Layer:
        return "graph" if self.keep_graphs else "tree" if self.keep_tags else "words"

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise UserError(f"unknown format {self.format!r}; choose from {', '.join(FORMATS)}")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, UnicodeError):
            raise UserError(f"unknown encoding {self.encoding!r}; try cp1252 or latin-1") from None


def read_documents(
    path: StrPath,
    *,
    format: str | None = None,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    keep_tags: bool = False,
) -> Iterator[Document]:
    """The documents of a file, for `Parser.parse_documents`. The options are `robertnlp parse`'s.

    A long text is read only as it is parsed, so each document can be parsed once.
    """
    fields = RecordFields(text=text_field, id=id_field)
    options = ReadOptions(format=format, encoding=encoding, fields=fields, keep_tags=keep_tags)
    for document in read_file(path, options):
        document.sentences = list(document.sentences)
        yield document


def default_id(path: StrPath) -> str | None:
    return None if path == STANDARD_STREAM else uncompressed_name(Path(path).name).name


def read_file(
    path: StrPath, options: ReadOptions, file_id: str | None = None
) -> Iterator[Document]:
    """A file's documents, each to be used up before the next is taken.

    The file's name, or `file_id`, is the id of a document that has none of its own.
    """
    name, file_id = display_name(path), file_id or default_id(path)
    chunks = read_chunks(path, encoding=options.encoding)
    start = next(chunks, "")
    format = options.format or detect_format(path, start, options.fields)
    chunks = chain([start], chunks)
    whole = Document(id=file_id, origin=Origin(name))
    if format in ("text", "lines"):
        yield replace(whole, text=text_blocks(chunks, line_by_line=format == "lines"))
    elif format == "markdown":
        from robertnlp_allennlp.corpus.markdown import markdown_blocks

        yield replace(whole, text=markdown_blocks(chunks, name))
    elif format == "words":
        yield replace(whole, sentences=_word_lines(split_lines(chunks, name), name, whole))
    elif format == "conllu":
        yield from _documents_of(conllu_sentences(chunks, name, options.layer), whole)
    else:
        if format in ("csv", "tsv"):
            records = read_rows(split_lines(chunks, name), name, options.fields)
        else:
            records = read_json_records(chunks, name)
        yield from _record_documents(records, options, whole)


def _record_documents(
    records: Iterable[tuple[Any, Origin]], options: ReadOptions, whole: Document
) -> Iterator[Document]:
    """A document for each record, but the lines of our own output are sentences of documents."""
    numbered = enumerate(records, 1)
    for is_parsed, run in groupby(numbered, lambda item: is_sentence_record(item[1][0])):
        if is_parsed:
            sentences = json_sentences((each for _, each in run), options.layer)
            yield from _documents_of(sentences, whole)
            continue
        for number, (record, origin) in run:  # noqa: B031
            yield options.fields.document(record, origin, f"{whole.id or 'stdin'}#{number}")


def _word_lines(
    lines: Iterable[tuple[int, str]], name: str, document: Document
) -> Iterator[Sentence]:
    comments = document.opening_comments()
    for number, line in lines:
        if text := clean(line).text:
            sentence = sentence_from_words(text.split(" ", MOST_LINES), Origin(name, number))
            sentence.comments, comments = comments, []
            yield sentence


def _documents_of(sentences: Iterable[Sentence], whole: Document) -> Iterator[Document]:
    """A document starts at a `# newdoc` comment, and wherever the document's id changes."""
    current, current_id = whole, None

    def document_of(sentence: Sentence) -> Document:
        nonlocal current, current_id
        is_first_with_fields = current is whole and sentence.fields
        if sentence.document_id != current_id or is_first_with_fields or opened_document(sentence):
            current_id = sentence.document_id
            name = whole.id if current_id is None else current_id
            current = replace(whole, id=name, fields=sentence.fields)
        sentence.document_id = current.id
        return current

    for document, own in groupby(sentences, document_of):
        yield replace(document, sentences=own)
