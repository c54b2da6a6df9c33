"""Files of parsed sentences, which are CoNLL-U or our own JSON lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from robertnlp_allennlp.corpus.json_records import read_json_records
from robertnlp_allennlp.errors import Origin
from robertnlp_allennlp.files.paths import StrPath, display_name
from robertnlp_allennlp.files.reading import read_chunks, split_lines
from robertnlp_allennlp.graphs.conllu_format import Layer, parse_lines
from robertnlp_allennlp.graphs.document import opened_document
from robertnlp_allennlp.graphs.sentence import DocumentId, Sentence

_starts_as_json = re.compile(r"[\s\ufeff]*[{\[]").match
_OFFSETS = re.compile(
    r"(?:^|\|)(?:TokenRange=|start_char=)([0-9]{1,18})(?::|\|end_char=)([0-9]{1,18})(?:$|\|)"
)


def read_parsed(path: StrPath, layer: Layer = "graph") -> Iterator[Sentence]:
    """The sentences of a file of CoNLL-U or of `robertnlp parse`'s JSON lines, lazily.

    The file's start shows which it is. It may be compressed, or `-` for standard input. Edges get
    the probabilities that the file has, and sentences their document's id and fields. With the
    `layer` "tree", the graph is not read, and with "words", no annotation is.
    """
    yield from parsed_sentences(*open_parsed(path), display_name(path), layer)


def open_parsed(path: StrPath) -> tuple[bool, Iterator[str]]:
    """Whether a file of parsed sentences is JSON, and its text."""
    chunks = read_chunks(path)
    start = next(chunks, "")
    return bool(_starts_as_json(start)), chain([start], chunks)


def parsed_sentences(
    is_json: bool, chunks: Iterable[str], name: str, layer: Layer
) -> Iterator[Sentence]:
    if is_json:
        return json_sentences(read_json_records(chunks, name), layer)
    return conllu_sentences(chunks, name, layer)


def json_sentences(records: Iterable[tuple[Any, Origin]], layer: Layer) -> Iterator[Sentence]:
    from robertnlp_allennlp.graphs.json_reading import sentence_from_json  # for a quick start

    return (sentence_from_json(record, origin, layer) for record, origin in records)


def conllu_sentences(chunks: Iterable[str], name: str, layer: Layer) -> Iterator[Sentence]:
    """Each sentence with the id and fields of the last `# newdoc`, and any offsets in its MISC."""
    document: tuple[DocumentId | None, dict[str, str]] = None, {}
    for sentence in parse_lines(split_lines(chunks, name), name, layer):
        document = opened_document(sentence) or document
        sentence.document_id, sentence.fields = document
        opening = next(sentence.tokens()).misc
        if opening and _OFFSETS.search(opening):
            _add_offsets(sentence)
        yield sentence


def _add_offsets(sentence: Sentence) -> None:
    """UDPipe and our server write `TokenRange`, and Stanza `start_char` and `end_char`."""
    for token in (*sentence.multiword_tokens, *sentence.words):
        if found := _OFFSETS.search(token.misc or ""):
            token.start, token.end = map(int, found.groups())
    for token in sentence.multiword_tokens:
        for word in sentence.words[token.first - 1 : token.last]:
            if word.start is None:
                word.start, word.end = token.start, token.end
