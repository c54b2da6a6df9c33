"""Parsing files into one output."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from tqdm import tqdm

from robertnlp_allennlp import __version__
from robertnlp_allennlp.files import STANDARD_STREAM, StrPath, open_output
from robertnlp_allennlp.graphs.metadata import with_metadata
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.runtime.parser import Parser
from robertnlp_allennlp.runtime.sources import read_sentences


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    input_format: str | None
    output_format: str
    keep_tags: bool
    progress: bool | None  # `None` shows it on a terminal


def parse_files(
    parser: Parser, inputs: Sequence[StrPath], output: StrPath | None, options: FileOptions
) -> None:
    """Stream the inputs, in order, into `output`, which appears whole or not at all."""
    read = partial(read_sentences, format=options.input_format, keep_tags=options.keep_tags)
    given = chain.from_iterable(parser.checked(read(path, parser.segmenter)) for path in inputs)
    parsed = with_metadata(parser.parse_sentences(given, keep_tags=options.keep_tags))
    model = f"{parser.name} ({parser.pipeline.source})"
    hidden = None if options.progress is None else not options.progress
    with open_output(output, inputs=inputs) as stream:
        if stream.isatty() and output in (None, STANDARD_STREAM):
            hidden = True
        with tqdm(unit=" words", unit_scale=True, disable=hidden, delay=hidden is None) as progress:
            for sentence, text in _formatted(parsed, model, options.output_format):
                stream.write(text)
                progress.update(len(sentence.words))


def _formatted(
    sentences: Iterable[Sentence], model: str, format: str
) -> Iterator[tuple[Sentence, str]]:
    for number, sentence in enumerate(sentences):
        if format == "jsonl":
            record = sentence.to_json() | {"model": model}
            yield sentence, json.dumps(record, ensure_ascii=False) + "\n"
            continue
        if number == 0 or sentence.comment("model") and sentence.comment("generator"):
            sentence.set_comment("generator", f"robertnlp {__version__}")
            sentence.set_comment("model", model)
        yield sentence, sentence.to_conllu()
