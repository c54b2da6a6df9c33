"""Input files of every format, as documents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

from robertnlp_allennlp.corpus.formats import FORMATS, detect_format
from robertnlp_allennlp.corpus.json_records import read_json_records
from robertnlp_allennlp.corpus.tables import read_rows
from robertnlp_allennlp.errors import Origin, UserError
from robertnlp_allennlp.files.paths import STANDARD_STREAM, StrPath, display_name, uncompressed_name
from robertnlp_allennlp.files.reading import read_chunks, split_lines
from robertnlp_allennlp.graphs.conllu_format import MOST_LINES, Layer, parse_lines
from robertnlp_allennlp.graphs.document import Document
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.parsing.records import RecordFields, sentence_from_words
from robertnlp_allennlp.segmentation.cleaning import clean
from robertnlp_allennlp.segmentation.paragraphs import text_blocks

_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read files. With `keep_tags`, the tags and trees of CoNLL-U are read too."""

    format: str | None = None
    encoding: str | None = None
    fields: RecordFields = RecordFields()
    keep_tags: bool = False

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
        layer: Layer = "tree" if options.keep_tags else "words"
        yield from _conllu_documents(parse_lines(split_lines(chunks, name), name, layer), whole)
    else:
        if format in ("csv", "tsv"):
            records = read_rows(split_lines(chunks, name), name, options.fields)
        else:
            records = read_json_records(chunks, name)
        for number, (record, origin) in enumerate(records, 1):
            yield options.fields.document(record, origin, f"{file_id or 'stdin'}#{number}")


def _word_lines(
    lines: Iterable[tuple[int, str]], name: str, document: Document
) -> Iterator[Sentence]:
    comments = document.opening_comments()
    for number, line in lines:
        if text := clean(line).text:
            sentence = sentence_from_words(text.split(" ", MOST_LINES), Origin(name, number))
            sentence.comments, comments = comments, []
            yield sentence


def _conllu_documents(sentences: Iterable[Sentence], whole: Document) -> Iterator[Document]:
    """A `# newdoc` comment starts a document, and may give its id."""
    current = whole

    def document_of(sentence: Sentence) -> Document:
        nonlocal current
        if any(map(_NEW_DOCUMENT.match, sentence.comments)):
            current = replace(whole, id=sentence.comment("newdoc id") or whole.id)
        return current

    for document, own in groupby(sentences, document_of):
        yield replace(document, sentences=own)
