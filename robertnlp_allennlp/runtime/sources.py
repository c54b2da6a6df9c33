"""Input files of every format, as unparsed sentences."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from robertnlp_allennlp.errors import Origin, UserError, error_at
from robertnlp_allennlp.files import StrPath, display_name, read_lines, uncompressed_name
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.runtime.parser import sentence_from_words
from robertnlp_allennlp.segmentation.cleaning import clean
from robertnlp_allennlp.segmentation.documents import NEW_DOCUMENT, segment_documents
from robertnlp_allennlp.segmentation.paragraphs import PART_SIZE
from robertnlp_allennlp.segmentation.spans import Segmenter

FORMATS = ("text", "lines", "words", "jsonl", "conllu")
_BY_SUFFIX = {
    ".txt": "text",
    ".lines": "lines",
    ".words": "words",
    ".jsonl": "jsonl",
    ".json": "jsonl",
    ".conllu": "conllu",
    ".conll": "conllu",
}


def format_of(path: StrPath) -> str | None:
    return _BY_SUFFIX.get(uncompressed_name(path).suffix.lower())


def files_in(folder: Path, *, any_suffix: bool) -> list[Path]:
    """The files to parse below a folder, in order, without hidden ones."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and (any_suffix or format_of(path))
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise UserError(f"{folder}: has no files that end in {', '.join(_BY_SUFFIX)}")
    return files


def read_sentences(
    path: StrPath, segmenter: Segmenter, *, format: str | None = None, keep_tags: bool = False
) -> Iterator[Sentence]:
    format = format or format_of(path) or "text"
    name = display_name(path)
    if format == "conllu":
        yield from read_conllu(path, "tree" if keep_tags else "words")
    elif format == "jsonl":
        yield from json_sentences(read_json_lines(path), segmenter)
    elif format == "words":
        comments = [NEW_DOCUMENT]
        for number, line in read_lines(path):
            if text := clean(line).text:
                sentence = Sentence.from_forms(text.split(" "), origin=Origin(name, number))
                sentence.comments, comments = comments, []
                yield sentence
    else:
        chunks = (line for _, line in read_lines(path, limit=PART_SIZE))
        for sentence in segment_documents([chunks], segmenter, presegmented=format == "lines"):
            sentence.origin = sentence.origin and sentence.origin._replace(file=name)
            yield sentence


def read_json_lines(path: StrPath) -> Iterator[tuple[Any, Origin]]:
    for number, line in read_lines(path):
        origin = Origin(display_name(path), number)
        if line.strip():
            try:
                yield json.loads(line), origin
            except (ValueError, RecursionError) as error:
                raise error_at(origin, f"not JSON ({getattr(error, 'msg', error)})") from None


def json_sentences(
    records: Iterable[tuple[Any, Origin | None]], segmenter: Segmenter
) -> Iterator[Sentence]:
    """From `{"words": [...]}`, a sentence, or `{"text": "..."}`, a document.

    Each sentence's `document` is the index of its record.
    """
    contents = (
        (index, _content(record, origin), origin) for index, (record, origin) in enumerate(records)
    )
    for is_text, group in groupby(contents, lambda content: isinstance(content[1], str)):
        if is_text:
            yield from _segment_records(group, segmenter)
        else:
            for index, words, origin in group:
                sentence = sentence_from_words(words, origin)
                sentence.document = index
                yield sentence


def _segment_records(
    records: Iterable[tuple[int, Any, Origin | None]], segmenter: Segmenter
) -> Iterator[Sentence]:
    waiting: dict[int, tuple[int, Origin | None]] = {}

    def documents() -> Iterator[list[str]]:
        for number, (index, text, origin) in enumerate(records):
            waiting[number] = index, origin
            yield [text]

    oldest = 0
    for sentence in segment_documents(documents(), segmenter):
        while oldest < sentence.document:
            del waiting[oldest]
            oldest += 1
        sentence.document, sentence.origin = waiting[oldest]
        yield sentence


def _content(record: Any, origin: Origin | None) -> str | list[Any]:
    if isinstance(record, dict) and isinstance(record.get("words"), list):
        return [word.get("form") if isinstance(word, dict) else word for word in record["words"]]
    if isinstance(record, dict) and "words" not in record and isinstance(record.get("text"), str):
        return record["text"]
    raise error_at(origin, 'expected {"text": "..."} or {"words": ["...", ...]}')
