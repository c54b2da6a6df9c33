"""Parsed documents as CoNLL-U or as JSON lines."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, NamedTuple

from tqdm import tqdm

from robertnlp_allennlp import __version__
from robertnlp_allennlp.corpus.readers import ReadOptions, read_file
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import StrPath
from robertnlp_allennlp.files.reading import read_chunks
from robertnlp_allennlp.graphs.conllu_format import format_sentence
from robertnlp_allennlp.graphs.document import Document
from robertnlp_allennlp.graphs.json_format import json_line
from robertnlp_allennlp.graphs.metadata import SentenceIds, with_metadata
from robertnlp_allennlp.parsing.parser import Parser

_GENERATOR = "robertnlp"
_MOST_HELD = 5000  # sentences and documents
_OWN_OUTPUT = re.compile(rf'(?m)^# generator = {_GENERATOR} |\A\{{.*"edges": \[.*"model": "')


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How files are read and written. `progress` is shown on a terminal if it is `None`.

    With `probabilities`, CoNLL-U has those of the edges too, as JSON always does.
    """

    reading: ReadOptions
    output_format: str
    progress: bool | None = None
    probabilities: bool = False


class InputFile(NamedTuple):
    """A file to parse, and its name below the folder that it was found in."""

    path: str
    name: str | None


def parse_files(
    parser: Parser, inputs: Iterable[InputFile], stream: IO[str], options: FileOptions
) -> Iterator[UserError]:
    """Stream the inputs, in order, into one output, and yield each part that is not parsed."""
    documents = chain.from_iterable(read_file(path, options.reading, name) for path, name in inputs)
    results = parser.stream(documents, keep_tags=options.reading.keep_tags)
    return write_documents(parser, results, stream, options)


def parse_together(
    parser: Parser, inputs: Sequence[InputFile], options: FileOptions
) -> list[list[Document]]:
    """The parsed documents of each of some small files, which share their batches.

    Compressed files may hold far more than their size says. That raises `MemoryError`.
    """
    parsed: list[list[Document]] = [[] for _ in inputs]
    owners: deque[list[Document]] = deque()
    room = _MOST_HELD

    def documents() -> Iterator[Document]:
        for own, (path, name) in zip(parsed, inputs, strict=True):
            for document in read_file(path, options.reading, name):
                owners.append(own)
                yield document

    for result in parser.stream(documents(), keep_tags=options.reading.keep_tags):
        result.sentences = list(islice(result.sentences, room))
        if (room := room - len(result.sentences) - 1) <= 0:
            raise MemoryError
        owners.popleft().append(result)
    return parsed


def write_documents(
    parser: Parser, results: Iterable[Document], stream: IO[str], options: FileOptions
) -> Iterator[UserError]:
    """Write what the parser gave, and yield each part that it did not parse."""
    hidden = stream.isatty() or (None if options.progress is None else not options.progress)
    ids, named = SentenceIds(), None
    with tqdm(unit=" words", unit_scale=True, disable=hidden, delay=hidden is None) as progress:
        for document in results:
            for sentence in with_metadata(document.sentences, ids):
                pipeline = (
                    parser.router.for_style(sentence.style).pipeline if sentence.style else None
                )
                model = pipeline and pipeline.versioned_name
                if options.output_format == "jsonl":
                    record = sentence.to_json() | {"language": sentence.language, "model": model}
                    stream.write(json_line(record))
                else:
                    if model and (
                        model != named
                        or sentence.comment("model")
                        and sentence.comment("generator")
                    ):
                        sentence.set_comment("generator", f"{_GENERATOR} {__version__}")
                        sentence.set_comment("model", named := model)
                    stream.write(format_sentence(sentence, probabilities=options.probabilities))
                progress.update(len(sentence.words))
                yield from taken_problems(document)
            yield from taken_problems(document)


def taken_problems(document: Document) -> list[UserError]:
    """The problems that a streaming document has met since the last call."""
    taken, document.problems[:] = [*document.problems], []
    return taken


def is_own_output(path: StrPath) -> bool:
    """Whether a file is empty, or starts as the output of `parse_files` does."""
    try:
        start = "".join(islice(read_chunks(path), 16))
    except UserError:
        return False
    return not start or bool(_OWN_OUTPUT.search(start))
