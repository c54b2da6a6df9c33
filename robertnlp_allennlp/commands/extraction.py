"""What `search` and `table` share: graphs from any input, and a table as the output."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import IO

from robertnlp_allennlp.commands.input_options import add_input_options, read_options
from robertnlp_allennlp.commands.model_options import add_model_options, load_parser
from robertnlp_allennlp.corpus.folders import find_inputs
from robertnlp_allennlp.corpus.formats import output_format
from robertnlp_allennlp.corpus.sources import GraphSource
from robertnlp_allennlp.corpus.spreadsheets import TABLE_FORMATS, write_table
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import STANDARD_STREAM, uncompressed_name
from robertnlp_allennlp.files.writing import open_output
from robertnlp_allennlp.graphs.columns import Table

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".conllu")


def add_extraction_options(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    """The first of the `formats` is the default."""
    add_input_options(parser)
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", help="a file (default: stdout)")
    add(
        "--output-format",
        choices=formats,
        help=f"(default: by the output's extension, or else {formats[0]})",
    )
    add(
        "--columns",
        type=lambda text: [name.strip() for name in text.split(",")],
        metavar="A,B,...",
        help="the table's columns; fields.NAME is one of a document's fields",
    )
    add(
        "--verbatim",
        action="store_true",
        help="for programs: no apostrophe before a cell that a spreadsheet would misread",
    )
    add_model_options(parser)


def chosen_format(options: argparse.Namespace, formats: Sequence[str]) -> str:
    """A table is not written under a name that promises another format, unless that is asked."""
    format: str = options.output_format or output_format(options.output, formats)
    if format in TABLE_FORMATS and options.output and not options.output_format:
        suffix = uncompressed_name(options.output).suffix.lower()
        if suffix in _OTHER_FORMATS:
            cause = f"can't write {suffix}; end the name in .csv, which any spreadsheet opens"
            raise UserError(f"{options.output}: {cause}")
    return format


@contextmanager
def extracting(options: argparse.Namespace) -> Iterator[tuple[GraphSource, IO[str]]]:
    """The graphs of the inputs, and the stream to write to."""
    reading = read_options(options)
    inputs = find_inputs(options.files, reading, None)
    used = [*(path for path, _ in inputs), *(options.model or [])]
    with open_output(options.output, inputs=used) as stream:
        yield GraphSource(inputs, reading, partial(load_parser, options)), stream


def extract_table(options: argparse.Namespace, table: Table, format: str) -> int:
    """Write the table of the inputs, and return the exit status."""
    with extracting(options) as (source, stream):
        header, rows = table.cells(source, options.columns)
        is_file = options.output not in (None, STANDARD_STREAM)
        if format == "csv" and is_file and not options.verbatim:
            stream.write("\ufeff")  # without it, Excel reads the file in a legacy encoding
        write_table(stream, header, rows, format, verbatim=options.verbatim)
    return int(bool(source.unparsed))
